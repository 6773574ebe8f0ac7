//! Which evaluation renews which rental.

use sqlx::{Row, postgres::PgRow};

use super::{Result, Store, choice};
use crate::domain::record::{Number, Record, ReviewState};

/// The latest few, without those that were withdrawn.
pub async fn of(store: &Store, rental: &Record) -> Result<Vec<(Number, ReviewState)>> {
    let renewals = sqlx::query(
        "SELECT number, state FROM renewals JOIN evaluations ON number = renewal
         WHERE rental = $1 AND state <> 'withdrawn' ORDER BY renewal DESC LIMIT 5",
    );
    let line = |row: PgRow| Ok((Number(row.try_get("number")?), choice(row.try_get("state")?)?));
    Ok(renewals.bind(rental.number.0).try_map(line).fetch_all(&store.pool).await?)
}
