//! Work of one kind is held open, more of it than the pool has connections, and everything else must go on.

use futures_util::future::join_all;
use rentgate::{
    domain::{
        event::{Event, GeneralEvent},
        record::Number,
    },
    store::log,
};
use reqwest::Method;
use sqlx::{AssertSqlSafe, PgConnection};
use tokio::task::JoinSet;

use super::{Capped, capped};
use crate::{
    support::{TestApp, eventually, training},
    usage::upload,
};

/// More than the pool's connections.
const CROWD: usize = 25;

/// Nobody can write to the table until this is dropped.
async fn hold(app: &TestApp, table: &str) -> PgConnection {
    let mut connection = app.sql().await;
    let lock = AssertSqlSafe(format!("BEGIN; LOCK TABLE {table} IN SHARE MODE"));
    sqlx::raw_sql(lock).execute(&mut connection).await.unwrap();
    connection
}

impl Capped {
    /// Connections that wait for a lock. The hourly sweep is none of the work that is held.
    async fn held_up(&self) -> usize {
        let waiting = "SELECT FROM pg_stat_activity
                       WHERE datname = current_database() AND wait_event_type = 'Lock' AND query ~ 'INSERT|LOCK TABLE'";
        sqlx::query(waiting).fetch_all(&mut self.app.sql().await).await.unwrap().len()
    }

    async fn assert_serves_while_holding_up(&self, connections: usize) {
        eventually("the work to be held up", async || (self.held_up().await >= connections).then_some(())).await;
        for _ in 0..5 {
            self.assert_serves().await;
        }
        assert_eq!(self.held_up().await, connections);
    }

    async fn records(&self) -> i64 {
        sqlx::query_scalar("SELECT count(*) FROM evaluations").fetch_one(&mut self.app.sql().await).await.unwrap()
    }
}

#[tokio::test]
async fn a_flood_of_sign_ins_holds_two_connections_and_the_rest_of_it_is_turned_away() {
    let server = Capped::start().await;
    let (held, mut flood) = (hold(&server.app, "sign_in_attempts").await, JoinSet::new());

    for guess in 0..100 {
        let form = [("email", format!("guess{guess}@example.com")), ("password", "a guess".into())];
        flood.spawn(server.eve.request(Method::POST, "/sign-in").form(&form).send());
    }
    for _ in 32..100 {
        assert_eq!(flood.join_next().await.unwrap().unwrap().unwrap().status(), 429);
    }
    server.assert_serves_while_holding_up(2).await;

    drop(held);
    assert!(flood.join_all().await.into_iter().all(|guess| guess.unwrap().status() == 422));
    assert_eq!(server.records().await, 5);
    server.app.assert_verified();
}

#[tokio::test]
async fn downloads_that_nobody_reads_hold_no_connection_and_give_up_their_places_when_they_vanish() {
    let server = Capped::start().await;
    // Both are more than sockets hold, so that a download which nobody reads stays unfinished.
    let mut tx = server.app.store.begin().await.unwrap();
    let events = vec![Event::general(GeneralEvent::MessagesDiscarded(()), None, "x".repeat(10_000)); 3_000];
    log::append(&mut tx, server.app.store.now(), &events).await.unwrap();
    tx.commit().await.unwrap();
    server.app.lead().create(training()).await;
    let file = server.post("/evaluations/RG-1/evidence?name=run.log", vec![7; 30 << 20]).await.json();
    let file = format!("/evaluations/RG-1/evidence/{}", file["id"].as_str().unwrap());
    let start = async |path: &str| server.request(Method::GET, path).send().await.unwrap();

    let unread = join_all([["/history.jsonl"; 32], [file.as_str(); 32]].concat().into_iter().map(start)).await;
    assert!(unread.iter().all(|download| download.status() == 200));
    assert_eq!(start("/history.jsonl").await.status(), 429);
    server.assert_serves_while_holding_up(0).await;

    drop(unread);
    let whole = eventually("a place", async || start("/history.jsonl").await.error_for_status().ok()).await;
    assert_eq!(whole.text().await.unwrap().matches(r#""action":"created""#).count(), 6);
    server.app.assert_verified();
}

#[tokio::test]
async fn files_that_wait_to_be_stored_hold_two_connections() {
    let server = Capped::start().await;
    let number = server.app.lead().create(training()).await;
    let (held, mut uploads) = (hold(&server.app, "file_chunks").await, JoinSet::new());

    for file in 0..CROWD {
        let request = server.request(Method::POST, "/evaluations/RG-1/evidence?name=run.log");
        uploads.spawn(request.body(file.to_string()).send());
    }
    server.assert_serves_while_holding_up(2).await;

    drop(held);
    assert!(uploads.join_all().await.into_iter().all(|upload| upload.unwrap().status() == 201));
    assert_eq!(server.app.record(number).await.state.evidence.attachments.len(), CROWD);
    server.app.assert_verified();
}

fn register(rows: usize) -> String {
    let row = |row| format!("PO-{row},Nimbus,8 × H100,2027-02-01,2027-02-14,€{row},0441\n");
    ["PO,Vendor,Hardware,Start,End,Amount,Cost centre\n".into()].into_iter().chain((1..=rows).map(row)).collect()
}

#[tokio::test]
async fn an_import_under_way_and_those_behind_it_hold_one_connection() {
    let server = Capped::start().await;
    let preview = upload(&server.eve, "/register", "register.csv", register(3)).await.form("Preview").send().await;
    // The first stops here, with its drafts written and not yet committed.
    let (held, mut imports) = (hold(&server.app, "register_rows").await, JoinSet::new());

    for _ in 0..CROWD {
        let form = preview.form("Import");
        imports.spawn(async move { form.send().await.status });
    }
    // Files are read in turn, so all of those have been by the time that this is shown.
    for _ in 0..2 {
        assert_eq!(server.eve.get(preview.url.as_str()).await.status, 200);
    }
    server.assert_serves_while_holding_up(1).await;

    drop(held);
    assert_eq!(imports.join_all().await, [200; CROWD]);
    assert_eq!(server.records().await, 3 + 5);
    server.app.assert_verified();
}

#[tokio::test]
#[ignore = "takes minutes without optimisation"]
async fn the_largest_register_is_imported_while_others_go_on_working() {
    let server = Capped::start_with(|command| capped(&command, 512)).await;
    let preview = upload(&server.eve, "/register", "register.csv", register(10_000)).await.form("Preview").send().await;

    let form = preview.form("Import");
    let (done, ()) = tokio::join!(form.send(), async {
        let begun = "SELECT FROM pg_locks JOIN pg_database ON database = pg_database.oid
                     WHERE datname = current_database() AND relation = 'registers'::regclass AND mode ~ 'Exclusive'";
        let has_begun = async || sqlx::query(begun).fetch_optional(&mut server.app.sql().await).await.unwrap();
        eventually("the import to begin", has_begun).await;
        server.assert_serves().await;
    });

    assert_eq!((done.status, server.records().await), (200, 10_001));
    assert_eq!(server.app.record(Number(10_001)).await.content.reference, "PO-10000");
    let download = server.eve.get("/register").await.attributes("a[href$='/csv']", "href");
    for file in futures_util::future::join_all((0..6).map(|_| server.eve.get(&download[0]))).await {
        assert_eq!(file.body().lines().count(), 10_001);
    }
    server.app.assert_verified();
}
