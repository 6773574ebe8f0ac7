//! Money is decimal, always has a currency, and is never summed across currencies.

use std::{cmp::Ordering, fmt, str::FromStr};

use iso_currency::IntoEnumIterator;
use rust_decimal::Decimal;

use super::{
    choice::stored_as_text,
    number::{self, Numeral},
    text::quoted,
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

/// `USD 5,083.00`.
impl fmt::Display for Money {
    fn fmt(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(out, "{} {}", self.currency, number::format_rounded(self.amount, self.currency.decimals()))
    }
}
