//! Approving and declining, and what a reviewer is told when a decision comes too late.

use askama::Template;
use axum::{
    extract::Path,
    http::StatusCode,
    response::{IntoResponse, Response},
};

use super::overview::{self, WARNINGS_SHOWN};
use crate::{
    domain::{
        access::Permission::Decide,
        field::Kind,
        gate::Finding,
        record::{Number, Record, Refusal, ReviewState},
    },
    paths::Tab,
    web::{
        Error::{self, Refused},
        Form, Page, Result, Routes, Viewer, done, once,
        step::review as step,
    },
};

pub fn routes() -> Routes {
    Routes::default().post("/evaluations/{number}/approve", Decide, approve).form(
        "/evaluations/{number}/decline",
        Decide,
        ask_why,
        decline,
    )
}

async fn read_approval(viewer: &Viewer, number: Number, form: &mut Form) -> Result<step::Approve> {
    let version = form.version()?;
    let record = viewer.record(number).await?;
    let verdict = record.verdict(&viewer.context());
    let mut begun = None;
    if version == record.state.version && verdict.warnings().any(Finding::is_passed_start) {
        begun = form.require("begun", Kind::YesNo, "Say whether the rental has in fact begun");
    }
    let mut acknowledge: Vec<_> = form.all("acknowledge").map(String::from).collect();
    // The tick holds their number, so it does not cover a warning that has come up since.
    let rest = || verdict.warnings().skip(WARNINGS_SHOWN);
    if form.text("acknowledge_rest") == rest().count().to_string() {
        acknowledge.extend(rest().map(|warning| warning.path.clone()));
    }
    Ok(step::Approve { version, acknowledge, begun, note: form.text("note").into() })
}

async fn approve(viewer: Viewer, Path(number): Path<Number>, mut form: Form) -> Result<Response> {
    let step = read_approval(&viewer, number, &mut form).await?;
    match viewer.take(number, step, &mut form).await {
        Ok(Some(record)) => return Ok(done(&Tab::Overview.of(&number), &after_signing(&viewer, &record).await?)),
        Err(Refused(Refusal::WrongState(reason))) if form.text("note").trim().is_empty() => form.mark_outdated(reason),
        Err(error) => return too_late(&viewer, number, error, vec![("Note".into(), form.text("note"))]).await,
        Ok(None) => {}
    }
    if form.is_outdated() {
        // What was ticked was ticked for other content.
        ["acknowledge", "acknowledge_rest", "begun"].into_iter().for_each(|input| form.clear(input));
    }
    overview::again(&viewer, number, form).await
}

async fn after_signing(viewer: &Viewer, record: &Record) -> Result<String> {
    if record.state.review != ReviewState::InReview {
        return Ok("Approved. The decision is “rent”.".into());
    }
    let plan = viewer.approval_plan(record).await?;
    Ok(match plan.unmet_rules().next() {
        None if plan.signatures_needed == 2 => "Your approval is recorded. A second reviewer must approve too.".into(),
        _ => format!("Your approval is recorded. It now waits for {}.", plan.waits_for()),
    })
}

#[derive(Template)]
#[template(path = "evaluation/decline.html")]
struct DeclinePage<'a> {
    record: &'a Record,
    form: &'a Form,
}

fn decline_page(viewer: &Viewer, record: &Record, form: &Form) -> Page {
    viewer.step_page(record, "Decline", &DeclinePage { record, form }).with_form(form)
}

async fn ask_why(viewer: Viewer, Path(number): Path<Number>) -> Result<Response> {
    begin_declining(&viewer, number, "").await
}

/// `note` is what was typed beside Approve.
async fn begin_declining(viewer: &Viewer, number: Number, note: &str) -> Result<Response> {
    let record = viewer.record(number).await?;
    if let Err(refusal) = record.require_state(&[ReviewState::InReview], "declined") {
        return too_late(viewer, number, refusal.into(), vec![("Note".into(), note)]).await;
    }
    let form = Form::default().with("version", record.state.version).with("reason", note);
    Ok(decline_page(viewer, &record, &form).into_response())
}

async fn decline(viewer: Viewer, Path(number): Path<Number>, mut form: Form) -> Result<Response> {
    if form.has("begin") {
        return begin_declining(&viewer, number, form.text("note")).await;
    }
    let step = step::Decline { version: form.version()?, reason: form.text("reason").into() };
    match viewer.take(number, step, &mut form).await {
        Ok(Some(_)) => Ok(done(&Tab::Overview.of(&number), "Declined.")),
        Ok(None) => Ok(decline_page(&viewer, &viewer.record(number).await?, &form).into_response()),
        Err(error) => too_late(&viewer, number, error, vec![("Reason".into(), form.text("reason"))]).await,
    }
}

#[derive(Template)]
#[template(path = "evaluation/too_late.html")]
struct TooLate<'a> {
    record: &'a Record,
    reason: &'a str,
    typed: Vec<(String, &'a str)>,
}

/// The page for a record that has left review; any other error is passed on. `typed` is what the reviewer wrote, each
/// with its label.
pub(super) async fn too_late(
    viewer: &Viewer,
    number: Number,
    error: Error,
    mut typed: Vec<(String, &str)>,
) -> Result<Response> {
    let Refused(Refusal::WrongState(reason)) = &error else { return Err(error) };
    let record = &viewer.record(number).await?;
    typed.retain(|(_, text)| !text.trim().is_empty());
    let page = viewer.step_page(record, "Nothing was recorded", &TooLate { record, reason, typed });
    Ok((StatusCode::CONFLICT, page).into_response())
}
