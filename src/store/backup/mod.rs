//! Reading every table from one snapshot, and filling an empty database in one transaction.

mod catalog;
mod restoration;

use futures_util::Stream;
use sqlx::{AssertSqlSafe, Connection, PgConnection, Postgres, Transaction};

pub use self::{
    catalog::{Migration, Sequence, Table},
    restoration::Restoration,
};

/// Limits that an operator has set for the app's short statements would cut a large table off.
const NO_TIME_LIMITS: &str = "SET LOCAL statement_timeout = 0; SET LOCAL idle_in_transaction_session_timeout = 0";

/// The database at one moment. It keeps no writer waiting, and migrates nothing.
pub struct Dump<'c> {
    tx: Transaction<'c, Postgres>,
    pub migrations: Vec<Migration>,
    pub tables: Vec<Table>,
    pub sequences: Vec<Sequence>,
}

impl<'c> Dump<'c> {
    pub async fn take(connection: &'c mut PgConnection) -> sqlx::Result<Self> {
        let mut tx = connection.begin_with("BEGIN ISOLATION LEVEL REPEATABLE READ READ ONLY").await?;
        sqlx::raw_sql(NO_TIME_LIMITS).execute(&mut *tx).await?;
        let tables = catalog::tables(&mut tx).await?;
        // Holds off a migration: a table that it had rewritten would look empty from here.
        for table in &tables {
            let lock = format!("LOCK {} IN ACCESS SHARE MODE", catalog::quoted(&table.name));
            sqlx::raw_sql(AssertSqlSafe(lock)).execute(&mut *tx).await?;
        }
        let migrations = catalog::migrations(&mut tx).await?;
        let sequences = catalog::sequences(&mut tx).await?;
        Ok(Self { tx, migrations, tables, sequences })
    }

    /// One line of `COPY`'s text for each row.
    pub async fn rows(&mut self, table: &Table) -> sqlx::Result<impl Stream<Item = sqlx::Result<impl AsRef<[u8]>>>> {
        self.tx.copy_out_raw(&format!("COPY {} TO STDOUT", table.with_columns())).await
    }
}
