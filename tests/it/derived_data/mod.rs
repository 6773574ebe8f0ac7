//! Whatever is derived from the history is checked against it, and can be worked out again.

mod random_actions;

use rentgate::{audit::Failure, demo, domain::record::Number, store::audit::verify_database, web::Settings};
use serde_json::json;
use sqlx::AssertSqlSafe;

use crate::support::{TestApp, WITHOUT_TRIGGERS, training};

async fn demo() -> TestApp {
    let app = TestApp::start_empty(Settings::default()).await;
    demo::fill(&app.store).await.unwrap();
    app
}

/// Every row of every table, as Postgres prints it.
pub async fn everything(app: &TestApp) -> Vec<String> {
    let mut sql = app.sql().await;
    let tables = sqlx::query_scalar("SELECT tablename::text FROM pg_tables WHERE schemaname = 'public' ORDER BY 1");
    let tables: Vec<String> = tables.fetch_all(&mut sql).await.unwrap();
    let mut rows = Vec::new();
    for table in tables {
        let all = sqlx::query_scalar(AssertSqlSafe(format!("SELECT '{table} ' || t::text FROM {table} t ORDER BY 1")));
        rows.extend::<Vec<String>>(all.fetch_all(&mut sql).await.unwrap());
    }
    rows
}

#[tokio::test]
async fn damage_to_each_derived_table_is_found_and_mended() {
    let app = demo().await;
    let sound = everything(&app).await;
    let mut sql = app.sql().await;
    sqlx::raw_sql(WITHOUT_TRIGGERS).execute(&mut sql).await.unwrap();

    for (table, damage, finding) in [
        ("evaluations", "UPDATE evaluations SET standing = '{}' WHERE number = 2", "in “standing”"),
        ("evaluations", "UPDATE evaluations SET standing = '[1]' WHERE number = 2", "in “standing”"),
        ("evaluations", "UPDATE evaluations SET authors = '{}', models = '{}'", "in “models”, “authors”"),
        ("evaluations", "UPDATE evaluations SET words = ''", "in “words”"),
        ("evaluations", "DELETE FROM evaluations WHERE number = 3", "was deleted"),
        ("decisions", "UPDATE decisions SET decided_at = now()", "in “decided_at”"),
        ("decisions", "DELETE FROM decisions WHERE decision = 'dont_rent'", "is missing from the table decisions"),
        ("duties", "DELETE FROM duties WHERE duty LIKE '%.delete'", ".delete of RG-"),
        ("duties", "UPDATE duties SET due = due + 1", "in “due”"),
        ("duties", "UPDATE duties SET number = number + 1000", "is missing from the table duties"),
        ("bookings", "UPDATE bookings SET copy = NULL", "in “copy”"),
        ("spending", "UPDATE spending SET flexible = flexible + 0.01", "in “flexible”"),
        (
            "spending",
            "INSERT INTO spending (number, currency, month, committed, flexible) VALUES (1, 'JPY', '2001-01-01', 1, 1)",
            "is in the table spending without an event",
        ),
        ("approved_rows", "UPDATE approved_rows SET amount = amount + 1", "in “amount”"),
        ("reference_tags", "DELETE FROM reference_tags", "is missing from the table reference_tags"),
        ("event_exceptions", "DELETE FROM event_exceptions", "is missing from the table event_exceptions"),
        ("duty_exceptions", "UPDATE duty_exceptions SET who = 'Nobody'", "in “who”"),
        ("asks", "UPDATE asks SET expires_on = expires_on + 1", "in “expires_on”"),
        ("objections", "DELETE FROM objections", "is missing from the table objections"),
        ("evaluations", "UPDATE evaluations SET writers = '{}'", "in “writers”"),
        ("renewals", "DELETE FROM renewals", "is missing from the table renewals"),
        ("renewals", "INSERT INTO renewals (rental, renewal) VALUES (1, 999)", "a record that is not in the history"),
    ] {
        assert!(sqlx::raw_sql(damage).execute(&mut sql).await.unwrap().rows_affected() > 0, "{damage}");
        let found = verify_database(&mut sql, &[]).await;
        assert!(matches!(&found, Err(Failure::Wrong(said)) if said.contains(finding)), "{damage}: {found:?}");

        let rebuilt = app.store.rebuild(|_| {}).await.unwrap();

        assert!(rebuilt.mended.contains(table), "{damage}: {rebuilt:?}");
        assert!(everything(&app).await == sound, "{damage}");
    }
    assert!(sqlx::raw_sql("DELETE FROM decisions").execute(&mut app.sql().await).await.is_err(), "still insert-only");
}

#[tokio::test]
async fn the_commands_find_and_mend_a_vanished_duty() {
    let app = TestApp::start().await;
    app.approved(training()).await;
    sqlx::raw_sql("DELETE FROM duties").execute(&mut app.sql().await).await.unwrap();
    let run = |arguments: &[&str]| {
        let output = app.command().args(arguments).output().unwrap();
        (output.status.code().unwrap(), String::from_utf8(output.stdout).unwrap())
    };

    let (status, said) = run(&["verify", "--database"]);
    assert!(status == 1 && said.contains("of RG-1 is missing from the table duties"), "{said}");
    let mended = "Rebuilt 1 record from the history.\nThese tables differed, and were mended: duties.\n";
    assert_eq!(run(&["rebuild"]), (0, mended.into()));
    assert_eq!(run(&["rebuild"]), (0, "Rebuilt 1 record from the history.\nNothing differed.\n".into()));
    app.assert_verified();
}

#[tokio::test]
async fn a_record_whose_history_is_damaged_is_named_and_the_others_are_rebuilt() {
    let app = TestApp::start().await;
    app.approved(training()).await;
    app.approved(training()).await;
    let damage = "DELETE FROM duties;
                  UPDATE events SET body = '{}' WHERE seq = (SELECT min(seq) FROM events WHERE action = 'approved')";
    let mut sql = app.sql().await;
    sqlx::raw_sql(AssertSqlSafe(format!("{WITHOUT_TRIGGERS}; {damage}"))).execute(&mut sql).await.unwrap();

    let rebuilt = app.store.rebuild(|_| {}).await.unwrap();

    assert!(matches!(&rebuilt.unreadable[..], [cause] if cause.contains("cannot be read")), "{rebuilt:?}");
    let with_duties = sqlx::query_scalar::<_, i64>("SELECT DISTINCT number FROM duties").fetch_all(&mut sql).await;
    assert_eq!(with_duties.unwrap(), [2]);
    assert_eq!(app.lead().open(Number(1), "/history").await.status, 500, "it is not passed over in silence");
}

#[tokio::test]
async fn rebuilding_beside_a_writer_loses_no_save() {
    let app = TestApp::start().await;
    let number = app.approved(training()).await;
    let write = async {
        for round in 0..20 {
            app.lead().edit(number, &[("title", json!(format!("Round {round}")))]).await;
        }
    };
    let rebuild = async {
        for _ in 0..10 {
            assert_eq!(Vec::from_iter(app.store.rebuild(|_| {}).await.unwrap().mended), [""; 0]);
        }
    };

    tokio::join!(write, rebuild);

    assert_eq!(app.record(number).await.title(), "Round 19");
    app.assert_verified();
}
