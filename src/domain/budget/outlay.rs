//! What one deal takes from a budget, and what many take together.

use rust_decimal::Decimal;
use serde::{Deserialize, Serialize};
use time::Date;

use super::Budget;
use crate::domain::{
    amount::{Amount, RowAmount},
    evaluation::{Evaluation, Id, Model, Row},
    home_currency::{HomeCurrency, HomeTotal},
    money::{Currency, Money},
    spread::Spread,
    text::{comparison_key, count, one_line},
};

const TEAM_LENGTH: usize = 100;

/// Teams whose names differ only in capitals, spaces or punctuation are one.
pub fn team_key(name: &str) -> String {
    comparison_key(name).chars().take(TEAM_LENGTH).collect()
}

/// All that a budget looks at in a deal.
#[derive(Debug, Clone, Default, PartialEq, Serialize, Deserialize)]
pub struct Outlay {
    pub team: String,
    pub spreads: Vec<Spread>,
    /// The first and last day of each row that has no price.
    pub unpriced: Vec<(Date, Date)>,
    /// What leads have recorded as spent on the rows that are paid by use.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    recorded: Vec<Spread>,
}

impl Outlay {
    pub fn of(content: &Evaluation, amount: &Amount, stopped_on: impl Fn(&Row) -> Option<Date>) -> Self {
        let mut outlay = Self::for_team(&content.team);
        for (row, amount) in content.rows.iter().zip(&amount.rows) {
            outlay.add_row(row, amount, stopped_on(row));
        }
        outlay
    }

    /// With no rows yet.
    pub fn for_team(team: &str) -> Self {
        Self { team: one_line(team, TEAM_LENGTH), ..Self::default() }
    }

    pub fn add_row(&mut self, row: &Row, amount: &RowAmount, stopped_on: Option<Date>) {
        self.spreads.extend(Spread::of_row(row, amount, stopped_on));
        if !amount.is_priced() {
            let last_day = row.hours.window_end.map(|day| day.min(stopped_on.unwrap_or(Date::MAX)));
            self.unpriced.extend(row.hours.window_start.zip(last_day));
        }
    }

    /// `spent` gives what a row has cost, and up to which day. For a commitment that may be a payment in advance, which
    /// says nothing about its days.
    pub fn add_recorded(&mut self, content: &Evaluation, spent: impl Fn(&Id) -> Option<(Money, Date)>) {
        for row in content.rows.iter().filter(|row| !row.models().any(Model::is_committed)) {
            let Some(((money, through), first)) = spent(&row.id).zip(row.hours.window_start) else { continue };
            self.recorded.push(Spread::even(money, first.min(through), through));
        }
    }

    /// The first and last day of each of its parts.
    pub fn days(&self) -> impl Iterator<Item = (Date, Date)> {
        let spreads = self.spreads.iter().chain(&self.recorded);
        spreads.map(|spread| (spread.first_day, spread.last_day)).chain(self.unpriced.iter().copied())
    }

    /// Whether any of its days is one of the budget's.
    pub fn meets(&self, budget: &Budget) -> bool {
        self.days().any(|(first, last)| budget.meets(first, last))
    }

    pub fn currencies(&self) -> impl Iterator<Item = Currency> {
        self.spreads.iter().chain(&self.recorded).map(|spread| spread.total.currency)
    }

    /// Its amount on the budget's days at the rates of `day`, or what was billed or recorded for them if that is more.
    pub fn takes(&self, budget: &Budget, home: &HomeCurrency, day: Date, billed: Option<&HomeTotal>) -> Taken {
        let on_its_days = |spread: &Spread| (spread.between(budget.from, budget.to), day);
        let committed = self.spreads.iter().filter(|spread| spread.is_committed);
        let recorded = home.total(committed.chain(&self.recorded).map(on_its_days));
        let planned = home.total(self.spreads.iter().map(on_its_days)).at_least(&recorded);
        let total = match billed {
            Some(billed) => planned.at_least(billed),
            None => planned,
        };
        let is_unpriced = self.unpriced.iter().any(|&(first, last)| budget.meets(first, last));
        Taken { total, only_signed: Decimal::ZERO, unpriced: is_unpriced.into() }
    }
}

/// What rentals take from one budget.
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
pub struct Taken {
    pub total: HomeTotal,
    /// The part of it for contracts that were signed without an approval.
    pub only_signed: Decimal,
    /// How many of the rentals have a row without a price, and so take more than this says.
    pub unpriced: usize,
}

impl Taken {
    pub fn nothing(currency: Currency) -> Self {
        Self { total: HomeTotal::zero(currency), only_signed: Decimal::ZERO, unpriced: 0 }
    }

    pub fn add(&mut self, other: &Self) {
        other.total.parts().for_each(|part| self.total.add(part));
        self.only_signed = self.only_signed.saturating_add(other.only_signed);
        self.unpriced += other.unpriced;
    }

    /// Takes back what was added before.
    pub fn remove(&mut self, other: &Self) {
        other.total.parts().for_each(|part| self.total.add(Money { amount: -part.amount, ..part }));
        self.only_signed = self.only_signed.saturating_sub(other.only_signed);
        self.unpriced = self.unpriced.saturating_sub(other.unpriced);
    }

    /// The budget's amount, in the currency that it is taken in.
    pub fn whole_of(&self, budget: &Budget) -> Money {
        Money { amount: budget.amount, ..self.total.sum }
    }

    /// Below zero once the budget is overspent.
    pub fn left_of(&self, budget: &Budget) -> Money {
        Money { amount: budget.amount.saturating_sub(self.total.sum.amount), ..self.total.sum }
    }

    /// What must be said beside the figure, in sentences without their full stops.
    pub fn remarks(&self) -> Vec<String> {
        let mut remarks = Vec::new();
        if !self.only_signed.is_zero() {
            let sum = Money { amount: self.only_signed, ..self.total.sum };
            remarks.push(format!("{sum} is taken by contracts that were only signed"));
        }
        if self.unpriced > 0 {
            remarks.push(format!("Not counted: {} with no price", count(self.unpriced, "rental")));
        }
        remarks.extend(self.total.without_rate().iter().map(|sum| format!("Not counted: {sum} with no exchange rate")));
        remarks
    }
}
