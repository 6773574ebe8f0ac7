//! Checks a live database: the chain, and then every table whose contents the events vouch for.

mod people;
mod records;

use std::fmt;

use futures_util::TryStreamExt;
use sha2::{Digest, Sha256};
use sqlx::{AssertSqlSafe, PgConnection};

use self::people::People;
use super::snapshot::ENTRY;
use crate::{
    audit::{Attachments, Checkpoint, Entry, Failure, LoggedErasure, Walk, require},
    domain::{
        event::Action,
        text::{count, quoted},
    },
    hash::Hash,
    store::{self, ledger::sums, projection},
};

/// What was found in order.
#[derive(Debug)]
pub struct VerifiedDatabase {
    pub events: usize,
    pub hash: Hash,
    pub records: usize,
    pub files: usize,
    pub erasures: Vec<LoggedErasure>,
    /// False where an older binary wrote the derived data, which this one will rebuild as it starts.
    pub with_derived_data: bool,
}

impl fmt::Display for VerifiedDatabase {
    fn fmt(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        let (events, records) = (count(self.events, "event"), count(self.records, "record"));
        write!(out, "{events}, {records} and {}", count(self.files, "evidence file"))
    }
}

impl From<sqlx::Error> for Failure {
    fn from(error: sqlx::Error) -> Self {
        match error {
            sqlx::Error::ColumnDecode { .. } | sqlx::Error::Decode(_) | sqlx::Error::RowNotFound => {
                Self::Wrong(format!("a table holds what rentgate never writes: {error}"))
            }
            error => anyhow::Error::from(error).context("cannot read the database").into(),
        }
    }
}

impl From<store::Error> for Failure {
    fn from(error: store::Error) -> Self {
        match error {
            store::Error::Database(error) => error.into(),
            error => anyhow::Error::from(error).into(),
        }
    }
}

/// In one snapshot of its own, so the app may keep running. It writes nothing.
pub async fn verify_database_now(
    connection: &mut PgConnection,
    earlier: &[Checkpoint],
) -> Result<VerifiedDatabase, Failure> {
    let mut tx = sqlx::Connection::begin_with(connection, "BEGIN ISOLATION LEVEL REPEATABLE READ READ ONLY").await?;
    let is_ours: bool = sqlx::query_scalar("SELECT to_regclass('events') IS NOT NULL").fetch_one(&mut *tx).await?;
    if !is_ours {
        return Err(
            anyhow::anyhow!("this database has no history of rentgate's. Check --data-dir or DATABASE_URL").into()
        );
    }
    verify_database(&mut tx, earlier).await
}

/// Within the caller's transaction, which must see no one else's changes.
pub async fn verify_database(tx: &mut PgConnection, earlier: &[Checkpoint]) -> Result<VerifiedDatabase, Failure> {
    let has_erasures =
        sqlx::query_scalar("SELECT EXISTS (SELECT FROM events WHERE evaluation_id IS NULL AND action = $1)");
    let mut walk = Walk::new(earlier, has_erasures.bind(Action::Erased.name()).fetch_one(&mut *tx).await?);
    let mut attachments = Attachments::default();
    let mut people = People::default();
    let mut entries =
        sqlx::query_as::<_, Entry>(AssertSqlSafe(format!("SELECT {ENTRY} FROM events ORDER BY seq"))).fetch(&mut *tx);
    while let Some(entry) = entries.try_next().await? {
        require!(entry.body.is_some(), "the body of event {} was dropped", entry.seq());
        walk.step(&entry)?;
        attachments.follow(&entry)?;
        people.follow(&entry)?;
    }
    drop(entries);
    let (events, hash): (i64, Hash) = sqlx::query_as("SELECT seq, hash FROM log_head").fetch_one(&mut *tx).await?;
    let erasures = walk.finish("the log's head", events, &hash)?;

    people.compare(tx).await?;
    let with_derived_data = projection::stored_version(tx).await? == projection::VERSION;
    let records = records::compare(tx, with_derived_data).await?;
    compare_bills(tx, &attachments).await?;
    if with_derived_data && let Some(difference) = sums::find_difference(tx).await? {
        return Err(Failure::Wrong(difference));
    }
    let files = compare_files(tx, &attachments).await?;
    Ok(VerifiedDatabase { events: events.unsigned_abs() as usize, hash, records, files, erasures, with_derived_data })
}

/// Only the accounts and the settings, against their events.
pub async fn verify_accounts(tx: &mut PgConnection) -> Result<(), Failure> {
    let select = format!("SELECT {ENTRY} FROM events WHERE evaluation_id IS NULL AND action <> $1 ORDER BY seq");
    let mut entries = sqlx::query_as::<_, Entry>(AssertSqlSafe(select)).bind(Action::Rewritten.name()).fetch(&mut *tx);
    let mut people = People::default();
    while let Some(entry) = entries.try_next().await? {
        people.follow(&entry)?;
    }
    drop(entries);
    people.compare(tx).await
}

/// The stored lines of each bill, against the hash in its event.
async fn compare_bills(tx: &mut PgConnection, attachments: &Attachments) -> Result<(), Failure> {
    let mut lines = 0;
    for (seq, bill) in attachments.bills() {
        let stored = sqlx::query_scalar::<_, String>(
            "SELECT content FROM bill_lines WHERE bill_id = $1 AND position BETWEEN 1 AND $2 ORDER BY position",
        );
        let hashing = |digest: Sha256, line: String| async move { Ok(digest.chain_update(line + "\n")) };
        let stored = stored.bind(bill.id).bind(bill.lines as i64).fetch(&mut *tx);
        require!(
            hex::encode(stored.try_fold(Sha256::new(), hashing).await?.finalize()) == bill.lines_sha256,
            "the lines of the bill {} that event {seq} added were edited or dropped",
            quoted(&bill.name())
        );
        lines += bill.lines as i64;
    }
    // A database from before there were bills has no such table.
    let has_table: bool =
        sqlx::query_scalar("SELECT to_regclass('bill_lines') IS NOT NULL").fetch_one(&mut *tx).await?;
    if has_table {
        let stored: i64 = sqlx::query_scalar("SELECT count(*) FROM bill_lines").fetch_one(tx).await?;
        require!(stored == lines, "lines of a bill were added without an event");
    }
    Ok(())
}

async fn compare_files(tx: &mut PgConnection, attachments: &Attachments) -> Result<usize, Failure> {
    let mut files = 0;
    for (seq, file) in attachments.stored_files() {
        let chunks =
            sqlx::query_scalar::<_, Vec<u8>>("SELECT bytes FROM file_chunks WHERE file_id = $1 ORDER BY position");
        let hashing = |digest: Sha256, chunk| async move { Ok(digest.chain_update(chunk)) };
        let digest = chunks.bind(file.id).fetch(&mut *tx).try_fold(Sha256::new(), hashing).await?;
        require!(
            hex::encode(digest.finalize()) == file.sha256,
            "the file {} that event {seq} attached was swapped or dropped",
            quoted(&file.name)
        );
        files += 1;
    }
    Ok(files)
}
