//! Each record replayed from its events, against its versions and its derived rows.

use std::collections::{BTreeMap, HashMap};

use futures_util::TryStreamExt;
use sqlx::PgConnection;
use uuid::Uuid;

use crate::{
    audit::Failure,
    domain::record::Number,
    store::{
        projection::{Rows, find_stray},
        replay,
    },
};

/// The SHA-256 of each version of some records.
type Hashes = BTreeMap<(Uuid, i32), String>;

/// Returns how many records there are. Derived data is left out where an older binary wrote it.
pub async fn compare(tx: &mut PgConnection, with_derived_data: bool) -> Result<usize, Failure> {
    require_same_records(tx).await?;
    let mut records = 0;
    let mut ids = replay::next_ids(tx, None).await?;
    while let Some(&last) = ids.last() {
        compare_batch(tx, &ids, with_derived_data).await?;
        records += ids.len();
        ids = replay::next_ids(tx, Some(last)).await?;
    }
    if with_derived_data && let Some(table) = find_stray(tx).await? {
        return Err(Failure::Wrong(format!("the table {table} has a row of a record that is not in the history")));
    }
    Ok(records)
}

async fn require_same_records(tx: &mut PgConnection) -> Result<(), Failure> {
    let deleted = sqlx::query_scalar::<_, Option<i64>>(
        "SELECT min(seq) FROM events
         WHERE evaluation_id IS NOT NULL AND NOT EXISTS (SELECT FROM evaluations WHERE id = evaluation_id)",
    );
    if let Some(seq) = deleted.fetch_one(&mut *tx).await? {
        return Err(Failure::Wrong(format!("the record that event {seq} created was deleted")));
    }
    let added = sqlx::query_scalar::<_, Option<Number>>(
        "SELECT min(number) FROM evaluations WHERE NOT EXISTS (SELECT FROM events WHERE evaluation_id = id)",
    );
    match added.fetch_one(tx).await? {
        Some(number) => Err(Failure::Wrong(format!("{number} was added without an event"))),
        None => Ok(()),
    }
}

async fn compare_batch(tx: &mut PgConnection, ids: &[Uuid], with_derived_data: bool) -> Result<(), Failure> {
    let mut rows = Rows::default();
    let mut logged = Hashes::new();
    let mut numbers = HashMap::new();
    let states = replay::states(tx, ids, i64::MAX, |entry| {
        rows.add_event(entry);
        if let Some(update) = entry.event.update() {
            logged.insert((update.id, update.after.version), update.after.content_sha256.clone());
            numbers.insert(update.id, update.after.number);
        }
    });
    let states = states.await?;

    let stored = stored_hashes(tx, ids).await?;
    if let Some((id, version)) =
        stored.keys().chain(logged.keys()).filter(|key| stored.get(key) != logged.get(key)).min()
    {
        return Err(Failure::Wrong(format!("version {version} of {} no longer matches its events", numbers[id])));
    }
    if with_derived_data {
        replay::records(tx, states, |record| rows.add_record(&record)).await?;
        if let Some(difference) = rows.find_difference(tx).await? {
            return Err(Failure::Wrong(format!("{difference}. `rentgate rebuild` works it out again")));
        }
    }
    Ok(())
}

async fn stored_hashes(tx: &mut PgConnection, ids: &[Uuid]) -> sqlx::Result<Hashes> {
    let hashes = sqlx::query_as(
        "SELECT evaluation_id, version, encode(sha256(convert_to(content, 'UTF8')), 'hex')
         FROM versions WHERE evaluation_id = ANY ($1)",
    );
    hashes.bind(ids).fetch(tx).map_ok(|(id, version, hash)| ((id, version), hash)).try_collect().await
}
