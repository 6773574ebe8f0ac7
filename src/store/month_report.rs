//! A month's report. Each figure is read where the portfolio, the spend and the budgets read theirs.

use sqlx::{AssertSqlSafe, Row, postgres::PgRow};
use time::Date;

use super::{
    Result, Store,
    audit::Snapshot,
    budgets, choice,
    conversion::Conversion,
    portfolio::{self, Booked, Group},
    spend::{Books, equivalents},
};
use crate::domain::{
    budget::{Budget, Taken},
    money::Money,
    month_report::{Commitment, MonthFigures},
    rental::month_of,
    spend::{Gap, Span},
};

const MAX_NOTICES: usize = 5_000;

pub struct MonthReport {
    pub month: Span,
    pub figures: MonthFigures,
    /// Those with a day in the month, each as it stands today for its whole period.
    pub budgets: Vec<(Budget, Taken)>,
    /// The renewals that are to be decided from today on, the earliest first.
    pub notices: Vec<Booked>,
    /// How many rentals of the month have a row without a price, which is in no committed sum.
    pub unpriced: i64,
    pub gaps: Vec<Gap>,
}

impl MonthReport {
    /// Of the month that has this day.
    pub async fn read(store: &Store, conversion: Conversion<'_>, day: Date) -> Result<Self> {
        let last = day.replace_day(day.month().length(day.year())).unwrap_or(day);
        let month = Span { first: month_of(day), last };
        let snapshot = Snapshot::now(store).await?;
        let spend = Books::at(&snapshot).await?.report(month).await?;
        let equivalents = equivalents::history(store, snapshot.seq).await?;
        let commitments = commitments(store, conversion, month.first).await?;
        let mut budgets = budgets::taken(store).await?;
        budgets.retain(|(budget, _)| budget.from <= month.last && month.first <= budget.to);
        Ok(Self {
            month,
            figures: MonthFigures::of(&commitments, &spend, &equivalents.latest().providers),
            budgets,
            notices: portfolio::list(store, Group::Renewing, conversion.today, None, MAX_NOTICES).await?,
            unpriced: unpriced(store, month).await?,
            gaps: spend.gaps,
        })
    }
}

async fn commitments(store: &Store, conversion: Conversion<'_>, month: Date) -> Result<Vec<Commitment>> {
    let sums = sqlx::query(AssertSqlSafe(format!(
        "SELECT team, provider, currency, sum(committed + flexible) AS amount FROM {}
         WHERE month = $1 GROUP BY 1, 2, 3 ORDER BY 1, 2, 3",
        portfolio::converted_spending(conversion)
    )));
    let commitment = |row: PgRow| {
        let sum = Money { amount: row.try_get("amount")?, currency: choice(row.try_get("currency")?)? };
        Ok(Commitment { team: row.try_get("team")?, provider: row.try_get("provider")?, sum })
    };
    Ok(sums.bind(month).try_map(commitment).fetch_all(&store.pool).await?)
}

async fn unpriced(store: &Store, month: Span) -> Result<i64> {
    let count = sqlx::query_scalar(
        "SELECT count(DISTINCT number) FROM approved_rows
         WHERE currency IS NULL AND coalesce(stopped_on, 'infinity') >= $1 AND last_day >= $1 AND first_day <= $2",
    );
    Ok(count.bind(month.first).bind(month.last).fetch_one(&store.pool).await?)
}
