//! Budgets, what rentals take from them, and what a deal would leave.

mod impact;
mod outlay;

use rust_decimal::Decimal;
use serde::{Deserialize, Serialize};
use time::Date;

pub use self::{
    impact::{BudgetImpact, BudgetLine, BudgetUse, OthersTake},
    outlay::{Outlay, Taken, team_key},
};
use super::{
    calendar::{days_in, format_span},
    money::{Currency, Money},
};

/// An amount in the home currency for a period.
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
pub struct Budget {
    /// Empty for a budget that all teams share.
    pub team: String,
    pub from: Date,
    /// Included.
    pub to: Date,
    pub amount: Decimal,
}

/// What the budgets allow for some days: each by its share of them. Those for all teams stand for any team's own.
/// None if no budget has one of these days.
pub fn allowance(budgets: &[Budget], first: Date, last: Date) -> Option<Decimal> {
    let meeting = || budgets.iter().filter(|budget| budget.meets(first, last));
    let has_one_for_all = meeting().any(Budget::is_for_all);
    let share = |budget: &Budget| {
        let days = days_in(budget.from.max(first), budget.to.min(last));
        budget.amount.saturating_mul(days.into()) / Decimal::from(days_in(budget.from, budget.to))
    };
    meeting().filter(|budget| budget.is_for_all() == has_one_for_all).map(share).reduce(Decimal::saturating_add)
}

impl Budget {
    pub fn is_for_all(&self) -> bool {
        self.team.is_empty()
    }

    /// Whether it has any day from the first to the last.
    pub fn meets(&self, first: Date, last: Date) -> bool {
        self.from <= last && first <= self.to
    }

    /// `Research` or `All teams`.
    pub fn holder(&self) -> &str {
        if self.is_for_all() { "All teams" } else { &self.team }
    }

    pub fn period(&self) -> String {
        format_span(self.from, self.to)
    }

    /// `Research may spend EUR 4,000,000.00 from 1 Jan to 31 Dec 2027`.
    pub fn sentence(&self, currency: Currency) -> String {
        let who = if self.is_for_all() { "All teams together" } else { &self.team };
        format!("{who} may spend {} from {}", Money { amount: self.amount, currency }, self.period())
    }
}
