//! The days on which each row was held to run. What a later entry replaces is kept, so a closed period loses no rental.

use std::ops::Range;

use serde::{Deserialize, Serialize};
use time::{Date, Duration, OffsetDateTime, macros::datetime};

use super::{Duty, DutyKind, Rental};
use crate::domain::{
    change::Change,
    evaluation::Id,
    field::{Part, Section},
};

const END_OF_TIME: OffsetDateTime = datetime!(9999-12-31 0:00 UTC);

#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
pub struct Run {
    pub row: Id,
    pub provider: String,
    pub first_day: Date,
    /// As planned. Until its stop is confirmed, a row counts as running.
    pub last_day: Date,
    pub stopped_on: Option<Date>,
    #[serde(with = "time::serde::rfc3339")]
    pub known_from: OffsetDateTime,
    /// When a later entry replaced it.
    #[serde(with = "time::serde::rfc3339::option")]
    pub known_until: Option<OffsetDateTime>,
}

/// The stretch of time whose knowledge a period lists: from its own end to the moment of asking.
#[derive(Debug, Clone, Copy)]
pub struct Known {
    pub from: OffsetDateTime,
    pub until: OffsetDateTime,
}

impl Known {
    /// Only what is held to be true in the end.
    pub const LATEST: Self = Self { from: END_OF_TIME, until: END_OF_TIME };

    /// A period that is not over yet lists only what is known now.
    pub fn of(period: &Range<OffsetDateTime>, now: OffsetDateTime) -> Self {
        Self { from: now.min(period.end - Duration::MICROSECOND), until: now }
    }
}

impl Run {
    fn has_same_days(&self, other: &Self) -> bool {
        (&self.row, &self.provider) == (&other.row, &other.provider)
            && (self.first_day, self.last_day, self.stopped_on) == (other.first_day, other.last_day, other.stopped_on)
    }
}

impl Rental {
    /// Those that were held to be true at any moment of that time.
    pub fn runs_known(&self, known: Known) -> impl Iterator<Item = &Run> {
        let was_held =
            move |run: &&Run| run.known_from <= known.until && run.known_until.is_none_or(|at| at > known.from);
        self.runs.iter().filter(was_held)
    }

    /// An approval's event has no first days, so they are taken from the edits before it.
    pub fn note_first_days(&mut self, changes: &[Change]) {
        for change in changes {
            if let Some(address) = change.address.as_ref().filter(|address| address.key == "window_start")
                && let Part::Section(row, Section::Hours) = &address.part
            {
                match Date::deserialize(&change.new) {
                    Ok(day) => self.first_days.insert(row.clone(), day),
                    Err(_) => self.first_days.remove(row),
                };
            }
        }
    }

    /// Brings the runs in line with the stops. `first_day` gives that of a row as it is in force.
    pub(super) fn note_runs(&mut self, at: OffsetDateTime, first_day: impl Fn(&Self, &Id) -> Option<Date>) {
        let is_in_force = |duty: &&Duty| duty.id.kind == DutyKind::Stop && duty.dropped_on.is_none();
        let run_of = |stop: &Duty| {
            Some(Run {
                row: stop.id.row.clone(),
                provider: stop.plan.provider.clone(),
                first_day: first_day(self, &stop.id.row)?,
                last_day: stop.plan.due,
                stopped_on: stop.done_on,
                known_from: at,
                known_until: None,
            })
        };
        let mut fresh: Vec<_> = self.duties.iter().filter(is_in_force).filter_map(run_of).collect();
        for run in self.runs.iter_mut().filter(|run| run.known_until.is_none()) {
            match fresh.iter().position(|it| it.has_same_days(run)) {
                Some(position) => _ = fresh.remove(position),
                None => run.known_until = Some(at),
            }
        }
        self.runs.append(&mut fresh);
    }

    /// The first day of a row in the latest version.
    pub(super) fn written_first_day(&self, row: &Id) -> Option<Date> {
        self.first_days.get(row).copied()
    }

    /// The first day of a row as it is in force, whatever an open amendment says.
    pub(super) fn first_day_in_force(&self, row: &Id) -> Option<Date> {
        self.runs.iter().rfind(|run| run.row == *row && run.known_until.is_none()).map(|run| run.first_day)
    }
}
