//! Messages on their way. One is leased while it is tried, so no connection is held while a peer thinks.

use sqlx::{AssertSqlSafe, FromRow, PgConnection, Postgres, postgres::PgArguments, query::Query};
use time::{Duration, OffsetDateTime};
use uuid::Uuid;

use crate::{
    domain::record::Number,
    store::{Result, Store},
};

/// The peer that takes all mail. A webhook is the peer with its own id.
pub const MAIL_SERVER: Uuid = Uuid::nil();
/// Longer than any attempt. If an instance dies in the middle of one, the message is due again after this.
const LEASE: Duration = Duration::minutes(3);
pub const KEPT_FOR: Duration = Duration::days(30);
/// The condition that the message `o` is to be tried at the time `$1`. It does not overtake an earlier one about the
/// same record that found the peer down, so that nobody reads of an approval before the review.
const IS_DUE: &str = "o.status = 'waiting' AND o.due_at <= $1 AND coalesce(o.expires_at > $1, true) AND NOT EXISTS (
    SELECT FROM outbox earlier
    WHERE earlier.peer_id = o.peer_id AND earlier.number = o.number AND earlier.id < o.id
      AND earlier.account_id IS NOT DISTINCT FROM o.account_id AND earlier.status = 'waiting' AND earlier.holds_up_later
)";

#[derive(Debug, Clone)]
pub struct Message {
    pub peer_id: Uuid,
    pub account_id: Option<Uuid>,
    /// The record that it is about.
    pub number: Option<Number>,
    pub label: String,
    pub body: String,
}

/// A message that this instance is to try now.
#[derive(Debug, FromRow)]
pub struct Leased {
    pub id: Uuid,
    pub peer_id: Uuid,
    pub account_id: Option<Uuid>,
    pub body: String,
    pub queued_at: OffsetDateTime,
    /// Set for a mail that is to carry a one-time link.
    pub expires_at: Option<OffsetDateTime>,
    /// Including this one.
    pub attempts: i32,
}

#[derive(Debug, Clone, Copy)]
pub enum AttemptResult {
    Delivered,
    Failed { wait: Option<Duration>, pause_peer: Option<Duration> },
}

/// Queues the messages together with a statement that marks them as queued. If that changes no row, another instance
/// was quicker, and has queued them.
pub(in crate::store) async fn queue_once(
    store: &Store,
    mark: Query<'_, Postgres, PgArguments>,
    messages: &[Message],
) -> Result<()> {
    let mut tx = store.begin().await?;
    if mark.execute(&mut *tx).await?.rows_affected() == 1 {
        queue(&mut tx, messages, store.now()).await?;
    }
    Ok(tx.commit().await?)
}

pub(super) async fn queue(tx: &mut PgConnection, messages: &[Message], now: OffsetDateTime) -> Result<()> {
    if messages.is_empty() {
        return Ok(());
    }
    // What holds these up is tried at once, unless it is due so soon that it may be under way.
    sqlx::query(
        "WITH woken AS (
             UPDATE outbox SET due_at = $6
             WHERE status = 'waiting' AND holds_up_later AND due_at > $8
               AND (peer_id, number) IN (SELECT * FROM unnest($2::uuid[], $7::bigint[]))
         )
         INSERT INTO outbox (id, peer_id, account_id, label, body, number, queued_at, due_at)
         SELECT *, $6, $6 FROM unnest($1::uuid[], $2::uuid[], $3::uuid[], $4::text[], $5::text[], $7::bigint[])",
    )
    .bind(messages.iter().map(|_| Uuid::now_v7()).collect::<Vec<_>>())
    .bind(messages.iter().map(|message| message.peer_id).collect::<Vec<_>>())
    .bind(messages.iter().map(|message| message.account_id).collect::<Vec<_>>())
    .bind(messages.iter().map(|message| message.label.as_str()).collect::<Vec<_>>())
    .bind(messages.iter().map(|message| message.body.as_str()).collect::<Vec<_>>())
    .bind(now)
    .bind(messages.iter().map(|message| message.number).collect::<Vec<_>>())
    .bind(now + LEASE)
    .execute(tx)
    .await?;
    Ok(())
}

/// Queues a mail that is to carry a one-time link, in place of any unsent one, whose link no longer works.
pub async fn queue_link(tx: &mut PgConnection, mail: &Message, now: OffsetDateTime, lasts: Duration) -> Result<()> {
    sqlx::query(
        "WITH earlier AS (
             DELETE FROM outbox
             WHERE peer_id = $2 AND status <> 'delivered' AND account_id = $3 AND expires_at IS NOT NULL
         )
         INSERT INTO outbox (id, peer_id, account_id, label, body, queued_at, due_at, expires_at)
         VALUES ($1, $2, $3, $4, $5, $6, $6, $7)",
    )
    .bind(Uuid::now_v7())
    .bind(mail.peer_id)
    .bind(mail.account_id)
    .bind(&mail.label)
    .bind(&mail.body)
    .bind(now)
    .bind(now + lasts)
    .execute(tx)
    .await?;
    Ok(())
}

/// Queues a message that the caller is about to try itself.
pub async fn queue_leased(store: &Store, message: &Message) -> Result<Leased> {
    let leased = sqlx::query_as(
        "INSERT INTO outbox (id, peer_id, account_id, label, body, queued_at, due_at, attempts)
         VALUES ($1, $2, $3, $4, $5, $6, $7, 1) RETURNING *",
    )
    .bind(Uuid::now_v7())
    .bind(message.peer_id)
    .bind(message.account_id)
    .bind(&message.label)
    .bind(&message.body)
    .bind(store.now())
    .bind(store.now() + LEASE);
    Ok(leased.fetch_one(store).await?)
}

/// The peers for which a message is due.
pub async fn peers_with_due_messages(store: &Store) -> Result<Vec<Uuid>> {
    let peers = sqlx::query_scalar(AssertSqlSafe(format!(
        "SELECT id FROM peers LEFT JOIN webhooks USING (id)
         WHERE left_alone_until <= $1 AND active IS NOT false
           AND (SELECT true FROM outbox o WHERE o.peer_id = peers.id AND {IS_DUE} LIMIT 1)"
    )));
    Ok(peers.bind(store.now()).fetch_all(store).await?)
}

/// The oldest message that is due for this peer.
pub async fn lease(store: &Store, peer_id: Uuid) -> Result<Option<Leased>> {
    let leased = sqlx::query_as(AssertSqlSafe(format!(
        "UPDATE outbox SET due_at = $3, attempts = attempts + 1 WHERE id = (
             SELECT o.id FROM outbox o WHERE o.peer_id = $2 AND {IS_DUE} ORDER BY o.id LIMIT 1 FOR UPDATE SKIP LOCKED
         ) AND EXISTS (
             SELECT FROM peers LEFT JOIN webhooks USING (id)
             WHERE id = $2 AND left_alone_until <= $1 AND active IS NOT false
         )
         RETURNING *"
    )));
    Ok(leased.bind(store.now()).bind(peer_id).bind(store.now() + LEASE).fetch_optional(store).await?)
}

pub async fn settle(store: &Store, message: &Leased, result: AttemptResult, answer: &str) -> Result<()> {
    let (status, wait, pause) = match result {
        AttemptResult::Delivered => ("delivered", None, None),
        AttemptResult::Failed { wait, pause_peer } => {
            (if wait.is_some() { "waiting" } else { "failed" }, wait, pause_peer)
        }
    };
    let now = store.now();
    sqlx::query(
        "UPDATE outbox SET status = $2, answer = $3, tried_at = $4, due_at = $5, holds_up_later = $6,
             body = CASE WHEN $2 = 'delivered' AND expires_at IS NOT NULL THEN '' ELSE body END
         WHERE id = $1 AND status <> 'delivered'",
    )
    .bind(message.id)
    .bind(status)
    .bind(answer)
    .bind(now)
    .bind(now + wait.unwrap_or_default())
    .bind(pause.is_some())
    .execute(store)
    .await?;
    if let Some(pause) = pause {
        let paused = sqlx::query("UPDATE peers SET left_alone_until = $2 WHERE id = $1");
        paused.bind(message.peer_id).bind(now + pause).execute(store).await?;
    }
    Ok(())
}

/// Forgets old deliveries and the links that ran out unsent. Failures stay until an admin deals with them.
pub async fn sweep(store: &Store) -> Result<()> {
    sqlx::query(
        "WITH old AS (DELETE FROM outbox WHERE status = 'delivered' AND tried_at < $2)
         UPDATE outbox SET status = 'failed', body = '', answer = 'The link ran out unsent. Make a new one under People'
         WHERE status <> 'delivered' AND expires_at <= $1 AND body <> ''",
    )
    .bind(store.now())
    .bind(store.now() - KEPT_FOR)
    .execute(store)
    .await?;
    Ok(())
}
