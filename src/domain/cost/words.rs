//! Figures as the comparison says them.

use rust_decimal::{Decimal, RoundingStrategy};

pub use crate::domain::text::list;
use crate::domain::{
    evaluation::Case,
    money::{Currency, Money},
    number,
    text::count,
};

/// With at most so many decimals, and no trailing zeros.
pub fn figure(number: Decimal, decimals: u32) -> String {
    number::format_number(rounded(number, decimals))
}

fn rounded(number: Decimal, decimals: u32) -> Decimal {
    number.round_dp_with_strategy(decimals, RoundingStrategy::MidpointAwayFromZero).normalize()
}

/// Fractions of an hour matter only while there are few hours.
pub fn hours(hours: Decimal) -> String {
    figure(hours, if hours.abs() < Decimal::from(10_000) { 2 } else { 0 })
}

/// `1 hour`, `1,700 hours`, where it is plain that they are GPU-hours.
pub fn in_hours(number: Decimal) -> String {
    count(hours(number), "hour")
}

/// `1 GPU-hour`, `2,688 GPU-hours`.
pub fn gpu_hours(number: Decimal) -> String {
    count(hours(number), "GPU-hour")
}

/// `1 month`, `6.5 months`.
pub fn quantity(number: Decimal, noun: &str) -> String {
    count(figure(number, 4), noun)
}

pub fn money(amount: Decimal, currency: Currency) -> String {
    Money { amount, currency }.to_string()
}

/// From a thousand on, without the cents.
pub fn round_money(money: Money) -> String {
    if money.amount < Decimal::ONE_THOUSAND {
        return money.to_string();
    }
    format!("{} {}", money.currency, figure(money.amount, 0))
}

/// For a list, where cents are noise. Less than one coin keeps them, so that it does not read as nothing.
pub fn whole_money(money: Money) -> String {
    if !money.amount.is_zero() && money.amount.abs() < Decimal::ONE {
        return money.to_string();
    }
    format!("{} {}", money.currency, number::format_rounded(money.amount, 0))
}

/// A price for an hour, where a fraction of a coin can decide: `USD 2.10`, `USD 0.6254`.
pub fn rate(rate: Decimal, currency: Currency) -> String {
    let needed = rounded(rate, currency.decimals() + 2).scale();
    format!("{currency} {}", number::format_rounded(rate, needed.max(currency.decimals())))
}

/// As [`rate`], but to the coin unless that would hide much of it: `USD 3.42`, `USD 0.625`.
pub fn round_rate(price: Decimal, currency: Currency) -> String {
    let finer = u32::from(price < Decimal::ONE) + u32::from(price < Decimal::new(1, 1));
    rate(rounded(price, currency.decimals() + finer), currency)
}

pub fn percent(share: Decimal, decimals: u32) -> String {
    format!("{}%", figure(share.saturating_mul(Decimal::ONE_HUNDRED), decimals))
}

/// `30 seconds`, `10 minutes`, `6 hours`, `4.5 days`.
pub fn duration(minutes: Decimal) -> String {
    let units = [(2 * 24 * 60, 24 * 60, "day"), (2 * 60, 60, "hour"), (1, 1, "minute")];
    let (amount, unit) = match units.into_iter().find(|&(from, ..)| minutes >= Decimal::from(from)) {
        Some((_, size, unit)) => (minutes / Decimal::from(size), unit),
        None => (minutes.saturating_mul(Decimal::from(60)), "second"),
    };
    count(figure(amount, 1), unit)
}

pub fn seconds(seconds: Decimal) -> String {
    count(figure(seconds, 2), "second")
}

/// `the base case`, `the low and base cases`, `every case`.
pub fn cases(cases: &[Case]) -> String {
    match cases {
        [only] => format!("the {} case", only.key()),
        _ if cases == Case::ALL => "every case".into(),
        _ => format!("the {} cases", list(cases.iter().map(|case| case.key()))),
    }
}
