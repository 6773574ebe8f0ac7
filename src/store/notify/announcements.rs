//! How far the log has been turned into messages. Events commit in order, so a cursor misses none.

use super::outbox::{self, Message};
use crate::{
    domain::record::Number,
    store::{Result, Store, log::Logged},
};

/// Which records' reminders need another look.
#[derive(Debug, Default)]
pub struct Touched {
    pub numbers: Vec<Number>,
    /// The organisation's time zone changed, and with it the start of each day.
    pub all: bool,
    /// The policy or the roles changed, and with them who can sign.
    pub in_review: bool,
}

/// One event of a large record can hold megabytes, so a batch also ends at the event that brings it to this size.
const BATCH_BYTES: i64 = 1 << 20;

pub async fn pending(store: &Store, limit: i64) -> Result<Vec<Logged>> {
    let events = sqlx::query_as(
        "SELECT seq, at, action, evaluation_id, body FROM (
             SELECT *, sum(octet_length(body)) OVER (ORDER BY seq) - octet_length(body) AS bytes_before
             FROM (SELECT * FROM events WHERE seq > (SELECT seq FROM announced) ORDER BY seq LIMIT $1) candidates
         ) sized WHERE bytes_before < $2 ORDER BY seq",
    );
    Ok(events.bind(limit).bind(BATCH_BYTES).fetch_all(store).await?)
}

/// Moves the cursor past these events and queues their messages, or does neither if another instance was quicker.
pub async fn commit(store: &Store, events: &[Logged], messages: &[Message], touched: &Touched) -> Result<()> {
    let (Some(first), Some(last)) = (events.first(), events.last()) else { return Ok(()) };
    let mut tx = store.begin().await?;
    let now = store.now();
    let moved = sqlx::query("UPDATE announced SET seq = $2 WHERE seq = $1 - 1").bind(first.seq).bind(last.seq);
    if moved.execute(&mut *tx).await?.rows_affected() == 0 {
        return Ok(());
    }
    outbox::queue(&mut tx, messages, now).await?;
    sqlx::query(
        "INSERT INTO reminders (number, next_at)
         SELECT number, $3 FROM (
             SELECT unnest($1::bigint[]) AS number UNION SELECT number FROM reminders WHERE $2 AND next_at IS NOT NULL
             UNION SELECT number FROM evaluations WHERE $4 AND state = 'in_review'
         ) touched
         ON CONFLICT (number) DO UPDATE SET next_at = $3, revision = reminders.revision + 1",
    )
    .bind(&touched.numbers)
    .bind(touched.all)
    .bind(now)
    .bind(touched.in_review)
    .execute(&mut *tx)
    .await?;
    Ok(tx.commit().await?)
}
