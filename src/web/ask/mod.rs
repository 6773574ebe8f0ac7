//! The pages of the person who was asked, behind a link or signed in, and the request form.

mod admit;
mod copy;
mod duty;
mod fields;
mod request;
mod visit;

use axum::response::{IntoResponse, Response};

pub use self::admit::{LINK_HEADERS, admit};
use self::visit::Visit;
use super::{Access, Form, Result, Routes, form_file::FormFile};
use crate::domain::{
    access::Permission::{Answer, ConfirmOwnDuty},
    ask::{Purpose, Reply},
};

pub fn routes() -> Routes {
    const OWN: &str = "/evaluations/{number}/asks/{ask}";
    Routes::default()
        .form("/ask/{secret}", Access::Link(Answer), show, reply)
        .with_file(duty::MAX_FILE_BYTES)
        .upload("/ask/{secret}/evidence", Access::Link(ConfirmOwnDuty), duty::MAX_REQUEST_BYTES, duty::attach)
        .form(OWN, Answer, show, reply)
        .with_file(duty::MAX_FILE_BYTES)
        .upload("/evaluations/{number}/asks/{ask}/evidence", ConfirmOwnDuty, duty::MAX_REQUEST_BYTES, duty::attach)
        .merge(request::routes())
}

/// Changes nothing, since mail scanners open links.
async fn show(visit: Visit, query: Form) -> Result<Response> {
    if query.has("not-me") && visit.can_redirect() {
        return Ok(visit.not_me_page(&Form::default()).into_response());
    }
    let page = match &visit.ask.purpose {
        Purpose::Fields { .. } => fields::show(&visit, query.has("change")),
        Purpose::Copy { row } => copy::page(&visit, row, &Form::default(), query.has("change"))?,
        Purpose::Duty { .. } => duty::page(&visit, Form::default()).await?,
    };
    Ok(page.into_response())
}

async fn reply(visit: Visit, file: FormFile, mut form: Form) -> Result<Response> {
    if form.has("instead") {
        let outcome = visit.reply(Reply::NotMe { instead: form.text("instead").into() }, &form).await;
        return Ok(match form.take_errors(outcome)? {
            Some(replied) => visit.after(&replied),
            None => visit.not_me_page(&form).into_response(),
        });
    }
    match &visit.ask.purpose {
        Purpose::Fields { .. } => fields::answer(&visit, form).await,
        Purpose::Copy { row } => copy::answer(&visit, row, form).await,
        Purpose::Duty { .. } => duty::confirm(visit, file, form).await,
    }
}
