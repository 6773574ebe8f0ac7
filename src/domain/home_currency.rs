//! The currency that limits, budgets and totals are in, and the dated rates that an admin typed for the others.

use std::{collections::BTreeMap, fmt};

use rust_decimal::Decimal;
use serde::{Deserialize, Serialize};
use time::Date;

use super::{
    calendar::format_date,
    money::{Currency, Money},
};

#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
pub struct HomeCurrency {
    pub currency: Currency,
    /// By currency, then by day, so that a rate is found by bisection.
    rates: Vec<ExchangeRate>,
}

/// From a day on, one unit of `currency` is worth `rate` of the home currency.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize, Deserialize)]
pub struct ExchangeRate {
    pub currency: Currency,
    pub rate: Decimal,
    pub from: Date,
}

/// What a rental's amount is converted at, for as long as it is in force.
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
pub struct KeptRates {
    /// The day of its approval, or else that on which it was signed.
    pub day: Date,
    /// The rates that the approval used, if there was a home currency then.
    pub home: Option<HomeCurrency>,
}

impl HomeCurrency {
    pub fn new(currency: Currency, mut rates: Vec<ExchangeRate>) -> Self {
        rates.sort_by_key(|rate| (rate.currency, rate.from));
        Self { currency, rates }
    }

    /// By currency, then by day.
    pub fn rates(&self) -> &[ExchangeRate] {
        &self.rates
    }

    /// The latest rate on or before the day, or else the earliest. The home currency itself has none.
    pub fn rate_on(&self, currency: Currency, day: Date) -> Option<ExchangeRate> {
        let first_later = self.rates.partition_point(|rate| (rate.currency, rate.from) <= (currency, day));
        let (so_far, later) = self.rates.split_at(first_later);
        so_far.last().into_iter().chain(later.first()).find(|rate| rate.currency == currency).copied()
    }

    /// The same choice as [`Self::worth`] makes, as a table with one line for each currency on any day.
    pub fn periods(&self) -> impl Iterator<Item = RatePeriod> {
        let own = RatePeriod { currency: self.currency, rate: Decimal::ONE, since: None, until: None };
        let by_currency = self.rates.chunk_by(|one, next| one.currency == next.currency);
        let others = by_currency.flat_map(|rates| {
            rates.iter().enumerate().map(move |(position, rate)| RatePeriod {
                currency: rate.currency,
                rate: rate.rate,
                since: (position > 0).then_some(rate.from),
                until: rates.get(position + 1).map(|next| next.from),
            })
        });
        [own].into_iter().chain(others)
    }

    /// What one unit of a currency is worth in the home currency on a day.
    pub fn worth(&self, currency: Currency, day: Date) -> Option<Decimal> {
        if currency == self.currency {
            return Some(Decimal::ONE);
        }
        self.rate_on(currency, day).map(|rate| rate.rate)
    }

    /// How much of `to` one unit of `from` buys on a day.
    pub fn rate_between(&self, from: Currency, to: Currency, day: Date) -> Option<Decimal> {
        self.worth(from, day)?.checked_div(self.worth(to, day)?)
    }

    /// A sum in any currency, by way of the home one and to its smallest coin. None if either has no rate.
    pub fn convert_to(&self, currency: Currency, money: Money, day: Date) -> Option<Money> {
        if money.currency == currency {
            return Some(money);
        }
        let at_home = money.amount.checked_mul(self.worth(money.currency, day)?)?;
        let exact = at_home.checked_div(self.worth(currency, day)?)?;
        Some(Money { amount: exact, currency }.rounded())
    }

    /// Adds up sums, each at the rate of its own day. Only the total is rounded.
    pub fn total(&self, sums: impl IntoIterator<Item = (Money, Date)>) -> HomeTotal {
        let mut total = HomeTotal::zero(self.currency);
        for (money, day) in sums {
            total.add(match self.worth(money.currency, day) {
                Some(worth) => Money { amount: money.amount.saturating_mul(worth), currency: self.currency },
                None => money,
            });
        }
        total.sum = total.sum.rounded();
        total
    }

    /// Only the rates that hold on a day, which then hold on every day. An approval keeps these.
    pub fn fixed_on(&self, day: Date, currencies: impl IntoIterator<Item = Currency>) -> Self {
        self.as_kept(&KeptRates { day, home: None }, currencies)
    }

    /// The rates that an approval kept. Where it kept none into this currency, those of its day.
    pub fn as_kept(&self, kept: &KeptRates, currencies: impl IntoIterator<Item = Currency>) -> Self {
        let then = kept.home.as_ref().filter(|then| then.currency == self.currency);
        let rate =
            |currency| then.and_then(|then| then.rate_on(currency, kept.day)).or(self.rate_on(currency, kept.day));
        Self::new(self.currency, currencies.into_iter().filter_map(rate).collect())
    }

    /// A whole amount as one figure, at the rates that are kept for it. None if some part of it has no rate.
    pub fn convert_kept(&self, kept: &KeptRates, sums: &[Money]) -> Option<Money> {
        let rates = self.as_kept(kept, sums.iter().map(|sum| sum.currency));
        let total = rates.total(sums.iter().map(|&sum| (sum, kept.day)));
        total.without_rate.is_empty().then_some(total.sum)
    }

    /// What one unit of a currency is worth at the rates that are kept.
    pub fn kept_worth(&self, kept: &KeptRates, currency: Currency) -> Option<Decimal> {
        self.as_kept(kept, [currency]).worth(currency, kept.day)
    }

    /// `EUR 920.00, at 0.92 for USD`. None if there is nothing to convert.
    pub fn describe(&self, sums: &[Money], day: Date) -> Option<String> {
        let foreign: Vec<_> = sums.iter().filter(|sum| sum.currency != self.currency).collect();
        let rate = |sum: &&Money| Some(format!("{} for {}", self.worth(sum.currency, day)?.normalize(), sum.currency));
        let rates: Vec<_> = foreign.iter().filter_map(rate).collect();
        if rates.is_empty() {
            return foreign.first().map(|sum| format!("No exchange rate for {}", sum.currency));
        }
        Some(format!("{}, at {}", self.total(sums.iter().map(|&sum| (sum, day))), rates.join(" and ")))
    }

    /// `USD 1 is worth EUR 0.92 from 1 Jan 2027`.
    pub fn sentence(&self, rate: &ExchangeRate) -> String {
        let worth = rate.rate.normalize();
        format!("{} 1 is worth {} {worth} from {}", rate.currency, self.currency, format_date(rate.from))
    }
}

/// The days on which one rate holds.
#[derive(Debug, Clone, Copy)]
pub struct RatePeriod {
    pub currency: Currency,
    pub rate: Decimal,
    /// None for the earliest, which also holds before its day.
    pub since: Option<Date>,
    /// The first day of the next rate.
    pub until: Option<Date>,
}

/// A total in the home currency, with what could not be converted beside it.
#[derive(Debug, Clone, PartialEq, Eq, Serialize, Deserialize)]
pub struct HomeTotal {
    pub sum: Money,
    #[serde(default, skip_serializing_if = "BTreeMap::is_empty")]
    without_rate: BTreeMap<Currency, Decimal>,
}

impl HomeTotal {
    pub fn zero(currency: Currency) -> Self {
        Self { sum: Money { amount: Decimal::ZERO, currency }, without_rate: BTreeMap::new() }
    }

    /// Money that is still in another currency is kept apart, as having no rate.
    pub fn add(&mut self, money: Money) {
        let sum = if money.currency == self.sum.currency {
            &mut self.sum.amount
        } else {
            self.without_rate.entry(money.currency).or_default()
        };
        *sum = sum.saturating_add(money.amount);
    }

    /// With the sums that it was made from: `EUR 920.00 (USD 1,000.00)`, or `At least …` if some have no price.
    pub fn beside(&self, originals: &[Money], is_priced: bool) -> String {
        let is_converted = originals.iter().any(|sum| !self.parts().any(|part| part.currency == sum.currency));
        let at_least = if is_priced { "" } else { "At least " };
        if !is_converted {
            return format!("{at_least}{self}");
        }
        let originals: Vec<_> = originals.iter().map(Money::to_string).collect();
        format!("{at_least}{self} ({})", originals.join(" and "))
    }

    /// The sum, and then what it leaves out.
    pub fn parts(&self) -> impl Iterator<Item = Money> + use<> {
        [self.sum].into_iter().chain(self.without_rate())
    }

    /// The larger of the two, in each currency.
    pub fn at_least(mut self, other: &Self) -> Self {
        self.sum.amount = self.sum.amount.max(other.sum.amount);
        for (&currency, &amount) in &other.without_rate {
            let own = self.without_rate.entry(currency).or_default();
            *own = amount.max(*own);
        }
        self
    }

    /// What the sum leaves out, in the order of the currency codes.
    pub fn without_rate(&self) -> Vec<Money> {
        let sums = self.without_rate.iter().filter(|(_, amount)| !amount.is_zero());
        sums.map(|(&currency, &amount)| Money { amount, currency }).collect()
    }
}

/// `EUR 920.00`, or `EUR 920.00, and JPY 5,000 with no exchange rate`.
impl fmt::Display for HomeTotal {
    fn fmt(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        let left_out: Vec<_> = self.without_rate().iter().map(Money::to_string).collect();
        if left_out.is_empty() {
            return self.sum.fmt(out);
        }
        write!(out, "{}, and {} with no exchange rate", self.sum, left_out.join(" and "))
    }
}

#[cfg(test)]
mod tests {
    use time::macros::date;

    use super::*;

    fn money(text: &str) -> Money {
        let (currency, amount) = text.split_once(' ').unwrap();
        Money { amount: amount.parse().unwrap(), currency: currency.parse().unwrap() }
    }

    fn euros() -> HomeCurrency {
        let rate = |code: &str, rate: &str, from| ExchangeRate {
            currency: code.parse().unwrap(),
            rate: rate.parse().unwrap(),
            from,
        };
        let rates = vec![
            rate("USD", "0.90", date!(2027 - 03 - 01)),
            rate("GBP", "1.20", date!(2027 - 02 - 01)),
            rate("USD", "0.92", date!(2027 - 01 - 01)),
        ];
        HomeCurrency::new("EUR".parse().unwrap(), rates)
    }

    #[test]
    fn a_sum_goes_by_the_latest_rate_on_or_before_its_day_or_else_the_earliest() {
        let on = |day| euros().convert_to(euros().currency, money("USD 1000"), day);

        assert_eq!(on(date!(2020 - 01 - 01)), Some(money("EUR 920")));
        assert_eq!(on(date!(2027 - 02 - 28)), Some(money("EUR 920")));
        assert_eq!(on(date!(2027 - 03 - 01)), Some(money("EUR 900")));
        assert_eq!(on(date!(2040 - 01 - 01)), Some(money("EUR 900")));
    }

    #[test]
    fn two_foreign_currencies_meet_by_way_of_the_home_one() {
        let in_dollars = |sum| euros().convert_to("USD".parse().unwrap(), money(sum), date!(2027 - 03 - 01));

        assert_eq!(in_dollars("GBP 100"), Some(money("USD 133.33")));
        assert_eq!(in_dollars("EUR 90"), Some(money("USD 100")));
        assert_eq!(in_dollars("JPY 1"), None);
    }

    #[test]
    fn what_has_no_rate_is_named_beside_a_total() {
        let day = date!(2027 - 01 - 15);
        let total = euros().total(["EUR 80", "USD 1000", "JPY 5000"].map(|sum| (money(sum), day)));

        assert_eq!(total.to_string(), "EUR 1,000.00, and JPY 5,000 with no exchange rate");
    }

    #[test]
    fn a_fixed_rate_holds_on_every_day() {
        let fixed = euros().fixed_on(date!(2027 - 01 - 15), ["USD".parse().unwrap()]);

        assert_eq!(fixed.convert_to(fixed.currency, money("USD 1000"), date!(2027 - 06 - 01)), Some(money("EUR 920")));
        assert_eq!(fixed.rates().len(), 1);
    }
}
