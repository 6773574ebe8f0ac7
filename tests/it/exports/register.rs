use rentgate::{
    domain::{access::Role, evaluation::Evaluation},
    spreadsheet::register,
};
use serde_json::json;
use time::macros::date;

use super::{column, declined, export, json_lines, with_things_left_out};
use crate::support::{Draft, TestApp, inference, reserved, training};

#[tokio::test]
async fn undecided_is_kept_apart_from_a_refusal() {
    let app = TestApp::start().await;
    app.approved(training()).await;
    declined(&app, training()).await;
    app.lead().submit(training()).await;
    app.lead().create(Draft(json!({}))).await;

    let all = export(&app, "what=register").await;

    assert_eq!(column(&all, "Decision"), ["rent", "dont_rent", "undecided", "undecided"]);
    assert_eq!(column(&all, "Decided on"), ["2027-01-15", "2027-01-15", "", ""]);
    assert_eq!(column(&all, "Reason for declining"), ["", "Too dear", "", ""]);
    assert_eq!(column(&all, "Row"), ["1", "1", "1", ""]);
    assert_eq!(column(&export(&app, "decision=dont_rent").await, "Record"), ["RG-2"]);
    assert_eq!(column(&export(&app, "decision=undecided").await, "Record"), ["RG-3", "RG-4"]);
}

#[tokio::test]
async fn what_is_left_out_assumed_or_self_approved_is_marked() {
    let app = TestApp::start().await;
    app.configure(|settings| settings.solo = true).await;
    let alone = app.person("Sol Berg", &[Role::Lead, Role::Reviewer]).await;
    alone.approve(alone.submit(with_things_left_out()).await).await;

    let line = &export(&app, "").await[0];
    let object = &json_lines(&app.auditor().get("/audit/export?format=jsonl").await)[0];

    assert_eq!(line["Marks"], "Self-approved; Row 1 · Hours: assumption; Row 1 · Quote 1: left out; Claim 2: left out");
    assert!(line["Quotes in words"].starts_with("(Left out) Provider: Old Cloud"));
    assert!(
        line["Claims in words"].starts_with("About: Region")
            && line["Claims in words"].contains("\n(Left out) About: Speed")
    );
    assert_eq!([&object["self_approved"], &object["hours.basis"]], [&json!(true), &json!("assumption")]);
    assert_eq!([&object["claims"][0]["left_out"], &object["claims"][1]["left_out"]], [&json!(null), &json!(true)]);
    assert_eq!(object["quotes"][0]["left_out"], true);
}

#[tokio::test]
async fn an_open_amendment_does_not_pass_for_approved() {
    let app = TestApp::start().await;
    let number = app.approved(training()).await;
    app.set_date(date!(2027 - 01 - 20));
    app.lead().edit(number, &[("rows[0].exit.checked_by", json!("Someone New"))]).await;

    let line = &export(&app, "").await[0];

    assert_eq!([&line["Decision"], &line["Version"], &line["Amendment open"]], ["rent", "1", "true"]);
    assert_ne!(line["Exit path · Checked by"], "Someone New");
    assert!(line["Exit path · Last changed"].starts_with("2027-01-15T"));
}

#[tokio::test]
async fn a_period_holds_the_records_that_were_created_or_decided_in_it() {
    let app = TestApp::start().await;
    let number = app.lead().submit(training()).await;
    for (day, place) in [(date!(2027 - 01 - 20), None), (date!(2027 - 01 - 25), Some("Oslo vault"))] {
        app.set_date(day);
        if let Some(place) = place {
            app.lead().edit(number, &[("rows[0].exit.stored_at", json!(place))]).await;
            app.lead().send_for_review(number).await;
        }
        app.reviewer().approve(number).await;
    }

    for (day, lines) in [(15, 1), (20, 1), (22, 0), (25, 1)] {
        assert_eq!(export(&app, &format!("from=2027-01-{day}&to=2027-01-{day}")).await.len(), lines, "day {day}");
    }
}

#[tokio::test]
async fn the_register_reads_back_without_loss() {
    let app = TestApp::start().await;
    let rows = [reserved().0["rows"][0].clone(), with_things_left_out().0["rows"][0].clone(), json!({})];
    let full = reserved()
        .with("rows", rows)
        .with("claims", &with_things_left_out().0["claims"])
        .with("title", "'=two\nlines, “é”")
        .with("reference", "-007")
        .with("diligence", json!({"site": {"note": " +4 MW ", "dated": "2027-01-02"}}))
        .with("rows[0].hours.past_start", "2026-12-01T08:30")
        .with("rows[1].supply.spot_safe", ["falls_back", "traps_reclaim"])
        .with("rows[1].workload.sla", false);

    for draft in [full, inference(), Draft(json!({"title": "No rows"}))] {
        let number = app.lead().create(draft).await;
        let file = app.lead().open(number, "/export/file").await;

        let mut reader = csv::ReaderBuilder::new().has_headers(false).from_reader(&file.bytes[..]);
        let lines: Vec<Vec<String>> = reader.deserialize().map(Result::unwrap).collect();
        assert!(register::is_register(&lines[0]));
        let read: Evaluation = register::read_back(&lines[0], &lines[1..]).unwrap();
        assert_eq!(read, app.record(number).await.content);
    }
}
