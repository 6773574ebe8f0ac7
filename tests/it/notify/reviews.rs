//! Whoever can sign hears of it, in time and in order, and never of what is over.

use axum::http::StatusCode;
use rentgate::{domain::access::Role, store::accounts::Administration, web::Settings};
use serde_json::json;
use time::{Duration, macros::date};

use super::{
    receiver::{Receiver, allowing_loopback},
    smtp::app_with_mail,
};
use crate::{
    policy::set_policy,
    support::{TestApp, inference},
};

#[tokio::test]
async fn a_review_that_waits_is_recalled_after_three_days_to_all_who_could_sign() {
    let (app, mut server) = app_with_mail().await;
    let kim = app.person("Kim L", &[Role::Reviewer]).await;
    let number = app.lead().create(inference()).await;
    let submit =
        |_: &_| rentgate::domain::record::Command::Submit { version: 1, reviewer: Some(kim.account().email.clone()) };
    app.lead().act(number, submit).await.unwrap();
    assert_eq!(server.headlines(&app).await, ["kim: Waiting for you: RG-1 Support model"]);

    let mut days = Vec::new();
    for day in 16..=30 {
        app.set_date(date!(2027 - 01 - 01).replace_day(day).unwrap());
        let headlines = server.headlines(&app).await;
        if !headlines.is_empty() {
            assert_eq!(headlines, ["kim", "yuki"].map(|to| format!("{to}: Still waiting for you: RG-1 Support model")));
            days.push(day);
        }
    }
    assert_eq!(days, [18, 22, 29]);

    kim.approve(number).await;
    server.only_mail(&app).await;
    app.set_date(date!(2027 - 02 - 06));
    assert_eq!(server.headlines(&app).await, [""; 0]);
}

#[tokio::test]
async fn whoever_must_sign_after_a_change_of_role_or_rule_is_told_once() {
    let (app, mut server) = app_with_mail().await;
    let karin = app.person("Karin L", &[Role::Auditor]).await;
    app.lead().submit(inference()).await;
    assert_eq!(server.only_mail(&app).await.to, "yuki@example.com");

    let mut administration = Administration::begin(&app.store).await.unwrap();
    let mut account = karin.account().clone();
    account.roles = [Role::Reviewer].into();
    administration.update(account).await.unwrap();
    administration.commit().await.unwrap();
    assert_eq!(server.headlines(&app).await, ["karin: Waiting for you: RG-1 Support model"]);

    let policy = json!({"rules": [{"name": "Finance", "when": "always", "reviewers": ["yuki@example.com"]}]});
    set_policy(&app, policy).await;
    let mail = server.only_mail(&app).await;
    assert!(mail.to == "yuki@example.com" && mail.text.contains("now needs Finance (Yuki Tanaka)"), "{mail:?}");

    app.person("Another Lead", &[Role::Lead]).await;
    assert_eq!(server.headlines(&app).await, [""; 0]);
}

#[tokio::test]
async fn after_an_outage_nobody_is_asked_for_what_is_settled() {
    let (app, mut server) = app_with_mail().await;
    server.stop();
    let number = app.lead().submit(inference()).await;
    for _ in 0..6 {
        app.wait(Duration::HOUR).await;
    }
    app.reviewer().approve(number).await;

    server.resume();
    app.wait(Duration::hours(5)).await;

    assert_eq!(server.headlines(&app).await, ["rita: Approved: RG-1 Support model"]);
    app.admin().get("/admin/mail").await.assert_shows("Not sent, since it is out of date");
}

#[tokio::test]
async fn after_an_outage_a_record_is_told_in_order_and_at_once() {
    let (app, receiver) = (TestApp::start_with(allowing_loopback(Settings::default())).await, Receiver::start().await);
    receiver.subscribe(&app, &[]).await;
    let number = app.lead().submit(inference()).await;
    for _ in 0..6 {
        receiver.answer_next(StatusCode::SERVICE_UNAVAILABLE);
        app.wait(Duration::HOUR).await;
    }
    receiver.take();

    app.reviewer().approve(number).await;
    app.wait(Duration::minutes(2)).await;

    let types: Vec<_> = receiver.take().iter().map(|call| call.json()["type"].clone()).collect();
    assert_eq!(types, ["evaluation.submitted", "evaluation.approved"]);
}

#[tokio::test]
async fn trying_again_on_a_webhook_that_is_switched_off_says_so() {
    let (app, receiver) = (TestApp::start_with(allowing_loopback(Settings::default())).await, Receiver::start().await);
    let page = receiver.subscribe(&app, &[]).await;
    receiver.answer_next(StatusCode::GONE);
    app.lead().submit(inference()).await;
    app.catch_up().await;

    let again = app.admin().get(page.url.path()).await.form("Try all again now").send().await;

    again.assert_shows("switched off, so nothing was tried").assert_shows("1 failed");
}

#[tokio::test]
async fn a_title_that_looks_like_an_encoded_word_stays_text() {
    let (app, mut server) = app_with_mail().await;
    let title = "Größe =?utf-8?q?=0D=0AX?= and more";

    app.lead().submit(inference().with("title", title)).await;

    assert_eq!(server.headlines(&app).await, [format!("yuki: Waiting for you: RG-1 {title}")]);
}
