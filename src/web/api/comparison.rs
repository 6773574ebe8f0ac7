//! What each quote costs per useful GPU-hour.

use axum::Json;

use super::{
    evaluations::Day,
    openapi::{Endpoint, Operation},
    request::{Query, RawBody, Target},
};
use crate::{
    domain::{access::Permission::Read, evaluation::Evaluation},
    export::comparison::Comparison,
    web::{Result, Viewer},
};

pub fn endpoints() -> Vec<Endpoint> {
    vec![
        Operation::get("/api/v1/evaluations/{id}/comparison", Read, "readComparison", "Compare its quotes")
            .about("For an approved version, these are the figures as they stood at the approval.")
            .answers::<Comparison>(200)
            .by(of_record),
        Operation::post("/api/v1/drafts/compare", Read, "compareDraft", "Compare the quotes of a draft")
            .about("Saves nothing. It answers as `rentgate cost --json` does.")
            .query::<Day>()
            .body::<Evaluation>()
            .answers::<Comparison>(200)
            .by(of_draft),
    ]
}

async fn of_record(viewer: Viewer, Target(number): Target) -> Result<Json<Comparison>> {
    let record = viewer.record(number).await?;
    Ok(Json(match record.current_approval() {
        Some(approval) => Comparison::as_approved(&record.content, approval)?,
        None => Comparison::of(&record.content, record.judged_on(&viewer.context())),
    }))
}

async fn of_draft(viewer: Viewer, Query(day): Query<Day>, sent: RawBody) -> Result<Json<Comparison>> {
    let (draft, today) = day.draft(&viewer, &sent)?;
    Ok(Json(Comparison::of(&draft, today)))
}
