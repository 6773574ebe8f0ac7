//! The dated duties of rentals: confirming one, correcting it, handing it over and moving it.

use axum::{Json, extract::Path};
use serde::{Serialize, de::DeserializeOwned};
use time::Date;
use utoipa::ToSchema;

use super::{
    openapi::{Endpoint, Operation},
    record::Stamp,
    request::{RawBody, Target},
};
use crate::{
    domain::{
        access::Permission::ConfirmOwnDuty,
        event::RentalEvent,
        record,
        rental::{self, Command, DutyAction, DutyId, DutyKind, DutyOutcome, RenewalChoice, RenewalDecision},
    },
    store::{duties, renewals},
    web::{
        Error, Result, Viewer,
        step::duty::{Confirm, Correct, DutyStep, HandOver, MoveCheck, Outcome},
    },
};

pub fn endpoints() -> Vec<Endpoint> {
    let step = |path, id, summary| {
        Operation::post(path, ConfirmOwnDuty, id, summary).repeatable().answers::<Duty>(200).refuses(409)
    };
    vec![
        step("/api/v1/evaluations/{id}/duties/{duty}/confirm", "confirmDuty", "Confirm a duty")
            .about("Whoever has the duty confirms it. A lead may do so for someone who has no account.")
            .body::<Confirm>()
            .by(take::<Confirm>),
        step("/api/v1/evaluations/{id}/duties/{duty}/hand-over", "handOverDuty", "Hand a duty over")
            .about("For whoever has the duty, and for any lead.")
            .body::<HandOver>()
            .by(take::<HandOver>),
        step("/api/v1/evaluations/{id}/duties/{duty}/move", "moveCheck", "Give a check a new date")
            .about("The deletion moves with it. Other dates move with an amendment.")
            .body::<MoveCheck>()
            .by(take::<MoveCheck>),
        step("/api/v1/evaluations/{id}/duties/{duty}/correct", "correctDuty", "Correct the day of a duty")
            .about("For whoever could confirm it. `done_on` changes, and its report keeps the first day.")
            .body::<Correct>()
            .by(take::<Correct>),
    ]
}

/// Something that a named person must do for a row by a date.
#[derive(Serialize, ToSchema)]
pub struct Duty {
    /// The row’s `id` and the kind, such as `r1-1.stop`.
    id: String,
    kind: DutyKind,
    row_id: String,
    due: Date,
    assignee: String,
    open: bool,
    /// Whether it is overdue or ever missed a date. No later date undoes that.
    late: bool,
    done_on: Option<Date>,
    /// When a cancellation or an amendment took it away.
    dropped_on: Option<Date>,
    /// For a stop, a deletion or a check: whether the row’s deletion is dated before its stop.
    deleted_before_stop: bool,
    /// Each confirmation, failed checks included, oldest first.
    reports: Vec<Report>,
}

/// Someone’s word that a duty was carried out.
#[derive(Serialize, ToSchema)]
struct Report {
    /// When it happened.
    on: Date,
    outcome: Outcome,
    note: String,
    /// Who did it, when a lead entered it for them.
    on_behalf_of: Option<String>,
    entered: Stamp,
}

impl Duty {
    pub fn of(rental: &rental::Rental, duty: &rental::Duty, today: Date) -> Self {
        let report = |entry: &rental::DutyEntry| {
            let rental::Report { on, note, on_behalf_of, .. } = entry.event.report()?.clone();
            let outcome = match entry.event {
                RentalEvent::CheckFailed(_) => Outcome::Failed,
                RentalEvent::RenewalDecided(RenewalDecision { choice: RenewalChoice::Renew, .. }) => Outcome::Renew,
                RentalEvent::RenewalDecided(RenewalDecision { choice: RenewalChoice::Resize, .. }) => Outcome::Resize,
                RentalEvent::RenewalDecided(RenewalDecision { choice: RenewalChoice::End, .. }) => Outcome::End,
                _ => Outcome::Done,
            };
            Some(Report { on, outcome, note, on_behalf_of, entered: Stamp::of(&entry.stamp) })
        };
        Self {
            id: duty.id.to_string(),
            kind: duty.id.kind,
            row_id: duty.id.row.to_string(),
            due: duty.due,
            assignee: duty.assignee.name.clone(),
            open: duty.is_open(),
            late: duty.is_late(today),
            done_on: duty.done_on,
            dropped_on: duty.dropped_on,
            deleted_before_stop: duty.id.kind.follows_the_start()
                && rental.deletion_before_stop(&duty.id.row).is_some(),
            reports: duty.entries.iter().filter_map(report).collect(),
        }
    }
}

async fn take<T: DeserializeOwned + DutyStep + Send>(
    viewer: Viewer,
    Target(number): Target,
    Path((_, id)): Path<(String, DutyId)>,
    sent: RawBody,
) -> Result<Json<Duty>> {
    let before = viewer.record(number).await?;
    let duty = before.state.rental.duty(&id).ok_or(Error::NotFound)?;
    let today = before.today(&viewer.context());
    let allowed = async {
        let directory = duties::directory(viewer.store(), &before).await?;
        Ok(directory.require_involved(duty, &viewer.account)?)
    };
    let action = sent.read_step::<T>(allowed).await?.action(viewer.store(), today);
    let action = action.await?;
    let is_decision = matches!(action, DutyAction::Confirm { outcome: DutyOutcome::Decided(_), .. });
    let command = record::Command::Rental(Command::Duty { duty: id.clone(), action });
    let mut after = sent.change(&viewer, number, command).await?;
    if is_decision && renewals::open_next_term(viewer.store(), &viewer.account, &after).await?.is_some() {
        after = viewer.record(number).await?;
    }
    Ok(Json(Duty::of(&after.state.rental, after.require_duty(&id)?, today)))
}
