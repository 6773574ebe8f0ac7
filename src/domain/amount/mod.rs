//! The money that a version commits: one sum for each currency, over the chosen quotes of all rows.
//!
//! Everything that shows or tests money reads an [`Amount`]. `docs/cost.md` has the formulas. Approvals store it and
//! are never rewritten, so its members keep their names and their order, and a new one needs a default.

mod caution;
mod price;

use std::fmt;

use serde::{Deserialize, Serialize};
use time::Date;

pub use self::{
    caution::{Saving, cautions, cheaper_quote},
    price::{Price, PriceBasis, cost_all_day},
};
use super::{
    cost::{self, FieldProblem, words},
    evaluation::{Evaluation, Id, Row},
    field::Part,
    money::{Costs, Money},
};

#[derive(Debug, Clone, Default, PartialEq, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct Amount {
    /// One for each row, in order.
    pub rows: Vec<RowAmount>,
}

#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct RowAmount {
    pub id: Id,
    /// One for each chosen quote.
    pub quotes: Vec<QuoteAmount>,
}

#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct QuoteAmount {
    pub id: Id,
    /// As the comparison calls it.
    pub name: String,
    pub pricing: Pricing,
}

#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case", deny_unknown_fields)]
pub enum Pricing {
    Priced(Price),
    /// What the quote lacks, or has wrong.
    Unpriced(FieldProblem),
    /// Its only price is a total that was stated for less than the row now needs.
    Outgrown(FieldProblem),
}

impl Amount {
    pub fn of(evaluation: &Evaluation) -> Self {
        Self { rows: evaluation.rows.iter().map(RowAmount::of).collect() }
    }

    /// An amendment cannot stretch a total that was stated for the approved version over more work.
    pub fn of_amendment(evaluation: &Evaluation, approved: &Evaluation, approved_amount: &Self) -> Self {
        let row_amount = |row: &Row| match approved.row(&row.id) {
            Some(before) => RowAmount::of_amendment(row, before, approved_amount.row(&row.id)),
            None => RowAmount::of(row),
        };
        Self { rows: evaluation.rows.iter().map(row_amount).collect() }
    }

    pub fn row(&self, id: &Id) -> Option<&RowAmount> {
        self.rows.iter().find(|row| row.id == *id)
    }

    /// In the order of the currency codes. With an unpriced row, the deal costs at least this.
    pub fn sums(&self) -> Vec<Money> {
        by_currency(self.prices().map(|price| price.total))
    }

    /// The part of the sums that is paid in advance.
    pub fn prepayments(&self) -> Vec<Money> {
        by_currency(self.prices().filter_map(Price::prepayment))
    }

    /// Positions, counted from zero.
    pub fn unpriced_rows(&self) -> Vec<usize> {
        self.rows.iter().enumerate().filter(|(_, row)| !row.is_priced()).map(|(position, _)| position).collect()
    }

    pub fn is_priced(&self) -> bool {
        !self.rows.is_empty() && self.rows.iter().all(RowAmount::is_priced)
    }

    fn prices(&self) -> impl Iterator<Item = &Price> {
        self.rows.iter().flat_map(RowAmount::prices)
    }
}

/// `EUR 1,488.00 and USD 10.00`, `At least USD 10.00` or `Unpriced`.
impl fmt::Display for Amount {
    fn fmt(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        out.write_str(&format_sums(&self.sums(), self.is_priced()))
    }
}

/// An amount in words. What is unpriced never reads as zero.
pub(crate) fn format_sums(sums: &[Money], is_priced: bool) -> String {
    let list = words::list(sums.iter().map(Money::to_string));
    if is_priced {
        list
    } else if sums.iter().all(|sum| sum.amount.is_zero()) {
        "Unpriced".into()
    } else {
        format!("At least {list}")
    }
}

impl RowAmount {
    pub fn of(row: &Row) -> Self {
        let chosen = row.quotes.iter().enumerate().filter(|(_, quote)| quote.chosen);
        let quotes = chosen.map(|(position, quote)| QuoteAmount {
            id: quote.id.clone(),
            name: cost::quote_name(row, position),
            pricing: Price::of(row, quote).map_or_else(Pricing::Unpriced, Pricing::Priced),
        });
        Self { id: row.id.clone(), quotes: quotes.collect() }
    }

    /// A total was stated for a certain amount of work, and says nothing about more. One that was outgrown at the
    /// approval stays so until it is quoted again.
    ///
    /// `before` is the row as approved, and `approved` the amount that it had then.
    pub fn of_amendment(row: &Row, before: &Row, approved: Option<&Self>) -> Self {
        let mut amount = Self::of(row);
        let mut approved_quotes = approved.into_iter().flat_map(|approved| &approved.quotes);
        let was_outgrown = approved_quotes.any(|quote| matches!(quote.pricing, Pricing::Outgrown(_)));
        if !was_outgrown && !has_grown(row, before) {
            return amount;
        }
        for (quote, priced) in row.chosen_quotes().zip(&mut amount.quotes) {
            let rests_on_total = priced.price().is_some_and(|price| price.basis == PriceBasis::StatedTotal);
            if rests_on_total && before.has_total_of(quote) {
                let message =
                    "The row has grown since this total was quoted. Give the new total and its date, or a rate";
                priced.pricing = Pricing::Outgrown(FieldProblem::in_quote(row, quote, "amount", message));
            }
        }
        amount
    }

    pub fn is_priced(&self) -> bool {
        !self.quotes.is_empty() && self.quotes.iter().all(|quote| quote.price().is_some())
    }

    pub fn sums(&self) -> Vec<Money> {
        by_currency(self.prices().map(|price| price.total))
    }

    /// The row's amount as one figure, if it is priced and in one currency.
    pub fn single(&self) -> Option<Money> {
        match self.sums()[..] {
            [sum] if self.is_priced() => Some(sum),
            _ => None,
        }
    }

    /// What is paid in advance, if that is in one currency.
    pub fn prepayment(&self) -> Option<Money> {
        match by_currency(self.prices().filter_map(Price::prepayment))[..] {
            [sum] => Some(sum),
            _ => None,
        }
    }

    /// Why the row is unpriced, at the field that would mend it.
    pub fn problem(&self) -> Option<FieldProblem> {
        if self.quotes.is_empty() {
            let address = Part::Row(self.id.clone()).at("quotes");
            return Some(FieldProblem { address, message: "No quote is chosen".into() });
        }
        self.quotes.iter().find_map(QuoteAmount::problem).cloned()
    }

    fn prices(&self) -> impl Iterator<Item = &Price> {
        self.quotes.iter().filter_map(QuoteAmount::price)
    }
}

impl fmt::Display for RowAmount {
    fn fmt(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        out.write_str(&format_sums(&self.sums(), self.is_priced()))
    }
}

impl QuoteAmount {
    pub fn price(&self) -> Option<&Price> {
        match &self.pricing {
            Pricing::Priced(price) => Some(price),
            Pricing::Unpriced(_) | Pricing::Outgrown(_) => None,
        }
    }

    pub fn problem(&self) -> Option<&FieldProblem> {
        match &self.pricing {
            Pricing::Priced(_) => None,
            Pricing::Unpriced(problem) | Pricing::Outgrown(problem) => Some(problem),
        }
    }
}

/// An amount without its working, as events, lists and the policy carry it.
#[derive(Debug, Clone, Default, PartialEq, Eq, Serialize, Deserialize)]
pub struct AmountSummary {
    /// In the order of the currency codes.
    pub sums: Vec<Money>,
    /// Positions, counted from zero.
    pub unpriced_rows: Vec<usize>,
    /// The days that the money is for: from the first of any row to the last of any.
    pub first_day: Option<Date>,
    pub last_day: Option<Date>,
}

impl AmountSummary {
    pub fn of(amount: &Amount, evaluation: &Evaluation) -> Self {
        let (first_day, last_day) = evaluation.window();
        Self { sums: amount.sums(), unpriced_rows: amount.unpriced_rows(), first_day, last_day }
    }

    pub fn is_priced(&self) -> bool {
        !self.sums.is_empty() && self.unpriced_rows.is_empty()
    }

    /// The whole amount as one figure, if every row is priced and all in one currency.
    pub fn single(&self) -> Option<Money> {
        match self.sums[..] {
            [sum] if self.is_priced() => Some(sum),
            _ => None,
        }
    }
}

impl fmt::Display for AmountSummary {
    fn fmt(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        out.write_str(&format_sums(&self.sums, self.is_priced()))
    }
}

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

fn by_currency(amounts: impl Iterator<Item = Money>) -> Vec<Money> {
    Costs::from_iter(amounts).to_vec()
}
