//! After any run of actions, the write path has left exactly what a rebuild would.

use std::collections::BTreeSet;

use proptest::prelude::*;
use rentgate::{
    domain::{
        discussion,
        evaluation::Row,
        record::{Command, Number, Record},
        rental::{self, Assignee, CopyKind, DutyAction, DutyKind, DutyOutcome},
    },
    store::writer,
};
use serde_json::json;
use time::{Date, Duration};

use super::everything;
use crate::support::{Dice, TODAY, TestApp, inference, reserved, training};

#[derive(Debug, Clone, Copy)]
enum Step {
    Write(usize),
    AddRow,
    Submit,
    Approve,
    SendBack,
    Decline,
    Withdraw,
    Comment,
    Confirm(DutyKind),
    FailCheck,
    HandOver,
    Cancel,
    Copy(CopyKind),
    Wait,
    MoveOrganisation,
}

const WRITES: [(&str, &str); 5] = [
    ("title", "Zürich 客服 o'clock"),
    ("time_zone", "Pacific/Auckland"),
    ("rows[0].hours.expected", "50"),
    ("rows[0].exit.check_date", "2027-09-01"),
    ("rows[0].supply.provider", "Another \"cloud\""),
];

fn steps() -> impl Strategy<Value = Vec<(usize, Step)>> {
    let step = prop_oneof![
        4 => (0..WRITES.len()).prop_map(Step::Write),
        8 => Just(Step::Submit),
        10 => Just(Step::Approve),
        8 => prop::sample::select(DutyKind::ALL).prop_map(Step::Confirm),
        2 => prop::sample::select(CopyKind::ALL).prop_map(Step::Copy),
        2 => Just(Step::Wait),
        8 => prop::sample::select(&[
            Step::AddRow, Step::SendBack, Step::Decline, Step::Withdraw, Step::Comment, Step::FailCheck,
            Step::HandOver, Step::Cancel, Step::MoveOrganisation,
        ][..]),
    ];
    prop::collection::vec((0..100_usize, step), 80)
}

fn command(step: Step, record: &Record, today: Date) -> Option<Command> {
    let version = record.state.version;
    let duty = |kind: DutyKind, action| {
        Command::Rental(rental::Command::Duty { duty: kind.of(&record.content.rows[0].id), action })
    };
    let confirm = |kind, outcome| duty(kind, DutyAction::Confirm { on: today, outcome, note: "Seen".into() });
    Some(match step {
        Step::Write(field) => {
            let content = record.content.with([(WRITES[field].0.into(), json!(WRITES[field].1))]).unwrap();
            Command::Replace { version, content: content.into(), origin: None }
        }
        Step::AddRow => {
            let mut content = record.content.clone();
            content.rows.push(Row::default());
            Command::Replace { version, content: content.into(), origin: None }
        }
        Step::Submit => Command::Submit { version, reviewer: None },
        Step::SendBack => Command::SendBack { version, fields: vec![("title".into(), "?".into())], note: "".into() },
        Step::Decline => Command::Decline { version, reason: "No".into() },
        Step::Withdraw => Command::Withdraw { version, reason: String::new() },
        Step::Comment => Command::Discussion(discussion::Command { about: None, text: "Why?".into() }),
        Step::Confirm(kind) => confirm(kind, DutyOutcome::Done),
        Step::FailCheck => confirm(DutyKind::Check, DutyOutcome::Failed { next_check: today + Duration::WEEK }),
        Step::HandOver => duty(DutyKind::Delete, DutyAction::HandOver { to: Assignee::named("Noor"), note: "".into() }),
        Step::Cancel => Command::Rental(rental::Command::Cancel { reason: "Not needed".into() }),
        Step::Approve | Step::Copy(_) | Step::Wait | Step::MoveOrganisation => return None,
    })
}

async fn play(app: &TestApp, steps: Vec<(usize, Step)>) {
    let mut today = TODAY;
    app.set_date(today);
    let mut numbers: Vec<Number> =
        vec![app.approved(training()).await, app.approved(reserved()).await, app.lead().submit(inference()).await];
    for (which, step) in steps {
        let record = app.record(numbers[which % numbers.len()]).await;
        match step {
            Step::Approve => drop(app.reviewer().approve(record.number).await),
            Step::Wait => {
                today += Duration::days(12);
                app.set_date(today);
            }
            Step::MoveOrganisation => {
                let zone = ["America/Los_Angeles", "Asia/Tokyo"][which % 2];
                app.configure(|settings| settings.time_zone = zone.parse().unwrap()).await;
            }
            Step::Copy(kind) => {
                let Ok((content, origin)) = record.copy_for(kind) else { continue };
                let copy = writer::create(&app.store, app.lead().account().id, content, Some(origin), None).await;
                numbers.push(copy.unwrap().number);
            }
            _ => {
                let who = if matches!(step, Step::SendBack | Step::Decline) { app.reviewer() } else { app.lead() };
                // Many are refused, and must then leave nothing behind either.
                let outcome = who.act(record.number, |record| command(step, record, today).unwrap()).await;
                assert!(matches!(outcome, Ok(_) | Err(rentgate::store::Error::Refused(_))), "{outcome:?}");
            }
        }
    }
}

#[tokio::test]
async fn rebuilding_after_random_actions_changes_nothing() {
    let app = TestApp::start().await;
    let mut dice = Dice::new(2027);
    for _ in 0..5 {
        play(&app, dice.roll(steps())).await;
        let before = everything(&app).await;

        let rebuilt = app.store.rebuild(|_| {}).await.unwrap();

        assert!(rebuilt.mended.is_empty() && rebuilt.unreadable.is_empty(), "{rebuilt:?}");
        assert!(everything(&app).await == before);
    }
    app.assert_verified();

    let actions = sqlx::query_scalar("SELECT action FROM events WHERE evaluation_id IS NOT NULL");
    let actions: BTreeSet<String> = actions.fetch_all(&mut app.sql().await).await.unwrap().into_iter().collect();
    assert!(actions.len() >= 11, "too few kinds of event were reached to show anything: {actions:?}");
}
