//! Dates, times of day and time zones. A calendar date is never a midnight in some zone.

use std::{cmp::Ordering, collections::HashMap, fmt, str::FromStr, sync::LazyLock};

use rust_decimal::Decimal;
use time::{Date, Month, OffsetDateTime, Time, UtcOffset, macros::format_description};

use super::{
    choice::stored_as_text,
    text::{count, quoted},
};

/// Reads `2027-01-12`. Earlier years than 1900 are slips of the keyboard.
pub fn read_date(text: &str) -> Result<Date, String> {
    match Date::parse(text.trim(), format_description!("[year]-[month]-[day]")) {
        Ok(date) if date.year() >= 1900 => Ok(date),
        Ok(_) => Err(format!("{} is before 1900. Check the year", quoted(text))),
        Err(_) => Err(format!("{} is not a real date written as YYYY-MM-DD", quoted(text))),
    }
}

/// `12 Jan 2027`.
pub fn format_date(date: Date) -> String {
    const MONTHS: [&str; 12] = ["Jan", "Feb", "Mar", "Apr", "May", "Jun", "Jul", "Aug", "Sep", "Oct", "Nov", "Dec"];
    let (year, month, day) = date.to_calendar_date();
    format!("{day} {} {year}", MONTHS[month as usize - 1])
}

/// `Jan 2027`.
pub fn format_month(day: Date) -> String {
    format_date(day).split_once(' ').map(|(_, month)| month.into()).unwrap_or_default()
}

/// `1 Feb to 14 Feb 2027`.
pub fn format_span(start: Date, end: Date) -> String {
    let first = format_date(start);
    let first = if start.year() == end.year() { first.rsplit_once(' ').map_or("", |(day, _)| day) } else { &first };
    format!("{first} to {}", format_date(end))
}

/// The length of a window, which includes both of its end days.
pub fn days_in(start: Date, end: Date) -> i64 {
    (end - start).whole_days() + 1
}

/// The same day so many months on, or that month's last day if it has no such day.
pub fn add_months(day: Date, months: i64) -> Option<Date> {
    let month = month_number(day).checked_add(months)?;
    let year = i32::try_from(month.div_euclid(12)).ok()?;
    let month = Month::January.nth_next(month.rem_euclid(12) as u8);
    Date::from_calendar_date(year, month, day.day().min(month.length(year))).ok()
}

/// The length of a window in calendar months. A part month is its share of the days up to the next anniversary.
pub fn months_in(start: Date, end: Date) -> Option<Decimal> {
    let after = end.next_day().filter(|&after| start < after)?;
    let mut whole = month_number(after) - month_number(start);
    if add_months(start, whole)? > after {
        whole -= 1;
    }
    let anniversary = add_months(start, whole)?;
    let days_to = |day: Date| Decimal::from((day - anniversary).whole_days());
    Some((Decimal::from(whole) + days_to(after) / days_to(add_months(start, whole + 1)?)).normalize())
}

fn month_number(day: Date) -> i64 {
    i64::from(day.year()) * 12 + i64::from(u8::from(day.month())) - 1
}

/// `1 day`, `7 days`, whichever way they run.
pub fn format_days(days: i64) -> String {
    count(days.unsigned_abs(), "day")
}

/// A date, with a time of day if the writer knew it.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub struct Moment {
    pub date: Date,
    pub time: Option<Time>,
}

impl Moment {
    /// Times of day count only when both sides have one.
    pub fn is_before(self, other: Self) -> bool {
        let by_time = self.time.zip(other.time).map_or(Ordering::Equal, |(ours, theirs)| ours.cmp(&theirs));
        self.date.cmp(&other.date).then(by_time).is_lt()
    }

    pub fn show(self) -> String {
        self.time.map_or(format_date(self.date), |time| format!("{}, {}", format_date(self.date), format_time(time)))
    }
}

pub fn format_time(time: Time) -> String {
    match time.as_hms() {
        (hour, minute, 0) => format!("{hour:02}:{minute:02}"),
        (hour, minute, second) => format!("{hour:02}:{minute:02}:{second:02}"),
    }
}

impl FromStr for Moment {
    type Err = String;

    fn from_str(text: &str) -> Result<Self, String> {
        let Some((date, time)) = text.trim().split_once(['T', ' ']) else {
            return Ok(Self { date: read_date(text)?, time: None });
        };
        if date.is_empty() {
            return Err("Give the date as well as the time".into());
        }
        let date = read_date(date)?;
        let time = Time::parse(time, format_description!("[hour]:[minute][optional [:[second]]]"))
            .map_err(|_| format!("{} is not a time of day written as HH:MM or HH:MM:SS", quoted(time)))?;
        Ok(Self { date, time: Some(time) })
    }
}

impl fmt::Display for Moment {
    fn fmt(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self.time {
            Some(time) => write!(out, "{}T{}", self.date, format_time(time)),
            None => write!(out, "{}", self.date),
        }
    }
}
stored_as_text!(Moment);

/// A zone of the IANA time zone database.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub struct Zone(&'static str);

impl Zone {
    pub const UTC: Self = Self("UTC");

    /// The zones worth offering in a list: places, without the database's legacy aliases.
    pub fn offered() -> impl Iterator<Item = Self> {
        const AREAS: [&str; 9] = [
            "Africa/",
            "America/",
            "Antarctica/",
            "Asia/",
            "Atlantic/",
            "Australia/",
            "Europe/",
            "Indian/",
            "Pacific/",
        ];
        let places = tzdb::TZ_NAMES.iter().filter(|name| AREAS.iter().any(|area| name.starts_with(area)));
        [Self::UTC].into_iter().chain(places.map(|name| Self(name)))
    }

    pub fn name(self) -> &'static str {
        self.0
    }

    pub fn local(self, instant: OffsetDateTime) -> OffsetDateTime {
        let (seconds, _) = self.rule_at(instant);
        UtcOffset::from_whole_seconds(seconds)
            .ok()
            .and_then(|offset| instant.checked_to_offset(offset))
            .unwrap_or(instant)
    }

    pub fn date_at(self, instant: OffsetDateTime) -> Date {
        self.local(instant).date()
    }

    /// The first instant of a day here, also where the clocks change at midnight.
    pub fn start_of(self, day: Date) -> OffsetDateTime {
        let midnight = day.midnight().assume_utc();
        let quarter_hours = (-60..=60).map(|step| midnight.saturating_add(time::Duration::minutes(step * 15)));
        quarter_hours.into_iter().find(|&instant| self.date_at(instant) >= day).unwrap_or(midnight)
    }

    /// The first instant after a day here.
    pub fn end_of(self, day: Date) -> OffsetDateTime {
        day.next_day().map_or(day.with_time(Time::MAX).assume_utc(), |next| self.start_of(next))
    }

    /// `12 Jan 2027, 14:05 CET`.
    pub fn show(self, instant: OffsetDateTime) -> String {
        let local = self.local(instant);
        let (_, name) = self.rule_at(instant);
        let prefix = if name.starts_with(['+', '-']) { "UTC" } else { "" };
        format!("{}, {:02}:{:02} {prefix}{name}", format_date(local.date()), local.hour(), local.minute())
    }

    /// The seconds ahead of UTC, and what that time is called.
    fn rule_at(self, instant: OffsetDateTime) -> (i32, &'static str) {
        let rule = tzdb::tz_by_name(self.0).and_then(|zone| zone.find_local_time_type(instant.unix_timestamp()).ok());
        rule.map_or((0, "UTC"), |rule| (rule.ut_offset(), rule.time_zone_designation()))
    }
}

impl FromStr for Zone {
    type Err = String;

    fn from_str(text: &str) -> Result<Self, String> {
        // A list reads a zone for each of its lines.
        static BY_NAME: LazyLock<HashMap<String, Zone>> =
            LazyLock::new(|| tzdb::TZ_NAMES.iter().map(|name| (name.to_ascii_lowercase(), Zone(name))).collect());
        BY_NAME
            .get(&text.trim().replace(' ', "_").to_ascii_lowercase())
            .copied()
            .ok_or_else(|| format!("{} is not a time zone. Use a name such as Europe/Berlin", quoted(text)))
    }
}

impl fmt::Display for Zone {
    fn fmt(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        out.write_str(self.0)
    }
}
stored_as_text!(Zone);

#[cfg(test)]
mod tests {
    use time::macros::{date, datetime};

    use super::*;

    fn zone(name: &str) -> Zone {
        name.parse().unwrap()
    }

    #[test]
    fn one_instant_falls_on_different_days() {
        let instant = datetime!(2027-01-15 10:30 UTC);
        assert_eq!(zone("Pacific/Kiritimati").date_at(instant), date!(2027 - 01 - 16));
        assert_eq!(zone("Pacific/Pago_Pago").date_at(instant), date!(2027 - 01 - 14));
        assert_eq!(zone("europe/berlin").show(instant), "15 Jan 2027, 11:30 CET");
        assert_eq!(zone("Asia/Dubai").show(instant), "15 Jan 2027, 14:30 UTC+04");
    }

    #[test]
    fn a_day_starts_even_where_midnight_is_skipped() {
        assert_eq!(zone("America/Havana").start_of(date!(2026 - 03 - 08)), datetime!(2026-03-08 05:00 UTC));
        assert_eq!(zone("Asia/Kathmandu").end_of(date!(2027 - 01 - 15)), datetime!(2027-01-15 18:15 UTC));
    }

    #[test]
    fn a_date_alone_is_not_before_a_time_on_that_day() {
        let moment = |text: &str| text.parse::<Moment>().unwrap();
        assert!(!moment("2026-12-01").is_before(moment("2026-12-01T08:00")));
        assert!(moment("2026-12-01T07:59:59").is_before(moment("2026-12-01 08:00")));
    }
}
