//! A total was stated for a certain amount of work, and says nothing about more.

use super::{PriceBasis, Pricing, RowAmount};
use crate::domain::{cost::FieldProblem, evaluation::Row, field::Part};

/// Whether the row asks for more GPUs, days or hours than it did.
fn has_grown(row: &Row, before: &Row) -> bool {
    let gpu_hours = |row: &Row| row.expected_gpu_hours().max(row.demand.base);
    let has_more_hours = match (row.expected_use(), before.expected_use()) {
        (Some((now, unit)), Some((then, same))) if unit == same => now > then,
        (None, _) => false,
        // Without the GPUs, figures in two units cannot be set against each other.
        _ => row.expected_gpu_hours().zip(before.expected_gpu_hours()).is_none_or(|(now, then)| now > then),
    };
    row.supply.gpus > before.supply.gpus
        || row.days() > before.days()
        || has_more_hours
        || gpu_hours(row) > gpu_hours(before)
}

/// A total that was outgrown when `before` was approved stays so until it is quoted again.
pub(super) fn unprice_outgrown(amount: &mut RowAmount, row: &Row, before: &Row, approved: Option<&RowAmount>) {
    let mut approved_quotes = approved.into_iter().flat_map(|approved| &approved.quotes);
    let was_outgrown = approved_quotes.any(|quote| matches!(quote.pricing, Pricing::Outgrown(_)));
    if !was_outgrown && !has_grown(row, before) {
        return;
    }
    for (quote, priced) in row.chosen_quotes().zip(&mut amount.quotes) {
        let rests_on_total = priced.price().is_some_and(|price| price.basis == PriceBasis::StatedTotal);
        if rests_on_total && before.has_total_of(quote) {
            priced.pricing = Pricing::Outgrown(FieldProblem {
                address: Part::Quote(row.id.clone(), quote.id.clone()).at("amount"),
                message: "The row has grown since this total was quoted. Give the new total and its date, or a rate"
                    .into(),
            });
        }
    }
}
