//! Requests about a large record take turns, on a thread of their own.
//!
//! Such a request takes tens of megabytes and up to seconds of a processor. It waits before anything is loaded, so
//! memory does not grow with the number of readers, and the threads that serve everyone else stay free.

use std::{
    panic::{AssertUnwindSafe, catch_unwind},
    sync::{LazyLock, mpsc},
    thread,
    time::Duration,
};

use anyhow::{Context, anyhow};
use axum::{
    extract::Request,
    http::{StatusCode, Uri},
    middleware::Next,
    response::Response,
};
use tokio::{
    runtime::Handle,
    sync::{Semaphore, oneshot},
    time::timeout,
};
use tracing::Instrument;

use super::{App, Error, Result, Viewer};
use crate::{paths::record_named_in, store::records};

/// A sender who stalls must not keep the others waiting for good.
const LONGEST_TURN: Duration = Duration::from_secs(60);

static TURN: Semaphore = Semaphore::const_new(1);

/// Always the same one. The allocator keeps freed memory for the thread that had it, so each further one would add its own.
static THREAD: LazyLock<mpsc::Sender<Box<dyn FnOnce() + Send>>> = LazyLock::new(|| {
    let (sender, jobs) = mpsc::channel();
    thread::spawn(move || {
        for job in jobs {
            let _ = catch_unwind(AssertUnwindSafe(job));
        }
    });
    sender
});

async fn names_a_large_one(app: &App, address: &Uri) -> Result<bool> {
    let name = record_named_in(address.path());
    match (name.parse().ok(), name.parse().ok()) {
        (None, None) => Ok(false),
        (number, id) => Ok(records::is_large(&app.store, number, id).await?),
    }
}

/// Runs the handler, in its turn if the address names a large record.
pub async fn run(app: &App, request: Request, next: Next) -> Result<Response> {
    let is_small = request.extensions().get().is_some_and(Viewer::has_opened_a_record);
    if is_small || !names_a_large_one(app, request.uri()).await? {
        return Ok(next.run(request).await);
    }

    let turn = TURN.acquire().await.map_err(anyhow::Error::from)?;
    let work = timeout(LONGEST_TURN, next.run(request)).in_current_span();
    let runtime = Handle::current();
    let (answer, answered) = oneshot::channel();
    let job = move || {
        let _turn = turn;
        let _ = answer.send(runtime.block_on(work));
    };
    THREAD.send(Box::new(job)).map_err(|_| anyhow!("the thread for large records has ended"))?;
    let too_long = |_| Error::Status(StatusCode::SERVICE_UNAVAILABLE, "This took too long. Try again.".into());
    answered.await.context("the handler panicked")?.map_err(too_long)
}
