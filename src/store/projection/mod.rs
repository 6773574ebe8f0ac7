//! All derived data: what lists, Home, the portfolio and search read, in place of replaying the history.
//!
//! Each table is described once, in [`tables`], as a function of a record or of an event. The write path, `verify`
//! and `rebuild` all go by those descriptions.

mod rebuild;
mod rows;
mod table;
mod tables;

use sqlx::PgConnection;

pub use self::rebuild::{Progress, Rebuilt, rebuild, upgrade};
pub(super) use self::rows::{Rows, find_stray};

/// Raise this whenever a table or `RecordState` would come out differently from the same history.
pub const VERSION: i32 = 6;

pub(super) fn table_names() -> impl Iterator<Item = &'static str> {
    tables::TABLES.iter().map(|table| table.name)
}

/// The version that wrote this database's derived data. It is 0 for a schema from before versions were kept.
pub async fn stored_version(connection: &mut PgConnection) -> sqlx::Result<i32> {
    let is_kept = sqlx::query_scalar("SELECT to_regclass('projection') IS NOT NULL");
    if !is_kept.fetch_one(&mut *connection).await? {
        return Ok(0);
    }
    sqlx::query_scalar("SELECT version FROM projection").fetch_one(connection).await
}
