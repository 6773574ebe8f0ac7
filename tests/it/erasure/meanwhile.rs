//! What becomes of work that meets an erasure.

use reqwest::Method;
use sqlx::PgConnection;

use super::{KEY, comment, verified};
use crate::{
    api::program::Team,
    support::{TestApp, training},
};

/// Until it is closed, erasing a person gets as far as having rewritten the history.
async fn obstacle(app: &TestApp) -> PgConnection {
    let mut obstacle = app.sql().await;
    sqlx::raw_sql("BEGIN; LOCK calendar_links").execute(&mut obstacle).await.unwrap();
    obstacle
}

#[tokio::test]
async fn a_save_that_gives_up_behind_an_erasure_comes_back_as_it_was_typed() {
    let Team { app, lead, .. } = Team::start().await;
    let number = app.lead().create(training()).await;
    comment(app.lead(), number, "Ask Noor Aziz").await;
    let obstacle = obstacle(&app).await;
    let saves = async {
        app.erasure_is_held_up().await;
        let body = serde_json::json!({"text": "From a program"});
        let by_page = app.lead().post("/evaluations/1/discussion", &[("text", "A long thought")]);
        let replies = tokio::join!(by_page, lead.post("/evaluations/RG-1/comments", &body));
        drop(obstacle);
        replies
    };

    let (_, (by_page, by_api)) = tokio::join!(app.erase_person("noor@example.com", &["Noor Aziz"]), saves);

    assert_eq!((by_page.status, by_api.status), (503, 503));
    assert_eq!(app.actions(number).await, ["created", "commented"]);
    by_page.assert_shows("A long thought").forms_in("main")[0].send().await.assert_shows("Ask Erased person 1");
    assert_eq!(app.actions(number).await, ["created", "commented", "commented"]);
    app.assert_verified();
}

#[tokio::test]
async fn a_bundle_that_meets_an_erasure_breaks_off_and_the_next_is_whole() {
    let Team { app, lead, .. } = Team::start().await;
    let number = app.lead().create(training()).await;
    comment(app.lead(), number, KEY).await;
    // More than sockets hold, also when it is packed, so that a download which nobody reads stays unfinished.
    let mut noise = vec![0; 16 << 20];
    getrandom::fill(&mut noise).unwrap();
    lead.attach("/evaluations/RG-1", "name=noise.bin", noise).await.is(201);
    let unread = app.auditor().request(Method::GET, "/audit/bundle").send().await.unwrap();
    assert_eq!(unread.status(), 200);

    app.erase_text(KEY).await;

    assert!(unread.bytes().await.is_err(), "the connection must break");
    let checkpoint = app.auditor().download("/audit/checkpoint").await;
    assert!(verified(&app.auditor().download("/audit/bundle").await, &checkpoint).contains("Erased"));
}
