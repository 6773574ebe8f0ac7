//! Telling whoever has a duty, with an account or by a link, that it is not what it was.

use std::collections::BTreeMap;

use uuid::Uuid;

use super::{AskMail, Awaited, AwaitedStep, Email, EventMailer, email::Point, name_of};
use crate::{
    domain::{
        ask::{Ask, Purpose, Status},
        calendar::format_date,
        rental::{Assignee, Duty, DutyId, DutyKind, FailedCheck, HandOver},
    },
    notify::RecordPage,
    store::notify::{mail_choices::Topic, outbox::Message},
};

impl EventMailer<'_> {
    pub(super) fn handed_over(&self, HandOver { duty: id, from, note, .. }: &HandOver) -> Vec<Message> {
        let Some(duty) = self.record.state.rental.duty(id).filter(|duty| duty.is_open()) else { return Vec::new() };
        let opening = format!("{} has handed you a duty for {}.", self.actor.name, name_of(self.record));
        let email = self.email("A duty for you", opening, RecordPage::Duty(id));
        let awaits = Awaited::of(self.record, AwaitedStep::Duties(vec![(id.clone(), duty.due)]));
        let email = Email { quotation: note.clone(), points: vec![point(duty)], awaits, ..email };
        let mut messages = self.send_to(self.directory.account_of(&duty.assignee), Topic::Duties, email);

        let words = format!("“{}” is now someone else’s duty. Nothing more is needed from you.", id.kind);
        let relieved = self.asks_for(id, from).filter(|_| from.key() != duty.assignee.key());
        messages.extend(relieved.map(|ask| AskMail::ended(self.record, ask, words.clone())));
        messages
    }

    /// The lead hears, and so does whoever has to delete the copy again.
    pub(super) fn check_failed(&self, FailedCheck { report, next_check }: &FailedCheck) -> Vec<Message> {
        let again = format!("The copy must be deleted again. The next check is on {}.", format_date(*next_check));
        let opening =
            format!("The deletion check for row {} of {} has failed. {again}", report.row_number, name_of(self.record));
        let email = |page| Email {
            quotation: report.note.clone(),
            ..self.email("Deletion check failed", opening.clone(), page)
        };
        let leads = self.audience.leads_of(self.record);
        let mut messages = self.send_to(leads.iter().copied(), Topic::Duties, email(RecordPage::Rental));

        let Some(deletion) = self.record.state.rental.duty(&DutyKind::Delete.of(&report.duty.row)) else {
            return messages;
        };
        let deleter = self.directory.account_of(&deletion.assignee).filter(|id| !leads.contains(id));
        messages.extend(self.send_to(deleter, Topic::Duties, email(RecordPage::Duty(&deletion.id))));
        for ask in self.asks_for(&deletion.id, &deletion.assignee) {
            let opening = format!("A check has found that something is still there. {again}");
            messages.push(AskMail::changed(self.record, ask, "Deletion check failed", opening, &report.note));
        }
        messages
    }

    /// For the duties that this event gave a new date, or took away.
    pub(super) fn duties_moved(&self) -> Vec<Message> {
        let mut messages = Vec::new();
        let mut of_accounts = BTreeMap::<Uuid, Vec<&Duty>>::new();
        for duty in self.record.state.rental.duties.iter().filter(|duty| duty.moved_at == Some(self.after.at)) {
            for ask in self.asks_for(&duty.id, &duty.assignee) {
                let kind = duty.id.kind;
                messages.push(match duty.dropped_on {
                    Some(_) => AskMail::ended(
                        self.record,
                        ask,
                        format!("The plans have changed, and “{kind}” is no longer needed."),
                    ),
                    None => {
                        let opening = format!("“{kind}” is now due on {}.", format_date(duty.due));
                        AskMail::changed(self.record, ask, "A new date", opening, "")
                    }
                });
            }
            if let Some(holder) = self.directory.account_of(&duty.assignee) {
                of_accounts.entry(holder).or_default().push(duty);
            }
        }
        for (holder, duties) in of_accounts {
            let opening = format!("Your duties for {} have changed.", name_of(self.record));
            let email = self.email("Your duties have changed", opening, RecordPage::Rental);
            let email = Email { points: Point::list(duties.into_iter().map(point)), ..email };
            messages.extend(self.send_to([holder], Topic::Duties, email));
        }
        messages
    }

    /// Those who were asked before this event to do a duty in this person's name, and have not declined.
    fn asks_for(&self, id: &DutyId, holder: &Assignee) -> impl Iterator<Item = &Ask> {
        let (id, key) = (id.clone(), holder.key());
        self.record.state.asks.all.iter().filter(move |ask| {
            let is_for_it = matches!(&ask.purpose, Purpose::Duty { duty, assignee } if *duty == id && *assignee == key);
            let has_declined = ask.last_reply.as_ref().is_some_and(|reply| reply.status == Status::Redirected);
            is_for_it && ask.made.at < self.after.at && !ask.is_withdrawn && !has_declined
        })
    }
}

fn point(duty: &Duty) -> Point {
    let text = match duty.dropped_on {
        Some(_) => "No longer needed".into(),
        None => format!("Due on {}", format_date(duty.due)),
    };
    Point { label: duty.label(), text }
}
