//! The way to the provider and back: to sign in, or to connect the account that one is signed in to.

use askama::Template;
use axum::{
    extract::State,
    http::{HeaderMap, StatusCode, header},
    response::{AppendHeaders, IntoResponse, Redirect, Response},
};
use time::Duration;
use url::Url;

use super::{
    Access, App, Error, Form, Page, Result, Routes, Viewer,
    account::local_address,
    cookies::{self, SetCookie},
    done,
};
use crate::{
    domain::text::quoted,
    sso::{self, Attempt, CALLBACK_PATH, Provider},
    store::{accounts::Administration, identities, sessions},
};

const CONNECTION: &str = "/account/single-sign-on";
/// Time enough to find a second factor.
const ATTEMPT_LIFETIME: Duration = Duration::minutes(15);
/// A cookie holds 4,096 bytes, and each character can take three.
const NEXT_LENGTH: usize = 1_000;

pub fn routes() -> Routes {
    Routes::default()
        .get("/sign-in/sso", Access::Anyone, sign_in)
        .get(CALLBACK_PATH, Access::Anyone, callback)
        .form(CONNECTION, Access::SignedIn, show_connection, connect)
        .post("/account/single-sign-on/disconnect", Access::SignedIn, disconnect)
}

#[derive(Template)]
#[template(path = "sso/connection.html")]
struct Connection<'a> {
    provider: &'a str,
    since: Option<String>,
}

#[derive(Template)]
#[template(path = "sso/onward.html")]
struct Onward<'a> {
    provider: &'a str,
    url: &'a Url,
}

#[derive(Template)]
#[template(path = "sso/refused.html")]
struct Refused {
    sentence: String,
    again: String,
}

fn provider(app: &App) -> Result<&Provider> {
    app.sign_on.as_ref().ok_or(Error::NotFound)
}

/// One for each attempt, so that tabs do not undo each other. The prefix keeps a neighbouring host from planting one.
fn cookie_name(app: &App, state: &str) -> String {
    let tag: String = state.chars().filter(char::is_ascii_hexdigit).take(8).collect();
    format!("{}rentgate_sso_{tag}", if app.is_https() { "__Host-" } else { "" })
}

async fn begin(app: &App, attempt: &Attempt) -> Result<(SetCookie, Url)> {
    let url = provider(app)?.begin(attempt).await.map_err(|cause| trouble(&cause))?;
    let name = cookie_name(app, attempt.state().secret());
    Ok((cookies::set(&name, &attempt.to_cookie(), ATTEMPT_LIFETIME, app.is_https()), url))
}

async fn sign_in(State(app): State<App>, query: Form) -> Result<Response> {
    let next = query.text("next");
    let next = if next.len() <= NEXT_LENGTH { local_address(next) } else { "/" };
    let begun = begin(&app, &Attempt::new(None, next)).await;
    explained(&app, "/sign-in", begun.map(|(cookie, url)| (cookie, Redirect::to(url.as_str())).into_response()))
}

async fn callback(State(app): State<App>, headers: HeaderMap, query: Form) -> Result<Response> {
    let name = cookie_name(&app, query.text("state"));
    let attempt = cookies::read(&headers, &name).and_then(|cookie| Attempt::resume(&cookie, query.text("state")));
    let again = attempt.as_ref().and_then(|attempt| attempt.connecting).map_or("/sign-in", |_| CONNECTION);
    let response = explained(&app, again, finish(&app, attempt, &headers, &query).await)?;
    Ok((AppendHeaders(cookies::set(&name, "", Duration::ZERO, app.is_https())), response).into_response())
}

async fn finish(app: &App, attempt: Option<Attempt>, headers: &HeaderMap, query: &Form) -> Result<Response> {
    let provider = provider(app)?;
    let stale = || {
        Error::Status(StatusCode::BAD_REQUEST, "This sign-in took too long, or was not started in this browser.".into())
    };
    // RFC 9207: a provider that names itself must be the one that we asked.
    if query.all("iss").any(|issuer| issuer != provider.issuer()) {
        return Err(stale());
    }
    let attempt = attempt.ok_or_else(stale)?;
    if query.has("error") {
        let said = quoted(query.all("error_description").next().unwrap_or(query.text("error")));
        return Err(Error::Status(StatusCode::FORBIDDEN, format!("The provider did not let you in. It said: {said}")));
    }
    let identity = provider.finish(&attempt, query.text("code").into()).await.map_err(|cause| trouble(&cause))?;
    let Some(account_id) = attempt.connecting else {
        let account = sso::admit(&app.store, &identity, &provider.roles).await?;
        return Ok((app.open_session(account.id).await?, Redirect::to(local_address(&attempt.next))).into_response());
    };
    let holder = sessions::holder(&app.store, &cookies::session(headers).ok_or_else(stale)?).await?;
    let account = holder.filter(|member| member.account.id == account_id).ok_or_else(stale)?.account;
    sso::connect(&app.store, &identity, &account).await?;
    Ok(done(CONNECTION, &format!("You can now sign in with {}.", provider.name())))
}

/// The cause goes to the log alone, since it can name servers that a stranger need not know of.
fn trouble(cause: &anyhow::Error) -> Error {
    tracing::warn!(cause = format!("{cause:#}"), "single sign-on failed");
    let sentence =
        "The provider did not answer, or not as it should. If this persists, the server’s log has the cause.";
    Error::Status(StatusCode::BAD_GATEWAY, sentence.into())
}

/// A refusal gets a page with a way to try again, at the address that the provider sends people back to.
fn explained(app: &App, again: &str, outcome: Result<Response>) -> Result<Response> {
    match outcome {
        Err(error @ (Error::Status(..) | Error::Refused(_))) => {
            let refused = Refused { sentence: error.to_string(), again: app.url(again) };
            Ok((error.status(), Page::new(None, "Single sign-on did not work", &refused)).into_response())
        }
        outcome => outcome,
    }
}

async fn show_connection(viewer: Viewer) -> Result<Page> {
    let provider = provider(&viewer.app)?;
    let since = identities::connected_at(viewer.store(), provider.issuer(), viewer.account.id).await?;
    let since = since.map(|since| viewer.organisation.time_zone.show(since));
    Ok(viewer.account_page("/account", "Single sign-on", &Connection { provider: provider.name(), since }))
}

/// A page that moves on by itself, since the content security policy lets no form be redirected to another site.
async fn connect(viewer: Viewer) -> Result<Response> {
    let (cookie, url) = begin(&viewer.app, &Attempt::new(Some(viewer.account.id), "")).await?;
    let page = viewer.page("On to the provider", &Onward { provider: provider(&viewer.app)?.name(), url: &url });
    Ok((AppendHeaders(cookie), [(header::REFRESH, format!("0; url={url}"))], page).into_response())
}

async fn disconnect(viewer: Viewer) -> Result<Response> {
    let issuer = provider(&viewer.app)?.issuer();
    let mut administration = Administration::begin(viewer.store()).await?;
    administration.disconnect(&viewer.account, issuer).await?;
    administration.commit().await?;
    Ok(done(CONNECTION, "Your account is no longer connected."))
}
