//! What is remembered of each register: its headings, how its columns are matched, and each row with its record.

use serde::{Serialize, de::DeserializeOwned};
use serde_json::json;
use sqlx::{AssertSqlSafe, FromRow, PgConnection, Postgres, Row, pool::PoolConnection, postgres::PgRow, types::Json};
use time::OffsetDateTime;
use uuid::Uuid;

use crate::{
    domain::record::Number,
    spreadsheet::imported::{Cells, Content, ImportedRow},
    store::{Error, Result, Store, writer::Writer},
};

/// Rows to a statement, which bounds its size.
const BATCH: usize = 200;

const ROWS: &str = "SELECT r.*, e.number FROM register_rows r JOIN evaluations e ON e.id = r.evaluation_id";

impl FromRow<'_, PgRow> for ImportedRow {
    fn from_row(row: &PgRow) -> sqlx::Result<Self> {
        Ok(Self {
            record_id: row.try_get("evaluation_id")?,
            record: row.try_get("number")?,
            signature: row.try_get("signature")?,
            key: row.try_get("key")?,
            fingerprint: row.try_get("fingerprint")?,
            line: row.try_get::<i32, _>("line")?.unsigned_abs(),
            cells: row.try_get::<Json<Cells>, _>("cells")?.0,
            content: row.try_get::<Json<Content>, _>("content")?.0,
            pending: row.try_get::<Option<Json<Content>>, _>("pending")?.map(|Json(pending)| pending),
            is_gone: row.try_get("gone")?,
        })
    }
}

/// For reading what an import would read, outside any transaction.
pub async fn connect(store: &Store) -> Result<PoolConnection<Postgres>> {
    Ok(store.pool.acquire().await?)
}

/// Makes imports take turns. Else two of one file would each find no records, and both make them.
pub async fn lock(writer: &mut Writer) -> Result<()> {
    sqlx::query("LOCK TABLE registers IN SHARE ROW EXCLUSIVE MODE").execute(writer.tx()).await?;
    Ok(())
}

/// How columns with these headings were matched at their last import, whichever register it was of.
pub async fn mapping<M: DeserializeOwned + Send + Unpin + 'static>(
    store: &Store,
    signature: &str,
) -> Result<Option<M>> {
    let found = sqlx::query_scalar(
        "SELECT habits FROM registers WHERE starts_with(signature, $1) AND habits IS NOT NULL
         ORDER BY imported_at DESC LIMIT 1",
    );
    Ok(found.bind(signature).fetch_optional(store).await?.map(|Json(mapping)| mapping))
}

#[derive(FromRow)]
pub struct Headings {
    pub signature: String,
    #[sqlx(json)]
    pub headings: Vec<String>,
}

pub async fn all_headings(connection: &mut PgConnection) -> Result<Vec<Headings>> {
    Ok(sqlx::query_as("SELECT signature, headings FROM registers WHERE habits IS NOT NULL")
        .fetch_all(connection)
        .await?)
}

/// What previous rows are looked up by. Any one of these finds a row.
pub struct RowSearch {
    pub signatures: Vec<String>,
    pub keys: Vec<String>,
    pub fingerprints: Vec<String>,
    pub records: Vec<Number>,
}

pub async fn find_rows(connection: &mut PgConnection, search: &RowSearch) -> Result<Vec<ImportedRow>> {
    let rows = sqlx::query_as(AssertSqlSafe(format!(
        "{ROWS} WHERE r.evaluation_id IN (
             SELECT evaluation_id FROM register_rows WHERE signature = ANY($1) OR key = ANY($2) OR fingerprint = ANY($3)
             UNION SELECT id FROM evaluations WHERE number = ANY($4)
         )
         ORDER BY e.number"
    )));
    let rows = rows.bind(&search.signatures).bind(&search.keys).bind(&search.fingerprints).bind(&search.records);
    Ok(rows.fetch_all(connection).await?)
}

/// The latest 50 records for each of these references, spelt as tags, that belong to no row of a register.
pub async fn never_imported(connection: &mut PgConnection, tags: &[String]) -> Result<Vec<Uuid>> {
    let ids = sqlx::query_scalar(
        "SELECT DISTINCT found.id FROM (SELECT DISTINCT unnest($1::text[]) AS tag) asked, LATERAL (
             SELECT e.id FROM reference_tags t JOIN evaluations e USING (number)
             WHERE t.tag = asked.tag AND NOT EXISTS (SELECT FROM register_rows WHERE evaluation_id = e.id)
             ORDER BY number DESC LIMIT 50
         ) found",
    );
    Ok(ids.bind(tags).fetch_all(connection).await?)
}

/// `mapping` is none for our own export.
pub async fn save_register(
    writer: &mut Writer,
    signature: &str,
    file_name: &str,
    headings: &[String],
    mapping: Option<impl Serialize + Send>,
) -> Result<()> {
    sqlx::query(
        "INSERT INTO registers (signature, file_name, headings, habits, imported_at)
         VALUES ($1, $2, $3::json, $4::json, $5)
         ON CONFLICT (signature) DO UPDATE
         SET file_name = $2, headings = excluded.headings, habits = excluded.habits, imported_at = $5",
    )
    .bind(signature)
    .bind(file_name)
    .bind(Json(headings))
    .bind(mapping.map(Json))
    .bind(writer.context().now)
    .execute(writer.tx())
    .await?;
    Ok(())
}

pub async fn save_rows(writer: &mut Writer, rows: &[ImportedRow]) -> Result<()> {
    let columns = |row: &ImportedRow| {
        json!({
            "evaluation_id": row.record_id, "signature": row.signature, "key": row.key, "fingerprint": row.fingerprint,
            "line": row.line, "cells": row.cells, "content": row.content, "pending": row.pending, "gone": row.is_gone,
        })
    };
    for rows in rows.chunks(BATCH) {
        let save = sqlx::query(
            "INSERT INTO register_rows
                 (evaluation_id, signature, key, fingerprint, line, cells, content, pending, gone, imported_at)
             SELECT evaluation_id, signature, key, fingerprint, line, cells, content, pending, gone, $2
             FROM jsonb_populate_recordset(NULL::register_rows, $1)
             ON CONFLICT (evaluation_id) DO UPDATE
             SET signature = excluded.signature, key = excluded.key, fingerprint = excluded.fingerprint,
                 line = excluded.line, cells = excluded.cells, content = excluded.content, pending = excluded.pending,
                 gone = excluded.gone, imported_at = excluded.imported_at",
        );
        let rows = Json(Vec::from_iter(rows.iter().map(columns)));
        save.bind(rows).bind(writer.context().now).execute(writer.tx()).await?;
    }
    Ok(())
}

/// Notes that the latest file of this register lacks the rows of these records.
pub async fn mark_gone(writer: &mut Writer, signature: &str, records: &[Uuid]) -> Result<()> {
    sqlx::query("UPDATE register_rows SET gone = true, signature = $1 WHERE evaluation_id = ANY($2)")
        .bind(signature)
        .bind(records)
        .execute(writer.tx())
        .await?;
    Ok(())
}

#[derive(FromRow)]
pub struct RegisterSummary {
    pub signature: String,
    pub file_name: String,
    pub imported_at: OffsetDateTime,
    pub rows: i64,
}

/// The teams' own registers that still have rows, the latest first.
pub async fn list(store: &Store) -> Result<Vec<RegisterSummary>> {
    let registers = sqlx::query_as(
        "SELECT signature, file_name, registers.imported_at, count(*) AS rows
         FROM registers JOIN register_rows USING (signature)
         WHERE habits IS NOT NULL GROUP BY registers.signature ORDER BY registers.imported_at DESC LIMIT 100",
    );
    Ok(registers.fetch_all(store).await?)
}

/// A register's headings and rows, in the order of its latest file. The rows that are gone come last.
pub async fn with_rows(store: &Store, signature: &str) -> Result<(Vec<String>, Vec<ImportedRow>)> {
    let headings = sqlx::query_scalar("SELECT headings FROM registers WHERE signature = $1 AND habits IS NOT NULL");
    let Json(headings) = headings.bind(signature).fetch_optional(store).await?.ok_or(Error::NotFound)?;
    let rows = format!("{ROWS} WHERE r.signature = $1 ORDER BY r.gone, r.line, e.number");
    Ok((headings, sqlx::query_as(AssertSqlSafe(rows)).bind(signature).fetch_all(store).await?))
}
