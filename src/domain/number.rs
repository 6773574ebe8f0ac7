//! Numbers as people type and read them.

use std::borrow::Cow;

use rust_decimal::{Decimal, RoundingStrategy};
use unicode_normalization::UnicodeNormalization;

use super::text::quoted;

/// The largest size of any figure: far above real use, and far below what a `Decimal` holds.
const LARGEST: i64 = 1_000_000_000_000_000;

/// Reads a number as a program writes it: `-1700.5` or `1.7e3`.
pub fn read_plain(text: &str) -> Result<Decimal, String> {
    let digits = text.trim();
    let number = if digits.contains(['e', 'E']) { Decimal::from_scientific(digits) } else { digits.parse() };
    match number {
        Ok(number) if number.abs() <= Decimal::from(LARGEST) => Ok(number),
        Ok(_) => Err(too_large(text)),
        Err(_) => Err(format!("{} is not a number written as 1700.5", quoted(text))),
    }
}

/// Reads a number as a person types it: `1,700`, `1 700,5`, `1.700,50 €`, `$2.10`.
///
/// Pages show `1,700` and `2.125`, so those read as shown. `1.700` is asked about: much of the
/// world means seventeen hundred by it, and the rest would have stopped at `1.7` or `1.70`.
pub fn read_typed(text: &str) -> Result<Decimal, String> {
    let not_a_number = || format!("{} is not a number. Write it like 1,700 or 2.10", quoted(text));
    let normal = normalised(text);
    let numeral = Numeral::find(&normal).ok_or_else(not_a_number)?;
    let Numeral { before, figure, after } = numeral;
    let is_mark =
        |mark: &str| mark.is_empty() || is_currency_mark(mark) || is_currency_mark(&mark.to_ascii_uppercase());
    if !is_mark(before.replacen(['-', '+'], "", 1).trim()) || !is_mark(after.trim()) {
        return Err(not_a_number());
    }
    let digits = numeral.digits(typed_decimal_mark(figure)).ok_or_else(not_a_number)?;
    if could_be_thousands(figure) {
        let small = figure.trim_end_matches('0').trim_end_matches('.');
        return Err(format!("Does {figure} mean {} or {small}? Type it as one of those two", figure.replace('.', "")));
    }
    let sign = if before.contains('-') { "-" } else { "" };
    read_plain(&format!("{sign}{digits}")).map_err(|_| too_large(text))
}

fn too_large(text: &str) -> String {
    format!("{} is too large. The most is {}", quoted(text), format_number(LARGEST.into()))
}

/// A figure, and what is written before and after it. Forms and the cells of files are both read through it.
#[derive(Debug, Clone, Copy)]
pub struct Numeral<'a> {
    pub before: &'a str,
    pub figure: &'a str,
    pub after: &'a str,
}

impl<'a> Numeral<'a> {
    /// In a text that is [`normalised`].
    pub fn find(text: &'a str) -> Option<Self> {
        let first = text.find(|c: char| c.is_ascii_digit())?;
        let first = first - usize::from(text[..first].ends_with(['.', ',']));
        let last = text.rfind(|c: char| c.is_ascii_digit())?;
        Some(Self { before: &text[..first], figure: &text[first..=last], after: &text[last + 1..] })
    }

    /// The figure as [`read_plain`] takes it, if it is well formed with this decimal mark.
    pub fn digits(self, decimal_mark: char) -> Option<String> {
        let group_mark = if decimal_mark == '.' { ',' } else { '.' };
        let (whole, fraction) = self.figure.split_once(decimal_mark).unwrap_or((self.figure, ""));
        let groups: Vec<_> = whole.split([group_mark, ' ', '\'', '’']).collect();
        let all_digits =
            groups.iter().chain([&fraction]).all(|digits| digits.bytes().all(|byte| byte.is_ascii_digit()));
        let point = if fraction.is_empty() { "" } else { "." };
        (all_digits && are_thousands(&groups)).then(|| format!("0{}{point}{fraction}", groups.concat()))
    }
}

/// With plain digits, spaces and minus signs.
pub fn normalised(text: &str) -> Cow<'_, str> {
    if text.is_ascii() {
        text.into()
    } else {
        text.nfkc().map(|c| if "−–".contains(c) { '-' } else { c }).collect()
    }
}

/// A currency's code in capitals, or its symbol.
pub fn is_currency_mark(mark: &str) -> bool {
    iso_currency::Currency::from_code(mark).is_some() || is_currency_symbol(mark)
}

/// Letters alone are left out, since `2K` means two thousand far more often than two kyat.
pub fn is_currency_symbol(mark: &str) -> bool {
    let sign = mark.trim_start_matches(|c: char| c.is_ascii_uppercase());
    matches!(sign, "$" | "€" | "£" | "¥" | "₹" | "₩" | "₪" | "₺" | "円" | "元" | "kr" | "zł" | "Kč")
}

fn could_be_thousands(figure: &str) -> bool {
    figure.split_once('.').is_some_and(|(whole, fraction)| {
        let plain = whole.bytes().chain(fraction.bytes()).all(|byte| byte.is_ascii_digit());
        let leads = (1..=3).contains(&whole.len()) && !whole.starts_with('0');
        plain && leads && fraction.len() == 3 && fraction.ends_with('0')
    })
}

/// The last mark, unless it groups thousands: it is repeated, or it is the comma of `1,700`.
fn typed_decimal_mark(figure: &str) -> char {
    let is_last = |mark| figure.trim_end_matches(|c| !".,".contains(c)).ends_with(mark);
    let is_repeated = |mark| figure.matches(mark).count() > 1;
    let is_like_1_700 = figure.split_once(',').is_some_and(|(whole, rest)| are_thousands(&[whole, rest]));
    let has_decimal_comma = if is_last(',') { !is_repeated(',') && !is_like_1_700 } else { is_repeated('.') };
    if has_decimal_comma { ',' } else { '.' }
}

/// Groups of three, or of two before the last as in India.
fn are_thousands(groups: &[&str]) -> bool {
    match groups {
        [first, middle @ .., last] => {
            let even = |size| middle.iter().all(|group| group.len() == size);
            (1..=3).contains(&first.len()) && !first.starts_with('0') && last.len() == 3 && (even(3) || even(2))
        }
        _ => true,
    }
}

/// `1,700.50`, with the decimals that the number has.
pub fn format_number(number: Decimal) -> String {
    let plain = number.abs().to_string();
    let (whole, fraction) = plain.split_at(plain.find('.').unwrap_or(plain.len()));
    let mut shown = String::from(if number < Decimal::ZERO { "-" } else { "" });
    for (position, digit) in whole.chars().enumerate() {
        if position > 0 && (whole.len() - position).is_multiple_of(3) {
            shown.push(',');
        }
        shown.push(digit);
    }
    shown + fraction
}

/// As [`format_number`], rounded to exactly so many decimals.
pub fn format_rounded(number: Decimal, decimals: u32) -> String {
    let mut rounded = number.round_dp_with_strategy(decimals, RoundingStrategy::MidpointAwayFromZero);
    rounded.rescale(decimals);
    format_number(rounded)
}

/// A number for an input box, in a spelling that [`read_typed`] reads back without asking.
pub fn format_for_typing(number: Decimal) -> String {
    if could_be_thousands(&number.abs().to_string()) { format_rounded(number, 2) } else { format_number(number) }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn numbers_are_read_as_people_type_them() {
        for (typed, meant) in [
            ("1,700", "1700"),
            ("1 700,5", "1700.5"),
            ("1\u{202F}700", "1700"),
            ("$2.10", "2.10"),
            ("2,10 €", "2.10"),
            ("USD 5,083.00", "5083.00"),
            ("1.700,50", "1700.50"),
            ("1.234.567", "1234567"),
            ("12,34,567", "1234567"),
            ("1'700.5", "1700.5"),
            ("0,125", "0.125"),
            ("2.125", "2.125"),
            (".5", "0.5"),
            ("-$3", "-3"),
            ("１７００", "1700"),
        ] {
            assert_eq!(read_typed(typed).map(|number| number.to_string()).as_deref(), Ok(meant), "{typed}");
        }
    }

    #[test]
    fn an_ambiguous_number_is_asked_about() {
        assert_eq!(read_typed("1.700").unwrap_err(), "Does 1.700 mean 1700 or 1.7? Type it as one of those two");
        assert_eq!(read_typed(&format_for_typing("1.700".parse().unwrap())), Ok("1.7".parse().unwrap()));
    }

    #[test]
    fn other_text_is_no_number() {
        for typed in ["lots", "1.7k", "2M", "10-20", "1,70,0", "1..2", "12 34", "5%", ".", "1e9", "9999999999999999999"]
        {
            assert!(read_typed(typed).is_err(), "{typed}");
        }
    }
}
