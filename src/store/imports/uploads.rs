//! A file between its upload and its confirmation. Only its sender can open it.

use std::{collections::HashSet, fs::File, io, pin::pin};

use futures_util::TryStreamExt;
use time::Duration;
use uuid::Uuid;
use zip::{CompressionMethod, ZipWriter, write::SimpleFileOptions};

use crate::{
    domain::evidence::file_name,
    store::{
        Error, Result, Store,
        spool::{self, Spool, Upload},
    },
};

const LIFETIME: Duration = Duration::days(1);
const MAX_FOR_ONE_PERSON: i64 = 5;

/// A single file as it is, and several in a zip archive. None if there is no file.
pub async fn as_one(mut files: Vec<(String, File)>) -> Result<Option<Upload>> {
    let (name, file) = match files.len() {
        0 => return Ok(None),
        1 => files.remove(0),
        parts => {
            let name = format!("{} and {} more.zip", files[0].0, parts - 1);
            let archive = tokio::task::spawn_blocking(|| archive(files)).await.map_err(io::Error::other);
            (name, archive.flatten().map_err(Error::Spool)?)
        }
    };
    Upload::queue(&name, file).await.map(Some)
}

/// Nothing is compressed, since large exports already are.
fn archive(files: Vec<(String, File)>) -> io::Result<File> {
    let mut zip = ZipWriter::new(tempfile::tempfile()?);
    let mut names = HashSet::new();
    for (position, (sent_name, mut file)) in (1..).zip(files) {
        // Each month's parts have the same names.
        let name = file_name(&sent_name);
        let name = if names.insert(name.clone()) { name } else { format!("{position}/{name}") };
        zip.start_file(name, SimpleFileOptions::DEFAULT.compression_method(CompressionMethod::Stored))?;
        io::copy(&mut file, &mut zip)?;
    }
    Ok(zip.finish()?)
}

pub async fn keep(store: &Store, account_id: Uuid, mut upload: Upload) -> Result<Uuid> {
    let id = Uuid::now_v7();
    let mut tx = store.begin().await?;
    sqlx::query(
        "WITH oldest AS (
             DELETE FROM uploads WHERE id IN (SELECT id FROM uploads WHERE account_id = $2 ORDER BY id DESC OFFSET $6)
         )
         INSERT INTO uploads (id, account_id, name, size, expires_at) VALUES ($1, $2, $3, $4, $5)",
    )
    .bind(id)
    .bind(account_id)
    .bind(&upload.name)
    .bind(upload.size as i64)
    .bind(store.now() + LIFETIME)
    .bind(MAX_FOR_ONE_PERSON - 1)
    .execute(&mut *tx)
    .await?;
    upload.store(&mut tx, "INSERT INTO upload_chunks (upload_id, position, bytes) VALUES ($1, $2, $3)", id).await?;
    tx.commit().await?;
    Ok(id)
}

/// Its name, and a temporary copy of it. Not found once it has expired.
pub async fn open(store: &Store, account_id: Uuid, id: Uuid) -> Result<(String, File)> {
    let found = sqlx::query_as("SELECT name, size FROM uploads WHERE id = $1 AND account_id = $2 AND expires_at >= $3");
    let found = found.bind(id).bind(account_id).bind(store.now()).fetch_optional(store).await?;
    let (name, size): (String, i64) = found.ok_or(Error::NotFound)?;
    let select = "SELECT bytes FROM upload_chunks WHERE upload_id = $1 AND position = $2";
    let mut chunks = pin!(spool::chunks(store, select, id, size as u64));
    let mut copy = Spool::new()?;
    while let Some(chunk) = chunks.try_next().await? {
        copy.write(&chunk).await?;
    }
    Ok((name, copy.finish().await?))
}
