//! What every request passes: who is asking, whether they may, how long it may take, and how a failure is shown.

use std::{mem::take, sync::Arc, time::Duration};

use axum::{
    body::Body,
    extract::{MatchedPath, Request, State},
    http::{HeaderValue, Method, StatusCode, header, request::Parts},
    middleware::Next,
    response::Response,
};
use futures_util::FutureExt;
use tokio::{
    sync::SemaphorePermit,
    time::{error::Elapsed, timeout},
};

use super::{
    Access, App, Error, Form, Result, Rule, Viewer, account, api, ask, cookies, form_body, form_file, large_records,
    secrets,
};
use crate::{
    domain::record::Refusal,
    paths::record_named_in,
    secret::Secret,
    store::{
        sessions,
        tokens::{self, Reach},
    },
};

/// Until the response begins. A download then streams for as long as it takes.
const TIME_LIMIT: Duration = Duration::from_secs(60);
/// For taking a file, and for reading or importing one that was taken.
const UPLOAD_TIME_LIMIT: Duration = Duration::from_secs(30 * 60);

/// What is known of a request by the time that it fails.
#[derive(Default)]
struct RequestContext {
    viewer: Option<Viewer>,
    form: Option<Form>,
    /// A large form's, for as long as it is held.
    permit: Option<SemaphorePermit<'static>>,
}

impl RequestContext {
    /// Keeps the form for the handler, and for the page of an error.
    fn keep(&mut self, form: Form, parts: &mut Parts) -> Result<()> {
        let form = self.form.insert(form);
        if form.drop_nuls() {
            return Err(has_nul());
        }
        parts.extensions.insert(form.clone());
        Ok(())
    }
}

pub async fn guard(State((app, rules)): State<(App, Arc<[Rule]>)>, request: Request, next: Next) -> Response {
    let route = request.extensions().get::<MatchedPath>().map(MatchedPath::as_str);
    let method = if request.method() == Method::HEAD { &Method::GET } else { request.method() };
    let rule = rules.iter().find(|rule| Some(rule.path) == route && rule.method == method);
    let address = request.uri().path_and_query().map_or("/", |address| address.as_str()).to_owned();
    let is_api = address.starts_with("/api/");

    let mut context = RequestContext::default();
    let limit = if rule.is_some_and(|rule| rule.is_slow) { UPLOAD_TIME_LIMIT } else { TIME_LIMIT };
    let work = std::panic::AssertUnwindSafe(admit(&app, rule, is_api, &mut context, request, next)).catch_unwind();
    let outcome = match timeout(limit, work).await {
        Ok(Ok(outcome)) => outcome,
        Ok(Err(_)) => Err(anyhow::anyhow!("the handler panicked").into()),
        Err(elapsed) => Err(too_long(elapsed)),
    };

    let respond_to = |error: &Error| {
        error.log();
        match error {
            _ if is_api => api::problem(error),
            Error::Unidentified => account::ask_to_sign_in(&app, &address, context.form.as_ref()),
            _ => error.to_page(&address, context.viewer.as_ref(), context.form.as_ref()),
        }
    };
    let mut response = match outcome {
        Ok(response) => match response.extensions().get::<Arc<Error>>() {
            Some(error) => respond_to(error),
            None if is_bare_refusal(&response) => respond_to(&explain(response.status())),
            None => response,
        },
        Err(error) => respond_to(&error),
    };
    if rule.is_some_and(|rule| matches!(rule.access, Access::Link(_))) {
        response.headers_mut().extend(ask::LINK_HEADERS.map(|(name, value)| (name, HeaderValue::from_static(value))));
    }
    response
}

async fn admit(
    app: &App,
    rule: Option<&Rule>,
    is_api: bool,
    context: &mut RequestContext,
    request: Request,
    next: Next,
) -> Result<Response> {
    let (mut parts, mut body) = request.into_parts();
    if parts.uri.path_and_query().is_some_and(|address| address.as_str().contains("%00")) {
        return Err(has_nul());
    }
    let max_file_bytes = rule.and_then(|rule| rule.max_file_bytes).filter(|_| form_file::is_multipart(&parts));
    // The form is read first, so that whatever goes wrong next can give it back.
    if parts.method == Method::POST && !is_api && max_file_bytes.is_none() && rule.is_some_and(|rule| !rule.is_upload) {
        let is_signed_in = async { matches!(session(app, &parts).await, Ok(Some(_))) };
        let (bytes, permit) = timeout(TIME_LIMIT, form_body::read(body, is_signed_in)).await.map_err(too_long)??;
        context.permit = permit;
        context.keep(Form::posted(&parts.uri, &bytes)?, &mut parts)?;
        body = Body::from(bytes);
    }

    let admission = check_access(app, rule, is_api, context, &mut parts).await;
    // A file is taken only from someone who is let in.
    match max_file_bytes {
        Some(_) if admission.is_err() => {
            context.keep(form_file::read_typed(&parts, take(&mut body)).await?, &mut parts)?;
        }
        Some(max_bytes) => {
            let (form, file) = form_file::read(&parts, take(&mut body), max_bytes).await?;
            context.keep(form, &mut parts)?;
            parts.extensions.insert(file);
        }
        None => {}
    }
    admission?;
    // What is open to anyone only signs people in and out.
    let may_save = |rule: &Rule| !rule.method.is_safe() && rule.access != Access::Anyone;
    if rule.is_some_and(|rule| may_save(rule) && !rule.is_upload && !rule.takes_secrets) {
        let viewer = context.viewer.as_ref();
        match &context.form {
            Some(form) => {
                if let Some(question) = secrets::ask_about_form(app, viewer, form).await {
                    return Ok(question);
                }
            }
            None => body = secrets::check_body(app, viewer, &parts, body).await?,
        }
    }
    let request = Request::from_parts(parts, body);
    // A file can take minutes to arrive, and must not hold a turn meanwhile.
    if rule.is_none_or(|rule| rule.is_upload) {
        return Ok(next.run(request).await);
    }
    large_records::run(app, request, next).await
}

async fn check_access(
    app: &App,
    rule: Option<&Rule>,
    is_api: bool,
    context: &mut RequestContext,
    parts: &mut Parts,
) -> Result<()> {
    let access = rule.map(|rule| rule.access);
    if !matches!(access, Some(Access::Anyone | Access::Link(_))) {
        context.viewer = if is_api { bearer(app, parts).await? } else { session(app, parts).await? };
    }
    match (access, &context.viewer) {
        // With no rule there is no handler either, and the router answers 404 or 405.
        (None | Some(Access::Anyone), _) => {}
        (Some(Access::Link(permission)), _) => ask::admit(app, permission, parts).await?,
        (Some(_), None) => return Err(Error::Unidentified),
        (Some(access), Some(viewer)) => {
            if let Access::With(permission) = access {
                viewer.context().require(permission)?;
            }
            parts.extensions.insert(viewer.clone());
        }
    }
    Ok(())
}

fn has_nul() -> Error {
    Error::Status(StatusCode::BAD_REQUEST, "This request holds a NUL character, which cannot be stored.".into())
}

fn too_long(_: Elapsed) -> Error {
    Error::Status(StatusCode::SERVICE_UNAVAILABLE, "This took too long. Try again in a moment.".into())
}

async fn session(app: &App, request: &Parts) -> Result<Option<Viewer>> {
    let Some(secret) = cookies::session(&request.headers) else { return Ok(None) };
    let viewer = |member| Viewer::new(app, member).in_session(&secret, cookies::notice(&request.headers));
    // A handler that writes must see what it has written, so it reads its record by itself.
    let shown = record_named_in(request.uri.path()).parse().ok().filter(|_| request.method.is_safe());
    let Some(number) = shown else {
        return Ok(sessions::holder(&app.store, &secret).await?.map(viewer));
    };
    let holder = sessions::holder_opening(&app.store, &secret, number).await?;
    Ok(holder.map(|(member, opened)| viewer(member).having_opened(opened)))
}

async fn bearer(app: &App, request: &Parts) -> Result<Option<Viewer>> {
    let credentials = request.headers.get(header::AUTHORIZATION).and_then(|value| value.to_str().ok()?.split_once(' '));
    let Some((_, token)) = credentials.filter(|(scheme, _)| scheme.eq_ignore_ascii_case("bearer")) else {
        return Ok(None);
    };
    let refuse = |sentence: &str| Err(Refusal::Forbidden(sentence.into()).into());
    let asks_for_approval = request.method.is_safe() && request.uri.path() == "/api/v1/approval";
    match tokens::holder(&app.store, &Secret::from(token.trim())).await? {
        Some((_, Reach::Approval)) if !asks_for_approval => refuse("This token can only ask GET /api/v1/approval."),
        Some((_, Reach::Read)) if !request.method.is_safe() => refuse("This token can only read."),
        holder => Ok(holder.map(|(member, _)| Viewer::new(app, member))),
    }
}

/// The router and axum's `Path` refuse in plain text, or with no body at all. Our own refusals are an [`Error`].
fn is_bare_refusal(response: &Response) -> bool {
    let kind = response.headers().get(header::CONTENT_TYPE);
    response.status().is_client_error() && kind.is_none_or(|kind| kind.as_bytes().starts_with(b"text/plain"))
}

fn explain(status: StatusCode) -> Error {
    match status {
        // `Path` answers 400 to a number or an id that cannot be one, and such an address names nothing.
        StatusCode::NOT_FOUND | StatusCode::BAD_REQUEST => Error::NotFound,
        _ => Error::Status(status, format!("{}.", status.canonical_reason().unwrap_or("Refused"))),
    }
}
