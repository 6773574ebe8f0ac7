//! Asking people, and what they have said.

use axum::{Json, extract::Path, http::StatusCode};
use serde::{Deserialize, Serialize};
use time::Date;
use utoipa::ToSchema;
use uuid::Uuid;

use super::{
    openapi::{Endpoint, Operation},
    record::Stamp,
    request::{RawBody, Target, from_text},
};
use crate::{
    domain::{
        access::Permission::{Read, Write},
        ask::{self, Addressee, Purpose, Wanted},
        evaluation::{Evaluation, Row},
        field::FieldRef,
        record::{Command, Record},
        text::quoted,
        validation::ValidationErrors,
    },
    paths,
    secret::Secret,
    store::{asks, requests::SecretRequest},
    web::{Error, Result, Viewer},
};

pub fn endpoints() -> Vec<Endpoint> {
    let path = "/api/v1/evaluations/{id}/asks";
    vec![
        Operation::get(path, Read, "listAsks", "List the asks")
            .about("Oldest first, and never with a link. It also gives the approver’s word for each row whose data leaves.")
            .answers::<AskList>(200)
            .by(list),
        Operation::post(path, Write, "ask", "Ask someone")
            .about(
                "Give one of `paths`, `copy_of_row` and `duty`. The answer has a link for you to pass on, which is \
                 given only this once. Where mail is set up, the person is also mailed a link of their own.",
            )
            .body::<AskRequest>()
            .repeatable()
            .answers::<AskLink>(201)
            .refuses(409)
            .by(make),
        Operation::post("/api/v1/evaluations/{id}/asks/{ask}/withdraw", Write, "withdrawAsk", "Withdraw an ask")
            .about("Its links then answer 410. What was answered through them stays, and so does a no.")
            .repeatable()
            .answers::<AskList>(200)
            .refuses(409)
            .by(withdraw),
    ]
}

#[derive(Deserialize, ToSchema)]
#[serde(deny_unknown_fields)]
struct AskRequest {
    name: String,
    email: String,
    /// Fields or items to write, such as `rows[0].exit`. A row stands for its four items.
    #[serde(default)]
    paths: Vec<String>,
    /// The `id` of a row, to ask its `data.approver` for a yes or no.
    copy_of_row: Option<String>,
    /// The `id` of a duty, to ask whoever has it to confirm it.
    duty: Option<String>,
    #[serde(default)]
    note: String,
    /// In a week if not given. A duty has a date of its own.
    #[serde(default, deserialize_with = "from_text")]
    due: Option<Date>,
}

#[derive(Serialize, ToSchema)]
struct AskLink {
    id: Uuid,
    /// A whole URL. Whoever has it can answer in the person’s name.
    link: String,
}

#[derive(Serialize, ToSchema)]
struct AskList {
    items: Vec<Ask>,
    copies: Vec<CopyConsent>,
}

#[derive(Serialize, ToSchema)]
struct Ask {
    id: Uuid,
    /// `fields`, `copy` or `duty`.
    kind: &'static str,
    name: String,
    email: String,
    /// Where its fields are now, without those that have been removed.
    paths: Vec<String>,
    copy_of_row: Option<String>,
    duty: Option<String>,
    note: String,
    asked: Stamp,
    due: Date,
    /// The first day on which its links no longer work.
    expires_on: Date,
    /// `waiting`, `answered`, `redirected` (not the right person) or `ended`.
    status: &'static str,
    /// The note with their latest reply, or whom they suggest instead.
    reply: Option<String>,
}

/// What the approver of a row’s data copy has said.
#[derive(Serialize, ToSchema)]
struct CopyConsent {
    row: String,
    /// `yes`, `no`, `lapsed` or `missing`.
    answer: &'static str,
    name: Option<String>,
    email: Option<String>,
    on: Option<Date>,
    /// `account`, `mailed`, `handed_over` or `private`.
    channel: Option<&'static str>,
}

impl Ask {
    fn of(record: &Record, ask: &ask::Ask, today: Date) -> Self {
        let (copy_of_row, duty) = match &ask.purpose {
            Purpose::Fields { .. } => (None, None),
            Purpose::Copy { row } => (Some(row.to_string()), None),
            Purpose::Duty { duty, .. } => (None, Some(duty.to_string())),
        };
        Self {
            id: ask.id,
            kind: ask.purpose.link_kind().key(),
            name: ask.to.name.clone(),
            email: ask.to.email.clone(),
            paths: ask.fields().iter().filter_map(|field| record.content.path_of(field)).collect(),
            copy_of_row,
            duty,
            note: ask.note.clone(),
            asked: Stamp::of(&ask.made),
            due: record.due_date(ask),
            expires_on: record.expiry(ask),
            status: record.status(ask, today).key(),
            reply: ask.last_reply.as_ref().map(|reply| reply.words.clone()),
        }
    }
}

impl AskList {
    fn of(viewer: &Viewer, record: &Record) -> Json<Self> {
        let today = record.today(&viewer.context());
        let copy = |row: &Row| {
            let consent = record.consent(&record.content, row)?;
            let answer = consent.answer();
            Some(CopyConsent {
                row: row.id.to_string(),
                answer: consent.key(),
                name: answer.map(|answer| answer.by.name.clone()),
                email: answer.map(|answer| answer.by.email.clone()),
                on: answer.map(|answer| answer.on),
                channel: answer.map(|answer| answer.channel.key()),
            })
        };
        Json(Self {
            items: record.state.asks.all.iter().map(|ask| Ask::of(record, ask, today)).collect(),
            copies: record.content.rows.iter().filter_map(copy).collect(),
        })
    }
}

async fn list(viewer: Viewer, Target(number): Target) -> Result<Json<AskList>> {
    Ok(AskList::of(&viewer, &viewer.record(number).await?))
}

async fn make(viewer: Viewer, Target(number): Target, sent: RawBody) -> Result<(StatusCode, Json<AskLink>)> {
    let content = viewer.record(number).await?.content;
    let AskRequest { name, email, paths, copy_of_row, duty, note, due } = sent.read()?;
    let wanted = match (&paths[..], copy_of_row, duty) {
        (paths, None, None) => Wanted::Fields(locate(&content, paths)?),
        ([], Some(row), None) => {
            Wanted::Copy(row.parse().map_err(|why: String| ValidationErrors::at("copy_of_row", why))?)
        }
        ([], None, Some(duty)) => Wanted::Duty(duty.parse().map_err(|why: String| ValidationErrors::at("duty", why))?),
        _ => return Err(ValidationErrors::at("", "Give only one of paths, copy_of_row and duty").into()),
    };
    let ask = ask::NewAsk { wanted, to: Addressee { name, email, account: None }, note, due };
    let request = SecretRequest { key: sent.idempotency_key(), secret: Secret::random() };
    let made = asks::make(viewer.store(), viewer.account.id, number, ask, true, request).await?;
    let link = viewer.app.url(&paths::ask_link(&made.secret.ok_or(Error::NotFound)?));
    Ok((StatusCode::CREATED, Json(AskLink { id: made.id, link })))
}

fn locate(content: &Evaluation, paths: &[String]) -> Result<Vec<FieldRef>, ValidationErrors> {
    let locate = |(position, path): (usize, &String)| {
        let unknown = || format!("{} is no field of this evaluation", quoted(path));
        content.locate(path).ok_or_else(|| ValidationErrors::at(format!("paths[{position}]"), unknown()))
    };
    // One more than the most is enough for the refusal.
    paths.iter().take(ask::MAX_FIELDS + 1).enumerate().map(locate).collect()
}

async fn withdraw(
    viewer: Viewer,
    Target(number): Target,
    Path((_, ask)): Path<(String, Uuid)>,
    sent: RawBody,
) -> Result<Json<AskList>> {
    viewer.record(number).await?.state.asks.get(ask).ok_or(Error::NotFound)?;
    sent.require_empty()?;
    let record = sent.change(&viewer, number, Command::Ask(ask::Command::Withdraw { ask })).await?;
    Ok(AskList::of(&viewer, &record))
}
