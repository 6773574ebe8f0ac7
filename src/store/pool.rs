//! The pool of connections, which runs one statement after another on a connection that is still warm.
//!
//! sqlx pings each connection that it takes back, which would double the round trips. So a connection whose statement
//! has ended well is kept aside for a moment, for the next statement of any request.

use std::{
    ops::Deref,
    sync::{Arc, Mutex, MutexGuard, PoisonError},
    time::{Duration, Instant},
};

use futures_util::{
    FutureExt, StreamExt, TryStreamExt,
    future::BoxFuture,
    stream::{self, BoxStream},
};
use sqlx::{
    Describe, Either, Execute, Executor, PgPool, Postgres, Result, SqlStr,
    pool::PoolConnection,
    postgres::{PgQueryResult, PgRow, PgStatement, PgTypeInfo},
};

use super::Store;

/// A connection that has had no statement for so long goes back to sqlx.
const WARM_FOR: Duration = Duration::from_millis(25);

#[derive(Debug, Clone)]
pub(super) struct Pool {
    pool: PgPool,
    warm: Arc<Mutex<Warm>>,
}

#[derive(Debug, Default)]
struct Warm {
    /// Each with the end of its last statement, the latest last.
    connections: Vec<(PoolConnection<Postgres>, Instant)>,
    /// Whether a task is giving back those that have cooled.
    is_watched: bool,
}

impl Deref for Pool {
    type Target = PgPool;

    fn deref(&self) -> &PgPool {
        &self.pool
    }
}

impl Pool {
    pub fn new(pool: PgPool) -> Self {
        Self { pool, warm: Arc::default() }
    }

    /// How many open connections nobody is using.
    pub fn num_idle(&self) -> usize {
        self.pool.num_idle() + self.warm().connections.len()
    }

    fn warm(&self) -> MutexGuard<'_, Warm> {
        self.warm.lock().unwrap_or_else(PoisonError::into_inner)
    }

    async fn take(&self) -> Result<PoolConnection<Postgres>> {
        let latest = self.warm().connections.pop();
        match latest {
            Some((connection, _)) => Ok(connection),
            None => self.pool.acquire().await,
        }
    }

    fn keep_warm(&self, mut connection: PoolConnection<Postgres>) {
        // Once sqlx has none left to give, a transaction may be waiting for this one.
        if self.pool.num_idle() == 0 && self.pool.size() >= self.pool.options().get_max_connections() {
            return;
        }
        sqlx::Connection::shrink_buffers(&mut *connection);
        let mut warm = self.warm();
        warm.connections.push((connection, Instant::now()));
        if !warm.is_watched {
            warm.is_watched = true;
            tokio::spawn(self.clone().give_back_the_cooled());
        }
    }

    async fn give_back_the_cooled(self) {
        loop {
            tokio::time::sleep(WARM_FOR).await;
            let mut warm = self.warm();
            warm.connections.retain(|(_, since)| since.elapsed() < WARM_FOR);
            if warm.connections.is_empty() {
                warm.is_watched = false;
                return;
            }
        }
    }
}

/// So a function that takes any executor runs alone when it is given the store, or as part of a transaction.
///
/// A statement that fails or is abandoned gives its connection back to sqlx, which finds out whether it still works.
///
/// All rows are read at once. To take them one by one, use sqlx's own pool: `&*store.pool`.
impl<'p> Executor<'p> for &'p Store {
    type Database = Postgres;

    fn fetch_many<'e, 'q: 'e, E>(self, query: E) -> BoxStream<'e, Result<Either<PgQueryResult, PgRow>>>
    where
        'p: 'e,
        E: 'q + Execute<'q, Postgres>,
    {
        let all = async move {
            let mut connection = self.pool.take().await?;
            let rows: Vec<_> = connection.fetch_many(query).try_collect().await?;
            self.pool.keep_warm(connection);
            Ok::<_, sqlx::Error>(stream::iter(rows).map(Ok))
        };
        stream::once(all).try_flatten().boxed()
    }

    fn fetch_optional<'e, 'q: 'e, E>(self, query: E) -> BoxFuture<'e, Result<Option<PgRow>>>
    where
        'p: 'e,
        E: 'q + Execute<'q, Postgres>,
    {
        let one = async move {
            let mut connection = self.pool.take().await?;
            let row = connection.fetch_optional(query).await?;
            self.pool.keep_warm(connection);
            Ok(row)
        };
        one.boxed()
    }

    fn prepare_with<'e>(self, sql: SqlStr, parameters: &'e [PgTypeInfo]) -> BoxFuture<'e, Result<PgStatement>>
    where
        'p: 'e,
    {
        self.pool.prepare_with(sql, parameters)
    }

    fn describe<'e>(self, sql: SqlStr) -> BoxFuture<'e, Result<Describe<Postgres>>>
    where
        'p: 'e,
    {
        self.pool.describe(sql)
    }
}
