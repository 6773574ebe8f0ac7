//! A block of GPUs that is paid for whether it is used or not.

use rust_decimal::Decimal;
use serde::{Deserialize, Serialize};

use super::{charges, checked::checked};
use crate::domain::evaluation::{BookedPeriod, Cases, Quote};

#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct Commitment {
    /// From the first booked day to the last.
    pub days: i64,
    pub most_gpus: u32,
    pub gpu_hours: Decimal,
    pub financing: Decimal,
    /// The hours, the extras and the financing. [`super::Terms::committed_cost`] also keeps to a stated total.
    pub cost: Decimal,
    pub overflow_rate: Option<Decimal>,
    pub burst_hours: Cases,
}

impl Commitment {
    pub(super) fn of(
        quote: &Quote,
        periods: &[BookedPeriod],
        gpu_cost: Decimal,
        extras: Decimal,
        financing: Decimal,
    ) -> Option<Self> {
        Some(Self {
            days: periods.iter().map(BookedPeriod::days).sum(),
            most_gpus: periods.iter().map(|period| period.gpus).max()?,
            gpu_hours: charges::gpu_hours(periods),
            financing,
            cost: (checked(financing) + gpu_cost + extras).get()?,
            overflow_rate: quote.overflow_rate,
            burst_hours: quote.burst_hours,
        })
    }

    /// The useful hours that the block cannot serve, because they come in peaks or because it is full.
    pub(super) fn overflow(&self, demand: Decimal, bursts: Decimal, useful_share: Decimal) -> Option<Decimal> {
        Some((checked(demand) - checked(self.gpu_hours) * useful_share).get()?.max(bursts))
    }

    /// The whole GPUs that the low case keeps at work on every day of the term, its bursts aside.
    pub fn floor(&self, low: Decimal, useful_share: Decimal) -> Option<Decimal> {
        let steady = checked(low) - self.burst_hours.low.unwrap_or_default();
        Some((steady / useful_share / (checked(self.days) * checked(24))).get()?.floor())
    }
}
