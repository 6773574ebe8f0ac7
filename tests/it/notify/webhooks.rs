use axum::http::StatusCode;
use rentgate::{
    domain::{access::Role, policy::Condition},
    web::Settings,
};
use serde_json::json;
use time::{Duration, OffsetDateTime};

use super::receiver::{Receiver, allowing_loopback};
use crate::{
    policy::two_reviewers,
    support::{Reply, TestApp, eventually, inference, reserved, training},
};

async fn start() -> (TestApp, Receiver) {
    (TestApp::start_with(allowing_loopback(Settings::default())).await, Receiver::start().await)
}

async fn reload(app: &TestApp, page: &Reply) -> Reply {
    app.admin().get(page.url.path()).await
}

fn secret(page: &Reply) -> String {
    page.texts(".secret code").concat()
}

fn types(receiver: &Receiver) -> Vec<String> {
    receiver.take().iter().map(|call| call.json()["type"].as_str().unwrap().into()).collect()
}

#[tokio::test]
async fn a_decision_arrives_signed_and_only_once() {
    let (app, receiver) = start().await;
    app.approved(training()).await;
    let page = receiver.subscribe(&app, &["Reviews"]).await;
    let number = app.approved(training()).await;

    app.catch_up().await;
    app.wait(Duration::HOUR).await;

    let call = receiver.only_call();
    assert!(call.is_signed_with(&secret(&page)));
    assert!(OffsetDateTime::now_utc().unix_timestamp() >= call.header("webhook-timestamp").parse().unwrap());
    let (body, id) = (call.json(), app.record(number).await.id);
    assert_eq!((&body["type"], &body["data"]["evaluation_id"]), (&json!("evaluation.approved"), &json!(id)));
    assert_eq!((&body["data"]["decision"], &body["data"]["actor"]), (&json!("rent"), &json!("Yuki Tanaka")));
    assert_eq!(body["data"]["amounts"], json!([{"currency": "USD", "amount": "5083"}]));
    reload(&app, &page).await.assert_shows("evaluation.approved · RG-2").assert_shows("204 No Content");
}

#[tokio::test]
async fn the_first_of_two_approvals_is_not_called_an_approval() {
    let (app, receiver) = start().await;
    app.configure(|settings| settings.policy.rules = two_reviewers(Condition::Commitment)).await;
    receiver.subscribe(&app, &[]).await;
    let number = app.lead().submit(reserved()).await;
    app.reviewer().approve(number).await;
    app.person("Kim Lindqvist", &[Role::Reviewer]).await.approve(number).await;

    app.catch_up().await;

    assert_eq!(types(&receiver), ["evaluation.submitted", "evaluation.partly_approved", "evaluation.approved"]);
}

#[tokio::test]
async fn a_title_cannot_call_a_whole_channel() {
    let (app, receiver) = start().await;
    receiver.subscribe(&app, &["A message"]).await;
    app.lead().submit(training().with("title", "R&D <!channel> @here")).await;

    app.catch_up().await;

    let line = "RG-1 R&amp;D &lt;!channel&gt; @\u{200B}here: Sent the evaluation for review (Rita Mensah)";
    assert_eq!(receiver.only_call().json(), json!({"text": format!("{line}\n{}", app.app.url("/evaluations/1"))}));
}

#[tokio::test]
async fn a_failure_is_retried_later_under_the_same_id() {
    let (app, receiver) = start().await;
    let page = receiver.subscribe(&app, &[]).await;
    receiver.answer_next((StatusCode::INTERNAL_SERVER_ERROR, "<b>disk\0full</b>".repeat(100_000)));
    receiver.answer_next((StatusCode::TOO_MANY_REQUESTS, [("retry-after", "7200")]));
    app.lead().submit(training()).await;
    app.catch_up().await;
    let first = receiver.only_call();
    reload(&app, &page).await.assert_shows("500 Internal Server Error: <b>disk full</b>").assert_shows("1 waiting");

    app.wait(Duration::MINUTE).await;
    receiver.only_call();
    app.lead().submit(training()).await;
    app.wait(Duration::HOUR).await;
    assert!(receiver.take().is_empty(), "the receiver asked for two hours of peace");
    app.wait(Duration::minutes(61)).await;

    let [again, second] = receiver.take().try_into().unwrap();
    assert_eq!((again.header("webhook-id"), &again.body), (first.header("webhook-id"), &first.body));
    assert_eq!(second.json()["data"]["number"], "RG-2");
}

#[tokio::test]
async fn what_fails_for_days_is_kept_for_the_admin_to_resend() {
    let (app, receiver) = start().await;
    let page = receiver.subscribe(&app, &[]).await;
    app.lead().submit(training()).await;
    for _ in 0..37 {
        receiver.answer_next(StatusCode::NOT_FOUND);
        app.wait(Duration::hours(5)).await;
    }
    app.wait(Duration::days(60)).await;
    assert_eq!(receiver.take().len(), 37);

    reload(&app, &page).await.assert_shows("1 failed").form("Resend").send().await;
    app.catch_up().await;

    assert_eq!(types(&receiver), ["evaluation.submitted"]);
}

#[tokio::test]
async fn a_redirect_is_not_followed() {
    let ((app, receiver), elsewhere) = (start().await, Receiver::start().await);
    receiver.answer_next((StatusCode::TEMPORARY_REDIRECT, [("location", elsewhere.url.clone())]));

    let page = receiver.subscribe(&app, &[]).await.form("Send a test").send().await;

    page.assert_shows("307 Temporary Redirect. Redirects are not followed");
    assert!(elsewhere.take().is_empty());
}

#[tokio::test]
async fn a_receiver_that_is_gone_is_switched_off() {
    let (app, receiver) = start().await;
    let page = receiver.subscribe(&app, &[]).await;
    receiver.answer_next(StatusCode::GONE);
    app.approved(training()).await;

    app.catch_up().await;

    assert_eq!(types(&receiver), ["evaluation.submitted"]);
    let form = reload(&app, &page).await.assert_shows("is switched off").follow("Edit").await.form("Save");
    form.tick("Switched off").send().await;
    app.catch_up().await;
    assert_eq!(types(&receiver), ["evaluation.approved"]);
}

#[tokio::test]
async fn a_replaced_secret_signs_for_one_more_day() {
    let (app, receiver) = start().await;
    let page = receiver.subscribe(&app, &[]).await;
    let (old, new) = (secret(&page), secret(&page.form("Replace the secret").send().await));
    let signed_with_each = async || {
        page.form("Send a test").send().await.assert_shows("The test was delivered");
        let call = receiver.only_call();
        [call.is_signed_with(&old), call.is_signed_with(&new)]
    };

    assert_eq!(signed_with_each().await, [true, true]);
    app.wait(Duration::hours(25)).await;
    assert_eq!(signed_with_each().await, [false, true]);
}

#[tokio::test]
async fn a_hanging_receiver_holds_up_neither_saves_nor_other_receivers() {
    let ((app, hanging), prompt) = (start().await, Receiver::start().await);
    hanging.subscribe(&app, &[]).await;
    prompt.subscribe(&app, &[]).await;
    let (gate, worker) = (hanging.desk.gate.write().await, app.app.clone());
    let worker = tokio::spawn(async move { worker.work().await });
    let hear = async |receiver: &Receiver, kind: &str| {
        eventually(kind, async || types(receiver).iter().any(|heard| heard == kind).then_some(())).await;
    };
    let number = app.lead().submit(training()).await;
    hear(&hanging, "evaluation.submitted").await;

    app.reviewer().approve(number).await;

    hear(&prompt, "evaluation.approved").await;
    drop(gate);
    hear(&hanging, "evaluation.approved").await;
    worker.abort();
}

#[tokio::test]
async fn the_history_has_every_change_but_no_secret() {
    let (app, receiver) = start().await;
    let page = receiver.subscribe(&app, &[]).await;
    let editor = page.follow("Edit").await;
    editor.form("Save").fill("Address", &format!("{}/other", receiver.url)).send().await;

    editor.form("Remove it").send().await.assert_shows("Removed the webhook").assert_lacks("Pipeline");

    let events = sqlx::query_as("SELECT action, body FROM events WHERE action LIKE 'webhook%' ORDER BY seq");
    let events: Vec<(String, String)> = events.fetch_all(&mut app.sql().await).await.unwrap();
    let (actions, bodies): (Vec<_>, String) = events.into_iter().unzip();
    assert_eq!(actions, ["webhook_added", "webhook_changed", "webhook_removed"]);
    assert!(bodies.contains("Inês Duarte") && !bodies.contains("hunter2") && !bodies.contains(&secret(&page)[6..]));
}

#[tokio::test]
async fn every_fault_of_the_form_is_named_at_once() {
    let app = TestApp::start().await;

    let page = app.admin().post("/admin/webhooks/new", &[("url", "hooks.example.com")]).await;

    let address = "Give a full web address, such as https://hooks.example.com/rentgate";
    assert_eq!(
        page.errors(),
        ["Give the webhook a name", address, "Say what it should send", "Choose at least one topic"]
    );
    assert_eq!(page.form("Save").value("Address"), "hooks.example.com");
}

#[tokio::test]
async fn teams_gets_a_card_in_which_markdown_is_not_read() {
    let app = TestApp::start_with(allowing_loopback(Settings::default())).await;
    let receiver = Receiver::start().await;
    receiver.subscribe(&app, &["A card, for Microsoft Teams"]).await;
    receiver.answer_next(axum::http::StatusCode::ACCEPTED);
    app.lead().submit(training().with("title", "R&D [sign in](https://example.net)")).await;

    app.catch_up().await;

    let message = receiver.only_call().json();
    assert_eq!(message["type"], "message");
    assert_eq!(message["attachments"][0]["contentType"], "application/vnd.microsoft.card.adaptive");
    let card = &message["attachments"][0]["content"];
    let run = &card["body"][0]["inlines"][0];
    assert_eq!([&card["type"], &run["type"]], ["AdaptiveCard", "TextRun"]);
    assert!(run["text"].as_str().unwrap().starts_with("RG-1 R&D [sign in](https://example.net): "), "{run}");
    assert!(run["text"].as_str().unwrap().ends_with(" · USD 5,083.00"), "{run}");
    assert_eq!(card["actions"][0]["url"], app.app.url("/evaluations/1"));
}

#[tokio::test]
async fn after_an_outage_a_record_is_told_in_order_and_at_once() {
    let (app, receiver) = start().await;
    receiver.subscribe(&app, &[]).await;
    let number = app.lead().submit(inference()).await;
    for _ in 0..6 {
        receiver.answer_next(StatusCode::SERVICE_UNAVAILABLE);
        app.wait(Duration::HOUR).await;
    }
    receiver.take();

    app.reviewer().approve(number).await;
    app.wait(Duration::minutes(2)).await;

    assert_eq!(types(&receiver), ["evaluation.submitted", "evaluation.approved"]);
}

#[tokio::test]
async fn trying_again_on_a_webhook_that_is_switched_off_says_so() {
    let (app, receiver) = start().await;
    let page = receiver.subscribe(&app, &[]).await;
    receiver.answer_next(StatusCode::GONE);
    app.lead().submit(inference()).await;
    app.catch_up().await;

    let again = reload(&app, &page).await.form("Try all again now").send().await;

    again.assert_shows("switched off, so nothing was tried").assert_shows("1 failed");
}
