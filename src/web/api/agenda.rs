//! The open duties of all rentals, for a ticket system or a nightly job.

use axum::Json;
use serde::{Deserialize, Serialize};
use time::Date;
use utoipa::{IntoParams, ToSchema};
use uuid::Uuid;

use super::{
    openapi::{Endpoint, Operation},
    request::{Query, from_text, page_size},
};
use crate::{
    domain::{
        access::Permission,
        record::Refusal,
        rental::{DutyId, DutyKind},
    },
    store::{
        After,
        duties::{self, Filter, Scope},
    },
    web::{Access, Result, Viewer},
};

pub fn endpoints() -> Vec<Endpoint> {
    vec![
        Operation::get("/api/v1/duties", Access::SignedIn, "listDuties", "List the open duties")
            .about("Across all evaluations, the earliest due first.")
            .query::<Whose>()
            .answers::<DutyPage>(200)
            .by(list),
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
    let scope = whose.scope.unwrap_or(if viewer.may(Permission::Read) { Scope::All } else { Scope::Own });
    if !viewer.may(scope.permission()) {
        return Err(Refusal::Forbidden(scope.permission().refusal()).into());
    }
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
        late: duty.missed.is_some()
            || duty.due < duty.time_zone.unwrap_or(viewer.organisation.time_zone).date_at(viewer.now),
    });
    Ok(Json(DutyPage { items: items.collect(), next_cursor }))
}
