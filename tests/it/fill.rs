//! The made-up records that the benchmark runs on.

use rentgate::{demo::bulk, domain::record::Command, store::writer::Writer, web::Settings};

use crate::support::{TestApp, training};

#[tokio::test]
async fn made_up_records_verify_and_go_only_into_an_empty_database() {
    let app = TestApp::start_empty(Settings::default()).await;

    bulk::fill(&app.store, 10, |_| {}).await.unwrap();

    let closed = sqlx::query_scalar("SELECT count(*) FROM evaluations WHERE phase = 'closed'");
    assert_eq!(closed.fetch_one(&mut app.sql().await).await.ok(), Some(9_i64));
    app.assert_verified();
    assert!(bulk::fill(&app.store, 1, |_| {}).await.unwrap_err().to_string().contains("in use"));
}

/// The background work adds rows that refer to records. If a writer of many records locked those out, each could
/// wait for the other.
#[tokio::test]
async fn a_writer_lets_others_refer_to_the_records_that_it_holds() {
    let app = TestApp::start().await;
    let number = app.lead().create(training()).await;
    let mut writer = Writer::begin(&app.store, app.lead().account().id).await.unwrap();
    writer.change(number, Command::Submit { version: 1, reviewer: None }, None).await.unwrap();

    let referring = sqlx::query("SELECT FROM evaluations FOR KEY SHARE NOWAIT");

    assert_eq!(referring.fetch_all(&mut app.sql().await).await.unwrap().len(), 1);
}
