//! The page that an error becomes, with whatever had been typed.

use askama::Template;
use axum::{
    http::StatusCode,
    response::{IntoResponse, Response},
};

use super::{Error, Form, Page, Viewer};
use crate::{
    domain::record::{Number, Refusal},
    paths::{Tab, record_named_in},
};

impl Error {
    pub(super) fn to_page(&self, address: &str, viewer: Option<&Viewer>, typed: Option<&Form>) -> Response {
        let status = self.status();
        let title = match status.as_u16() {
            403 => "You cannot do that",
            404 => "Page not found",
            409 => "That is no longer possible",
            410 => "This link has ended",
            400..500 => "That could not be used",
            503 => "Not available just now",
            _ => "Something went wrong",
        };
        let sentences = match self {
            Self::Refused(Refusal::Unusable(errors)) => errors.0.iter().map(|error| error.message.clone()).collect(),
            _ => vec![self.to_string()],
        };
        let worth_retrying = status.is_server_error() || status == StatusCode::BAD_REQUEST;
        let record = if viewer.is_some() && status != StatusCode::NOT_FOUND {
            record_named_in(address).parse().ok()
        } else {
            None
        };
        // Whoever holds a link that has ended has no account, and no Home to go to.
        let has_home = viewer.is_some() || status != StatusCode::GONE;
        let page = Page::new(viewer, title, &ErrorPage { title, sentences, typed, worth_retrying, record, has_home });
        (status, page).into_response()
    }
}

#[derive(Template)]
#[template(path = "error.html")]
struct ErrorPage<'a> {
    title: &'a str,
    sentences: Vec<String>,
    typed: Option<&'a Form>,
    worth_retrying: bool,
    record: Option<Number>,
    has_home: bool,
}
