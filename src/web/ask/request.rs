//! The short form behind the request link.

use askama::Template;
use axum::{
    extract::State,
    http::StatusCode,
    response::{IntoResponse, Redirect, Response},
};
use time::Date;

use crate::{
    domain::{
        access::Permission::SendRequest,
        evaluation::{Evaluation, Row},
        field::Kind,
        record::note_at,
        wording::is_written,
    },
    paths,
    store::{
        asks::requests,
        organisation,
        throttle::{self, Attempt},
    },
    web::{Access, App, Error, Form, Page, Result, Routes, input::Control, once, operations::ClientAddress},
};

pub fn routes() -> Routes {
    Routes::default().form("/request/{secret}", Access::Link(SendRequest), show, send)
}

#[derive(Template)]
#[template(path = "ask/request.html")]
struct RequestForm<'a> {
    organisation: &'a str,
    form: &'a Form,
}

async fn page(app: &App, form: &Form) -> Result<Page> {
    let organisation = organisation::read(&app.store).await?.name;
    Ok(Page::new(None, "Ask for GPUs", &RequestForm { organisation: &organisation, form }).with_form(form))
}

async fn show(State(app): State<App>) -> Result<Page> {
    page(&app, &Form::default()).await
}

async fn send(State(app): State<App>, ClientAddress(address): ClientAddress, mut form: Form) -> Result<Response> {
    let zone = organisation::read(&app.store).await?.time_zone;
    let content = Evaluation { time_zone: Some(zone), ..read_content(&mut form, zone.date_at(app.store.now())) };
    let note = form.take_errors(note_at("note", form.text("note").into()))?;
    let from = form.take_errors(form.addressee().validated())?;
    // Nobody checks this address before mail goes to it.
    if from.as_ref().is_some_and(|from| !has_full_domain(&from.email)) {
        form.add_error("email", "Give the whole address, such as name@example.com");
    }
    let (Some(from), Some(note), true) = (from, note, form.is_valid()) else {
        return Ok(page(&app, &form).await?.into_response());
    };
    if !Attempt::at_request(address).is_allowed(&app.store).await? {
        let minutes = throttle::WINDOW.whole_minutes();
        let sentence = format!("Many requests have been sent just now. Send yours again in {minutes} minutes.");
        return Err(Error::Status(StatusCode::TOO_MANY_REQUESTS, sentence));
    }
    let (_, secret) = requests::send(&app.store, content, from, note, form.idempotency_key()).await?;
    Ok(Redirect::to(&paths::ask_link(&secret)).into_response())
}

fn has_full_domain(email: &str) -> bool {
    let domain = email.rsplit('@').next().unwrap_or_default();
    domain.contains('.') && !domain.split('.').any(str::is_empty)
}

fn read_content(form: &mut Form, today: Date) -> Evaluation {
    let title: String = form.read("title", Kind::Line).unwrap_or_default();
    if form.is_valid() && !is_written(&title) {
        form.add_error("title", "Say in a few words what you need GPUs for");
    }
    let mut row = Row::default();
    row.supply.what = form.read("what", Kind::Line).unwrap_or_default();
    row.supply.gpus = form.read("gpus", Kind::Count);
    row.hours.window_start = form.read("from", Kind::Date);
    if row.supply.gpus == Some(0) {
        form.add_error("gpus", "Give at least 1 GPU, or leave it empty");
    }
    // Where the sender is, it may still be yesterday.
    if row.hours.window_start.is_some_and(|first| (today - first).whole_days() > 1) {
        form.add_error("from", "That day has passed. Give a day from today, or leave it empty");
    }
    let team = form.read("team", Kind::Line).unwrap_or_default();
    Evaluation { title, team, rows: vec![row], ..Evaluation::default() }
}
