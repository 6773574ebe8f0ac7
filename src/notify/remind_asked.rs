//! Reminding the people who were asked. Each reminder carries a further link for the same ask.

use std::collections::BTreeMap;

use time::Date;

use super::{
    mail::AskMail,
    schedule::{self, Reminders},
};
use crate::domain::{
    ask::{LIFETIME, Purpose, Status},
    record::Record,
};

/// Those whose day has come, which are noted in `sent`.
pub fn due(record: &Record, sent: &mut BTreeMap<String, Date>, today: Date) -> Reminders {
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
