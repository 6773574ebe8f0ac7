//! A quote as figures: what it charges, whichever way it was stated.

use rust_decimal::Decimal;
use serde::{Deserialize, Serialize};

use super::{
    Spot, charges,
    checked::{Checked, checked},
};
use crate::domain::{
    evaluation::{BookedPeriod, Case, Cases, Model, Quote, Row},
    money::Currency,
};

#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct Terms {
    pub currency: Currency,
    /// Per GPU-hour. Zero where a total is the only price and its hours are unknown.
    pub rate: Decimal,
    pub useful_share: Decimal,
    pub extras: Decimal,
    pub capacity: Capacity,
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub stated: Option<StatedTotal>,
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub prepaid: Option<Prepaid>,
}

#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case", deny_unknown_fields)]
pub enum Capacity {
    OnDemand,
    Spot(Spot),
    Committed(Commitment),
}

/// A block of GPUs that is paid for whether it is used or not.
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct Commitment {
    /// From the first booked day to the last.
    pub days: i64,
    pub most_gpus: u32,
    pub gpu_hours: Decimal,
    pub financing: Decimal,
    /// The hours, the extras and the financing. [`Terms::committed_cost`] also keeps to a stated total.
    pub cost: Decimal,
    pub overflow_rate: Option<Decimal>,
    pub burst_hours: Cases,
}

#[derive(Debug, Clone, Copy, PartialEq, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct StatedTotal {
    pub amount: Decimal,
    /// The useful hours that it is for, unless it is for a commitment.
    pub base: Option<Decimal>,
    /// With no rate to apply, it is what the GPUs cost. Otherwise it is the least that the quote comes to.
    pub is_the_price: bool,
}

#[derive(Debug, Clone, Copy, PartialEq, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct Prepaid {
    pub amount: Decimal,
    pub financing: Decimal,
}

/// What keeps a quote from having a price: the key of its field, and what to do there.
#[derive(Debug, Clone, Copy)]
pub struct Lack {
    pub key: &'static str,
    pub message: &'static str,
}

impl Lack {
    pub const TOO_LARGE: Self =
        Self::at("rate", "The figures come out too large to work with. Check the rate, the terms and the hours");
    pub const PRICE: Self = Self::at("rate", "Give the quote’s rate or its total");
    pub const HOURS: Self =
        Self::at("rate", "Give the row’s expected GPU-hours, or its hours and GPUs, to apply the rate");
    pub const NODE_SIZE: Self = Self::at("gpus_per_node", "Say how many GPUs a node has");
    pub const MONTHS: Self =
        Self::at("extras", "Give the row’s first and last day, so that monthly costs can be counted");

    pub const fn at(key: &'static str, message: &'static str) -> Self {
        Self { key, message }
    }
}

impl Terms {
    /// For a quote with no bad values.
    pub(crate) fn of(row: &Row, quote: &Quote) -> Result<Self, Lack> {
        let currency = quote.currency.ok_or(Lack::at("currency", "Give the currency of the quote"))?;
        let extras = charges::extras(quote, charges::months(row, quote)).ok_or(Lack::MONTHS)?;
        let periods = quote.committed_periods(row);
        let spot = Spot::of(&quote.spot).unwrap_or(Spot { multiplier: Decimal::ONE, job: None });
        let multiplier = if quote.model_in(row) == Some(Model::Spot) { spot.multiplier } else { Decimal::ONE };
        let base = row.demand.base.or(row.expected_gpu_hours()).filter(|_| !quote.is_commitment_in(row));
        let useful_share = quote.useful_share.unwrap_or(Decimal::ONE);

        // What the GPUs cost as planned, which a share paid in advance is a share of.
        let by_rate = planned_cost(row, quote, periods.as_deref(), multiplier);
        let (gpu_cost, is_the_price) = match (by_rate, quote.amount) {
            (Ok(Some(cost)), _) => (cost, false),
            (Ok(None), None) => (Decimal::ZERO, false),
            (Ok(None) | Err(_), Some(total)) => (total, true),
            (Err(lack), None) => return Err(lack),
        };
        let rate = match (&periods, base) {
            (Some(periods), _) if is_the_price || charges::is_monthly(quote) => {
                gpu_cost.checked_div(charges::gpu_hours(periods))
            }
            (None, Some(base)) if is_the_price => (checked(gpu_cost) * useful_share / base / multiplier).get(),
            (None, None) if is_the_price => Some(Decimal::ZERO),
            _ => quote.hourly_rate(),
        };
        let financing = charges::financing(quote, gpu_cost).unwrap_or(checked(0)).get().ok_or(Lack::TOO_LARGE)?;
        let capacity = match (periods, quote.model_in(row)) {
            (Some(periods), _) => Capacity::Committed(Commitment {
                days: periods.iter().map(BookedPeriod::days).sum(),
                most_gpus: periods.iter().map(|period| period.gpus).max().unwrap_or_default(),
                gpu_hours: charges::gpu_hours(&periods),
                financing,
                cost: (checked(financing) + gpu_cost + extras).get().ok_or(Lack::TOO_LARGE)?,
                overflow_rate: quote.overflow_rate,
                burst_hours: quote.burst_hours,
            }),
            (None, Some(Model::Spot)) => Capacity::Spot(spot),
            (None, _) => Capacity::OnDemand,
        };
        Ok(Self {
            currency,
            rate: rate.ok_or(Lack::TOO_LARGE)?,
            useful_share,
            extras,
            capacity,
            stated: quote.amount.map(|amount| StatedTotal { amount, base, is_the_price }),
            prepaid: charges::prepayment(quote, gpu_cost).map(|amount| Prepaid { amount, financing }),
        })
    }

    pub fn commitment(&self) -> Option<&Commitment> {
        if let Capacity::Committed(commitment) = &self.capacity { Some(commitment) } else { None }
    }

    pub fn spot(&self) -> Option<&Spot> {
        if let Capacity::Spot(spot) = &self.capacity { Some(spot) } else { None }
    }

    /// Whether the stated total stands in for a rate.
    pub fn rests_on_its_total(&self) -> bool {
        self.stated.is_some_and(|stated| stated.is_the_price)
    }

    /// The rate for an hour that is not lost, before any extras, idle time or interruptions.
    pub(super) fn useful_rate(&self) -> Checked {
        checked(self.rate) / self.useful_share
    }

    pub fn bursts(&self, case: Case) -> Decimal {
        self.commitment().and_then(|block| block.burst_hours.get(case)).unwrap_or_default()
    }
}

impl Commitment {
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

/// By the quote's rate. `None` where the rate is for hours as they are used, and those are not known.
fn planned_cost(
    row: &Row,
    quote: &Quote,
    periods: Option<&[BookedPeriod]>,
    multiplier: Decimal,
) -> Result<Option<Decimal>, Lack> {
    quote.rate.ok_or(Lack::PRICE)?;
    quote.gpus_in_rate().ok_or(Lack::NODE_SIZE)?;
    let rate = quote.hourly_rate().ok_or(Lack::TOO_LARGE)?;
    let model = quote.model_in(row).ok_or(Lack::at("model", "Say which way of renting the quote is for"))?;
    let cost = if model.is_committed() {
        let periods = periods.ok_or(Lack::at("ramp", "Say how many GPUs are booked, and from when until when"))?;
        charges::booked_cost(quote, periods)
    } else {
        let Some(hours) = charges::hours_to_pay_for(row, quote) else { return Ok(None) };
        (checked(hours) * rate * multiplier).get()
    };
    cost.map(Some).ok_or(Lack::TOO_LARGE)
}
