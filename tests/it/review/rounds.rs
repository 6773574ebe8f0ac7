//! A record that goes back and forth, and forms that arrive after it has moved on.

use rentgate::domain::{
    access::Role,
    field::Part,
    record::{Command, Number, Patch, Record, ReviewState},
};
use serde_json::json;
use time::macros::date;

use crate::support::{TestApp, training};

async fn send_back(app: &TestApp, number: Number, paths: &[&str]) {
    let fields = paths.iter().map(|&path| (path.into(), String::new())).collect();
    let command = |record: &Record| Command::SendBack { version: record.state.version, fields, note: String::new() };
    app.reviewer().act(number, command).await.unwrap();
}

#[tokio::test]
async fn a_round_in_which_nothing_changed_does_not_repeat_the_one_before() {
    let app = TestApp::start().await;
    let number = app.lead().submit(training()).await;
    app.reviewer().open(number, "").await;
    send_back(&app, number, &["title"]).await;
    app.lead().edit(number, &[("title", json!("Better"))]).await;
    app.lead().send_for_review(number).await;
    app.reviewer().open(number, "").await.assert_shows("Now: Better");

    send_back(&app, number, &["title"]).await;
    app.lead().send_for_review(number).await;

    for _reload in 0..2 {
        app.reviewer().open(number, "").await.assert_shows("Nothing has changed").assert_lacks("Now: Better");
    }
}

#[tokio::test]
async fn edited_since_is_said_of_a_field_and_not_of_its_neighbour() {
    let app = TestApp::start().await;
    let number = app.lead().submit(training()).await;
    send_back(&app, number, &["rows[0].exit.stored_at", "rows[0].exit.checked_by", "rows[0].exit", "rows[0].quotes"])
        .await;

    app.lead().edit(number, &[("rows[0].exit.stored_at", json!("Vault 2"))]).await;

    assert_eq!(app.lead().open(number, "").await.texts(".remarks .tag.ok").len(), 2);
    let tags = app.reviewer().open(number, "").await.texts(".remarks .tag");
    assert_eq!(tags, ["Edited since", "Not edited", "Edited since", "Not edited"]);
    app.assert_verified();
}

#[tokio::test]
async fn a_comment_costs_no_place_in_the_queue() {
    let app = TestApp::start().await;
    let first = app.lead().submit(training()).await;
    app.set_date(date!(2027 - 01 - 16));
    app.lead().submit(training()).await;
    app.set_date(date!(2027 - 01 - 18));

    app.lead().open(first, "/discussion").await.form("Comment").fill("Your comment", "Any news?").send().await;

    let queue = app.reviewer().get("/queue").await;
    assert_eq!(queue.texts(".records [data-label='Waits for']"), ["A reviewer For 3 days", "A reviewer For 2 days"]);
}

#[tokio::test]
async fn a_send_back_for_an_older_version_keeps_its_notes_at_their_fields() {
    let app = TestApp::start().await;
    let row = training().0["rows"][0].clone();
    let number = app.lead().submit(training().with("rows", [&row, &row])).await;
    let form = app.reviewer().open(number, "/send-back").await.form("Send back");
    let form = form.tick("Row 1 · Hours: Past run").fill("note.rows[0].hours.source", "Which job?");
    let form = form.tick("Row 2 · Exit path: Stored at").fill("note.rows[1].exit.stored_at", "Which bucket?");
    let patch = Patch::removing(Part::Row("r1-1".parse().unwrap()));
    app.lead().act(number, |_| Command::Edit { patch, origin: None }).await.unwrap();

    let too_late = form.send().await;
    assert_eq!(too_late.errors(), ["RG-1 is a draft, so it cannot be sent back now."]);
    too_late.assert_shows("Row 2 · Exit path · Stored at").assert_shows("Which bucket?").assert_lacks("rows[");
    assert_eq!(too_late.follow("See where it stands").await.status, 200);

    app.lead().send_for_review(number).await;
    let again = form.send().await.assert_shows("was changed after you opened it").form("Send back");
    assert!(again.is_ticked("Row 1 · Exit path: Stored at") && !again.is_ticked("Row 1 · Hours: Past run"));
    assert_eq!(again.value("note.rows[0].exit.stored_at"), "Which bucket?");
    assert!(again.value("note").contains("(since removed): Which job?"));
    again.send().await;
    assert_eq!(app.record(number).await.state.review, ReviewState::SentBack);
}

#[tokio::test]
async fn a_reason_or_a_note_that_comes_too_late_is_given_back() {
    let app = TestApp::start().await;
    let other = app.person("Kim Lee", &[Role::Reviewer]).await;
    let number = app.lead().submit(training()).await;
    let decline = other.open(number, "/decline").await.form("Decline").fill("Why", "Too dear");
    let approve = other.open(number, "").await.form("Approve").fill("Note", "Fine by me");
    app.reviewer().approve(number).await;

    decline.send().await.assert_shows("RG-1 has been approved").assert_shows("Too dear");
    approve.send().await.assert_shows("RG-1 has been approved").assert_shows("Fine by me");
    assert_eq!(app.actions(number).await, ["created", "submitted", "approved"]);
}

#[tokio::test]
async fn an_amendment_is_on_the_home_of_whoever_opened_it() {
    let app = TestApp::start().await;
    let second = app.person("Wei Li", &[Role::Lead]).await;
    let number = app.approved(training()).await;

    second.edit(number, &[("reference", json!("PO-2"))]).await;

    second.get("/").await.assert_shows("Your drafts").assert_shows("Amendment in draft");
    assert_eq!(second.get("/evaluations?mine=true").await.texts(".records .number"), ["RG-1"]);
}

#[tokio::test]
async fn the_amendment_of_a_closed_rental_waits_for_nobody() {
    let app = TestApp::start().await;
    let number = app.approved(training()).await;
    app.lead().edit(number, &[("reference", json!("PO-2"))]).await;
    app.lead().send_for_review(number).await;
    assert_eq!(app.reviewer().get("/queue").await.texts(".records .number"), ["RG-1"]);

    // Only version 0.1.0 could close a rental and leave its amendment open.
    sqlx::query("UPDATE evaluations SET phase = 'closed'").execute(&mut app.sql().await).await.unwrap();

    app.reviewer().get("/queue").await.assert_shows("Nothing is waiting for you");
    app.reviewer().get("/").await.assert_shows("Nothing needs you now");
    app.lead().get("/").await.assert_lacks("Sent for review");
}

#[tokio::test]
async fn a_note_beside_approve_goes_along_to_sending_back_or_declining() {
    let app = TestApp::start().await;
    let number = app.lead().submit(training()).await;
    let review = app.reviewer().open(number, "").await;

    for (button, label) in [("Send back", "Anything else"), ("Decline", "Why")] {
        let next = review.form(button).fill("Note with", "The hours look high").send().await;
        assert_eq!(next.form(button).value(label), "The hours look high");
    }
    assert_eq!(app.actions(number).await.last().unwrap(), "submitted");
}
