//! Rules that count signatures, and whom a record names as able to give the next.

use rentgate::domain::{access::Role, record::Decision};
use serde_json::json;

use super::{costing, in_euros, set_policy};
use crate::support::{TestApp, training};

#[tokio::test]
async fn the_rule_that_asks_for_the_most_signatures_decides() {
    let app = TestApp::start().await;
    let karin = app.person("Karin Lindqvist", &[Role::Reviewer]).await;
    let wei = app.person("Wei Li", &[Role::Reviewer]).await;
    let rules = json!([
        {"name": "Four eyes", "when": "always", "signatures": 2},
        {"name": "Data", "when": "data_leaves", "signatures": 3},
    ]);
    set_policy(&app, json!({"rules": rules})).await;
    let number = app.lead().submit(training()).await;
    app.lead().open(number, "").await.assert_shows("This needs three reviewers, because a copy of the data leaves");

    app.reviewer().approve(number).await.assert_shows("It now waits for 2 more reviewers");
    karin.approve(number).await.assert_shows("It now waits for one more reviewer");
    karin.approve(number).await.assert_shows("You have approved this version");
    assert_eq!(app.decision(number).await, Decision::Undecided);
    wei.approve(number).await;

    assert_eq!(app.decision(number).await, Decision::Rent);
    app.assert_verified();
}

#[tokio::test]
async fn the_record_names_only_those_whose_signature_would_help() {
    let app = TestApp::start().await;
    app.person("Clara Osei", &[Role::Reviewer]).await;
    app.person("Sven Berg", &[Role::Reviewer]).await;
    let named = |name, email| json!({"name": name, "when": "always", "reviewers": [email]});
    let two = json!({"name": "Two", "when": "always", "signatures": 2});
    let finance = named("Finance", "clara@example.com");
    let number = app.lead().submit(training()).await;

    for (rules, names) in [
        (json!([finance]), "Clara Osei"),
        (json!([finance, two]), "Clara Osei, Sven Berg or Yuki Tanaka"),
        (json!([finance, two, named("Security", "sven@example.com")]), "Clara Osei or Sven Berg"),
        (json!([finance, two, named("Legal", "clara@example.com")]), "Clara Osei, Sven Berg or Yuki Tanaka"),
    ] {
        set_policy(&app, json!({"rules": rules})).await;
        app.lead().open(number, "").await.assert_shows(&format!("It can be signed by {names}."));
    }
}

#[tokio::test]
async fn a_small_deal_in_dollars_does_not_go_to_finance_above_a_limit_in_euros() {
    let app = TestApp::start().await;
    app.person("Clara Osei", &[Role::Reviewer]).await;
    let finance = json!({"name": "Finance", "when": {"above": "50000"}, "reviewers": ["clara@example.com"]});
    set_policy(&app, in_euros(json!({"rules": [finance]}))).await;

    app.approved(costing(1722, "USD")).await;
    app.approved(costing(54_000, "USD")).await;
    for (draft, reason) in [
        (costing(55_000, "USD"), "EUR 50,600.00 (USD 55,000.00) is above the limit of EUR 50,000.00"),
        (costing(900, "GBP"), "GBP has no exchange rate"),
    ] {
        let number = app.lead().submit(draft).await;
        app.reviewer().approve(number).await.assert_shows("It now waits for Finance").assert_shows(reason);
    }
}
