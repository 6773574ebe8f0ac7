//! One's own account.

use askama::Template;
use axum::response::{AppendHeaders, IntoResponse, Response};

use crate::{
    secret::{PASSWORD_HINT, hash_password, password_matches},
    store::{
        accounts::{self, Administration},
        throttle::Attempt,
    },
    web::{Access, Form, Page, Result, Routes, Viewer, done, operations::ClientAddress},
};

pub fn routes() -> Routes {
    Routes::default().form("/account", Access::SignedIn, show, change_password)
}

#[derive(Template)]
#[template(path = "account/own.html")]
struct Own<'a> {
    viewer: &'a Viewer,
    form: &'a Form,
    has_password: bool,
}

async fn password_hash(viewer: &Viewer) -> Result<Option<String>> {
    Ok(accounts::by_email(viewer.store(), &viewer.account.email).await?.and_then(|found| found.password_hash))
}

async fn page(viewer: &Viewer, form: &Form) -> Result<Page> {
    let has_password = password_hash(viewer).await?.is_some();
    Ok(viewer.account_page("/account", "Your account", &Own { viewer, form, has_password }).with_form(form))
}

async fn show(viewer: Viewer) -> Result<Page> {
    page(&viewer, &Form::default()).await
}

async fn change_password(viewer: Viewer, ClientAddress(from): ClientAddress, mut form: Form) -> Result<Response> {
    let store = viewer.store();
    let account = &viewer.account;
    let attempt = Attempt::new(&account.email, from);
    let current = password_hash(&viewer).await?;
    if !attempt.is_allowed(store).await? {
        form.add_error("current_password", "There have been too many tries. Try again later");
    } else if password_matches(form.text("current_password"), current).await {
        attempt.forgive(store).await?;
    } else {
        form.add_error("current_password", "That is not your current password");
    }
    let hash =
        hash_password(form.text("new_password")).await.map_err(|message| form.add_error("new_password", message));
    let Some(hash) = hash.ok().filter(|_| form.is_valid()) else {
        return Ok(page(&viewer, &form).await?.into_response());
    };

    let mut administration = Administration::begin(store).await?;
    administration.set_password(account, hash).await?;
    administration.commit().await?;
    let session = AppendHeaders(viewer.app.open_session(account.id).await?);
    Ok((session, done("/account", "Your password is changed, and you are signed out everywhere else.")).into_response())
}
