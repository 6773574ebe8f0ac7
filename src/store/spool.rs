//! Files on their way into and out of the database. They pass through memory a chunk at a time.

use std::fs::File;

use futures_util::{Stream, StreamExt, stream};
use sha2::{Digest, Sha256};
use sqlx::PgConnection;
use tokio::{
    io::{AsyncReadExt, AsyncSeekExt, AsyncWriteExt},
    sync::{Semaphore, SemaphorePermit},
};
use uuid::Uuid;

use super::{Error, Result, Store};
use crate::domain::{
    evidence,
    secrets::{self, SecretKind},
};

const CHUNK_BYTES: u64 = 256 << 10;

/// However many files arrive, they leave the database's connections to pages.
static STORING: Semaphore = Semaphore::const_new(2);

/// A nameless temporary file. What arrives waits here, so a slow sender holds no transaction.
pub struct Spool(tokio::fs::File);

impl Spool {
    pub fn new() -> Result<Self> {
        Ok(Self(tempfile::tempfile().map_err(Error::Spool)?.into()))
    }

    pub async fn write(&mut self, bytes: &[u8]) -> Result<()> {
        self.0.write_all(bytes).await.map_err(Error::Spool)
    }

    /// The file, at its start.
    pub async fn finish(mut self) -> Result<File> {
        // A full disk may show only now, since writes are acknowledged before they are made.
        self.0.flush().await.map_err(Error::Spool)?;
        self.0.rewind().await.map_err(Error::Spool)?;
        Ok(self.0.into_std().await)
    }
}

/// A whole file whose turn it is to be stored. Get it before the transaction begins, so that waiting holds no connection.
pub struct Upload {
    pub name: String,
    pub(super) size: u64,
    file: tokio::fs::File,
    _turn: Option<SemaphorePermit<'static>>,
}

impl Upload {
    pub async fn queue(sent_name: &str, file: File) -> Result<Self> {
        let name = evidence::file_name(sent_name);
        let size = file.metadata().map_err(Error::Spool)?.len();
        Ok(Self { name, size, file: file.into(), _turn: STORING.acquire().await.ok() })
    }

    pub async fn of(name: &str, bytes: &[u8]) -> Result<Self> {
        let mut spool = Spool::new()?;
        spool.write(bytes).await?;
        Self::queue(name, spool.finish().await?).await
    }

    /// Something in the shape of a secret, with the number of its line. It looks no further than the file is text.
    pub async fn find_secret(&mut self) -> Result<Option<(SecretKind, usize)>> {
        let mut decoder = encoding_rs::UTF_8.new_decoder();
        let (mut buffer, mut text, mut line) = (vec![0; CHUNK_BYTES as usize], String::new(), 1);
        self.file.rewind().await.map_err(Error::Spool)?;
        loop {
            let length = self.file.read(&mut buffer).await.map_err(Error::Spool)?;
            text.reserve(decoder.max_utf8_buffer_length(length).unwrap_or_default());
            let _ = decoder.decode_to_string(&buffer[..length], &mut text, length == 0);
            if let Some(suspect) = secrets::find_one(&text) {
                return Ok(Some((suspect.kind, line + text[..suspect.at.start].matches('\n').count())));
            }
            if length == 0 || text.contains('\0') {
                return Ok(None);
            }
            // The end stays, for a secret that lies across two chunks.
            let done = text.floor_char_boundary(text.len().saturating_sub(secrets::MAX_LENGTH));
            line += text[..done].matches('\n').count();
            text.drain(..done);
        }
    }

    /// `insert` takes the id, the position and the bytes of a chunk.
    pub(super) async fn store(
        &mut self,
        tx: &mut PgConnection,
        insert: &'static str,
        id: Uuid,
    ) -> Result<evidence::File> {
        let (mut buffer, mut hasher) = (vec![0; CHUNK_BYTES as usize], Sha256::new());
        self.file.rewind().await.map_err(Error::Spool)?;
        for position in 0..self.size.div_ceil(CHUNK_BYTES) {
            let chunk = &mut buffer[..CHUNK_BYTES.min(self.size - position * CHUNK_BYTES) as usize];
            self.file.read_exact(chunk).await.map_err(Error::Spool)?;
            hasher.update(&*chunk);
            sqlx::query(insert).bind(id).bind(position as i32).bind(&*chunk).execute(&mut *tx).await?;
        }
        Ok(evidence::File { id, name: self.name.clone(), size: self.size, sha256: hex::encode(hasher.finalize()) })
    }
}

/// `select` takes the id and the position of a chunk. Each is a statement of its own, so a slow reader holds no connection.
pub(super) fn chunks(
    store: &Store,
    select: &'static str,
    id: Uuid,
    size: u64,
) -> impl Stream<Item = Result<Vec<u8>>> + use<> {
    let store = store.clone();
    stream::iter(0..size.div_ceil(CHUNK_BYTES)).then(move |position| {
        let store = store.clone();
        let chunk = sqlx::query_scalar(select).bind(id).bind(position as i32);
        async move { chunk.fetch_optional(&store).await?.ok_or(Error::NotFound) }
    })
}

/// The bytes of a file that is attached to a record or kept with a bill.
pub fn read_file(store: &Store, file: &evidence::File) -> impl Stream<Item = Result<Vec<u8>>> + use<> {
    chunks(store, "SELECT bytes FROM file_chunks WHERE file_id = $1 AND position = $2", file.id, file.size)
}
