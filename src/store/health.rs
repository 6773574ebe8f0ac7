//! Whether this instance can do its work.

use std::time::Duration;

use time::OffsetDateTime;

use super::{Store, schema::MIGRATOR};

const ANSWER_WITHIN: Duration = Duration::from_secs(2);

/// Anyone may read these, so they say no more than they must.
#[derive(Debug, thiserror::Error)]
pub enum Unready {
    #[error("the database is not answering")]
    Silent,
    #[error("the database is read-only")]
    ReadOnly,
    #[error("a newer rentgate has upgraded the database")]
    Outdated,
}

/// Gives the number of events in the log.
pub async fn check(store: &Store) -> Result<i64, Unready> {
    let known: Vec<_> = MIGRATOR.iter().map(|migration| migration.version).collect();
    let question = sqlx::query_as(
        "SELECT seq, current_setting('transaction_read_only')::boolean,
                EXISTS (SELECT FROM _sqlx_migrations WHERE version <> ALL ($1))
         FROM log_head",
    );
    match tokio::time::timeout(ANSWER_WITHIN, question.bind(known).fetch_one(store)).await {
        Ok(Ok((_, _, true))) => Err(Unready::Outdated),
        Ok(Ok((_, true, _))) => Err(Unready::ReadOnly),
        Ok(Ok((events, ..))) => Ok(events),
        _ => Err(Unready::Silent),
    }
}

/// None while the log is empty.
pub async fn last_event_at(store: &Store) -> super::Result<Option<OffsetDateTime>> {
    Ok(sqlx::query_scalar("SELECT at FROM log_head WHERE seq > 0").fetch_optional(store).await?)
}

/// How many are open, and how many of those are in use.
pub fn connections(store: &Store) -> (i64, i64) {
    let open = i64::from(store.pool.size());
    (open, (open - store.pool.num_idle() as i64).max(0))
}
