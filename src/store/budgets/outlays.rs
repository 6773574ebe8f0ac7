//! Reading what each rental commits.

use futures_util::TryStreamExt;
use sqlx::{FromRow, PgExecutor, Row, postgres::PgRow};
use time::Date;

use crate::{
    domain::{budget::Outlay, home_currency::KeptRates, record::Number},
    store::Result,
};

#[derive(FromRow)]
pub struct Rental {
    pub number: Number,
    #[sqlx(json)]
    pub outlay: Outlay,
    #[sqlx(json)]
    pub rates: KeptRates,
    pub is_only_signed: bool,
}

/// One for each number. A record that is no rental, or is none any longer, commits nothing.
pub async fn of_records(executor: impl PgExecutor<'_>, numbers: &[Number]) -> Result<Vec<(Number, Option<Rental>)>> {
    let rows = sqlx::query(
        "SELECT number, outlay, rates, is_only_signed
         FROM (SELECT DISTINCT unnest($1::bigint[]) AS number) wanted LEFT JOIN outlays USING (number)",
    );
    let read = |row: PgRow| {
        let is_rental = row.try_get::<Option<bool>, _>("is_only_signed")?.is_some();
        Ok((row.try_get("number")?, is_rental.then(|| Rental::from_row(&row)).transpose()?))
    };
    Ok(rows.bind(numbers).try_map(read).fetch_all(executor).await?)
}

/// Hands over the rentals with a day in this period, and those with these numbers, one at a time.
pub async fn each_between(
    executor: impl PgExecutor<'_>,
    first: Date,
    last: Date,
    numbers: &[Number],
    mut take: impl FnMut(Rental),
) -> Result<()> {
    let rentals = sqlx::query_as(
        "SELECT number, outlay, rates, is_only_signed FROM outlays
         WHERE last_day >= $1 AND first_day <= $2 OR number IN (SELECT unnest($3::bigint[]))",
    );
    let mut rentals = rentals.bind(first).bind(last).bind(numbers).fetch(executor);
    while let Some(rental) = rentals.try_next().await? {
        take(rental);
    }
    Ok(())
}

/// Whose a billed line is depends on rentals' days and on references. Most changes are to drafts, and touch neither.
pub async fn can_move_billed_lines(executor: impl PgExecutor<'_>, numbers: &[Number]) -> Result<bool> {
    let can = sqlx::query_scalar(
        "SELECT EXISTS (SELECT FROM outlays WHERE number = ANY ($1))
             OR EXISTS (SELECT FROM reference_tags own JOIN reference_tags other USING (tag)
                        JOIN outlays ON outlays.number = other.number WHERE own.number = ANY ($1))",
    );
    Ok(can.bind(numbers).fetch_one(executor).await?)
}

/// The keys of the teams that have ever had a rental.
pub async fn teams(executor: impl PgExecutor<'_>) -> Result<Vec<String>> {
    Ok(sqlx::query_scalar("SELECT DISTINCT team_key FROM outlays").fetch_all(executor).await?)
}
