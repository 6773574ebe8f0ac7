//! Working out all derived data again, a few records at a time, so that the app can keep running meanwhile.

use std::{collections::BTreeSet, time::Duration};

use anyhow::ensure;
use sqlx::{Connection, PgConnection};
use uuid::Uuid;

use super::{Rows, VERSION, rows::delete_strays, stored_version};
use crate::store::{Error, Result, ledger::sums, replay};

const LOCK_NOT_AVAILABLE: &str = "55P03";
const RETRY_AFTER: Duration = Duration::from_millis(20);

#[derive(Debug, Clone, Copy)]
pub struct Progress {
    pub done: usize,
    pub total: usize,
}

#[derive(Debug, Default)]
pub struct Rebuilt {
    pub records: usize,
    /// The tables that differed from the history.
    pub mended: BTreeSet<&'static str>,
    /// For each record that was left as it is, why its history cannot be read.
    pub unreadable: Vec<String>,
}

/// Rebuilds derived data that an older binary wrote. None if there was nothing to do.
///
/// The version is stored last, so an upgrade that is cut short runs again. A second instance waits for the first.
pub async fn upgrade(connection: &mut PgConnection, report: impl FnMut(Progress)) -> anyhow::Result<Option<Rebuilt>> {
    if stored_version(connection).await? == VERSION {
        return Ok(None);
    }
    sqlx::query("SELECT pg_advisory_lock(0, 1)").execute(&mut *connection).await?;
    let version = stored_version(connection).await?;
    ensure!(
        version <= VERSION,
        "a newer rentgate has upgraded this database: run the newer one, or restore a backup from before the upgrade"
    );
    let rebuilt = if version < VERSION { Some(rebuild(connection, report).await?) } else { None };
    sqlx::query("SELECT pg_advisory_unlock(0, 1)").execute(connection).await?;
    Ok(rebuilt)
}

pub async fn rebuild(connection: &mut PgConnection, mut report: impl FnMut(Progress)) -> Result<Rebuilt> {
    let total: i64 = sqlx::query_scalar("SELECT count(*) FROM evaluations").fetch_one(&mut *connection).await?;
    let mut rebuilt = Rebuilt::default();
    // First, since a stray row may hold a number that a real record needs back.
    rebuilt.mended.extend(delete_strays(connection).await?);
    let mut ids = replay::next_ids(connection, None).await?;
    while let Some(&last) = ids.last() {
        match rebuild_batch(connection, &ids).await {
            Err(error) if error.is_unreadable() => rebuild_singly(connection, &ids, &mut rebuilt).await?,
            mended => rebuilt.mended.extend(mended?),
        }
        rebuilt.records += ids.len();
        report(Progress { done: rebuilt.records, total: rebuilt.records.max(total.unsigned_abs() as usize) });
        ids = replay::next_ids(connection, Some(last)).await?;
    }
    if sums::rebuild(connection).await? {
        rebuilt.mended.insert("spend_sums");
    }
    // The flags of rentals are worked out in the background, from wherever this cursor stands.
    sqlx::query("UPDATE spend_watch SET seq = 0").execute(&mut *connection).await?;
    sqlx::query("UPDATE projection SET version = $1").bind(VERSION).execute(connection).await?;
    Ok(rebuilt)
}

/// One damaged history must not keep the other records, or the app, from working.
async fn rebuild_singly(connection: &mut PgConnection, ids: &[Uuid], rebuilt: &mut Rebuilt) -> Result<()> {
    for &id in ids {
        match rebuild_batch(connection, &[id]).await {
            Err(error) if error.is_unreadable() => rebuilt.unreadable.push(format!("the record {id}: {error}")),
            mended => rebuilt.mended.extend(mended?),
        }
    }
    Ok(())
}

async fn rebuild_batch(connection: &mut PgConnection, ids: &[Uuid]) -> Result<Vec<&'static str>> {
    loop {
        match try_batch(connection, ids).await {
            Err(Error::Database(sqlx::Error::Database(cause)))
                if cause.code().as_deref() == Some(LOCK_NOT_AVAILABLE) =>
            {
                tokio::time::sleep(RETRY_AFTER).await;
            }
            outcome => return outcome,
        }
    }
}

async fn try_batch(connection: &mut PgConnection, ids: &[Uuid]) -> Result<Vec<&'static str>> {
    let mut tx = connection.begin().await?;
    // This is the lock that writers take. Waiting for it while holding others could deadlock with an import.
    sqlx::query("SELECT FROM evaluations WHERE id = ANY ($1) FOR NO KEY UPDATE NOWAIT")
        .bind(ids)
        .execute(&mut *tx)
        .await?;
    let mut rows = Rows::default();
    let states = replay::states(&mut tx, ids, i64::MAX, |logged| rows.add_event(logged)).await?;
    replay::records(&mut tx, states, |record| rows.add_record(&record)).await?;
    let mended = rows.mend(&mut tx).await?;
    tx.commit().await?;
    Ok(mended)
}
