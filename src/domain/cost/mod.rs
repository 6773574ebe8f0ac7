//! What each quote costs per useful GPU-hour. `docs/cost.md` has the formulas and their limits.
//!
//! A quote is checked (`bad_values`), read into its `terms`, priced for each case, and set against the
//! others of its row (`comparison`). Only then is anything put into words.

mod advice;
mod answer;
mod bad_values;
mod benchmark;
mod caution;
pub(crate) mod charges;
pub(crate) mod checked;
mod commitment;
mod comparison;
mod demand;
mod exchange;
mod facts;
mod missing;
mod notes;
pub mod sizing;
mod snapshot;
mod spot;
mod stored;
mod terms;
pub(crate) mod words;
mod working;

use time::Date;

pub(crate) use self::bad_values::for_amount as bad_values_for_amount;
pub use self::{
    advice::{Advice, Fit},
    answer::REMEDIES,
    bad_values::FieldProblem,
    benchmark::benchmark,
    commitment::Commitment,
    comparison::{ComparedQuote, Comparison, Priced, Status, quote_name},
    demand::{demand_in_checklist, demand_in_words, demand_to_offer},
    exchange::{Exchange, Ranking},
    snapshot::Snapshot,
    spot::{Job, Spot, float},
    terms::{Capacity, CaseCost, Spend, Terms},
    working::Line,
};
use super::evaluation::{Evaluation, Id, Row};

/// All that is said about the cost of one row.
#[derive(Debug, Clone, PartialEq)]
pub struct Assessment {
    pub comparison: Comparison,
    pub advice: Advice,
}

impl Assessment {
    pub fn of(evaluation: &Evaluation, row: &Row, today: Date) -> Self {
        Self { comparison: Comparison::of(row, today), advice: Advice::of(evaluation, row) }
    }

    /// As pages show it and approvals store it: a row with no demand is compared at its expected hours.
    pub fn with_expected_demand(evaluation: &Evaluation, row: &Row, today: Date) -> Self {
        let mut assessment = Self::of(evaluation, &row.with_expected_demand(), today);
        assessment.comparison.demand_is_expected = assessment.comparison.demand != row.demand && row.demand.is_empty();
        assessment
    }

    /// One row's part of a [`Snapshot`].
    pub fn read(snapshot: &Snapshot, row: &Id) -> Result<Self, UnreadableSnapshot> {
        serde_json::from_str(snapshot.row(&row.to_string()))
            .map_err(|cause| UnreadableSnapshot { row: row.clone(), cause })
    }
}

/// Approved figures are never worked out again in place of the stored ones, since the model may have changed.
#[derive(Debug, thiserror::Error)]
#[error("the comparison that the approval stored for row {row} cannot be read: {cause}")]
pub struct UnreadableSnapshot {
    row: Id,
    cause: serde_json::Error,
}

/// The bad values in a row's demand and quotes. They keep a quote out of the comparison, and block nothing else.
pub fn bad_values(row: &Row) -> Vec<FieldProblem> {
    let of_quotes = row.quotes.iter().flat_map(|quote| match comparison::price(row, quote) {
        Status::Faulty(problems) => problems,
        _ => Vec::new(),
    });
    bad_values::in_demand(row).into_iter().chain(of_quotes).collect()
}

/// What a reviewer should know before approving. These are no findings of the gate.
pub fn cautions(row: &Row, today: Date) -> Vec<String> {
    caution::of(&Comparison::figures(&row.with_expected_demand(), today), row)
}

/// The answer in a sentence or two, once there is a demand and a quote to price.
pub fn headline(row: &Row, today: Date) -> Option<String> {
    Some(answer::of(&Comparison::figures(row, today)).join(" ")).filter(|headline| !headline.is_empty())
}

impl Snapshot {
    pub fn of(evaluation: &Evaluation, today: Date) -> Self {
        let assessment = |row: &Row| (row.id.to_string(), Assessment::with_expected_demand(evaluation, row, today));
        Self::new(evaluation.rows.iter().map(assessment))
    }
}

#[cfg(test)]
mod tests;
