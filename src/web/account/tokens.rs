//! The page on which people make and revoke their own API tokens.

use askama::Template;
use axum::{
    extract::Path,
    http::header,
    response::{IntoResponse, Response},
};
use time::OffsetDateTime;
use uuid::Uuid;

use crate::{
    domain::{calendar::format_date, choice::choices, event::Actor, field::Kind, text::quoted},
    store::{
        self,
        tokens::{self, NewToken, Reach, Token},
    },
    web::{Access, Form, Page, Result, Routes, Viewer, done, once},
};

const ADDRESS: &str = "/account/tokens";

pub fn routes() -> Routes {
    Routes::default().form(ADDRESS, Access::SignedIn, show, create).post(
        "/account/tokens/{id}/revoke",
        Access::SignedIn,
        revoke,
    )
}

choices! {
    Lifetime {
        Month = "30", "After 30 days";
        Quarter = "90", "After 90 days";
        Year = "365", "After a year";
        Endless = "never", "Only when I revoke it";
    }
}

#[derive(Template)]
#[template(path = "account/tokens.html")]
struct Tokens<'a> {
    viewer: &'a Viewer,
    form: &'a Form,
    tokens: Vec<Token>,
}

impl Tokens<'_> {
    fn day(&self, at: &OffsetDateTime) -> String {
        format_date(self.viewer.organisation.time_zone.date_at(*at))
    }
}

async fn page(viewer: &Viewer, form: &Form) -> Result<Page> {
    let tokens = tokens::of_account(viewer.store(), viewer.account.id).await?;
    Ok(viewer.account_page(ADDRESS, "API tokens", &Tokens { viewer, form, tokens }).with_form(form))
}

async fn show(viewer: Viewer) -> Result<Page> {
    page(&viewer, &Form::default().with("reach", Reach::Approval.key()).with("days", Lifetime::Quarter.key())).await
}

#[derive(Template)]
#[template(path = "account/token_created.html")]
struct Created<'a> {
    name: &'a str,
    secret: &'a str,
    example: String,
}

async fn create(viewer: Viewer, mut form: Form) -> Result<Response> {
    let name: Option<String> = form.require("name", Kind::Line, "Say what the token is for");
    let reach: Option<Reach> = form.require("reach", Kind::Choice(Reach::OPTIONS), "Choose what it may do");
    let lifetime: Option<Lifetime> = form.require("days", Kind::Choice(Lifetime::OPTIONS), "Choose when it ends");
    if let (Some(name), Some(reach), Some(lifetime)) = (name, reach, lifetime) {
        let terms = NewToken { name: name.clone(), reach, days: lifetime.key().parse().ok() };
        let actor = Some(Actor::themselves(&viewer.account));
        let request = viewer.secret_request(&form);
        let created = tokens::create_once(viewer.store(), viewer.account.id, terms, actor, &request).await;
        if let Some(secret) = form.take_errors(created)? {
            let call = if reach == Reach::Approval { "/api/v1/approval?record=RG-1" } else { "/api/v1/evaluations" };
            let body = Created { name: &name, secret: secret.reveal(), example: viewer.app.url(call) };
            let page = viewer.account_page(ADDRESS, "Your new API token", &body);
            return Ok(([(header::CACHE_CONTROL, "no-store")], page).into_response());
        }
    }
    Ok(page(&viewer, &form).await?.into_response())
}

async fn revoke(viewer: Viewer, Path(id): Path<Uuid>) -> Result<Response> {
    let actor = Some(Actor::themselves(&viewer.account));
    Ok(match tokens::revoke(viewer.store(), &viewer.account, id, actor).await {
        Err(store::Error::NotFound) => done(ADDRESS, "You have no such token. It may have been revoked already."),
        token => done(ADDRESS, &format!("Revoked {}. It no longer works.", quoted(token?.label()))),
    })
}
