//! A record's files: on their own page, and wherever else they are listed.

mod download;
mod uploader;

use askama::{Template, filters::HtmlSafe};
use axum::{extract::Path, response::Response};
use uuid::Uuid;

pub use self::{download::download, uploader::Uploader};
use super::{Form, Page, Result, Routes, Viewer, done, once, pager::Pager, subjects::Subjects};
use crate::{
    domain::{
        access::Permission,
        calendar::format_date,
        evidence::{Attachment, Subject, format_size},
        field::Part,
        record::{Number, Record},
        rental::Directory,
    },
    paths::{Tab, duty_link},
    store::{duties, evidence},
};

pub fn routes() -> Routes {
    Routes::default()
        .get("/evaluations/{number}/evidence", Permission::Read, show)
        .post("/evaluations/{number}/evidence/{file}/remove", Permission::ConfirmOwnDuty, remove)
        .merge(download::routes())
}

/// Where the files of a subject are shown.
pub fn home_of(number: Number, subject: &Subject) -> String {
    match subject {
        Subject::Part(_) => Tab::Files.of(&number),
        Subject::Duty(duty) => duty_link(number, duty),
    }
}

/// The files of one subject, with who attached each and when.
#[derive(Template)]
#[template(path = "evidence/files.html")]
pub struct Files<'a> {
    viewer: &'a Viewer,
    record: &'a Record,
    directory: &'a Directory,
    attachments: Vec<&'a Attachment>,
}

impl HtmlSafe for Files<'_> {}

impl<'a> Files<'a> {
    pub fn about(viewer: &'a Viewer, record: &'a Record, subject: &Subject, directory: &'a Directory) -> Self {
        Self { viewer, record, directory, attachments: record.state.evidence.about(subject).collect() }
    }
}

#[derive(Template)]
#[template(path = "evidence/tab.html")]
struct EvidenceTab<'a> {
    form: &'a Form,
    /// Each with its heading.
    groups: Vec<(String, Files<'a>)>,
    pager: Pager,
    subjects: Subjects<'a>,
    uploader: Option<Uploader<'a>>,
}

pub async fn tab<'a>(viewer: &Viewer, record: &'a Record, form: &Form) -> Result<Page> {
    let directory = duties::directory(viewer.store(), record).await?;
    // Files about one subject stand together, in the order of each subject's first.
    let all = &record.state.evidence.attachments;
    let mut in_order: Vec<_> = all.iter().collect();
    in_order.sort_by_cached_key(|file| all.iter().position(|first| first.subject == file.subject));
    let (shown, pager) = Pager::fill(form, in_order.into_iter(), |attachment| attachment.file.name.len());
    let group = |files: &[&'a Attachment]| {
        let Attachment { subject, label, .. } = files[0];
        let heading = record.label_of(subject).unwrap_or_else(|| format!("{label} (since removed)"));
        (heading, Files { viewer, record, directory: &directory, attachments: files.to_vec() })
    };
    let groups = shown.chunk_by(|a, b| a.subject == b.subject).map(group).collect();

    let picked = match form.parse("subject") {
        Some(Subject::Part(part)) => Some(part),
        _ => None,
    };
    let subjects = Subjects::new(&record.content, form, picked.as_ref());
    let can_attach = record.require_attachable(&Subject::Part(Part::About), &viewer.account, &directory).is_ok();
    let uploader = can_attach.then(|| Uploader::asking(record, form, &subjects));
    let body = EvidenceTab { form, groups, pager, subjects, uploader };
    Ok(viewer.record_page(record, Tab::Files, &body).with_form(form))
}

async fn show(viewer: Viewer, Path(number): Path<Number>, query: Form) -> Result<Page> {
    tab(&viewer, &viewer.record(number).await?, &query).await
}

async fn remove(viewer: Viewer, Path((number, file)): Path<(Number, Uuid)>, form: Form) -> Result<Response> {
    let record = viewer.record(number).await?;
    evidence::remove(viewer.store(), viewer.account.id, &record, file, form.idempotency_key()).await?;
    let back = record.state.evidence.get(file).map_or(Tab::Files.of(&number), |it| home_of(number, &it.subject));
    Ok(done(&back, "Removed the file. The history keeps its name and its SHA-256."))
}
