//! The policy as JSON.

use rentgate::domain::access::Role;
use reqwest::Method;
use serde_json::{Value, json};

use super::in_euros;
use crate::{api::program::Program, support::TestApp};

fn whole() -> Value {
    in_euros(json!({
        "rules": [
            {"name": "Large deals", "when": {"above": "10000"}, "signatures": 2},
            {"name": "Dollars", "when": {"above": "500", "currency": "USD"}, "signatures": 3},
            {"name": "Security", "when": "data_leaves", "reviewers": ["yuki@example.com"]},
        ],
        "questions": [
            {"key": "dpa", "text": "Is an agreement signed?", "when": "data_leaves", "kind": "yes_no", "must_be": "yes"},
            {"key": "why", "text": "Why can it not wait?", "when": "over_budget", "kind": "text"},
        ],
        "budgets": [
            {"team": "Research", "from": "2027-01-01", "to": "2027-12-31", "amount": "4000000"},
            {"from": "2027-01-01", "to": "2027-12-31", "amount": "6000000"},
        ],
    }))
}

#[tokio::test]
async fn what_is_put_is_read_back_and_what_is_left_out_is_removed() {
    let app = TestApp::start().await;
    let admin = Program::of(&app, app.admin()).await;
    let nothing = json!({"currency": null, "rates": [], "rules": [], "questions": [], "budgets": []});
    let first = admin.get("/policy").await;
    assert_eq!((first.is(200), first.header("etag")), (nothing.clone(), "\"1\""));

    assert_eq!(admin.put("/policy", "\"1\"", &whole()).await.is(200), whole());

    let second = admin.get("/policy").await;
    assert_eq!((second.is(200), second.header("etag")), (whole(), "\"2\""));
    assert_eq!(admin.put("/policy", "*", &whole()).await.header("etag"), "\"2\"", "the same document changes nothing");
    app.admin().get("/admin/history").await.assert_shows("Research may spend EUR 4,000,000.00");
    assert_eq!(admin.put("/policy", "\"2\"", &json!({})).await.is(200), nothing);
    app.assert_verified();
}

#[tokio::test]
async fn it_takes_an_admin_who_has_seen_the_current_version() {
    let app = TestApp::start().await;
    let (admin, lead) = (Program::of(&app, app.admin()).await, Program::of(&app, app.lead()).await);
    admin.put("/policy", "*", &whole()).await.is(200);

    admin.put("/policy", "\"1\"", &json!({})).await.is(412);
    admin.send(admin.request(Method::PUT, "/policy").json(&json!({}))).await.is(428);
    lead.put("/policy", "*", &json!({})).await.is(403);
    lead.get("/policy").await.is(403);

    assert_eq!(admin.get("/policy").await.is(200), whole());
}

#[tokio::test]
async fn a_change_of_order_alone_is_recorded() {
    let app = TestApp::start().await;
    let admin = Program::of(&app, app.admin()).await;
    let mut policy = whole();
    admin.put("/policy", "*", &policy).await.is(200);
    policy["budgets"].as_array_mut().unwrap().reverse();

    admin.put("/policy", "*", &policy).await.is(200);

    assert_eq!(admin.get("/policy").await.header("etag"), "\"3\"");
    app.assert_verified();
}

#[tokio::test]
async fn a_reviewer_who_has_left_can_stay_in_a_rule_but_not_join_one() {
    let app = TestApp::start().await;
    let admin = Program::of(&app, app.admin()).await;
    let karin = app.person("Karin Lindqvist", &[Role::Reviewer]).await;
    let naming = |name| json!({"rules": [{"name": name, "when": "always", "reviewers": ["Karin@Example.com"]}]});
    admin.put("/policy", "*", &naming("Finance")).await.is(200);
    app.deactivate(&karin).await;

    admin.put("/policy", "*", &naming("Finance")).await.is(200);
    assert_eq!(admin.put("/policy", "*", &naming("Legal")).await.faults(), json!(["rules[0].reviewers[0]"]));
}

#[tokio::test]
async fn what_cannot_be_used_is_refused_at_its_path() {
    let app = TestApp::start().await;
    let admin = Program::of(&app, app.admin()).await;
    let rate = |currency, rate| json!({"currency": currency, "rate": rate, "from": "2027-01-01"});
    let rule = |when, signatures| json!({"rules": [{"name": "Large", "when": when, "signatures": signatures}]});
    let question = |key, kind| json!({"key": key, "text": "Why?", "when": "always", "kind": kind, "must_be": "yes"});
    let budget = |team, to, amount| json!({"team": team, "from": "2027-01-01", "to": to, "amount": amount});

    for (policy, path) in [
        (json!({"currency": "Euro"}), "currency"),
        (json!({"rule": []}), "rule"),
        (json!({"rates": [rate("USD", "0.92")]}), "currency"),
        (in_euros(json!({"rates": [rate("USD", "0")]})), "rates[0].rate"),
        (in_euros(json!({"rates": [rate("USD", "1"), rate("EUR", "1")]})), "rates[1].currency"),
        (in_euros(json!({"rates": [rate("USD", "1"), rate("GBP", "1"), rate("USD", "2")]})), "rates[2].from"),
        (in_euros(json!({"rates": vec![rate("USD", "1"); 2001]})), "rates"),
        (rule(json!("sometimes"), json!(2)), "rules[0].when"),
        (rule(json!({"above": "5"}), json!(2)), "rules[0].when.currency"),
        (in_euros(rule(json!({"above": "-5"}), json!(2))), "rules[0].when.above"),
        (rule(json!("always"), json!(0)), "rules[0].signatures"),
        (rule(json!("always"), Value::Null), "rules[0]"),
        (
            json!({"rules": [{"name": "Leads", "when": "always", "reviewers": ["rita@example.com"]}]}),
            "rules[0].reviewers[0]",
        ),
        (json!({"questions": [question("a.b", "yes_no")]}), "questions[0].key"),
        (json!({"questions": [question("dpa", "text")]}), "questions[0].must_be"),
        (json!({"questions": [question("dpa", "yes_no"), question("dpa", "yes_no")]}), "questions[1].key"),
        (json!({"budgets": [budget("A", "2027-12-31", "1")]}), "currency"),
        (in_euros(json!({"budgets": [budget("A", "2026-12-31", "1")]})), "budgets[0].to"),
        (in_euros(json!({"budgets": [budget("A", "2027-12-31", "-1")]})), "budgets[0].amount"),
        (
            in_euros(json!({"budgets": [budget("Lab", "2027-12-31", "1"), budget("LAB ", "2027-12-31", "2")]})),
            "budgets[1].from",
        ),
    ] {
        assert_eq!(admin.put("/policy", "*", &policy).await.faults(), json!([path]));
    }
    assert_eq!(admin.get("/policy").await.header("etag"), "\"1\"");
}
