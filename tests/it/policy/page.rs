//! The Policy page and its forms.

use rentgate::domain::access::Role;
use serde_json::json;

use super::{in_euros, set_policy};
use crate::support::{Filled, Reply, TestApp};

async fn page(app: &TestApp) -> Reply {
    app.admin().get("/admin/policy").await
}

async fn new(app: &TestApp, noun: &str) -> Filled {
    page(app).await.follow(&format!("Add a {noun}")).await.form(&format!("Save the {noun}"))
}

/// As with a double click.
async fn send_twice(form: Filled) -> Reply {
    form.send().await;
    form.send().await
}

#[tokio::test]
async fn an_admin_writes_a_whole_policy_and_reads_it_as_sentences() {
    let app = TestApp::start().await;
    page(&app).await.assert_lacks("Add a budget").form("Save").fill("Home currency", "EUR").send().await;

    let rate = new(&app, "rate").await.fill("Currency", "USD").fill("What is one", "0.92");
    send_twice(rate.fill("From which day", "2027-01-01")).await;
    let rule = new(&app, "rule").await.fill("name", "Large deals").tick("Above an amount");
    send_twice(rule.fill("above", "10,000").fill("signatures", "2")).await;
    let question = new(&app, "question").await.fill("What do you ask", "Is it signed?").fill("Short name", "Data Deal");
    send_twice(question.tick("Yes or no, and only a yes").tick("When a copy of the data leaves")).await;
    let budget = new(&app, "budget").await.fill("team", "Research").fill("Amount", "€40,000");
    let saved = send_twice(budget.fill("First day", "2027-01-01").fill("Last day", "2027-12-31")).await;

    assert_eq!(
        saved.texts("section li bdi:first-child"),
        [
            "A deal above EUR 10,000.00 needs two reviewers",
            "A deal in which data leaves must answer “Is it signed?” with yes",
            "Research may spend EUR 40,000.00 from 1 Jan to 31 Dec 2027",
        ]
    );
    saved.assert_shows("USD 1 is worth EUR 0.92 from 1 Jan 2027").assert_shows("the question data_deal");

    let budget = saved.follow("Change the budget of Research").await;
    send_twice(budget.form("Save the budget").fill("Last day", "2027-06-30")).await.assert_lacks("31 Dec 2027");
    let rate = saved.follow("Change the latest rate for USD").await;
    send_twice(rate.form("Remove the rate")).await.assert_lacks("USD 1 is worth");
    app.assert_verified();
}

#[tokio::test]
async fn nothing_that_is_typed_into_a_rule_is_dropped_in_silence() {
    let app = TestApp::start().await;
    let rule = new(&app, "rule").await.fill("name", "Finance").tick("Yuki");

    let beside_reserved = rule.clone().tick("When it is reserved").fill("above", "5000").send().await;
    beside_reserved.assert_shows("An amount counts only with “Above an amount”");
    let without_amount = rule.clone().tick("Above an amount").fill("currency", "EUR").send().await;
    assert_eq!(without_amount.errors(), ["Give the amount"]);
    let both = rule.tick("Every deal").fill("signatures", "2").send().await;
    both.assert_shows("A rule counts signatures or names people");

    page(&app).await.assert_shows("Any one reviewer can approve any deal");
}

#[tokio::test]
async fn a_rule_is_not_removed_from_a_form_that_is_older_than_a_change() {
    let app = TestApp::start().await;
    set_policy(&app, json!({"rules": [{"name": "Large", "when": "commitment", "signatures": 2}]})).await;
    let older = page(&app).await.follow("Change the rule for Large").await;
    older.form("Save the rule").fill("signatures", "3").send().await;

    let refused = older.form("Remove the rule").send().await;

    refused.assert_shows("so it was not removed");
    assert_eq!(refused.form("Save the rule").value("signatures"), "3");
    page(&app).await.assert_shows("needs three reviewers");
    refused.form("Remove the rule").send().await.assert_shows("Any one reviewer can approve any deal");
}

#[tokio::test]
async fn budgets_and_rates_never_come_to_mean_another_currency() {
    let app = TestApp::start().await;
    set_policy(&app, in_euros(json!({}))).await;

    for other in ["GBP", ""] {
        let refused = page(&app).await.form("Save").fill("Home currency", other).send().await;
        assert_eq!(refused.errors(), ["The budgets and exchange rates are in EUR. Remove them first"]);
    }
    let budget = new(&app, "budget").await.fill("First day", "2027-01-01").fill("Last day", "2027-12-31");
    budget.fill("Amount", "$5,000").send().await.assert_shows("is not in EUR");
}

#[tokio::test]
async fn it_shows_what_a_deal_of_a_given_kind_would_need() {
    let app = TestApp::start().await;
    let policy = json!({
        "rules": [
            {"name": "Large", "when": {"above": "10000"}, "signatures": 2},
            {"name": "Security", "when": "data_leaves", "reviewers": ["yuki@example.com"]},
        ],
        "questions": [{"key": "why", "text": "Why now?", "when": "over_budget", "kind": "text"}],
        "budgets": [{"from": "2027-01-01", "to": "2027-12-31", "amount": "15000"}],
    });
    set_policy(&app, in_euros(policy)).await;
    let earlier = app.lead().submit(super::costing(500, "EUR")).await;
    app.reviewer().approve(earlier).await;
    let reader = app.person("Noor Aziz", &[Role::Admin, Role::Auditor]).await;
    let form = reader.get("/admin/policy").await.form("Show what it needs").fill("currency", "USD");

    let small = form.clone().fill("amount", "1,000").send().await;
    let large = form.fill("amount", "20,000").tick("A copy of the data leaves").send().await;

    let left =
        "All teams, 1 Jan to 31 Dec 2027: EUR 13,580.00 of EUR 15,000.00 left after this deal, which takes EUR 920.00.";
    assert_eq!(small.texts("#trial li"), ["It needs one reviewer.", left]);
    let only_admin = app.admin().get("/admin/policy?amount=1000&currency=USD").await;
    only_admin.assert_shows("EUR 14,080.00 of EUR 15,000.00").assert_shows("Other deals are not counted");
    large.assert_shows("It needs two reviewers, because EUR 18,400.00 (USD 20,000.00) is above the limit");
    large.assert_shows("Security (Yuki Tanaka) must sign").assert_shows("It must answer “Why now?” in words");
    large.assert_shows("EUR 3,900.00 over EUR 15,000.00");
}

#[tokio::test]
async fn a_rate_far_from_the_one_before_it_is_saved_only_once_it_is_confirmed() {
    let app = TestApp::start().await;
    page(&app).await.form("Save").fill("Home currency", "EUR").send().await;
    let add = async |rate: &str, from: &str| {
        new(&app, "rate")
            .await
            .fill("Currency", "USD")
            .fill("What is one", rate)
            .fill("From which day", from)
            .send()
            .await
    };
    add("0.9", "2027-01-01").await;
    add("0.95", "2027-02-01").await.assert_shows("Saved the rate");

    let doubt = "So far, USD 1 is worth EUR 0.95 from 1 Feb 2027. Correct the new rate, or confirm it";
    assert_eq!(add("0.095", "2027-03-01").await.errors(), [doubt]);
    let asked = add("95", "2027-03-01").await;
    assert_eq!(asked.errors(), [doubt]);
    asked.form("Save the rate").tick("The rate has really moved").send().await.assert_shows("USD 1 is worth EUR 95");
}
