//! Starting a new evaluation from an earlier one.

use axum::response::Response;

use super::{
    openapi::{Endpoint, Operation},
    record::Record,
    request::{RawBody, Target},
};
use crate::{
    domain::{access::Permission::Write, record::Number, rental::CopyKind},
    store::renewals,
    web::{Result, Viewer},
};

pub fn endpoints() -> Vec<Endpoint> {
    vec![
        Operation::post("/api/v1/evaluations/{id}/copy", Write, "copyEvaluation", "Start a new one from it")
            .about(
                "A draft without the reference, and with every `dated` cleared. A copy of a rental starts from the \
                 approved version, has no dates and no chosen quote, and takes what was really used as its past run.",
            )
            .repeatable()
            .answers_record(201)
            .by(copy),
        Operation::post("/api/v1/evaluations/{id}/renew", Write, "renewEvaluation", "Start its renewal")
            .about(
                "As a copy of a rental, but with the reference kept and the dates moved to the next term. While an \
                 earlier renewal has no decision, the answer is that one, and no other is made.",
            )
            .repeatable()
            .answers_record(201)
            .refuses(409)
            .by(renew),
    ]
}

async fn copy(viewer: Viewer, Target(number): Target, sent: RawBody) -> Result<Response> {
    start(&viewer, number, CopyKind::Similar, &sent).await
}

async fn renew(viewer: Viewer, Target(number): Target, sent: RawBody) -> Result<Response> {
    start(&viewer, number, CopyKind::Renewal, &sent).await
}

async fn start(viewer: &Viewer, number: Number, kind: CopyKind, sent: &RawBody) -> Result<Response> {
    let source = viewer.record(number).await?;
    if let Err(errors) = sent.require_empty() {
        source.copy_for(kind)?;
        return Err(errors.into());
    }
    let draft = renewals::copy(viewer.store(), &viewer.account, &source, kind, sent.idempotency_key()).await?;
    Ok(Record::created(viewer, &viewer.record(draft.number).await?))
}
