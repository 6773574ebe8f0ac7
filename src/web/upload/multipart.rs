//! Reading a request that sends files, in bounded memory and time.

use std::{
    fs::File,
    sync::{
        Arc,
        atomic::{AtomicBool, AtomicUsize, Ordering::Relaxed},
    },
    time::Duration,
};

use axum::{
    BoxError,
    body::{Body, Bytes, HttpBody},
    extract::{FromRequest, Multipart, Request, multipart::Field},
    http::StatusCode,
};
use futures_util::{Stream, StreamExt, TryStreamExt};
use tokio::{
    sync::{Semaphore, SemaphorePermit},
    time::timeout,
};

use super::secrets::{SentBy, check_content, check_name, check_query};
use crate::{
    domain::{
        evidence::{MAX_FILE_BYTES, format_size, too_large},
        validation::ValidationErrors,
    },
    store::{
        self,
        imports::uploads,
        spool::{Spool, Upload},
    },
    web::{
        Error,
        limits::MAX_BODY_BYTES,
        secrets::{CONFIRMED, says_it_has_none},
    },
};

/// A sender who falls silent must not keep others waiting.
const SILENCE: Duration = Duration::from_secs(30);
const DRAIN: Duration = Duration::from_secs(5);

/// Further senders wait with their bytes unread, so neither memory nor the temporary folder grows with their number.
static PERMITS: Semaphore = Semaphore::const_new(8);
type Permit = Option<SemaphorePermit<'static>>;

/// A form with files in it.
pub struct MultipartUpload {
    parts: Multipart,
    /// The length that the request states, as every browser's does.
    pub stated_length: u64,
    /// What the parser has taken since it last gave out a chunk. Left alone, it keeps all until it finds a boundary.
    held: Arc<AtomicUsize>,
    /// Once set, whatever arrives is dropped before the parser sees it.
    draining: Arc<AtomicBool>,
    secrets: Secrets,
    _permit: Permit,
}

/// Where a file is searched for text in the shape of a secret.
#[derive(Clone, Copy, PartialEq)]
enum Secrets {
    InNameAndContent,
    InName,
    /// An input ahead of it has said that it holds none.
    Nowhere,
}

impl Secrets {
    async fn check(self, upload: Upload) -> store::Result<Upload> {
        if self == Self::InNameAndContent { check_content(upload, SentBy::Person).await } else { Ok(upload) }
    }
}

/// One input of the form.
pub struct MultipartField<'a> {
    field: Field<'a>,
    held: &'a AtomicUsize,
    secrets: Secrets,
}

impl MultipartUpload {
    pub async fn new(request: Request) -> Result<Self, ValidationErrors> {
        let _permit = PERMITS.acquire().await.ok();
        let held = Arc::<AtomicUsize>::default();
        let draining = Arc::<AtomicBool>::default();
        let counter = held.clone();
        let is_unwanted = draining.clone();
        let meter = move |chunk: Result<Bytes, axum::Error>| -> Result<_, BoxError> {
            let chunk = chunk?;
            if is_unwanted.load(Relaxed) {
                return Ok(Bytes::new());
            }
            let is_lost = counter.fetch_add(chunk.len(), Relaxed) > MAX_BODY_BYTES;
            if is_lost { Err("no file in sight".into()) } else { Ok(chunk) }
        };
        let stated_length = request.body().size_hint().lower();
        let request = request.map(|body| Body::from_stream(body.into_data_stream().map(meter)));
        let parts = Multipart::from_request(request, &()).await.map_err(|_| no_file())?;
        Ok(Self { parts, stated_length, held, draining, secrets: Secrets::InNameAndContent, _permit })
    }

    /// For files that are read and not kept. Only their names go into the history.
    pub fn only_read(self) -> Self {
        Self { secrets: Secrets::InName, ..self }
    }

    pub async fn next(&mut self) -> Result<Option<MultipartField<'_>>, ValidationErrors> {
        let Some(field) = unless_silent(self.parts.next_field()).await? else { return Ok(None) };
        if field.name() == Some(CONFIRMED) {
            self.secrets = Secrets::Nowhere;
        }
        Ok(Some(MultipartField { field, held: &self.held, secrets: self.secrets }))
    }

    /// A browser shows no answer until it has sent everything, so the rest of a refused upload is read for a while.
    pub async fn drain(&mut self) {
        self.draining.store(true, Relaxed);
        let _ = timeout(DRAIN, async { while let Ok(Some(_)) = self.next().await {} }).await;
    }

    /// The form's file. If it comes in several parts, they are kept together in one zip archive.
    pub async fn file(mut self, max_bytes: u64, max_parts: usize) -> store::Result<Upload> {
        let parts = self.parts_of_the_file(max_bytes, max_parts).await;
        if parts.is_err() {
            self.drain().await;
        }
        let upload = uploads::as_one(parts?).await?.ok_or_else(no_file)?;
        self.secrets.check(upload).await
    }

    async fn parts_of_the_file(&mut self, max_bytes: u64, max_parts: usize) -> store::Result<Vec<(String, File)>> {
        let or_parts =
            if max_parts > 1 { format!(", or up to {max_parts} that have no more together") } else { String::new() };
        let past_limit =
            || ValidationErrors::at("file", format!("Choose a file of at most {}{or_parts}", format_size(max_bytes)));
        let (mut parts, mut bytes_left) = (Vec::new(), max_bytes);
        while let Some(field) = self.next().await? {
            let Some(name) = field.checked_file_name()? else { continue };
            if parts.len() == max_parts {
                return Err(past_limit().into());
            }
            let (file, size) = field.content(bytes_left).await?.ok_or_else(past_limit)?;
            bytes_left -= size;
            parts.push((name, file));
        }
        Ok(parts)
    }
}

impl MultipartField<'_> {
    pub fn name(&self) -> &str {
        self.field.name().unwrap_or_default()
    }

    /// None for text. Empty for a file input that was left empty.
    pub fn file_name(&self) -> Option<&str> {
        self.field.file_name()
    }

    /// None for text, and for a file input that was left empty.
    fn checked_file_name(&self) -> Result<Option<String>, ValidationErrors> {
        let Some(name) = self.field.file_name().filter(|name| !name.is_empty()) else { return Ok(None) };
        if self.secrets != Secrets::Nowhere {
            check_name(name)?;
        }
        Ok(Some(name.into()))
    }

    /// None for text, and for a file input that was left empty.
    pub async fn file(self, max_bytes: u64, too_large: impl Fn() -> String) -> store::Result<Option<Upload>> {
        let Some(name) = self.checked_file_name()? else { return Ok(None) };
        let secrets = self.secrets;
        let (file, _) = self.content(max_bytes).await?.ok_or_else(|| ValidationErrors::at("file", too_large()))?;
        Ok(Some(secrets.check(Upload::queue(&name, file).await?).await?))
    }

    async fn content(self, max_bytes: u64) -> store::Result<Option<(File, u64)>> {
        temporary_file(self.field.inspect(|_| self.held.store(0, Relaxed)), max_bytes).await
    }

    /// Empty if this is another input.
    pub async fn text_of(self, name: &str) -> Result<String, ValidationErrors> {
        if self.field.name() == Some(name) { unless_silent(self.field.text()).await } else { Ok(String::new()) }
    }
}

/// Evidence that is the whole body of its request.
pub async fn bare_file(name: &str, request: Request) -> Result<Upload, Error> {
    let is_vouched_for = says_it_has_none(request.headers());
    let (file, _permit) = whole_body(request, MAX_FILE_BYTES, &too_large()).await?;
    let upload = Upload::queue(name, file).await?;
    Ok(if is_vouched_for { upload } else { check_content(upload, SentBy::Program).await? })
}

/// An export that is the whole body of its request. It is read from a temporary file, and not kept.
pub async fn bare_export(request: Request, max_bytes: u64) -> Result<File, Error> {
    let advice = format!("Send a file of at most {}. Compress it with gzip or zip", format_size(max_bytes));
    Ok(whole_body(request, max_bytes, &advice).await?.0)
}

async fn whole_body(request: Request, max_bytes: u64, advice: &str) -> Result<(File, Permit), Error> {
    check_query(&request)?;
    let body = request.into_body();
    let too_large = || Error::Status(StatusCode::PAYLOAD_TOO_LARGE, format!("{advice}."));
    if body.size_hint().lower() > max_bytes {
        return Err(too_large());
    }
    let permit = PERMITS.acquire().await.ok();
    let (file, _) = temporary_file(body.into_data_stream(), max_bytes).await?.ok_or_else(too_large)?;
    Ok((file, permit))
}

/// With its size. None as soon as it has more than `max_bytes` bytes.
async fn temporary_file<E>(
    mut chunks: impl Stream<Item = Result<Bytes, E>> + Unpin,
    max_bytes: u64,
) -> store::Result<Option<(File, u64)>> {
    let (mut spool, mut size) = (Spool::new()?, 0);
    while let Some(chunk) = unless_silent(chunks.try_next()).await? {
        size += chunk.len() as u64;
        if size > max_bytes {
            return Ok(None);
        }
        spool.write(&chunk).await?;
    }
    Ok(Some((spool.finish().await?, size)))
}

async fn unless_silent<T, E>(step: impl Future<Output = Result<T, E>>) -> Result<T, ValidationErrors> {
    let arrived = timeout(SILENCE, step).await.ok().and_then(Result::ok);
    arrived.ok_or_else(|| ValidationErrors::at("file", "The file did not arrive whole. Send it again"))
}

pub fn no_file() -> ValidationErrors {
    ValidationErrors::at("file", "Choose a file")
}
