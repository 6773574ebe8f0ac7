//! Money is decimal, always has a currency, and is never summed across currencies.

use std::{cmp::Ordering, collections::BTreeMap, fmt, str::FromStr};

use iso_currency::IntoEnumIterator;
use rust_decimal::{Decimal, RoundingStrategy};

use super::{
    choice::stored_as_text,
    number::{self, Numeral},
    text::{list, quoted},
};

/// An ISO 4217 currency.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Hash)]
pub struct Currency(iso_currency::Currency);

impl Currency {
    /// The currencies worth offering in a list: those in use, without metals and funds.
    pub fn offered() -> impl Iterator<Item = Self> {
        iso_currency::Currency::iter()
            .filter(|currency| !currency.is_fund() && !currency.is_special() && currency.is_superseded().is_none())
            .map(Self)
    }

    pub fn code(self) -> &'static str {
        self.0.code()
    }

    pub fn name(&self) -> &str {
        self.0.name()
    }

    /// How many decimals its smallest coin needs.
    pub fn decimals(self) -> u32 {
        self.0.exponent().unwrap_or(2).into()
    }

    /// The one written beside an amount. `$`, `¥` and `kr` each stand for several, so they name none.
    pub fn written_in(text: &str) -> Option<Self> {
        let text = number::normalised(text);
        let Numeral { before, after, .. } = Numeral::find(&text)?;
        [before, after].into_iter().find_map(|mark| {
            let code = match mark.trim_matches([' ', '+', '-', '(', ')']) {
                "€" => "EUR",
                "£" => "GBP",
                "₹" => "INR",
                "US$" => "USD",
                "A$" | "AU$" => "AUD",
                "CA$" => "CAD",
                code => code,
            };
            code.parse().ok()
        })
    }

    /// Whether an amount that is written like this can be in this currency.
    pub fn fits(self, text: &str) -> bool {
        let is_dollar = self.0.symbol().symbol.contains('$');
        Self::written_in(text).map_or(is_dollar || !text.contains('$'), |written| written == self)
    }
}

impl FromStr for Currency {
    type Err = String;

    fn from_str(text: &str) -> Result<Self, String> {
        iso_currency::Currency::from_code(&text.trim().to_ascii_uppercase())
            .map(Self)
            .ok_or_else(|| format!("{} is not a currency code. Use three letters, such as USD or EUR", quoted(text)))
    }
}

impl fmt::Display for Currency {
    fn fmt(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        out.write_str(self.code())
    }
}
stored_as_text!(Currency);

impl Ord for Currency {
    fn cmp(&self, other: &Self) -> Ordering {
        self.code().cmp(other.code())
    }
}

impl PartialOrd for Currency {
    fn partial_cmp(&self, other: &Self) -> Option<Ordering> {
        Some(self.cmp(other))
    }
}

#[derive(Debug, Clone, Copy, PartialEq, Eq, serde::Serialize, serde::Deserialize)]
pub struct Money {
    pub amount: Decimal,
    pub currency: Currency,
}

impl Money {
    /// To its smallest coin.
    pub fn rounded(self) -> Self {
        let amount =
            self.amount.round_dp_with_strategy(self.currency.decimals(), RoundingStrategy::MidpointAwayFromZero);
        Self { amount: amount.normalize(), ..self }
    }
}

/// `USD 5,083.00`.
impl fmt::Display for Money {
    fn fmt(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(out, "{} {}", self.currency, number::format_rounded(self.amount, self.currency.decimals()))
    }
}

/// Money in several currencies, with a sum for each.
#[derive(Debug, Clone, Default, PartialEq, Eq, PartialOrd, Ord)]
pub struct Costs(BTreeMap<Currency, Decimal>);

impl Costs {
    pub fn add(&mut self, currency: Currency, cost: Decimal) {
        let sum = self.0.entry(currency).or_default();
        *sum = sum.saturating_add(cost);
    }

    pub fn of(&self, currency: Currency) -> Decimal {
        self.0.get(&currency).copied().unwrap_or_default()
    }

    pub fn is_empty(&self) -> bool {
        self.0.is_empty()
    }

    pub fn each(&self) -> impl Iterator<Item = Money> {
        self.0.iter().map(|(&currency, &amount)| Money { amount, currency })
    }

    /// As they are stored: in the order of the currency codes, and with no trailing zeros.
    pub fn to_vec(&self) -> Vec<Money> {
        self.each().map(|sum| Money { amount: sum.amount.normalize(), ..sum }).collect()
    }
}

impl fmt::Display for Costs {
    fn fmt(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        out.write_str(&list(self.each().map(|money| money.to_string())))
    }
}

impl FromIterator<Money> for Costs {
    fn from_iter<T: IntoIterator<Item = Money>>(sums: T) -> Self {
        let mut costs = Self::default();
        sums.into_iter().for_each(|sum| costs.add(sum.currency, sum.amount));
        costs
    }
}
