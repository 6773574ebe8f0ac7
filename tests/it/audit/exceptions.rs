use rentgate::domain::{
    access::Role,
    record::{Command, Number},
    rental::{DutyAction, DutyKind, DutyOutcome},
};
use time::{Date, macros::date};

use crate::{
    exports::{Line, csv, export},
    support::{TestApp, training},
};

pub async fn confirm(app: &TestApp, number: Number, kind: DutyKind, on: Date, outcome: DutyOutcome) {
    app.set_date(on);
    app.lead().act_on_duty(number, kind, DutyAction::Confirm { on, outcome, note: "Seen".into() }).await.unwrap();
}

pub fn kinds(lines: &[Line]) -> Vec<String> {
    lines.iter().map(|line| format!("{} {}", line["Exception"], line["Record"]).trim().into()).collect()
}

#[tokio::test]
async fn departures_in_approvals_roles_and_policy_are_listed_for_their_period() {
    let app = TestApp::start().await;
    app.approved(training()).await;
    app.set_date(date!(2027 - 02 - 02));
    app.configure(|settings| settings.solo = true).await;
    let alone = app.person("Sol Berg", &[Role::Lead, Role::Reviewer]).await;
    let number = alone.submit(training().without("rows[0].quotes")).await;
    let acknowledged = vec!["rows[0].hours.window_start".into()];
    alone
        .act(number, |_| Command::Approve { version: 1, acknowledged, begun: Some(true), note: String::new() })
        .await
        .unwrap();
    app.deactivate(&alone).await;

    let page = app.auditor().get("/audit/exceptions").await.form("Show").fill("First day", "2027-02-01").send().await;

    assert_eq!(page.texts(".tally dd"), ["1", "1", "1", "2", "1"]);
    page.assert_shows("Sol Berg (sol@example.com). Roles: Lead, Reviewer");
    assert_eq!(
        kinds(&csv(&page.form("Download as CSV").send().await)),
        [
            "policy_changed",
            "role_changed",
            "self_approved RG-2",
            "approved_after_the_start RG-2",
            "warning_acknowledged RG-2",
            "role_changed"
        ]
    );
}

#[tokio::test]
async fn late_failed_and_missing_duties_are_listed_and_punctual_ones_are_not() {
    let app = TestApp::start().await;
    let rental = || app.approved(training().with("rows[0].exit.check_date", "2027-02-20"));
    let (punctual, late, failed, _forgotten) = (rental().await, rental().await, rental().await, rental().await);
    let day = |day| date!(2027 - 02 - 01).replace_day(day).unwrap();
    for (number, kind, on, outcome) in [
        (punctual, DutyKind::Stop, 14, DutyOutcome::Done),
        (failed, DutyKind::Stop, 14, DutyOutcome::Done),
        (late, DutyKind::Stop, 16, DutyOutcome::Done),
        (punctual, DutyKind::Delete, 17, DutyOutcome::Done),
        (failed, DutyKind::Delete, 17, DutyOutcome::Done),
        (late, DutyKind::Delete, 17, DutyOutcome::Done),
        (punctual, DutyKind::Check, 20, DutyOutcome::Done),
        (failed, DutyKind::Check, 20, DutyOutcome::Failed { next_check: date!(2027 - 03 - 20) }),
        (late, DutyKind::Check, 23, DutyOutcome::Done),
    ] {
        confirm(&app, number, kind, day(on), outcome).await;
    }
    app.set_date(date!(2027 - 03 - 05));

    let february = export(&app, "what=exceptions&from=2027-02-01&to=2027-02-28").await;

    assert_eq!(
        kinds(&february),
        [
            "check_failed RG-3",
            "stopped_late RG-2",
            "check_late RG-2",
            "not_stopped RG-4",
            "not_deleted RG-4",
            "check_missing RG-4"
        ]
    );
    assert_eq!(february[1]["What"], "Row 1 · Stop or extend: due 14 Feb 2027. Done 2 days late");
    assert_eq!(
        kinds(&export(&app, "what=exceptions&from=2027-03-01").await),
        ["not_stopped RG-4", "not_deleted RG-4", "check_missing RG-4"]
    );
    assert!(export(&app, "what=exceptions&from=2027-02-01&as_of=2027-02-14").await.is_empty());
}
