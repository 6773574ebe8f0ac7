//! Which mail someone gets.

use askama::Template;
use axum::response::{IntoResponse, Response};

use crate::{
    domain::choice::Choice,
    store::notify::mail_choices::{self, Topic},
    web::{Access, Form, Page, Result, Routes, Viewer, done},
};

const PAGE: &str = "/account/notifications";

pub fn routes() -> Routes {
    Routes::default().form(PAGE, Access::SignedIn, show, save)
}

#[derive(Template)]
#[template(path = "notifications/choices.html")]
struct Choices<'a> {
    viewer: &'a Viewer,
    options: Vec<Choice>,
    form: &'a Form,
}

fn offered(viewer: &Viewer) -> impl Iterator<Item = Topic> {
    Topic::ALL.iter().copied().filter(|topic| viewer.may(topic.permission()))
}

async fn stored_form(viewer: &Viewer) -> Result<Form> {
    let me = viewer.account.id;
    let muted = mail_choices::muted(viewer.store(), Some(me)).await?;
    let wanted = offered(viewer).filter(|&topic| !muted.contains(&(me, topic)));
    Ok(Form::default().with_each("topics", wanted.map(Topic::key)).opened())
}

fn page(viewer: &Viewer, form: &Form) -> Page {
    let options = offered(viewer).map(Topic::choice).collect();
    viewer.account_page(PAGE, "Notifications", &Choices { viewer, options, form }).with_form(form)
}

async fn show(viewer: Viewer) -> Result<Page> {
    Ok(page(&viewer, &stored_form(&viewer).await?))
}

/// What was not offered is not muted, so a new role brings its mail with it.
async fn save(viewer: Viewer, mut form: Form) -> Result<Response> {
    if form.merge_if_outdated(&stored_form(&viewer).await?) {
        return Ok(page(&viewer, &form).into_response());
    }
    let muted = offered(&viewer).filter(|topic| !form.includes("topics", topic.key())).collect();
    mail_choices::mute(viewer.store(), viewer.account.id, &muted).await?;
    Ok(done(PAGE, "Saved your choice of mail."))
}
