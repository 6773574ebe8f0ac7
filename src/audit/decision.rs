//! A decision as the log has it.

use time::{Date, OffsetDateTime};

use super::{Entry, Outline, Unreadable};
use crate::{
    domain::{
        days::Days,
        event::{Action, RecordSummary},
        gate::Finding,
        record::{Approval, Decision, Rejection},
    },
    hash::Hash,
};

#[derive(Debug, Clone)]
pub struct LoggedDecision {
    pub seq: i64,
    pub at: OffsetDateTime,
    /// The organisation's day, under which it is listed. The gate went by the record's own.
    pub on: Date,
    pub hash: Hash,
    pub record: RecordSummary,
    pub outcome: Decided,
}

#[derive(Debug, Clone)]
pub enum Decided {
    Approved(Box<Approval>),
    Declined(Box<Rejection>),
}

impl LoggedDecision {
    pub const ACTIONS: &[Action] = &[Action::Approved, Action::Declined];

    /// None for any other event, and for an approval that still waited for a second one.
    pub fn of(entry: &Entry, days: &Days) -> Result<Option<Self>, Unreadable> {
        let (record, outcome) = if entry.is(Action::Approved) {
            let Outline { record, details, .. } = entry.read_body::<Outline<Box<Approval>>>()?;
            (record.filter(|_| details.is_complete()), Decided::Approved(details))
        } else if entry.is(Action::Declined) {
            let Outline { record, details, .. } = entry.read_body()?;
            (record, Decided::Declined(details))
        } else {
            return Ok(None);
        };
        let (seq, at) = (entry.seq(), entry.envelope.at);
        Ok(record.map(|record| Self { seq, at, on: days.date_at(at), hash: entry.hash, record, outcome }))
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
