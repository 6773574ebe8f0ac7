//! The details of a review's events, and what every event of a record means for its authors and its history.
#![deny(clippy::wildcard_enum_match_arm)]

use std::collections::{BTreeSet, HashSet};

use serde::{Deserialize, Serialize};
use time::Date;
use uuid::Uuid;

use super::{Contract, Labels, Number, RecordState, Stamp};
use crate::domain::{
    access::Person,
    change::Change,
    event::{AskEvent, CommentEvent, EvidenceEvent, RecordEvent, RentalEvent, ReviewEvent},
    evidence::Subject,
    field::{FieldRef, Label, Part},
    gate::Finding,
    text::{because, count},
};

#[derive(Debug, Clone, Default, PartialEq, Serialize, Deserialize)]
pub struct Creation {
    pub origin: Option<Origin>,
    /// The authors of the unapproved record that this is a copy of.
    #[serde(default, skip_serializing_if = "BTreeSet::is_empty")]
    pub earlier_authors: BTreeSet<Uuid>,
    /// The mailboxes of whoever wrote in it through an ask.
    #[serde(default, skip_serializing_if = "BTreeSet::is_empty")]
    pub earlier_writers: BTreeSet<String>,
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub contract: Option<Contract>,
}

#[derive(Debug, Clone, Default, PartialEq, Serialize, Deserialize)]
pub struct Writing {
    pub origin: Option<Origin>,
    /// Set if only these changed on an approved record, which stays approved.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub labels: Option<Labels>,
    /// Set for as long as the record is a signed contract with no approval.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub contract: Option<Contract>,
}

#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
pub struct Submission {
    pub reviewer: Option<Person>,
}

#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
pub struct Withdrawal {
    pub reason: String,
}

/// Where content came from, when nobody typed it.
#[derive(Debug, Clone, PartialEq, Eq, Serialize, Deserialize)]
pub struct Origin {
    /// Completes "Created from …": `line 12 of register.csv`.
    pub words: String,
    /// The record that was copied.
    pub evaluation_id: Option<Uuid>,
}

impl Origin {
    /// Stored events tell a renewal from a plain copy by these words alone, so they can never change.
    const RENEWAL: &str = ", as its renewal";

    pub fn renewal_of(number: Number, id: Uuid) -> Self {
        Self { words: format!("{number}{}", Self::RENEWAL), evaluation_id: Some(id) }
    }

    /// The rental that this renews, if it is a renewal.
    pub fn renews(&self) -> Option<Number> {
        self.evaluation_id?;
        self.words.strip_suffix(Self::RENEWAL)?.parse().ok()
    }
}

#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
pub struct SendBack {
    pub stamp: Stamp,
    pub version: i32,
    pub fields: Vec<Remark>,
    pub note: String,
}

impl SendBack {
    /// The fields named here that these changes alter. A part or a list is altered by any change within it.
    pub(super) fn touched_by(&self, changes: &[Change]) -> impl Iterator<Item = &FieldRef> {
        let mut touched = HashSet::new();
        for address in changes.iter().filter_map(|change| change.address.as_ref()) {
            let part = &address.part;
            touched.extend([address.clone(), part.at("")]);
            if let Some(row) = part.row() {
                touched.extend([Part::Row(row.clone()).at(""), Part::About.at("rows")]);
            }
            touched.extend(match part {
                Part::Quote(row, _) => Some(Part::Row(row.clone()).at("quotes")),
                Part::Claim(_) => Some(Part::About.at("claims")),
                Part::Answer(_) => Some(Part::About.at("checklist")),
                Part::About | Part::Row(_) | Part::Section(..) | Part::OwnAnswer(_) | Part::Note(_) => None,
            });
        }
        self.fields.iter().map(|remark| &remark.address).filter(move |address| touched.contains(address))
    }
}

/// A field that a reviewer wants written or improved.
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
pub struct Remark {
    pub path: String,
    pub label: Label,
    pub address: FieldRef,
    pub note: String,
}

/// The decision not to rent, with what the gate said that day.
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
pub struct Rejection {
    pub stamp: Stamp,
    pub version: i32,
    pub on: Date,
    pub rules_version: u32,
    pub ready: bool,
    pub findings: Vec<Finding>,
    pub reason: String,
}

impl RecordEvent {
    /// Whether whoever did this may no longer approve the record.
    pub(super) fn makes_an_author(&self) -> bool {
        use {AskEvent::*, CommentEvent::*, EvidenceEvent::*, RentalEvent::*, ReviewEvent::*};
        match self {
            Self::Review(Created(_) | Edited(_) | Submitted(_)) => true,
            Self::Ask(RequestTaken(())) => true,
            // Whoever writes through an ask is made an author by the edit. A question, a yes or a no is not writing.
            Self::Ask(
                Asked(_) | AskWithdrawn(_) | AskAnswered(_) | AskRedirected(_) | CopyAllowed(_) | CopyRefused(_),
            )
            | Self::Ask(NoTakenBack(_) | NoCarriedOver(_) | QuestionPassed(_) | RequestSent(_) | RequestDismissed(_)) => {
                false
            }
            // Choosing what a reviewer sees is writing. Proving a duty is not.
            Self::Evidence(EvidenceAttached(file) | EvidenceRemoved(file)) => matches!(file.subject, Subject::Part(_)),
            Self::Review(SentBack(_) | Approved(_) | Declined(_) | Withdrawn(_))
            | Self::Rental(RentalStopped(_) | CopyDeleted(_) | CheckPassed(_) | CheckFailed(_) | RenewalDecided(_))
            | Self::Rental(CheckMoved(_) | DutyHandedOver(_) | ActualsRecorded(_) | RentalCancelled(_))
            | Self::Rental(DepositPaid(_) | DeliveryAccepted(_) | DutyCorrected(_))
            | Self::Comment(Commented(_)) => false,
        }
    }

    pub(super) fn summary(&self, before: &RecordState, changes: &[Change]) -> String {
        match self {
            Self::Review(event) => event.summary(before, changes),
            Self::Rental(event) => event.summary(),
            Self::Evidence(event) => event.summary(),
            Self::Comment(event) => event.summary(),
            Self::Ask(event) => event.summary(),
        }
    }
}

impl ReviewEvent {
    fn summary(&self, before: &RecordState, changes: &[Change]) -> String {
        let it = if before.is_amendment() { "the amendment" } else { "the evaluation" };
        match self {
            Self::Created(creation) => format!("Created the evaluation{}", source(creation.origin.as_ref())),
            Self::Edited(Writing { labels: Some(_), origin, .. }) => {
                format!("Changed {}{}, which needs no new review", what_changed(changes), source(origin.as_ref()))
            }
            Self::Edited(writing) => {
                let opening = if before.review.is_open() { "Changed" } else { "Opened an amendment and changed" };
                format!("{opening} {}{}", what_changed(changes), source(writing.origin.as_ref()))
            }
            Self::Submitted(Submission { reviewer: Some(reviewer) }) => {
                format!("Sent {it} for review, asking for {}", reviewer.name)
            }
            Self::Submitted(Submission { reviewer: None }) => format!("Sent {it} for review"),
            Self::SentBack(sent) => format!("Sent back {}{}", count(sent.fields.len(), "field"), because(&sent.note)),
            Self::Approved(approval) => approval.summary(it),
            Self::Declined(rejection) => format!("Declined {it}{}", because(&rejection.reason)),
            Self::Withdrawn(Withdrawal { reason }) if before.is_amendment() => {
                format!("Discarded the amendment{}", because(reason))
            }
            Self::Withdrawn(Withdrawal { reason }) => format!("Withdrew the evaluation{}", because(reason)),
        }
    }
}

/// ` from line 12 of register.csv`, or nothing.
fn source(origin: Option<&Origin>) -> String {
    origin.map(|origin| format!(" from {}", origin.words)).unwrap_or_default()
}

/// Names what all the changes lie within, such as `Row 1 · Exit path`, or else counts them.
fn what_changed(changes: &[Change]) -> String {
    let Some((first, others)) = changes.split_first() else { return "the order".into() };
    let shared = others.iter().try_fold(first.label.clone(), |shared, change| shared.shared_with(&change.label));
    shared.map_or_else(|| count(changes.len(), "field"), |label| label.to_string())
}
