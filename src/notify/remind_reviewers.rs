//! Asking for the signatures that a record waits for.
//!
//! It goes by where the record stands and not by an event, so a new rule or role reaches its signer in the same way.

use std::collections::BTreeMap;

use time::{Date, OffsetDateTime};

use super::{
    audience::Audience,
    mail::ReviewCall,
    schedule::{self, Reminders},
};
use crate::{
    domain::{
        organisation::Organisation,
        record::{Context, Record, ReviewState},
    },
    store::notify::mail_choices::Topic,
};

/// The start of every key that this keeps in `sent`.
const KEY: &str = "review ";

/// Whoever is written to is noted in `sent`.
pub fn due(
    record: &Record,
    organisation: &Organisation,
    audience: &Audience,
    sent: &mut BTreeMap<String, Date>,
    now: OffsetDateTime,
) -> Reminders {
    let state = &record.state;
    // Each round, and each signature in it, starts afresh.
    let stage = format!("{KEY}{} {} ", state.round, state.signatures.len());
    sent.retain(|key, _| !key.starts_with(KEY) || key.starts_with(&stage));
    let (ReviewState::InReview, Some(account), Some(sent_at)) =
        (state.review, audience.accounts().first(), state.in_state_since)
    else {
        return Reminders::default();
    };
    let (last_to_act, since) = state.signatures.last().map_or((&state.lead, sent_at), |it| (&it.stamp.by, it.stamp.at));
    let zone = record.zone(organisation);
    let (since, today) = (zone.date_at(since), zone.date_at(now));
    let is_new_stage = sent.insert(stage.clone(), since).is_none();

    let plan = record.approval_plan(organisation, audience.accounts(), now);
    let reminder_day = schedule::REVIEW.latest(since, today);
    let (mut called, mut reminded) = (Vec::new(), Vec::new());
    for person in &plan.can_sign {
        // To be named by a rule is news, also to someone who knew of the review.
        let is_named = plan.unmet_rules().any(|rule| rule.reviewers.contains(person));
        let key = format!("{stage}{} {is_named} {}", person.id, plan.is_met());
        let is_asked = plan.asked.as_ref().is_none_or(|asked| asked == person);
        let told = match sent.get(&key) {
            None if is_asked && person.id != last_to_act.id => &mut called,
            last if reminder_day.is_some_and(|day| last.is_none_or(|last| *last < day)) => &mut reminded,
            _ => continue,
        };
        told.push(person.id);
        sent.insert(key, today);
    }

    let context = Context { account, organisation, now };
    let call = if is_new_stage { ReviewCall::First } else { ReviewCall::NowNeeded };
    let reminder = ReviewCall::Reminder { days: (today - since).whole_days() };
    let mut messages = Vec::new();
    for (people, call) in [(called, call), (reminded, reminder)].into_iter().filter(|(people, _)| !people.is_empty()) {
        let email = call.email(record, &plan, &context, &audience.site);
        messages.extend(audience.mail(people, Topic::Review, Some(record.number), email));
    }
    Reminders { messages, next: schedule::REVIEW.next(since, today) }
}
