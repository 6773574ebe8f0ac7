//! The hour that autumn repeats, in files that write local times.

use std::ops::Range;

use time::{Month, Weekday};

use crate::import::value::{DAY, HOUR, Timestamp};

/// The small hours of the Sundays on which Europe, North America and Australia end their summer time.
pub fn can_go_back(hour: i64) -> bool {
    let time = Timestamp::at(hour).written();
    let is_the_week =
        matches!((time.month(), time.day()), (Month::October, 25..) | (Month::November | Month::April, ..=7));
    is_the_week && time.weekday() == Weekday::Sunday && time.hour() < 4
}

/// For a job that lasted an hour longer than its times say, the hours among which one was repeated.
pub fn hours_that_may_repeat(start: i64, end: i64) -> Option<Range<i64>> {
    let touched = start - start % HOUR..end - end % HOUR + HOUR;
    let midnights = (start / DAY..=end / DAY).take(400).map(|day| day * DAY);
    let nights = midnights.filter(|&midnight| can_go_back(midnight));
    let mut shared = nights.map(|midnight| touched.start.max(midnight + HOUR)..touched.end.min(midnight + 4 * HOUR));
    shared.find(|hours| !hours.is_empty())
}
