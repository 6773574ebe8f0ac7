//! The approved money of the rentals that are running or coming, by team or by provider.

use rust_decimal::Decimal;
use sqlx::{AssertSqlSafe, Row, postgres::PgRow};

use crate::{
    domain::{choice::choices, money::Money, record::Number},
    store::{
        Result, Store, choice,
        conversion::Conversion,
        portfolio::{PART, Part},
    },
};

choices! {
    /// Each key is a column of `approved_rows`.
    Axis {
        Team = "team", "Team";
        Provider = "provider", "Provider";
    }
}

pub struct Share {
    /// Empty for the rentals that name none.
    pub name: String,
    pub rentals: i64,
    pub amount: Money,
}

/// The priced rows that are not stopped, with what has a rate in the home currency.
fn open_rows(conversion: Conversion<'_>) -> String {
    format!(
        "(SELECT number, team, provider, {} AS currency, {} AS amount FROM approved_rows {}
          WHERE coalesce(stopped_on, 'infinity') = 'infinity' AND currency IS NOT NULL) open_rows",
        conversion.currency(),
        conversion.amount("amount"),
        conversion.joins(),
    )
}

/// By currency, and then the largest first. Names that differ only in their capitals are one.
pub async fn by(store: &Store, conversion: Conversion<'_>, axis: Axis) -> Result<Vec<Share>> {
    let column = axis.key();
    let shares = sqlx::query(AssertSqlSafe(format!(
        "SELECT min({column}) AS name, count(DISTINCT number) AS rentals, currency, sum(amount) AS amount
         FROM {} GROUP BY lower({column}), currency ORDER BY currency, amount DESC, name",
        open_rows(conversion)
    )));
    let share =
        |row: PgRow| Ok(Share { name: row.try_get("name")?, rentals: row.try_get("rentals")?, amount: money(&row)? });
    Ok(shares.try_map(share).fetch_all(&store.pool).await?)
}

/// A page of the records behind one share.
pub async fn records(
    store: &Store,
    conversion: Conversion<'_>,
    axis: Axis,
    name: &str,
    currency: &str,
    after: Option<Number>,
    most: usize,
) -> Result<Vec<Part<Money>>> {
    let records = sqlx::query(AssertSqlSafe(format!(
        "SELECT page.*, {PART} FROM (
             SELECT number, currency, sum(amount) AS amount FROM {}
             WHERE lower({}) = lower($1) AND currency = $2 AND number > $3
             GROUP BY number, currency ORDER BY number LIMIT $4
         ) page JOIN evaluations USING (number) ORDER BY number",
        open_rows(conversion),
        axis.key()
    )));
    let records = records.bind(name).bind(currency).bind(after.map_or(0, |number| number.0)).bind(most as i64);
    Ok(records.try_map(|row: PgRow| Part::read(&row, money(&row)?)).fetch_all(&store.pool).await?)
}

fn money(row: &PgRow) -> sqlx::Result<Money> {
    Ok(Money { amount: row.try_get::<Decimal, _>("amount")?, currency: choice(row.try_get("currency")?)? })
}
