//! Stops a form or a body with text in the shape of a secret, until its writer removes it or says that it is none.

use std::collections::HashSet;

use askama::Template;
use axum::{
    body::Body,
    http::{HeaderMap, StatusCode, request::Parts},
    response::{IntoResponse, Response},
};
use serde_json::Value;

use super::{App, Error, Form, Page, Result, Viewer, editor::PREVIEW, form_body};
use crate::{
    domain::{
        access::Permission,
        field::{self, FieldRef},
        secrets::{self, SecretKind},
        validation::{FieldError, ValidationErrors},
    },
    paths::record_named_in,
    store::records,
};

/// With the value `true`, a program says that its body holds no secret.
pub const HEADER: &str = "Rentgate-No-Secret";
/// A person says the same with this input.
pub const CONFIRMED: &str = "_no_secret";
/// A refusal names no more places than this.
const MAX_PLACES: usize = 20;

/// An input, or a string of a body, that seems to hold a secret.
struct Place {
    name: String,
    kind: SecretKind,
    text: String,
}

impl Place {
    fn label(&self) -> &'static str {
        self.name.parse::<FieldRef>().ok().and_then(|it| it.field()).map_or("What you wrote", |field| field.name)
    }
}

#[derive(Template)]
#[template(path = "form/secret.html")]
struct SecretPage<'a> {
    form: &'a Form,
    places: &'a [Place],
}

impl SecretPage<'_> {
    fn other_inputs(&self) -> impl Iterator<Item = (&str, &str)> {
        let is_asked_about = |name, value| self.places.iter().any(|place| place.name == name && place.text == value);
        self.form.kept().filter(move |&(name, value)| !is_asked_about(name, value))
    }
}

/// The page that asks about a form, if it must.
pub async fn ask_about_form(app: &App, viewer: Option<&Viewer>, form: &Form) -> Option<Response> {
    // A preview saves nothing.
    if form.has(CONFIRMED) || form.text("then") == PREVIEW {
        return None;
    }
    let typed = form.kept().filter(|(name, _)| !name.starts_with('_'));
    let texts = typed.map(|(name, text)| (name.to_owned(), text)).collect();
    let places = new_secrets(app, viewer, form.address(), texts).await;
    let page = || Page::new(viewer, "Is this a secret?", &SecretPage { form, places: &places });
    (!places.is_empty()).then(|| (StatusCode::UNPROCESSABLE_ENTITY, page()).into_response())
}

pub fn says_it_has_none(headers: &HeaderMap) -> bool {
    headers.get(HEADER).is_some_and(|said| said.as_bytes().eq_ignore_ascii_case(b"true"))
}

/// Gives the body back if it may pass. One that is no JSON is left for its handler to refuse.
pub async fn check_body(app: &App, viewer: Option<&Viewer>, parts: &Parts, body: Body) -> Result<Body> {
    if says_it_has_none(&parts.headers) {
        return Ok(body);
    }
    let bytes = form_body::read_json(body).await?;
    let json = field::read_json(&bytes).unwrap_or_default();
    let mut texts = Vec::new();
    gather(&json, "", &mut texts);
    let error = |Place { name, kind, .. }| {
        let message =
            format!("This looks like {kind}. Remove it, or send the header {HEADER}: true if it is no secret");
        FieldError { path: name, message }
    };
    let errors: Vec<_> = new_secrets(app, viewer, parts.uri.path(), texts).await.into_iter().map(error).collect();
    if errors.is_empty() { Ok(Body::from(bytes)) } else { Err(Error::from(ValidationErrors(errors))) }
}

fn gather<'a>(json: &'a Value, path: &str, texts: &mut Vec<(String, &'a str)>) {
    match json {
        Value::String(text) => texts.push((path.into(), text)),
        Value::Array(items) => {
            items.iter().enumerate().for_each(|(at, item)| gather(item, &format!("{path}[{at}]"), texts));
        }
        Value::Object(members) => members.iter().for_each(|(key, it)| gather(it, &field::join(path, key), texts)),
        _ => {}
    }
}

/// A save sends all its fields again, and nobody is asked a second time about what the record already holds.
async fn new_secrets(app: &App, viewer: Option<&Viewer>, address: &str, texts: Vec<(String, &str)>) -> Vec<Place> {
    let suspects = texts.into_iter().map(|(name, text)| (name, text, secrets::find(text)));
    let suspects: Vec<_> = suspects.filter(|(.., found)| !found.is_empty()).collect();
    // Whoever may not read the record must not learn from the answer what it holds.
    let may_compare = !suspects.is_empty() && viewer.is_some_and(|viewer| viewer.may(Permission::Read));
    let saved = if may_compare { saved_content(app, address).await.unwrap_or_default() } else { Value::Null };
    let mut saved_texts = Vec::new();
    gather(&saved, "", &mut saved_texts);
    let saved: HashSet<_> = saved_texts
        .iter()
        .flat_map(|(_, text)| secrets::find(text).into_iter().map(|it| unbroken(&text[it.at])))
        .collect();
    let place = |(name, text, found): (String, &str, Vec<secrets::Suspect>)| {
        let new = found.into_iter().find(|suspect| !saved.contains(&unbroken(&text[suspect.at.clone()])))?;
        Some(Place { name, kind: new.kind, text: text.into() })
    };
    suspects.into_iter().filter_map(place).take(MAX_PLACES).collect()
}

/// Browsers send line breaks in a spelling of their own.
fn unbroken(text: &str) -> String {
    text.replace(['\r', '\n'], "")
}

async fn saved_content(app: &App, address: &str) -> Option<Value> {
    let name = record_named_in(address);
    let number = match name.parse() {
        Ok(id) => records::number_of(&app.store, id).await.ok()?,
        Err(_) => name.parse().ok()?,
    };
    serde_json::to_value(records::find(&app.store, number).await.ok()?.content).ok()
}
