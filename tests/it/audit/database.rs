//! The database's superuser can switch the triggers off and change anything. It shows.

use rentgate::{
    audit::{Entry, Failure},
    store::audit::verify_database,
};
use sqlx::Connection;

use super::{Said, app_with_a_history, files::chain_again};
use crate::support::WITHOUT_TRIGGERS;

#[tokio::test]
async fn whatever_is_changed_behind_the_logs_back_is_named() {
    let app = app_with_a_history().await;
    let mut sql = app.sql().await;
    sqlx::raw_sql(WITHOUT_TRIGGERS).execute(&mut sql).await.unwrap();
    assert_eq!(verify_database(&mut sql, &[]).await.unwrap().to_string(), "19 events, 3 records and 2 evidence files");

    for (change, fault) in [
        ("UPDATE events SET body = replace(body, 'Too dear', 'Fine') WHERE seq = 10", "event 10 was edited"),
        ("UPDATE events SET at = at - interval '1 day' WHERE seq = 12", "event 12 was edited"),
        ("DELETE FROM events WHERE seq = 9", "event 9 was dropped"),
        ("DELETE FROM events WHERE seq > 17", "the tail was cut"),
        ("UPDATE versions SET content = replace(content, '1800', '180')", "version 2 of RG-1 no longer matches"),
        ("DELETE FROM versions WHERE version = 2", "version 2 of RG-1 no longer matches"),
        ("INSERT INTO versions SELECT id, 7, '{}' FROM evaluations WHERE number = 3", "version 7 of RG-3"),
        (
            "UPDATE decisions SET decided_on = decided_on - 1 WHERE decision = 'rent'",
            "the decision on version 1 of RG-1",
        ),
        (
            "UPDATE evaluations SET decision = 'rent' WHERE number = 2",
            "the row of RG-2 no longer matches its events, in “decision”",
        ),
        ("UPDATE evaluations SET standing = replace(standing::text, 'Yuki', 'Rita')::json", "in “standing”"),
        ("UPDATE evaluations SET title = 'Harmless' WHERE number = 2", "in “title”"),
        ("UPDATE evaluations SET reference = 'PO-1' WHERE number = 2", "in “reference”"),
        ("DELETE FROM evaluations WHERE number = 2", "the record that event 8 created was deleted"),
        ("UPDATE evaluations SET id = gen_random_uuid() WHERE number = 3", "was deleted"),
        (
            "UPDATE accounts SET roles = '{lead,reviewer}' WHERE name LIKE 'Rita%'",
            "“rita@example.com” no longer matches its events, in “roles”",
        ),
        ("UPDATE accounts SET id = gen_random_uuid() WHERE name LIKE 'Omar%'", "was added without an event"),
        (
            "UPDATE organisation SET settings = settings || '{\"solo\": true}'",
            "the settings or the policy no longer match",
        ),
        (
            "UPDATE file_chunks SET bytes = 'x' WHERE position = 1",
            "“Angebot für Mai.pdf” that event 7 attached was swapped",
        ),
    ] {
        let mut tx = sql.begin().await.unwrap();
        sqlx::raw_sql(change).execute(&mut *tx).await.unwrap();

        let outcome = verify_database(&mut tx, &[]).await;

        assert!(matches!(&outcome, Err(Failure::Wrong(said)) if said.contains(fault)), "{change}: {outcome:?}");
    }
}

#[tokio::test]
async fn a_history_that_was_rewritten_and_signed_again_fails_an_earlier_checkpoint() {
    let app = app_with_a_history().await;
    let kept = app.auditor().download("/audit/checkpoint").await;
    let since = |arguments: &[&std::ffi::OsStr]| {
        Said::by(app.command().arg("verify").args(arguments).arg("--checkpoint").arg(kept.path()))
    };
    since(&["--database".as_ref()]).assert(0, "Events 1 to 21 are as they were");

    let mut sql = app.sql().await;
    sqlx::raw_sql(WITHOUT_TRIGGERS).execute(&mut sql).await.unwrap();
    let all = sqlx::query_as("SELECT seq, at, action, evaluation_id, body_sha256, hash, body FROM events ORDER BY seq");
    let mut entries: Vec<Entry> = all.fetch_all(&mut sql).await.unwrap();
    entries[9].body =
        entries[9].body.as_ref().map(|body| body.replace("Declined the evaluation: Too dear", "Looked at it"));
    chain_again(&mut entries);
    for Entry { envelope, hash, body } in entries {
        let update = "WITH head AS (UPDATE log_head SET hash = $3) UPDATE events SET (body_sha256, hash, body) = ($2, $3, $4) WHERE seq = $1";
        sqlx::query(update)
            .bind(envelope.seq)
            .bind(envelope.body_sha256)
            .bind(hash)
            .bind(body)
            .execute(&mut sql)
            .await
            .unwrap();
    }
    let bundle = app.auditor().download("/audit/bundle").await;

    Said::by(app.command().args(["verify", "--database"])).assert(0, "rewritten as a whole would pass too");
    since(&["--database".as_ref()]).assert(1, "the history was rewritten");
    since(&[bundle.path().as_os_str()]).assert(1, "the history was rewritten");
}
