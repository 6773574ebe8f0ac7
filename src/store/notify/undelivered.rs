//! The asks whose mail could not be delivered, so that a lead does not wait for an answer in vain.

use std::collections::HashSet;

use uuid::Uuid;

use super::outbox::{self, Message};
use crate::{
    domain::record::Record,
    store::{Result, Store},
};

/// Queues `news` only if the ask was not known as undelivered yet.
pub async fn note(store: &Store, record: &Record, ask_id: Uuid, news: &[Message]) -> Result<()> {
    let noted = sqlx::query("INSERT INTO undelivered_asks (ask_id, number) VALUES ($1, $2) ON CONFLICT DO NOTHING");
    outbox::queue_once(store, noted.bind(ask_id).bind(record.number), news).await
}

pub async fn clear(store: &Store, ask_id: Uuid) -> Result<()> {
    sqlx::query("DELETE FROM undelivered_asks WHERE ask_id = $1").bind(ask_id).execute(store).await?;
    Ok(())
}

pub async fn of_record(store: &Store, record: &Record) -> Result<HashSet<Uuid>> {
    if record.state.asks.all.is_empty() {
        return Ok(HashSet::new());
    }
    let ids = sqlx::query_scalar("SELECT ask_id FROM undelivered_asks WHERE number = $1").bind(record.number);
    Ok(ids.fetch_all(store).await?.into_iter().collect())
}
