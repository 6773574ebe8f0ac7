//! How each figure was worked out, so that a reviewer can repeat it on a calculator.

use rust_decimal::Decimal;
use serde::{Deserialize, Serialize};

use super::{
    Capacity, CaseCost, Commitment, Comparison, Job, Load, Priced, Spot, Terms, charges,
    checked::checked,
    price::Charges,
    spot, versus,
    words::{self, figure, hours},
};
use crate::domain::{
    evaluation::{Case, Quote, Row},
    text::count,
};

/// A figure, and how it was found.
#[derive(Debug, Clone, PartialEq, Eq, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct Calculation {
    pub what: String,
    pub how: String,
    pub result: String,
}

impl Calculation {
    pub(crate) fn new(what: impl Into<String>, how: impl Into<String>, result: impl Into<String>) -> Self {
        Self { what: what.into(), how: how.into(), result: result.into() }
    }
}

pub(super) fn of(comparison: &Comparison, row: &Row, quote: &Quote, priced: &Priced) -> Vec<Calculation> {
    let terms = &priced.terms;
    let mut lines = Vec::from_iter(conversion(row, quote, terms));
    lines.extend(charges::extras_line(quote, charges::months(row, quote), terms.currency));
    match &terms.capacity {
        Capacity::OnDemand => {}
        Capacity::Spot(spot) => lines.extend(interruptions(spot)),
        Capacity::Committed(block) => {
            lines.extend(committed(row, quote, terms, block).unwrap_or_default());
            lines.extend(break_even(comparison, priced, block));
        }
    }
    for (case, demand) in comparison.demand.given() {
        if let Some(outcome) = priced.cases.get(case) {
            lines.extend(in_case(terms, case, demand, &outcome));
        }
    }
    lines
}

/// How the rate for a GPU-hour was found, if it was not quoted as one.
pub(super) fn conversion(row: &Row, quote: &Quote, terms: &Terms) -> Option<Calculation> {
    let how = match (terms.commitment(), cost_of_the_term(row, quote, terms)) {
        (Some(block), Some(cost)) => format!("{cost} ÷ {} GPU-hours", hours(block.gpu_hours)),
        (None, Some(cost)) if terms.rests_on_its_total() => format!("{cost} ÷ the hours of the base case"),
        _ => return charges::conversion_line(quote, terms.currency),
    };
    Some(Calculation::new("Rate per GPU-hour", how, words::rate(terms.rate, terms.currency)))
}

/// For a quote that prices its whole term, and not the hour.
fn cost_of_the_term(row: &Row, quote: &Quote, terms: &Terms) -> Option<String> {
    if terms.rests_on_its_total() {
        Some(format!("The stated total of {}", quote.total()?))
    } else if charges::is_monthly(quote) {
        charges::monthly_formula(quote, &quote.paid_periods(row)?, terms.currency)
    } else {
        None
    }
}

fn interruptions(spot: &Spot) -> Vec<Calculation> {
    let how = match &spot.job {
        Some(job) => multiplier_formula(job),
        None => format!("1 + your estimate of {}", words::percent(spot.multiplier - Decimal::ONE, 4)),
    };
    let multiplier = Calculation::new("Paid hours for each hour of work", how, figure(spot.multiplier, 4));
    spot.job.as_ref().and_then(reclaims).into_iter().chain([multiplier]).collect()
}

fn reclaims(job: &Job) -> Option<Calculation> {
    let chance = words::percent(job.probability, 4);
    let period = count(job.per.hours(), "hour");
    let how = format!("−ln(1 − {chance}) ÷ {period} × {}", count(job.nodes, "machine"));
    Some(Calculation::new("Reclaims an hour (λ)", how, figure(spot::decimal(job.reclaims_an_hour())?, 6)))
}

fn multiplier_formula(job: &Job) -> String {
    let formula = if job.loses_no_work() {
        "(1 + δ/τ) × (e^(λR) + λδ)"
    } else {
        "e^(λR) × (e^(λ(τ+δ)) − 1) ÷ (λτ)"
    };
    format!(
        "{formula}, with work τ = {}, save δ = {} and restart R = {}, all in hours",
        words::duration(job.interval_minutes),
        words::seconds(job.save_seconds),
        words::duration(job.restart_minutes),
    )
}

fn committed(row: &Row, quote: &Quote, terms: &Terms, block: &Commitment) -> Option<Vec<Calculation>> {
    let unused = terms.price(Load::default())?;
    let mut lines = vec![charges::gpu_hours_line(&quote.paid_periods(row)?)];
    lines.extend(charges::financing_line(quote, unused.gpus, terms.currency));
    let by_the_hour = || format!("{} GPU-hours × {}", hours(block.gpu_hours), words::rate(terms.rate, terms.currency));
    let gpus = cost_of_the_term(row, quote, terms).unwrap_or_else(by_the_hour);
    let how = at_least(format!("{gpus}{}", other_costs(terms, &unused)), terms, &unused);
    lines.push(Calculation::new("Committed cost", how, words::money(unused.total, terms.currency)));
    Some(lines)
}

fn break_even(comparison: &Comparison, priced: &Priced, block: &Commitment) -> Option<Calculation> {
    let utilisation = priced.versus.as_ref()?.break_even?;
    let ranking = comparison.ranking_for(priced.terms.currency);
    let rival = versus::best_rival(comparison, &ranking)?;
    let committed = ranking.convert(priced.terms.committed_cost()?, priced.terms.currency)?;
    let mut cost = words::money(committed, ranking.currency);
    if !rival.slope.fixed.is_zero() {
        cost = format!("({cost} − {} of its other costs)", figure(rival.slope.fixed, 2));
    }
    let name = &comparison.quotes[rival.position].name;
    let rate = words::rate(rival.slope.per_useful_hour, ranking.currency);
    let how = format!("Against {name}: {cost} ÷ {rate} a useful hour ÷ {} GPU-hours", hours(block.gpu_hours));
    Some(Calculation::new("Break-even utilisation", how, words::percent(utilisation, 2)))
}

fn in_case(terms: &Terms, case: Case, demand: Decimal, outcome: &CaseCost) -> Vec<Calculation> {
    let total = words::money(outcome.total, terms.currency);
    let mut lines = Vec::from_iter(overflow(terms, case, demand, outcome));
    lines.extend(
        total_formula(terms, case, demand, outcome).map(|how| Calculation::new(format!("{case}, total"), how, &total)),
    );
    if let Some(rate) = outcome.per_useful_hour {
        let how = format!("{total} ÷ {}", count(hours(demand - outcome.shortfall), "useful GPU-hour"));
        lines.push(Calculation::new(format!("{case}, per useful GPU-hour"), how, words::rate(rate, terms.currency)));
    }
    lines
}

fn overflow(terms: &Terms, case: Case, demand: Decimal, outcome: &CaseCost) -> Option<Calculation> {
    let block = terms.commitment().filter(|_| !outcome.overflow.is_zero())?;
    let how = if outcome.overflow == terms.bursts(case) {
        "The burst hours that you gave".into()
    } else {
        let share = words::percent(terms.useful_share, 4);
        format!("{} needed − {} committed × {share} useful", hours(demand), hours(block.gpu_hours))
    };
    Some(Calculation::new(format!("{case}, hours that do not fit"), how, hours(outcome.overflow)))
}

fn total_formula(terms: &Terms, case: Case, demand: Decimal, outcome: &CaseCost) -> Option<String> {
    let charges = terms.price(terms.load(demand, terms.bursts(case))?)?;
    let running = |useful: Decimal, rate: Decimal| {
        let share = words::percent(terms.useful_share, 4);
        let lost = if terms.useful_share == Decimal::ONE { String::new() } else { format!(" ÷ {share} useful") };
        format!("{}{lost} × {}", words::gpu_hours(useful), words::rate(rate, terms.currency))
    };
    let Some(block) = terms.commitment() else {
        let multiplier = terms.spot().map(|spot| format!(" × {}", figure(spot.multiplier, 6))).unwrap_or_default();
        let sum = format!("{}{multiplier}{}", running(demand, terms.rate), other_costs(terms, &charges));
        return Some(at_least(sum, terms, &charges));
    };
    Some(match block.overflow_rate {
        _ if outcome.overflow.is_zero() => {
            let unused = (checked(block.gpu_hours) - checked(demand) / terms.useful_share).get()?;
            format!("The committed cost, with {} unused", words::in_hours(unused))
        }
        Some(rate) => {
            let sum = format!("{} + {}", words::money(block.cost, terms.currency), running(outcome.overflow, rate));
            at_least(sum, terms, &charges)
        }
        None => "The committed cost. With no rate for bursts, the rest is not served".into(),
    })
}

fn other_costs(terms: &Terms, charges: &Charges) -> String {
    let parts = [(terms.extras, "other costs"), (charges.financing, "financing")];
    let given = parts.into_iter().filter(|(amount, _)| !amount.is_zero());
    given.map(|(amount, what)| format!(" + {} {what}", figure(amount, 2))).collect()
}

/// Says so where the stated total or the prepayment counts in place of the sum.
fn at_least(sum: String, terms: &Terms, charges: &Charges) -> String {
    if charges.total.round_dp(2) == charges.sum.round_dp(2) {
        return sum;
    }
    let floor =
        if charges.stated == Some(charges.total) { "The stated total for these hours" } else { "The prepayment" };
    format!("{floor}, since {sum} is only {}", words::money(charges.sum, terms.currency))
}
