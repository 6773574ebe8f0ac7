//! Where a record stands. It is a pure function of the record's events, so any past day can be replayed.

use std::collections::{BTreeMap, BTreeSet};

use serde::{Deserialize, Serialize};
use time::{Date, OffsetDateTime};
use uuid::Uuid;

use super::{Approval, Contract, Labels, Number, Origin, Rejection, SendBack, Signature, Writing};
use crate::domain::{
    access::Person,
    ask::{Asks, NO_LEAD},
    change::Change,
    choice::choices,
    event::{AskEvent, Event, RecordEvent, ReviewEvent},
    evidence::Evidence,
    field::{FieldRef, Part},
    gate::Finding,
    rental::Rental,
};

choices! {
    #[derive(Default)]
    ReviewState {
        #[default]
        Draft = "draft", "Draft";
        InReview = "in_review", "In review";
        SentBack = "sent_back", "Sent back";
        Approved = "approved", "Approved";
        Declined = "declined", "Declined";
        Withdrawn = "withdrawn", "Withdrawn";
    }
}

impl ReviewState {
    /// Still on its way to a decision.
    pub fn is_open(self) -> bool {
        matches!(self, Self::Draft | Self::InReview | Self::SentBack)
    }
}

choices! {
    Decision {
        Undecided = "undecided", "Undecided";
        Rent = "rent", "Rent";
        DontRent = "dont_rent", "Don’t rent";
    }
}

/// Who did something, and when it was entered.
#[derive(Debug, Clone, PartialEq, Eq, Serialize, Deserialize)]
pub struct Stamp {
    pub by: Person,
    #[serde(with = "time::serde::rfc3339")]
    pub at: OffsetDateTime,
}

#[derive(Debug, Clone, Default, PartialEq, Serialize, Deserialize)]
#[serde(default)]
pub struct RecordState {
    /// Counts changes to the content.
    pub version: i32,
    pub content_sha256: String,
    #[serde(rename = "state")]
    pub review: ReviewState,
    #[serde(with = "time::serde::rfc3339::option")]
    pub created_at: Option<OffsetDateTime>,
    /// The time of its latest event.
    #[serde(with = "time::serde::rfc3339::option")]
    pub updated_at: Option<OffsetDateTime>,
    /// When it came into its present state. Comments and files do not move this, so they cost no place in the queue.
    #[serde(with = "time::serde::rfc3339::option")]
    pub in_state_since: Option<OffsetDateTime>,
    /// How often it has been sent for review.
    pub round: i32,
    /// The rental whose next term this is.
    pub renews: Option<Number>,
    /// Who created it or last submitted it.
    pub lead: Person,
    /// Everyone who wrote or submitted it, or wrote the draft that it was copied from, and so may not approve it.
    pub authors: BTreeSet<Uuid>,
    /// Who has edited it since its last decision, and so finds it among their drafts.
    pub editors: BTreeSet<Uuid>,
    /// When each part was really last changed.
    pub written: BTreeMap<Part, Stamp>,
    /// The same, for the version in force.
    pub written_as_approved: BTreeMap<Part, Stamp>,
    pub requested_reviewer: Option<Person>,
    /// The latest send-back, until a decision ends the round.
    pub sent_back: Option<SendBack>,
    /// What that send-back names and someone has changed since.
    pub edited_since: BTreeSet<FieldRef>,
    /// Approvals of the version in review that still wait for another.
    pub signatures: Vec<Signature>,
    /// The approval in force.
    pub approval: Option<Approval>,
    /// The day on which its contract was signed, for as long as it has no approval.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub signed_on: Option<Date>,
    /// What its title and reference have become since, with no new review.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub labels: Option<Labels>,
    /// The latest decline, of the record or of an amendment.
    pub rejection: Option<Rejection>,
    pub rental: Rental,
    pub evidence: Evidence,
    #[serde(skip_serializing_if = "Asks::is_empty")]
    pub asks: Asks,
}

impl RecordState {
    pub fn decision(&self) -> Decision {
        match self.review {
            _ if self.approval.is_some() => Decision::Rent,
            ReviewState::Declined => Decision::DontRent,
            _ => Decision::Undecided,
        }
    }

    pub fn is_amendment(&self) -> bool {
        self.approval.is_some() && self.review.is_open()
    }

    /// The day and the findings of the decision on the current content, if it is decided.
    pub(super) fn decided(&self) -> Option<(Date, &[Finding])> {
        match self.review {
            ReviewState::Approved => self.approval.as_ref().map(|approval| (approval.on, &approval.findings[..])),
            ReviewState::Declined => self.rejection.as_ref().map(|rejection| (rejection.on, &rejection.findings[..])),
            _ => None,
        }
    }

    /// Those whose word stands on the record now.
    pub fn reviewers(&self) -> impl Iterator<Item = &Person> {
        let signatures = self.approval.iter().flat_map(|approval| &approval.signatures).chain(&self.signatures);
        let others = self
            .sent_back
            .iter()
            .map(|sent| &sent.stamp)
            .chain(self.rejection.iter().map(|rejection| &rejection.stamp));
        signatures.map(|signature| &signature.stamp).chain(others).map(|stamp| &stamp.by)
    }

    /// Takes in the next event of this record, as read from the log.
    pub fn replay(&mut self, event: &Event) {
        let (Some(actor), Some(update)) = (&event.actor, event.update()) else { return };
        self.version = update.after.version;
        self.content_sha256.clone_from(&update.after.content_sha256);
        self.apply(&update.event, &Stamp { by: actor.person(), at: update.after.at }, &event.changes);
    }

    pub(super) fn apply(&mut self, event: &RecordEvent, stamp: &Stamp, changes: &[Change]) {
        self.updated_at = Some(stamp.at);
        for address in changes.iter().filter_map(|change| change.address.as_ref()) {
            self.written.insert(address.part.clone(), stamp.clone());
        }
        self.rental.note_first_days(changes);
        if event.makes_an_author() {
            self.authors.insert(stamp.by.id);
        }
        if let Some(sent_back) = &self.sent_back {
            self.edited_since.extend(sent_back.touched_by(changes).cloned());
        }
        let before = self.review;
        match event {
            RecordEvent::Review(event) => self.apply_review(event, stamp),
            RecordEvent::Rental(event) => self.rental.apply(event, stamp),
            RecordEvent::Evidence(event) => self.evidence.apply(event, stamp, self.version),
            RecordEvent::Comment(_) => {}
            RecordEvent::Ask(event) => self.apply_ask(event, stamp),
        }
        self.asks.follow_duties(&self.rental);
        if self.review != before || self.in_state_since.is_none() {
            self.in_state_since = Some(stamp.at);
        }
    }

    fn apply_ask(&mut self, event: &AskEvent, stamp: &Stamp) {
        use AskEvent::*;
        self.asks.apply(event, stamp, self.is_amendment());
        match event {
            AskAnswered(answer) => self.authors.extend(&answer.authors),
            RequestSent(ask) => {
                self.authors.extend(ask.to.account);
                self.lead = Person { id: Uuid::nil(), name: NO_LEAD.into() };
            }
            RequestTaken(()) => self.lead = stamp.by.clone(),
            Asked(_) | AskWithdrawn(_) | AskRedirected(_) | CopyAllowed(_) | CopyRefused(_) => {}
            NoTakenBack(_) | NoCarriedOver(_) | QuestionPassed(_) | RequestDismissed(_) => {}
        }
    }

    fn apply_review(&mut self, event: &ReviewEvent, stamp: &Stamp) {
        match event {
            ReviewEvent::Created(creation) => {
                self.created_at = Some(stamp.at);
                self.lead = stamp.by.clone();
                self.renews = creation.origin.as_ref().and_then(Origin::renews);
                self.authors.extend(&creation.earlier_authors);
                self.asks.writers.clone_from(&creation.earlier_writers);
                self.follow_contract(creation.contract.as_ref(), stamp);
            }
            ReviewEvent::Edited(Writing { labels: Some(labels), .. }) => {
                self.labels = Some(labels.clone());
                self.written_as_approved.clone_from(&self.written);
            }
            ReviewEvent::Edited(writing) => {
                self.follow_contract(writing.contract.as_ref(), stamp);
                self.editors.insert(stamp.by.id);
                if self.review != ReviewState::SentBack {
                    self.move_to(ReviewState::Draft);
                }
            }
            ReviewEvent::Submitted(submission) => {
                self.round += 1;
                self.lead = stamp.by.clone();
                self.requested_reviewer.clone_from(&submission.reviewer);
                self.rejection = None;
                self.move_to(ReviewState::InReview);
            }
            ReviewEvent::SentBack(sent_back) => {
                self.sent_back = Some(sent_back.clone());
                self.edited_since.clear();
                self.move_to(ReviewState::SentBack);
            }
            ReviewEvent::Approved(approval) if !approval.is_complete() => {
                self.signatures.clone_from(&approval.signatures);
            }
            ReviewEvent::Approved(approval) => {
                self.signed_on = None;
                self.asks.note_approval(approval.version);
                self.rental.apply_approval(approval, stamp);
                self.evidence.seal(approval.version);
                self.approval = Some(Approval::clone(approval));
                self.labels = None;
                self.end_round(ReviewState::Approved);
            }
            ReviewEvent::Declined(rejection) => {
                self.evidence.seal(rejection.version);
                self.rejection = Some(rejection.clone());
                self.end_round(ReviewState::Declined);
            }
            ReviewEvent::Withdrawn(_) => {
                self.follow_contract(None, stamp);
                self.end_round(ReviewState::Withdrawn);
            }
        }
    }

    /// A decline ends no contract, so only an edit or a withdrawal comes here.
    fn follow_contract(&mut self, contract: Option<&Contract>, stamp: &Stamp) {
        if contract.is_some() || self.signed_on.is_some() {
            self.signed_on = contract.map(|contract| contract.signed_on);
            self.rental.apply_contract(contract, stamp);
        }
    }

    /// An amendment that ends without approval leaves the old approval, and who wrote it, as they were.
    fn end_round(&mut self, state: ReviewState) {
        self.sent_back = None;
        self.edited_since.clear();
        self.editors.clear();
        self.requested_reviewer = None;
        match (&self.approval, state) {
            (None, _) => self.move_to(state),
            (Some(_), ReviewState::Approved) => {
                self.written_as_approved.clone_from(&self.written);
                self.move_to(ReviewState::Approved);
            }
            (Some(_), _) => {
                self.written.clone_from(&self.written_as_approved);
                self.move_to(ReviewState::Approved);
            }
        }
    }

    fn move_to(&mut self, state: ReviewState) {
        if !matches!(state, ReviewState::Draft | ReviewState::SentBack) {
            self.asks.end_round();
        }
        self.review = state;
        self.signatures.clear();
    }
}
