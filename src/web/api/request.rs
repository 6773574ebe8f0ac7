//! Reading a request: which record it is about, its query and its body. What is not understood is refused by name.

use std::collections::HashMap;

use axum::{
    extract::{FromRequest, FromRequestParts, Path, Request},
    http::{HeaderMap, StatusCode, header, request::Parts},
};
use serde::{
    Deserializer,
    de::{DeserializeOwned, value::MapDeserializer},
};
use serde_json::Value;
use serde_value::DeserializerError;
use url::form_urlencoded;

pub use crate::web::from_text::from_text;
use crate::{
    domain::{
        evaluation::Evaluation,
        field::{self, is_unwritten, read_json},
        record::{Command, Number, Record},
        text,
        validation::ValidationErrors,
    },
    hash::sha256,
    store::{
        self, Store, records,
        writer::{self, IdempotencyKey},
    },
    web::{App, Error, Result, Viewer, form_body},
};

pub const IDEMPOTENCY_KEY: &str = "Idempotency-Key";
pub const KEY_LENGTH: usize = 255;
const USUAL_PAGE: usize = 50;
const LARGEST_PAGE: usize = 200;

/// The record that `{id}` in the path names.
pub struct Target(pub Number);

impl FromRequestParts<App> for Target {
    type Rejection = Error;

    async fn from_request_parts(parts: &mut Parts, app: &App) -> Result<Self> {
        let path = Path::<HashMap<String, String>>::from_request_parts(parts, app).await;
        let id = path.ok().and_then(|Path(mut names)| names.remove("id")).ok_or(Error::NotFound)?;
        Ok(Self(number_of(&app.store, &id).await?))
    }
}

/// Reads a record's id, or its number with the letters: a bare `12` could be anyone's.
pub async fn number_of(store: &Store, id: &str) -> store::Result<Number> {
    match id.parse() {
        Ok(id) => records::number_of(store, id).await,
        Err(_) => id.parse().ok().filter(|_| id.starts_with(['R', 'r'])).ok_or(store::Error::NotFound),
    }
}

/// A parameter that is sent empty counts as not sent.
pub struct Query<T>(pub T);

impl<T: DeserializeOwned, S: Sync> FromRequestParts<S> for Query<T> {
    type Rejection = Error;

    async fn from_request_parts(parts: &mut Parts, _: &S) -> Result<Self> {
        let sent = form_urlencoded::parse(parts.uri.query().unwrap_or_default().as_bytes());
        let given = sent.filter(|(_, value)| !value.is_empty());
        let pairs = given.map(|(name, value)| (name.into_owned(), serde_value::Value::String(value.into_owned())));
        Ok(Self(by_path(MapDeserializer::new(pairs))?))
    }
}

pub fn page_size(limit: Option<usize>) -> usize {
    limit.map_or(USUAL_PAGE, |limit| limit.clamp(1, LARGEST_PAGE))
}

/// A weak tag counts, since a proxy that compresses weakens ours, and the version in it is exact all the same.
pub fn require_match(headers: &HeaderMap, what: &str, version: i32) -> Result<()> {
    let lines = headers.get_all(header::IF_MATCH).iter().map(|line| String::from_utf8_lossy(line.as_bytes()));
    let tags = lines.collect::<Vec<_>>().join(",");
    let matches = |tag: &str| tag == "*" || tag.trim_start_matches("W/").trim_matches('"') == version.to_string();
    if tags.is_empty() {
        let sentence = "Send the ETag that you last read as If-Match, so that you overwrite nobody’s changes.";
        return Err(Error::Status(StatusCode::PRECONDITION_REQUIRED, sentence.into()));
    }
    if tags.split(',').map(str::trim).any(matches) { Ok(()) } else { Err(stale(what, version)) }
}

pub fn stale(what: &str, current: i32) -> Error {
    let sentence = format!("The {what} is at version {current}, and If-Match names another. Read it again.");
    Error::Status(StatusCode::PRECONDITION_FAILED, sentence)
}

/// A body that has not been looked into yet, since other refusals come before those about its content.
pub struct RawBody {
    bytes: Vec<u8>,
    once: Option<IdempotencyKey>,
}

impl<S: Send + Sync> FromRequest<S> for RawBody {
    type Rejection = Error;

    async fn from_request(request: Request, _: &S) -> Result<Self> {
        let key = request.headers().get(IDEMPOTENCY_KEY).cloned();
        let path = request.uri().path().to_owned();
        let bytes = form_body::read_json(request.into_body()).await?;
        if key.as_ref().is_some_and(|key| !(1..=KEY_LENGTH).contains(&key.len())) {
            return Err(
                ValidationErrors::at(IDEMPOTENCY_KEY, format!("Give a key of 1 to {KEY_LENGTH} characters")).into()
            );
        }
        let body = || sha256(&[&sha256(path.as_bytes())[..], &bytes].concat());
        Ok(Self {
            once: key.map(|key| IdempotencyKey { key: sha256(key.as_bytes()), body: body(), form: None }),
            bytes,
        })
    }
}

impl RawBody {
    pub fn evaluation(&self) -> Result<Evaluation, ValidationErrors> {
        Evaluation::read(&self.bytes)
    }

    /// As in an evaluation, a member that is `null` counts as absent.
    pub fn json(&self) -> Result<Value, ValidationErrors> {
        read_object(&self.bytes)
    }

    pub fn read<T: DeserializeOwned>(&self) -> Result<T, ValidationErrors> {
        read_body(&self.bytes)
    }

    /// Nobody should mend a body only to hear that the step was never theirs to take, so a bad one yields to `allowed`.
    /// A good one is left to the write path, which still recognises a repeated request.
    pub async fn read_step<T: DeserializeOwned>(&self, allowed: impl Future<Output = Result<()>>) -> Result<T> {
        let errors = match self.read() {
            Ok(input) => return Ok(input),
            Err(errors) => errors,
        };
        allowed.await?;
        Err(errors.into())
    }

    /// For a call that takes no body. `{}` passes, since many clients cannot post without one.
    pub fn require_empty(&self) -> Result<(), ValidationErrors> {
        if self.bytes.is_empty() || is_unwritten(&self.json()?) {
            return Ok(());
        }
        Err(ValidationErrors::at("", "This call takes no body"))
    }

    pub fn idempotency_key(&self) -> Option<IdempotencyKey> {
        self.once
    }

    /// Carries out a command, and only once for each idempotency key.
    pub async fn change(&self, viewer: &Viewer, number: Number, command: Command) -> Result<Record> {
        Ok(writer::change(viewer.store(), viewer.account.id, number, command, self.once).await?)
    }
}

pub fn read_body<T: DeserializeOwned>(bytes: &[u8]) -> Result<T, ValidationErrors> {
    let body = serde_value::to_value(read_object(bytes)?);
    by_path(body.map_err(|error| ValidationErrors::at("", error.to_string()))?)
}

fn read_object(bytes: &[u8]) -> Result<Value, ValidationErrors> {
    let mut json = read_json(bytes)?;
    drop_nulls(&mut json);
    if json.is_object() { Ok(json) } else { Err(ValidationErrors::at("", "The body is a JSON object, in braces")) }
}

fn drop_nulls(json: &mut Value) {
    match json {
        Value::Array(items) => items.iter_mut().for_each(drop_nulls),
        Value::Object(members) => members.retain(|_, member| {
            drop_nulls(member);
            !member.is_null()
        }),
        _ => {}
    }
}

/// serde_value's errors are variants, where those of serde_json are only text.
fn by_path<'de, T: DeserializeOwned>(
    from: impl Deserializer<'de, Error = DeserializerError>,
) -> Result<T, ValidationErrors> {
    serde_path_to_error::deserialize(from).map_err(|error| {
        let is_at_the_top = error.path().iter().next().is_none();
        let path = if is_at_the_top { String::new() } else { text::shortened(&error.path().to_string(), 100) };
        match error.inner() {
            DeserializerError::MissingField(name) => ValidationErrors::at(field::join(&path, name), "This is required"),
            DeserializerError::DuplicateField(name) => ValidationErrors::at(field::join(&path, name), "Give this once"),
            cause => ValidationErrors::at(path, text::shortened(&cause.to_string(), 300)),
        }
    })
}
