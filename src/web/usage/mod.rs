//! A usage file for one row: upload it, look at what it says, and take its figures.

mod actuals;
mod context;
mod curve;
mod past_run;
mod reading;

use axum::{
    extract::{Path, Request},
    response::Response,
};
use uuid::Uuid;

use self::context::RowContext;
use super::{
    Form, Page, Result, Routes, Viewer,
    upload::{Flow, Stop},
};
use crate::domain::{access::Permission, evaluation::Id, record::Number};

pub fn routes() -> Routes {
    let path = "/evaluations/{number}/usage/{row}";
    let lead = Permission::Write;
    Routes::default()
        .get(path, lead, start)
        .upload(path, lead, RowContext::REQUEST_LIMIT, receive)
        .get("/evaluations/{number}/usage/{row}/{upload}", lead, show)
        .slow()
        .post("/evaluations/{number}/usage/{row}/{upload}/past-run", lead, take_past_run)
        .slow()
        .post("/evaluations/{number}/usage/{row}/{upload}/actuals", lead, take_actuals)
        .slow()
}

async fn start(viewer: Viewer, Path((number, row)): Path<(Number, Id)>) -> Result<Page> {
    RowContext::find(&viewer, number, &row).await?.start_page(&viewer, &Form::default()).await
}

async fn receive(viewer: Viewer, Path((number, row)): Path<(Number, Id)>, request: Request) -> Result<Response> {
    RowContext::find(&viewer, number, &row).await?.receive(&viewer, request).await
}

type UploadPath = Path<(Number, Id, Uuid)>;

async fn show(viewer: Viewer, Path((number, row, upload)): UploadPath, form: Form) -> Result<Response, Stop> {
    reading::page(&viewer, &RowContext::find(&viewer, number, &row).await?, upload, form).await
}

async fn take_past_run(
    viewer: Viewer,
    Path((number, row, upload)): UploadPath,
    mut form: Form,
) -> Result<Response, Stop> {
    let place = RowContext::find(&viewer, number, &row).await?;
    match past_run::confirm(&viewer, &place, upload, &mut form).await? {
        Some(done) => Ok(done),
        None => reading::page(&viewer, &place, upload, form).await,
    }
}

async fn take_actuals(
    viewer: Viewer,
    Path((number, row, upload)): UploadPath,
    mut form: Form,
) -> Result<Response, Stop> {
    let place = RowContext::find(&viewer, number, &row).await?;
    match actuals::confirm(&viewer, &place, upload, &mut form).await? {
        Some(done) => Ok(done),
        None => reading::page(&viewer, &place, upload, form).await,
    }
}
