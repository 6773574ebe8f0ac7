//! What went wrong with a rental's duties. It is only ever added to, so a past period keeps what was true in it.

use std::collections::HashMap;

use serde::{Deserialize, Serialize};
use time::{Date, OffsetDateTime};

use super::{Duty, DutyId, DutyKind, Rental};
use crate::domain::{evaluation::Id, event::RentalEvent, record::Stamp};

/// A due date that had passed by the day on which the duty was confirmed, moved or dropped.
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
pub struct Lapse {
    pub duty: DutyId,
    pub row_number: usize,
    pub due: Date,
    pub assignee: String,
    #[serde(with = "time::serde::rfc3339::option")]
    pub due_since: Option<OffsetDateTime>,
    pub ending: LapseEnding,
    /// When the ending was entered.
    pub ended_on: Date,
    #[serde(with = "time::serde::rfc3339")]
    pub ended_at: OffsetDateTime,
    /// Of a day that was late. Oldest first, and only the last can be in time.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub corrections: Vec<CorrectedDay>,
}

#[derive(Debug, Clone, Copy, PartialEq, Serialize, Deserialize)]
pub struct CorrectedDay {
    pub to: Date,
    #[serde(with = "time::serde::rfc3339")]
    pub at: OffsetDateTime,
}

/// Someone who had a duty before it was given to another.
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
pub struct EarlierHolder {
    pub name: String,
    #[serde(with = "time::serde::rfc3339")]
    pub until: OffsetDateTime,
}

#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum LapseEnding {
    /// On this day, which can be a day in time that was entered late.
    Done(Date),
    MovedTo(Date),
    Dropped,
}

/// A deletion dated before its row's stop, when the GPUs could still write a new copy.
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
pub struct EarlyDeletion {
    pub row: Id,
    pub row_number: usize,
    pub assignee: String,
    pub deleted_on: Date,
    pub stopped_on: Date,
    /// When the later of the two was entered.
    pub entered_on: Date,
    #[serde(with = "time::serde::rfc3339")]
    pub entered_at: OffsetDateTime,
}

/// What a lapse is told by.
struct Before {
    due: Date,
    is_open: bool,
    done_on: Option<Date>,
    entries: usize,
    assignee: String,
}

impl Rental {
    /// The days of a row's deletion and of its stop, if they are in the wrong order.
    pub fn deletion_before_stop(&self, row: &Id) -> Option<(Date, Date)> {
        let days = self.done_on(row, DutyKind::Delete).zip(self.done_on(row, DutyKind::Stop));
        days.filter(|(deleted_on, stopped_on)| deleted_on < stopped_on)
    }

    /// Makes a change to the duties, and keeps each missed date that it would otherwise hide.
    pub(super) fn noting_lapses(&mut self, today: Date, stamp: &Stamp, change: impl FnOnce(&mut Self)) {
        let before: HashMap<_, _> = self.duties.iter().map(|duty| (duty.id.clone(), Before::of(duty))).collect();
        change(self);
        for duty in &mut self.duties {
            let before = before.get(&duty.id);
            self.lapses.extend(before.and_then(|before| before.lapse(duty, today, stamp)));
            if duty.is_open() && before.is_none_or(|before| !before.is_open || before.due != duty.due) {
                duty.due_since = Some(stamp.at);
            }
            if before.is_some_and(|before| before.due != duty.due || (before.is_open && duty.dropped_on.is_some())) {
                duty.moved_at = Some(stamp.at);
            }
        }
    }

    /// Comes before the duty gets its corrected day.
    pub(super) fn note_correction(&mut self, id: &DutyId, to: Date, stamp: &Stamp) {
        let was_late = self.duty(id).is_some_and(|duty| duty.done_on > Some(duty.due));
        if let Some(lapse) = self.lapses.iter_mut().rfind(|lapse| was_late && lapse.duty == *id) {
            lapse.corrections.push(CorrectedDay { to, at: stamp.at });
        }
    }

    pub(super) fn note_early_deletion(&mut self, event: &RentalEvent, today: Date, stamp: &Stamp) {
        let Some(DutyId { row, .. }) = event.duty() else { return };
        let Some((deleted_on, stopped_on)) = self.deletion_before_stop(&row) else { return };
        let is_noted = self.early_deletions.iter().any(|noted| noted.row == row && noted.deleted_on == deleted_on);
        if let Some(deletion) = self.duty(&DutyKind::Delete.of(&row))
            && !is_noted
        {
            let noted = EarlyDeletion {
                row,
                row_number: deletion.row_number(),
                assignee: deletion.assignee.name.clone(),
                deleted_on,
                stopped_on,
                entered_on: today,
                entered_at: stamp.at,
            };
            self.early_deletions.push(noted);
        }
    }
}

impl Before {
    fn of(duty: &Duty) -> Self {
        Self {
            due: duty.due,
            is_open: duty.is_open(),
            done_on: duty.done_on,
            entries: duty.entries.len(),
            assignee: duty.assignee.name.clone(),
        }
    }

    fn lapse(&self, after: &Duty, today: Date, stamp: &Stamp) -> Option<Lapse> {
        let lapse = |ending, due_since, ended_on| Lapse {
            duty: after.id.clone(),
            row_number: after.row_number(),
            due: self.due,
            assignee: self.assignee.clone(),
            due_since,
            ending,
            ended_on,
            ended_at: stamp.at,
            corrections: Vec::new(),
        };
        match self.done_on.zip(after.done_on) {
            // A correction shows that it was late after all.
            Some((was, is)) if was <= self.due && self.due < is => {
                Some(lapse(LapseEnding::Done(is), Some(stamp.at), is))
            }
            _ if self.is_open && self.due < today => Some(lapse(self.ending(after)?, after.due_since, today)),
            _ => None,
        }
    }

    fn ending(&self, after: &Duty) -> Option<LapseEnding> {
        // A check that failed was carried out, although it stays open.
        let report = after.entries[self.entries.min(after.entries.len())..].iter().find_map(|it| it.event.report());
        match report {
            Some(report) => Some(LapseEnding::Done(report.on)),
            None if after.dropped_on.is_some() => Some(LapseEnding::Dropped),
            None => (after.due != self.due).then_some(LapseEnding::MovedTo(after.due)),
        }
    }
}
