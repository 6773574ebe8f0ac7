//! Turning the log's events into messages.

use super::{
    Notifier,
    audience::Audience,
    mail::{EventMailer, Occasion, mail_about_a_no, mail_about_asks},
    webhook::Notice,
};
use crate::{
    domain::event::{Action, Event},
    store::{
        Result, Store, duties,
        notify::{
            announcements::{self, Touched},
            outbox::Message,
        },
        records,
    },
};

const BATCH: i64 = 200;

impl Notifier {
    /// Takes the next few events, and says whether there were any.
    pub(super) async fn announce(&self, store: &Store) -> Result<bool> {
        let events = announcements::pending(store, BATCH).await?;
        if events.is_empty() {
            return Ok(false);
        }
        let audience = self.audience(store).await?;
        let mut messages = Vec::new();
        let mut touched = Touched::default();
        for logged in &events {
            let Some(update) = logged.event.update() else {
                touched.all |= logged.event.changes.iter().any(|change| change.path == "time_zone");
                touched.in_review |= audience.takes_mail() && may_change_who_signs(&logged.event);
                continue;
            };
            if may_move_a_deadline(&logged.event) {
                touched.numbers.push(update.after.number);
            }
            let (topic, notice) = Notice::of_event(logged, update, &self.site);
            messages.extend(audience.post(topic, Some(logged.seq), &notice));
            messages.extend(mail_about(store, &logged.event, &audience).await?);
            messages.extend(mail_about_asks(store, &logged.event, &audience).await?);
            messages.extend(mail_about_a_no(store, &logged.event, &audience).await?);
        }
        announcements::commit(store, &events, &messages, &touched).await?;
        Ok(true)
    }
}

/// Spares the reminders a look at every record of a large import.
fn may_move_a_deadline(event: &Event) -> bool {
    let is_signed = event.update().is_some_and(|update| update.event.contract().is_some());
    event.action() != Action::Created
        || is_signed
        || event.changes.iter().any(|change| change.path.ends_with("valid_until"))
}

fn may_change_who_signs(event: &Event) -> bool {
    use Action::{AccountAdded, AccountChanged, AccountDeactivated, PolicyChanged, RolesChanged};
    matches!(event.action(), PolicyChanged | AccountAdded | AccountChanged | AccountDeactivated | RolesChanged)
}

async fn mail_about(store: &Store, event: &Event, audience: &Audience) -> Result<Vec<Message>> {
    let (Some(actor), Some(update)) = (&event.actor, event.update()) else { return Ok(Vec::new()) };
    let Some(occasion) = Occasion::of(&update.event) else { return Ok(Vec::new()) };
    if !audience.takes_mail() {
        return Ok(Vec::new());
    }
    let record = records::find(store, update.after.number).await?;
    let directory = duties::directory(store, &record).await?;
    Ok(EventMailer { actor, after: &update.after, record: &record, directory: &directory, audience }.mail(occasion))
}
