//! The money of a period, for its page and for a month's report: committed, billed, and held against the budgets.

use sqlx::AssertSqlSafe;

use super::{
    EARLIEST, Result, Store, budgets,
    conversion::Conversion,
    portfolio::{self, Booked, Group},
    spend::Books,
};
use crate::domain::{
    budget::{Budget, Taken},
    money::Money,
    month_report::{Commitment, MonthFigures},
    rental::month_of,
    spend::{Report, Span},
};

const MAX_NOTICES: usize = 5_000;

pub struct MonthReport {
    pub month: Span,
    pub figures: MonthFigures,
    /// Those with a day in the period, each as it stands today for its whole period.
    pub budgets: Vec<(Budget, Taken)>,
    /// The renewals that are to be decided from today on, the earliest first.
    pub notices: Vec<Booked>,
    /// How many rentals of the period have a row without a price, which is in no committed sum.
    pub unpriced: i64,
    pub commitments: Vec<Commitment>,
    /// What the committed sums in the home currency were converted from.
    pub converted: Vec<Money>,
    pub spend: Report,
    /// From the first day of any bill to the last, within the period or not.
    pub billed_days: Option<Span>,
}

impl MonthReport {
    pub async fn read(store: &Store, conversion: Conversion<'_>, month: Span) -> Result<Self> {
        let mut books = Books::now(store).await?;
        let spend = books.report(month).await?;
        let days = Span { first: month.first.max(EARLIEST), ..month };
        let months = Span { first: month_of(days.first), ..days };
        let commitments = commitments(store, conversion, months).await?;
        let mut converted = Vec::new();
        if conversion.home.is_some() {
            converted = portfolio::converted_from(store, conversion, months).await?;
        }
        let mut budgets = budgets::taken(store).await?;
        budgets.retain(|(budget, _)| budget.meets(month.first, month.last));
        Ok(Self {
            month,
            figures: MonthFigures::of(&commitments, &spend, &books.equivalents.latest().providers),
            budgets,
            notices: portfolio::list(store, Group::Renewing, conversion.today, None, MAX_NOTICES).await?,
            unpriced: unpriced(store, days).await?,
            billed_days: books.ledger.bills_in_force().map(|bill| bill.days).reduce(Span::spanning),
            commitments,
            converted,
            spend,
        })
    }
}

async fn commitments(store: &Store, conversion: Conversion<'_>, months: Span) -> Result<Vec<Commitment>> {
    let sums = sqlx::query_as(AssertSqlSafe(format!(
        "SELECT team, provider, currency, month, sum(committed + flexible) AS amount FROM {}
         WHERE month BETWEEN $1 AND $2 GROUP BY 1, 2, 3, 4 ORDER BY 1, 2, 3, 4",
        portfolio::converted_spending(conversion)
    )));
    Ok(sums.bind(months.first).bind(months.last).fetch_all(store).await?)
}

async fn unpriced(store: &Store, month: Span) -> Result<i64> {
    let count = sqlx::query_scalar(
        "SELECT count(DISTINCT number) FROM approved_rows
         WHERE currency IS NULL AND coalesce(stopped_on, 'infinity') >= $1 AND last_day >= $1 AND first_day <= $2",
    );
    Ok(count.bind(month.first).bind(month.last).fetch_one(store).await?)
}
