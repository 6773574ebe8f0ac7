//! Ranking needs one currency. Only a rate that the lead typed and dated brings a quote into it.

use rust_decimal::Decimal;
use serde::{Deserialize, Serialize};
use time::Date;

use super::checked::{Checked, checked};
use crate::domain::{evaluation::Quote, money::Currency};

/// One unit of `from` buys `rate` of `to`.
#[derive(Debug, Clone, Copy, PartialEq, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct Exchange {
    pub from: Currency,
    pub to: Currency,
    pub rate: Decimal,
    pub as_of: Date,
}

impl Exchange {
    pub(super) fn of(quote: &Quote, today: Date) -> Option<Self> {
        let typed = &quote.exchange;
        let as_of = typed.as_of.filter(|&day| day <= today)?;
        Some(Self { from: quote.currency?, to: typed.currency?, rate: typed.rate?, as_of })
    }
}

/// The currency that quotes are ranked in, with one rate for each other currency among them.
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct Ranking {
    pub currency: Currency,
    pub exchanges: Vec<Exchange>,
}

impl Ranking {
    /// A currency that all these quotes can be brought into. A rate typed on one quote serves every quote
    /// in its currency, and the latest one wins.
    pub(super) fn of(quotes: &[&Quote], today: Date) -> Option<Self> {
        let mut currencies: Vec<_> = quotes.iter().filter_map(|quote| quote.currency).collect();
        currencies.sort();
        currencies.dedup();
        let typed: Vec<_> = quotes.iter().filter_map(|quote| Exchange::of(quote, today)).collect();
        let latest =
            |from, to| typed.iter().filter(|rate| (rate.from, rate.to) == (from, to)).max_by_key(|rate| rate.as_of);
        currencies.iter().copied().chain(typed.iter().map(|rate| rate.to)).find_map(|currency| {
            let others = currencies.iter().filter(|&&other| other != currency);
            let exchanges = others.map(|&other| latest(other, currency).copied()).collect::<Option<_>>()?;
            Some(Self { currency, exchanges })
        })
    }

    pub fn convert(&self, amount: Decimal, from: Currency) -> Option<Decimal> {
        (self.worth(from)? * amount).get()
    }

    pub(super) fn worth(&self, from: Currency) -> Option<Checked> {
        if from == self.currency {
            return Some(checked(1));
        }
        self.exchanges.iter().find(|exchange| exchange.from == from).map(|exchange| checked(exchange.rate))
    }
}
