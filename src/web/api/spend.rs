//! Billed spend held against the approvals: of a period, and of one evaluation.

use axum::Json;
use rust_decimal::Decimal;
use serde::{Deserialize, Serialize};
use time::Date;
use utoipa::{IntoParams, ToSchema};

use super::{
    openapi::{Endpoint, Operation},
    request::{Query, Target, from_text},
};
use crate::{
    domain::{
        access::Permission::Read,
        money::Money,
        spend::{Basis, FlagKind, Gap, Group, Pace, RECORD_TAG, Reason, Report, Span, Total, record_tag},
        validation::ValidationErrors,
    },
    store::{audit::Snapshot, spend::Books},
    web::{Result, Viewer},
};

pub fn endpoints() -> Vec<Endpoint> {
    vec![
        Operation::get("/api/v1/spend", Read, "readSpend", "Read the spend of a period")
            .about("`covered` and `uncovered` add up to the GPU lines of the bills, exactly.")
            .query::<Period>()
            .answers::<Spend>(200)
            .by(of_period),
        Operation::get("/api/v1/evaluations/{id}/spend", Read, "readEvaluationSpend", "Read its tag and its spend")
            .answers::<EvaluationSpend>(200)
            .by(of_evaluation),
    ]
}

/// Money in one currency, not rounded.
#[derive(Serialize, ToSchema)]
pub struct Cost {
    currency: String,
    amount: Decimal,
}

impl Cost {
    pub fn of(money: Money) -> Self {
        Self { currency: money.currency.to_string(), amount: money.amount.normalize() }
    }
}

/// Days whose spend is unknown.
#[derive(Serialize, ToSchema)]
struct NoBill {
    provider: String,
    /// Empty if it is the provider as a whole.
    account: String,
    from: Date,
    to: Date,
    /// The rental, at a provider that sends invoices.
    #[serde(skip_serializing_if = "Option::is_none")]
    number: Option<String>,
}

fn no_bill(gaps: &[Gap]) -> Vec<NoBill> {
    let runs = gaps.iter().flat_map(|gap| gap.days.iter().map(move |days| (gap, days)));
    let run = |(gap, days): (&Gap, &Span)| NoBill {
        provider: gap.provider.clone(),
        account: gap.account.clone(),
        from: days.first,
        to: days.last,
        number: gap.rental.map(|number| number.to_string()),
    };
    runs.map(run).collect()
}

#[derive(Deserialize, IntoParams)]
#[serde(deny_unknown_fields)]
struct Period {
    /// The first day, in UTC as bills count. If not given, that of the first bill.
    #[serde(default, deserialize_with = "from_text")]
    from: Option<Date>,
    /// The last day, which counts too.
    #[serde(default, deserialize_with = "from_text")]
    to: Option<Date>,
    /// Leaves out whatever was entered after the end of that day.
    #[serde(default, deserialize_with = "from_text")]
    as_of: Option<Date>,
}

/// The GPU spend of a period.
#[derive(Serialize, ToSchema)]
struct Spend {
    /// In the order of the currency codes. Empty if nothing was billed: see `no_bill`.
    totals: Vec<SpendTotal>,
    /// What is uncovered comes first, the largest first.
    lines: Vec<SpendLine>,
    no_bill: Vec<NoBill>,
    /// Only once there is a home currency.
    #[serde(skip_serializing_if = "Option::is_none")]
    home: Option<HomeSpend>,
}

/// The totals in the home currency, each day at its own rate, rounded to its smallest coin.
#[derive(Serialize, ToSchema)]
struct HomeSpend {
    currency: String,
    covered: Decimal,
    uncovered: Decimal,
    /// What these figures leave out for want of an exchange rate.
    without_rate: Vec<Cost>,
}

impl HomeSpend {
    fn of(report: &Report) -> Option<Self> {
        let home = report.home_currency()?;
        let (at_home, apart): (Vec<_>, Vec<_>) =
            report.totals_at_home().into_iter().partition(|it| it.currency == home);
        let total = at_home.first().copied().unwrap_or(Total::nothing(home));
        Some(Self {
            currency: home.to_string(),
            covered: total.covered_money().amount.normalize(),
            uncovered: total.uncovered_money().amount.normalize(),
            without_rate: apart.iter().map(|total| Cost::of(total.billed())).collect(),
        })
    }
}

/// The sums of one currency.
#[derive(Serialize, ToSchema)]
struct SpendTotal {
    currency: String,
    covered: Decimal,
    uncovered: Decimal,
    /// The part of `uncovered` whose reason is `already_signed`. Left out if there is none.
    #[serde(skip_serializing_if = "Option::is_none")]
    signed: Option<Decimal>,
}

/// Machines of one kind in one account, on the days that have the same owner and reason.
#[derive(Serialize, ToSchema)]
struct SpendLine {
    provider: String,
    account: String,
    description: String,
    commitment: String,
    /// Of the evaluation that it belongs to.
    number: Option<String>,
    /// Null if it is covered.
    reason: Option<Reason>,
    from: Date,
    to: Date,
    cost: Cost,
    used_gpu_hours: Decimal,
    idle_gpu_hours: Decimal,
    /// Whether it is covered by an approval with an unpriced row, which limits the hours and not the cost.
    covered_by_hours_only: bool,
    /// Whether a bill gave no hours for some of it. The hours above are then only those that are known.
    hours_unknown: bool,
}

impl SpendLine {
    fn of(group: &Group) -> Self {
        let thing = group.thing.clone();
        Self {
            provider: thing.provider,
            account: thing.account,
            description: thing.description,
            commitment: thing.commitment,
            number: group.record.map(|number| number.to_string()),
            reason: group.reason,
            from: group.days.first,
            to: group.days.last,
            cost: Cost::of(group.cost()),
            used_gpu_hours: group.sums.used_hours.normalize(),
            idle_gpu_hours: group.sums.idle_hours.normalize(),
            covered_by_hours_only: group.is_by_hours_only,
            hours_unknown: group.has_unknown_hours,
        }
    }
}

async fn of_period(viewer: Viewer, Query(Period { from, to, as_of }): Query<Period>) -> Result<Json<Spend>> {
    let period = Span::between(from, to);
    if period.last < period.first {
        return Err(ValidationErrors::at("to", "The last day is before the first. Swap them").into());
    }
    let mut snapshot = Snapshot::now(viewer.store()).await?;
    if let Some(day) = as_of {
        snapshot = snapshot.as_of(day.min(viewer.today())).await?;
    }
    let report = Books::at(&snapshot).await?.report(period).await?;
    let totals = report.totals().into_iter();
    let totals = totals.map(|it| SpendTotal {
        currency: it.currency.to_string(),
        covered: it.covered,
        uncovered: it.uncovered,
        signed: Some(it.signed).filter(|signed| !signed.is_zero()),
    });
    let covered = report.groups().filter(|group| group.reason.is_none());
    let lines = report.uncovered().into_iter().chain(covered).map(SpendLine::of).collect();
    Ok(Json(Spend { totals: totals.collect(), lines, no_bill: no_bill(&report.gaps), home: HomeSpend::of(&report) }))
}

/// What the bills charge to one evaluation.
#[derive(Serialize, ToSchema)]
struct EvaluationSpend {
    /// The tag to set on its machines.
    tag_key: String,
    tag_value: String,
    /// One for each currency. Empty until it is approved and has a line on a bill.
    billed: Vec<BilledPace>,
    /// The last day that `billed` speaks for.
    through: Option<Date>,
    /// What no approval covers.
    uncovered: Vec<Cost>,
    flags: Vec<SpendFlag>,
    no_bill: Vec<NoBill>,
}

/// The spend in one currency, against the amount.
#[derive(Serialize, ToSchema)]
struct BilledPace {
    currency: String,
    spent: Decimal,
    /// Null if a row is unpriced, or nothing was approved in this currency.
    approved: Option<Decimal>,
    /// Where the present pace ends. Null once the rental has stopped.
    pace_ends_at: Option<Decimal>,
}

/// A sign that a running rental is off its plan.
#[derive(Serialize, ToSchema)]
struct SpendFlag {
    kind: FlagKind,
    message: String,
}

async fn of_evaluation(viewer: Viewer, Target(number): Target) -> Result<Json<EvaluationSpend>> {
    let record = viewer.record(number).await?;
    let spend = Books::now(viewer.store()).await?.of_record(&record).await?;
    let progress = spend.progress.iter().find(|progress| progress.basis == Basis::Bills);
    let pace = |pace: &Pace| BilledPace {
        currency: pace.spent.currency.to_string(),
        spent: pace.spent.amount.normalize(),
        approved: pace.amount.map(|money| money.amount.normalize()),
        pace_ends_at: pace.end.map(|money| money.amount.normalize()),
    };
    let today = record.today(&viewer.context());
    let flags = spend.flags.iter().filter(|flag| flag.from <= today && flag.kind.is_off_plan());
    Ok(Json(EvaluationSpend {
        tag_key: RECORD_TAG.into(),
        tag_value: record_tag(number),
        billed: progress.iter().flat_map(|progress| &progress.paces).map(pace).collect(),
        through: progress.map(|progress| progress.through),
        uncovered: spend.uncovered.each().map(Cost::of).collect(),
        flags: flags.map(|flag| SpendFlag { kind: flag.kind, message: flag.summary.clone() }).collect(),
        no_bill: no_bill(&spend.gaps),
    }))
}
