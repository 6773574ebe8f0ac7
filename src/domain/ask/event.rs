//! The details of the events of asks, their sentences in the history, and what each does to a record's asks.

use std::collections::BTreeSet;

use serde::{Deserialize, Serialize};
use time::Date;
use uuid::Uuid;

use super::{Addressee, Ask, Asks, LastReply, Objection, Purpose, Request, Status, mailboxes};
use crate::domain::{
    calendar::format_date,
    event::AskEvent,
    record::{Number, Stamp},
    rental::Rental,
    text::because,
};

/// No event holds a link's secret, or its hash.
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
pub struct AskMade {
    pub ask_id: Uuid,
    pub purpose: Purpose,
    pub label: String,
    pub to: Addressee,
    pub note: String,
    pub made_on: Date,
    pub due: Date,
}

#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
pub struct AskRef {
    pub ask_id: Uuid,
    pub name: String,
    pub label: String,
}

/// Follows the edit that an answer made, if it made one.
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
pub struct FieldsAnswer {
    pub ask_id: Uuid,
    pub label: String,
    pub has_written: bool,
    /// The accounts behind the ask's address, if fields were written.
    pub authors: BTreeSet<Uuid>,
    /// How many of the asked fields the gate still finds blank.
    pub blanks: usize,
    pub note: String,
}

#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
pub struct Redirection {
    pub ask_id: Uuid,
    pub label: String,
    /// Who would know. It may be empty.
    pub instead: String,
}

#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
pub struct TakenBack {
    pub objection_id: Uuid,
    /// The record on which it was taken back, which may be another with the same no.
    pub on_record: Number,
}

#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
pub struct CarriedOver {
    pub from: Number,
    pub objections: Vec<Objection>,
}

#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
pub struct QuestionPassed {
    pub from: Addressee,
    pub reason: String,
    pub ask: AskMade,
    /// The no, if it was said on another record. From here on, the two records share it.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub from_elsewhere: Option<Objection>,
}

#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
pub struct Dismissal {
    /// The sender of the request is told this.
    pub reason: String,
}

impl AskEvent {
    pub fn summary(&self) -> String {
        match self {
            Self::Asked(AskMade { to, label, due, note, .. }) => {
                format!("Asked {} ({}) about {label}, by {}{}", to.name, to.email, format_date(*due), because(note))
            }
            Self::AskWithdrawn(AskRef { name, label, .. }) => format!("Stopped asking {name} about {label}"),
            Self::AskAnswered(FieldsAnswer { label, blanks, note, .. }) => {
                format!("Answered{} about {label}{}", if *blanks > 0 { " in part" } else { "" }, because(note))
            }
            Self::AskRedirected(Redirection { label, instead, .. }) => {
                let suggestion = if instead.is_empty() { String::new() } else { format!(", and named {instead}") };
                format!("Is not the right person for {label}{suggestion}")
            }
            Self::CopyAllowed(answer) => format!("Said yes to {}{}", answer.terms, because(&answer.note)),
            Self::CopyRefused(answer) => format!("Said no to {}{}", answer.terms, because(&answer.note)),
            Self::NoTakenBack(taken) => format!("Took back the no to the data copy, on {}", taken.on_record),
            Self::NoCarriedOver(CarriedOver { from, objections }) => {
                let names = Vec::from_iter(BTreeSet::from_iter(objections.iter().map(|it| it.answer.by.name.as_str())));
                format!("Carried over from {from} that {} said no to the data copy", names.join(" and "))
            }
            Self::QuestionPassed(passed) => format!(
                "Passed the question of the data copy from {}, who said no, to {} ({}){}",
                passed.from.name,
                passed.ask.to.name,
                passed.ask.to.email,
                because(&passed.reason)
            ),
            Self::RequestSent(ask) => format!("Sent the request, giving {}{}", ask.to.email, because(&ask.note)),
            Self::RequestTaken(()) => "Took the request, as its lead".into(),
            Self::RequestDismissed(Dismissal { reason }) => format!("Dismissed the request{}", because(reason)),
        }
    }
}

impl Asks {
    pub fn apply(&mut self, event: &AskEvent, stamp: &Stamp, is_amendment: bool) {
        match event {
            AskEvent::Asked(made) => self.add(made, stamp),
            AskEvent::AskWithdrawn(withdrawn) => self.change(withdrawn.ask_id, |ask| ask.is_withdrawn = true),
            AskEvent::AskAnswered(answer) => {
                let status = if answer.blanks == 0 { Status::Answered } else { Status::Waiting };
                self.note_reply(answer.ask_id, status, &answer.note, stamp);
                if let (true, Some(ask)) = (answer.has_written, self.get(answer.ask_id)) {
                    self.writers.extend(mailboxes(&ask.to.email));
                }
            }
            AskEvent::AskRedirected(to) => self.note_reply(to.ask_id, Status::Redirected, &to.instead, stamp),
            AskEvent::CopyAllowed(answer) => {
                self.note_reply(answer.ask_id, Status::Answered, &answer.note, stamp);
                self.add_yes(answer, is_amendment);
            }
            AskEvent::CopyRefused(answer) => {
                self.note_reply(answer.ask_id, Status::Answered, &answer.note, stamp);
                self.add_no(answer, is_amendment);
            }
            AskEvent::NoTakenBack(taken) => self.objections.retain(|it| it.id != taken.objection_id),
            AskEvent::NoCarriedOver(carried) => self.objections.extend(carried.objections.iter().cloned()),
            AskEvent::QuestionPassed(passed) => {
                self.objections.extend(passed.from_elsewhere.clone());
                self.pass_objections(&passed.from, &passed.ask);
                self.add(&passed.ask, stamp);
            }
            AskEvent::RequestSent(made) => {
                self.add(made, stamp);
                self.writers.extend(mailboxes(&made.to.email));
                self.request = Some(Request { ask_id: made.ask_id, dismissal: None, approved_at: None });
            }
            AskEvent::RequestTaken(()) => {}
            AskEvent::RequestDismissed(Dismissal { reason }) => {
                if let Some(request) = &mut self.request {
                    request.dismissal = Some(reason.clone());
                }
            }
        }
    }

    /// A link must never undo a review or open an amendment, so no later draft revives these.
    pub fn end_round(&mut self) {
        for ask in &mut self.all {
            ask.is_round_over = matches!(ask.purpose, Purpose::Fields { .. });
        }
    }

    /// A handover or an amendment may have given a duty to someone else.
    pub fn follow_duties(&mut self, rental: &Rental) {
        for ask in &mut self.all {
            if let Purpose::Duty { duty, assignee } = &ask.purpose {
                ask.is_handed_on |= rental.duty(duty).is_some_and(|duty| duty.assignee.key() != *assignee);
            }
        }
    }

    pub fn note_approval(&mut self, version: i32) {
        self.put_yeses_in_force();
        if let Some(request) = &mut self.request {
            request.approved_at.get_or_insert(version);
        }
    }

    /// An ask that is made again under its id takes the place of the earlier one, and keeps its links.
    fn add(&mut self, made: &AskMade, stamp: &Stamp) {
        self.all.retain(|ask| ask.id != made.ask_id);
        let AskMade { ask_id, purpose, label, to, note, made_on, due } = made.clone();
        self.all.push(Ask {
            id: ask_id,
            purpose,
            label,
            to,
            note,
            made: stamp.clone(),
            made_on,
            due,
            last_reply: None,
            replies: 0,
            is_withdrawn: false,
            is_round_over: false,
            is_handed_on: false,
        });
    }

    fn note_reply(&mut self, id: Uuid, status: Status, words: &str, stamp: &Stamp) {
        self.change(id, |ask| {
            ask.last_reply = Some(LastReply { at: stamp.at, status, words: words.into() });
            ask.replies += 1;
        });
    }

    fn change(&mut self, id: Uuid, change: impl FnOnce(&mut Ask)) {
        if let Some(ask) = self.all.iter_mut().find(|ask| ask.id == id) {
            change(ask);
        }
    }
}
