//! Weeks, months and quarters, as reports name them: `2026-07`, `Jul 2026`, `2026-Q3`, `2026-W27`.

use std::ops::Range;

use time::{Date, Month, Weekday};

use super::date::{Timestamp, month_called};
use crate::import::heading::name_of;

/// Its first second and the one after its last. `heading` says what a bare number beside a year counts.
pub fn read_period(text: &str, heading: &str) -> Option<Range<i64>> {
    let text = text.trim().to_lowercase();
    let words: Vec<_> = text.split(|c: char| !c.is_alphabetic()).filter(|word| !word.is_empty()).collect();
    let mut numbers: Vec<_> = text.split(|c: char| !c.is_ascii_digit()).filter(|it| !it.is_empty()).collect();
    if let [joined] = numbers[..]
        && joined.len() == 6
    {
        numbers = vec![&joined[..4], &joined[4..]];
    }
    let heading = name_of(heading);
    let (year, number) = match numbers[..] {
        [year] if year.len() == 4 => (year.parse().ok()?, None),
        // Elsewhere, `Jul 26` is a day.
        [year] if year.len() == 2 && heading.starts_with("mon") => (2000 + year.parse::<i32>().ok()?, None),
        [year, number] | [number, year] if year.len() == 4 => (year.parse().ok()?, Some(number.parse::<u8>().ok()?)),
        _ => return None,
    };
    let months =
        |first: u8, length| month_from(Date::from_calendar_date(year, first.try_into().ok()?, 1).ok()?, length);
    let unit = if let [word] = words[..] { word } else { words.is_empty().then_some(heading.as_str())? };
    match (unit, number) {
        ("q" | "quarter", Some(quarter @ 1..=4)) => months(quarter * 3 - 2, 3),
        ("w" | "kw" | "week", Some(week)) => {
            let start = Timestamp::start_of(Date::from_iso_week_date(year, week, Weekday::Monday).ok()?).seconds();
            Some(start..start + 7 * 86_400)
        }
        (_, Some(month)) if words.is_empty() || unit == "m" => months(month, 1),
        (name, None) if !words.is_empty() => months(month_called(name)? as u8, 1),
        _ => None,
    }
}

/// So many months, from the start of the one that holds a day.
pub fn month_from(day: Date, months: u8) -> Option<Range<i64>> {
    let after = u8::from(day.month()) - 1 + months;
    let next = Date::from_calendar_date(day.year() + i32::from(after / 12), Month::January.nth_next(after), 1).ok()?;
    Some(Timestamp::start_of(day.replace_day(1).ok()?).seconds()..Timestamp::start_of(next).seconds())
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_period_is_read_as_reports_write_it() {
        let days = |text, heading| {
            let period = read_period(text, heading)?;
            Some(format!("{} {}", Timestamp::at(period.start).written().date(), (period.end - period.start) / 86_400))
        };
        for text in ["2026-12", "12/2026", "202612", "Dec 2026", "Dezember 2026", "Dec-26", "2026M12"] {
            assert_eq!(days(text, "Month").as_deref(), Some("2026-12-01 31"), "{text}");
        }
        assert_eq!(days("Q3 2026", "Period").as_deref(), Some("2026-07-01 92"));
        assert_eq!(days("2026-27", "Week").as_deref(), Some("2026-06-29 7"));
        for text in ["Dec 26", "2026-13", "2026", "Total 2026"] {
            assert_eq!(days(text, "Date"), None, "{text}");
        }
    }
}
