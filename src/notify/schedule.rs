//! On which days a deadline is worth a reminder. Pure: it reads no clock.

use time::{Date, Duration};

use crate::store::notify::outbox::Message;

/// The mails whose day has come.
#[derive(Default)]
pub struct Reminders {
    pub messages: Vec<Message>,
    /// The next day on which one may be due.
    pub next: Option<Date>,
}

/// Days from the deadline on which a reminder falls.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub struct ReminderSchedule {
    steps: &'static [i64],
    /// After the last step, it goes on every so many days until the thing is done.
    then_every: Option<i64>,
}

pub const DUTY: ReminderSchedule = ReminderSchedule { steps: &[-7, -1, 0, 1, 7], then_every: Some(7) };
/// A renewal takes weeks to size again and to negotiate.
pub const RENEWAL: ReminderSchedule = ReminderSchedule { steps: &[-30, -14, -7, -1, 0, 1, 7], then_every: Some(7) };
pub const ASK: ReminderSchedule = ReminderSchedule { steps: &[-1, 1, 7], then_every: Some(7) };
/// Counted from the day on which it began to wait.
pub const REVIEW: ReminderSchedule = ReminderSchedule { steps: &[3, 7], then_every: Some(7) };
pub const QUOTE: ReminderSchedule = ReminderSchedule { steps: &[-7, -1, 1], then_every: None };

impl ReminderSchedule {
    /// The latest reminder day that has come. Those missed before it, during downtime, are not made up as well.
    pub fn latest(self, due: Date, today: Date) -> Option<Date> {
        self.days(due).take_while(|&day| day <= today).last()
    }

    pub fn next(self, due: Date, today: Date) -> Option<Date> {
        self.days(due).find(|&day| day > today)
    }

    fn days(self, due: Date) -> impl Iterator<Item = Date> {
        let last = self.steps.last().copied().unwrap_or_default();
        let repeats = self.then_every.into_iter().flat_map(move |every| (1..).map(move |round| last + round * every));
        self.steps.iter().copied().chain(repeats).map_while(move |step| due.checked_add(Duration::days(step)))
    }
}

#[cfg(test)]
mod tests {
    use time::macros::date;

    use super::*;

    const DUE: Date = date!(2027 - 03 - 10);

    #[test]
    fn a_duty_is_recalled_before_on_and_after_its_day() {
        let days: Vec<_> = DUTY.days(DUE).take(7).map(Date::day).collect();

        assert_eq!(days, [3, 9, 10, 11, 17, 24, 31]);
        assert_eq!(DUTY.latest(DUE, date!(2027 - 03 - 02)), None);
    }

    #[test]
    fn after_downtime_only_the_latest_reminder_counts() {
        assert_eq!(DUTY.latest(DUE, date!(2027 - 03 - 13)), Some(date!(2027 - 03 - 11)));
        assert_eq!(DUTY.next(DUE, date!(2027 - 03 - 13)), Some(date!(2027 - 03 - 17)));
    }

    #[test]
    fn reminders_end_with_an_expired_quote_and_with_the_calendar() {
        assert_eq!(QUOTE.next(DUE, date!(2027 - 03 - 11)), None);
        assert_eq!(RENEWAL.next(Date::MAX, Date::MAX), None);
    }
}
