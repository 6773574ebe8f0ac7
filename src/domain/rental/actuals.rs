//! The hours and money that a row really used.

use std::fmt;

use rust_decimal::Decimal;
use serde::{Deserialize, Serialize};
use time::Date;

use super::Rental;
use crate::domain::{
    amount::RowAmount,
    evaluation::{Id, Unit},
    money::Money,
    number, text,
    validation::ValidationErrors,
};

const SOURCE_LENGTH: usize = 200;

#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
pub struct Actuals {
    #[serde(flatten)]
    pub figures: Figures,
    /// The last day that they cover. At the latest it is the stop, or the day of entry while that is not confirmed.
    pub through: Date,
}

#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
pub struct Figures {
    /// Hours that did work worth keeping.
    pub useful: Option<Decimal>,
    /// Hours paid for.
    pub booked: Option<Decimal>,
    pub unit: Unit,
    pub spent: Option<Money>,
    /// The bill or log that they come from.
    pub source: String,
}

impl Rental {
    /// What a row is known to have cost, and up to which day.
    pub fn latest_money(&self, row: &Id) -> Option<(Money, Date)> {
        let actuals = self.earlier_actuals.get(row).or(self.actuals.get(row))?;
        Some((actuals.figures.spent?, actuals.through))
    }

    /// Hours for more days, from a job log say, do not undo what was spent. Figures for the same days correct it.
    pub(super) fn record_actuals(&mut self, row: Id, actuals: Actuals) {
        let before = self.earlier_actuals.remove(&row).or_else(|| self.actuals.remove(&row));
        let still_counts = |before: &Actuals| {
            before.figures.spent.is_some() && actuals.figures.spent.is_none() && before.through < actuals.through
        };
        self.earlier_actuals.extend(before.filter(still_counts).map(|before| (row.clone(), before)));
        self.actuals.insert(row, actuals);
    }
}

impl Figures {
    pub(super) fn check(&self) -> Result<(), ValidationErrors> {
        let mut errors = ValidationErrors::default();
        let figures = [("useful", self.useful), ("booked", self.booked), ("spent", self.spent.map(|it| it.amount))];
        if figures.iter().all(|(_, figure)| figure.is_none()) {
            errors.add("useful", "Give the useful hours, the booked hours or the money spent");
        }
        for (path, _) in figures.iter().filter(|(_, figure)| figure.is_some_and(|figure| figure < Decimal::ZERO)) {
            errors.add(*path, "Give a figure of zero or more");
        }
        if let Some(booked) = self.booked.filter(|&booked| booked >= Decimal::ZERO && self.useful > Some(booked)) {
            let booked = number::format_number(booked);
            errors.add("useful", format!("Useful hours cannot be more than the {booked} that were booked"));
        }
        if let Err(message) = text::storable(&self.source, SOURCE_LENGTH) {
            errors.add("source", message);
        }
        errors.into_result()
    }

    /// Useful hours as a percentage of booked ones.
    pub fn useful_percent(&self) -> Option<Decimal> {
        self.useful?.checked_div(self.booked?)?.checked_mul(Decimal::ONE_HUNDRED)
    }

    pub fn cost_per_useful_hour(&self) -> Option<Money> {
        let spent = self.spent?;
        Some(Money { amount: spent.amount.checked_div(self.useful?)?, ..spent })
    }

    /// The row's amount, if all of it is priced in the currency that was spent.
    pub fn quoted(&self, amount: &RowAmount) -> Option<Money> {
        let spent = self.spent?;
        amount.single().filter(|sum| sum.currency == spent.currency)
    }
}

/// `1,500 useful of 2,688 booked GPU-hours, USD 5,400.00 spent`.
impl fmt::Display for Figures {
    fn fmt(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        let hours = [("useful", self.useful), ("booked", self.booked)];
        let hours: Vec<_> = hours
            .iter()
            .filter_map(|(name, hours)| Some(format!("{} {name}", number::format_number((*hours)?))))
            .collect();
        let hours = (!hours.is_empty()).then(|| format!("{} {}", hours.join(" of "), self.unit.name()));
        let spent = self.spent.map(|spent| format!("{spent} spent"));
        out.write_str(&hours.into_iter().chain(spent).collect::<Vec<_>>().join(", "))
    }
}
