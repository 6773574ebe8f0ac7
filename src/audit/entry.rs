//! An event as the log holds it, and as one line of `events.jsonl`.

use std::{borrow::Cow, io::Write};

use memchr::memmem;
use serde::{
    Deserialize,
    de::{DeserializeOwned, IgnoredAny},
};
use serde_json::value::RawValue;
use time::OffsetDateTime;
use uuid::Uuid;

use super::chain::{Envelope, Hex, timestamp};
use crate::{
    domain::event::{Action, Actor, Event, RecordSummary},
    hash::Hash,
};

#[derive(Debug, Clone, PartialEq, Eq, sqlx::FromRow)]
pub struct Entry {
    #[sqlx(flatten)]
    pub envelope: Envelope,
    pub hash: Hash,
    /// The exact bytes that were hashed. None where a partial bundle withholds them.
    pub body: Option<String>,
}

/// A body without its changes, and with only as much of its details as `T` asks for. It is far quicker to read than
/// an [`Event`].
#[derive(Deserialize)]
pub struct Outline<T = Option<IgnoredAny>> {
    pub actor: Option<Actor>,
    pub summary: String,
    pub record: Option<RecordSummary>,
    pub details: T,
}

#[derive(Deserialize)]
struct JsonLine<'a> {
    seq: i64,
    #[serde(with = "time::serde::rfc3339")]
    at: OffsetDateTime,
    action: String,
    evaluation_id: Option<Uuid>,
    #[serde(borrow)]
    body_sha256: Cow<'a, str>,
    #[serde(borrow)]
    hash: Cow<'a, str>,
    #[serde(borrow)]
    body: Option<&'a RawValue>,
}

impl Entry {
    pub fn seq(&self) -> i64 {
        self.envelope.seq
    }

    pub fn is(&self, action: impl AsRef<str>) -> bool {
        self.envelope.action == action.as_ref()
    }

    pub fn is_of_an_erasure(&self) -> bool {
        self.is(Action::Erased) || self.is(Action::Rewritten)
    }

    /// The body, or as much of it as `T` asks for.
    pub fn read_body<T: DeserializeOwned>(&self) -> Result<T, Unreadable> {
        serde_json::from_str(self.body.as_deref().unwrap_or("null")).map_err(|cause| self.unreadable(cause))
    }

    pub fn details<T: DeserializeOwned>(&self) -> Result<T, Unreadable> {
        Ok(self.read_body::<Outline<T>>()?.details)
    }

    pub fn event(&self) -> Result<Event, Unreadable> {
        let Envelope { action, evaluation_id, .. } = &self.envelope;
        let body = self.body.as_deref().unwrap_or("null");
        Event::from_stored(action, *evaluation_id, body).map_err(|cause| self.unreadable(cause))
    }

    pub fn unreadable(&self, cause: serde_json::Error) -> Unreadable {
        Unreadable { seq: self.seq(), cause }
    }

    /// The body goes last and untouched, so that any program can cut it out and hash it.
    pub fn write_line(&self, out: &mut impl Write) -> std::io::Result<()> {
        let Envelope { seq, at, action, evaluation_id, body_sha256 } = &self.envelope;
        let body = self.body.as_deref().unwrap_or("null");
        write!(out, r#"{{"seq":{seq},"at":"{}","action":"#, timestamp(*at))?;
        serde_json::to_writer(&mut *out, action)?;
        out.write_all(br#","evaluation_id":"#)?;
        serde_json::to_writer(&mut *out, evaluation_id)?;
        let body_sha256 = Hex(body_sha256);
        let hash = Hex(&self.hash);
        let actor = actor_in(body).unwrap_or("null");
        writeln!(out, r#","body_sha256":"{body_sha256}","hash":"{hash}","actor":{actor},"body":{body}}}"#)
    }

    /// Reads what the chain covers. Whether the line holds anything else shows by writing it again.
    pub fn read_line(line: &str) -> Option<Self> {
        let JsonLine { seq, at, action, evaluation_id, body_sha256, hash, body } = serde_json::from_str(line).ok()?;
        let envelope = Envelope {
            seq,
            at: Some(at).filter(|at| at.offset().is_utc())?,
            action,
            evaluation_id,
            body_sha256: Hex::read(&body_sha256)?,
        };
        Some(Self { envelope, hash: Hex::read(&hash)?, body: body.map(|body| body.get().into()) })
    }
}

/// A body starts with its salt and its actor, so the rest need not be parsed.
fn actor_in(body: &str) -> Option<&str> {
    const KEY: &str = r#""actor":"#;
    let rest = &body[memmem::find(body.as_bytes(), KEY.as_bytes())? + KEY.len()..];
    serde_json::Deserializer::from_str(rest).into_iter::<&RawValue>().next()?.ok().map(RawValue::get)
}

#[derive(Debug, thiserror::Error)]
#[error("the body of event {seq} cannot be read: {cause}")]
pub struct Unreadable {
    pub seq: i64,
    pub cause: serde_json::Error,
}
