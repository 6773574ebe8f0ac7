//! The days and GPUs that a commitment books, however its quote states them.

use rust_decimal::Decimal;
use time::Date;

use super::{Model, Quote, RampStep, Row};
use crate::domain::calendar::{add_months, days_in, months_in};

/// A run of days, both included, with one number of GPUs.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub struct BookedPeriod {
    pub from: Date,
    pub until: Date,
    pub gpus: u32,
}

impl BookedPeriod {
    pub fn days(&self) -> i64 {
        days_in(self.from, self.until)
    }

    pub fn months(&self) -> Option<Decimal> {
        months_in(self.from, self.until)
    }

    pub fn gpu_hours(&self) -> Decimal {
        Decimal::from(self.gpus) * Decimal::from(self.days() * 24)
    }
}

impl Quote {
    /// Its own model, or else its row's.
    pub fn model_in(&self, row: &Row) -> Option<Model> {
        self.model.or(row.supply.model)
    }

    pub fn is_commitment_in(&self, row: &Row) -> bool {
        self.model_in(row).is_some_and(Model::is_committed)
    }

    /// The steps of the ramp, without the empty lines that a form leaves.
    pub fn ramp_steps(&self) -> impl Iterator<Item = &RampStep> {
        self.ramp.iter().filter(|step| **step != RampStep::default())
    }

    /// The size that the quote gives in place of a ramp, as GPUs or as nodes.
    pub fn stated_gpus(&self) -> Option<u32> {
        self.gpus.or_else(|| self.nodes?.checked_mul(self.gpus_per_node?))
    }

    /// The day of its first step, or else the row's first day.
    pub fn first_day(&self, row: &Row) -> Option<Date> {
        self.ramp_steps().next().map_or(row.hours.window_start, |step| step.from)
    }

    /// The last day that the quote itself gives, as a date or as a term in months.
    pub fn last_day(&self, row: &Row) -> Option<Date> {
        self.until.or_else(|| self.end_of_term(row))
    }

    pub fn end_of_term(&self, row: &Row) -> Option<Date> {
        add_months(self.first_day(row)?, self.term_months?.into())?.previous_day()
    }

    /// What is booked on the quote's own terms. The row supplies the GPUs and days that it does not give.
    pub fn periods(&self, row: &Row) -> Option<Vec<BookedPeriod>> {
        self.periods_until(row, self.last_day(row).or(row.hours.window_end)?)
    }

    /// The same booking, stated as a ramp and a last day.
    pub fn with_ramp_in(&self, row: &Row) -> Self {
        let Some(periods) = self.periods(row) else { return self.clone() };
        let ramp = periods.iter().map(|period| RampStep { from: Some(period.from), gpus: Some(period.gpus) }).collect();
        Self { ramp, until: periods.last().map(|period| period.until), ..self.clone() }
    }

    /// What is paid for: the last step runs on for as long as the row does.
    pub fn paid_periods(&self, row: &Row) -> Option<Vec<BookedPeriod>> {
        self.periods_until(row, self.last_day(row).max(row.hours.window_end)?)
    }

    /// The same, if it is a commitment. A quote of another kind may still have the terms that its form hides.
    pub fn committed_periods(&self, row: &Row) -> Option<Vec<BookedPeriod>> {
        self.paid_periods(row).filter(|_| self.is_commitment_in(row))
    }

    /// `None` unless every step has a day and a number, and the days are in order.
    fn periods_until(&self, row: &Row, last_day: Date) -> Option<Vec<BookedPeriod>> {
        let mut starts: Vec<_> = self.ramp_steps().map(|step| step.from.zip(step.gpus)).collect::<Option<_>>()?;
        if starts.is_empty() {
            let has_own_size = self.gpus.or(self.nodes).is_some();
            let gpus = if has_own_size { self.stated_gpus() } else { row.supply.gpus };
            starts.push((row.hours.window_start?, gpus.filter(|&gpus| gpus > 0)?));
        }
        let ends = starts.iter().skip(1).map(|(next, _)| next.previous_day()).chain([Some(last_day)]);
        let period = |(&(from, gpus), until): (&(Date, u32), Option<Date>)| {
            Some(BookedPeriod { from, until: until.filter(|&until| from <= until)?, gpus })
        };
        starts.iter().zip(ends).map(period).collect()
    }
}
