//! The running sums of the budgets, with each rental's part, so that one can be counted again without the others.

use std::{
    collections::{BTreeSet, HashMap},
    sync::Arc,
};

use rust_decimal::Decimal;
use time::Date;

use super::{billed::BilledByPeriod, outlays::Rental};
use crate::domain::{
    budget::{Budget, BudgetUse, OthersTake, Taken, team_key},
    home_currency::HomeCurrency,
    policy::Policy,
    record::Number,
};

/// What one rental takes from the budget at a position.
type TakenAt = (usize, Taken);

#[derive(Debug, Default)]
pub struct Tally {
    /// The last event that is counted.
    pub seq: i64,
    home: Option<HomeCurrency>,
    budgets: Vec<Budget>,
    /// In the order of the budgets, as are the sums.
    team_keys: Vec<String>,
    sums: Vec<Taken>,
    parts: HashMap<Number, Vec<TakenAt>>,
    /// Whoever replaces this counts the records again for which it differs.
    pub billed: BilledByPeriod,
    known_teams: Arc<BTreeSet<String>>,
}

impl Tally {
    pub fn new(seq: i64, policy: &Policy) -> Self {
        let Some(home) = &policy.home else { return Self { seq, ..Self::default() } };
        let team_keys: Vec<_> = policy.budgets.iter().map(|budget| team_key(&budget.team)).collect();
        Self {
            seq,
            home: Some(home.clone()),
            budgets: policy.budgets.clone(),
            sums: vec![Taken::nothing(home.currency); policy.budgets.len()],
            parts: HashMap::new(),
            billed: BilledByPeriod::default(),
            known_teams: Arc::new(team_keys.iter().cloned().collect()),
            team_keys,
        }
    }

    pub fn is_for(&self, policy: &Policy) -> bool {
        self.home == policy.home && self.budgets == policy.budgets
    }

    /// None if there are no budgets.
    pub fn terms(&self) -> Option<(HomeCurrency, Vec<Budget>)> {
        self.home.clone().filter(|_| !self.budgets.is_empty()).map(|home| (home, self.budgets.clone()))
    }

    /// From the first day of any budget to the last day of any.
    pub fn days(&self) -> Option<(Date, Date)> {
        self.budgets.iter().map(|budget| budget.from).min().zip(self.budgets.iter().map(|budget| budget.to).max())
    }

    pub fn know_teams(&mut self, teams: impl IntoIterator<Item = String>) {
        for team in teams {
            if !self.known_teams.contains(&team) {
                Arc::make_mut(&mut self.known_teams).insert(team);
            }
        }
    }

    /// Puts what a record takes now in place of what it took before.
    pub fn count(&mut self, number: Number, rental: Option<&Rental>) {
        self.know_teams(rental.map(|rental| team_key(&rental.outlay.team)));
        for (position, part) in self.parts.remove(&number).unwrap_or_default() {
            self.sums[position].remove(&part);
        }
        let parts = self.parts_of(rental);
        for (position, part) in &parts {
            self.sums[*position].add(part);
        }
        if !parts.is_empty() {
            self.parts.insert(number, parts);
        }
    }

    pub fn all(&self) -> Vec<(Budget, Taken)> {
        self.budgets.iter().cloned().zip(self.sums.iter().cloned()).collect()
    }

    /// The sums without one record, and with the `changed` ones as they are now.
    pub fn others_take(&self, without: Option<Number>, changed: &[(Number, Option<Rental>)]) -> OthersTake {
        let mut sums = self.sums.clone();
        let changed = || changed.iter().filter(|(number, _)| Some(*number) != without);
        let outdated = changed().map(|(number, _)| number).chain(&without);
        for (position, part) in outdated.filter_map(|number| self.parts.get(number)).flatten() {
            sums[*position].remove(part);
        }
        for (position, part) in changed().flat_map(|(_, rental)| self.parts_of(rental.as_ref())) {
            sums[position].add(&part);
        }
        let budget_use = |(budget, others): (&Budget, Taken)| {
            let billed = without.and_then(|number| self.billed.of(number, budget)).cloned();
            BudgetUse { budget: budget.clone(), others, billed }
        };
        let budgets = self.budgets.iter().zip(sums).map(budget_use).collect();
        OthersTake { budgets, known_teams: self.known_teams.clone() }
    }

    fn parts_of(&self, rental: Option<&Rental>) -> Vec<TakenAt> {
        let Some((home, Rental { number, outlay, rates, is_only_signed })) = self.home.as_ref().zip(rental) else {
            return Vec::new();
        };
        let team = team_key(&outlay.team);
        let home = home.as_kept(rates, outlay.currencies());
        let mut parts = Vec::new();
        for (position, budget) in self.budgets.iter().enumerate() {
            let is_its_budget = budget.is_for_all() || self.team_keys[position] == team;
            let billed = self.billed.of(*number, budget);
            if is_its_budget && (outlay.meets(budget) || billed.is_some()) {
                let taken = outlay.takes(budget, &home, rates.day, billed);
                let only_signed = if *is_only_signed { taken.total.sum.amount } else { Decimal::ZERO };
                parts.push((position, Taken { only_signed, ..taken }));
            }
        }
        parts
    }
}
