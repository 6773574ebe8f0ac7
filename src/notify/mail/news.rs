//! The mail that an event gives rise to. Nobody is told of what they did themselves.

use std::collections::HashSet;

use uuid::Uuid;

use super::{Email, email::Point, name_of};
use crate::{
    domain::{
        brief::Brief,
        calendar::{format_date, format_span},
        discussion::Comment,
        event::{Actor, CommentEvent, EvidenceEvent, RecordEvent, RecordSummary, RentalEvent, ReviewEvent},
        organisation::Organisation,
        record::{Approval, Context, Record, Rejection, ReviewState, SendBack},
        rental::{Directory, DutyId, FailedCheck, HandOver, Holder},
        text::count,
    },
    notify::audience::Audience,
    store::notify::{mail_choices::Topic, outbox::Message},
};

pub struct EventMailer<'a> {
    pub actor: &'a Actor,
    pub after: &'a RecordSummary,
    /// As it stands now, which may be after further events.
    pub record: &'a Record,
    pub directory: &'a Directory,
    pub organisation: &'a Organisation,
    pub audience: &'a Audience,
}

/// An event that somebody gets mail about.
pub enum Occasion<'a> {
    Submitted,
    Approved(&'a Approval),
    SentBack(&'a SendBack),
    Declined(&'a Rejection),
    Commented(&'a Comment),
    HandedOver(&'a HandOver),
    CheckFailed(&'a FailedCheck),
}

impl<'a> Occasion<'a> {
    #[deny(clippy::wildcard_enum_match_arm)]
    pub fn of(event: &'a RecordEvent) -> Option<Self> {
        use {CommentEvent::*, EvidenceEvent::*, RentalEvent::*, ReviewEvent::*};
        match event {
            RecordEvent::Review(Submitted(_)) => Some(Self::Submitted),
            RecordEvent::Review(Approved(approval)) => Some(Self::Approved(approval)),
            RecordEvent::Review(SentBack(sent_back)) => Some(Self::SentBack(sent_back)),
            RecordEvent::Review(Declined(rejection)) => Some(Self::Declined(rejection)),
            RecordEvent::Comment(Commented(comment)) => Some(Self::Commented(comment)),
            RecordEvent::Rental(DutyHandedOver(hand_over)) => Some(Self::HandedOver(hand_over)),
            RecordEvent::Rental(CheckFailed(check)) => Some(Self::CheckFailed(check)),
            // `ask_news` says who hears of each of these.
            RecordEvent::Ask(_) => None,
            RecordEvent::Review(Created(_) | Edited(_) | Withdrawn(_))
            | RecordEvent::Rental(RentalStopped(_) | CopyDeleted(_) | CheckPassed(_) | RenewalDecided(_))
            | RecordEvent::Rental(CheckMoved(_) | ActualsRecorded(_) | RentalCancelled(_))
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
            Occasion::Submitted => self.ask_for_review(format!("{who} has sent {name} for review.")),
            Occasion::Approved(approval) if !approval.is_complete() => {
                let needs =
                    if approval.signatures_needed == 2 && approval.rules.iter().all(|rule| rule.met_by.is_some()) {
                        "a second, different reviewer".into()
                    } else {
                        approval.still_needs()
                    };
                self.ask_for_review(format!("{who} has approved {name}. It needs {needs}."))
            }
            Occasion::Approved(approval) => self.approved(approval),
            Occasion::SentBack(sent_back) => self.sent_back(sent_back),
            Occasion::Declined(rejection) => {
                let opening = match self.after.state {
                    ReviewState::Approved => {
                        format!("{who} has declined the amendment to {name}. The earlier approval stands.")
                    }
                    _ => format!("{who} has declined {name}. The decision is not to rent."),
                };
                let email = self.email("Declined", opening, "Open the evaluation", "");
                self.send_to(self.writers(), Topic::Decided, Email { quotation: rejection.reason.clone(), ..email })
            }
            Occasion::Commented(comment) => self.commented(comment),
            Occasion::HandedOver(hand_over) => self.handed_over(&hand_over.duty, &hand_over.note),
            Occasion::CheckFailed(FailedCheck { report, next_check }) => {
                let opening = format!(
                    "The deletion check for row {} of {name} has failed. The next check is on {}.",
                    report.row_number,
                    format_date(*next_check)
                );
                let email = self.email("Deletion check failed", opening, "Open the rental", "/rental");
                let email = Email { quotation: report.note.clone(), ..email };
                self.send_to(self.audience.leads_of(self.record), Topic::Duties, email)
            }
        }
    }

    /// To the reviewer who was asked for, if they can approve it, and else to all who can.
    fn ask_for_review(&self, opening: String) -> Vec<Message> {
        let state = &self.record.state;
        if (state.review, state.version) != (ReviewState::InReview, self.after.version) {
            return Vec::new();
        }
        let plan = self.record.approval_plan(self.organisation, self.audience.accounts(), self.after.at);
        let needs = plan.requirements().into_iter().map(|text| Point { label: "Policy".into(), text });
        let points = self.brief().into_iter().flatten().chain(needs).collect();
        let email = Email { points, ..self.email("Waiting for you", opening, "Review it", "/review") };
        let reviewers = plan.asked.map_or(plan.can_sign, |asked| vec![asked]);
        self.send_to(reviewers.iter().map(|reviewer| reviewer.id), Topic::Review, email)
    }

    /// As the one who acted saw it. A record in review has no stored figures that could be unreadable.
    fn brief(&self) -> Option<Vec<Point>> {
        let account = self.audience.accounts().iter().find(|account| account.id == self.actor.id)?;
        let context = Context { account, organisation: self.organisation, now: self.after.at };
        let brief = Brief::of(self.record, self.record.verdict(&context).findings(), &context).ok()?;
        Some(super::brief::points(brief))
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
        let email = self.email("Approved", opening, "Open the evaluation", "");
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
        let email = self.email("Sent back", opening, "Open the evaluation", "");
        let email = Email { quotation: sent_back.note.clone(), points: Point::list(points), ..email };
        self.send_to(self.audience.leads_of(self.record), Topic::SentBack, email)
    }

    fn commented(&self, comment: &Comment) -> Vec<Message> {
        let about = comment.label.as_ref().map(|label| format!(", at {label}")).unwrap_or_default();
        let opening = format!("{} has commented on {}{about}.", self.actor.name, name_of(self.record));
        let email = self.email("New comment", opening, "Open the discussion", "/discussion");
        let state = &self.record.state;
        let reviewers = state.reviewers().chain(&state.requested_reviewer).map(|person| person.id);
        self.send_to(
            self.writers().chain(reviewers),
            Topic::Comments,
            Email { quotation: comment.text.clone(), ..email },
        )
    }

    fn handed_over(&self, id: &DutyId, note: &str) -> Vec<Message> {
        let Some(duty) = self.record.state.rental.duty(id).filter(|duty| duty.is_open()) else { return Vec::new() };
        let Holder::Account(holder) = self.directory.holder(&duty.assignee) else { return Vec::new() };
        let opening = format!("{} has handed you a duty for {}.", self.actor.name, name_of(self.record));
        let point = Point { label: duty.label(), text: format!("Due on {}", format_date(duty.due)) };
        let email = self.email("A duty for you", opening, "Open the duty", &format!("/duties/{id}"));
        self.send_to([holder], Topic::Duties, Email { quotation: note.into(), points: vec![point], ..email })
    }

    fn writers(&self) -> impl Iterator<Item = Uuid> {
        self.record.state.authors.iter().copied().chain(self.audience.leads_of(self.record))
    }

    fn email(&self, headline: &str, opening: String, action: &str, page: &str) -> Email {
        let subject = format!("{headline}: {}", name_of(self.record));
        let url = self.audience.site.record(self.record.number, page);
        Email { subject, opening, action: action.into(), url, ..Email::default() }
    }

    fn send_to(&self, people: impl IntoIterator<Item = Uuid>, topic: Topic, email: Email) -> Vec<Message> {
        let others: HashSet<_> = people.into_iter().filter(|&id| id != self.actor.id).collect();
        self.audience.mail(&others, topic, self.record.number, email)
    }
}
