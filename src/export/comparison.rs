//! The cost comparison as JSON, for `rentgate cost` and the API alike.

use rust_decimal::Decimal;
use serde::Serialize;
use time::Date;
use utoipa::ToSchema;

use crate::domain::{
    cost::{self, Assessment, ComparedQuote, Priced, UnreadableSnapshot},
    evaluation::{Case, Cases, Evaluation},
    record::Approval,
};

/// Decimals are strings, rounded to six places.
#[derive(Serialize, ToSchema)]
pub struct Comparison {
    /// The day on which the quotes were judged to be valid or expired.
    on: Date,
    /// One for each row, and null for a row without a usable demand.
    rows: Vec<Option<RowCost>>,
}

impl Comparison {
    pub fn of(evaluation: &Evaluation, on: Date) -> Self {
        Self::new(on, evaluation.rows.iter().map(|row| cost::Comparison::of(row, on)))
    }

    /// The figures that an approval of this version stored.
    pub fn as_approved(evaluation: &Evaluation, approval: &Approval) -> Result<Self, UnreadableSnapshot> {
        let rows = evaluation.rows.iter().map(|row| Assessment::read(&approval.comparison, &row.id));
        let rows: Vec<_> = rows.collect::<Result<_, _>>()?;
        Ok(Self::new(approval.on, rows.into_iter().map(|row| row.comparison)))
    }

    fn new(on: Date, rows: impl Iterator<Item = cost::Comparison>) -> Self {
        let has_demand = |row: &cost::Comparison| !row.demand.is_empty() && !row.demand_is_expected;
        Self { on, rows: rows.map(|row| has_demand(&row).then(|| RowCost::of(row))).collect() }
    }
}

/// The quotes of one row, side by side.
#[derive(Serialize, ToSchema)]
struct RowCost {
    /// One for each quote, and null for a quote that is not compared.
    quotes: Vec<Option<QuoteCost>>,
    cheapest: Cheapest,
    /// The currency of the ranking. Null while the quotes have none in common.
    ranked_in: Option<String>,
    /// The outcome in a few sentences, for people.
    answer: String,
    /// What a reviewer should know before approving.
    cautions: Vec<String>,
    not_compared: Vec<NotCompared>,
}

/// The position of the cheapest quote in each case, or null.
#[derive(Serialize, ToSchema)]
struct Cheapest {
    low: Option<usize>,
    base: Option<usize>,
    high: Option<usize>,
}

/// Why a quote is not compared.
#[derive(Serialize, ToSchema)]
struct NotCompared {
    /// Its position in the row.
    quote: usize,
    reasons: Vec<String>,
}

impl RowCost {
    fn of(row: cost::Comparison) -> Self {
        let not_compared = |(quote, compared): (usize, &ComparedQuote)| {
            compared.priced().is_none().then(|| NotCompared { quote, reasons: compared.why_not_compared() })
        };
        let Cases { low, base, high } = row.cheapest;
        Self {
            quotes: row.quotes.iter().map(|compared| compared.priced().map(QuoteCost::of)).collect(),
            cheapest: Cheapest { low, base, high },
            ranked_in: row.ranking.map(|ranking| ranking.currency.to_string()),
            answer: row.answer.join(" "),
            cautions: row.cautions,
            not_compared: row.quotes.iter().enumerate().filter_map(not_compared).collect(),
        }
    }
}

/// What one quote costs. A figure that does not apply to its model is null.
#[derive(Serialize, ToSchema)]
struct QuoteCost {
    currency: String,
    /// For one GPU-hour.
    rate: Decimal,
    /// Reserved and scheduled.
    committed_gpu_hours: Option<Decimal>,
    /// Reserved and scheduled.
    committed_cost: Option<Decimal>,
    /// The share of the committed hours that must be useful to match on demand. Above 1 it can never win.
    break_even_utilization: Option<Decimal>,
    /// The cases in which a commitment costs less than every on-demand quote.
    beats_on_demand: Option<Vec<Case>>,
    /// Spot: the hours paid for each hour of work.
    multiplier: Option<Decimal>,
    low: Option<CaseCost>,
    base: Option<CaseCost>,
    high: Option<CaseCost>,
}

/// What one quote costs at one demand.
#[derive(Serialize, ToSchema)]
struct CaseCost {
    total: Decimal,
    /// Null in a case of no hours.
    per_useful_hour: Option<Decimal>,
    /// Useful GPU-hours that it cannot serve.
    shortfall: Decimal,
}

impl QuoteCost {
    fn of(priced: &Priced) -> Self {
        let figure = |figure: Decimal| figure.round_dp(6).normalize();
        let block = priced.terms.commitment();
        let versus = block.and(priced.versus.as_ref());
        let case = |case| {
            priced.cases.get(case).map(|outcome| CaseCost {
                total: figure(outcome.total),
                per_useful_hour: outcome.per_useful_hour.map(figure),
                shortfall: figure(outcome.shortfall),
            })
        };
        Self {
            currency: priced.terms.currency.to_string(),
            rate: figure(priced.terms.rate),
            committed_gpu_hours: block.map(|block| figure(block.gpu_hours)),
            committed_cost: priced.terms.committed_cost().map(figure),
            break_even_utilization: versus.and_then(|versus| versus.break_even).map(figure),
            beats_on_demand: versus.map(|versus| versus.beats.clone()),
            multiplier: priced.terms.spot().map(|spot| figure(spot.multiplier)),
            low: case(Case::Low),
            base: case(Case::Base),
            high: case(Case::High),
        }
    }
}
