//! The pool of connections, which lets one request run its statements on one connection.
//!
//! sqlx pings each connection that it takes back, so a connection for each statement doubles the round trips.

use std::{cell::Cell, future::poll_fn, ops::Deref, pin::pin};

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

tokio::task_local! {
    /// The connection of the request's last statement, until its next one.
    static KEPT: Cell<Option<PoolConnection<Postgres>>>;
}

/// Runs the work's statements on one connection, for as long as they follow each other at once.
///
/// The connection goes back whenever the work waits for anything else, such as its turn, a sender or a transaction.
/// So those who wait can never use up the pool.
pub async fn on_one_connection<T>(work: impl Future<Output = T>) -> T {
    let mut work = pin!(work);
    let releasing = poll_fn(|context| {
        let progress = work.as_mut().poll(context);
        drop(KEPT.with(Cell::take));
        progress
    });
    KEPT.scope(Cell::new(None), releasing).await
}

#[derive(Debug, Clone)]
pub(super) struct Pool(pub PgPool);

impl Deref for Pool {
    type Target = PgPool;

    fn deref(&self) -> &PgPool {
        &self.0
    }
}

impl Pool {
    async fn take(&self) -> Result<PoolConnection<Postgres>> {
        match KEPT.try_with(Cell::take) {
            Ok(Some(kept)) => Ok(kept),
            _ => self.0.acquire().await,
        }
    }
}

/// Outside a request it goes back to the pool at once.
fn keep(connection: PoolConnection<Postgres>) {
    let _ = KEPT.try_with(|kept| kept.set(Some(connection)));
}

impl<'p> Executor<'p> for &'p Pool {
    type Database = Postgres;

    fn fetch_many<'e, 'q: 'e, E>(self, query: E) -> BoxStream<'e, Result<Either<PgQueryResult, PgRow>>>
    where
        'p: 'e,
        E: 'q + Execute<'q, Postgres>,
    {
        // Exports and other long work take their rows one at a time.
        if KEPT.try_with(|_| ()).is_err() {
            return self.0.fetch_many(query);
        }
        let all = async move {
            let mut connection = self.take().await?;
            let rows: Vec<_> = connection.fetch_many(query).try_collect().await?;
            keep(connection);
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
            let mut connection = self.take().await?;
            let row = connection.fetch_optional(query).await?;
            keep(connection);
            Ok(row)
        };
        one.boxed()
    }

    fn prepare_with<'e>(self, sql: SqlStr, parameters: &'e [PgTypeInfo]) -> BoxFuture<'e, Result<PgStatement>>
    where
        'p: 'e,
    {
        self.0.prepare_with(sql, parameters)
    }

    fn describe<'e>(self, sql: SqlStr) -> BoxFuture<'e, Result<Describe<Postgres>>>
    where
        'p: 'e,
    {
        self.0.describe(sql)
    }
}
