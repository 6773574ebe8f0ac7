//! Taking evidence files, from a record's page of files or from a duty's page.

use axum::{
    extract::{Path, Request},
    response::{IntoResponse, Response},
};

use super::{
    Form, Result, Routes, Viewer, done,
    evidence::{home_of, tab},
    rental::duty_page,
    upload::{MultipartUpload, no_file},
};
use crate::{
    domain::{
        access::Permission,
        evidence::{MAX_FILE_BYTES, Subject, format_size, too_large},
        record::{Number, Record},
        text::{count, shortened},
        validation::ValidationErrors,
    },
    store::{self, duties, evidence},
};

/// Several files may come in one request.
const MAX_REQUEST_BYTES: usize = 10 * MAX_FILE_BYTES as usize;

pub fn routes() -> Routes {
    Routes::default().upload("/evaluations/{number}/evidence", Permission::ConfirmOwnDuty, MAX_REQUEST_BYTES, attach)
}

async fn attach(viewer: Viewer, Path(number): Path<Number>, request: Request) -> Result<Response> {
    let mut request = MultipartUpload::new(request).await?;
    let record = viewer.record(number).await?;
    let (mut form, mut attached) = (Form::default(), 0);
    let outcome = receive(&mut request, &viewer, &record, &mut form, &mut attached).await;
    if outcome.is_err() {
        request.drain().await;
    }
    if let Some(subject) = form.take_errors(outcome)? {
        return Ok(done(&home_of(number, &subject), &format!("Attached {}.", count(attached, "file"))));
    }
    if attached > 0 {
        form.add_error("file", format!("{} came before it and went through", count(attached, "file")));
    }
    match form.parse("subject") {
        Some(Subject::Duty(duty)) => Ok(duty_page(viewer, number, duty, form).await?.into_response()),
        _ if viewer.may(Permission::Read) => {
            Ok(tab(&viewer, &viewer.record(number).await?, &form).await?.into_response())
        }
        _ => Err(no_subject().into()),
    }
}

/// The subject comes first, so that a refusal need not wait for the file.
async fn receive(
    request: &mut MultipartUpload,
    viewer: &Viewer,
    record: &Record,
    form: &mut Form,
    attached: &mut usize,
) -> store::Result<Subject> {
    if let Some(field) = request.next().await? {
        form.set("subject", shortened(&field.text_of("subject").await?, 200));
    }
    let subject: Subject = form.parse("subject").ok_or_else(no_subject)?;
    let store = viewer.store();
    let directory = duties::directory(store, record).await?;
    record.require_attachable(&subject, &viewer.account, &directory)?;
    if request.stated_length > MAX_REQUEST_BYTES as u64 {
        let (each, together) = (format_size(MAX_FILE_BYTES), format_size(MAX_REQUEST_BYTES as u64));
        let message = format!("Choose files of at most {each} each, and {together} together");
        return Err(ValidationErrors::at("file", message).into());
    }

    while let Some(field) = request.next().await? {
        let Some(upload) = field.file(MAX_FILE_BYTES, too_large).await? else { continue };
        evidence::attach(store, viewer.account.id, record, subject.clone(), upload).await?;
        *attached += 1;
    }
    if *attached == 0 { Err(no_file().into()) } else { Ok(subject) }
}

fn no_subject() -> ValidationErrors {
    ValidationErrors::at("subject", "Choose what the file is evidence for")
}
