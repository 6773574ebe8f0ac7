//! The smallest part of a bill that a later file can replace or repeat.

use rust_decimal::prelude::ToPrimitive;
use serde::{Deserialize, Serialize};
use time::{Date, OffsetDateTime};

use crate::domain::spend::{Span, Sums};

const HOUR: i64 = 3_600;
const DAY: i64 = 24 * HOUR;

/// What one file charges one line on one day. A row that adds, and a correction, is a piece of its own.
#[derive(Debug, Clone, Copy, PartialEq)]
pub struct Piece {
    pub day: Date,
    pub hours: Hours,
    pub sums: Sums,
    pub arrival: Arrival,
    pub is_correction: bool,
    /// Tells apart single rows that are otherwise alike. It is made of no words, and is zero for a sum of rows.
    pub mark: u32,
    /// None for a single row.
    pub rows: Option<Rows>,
}

/// How many rows a piece is the sum of, and about what the cheapest and the dearest of them cost.
#[derive(Debug, Clone, Copy, PartialEq, Serialize, Deserialize)]
pub struct Rows(u32, f32, f32);

/// How a piece came, which says what can take its place.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Arrival {
    /// In a file that has all of its sub-account's charges for that time.
    Stated,
    /// In an increment.
    Added,
    /// In a file for another time. The file for its own time does not have it, and so does not replace it.
    Late,
}

/// Some hours of a day in UTC, with a bit for each.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize, Deserialize)]
pub struct Hours(u32);

/// The time for which one file has all the charges of one sub-account, in seconds from 1970.
#[derive(Debug, Clone, Copy, PartialEq)]
pub struct Stretch {
    pub start: i64,
    pub end: i64,
}

impl Hours {
    /// Of a line that was stored with its days alone.
    pub const UNKNOWN: Self = Self(0);

    pub fn with(self, other: Self) -> Self {
        Self(self.0 | other.0)
    }

    pub fn overlap(self, other: Self) -> bool {
        self.0 & other.0 != 0 || self == Self::UNKNOWN || other == Self::UNKNOWN
    }

    fn hold(self, other: Self) -> bool {
        self.with(other) == self
    }
}

impl Stretch {
    pub fn spanning(self, other: Self) -> Self {
        Self { start: self.start.min(other.start), end: self.end.max(other.end) }
    }

    /// A day, with the hour that it gains when the clocks go back.
    pub fn is_within_a_day(self) -> bool {
        self.end - self.start <= DAY + HOUR
    }

    pub fn days(self) -> Span {
        let day = |seconds| OffsetDateTime::from_unix_timestamp(seconds).map_or(Date::MAX, OffsetDateTime::date);
        Span { first: day(self.start), last: day(self.end - 1) }
    }

    /// Its seconds and its hours on a day. None if it has no part of that day.
    pub fn on(self, day: Date) -> Option<(i64, Hours)> {
        let midnight = day.midnight().assume_utc().unix_timestamp();
        let (start, end) = ((self.start - midnight).max(0), (self.end - midnight).min(DAY));
        let before = |hour: i64| (1_u32 << hour) - 1;
        (start < end).then(|| (end - start, Hours(before((end + HOUR - 1) / HOUR) & !before(start / HOUR))))
    }
}

impl Piece {
    /// A single row, as a file for its own time has it.
    pub fn new(day: Date, sums: Sums) -> Self {
        Self { day, hours: Hours::UNKNOWN, sums, arrival: Arrival::Stated, is_correction: false, mark: 0, rows: None }
    }

    pub fn add(&mut self, row: &Self) {
        let (Rows(count, cheapest, dearest), Rows(_, cost, _)) = (self.rows(), row.rows());
        self.rows = Some(Rows(count + 1, cheapest.min(cost), dearest.max(cost)));
        self.sums += row.sums;
        self.hours = self.hours.with(row.hours);
    }

    fn rows(&self) -> Rows {
        self.rows.unwrap_or_else(|| {
            let cost = self.sums.cost.normalize().to_f32().unwrap_or_default();
            Rows(1, cost, cost)
        })
    }

    /// However each of them came.
    pub(super) fn is_identical(&self, other: &Self) -> bool {
        (self.day, self.hours, self.sums, self.mark) == (other.day, other.hours, other.sums, other.mark)
    }

    /// Whether this row is one of those that `whole` is the sum of: it is for some of its hours, and is like them in
    /// length, quantity and cost. A machine runs each hour once, so that is the same use, even at a revised price.
    pub(super) fn is_use_within(&self, whole: &Self) -> bool {
        if self.is_correction || whole.is_correction || self.day != whole.day || !whole.hours.hold(self.hours) {
            return false;
        }
        let (Rows(count, cheapest, dearest), Rows(_, cost, _)) = (whole.rows(), self.rows());
        // Whoever says that a file adds knows better than a likeness.
        let leeway = if self.arrival == Arrival::Added { 1.0 } else { 2.0 };
        self.hours.0.count_ones().saturating_mul(count) == whole.hours.0.count_ones()
            && self.sums.used_hours.saturating_mul(count.into()) == whole.sums.used_hours
            && (cheapest / leeway..=dearest * leeway).contains(&cost)
    }
}
