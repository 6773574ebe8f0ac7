//! The price of an hour, why the chosen quote, how far the others are from it, and what it costs if use is low.

use rust_decimal::Decimal;
use time::Date;

use super::Fact;
use crate::domain::{
    amount::{Price, RowAmount},
    cost::{Comparison, charges, words},
    evaluation::{Case, Row},
    money::Money,
    text::{at_most, one_line},
};

const MAX_ALTERNATIVES: usize = 3;
const REASON_LENGTH: usize = 300;

/// A valid quote that was not chosen.
struct Alternative<'a> {
    name: &'a str,
    /// What it costs more than the chosen quote. None if the two cannot be set against each other.
    gap: Option<Money>,
    total: Option<Money>,
    falls_short: bool,
}

pub(super) fn lines(row: &Row, amount: &RowAmount, comparison: &Comparison, day: Date) -> Vec<Fact> {
    let chosen = row.quotes.iter().position(|quote| quote.chosen);
    let alternatives = alternatives(row, chosen, comparison, day);
    let lines = [
        hourly(row, amount).map(|text| Fact::new("A GPU-hour", text)),
        amount.problem().map(|problem| Fact::new("Unpriced", problem.message)),
        chosen.map(|chosen| Fact::new("Why this one", reason(&row.quotes[chosen].why_chosen, &alternatives))),
        list(&alternatives).map(|list| Fact::new(if chosen.is_some() { "Instead" } else { "On offer" }, list)),
        chosen.and_then(|chosen| low_case(row, chosen, comparison)).map(|text| Fact::new("If use is low", text)),
    ];
    lines.into_iter().flatten().collect()
}

/// What one GPU-hour costs: by the rate, and with all other costs where that is more.
fn hourly(row: &Row, amount: &RowAmount) -> Option<String> {
    let quote = row.only_chosen_quote()?;
    let price = amount.quotes.first()?.price()?;
    let booked = quote.committed_periods(row);
    let hours = booked.map(|periods| charges::gpu_hours(&periods)).or(charges::hours_to_pay_for(row, quote))?;
    let each = |cost: Decimal| Some(words::round_rate(cost.checked_div(hours)?, price.total.currency));
    let (for_the_gpus, in_all) = (each(price.gpu_cost)?, each(price.total.amount.checked_sub(price.bursts)?)?);
    Some(if in_all == for_the_gpus { in_all } else { format!("{for_the_gpus}, or {in_all} with all its costs") })
}

/// The cheapest in the base case first.
fn alternatives<'a>(row: &Row, chosen: Option<usize>, comparison: &'a Comparison, day: Date) -> Vec<Alternative<'a>> {
    let others = row.quotes.iter().zip(&comparison.quotes).enumerate();
    let others = others.filter(|(_, (quote, _))| !quote.chosen && quote.expired_on(day).is_none());
    let mut alternatives: Vec<_> = others
        .map(|(position, (quote, compared))| Alternative {
            name: &compared.name,
            gap: chosen.and_then(|chosen| comparison.gap(position, chosen, Case::Base)),
            total: Price::of(row, quote).ok().map(|price| price.total),
            falls_short: comparison.falls_short(position, Case::Base),
        })
        .collect();
    alternatives.sort_by_key(|other| (other.falls_short, other.gap.map_or(Decimal::MAX, |gap| gap.amount)));
    alternatives
}

fn reason(given: &str, alternatives: &[Alternative<'_>]) -> String {
    let is_no_cheaper =
        |other: &Alternative<'_>| other.falls_short || other.gap.is_some_and(|gap| gap.amount >= Decimal::ZERO);
    match one_line(given, REASON_LENGTH) {
        given if !given.is_empty() => given,
        _ if alternatives.is_empty() => "There is no other valid quote".into(),
        _ if alternatives.iter().all(is_no_cheaper) => "No other quote does the work for less".into(),
        _ => "No reason is given".into(),
    }
}

fn list(alternatives: &[Alternative<'_>]) -> Option<String> {
    let describe = |other: &Alternative<'_>| {
        let price = match (other.gap, other.total) {
            (Some(gap), Some(total)) if total.currency != gap.currency => {
                format!("{}, converted from {}", format_gap(gap), total.currency)
            }
            (Some(gap), _) => format_gap(gap),
            (None, Some(total)) => words::round_money(total),
            (None, None) => "unpriced".into(),
        };
        format!("{}: {price}{}", other.name, if other.falls_short { ", but too few hours" } else { "" })
    };
    let lines = at_most(MAX_ALTERNATIVES, alternatives.iter().map(describe).collect(), "and ");
    (!lines.is_empty()).then(|| lines.join(";\n"))
}

fn low_case(row: &Row, chosen: usize, comparison: &Comparison) -> Option<String> {
    let is_commitment = row.quotes[chosen].is_commitment_in(row);
    let Some((hours, low)) = comparison.demand.low.zip(comparison.outcome(chosen, Case::Low)) else {
        return is_commitment.then(|| "The commitment is paid for, used or not. No low case is worked out".into());
    };
    let currency = comparison.quotes[chosen].priced()?.terms.currency;
    let cost = match low.spend.idle.checked_div(low.total) {
        Some(idle) if is_commitment => format!("{} of the money pays for idle hours", words::percent(idle, 0)),
        _ => format!("it costs {}", words::round_money(Money { amount: low.total, currency })),
    };
    let cheaper = cheaper_when_low(chosen, comparison).map(|words| format!(". {words}")).unwrap_or_default();
    Some(format!("At {}, {cost}{cheaper}", words::gpu_hours(hours)))
}

fn cheaper_when_low(chosen: usize, comparison: &Comparison) -> Option<String> {
    let cheapest = comparison.cheapest.low?;
    let gap = comparison.gap(cheapest, chosen, Case::Low).filter(|gap| gap.amount < Decimal::ZERO)?;
    Some(format!("{} then costs {}", comparison.quotes[cheapest].name, format_gap(gap)))
}

fn format_gap(gap: Money) -> String {
    let size = words::round_money(Money { amount: gap.amount.abs(), ..gap });
    match gap.amount.cmp(&Decimal::ZERO) {
        std::cmp::Ordering::Less => format!("{size} less"),
        std::cmp::Ordering::Equal => "the same".into(),
        std::cmp::Ordering::Greater => format!("{size} more"),
    }
}
