//! Every list and export of a period that is over keeps its lines, and tells what came later beside them.

use std::collections::{BTreeMap, BTreeSet};

use proptest::prelude::*;
use rentgate::domain::{
    evaluation::{Id, Row},
    record::{Command, Number, Record},
    rental::{self, Assignee, DutyAction, DutyKind::Stop},
};
use serde_json::{Value, json};
use time::{
    Date, Duration,
    macros::{date, datetime},
};

use crate::{
    api::program::Team,
    exports::{Line, column, export},
    spend::days,
    support::{Dice, Draft, TestApp, done, training},
};

const FEBRUARY: &str = "from=2027-02-01&to=2027-02-28";

fn unpriced() -> Draft {
    training().without("rows[0].quotes").with("rows[0].exit.check_date", "2027-12-01")
}

async fn at_the_stop(app: &TestApp, number: Number, action: DutyAction) -> bool {
    app.lead().act_on_duty(number, Stop, action).await.is_ok()
}

fn corrected(to: Date) -> DutyAction {
    DutyAction::Correct { to, reason: "Typo".into() }
}

fn handed_to(name: &str) -> DutyAction {
    DutyAction::HandOver { to: Assignee::named(name), note: String::new() }
}

/// Goes as far as the record's state allows.
async fn amend(app: &TestApp, number: Number, values: &[(&str, Value)]) {
    if app.record(number).await.require_editable().is_ok() {
        app.lead().edit(number, values).await;
        approve(app, number).await;
    }
}

async fn approve(app: &TestApp, number: Number) {
    let submit = |record: &Record| Command::Submit { version: record.state.version, reviewer: None };
    _ = app.lead().act(number, submit).await;
    app.reviewer().approve(number).await;
}

fn window(first: Date, last: Date) -> [(&'static str, Value); 2] {
    [("rows[0].hours.window_start", json!(first)), ("rows[0].hours.window_end", json!(last))]
}

#[tokio::test]
async fn rentals_and_the_register_stay_when_days_are_moved_a_stop_is_backdated_or_a_draft_is_approved() {
    let app = TestApp::start().await;
    let moved = app.approved(unpriced()).await;
    let early = unpriced().with("rows[0].hours.window_start", "2027-01-20");
    let backdated = app.approved(early.with("rows[0].supply.provider", "Provider B")).await;
    app.set_date(date!(2027 - 02 - 10));
    let open = app.lead().create(unpriced()).await;
    app.set_date(date!(2027 - 03 - 02));
    let no_bill = export(&app, &format!("what=spend&{FEBRUARY}")).await;

    let march = window(date!(2027 - 03 - 05), date!(2027 - 03 - 18));
    amend(&app, moved, &march).await;
    assert!(at_the_stop(&app, backdated, done(date!(2027 - 01 - 30))).await);
    amend(&app, open, &march).await;

    let rentals = export(&app, &format!("what=rentals&{FEBRUARY}")).await;
    assert_eq!(column(&rentals, "First day"), ["2027-02-01", "2027-01-20"]);
    assert_eq!(
        column(&rentals, "Afterwards"),
        [
            "Amended on 2 Mar 2027. Its days are now 5 Mar 2027 to 18 Mar 2027",
            "Row 1 · Stop or extend: done on 30 Jan 2027"
        ]
    );
    assert_eq!(export(&app, &format!("what=spend&{FEBRUARY}")).await, no_bill);
    assert_eq!(column(&no_bill, "Provider"), ["Provider A", "Provider B"]);
    let register = export(&app, &format!("{FEBRUARY}&decision=undecided")).await;
    assert_eq!([column(&register, "Record"), column(&register, "Afterwards")], [["RG-3"], ["Approved on 2 Mar 2027"]]);
    app.auditor().get(&format!("/audit/spend?{FEBRUARY}")).await.assert_shows("Afterwards: Amended on 2 Mar 2027");
    // March was still open when these were entered, so it has only what is true now.
    assert_eq!(column(&export(&app, "what=rentals&from=2027-03-01&to=2027-03-31").await, "Record"), ["RG-1", "RG-3"]);
}

#[tokio::test]
async fn a_period_names_whoever_had_the_duty_then() {
    let app = TestApp::start().await;
    let number = app.approved(unpriced().with("rows[0].hours.stopped_by", "Sam Okafor")).await;
    let who_and_what = async |period: &str| {
        let lines = export(&app, &format!("what=exceptions&{period}")).await;
        format!("{}: {}", lines[0]["Who"], lines[0]["What"].split_once(". ").unwrap().1)
    };
    app.set_date(date!(2027 - 03 - 02));

    assert!(at_the_stop(&app, number, handed_to("Priya Nair")).await);

    let then = "Sam Okafor: 14 days overdue at the end of the period. Afterwards: Handed over to Priya Nair";
    assert_eq!(who_and_what(FEBRUARY).await, then);
    assert_eq!(who_and_what("from=2027-03-01").await, "Priya Nair: 16 days overdue");
    assert!(at_the_stop(&app, number, done(date!(2027 - 03 - 02))).await);
    assert_eq!(who_and_what(FEBRUARY).await, format!("{then}. Done 16 days late"));
}

#[tokio::test]
async fn a_stop_that_is_corrected_to_a_day_in_time_reads_as_in_time() {
    let app = TestApp::start().await;
    let number = app.approved(unpriced()).await;
    app.set_date(date!(2027 - 03 - 02));
    assert!(at_the_stop(&app, number, done(date!(2027 - 02 - 18))).await);
    app.set_date(date!(2027 - 03 - 10));

    assert!(at_the_stop(&app, number, corrected(date!(2027 - 02 - 14))).await);

    let in_time = "Afterwards: Done in time, as corrected to 14 Feb 2027";
    let february = export(&app, &format!("what=exceptions&{FEBRUARY}")).await;
    assert!(february[0]["What"].ends_with(&format!("at the end of the period. {in_time}")), "{february:?}");
    let before = export(&app, "what=exceptions&from=2027-02-01&to=2027-03-05").await;
    assert!(before[0]["What"].ends_with(&format!("Done 4 days late. {in_time}")), "{before:?}");
    assert_eq!(column(&export(&app, "what=exceptions&from=2027-02-01").await, "Exception"), ["day_corrected"]);
}

#[tokio::test]
async fn a_new_time_zone_changes_nothing_in_a_closed_period() {
    let team = Team::start().await;
    let app = &team.app;
    let number = app.approved(training().without("time_zone")).await;
    app.set_date(date!(2027 - 02 - 20));
    team.add(&days(13..=16, "m1", "rg-1", "1000")).await;
    app.store.clock().set(datetime!(2027-03-01 0:30 UTC));
    let closed = async || (export(app, &format!("what=spend&{FEBRUARY}")).await, export(app, "as_of=2027-02-28").await);
    let then = closed().await;

    app.configure(|settings| settings.time_zone = "America/Los_Angeles".parse().unwrap()).await;
    app.lead().create(training()).await;
    app.lead().edit(number, &[("time_zone", Value::Null)]).await;

    assert_eq!(app.record(number).await.content.time_zone.unwrap().name(), "Europe/Berlin");
    app.set_date(date!(2027 - 03 - 02));
    assert_eq!(closed().await, then);
}

/// Every line of every export and page of a period, without what tells of later days.
async fn lists(app: &TestApp, from: Date, to: Date) -> BTreeSet<String> {
    let period = format!("from={from}&to={to}");
    let mut all = BTreeSet::new();
    for what in ["register", "events", "decisions", "exceptions", "rentals", "spend"] {
        for filter in ["", "&decision=undecided"] {
            for line in export(app, &format!("what={what}&{period}{filter}")).await {
                all.extend(told(what, line).into_iter().map(|line| format!("{what}{filter}: {line}")));
            }
        }
    }
    let page = app.auditor().get(&format!("/audit/spend?{period}")).await;
    all.extend(page.texts("#rentals tbody th a").into_iter().map(|rental| format!("page: {rental}")));
    all
}

fn told(what: &str, mut line: Line) -> Vec<String> {
    match what {
        // Days without a bill can grow, when a rental is entered late.
        "spend" => {
            let [first, last] =
                ["First day", "Last day"].map(|it| serde_json::from_value::<Date>(json!(line[it])).unwrap());
            let days = std::iter::successors(Some(first), |day| day.next_day()).take_while(|day| *day <= last);
            return days.map(|day| format!("{} {} {day}", line["Status"], line["Provider"])).collect();
        }
        "rentals" if line["Afterwards"].starts_with("Entered after") => return vec![line["Record"].clone()],
        "rentals" => _ = line.remove("No bill"),
        "exceptions" => _ = line.insert("What".into(), line["What"].split(". Afterwards").next().unwrap().into()),
        _ => {}
    }
    line.remove("Afterwards");
    vec![format!("{line:?}")]
}

async fn take_a_step(app: &TestApp, today: Date, number: Number, step: u8, days: i64) {
    let (past, later) = (today - Duration::days(days), today + Duration::days(days));
    let version = app.record(number).await.state.version;
    let reason = String::from("Plans changed");
    match step {
        0 => amend(app, number, &window(later, later + Duration::days(13))).await,
        1 => amend(app, number, &window(past, past + Duration::days(13))).await,
        2 => amend(app, number, &[("rows[0].supply.provider", json!(format!("Provider {days}")))]).await,
        3 => approve(app, number).await,
        4 | 5 => _ = at_the_stop(app, number, done(past)).await,
        6 => _ = at_the_stop(app, number, corrected(past)).await,
        7 => _ = at_the_stop(app, number, handed_to(["Priya Nair", "Lena Vogel"][days as usize % 2])).await,
        8 => _ = app.lead().act(number, |_| Command::Withdraw { version, reason }).await,
        9 => _ = app.lead().act(number, |_| Command::Rental(rental::Command::Cancel { reason })).await,
        10 if app.record(number).await.approved.is_none() => {
            // A second row comes or goes.
            let mut content = app.record(number).await.content;
            let copy = Row { id: Id::default(), ..content.rows[0].clone() };
            content.rows.resize(3 - content.rows.len(), copy);
            _ = app.lead().act(number, |_| Command::Replace { version, content: content.into(), origin: None }).await;
        }
        _ => {
            let zone = ["America/Los_Angeles", "Asia/Tokyo"][days as usize % 2];
            app.configure(|settings| settings.time_zone = zone.parse().unwrap()).await;
        }
    }
}

#[tokio::test]
async fn no_list_of_a_closed_period_ever_loses_or_changes_a_line() {
    let app = TestApp::start().await;
    let mut numbers = Vec::new();
    for _ in 0..4 {
        numbers.push(app.approved(unpriced()).await);
    }
    let mut dice = Dice::new(2027);
    let steps = prop::collection::vec((any::<prop::sample::Index>(), 0..12_u8, 0..20_i64), 12);
    let mut closed = BTreeMap::<Date, BTreeSet<String>>::new();

    for week in 0..5 {
        let monday = date!(2027 - 02 - 08) + Duration::weeks(week);
        let today = monday + Duration::days(3);
        app.set_date(today);
        numbers.push(app.lead().create(unpriced()).await);
        for (record, step, days) in dice.roll(&steps) {
            take_a_step(&app, today, *record.get(&numbers), step, days).await;
        }
        app.set_date(monday + Duration::WEEK);
        closed.insert(monday, BTreeSet::new());
        for (&monday, then) in &mut closed {
            let now = lists(&app, monday, monday + Duration::days(6)).await;
            assert_eq!(then.difference(&now).next(), None, "in the week of {monday}, after week {week}");
            *then = now;
        }
    }

    for list in ["register:", "register&", "events&", "decisions:", "exceptions:", "rentals:", "spend:", "page:"] {
        let lines = closed.values().flatten().filter(|line| line.starts_with(list)).count();
        assert!(lines > 2, "too few lines in {list} to show anything");
    }
    app.assert_verified();
}

#[tokio::test]
async fn rentals_are_listed_once_each_however_many_batches_they_take() {
    let app = TestApp::start().await;
    let mut expected = Vec::new();
    for _ in 0..103 {
        expected.push(app.approved(training()).await.to_string());
    }
    app.set_date(date!(2027 - 02 - 10));

    assert_eq!(column(&export(&app, "what=rentals").await, "Record"), expected);
    assert_eq!(column(&export(&app, "what=rentals&records=RG-2,RG-103").await, "Record"), ["RG-2", "RG-103"]);
}
