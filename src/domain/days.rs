//! The organisation's days. Each instant goes by the time zone that the organisation had then, so changing the zone
//! moves nothing from one past day to another. Nor does it open a day again: after a move to the west, the day that
//! had begun lasts until it ends there.

use std::ops::Range;

use time::{Date, Duration, OffsetDateTime, macros::datetime};

use super::calendar::Zone;

const BEGINNING: OffsetDateTime = datetime!(0001-01-01 0:00 UTC);
const END: OffsetDateTime = datetime!(9999-12-31 0:00 UTC);

/// Each zone with the instant from which it held, oldest first. The first also holds for all that came before.
#[derive(Debug, Clone, Default)]
pub struct Days(pub Vec<(OffsetDateTime, Zone)>);

impl Days {
    pub fn always(zone: Zone) -> Self {
        Self(vec![(BEGINNING, zone)])
    }

    pub fn zone_at(&self, instant: OffsetDateTime) -> Zone {
        let then = self.0.iter().rfind(|(since, _)| *since <= instant);
        then.or(self.0.first()).map_or(Zone::UTC, |&(_, zone)| zone)
    }

    pub fn date_at(&self, instant: OffsetDateTime) -> Date {
        let left = self.spans().filter(|(_, held)| held.end <= instant);
        let reached = left.map(|(zone, held)| zone.date_at(held.end - Duration::MICROSECOND));
        reached.fold(self.zone_at(instant).date_at(instant), Date::max)
    }

    /// `12 Jan 2027, 14:05 CET`.
    pub fn show(&self, instant: OffsetDateTime) -> String {
        self.zone_at(instant).show(instant)
    }

    /// The instants that fall on these days.
    pub fn instants(&self, from: Option<Date>, to: Option<Date>) -> Range<OffsetDateTime> {
        let start = from.map_or(BEGINNING, |day| self.first_reached(|zone| zone.start_of(day)));
        start..to.map_or(END, |day| self.end_of(day))
    }

    /// The first instant after a day.
    pub fn end_of(&self, day: Date) -> OffsetDateTime {
        self.first_reached(|zone| zone.end_of(day))
    }

    /// The first instant at which a midnight had come in the zone of that time.
    fn first_reached(&self, midnight: impl Fn(Zone) -> OffsetDateTime) -> OffsetDateTime {
        let reached = |(zone, held): (Zone, Range<OffsetDateTime>)| {
            Some(midnight(zone).max(held.start)).filter(|instant| *instant < held.end)
        };
        self.spans().find_map(reached).unwrap_or(END)
    }

    /// Each zone with the time for which it held.
    fn spans(&self) -> impl Iterator<Item = (Zone, Range<OffsetDateTime>)> {
        let later = || self.0.iter().skip(1).copied();
        let starts = [(BEGINNING, self.zone_at(BEGINNING))].into_iter().chain(later());
        let ends = later().map(|(since, _)| since).chain([END]);
        starts.zip(ends).map(|((since, zone), until)| (zone, since..until))
    }
}

#[cfg(test)]
mod tests {
    use time::macros::date;

    use super::*;

    #[test]
    fn an_instant_is_within_a_period_exactly_if_its_day_is_and_no_day_comes_twice() {
        for (before, after) in [("Asia/Tokyo", "America/Los_Angeles"), ("America/Los_Angeles", "Asia/Tokyo")] {
            let days = Days(vec![
                (datetime!(2027-01-01 0:00 UTC), before.parse().unwrap()),
                (datetime!(2027-03-31 20:00 UTC), after.parse().unwrap()),
            ]);
            let first_quarter = days.instants(Some(date!(2027 - 01 - 01)), Some(date!(2027 - 03 - 31)));

            assert_eq!(first_quarter.end, days.instants(Some(date!(2027 - 04 - 01)), None).start);
            for hour in 0..72 {
                let instant = datetime!(2027-03-30 12:00 UTC) + Duration::hours(hour);
                let day = days.date_at(instant);
                assert_eq!(first_quarter.contains(&instant), day <= date!(2027 - 03 - 31), "{instant}");
                assert!(day <= days.date_at(instant + Duration::HOUR), "{instant}");
            }
        }
    }
}
