//! Refusals, as RFC 9457 describes them.

use axum::{
    Json,
    http::{StatusCode, header},
    response::{IntoResponse, Response},
};
use serde::Serialize;
use utoipa::ToSchema;

use crate::{domain::record::Refusal, export::verdict::Finding, web::Error};

pub const MEDIA_TYPE: &str = "application/problem+json";

/// Why a request was refused. Nothing has changed.
#[derive(Serialize, ToSchema)]
pub struct Problem {
    /// Always `about:blank`: the status says which kind of problem it is.
    #[serde(rename = "type")]
    kind: &'static str,
    title: &'static str,
    status: u16,
    /// What went wrong and what to do, for people.
    detail: String,
    /// With 422: each value that could not be used.
    #[serde(skip_serializing_if = "Vec::is_empty")]
    errors: Vec<Fault>,
    /// With 422 from an approval: what blocks it, or else the warnings that were not acknowledged.
    #[serde(skip_serializing_if = "Vec::is_empty")]
    findings: Vec<Finding>,
}

/// A value that could not be used.
#[derive(Serialize, ToSchema)]
struct Fault {
    /// Its path in the body, or the name of a parameter. Empty for the request as a whole.
    path: String,
    message: String,
}

impl Problem {
    pub fn new(status: StatusCode, detail: String) -> Self {
        let title = status.canonical_reason().unwrap_or_default();
        Self { kind: "about:blank", title, status: status.as_u16(), detail, errors: Vec::new(), findings: Vec::new() }
    }
}

pub fn problem(error: &Error) -> Response {
    let status = error.status();
    let mut problem = Problem::new(status, error.to_string());
    match error {
        Error::Refused(Refusal::Gate(findings)) => problem.findings = Finding::all(findings),
        Error::Refused(Refusal::Unusable(errors)) => {
            let errors = errors.0.iter().cloned();
            problem.errors = errors.map(|error| Fault { path: error.path, message: error.message }).collect();
        }
        _ => {}
    }
    let challenge = (status == StatusCode::UNAUTHORIZED).then_some([(header::WWW_AUTHENTICATE, "Bearer")]);
    (status, challenge, [(header::CONTENT_TYPE, MEDIA_TYPE)], Json(problem)).into_response()
}
