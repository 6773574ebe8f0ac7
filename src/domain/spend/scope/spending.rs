//! One record's spend, summed as far as its scope allows, and the arithmetic of splitting a sum.

use std::{collections::BTreeMap, ops::Sub};

use rust_decimal::{Decimal, RoundingStrategy};
use time::Date;

use crate::domain::{
    money::Currency,
    spend::{BillLine, Charge, SpendKind, Sums},
};

/// In the order of its days.
pub type Spending = BTreeMap<DayKey, Sums>;

#[derive(Debug, Clone, PartialEq, Eq, PartialOrd, Ord)]
pub struct DayKey {
    /// In UTC.
    pub day: Date,
    pub kind: SpendKind,
    pub provider: String,
    pub currency: Currency,
}

impl BillLine {
    pub fn day_key(&self, charge: &Charge) -> DayKey {
        DayKey {
            day: charge.day,
            kind: self.source.kind,
            provider: self.source.provider.clone(),
            currency: self.currency,
        }
    }
}

impl Sums {
    /// Those that were paid for, used or not.
    pub fn hours(self) -> Decimal {
        self.used_hours.saturating_add(self.idle_hours)
    }

    pub(super) fn is_nothing(self) -> bool {
        self == Self::default()
    }

    /// So much of it as `part` is of `whole`.
    pub(super) fn portion(self, part: Decimal, whole: Decimal) -> Self {
        Self {
            cost: portion(self.cost, part, whole),
            used_hours: portion(self.used_hours, part, whole),
            idle_hours: portion(self.idle_hours, part, whole),
        }
    }
}

impl Sub for Sums {
    type Output = Self;

    fn sub(self, other: Self) -> Self {
        Self {
            cost: self.cost.saturating_sub(other.cost),
            used_hours: self.used_hours.saturating_sub(other.used_hours),
            idle_hours: self.idle_hours.saturating_sub(other.idle_hours),
        }
    }
}

/// `figure × part ÷ whole`. It is rounded towards zero, so that what is covered never passes a limit.
pub(super) fn portion(figure: Decimal, part: Decimal, whole: Decimal) -> Decimal {
    if part == whole {
        return figure;
    }
    if figure == whole {
        return part;
    }
    let exact = figure.checked_mul(part).and_then(|product| product.checked_div(whole));
    let decimals = figure.normalize().scale().max(2);
    exact.unwrap_or_default().round_dp_with_strategy(decimals, RoundingStrategy::ToZero)
}
