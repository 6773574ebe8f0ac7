//! The details of a rental's events, and their sentences in the history.

use serde::{Deserialize, Serialize};
use time::Date;

use super::{Actuals, Assignee, DutyId, DutyKind};
use crate::domain::{
    calendar::{format_date, format_days},
    choice::choices,
    evaluation::Id,
    event::RentalEvent,
    record::Number,
    text::because,
};

choices! {
    RenewalChoice {
        Renew = "renew", "Renew it as it is", "This opens the next term’s draft, which must be approved by the due date";
        Resize = "resize", "Renew it at another size", "The same, sized from the useful hours and not the booked ones";
        End = "end", "Let it end", "The provider has been given notice";
    }
}

#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
pub struct FailedCheck {
    #[serde(flatten)]
    pub report: Report,
    pub next_check: Date,
}

#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
pub struct RenewalDecision {
    #[serde(flatten)]
    pub report: Report,
    pub choice: RenewalChoice,
    /// None for a notice, and for a renewal under versions 1 and 2 of the rules, which needed no approval.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub next_term: Option<NextTerm>,
}

/// Where the approval of a renewal stands.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum NextTerm {
    Awaited,
    Approved(Number),
    /// It was approved, and then cancelled before it began.
    Cancelled(Number),
    /// It was approved, and no longer goes on with this row.
    Departed(Number),
    /// On a stop: it is approved and will take the GPUs over, so nobody is to switch them off.
    TakesOver(Number),
    /// On a stop: it has done so.
    TookOver(Number),
}

impl RenewalDecision {
    pub fn settles_the_duty(&self) -> bool {
        matches!(self.next_term, None | Some(NextTerm::Approved(_) | NextTerm::TookOver(_)))
    }

    fn summary(&self) -> String {
        let Self { report, choice, next_term } = self;
        let choice = choice.label().to_lowercase();
        let row = report.row_number;
        match next_term {
            None => report.sentence("decided on the renewal of", &format!("; {choice}")),
            Some(NextTerm::Awaited) => {
                report.sentence("chose to renew", &format!("; {choice}, once the next term is approved"))
            }
            Some(NextTerm::Approved(next)) => report.sentence(&format!("approved {next}, which renews"), ""),
            Some(NextTerm::Departed(next)) if report.duty.kind == DutyKind::Stop => {
                format!("{next} no longer takes over the GPUs of row {row}, so they must be stopped")
            }
            Some(NextTerm::Departed(next)) => {
                format!("{next} no longer renews row {row}, so its renewal is open again")
            }
            Some(NextTerm::Cancelled(next)) => format!("Cancelled {next}, so the renewal of row {row} is open again"),
            Some(NextTerm::TakesOver(next)) => format!("{next} will take over the GPUs of row {row}, so they stay on"),
            Some(NextTerm::TookOver(next)) => {
                format!("The term of row {row} ended on {}, and {next} took over its GPUs", format_date(report.on))
            }
        }
    }
}

#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
pub struct CheckMove {
    #[serde(rename = "row_id")]
    pub row: Id,
    pub row_number: usize,
    pub from: Date,
    pub to: Date,
    pub entered_on: Date,
    pub reason: String,
}

/// A duty that was confirmed with the wrong day.
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
pub struct Correction {
    #[serde(rename = "duty_id")]
    pub duty: DutyId,
    pub row_number: usize,
    pub from: Date,
    pub to: Date,
    pub entered_on: Date,
    pub reason: String,
}

#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
pub struct HandOver {
    #[serde(rename = "duty_id")]
    pub duty: DutyId,
    pub row_number: usize,
    pub from: Assignee,
    pub to: Assignee,
    pub note: String,
}

#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
pub struct RecordedActuals {
    #[serde(rename = "row_id")]
    pub row: Id,
    pub row_number: usize,
    #[serde(flatten)]
    pub actuals: Actuals,
}

#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
pub struct CancelledOn {
    pub on: Date,
    pub reason: String,
}

/// Someone's word that a duty was carried out.
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
pub struct Report {
    #[serde(rename = "duty_id")]
    pub duty: DutyId,
    pub row_number: usize,
    pub due: Date,
    /// When it happened.
    pub on: Date,
    pub entered_on: Date,
    /// Who did it, when a lead entered it for them.
    pub on_behalf_of: Option<String>,
    pub note: String,
}

impl RentalEvent {
    pub fn report(&self) -> Option<&Report> {
        match self {
            Self::RentalStopped(report)
            | Self::CopyDeleted(report)
            | Self::CheckPassed(report)
            | Self::DepositPaid(report)
            | Self::DeliveryAccepted(report)
            | Self::CheckFailed(FailedCheck { report, .. }) => Some(report),
            Self::RenewalDecided(decision) => decision.settles_the_duty().then_some(&decision.report),
            Self::DutyCorrected(_)
            | Self::CheckMoved(_)
            | Self::DutyHandedOver(_)
            | Self::ActualsRecorded(_)
            | Self::RentalCancelled(_) => None,
        }
    }

    pub(super) fn duty(&self) -> Option<DutyId> {
        match self {
            Self::CheckMoved(moved) => Some(DutyKind::Check.of(&moved.row)),
            Self::DutyHandedOver(HandOver { duty, .. }) | Self::DutyCorrected(Correction { duty, .. }) => {
                Some(duty.clone())
            }
            Self::RenewalDecided(decision) => Some(decision.report.duty.clone()),
            _ => self.report().map(|report| report.duty.clone()),
        }
    }

    /// The record's day when this was entered, if it can end or move a duty.
    pub(super) fn entered_on(&self) -> Option<Date> {
        match self {
            Self::CheckMoved(CheckMove { entered_on, .. }) | Self::DutyCorrected(Correction { entered_on, .. }) => {
                Some(*entered_on)
            }
            Self::RentalCancelled(cancelled) => Some(cancelled.on),
            Self::RenewalDecided(decision) => Some(decision.report.entered_on),
            _ => self.report().map(|report| report.entered_on),
        }
    }

    pub fn summary(&self) -> String {
        match self {
            Self::RentalStopped(report) => report.sentence("stopped", ""),
            Self::CopyDeleted(report) => report.sentence("deleted the copy of", ""),
            Self::CheckPassed(report) => report.sentence("checked the deletion for", "; nothing is left"),
            Self::DepositPaid(report) => report.sentence("paid the deposit for", ""),
            Self::DeliveryAccepted(report) => report.sentence("accepted the delivery of", ""),
            Self::DutyCorrected(Correction { duty, row_number, from, to, reason, .. }) => {
                let (from, to) = (format_date(*from), format_date(*to));
                format!(
                    "Corrected the day of “{}” for row {row_number} from {from} to {to}{}",
                    duty.kind,
                    because(reason)
                )
            }
            Self::CheckFailed(FailedCheck { report, next_check }) => {
                let result = format!("; the check failed, and the next is on {}", format_date(*next_check));
                report.sentence("checked the deletion for", &result)
            }
            Self::RenewalDecided(decision) => decision.summary(),
            Self::CheckMoved(CheckMove { row_number, from, to, reason, .. }) => {
                let (from, to) = (format_date(*from), format_date(*to));
                format!("Moved the deletion check for row {row_number} from {from} to {to}{}", because(reason))
            }
            Self::DutyHandedOver(HandOver { duty, row_number, from, to, note }) => {
                let kind = duty.kind;
                let from = &from.name;
                let to = &to.name;
                format!("Handed “{kind}” for row {row_number} over from {from} to {to}{}", because(note))
            }
            Self::ActualsRecorded(RecordedActuals { row_number, actuals, .. }) => {
                format!("Recorded what row {row_number} used to {}: {}", format_date(actuals.through), actuals.figures)
            }
            Self::RentalCancelled(CancelledOn { reason, .. }) => {
                format!("Cancelled the rental before it began{}", because(reason))
            }
        }
    }
}

impl Report {
    fn sentence(&self, did: &str, result: &str) -> String {
        let opening = match &self.on_behalf_of {
            Some(name) => format!("Recorded that {name} {did}"),
            None => did[..1].to_uppercase() + &did[1..],
        };
        let timing = match (self.on - self.due).whole_days() {
            late @ 1.. => format!(", {} late", format_days(late)),
            early @ ..=-1 if self.duty.kind == DutyKind::Stop => format!(", {} early", format_days(early)),
            _ => String::new(),
        };
        format!("{opening} row {} on {}{timing}{result}{}", self.row_number, format_date(self.on), because(&self.note))
    }
}
