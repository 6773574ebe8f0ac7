//! A month's report says what the portfolio, the spend and the budgets say.

use serde_json::json;
use time::macros::date;

use super::signed::signed_contract;
use crate::{
    api::program::Team,
    exports::{Line, csv},
    policy::{for_2027, set_policy},
    spend::days,
    support::{inference, training},
};

/// In February 2027, with euros at home: one rental that is approved, one that is signed, and spend that is nobody's.
pub async fn february() -> Team {
    let team = Team::start().await;
    let app = &team.app;
    let policy = json!({
        "currency": "EUR",
        "rates": [{"currency": "USD", "rate": "0.9", "from": "2026-01-01"}, {"currency": "USD", "rate": "0.8", "from": "2027-02-03"}],
        "budgets": [for_2027(Some("Support"), 10_000), for_2027(Some("Search"), 300_000)],
    });
    set_policy(app, policy).await;
    app.approved(training().with("team", "Support")).await;
    app.lead().create(signed_contract()).await;
    app.approved(inference().with("reference", "PO-9").with("rows[0].hours.window_start", "2027-02-20")).await;
    app.set_date(date!(2027 - 02 - 10));
    team.add(&(days(1..=4, "m1", "rg-1", "1000") + &days([1], "m2", "po-1877", "500") + &days([4], "m3", "", "50")))
        .await;
    team
}

fn cells<'a>(lines: &'a [Line], section: &str, columns: &[&str]) -> Vec<Vec<&'a str>> {
    let of_section = lines.iter().filter(|line| line["Section"] == section);
    of_section.map(|line| columns.iter().map(|column| line[*column].as_str()).collect()).collect()
}

#[tokio::test]
async fn its_figures_are_those_of_the_pages_and_of_the_api() {
    let team = february().await;
    let reviewer = team.app.reviewer();

    let page = reviewer.get("/spend").await.follow("The month’s report").await;
    let lines = csv(&page.follow("Download as CSV").await);

    let money = ["Name", "Committed", "Billed", "Not approved", "Of that already signed"];
    let teams = [
        ["Search", "93205.48", "450", "450", "450"],
        ["Support", "4574.7", "3400", "0", "0"],
        ["No record", "0", "40", "40", "0"],
    ];
    assert_eq!(cells(&lines, "team", &money), teams);
    assert_eq!(cells(&lines, "total", &money), [["In all", "97780.18", "3890", "490", "450"]]);
    assert_eq!(cells(&lines, "provider", &money), [["Provider A", "97780.18", "3890", "490", "450"]]);
    assert_eq!(cells(&lines, "notice", &["Name", "Last day"]), [["RG-2 Ranking cluster", "2027-02-12"]]);
    assert_eq!(page.texts(".figures dd > span"), ["EUR 97,780.18", "EUR 3,890.00", "EUR 490.00"]);
    page.assert_shows("1 rental with no price").assert_shows("No bill yet: Provider A");

    let spend = reviewer.get("/spend?from=2027-02-01&to=2027-02-28").await;
    assert_eq!(spend.texts("#money dd > span")[1..], page.texts(".figures dd > span"));
    let home = &team.auditor.get("/spend?from=2027-02-01&to=2027-02-28").await.is(200)["home"];
    assert_eq!([&home["covered"], &home["uncovered"]], ["3400", "490"]);
    reviewer.get("/portfolio/money/EUR?month=2027-02-01").await.assert_shows("93,205").assert_shows("4,575");

    let budgets = team.auditor.get("/budgets").await.is(200);
    let of_budget =
        |it: &serde_json::Value| ["team", "amount", "taken", "left"].map(|key| it[key].as_str().unwrap().to_owned());
    let budgets: Vec<_> = budgets["items"].as_array().unwrap().iter().map(of_budget).collect();
    assert_eq!(cells(&lines, "budget", &["Name", "Budget", "Taken", "Left"]), budgets);
    assert_eq!(page.texts("#budgets tbody tr:last-child td"), ["300,000.00", "342,863.01", "-42,863.01"]);
}

#[tokio::test]
async fn without_a_home_currency_or_a_bill_it_keeps_currencies_apart_and_claims_no_zero() {
    let team = Team::start().await;
    let app = &team.app;
    app.approved(training().with("team", "=Support")).await;
    app.approved(training().with("rows[0].quotes[0].currency", "EUR")).await;

    let lines = csv(&app.lead().get("/portfolio/report.csv?month=2027-02").await);

    let teams = [["No team given", "EUR", "5083", ""], ["'=Support", "USD", "5083", ""]];
    assert_eq!(cells(&lines, "team", &["Name", "Currency", "Committed", "Billed"]), teams);
    let january = app.lead().get("/portfolio/report").await;
    january.assert_shows("No money is committed").follow("Feb 2027").await.assert_shows("No bill in EUR");
    assert_eq!(app.lead().get("/portfolio/report?month=2027-13").await.status, 404);
}
