//! One dated thing that a named person must do for a row, and whether it was done in time.

use std::{collections::BTreeSet, fmt, str::FromStr};

use serde::{Deserialize, Serialize};
use time::{Date, OffsetDateTime};

use super::{Assignee, Deposit, EarlierHolder, Report, schedule::Plan};
use crate::domain::{
    calendar::format_days,
    choice::{choices, stored_as_text},
    evaluation::Id,
    event::RentalEvent,
    record::Stamp,
    text::quoted,
};

choices! {
    DutyKind {
        Renewal = "renewal", "Decide on renewal", "Say whether the deal goes on, before it renews by itself.";
        Stop = "stop", "Stop or extend", "Switch the GPUs off, or have a longer window approved.";
        Delete = "delete", "Delete the copy", "Remove everything that the provider still holds.";
        Check = "check", "Check the deletion", "See for yourself that nothing is left with the provider.";
        Deposit = "deposit", "Pay the deposit", "Pay it only once the provider has shown what it must.";
        Delivery = "delivery", "Accept the delivery", "Test the machines, and accept them if they are as agreed.";
    }
}

impl DutyKind {
    pub fn of(self, row: &Id) -> DutyId {
        DutyId { row: row.clone(), kind: self }
    }

    /// Whether it can only happen once the row has begun.
    pub fn follows_the_start(self) -> bool {
        matches!(self, Self::Stop | Self::Delete | Self::Check)
    }

    /// Whether any lead may do it in their own name, whoever has it.
    pub fn is_for_any_lead(self) -> bool {
        matches!(self, Self::Renewal | Self::Deposit)
    }
}

/// A duty within its record: `r1-1.stop`.
#[derive(Debug, Clone, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct DutyId {
    pub row: Id,
    pub kind: DutyKind,
}

impl fmt::Display for DutyId {
    fn fmt(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(out, "{}.{}", self.row, self.kind.key())
    }
}

impl FromStr for DutyId {
    type Err = String;

    fn from_str(text: &str) -> Result<Self, String> {
        let (row, kind) = text.split_once('.').ok_or_else(|| format!("{} is no duty", quoted(text)))?;
        Ok(Self { row: row.parse()?, kind: kind.parse()? })
    }
}
stored_as_text!(DutyId);

#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
pub struct Duty {
    pub id: DutyId,
    pub due: Date,
    /// When it got this due date, or was opened again.
    #[serde(default, with = "time::serde::rfc3339::option")]
    pub due_since: Option<OffsetDateTime>,
    /// When it last got another due date, or was dropped. Whoever has it is told of that.
    #[serde(default, with = "time::serde::rfc3339::option", skip_serializing_if = "Option::is_none")]
    pub moved_at: Option<OffsetDateTime>,
    pub assignee: Assignee,
    /// Oldest first.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub earlier_holders: Vec<EarlierHolder>,
    pub done_on: Option<Date>,
    /// When it ceased to apply: the rental was cancelled, or an amendment took it away.
    pub dropped_on: Option<Date>,
    /// The first due date that it missed before it was moved, reopened or dropped.
    pub missed: Option<Date>,
    /// For a deposit, as its approval priced it.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub deposit: Option<Deposit>,
    /// For a check: who was given a copy before an amendment changed the provider.
    pub(super) earlier_providers: BTreeSet<String>,
    /// What was entered about it, oldest first.
    #[serde(rename = "steps")]
    pub entries: Vec<DutyEntry>,
    /// What the approval in force says. Handovers and new check dates depart from it.
    pub(super) plan: Plan,
}

#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
pub struct DutyEntry {
    pub stamp: Stamp,
    #[serde(rename = "deed")]
    pub event: RentalEvent,
}

/// Where a duty stands against its present due date.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Timing {
    DueIn(i64),
    OverdueBy(i64),
    DoneOnTime,
    DoneLateBy(i64),
    Dropped,
}

impl Timing {
    pub fn of_open(due: Date, today: Date) -> Self {
        match (due - today).whole_days() {
            days @ 0.. => Self::DueIn(days),
            days => Self::OverdueBy(-days),
        }
    }

    pub fn is_late(self) -> bool {
        matches!(self, Self::OverdueBy(_) | Self::DoneLateBy(_))
    }
}

impl fmt::Display for Timing {
    fn fmt(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        match *self {
            Self::DueIn(0) => write!(out, "Due today"),
            Self::DueIn(1) => write!(out, "Due tomorrow"),
            Self::DueIn(days) => write!(out, "Due in {}", format_days(days)),
            Self::OverdueBy(days) => write!(out, "{} overdue", format_days(days)),
            Self::DoneOnTime => write!(out, "Done"),
            Self::DoneLateBy(days) => write!(out, "Done {} late", format_days(days)),
            Self::Dropped => write!(out, "No longer needed"),
        }
    }
}

impl Duty {
    pub(super) fn new(plan: Plan) -> Self {
        Self {
            id: plan.id.clone(),
            due: plan.due,
            due_since: None,
            moved_at: None,
            assignee: plan.assignee.clone(),
            earlier_holders: Vec::new(),
            done_on: None,
            dropped_on: None,
            missed: None,
            deposit: None,
            earlier_providers: BTreeSet::new(),
            entries: Vec::new(),
            plan,
        }
    }

    pub fn is_open(&self) -> bool {
        self.done_on.is_none() && self.dropped_on.is_none()
    }

    /// Its row's position when it was last approved, from 1.
    pub fn row_number(&self) -> usize {
        self.plan.row_number
    }

    /// `Row 1 · Stop or extend`.
    pub fn label(&self) -> String {
        format!("Row {} · {}", self.row_number(), self.id.kind)
    }

    pub fn timing(&self, today: Date) -> Timing {
        match self.done_on {
            Some(done) if done > self.due => Timing::DoneLateBy((done - self.due).whole_days()),
            Some(_) => Timing::DoneOnTime,
            None if self.dropped_on.is_some() => Timing::Dropped,
            None => Timing::of_open(self.due, today),
        }
    }

    /// Whether it is late now or ever missed a date. No later date undoes that.
    pub fn is_late(&self, today: Date) -> bool {
        self.missed.is_some() || self.timing(today).is_late()
    }

    /// The entry that settled it, while it is done.
    pub fn confirmation(&self) -> Option<(&Stamp, &Report)> {
        self.done_on.and(self.reports().last())
    }

    /// Every time that someone said it was done, a failed check included.
    pub fn reports(&self) -> impl Iterator<Item = (&Stamp, &Report)> {
        self.entries.iter().filter_map(|entry| Some((&entry.stamp, entry.event.report()?)))
    }

    /// The last day on which it was carried out, as corrected, also if it has since been opened again.
    pub fn last_done_on(&self) -> Option<Date> {
        self.entries.iter().rev().find_map(|entry| match &entry.event {
            RentalEvent::DutyCorrected(correction) => Some(correction.to),
            event => event.report().map(|report| report.on),
        })
    }

    pub fn failed_checks(&self) -> usize {
        self.entries.iter().filter(|entry| matches!(entry.event, RentalEvent::CheckFailed(_))).count()
    }

    /// A duty that is done keeps the date that it was judged by.
    pub(super) fn move_to(&mut self, due: Date, today: Date) {
        if self.is_open() {
            self.remember_if_missed(today);
            self.due = due;
        }
    }

    pub(super) fn give_to(&mut self, assignee: Assignee, stamp: &Stamp) {
        let earlier = std::mem::replace(&mut self.assignee, assignee);
        self.earlier_holders.push(EarlierHolder { name: earlier.name, until: stamp.at });
    }

    pub(super) fn reopen(&mut self) {
        if let Some(done) = self.done_on.take() {
            self.remember_if_missed(done);
        }
    }

    pub(super) fn drop_on(&mut self, today: Date) {
        if self.is_open() {
            self.remember_if_missed(today);
            self.dropped_on = Some(today);
        }
    }

    fn remember_if_missed(&mut self, day: Date) {
        if day > self.due {
            self.missed.get_or_insert(self.due);
        }
    }
}
