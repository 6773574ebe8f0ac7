//! A period's exceptions say what was true in that period, whatever happens later.

use std::collections::BTreeMap;

use proptest::prelude::*;
use rentgate::domain::{
    record::Number,
    rental::{
        DutyAction,
        DutyKind::{self, Check, Delete, Stop},
        DutyOutcome,
    },
};
use serde_json::json;
use time::{Date, Duration, macros::date};

use super::exceptions::{confirm, kinds};
use crate::{
    api::program::Team,
    exports::{Line, export},
    spend::random_steps::Story,
    support::{Dice, TestApp, done, training},
};

async fn exceptions(app: &TestApp, from: Date, to: Date) -> Vec<Line> {
    export(app, &format!("what=exceptions&from={from}&to={to}")).await
}

async fn act(app: &TestApp, number: Number, kind: DutyKind, action: DutyAction) -> bool {
    app.lead().act_on_duty(number, kind, action).await.is_ok()
}

async fn extend(app: &TestApp, number: Number, today: Date) {
    let end = json!((today + Duration::days(20)).to_string());
    let values = [("rows[0].hours.window_end", end.clone()), ("rows[0].exit.check_date", end)];
    app.lead().edit(number, &values).await;
    app.lead().send_for_review(number).await;
    app.reviewer().approve(number).await;
}

#[tokio::test]
async fn a_stop_that_was_overdue_all_quarter_stays_there_once_it_is_confirmed() {
    let app = TestApp::start().await;
    let number = app.approved(training().with("rows[0].exit.check_date", "2027-12-01")).await;
    let second_quarter = async || exceptions(&app, date!(2027 - 04 - 01), date!(2027 - 06 - 30)).await;
    app.set_date(date!(2027 - 07 - 01));
    assert_eq!(kinds(&second_quarter().await), ["not_stopped RG-1"]);

    confirm(&app, number, Stop, date!(2027 - 07 - 10), DutyOutcome::Done).await;

    let lines = second_quarter().await;
    assert_eq!(kinds(&lines), ["not_stopped RG-1"]);
    assert_eq!(
        lines[0]["What"],
        "Row 1 · Stop or extend: due 14 Feb 2027. 136 days overdue at the end of the period. Afterwards: Done 146 days late"
    );
    assert_eq!(kinds(&exceptions(&app, date!(2027 - 07 - 01), date!(2027 - 09 - 30)).await), ["stopped_late RG-1"]);
    assert_eq!(kinds(&export(&app, "what=exceptions&from=2027-07-01&as_of=2027-07-05").await), ["not_stopped RG-1"]);
    app.set_date(date!(2027 - 10 - 05));
    assert!(exceptions(&app, date!(2027 - 10 - 01), date!(2027 - 10 - 31)).await.is_empty());
}

#[tokio::test]
async fn what_was_missed_and_then_moved_is_not_called_done_late() {
    let app = TestApp::start().await;
    let number = app.approved(training().without("rows[0].quotes")).await;
    app.set_date(date!(2027 - 02 - 25));

    extend(&app, number, date!(2027 - 02 - 25)).await;

    let lines = exceptions(&app, date!(2027 - 02 - 01), date!(2027 - 02 - 28)).await;
    assert_eq!(kinds(&lines), ["missed_then_moved RG-1"; 3]);
    assert_eq!(lines[0]["What"], "Row 1 · Stop or extend: due 14 Feb 2027. Moved on 25 Feb 2027 to 17 Mar 2027");
    let page = app.auditor().get("/audit/exceptions?from=2027-02-01").await;
    assert_eq!([page.texts(".tally dt"), page.texts(".tally dd")], [["Missed, then moved"], ["3"]]);
}

#[tokio::test]
async fn a_day_in_time_that_is_entered_late_is_no_exception_unless_a_period_closed_in_between() {
    let app = TestApp::start().await;
    let number = app.approved(training().with("rows[0].exit.check_date", "2027-12-01")).await;
    app.set_date(date!(2027 - 03 - 02));

    assert!(act(&app, number, Stop, done(date!(2027 - 02 - 14))).await);

    assert!(exceptions(&app, date!(2027 - 02 - 01), date!(2027 - 03 - 31)).await.is_empty());
    let february = exceptions(&app, date!(2027 - 02 - 01), date!(2027 - 02 - 28)).await;
    assert!(february[0]["What"].ends_with("Afterwards: Entered on 2 Mar 2027 as done on 14 Feb 2027"), "{february:?}");
}

#[tokio::test]
async fn no_closed_period_ever_loses_a_line() {
    let app = TestApp::start().await;
    let mut numbers = Vec::new();
    for _ in 0..4 {
        numbers.push(app.approved(training().without("rows[0].quotes")).await);
    }
    let mut dice = Dice::new(2027);
    let steps = prop::collection::vec((0..4_usize, 0..6_u8, 0..3_usize, 0..20_i64), 8);
    let mut closed = BTreeMap::<Date, Vec<String>>::new();
    let told = |lines: Vec<Line>| -> Vec<String> {
        let sentence = |line: &Line| line["What"].split(". Afterwards").next().unwrap().to_owned();
        lines.iter().map(|line| format!("{} {} {}", line["Exception"], line["Record"], sentence(line))).collect()
    };

    for week in 0..8 {
        let monday = date!(2027 - 02 - 15) + Duration::weeks(week);
        let today = monday + Duration::days(3);
        app.set_date(today);
        for (record, step, kind, days) in dice.roll(&steps) {
            let (number, kind, past) = (numbers[record], [Stop, Delete, Check][kind], today - Duration::days(days));
            let (later, reason) = (today + Duration::days(days), String::from("Leave"));
            let failed = DutyOutcome::Failed { next_check: later };
            match step {
                0 | 1 => _ = act(&app, number, kind, done(past)).await,
                2 => _ = act(&app, number, kind, DutyAction::Correct { to: past, reason }).await,
                3 => _ = act(&app, number, Check, DutyAction::MoveCheck { to: later, reason }).await,
                4 => {
                    _ = act(&app, number, Check, DutyAction::Confirm { on: today, outcome: failed, note: reason }).await
                }
                _ if days < 8 && app.record(number).await.require_editable().is_ok() => {
                    app.lead().edit(number, &[("title", json!(format!("Week {week}, day {days}, {kind}")))]).await;
                    extend(&app, number, today + Duration::days(days)).await;
                }
                _ => {}
            }
        }
        app.set_date(monday + Duration::WEEK);
        closed.insert(monday, told(exceptions(&app, monday, monday + Duration::days(6)).await));
    }

    for (&monday, then) in &closed {
        let now = told(exceptions(&app, monday, monday + Duration::days(6)).await);
        assert_eq!(then.iter().find(|line| !now.contains(line)), None, "in the week of {monday}");
    }
    assert!(closed.values().flatten().count() > 30, "too few exceptions to show anything");
    app.assert_verified();
}

#[tokio::test]
async fn no_closed_period_ever_loses_a_line_about_spend() {
    let team = Team::start().await;
    let mut story = Story::begin(&team).await;
    // A later bill may change the figures and the days of a line. It is known by the event that brought it to light.
    let told = async |monday: Date| -> Vec<(String, bool)> {
        let lines = exceptions(&team.app, monday, monday + Duration::days(6)).await;
        let of_spend = lines.iter().filter(|line| line["Exception"].contains("spend"));
        let name = |line: &Line| format!("{} {}", line["Exception"], line["Event"]);
        of_spend.map(|line| (name(line), line["What"].contains("Resolved on"))).collect()
    };
    let mut closed = BTreeMap::<Date, Vec<String>>::new();
    let mut resolved = 0;

    for week in 0..7 {
        let monday = date!(2027 - 02 - 01) + Duration::weeks(week);
        for day in 0..10 {
            story.take_a_step(monday + Duration::days(2 + day / 2)).await;
        }
        team.app.set_date(monday + Duration::WEEK);
        closed.insert(monday, Vec::new());
        for (&monday, then) in &mut closed {
            let now = told(monday).await;
            resolved += now.iter().filter(|(_, is_resolved)| *is_resolved).count();
            let now: Vec<_> = now.into_iter().map(|(name, _)| name).collect();
            let times = |lines: &[String], name: &String| lines.iter().filter(|line| *line == name).count();
            let lost = then.iter().find(|name| times(&now, name) < times(then, name));
            assert_eq!(lost, None, "in the week of {monday}");
            *then = now;
        }
    }

    let kinds = ["uncovered_spend", "spend_above_amount"];
    assert!(kinds.iter().all(|kind| closed.values().flatten().any(|name| name.starts_with(kind))), "{closed:?}");
    assert!(resolved > 10, "too little was resolved to show anything");
}
