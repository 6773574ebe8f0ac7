//! What the bills charge to each record on the days of each budget.

use std::collections::{BTreeSet, HashMap};

use time::Date;

use crate::{
    domain::{
        budget::Budget,
        home_currency::{HomeCurrency, HomeTotal},
        money::Money,
        record::Number,
        spend::Span,
    },
    store::{Result, Store, ledger, spend::Books},
};

/// The first and last day of a budget. Teams' budgets mostly share theirs.
type Period = (Date, Date);

/// Only the records that were billed in some period.
#[derive(Debug, Default)]
pub struct BilledByPeriod(HashMap<Number, HashMap<Period, HomeTotal>>);

impl BilledByPeriod {
    pub async fn read(store: &Store, home: &HomeCurrency, budgets: &[Budget]) -> Result<Self> {
        let periods: BTreeSet<Period> = budgets.iter().map(|budget| (budget.from, budget.to)).collect();
        let days = periods.iter().map(|&(first, last)| Span { first, last }).reduce(|one, next| one.spanning(next));
        let Some(days) = days else { return Ok(Self::default()) };
        if ledger::now(store).await?.bills.is_empty() {
            return Ok(Self::default());
        }
        let mut billed = Self::default();
        for (number, costs) in Books::now(store).await?.daily_costs(days).await? {
            let total = |&(from, to): &Period| {
                let within = costs.iter().filter(|((day, _), _)| (from..=to).contains(day));
                ((from, to), home.total(within.map(|(&(day, currency), &amount)| (Money { amount, currency }, day))))
            };
            let totals = periods.iter().map(total).filter(|(_, total)| *total != HomeTotal::zero(home.currency));
            billed.0.insert(number, totals.collect());
        }
        Ok(billed)
    }

    pub fn of(&self, number: Number, budget: &Budget) -> Option<&HomeTotal> {
        self.0.get(&number)?.get(&(budget.from, budget.to))
    }

    pub fn records(&self) -> impl Iterator<Item = Number> {
        self.0.keys().copied()
    }

    /// The records for which the two differ.
    pub fn differences<'a>(&'a self, other: &'a Self) -> impl Iterator<Item = Number> {
        let numbers = self.0.keys().chain(other.0.keys());
        numbers.filter(|number| self.0.get(number) != other.0.get(number)).copied()
    }
}
