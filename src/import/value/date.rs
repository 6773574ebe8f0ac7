//! Dates and times in the usual orders and forms.

use time::{Date, Month};
use unicode_normalization::UnicodeNormalization;

use super::spelling::{Open, Readings, Spelling};
use crate::{
    domain::choice::choices,
    import::{
        Question,
        cell::Cell,
        heading::{listed, name_of},
    },
};

choices! {
    DateOrder {
        DayFirst = "day_first", "The day: 3/11 is 3 November";
        MonthFirst = "month_first", "The month: 3/11 is 11 March";
    }
}

/// In seconds, as all times here are.
pub const HOUR: i64 = 3_600;
pub const DAY: i64 = 24 * HOUR;
const JULIAN_DAY_OF_1970: i64 = 2_440_588;
const SERIAL_OF_1970: f64 = 25_569.0;
/// In English, German, French, Spanish, Italian, Portuguese and Dutch. Any three letters or more will do.
const MONTHS: [&str; 12] = [
    "january januar janvier enero gennaio janeiro januari",
    "february februar fevrier febrero febbraio fevereiro februari",
    "march marz mrz mars marzo marco maart mrt",
    "april avril abril aprile",
    "may mai mayo maggio maio mei",
    "june juni juin junio giugno junho",
    "july juli juillet julio luglio julho",
    "august aout agosto augustus",
    "september septembre septiembre settembre setembro",
    "october oktober octobre octubre ottobre outubro",
    "november novembre noviembre novembro",
    "december dezember decembre diciembre dicembre dezembro",
];
const IDLE_WORDS: &str = "t st nd rd th er of de at um 年 月 日 년 월 일 mon monday tue tues tuesday wed wednesday \
    thu thur thurs thursday fri friday sat saturday sun sunday";

/// A time as written, in seconds from 1970.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub struct Timestamp {
    local: i64,
    offset: i32,
    pub has_clock: bool,
}

impl Timestamp {
    pub fn at(seconds: i64) -> Self {
        Self { local: seconds, offset: 0, has_clock: true }
    }

    pub fn start_of(date: Date) -> Self {
        Self { local: (i64::from(date.to_julian_day()) - JULIAN_DAY_OF_1970) * DAY, offset: 0, has_clock: false }
    }

    /// In UTC if it was written with an offset, so that lengths hold across a change of the clocks.
    pub fn seconds(self) -> i64 {
        self.local - i64::from(self.offset)
    }

    /// The day and the time of day as they were written.
    pub fn written(self) -> time::PrimitiveDateTime {
        let instant = time::OffsetDateTime::UNIX_EPOCH.saturating_add(time::Duration::seconds(self.local));
        instant.date().with_time(instant.time())
    }

    /// With a time of day from another column.
    pub fn with_clock(self, text: &str) -> Option<Self> {
        let text = text.to_ascii_lowercase();
        let (clock, offset, rest) = clock(&text)?;
        let local = self.local - self.local.rem_euclid(DAY) + clock;
        rest.is_empty().then_some(Self { local, offset, has_clock: true })
    }
}

/// The dates of one column.
#[derive(Debug, Clone)]
pub struct Dates(Spelling);

impl Dates {
    pub fn new(told: Option<DateOrder>) -> Self {
        Self(Spelling::new(told.map(|order| order as usize), None))
    }

    #[inline]
    pub fn read(&mut self, cell: Cell<'_>) -> Option<Timestamp> {
        iso(cell.text.as_bytes()).or_else(|| self.read_any(cell))
    }

    #[inline(never)]
    fn read_any(&mut self, cell: Cell<'_>) -> Option<Timestamp> {
        from_number(cell.text).or_else(|| {
            // Nobody who writes 3.11.2017 means March.
            if cell.text.trim_start_matches(|c: char| c.is_ascii_digit()).starts_with('.') {
                self.0.usual = Some(DateOrder::DayFirst as usize);
            }
            self.0.pick(readings(cell.text), cell)
        })
    }

    /// Whether the column must be read again, now that its order is known.
    pub fn settle(&mut self) -> Result<bool, Question> {
        let ask = |open: Open<'_>| {
            let text = match open {
                Open::Unproven(example) => format!("{example} could have the day or the month first."),
                Open::Mixed(day, month) => format!("{day} has the day first, and {month} the month."),
            };
            Question::among("date-order", format!("{text} Which comes first?"), DateOrder::OPTIONS)
        };
        self.0.mixed().map(ask).map_or(Ok(()), Err)?;
        self.0.settle().map_err(ask)
    }
}

pub fn is_date(text: &str) -> bool {
    readings(text) != [None, None]
}

/// `2025-09-12T14:06:12`, which is nearly every time in a large file.
#[inline]
fn iso(text: &[u8]) -> Option<Timestamp> {
    let &[y1, y2, y3, y4, b'-', m1, m2, b'-', d1, d2, b'T' | b' ', h1, h2, b':', n1, n2, b':', s1, s2, ref zone @ ..] =
        text
    else {
        return None;
    };
    let two = |tens: u8, ones: u8| {
        (tens.is_ascii_digit() && ones.is_ascii_digit()).then(|| u32::from(tens - b'0') * 10 + u32::from(ones - b'0'))
    };
    let day = day(two(y1, y2)? * 100 + two(y3, y4)?, two(m1, m2)?, two(d1, d2)?)?;
    let clock = time_of_day(two(h1, h2)?, two(n1, n2)?, two(s1, s2)?)?;
    matches!(zone, [] | [b'Z']).then_some(Timestamp::at(day.local + clock))
}

/// A spreadsheet's serial, `20240131`, or seconds (or thousandths, and so on) from 1970. Their ranges lie far apart.
fn from_number(text: &str) -> Option<Timestamp> {
    let number: f64 = text.parse().ok().or_else(|| text.replacen(',', ".", 1).parse().ok())?;
    if (30_000.0..80_000.0).contains(&number) || number == 2_958_465.0 {
        let local = ((number - SERIAL_OF_1970) * DAY as f64).round() as i64;
        return Some(Timestamp { local, offset: 0, has_clock: local % DAY != 0 });
    }
    if let (8, Ok(digits)) = (text.len(), text.parse::<u32>()) {
        return day(digits / 10_000, digits / 100 % 100, digits % 100);
    }
    let seconds = [1.0, 1e3, 1e6, 1e9].into_iter().map(|unit| number / unit).find(|n| (6e8..5e9).contains(n))?;
    Some(Timestamp::at(seconds.round() as i64))
}

fn readings(text: &str) -> Readings<Timestamp> {
    let read = || {
        let text =
            if text.is_ascii() { text.to_ascii_lowercase() } else { text.nfkc().collect::<String>().to_lowercase() };
        let Some(colon) = text.find(':') else { return days(&text) };
        let hour = text[..colon].trim_end_matches(|c: char| c.is_ascii_digit()).len();
        let (clock, offset, rest) = clock(&text[hour..])?;
        let days = days(&format!("{} {rest}", &text[..hour]))?;
        Some(days.map(|day| day.map(|day| Timestamp { local: day.local + clock, offset, has_clock: true })))
    };
    (text.len() < 80).then(read).flatten().unwrap_or_default()
}

/// The time of day that a text starts with, its offset from UTC, and the rest.
fn clock(text: &str) -> Option<(i64, i32, &str)> {
    let (hour, rest) = digits(text)?;
    let (minute, rest) = digits(rest.strip_prefix(':')?)?;
    let (second, rest) = rest.strip_prefix(':').map_or(Some((0, rest)), digits)?;
    let rest = rest.strip_prefix(['.', ',']).map_or(rest, |rest| rest.trim_start_matches(|c: char| c.is_ascii_digit()));
    let rest = rest.trim_start();
    let half = [("am", 0), ("a.m.", 0), ("pm", 12), ("p.m.", 12)].into_iter().find(|(half, _)| rest.starts_with(half));
    let (hour, rest) = match half {
        Some((half, from)) if hour <= 12 => (hour % 12 + from, &rest[half.len()..]),
        _ => (hour, rest),
    };
    let rest = without_zone_name(rest);
    let (offset, rest) = match rest.strip_prefix(['+', '-']) {
        Some(unsigned) => {
            let (first, after) = digits(unsigned)?;
            let (hours, (minutes, after)) = match after.strip_prefix(':') {
                Some(minutes) => (first, digits(minutes)?),
                None if unsigned.len() - after.len() > 2 => (first / 100, (first % 100, after)),
                None => (first, (0, after)),
            };
            let offset = time_of_day(hours, minutes, 0)? as i32;
            (if rest.starts_with('-') { -offset } else { offset }, without_zone_name(after))
        }
        None => (0, rest),
    };
    Some((time_of_day(hour, minute, second)?, offset, rest))
}

/// Names such as CST stand for several offsets, so a time that has only a name is taken as written.
fn without_zone_name(text: &str) -> &str {
    let text = text.trim_start();
    let rest = text.trim_start_matches(|c: char| c.is_ascii_lowercase());
    let name = &text[..text.len() - rest.len()];
    let is_zone = ["z", "utc", "uhr"].contains(&name) || ((3..=4).contains(&name.len()) && name.ends_with('t'));
    if is_zone { rest.trim_start() } else { text }
}

fn digits(text: &str) -> Option<(u32, &str)> {
    let (number, rest) = text.split_at(text.find(|c: char| !c.is_ascii_digit()).unwrap_or(text.len()));
    Some((number.parse().ok()?, rest))
}

fn days(text: &str) -> Option<Readings<Timestamp>> {
    let mut named = None;
    for word in text.split(|c: char| !c.is_alphabetic()).filter(|word| !word.is_empty()) {
        if !listed(IDLE_WORDS, word) && named.replace(month_called(word)?).is_some() {
            return None;
        }
    }
    let numbers: Vec<_> = text.split(|c: char| !c.is_ascii_digit()).filter(|digits| !digits.is_empty()).collect();
    let number = |digits: &str| digits.parse::<u32>().ok();
    let year = |digits: &str| match (digits.len(), number(digits)?) {
        (4, year) => Some(year),
        (2, year) => Some(year + if year < 70 { 2000 } else { 1900 }),
        _ => None,
    };
    Some(match (named, &numbers[..]) {
        (Some(month), &[y, d]) if y.len() == 4 => [day(year(y)?, month, number(d)?); 2],
        (Some(month), &[d, y]) => [day(year(y)?, month, number(d)?); 2],
        (None, &[y, m, d]) if y.len() == 4 => [day(year(y)?, number(m)?, number(d)?); 2],
        (None, &[a, b, y]) => [day(year(y)?, number(b)?, number(a)?), day(year(y)?, number(a)?, number(b)?)],
        _ => return None,
    })
}

pub(super) fn month_called(word: &str) -> Option<u32> {
    let word = Some(name_of(word)).filter(|word| word.len() >= 3)?;
    let mut months = (1..).zip(MONTHS).filter(|(_, names)| names.split(' ').any(|name| name.starts_with(&word)));
    months.next().filter(|_| months.next().is_none()).map(|(month, _)| month)
}

#[inline]
fn day(year: u32, month: u32, day: u32) -> Option<Timestamp> {
    let month = Month::try_from(u8::try_from(month).ok()?).ok()?;
    Date::from_calendar_date(year.try_into().ok()?, month, day.try_into().ok()?).ok().map(Timestamp::start_of)
}

fn time_of_day(hour: u32, minute: u32, second: u32) -> Option<i64> {
    let exists = (hour < 24 && minute < 60 && second <= 60) || (hour, minute, second) == (24, 0, 0);
    exists.then(|| (hour * 3_600 + minute * 60 + second).into())
}

#[cfg(test)]
mod tests {
    use super::*;

    fn read(text: &str) -> Option<i64> {
        Dates::new(None).read(Cell { text, line: 2, is_number: false }).map(Timestamp::seconds)
    }

    #[test]
    fn one_instant_in_many_spellings() {
        for text in [
            "2024-01-31T15:00:00",
            "2024-01-31T20:30:00.000+05:30",
            "2024-01-31 10:00:00 -0500 EST",
            "2024/01/31 15:00",
            "31.01.2024, 15:00 Uhr",
            "1/31/24 3:00 PM",
            "Wed Jan 31 15:00:00 2024",
            "January 31st, 2024 at 3:00pm",
            "31 janv. 2024 15:00",
            "2024年1月31日 15:00",
            "45322,625",
            "1706713200",
            "1706713200000",
        ] {
            assert_eq!(read(text), Some(1_706_713_200), "{text}");
        }
    }

    #[test]
    fn no_date_is_made_up() {
        for text in
            ["", "2024", "Jan 2024", "Q1 2024", "31/31/2024", "2023-02-29", "2024-01-31 25:00", "1 jui 2024", "12"]
        {
            assert_eq!(read(text), None, "{text}");
        }
    }
}
