//! Approving and declining, and what a reviewer is told when a decision comes too late.

use askama::Template;
use axum::{
    extract::Path,
    http::StatusCode,
    response::{IntoResponse, Response},
};

use super::review::{self, WARNINGS_SHOWN};
use crate::{
    domain::{
        access::Permission::Decide,
        field::Kind,
        gate::Finding,
        record::{Command, Number, Record, Refusal, ReviewState},
    },
    paths::Tab,
    store::Error::Refused,
    web::{Form, Page, Result, Routes, Viewer, done, once, pager::PAGE},
};

pub(super) const CHANGED_MEANWHILE: &str =
    "The evaluation was changed after you opened it, so nothing was recorded. Check it again";

pub fn routes() -> Routes {
    Routes::default()
        .post("/evaluations/{number}/approve", Decide, approve)
        .get("/evaluations/{number}/decline", Decide, ask_why)
        .post("/evaluations/{number}/decline", Decide, decline)
}

/// None if the form lacks an answer.
async fn read_approval(viewer: &Viewer, number: Number, form: &mut Form) -> Result<Option<Command>> {
    let version = form.version()?;
    let record = viewer.record(number).await?;
    let verdict = record.verdict(&viewer.context());
    let mut begun = None;
    if version == record.state.version && verdict.warnings().any(Finding::is_passed_start) {
        begun = form.require("begun", Kind::YesNo, "Say whether the rental has in fact begun");
    }
    let mut acknowledged: Vec<_> = form.all("acknowledge").map(String::from).collect();
    // The tick holds their number, so it does not cover a warning that has come up since.
    let rest = || verdict.warnings().skip(WARNINGS_SHOWN);
    if form.text("acknowledge_rest") == rest().count().to_string() {
        acknowledged.extend(rest().map(|warning| warning.path.clone()));
    }
    let note = form.text("note").into();
    Ok(form.is_valid().then_some(Command::Approve { version, acknowledged, begun, note }))
}

async fn approve(viewer: Viewer, Path(number): Path<Number>, mut form: Form) -> Result<Response> {
    if let Some(command) = read_approval(&viewer, number, &mut form).await? {
        match viewer.change(number, command, &form).await {
            Ok(record) => return Ok(done(&Tab::Review.of(&number), &after_signing(&viewer, &record).await?)),
            Err(Refused(Refusal::Gate(findings))) => {
                for finding in findings.iter().take(PAGE) {
                    let lead_in = if finding.severity.blocks() { "" } else { "Acknowledge this warning: " };
                    form.add_error("decision", format!("{lead_in}{}", finding.message));
                }
            }
            // What was ticked was ticked for other content.
            Err(Refused(Refusal::Stale { .. })) => {
                form = Form::default().with("note", form.text("note"));
                form.add_error("decision", CHANGED_MEANWHILE);
            }
            Err(Refused(Refusal::WrongState(reason))) if form.text("note").trim().is_empty() => {
                form.add_error("decision", reason);
            }
            Err(Refused(Refusal::WrongState(reason))) => {
                let typed = vec![("Note".into(), form.text("note"))];
                return Ok(too_late(&viewer, &viewer.record(number).await?, &reason, typed));
            }
            Err(error) => _ = form.take_errors::<Record>(Err(error))?,
        }
    }
    Ok(review::page(&viewer, &viewer.record(number).await?, &form, &Form::default()).await?.into_response())
}

async fn after_signing(viewer: &Viewer, record: &Record) -> Result<String> {
    if record.state.review != ReviewState::InReview {
        return Ok("Approved. The decision is “rent”.".into());
    }
    let plan = viewer.approval_plan(record).await?;
    Ok(match plan.unmet_rules().next() {
        None if plan.signatures_needed() == 2 => {
            "Your approval is recorded. A second reviewer must approve too.".into()
        }
        _ => format!("Your approval is recorded. It now waits for {}.", plan.waits_for()),
    })
}

#[derive(Template)]
#[template(path = "evaluation/decline.html")]
struct Decline<'a> {
    record: &'a Record,
    form: &'a Form,
}

fn decline_page(viewer: &Viewer, record: &Record, form: &Form) -> Page {
    viewer.step_page(record, "Decline", &Decline { record, form }).with_form(form)
}

async fn ask_why(viewer: Viewer, Path(number): Path<Number>) -> Result<Response> {
    let record = viewer.record(number).await?;
    Ok(match record.require_state(&[ReviewState::InReview], "declined") {
        Ok(()) => {
            decline_page(&viewer, &record, &Form::default().with("version", record.state.version)).into_response()
        }
        Err(refusal) => too_late(&viewer, &record, &refusal.to_string(), Vec::new()),
    })
}

async fn decline(viewer: Viewer, Path(number): Path<Number>, mut form: Form) -> Result<Response> {
    let command = Command::Decline { version: form.version()?, reason: form.text("reason").into() };
    let Err(error) = viewer.change(number, command, &form).await else {
        return Ok(done(&Tab::Review.of(&number), "Declined."));
    };
    let record = viewer.record(number).await?;
    match error {
        Refused(Refusal::WrongState(reason)) => {
            return Ok(too_late(&viewer, &record, &reason, vec![("Reason".into(), form.text("reason"))]));
        }
        Refused(Refusal::Stale { current }) => {
            form.set("version", current);
            form.add_error("reason", CHANGED_MEANWHILE);
        }
        error => _ = form.take_errors::<Record>(Err(error))?,
    }
    Ok(decline_page(&viewer, &record, &form).into_response())
}

#[derive(Template)]
#[template(path = "evaluation/too_late.html")]
struct TooLate<'a> {
    record: &'a Record,
    reason: &'a str,
    typed: Vec<(String, &'a str)>,
}

/// For a record that has left review. `typed` is what the reviewer wrote, each with its label.
pub(super) fn too_late(viewer: &Viewer, record: &Record, reason: &str, mut typed: Vec<(String, &str)>) -> Response {
    typed.retain(|(_, text)| !text.trim().is_empty());
    let page = viewer.step_page(record, "Nothing was recorded", &TooLate { record, reason, typed });
    (StatusCode::CONFLICT, page).into_response()
}
