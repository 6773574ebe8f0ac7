//! What a quote still needs before it can be compared.

use super::{
    Lack,
    bad_values::{FieldProblem, Problems},
    charges,
};
use crate::domain::evaluation::{Model, Quote, RateUnit, Row, SpotTerms};

pub(super) fn in_quote(row: &Row, quote: &Quote) -> Vec<FieldProblem> {
    let mut missing = Problems::of_quote(row, quote);
    let model = quote.model_in(row);
    missing.add_if(model.is_none(), "model", "Say which way of renting it is for");
    missing.add_if(quote.rate.or(quote.amount).is_none(), "rate", "Give its rate");
    let for_a_node =
        quote.rate_per.is_some_and(RateUnit::is_for_a_node) && (quote.rate.is_some() || quote.amount.is_none());
    missing.add_if(for_a_node && quote.gpus_per_node.is_none(), Lack::NODE_SIZE.key, Lack::NODE_SIZE.message);
    missing.add_if(quote.currency.is_none(), "currency", "Give its currency");
    missing.add_if(quote.quoted_on.is_none(), "quoted_on", "Give the date of the quote");
    if quote.is_commitment_in(row) {
        commitment(&mut missing, row, quote);
    } else if quote.amount.is_some() && charges::hours_to_pay_for(row, quote).is_none() {
        missing.add("amount", "Give the row’s expected hours, which its total is for");
    }
    if model == Some(Model::Spot) && quote.rate.is_some() && quote.spot.recompute_overhead.is_none() {
        reclaims(&mut missing, &quote.spot);
    }
    if missing.found.is_empty() && charges::extras(quote, charges::months(row, quote)).is_none() {
        missing.add(Lack::MONTHS.key, Lack::MONTHS.message);
    }
    missing.found
}

/// The row supplies the GPUs and the days that the quote does not give.
fn commitment(missing: &mut Problems, row: &Row, quote: &Quote) {
    if let Some(periods) = quote.periods(row) {
        // A rate runs on to the row's last day. What a total would come to by then is anyone's guess.
        let ends_early = quote.rate.is_none() && Some(periods) != quote.paid_periods(row);
        let message = "Its term ends before the row does. Give a rate, or a total for all of it";
        return missing.add_if(ends_early, "amount", message);
    }
    if quote.ramp_steps().next().is_none() {
        let lacks_node_size = quote.nodes.is_some() && quote.stated_gpus().is_none();
        missing.add_if(lacks_node_size, Lack::NODE_SIZE.key, Lack::NODE_SIZE.message);
        let gpus = quote.gpus.or(quote.nodes).or(row.supply.gpus).unwrap_or(0);
        let is_unknown = gpus == 0 || row.hours.window_start.is_none();
        missing.add_if(is_unknown, "ramp", "Say how many GPUs are booked, and from when");
    }
    for (line, step) in (1..).zip(&quote.ramp) {
        if step.from.is_some() != step.gpus.is_some() {
            missing.add("ramp", format!("Give line {line} of the booked GPUs both a day and a number"));
        }
    }
    let last_day = quote.last_day(row).or(row.hours.window_end);
    let last_start = quote.ramp.iter().filter_map(|step| step.from).max().or(row.hours.window_start);
    missing.add_if(last_day.is_none() || last_day < last_start, "until", "Give the last day that you pay for");
}

fn reclaims(missing: &mut Problems, spot: &SpotTerms) {
    if spot.interrupt_probability.is_none() {
        let message = "Estimate how much interruptions lengthen the work, or give the chance of a reclaim";
        return missing.add("spot.recompute_overhead", message);
    }
    let message = "Say whether the chance of a reclaim is for an hour, a day or a month";
    missing.add_if(spot.per.is_none(), "spot.per", message);
    let message = "Give the minutes between saves, or the hours of one run if the job never saves";
    missing.add_if(spot.checkpoint_minutes.or(spot.run_hours).is_none(), "spot.checkpoint_minutes", message);
}
