//! Contracts that are already signed: they have duties and cost money, and are "rent" only through the gate.

use proptest::prelude::*;
use rentgate::domain::{
    record::{Command, Decision, Number, Record},
    rental::{self, DutyKind, Phase},
};
use rust_decimal::Decimal;
use serde_json::{Value, json};
use time::macros::date;

use crate::{
    api::program::Team,
    exports::{column, decline, export},
    spend::days,
    support::{Dice, Draft, Reply, TestApp, done, training},
};

/// USD 1,350,000 for a year that ends on 13 April 2027, with its notice due in 28 days. None of the four items is written.
pub fn contract() -> Draft {
    Draft(json!({"title": "Ranking cluster", "team": "Search", "reference": "PO-1877", "rows": [{
        "supply": {"model": "reserved", "provider": "Provider A", "gpus": 64, "notice_days": 60},
        "hours": {"window_start": "2026-04-14", "window_end": "2027-04-13"},
        "quotes": [{"provider": "Provider A", "amount": 1_350_000, "currency": "USD"}],
    }]}))
}

pub fn signed_contract() -> Draft {
    contract().with("signed_on", "2026-03-30")
}

async fn mark(app: &TestApp, number: Number, day: &str) -> Reply {
    let form = app.lead().open(number, "/signed").await.form("Mark as already signed");
    form.fill("On which day", day).send().await
}

#[tokio::test]
async fn many_signed_contracts_do_not_push_a_draft_off_home() {
    let app = TestApp::start().await;
    app.lead().create(training()).await;
    for _ in 0..20 {
        app.lead().create(signed_contract()).await;
    }
    assert_eq!(app.lead().get("/").await.texts("#drafts a bdi"), ["Support model"]);
}

async fn duties(app: &TestApp, number: Number) -> Vec<String> {
    let record = app.record(number).await;
    record
        .state
        .rental
        .open_duties()
        .map(|it| format!("{} {} {}", it.id.kind.key(), it.due, it.assignee.name))
        .collect()
}

#[tokio::test]
async fn a_program_that_sends_the_day_of_signing_chooses_and_dates_the_only_quote() {
    let team = Team::start().await;

    team.lead.create(signed_contract()).await;

    let record = team.app.record(Number(1)).await;
    assert_eq!(record.amount().to_string(), "USD 1,350,000.00");
    assert_eq!(record.content.rows[0].quotes[0].quoted_on, Some(date!(2026 - 03 - 30)));
}

#[tokio::test]
async fn a_signed_contract_gets_its_notice_and_its_stop_and_counts_in_the_portfolio() {
    let team = Team::start().await;
    let app = &team.app;
    let number = app.lead().create(contract()).await;
    app.lead().open(number, "").await.follow("Mark as already signed").await;
    assert_eq!(mark(app, number, "2027-01-16").await.errors(), ["Give a day that has come. Today is 15 Jan 2027"]);
    assert_eq!(mark(app, number, "").await.errors(), ["Give the day of signing"]);

    let page = mark(app, number, "2026-03-30").await;

    page.assert_shows("Signed on 30 Mar 2026, with no approval").assert_shows("USD 1,350,000");
    assert_eq!(duties(app, number).await, ["renewal 2027-02-12 Rita Mensah", "stop 2027-04-13 Rita Mensah"]);
    app.lead().get("/").await.assert_shows("Decide on renewal");
    app.lead().get("/evaluations").await.assert_shows("Signed with no approval");
    let portfolio = app.reviewer().get("/portfolio").await;
    portfolio.assert_shows("1 renewals to decide").assert_shows("Already signed");
    app.reviewer().get("/spend").await.assert_shows("USD 1,350,000.00");
    let answer = team.lead.get("/approval?reference=PO-1877").await.json();
    assert_eq!((&answer["approved"], &answer["reason"]), (&json!(false), &json!("not_approved")));
    assert_eq!(column(&export(app, "what=rentals").await, "First approved"), [""]);
    app.auditor().get("/audit/spend?from=2027-01-01").await.assert_shows("Signed, not approved");
    assert!(export(app, "what=exceptions&records=1").await.is_empty());
    app.assert_verified();
}

#[tokio::test]
async fn its_duties_follow_its_edits_outlast_a_decline_and_end_with_its_mark() {
    let app = TestApp::start().await;
    let [edited, declined, withdrawn] = [1, 2, 3].map(Number);
    for _ in 0..3 {
        app.lead().create(signed_contract()).await;
    }

    let changes =
        [("rows[0].hours.window_end", json!("2027-06-30")), ("rows[0].hours.stopped_by", json!("Sam Okafor"))];
    app.lead().edit(edited, &changes).await;
    assert_eq!(duties(&app, edited).await, ["renewal 2027-05-01 Rita Mensah", "stop 2027-06-30 Sam Okafor"]);
    app.lead().open(edited, "/signed").await.form("Take the mark off").send().await.assert_lacks("with no approval");
    assert_eq!(app.record(edited).await.state.rental.phase(), None);

    app.lead().send_for_review(declined).await;
    decline(&app, declined).await;
    app.lead().open(declined, "/rental").await.assert_shows("the contract runs until it is stopped");
    app.lead().act(withdrawn, |_| Command::Withdraw { version: 1, reason: "Twice".into() }).await.unwrap();

    let left = [duties(&app, edited).await, duties(&app, declined).await, duties(&app, withdrawn).await];
    assert_eq!(left.map(|duties| duties.len()), [0, 2, 0]);
    app.reviewer().get("/portfolio").await.assert_shows("1 running now");
    app.assert_verified();
}

#[tokio::test]
async fn its_page_says_what_keeps_it_out_of_the_sums_and_a_copy_is_not_signed() {
    let app = TestApp::start().await;
    let endless = app.lead().create(signed_contract().without("rows[0].hours.window_end")).await;
    let number = app.lead().create(signed_contract()).await;

    app.lead().open(endless, "").await.assert_shows("Without its last day it has no duties");
    app.lead().open(number, "/rental").await.form("Renew").send().await;

    let renewal = app.record(Number(3)).await;
    assert_eq!((renewal.content.signed_on, renewal.content.window().0), (None, Some(date!(2027 - 04 - 14))));
}

#[tokio::test]
async fn its_spend_is_shown_apart_from_spend_that_nobody_knows_of() {
    let team = Team::start().await;
    team.app.lead().create(signed_contract().with("rows[0].hours.window_end", "2027-02-03")).await;
    team.app.set_date(date!(2027 - 02 - 10));

    team.add(&(days(1..=4, "m1", "po-1877", "1000") + &days([1], "m2", "", "50"))).await;

    let page = team.app.lead().get("/spend").await;
    assert_eq!(page.texts("#signed .charges strong"), ["USD 3,000"]);
    assert_eq!(page.texts("#unapproved .charges strong"), ["USD 1,000", "USD 50"]);
    let totals = &team.auditor.get("/spend").await.is(200)["totals"];
    assert_eq!(totals, &json!([{"currency": "USD", "covered": "0", "uncovered": "4050", "signed": "3000"}]));
}

#[tokio::test]
async fn one_that_was_signed_after_set_up_is_an_exception_even_once_it_is_approved() {
    let app = TestApp::start().await;
    let number = app.lead().create(training()).await;
    app.set_date(date!(2027 - 01 - 20));
    mark(&app, number, "2027-01-18").await;

    app.lead().send_for_review(number).await;
    app.reviewer().approve(number).await;

    let record = app.record(number).await;
    assert_eq!((record.state.decision(), record.is_only_signed()), (Decision::Rent, false));
    assert_eq!(duties(&app, number).await.len(), 3);
    let lines = export(&app, "what=exceptions&from=2027-01-20").await;
    let line = lines.iter().find(|line| line["Exception"] == "signed_without_approval").unwrap();
    assert_eq!([&line["Who"], &line["What"]], ["Rita Mensah", "Marked as signed on 18 Jan 2027, with no approval"]);
}

#[tokio::test]
async fn nothing_but_the_gate_leads_from_signed_to_rent() {
    let team = Team::start().await;
    let app = &team.app;
    let mut dice = Dice::new(2027);
    let mut phases = Vec::new();

    for _ in 0..6 {
        // Complete but for whoever checks the deletion.
        let draft = training().with("rows[0].hours.window_start", "2027-01-10").without("rows[0].exit.checked_by");
        let number = app.lead().create(draft.with("signed_on", "2027-01-09")).await;
        for step in dice.roll(prop::collection::vec(0..8_u8, 10)) {
            take_a_step(app, number, step).await;

            let record = team.auditor.get(&format!("/evaluations/{number}")).await.is(200);
            assert!(record["decision"] != "rent" && record["approval"] == Value::Null, "after step {step}: {record}");
            assert_eq!(team.lead.get(&format!("/approval?record={number}")).await.json()["approved"], false);
            phases.push(app.record(number).await.state.rental.phase());
        }
    }

    assert!([None, Some(Phase::Active), Some(Phase::Closed)].iter().all(|phase| phases.contains(phase)), "{phases:?}");
    assert!(export(app, "what=decisions&decision=rent").await.is_empty());
    app.assert_verified();
}

async fn take_a_step(app: &TestApp, number: Number, step: u8) {
    let (record, today) = (app.record(number).await, date!(2027 - 01 - 15));
    let version = record.state.version;
    let stop = DutyKind::Stop.of(&record.content.rows[0].id);
    let command = match step {
        0 => record.mark_as_signed(Some(today), None, today).ok(),
        1 => record.mark_as_signed(None, None, today).ok(),
        2 | 3 => Some(Command::Submit { version, reviewer: None }),
        4 => Some(Command::Rental(rental::Command::Duty { duty: stop, action: done(today) })),
        _ => None,
    };
    match command {
        Some(command) => _ = app.lead().act(number, |_: &Record| command).await,
        None => _ = app.reviewer().approve(number).await,
    }
}

#[tokio::test]
async fn a_signed_contract_that_does_not_say_how_it_is_rented_is_owed_in_full() {
    let app = TestApp::start().await;
    let number = app.lead().create(signed_contract().without("rows[0].supply.model")).await;

    let months = app.record(number).await.spending();

    let committed: Decimal = months.values().map(|month| month.committed).sum();
    assert_eq!(committed, Decimal::from(1_350_000));
    assert!(months.values().all(|month| month.flexible.is_zero()));
}

#[tokio::test]
async fn the_renewal_of_a_contract_with_no_title_has_none_either() {
    let app = TestApp::start().await;
    let number = app.lead().create(signed_contract().without("title")).await;

    assert_eq!(app.record(number).await.copy_for(rental::CopyKind::Renewal).unwrap().0.title, "");
}
