//! Whoever can sign hears of it, in time, and never of what is over.

use rentgate::{
    domain::{access::Role, record::Command},
    store::accounts::Administration,
};
use serde_json::json;
use time::{Duration, macros::date};

use super::smtp::app_with_mail;
use crate::{policy::set_policy, support::inference};

#[tokio::test]
async fn a_review_that_waits_is_recalled_after_three_days_to_all_who_could_sign() {
    let (app, mut server) = app_with_mail().await;
    let kim = app.person("Kim L", &[Role::Reviewer]).await;
    let number = app.lead().create(inference()).await;
    let submit = |_: &_| Command::Submit { version: 1, reviewer: Some(kim.account().email.clone()) };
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
