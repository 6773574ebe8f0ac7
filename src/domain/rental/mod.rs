//! The life of an approved rental: its duties, its stop and its close.

mod actuals;
mod booking;
mod command;
mod copy;
mod deposit;
mod duty;
mod duty_actions;
mod event;
mod extension;
mod lapse;
mod next_term;
mod notice;
mod people;
mod renewal;
mod run;
mod schedule;
mod spending;

use std::collections::BTreeMap;

use serde::{Deserialize, Serialize};
use time::Date;

pub use self::{
    actuals::{Actuals, Figures},
    booking::{Booking, CopyStatus},
    command::{Command, DutyAction},
    copy::{CopyKind, RowUse},
    deposit::Deposit,
    duty::{Duty, DutyEntry, DutyId, DutyKind, Timing},
    duty_actions::DutyOutcome,
    event::{
        CancelledOn, CheckMove, Correction, FailedCheck, HandOver, NextTerm, RecordedActuals, RenewalChoice,
        RenewalDecision, Report,
    },
    extension::{Extension, NewHours, NewPrice},
    lapse::{CorrectedDay, EarlierHolder, EarlyDeletion, Lapse, LapseEnding},
    notice::RENEWAL_NOTICE,
    people::{Assignee, Directory, Holder},
    run::{Known, Run},
    schedule::Schedule,
    spending::{Spending, month_of, next_month},
};
use super::{choice::choices, evaluation::Id, event::RentalEvent, record::Stamp};

choices! {
    Phase {
        Active = "active", "Active";
        Stopped = "stopped", "Stopped";
        Closed = "closed", "Closed";
        Cancelled = "cancelled", "Cancelled";
    }
}

choices! {
    /// A phase as pages call it. A rental is active from its approval, but runs only from its first day.
    Stage {
        Coming = "coming", "Coming";
        Active = "active", "Running";
        Stopped = "stopped", "Stopped";
        Closed = "closed", "Closed";
        Cancelled = "cancelled", "Cancelled";
    }
}

impl Phase {
    /// `first_day` is that of the rows that are not stopped.
    pub fn stage_on(self, day: Date, first_day: Option<Date>) -> Stage {
        match self {
            Self::Active if first_day > Some(day) => Stage::Coming,
            Self::Active => Stage::Active,
            Self::Stopped => Stage::Stopped,
            Self::Closed => Stage::Closed,
            Self::Cancelled => Stage::Cancelled,
        }
    }
}

#[derive(Debug, Clone, Default, PartialEq, Serialize, Deserialize)]
#[serde(default)]
pub struct Rental {
    /// Every duty that an approval ever set, in the order of the rows.
    pub duties: Vec<Duty>,
    /// The latest figures of each row.
    pub actuals: BTreeMap<Id, Actuals>,
    /// For a row whose latest figures have no money, the last that had. Those are for fewer days.
    #[serde(skip_serializing_if = "BTreeMap::is_empty")]
    earlier_actuals: BTreeMap<Id, Actuals>,
    pub cancellation: Option<Cancellation>,
    /// What an auditor must see, whatever happened afterwards. Oldest first.
    pub lapses: Vec<Lapse>,
    pub early_deletions: Vec<EarlyDeletion>,
    /// Oldest first.
    pub runs: Vec<Run>,
    /// Of each row of the latest version.
    first_days: BTreeMap<Id, Date>,
}

#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
pub struct Cancellation {
    pub stamp: Stamp,
    pub reason: String,
}

impl Rental {
    /// None until it is approved or signed.
    pub fn phase(&self) -> Option<Phase> {
        let pending = |kind| self.open_duties().any(|duty| duty.id.kind == kind);
        let has_a_stop = self.duties.iter().any(|duty| duty.id.kind == DutyKind::Stop && duty.dropped_on.is_none());
        Some(match self.cancellation {
            Some(_) => Phase::Cancelled,
            None if !has_a_stop => return None,
            None if pending(DutyKind::Stop) => Phase::Active,
            None if pending(DutyKind::Check) => Phase::Stopped,
            None => Phase::Closed,
        })
    }

    pub fn is_over(&self) -> bool {
        matches!(self.phase(), Some(Phase::Closed | Phase::Cancelled))
    }

    pub fn duty(&self, id: &DutyId) -> Option<&Duty> {
        self.duties.iter().find(|duty| duty.id == *id)
    }

    pub fn open_duties(&self) -> impl Iterator<Item = &Duty> {
        self.duties.iter().filter(|duty| duty.is_open())
    }

    /// Of the duties to do, the one that is due first.
    pub fn next_duty(&self) -> Option<&Duty> {
        self.duties_to_do().min_by_key(|duty| duty.due)
    }

    /// The day on which a row's duty was done, if it has been.
    pub fn done_on(&self, row: &Id, kind: DutyKind) -> Option<Date> {
        self.duty(&kind.of(row))?.done_on
    }

    /// Whether a row's actuals reach to its stop.
    pub fn has_final_actuals(&self, row: &Id) -> bool {
        self.done_on(row, DutyKind::Stop).zip(self.actuals.get(row)).is_some_and(|(stop, it)| stop <= it.through)
    }

    pub fn apply(&mut self, event: &RentalEvent, stamp: &Stamp) {
        match event.entered_on() {
            Some(today) => {
                self.noting_lapses(today, stamp, |rental| rental.change_duties(event, stamp));
                self.note_early_deletion(event, today, stamp);
                self.note_runs(stamp.at, Self::first_day_in_force);
            }
            None => self.change_duties(event, stamp),
        }
    }

    fn change_duties(&mut self, event: &RentalEvent, stamp: &Stamp) {
        if let Some(duty) = event.duty().and_then(|id| self.duty_mut(&id)) {
            duty.entries.push(DutyEntry { stamp: stamp.clone(), event: event.clone() });
        }
        match event.clone() {
            RentalEvent::RentalStopped(report)
            | RentalEvent::CopyDeleted(report)
            | RentalEvent::CheckPassed(report)
            | RentalEvent::DepositPaid(report)
            | RentalEvent::DeliveryAccepted(report) => self.change(&report.duty, |duty| duty.done_on = Some(report.on)),
            RentalEvent::RenewalDecided(decision) => self.change(&decision.report.duty, |duty| {
                duty.reopen();
                duty.done_on = decision.settles_the_duty().then_some(decision.report.on);
            }),
            RentalEvent::CheckFailed(FailedCheck { report, next_check }) => {
                self.change(&report.duty, |check| check.move_to(next_check, report.on));
                // The copy was still there, so whoever deletes it has to do so again.
                self.change(&DutyKind::Delete.of(&report.duty.row), |deletion| {
                    deletion.reopen();
                    deletion.move_to(next_check, report.on.next_day().unwrap_or(report.on));
                });
            }
            RentalEvent::DutyCorrected(Correction { duty, to, .. }) => {
                self.note_correction(&duty, to, stamp);
                self.change(&duty, |duty| duty.done_on = Some(to))
            }
            RentalEvent::CheckMoved(CheckMove { row, to, entered_on, .. }) => {
                for kind in [DutyKind::Delete, DutyKind::Check] {
                    self.change(&kind.of(&row), |duty| duty.move_to(to, entered_on));
                }
            }
            RentalEvent::DutyHandedOver(HandOver { duty, to, .. }) => {
                self.change(&duty, |duty| duty.give_to(to, stamp))
            }
            RentalEvent::ActualsRecorded(RecordedActuals { row, actuals, .. }) => self.record_actuals(row, actuals),
            RentalEvent::RentalCancelled(CancelledOn { on, reason }) => {
                self.duties.iter_mut().for_each(|duty| duty.drop_on(on));
                self.cancellation = Some(Cancellation { stamp: stamp.clone(), reason });
            }
        }
    }

    fn duty_mut(&mut self, id: &DutyId) -> Option<&mut Duty> {
        self.duties.iter_mut().find(|duty| duty.id == *id)
    }

    fn change(&mut self, id: &DutyId, change: impl FnOnce(&mut Duty)) {
        self.duty_mut(id).map(change);
    }
}

#[cfg(test)]
pub(crate) mod tests;
