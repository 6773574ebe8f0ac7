//! The admin's page for erasing. It first says how many places that would touch, and never shows any content.

use askama::Template;
use axum::response::{IntoResponse, Response};
use serde_json::json;

use super::history::HISTORY;
use crate::{
    domain::{
        access::Permission::Administer,
        erasure::{MIN_TEXT_LENGTH, Target, checked_reason},
        event::ErasureKind,
    },
    hash::sha256,
    store::{
        accounts,
        erasure::{self, Places},
    },
    web::{Form, Page, Result, Routes, Viewer, done},
};

const ERASE: &str = "/admin/erase";

pub fn routes() -> Routes {
    Routes::default().form(ERASE, Administer, show, send).slow().taking_secrets()
}

#[derive(Template)]
#[template(path = "account/erase.html")]
struct Erase<'a> {
    kind: ErasureKind,
    form: &'a Form,
    found: Option<Places>,
}

fn page(viewer: &Viewer, form: &Form, found: Option<Places>) -> Page {
    viewer.admin_page(ERASE, "Erase", &Erase { kind: kind(form), form, found }).with_form(form)
}

fn kind(form: &Form) -> ErasureKind {
    form.parse("kind").unwrap_or(ErasureKind::Text)
}

fn target(form: &Form) -> Target {
    match kind(form) {
        ErasureKind::Text => Target::Text(form.text("text").trim().into()),
        ErasureKind::Person => Target::Person {
            email: form.optional("email"),
            names: form.text("names").lines().map(str::trim).filter(|name| !name.is_empty()).map(Into::into).collect(),
        },
        ErasureKind::File => Target::File(form.text("file").into()),
    }
}

/// Ties the confirmation to what was counted, so that a form changed since is counted again.
fn fingerprint(form: &Form) -> String {
    let typed = ["kind", "text", "email", "names", "file"].map(|name| form.text(name).trim());
    hex::encode(sha256(json!(typed).to_string().as_bytes()))
}

/// A person comes by their account's id, since logs and browsers keep an address.
async fn show(viewer: Viewer, query: Form) -> Result<Page> {
    let mut form = Form::default().with("kind", kind(&query).key());
    if let Some(id) = query.parse("account") {
        form.set("email", accounts::find(viewer.store(), id).await?.email);
    }
    Ok(page(&viewer, &form, None))
}

async fn send(viewer: Viewer, mut form: Form) -> Result<Response> {
    let target = target(&form);
    form.take_errors(target.validate())?;
    form.take_errors(checked_reason(form.text("reason")))?;
    if !form.is_valid() {
        return Ok(page(&viewer, &form, None).into_response());
    }
    if form.text("confirmed") != fingerprint(&form) {
        let found = form.take_errors(erasure::preview(viewer.store(), &target).await)?;
        return Ok(page(&viewer, &form, found).into_response());
    }
    let (store, admin_id, reason) = (viewer.store().clone(), viewer.account.id, form.text("reason").to_owned());
    // In a task of its own, so that a long one outlasts the patience of a browser or a proxy.
    let erasing = tokio::spawn(async move { erasure::erase(&store, Some(admin_id), &target, &reason).await });
    let erased = erasing.await.map_err(anyhow::Error::from)?;
    Ok(match form.take_errors(erased)? {
        None => page(&viewer, &form, None).into_response(),
        // As after a double click.
        Some(places) if places.total() == 0 => done(HISTORY, "It has been erased."),
        Some(places) => done(HISTORY, &format!("Erased it from {places}.")),
    })
}
