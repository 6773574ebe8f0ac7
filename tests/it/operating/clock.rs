use std::fs;

use rentgate::{domain::access::Role, postgres::Scratch};
use sqlx::ConnectOptions;
use tempfile::tempdir;
use time::Duration;

use super::{
    faults::start_with_ada,
    instance::{Instance, Run, outside},
};
use crate::support::TestApp;

#[tokio::test]
#[ignore = "needs libfaketime"]
async fn a_jump_of_the_clock_dates_nothing_in_the_future() {
    let (folder, database) = (tempdir().unwrap(), Scratch::create().await.unwrap());
    let offset = folder.path().join("offset");
    let set_offset = |text: &str| {
        fs::write(offset.with_extension("new"), text).unwrap();
        fs::rename(offset.with_extension("new"), &offset).unwrap();
    };
    set_offset("+0");
    let mut app = start_with_ada(|| {
        let mut command = outside(folder.path(), &database.options());
        command.env("LD_PRELOAD", "/usr/$LIB/faketime/libfaketimeMT.so.1").env("FAKETIME_TIMESTAMP_FILE", &offset);
        command.env("FAKETIME_NO_CACHE", "1").env("FAKETIME_DONT_FAKE_MONOTONIC", "1");
        command
    })
    .await;

    for (offset, logged) in [("+400d", "has jumped forward"), ("+0", "follows the system's clock again")] {
        set_offset(offset);
        assert_eq!(app.visitor.create(offset).await.unwrap().status(), 303);
        app.logged(logged).await;
    }

    let saved = sqlx::query_scalar("SELECT count(*) FROM events WHERE evaluation_id IS NOT NULL AND at <= now()");
    let saved: i64 = saved.fetch_one(&mut database.options().connect().await.unwrap()).await.unwrap();
    assert_eq!(saved, 2);
}

async fn app_whose_last_event_is_off_by(days: i64) -> TestApp {
    let app = TestApp::start_empty(Default::default()).await;
    app.store.clock().set(time::OffsetDateTime::now_utc() + Duration::days(days));
    app.person("Ada Byron", &[Role::Admin]).await;
    app
}

#[tokio::test]
async fn a_start_says_when_the_clock_is_behind_the_history() {
    let app = app_whose_last_event_is_off_by(400).await;

    assert_eq!(Instance::start(app.command()).await.logged("the clock is behind the history").await["level"], "WARN");
}

#[tokio::test]
async fn nothing_writes_over_180_days_after_the_last_event_until_that_is_accepted() {
    let app = app_whose_last_event_is_off_by(-181).await;
    let run = |words: &str, status| {
        app.command().env_remove("RENTGATE_ACCEPT_CLOCK").args(words.split(' ')).ends_with(status)
    };

    for writer in ["serve --listen 127.0.0.1:0", "token create ada@example.com", "user recover ada@example.com"] {
        let said = run(writer, 2);
        assert!(said.contains("181 days after the last event") && said.contains("--accept-clock"), "{said}");
    }
    assert!(run("token list ada@example.com", 0).contains("has no tokens"));
    run("verify --database", 0);

    run("token create ada@example.com --accept-clock", 0);
    run("token create ada@example.com", 0);
}
