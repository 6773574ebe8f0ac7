//! Asking for single fields, asking twice, and asking someone else.

use serde_json::json;

use super::{ask_sam, ask_to_delete, call, request_link, staffed};
use crate::support::TestApp;

#[tokio::test]
async fn any_fields_can_be_asked_for_together() {
    let app = TestApp::start().await;
    let number = app.lead().create(staffed()).await;
    let form = app.lead().open(number, "/ask").await.form("Ask").fill("Who knows", "Sam Okafor");
    let form = form.fill("Their e-mail", "sam@example.com").tick("Only Exit path: Checked by");

    form.tick("Only Workload: Dataset").send().await;

    let asks = app.record(number).await.state.asks.all;
    assert_eq!(asks[0].label, "Workload · Dataset, Exit path · Checked by");
}

#[tokio::test]
async fn asking_the_same_person_again_renews_the_ask_and_keeps_its_link() {
    let app = TestApp::start().await;
    let number = app.lead().create(staffed()).await;
    let first = ask_sam(&app, number, &["rows[0].exit", "rows[0].data"]).await;

    let second = ask_sam(&app, number, &["rows[0].exit.checked_by", "rows[0].hours"]).await;

    assert_eq!(second.id, first.id);
    let asks = app.record(number).await.state.asks.all;
    assert_eq!(Vec::from_iter(asks.iter().map(|ask| &ask.label)), ["Hours, Data location, Exit path"]);
    assert_eq!([first.open(&app).await.status, second.open(&app).await.status], [200, 200]);
    app.assert_verified();
}

#[tokio::test]
async fn a_suggested_person_comes_with_their_address() {
    let app = TestApp::start().await;
    let number = app.lead().create(staffed()).await;
    let not_me = ask_sam(&app, number, &["rows[0].exit"]).await.open(&app).await.follow("I am not the right").await;
    not_me.form("Say that").fill("Who would know", "Try Priya Nair, priya@example.com").send().await;

    let form = app.lead().open(number, "").await.follow("Ask someone else").await.form("Ask");

    assert_eq!([form.value("Who knows"), form.value("Their e-mail")], ["Priya Nair", "priya@example.com"]);
}

#[tokio::test]
async fn a_link_stays_ended_when_its_duty_comes_back() {
    let app = TestApp::start().await;
    let number = app.approved(staffed()).await;
    let first = ask_to_delete(&app, number).await;

    for to in ["Lena Roth", "Sam Okafor"] {
        call(&app, number, "duties/r1-1.delete/hand-over", json!({"to": to})).await.is(200);
    }

    let second = ask_to_delete(&app, number).await;
    assert_eq!([first.open(&app).await.status, second.open(&app).await.status], [410, 200]);
    app.assert_verified();
}

#[tokio::test]
async fn a_request_that_cannot_be_meant_is_pointed_out() {
    let app = TestApp::start().await;
    let form = app.stranger().get(&request_link(&app).await).await.form("Send the request");
    let form = form.fill("What do you need", "Support model").fill("Your name", "Sam Okafor");

    let page = form.fill("About how many", "0").fill("From which day", "2026-01-15").fill("Your e-mail", "sam@example");

    let errors = [
        "Give at least 1 GPU, or leave it empty",
        "That day has passed. Give a day from today, or leave it empty",
        "Give the whole address, such as name@example.com",
    ];
    assert_eq!(page.send().await.errors(), errors);
}
