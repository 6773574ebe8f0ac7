//! All SQL, one file a subject.

pub mod accounts;
mod after;
pub mod asks;
pub mod audit;
pub(crate) mod backup;
pub mod bills;
pub mod budgets;
pub(crate) mod calendar;
mod columns;
pub mod conversion;
pub mod duties;
mod equivalents;
pub mod erasure;
pub mod evidence;
pub(crate) mod forms;
pub(crate) mod health;
pub(crate) mod identities;
pub(crate) mod imports;
pub(crate) mod ledger;
pub(crate) mod links;
pub(crate) mod listing;
mod locks;
pub mod log;
pub(crate) mod month_report;
pub(crate) mod noes;
pub(crate) mod notify;
pub mod organisation;
mod pool;
pub(crate) mod portfolio;
pub mod projection;
pub(crate) mod providers;
pub(crate) mod recent;
pub mod records;
pub(crate) mod references;
mod remembered;
pub(crate) mod renewals;
mod replay;
pub(crate) mod requests;
mod schema;
pub mod sessions;
pub mod spend;
pub mod spool;
pub mod throttle;
pub mod tokens;
pub mod writer;

use std::{sync::Arc, time::Duration};

use sqlx::{
    Postgres,
    postgres::{PgConnectOptions, PgPoolOptions},
};
use time::{Date, OffsetDateTime, macros::date};

pub use self::after::After;
use self::pool::Pool;
use crate::{
    clock::Clock,
    domain::{record::Refusal, validation::ValidationErrors},
};

const CONNECTIONS: u32 = 20;
const WAIT_FOR_CONNECTION: Duration = Duration::from_secs(5);

/// Stands for an open beginning, since Postgres knows no year as early as the first that a date can have.
const EARLIEST: Date = date!(0001 - 01 - 01);

/// Writers wait for a lock and must then see what its holder committed, which a stricter isolation would refuse.
/// No statement here runs long enough to earn back the time that compiling it takes.
const SESSION_SETTINGS: &str = "SET default_transaction_isolation = 'read committed'; SET jit = off";

pub type Transaction = sqlx::Transaction<'static, Postgres>;
pub type Result<T, E = Error> = std::result::Result<T, E>;

#[derive(Debug, thiserror::Error)]
pub enum Error {
    #[error(transparent)]
    Refused(#[from] Refusal),
    #[error("there is no such record")]
    NotFound,
    #[error(transparent)]
    Database(#[from] sqlx::Error),
    #[error("the temporary folder cannot be used")]
    Spool(#[source] std::io::Error),
}

impl Error {
    /// Whether the database answered, with something that rentgate never writes.
    pub fn is_unreadable(&self) -> bool {
        matches!(self, Self::Database(sqlx::Error::Decode(_) | sqlx::Error::ColumnDecode { .. }))
    }
}

impl From<ValidationErrors> for Error {
    fn from(errors: ValidationErrors) -> Self {
        Self::Refused(errors.into())
    }
}

impl From<serde_json::Error> for Error {
    fn from(error: serde_json::Error) -> Self {
        sqlx::Error::decode(error).into()
    }
}

#[derive(Debug, Clone)]
pub struct Store {
    pool: Pool,
    clock: Clock,
    ledger: ledger::Newest,
    histories: spend::histories::Replayed,
    permits: spend::permits::AskedAbout,
    budgets: Arc<budgets::Memory>,
}

impl Store {
    /// Connects, and brings the schema and the derived data up to date.
    pub async fn connect(options: PgConnectOptions) -> anyhow::Result<Self> {
        let pool = PgPoolOptions::new()
            .max_connections(CONNECTIONS)
            .acquire_timeout(WAIT_FOR_CONNECTION)
            // A ping before every statement would double the round trips; only a connection that has rested gets one.
            .test_before_acquire(false)
            .before_acquire(|connection, about| {
                Box::pin(async move {
                    Ok(about.idle_for < Duration::from_millis(50) || sqlx::Connection::ping(connection).await.is_ok())
                })
            })
            // Otherwise each connection would keep buffers the size of the largest record that it has ever carried.
            .after_release(|connection, _| {
                sqlx::Connection::shrink_buffers(connection);
                Box::pin(async { Ok(true) })
            })
            .after_connect(|connection, _| {
                Box::pin(async { sqlx::Executor::execute(connection, SESSION_SETTINGS).await.map(drop) })
            })
            .connect_lazy_with(options);
        schema::migrate(&pool).await?;
        schema::upgrade_derived_data(&pool).await?;
        Ok(Self {
            pool: Pool::new(pool),
            clock: Clock::default(),
            ledger: Default::default(),
            histories: Default::default(),
            permits: Default::default(),
            budgets: Arc::default(),
        })
    }

    pub fn clock(&self) -> &Clock {
        &self.clock
    }

    pub fn now(&self) -> OffsetDateTime {
        self.clock.now()
    }

    pub async fn begin(&self) -> Result<Transaction> {
        Ok(self.pool.begin().await?)
    }

    /// Works out all derived data again from the history.
    pub async fn rebuild(&self, report: impl FnMut(projection::Progress)) -> Result<projection::Rebuilt> {
        projection::rebuild(&mut *self.pool.acquire().await?, report).await
    }

    pub async fn close(&self) {
        self.pool.close().await;
    }

    /// Deletes the sessions, set-up links, uploads, sign-in attempts, request keys and messages that have run out.
    /// An account's one link stays, to show that its invitation has expired.
    pub async fn sweep(&self) -> Result<()> {
        sqlx::query(
            "WITH sessions AS (DELETE FROM sessions WHERE expires_at < $1),
                  links AS (DELETE FROM links WHERE expires_at < $1 AND account_id IS NULL),
                  uploads AS (DELETE FROM uploads WHERE expires_at < $1),
                  attempts AS (DELETE FROM sign_in_attempts WHERE expires_at < $1)
             DELETE FROM requests WHERE expires_at < $1",
        )
        .bind(self.now())
        .execute(self)
        .await?;
        notify::outbox::sweep(self).await
    }
}
