//! When each record next needs a look, and which of its reminders have been queued.

use std::collections::BTreeMap;

use sqlx::{FromRow, types::Json};
use time::{Date, OffsetDateTime};

use super::outbox::{self, Message};
use crate::store::{Result, Store};

#[derive(Debug, FromRow)]
pub struct ReminderState {
    pub number: i64,
    pub next_at: Option<OffsetDateTime>,
    /// For each deadline, the latest reminder day that was queued.
    #[sqlx(json)]
    pub sent: BTreeMap<String, Date>,
    revision: i64,
}

pub async fn due(store: &Store, limit: i64) -> Result<Vec<ReminderState>> {
    let due = sqlx::query_as("SELECT * FROM reminders WHERE next_at <= $1 ORDER BY next_at LIMIT $2");
    Ok(due.bind(store.now()).bind(limit).fetch_all(store).await?)
}

/// Saves the state and queues its messages, or does neither if it has changed since it was read.
pub async fn commit(store: &Store, state: &ReminderState, messages: &[Message]) -> Result<()> {
    let saved = sqlx::query(
        "UPDATE reminders SET next_at = $3, sent = $4, revision = revision + 1 WHERE number = $1 AND revision = $2",
    );
    let saved = saved.bind(state.number).bind(state.revision).bind(state.next_at).bind(Json(&state.sent));
    outbox::queue_once(store, saved, messages).await
}
