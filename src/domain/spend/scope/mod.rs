//! What an approval covers: for each row its days, providers, GPUs and hours, and for the record its amount.
//!
//! `judge` holds a record's spend against that, and the permit a wish to start GPUs. The reports, the flags and the
//! exceptions read the judge, and test nothing of their own.

mod equivalents;
mod excess;
mod judge;
mod spending;
mod usage;

use std::fmt;

use rust_decimal::Decimal;
use time::Date;

pub use self::{
    equivalents::{Equivalents, EquivalentsHistory},
    excess::excesses,
    judge::Judged,
    spending::{DayKey, Spending},
    usage::Usage,
};
use super::{Span, SpendKind};
use crate::domain::{
    amount::Amount,
    cost::words,
    evaluation::{Evaluation, Id, Model, Quote, Row},
    money::{Currency, Money},
    provider::ProviderNames,
    record::Record,
    rental::Phase,
    text::{count, either, shortened},
};

/// A sentence names no more rows than this.
const ROWS_IN_A_SENTENCE: usize = 3;

#[derive(Debug, Clone, PartialEq)]
pub struct Scope {
    /// Those that have both of their days.
    pub rows: Vec<RowScope>,
    pub ceiling: Ceiling,
}

/// How much the record may use in all.
#[derive(Debug, Clone, PartialEq)]
pub enum Ceiling {
    /// One sum for each currency.
    Amount(Vec<Money>),
    /// The expected GPU-hours of all rows. With a row unpriced, the amount is only a part and limits nothing.
    Hours(Decimal),
}

#[derive(Debug, Clone, PartialEq)]
pub struct RowScope {
    pub id: Id,
    /// In the record's time zone.
    pub days: Span,
    /// With none, any.
    pub providers: Vec<String>,
    /// The most on any day.
    pub gpus: Option<u32>,
    /// What each step books, where commitments with a ramp are all that pays for the row.
    ramp: Vec<(Span, u32)>,
    /// Whether a rate was approved for GPUs above that number.
    pub has_bursts: bool,
    /// Whether the hours are paid for, used or not.
    pub is_committed: bool,
    currency: Option<Currency>,
}

impl Scope {
    pub fn of(content: &Evaluation, amount: &Amount) -> Self {
        let hours = content.rows.iter().filter_map(Row::expected_gpu_hours);
        let ceiling = if amount.is_priced() {
            Ceiling::Amount(amount.sums())
        } else {
            Ceiling::Hours(hours.fold(Decimal::ZERO, Decimal::saturating_add))
        };
        Self { rows: content.rows.iter().filter_map(RowScope::of).collect(), ceiling }
    }

    /// Whether this provider's lines are surely not those of the record's commitments. False if it has none.
    pub(super) fn is_beside_commitments(&self, provider: &str, names: &ProviderNames) -> bool {
        let at_provider = || self.rows.iter().filter(|row| row.allows_provider(provider, names));
        self.rows.iter().any(|row| row.is_committed)
            && at_provider().next().is_some()
            && at_provider().all(|row| !row.is_committed)
    }

    pub fn is_by_hours_only(&self) -> bool {
        matches!(self.ceiling, Ceiling::Hours(_))
    }
}

impl RowScope {
    fn of(row: &Row) -> Option<Self> {
        // A row can be split between several chosen quotes.
        let named = row.chosen_quotes().map(|quote| quote.provider.trim());
        let mut providers: Vec<String> = Vec::new();
        for name in [row.provider()].into_iter().chain(named) {
            if !name.is_empty() && providers.iter().all(|known| known != name) {
                providers.push(name.into());
            }
        }
        let commitments = || row.chosen_quotes().filter(|quote| quote.is_commitment_in(row));
        let most_booked = |quote: &Quote| quote.ramp.iter().filter_map(|step| step.gpus).max().or(quote.stated_gpus());
        Some(Self {
            id: row.id.clone(),
            days: Span { first: row.hours.window_start?, last: row.hours.window_end? },
            providers,
            // The amount pays for all that is booked, also where the work needs fewer.
            gpus: row.supply.gpus.max(commitments().filter_map(most_booked).reduce(u32::saturating_add)),
            ramp: ramp_of(row).unwrap_or_default(),
            has_bursts: commitments().any(|quote| quote.overflow_rate.is_some()),
            is_committed: row.model().is_some_and(Model::is_committed),
            currency: row.chosen_quotes().find_map(|quote| quote.currency),
        })
    }

    /// On a day of the record's own time zone.
    pub fn gpus_on(&self, day: Date) -> Option<u32> {
        if self.ramp.is_empty() {
            return self.gpus;
        }
        let booked = self.ramp.iter().filter(|(days, _)| days.contains(day)).map(|&(_, gpus)| gpus);
        Some(booked.fold(0, u32::saturating_add))
    }

    /// As far as it holds on that day.
    pub fn on(&self, day: Date) -> Self {
        Self { gpus: self.gpus_on(day), ..self.clone() }
    }

    pub fn allows_provider(&self, name: &str, names: &ProviderNames) -> bool {
        self.providers.is_empty() || self.providers.iter().any(|approved| names.are_same(approved, name))
    }
}

fn ramp_of(row: &Row) -> Option<Vec<(Span, u32)>> {
    row.chosen_quotes().find(|quote| quote.ramp.iter().any(|step| step.gpus.is_some()))?;
    let mut steps = Vec::new();
    for quote in row.chosen_quotes() {
        let periods = quote.paid_periods(row).filter(|_| quote.is_commitment_in(row))?;
        steps.extend(periods.iter().map(|it| (Span { first: it.from, last: it.until }, it.gpus)));
    }
    Some(steps)
}

impl Record {
    /// Whether it has an approval, and a row that is not stopped. A contract that is only signed has none.
    pub fn runs_under_an_approval(&self) -> bool {
        self.state.approval.is_some() && self.state.rental.phase() == Some(Phase::Active)
    }

    /// That of the approval in force.
    pub fn scope(&self) -> Option<Scope> {
        Some(Scope::of(self.approved.as_ref()?, &*self.approved_amount()?))
    }
}

/// Completes "The approval covers …".
impl fmt::Display for Scope {
    fn fmt(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        let rows = match self.rows.len() {
            many if many > ROWS_IN_A_SENTENCE => format!("the GPUs, providers and days of its {many} rows"),
            _ => self.rows.iter().map(RowScope::to_string).collect::<Vec<_>>().join(", and "),
        };
        let price = if self.is_by_hours_only() { " at any price" } else { "" };
        write!(out, "{rows}, for at most {}{price}", self.ceiling)
    }
}

impl fmt::Display for Ceiling {
    fn fmt(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::Amount(sums) => out.write_str(&words::list(sums.iter().map(Money::to_string))),
            Self::Hours(hours) => write!(out, "{} GPU-hours", words::hours(*hours)),
        }
    }
}

/// `up to 8 GPUs at Provider A`, and its days.
impl fmt::Display for RowScope {
    fn fmt(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        let gpus = match self.gpus.map(|gpus| count(gpus as usize, "GPU")) {
            Some(gpus) if self.has_bursts => format!("{gpus} and bursts above that"),
            Some(gpus) if self.ramp.iter().any(|(days, _)| days.first > self.days.first) => {
                format!("up to {gpus}, as its ramp books them,")
            }
            Some(gpus) => format!("up to {gpus}"),
            None => "an unstated number of GPUs".into(),
        };
        let providers = either(self.providers.iter().map(|name| shortened(name, 60)));
        let providers = if providers.is_empty() { "any provider" } else { &providers };
        write!(out, "{gpus} at {providers} ({})", self.days)
    }
}
