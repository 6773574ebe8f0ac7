//! Files attached to a part of an evaluation or to a duty.

use axum::{
    Json,
    extract::{Path, Request},
    http::StatusCode,
    response::Response,
};
use serde::{Deserialize, Serialize};
use utoipa::{IntoParams, ToSchema};
use uuid::Uuid;

use super::{
    openapi::{Endpoint, Operation},
    record::Stamp,
    request::{Query, Target, from_text},
};
use crate::{
    domain::{
        access::Permission::{ConfirmOwnDuty, Read},
        evidence::{self, MAX_FILE_BYTES, Subject},
        field::Part,
        record::Record,
        rental::DutyId,
        text::quoted,
        validation::ValidationErrors,
    },
    store::{self, duties},
    web::{self, Error, Result, Viewer},
};

pub fn endpoints() -> Vec<Endpoint> {
    let files = "/api/v1/evaluations/{id}/evidence";
    vec![
        Operation::get(files, Read, "listEvidence", "List the attached files").answers::<AttachmentList>(200).by(list),
        Operation::post(files, ConfirmOwnDuty, "attachEvidence", "Attach a file")
            .about(
                "The body is the file itself, of at most 100 MB. A lead attaches to a part of the evaluation, and \
                 whoever has a duty to that duty. The same bytes in the same place are refused, so a retry \
                 attaches nothing twice.",
            )
            .query::<Placing>()
            .upload(MAX_FILE_BYTES as usize)
            .answers::<Attachment>(201)
            .refuses(409)
            .by(attach),
        Operation::get("/api/v1/evaluations/{id}/evidence/{file}", Read, "downloadEvidence", "Download a file")
            .answers_file("application/octet-stream")
            .by(download),
        Operation::post(
            "/api/v1/evaluations/{id}/evidence/{file}/remove",
            ConfirmOwnDuty,
            "removeEvidence",
            "Remove a file",
        )
        .about("Only while no review, decision or confirmation rests on it. The history keeps its SHA-256.")
        .answers::<Attachment>(200)
        .refuses(409)
        .by(remove),
    ]
}

/// Every file of one evaluation, oldest first.
#[derive(Serialize, ToSchema)]
struct AttachmentList {
    items: Vec<Attachment>,
}

/// An attached file.
#[derive(Serialize, ToSchema)]
struct Attachment {
    id: Uuid,
    name: String,
    /// In bytes.
    size: u64,
    /// In hex.
    sha256: String,
    /// Where its part is now, and empty for the evaluation as a whole. Null for a duty or a removed part.
    path: Option<String>,
    duty_id: Option<String>,
    /// What its part or duty was called at the time.
    label: String,
    entered: Stamp,
    /// The first version that was decided with this file in view.
    decided_in_version: Option<i32>,
}

impl Attachment {
    fn of(attachment: &evidence::Attachment, record: &Record) -> Self {
        let evidence::Attachment { file, subject, label, stamp, decided_in, .. } = attachment.clone();
        let (path, duty_id) = match subject {
            Subject::Part(part) => (record.content.path_of(&part.at("")), None),
            Subject::Duty(duty) => (None, Some(duty.to_string())),
        };
        let evidence::File { id, name, size, sha256 } = file;
        Self {
            id,
            name,
            size,
            sha256,
            path,
            duty_id,
            label,
            entered: Stamp::of(&stamp),
            decided_in_version: decided_in,
        }
    }
}

async fn list(viewer: Viewer, Target(number): Target) -> Result<Json<AttachmentList>> {
    let record = viewer.record(number).await?;
    let items = record.state.evidence.attachments.iter().map(|it| Attachment::of(it, &record)).collect();
    Ok(Json(AttachmentList { items }))
}

#[derive(Deserialize, IntoParams)]
#[serde(deny_unknown_fields)]
struct Placing {
    /// The file’s name.
    name: String,
    /// The part that it is evidence for, such as `rows[0].hours` or `rows[0].quotes[1]`. With neither this nor
    /// `duty_id`, it is for the evaluation as a whole.
    path: Option<String>,
    /// The `id` of the duty that it is evidence for.
    #[serde(default, deserialize_with = "from_text")]
    #[param(value_type = Option<String>)]
    duty_id: Option<DutyId>,
}

impl Placing {
    fn subject(&self, record: &Record) -> Result<Subject, ValidationErrors> {
        match (&self.path, &self.duty_id) {
            (Some(_), Some(_)) => Err(ValidationErrors::at("duty_id", "Give a path or a duty, not both")),
            (Some(path), None) => match record.content.locate(path) {
                Some(address) if address.key.is_empty() => Ok(Subject::Part(address.part)),
                _ => Err(ValidationErrors::at("path", format!("{} is no part of this evaluation", quoted(path)))),
            },
            (None, duty) => Ok(duty.clone().map_or(Subject::Part(Part::About), Subject::Duty)),
        }
    }
}

async fn attach(
    viewer: Viewer,
    Target(number): Target,
    Query(placing): Query<Placing>,
    request: Request,
) -> Result<(StatusCode, Json<Attachment>)> {
    let store = viewer.store();
    let record = viewer.record(number).await?;
    let subject = placing.subject(&record)?;
    // Asked again when it is stored. This is so that a refusal need not wait for the file.
    record.require_attachable(&subject, &viewer.account, &duties::directory(store, &record).await?)?;
    let upload = web::upload::bare_file(&placing.name, request).await?;
    let file = store::evidence::attach(store, viewer.account.id, &record, subject, upload).await?;

    let record = viewer.record(number).await?;
    let attachment = record.state.evidence.get(file.id).ok_or(Error::NotFound)?;
    Ok((StatusCode::CREATED, Json(Attachment::of(attachment, &record))))
}

async fn download(viewer: Viewer, Target(number): Target, Path((_, file)): Path<(String, Uuid)>) -> Result<Response> {
    let record = viewer.record(number).await?;
    web::evidence::download(viewer.store(), &record.state.evidence.get(file).ok_or(Error::NotFound)?.file).await
}

async fn remove(
    viewer: Viewer,
    Target(number): Target,
    Path((_, file)): Path<(String, Uuid)>,
) -> Result<Json<Attachment>> {
    let record = viewer.record(number).await?;
    let attachment = record.state.evidence.get(file).ok_or(Error::NotFound)?;
    store::evidence::remove(viewer.store(), viewer.account.id, &record, file, None).await?;
    Ok(Json(Attachment::of(attachment, &record)))
}
