//! Reads a long result a little at a time, and holds no connection in between: a slow download costs the pool nothing.

use futures_util::{Stream, TryStreamExt, stream};
use sqlx::{Postgres, QueryBuilder, Row, postgres::PgRow};
use tokio::sync::Semaphore;

use crate::store::{Result, Store, columns::bytes_in};

const BYTES: usize = 256 << 10;
const MAX_ROWS: usize = 2_000;

/// However many exports run, they leave most of the pool to everyone else.
static TURNS: Semaphore = Semaphore::const_new(4);

/// `query` selects the rows whose key is above the one given, in order, with the key as the first column.
pub(super) fn batches(
    store: Store,
    after: i64,
    query: impl Fn(i64) -> QueryBuilder<Postgres> + Send + 'static,
) -> impl Stream<Item = Result<Vec<PgRow>>> + Send + 'static {
    stream::try_unfold((after, 50), move |(after, limit)| fetch(store.clone(), query(after), limit))
}

/// Also gives the last key, and the limit that would have filled the batch.
async fn fetch(
    store: Store,
    mut sql: QueryBuilder<Postgres>,
    limit: usize,
) -> Result<Option<(Vec<PgRow>, (i64, usize))>> {
    let _turn = TURNS.acquire().await;
    // Planned afresh, since the best plan depends on how much of the range is left. sqlx's own pool gives
    // the rows one by one, so that a batch of large ones can be cut short.
    let mut rows = sql.push(format!(" LIMIT {limit}")).build().persistent(false).fetch(&*store.pool);
    let mut batch = Vec::with_capacity(limit);
    let mut bytes = 1;
    while let Some(row) = rows.try_next().await? {
        bytes += bytes_in(&row);
        batch.push(row);
        if bytes > 2 * BYTES {
            break;
        }
    }
    drop(rows);
    let Some(last) = batch.last().map(|row| row.try_get(0)).transpose()? else { return Ok(None) };
    let limit = (batch.len() * BYTES / bytes).clamp(1, MAX_ROWS);
    Ok(Some((batch, (last, limit))))
}
