//! A link that outlives what it was made for.

use rentgate::domain::{
    field::Part,
    record::{Command, Patch},
};
use serde_json::json;
use time::macros::{date, datetime};

use super::{ask, ask_noor, ask_sam, call, count_events, staffed};
use crate::{
    exports::decline,
    support::{Filled, TestApp, inference},
};

/// Sends a form that was opened in good time, and checks that it is refused with its words given back.
async fn assert_too_late(app: &TestApp, form: Filled, status: u16, why: &str) {
    let events = count_events(app).await;
    let reply = form.fill("Who checks", "Typed too late").send().await;
    reply.assert_shows(why).assert_shows("Typed too late").assert_lacks("Support model");
    assert_eq!((reply.status, count_events(app).await), (status, events));
}

#[tokio::test]
async fn withdrawing_ends_every_link_of_the_ask_and_no_other() {
    let app = TestApp::start().await;
    let number = app.lead().create(staffed()).await;
    let (asked, other) = (ask_sam(&app, number, &["rows[0].exit"]).await, ask_sam(&app, number, &["title"]).await);
    let form = asked.mailed(&app).await.open(&app).await.form("Send");

    app.lead().open(number, "").await.form("End the link").send().await.assert_shows("links have stopped working");

    assert_too_late(&app, form, 410, "has withdrawn the question").await;
    assert_eq!([asked.open(&app).await.status, other.open(&app).await.status], [410, 200]);
    asked.withdraw(&app).await.is(409);
    call(&app, app.lead().create(staffed()).await, &format!("asks/{}/withdraw", other.id), json!({})).await.is(404);
}

#[tokio::test]
async fn a_link_follows_its_row_when_another_is_removed_and_ends_with_its_own() {
    let app = TestApp::start().await;
    let rows = json!([staffed().0["rows"][0], inference().0["rows"][0]]);
    let number = app.lead().create(staffed().with("rows", rows)).await;
    let first = ask_sam(&app, number, &["rows[0].exit"]).await.open(&app).await.form("Send");
    let second = ask_sam(&app, number, &["rows[1].exit"]).await.open(&app).await.form("Send");
    let copy = ask_noor(&app, number).await;

    let patch = Patch::removing(Part::Row("r1-1".parse().unwrap()));
    app.lead().act(number, |_| Command::Edit { patch, origin: None }).await.unwrap();

    assert_too_late(&app, first, 410, "What it asked about was removed").await;
    assert_eq!(copy.open(&app).await.status, 410);
    assert_eq!(second.fill("Who checks", "Lena Roth").send().await.status, 200);
    assert_eq!(app.record(number).await.content.rows[0].exit.checked_by, "Lena Roth");
}

#[tokio::test]
async fn a_link_ends_with_its_record() {
    let app = TestApp::start().await;
    for is_declined in [false, true] {
        let number = app.lead().create(staffed()).await;
        let form = ask_sam(&app, number, &["rows[0].exit"]).await.open(&app).await.form("Send");
        let copy = ask_noor(&app, number).await;

        if is_declined {
            app.lead().send_for_review(number).await;
            decline(&app, number).await;
        } else {
            app.lead().act(number, |_| Command::Withdraw { version: 1, reason: "Too dear".into() }).await.unwrap();
        }

        assert_too_late(&app, form, 410, "What it asked about is over").await;
        assert_eq!(copy.open(&app).await.assert_lacks("Too dear").status, 410);
    }
    app.lead().get("/").await.assert_lacks("Sam Okafor about");
}

#[tokio::test]
async fn a_link_runs_out_after_30_days_of_the_records_zone_and_the_lead_can_ask_again() {
    let app = TestApp::start().await;
    let number = app.lead().create(staffed()).await;
    let asked = ask_sam(&app, number, &["rows[0].exit"]).await;

    app.store.clock().set(datetime!(2027-02-13 22:50 UTC));
    let form = asked.mailed(&app).await.open(&app).await.assert_shows("runs out on 14 Feb 2027").form("Send");
    app.store.clock().set(datetime!(2027-02-13 23:00 UTC));

    assert_too_late(&app, form, 410, "It has run out").await;
    let again = app.lead().open(number, "").await.assert_shows("Link ran out").follow("Ask again").await;
    let link = again.form("Ask").send().await.texts(".secret code").concat();
    assert_eq!([asked.open(&app).await.status, app.stranger().get(&link).await.status], [410, 200]);
}

#[tokio::test]
async fn a_link_never_undoes_a_review_writes_in_a_later_round_or_opens_an_amendment() {
    let app = TestApp::start().await;
    let number = app.lead().create(staffed()).await;
    let asked = ask_sam(&app, number, &["rows[0].exit"]).await;
    let form = asked.open(&app).await.form("Send");
    let is_closed = async || assert_too_late(&app, form.clone(), 409, "These questions have been closed").await;
    let ask_anew = async || {
        call(&app, number, "asks", json!({"name": "Kai", "email": "kai@example.com", "paths": ["title"]})).await.status
    };

    app.lead().send_for_review(number).await;
    is_closed().await;
    assert_eq!(ask_anew().await, 409);

    let fields = vec![("rows[0].exit.checked_by".into(), String::new())];
    app.reviewer().act(number, |_| Command::SendBack { version: 1, fields, note: String::new() }).await.unwrap();
    app.lead().edit(number, &[("rows[0].exit.checked_by", json!("Lena Roth"))]).await;
    is_closed().await;
    asked.open(&app).await.assert_shows("have been closed").assert_lacks("Lena Roth");

    app.lead().send_for_review(number).await;
    app.reviewer().approve(number).await;
    is_closed().await;
    assert_eq!(ask_anew().await, 409);

    app.set_date(date!(2027 - 01 - 20));
    app.lead().edit(number, &[("reference", json!("PO-3000"))]).await;
    is_closed().await;
    assert_eq!(ask_anew().await, 201);
}

#[tokio::test]
async fn a_link_to_an_account_ends_when_the_account_is_deactivated() {
    let app = TestApp::start().await;
    let number = app.lead().create(staffed()).await;
    let asked =
        ask(&app, number, json!({"name": "Yuki", "email": "yuki@example.com", "paths": ["rows[0].exit"]})).await;
    let form = asked.open(&app).await.form("Send");

    app.deactivate(app.reviewer()).await;

    assert_too_late(&app, form, 410, "has since been deactivated").await;
}
