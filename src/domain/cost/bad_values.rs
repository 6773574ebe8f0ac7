//! Values that cannot be right, each with a message for its field.

use rust_decimal::Decimal;
use serde::{Deserialize, Serialize};

use super::{
    spot::{Job, MAX_MULTIPLIER},
    words,
};
use crate::domain::{
    calendar::format_date,
    evaluation::{Case, Cases, Model, Prepayment, Quote, RateUnit, Row, SpotTerms},
    field::{FieldRef, Part, Section},
    text::count,
};

/// What to write at a field, or to write differently.
#[derive(Debug, Clone, PartialEq, Eq, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct FieldProblem {
    pub address: FieldRef,
    pub message: String,
}

impl FieldProblem {
    pub fn in_quote(row: &Row, quote: &Quote, key: &str, message: impl Into<String>) -> Self {
        Self { address: Part::Quote(row.id.clone(), quote.id.clone()).at(key), message: message.into() }
    }
}

/// The problems of one part, at most one for each field.
pub(super) struct Problems {
    part: Part,
    pub found: Vec<FieldProblem>,
}

impl Problems {
    pub fn of_quote(row: &Row, quote: &Quote) -> Self {
        Self { part: Part::Quote(row.id.clone(), quote.id.clone()), found: Vec::new() }
    }

    pub fn add(&mut self, key: &str, message: impl Into<String>) {
        if self.found.iter().all(|problem| problem.address.key != key) {
            self.found.push(FieldProblem { address: self.part.at(key), message: message.into() });
        }
    }

    pub fn add_if(&mut self, wrong: bool, key: &str, message: &str) {
        if wrong {
            self.add(key, message);
        }
    }

    fn not_negative(&mut self, key: &str, value: Option<Decimal>, what: &str) {
        if value.is_some_and(|value| value < Decimal::ZERO) {
            self.add(key, format!("Give {what} of zero or more"));
        }
    }

    fn positive(&mut self, key: &str, value: Option<Decimal>, what: &str) {
        if value.is_some_and(|value| value <= Decimal::ZERO) {
            self.add(key, format!("Give {what} above zero, or leave this empty"));
        }
    }
}

pub fn in_demand(row: &Row) -> Vec<FieldProblem> {
    let mut problems = Problems { part: Part::Section(row.id.clone(), Section::Demand), found: Vec::new() };
    for (case, hours) in row.demand.given() {
        // The work may well not come at all.
        if case == Case::Low {
            problems.not_negative(case.key(), Some(hours), "a number of hours");
        } else {
            problems.positive(case.key(), Some(hours), "a number of hours");
        }
        let smaller = |&(later, other): &(_, Decimal)| later > case && other < hours && other > Decimal::ZERO;
        if let Some((later, other)) = row.demand.given().find(smaller) {
            let this = case.key();
            let later = later.key();
            let other = words::hours(other);
            problems.add(this, format!("The {this} case cannot be above the {later} case, which is {other}"));
        }
    }
    problems.found
}

/// The row's demand, or none while it has bad values.
pub(super) fn sound_demand(row: &Row) -> Cases {
    if in_demand(row).is_empty() { row.demand } else { Cases::default() }
}

/// The terms of any other way of renting than the quote's are ignored, as the form hides them.
pub fn in_quote(row: &Row, quote: &Quote) -> Vec<FieldProblem> {
    let mut problems = Problems::of_quote(row, quote);
    problems.not_negative("rate", quote.rate, "a price");
    let for_a_node = quote.rate_per.is_some_and(RateUnit::is_for_a_node) || quote.nodes.is_some();
    problems.add_if(for_a_node && quote.gpus_per_node == Some(0), "gpus_per_node", "Give one GPU or more");
    match quote.model_in(row) {
        Some(Model::Reserved | Model::Scheduled) => {
            ramp(&mut problems, quote);
            bursts(&mut problems, quote, sound_demand(row));
            size_and_term(&mut problems, row, quote);
        }
        Some(Model::Spot) => spot(&mut problems, &quote.spot),
        Some(Model::OnDemand) | None => {}
    }
    prepayment(&mut problems, &quote.prepayment);
    problems.not_negative("amount", quote.amount, "a price");
    for (line, extra) in (1..).zip(&quote.extras) {
        for amount in [extra.amount, extra.monthly] {
            problems.not_negative("extras", amount, &format!("line {line} an amount"));
        }
    }
    let no_share = quote.useful_share.is_some_and(|share| share <= Decimal::ZERO || share > Decimal::ONE);
    problems.add_if(no_share, "useful_share", "Give a share above 0% and at most 100%");
    problems.positive("exchange.rate", quote.exchange.rate, "an exchange rate");
    let to_itself = quote.currency.is_some() && quote.exchange.currency == quote.currency;
    problems.add_if(to_itself, "exchange.currency", "This is the quote’s own currency. Give that of the other quotes");
    problems.found
}

fn ramp(problems: &mut Problems, quote: &Quote) {
    let starts: Vec<_> = (1..).zip(&quote.ramp).filter_map(|(line, step)| Some((line, step.from?))).collect();
    for (&(earlier, before), &(line, from)) in starts.iter().zip(starts.iter().skip(1)) {
        if from <= before {
            let (from, before) = (format_date(from), format_date(before));
            let clash = format!("Line {line} starts on {from}, which is not after line {earlier} ({before})");
            problems.add("ramp", format!("{clash}. Put the steps in order of date"));
        }
    }
    let nothing = !quote.ramp.is_empty() && quote.ramp.iter().all(|step| step.gpus == Some(0));
    problems.add_if(nothing, "ramp", "Book at least one GPU");
    if let Some((last, until)) = starts.iter().map(|&(_, from)| from).max().zip(quote.until)
        && until < last
    {
        problems.add("until", format!("Give a day on or after {}, when the last step starts", format_date(last)));
    }
}

/// A quote may give its size and its length in two ways, but never two different ones.
fn size_and_term(problems: &mut Problems, row: &Row, quote: &Quote) {
    for (key, count) in [("gpus", quote.gpus), ("nodes", quote.nodes), ("term_months", quote.term_months)] {
        problems.positive(key, count.map(Decimal::from), "a number");
    }
    let in_nodes = quote.nodes.zip(quote.gpus_per_node).map(|(nodes, gpus)| u64::from(nodes) * u64::from(gpus));
    let in_ramp = quote.ramp.iter().filter_map(|step| step.gpus).max();
    if let Some((stated, other)) = in_nodes.zip(quote.gpus.or(in_ramp))
        && stated != u64::from(other)
    {
        problems.add(
            "nodes",
            format!("These nodes are {}, but the quote also books {other}. Clear one", count(stated, "GPU")),
        );
    }
    if let Some((stated, other)) = quote.gpus.zip(in_ramp)
        && stated != other
    {
        problems.add("gpus", format!("The steps of the quote book up to {}. Clear them or this", count(other, "GPU")));
    }
    problems.add_if(
        in_nodes > Some(u32::MAX.into()),
        "nodes",
        "These are too many GPUs. Check the nodes and their size",
    );
    if quote.term_months.is_some() && quote.first_day(row).is_some() {
        match (quote.end_of_term(row), quote.until) {
            (None, _) => problems.add("term_months", "This term is too long. Give it in months"),
            (Some(end), Some(until)) if end != until => {
                let clash = format!("This term ends on {}, not on {}", format_date(end), format_date(until));
                problems.add("term_months", format!("{clash}. Clear it or the last day that you pay for"));
            }
            _ => {}
        }
    }
}

fn prepayment(problems: &mut Problems, paid: &Prepayment) {
    problems.not_negative("prepayment.amount", paid.amount, "an amount");
    let no_share = paid.share.is_some_and(|share| !(Decimal::ZERO..=Decimal::ONE).contains(&share));
    problems.add_if(no_share, "prepayment.share", "Give a share from 0% to 100%");
    let is_twice = paid.amount.is_some() && paid.share.is_some();
    problems.add_if(is_twice, "prepayment.share", "Give the prepayment as an amount or as a share, not as both");
    problems.not_negative("prepayment.annual_rate", paid.annual_rate, "a yearly rate");
    let is_too_high = paid.annual_rate > Some(Decimal::ONE);
    problems.add_if(is_too_high, "prepayment.annual_rate", "Give a yearly rate of at most 100%");
    problems.not_negative("prepayment.months", paid.months, "a number of months");
}

fn bursts(problems: &mut Problems, quote: &Quote, demand: Cases) {
    problems.not_negative("overflow_rate", quote.overflow_rate, "a price");
    for (case, burst) in quote.burst_hours.given() {
        let key = format!("burst_hours.{}", case.key());
        problems.not_negative(&key, Some(burst), "a number of hours");
        // With every hour a burst and no rate for bursts, nothing would be served at all.
        let serves_nothing = |demand| burst == demand && !burst.is_zero() && quote.overflow_rate.is_none();
        let too_many = |&demand: &Decimal| burst > demand || serves_nothing(demand);
        if let Some(demand) = demand.get(case).filter(too_many).map(words::hours) {
            problems.add(
                &key,
                format!("Bursts are part of the {} case. Give fewer than its {}", case.key(), count(demand, "hour")),
            );
        }
    }
}

fn spot(problems: &mut Problems, spot: &SpotTerms) {
    let most = words::figure(MAX_MULTIPLIER.into(), 0);
    problems.not_negative("spot.recompute_overhead", spot.recompute_overhead, "an estimate");
    if spot.recompute_overhead >= Some(MAX_MULTIPLIER.into()) {
        problems.add("spot.recompute_overhead", format!("The work would take over {most} times as long. Check this"));
    }
    let no_chance = spot.interrupt_probability.is_some_and(|chance| !(Decimal::ZERO..Decimal::ONE).contains(&chance));
    let message = "Give a chance from 0% to below 100%. If a reclaim is all but certain, use a shorter period";
    problems.add_if(no_chance, "spot.interrupt_probability", message);
    problems.add_if(spot.nodes == Some(0), "spot.nodes", "Give one machine or more");
    problems.positive("spot.checkpoint_minutes", spot.checkpoint_minutes, "a number of minutes");
    problems.not_negative("spot.save_seconds", spot.save_seconds, "a number of seconds");
    problems.positive("spot.run_hours", spot.run_hours, "a number of hours");
    problems.not_negative("spot.restart_minutes", spot.restart_minutes, "a number of minutes");
    problems.not_negative("spot.notice_seconds", spot.notice_seconds, "a number of seconds");
    if problems.found.is_empty() && Job::of(spot).is_some_and(|job| job.multiplier().is_none()) {
        let hopeless = format!("On these terms the work would take over {most} times as long, and never finish");
        let advice = "Check the chance and its period, save more often, or use fewer machines";
        problems.add("spot.interrupt_probability", format!("{hopeless}. {advice}"));
    }
}
