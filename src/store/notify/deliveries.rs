//! The outbox as an admin sees and steers it.

use sqlx::FromRow;
use time::OffsetDateTime;
use uuid::Uuid;

use crate::{
    domain::choice::choices,
    store::{Result, Store, columns::read_from_text},
};

choices! {
    Status {
        Waiting = "waiting", "Waiting";
        Failed = "failed", "Failed";
        Delivered = "delivered", "Delivered";
    }
}
read_from_text!(Status);

#[derive(Debug, FromRow)]
pub struct Delivery {
    pub id: Uuid,
    pub label: String,
    /// For mail.
    pub to: Option<String>,
    pub queued_at: OffsetDateTime,
    pub status: Status,
    pub due_at: OffsetDateTime,
    pub attempts: i32,
    pub tried_at: Option<OffsetDateTime>,
    pub answer: String,
    pub can_be_sent: bool,
}

/// What has not reached a peer.
#[derive(Debug, Clone, Copy, Default, FromRow)]
pub struct Backlog {
    pub waiting: i64,
    pub failed: i64,
}

/// Newest first.
pub async fn list(
    store: &Store,
    peer_id: Uuid,
    status: Option<Status>,
    before: Option<Uuid>,
    limit: usize,
) -> Result<Vec<Delivery>> {
    let deliveries = sqlx::query_as(
        "SELECT o.id, label, email AS to, queued_at, status, greatest(due_at, left_alone_until) AS due_at, attempts, tried_at,
                answer, body <> '' AS can_be_sent
         FROM outbox o JOIN peers p ON p.id = peer_id LEFT JOIN accounts a ON a.id = account_id
         WHERE peer_id = $1 AND ($2::text IS NULL OR status = $2) AND o.id < $3 ORDER BY o.id DESC LIMIT $4",
    );
    let deliveries = deliveries.bind(peer_id).bind(status.map(Status::key)).bind(before.unwrap_or(Uuid::max()));
    Ok(deliveries.bind(limit as i64).fetch_all(store).await?)
}

pub async fn backlog(store: &Store, peer_id: Uuid) -> Result<Backlog> {
    let backlog = sqlx::query_as(
        "SELECT count(*) FILTER (WHERE status = 'waiting') AS waiting,
                count(*) FILTER (WHERE status = 'failed') AS failed
         FROM outbox WHERE peer_id = $1 AND status <> 'delivered'",
    );
    Ok(backlog.bind(peer_id).fetch_one(store).await?)
}

/// Makes one message due now, or else all that are undelivered, each with a full run of attempts. Says how many.
pub async fn send_again(store: &Store, peer_id: Uuid, id: Option<Uuid>) -> Result<usize> {
    let woken = sqlx::query(
        "WITH peer AS (UPDATE peers SET left_alone_until = DEFAULT WHERE id = $1)
         UPDATE outbox SET status = 'waiting', due_at = $3, attempts = 0
         WHERE peer_id = $1 AND body <> '' AND coalesce(id = $2, status <> 'delivered')",
    );
    Ok(woken.bind(peer_id).bind(id).bind(store.now()).execute(store).await?.rows_affected() as usize)
}

pub async fn discard_failed(store: &Store, peer_id: Uuid) -> Result<usize> {
    let discarded = sqlx::query("DELETE FROM outbox WHERE peer_id = $1 AND status = 'failed'").bind(peer_id);
    Ok(discarded.execute(store).await?.rows_affected() as usize)
}
