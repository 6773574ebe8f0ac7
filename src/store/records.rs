//! Reading one record and its versions.

use std::borrow::Cow;

use sqlx::{AssertSqlSafe, FromRow, PgExecutor, Row, postgres::PgRow};
use uuid::Uuid;

use super::{Error, Result, Store};
use crate::domain::{
    evaluation::Evaluation,
    record::{Number, Record, RecordState},
};

/// The bytes of a version of about forty rows with a quote each. The index `large_versions` has the same figure, and
/// serves only a query that spells it out.
pub(super) const LARGE: i32 = 65_536;

/// The condition that the record `e` has a large version.
pub(super) fn has_large_version() -> String {
    format!("EXISTS (SELECT FROM versions WHERE evaluation_id = e.id AND octet_length(content) > {LARGE})")
}

/// What a [`Record`] is read from, where `e` is its row in `evaluations`.
pub(super) const COLUMNS: &str = "e.number, e.id AS record_id, e.standing::text,
    (SELECT content FROM versions v WHERE v.evaluation_id = e.id AND v.version = e.version),
    (SELECT content FROM versions v WHERE v.evaluation_id = e.id AND v.version = nullif(e.approved_version, e.version))
        AS approved_content";

impl FromRow<'_, PgRow> for Record {
    fn from_row(row: &PgRow) -> sqlx::Result<Self> {
        let number = row.try_get("number")?;
        let state = serde_json::from_str(row.try_get("standing")?)
            .map_err(|cause| unreadable(format!("the state of {number} cannot be read: {cause}")))?;
        assemble(row.try_get("record_id")?, number, state, row.try_get("content")?, row.try_get("approved_content")?)
    }
}

/// `approved` is the stored text of the approved version, if that is not the current one.
pub(super) fn assemble(
    id: Uuid,
    number: Number,
    state: RecordState,
    content: Option<&str>,
    approved: Option<&str>,
) -> sqlx::Result<Record> {
    let read = |version: i32, text: Option<&str>| {
        let text = text.ok_or_else(|| unreadable(format!("version {version} of {number} is missing")))?;
        serde_json::from_str::<Evaluation>(text)
            .map_err(|cause| unreadable(format!("version {version} of {number} cannot be read: {cause}")))
    };
    let content = read(state.version, content)?;
    let mut approved = match &state.approval {
        Some(approval) if approval.version == state.version => Some(content.clone()),
        Some(approval) => Some(read(approval.version, approved)?),
        None => None,
    };
    if let Some((approved, labels)) = approved.as_mut().zip(state.labels.as_ref()) {
        labels.put_on(approved);
    }
    Ok(Record::new(id, number, content, approved, state))
}

fn unreadable(message: String) -> sqlx::Error {
    sqlx::Error::Decode(message.into())
}

pub async fn find(executor: impl PgExecutor<'_>, number: Number) -> Result<Record> {
    let record = sqlx::query_as(AssertSqlSafe(format!("SELECT {COLUMNS} FROM evaluations e WHERE number = $1")));
    record.bind(number).fetch_optional(executor).await?.ok_or(Error::NotFound)
}

/// In no particular order.
pub async fn read_many(executor: impl PgExecutor<'_>, ids: &[Uuid]) -> Result<Vec<Record>> {
    let records = sqlx::query_as(AssertSqlSafe(format!("SELECT {COLUMNS} FROM evaluations e WHERE id = ANY($1)")));
    Ok(records.bind(ids).fetch_all(executor).await?)
}

pub async fn id_of(store: &Store, number: Number) -> Result<Uuid> {
    let id = sqlx::query_scalar("SELECT id FROM evaluations WHERE number = $1").bind(number);
    id.fetch_optional(store).await?.ok_or(Error::NotFound)
}

pub async fn number_of(store: &Store, id: Uuid) -> Result<Number> {
    let number = sqlx::query_scalar("SELECT number FROM evaluations WHERE id = $1").bind(id);
    number.fetch_optional(store).await?.ok_or(Error::NotFound)
}

/// The content of any version of a record.
pub async fn version<'a>(store: &Store, record: &'a Record, version: i32) -> Result<Cow<'a, Evaluation>> {
    if version == record.state.version {
        return Ok(Cow::Borrowed(&record.content));
    }
    let content = sqlx::query_scalar("SELECT content FROM versions WHERE evaluation_id = $1 AND version = $2");
    let content: Option<String> = content.bind(record.id).bind(version).fetch_optional(store).await?;
    let content = serde_json::from_str(&content.ok_or(Error::NotFound)?)?;
    Ok(Cow::Owned(Evaluation { posed: record.content.posed.clone(), ..content }))
}

/// Notes that a reviewer has opened the record, and gives the version that they last opened in an earlier round.
///
/// A round begins each time that the record is sent for review, so reloading the page gives the same answer.
pub async fn mark_viewed(store: &Store, record: &Record, account_id: Uuid) -> Result<Option<i32>> {
    let previous = sqlx::query_scalar(
        "WITH moved AS (
             INSERT INTO looks (evaluation_id, account_id, version, round) VALUES ($1, $2, $3, $4)
             ON CONFLICT (evaluation_id, account_id) DO UPDATE SET previous = looks.version, version = $3, round = $4
             WHERE looks.round < $4
         )
         SELECT CASE WHEN round < $4 THEN version ELSE previous END
         FROM looks WHERE evaluation_id = $1 AND account_id = $2",
    );
    let previous = previous.bind(record.id).bind(account_id).bind(record.state.version).bind(record.state.round);
    Ok(previous.fetch_optional(store).await?.flatten())
}

/// Whether some version of the record with this number or id is large.
pub async fn is_large(store: &Store, number: Option<Number>, id: Option<Uuid>) -> Result<bool> {
    let named = if id.is_some() { "id = $2" } else { "number = $1" };
    let sql = format!("SELECT {} FROM evaluations e WHERE {named}", has_large_version());
    let is_large = sqlx::query_scalar(AssertSqlSafe(sql)).bind(number).bind(id).fetch_optional(store).await?;
    Ok(is_large.unwrap_or(false))
}

/// The size of the largest version of these records, or of all if none is given. It is 0 unless one is large.
pub async fn largest_bytes(store: &Store, ids: &[Uuid]) -> Result<u32> {
    let largest = sqlx::query_scalar(AssertSqlSafe(format!(
        "SELECT coalesce(max(octet_length(content)), 0) FROM versions
         WHERE octet_length(content) > {LARGE} AND (cardinality($1::uuid[]) = 0 OR evaluation_id = ANY ($1))"
    )));
    let bytes: i32 = largest.bind(ids).fetch_one(store).await?;
    Ok(bytes.unsigned_abs())
}
