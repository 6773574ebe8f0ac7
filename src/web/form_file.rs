//! A form that brings one file beside its inputs, such as a confirmation with its proof.

use std::{
    sync::{Arc, Mutex},
    time::Duration,
};

use axum::{
    body::Body,
    extract::{DefaultBodyLimit, FromRequest, FromRequestParts, Multipart, Request},
    http::{header, request::Parts},
};
use tokio::time::timeout;

use super::{Error, Form, Result, upload::MultipartUpload};
use crate::{
    domain::{evidence::format_size, text::quoted},
    store::{self, spool::Upload},
};

/// The input that holds the file's name, as it does in a form that is sent again without the file.
const FILE: &str = "file";
const MAX_INPUTS: usize = 20;
const STRANGERS_WAIT: Duration = Duration::from_secs(5);

/// Extracts the file that came with the form, if one did.
#[derive(Clone, Default)]
pub struct FormFile(Arc<Mutex<Option<Upload>>>);

impl<S: Sync> FromRequestParts<S> for FormFile {
    type Rejection = Error;

    async fn from_request_parts(parts: &mut Parts, _: &S) -> Result<Self> {
        Ok(parts.extensions.remove().unwrap_or_default())
    }
}

impl FormFile {
    /// The file, or an error in the form if one was chosen and has not come.
    pub fn take(self, form: &mut Form) -> Option<Upload> {
        let upload = self.0.lock().ok().and_then(|mut file| file.take());
        if upload.is_none() && form.is_valid() && !form.text(FILE).is_empty() {
            form.add_error(FILE, format!("Choose {} again. It did not come with the form", quoted(form.text(FILE))));
        }
        upload
    }
}

pub fn is_multipart(parts: &Parts) -> bool {
    parts.headers.get(header::CONTENT_TYPE).is_some_and(|kind| kind.as_bytes().starts_with(b"multipart/form-data"))
}

/// A file that cannot be taken becomes an error of the form.
pub async fn read(parts: &Parts, body: Body, max_bytes: u64) -> Result<(Form, FormFile)> {
    let mut request = Request::from_parts(parts.clone(), body);
    // Leaves room to read a larger file to its end, so that the browser shows the refusal.
    DefaultBodyLimit::max(4 * max_bytes as usize).apply(&mut request);
    let mut request = MultipartUpload::new(request).await?;
    let mut form = Form::posted(&parts.uri, b"")?;
    let outcome = read_inputs(&mut request, &mut form, max_bytes).await;
    if outcome.is_err() {
        request.drain().await;
    }
    let upload = form.take_errors(outcome)?.flatten();
    Ok((form, FormFile(Arc::new(Mutex::new(upload)))))
}

async fn read_inputs(request: &mut MultipartUpload, form: &mut Form, max_bytes: u64) -> store::Result<Option<Upload>> {
    let too_large = || format!("Choose a file of at most {}", format_size(max_bytes));
    let mut upload = None;
    for _ in 0..MAX_INPUTS {
        let Some(field) = request.next().await? else { break };
        let name = field.name().to_owned();
        match field.file_name().map(String::from) {
            None => form.add(&name, field.text_of(&name).await?),
            Some(file_name) if upload.is_none() => {
                form.set(FILE, file_name);
                upload = field.file(max_bytes, too_large).await?;
            }
            Some(_) => form.add_error(FILE, "Attach one file at a time"),
        }
    }
    Ok(upload)
}

/// For a sender who is not let in: what they typed ahead of the file, to give it back to them.
pub async fn read_typed(parts: &Parts, body: Body) -> Result<Form> {
    let mut form = Form::posted(&parts.uri, b"")?;
    let mut request = Request::from_parts(parts.clone(), body);
    DefaultBodyLimit::max(1 << 20).apply(&mut request);
    let reading = async {
        let mut inputs = Multipart::from_request(request, &()).await.ok()?;
        for _ in 0..MAX_INPUTS {
            let field = inputs.next_field().await.ok()??;
            if let Some(file_name) = field.file_name() {
                form.set(FILE, file_name);
                break;
            }
            let name = field.name()?.to_owned();
            form.add(&name, field.text().await.ok()?);
        }
        Some(())
    };
    let _ = timeout(STRANGERS_WAIT, reading).await;
    Ok(form)
}
