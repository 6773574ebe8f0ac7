//! Checkpoints and bundles: what lets an auditor check the history without trusting this server.

use askama::Template;
use axum::response::{IntoResponse, Response};
use time::OffsetDateTime;

use super::{download::download, filter};
use crate::{
    domain::access::Permission,
    export::Export,
    store::audit::{Selection, signing_keys},
    web::{Form, Page, Result, Routes, Viewer},
};

pub const PAGE: &str = "/audit/proof";

pub fn routes() -> Routes {
    Routes::default().get(PAGE, Permission::Audit, show).get("/audit/checkpoint", Permission::Audit, checkpoint).get(
        "/audit/bundle",
        Permission::Audit,
        bundle_by_form,
    )
}

#[derive(Template)]
#[template(path = "audit/proof.html")]
struct Proof<'a> {
    viewer: &'a Viewer,
    form: &'a Form,
    key: String,
    other_keys: Vec<(String, OffsetDateTime)>,
}

async fn show(viewer: Viewer, form: Form) -> Result<Page> {
    let key = viewer.app.key.public().to_string();
    let mut other_keys = signing_keys(viewer.store()).await?;
    other_keys.retain(|(other, _)| *other != key);
    Ok(super::page(&viewer, PAGE, &form, &Proof { viewer: &viewer, form: &form, key, other_keys }))
}

async fn checkpoint(viewer: Viewer) -> Result<Response> {
    download(&viewer, Permission::Audit, Export::Checkpoint, Selection::default(), None).await
}

/// A bundle is whole or of whole records, since only then can it prove that nothing is missing.
async fn bundle_by_form(viewer: Viewer, mut form: Form) -> Result<Response> {
    let selection = filter::records(&viewer, &mut form).await?;
    if !form.is_valid() {
        return Ok(show(viewer, form).await?.into_response());
    }
    download(&viewer, Permission::Audit, Export::Bundle, selection, None).await
}

pub async fn bundle(viewer: Viewer, mut query: Form) -> Result<Response> {
    let selection = filter::records(&viewer, &mut query).await?;
    filter::require_valid(&query)?;
    download(&viewer, Permission::Audit, Export::Bundle, selection, None).await
}
