//! What the figures tell a reviewer that the gate does not.

use rust_decimal::Decimal;

use super::{ComparedQuote, Comparison, Priced, QuoteStatus, checked::checked, words};
use crate::domain::{
    evaluation::{Case, Model, Quote, Row},
    wording::is_written,
};

/// A stated total may be off by a thousandth, as providers round it.
const ROUNDING: Decimal = Decimal::from_parts(1, 0, 0, false, 3);

pub(super) fn of(comparison: &Comparison, row: &Row) -> Vec<String> {
    let mut cautions = Vec::new();
    for (compared, quote) in comparison.quotes.iter().zip(&row.quotes) {
        if compared.chosen {
            let about_it = about_the_choice(comparison, compared, quote).into_iter();
            cautions.extend(about_it.map(|caution| format!("The chosen quote, {}, {caution}.", compared.name)));
        }
        cautions.extend(compared.priced().and_then(|priced| disagreement(&compared.name, quote, priced)));
    }
    cautions
}

fn about_the_choice(comparison: &Comparison, compared: &ComparedQuote, quote: &Quote) -> Vec<String> {
    if matches!(compared.status, QuoteStatus::Faulty(_)) {
        return vec!["has values that cannot be right, so it is not compared".into()];
    }
    let priced = compared.priced();
    let tested = priced.is_some_and(|priced| priced.versus.is_some() && priced.cases.base.is_some());
    let untested = quote.model == Some(Model::Reserved) && !tested;
    let from_a_chance = priced.and_then(|priced| priced.terms.spot()?.job).is_some();
    let sourced = is_written(&quote.spot.source) && quote.spot.as_of.is_some();
    let cautions = [
        priced.and_then(|priced| loss(comparison, priced)),
        untested.then(|| "has not been compared with on demand for a base case".into()),
        (from_a_chance && !sourced).then(|| "rests on a chance of a reclaim that lacks a source or a date".into()),
    ];
    cautions.into_iter().flatten().collect()
}

fn loss(comparison: &Comparison, priced: &Priced) -> Option<String> {
    let outcome = priced.cases.base?;
    let currency = priced.terms.currency;
    if outcome.falls_short() {
        return Some(format!("falls {} short of the base case", words::gpu_hours(outcome.shortfall)));
    }
    priced.versus.as_ref().filter(|versus| !versus.beats.contains(&Case::Base))?;
    let ranking = comparison.ranking_for(currency);
    let on_demand = comparison.on_demand().filter_map(|(_, compared, rival)| {
        Some((ranking.convert(rival.cases.base?.total, rival.terms.currency)?, &compared.name))
    });
    let (theirs, rival) = on_demand.min()?;
    let more = ranking.convert(outcome.total, currency)?.checked_sub(theirs).filter(|more| !more.is_zero())?;
    Some(format!(
        "loses to on demand in the base case: it costs {} more than {rival}",
        words::money(more, ranking.currency)
    ))
}

/// A provider's total may or may not include the extras, so it need only agree with one reading.
fn disagreement(name: &str, quote: &Quote, priced: &Priced) -> Option<String> {
    let stated = quote.amount?;
    let terms = &priced.terms;
    let block = priced.terms.commitment()?;
    let hours = (checked(block.gpu_hours) * terms.rate).get()?;
    let readings = [hours, hours.checked_add(terms.extras)?, block.cost];
    if readings.iter().any(|reading| reading.saturating_sub(stated).abs() <= reading * ROUNDING) {
        return None;
    }
    let money = |amount| words::money(amount, terms.currency);
    let with_extras = if terms.extras.is_zero() {
        String::new()
    } else {
        format!(", or {} with the other costs", money(readings[1]))
    };
    Some(format!(
        "{name} states a total of {}, but its own terms give {} ({} GPU-hours at {}){with_extras}.",
        money(stated),
        money(hours),
        words::hours(block.gpu_hours),
        words::rate(terms.rate, terms.currency),
    ))
}
