//! When a rule or a question applies.

use serde::{Deserialize, Serialize};
use time::Date;

use crate::domain::{
    amount::{Amount, AmountSummary},
    budget::Outlay,
    cost::words,
    evaluation::{Evaluation, Model, Row},
    home_currency::{HomeCurrency, KeptRates},
    money::{Currency, Money},
};

#[derive(Debug, Clone, Copy, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Condition {
    Always,
    Above(Money),
    Commitment,
    DataLeaves,
    OverBudget,
}

/// All that a policy looks at in one version. Lists keep it, so that they can apply today's policy.
#[derive(Debug, Clone, Default, PartialEq, Serialize, Deserialize)]
pub struct Deal {
    pub amount: AmountSummary,
    /// The position of the first row whose price is zero.
    pub free_row: Option<usize>,
    pub is_commitment: bool,
    pub data_leaves: bool,
    pub outlay: Outlay,
    /// Those of the approval in force, for an amendment that leaves its amount as it is.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub kept_rates: Option<KeptRates>,
}

/// A deal, and what else decides whether a condition holds for it.
pub(super) struct Circumstances<'a> {
    pub deal: &'a Deal,
    pub home: Option<&'a HomeCurrency>,
    pub day: Date,
    pub over_budget: Option<&'a str>,
}

impl Deal {
    pub fn of(evaluation: &Evaluation, amount: &Amount) -> Self {
        let mut rows = amount.rows.iter();
        Self {
            amount: AmountSummary::of(amount, evaluation),
            free_row: rows.position(|row| row.is_priced() && row.sums().iter().all(|sum| sum.amount.is_zero())),
            is_commitment: evaluation.rows.iter().flat_map(Row::models).any(Model::is_committed),
            data_leaves: evaluation.rows.iter().any(Row::data_leaves),
            outlay: Outlay::of(evaluation, amount, |_| None),
            kept_rates: None,
        }
    }

    /// Why its amount is not to be trusted. It then counts as above every limit.
    fn doubt(&self) -> Option<String> {
        match self.amount.unpriced_rows.first() {
            Some(position) => Some(format!("row {} has no price to hold against the limit", position + 1)),
            None => self.free_row.map(|position| format!("row {} is priced at zero", position + 1)),
        }
    }
}

impl Condition {
    /// Why it holds, if it does. Completes "because …".
    ///
    /// Without a home currency, `has_limit` says which other currencies have a limit of their own in its place.
    pub(super) fn reason(self, now: &Circumstances<'_>, has_limit: impl Fn(Currency) -> bool) -> Option<String> {
        let deal = now.deal;
        match self {
            Self::Always => Some("every deal does".into()),
            Self::Above(limit) => match now.home {
                Some(home) => above_once_converted(deal, limit, home, now.day),
                None => above_by_currency(deal, limit, has_limit),
            },
            Self::Commitment => deal.is_commitment.then(|| "it is a reserved or scheduled deal".into()),
            Self::DataLeaves => deal.data_leaves.then(|| "a copy of the data leaves".into()),
            Self::OverBudget => now.over_budget.map(str::to_owned),
        }
    }

    /// That of its limit.
    pub fn currency(self) -> Option<Currency> {
        match self {
            Self::Above(limit) => Some(limit.currency),
            _ => None,
        }
    }

    /// `above USD 5,000.00`, `when data leaves`.
    pub fn describe(self) -> String {
        match self {
            Self::Always => "for every deal".into(),
            Self::Above(limit) => format!("above {limit}"),
            Self::Commitment => "for reserved and scheduled deals".into(),
            Self::DataLeaves => "when data leaves".into(),
            Self::OverBudget => "when over budget".into(),
        }
    }

    /// The start of a sentence: `A deal above USD 5,000.00`.
    pub fn subject(self) -> String {
        match self {
            Self::Always => "Every deal".into(),
            Self::Above(limit) => format!("A deal above {limit}"),
            Self::Commitment => "A reserved or scheduled deal".into(),
            Self::DataLeaves => "A deal in which data leaves".into(),
            Self::OverBudget => "A deal that is over budget".into(),
        }
    }
}

fn above_by_currency(deal: &Deal, limit: Money, has_limit: impl Fn(Currency) -> bool) -> Option<String> {
    let sums = &deal.amount.sums;
    if let Some(sum) = sums.iter().find(|sum| sum.currency == limit.currency && sum.amount > limit.amount) {
        return Some(format!("{sum} is above the limit of {limit}"));
    }
    let foreign = sums.iter().find(|sum| sum.currency != limit.currency && !has_limit(sum.currency));
    deal.doubt().or_else(|| Some(format!("no limit is set for {}", foreign?.currency)))
}

fn above_once_converted(deal: &Deal, limit: Money, home: &HomeCurrency, day: Date) -> Option<String> {
    let sums = &deal.amount.sums;
    let mut total = Money { amount: 0.into(), ..limit };
    for &sum in sums {
        let Some(converted) = home.convert_to(limit.currency, sum, day) else {
            let lacking = if home.worth(sum.currency, day).is_none() { sum.currency } else { limit.currency };
            return Some(format!("{lacking} has no exchange rate to hold it against the limit"));
        };
        total.amount = total.amount.saturating_add(converted.amount);
    }
    if total.amount <= limit.amount {
        return deal.doubt();
    }
    if sums[..] == [total] {
        return Some(format!("{total} is above the limit of {limit}"));
    }
    Some(format!("{total} ({}) is above the limit of {limit}", words::list(sums.iter().map(Money::to_string))))
}
