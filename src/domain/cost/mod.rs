//! What each quote costs per useful GPU-hour. `docs/cost.md` has the formulas and their limits.
//!
//! A quote is checked (`bad_values`), read into its `terms`, priced for each case (`price`), and set against the
//! others of its row (`comparison`). Only then is anything put into words.

mod advice;
mod answer;
mod assessment;
mod bad_values;
mod caution;
pub(crate) mod charges;
pub(crate) mod checked;
mod comparison;
mod exchange;
mod facts;
mod missing;
mod notes;
mod price;
pub mod sizing;
mod spot;
mod terms;
mod versus;
pub(crate) mod words;
mod working;

pub use self::{
    advice::{Advice, Fit, benchmark},
    answer::REMEDIES,
    assessment::{Assessment, Snapshot, UnreadableSnapshot},
    bad_values::{FieldProblem, in_demand as bad_values_in_demand, in_quote as bad_values_in_quote},
    comparison::{ComparedQuote, Comparison, Priced, QuoteStatus, quote_name},
    exchange::{Exchange, Ranking},
    price::{CaseCost, Charges, CostParts, Load},
    spot::{Job, Spot, float},
    terms::{Capacity, Commitment, Lack, Terms},
    working::Calculation,
};
use super::evaluation::Row;

/// The bad values in a row's demand and quotes. They keep a quote out of the comparison.
pub fn bad_values(row: &Row) -> Vec<FieldProblem> {
    let of_quotes = row.quotes.iter().flat_map(|quote| match comparison::status_of(row, quote) {
        QuoteStatus::Faulty(problems) => problems,
        _ => Vec::new(),
    });
    bad_values::in_demand(row).into_iter().chain(of_quotes).collect()
}

#[cfg(test)]
mod tests;
