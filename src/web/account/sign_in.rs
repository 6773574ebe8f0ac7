//! Signing in and out. A form posted after its session ended is carried through the sign-in and offered again.

use askama::Template;
use axum::{
    extract::State,
    http::{HeaderMap, StatusCode, header},
    response::{IntoResponse, Redirect, Response},
};
use tokio::sync::Semaphore;
use url::form_urlencoded;
use uuid::Uuid;

use crate::{
    domain::{access::Role, field::Kind},
    paths,
    secret::password_matches,
    store::{accounts, sessions, throttle},
    web::{Access, App, Error, Form, Page, Result, Routes, Viewer, cookies, operations::ClientAddress},
};

/// Sign-ins under way at once. Past this a flood is refused before it costs a connection or a hash.
static UNDER_WAY: Semaphore = Semaphore::const_new(32);

pub fn routes() -> Routes {
    Routes::default()
        .form("/sign-in", Access::Anyone, show, sign_in)
        .post("/sign-in/demo", Access::Anyone, try_a_role)
        .get("/signed-in", Access::SignedIn, offer_download)
        .post("/sign-out", Access::Anyone, sign_out)
}

#[derive(Template)]
#[template(path = "account/sign_in.html")]
struct SignIn<'a> {
    app: &'a App,
    form: &'a Form,
    typed: Option<Form>,
    needs_set_up: bool,
}

#[derive(Template)]
#[template(path = "account/resume.html")]
struct Resume<'a> {
    typed: &'a Form,
}

fn page(app: &App, form: &Form, needs_set_up: bool) -> Page {
    Page::new(None, "Sign in", &SignIn { app, form, typed: interrupted(form), needs_set_up }).with_form(form)
}

/// The answer to a request that needs a session and has none.
pub fn ask_to_sign_in(app: &App, address: &str, typed: Option<&Form>) -> Response {
    let Some(typed) = typed else {
        let encoded = |address: &str| form_urlencoded::byte_serialize(address.as_bytes()).collect::<String>();
        let sign_in = match address {
            "/" => "/sign-in".into(),
            // A browser that is sent to a file stays on the page that it shows, which would be the sign-in form.
            _ if paths::is_download(address) => {
                format!("/sign-in?next={}", encoded(&format!("/signed-in?file={}", encoded(address))))
            }
            _ => format!("/sign-in?next={}", encoded(address)),
        };
        return Redirect::to(&sign_in).into_response();
    };
    let kept = form_urlencoded::Serializer::new(String::new()).extend_pairs(typed.kept()).finish();
    (StatusCode::UNAUTHORIZED, page(app, &Form::default().with("interrupted", address).with("kept", kept), false))
        .into_response()
}

#[derive(Template)]
#[template(path = "account/download.html")]
struct Download<'a> {
    file: &'a str,
}

async fn offer_download(viewer: Viewer, query: Form) -> Response {
    let file = local_address(query.text("file"));
    if !paths::is_download(file) {
        return Redirect::to("/").into_response();
    }
    ([(header::REFRESH, format!("0; url={file}"))], viewer.page("You are signed in", &Download { file }))
        .into_response()
}

fn interrupted(form: &Form) -> Option<Form> {
    let address = local_address(form.all("interrupted").next()?).parse().ok()?;
    Form::posted(&address, form.text("kept").as_bytes()).ok()
}

/// The address if it is one of ours, and else Home, so that no link can lead a sign-in to another site.
pub fn local_address(address: &str) -> &str {
    let plain = address.bytes().all(|byte| byte.is_ascii_graphic() && byte != b'\\');
    if plain && address.starts_with('/') && !address.starts_with("//") { address } else { "/" }
}

async fn show(State(app): State<App>, query: Form) -> Result<Page> {
    let form = Form::default().with("next", query.text("next"));
    Ok(page(&app, &form, !accounts::has_admin(&app.store).await?))
}

async fn sign_in(State(app): State<App>, ClientAddress(from): ClientAddress, mut form: Form) -> Result<Response> {
    if !app.takes_passwords() {
        return Err(Error::Status(
            StatusCode::FORBIDDEN,
            "Passwords are switched off here. Use single sign-on.".into(),
        ));
    }
    let attempt = throttle::Attempt::new(form.text("email"), from);
    let place = UNDER_WAY.try_acquire();
    if place.is_err() || !attempt.is_allowed(&app.store).await? {
        let wait = if place.is_ok() { throttle::WINDOW.whole_minutes() } else { 2 };
        form.add_error("password", format!("There have been too many tries. Wait {wait} minutes and try again"));
        return Ok((StatusCode::TOO_MANY_REQUESTS, page(&app, &form, false)).into_response());
    }
    let found = accounts::by_email(&app.store, form.text("email")).await?.filter(|found| found.account.active);
    let (account, hash) = found.map(|found| (found.account, found.password_hash)).unzip();
    let matches = password_matches(form.text("password"), hash.flatten()).await;
    let Some(account) = account.filter(|_| matches) else {
        form.add_error("password", "That address and password do not match an active account");
        return Ok(page(&app, &form, false).into_response());
    };
    attempt.forgive(&app.store).await?;
    enter(&app, account.id, &form).await
}

async fn try_a_role(State(app): State<App>, mut form: Form) -> Result<Response> {
    let role: Option<Role> = form.read("role", Kind::Choice(Role::OPTIONS));
    let account_id = role.and_then(|role| app.demo_accounts.get(&role)).ok_or(Error::NotFound)?;
    enter(&app, *account_id, &form).await
}

async fn enter(app: &App, account_id: Uuid, form: &Form) -> Result<Response> {
    let cookie = app.open_session(account_id).await?;
    Ok(match interrupted(form) {
        Some(typed) => (cookie, Page::new(None, "You are signed in again", &Resume { typed: &typed })).into_response(),
        None => (cookie, Redirect::to(local_address(form.text("next")))).into_response(),
    })
}

async fn sign_out(State(app): State<App>, headers: HeaderMap) -> Result<Response> {
    if let Some(secret) = cookies::session(&headers) {
        sessions::close(&app.store, &secret).await?;
    }
    // Pages are kept for the Back button, and must not outlast the session on a shared computer.
    Ok((cookies::set_session(&app, None), [("clear-site-data", "\"cache\"")], Redirect::to("/sign-in")).into_response())
}

impl App {
    pub(in crate::web) async fn open_session(&self, account_id: Uuid) -> Result<cookies::SetCookie> {
        Ok(cookies::set_session(self, Some(&sessions::open(&self.store, account_id).await?)))
    }
}
