//! The exceptions in a rental's duties. They last for days, so what each is called depends on the period asked about.

use serde::{Deserialize, Serialize};
use time::{Date, OffsetDateTime};

use super::Kind;
use crate::domain::{
    calendar::format_date,
    rental::{CorrectedDay, Duty, DutyKind, EarlierHolder, EarlyDeletion, Lapse, LapseEnding, Rental, Timing},
};

/// A duty that was overdue, or will be if nobody confirms it.
#[derive(Debug, Clone)]
pub struct DutyException {
    /// The date that it is listed under.
    pub on: Date,
    /// The first day on which it is an exception.
    pub first_day: Date,
    /// When it came to apply.
    pub since: Option<OffsetDateTime>,
    /// What it is called in a period that ends while it is open.
    pub open_kind: Kind,
    /// Who has it now, or had it when it ended.
    pub who: String,
    pub earlier_holders: Vec<EarlierHolder>,
    pub what: String,
    pub end: Option<End>,
}

#[derive(Debug, Clone)]
pub struct End {
    /// What it is called in a period that holds its end. None if it was done in time and only entered late.
    pub kind: Option<Kind>,
    /// The last day on which it was an exception, going by what was entered.
    pub last_day: Date,
    pub entered_on: Date,
    pub entered_at: OffsetDateTime,
    pub words: String,
    /// Oldest first.
    pub corrections: Vec<Rewording>,
    /// When a correction showed that it was in time after all.
    pub cleared_at: Option<OffsetDateTime>,
}

/// How an ending reads since its day was corrected.
#[derive(Debug, Clone, Serialize, Deserialize)]
pub struct Rewording {
    pub words: String,
    #[serde(with = "time::serde::rfc3339")]
    pub at: OffsetDateTime,
}

/// In the order of the duties.
pub fn in_duties(rental: &Rental) -> Vec<DutyException> {
    let of_duty = |duty: &Duty| {
        let lapses = rental.lapses.iter().filter(|lapse| lapse.duty == duty.id).map(|lapse| of_lapse(lapse, duty));
        lapses.chain(duty.is_open().then(|| of_open_duty(duty))).collect::<Vec<_>>()
    };
    rental.duties.iter().flat_map(of_duty).chain(rental.early_deletions.iter().map(of_early_deletion)).collect()
}

/// What a duty is called while it is overdue, and once it is done late.
fn kinds(duty: DutyKind) -> (Kind, Kind) {
    match duty {
        DutyKind::Stop => (Kind::NotStopped, Kind::StoppedLate),
        DutyKind::Delete => (Kind::NotDeleted, Kind::DeletedLate),
        DutyKind::Check => (Kind::CheckMissing, Kind::CheckLate),
        DutyKind::Renewal | DutyKind::Deposit | DutyKind::Delivery => (Kind::DutyOverdue, Kind::DutyLate),
    }
}

fn overdue(kind: DutyKind, row_number: usize, due: Date, who: &str, since: Option<OffsetDateTime>) -> DutyException {
    DutyException {
        on: due,
        first_day: due.next_day().unwrap_or(due),
        since,
        open_kind: kinds(kind).0,
        who: who.into(),
        earlier_holders: Vec::new(),
        what: format!("Row {row_number} · {kind}: due {}", format_date(due)),
        end: None,
    }
}

fn of_open_duty(duty: &Duty) -> DutyException {
    DutyException {
        earlier_holders: duty.earlier_holders.clone(),
        ..overdue(duty.id.kind, duty.row_number(), duty.due, &duty.assignee.name, duty.due_since)
    }
}

fn of_lapse(lapse: &Lapse, duty: &Duty) -> DutyException {
    let Lapse { due, ended_on, .. } = *lapse;
    let entered = format_date(ended_on);
    let (kind, last_day, words) = match lapse.ending {
        LapseEnding::Done(on) if on <= due => {
            (None, on, format!("Entered on {entered} as done on {}", format_date(on)))
        }
        LapseEnding::Done(on) => {
            (Some(kinds(lapse.duty.kind).1), on, Timing::DoneLateBy((on - due).whole_days()).to_string())
        }
        LapseEnding::MovedTo(to) => {
            (Some(Kind::MissedThenMoved), ended_on, format!("Moved on {entered} to {}", format_date(to)))
        }
        LapseEnding::Dropped => (Some(Kind::MissedThenMoved), ended_on, format!("No longer needed since {entered}")),
    };
    let rewording = |&CorrectedDay { to, at }: &CorrectedDay| {
        let timing =
            if to <= due { "Done in time".into() } else { Timing::DoneLateBy((to - due).whole_days()).to_string() };
        Rewording { words: format!("{timing}, as corrected to {}", format_date(to)), at }
    };
    DutyException {
        end: Some(End {
            kind,
            last_day,
            entered_on: ended_on,
            entered_at: lapse.ended_at,
            words,
            corrections: lapse.corrections.iter().map(rewording).collect(),
            cleared_at: lapse.corrections.iter().find(|corrected| corrected.to <= due).map(|corrected| corrected.at),
        }),
        earlier_holders: duty.earlier_holders.iter().filter(|it| it.until <= lapse.ended_at).cloned().collect(),
        ..overdue(lapse.duty.kind, lapse.row_number, due, &lapse.assignee, lapse.due_since)
    }
}

fn of_early_deletion(deletion: &EarlyDeletion) -> DutyException {
    let EarlyDeletion { entered_on, entered_at, row_number, .. } = *deletion;
    let words = format!("The GPUs ran until {}", format_date(deletion.stopped_on));
    DutyException {
        on: entered_on,
        first_day: entered_on,
        since: Some(entered_at),
        open_kind: Kind::DeletedBeforeStop,
        who: deletion.assignee.clone(),
        earlier_holders: Vec::new(),
        what: format!("Row {row_number} · {}: done on {}", DutyKind::Delete, format_date(deletion.deleted_on)),
        end: Some(End {
            kind: Some(Kind::DeletedBeforeStop),
            last_day: entered_on,
            entered_on,
            entered_at,
            words,
            corrections: Vec::new(),
            cleared_at: None,
        }),
    }
}
