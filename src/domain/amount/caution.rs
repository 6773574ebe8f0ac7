//! What looks wrong about the money. A caution is shown and stored, but blocks nothing and needs no tick.

use rust_decimal::Decimal;
use time::Date;

use super::{Price, PriceBasis};
use crate::domain::{
    calendar::format_date,
    cost::{self, Comparison, FieldProblem, words},
    evaluation::{Case, Evaluation, Quote, Row},
    field::{Part, Section},
    money::Money,
    wording::{Asked, is_answer},
};

/// A stated total may be this share of what its rate gives, as providers round it.
const LEAST_STATED_SHARE: Decimal = Decimal::from_parts(99, 0, 0, false, 2);
const MAX_RATE_RATIO: Decimal = Decimal::from_parts(4, 0, 0, false, 0);
/// How near the ratio of two rates must come to the size of a node to look like a wrong unit.
const NEAR_A_NODE: Decimal = Decimal::from_parts(15, 0, 0, false, 2);

pub fn cautions(evaluation: &Evaluation, today: Date) -> Vec<FieldProblem> {
    let mut cautions = Vec::new();
    for row in &evaluation.rows {
        cautions.extend(two_chosen(row));
        cautions.extend(unlike_rates(row, today));
        for (position, quote) in row.quotes.iter().enumerate().filter(|(_, quote)| quote.chosen) {
            cautions.extend(low_total(row, position));
            cautions.extend(free(row, position));
            cautions.extend(dearer_choice(row, position, today));
            cautions.extend(undated_deposit(row, quote));
        }
        cautions.extend(silent_on_renewal(row));
        cautions.extend(notice_outside_the_term(row));
    }
    cautions
}

/// How much less another quote of the row would cost.
#[derive(Debug, Clone, PartialEq)]
pub struct Saving {
    pub position: usize,
    pub name: String,
    pub amount: Money,
}

/// The valid quote, not chosen, that would save most in the base case against the one at this position.
pub fn cheaper_quote(row: &Row, position: usize, today: Date) -> Option<Saving> {
    if row.quotes.len() < 2 {
        return None;
    }
    let comparison = Comparison::figures(&row.with_expected_demand(), today);
    let rivals = comparison.priced().filter(|&(at, rival, _)| !rival.chosen && !comparison.falls_short(at, Case::Base));
    let savings = rivals.filter_map(|(at, rival, _)| {
        let amount = comparison.gap(position, at, Case::Base).filter(|gap| gap.amount > Decimal::ZERO)?;
        Some(Saving { position: at, name: rival.name.clone(), amount })
    });
    savings.max_by_key(|saving| saving.amount.amount)
}

fn dearer_choice(row: &Row, position: usize, today: Date) -> Option<FieldProblem> {
    if is_answer(&row.quotes[position].why_chosen, Asked::Forecast) {
        return None;
    }
    let doubt = match cheaper_quote(row, position, today) {
        Some(Saving { name, amount, .. }) => format!("{name} costs {amount} less in the base case"),
        None => format!("{} may cost less. It needs an exchange rate", unranked_rival(row, position, today)?),
    };
    let message = format!("{} is chosen with no reason given, though {doubt}.", cost::quote_name(row, position));
    Some(FieldProblem::in_quote(row, &row.quotes[position], "why_chosen", message))
}

/// The name of a valid quote that only its currency keeps from being set against the one at this position.
fn unranked_rival(row: &Row, position: usize, today: Date) -> Option<String> {
    row.quotes.iter().find(|quote| quote.currency != row.quotes[position].currency)?;
    let comparison = Comparison::figures(&row.with_expected_demand(), today);
    let ours = comparison.total(position, Case::Base)?;
    let is_unranked = |at| comparison.total(at, Case::Base).is_some_and(|theirs| theirs.currency != ours.currency);
    let (_, rival, _) = comparison.priced().find(|&(at, rival, _)| !rival.chosen && is_unranked(at))?;
    Some(rival.name.clone())
}

fn two_chosen(row: &Row) -> Option<FieldProblem> {
    let chosen = row.chosen_quotes().count();
    (chosen > 1).then(|| FieldProblem {
        address: Part::Row(row.id.clone()).at("quotes"),
        message: format!("{chosen} quotes are chosen for one row, and the amount counts each of them."),
    })
}

fn low_total(row: &Row, position: usize) -> Option<FieldProblem> {
    let quote = &row.quotes[position];
    let stated = quote.total()?;
    let price = Price::of(row, quote).ok().filter(|price| price.basis == PriceBasis::Rate)?;
    let (name, by_rate) = (cost::quote_name(row, position), words::money(price.gpu_cost, stated.currency));
    let message = format!("{name} states a total of {stated}, but its rate gives {by_rate}, which is what counts.");
    (stated.amount < price.gpu_cost * LEAST_STATED_SHARE).then(|| FieldProblem::in_quote(row, quote, "amount", message))
}

/// Credits can make GPUs free, but a zero is more often typed for a price that is not known yet.
fn free(row: &Row, position: usize) -> Option<FieldProblem> {
    let quote = &row.quotes[position];
    let price = Price::of(row, quote).ok().filter(|price| price.total.amount.is_zero())?;
    let key = if price.basis == PriceBasis::Rate { "rate" } else { "amount" };
    let message =
        format!("{} is priced at zero, so an approval covers no bill for it.", cost::quote_name(row, position));
    Some(FieldProblem::in_quote(row, quote, key, message))
}

/// The first pair of rates in one currency that are too far apart for the same unit.
fn unlike_rates(row: &Row, today: Date) -> Option<FieldProblem> {
    let valid = row.quotes.iter().enumerate().filter(|(_, quote)| quote.chosen || quote.expired_on(today).is_none());
    let rates: Vec<_> = valid.filter_map(|(at, quote)| Some((at, quote.hourly_rate()?, quote.currency?))).collect();
    let node_sizes = || row.quotes.iter().filter_map(|quote| quote.gpus_per_node).filter(|&gpus| gpus > 1);
    let mut pairs = rates.iter().flat_map(|high| rates.iter().map(move |low| (high, low)));
    pairs.find_map(|(&(high, high_rate, currency), &(low, low_rate, low_currency))| {
        let ratio = high_rate.checked_div(low_rate)?;
        let is_near = |gpus: Decimal| ratio.saturating_sub(gpus).abs() <= gpus * NEAR_A_NODE;
        let is_odd = ratio > MAX_RATE_RATIO || node_sizes().map(Decimal::from).any(is_near);
        (is_odd && currency == low_currency).then(|| {
            let dearer = format!("{} costs {}", cost::quote_name(row, high), words::rate(high_rate, currency));
            let cheaper = format!("{} {}", cost::quote_name(row, low), words::rate(low_rate, currency));
            let message =
                format!("{dearer} a GPU-hour and {cheaper}. Check that neither rate is for a whole node or a month.");
            FieldProblem::in_quote(row, &row.quotes[high], "rate_per", message)
        })
    })
}

/// Without its day, a deposit becomes nobody's duty.
fn undated_deposit(row: &Row, quote: &Quote) -> Option<FieldProblem> {
    let is_undated = quote.prepayment.is_required() && quote.prepayment.due.is_none();
    let message = "Part of the price is paid up front, but nothing says by which day.";
    is_undated.then(|| FieldProblem::in_quote(row, quote, "prepayment.due", message))
}

fn silent_on_renewal(row: &Row) -> Option<FieldProblem> {
    (row.needs_checklist() && row.supply.renews.is_none() && !row.supply.has_notice()).then(|| FieldProblem {
        address: Part::Section(row.id.clone(), Section::Supply).at("notice_by"),
        message: "Nothing says whether this reservation renews by itself, or by when to give notice.".into(),
    })
}

/// The reminders would come after the contract has renewed.
fn notice_outside_the_term(row: &Row) -> Option<FieldProblem> {
    let notice = row.notice_day()?;
    let when = match (row.hours.window_start, row.hours.window_end) {
        (Some(first_day), _) if notice < first_day => "before the rental begins",
        (_, Some(last_day)) if notice > last_day => "after the rental ends",
        _ => return None,
    };
    let key = if row.supply.notice_by == Some(notice) { "notice_by" } else { "notice_days" };
    Some(FieldProblem {
        address: Part::Section(row.id.clone(), Section::Supply).at(key),
        message: format!("The last day to give notice is {}, which is {when}.", format_date(notice)),
    })
}
