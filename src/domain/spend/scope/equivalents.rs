//! What counts as the same when a bill and an approval put it differently: a provider's names, and currencies.

use rust_decimal::Decimal;
use time::{Date, OffsetDateTime};

use crate::domain::{
    home_currency::HomeCurrency,
    money::{Currency, Money},
    provider::ProviderNames,
    spend::LogPlace,
};

#[derive(Debug, Clone, Default, PartialEq)]
pub struct Equivalents {
    pub home: Option<HomeCurrency>,
    pub providers: ProviderNames,
}

impl Equivalents {
    /// Not rounded, since it is added up over many days. None if there is no rate.
    pub(super) fn convert(&self, money: Money, to: Currency, day: Date) -> Option<Decimal> {
        if money.currency == to {
            return Some(money.amount);
        }
        let home = self.home.as_ref()?;
        money.amount.checked_mul(home.worth(money.currency, day)?)?.checked_div(home.worth(to, day)?)
    }
}

/// The equivalents after each event that changed them, oldest first.
#[derive(Debug, Clone, Default)]
pub struct EquivalentsHistory {
    at_first: Equivalents,
    changes: Vec<(LogPlace, Equivalents)>,
}

impl EquivalentsHistory {
    pub fn change(&mut self, seq: i64, at: OffsetDateTime, change: impl FnOnce(&mut Equivalents)) {
        let mut changed = self.latest().clone();
        change(&mut changed);
        if changed != *self.latest() {
            self.changes.push(((seq, at), changed));
        }
    }

    pub fn latest(&self) -> &Equivalents {
        self.at(i64::MAX)
    }

    pub fn at(&self, seq: i64) -> &Equivalents {
        self.changes.iter().rfind(|((from, _), _)| *from <= seq).map_or(&self.at_first, |(_, then)| then)
    }

    pub fn moments(&self) -> impl Iterator<Item = LogPlace> {
        self.changes.iter().map(|(moment, _)| *moment)
    }
}
