//! The mail that the events of asks give rise to: for whoever was asked, and for whoever waits for them.

use uuid::Uuid;

use super::{AskMail, Awaited, AwaitedStep, Email, name_of};
use crate::{
    domain::{
        access::Permission,
        ask::{AskMade, Progress},
        event::{Action, Actor, AskEvent, Event, RecordEvent, RentalEvent, ReviewEvent},
        record::Record,
    },
    notify::{RecordPage, audience::Audience},
    store::{
        Result, Store, noes,
        notify::{mail_choices::Topic, outbox::Message},
        records,
    },
};

enum News<'a> {
    Asked(&'a AskMade),
    Requested(&'a AskMade),
    /// With the start of the subject.
    Replied(Uuid, &'static str),
    RequestTaken,
    /// It concerns the sender, if the record began as a request.
    Decided,
}

impl<'a> News<'a> {
    #[deny(clippy::wildcard_enum_match_arm)]
    fn of_ask(event: &'a AskEvent) -> Option<Self> {
        use AskEvent::*;
        match event {
            Asked(made) => Some(Self::Asked(made)),
            QuestionPassed(passed) => Some(Self::Asked(&passed.ask)),
            RequestSent(made) => Some(Self::Requested(made)),
            AskAnswered(answer) => Some(Self::Replied(answer.ask_id, "Answered")),
            AskRedirected(redirection) => Some(Self::Replied(redirection.ask_id, "Not the right person")),
            // A yes by signing answers no ask, and the approval has its own mail.
            CopyAllowed(answer) if answer.ask_id.is_nil() => None,
            CopyAllowed(answer) => Some(Self::Replied(answer.ask_id, "Yes to the data copy")),
            CopyRefused(answer) => Some(Self::Replied(answer.ask_id, "No to the data copy")),
            RequestTaken(()) => Some(Self::RequestTaken),
            AskWithdrawn(_) | NoTakenBack(_) | NoCarriedOver(_) | RequestDismissed(_) => None,
        }
    }

    fn of(event: &'a RecordEvent, actor: &Actor) -> Option<Self> {
        match event {
            RecordEvent::Ask(event) => Self::of_ask(event),
            // A failed check has a mail of its own.
            RecordEvent::Rental(RentalEvent::CheckFailed(_)) => None,
            RecordEvent::Rental(_) => Some(Self::Replied(actor.link.as_ref()?.ask_id, "Duty confirmed")),
            RecordEvent::Review(ReviewEvent::Approved(approval)) => approval.is_complete().then_some(Self::Decided),
            RecordEvent::Review(ReviewEvent::Declined(_) | ReviewEvent::Withdrawn(_)) => Some(Self::Decided),
            _ => None,
        }
    }
}

pub async fn mail_about_asks(store: &Store, event: &Event, audience: &Audience) -> Result<Vec<Message>> {
    let (Some(actor), Some(update)) = (&event.actor, event.update()) else { return Ok(Vec::new()) };
    let (Some(news), true) = (News::of(&update.event, actor), audience.takes_mail()) else { return Ok(Vec::new()) };
    let record = &records::find(store, update.after.number).await?;
    let asks = &record.state.asks;
    let first_mail = |made: &AskMade| asks.get(made.ask_id).map(|ask| AskMail::first(record, ask));
    let to_sender = |words: String| record.request().map(|ask| AskMail::progress(record, ask, words));
    let to_leads = |asker: Option<Uuid>, topic: Topic, headline: &str, opening: String, quotation: &str| {
        let people = audience.leads_of(record).into_iter().chain(asker).filter(|&id| id != actor.id);
        let email = Email {
            quotation: quotation.into(),
            awaits: Awaited::of(record, AwaitedStep::Taking).filter(|_| topic == Topic::Requests),
            ..Email::about(record, headline, opening, RecordPage::Overview, &audience.site)
        };
        audience.mail(people, topic, Some(record.number), email)
    };
    Ok(match news {
        News::Asked(made) => Vec::from_iter(first_mail(made)),
        News::Requested(made) => {
            let opening = format!("{} has asked for GPUs. Take the request, or dismiss it.", made.to.name);
            let mut messages = to_leads(None, Topic::Requests, "New request", opening, &made.note);
            messages.extend(first_mail(made));
            messages
        }
        // Until a lead takes a request, nobody is waiting for its answers.
        News::Replied(ask, _) if record.is_new_request() && record.request().is_some_and(|it| it.id == ask) => {
            Vec::new()
        }
        // `mail_about_a_no` tells of a no to what is rented.
        News::Replied(..)
            if event.action() == Action::CopyRefused && record.noes_on_rental().iter().any(|no| no.is_own) =>
        {
            Vec::new()
        }
        News::Replied(ask, headline) => {
            let opening = format!("{} has replied about {}.", actor.name, name_of(record));
            to_leads(asks.get(ask).map(|ask| ask.made.by.id), Topic::Answers, headline, opening, &event.summary)
        }
        News::RequestTaken => {
            Vec::from_iter(to_sender(format!("{} has taken your request, and is its lead.", actor.name)))
        }
        News::Decided => Vec::from_iter(outcome(record, &update.event).and_then(to_sender)),
    })
}

/// What becomes of a later amendment is no news to the sender.
fn outcome(record: &Record, event: &RecordEvent) -> Option<String> {
    let RecordEvent::Review(ReviewEvent::Approved(approval)) = event else { return record.request_outcome() };
    let is_the_first = record.state.asks.request.as_ref()?.approved_at == Some(approval.version);
    is_the_first.then(|| Progress::Approved.choice().hint.into())
}

/// For a no to data that running rentals have copied.
///
/// To the lead and the reviewers of the rental on which it was said, and to the leads of the others.
pub async fn mail_about_a_no(store: &Store, event: &Event, audience: &Audience) -> Result<Vec<Message>> {
    let Some(update) = event.update().filter(|_| audience.takes_mail()) else { return Ok(Vec::new()) };
    let RecordEvent::Ask(AskEvent::CopyRefused(answer)) = &update.event else { return Ok(Vec::new()) };
    let said_on = update.after.number;
    let others = noes::rentals_with(store, &answer.terms).await?.into_iter().filter(|&number| number != said_on);
    let mut messages = Vec::new();
    for number in others.chain([said_on]) {
        let rental = noes::find_informed(store, number).await?;
        let is_own = number == said_on;
        if !rental.noes_on_rental().iter().any(|no| no.is_own || !is_own) {
            continue;
        }
        let reviewers = audience.all_who_may(Permission::Decide).filter(|_| is_own);
        let people = audience.leads_of(&rental).into_iter().chain(reviewers);
        let people = people.filter(|&id| Some(id) != answer.by.account);
        let (headline, outlook) = if is_own {
            (
                "No to the data of an approved rental",
                "Programs that ask to start its GPUs are now refused. What runs already goes on.".to_owned(),
            )
        } else {
            (
                "No to the same data",
                format!("That was on {said_on}. It does not stop {number}, which copies the same data."),
            )
        };
        let opening = format!("{}, to {}. {outlook}", answer.sentence("no"), answer.terms);
        let email = Email::about(&rental, headline, opening, RecordPage::Rental, &audience.site);
        let email = Email { quotation: answer.note.clone(), ..email };
        messages.extend(audience.mail(people, Topic::Noes, Some(number), email));
    }
    Ok(messages)
}
