//! Sending a record back to its lead, with a note at each field that is not good enough.

use std::collections::HashMap;

use askama::Template;
use axum::{
    extract::Path,
    response::{IntoResponse, Response},
};

use super::{Answers, decide::too_late};
use crate::{
    domain::{
        access::Permission::Decide,
        evaluation::Evaluation,
        record::{Number, Record, ReviewState},
    },
    paths::Tab,
    store::records,
    web::{Form, Result, Routes, Viewer, done, once, step::review as step},
};

/// How many blockers come ticked. It leaves room under the limit on fields for the reviewer's own.
const MAX_TICKED: usize = 500;

pub fn routes() -> Routes {
    Routes::default().form("/evaluations/{number}/send-back", Decide, show, send_back)
}

#[derive(Template)]
#[template(path = "evaluation/send_back.html")]
struct SendBackPage<'a> {
    record: &'a Record,
    form: &'a Form,
    answers: Answers<'a>,
}

impl SendBackPage<'_> {
    /// What is ticked on the other pages of a large record.
    fn ticked_elsewhere(&self) -> Vec<(&str, &str)> {
        let here = self.answers.paths();
        ticked(self.form).filter(|(path, _)| !here.contains(path)).collect()
    }
}

/// Each path with its note.
fn ticked(form: &Form) -> impl Iterator<Item = (&str, &str)> {
    let notes: HashMap<_, _> =
        form.kept().filter_map(|(name, note)| Some((name.strip_prefix("note.")?, note))).collect();
    form.all("fields").map(move |path| (path, notes.get(path).copied().unwrap_or_default()))
}

fn page(viewer: &Viewer, record: &Record, form: &Form) -> Response {
    let verdict = record.verdict(&viewer.context());
    let mut answers = Answers::page(&record.content, verdict.findings(), form);
    answers.picking = Some(form);
    viewer.step_page(record, "Send back", &SendBackPage { record, form, answers }).with_form(form).into_response()
}

async fn show(viewer: Viewer, Path(number): Path<Number>) -> Result<Response> {
    begin(&viewer, number, "").await
}

/// `note` is what was typed beside Approve.
async fn begin(viewer: &Viewer, number: Number, note: &str) -> Result<Response> {
    let record = viewer.record(number).await?;
    if let Err(refusal) = record.require_state(&[ReviewState::InReview], "sent back") {
        return too_late(viewer, number, refusal.into(), vec![("Note".into(), note)]).await;
    }
    let verdict = record.verdict(&viewer.context());
    let blockers = verdict.blockers().take(MAX_TICKED).map(|finding| &finding.path);
    let form = Form::default().with("version", record.state.version).with("note", note).with_each("fields", blockers);
    Ok(page(viewer, &record, &form))
}

async fn send_back(viewer: Viewer, Path(number): Path<Number>, mut form: Form) -> Result<Response> {
    if form.has("begin") {
        return begin(&viewer, number, form.text("note")).await;
    }
    let version = form.version()?;
    if let Some(position) = form.parse::<usize>("turn_to") {
        form.set("after", position);
        return Ok(page(&viewer, &viewer.record(number).await?, &form));
    }
    let fields = ticked(&form).map(|(path, note)| step::FieldNote { path: path.into(), note: note.into() }).collect();
    let step = step::SendBack { version, fields, note: form.text("note").into() };
    let outcome = viewer.take(number, step, &mut form).await;
    if let Ok(Some(record)) = outcome {
        return Ok(done("/queue", &format!("Sent {number} back to {}.", record.state.lead.name)));
    }

    let record = viewer.record(number).await?;
    let seen = records::version(viewer.store(), &record, version).await?;
    if let Err(error) = outcome {
        let label = |path| seen.label_of(&seen.locate(path)?);
        let notes = ticked(&form).filter(|(_, note)| !note.is_empty());
        let mut typed: Vec<_> = notes.map(|(path, note)| (label(path).unwrap_or_default(), note)).collect();
        typed.push(("Note".into(), form.text("note")));
        return too_late(&viewer, number, error, typed).await;
    }
    if form.is_outdated() {
        form = carry_over(&form, &seen, &record);
    }
    Ok(page(&viewer, &record, &form))
}

/// The form for the current version. Paths count positions, so each is found again by the part that it named.
fn carry_over(old: &Form, seen: &Evaluation, record: &Record) -> Form {
    let mut form = Form::default().with("version", record.state.version);
    old.errors().iter().for_each(|(_, why)| form.mark_outdated(why));
    let mut note = old.text("note").to_owned();
    for (path, text) in ticked(old) {
        let Some(address) = seen.locate(path) else { continue };
        match record.content.path_of(&address) {
            Some(path) => {
                form.add(&format!("note.{path}"), text);
                form.add("fields", path);
            }
            None if text.is_empty() => {}
            None => note += &format!("\n{} (since removed): {text}", seen.label_of(&address).unwrap_or_default()),
        }
    }
    form.with("note", note.trim_start())
}
