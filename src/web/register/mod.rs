//! Importing a register (upload, match, preview, confirm), and downloading it with its decisions.

mod matching;
mod preview;
mod upload;

use axum::{
    extract::{Path, Request},
    http::header,
    response::{IntoResponse, Response},
};
use uuid::Uuid;

use self::upload::{Registers, START};
use super::{
    Error, Form, Page, Result, Routes, Viewer, done,
    upload::{Flow, Stop},
};
use crate::{domain::access::Permission, export::AnnotatedRegister, importer};

pub fn routes() -> Routes {
    let lead = Permission::Write;
    Routes::default()
        .get(START, lead, async |viewer: Viewer| Registers.start_page(&viewer, &Form::default()).await)
        .upload(START, lead, Registers::REQUEST_LIMIT, receive)
        .get("/register/{upload}", lead, show_matching)
        .slow()
        .get("/register/{upload}/preview", lead, show_preview)
        .slow()
        .post("/register/{upload}/preview", lead, confirm)
        .slow()
        .get("/registers/{signature}/{format}", lead, download)
        .slow()
}

async fn receive(viewer: Viewer, request: Request) -> Result<Response> {
    Registers.receive(&viewer, request).await
}

async fn show_matching(viewer: Viewer, Path(id): Path<Uuid>, mut form: Form) -> Result<Page, Stop> {
    let upload = upload::parse(&viewer, id, &mut form).await?;
    match upload.register.is_our_own() {
        true => Ok(preview::page(&viewer, &upload, &form).await?),
        false => Ok(matching::page(&viewer, &upload, form)),
    }
}

async fn show_preview(viewer: Viewer, Path(id): Path<Uuid>, mut form: Form) -> Result<Page, Stop> {
    let upload = upload::parse(&viewer, id, &mut form).await?;
    matching::report_clashes(&upload.register, &mut form);
    match form.is_valid() {
        true => Ok(preview::page(&viewer, &upload, &form).await?),
        false => Ok(matching::page(&viewer, &upload, form)),
    }
}

async fn confirm(viewer: Viewer, Path(id): Path<Uuid>, mut form: Form) -> Result<Response, Stop> {
    let upload = upload::parse(&viewer, id, &mut form).await?;
    if !form.is_valid() {
        return Ok(matching::page(&viewer, &upload, form).into_response());
    }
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
