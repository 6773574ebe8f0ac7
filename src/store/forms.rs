//! Which forms have been saved. Sent again after Back, a form goes to the same record and adds nothing twice.

use std::collections::BTreeSet;

use sqlx::PgExecutor;
use uuid::Uuid;

use super::{
    Result,
    writer::{REMEMBER_REQUESTS, Writer},
};
use crate::{
    domain::{field::FieldRef, record::Number},
    hash::Hash,
};

pub struct SavedByForm {
    pub number: Number,
    /// Every field that it has written.
    pub fields: BTreeSet<FieldRef>,
}

pub async fn find(executor: impl PgExecutor<'_>, account_id: Uuid, form: Hash) -> Result<Option<SavedByForm>> {
    let query = sqlx::query_as("SELECT number, saved FROM requests WHERE account_id = $1 AND key_sha256 = $2");
    let row: Option<(Number, String)> = query.bind(account_id).bind(form).fetch_optional(executor).await?;
    let Some((number, fields)) = row else { return Ok(None) };
    Ok(Some(SavedByForm { number, fields: serde_json::from_str(&fields)? }))
}

/// Waits for a save of the same form that is still under way, as after a double click.
pub async fn saved_by(writer: &mut Writer, form: Hash) -> Result<Option<SavedByForm>> {
    writer.wait_for_request(form).await?;
    let account_id = writer.context().account.id;
    find(writer.tx(), account_id, form).await
}

pub async fn remember(writer: &mut Writer, form: Hash, saved: &SavedByForm) -> Result<()> {
    let account_id = writer.context().account.id;
    let expires_at = writer.context().now + REMEMBER_REQUESTS;
    sqlx::query(
        "INSERT INTO requests (account_id, key_sha256, body_sha256, number, expires_at, saved)
         VALUES ($1, $2, $2, $3, $4, $5)
         ON CONFLICT (account_id, key_sha256) DO UPDATE SET expires_at = $4, saved = $5",
    )
    .bind(account_id)
    .bind(form)
    .bind(saved.number)
    .bind(expires_at)
    .bind(serde_json::to_string(&saved.fields)?)
    .execute(writer.tx())
    .await?;
    Ok(())
}
