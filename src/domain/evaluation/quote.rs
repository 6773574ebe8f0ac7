//! Quotes, the only place where money appears, and the demand that they are compared for.

use rust_decimal::Decimal;
use serde::{Deserialize, Serialize};
use time::Date;

use super::{Id, Model};
use crate::domain::{
    choice::choices,
    money::{Currency, Money},
};

#[derive(Debug, Clone, Default, PartialEq, Serialize, Deserialize)]
#[serde(default, deny_unknown_fields)]
pub struct Quote {
    pub id: Id,
    pub provider: String,
    pub model: Option<Model>,
    pub amount: Option<Decimal>,
    /// As quoted. [`Self::hourly_rate`] gives it per GPU-hour.
    pub rate: Option<Decimal>,
    pub rate_per: Option<RateUnit>,
    pub gpus_per_node: Option<u32>,
    pub currency: Option<Currency>,
    pub quoted_on: Option<Date>,
    pub valid_until: Option<Date>,
    pub chosen: bool,
    pub ramp: Vec<RampStep>,
    pub until: Option<Date>,
    pub overflow_rate: Option<Decimal>,
    pub burst_hours: Cases,
    pub prepayment: Prepayment,
    pub extras: Vec<Extra>,
    pub useful_share: Option<Decimal>,
    pub spot: SpotTerms,
    pub exchange: QuotedExchange,
    /// The size of a commitment that has no ramp, as GPUs or as nodes.
    pub gpus: Option<u32>,
    pub nodes: Option<u32>,
    /// The length of a commitment from its first day, in place of `until`.
    pub term_months: Option<u32>,
    pub delivery: DeliveryTerms,
    pub hardware: String,
    pub interconnect: String,
    pub region: Region,
    pub service_level: String,
    pub termination: String,
    pub why_chosen: String,
}

impl Quote {
    /// Its last valid day, once that has passed.
    pub fn expired_on(&self, today: Date) -> Option<Date> {
        self.valid_until.filter(|&last_day| last_day < today)
    }

    /// The rate for one GPU-hour, however it was quoted.
    pub fn hourly_rate(&self) -> Option<Decimal> {
        let hours = self.rate_per.unwrap_or_default().period().hours();
        self.rate?.checked_div(Decimal::from(self.gpus_in_rate()?) * Decimal::from(hours))
    }

    /// How many GPUs the rate pays for: one, or those of a node.
    pub fn gpus_in_rate(&self) -> Option<u32> {
        if self.rate_per.is_some_and(RateUnit::is_for_a_node) { self.gpus_per_node } else { Some(1) }
    }

    /// The stated total, once it has a currency.
    pub fn total(&self) -> Option<Money> {
        Some(Money { amount: self.amount?, currency: self.currency? })
    }
}

/// Something for the low, the base and the high case: useful GPU-hours, unless said otherwise.
#[derive(Debug, Clone, Copy, PartialEq, Serialize, Deserialize)]
#[serde(default, deny_unknown_fields)]
pub struct Cases<T = Decimal> {
    pub low: Option<T>,
    pub base: Option<T>,
    pub high: Option<T>,
}

impl<T> Default for Cases<T> {
    fn default() -> Self {
        Self { low: None, base: None, high: None }
    }
}

impl<T: Copy> Cases<T> {
    pub fn from_fn(each: impl Fn(Case) -> Option<T>) -> Self {
        Self { low: each(Case::Low), base: each(Case::Base), high: each(Case::High) }
    }

    pub fn get(&self, case: Case) -> Option<T> {
        match case {
            Case::Low => self.low,
            Case::Base => self.base,
            Case::High => self.high,
        }
    }

    /// The cases that are given, from low to high.
    pub fn given(&self) -> impl Iterator<Item = (Case, T)> {
        Case::ALL.iter().filter_map(|&case| Some((case, self.get(case)?)))
    }

    pub fn is_empty(&self) -> bool {
        self.given().next().is_none()
    }

    pub fn is_complete(&self) -> bool {
        self.given().count() == Case::ALL.len()
    }
}

#[derive(Debug, Clone, Default, PartialEq, Serialize, Deserialize)]
#[serde(default, deny_unknown_fields)]
pub struct RampStep {
    pub from: Option<Date>,
    pub gpus: Option<u32>,
}

#[derive(Debug, Clone, Default, PartialEq, Serialize, Deserialize)]
#[serde(default, deny_unknown_fields)]
pub struct Extra {
    pub name: String,
    /// Once, for the whole term.
    pub amount: Option<Decimal>,
    pub monthly: Option<Decimal>,
}

/// A deposit, or any other part of the price that is paid in advance.
#[derive(Debug, Clone, Default, PartialEq, Serialize, Deserialize)]
#[serde(default, deny_unknown_fields)]
pub struct Prepayment {
    pub amount: Option<Decimal>,
    pub annual_rate: Option<Decimal>,
    pub months: Option<Decimal>,
    /// In place of `amount`.
    pub share: Option<Decimal>,
    pub due: Option<Date>,
}

impl Prepayment {
    /// Whether anything is paid in advance.
    pub fn is_required(&self) -> bool {
        self.amount.or(self.share).is_some_and(|size| !size.is_zero())
    }
}

/// The handover of the machines, which someone tests and accepts.
#[derive(Debug, Clone, Default, PartialEq, Serialize, Deserialize)]
#[serde(default, deny_unknown_fields)]
pub struct DeliveryTerms {
    pub due: Option<Date>,
    pub accepted_by: String,
}

/// Where the machines are. It is an outside claim, so it says where it is from and when.
#[derive(Debug, Clone, Default, PartialEq, Serialize, Deserialize)]
#[serde(default, deny_unknown_fields)]
pub struct Region {
    pub name: String,
    pub source: String,
    pub as_of: Option<Date>,
}

#[derive(Debug, Clone, Default, PartialEq, Serialize, Deserialize)]
#[serde(default, deny_unknown_fields)]
pub struct SpotTerms {
    pub recompute_overhead: Option<Decimal>,
    pub interrupt_probability: Option<Decimal>,
    pub per: Option<Period>,
    pub nodes: Option<u32>,
    pub checkpoint_minutes: Option<Decimal>,
    pub save_seconds: Option<Decimal>,
    pub restart_minutes: Option<Decimal>,
    pub run_hours: Option<Decimal>,
    pub saves_on_notice: Option<bool>,
    pub notice_seconds: Option<Decimal>,
    /// The chance of a reclaim is an outside claim, so it says where it is from and when.
    pub source: String,
    pub as_of: Option<Date>,
}

/// What one unit of the quote's currency was worth in another.
#[derive(Debug, Clone, Default, PartialEq, Serialize, Deserialize)]
#[serde(default, deny_unknown_fields)]
pub struct QuotedExchange {
    pub currency: Option<Currency>,
    pub rate: Option<Decimal>,
    pub as_of: Option<Date>,
}

choices! {
    Case {
        Low = "low", "Low case";
        Base = "base", "Base case";
        High = "high", "High case";
    }
}

choices! {
    /// What a provider's rate buys.
    #[derive(Default)]
    RateUnit {
        #[default]
        GpuHour = "gpu_hour", "One GPU for an hour";
        NodeHour = "node_hour", "One node for an hour", "A node is a whole machine, often with 8 GPUs";
        GpuMonth = "gpu_month", "One GPU for a month", "A commitment is charged by calendar months. Otherwise a month is 730 hours";
        NodeMonth = "node_month", "One node for a month";
    }
}

impl RateUnit {
    /// The keys of the units that need the size of a node.
    pub const FOR_A_NODE: &[&str] = &[Self::NodeHour.key(), Self::NodeMonth.key()];

    /// Its label, for the middle of a sentence.
    pub fn in_words(self) -> &'static str {
        match self {
            Self::GpuHour => "one GPU for an hour",
            Self::NodeHour => "one node for an hour",
            Self::GpuMonth => "one GPU for a month",
            Self::NodeMonth => "one node for a month",
        }
    }

    pub fn in_short(self) -> &'static str {
        match self {
            Self::GpuHour => "GPU-hour",
            Self::NodeHour => "node-hour",
            Self::GpuMonth => "GPU-month",
            Self::NodeMonth => "node-month",
        }
    }

    pub fn is_for_a_node(self) -> bool {
        matches!(self, Self::NodeHour | Self::NodeMonth)
    }

    pub fn period(self) -> Period {
        if matches!(self, Self::GpuMonth | Self::NodeMonth) { Period::Month } else { Period::Hour }
    }
}

choices! {
    Period {
        Hour = "hour", "An hour";
        Day = "day", "A day";
        Month = "month", "A month";
    }
}

impl Period {
    /// A month is a twelfth of a 365-day year, as providers count it.
    pub fn hours(self) -> u32 {
        match self {
            Self::Hour => 1,
            Self::Day => 24,
            Self::Month => 730,
        }
    }
}
