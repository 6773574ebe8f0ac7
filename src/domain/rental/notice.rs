//! How far ahead a duty asks for attention.

use time::{Date, Duration};

use super::{Duty, DutyKind};
use crate::domain::{
    evaluation::{Model, Row},
    record::Record,
};

/// Time enough to measure the useful hours, get new quotes and have them reviewed.
pub const RENEWAL_NOTICE: Duration = Duration::days(90);
const ORDINARY_NOTICE: Duration = Duration::days(30);

/// How long before its date a duty asks for attention. A reservation must be sized again before it ends.
fn notice(kind: DutyKind, row: &Row) -> Duration {
    let ends_a_reservation = row.models().any(|model| model == Model::Reserved) && row.notice_day().is_none();
    match kind {
        DutyKind::Renewal => RENEWAL_NOTICE,
        DutyKind::Stop if ends_a_reservation => RENEWAL_NOTICE,
        _ => ORDINARY_NOTICE,
    }
}

impl Record {
    /// The day from which a duty asks for attention: ahead of its date, or as soon as the one before it is done.
    pub fn shown_from(&self, duty: &Duty, row: &Row) -> Date {
        let before = match duty.id.kind {
            DutyKind::Delete => self.state.rental.done_on(&row.id, DutyKind::Stop),
            DutyKind::Check => self.state.rental.done_on(&row.id, DutyKind::Delete),
            DutyKind::Stop | DutyKind::Renewal | DutyKind::Deposit | DutyKind::Delivery => None,
        };
        duty.due.saturating_sub(notice(duty.id.kind, row)).min(before.unwrap_or(Date::MAX))
    }

    /// The day by which a row's renewal must be settled, while that is open.
    pub fn renew_by(&self, row: &Row) -> Option<Date> {
        let mut duties = self.state.rental.duties_to_do().filter(|duty| duty.id.row == row.id);
        duties.find(|duty| notice(duty.id.kind, row) == RENEWAL_NOTICE).map(|duty| duty.due)
    }

    /// The earliest such day of the rows in force, once it is time to size that row again.
    pub fn renewal_ahead(&self, today: Date) -> Option<Date> {
        let earliest = self.in_force()?.rows.iter().filter_map(|row| self.renew_by(row)).min();
        earliest.filter(|&due| due - today <= RENEWAL_NOTICE)
    }
}
