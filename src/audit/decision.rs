//! A decision as the log has it.

use serde::Deserialize;
use time::{Date, OffsetDateTime};

use super::{Entry, Unreadable};
use crate::domain::{
    days::Days,
    event::{Action, RecordSummary},
    gate::Finding,
    record::{Approval, Decision, Rejection},
};
use crate::hash::Hash;

#[derive(Debug, Clone)]
pub struct LoggedDecision {
    pub seq: i64,
    pub at: OffsetDateTime,
    /// The day that it is listed under: the gate's own day, until [`Self::dated`] gives the organisation's.
    day: Date,
    pub hash: Hash,
    pub record: RecordSummary,
    pub outcome: Decided,
}

#[derive(Debug, Clone)]
pub enum Decided {
    Approved(Box<Approval>),
    Declined(Box<Rejection>),
}

/// The body of a decision's event, read straight into its type, since reports go through every one.
#[derive(Deserialize)]
struct DecisionBody<T> {
    record: Option<RecordSummary>,
    details: T,
}

impl LoggedDecision {
    pub const ACTIONS: &[Action] = &[Action::Approved, Action::Declined];

    /// None for any other event, and for an approval that still waited for a second one.
    pub fn of(entry: &Entry) -> Result<Option<Self>, Unreadable> {
        let (record, outcome) = if entry.is(Action::Approved) {
            let DecisionBody { record, details } = entry.read_body::<DecisionBody<Box<Approval>>>()?;
            (record.filter(|_| details.is_complete()), Decided::Approved(details))
        } else if entry.is(Action::Declined) {
            let DecisionBody { record, details } = entry.read_body()?;
            (record, Decided::Declined(details))
        } else {
            return Ok(None);
        };
        let day = match &outcome {
            Decided::Approved(approval) => approval.on,
            Decided::Declined(rejection) => rejection.on,
        };
        Ok(record.map(|record| Self {
            seq: entry.seq(),
            at: entry.envelope.at,
            day,
            hash: entry.hash,
            record,
            outcome,
        }))
    }

    pub fn dated(self, days: &Days) -> Self {
        Self { day: days.date_at(self.at), ..self }
    }

    pub fn approval(&self) -> Option<&Approval> {
        match &self.outcome {
            Decided::Approved(approval) => Some(approval),
            Decided::Declined(_) => None,
        }
    }

    pub fn rejection(&self) -> Option<&Rejection> {
        match &self.outcome {
            Decided::Approved(_) => None,
            Decided::Declined(rejection) => Some(rejection),
        }
    }

    pub fn decision(&self) -> Decision {
        if self.approval().is_some() { Decision::Rent } else { Decision::DontRent }
    }

    /// A declined amendment leaves the earlier approval in force.
    pub fn is_declined_amendment(&self) -> bool {
        self.decision() != self.record.decision
    }

    pub fn version(&self) -> i32 {
        match &self.outcome {
            Decided::Approved(approval) => approval.version,
            Decided::Declined(rejection) => rejection.version,
        }
    }

    pub fn on(&self) -> Date {
        self.day
    }

    pub fn by(&self) -> String {
        match &self.outcome {
            Decided::Approved(approval) => approval.approvers(),
            Decided::Declined(rejection) => rejection.stamp.by.name.clone(),
        }
    }

    pub fn findings(&self) -> &[Finding] {
        match &self.outcome {
            Decided::Approved(approval) => &approval.findings,
            Decided::Declined(rejection) => &rejection.findings,
        }
    }

    pub fn rules_version(&self) -> u32 {
        match &self.outcome {
            Decided::Approved(approval) => approval.rules_version(),
            Decided::Declined(rejection) => rejection.rules_version,
        }
    }
}
