//! Withdrawing an ask, and taking or dismissing a request.

use askama::Template;
use axum::{
    extract::Path,
    response::{IntoResponse, Response},
};
use uuid::Uuid;

use crate::{
    domain::{
        access::Permission::Write,
        ask,
        record::{Command, Number, Record},
    },
    paths::Tab,
    store::asks::requests,
    web::{Form, Page, Result, Routes, Viewer, done, once},
};

pub fn routes() -> Routes {
    Routes::default()
        .post("/evaluations/{number}/asks/{ask}/withdraw", Write, withdraw)
        .post("/evaluations/{number}/take", Write, take)
        .form("/evaluations/{number}/dismiss", Write, show_dismissal, dismiss)
}

async fn withdraw(viewer: Viewer, Path((number, ask)): Path<(Number, Uuid)>, form: Form) -> Result<Response> {
    viewer.change(number, Command::Ask(ask::Command::Withdraw { ask }), &form).await?;
    Ok(done(&Tab::Overview.of(&number), "Withdrew the ask. Its links have stopped working."))
}

async fn take(viewer: Viewer, Path(number): Path<Number>, form: Form) -> Result<Response> {
    viewer.change(number, Command::Ask(ask::Command::TakeRequest), &form).await?;
    Ok(done(&Tab::Overview.of(&number), &format!("You are the lead of {number}.")))
}

#[derive(Template)]
#[template(path = "asking/dismiss.html")]
struct Dismissal<'a> {
    record: &'a Record,
    form: &'a Form,
}

async fn dismissal_page(viewer: &Viewer, number: Number, form: &Form) -> Result<Page> {
    let record = viewer.record(number).await?;
    record.require_new_request()?;
    Ok(viewer.step_page(&record, "Dismiss the request", &Dismissal { record: &record, form }).with_form(form))
}

async fn show_dismissal(viewer: Viewer, Path(number): Path<Number>) -> Result<Page> {
    dismissal_page(&viewer, number, &Form::default()).await
}

async fn dismiss(viewer: Viewer, Path(number): Path<Number>, mut form: Form) -> Result<Response> {
    let reason = form.text("reason").into();
    let outcome = requests::dismiss(viewer.store(), viewer.account.id, number, reason, form.idempotency_key()).await;
    Ok(match form.take_errors(outcome)? {
        Some(()) => done("/", &format!("Dismissed {number}.")),
        None => dismissal_page(&viewer, number, &form).await?.into_response(),
    })
}
