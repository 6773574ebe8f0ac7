//! The mail about a no to data that running rentals have copied.

use super::Email;
use crate::{
    domain::{
        access::Permission,
        event::{AskEvent, Event, RecordEvent},
    },
    notify::{RecordPage, audience::Audience},
    store::{
        Result, Store, noes,
        notify::{mail_choices::Topic, outbox::Message},
    },
};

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
