//! What a lead does to a record as a whole: its rows, sending it for review, withdrawing it.

use askama::Template;
use axum::{
    extract::Path,
    http::StatusCode,
    response::{IntoResponse, Redirect, Response},
};

use super::overview;
use crate::{
    domain::{
        access::Permission::{self, Write},
        field::Part,
        record::{Command, Edit, Number, Record, Refusal, ReviewState},
    },
    paths::Tab,
    store::{Error::Refused, accounts},
    web::{
        Error, Form, Page, Result, Routes, Viewer, done,
        editor::{consequence, warning},
        once,
    },
};

const CHANGED: &str = "The evaluation has changed since you opened that page. Check it, and try again";

pub fn routes() -> Routes {
    Routes::default()
        .get("/evaluations/{number}/remove/{part}", Write, ask_to_remove)
        .post("/evaluations/{number}/remove/{part}", Write, remove)
        .post("/evaluations/{number}/submit", Write, submit)
        .get("/evaluations/{number}/withdraw", Write, ask_to_withdraw)
        .post("/evaluations/{number}/withdraw", Write, withdraw)
}

#[derive(Template)]
#[template(path = "evaluation/remove.html")]
struct Remove<'a> {
    record: &'a Record,
    is_row: bool,
}

async fn ask_to_remove(viewer: Viewer, Path((number, part)): Path<(Number, Part)>) -> Result<Page> {
    let record = viewer.record(number).await?;
    let title = format!("Remove {}?", record.content.label_of(&part.at("")).ok_or(Error::NotFound)?);
    Ok(viewer.step_page(&record, &title, &Remove { record: &record, is_row: matches!(part, Part::Row(_)) }))
}

async fn remove(viewer: Viewer, Path((number, part)): Path<(Number, Part)>, form: Form) -> Result<Response> {
    let before = viewer.record(number).await?;
    let after = viewer.change(number, Command::Edit { edit: Edit::Remove(part), origin: None }, &form).await?;
    let notice = format!("Removed. The history keeps what it said.{}", consequence(&viewer, &before, &after));
    Ok(done(&Tab::Overview.of(&number), &notice))
}

async fn submit(viewer: Viewer, Path(number): Path<Number>, form: Form) -> Result<Response> {
    let mut reviewer = None;
    if let Ok(id) = form.text("reviewer").parse() {
        let record = viewer.record(number).await?;
        let account = accounts::find(viewer.store(), id).await?;
        reviewer = record.can_ask(&account, &viewer.context()).then(|| account.person());
    }
    let command = Command::Submit { version: form.version()?, reviewer };
    let record = match viewer.change(number, command, &form).await {
        Ok(record) if record.state.review == ReviewState::InReview => record,
        // The same form was sent before, and the record has left review since.
        Ok(_) | Err(Refused(Refusal::Stale { .. })) => return refuse_submit(&viewer, number, form, CHANGED).await,
        Err(Refused(Refusal::WrongState(why))) => return refuse_submit(&viewer, number, form, &why).await,
        Err(error) => return Err(error.into()),
    };
    if viewer.may(Permission::Decide) && viewer.approval_plan(&record).await?.allows(viewer.account.id) {
        return Ok(Redirect::to(&Tab::Review.of(&number)).into_response());
    }
    Ok(done(&Tab::Overview.of(&number), "Sent for review."))
}

/// Shows the record as it is now, with the reason above it.
async fn refuse_submit(viewer: &Viewer, number: Number, mut form: Form, why: &str) -> Result<Response> {
    form.move_to(Tab::Overview.of(&number));
    form.add_error("main", why);
    let page = overview::page(viewer, &viewer.record(number).await?, &form).await?;
    Ok((StatusCode::CONFLICT, page).into_response())
}

#[derive(Template)]
#[template(path = "evaluation/withdraw.html")]
struct Withdraw<'a> {
    record: &'a Record,
    form: &'a Form,
}

fn withdraw_page(viewer: &Viewer, record: &Record, form: &Form) -> Page {
    let title = if record.state.is_amendment() { "Discard the amendment?" } else { "Withdraw this evaluation?" };
    viewer.step_page(record, title, &Withdraw { record, form }).with_form(form)
}

async fn ask_to_withdraw(viewer: Viewer, Path(number): Path<Number>) -> Result<Page> {
    Ok(withdraw_page(&viewer, &viewer.record(number).await?, &Form::default()))
}

async fn withdraw(viewer: Viewer, Path(number): Path<Number>, mut form: Form) -> Result<Response> {
    let command = Command::Withdraw { version: form.version()?, reason: form.text("reason").into() };
    let outcome = viewer.change(number, command, &form).await;
    if let Err(Refused(Refusal::Stale { .. })) = outcome {
        form.add_error("reason", CHANGED);
        let page = withdraw_page(&viewer, &viewer.record(number).await?, &form);
        return Ok((StatusCode::CONFLICT, page).into_response());
    }
    Ok(match form.take_errors(outcome)? {
        Some(record) if record.approved.is_some() => done(&Tab::Overview.of(&number), "Discarded the amendment."),
        Some(_) => done(&Tab::Overview.of(&number), "Withdrawn."),
        None => withdraw_page(&viewer, &viewer.record(number).await?, &form).into_response(),
    })
}
