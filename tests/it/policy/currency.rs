//! Totals in the home currency.

use serde_json::{Value, json};
use time::macros::date;

use super::{costing, in_euros, set_policy};
use crate::{api::program::Team, exports::export, spend::days};

fn dollar(rate: &str, from: &str) -> Value {
    json!({"currency": "USD", "rate": rate, "from": from})
}

#[tokio::test]
async fn approved_money_is_totalled_at_the_rate_that_each_approval_kept() {
    let team = Team::start().await;
    let in_research = |amount, currency| costing(amount, currency).with("team", "Research");
    team.approved(in_research(1000, "USD")).await;
    set_policy(&team.app, in_euros(json!({}))).await;
    for (amount, currency) in [(2000, "USD"), (100, "EUR"), (700, "GBP")] {
        team.approved(in_research(amount, currency)).await;
    }
    team.lead.create(in_research(4000, "USD")).await;
    let rates = json!([dollar("0.5", "2027-01-16"), dollar("0.25", "2027-01-20"), dollar("9", "2027-01-26")]);
    set_policy(&team.app, in_euros(json!({"rates": rates}))).await;
    team.app.set_date(date!(2027 - 01 - 25));

    let money = team.app.lead().get("/spend").await;

    // 500 at the earliest rate, since there was none at its approval; 1,840 as approved; and 100.
    money.assert_shows("What is committed includes USD 3,000.00");
    assert_eq!(money.texts("#money dd > span"), ["EUR 2,440.00", "GBP 700.00"]);
    assert_eq!(money.texts("#by-team td:nth-child(2)"), ["EUR 2,440", "GBP 700"]);
    let month = money.follow("2,440").await;
    assert_eq!(month.texts("tbody td:last-child"), ["500", "1,840", "100"]);
    month.assert_shows("USD 2,000.00 in all");
    let teams = team.app.lead().get("/evaluations/teams").await;
    teams
        .assert_shows("EUR 2,440.00, and GBP 700.00 with no exchange rate")
        .assert_shows("EUR 1,000.00 (USD 4,000.00)");
    team.app.assert_verified();
}

#[tokio::test]
async fn an_amendment_keeps_the_rate_unless_it_changes_the_amount() {
    let team = Team::start().await;
    let rates = json!([dollar("0.5", "2027-01-01"), dollar("2", "2027-01-16")]);
    let rules = json!([{"name": "Large", "when": {"above": "1500"}, "signatures": 2}]);
    set_policy(&team.app, in_euros(json!({"rates": rates, "rules": rules}))).await;
    let number = team.app.approved(costing(1000, "USD")).await;
    team.app.set_date(date!(2027 - 01 - 17));

    for (path, value, total) in
        [("team", "Research", "EUR 500.00"), ("rows[0].quotes[0].amount", "700", "EUR 1,400.00")]
    {
        team.app.lead().edit(number, &[(path, json!(value))]).await;
        team.app.lead().send_for_review(number).await;
        team.app.reviewer().approve(number).await;

        assert_eq!(team.auditor.get("/evaluations/RG-1").await.is(200)["state"], "approved");
        team.app.lead().get("/evaluations/teams").await.assert_shows(total);
    }
    team.app.assert_verified();
}

#[tokio::test]
async fn billed_money_is_totalled_at_the_rate_of_each_day() {
    let team = Team::start().await;
    team.approved(costing(5000, "USD")).await;
    team.app.set_date(date!(2027 - 02 - 20));
    team.add(&(days(1..=4, "ours", "RG-1", "100") + &days(2..=3, "stray", "", "10"))).await;
    assert_eq!(team.auditor.get("/spend").await.is(200).get("home"), None);

    set_policy(&team.app, json!({"currency": "EUR"})).await;
    let home = &team.auditor.get("/spend").await.is(200)["home"];
    assert_eq!(home["without_rate"], json!([{"currency": "USD", "amount": "420"}]));
    team.app.lead().get("/spend").await.assert_shows("There is no exchange rate for USD 420.00");

    set_policy(&team.app, in_euros(json!({"rates": [dollar("0.9", "2027-02-02"), dollar("0.5", "2027-02-03")]}))).await;

    let spend = team.auditor.get("/spend").await.is(200);
    assert_eq!(spend["home"], json!({"currency": "EUR", "covered": "280", "uncovered": "14", "without_rate": []}));
    assert_eq!(spend["totals"], json!([{"currency": "USD", "covered": "400", "uncovered": "20"}]));
    let page = team.app.lead().get("/spend").await;
    assert_eq!(page.texts("#money dd > span")[1..], ["EUR 294.00", "EUR 14.00"]);
    page.assert_shows("The EUR figures include USD 420.00");
}

#[tokio::test]
async fn every_export_gives_its_money_in_the_home_currency_too() {
    let team = Team::start().await;
    set_policy(&team.app, in_euros(json!({}))).await;
    team.approved(costing(1000, "USD")).await;
    team.app.set_date(date!(2027 - 02 - 20));
    team.add(&days(1..=4, "ours", "RG-1", "100")).await;
    let corrected = json!([{"currency": "USD", "rate": "0.5", "from": "2027-01-01"}]);
    set_policy(&team.app, in_euros(json!({"rates": corrected}))).await;

    for (what, column, value) in [
        ("register", "Amount in the home currency", "920"),
        ("register", "Exchange rate", "0.92"),
        ("decisions", "Amount in the home currency", "920"),
        ("rentals", "Amount in the home currency", "920"),
        ("rentals", "Covered spend in the home currency", "200"),
        ("spend", "Cost in the home currency", "200"),
    ] {
        let lines = export(&team.app, &format!("what={what}")).await;
        assert_eq!([&lines[0]["Home currency"], &lines[0][column]], ["EUR", value], "{what}");
    }
}

#[tokio::test]
async fn a_quotes_exchange_rate_that_is_upside_down_must_be_acknowledged() {
    let team = Team::start().await;
    set_policy(&team.app, in_euros(json!({}))).await;
    let at = |rate| {
        let exchange = json!({"currency": "EUR", "rate": rate, "as_of": "2027-01-08"});
        costing(5000, "USD").with("rows[0].quotes[0].exchange", exchange)
    };
    let near = team.lead.submit(at("0.95")).await;
    let upside_down = team.lead.submit(at("1.087")).await;

    team.reviewer.step(&near, "approve", json!({"version": 1})).await.is(200);
    let refusal = team.reviewer.step(&upside_down, "approve", json!({"version": 1})).await.is(422).to_string();
    assert!(refusal.contains("compared at EUR 1.087 for USD 1, but the organisation’s rate is 0.92"), "{refusal}");
    let checked = team.lead.post("/drafts/check", &at("1.087").0).await.is(200);
    assert_eq!(checked["findings"][0]["path"], "rows[0].quotes[0].exchange.rate");
}
