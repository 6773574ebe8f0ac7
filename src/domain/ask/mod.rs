//! Asking the person who knows: for fields, for a yes to the data copy, or to confirm a duty.

mod command;
mod consent;
mod event;
mod fields;
mod hurdles;
mod reach;
mod reply;
mod request;
mod terms;

use std::collections::BTreeSet;

use serde::{Deserialize, Serialize};
use time::{Date, Duration, OffsetDateTime};
use uuid::Uuid;

pub use self::{
    command::{Command, NewAsk, USUAL_WAIT, Wanted},
    consent::{Consent, CopyAnswer, Objection},
    event::{AskMade, AskRef, CarriedOver, Dismissal, FieldsAnswer, QuestionPassed, Redirection, TakenBack},
    fields::MAX_FIELDS,
    reach::{NoElsewhere, NoOnRental, Reach},
    reply::{LinkUse, Reply, Respondent},
    request::{NO_LEAD, Progress, Request},
    terms::CopyTerms,
};
use super::{
    access::{Account, LinkKind, email_key},
    calendar::format_date,
    choice::choices,
    evaluation::Id,
    field::FieldRef,
    record::{Record, Stamp},
    rental::DutyId,
    text::comparison_key,
    validation::ValidationErrors,
};

pub const LIFETIME: Duration = Duration::days(30);

/// What a record has asked of people, and what its data's approvers have said.
#[derive(Debug, Clone, Default, PartialEq, Serialize, Deserialize)]
#[serde(default)]
pub struct Asks {
    /// Oldest first.
    pub all: Vec<Ask>,
    /// Set if the record began as a request.
    pub request: Option<Request>,
    /// Each person's latest yes for each row, whether or not it has lapsed.
    pub yeses: Vec<CopyAnswer>,
    /// Those given while an amendment was open. Until it is approved, they leave the approved version's alone.
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub yeses_for_amendment: Vec<CopyAnswer>,
    /// Every no that has not been taken back.
    pub objections: Vec<Objection>,
    /// The mailboxes of whoever wrote fields through an ask. An account that gets one later is an author too.
    pub writers: BTreeSet<String>,
}

#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
pub struct Ask {
    pub id: Uuid,
    pub purpose: Purpose,
    /// What was asked for, in the words of that day.
    pub label: String,
    pub to: Addressee,
    pub note: String,
    pub made: Stamp,
    pub made_on: Date,
    pub due: Date,
    pub last_reply: Option<LastReply>,
    pub replies: usize,
    pub is_withdrawn: bool,
    /// The draft that it was made in has been sent for review or given up, so it writes no more fields.
    pub is_round_over: bool,
    /// Its duty has gone to someone else. Its links stay ended if the duty comes back.
    #[serde(default)]
    pub is_handed_on: bool,
}

#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
#[serde(tag = "kind", rename_all = "snake_case")]
pub enum Purpose {
    /// An empty key stands for all the fields of its part.
    Fields {
        fields: Vec<FieldRef>,
    },
    Copy {
        row: Id,
    },
    /// `assignee` is the key of whoever had the duty, so that a handover ends the ask.
    Duty {
        duty: DutyId,
        assignee: String,
    },
}

#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
pub struct LastReply {
    #[serde(with = "time::serde::rfc3339")]
    pub at: OffsetDateTime,
    pub status: Status,
    /// Their note, or whom they suggest instead.
    pub words: String,
}

choices! {
    Status {
        Waiting = "waiting", "Waiting";
        Answered = "answered", "Answered";
        Redirected = "redirected", "Not the right person";
        Ended = "ended", "Ended";
    }
}

choices! {
    /// How an answer came. Only the first two are out of the lead's reach from the start.
    Channel {
        Account = "account", "signed in";
        Mailed = "mailed", "through a mailed link";
        HandedOver = "handed_over", "through a link that was handed over";
        /// Shown only to whoever had just sent a request, or said no.
        Private = "private", "through a private link";
    }
}

impl Channel {
    /// Whether no lead can have answered in another's name.
    pub fn is_sure(self) -> bool {
        matches!(self, Self::Account | Self::Mailed)
    }
}

choices! {
    /// Why a link no longer works. The hint is all that its holder is told.
    Ending {
        Withdrawn = "withdrawn", "Withdrawn", "Whoever asked you has withdrawn the question. Nothing more is needed.";
        Redirected = "redirected", "Not the right person", "You said that you are not the right person. Thank you.";
        RecordEnded = "record_ended", "Ended", "What it asked about is over. Nothing more is needed.";
        NotNeeded = "not_needed", "No longer needed", "What it asked about was removed, or is now someone else’s.";
        Expired = "expired", "Ran out", "It has run out. If you still have something to add, ask for a new one.";
    }
}

/// Whom an ask went to.
#[derive(Debug, Clone, PartialEq, Eq, Serialize, Deserialize)]
pub struct Addressee {
    pub name: String,
    pub email: String,
    /// The account that had this address at the time.
    pub account: Option<Uuid>,
}

impl Addressee {
    /// Held to the same rules as an account, since both stand in mail headers and in the history.
    pub fn validated(self) -> Result<Self, ValidationErrors> {
        let Account { name, email, .. } = self.as_guest(Uuid::nil(), false).checked()?;
        Ok(Self { name, email, ..self })
    }

    pub fn is_account(&self, account: &Account) -> bool {
        self.account == Some(account.id) || email_key(&self.email) == email_key(&account.email)
    }

    /// People are told apart by their address. Anyone can be given any name.
    pub fn is_same_person(&self, other: &Self) -> bool {
        email_key(&self.email) == email_key(&other.email) || (self.account.is_some() && self.account == other.account)
    }

    /// Whether a field that names a person names this one.
    pub fn is_named_by(&self, text: &str) -> bool {
        [&self.name, &self.email].iter().any(|own| comparison_key(own) == comparison_key(text))
    }

    /// Whoever holds a link acts as an account with no role. The name says so wherever it is shown.
    pub fn link_holder(&self, ask: Uuid) -> Account {
        Account { name: format!("{} (by link)", self.name), ..self.as_guest(ask, true) }
    }

    fn as_guest(&self, id: Uuid, active: bool) -> Account {
        Account { id, email: self.email.clone(), name: self.name.clone(), roles: [].into(), active }
    }
}

/// The keys under which an account could have this address. `name+tag@` leads to the mailbox of `name@`.
pub fn mailboxes(email: &str) -> [String; 2] {
    let key = email_key(email);
    let untagged = key.rsplit_once('@').and_then(|(name, host)| Some(format!("{}@{host}", name.split_once('+')?.0)));
    [key.clone(), untagged.unwrap_or(key)]
}

impl Purpose {
    fn overlaps(&self, other: &Self) -> bool {
        let (Self::Fields { fields: ours }, Self::Fields { fields: theirs }) = (self, other) else {
            return self == other;
        };
        let meet =
            |a: &FieldRef, b: &FieldRef| a.part == b.part && (a.key == b.key || a.key.is_empty() || b.key.is_empty());
        ours.iter().any(|a| theirs.iter().any(|b| meet(a, b)))
    }

    pub fn link_kind(&self) -> LinkKind {
        match self {
            Self::Fields { .. } => LinkKind::Fields,
            Self::Copy { .. } => LinkKind::Copy,
            Self::Duty { .. } => LinkKind::Duty,
        }
    }
}

impl Asks {
    pub fn is_empty(&self) -> bool {
        *self == Self::default()
    }

    pub fn get(&self, id: Uuid) -> Option<&Ask> {
        self.all.iter().find(|ask| ask.id == id)
    }
}

impl Record {
    /// A duty's date can move, and its ask follows it.
    pub fn due_date(&self, ask: &Ask) -> Date {
        match &ask.purpose {
            Purpose::Duty { duty, .. } => self.state.rental.duty(duty).map_or(ask.due, |duty| duty.due),
            Purpose::Fields { .. } | Purpose::Copy { .. } => ask.due,
        }
    }

    /// The first day on which its links no longer work.
    pub fn expiry(&self, ask: &Ask) -> Date {
        let start = match ask.purpose {
            Purpose::Duty { .. } => self.due_date(ask).max(ask.made_on),
            // Its sender follows a request until it is decided, however long that takes.
            Purpose::Fields { .. } if self.is_request(ask) => {
                self.state.approval.as_ref().map_or(Date::MAX, |it| it.on)
            }
            Purpose::Fields { .. } | Purpose::Copy { .. } => ask.made_on,
        };
        start.saturating_add(LIFETIME)
    }

    /// `runs out on 3 Mar 2027`.
    pub fn how_long_links_last(&self, ask: &Ask) -> String {
        match self.expiry(ask) {
            Date::MAX => "lasts as long as your request".into(),
            day => format!("runs out on {}", format_date(day)),
        }
    }

    /// Why its links do not work on this day, if they do not.
    pub fn ending(&self, ask: &Ask, today: Date) -> Option<Ending> {
        if ask.is_withdrawn {
            Some(Ending::Withdrawn)
        } else if self.require_editable().is_err() {
            Some(Ending::RecordEnded)
        } else if !self.still_needs(ask) {
            Some(Ending::NotNeeded)
        } else if ask.last_reply.as_ref().is_some_and(|reply| reply.status == Status::Redirected) {
            Some(Ending::Redirected)
        } else {
            (today >= self.expiry(ask)).then_some(Ending::Expired)
        }
    }

    pub fn status(&self, ask: &Ask, today: Date) -> Status {
        match (self.ending(ask, today), &ask.purpose) {
            _ if ask.is_round_over => Status::Ended,
            (Some(Ending::Redirected), _) => Status::Redirected,
            (Some(_), _) => Status::Ended,
            (None, Purpose::Duty { duty, .. }) => match self.state.rental.duty(duty) {
                Some(duty) if duty.done_on.is_some() => Status::Answered,
                Some(duty) if duty.taken_over_by().is_some() => Status::Ended,
                _ => Status::Waiting,
            },
            (None, _) => ask.last_reply.as_ref().map_or(Status::Waiting, |reply| reply.status),
        }
    }

    fn still_needs(&self, ask: &Ask) -> bool {
        match &ask.purpose {
            Purpose::Fields { .. } => self.is_request(ask) || ask.has_subject_in(&self.content),
            Purpose::Copy { row } => {
                self.content.row(row).is_some_and(|row| row.data_leaves() && self.has_a_say(&ask.to, row))
            }
            Purpose::Duty { duty, .. } => {
                !ask.is_handed_on && self.state.rental.duty(duty).is_some_and(|duty| duty.dropped_on.is_none())
            }
        }
    }
}
