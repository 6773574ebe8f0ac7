//! Matches, which say whose the untagged lines of bills are.

use axum::{Json, extract::Path, http::StatusCode};
use serde::{Deserialize, Serialize};
use utoipa::ToSchema;
use uuid::Uuid;

use super::{
    openapi::{Endpoint, Operation},
    request::{RawBody, number_of},
};
use crate::{
    domain::{
        access::Permission::{Read, Write},
        spend,
    },
    store::{bills, ledger},
    web::{Error, Result, Viewer},
};

pub fn endpoints() -> Vec<Endpoint> {
    vec![
        Operation::get("/api/v1/matches", Read, "listMatches", "List the matches").answers::<MatchList>(200).by(list),
        Operation::post("/api/v1/matches", Write, "addMatch", "Match lines to an evaluation")
            .about("It holds for every bill, earlier or later. Sending it again records nothing more.")
            .body::<NewMatch>()
            .answers::<Match>(201)
            .refuses(404)
            .refuses(409)
            .by(add),
        Operation::post("/api/v1/matches/{match}/remove", Write, "removeMatch", "Remove a match")
            .answers::<Match>(200)
            .by(remove),
    ]
}

/// Which lines are meant. Each text is spelt exactly as the bill has it.
#[derive(Serialize, ToSchema)]
#[serde(deny_unknown_fields)]
struct Selector {
    /// `resource`, `tag`, `commitment` or `account`.
    by: String,
    /// Of the resource, the commitment or the account.
    #[serde(skip_serializing_if = "Option::is_none")]
    id: Option<String>,
    /// Only for an account.
    #[serde(skip_serializing_if = "Option::is_none")]
    provider: Option<String>,
    /// Only for a tag, as is `value`.
    #[serde(skip_serializing_if = "Option::is_none")]
    key: Option<String>,
    #[serde(skip_serializing_if = "Option::is_none")]
    value: Option<String>,
}

/// A match to be made.
#[derive(Deserialize, ToSchema)]
#[serde(deny_unknown_fields)]
struct NewMatch {
    /// Its `id`, or its `number` such as `RG-12`.
    evaluation: String,
    #[schema(value_type = Selector)]
    selector: spend::Selector,
}

/// A lead’s word that certain lines belong to an evaluation.
#[derive(Serialize, ToSchema)]
struct Match {
    id: Uuid,
    /// Of the evaluation.
    number: String,
    selector: Selector,
}

impl Match {
    fn of(found: &spend::Match) -> Self {
        let by = |by: &str| Selector { by: by.into(), id: None, provider: None, key: None, value: None };
        let selector = match found.selector.clone() {
            spend::Selector::Resource { id } => Selector { id: Some(id), ..by("resource") },
            spend::Selector::Tag { key, value } => Selector { key: Some(key), value: Some(value), ..by("tag") },
            spend::Selector::Commitment { id } => Selector { id: Some(id), ..by("commitment") },
            spend::Selector::Account { provider, id } => {
                Selector { provider: Some(provider), id: Some(id), ..by("account") }
            }
        };
        Self { id: found.id, number: found.number.to_string(), selector }
    }
}

/// Every match in force, oldest first.
#[derive(Serialize, ToSchema)]
struct MatchList {
    items: Vec<Match>,
}

async fn list(viewer: Viewer) -> Result<Json<MatchList>> {
    Ok(Json(MatchList { items: ledger::now(viewer.store()).await?.matches.in_force().map(Match::of).collect() }))
}

async fn add(viewer: Viewer, sent: RawBody) -> Result<(StatusCode, Json<Match>)> {
    let NewMatch { evaluation, selector } = sent.read()?;
    let number = number_of(viewer.store(), &evaluation).await?;
    let added = bills::add_match(viewer.store(), viewer.account.id, selector, number).await?;
    Ok((StatusCode::CREATED, Json(Match::of(&added))))
}

async fn remove(viewer: Viewer, Path(id): Path<String>) -> Result<Json<Match>> {
    let ledger = ledger::now(viewer.store()).await?;
    let found = ledger.matches.iter().find(|it| id.parse() == Ok(it.item.id)).ok_or(Error::NotFound)?;
    bills::remove_match(viewer.store(), viewer.account.id, found.item.id).await?;
    Ok(Json(Match::of(&found.item)))
}
