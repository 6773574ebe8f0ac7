//! Work on a file that was received, done off the threads that serve pages.

use std::{
    fs::File,
    io::{self, Seek},
};

use axum::http::StatusCode;
use tokio::sync::Semaphore;
use uuid::Uuid;
use zip::{ZipWriter, result::ZipResult, write::SimpleFileOptions};

use crate::{
    blocking,
    domain::{
        evidence::{MAX_FILE_BYTES, Subject},
        record::Record,
    },
    hash::Hashing,
    store::{self, imports::uploads, spool::Upload},
    web::{Error, Result, Viewer},
};

/// Reading takes a core, a temporary copy of the file, and up to some hundred megabytes.
static READING: Semaphore = Semaphore::const_new(2);

pub async fn run_blocking<T: Send + 'static>(work: impl FnOnce() -> T + Send + 'static) -> T {
    blocking::run(READING.acquire().await, work).await
}

/// `work` gets the file's name and its content.
pub async fn open<T: Send + 'static>(
    viewer: &Viewer,
    id: Uuid,
    work: impl FnOnce(String, File) -> T + Send + 'static,
) -> Result<T> {
    let turn = READING.acquire().await;
    match uploads::open(viewer.store(), viewer.account.id, id).await {
        Ok((name, file)) => Ok(blocking::run(turn, move || work(name, file)).await),
        Err(store::Error::NotFound) => {
            Err(Error::Status(StatusCode::NOT_FOUND, "This upload is no longer kept. Upload the file again.".into()))
        }
        Err(error) => Err(error.into()),
    }
}

/// The file, ready to be attached; zipped if it is too large as it is. None if it is attached already.
pub async fn as_evidence(viewer: &Viewer, id: Uuid, record: &Record, subject: &Subject) -> Result<Option<Upload>> {
    let prepare = |name: String, file: File| -> io::Result<_> {
        let fits = file.metadata()?.len() <= MAX_FILE_BYTES;
        let (name, mut file) = if fits { (name, file) } else { (format!("{name}.zip"), zipped(&name, file)?) };
        let mut hashing = Hashing::new(io::sink());
        file.rewind()?;
        io::copy(&mut file, &mut hashing)?;
        Ok((name, file, hashing.finish()))
    };
    let (name, file, sha256) = open(viewer, id, prepare).await?.map_err(Error::NoRoom)?;
    if record.state.evidence.about(subject).any(|attached| attached.file.sha256 == sha256) {
        return Ok(None);
    }
    Ok(Some(Upload::queue(&name, file).await?))
}

fn zipped(name: &str, mut file: File) -> ZipResult<File> {
    let mut zip = ZipWriter::new(tempfile::tempfile()?);
    // With no time in it, the same file gives the same bytes.
    zip.start_file(name, SimpleFileOptions::DEFAULT.compression_level(Some(2)))?;
    io::copy(&mut file, &mut zip)?;
    zip.finish()
}
