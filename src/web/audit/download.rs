//! Sends an export while it is written. One that breaks midway breaks its connection, so it never passes for whole.

use std::{
    io::{self, Write},
    time::Duration,
};

use axum::{
    body::Body,
    http::{StatusCode, header},
    response::{IntoResponse, Response},
};
use futures_util::stream;
use time::Date;
use tokio::{
    runtime::Handle,
    sync::{Semaphore, SemaphorePermit, mpsc},
    task::JoinHandle,
};

use crate::{
    blocking,
    domain::access::Permission,
    export::{Export, Job},
    store::audit::Selection,
    web::{Error, Result, Viewer},
};

/// Each holds a thread and about two megabytes.
const MAX_AT_ONCE: usize = 32;
const CHUNK: usize = 64 << 10;
/// How long a reader may take nothing before it loses its place.
const STALL: Duration = Duration::from_secs(5 * 60);
/// For a file of text that a proxy hands on as if it had ended well.
const BROKEN: &str = "\nINCOMPLETE: this export broke off here. Discard it and download it again.\n";

static PLACES: Semaphore = Semaphore::const_new(MAX_AT_ONCE);

pub fn place() -> Result<SemaphorePermit<'static>> {
    let busy = format!("{MAX_AT_ONCE} exports are running already. Try again when one has finished.");
    PLACES.try_acquire().map_err(|_| Error::Status(StatusCode::TOO_MANY_REQUESTS, busy))
}

pub async fn download(
    viewer: &Viewer,
    permission: Permission,
    export: Export,
    selection: Selection,
    as_of: Option<Date>,
) -> Result<Response> {
    let place = place()?;
    let job = Job::begin(viewer.store(), &viewer.app.key, viewer.actor(permission), export, selection, as_of).await?;
    let headers = [
        (header::CONTENT_TYPE, job.media_type().to_owned()),
        (header::CONTENT_DISPOSITION, format!("attachment; filename=\"{}\"", job.file_name())),
        (header::CACHE_CONTROL, "no-store".into()),
    ];
    let (sender, chunks) = mpsc::channel(2);
    let writing = tokio::spawn(async move {
        // It waits without a thread, since the allocator keeps freed memory for each thread that had it.
        let room = job.wait_for_room().await;
        let write = move || {
            let mut pipe = Pipe { sender, chunk: Vec::new(), stalled: false };
            let outcome = room.and_then(|_room| job.write(&mut pipe));
            if outcome.is_err() && job.is_text() {
                pipe.chunk.extend(BROKEN.as_bytes());
            }
            outcome.and(pipe.flush().map_err(Into::into))
        };
        blocking::run(place, write).await
    });
    Ok((headers, Body::from_stream(stream::try_unfold((chunks, writing), next_chunk))).into_response())
}

type Flow = (mpsc::Receiver<Vec<u8>>, JoinHandle<anyhow::Result<()>>);

/// The body ends well only on the writer's word.
async fn next_chunk((mut chunks, writing): Flow) -> anyhow::Result<Option<(Vec<u8>, Flow)>> {
    if let Some(chunk) = chunks.recv().await {
        return Ok(Some((chunk, (chunks, writing))));
    }
    // Lets the server send what it has, before an error makes it drop the connection.
    tokio::task::yield_now().await;
    let outcome = writing.await.unwrap_or_else(|panic| Err(panic.into()));
    outcome.map(|()| None).inspect_err(|cause| tracing::error!(cause = format!("{cause:#}"), "an export broke off"))
}

struct Pipe {
    sender: mpsc::Sender<Vec<u8>>,
    chunk: Vec<u8>,
    stalled: bool,
}

impl Write for Pipe {
    fn write(&mut self, bytes: &[u8]) -> io::Result<usize> {
        if self.chunk.len() >= CHUNK {
            self.flush()?;
        }
        self.chunk.extend_from_slice(bytes);
        Ok(bytes.len())
    }

    /// Fails once the reader has gone, even with nothing to send.
    fn flush(&mut self) -> io::Result<()> {
        if !self.chunk.is_empty() && !self.stalled {
            let chunk = std::mem::replace(&mut self.chunk, Vec::with_capacity(2 * CHUNK));
            self.stalled = Handle::current().block_on(self.sender.send_timeout(chunk, STALL)).is_err();
        }
        if self.stalled || self.sender.is_closed() {
            Err(io::Error::other("the reader stopped reading"))
        } else {
            Ok(())
        }
    }
}
