//! The dated duties of rentals: the open ones, for a ticket system or a nightly job, and the steps on one.

use axum::{Json, extract::Path};
use serde::{Deserialize, Serialize, de::DeserializeOwned};
use time::Date;
use utoipa::{IntoParams, ToSchema};
use uuid::Uuid;

use super::{
    openapi::{Endpoint, Operation},
    record::Stamp,
    request::{Query, RawBody, Target, from_text, page_size},
};
use crate::{
    domain::{
        access::Permission::{ConfirmOwnDuty, Read},
        event::RentalEvent,
        record,
        rental::{self, Command, DutyAction, DutyId, DutyKind, DutyOutcome, RenewalChoice, RenewalDecision},
    },
    store::{
        After,
        duties::{self, Filter, Scope},
        renewals,
    },
    web::{
        Access, Error, Result, Viewer,
        step::duty::{Confirm, Correct, DutyStep, HandOver, MoveCheck, Outcome},
    },
};

pub fn endpoints() -> Vec<Endpoint> {
    let step = |path, id, summary| {
        Operation::post(path, ConfirmOwnDuty, id, summary).repeatable().answers::<Duty>(200).refuses(409)
    };
    vec![
        Operation::get("/api/v1/duties", Access::SignedIn, "listDuties", "List the open duties")
            .about("Across all evaluations, the earliest due first.")
            .query::<Whose>()
            .answers::<DutyPage>(200)
            .by(list),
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

#[derive(Deserialize, IntoParams)]
#[serde(deny_unknown_fields)]
struct Whose {
    /// `all` if not given, or `own` for an account that cannot read evaluations. A lead may also ask for `followed`
    /// (their own and their rentals’) and `stranded` (held by a deactivated account).
    #[serde(default, deserialize_with = "from_text")]
    #[param(inline)]
    scope: Option<Scope>,
    /// The `next_cursor` of the page before.
    #[serde(default, deserialize_with = "from_text")]
    #[param(value_type = Option<String>)]
    cursor: Option<After<DutyId>>,
    /// Items to a page: 50 if not given, and never more than 200.
    #[serde(default, deserialize_with = "from_text")]
    limit: Option<usize>,
}

/// One page of duties.
#[derive(Serialize, ToSchema)]
struct DutyPage {
    items: Vec<DutySummary>,
    /// Null on the last page.
    next_cursor: Option<String>,
}

/// A duty in a list.
#[derive(Serialize, ToSchema)]
struct DutySummary {
    evaluation_id: Uuid,
    number: String,
    title: String,
    /// Within its evaluation, such as `r1-1.stop`.
    id: String,
    kind: DutyKind,
    row_id: String,
    due: Date,
    assignee: String,
    /// Whether it is overdue or ever missed a date.
    late: bool,
}

async fn list(viewer: Viewer, Query(whose): Query<Whose>) -> Result<Json<DutyPage>> {
    let scope = whose.scope.unwrap_or(if viewer.may(Read) { Scope::All } else { Scope::Own });
    viewer.context().require(scope.permission())?;
    let most = page_size(whose.limit);
    let filter = Filter { scope, near: None, after: whose.cursor, most: most + 1 };
    let found = duties::open(viewer.store(), &viewer.account, &filter).await?;
    let next_cursor = (found.len() > most).then(|| found[most - 1].cursor().to_string());
    let items = found.into_iter().take(most).map(|duty| DutySummary {
        evaluation_id: duty.evaluation_id,
        number: duty.number.to_string(),
        title: duty.title,
        id: duty.id.to_string(),
        kind: duty.id.kind,
        row_id: duty.id.row.to_string(),
        due: duty.due,
        assignee: duty.assignee,
        late: duty.missed.is_some() || duty.due < viewer.today_in(duty.time_zone),
    });
    Ok(Json(DutyPage { items: items.collect(), next_cursor }))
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
    let action = sent.read_step::<T>(allowed).await?.action(viewer.store(), today).await?;
    let is_decision = matches!(action, DutyAction::Confirm { outcome: DutyOutcome::Decided(_), .. });
    let command = record::Command::Rental(Command::Duty { duty: id.clone(), action });
    let mut after = sent.change(&viewer, number, command).await?;
    if is_decision && renewals::open_next_term(viewer.store(), &viewer.account, &after).await?.is_some() {
        after = viewer.record(number).await?;
    }
    Ok(Json(Duty::of(&after.state.rental, after.require_duty(&id)?, today)))
}
