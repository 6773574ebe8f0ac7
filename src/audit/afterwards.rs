//! What has happened to a record since a period ended, in the words that stand beside its line.

use crate::domain::{
    calendar::format_date,
    days::Days,
    record::{Record, ReviewState},
    rental::Duty,
};

/// A record can have a thousand duties, and this is one cell.
const MAX_DUTIES: usize = 12;

/// Empty if nothing that a period lists has changed.
pub fn afterwards(then: &Record, now: &Record, days: &Days) -> String {
    let mut sentences = Vec::from_iter(review(then, now, days));
    match (then.state.signed_on, now.state.signed_on) {
        (None, Some(day)) => sentences.push(format!("Marked as signed on {}", format_date(day))),
        (Some(_), None) if now.approved.is_none() => sentences.push("No longer marked as signed".into()),
        _ => {}
    }
    if then.state.rental.phase().is_some() {
        sentences.extend(terms(then, now));
    }
    sentences.extend(duties(then, now));
    if let (None, Some(cancellation)) = (&then.state.rental.cancellation, &now.state.rental.cancellation) {
        sentences.push(format!("Cancelled on {}", format_date(days.date_at(cancellation.stamp.at))));
    }
    sentences.join(". ")
}

fn review(then: &Record, now: &Record, days: &Days) -> Option<String> {
    let (before, after) = (&then.state, &now.state);
    let on = |at| format_date(days.date_at(at));
    if let Some(approval) = after.approval.as_ref().filter(|_| after.approval != before.approval) {
        let verb = if before.approval.is_some() { "Amended" } else { "Approved" };
        return Some(format!("{verb} on {}", on(approval.signatures.last()?.stamp.at)));
    }
    match after.review {
        ReviewState::Declined | ReviewState::Withdrawn if after.review != before.review => {
            Some(format!("{} on {}", after.review, on(after.in_state_since?)))
        }
        _ if after.approval.is_none() && after.version != before.version => {
            Some(format!("Edited, up to version {}", after.version))
        }
        _ => None,
    }
}

/// The days and the amount in force, as far as they differ.
fn terms(then: &Record, now: &Record) -> Vec<String> {
    let window = |record: &Record| record.in_force().map(|content| content.window());
    let mut sentences = Vec::new();
    if let Some((Some(first), Some(last))) = window(now).filter(|_| window(now) != window(then)) {
        sentences.push(format!("Its days are now {} to {}", format_date(first), format_date(last)));
    }
    let amount = |record: &Record| record.amount_in_force().map(|amount| amount.to_string());
    if let Some(later) = amount(now).filter(|later| Some(later) != amount(then).as_ref()) {
        sentences.push(format!("Its amount is now {later}"));
    }
    sentences
}

fn duties(then: &Record, now: &Record) -> Vec<String> {
    let changed = |duty: &Duty| {
        let before = then.state.rental.done_on(&duty.id.row, duty.id.kind);
        match duty.done_on {
            after if after == before => None,
            Some(day) => Some(format!("{}: done on {}", duty.label(), format_date(day))),
            None => Some(format!("{}: open again", duty.label())),
        }
    };
    let mut sentences: Vec<_> = now.state.rental.duties.iter().filter_map(changed).collect();
    if sentences.len() > MAX_DUTIES {
        let more = match sentences.len() - MAX_DUTIES {
            1 => "And 1 more duty".into(),
            others => format!("And {others} more duties"),
        };
        sentences.truncate(MAX_DUTIES);
        sentences.push(more);
    }
    sentences
}
