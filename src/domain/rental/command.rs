//! What people may record about a rental, and when.

use time::Date;

use super::{
    Actuals, Assignee, CancelledOn, Directory, Duty, DutyId, DutyKind, Figures, Phase, RecordedActuals, RenewalChoice,
    Report,
    duty_actions::{DutyOutcome, confirm, correct, hand_over, move_check, reason_at},
};
use crate::domain::{
    access::Permission,
    calendar::format_date,
    evaluation::Id,
    event::RentalEvent,
    record::{Context, Record, Refusal, invalid, note_at, wrong_state},
};

const MAX_ENTRIES: usize = 100;

#[derive(Debug, Clone)]
pub enum Command {
    Duty {
        duty: DutyId,
        action: DutyAction,
    },
    /// Without `through`, the figures reach up to the stop, or to today while the row still runs.
    RecordActuals {
        row: Id,
        figures: Figures,
        through: Option<Date>,
    },
    Cancel {
        reason: String,
    },
}

#[derive(Debug, Clone)]
pub enum DutyAction {
    Confirm {
        on: Date,
        outcome: DutyOutcome,
        note: String,
    },
    /// For a duty that was confirmed with the wrong day.
    Correct {
        to: Date,
        reason: String,
    },
    HandOver {
        to: Assignee,
        note: String,
    },
    MoveCheck {
        to: Date,
        reason: String,
    },
}

impl Command {
    pub fn permission(&self) -> Permission {
        match self {
            Self::Duty { .. } => Permission::ConfirmOwnDuty,
            Self::RecordActuals { .. } | Self::Cancel { .. } => Permission::Write,
        }
    }

    pub fn decide(self, record: &Record, context: &Context<'_>, directory: &Directory) -> Result<RentalEvent, Refusal> {
        match self {
            Self::Duty { duty, action } => {
                let duty = record.require_duty(&duty)?;
                directory.require_involved(duty, context.account)?;
                if !matches!(action, DutyAction::Correct { .. }) {
                    require_open(duty)?;
                }
                let settles = matches!(
                    action,
                    DutyAction::Confirm { outcome: DutyOutcome::Done | DutyOutcome::Decided(RenewalChoice::End), .. }
                );
                if duty.entries.len() >= MAX_ENTRIES && !settles {
                    return wrong_state(format!("This duty has {MAX_ENTRIES} entries, and can now only be confirmed."));
                }
                match action {
                    DutyAction::Confirm { on, outcome, note } => {
                        record.require_confirmable(duty, context, directory)?;
                        let for_another = !directory.is_own(duty, context.account) && !duty.id.kind.is_for_any_lead();
                        let report = Report {
                            duty: duty.id.clone(),
                            row_number: duty.row_number(),
                            due: duty.due,
                            on,
                            entered_on: record.today(context),
                            on_behalf_of: for_another.then(|| duty.assignee.name.clone()),
                            note: note_at("note", note)?,
                        };
                        confirm(record, duty, report, outcome)
                    }
                    DutyAction::Correct { to, reason } => {
                        directory.require_confirmer(duty, context.account)?;
                        correct(record, duty, to, reason, record.today(context))
                    }
                    DutyAction::HandOver { to, note } => hand_over(duty, to, note),
                    DutyAction::MoveCheck { to, reason } => move_check(record, duty, to, reason, record.today(context)),
                }
            }
            Self::RecordActuals { row, figures, through } => {
                let today = record.today(context);
                let stop = record.require_duty(&DutyKind::Stop.of(&row))?;
                let start = record.require_begun(&row, today)?;
                let latest = stop.done_on.unwrap_or(today);
                figures.check()?;
                if through.is_some_and(|day| day < start || day > latest) {
                    return invalid(
                        "through",
                        format!("Give a day from {} to {}", format_date(start), format_date(latest)),
                    );
                }
                let actuals =
                    Actuals { figures, through: through.unwrap_or(latest.min(stop.done_on.unwrap_or(stop.due))) };
                Ok(RentalEvent::ActualsRecorded(RecordedActuals { row, row_number: stop.row_number(), actuals }))
            }
            Self::Cancel { reason } => {
                record.require_cancellable(context)?;
                Ok(RentalEvent::RentalCancelled(CancelledOn {
                    on: record.today(context),
                    reason: reason_at("reason", reason)?,
                }))
            }
        }
    }
}

impl Record {
    pub fn require_duty(&self, id: &DutyId) -> Result<&Duty, Refusal> {
        let none = || Refusal::WrongState(format!("{} has no such duty. Duties begin with an approval.", self.number));
        self.state.rental.duty(id).ok_or_else(none)
    }

    /// Why the rental cannot be cancelled now, if it cannot.
    pub fn require_cancellable(&self, context: &Context<'_>) -> Result<(), Refusal> {
        let rental = &self.state.rental;
        let has_begun = |duty: &Duty| {
            self.row_has_begun(&duty.id.row, context)
                || (duty.id.kind.follows_the_start() && duty.reports().next().is_some())
        };
        let why = match rental.phase() {
            _ if self.is_only_signed() => "has not been approved. Withdraw it, or take its mark as signed off",
            None => "has not been approved, so there is no rental to cancel",
            Some(Phase::Cancelled) => "has already been cancelled",
            Some(_) if rental.duties.iter().any(has_begun) => "has begun, so it is stopped and not cancelled",
            Some(_) if self.state.is_amendment() => "has an open amendment. Discard that first",
            Some(_) => return Ok(()),
        };
        wrong_state(format!("{} {why}.", self.number))
    }

    /// The first day of an approved row, once that day has come.
    pub fn require_begun(&self, row: &Id, today: Date) -> Result<Date, Refusal> {
        match self.in_force().and_then(|content| content.row(row)?.hours.window_start.or(self.state.signed_on)) {
            _ if self.state.rental.cancellation.is_some() => wrong_state("This rental was cancelled."),
            Some(start) if start <= today => Ok(start),
            Some(start) => wrong_state(format!("This row does not begin until {}.", format_date(start))),
            None => wrong_state("This row is not part of the approved rental."),
        }
    }

    /// Why this person cannot confirm an open duty now, if they cannot.
    pub fn require_confirmable(
        &self,
        duty: &Duty,
        context: &Context<'_>,
        directory: &Directory,
    ) -> Result<(), Refusal> {
        directory.require_confirmer(duty, context.account)?;
        let duty = &duty.id;
        if duty.kind.follows_the_start() {
            self.require_begun(&duty.row, self.today(context))?;
        }
        if duty.kind == DutyKind::Check && self.state.rental.done_on(&duty.row, DutyKind::Stop).is_none() {
            return wrong_state("The stop has not been confirmed yet, and the check comes after it.");
        }
        Ok(())
    }
}

fn require_open(duty: &Duty) -> Result<(), Refusal> {
    match (duty.done_on, duty.dropped_on) {
        (Some(on), _) => wrong_state(format!("This duty was already done on {}.", format_date(on))),
        (_, Some(on)) => wrong_state(format!("This duty has not been needed since {}.", format_date(on))),
        _ => Ok(()),
    }
}
