//! Confirming a duty, and attaching its proof.

use askama::Template;
use axum::{
    extract::Request,
    response::{IntoResponse, Redirect, Response},
};

use super::Visit;
use crate::{
    domain::{
        ask::{Purpose, Reply},
        calendar::format_date,
        evidence::{Subject, format_size},
        rental::DutyKind,
    },
    store::duties,
    web::{
        Error, Form, Page, Result,
        form_file::FormFile,
        once,
        rental::{Confirmation, DutyContext, read_confirmation},
        upload::MultipartUpload,
    },
};

/// A screenshot, a log or a certificate. Someone with an account can attach larger files.
pub const MAX_FILE_BYTES: u64 = 25 << 20;
/// Leaves room to read a larger file to its end, so that the browser shows the refusal.
pub const MAX_REQUEST_BYTES: usize = 4 * MAX_FILE_BYTES as usize;

#[derive(Template)]
#[template(path = "ask/duty.html")]
struct DutyPage<'a> {
    visit: &'a Visit,
    it: &'a DutyContext,
    form: &'a Form,
    files: Vec<&'a str>,
}

async fn context(visit: &Visit) -> Result<DutyContext> {
    let Visit { viewer, record, ask, .. } = visit;
    let Purpose::Duty { duty, .. } = &ask.purpose else { return Err(Error::NotFound) };
    let directory = record.directory_for(ask, &viewer.context(), &duties::directory(viewer.store(), record).await?);
    let duty = record.require_duty(duty)?.clone();
    Ok(DutyContext { viewer: viewer.clone(), record: record.clone(), duty, directory, today: visit.today() })
}

pub async fn page(visit: &Visit, mut form: Form) -> Result<Page> {
    let it = context(visit).await?;
    if !form.has("on") {
        form.set("on", it.today);
    }
    let subject = Subject::Duty(it.duty.id.clone());
    let files = it.record.state.evidence.about(&subject).map(|attachment| attachment.file.name.as_str()).collect();
    // Extending is for a lead.
    let title = if it.duty.id.kind == DutyKind::Stop { "Stop the GPUs" } else { it.duty.id.kind.label() };
    Ok(visit.page(title, &form, &DutyPage { visit, it: &it, form: &form, files }))
}

pub async fn confirm(mut visit: Visit, file: FormFile, mut form: Form) -> Result<Response> {
    let mut it = context(&visit).await?;
    let attach = |upload| visit.answering().attach(visit.viewer.store(), upload);
    let confirms = it.attach_proof(file, &mut form, attach).await?;
    visit.record = it.record.clone();
    if !confirms {
        return Ok(page(&visit, form).await?.into_response());
    }
    let step = read_confirmation(it.duty.id.kind, &mut form);
    if let Some(action) = it.action(step, &mut form).await? {
        let outcome = visit.reply(Reply::Duty(action), &form).await;
        if let Some(replied) = form.take_errors(outcome)? {
            return Ok(visit.after(&replied));
        }
    }
    Ok(page(&visit, form).await?.into_response())
}

pub async fn attach(visit: Visit, request: Request) -> Result<Response> {
    context(&visit).await?;
    let outcome = async {
        let upload = MultipartUpload::new(request).await?.file(MAX_FILE_BYTES, 1).await?;
        visit.answering().attach(visit.viewer.store(), upload).await
    };
    let mut form = Form::default();
    Ok(match form.take_errors(outcome.await)? {
        Some(()) => Redirect::to(&visit.address).into_response(),
        None => page(&visit, form).await?.into_response(),
    })
}
