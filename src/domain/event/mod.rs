//! An entry of the history, before the log gives it a number and a place in the chain.

mod billing;
mod catalogue;
mod erasure;
mod general;
mod stored;

use serde::{Deserialize, Serialize};
use time::OffsetDateTime;
use uuid::Uuid;

pub use self::{
    billing::{Bill, BillOrigin, BillRemoval, Delivery, Match, MatchRemoval, Selector, Span},
    catalogue::{Action, AskEvent, CommentEvent, EvidenceEvent, GeneralEvent, RentalEvent, ReviewEvent},
    erasure::{Erasure, ErasureKind, Rewritten},
    general::{
        AccountRef, Export, ExportScope, RegisterImport, SignOnConnection, SignOnDisconnection, SigningKey, TokenRef,
        WebhookRef,
    },
};
use super::{
    access::{Account, Permission, Person, Role},
    amount::AmountSummary,
    ask::LinkUse,
    change::Change,
    record::{Decision, Number, ReviewState},
};

#[derive(Debug, Clone, PartialEq)]
pub struct Event {
    /// None for the command line and for the app itself.
    pub actor: Option<Actor>,
    /// One sentence, in the words of the day.
    pub summary: String,
    pub changes: Vec<Change>,
    pub kind: EventKind,
}

/// Everything that can happen.
#[derive(Debug, Clone, PartialEq)]
pub enum EventKind {
    Record(Box<RecordUpdate>),
    General(Box<GeneralEvent>),
}

/// What happened to one record, and where that left it.
#[derive(Debug, Clone, PartialEq)]
pub struct RecordUpdate {
    pub id: Uuid,
    pub event: RecordEvent,
    pub after: RecordSummary,
}

#[derive(Debug, Clone, PartialEq)]
pub enum RecordEvent {
    Review(ReviewEvent),
    Rental(RentalEvent),
    Evidence(EvidenceEvent),
    Comment(CommentEvent),
    Ask(AskEvent),
}

/// Who acted, with the name and the role held at the time.
#[derive(Debug, Clone, PartialEq, Eq, Serialize, Deserialize)]
pub struct Actor {
    pub id: Uuid,
    pub name: String,
    pub email: String,
    pub role: Option<Role>,
    /// Set if they came through a link and did not sign in. Their id is then that of the ask.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub link: Option<LinkUse>,
}

impl Actor {
    /// Someone acting on their own account, which takes no role.
    pub fn themselves(account: &Account) -> Self {
        Self { id: account.id, name: account.name.clone(), email: account.email.clone(), role: None, link: None }
    }

    pub fn using(account: &Account, permission: Permission) -> Self {
        Self { role: account.role_for(permission), ..Self::themselves(account) }
    }

    pub fn person(&self) -> Person {
        Person { id: self.id, name: self.name.clone() }
    }
}

/// Where an event left its record.
#[derive(Debug, Clone, PartialEq, Eq, Serialize, Deserialize)]
pub struct RecordSummary {
    pub number: Number,
    pub title: String,
    pub version: i32,
    pub content_sha256: String,
    pub state: ReviewState,
    pub decision: Decision,
    /// What a reader must not miss, as things stood: `Claim 2 left out`, `Self-approved`.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub marks: Vec<String>,
    /// Of that version. Events from before amounts were kept have none.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub amount: Option<AmountSummary>,
    /// When the rules were applied. The log's own time can be a moment later, since it never runs backwards.
    #[serde(with = "time::serde::rfc3339")]
    pub at: OffsetDateTime,
}

impl Event {
    pub fn general(event: GeneralEvent, actor: Option<Actor>, summary: impl Into<String>) -> Self {
        Self { actor, summary: summary.into(), changes: Vec::new(), kind: EventKind::General(event.into()) }
    }

    pub fn with_changes(mut self, changes: impl IntoIterator<Item = Change>) -> Self {
        self.changes.extend(changes);
        self
    }

    pub fn action(&self) -> Action {
        match &self.kind {
            EventKind::Record(update) => update.event.action(),
            EventKind::General(event) => event.action(),
        }
    }

    /// None for an event that is about no record.
    pub fn update(&self) -> Option<&RecordUpdate> {
        match &self.kind {
            EventKind::Record(update) => Some(update),
            EventKind::General(_) => None,
        }
    }

    pub fn evaluation_id(&self) -> Option<Uuid> {
        self.update().map(|update| update.id)
    }
}

impl RecordEvent {
    pub fn action(&self) -> Action {
        match self {
            Self::Review(event) => event.action(),
            Self::Rental(event) => event.action(),
            Self::Evidence(event) => event.action(),
            Self::Comment(event) => event.action(),
            Self::Ask(event) => event.action(),
        }
    }
}
