//! Turning deadlines into messages: each reminder once, on its day in the record's zone.

use std::collections::BTreeMap;

use time::Date;
use uuid::Uuid;

use super::{
    Notifier,
    audience::Audience,
    deadline::Deadline,
    mail::{AskMail, Email},
    remind_reviewers,
    schedule::{self, Reminders},
    webhook::Notice,
};
use crate::{
    domain::{
        ask::{LIFETIME, Purpose, Status},
        record::{Number, Record, ReviewState},
        rental::Directory,
        webhook,
    },
    store::{
        Result, Store, budgets, duties,
        notify::{mail_choices::Topic, outbox::Message, reminders},
        organisation, records, renewals,
    },
};

const BATCH: i64 = 50;

impl Notifier {
    /// Looks at the next few records that are due, and says whether there were any.
    pub(super) async fn remind(&self, store: &Store) -> Result<bool> {
        let states = reminders::due(store, BATCH).await?;
        if states.is_empty() {
            return Ok(false);
        }
        let audience = self.audience(store).await?;
        let organisation = organisation::read(store).await?;
        for mut state in states {
            let mut record = records::find(store, Number(state.number)).await?;
            if audience.takes_mail() && record.state.review == ReviewState::InReview {
                budgets::inform(store, &organisation.policy, &mut record).await?;
            }
            let zone = record.zone(&organisation);
            let today = zone.date_at(store.now());
            if record.state.rental.next_takeover().is_some_and(|day| day <= today) {
                record = renewals::end_terms_taken_over(store, record.number).await?;
            }
            let mut deadlines = Deadline::all(&record, zone);

            let next = deadlines.iter().filter_map(|deadline| deadline.schedule().next(deadline.due, today)).min();
            let asked = remind_asked(&record, &mut state.sent, today);
            let review = remind_reviewers::due(&record, &organisation, &audience, &mut state.sent, store.now());
            let days = [next, asked.next, review.next, record.state.rental.next_takeover()];
            state.next_at = days.into_iter().flatten().min().map(|day| zone.start_of(day));
            deadlines.retain(|deadline| is_fresh(&mut state.sent, deadline, today));
            deadlines.sort_by_key(|deadline| deadline.due);

            let mut messages = Vec::new();
            if !deadlines.is_empty() {
                messages = mail(&record, &deadlines, &duties::directory(store, &record).await?, today, &audience);
            }
            if audience.takes_mail() {
                messages.extend(asked.messages);
                messages.extend(review.messages);
            }
            for deadline in &deadlines {
                let notice = Notice::of_reminder(&record, deadline, today, store.now(), &self.site);
                messages.extend(audience.post(webhook::Topic::Reminders, None, &notice));
            }
            reminders::commit(store, &state, &messages).await?;
        }
        Ok(true)
    }
}

/// Whether a reminder day has come that has not been sent, and notes it as sent.
fn is_fresh(sent: &mut BTreeMap<String, Date>, deadline: &Deadline<'_>, today: Date) -> bool {
    let latest = deadline.schedule().latest(deadline.due, today);
    let fresh = latest.filter(|day| sent.get(&deadline.key).is_none_or(|last| last < day));
    sent.extend(fresh.map(|day| (deadline.key.clone(), day)));
    fresh.is_some()
}

/// One mail for each person and topic, however many of the record's deadlines it lists.
fn mail(
    record: &Record,
    deadlines: &[Deadline<'_>],
    directory: &Directory,
    today: Date,
    audience: &Audience,
) -> Vec<Message> {
    let leads = audience.leads_of(record);
    let mut lists = BTreeMap::<(Uuid, Topic), Vec<&Deadline<'_>>>::new();
    for deadline in deadlines {
        let holder = deadline.duty.and_then(|duty| directory.account_of(&duty.assignee));
        // The lead stands in for someone with no account, and hears of whatever is late.
        let leads = leads.iter().copied().filter(|&lead| holder.is_none_or(|id| id != lead && deadline.due < today));
        for person in holder.into_iter().chain(leads) {
            lists.entry((person, deadline.topic())).or_default().push(deadline);
        }
    }
    let mails = lists.into_iter().flat_map(|((person, topic), deadlines)| {
        let email = Email::reminding(record, &deadlines, today, &audience.site);
        audience.mail([person], topic, Some(record.number), email)
    });
    mails.collect()
}

/// For the people who were asked: the reminders whose day has come, which are noted in `sent`.
///
/// Each carries a further link for the same ask.
fn remind_asked(record: &Record, sent: &mut BTreeMap<String, Date>, today: Date) -> Reminders {
    let mut reminders = Reminders::default();
    for ask in record.state.asks.all.iter().filter(|ask| record.status(ask, today) == Status::Waiting) {
        // A request's page can last for months, and anyone can type any address into its form.
        if record.is_request(ask) && today >= ask.made_on.saturating_add(LIFETIME) {
            continue;
        }
        let schedule = if matches!(ask.purpose, Purpose::Duty { .. }) { schedule::DUTY } else { schedule::ASK };
        let due = record.due_date(ask);
        reminders.next = reminders.next.into_iter().chain(schedule.next(due, today)).min();
        // The first mail went out on the day of the ask.
        let last = sent.get(&ask.id.to_string()).copied().unwrap_or(ask.made_on);
        if let Some(day) = schedule.latest(due, today).filter(|&day| day > last) {
            sent.insert(ask.id.to_string(), day);
            reminders.messages.push(AskMail::reminder(record, ask, today));
        }
    }
    reminders
}
