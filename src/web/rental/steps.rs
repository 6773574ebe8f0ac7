//! What a lead does with a rental as a whole: cancelling, renewing, copying.

use askama::Template;
use axum::{
    extract::Path,
    response::{IntoResponse, Response},
};

use crate::{
    domain::{
        access::Permission::Write,
        record::{Number, Record},
        rental::CopyKind,
    },
    paths::Tab,
    store::renewals,
    web::{Form, Page, Result, Routes, Viewer, done, once, step::rental as step},
};

pub fn routes() -> Routes {
    Routes::default().form("/evaluations/{number}/cancel", Write, ask_to_cancel, cancel).post(
        "/evaluations/{number}/copy",
        Write,
        copy,
    )
}

#[derive(Template)]
#[template(path = "rental/cancel.html")]
struct CancelPage<'a> {
    record: &'a Record,
    form: &'a Form,
}

async fn cancel_page(viewer: &Viewer, number: Number, form: &Form) -> Result<Page> {
    let record = viewer.record(number).await?;
    record.require_cancellable(&viewer.context())?;
    Ok(viewer.step_page(&record, "Cancel this rental?", &CancelPage { record: &record, form }).with_form(form))
}

async fn ask_to_cancel(viewer: Viewer, Path(number): Path<Number>) -> Result<Page> {
    cancel_page(&viewer, number, &Form::default()).await
}

async fn cancel(viewer: Viewer, Path(number): Path<Number>, mut form: Form) -> Result<Response> {
    let step = step::Cancel { reason: form.text("reason").into() };
    Ok(match viewer.take(number, step, &mut form).await? {
        Some(_) => done(&Tab::Rental.of(&number), "Cancelled."),
        None => cancel_page(&viewer, number, &form).await?.into_response(),
    })
}

async fn copy(viewer: Viewer, Path(number): Path<Number>, form: Form) -> Result<Response> {
    let kind = if form.has("renew") { CopyKind::Renewal } else { CopyKind::Similar };
    let source = viewer.record(number).await?;
    let copy = renewals::copy(viewer.store(), &viewer.account, &source, kind, form.idempotency_key()).await?;
    let notice = if copy.was_open {
        format!("{number} has this renewal already, so no second one was started.")
    } else {
        format!("Started from {number}. Change what is different, and confirm the rest.")
    };
    Ok(done(&Tab::Overview.of(&copy.number), &notice))
}
