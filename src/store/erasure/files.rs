//! Erasing the bytes of an attached file or an invoice. Its name and its hash stay in the history.

use std::collections::BTreeSet;

use futures_util::TryStreamExt;
use sqlx::{AssertSqlSafe, PgConnection};
use uuid::Uuid;

use super::invalid;
use crate::{
    audit::{Attachments, Entry},
    domain::{erasure::Target, event::Action, evidence::File},
    store::{Result, Store, audit::ENTRY},
};

async fn attachments(tx: &mut PgConnection) -> Result<Attachments> {
    let select = format!("SELECT {ENTRY} FROM events WHERE action = ANY ($1) ORDER BY seq");
    let mut entries =
        sqlx::query_as::<_, Entry>(AssertSqlSafe(select)).bind(Attachments::ACTIONS.map(Action::name)).fetch(tx);
    let mut attachments = Attachments::default();
    while let Some(entry) = entries.try_next().await? {
        attachments.follow(&entry).map_err(sqlx::Error::decode)?;
    }
    Ok(attachments)
}

/// The file that a link, a SHA-256 or a name stands for, and every copy of it.
pub async fn find(tx: &mut PgConnection, named: &str) -> Result<Vec<Uuid>> {
    let attachments = attachments(tx).await?;
    let named = named.trim();
    let ids: Vec<Uuid> = named.split(['/', '?', '#']).filter_map(|part| part.parse().ok()).collect();
    // The link of an invoice's file names the bill.
    let deliveries: Vec<_> =
        attachments.bills().filter(|(_, bill)| ids.contains(&bill.id)).map(|(seq, _)| seq).collect();
    let is_named = |(seq, file): &(i64, &File)| {
        ids.contains(&file.id)
            || deliveries.contains(seq)
            || file.sha256.eq_ignore_ascii_case(named)
            || file.name == named
    };
    let hashes: BTreeSet<_> = attachments.stored_files().filter(is_named).map(|(_, file)| &file.sha256).collect();
    if hashes.len() > 1 {
        let message = format!("{} different files have this name. Give the link or the SHA-256 of one", hashes.len());
        return Err(invalid("file", message));
    }
    Ok(attachments.stored_files().filter(|(_, file)| hashes.contains(&file.sha256)).map(|(_, file)| file.id).collect())
}

/// Gives those that were still there.
pub async fn delete(tx: &mut PgConnection, ids: &[Uuid]) -> Result<Vec<Uuid>> {
    let stored: BTreeSet<_> = attachments(tx).await?.stored_files().map(|(_, file)| file.id).collect();
    sqlx::query("DELETE FROM file_chunks WHERE file_id = ANY ($1)").bind(ids).execute(tx).await?;
    Ok(ids.iter().copied().filter(|id| stored.contains(id)).collect())
}

/// The SHA-256 of each file that holds a text exactly as it was given. One that is packed or scanned is not found.
pub async fn holding(tx: &mut PgConnection, target: &Target) -> Result<Vec<String>> {
    let Target::Text(text) = target else { return Ok(Vec::new()) };
    // With the start of the next chunk, for a text that lies across the two.
    let ids = sqlx::query_scalar::<_, Uuid>(
        "SELECT DISTINCT file_id FROM file_chunks chunk WHERE position($1 IN bytes || coalesce((
             SELECT substr(bytes, 1, length($1)) FROM file_chunks
             WHERE file_id = chunk.file_id AND position = chunk.position + 1
         ), '')) > 0",
    );
    let ids = ids.bind(text.trim().as_bytes()).fetch_all(&mut *tx).await?;
    if ids.is_empty() {
        return Ok(Vec::new());
    }
    let attachments = attachments(tx).await?;
    let files = attachments.stored_files().filter(|(_, file)| ids.contains(&file.id));
    Ok(BTreeSet::from_iter(files.map(|(_, file)| file.sha256.clone())).into_iter().collect())
}

pub async fn is_erased(store: &Store, file: &File) -> Result<bool> {
    let is_erased = sqlx::query_scalar(
        "SELECT EXISTS (
             SELECT FROM events WHERE evaluation_id IS NULL AND action = $1 AND body::jsonb #> '{details,files}' ? $2
         )",
    );
    Ok(is_erased.bind(Action::Erased.name()).bind(file.id.to_string()).fetch_one(store).await?)
}
