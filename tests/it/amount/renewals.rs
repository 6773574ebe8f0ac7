//! The next term of a reservation.

use rentgate::domain::{
    evaluation::{Cases, Row, Unit},
    record::{Command, Number, Patch},
    rental::{self, CopyKind, Figures},
};
use serde_json::json;
use time::{Date, macros::date};

use super::quoted;
use crate::{
    api::program::Team,
    support::{Draft, TestApp, reserved},
};

/// 64 GPUs by the month, of which the second half arrive a month after the first.
fn term(first_day: &str, second_month: &str, last_day: &str, check: &str) -> Draft {
    let terms = json!({
        "model": "reserved", "rate": 1000, "rate_per": "node_month", "gpus_per_node": 8, "until": last_day,
        "ramp": [{"from": first_day, "gpus": 32}, {"from": second_month, "gpus": 64}], "burst_hours": {"base": 9},
    });
    quoted(reserved(), terms)
        .with("rows[0].supply.gpus", 64)
        .with("rows[0].demand", json!({"low": 90_000, "base": 100_000, "high": 110_000}))
        .with("rows[0].hours.window_start", first_day)
        .with("rows[0].hours.window_end", last_day)
        .with("rows[0].exit.check_date", check)
}

fn last_quarter() -> Draft {
    term("2027-10-01", "2027-11-01", "2027-12-31", "2028-01-07")
}

async fn renewed(app: &TestApp, number: Number) -> Row {
    app.record(number).await.copy_for(CopyKind::Renewal).unwrap().0.rows.remove(0)
}

fn days(row: &Row) -> Vec<String> {
    let quote = &row.quotes[0];
    let days = [row.hours.window_start, quote.ramp[1].from, row.hours.window_end, row.exit.check_date];
    assert_eq!((quote.ramp[0].from, quote.until), (row.hours.window_start, row.hours.window_end));
    days.iter().flatten().map(Date::to_string).collect()
}

#[tokio::test]
async fn a_term_of_whole_months_is_followed_by_as_many_and_its_quote_moves_with_it() {
    let app = TestApp::start().await;
    for (draft, next) in [
        (last_quarter(), ["2028-01-01", "2028-02-01", "2028-03-31", "2028-04-07"]),
        (
            term("2027-02-15", "2027-03-15", "2027-04-14", "2027-04-14"),
            ["2027-04-15", "2027-05-15", "2027-06-14", "2027-06-14"],
        ),
        (
            term("2027-02-01", "2027-02-11", "2027-02-20", "2027-02-21"),
            ["2027-02-21", "2027-03-03", "2027-03-12", "2027-03-13"],
        ),
    ] {
        let row = renewed(&app, app.approved(draft).await).await;
        assert_eq!(days(&row), next);
        assert!(row.demand.is_empty() && row.quotes[0].burst_hours.is_empty(), "last term's guesses are gone");
        assert!(!row.quotes[0].chosen, "last term's price is not this one's");
    }
}

#[tokio::test]
async fn each_calendar_month_of_a_monthly_price_is_its_own_in_the_portfolio() {
    let app = TestApp::start().await;
    let record = app.record(app.approved(last_quarter()).await).await;

    let months: Vec<_> = record.spending().into_values().map(|spending| spending.committed).collect();

    assert_eq!(months, [4000.into(), 8000.into(), 8000.into()]);
}

#[tokio::test]
async fn a_renewal_rests_on_what_was_used_and_proposes_a_base_in_whole_nodes() {
    let app = TestApp::start().await;
    let number = app.approved(last_quarter()).await;
    app.set_date(date!(2027 - 12 - 31));
    let lead = app.person("Wei Li", &[rentgate::domain::access::Role::Lead]).await;
    app.deactivate(app.lead()).await;
    lead.open(number, "/duties/r1-1.stop").await.form("Confirm the stop").send().await;
    let figures =
        Figures { useful: Some(48_000.into()), booked: None, unit: Unit::GpuHours, spent: None, source: String::new() };
    let row = "r1-1".parse().unwrap();
    lead.act(number, |_| Command::Rental(rental::Command::RecordActuals { row, figures, through: None }))
        .await
        .unwrap();

    let page = lead.post(&format!("/evaluations/{}/copy", number.0), &[("renew", "true")]).await;

    // 48,000 hours over 92 days are 21.7 GPUs.
    page.assert_shows("Size to reserve").assert_shows("16 GPUs (2 nodes)");
    assert_eq!(renewed(&app, number).await.demand, Cases { base: Some(48_000.into()), ..Cases::default() });
}

#[tokio::test]
async fn last_terms_total_does_not_price_a_renewal_with_more_gpus() {
    let team = Team::start().await;
    let rental = team.approved(reserved()).await;
    team.lead.post(&format!("{rental}/renew"), &json!({})).await.is(201);
    let (app, renewal) = (&team.app, Number(2));
    let is_priced_after = async |path: &str, value| {
        let before = app.record(renewal).await.content;
        let patch = Patch::between(&before, &before.with([(path.into(), value)]).unwrap());
        app.lead().act(renewal, |_| Command::Edit { patch, origin: None }).await.unwrap();
        app.record(renewal).await.amount().is_priced()
    };

    assert!(is_priced_after("rows[0].quotes[0].chosen", json!(true)).await);
    assert!(is_priced_after("rows[0].supply.gpus", json!(4)).await);
    assert!(!is_priced_after("rows[0].supply.gpus", json!(16)).await);
    assert!(is_priced_after("rows[0].quotes[0].quoted_on", json!("2027-01-15")).await);
}

#[tokio::test]
async fn last_terms_total_does_not_price_a_renewal_that_a_program_enlarges_in_one_call() {
    let team = Team::start().await;
    let rental = team.approved(reserved()).await;
    team.lead.post(&format!("{rental}/renew"), &json!({})).await.is(201);
    let is_priced_as = async |draft: Draft| {
        team.lead.put("/evaluations/RG-2", "*", &draft.0).await.is(200);
        team.app.record(Number(2)).await.amount().is_priced()
    };
    let larger = || reserved().with("rows[0].supply.gpus", 16);

    assert!(!is_priced_as(larger()).await);
    assert!(is_priced_as(larger().with("rows[0].quotes[0].quoted_on", "2027-01-15")).await);
}
