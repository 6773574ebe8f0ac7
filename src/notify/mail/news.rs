//! The mail that an event gives rise to. Nobody is told of what they did themselves.

use uuid::Uuid;

use super::{Awaited, AwaitedStep, Email, email::Point, name_of};
use crate::{
    domain::{
        calendar::{format_date, format_span},
        discussion::Comment,
        event::{Actor, CommentEvent, EvidenceEvent, RecordEvent, RecordSummary, RentalEvent, ReviewEvent},
        record::{Approval, Record, Rejection, ReviewState, SendBack},
        rental::{Directory, FailedCheck, HandOver},
        text::count,
    },
    notify::{RecordPage, audience::Audience},
    store::notify::{mail_choices::Topic, outbox::Message},
};

pub struct EventMailer<'a> {
    pub actor: &'a Actor,
    pub after: &'a RecordSummary,
    /// As it stands now, which may be after further events.
    pub record: &'a Record,
    pub directory: &'a Directory,
    pub audience: &'a Audience,
}

/// An event that somebody gets mail about.
pub enum Occasion<'a> {
    Approved(&'a Approval),
    SentBack(&'a SendBack),
    Declined(&'a Rejection),
    Commented(&'a Comment),
    HandedOver(&'a HandOver),
    CheckFailed(&'a FailedCheck),
    /// They got a new date, or are no longer needed.
    DutiesMoved,
}

impl<'a> Occasion<'a> {
    #[deny(clippy::wildcard_enum_match_arm)]
    pub fn of(event: &'a RecordEvent) -> Option<Self> {
        use {CommentEvent::*, EvidenceEvent::*, RentalEvent::*, ReviewEvent::*};
        match event {
            // `remind_reviewers` asks for signatures.
            RecordEvent::Review(Submitted(_)) => None,
            RecordEvent::Review(Approved(approval)) => approval.is_complete().then_some(Self::Approved(approval)),
            RecordEvent::Rental(CheckMoved(_) | RentalCancelled(_)) => Some(Self::DutiesMoved),
            RecordEvent::Review(SentBack(sent_back)) => Some(Self::SentBack(sent_back)),
            RecordEvent::Review(Declined(rejection)) => Some(Self::Declined(rejection)),
            RecordEvent::Comment(Commented(comment)) => Some(Self::Commented(comment)),
            RecordEvent::Rental(DutyHandedOver(hand_over)) => Some(Self::HandedOver(hand_over)),
            RecordEvent::Rental(CheckFailed(check)) => Some(Self::CheckFailed(check)),
            // `ask_news` says who hears of each of these.
            RecordEvent::Ask(_) => None,
            RecordEvent::Review(Created(_) | Edited(_) | Withdrawn(_))
            | RecordEvent::Rental(RentalStopped(_) | CopyDeleted(_) | CheckPassed(_) | RenewalDecided(_))
            | RecordEvent::Rental(ActualsRecorded(_))
            | RecordEvent::Rental(DepositPaid(_) | DeliveryAccepted(_) | DutyCorrected(_))
            | RecordEvent::Evidence(EvidenceAttached(_) | EvidenceRemoved(_)) => None,
        }
    }
}

impl EventMailer<'_> {
    pub fn mail(&self, occasion: Occasion<'_>) -> Vec<Message> {
        let who = &self.actor.name;
        let name = name_of(self.record);
        match occasion {
            Occasion::Approved(approval) => self.approved(approval).into_iter().chain(self.duties_moved()).collect(),
            Occasion::SentBack(sent_back) => self.sent_back(sent_back),
            Occasion::Declined(rejection) => {
                let opening = match self.after.state {
                    ReviewState::Approved => {
                        format!("{who} has declined the amendment to {name}. The earlier approval stands.")
                    }
                    _ => format!("{who} has declined {name}. The decision is not to rent."),
                };
                let email = self.email("Declined", opening, RecordPage::Overview);
                self.send_to(self.writers(), Topic::Decided, Email { quotation: rejection.reason.clone(), ..email })
            }
            Occasion::Commented(comment) => self.commented(comment),
            Occasion::HandedOver(hand_over) => self.handed_over(hand_over),
            Occasion::CheckFailed(check) => self.check_failed(check),
            Occasion::DutiesMoved => self.duties_moved(),
        }
    }

    /// As the event left it, with the days that it is for.
    fn amount(&self) -> Option<Point> {
        let amount = self.after.amount.as_ref()?;
        let days = amount.first_day.zip(amount.last_day).map(|(first, last)| format!(", {}", format_span(first, last)));
        Some(Point { label: "Amount".into(), text: format!("{amount}{}", days.unwrap_or_default()) })
    }

    fn approved(&self, approval: &Approval) -> Vec<Message> {
        let name = name_of(self.record);
        let version = approval.version;
        let opening = format!("{name} is approved to rent, at version {version}, by {}.", approval.approvers());
        let closing = if approval.is_self_approved() { "It is self-approved." } else { "" };
        let duties = self.record.state.rental.open_duties().collect::<Vec<_>>().into_iter().map(|duty| Point {
            label: duty.label(),
            text: format!("{} · {}", format_date(duty.due), duty.assignee.name),
        });
        let email = self.email("Approved", opening, RecordPage::Overview);
        self.send_to(
            self.writers(),
            Topic::Decided,
            Email {
                points: self.amount().into_iter().chain(Point::list(duties)).collect(),
                quotation: approval.signatures.last().map(|last| last.note.clone()).unwrap_or_default(),
                closing: closing.into(),
                ..email
            },
        )
    }

    fn sent_back(&self, sent_back: &SendBack) -> Vec<Message> {
        let who = &self.actor.name;
        let fields = count(sent_back.fields.len(), "field");
        let opening = format!("{who} has sent {} back, with {fields} to write or improve.", name_of(self.record));
        let points =
            sent_back.fields.iter().map(|field| Point { label: field.label.to_string(), text: field.note.clone() });
        let email = self.email("Sent back", opening, RecordPage::Overview);
        let awaits = Awaited::of(self.record, AwaitedStep::Mending { round: self.record.state.round });
        let email = Email { quotation: sent_back.note.clone(), points: Point::list(points), awaits, ..email };
        self.send_to(self.audience.leads_of(self.record), Topic::SentBack, email)
    }

    fn commented(&self, comment: &Comment) -> Vec<Message> {
        let about = comment.label.as_ref().map(|label| format!(", at {label}")).unwrap_or_default();
        let opening = format!("{} has commented on {}{about}.", self.actor.name, name_of(self.record));
        let email = self.email("New comment", opening, RecordPage::Discussion);
        let state = &self.record.state;
        let reviewers = state.reviewers().chain(&state.requested_reviewer).map(|person| person.id);
        self.send_to(
            self.writers().chain(reviewers),
            Topic::Comments,
            Email { quotation: comment.text.clone(), ..email },
        )
    }

    fn writers(&self) -> impl Iterator<Item = Uuid> {
        self.record.state.authors.iter().copied().chain(self.audience.leads_of(self.record))
    }

    pub(super) fn email(&self, headline: &str, opening: String, page: RecordPage<'_>) -> Email {
        Email::about(self.record, headline, opening, page, &self.audience.site)
    }

    pub(super) fn send_to(&self, people: impl IntoIterator<Item = Uuid>, topic: Topic, email: Email) -> Vec<Message> {
        let others = people.into_iter().filter(|&id| id != self.actor.id);
        self.audience.mail(others, topic, Some(self.record.number), email)
    }
}
