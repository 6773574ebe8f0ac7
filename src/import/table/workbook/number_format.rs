//! What a number format adds to a number: a currency, a unit, leading zeros. Its rounding and grouping are left out.

use crate::domain::number::Numeral;

/// Excel's own limit.
const MAX_CODE_LENGTH: usize = 255;
const SCALES: [&str; 4] = ["", "k", "m", "bn"];

#[derive(Debug, Clone, PartialEq)]
pub enum NumberFormat {
    Percent,
    Pattern {
        before: String,
        /// The places before the decimal point, and any text between them.
        places: Vec<Token>,
        after: String,
        /// How many times the number is shown divided by a thousand.
        thousands: usize,
    },
}

#[derive(Debug, Clone, Copy, PartialEq)]
pub enum Token {
    /// `0`, which shows a digit or a zero.
    Zero,
    /// `#`, which shows a digit or nothing.
    Digit,
    Text(char),
}

impl NumberFormat {
    /// Reads the part of a format code for positive numbers. None if it adds nothing to the number.
    pub fn parse(code: &str) -> Option<Self> {
        if code.chars().count() > MAX_CODE_LENGTH || code.contains("?/") || code.contains("E+0") {
            return None;
        }
        let code = code.replace("General", "#").replace("GENERAL", "#");
        let mut chars = code.chars();
        let mut pieces = Vec::new();
        let mut thousands = 0;
        let mut in_fraction = false;
        while let Some(next) = chars.next() {
            match next {
                ';' => break,
                '%' => return Some(Self::Percent),
                '"' => pieces.extend(chars.by_ref().take_while(|&c| c != '"').map(Token::Text)),
                '\\' => pieces.extend(chars.next().map(Token::Text)),
                // These leave room for the character after them.
                '_' | '*' => _ = chars.next(),
                // A colour, a condition, or a currency with its locale: `[$€-407]`.
                '[' => {
                    let inside: String = chars.by_ref().take_while(|&c| c != ']').collect();
                    let currency = inside.strip_prefix('$').unwrap_or_default();
                    pieces.extend(currency.chars().take_while(|&c| c != '-').map(Token::Text));
                }
                '.' => in_fraction = true,
                ',' => thousands += 1,
                '0' | '#' | '?' => {
                    thousands = 0;
                    if !in_fraction {
                        pieces.push(if next == '0' { Token::Zero } else { Token::Digit });
                    }
                }
                other => pieces.push(Token::Text(other)),
            }
        }
        let is_place = |piece: &Token| !matches!(piece, Token::Text(_));
        let first = pieces.iter().position(is_place)?;
        let last = pieces.iter().rposition(is_place)?;
        let mut places = pieces[first..=last].to_vec();
        if places[0] == Token::Digit {
            places.retain(|piece| !matches!(piece, Token::Text(' ' | '\u{A0}' | '.' | ',' | '\'')));
        }
        Self::pattern(&text_of(&pieces[..first]), places, &text_of(&pieces[last + 1..]), thousands)
    }

    /// The format that shows `number` as `shown`, for a file that holds the result and not the code.
    pub fn behind(shown: &str, number: f64) -> Option<Self> {
        let Numeral { before, figure, after } = Numeral::find(shown)?;
        if shown.len() > MAX_CODE_LENGTH || figure.contains(['E', 'e']) {
            return None;
        }
        let digits: String = figure.chars().filter(char::is_ascii_digit).collect();
        let whole = number.abs().trunc().to_string();
        let is_a_code = digits.trim_start_matches('0') == number.to_string()
            && (figure.starts_with('0') || figure.contains(['-', '/']));
        let place = |c: char| if c.is_ascii_digit() { Token::Zero } else { Token::Text(c) };
        let places = if is_a_code { figure.chars().map(place).collect() } else { Vec::new() };
        let [before, after] = match number < 0.0 {
            true => [before, after].map(|text| text.trim_matches(['-', '−', '(', ')'])),
            false => [before, after],
        };
        Self::pattern(before, places, after, whole.len().saturating_sub(digits.len()).div_ceil(3))
    }

    fn pattern(before: &str, places: Vec<Token>, after: &str, thousands: usize) -> Option<Self> {
        let [before, after] = match thousands {
            0 => [before.trim_start().to_owned(), after.trim_end().to_owned()],
            // The scale is written out afresh, so the format's own word for it goes.
            _ => [only_currency(before), format!("{}{}", SCALES.get(thousands)?, only_currency(after))],
        };
        let pads = places.iter().filter(|&&piece| piece != Token::Digit).count() > 1;
        (pads || !before.is_empty() || !after.is_empty()).then_some(Self::Pattern { before, places, after, thousands })
    }

    pub fn show(&self, number: f64) -> String {
        let Self::Pattern { before, places, after, thousands } = self else {
            return format!("{}%", (number * 1e12).round() / 1e10);
        };
        let figure = (number.abs() / 1000_f64.powi(*thousands as i32)).to_string();
        let (whole, fraction) = figure.split_at(figure.find('.').unwrap_or(figure.len()));
        let mut digits = whole.chars().rev();
        let mut backwards = Vec::new();
        for place in places.iter().rev() {
            backwards.extend(match place {
                Token::Zero => digits.next().or(Some('0')),
                Token::Digit => digits.next(),
                Token::Text(text) => Some(*text),
            });
        }
        let whole: String = digits.rev().chain(backwards.into_iter().rev()).collect();
        format!("{}{before}{whole}{fraction}{after}", if number < 0.0 { "-" } else { "" }).trim().to_owned()
    }
}

fn text_of(pieces: &[Token]) -> String {
    pieces.iter().filter_map(|piece| if let Token::Text(text) = piece { Some(text) } else { None }).collect()
}

/// The signs and the three-letter code in a text: the `€` of `T€`, the ` EUR` of `Mio. EUR`.
fn only_currency(text: &str) -> String {
    let mut words = text.split(|c: char| !c.is_ascii_uppercase());
    match words.find(|word| word.len() >= 3) {
        Some(code) => format!(" {} ", &code[code.len() - 3..]),
        None => text.chars().filter(|&c| !c.is_alphanumeric() && !c.is_whitespace() && c != '.').collect(),
    }
}
