//! Reading the body of a form. Few large ones are read at once, so memory does not grow with their number.

use std::time::Duration;

use axum::{body::Body, http::StatusCode};
use futures_util::TryStreamExt;
use tokio::{
    sync::{Semaphore, SemaphorePermit},
    time::timeout,
};

use super::{Error, Result, limits::MAX_BODY_BYTES};

const USUAL_BYTES: usize = 64 << 10;

/// Where large forms wait, with the rest of their bytes unread.
struct Queue {
    permits: Semaphore,
    /// A sender who is silent for longer loses their permit.
    max_pause: Duration,
}

static SIGNED_IN: Queue = Queue { permits: Semaphore::const_new(8), max_pause: Duration::from_secs(30) };
/// Anyone can post a form and fall silent. With a queue of their own, they cannot hold up those who are signed in.
static STRANGERS: Queue = Queue { permits: Semaphore::const_new(4), max_pause: Duration::from_secs(5) };

/// A large form comes with a permit, to be held for as long as the form is. Only for those is `is_signed_in` awaited.
pub async fn read(
    body: Body,
    is_signed_in: impl Future<Output = bool>,
) -> Result<(Vec<u8>, Option<SemaphorePermit<'static>>)> {
    let mut chunks = body.into_data_stream();
    let mut bytes = Vec::new();
    while bytes.len() <= USUAL_BYTES {
        match chunks.try_next().await.map_err(incomplete)? {
            Some(chunk) => bytes.extend_from_slice(&chunk),
            None => return Ok((bytes, None)),
        }
    }

    let queue = if is_signed_in.await { &SIGNED_IN } else { &STRANGERS };
    let permit = queue.permits.acquire().await.ok();
    while bytes.len() <= MAX_BODY_BYTES {
        match timeout(queue.max_pause, chunks.try_next()).await.map_err(incomplete)?.map_err(incomplete)? {
            Some(chunk) => bytes.extend_from_slice(&chunk),
            None => return Ok((bytes, permit)),
        }
    }
    let sentence = format!("A form holds at most {} MB. Go back and shorten it.", MAX_BODY_BYTES >> 20);
    Err(Error::Status(StatusCode::PAYLOAD_TOO_LARGE, sentence))
}

/// The body of a program, which has shown its token by now.
pub async fn read_json(body: Body) -> Result<Vec<u8>> {
    let mut chunks = body.into_data_stream();
    let mut bytes = Vec::new();
    let broken_off = |_| Error::Status(StatusCode::BAD_REQUEST, "The body did not arrive whole. Send it again.".into());
    while let Some(chunk) = chunks.try_next().await.map_err(broken_off)? {
        bytes.extend_from_slice(&chunk);
        if bytes.len() > MAX_BODY_BYTES {
            let sentence = format!("A body holds at most {} MB.", MAX_BODY_BYTES >> 20);
            return Err(Error::Status(StatusCode::PAYLOAD_TOO_LARGE, sentence));
        }
    }
    Ok(bytes)
}

fn incomplete(_: impl std::error::Error) -> Error {
    Error::Status(StatusCode::BAD_REQUEST, "The form did not arrive whole. Send it again.".into())
}
