//! All approved and signed rentals together: what runs, what ends, what it costs and where the data is.

use sqlx::{AssertSqlSafe, FromRow};
use time::Date;

use super::{After, Result, Store, conversion::Conversion};
use crate::domain::{
    amount::AmountSummary,
    choice::choices,
    money::{Currency, Money},
    record::Number,
    rental::{CopyStatus, RENEWAL_NOTICE, Spending},
    spend::Span,
};

// `$1` is now and `$2` the organisation's today. Only a record with a time zone of its own has the instants.
const HAS_BEGUN: &str = "coalesce(starts_at <= $1, first_day <= $2)";
const HAS_ENDED: &str = "coalesce(ends_at <= $1, last_day < $2)";

choices! {
    /// The sets of rows that the portfolio counts and lists.
    Group {
        Live = "live", "Running and coming", "Approved and signed rows that have not been stopped";
        Running = "running", "Running now", "The first day has come, and nobody has confirmed a stop";
        Coming = "coming", "Coming", "Approved or signed, with the first day still ahead";
        Ending = "ending", "Ending within 30 days", "With those that are past their last day and not yet stopped";
        Renewing = "renewing", "Renewals to decide", "The notice date, or the end of a reservation, is within 90 days";
        Outside = "outside", "Data held by providers", "A provider holds a copy of the data until a check shows that it is gone";
        Signed = "signed", "Signed, not approved", "Contracts that were marked as already signed, and have not passed the gate";
        Unpriced = "unpriced", "Without a price", "No chosen quote says what they come to, so the sums leave them out";
    }
}

impl Group {
    /// Its condition, where `$1` is now and `$2` today, and the date that it is sorted by.
    fn sql(self) -> (String, &'static str) {
        match self {
            Self::Live => ("NOT stopped".into(), "first_day"),
            Self::Running => (format!("NOT stopped AND {HAS_BEGUN}"), "last_day"),
            Self::Coming => (format!("NOT stopped AND NOT {HAS_BEGUN}"), "first_day"),
            Self::Ending => ("NOT stopped AND last_day <= $2 + 30".into(), "last_day"),
            Self::Renewing => (format!("renew_by <= $2 + {}", RENEWAL_NOTICE.whole_days()), "renew_by"),
            Self::Outside => (format!("copy IS NOT NULL AND {HAS_BEGUN}"), "check_due"),
            Self::Signed => ("NOT stopped AND is_signed".into(), "first_day"),
            Self::Unpriced => ("NOT stopped AND NOT priced".into(), "first_day"),
        }
    }
}

/// How many rows each group has, in the order of [`Group::ALL`].
pub async fn counts(store: &Store, today: Date) -> Result<Vec<i64>> {
    let counts: Vec<_> = Group::ALL.iter().map(|group| format!("count(*) FILTER (WHERE {})", group.sql().0)).collect();
    let counts = sqlx::query_scalar(AssertSqlSafe(format!("SELECT ARRAY[{}] FROM bookings", counts.join(", "))));
    Ok(counts.bind(store.now()).bind(today).fetch_one(store).await?)
}

#[derive(Debug, Clone, FromRow)]
pub struct Booked {
    pub number: Number,
    pub title: String,
    pub row_number: i32,
    pub description: String,
    pub provider: String,
    pub committed: bool,
    pub is_signed: bool,
    pub first_day: Date,
    pub last_day: Date,
    pub has_begun: bool,
    /// Past its last day, with no stop confirmed.
    pub overruns: bool,
    pub data: String,
    pub copy: Option<CopyStatus>,
    /// The date that its group is sorted by.
    pub day: Date,
}

/// A page of a group.
pub async fn list(
    store: &Store,
    group: Group,
    today: Date,
    after: Option<After<i32>>,
    most: usize,
) -> Result<Vec<Booked>> {
    let (condition, day) = group.sql();
    let sql = format!(
        "SELECT page.*, title
         FROM (SELECT *, {day} AS day, {HAS_BEGUN} AS has_begun, NOT stopped AND {HAS_ENDED} AS overruns FROM bookings
               WHERE {condition} AND ({day}, number, row_number) > (coalesce($3, '-infinity'), $4, $5)
               ORDER BY {day}, number, row_number LIMIT {most}) page
         JOIN evaluations USING (number) ORDER BY day, number, row_number"
    );
    let (day, number, row) = after.map_or((None, 0, 0), |After(day, number, row)| (Some(day), number.0, row));
    let page = sqlx::query_as(AssertSqlSafe(sql)).bind(store.now()).bind(today).bind(day).bind(number).bind(row);
    Ok(page.fetch_all(store).await?)
}

/// The table `spending`, with what has a rate in the home currency.
pub(super) fn converted_spending(conversion: Conversion<'_>) -> String {
    format!(
        "(SELECT number, team, provider, month, {} AS currency, {} AS committed, {} AS flexible FROM spending {}) spending",
        conversion.currency(),
        conversion.amount("committed"),
        conversion.amount("flexible"),
        conversion.joins(),
    )
}

/// What the sums in the home currency for these months were converted from.
pub async fn converted_from(store: &Store, conversion: Conversion<'_>, months: Span) -> Result<Vec<Money>> {
    let sums = sqlx::query_as(AssertSqlSafe(format!(
        "SELECT currency, sum(committed + flexible) AS amount FROM spending {}
         WHERE month BETWEEN $1 AND $2 AND currency <> {} GROUP BY 1 ORDER BY 1",
        conversion.joins(),
        conversion.currency(),
    )));
    Ok(sums.bind(months.first).bind(months.last).fetch_all(store).await?)
}

/// A record's part of a sum.
#[derive(FromRow)]
pub struct Spender {
    pub number: Number,
    pub title: String,
    /// Its whole amount, as it was quoted.
    #[sqlx(json)]
    pub whole: AmountSummary,
    #[sqlx(flatten)]
    pub sum: Spending,
}

impl Spender {
    /// The amount as it was quoted, if that was not in this currency.
    pub fn original(&self, shown_in: Currency) -> Option<&AmountSummary> {
        self.whole.sums.iter().any(|sum| sum.currency != shown_in).then_some(&self.whole)
    }
}

/// A page of the records behind one sum: a currency in a month.
pub async fn spenders(
    store: &Store,
    conversion: Conversion<'_>,
    currency: Currency,
    month: Date,
    after: Option<Number>,
    most: usize,
) -> Result<Vec<Spender>> {
    let sums = sqlx::query_as(AssertSqlSafe(format!(
        "SELECT page.*, title, coalesce(approved_amount, deal -> 'amount') AS whole
         FROM (SELECT number, sum(committed) AS committed, sum(flexible) AS flexible FROM {}
               WHERE currency = $1 AND month = $2 AND number > $3
               GROUP BY number ORDER BY number LIMIT $4) page
         JOIN evaluations USING (number) ORDER BY number",
        converted_spending(conversion)
    )));
    let sums = sums.bind(currency.code()).bind(month).bind(after.unwrap_or(Number(0))).bind(most as i64);
    Ok(sums.fetch_all(store).await?)
}
