//! Reads a long result a megabyte at a time, and leaves the transaction free for other statements in between.

use sqlx::{AssertSqlSafe, PgConnection, Postgres, postgres::PgArguments, postgres::PgRow, query::Query};

use crate::store::{Result, columns::bytes_in};

const BYTES: usize = 1 << 20;
const MAX_ROWS: usize = 1_000;

/// A transaction has one at a time. It does not see what is written after it was opened.
pub struct Cursor {
    rows: usize,
}

impl Cursor {
    /// To be given its parameters, and then to [`Self::open`].
    pub fn query(select: &str) -> Query<'static, Postgres, PgArguments> {
        sqlx::query(AssertSqlSafe(format!("DECLARE erasing NO SCROLL CURSOR FOR {select}"))).persistent(false)
    }

    pub async fn open(tx: &mut PgConnection, query: Query<'_, Postgres, PgArguments>) -> Result<Self> {
        // Otherwise Postgres plans for the first rows, and walks a whole index for a few records.
        sqlx::raw_sql("SET LOCAL cursor_tuple_fraction = 1").execute(&mut *tx).await?;
        query.execute(tx).await?;
        Ok(Self { rows: 4 })
    }

    /// It closes after the last rows.
    pub async fn next(&mut self, tx: &mut PgConnection) -> Result<Option<Vec<PgRow>>> {
        let rows =
            sqlx::raw_sql(AssertSqlSafe(format!("FETCH {} FROM erasing", self.rows))).fetch_all(&mut *tx).await?;
        if rows.is_empty() {
            sqlx::raw_sql("CLOSE erasing").execute(tx).await?;
            return Ok(None);
        }
        let bytes: usize = rows.iter().map(bytes_in).sum();
        self.rows = (rows.len() * BYTES / bytes.max(1)).clamp(1, MAX_ROWS.min(4 * self.rows));
        Ok(Some(rows))
    }
}
