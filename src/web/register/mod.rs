//! Importing a register (upload, match, preview, confirm), and downloading it with its decisions.

mod frame;
mod matching;
mod preview;
mod upload;

use askama::Template;
use axum::{
    extract::{Path, Request},
    http::header,
    response::{IntoResponse, Response},
};
use uuid::Uuid;

use self::{
    frame::{START, format_count, page},
    upload::Parsed,
};
use super::{Error, Form, Page, Result, Routes, Viewer, done, usage::file};
use crate::{
    domain::{access::Permission, calendar::Zone},
    export::AnnotatedRegister,
    import::register::{MAX_BYTES, MAX_ROWS},
    importer,
    store::imports::registers::{self, RegisterSummary},
};

pub fn routes() -> Routes {
    let lead = Permission::Write;
    Routes::default()
        .get(START, lead, start)
        .upload(START, lead, file::request_limit(MAX_BYTES), receive)
        .get("/register/{upload}", lead, show_matching)
        .slow()
        .get("/register/{upload}/preview", lead, show_preview)
        .slow()
        .post("/register/{upload}/preview", lead, confirm)
        .slow()
        .get("/registers/{signature}/{format}", lead, download)
        .slow()
}

#[derive(Template)]
#[template(path = "register/start.html")]
struct Start<'a> {
    chooser: file::Chooser<'a>,
    registers: Vec<RegisterSummary>,
    zone: Zone,
    max_rows: String,
}

async fn start_page(viewer: &Viewer, form: &Form) -> Result<Page> {
    let chooser = file::Chooser { form, address: START.into(), label: "Register", max_bytes: MAX_BYTES };
    let body = Start {
        chooser,
        registers: registers::list(viewer.store()).await?,
        zone: viewer.organisation.time_zone,
        max_rows: format_count(MAX_ROWS),
    };
    Ok(page(viewer, "Import a register", &body).with_form(form))
}

async fn start(viewer: Viewer) -> Result<Page> {
    start_page(&viewer, &Form::default()).await
}

async fn receive(viewer: Viewer, request: Request) -> Result<Response> {
    let mut form = Form::default();
    match form.take_errors(file::receive(&viewer, request, MAX_BYTES, START).await)? {
        Some(onward) => Ok(onward),
        None => Ok(start_page(&viewer, &form).await?.into_response()),
    }
}

async fn show_matching(viewer: Viewer, Path(id): Path<Uuid>, mut form: Form) -> Result<Page> {
    match upload::parse(&viewer, id, &mut form).await? {
        Parsed::Register(upload) if upload.register.is_our_own() => preview::page(&viewer, &upload, &form).await,
        Parsed::Register(upload) => Ok(matching::page(&viewer, &upload, form)),
        Parsed::Stopped(page) => Ok(*page),
    }
}

async fn show_preview(viewer: Viewer, Path(id): Path<Uuid>, mut form: Form) -> Result<Page> {
    let upload = match upload::parse(&viewer, id, &mut form).await? {
        Parsed::Register(upload) => upload,
        Parsed::Stopped(page) => return Ok(*page),
    };
    matching::report_clashes(&upload.register, &mut form);
    match form.is_valid() {
        true => preview::page(&viewer, &upload, &form).await,
        false => Ok(matching::page(&viewer, &upload, form)),
    }
}

async fn confirm(viewer: Viewer, Path(id): Path<Uuid>, mut form: Form) -> Result<Response> {
    let upload = match upload::parse(&viewer, id, &mut form).await? {
        Parsed::Register(upload) if form.is_valid() => upload,
        Parsed::Register(upload) => return Ok(matching::page(&viewer, &upload, form).into_response()),
        Parsed::Stopped(page) => return Ok(page.into_response()),
    };
    let answers = preview::answers(&mut form);
    if !form.is_valid() {
        return Ok(preview::page(&viewer, &upload, &form).await?.into_response());
    }
    let imported = importer::import(viewer.store(), viewer.account.id, &upload.name, &upload.register, &answers).await;
    match form.take_errors(imported)? {
        Some(imported) => Ok(done("/evaluations", &format!("{}.", imported.summary))),
        None => Ok(preview::page(&viewer, &upload, &form).await?.into_response()),
    }
}

async fn download(viewer: Viewer, Path((signature, format)): Path<(String, String)>) -> Result<Response> {
    let (kind, write): (_, fn(&AnnotatedRegister) -> _) = match format.as_str() {
        "csv" => ("text/csv; charset=utf-8", AnnotatedRegister::to_csv),
        "xlsx" => ("application/vnd.openxmlformats-officedocument.spreadsheetml.sheet", AnnotatedRegister::to_workbook),
        _ => return Err(Error::NotFound),
    };
    let bytes = AnnotatedRegister::download(viewer.store(), &signature, write).await??;
    let disposition = format!("attachment; filename=\"register-{}.{format}\"", viewer.today());
    Ok(([(header::CONTENT_TYPE, kind), (header::CONTENT_DISPOSITION, &disposition)], bytes).into_response())
}
