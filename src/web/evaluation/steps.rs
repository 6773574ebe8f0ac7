//! What a lead does to a record as a whole: its rows, confirming a copy, sending it for review, withdrawing it.

use askama::Template;
use axum::{
    extract::Path,
    response::{IntoResponse, Redirect, Response},
};
use serde_json::{Value, json};

use super::{next_steps::awaits_confirmation, overview};
use crate::{
    domain::{
        access::Permission::{self, Write},
        field::Part,
        record::{Command, FieldEdit, Number, Patch, Record, Refusal, ReviewState},
    },
    paths::Tab,
    store::Error::Refused,
    web::{
        Error, Form, Page, Result, Routes, Viewer, done,
        editor::{consequence, warning},
        once,
        step::review as step,
    },
};

const CONFIRMED: &str = "Confirmed. The answers are dated today.";

pub fn routes() -> Routes {
    Routes::default()
        .form("/evaluations/{number}/remove/{part}", Write, ask_to_remove, remove)
        .post("/evaluations/{number}/confirm", Write, confirm)
        .post("/evaluations/{number}/submit", Write, submit)
        .form("/evaluations/{number}/withdraw", Write, ask_to_withdraw, withdraw)
}

#[derive(Template)]
#[template(path = "evaluation/remove.html")]
struct RemovePage<'a> {
    record: &'a Record,
    is_row: bool,
}

async fn ask_to_remove(viewer: Viewer, Path((number, part)): Path<(Number, Part)>) -> Result<Page> {
    let record = viewer.record(number).await?;
    let title = format!("Remove {}?", record.content.label_of(&part.at("")).ok_or(Error::NotFound)?);
    Ok(viewer.step_page(&record, &title, &RemovePage { record: &record, is_row: matches!(part, Part::Row(_)) }))
}

async fn remove(viewer: Viewer, Path((number, part)): Path<(Number, Part)>, form: Form) -> Result<Response> {
    let before = viewer.record(number).await?;
    let after = viewer.change(number, Command::Edit { patch: Patch::removing(part), origin: None }, &form).await?;
    let notice = format!("Removed. The history keeps what it said.{}", consequence(&viewer, &before, &after));
    Ok(done(&Tab::Overview.of(&number), &notice))
}

/// Dates all that a renewal or a copy took over, in one step, once a lead has read it.
async fn confirm(viewer: Viewer, Path(number): Path<Number>, mut form: Form) -> Result<Response> {
    let record = viewer.record(number).await?;
    let context = viewer.context();
    let verdict = record.verdict(&context);
    let undated = verdict.blockers().filter(|finding| awaits_confirmation(&record.content, &verdict, finding));
    let today = json!(record.today(&context));
    let edits: Vec<_> =
        undated.map(|it| FieldEdit { address: it.address.clone(), seen: Value::Null, value: today.clone() }).collect();
    let overview = Tab::Overview.of(&number);
    // The second of two clicks finds nothing left to date.
    if edits.is_empty() {
        return Ok(done(&overview, CONFIRMED));
    }
    let dating = Command::Edit { patch: Patch::writing(edits), origin: None };
    // Only what was on the page can be confirmed.
    if form.version()? != record.state.version {
        form.mark_outdated(Refusal::Stale { current: record.state.version }.to_string());
    } else if viewer.take(number, dating, &mut form).await?.is_some() {
        return Ok(done(&overview, CONFIRMED));
    }
    overview::again(&viewer, number, form).await
}

async fn submit(viewer: Viewer, Path(number): Path<Number>, mut form: Form) -> Result<Response> {
    let step = step::Submit { version: form.version()?, reviewer: form.text("reviewer").into() };
    match viewer.change(number, step.into(), &form).await {
        Ok(record) if record.state.review == ReviewState::InReview => return after_submitting(&viewer, &record).await,
        // The same form was sent before, and the record has left review since.
        Ok(record) => form.mark_outdated(Refusal::Stale { current: record.state.version }.to_string()),
        // Nothing was typed that could be lost, so the record as it is now says most.
        Err(Refused(refusal @ (Refusal::Stale { .. } | Refusal::WrongState(_)))) => {
            form.mark_outdated(refusal.to_string());
        }
        refused => _ = form.take_errors(refused)?,
    }
    overview::again(&viewer, number, form).await
}

async fn after_submitting(viewer: &Viewer, record: &Record) -> Result<Response> {
    if viewer.may(Permission::Decide) && viewer.approval_plan(record).await?.allows(viewer.account.id) {
        return Ok(Redirect::to(&Tab::Overview.of(&record.number)).into_response());
    }
    Ok(done(&Tab::Overview.of(&record.number), "Sent for review."))
}

#[derive(Template)]
#[template(path = "evaluation/withdraw.html")]
struct WithdrawPage<'a> {
    record: &'a Record,
    form: &'a Form,
}

fn withdraw_page(viewer: &Viewer, record: &Record, form: &Form) -> Page {
    let title = if record.state.is_amendment() { "Discard the amendment?" } else { "Withdraw this evaluation?" };
    viewer.step_page(record, title, &WithdrawPage { record, form }).with_form(form)
}

async fn ask_to_withdraw(viewer: Viewer, Path(number): Path<Number>) -> Result<Page> {
    Ok(withdraw_page(&viewer, &viewer.record(number).await?, &Form::default()))
}

async fn withdraw(viewer: Viewer, Path(number): Path<Number>, mut form: Form) -> Result<Response> {
    let step = step::Withdraw { version: form.version()?, reason: form.text("reason").into() };
    Ok(match viewer.take(number, step, &mut form).await? {
        Some(record) if record.approved.is_some() => done(&Tab::Overview.of(&number), "Discarded the amendment."),
        Some(_) => done(&Tab::Overview.of(&number), "Withdrawn."),
        None => withdraw_page(&viewer, &viewer.record(number).await?, &form).into_response(),
    })
}
