//! Confirming, correcting, handing over and moving one duty: what each must hold to become an event.

use time::Date;

use super::{
    Assignee, CheckMove, Correction, Duty, DutyId, DutyKind, FailedCheck, HandOver, NextTerm, RenewalChoice,
    RenewalDecision, Report,
};
use crate::domain::{
    calendar::format_date,
    evaluation::Id,
    event::RentalEvent,
    record::{Record, Refusal, invalid, note_at, wrong_state},
    text,
    validation::ValidationErrors,
    wording::{Asked, is_answer},
};

const NAME_LENGTH: usize = 200;

#[derive(Debug, Clone, Copy)]
pub enum DutyOutcome {
    /// Stopped, deleted, or checked and found gone.
    Done,
    Failed {
        next_check: Date,
    },
    Decided(RenewalChoice),
}

pub(super) fn confirm(
    record: &Record,
    duty: &Duty,
    report: Report,
    outcome: DutyOutcome,
) -> Result<RentalEvent, Refusal> {
    let rental = &record.state.rental;
    let DutyId { row, kind } = &duty.id;
    let today = report.entered_on;
    require_between("on", report.on, &must_come_first(record, &duty.id, today), today)?;
    match (kind, outcome) {
        (DutyKind::Stop, DutyOutcome::Done) => Ok(RentalEvent::RentalStopped(report)),
        (DutyKind::Deposit, DutyOutcome::Done) => Ok(RentalEvent::DepositPaid(report)),
        (DutyKind::Delivery, DutyOutcome::Done) => Ok(RentalEvent::DeliveryAccepted(report)),
        (DutyKind::Delete, DutyOutcome::Done) => Ok(RentalEvent::CopyDeleted(report)),
        (DutyKind::Check, DutyOutcome::Done) if rental.done_on(row, DutyKind::Delete).is_none() => {
            invalid("outcome", "The deletion has not been confirmed yet, so the check cannot pass")
        }
        (DutyKind::Check, DutyOutcome::Done) => Ok(RentalEvent::CheckPassed(report)),
        (DutyKind::Check, DutyOutcome::Failed { next_check }) if next_check < today => {
            invalid("next_check", format!("Give a day from today, {}, for the next check", format_date(today)))
        }
        (DutyKind::Check, DutyOutcome::Failed { .. }) if text::comparison_key(&report.note).is_empty() => {
            invalid("note", "Say what you found, so that it can be deleted")
        }
        (DutyKind::Check, DutyOutcome::Failed { next_check }) => {
            Ok(RentalEvent::CheckFailed(FailedCheck { report, next_check }))
        }
        (DutyKind::Renewal, DutyOutcome::Decided(choice)) => {
            let next_term = (choice != RenewalChoice::End).then_some(NextTerm::Awaited);
            Ok(RentalEvent::RenewalDecided(RenewalDecision { report, choice, next_term }))
        }
        (DutyKind::Renewal, _) => invalid("outcome", "Say whether the rental is renewed"),
        (_, DutyOutcome::Failed { .. }) => invalid("outcome", "Only a check can fail"),
        (_, DutyOutcome::Decided(_)) => invalid("outcome", "Only a renewal is decided"),
    }
}

/// Something that comes before a duty: its day, if it has happened, and what it is called.
type Earlier = (Option<Date>, &'static str);

/// A duty is done after all that comes before it, and not in the future.
fn require_between(path: &str, day: Date, earlier: &[Earlier], today: Date) -> Result<(), Refusal> {
    if day > today {
        return invalid(path, format!("Give a day that has come. Today is {}", format_date(today)));
    }
    match earlier.iter().max_by_key(|(day, _)| *day) {
        Some(&(Some(latest), what)) if day < latest => {
            invalid(path, format!("Give a day on or after {what}, {}", format_date(latest)))
        }
        _ => Ok(()),
    }
}

fn must_come_first(record: &Record, DutyId { row, kind }: &DutyId, today: Date) -> Vec<Earlier> {
    let last_report = |kind: DutyKind| record.state.rental.duty(&kind.of(row))?.last_done_on();
    let start = (record.require_begun(row, today).ok(), "the first day of the rental");
    let check = (last_report(DutyKind::Check), "the last check");
    match kind {
        DutyKind::Renewal | DutyKind::Deposit | DutyKind::Delivery => vec![],
        DutyKind::Stop => vec![start, (last_report(DutyKind::Stop), "the earlier stop")],
        DutyKind::Delete => vec![start, check],
        DutyKind::Check => {
            vec![check, (last_report(DutyKind::Stop), "the stop"), (last_report(DutyKind::Delete), "the deletion")]
        }
    }
}

pub(super) fn correct(
    record: &Record,
    duty: &Duty,
    to: Date,
    reason: String,
    today: Date,
) -> Result<RentalEvent, Refusal> {
    let Some(from) = duty.done_on else {
        return wrong_state("This duty has not been confirmed, so it has no day to correct.");
    };
    if let Some(NextTerm::Approved(next)) = duty.next_term() {
        return wrong_state(format!("This is the day on which {next} was approved, so it cannot be corrected."));
    }
    let DutyId { row, kind } = &duty.id;
    let done_on = |kind| record.state.rental.done_on(row, kind);
    let start = (record.require_begun(row, today).ok(), "the first day of the rental");
    let (earlier, check) = match kind {
        DutyKind::Stop => (vec![(earlier_stop(duty), "the earlier stop"), start], done_on(DutyKind::Check)),
        DutyKind::Delete => (vec![start, (last_failed_check(record, row), "the last check")], done_on(DutyKind::Check)),
        DutyKind::Check => {
            (vec![(done_on(DutyKind::Delete), "the deletion"), (done_on(DutyKind::Stop), "the stop")], None)
        }
        DutyKind::Renewal | DutyKind::Deposit | DutyKind::Delivery => (Vec::new(), None),
    };
    if to == from {
        return invalid("to", "That is the day that it has already");
    }
    require_between("to", to, &earlier, today)?;
    if let Some(check) = check.filter(|&check| to > check) {
        return invalid(
            "to",
            format!("Give a day on or before the check, {}, or correct that first", format_date(check)),
        );
    }
    let reason = reason_at("reason", reason)?;
    let row_number = duty.row_number();
    Ok(RentalEvent::DutyCorrected(Correction {
        duty: duty.id.clone(),
        row_number,
        from,
        to,
        entered_on: today,
        reason,
    }))
}

/// The day of the stop that an extension has since undone.
fn earlier_stop(stop: &Duty) -> Option<Date> {
    let latest = stop.entries.iter().rposition(|entry| entry.event.report().is_some())?;
    Duty { entries: stop.entries[..latest].to_vec(), ..stop.clone() }.last_done_on()
}

fn last_failed_check(record: &Record, row: &Id) -> Option<Date> {
    let check = record.state.rental.duty(&DutyKind::Check.of(row))?;
    check.entries.iter().rev().find_map(|entry| match &entry.event {
        RentalEvent::CheckFailed(failed) => Some(failed.report.on),
        _ => None,
    })
}

pub(super) fn hand_over(duty: &Duty, to: Assignee, note: String) -> Result<RentalEvent, Refusal> {
    text::storable(&to.name, NAME_LENGTH).map_err(|message| ValidationErrors::at("to", message))?;
    if to.account.is_none() && (!is_answer(&to.name, Asked::Person) || to.name.contains(char::is_control)) {
        return invalid("to", "Name the person who takes it over");
    }
    if to.key() == duty.assignee.key() {
        return invalid("to", format!("{} has this duty already", duty.assignee.name));
    }
    let from = duty.assignee.clone();
    let note = note_at("note", note)?;
    Ok(RentalEvent::DutyHandedOver(HandOver { duty: duty.id.clone(), row_number: duty.row_number(), from, to, note }))
}

pub(super) fn move_check(
    record: &Record,
    duty: &Duty,
    to: Date,
    reason: String,
    today: Date,
) -> Result<RentalEvent, Refusal> {
    if duty.id.kind != DutyKind::Check {
        return wrong_state("Only a check gets a new date here. Other dates move with an amendment.");
    }
    let row = duty.id.row.clone();
    let stop = record.require_duty(&DutyKind::Stop.of(&row))?;
    if stop.is_open() && to < stop.due {
        return invalid("to", format!("Check on or after the last day of the rental, {}", format_date(stop.due)));
    }
    if to < today {
        return invalid("to", format!("Give a day from today, {}", format_date(today)));
    }
    if to == duty.due {
        return invalid("to", "The check is on that day already");
    }
    let reason = reason_at("reason", reason)?;
    Ok(RentalEvent::CheckMoved(CheckMove {
        row,
        row_number: duty.row_number(),
        from: duty.due,
        to,
        entered_on: today,
        reason,
    }))
}

pub(super) fn reason_at(path: &str, reason: String) -> Result<String, ValidationErrors> {
    if text::comparison_key(&reason).is_empty() {
        Err(ValidationErrors::at(path, "Give the reason"))
    } else {
        note_at(path, reason)
    }
}
