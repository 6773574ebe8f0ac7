//! The one way of a file through the pages: it is received and kept, read, asked about, and read again to confirm.

use std::fs::File;

use askama::{Template, filters::HtmlSafe};
use axum::{
    extract::Request,
    http::{StatusCode, header},
    response::{IntoResponse, Redirect, Response},
};
use uuid::Uuid;

use super::{
    answers::{self, HiddenInputs, as_query, encoding_options},
    kept,
    multipart::MultipartUpload,
};
use crate::{
    domain::evidence::format_size,
    import::{Layout, MAX_WORKBOOK_BYTES, Question, Unusable},
    store::{self, imports::uploads},
    web::{
        Error, Form, Page, Result, Viewer,
        input::{Control, Opt},
    },
};

/// One kind of file, such as a register.
pub trait Flow {
    const MAX_BYTES: u64;
    /// Generous, so that a file just past the limit gets our own words and not a cut connection.
    const REQUEST_LIMIT: usize = Self::MAX_BYTES as usize * 2;
    /// Several parts are kept as one archive.
    const MAX_PARTS: usize = 1;
    /// Whether the file itself stays, and not only what is read from it.
    const IS_KEPT: bool = false;

    /// Where a file is chosen. It is read below that, under its id.
    fn address(&self) -> String;

    /// Puts a question or a refusal into the frame of these pages.
    fn page(&self, viewer: &Viewer, body: &impl Template) -> Page;

    async fn start_page(&self, viewer: &Viewer, form: &Form) -> Result<Page>;

    fn chooser<'a>(&self, label: &'static str, form: &'a Form) -> Chooser<'a> {
        Chooser { form, address: self.address(), label, max_bytes: Self::MAX_BYTES, has_parts: Self::MAX_PARTS > 1 }
    }

    /// Keeps the file, and leads to the page that reads it.
    async fn receive(&self, viewer: &Viewer, request: Request) -> Result<Response> {
        // The script that shows progress would follow a redirect unseen, and have the file read twice.
        let is_by_script = request.headers().get("prefer").is_some_and(|wish| wish == "return=minimal");
        let mut form = Form::default();
        let Some(id) = form.take_errors(keep::<Self>(viewer, request).await)? else {
            return Ok(self.start_page(viewer, &form).await?.into_response());
        };
        let next = format!("{}/{id}", self.address());
        Ok(match is_by_script {
            true => (StatusCode::CREATED, [(header::LOCATION, next)]).into_response(),
            false => Redirect::to(&next).into_response(),
        })
    }

    /// The file's name and what the reader makes of it. `reader_for` builds the reader from what was said so far.
    async fn read<T, R>(
        &self,
        viewer: &Viewer,
        id: Uuid,
        form: &mut Form,
        reader_for: impl FnOnce(&mut Form, Layout) -> R,
    ) -> Result<(String, T), Stop>
    where
        T: Send + 'static,
        R: FnOnce(&str, File) -> Result<T, Unusable> + Send + 'static,
    {
        answers::take_answer(form);
        let layout = answers::layout(form);
        let reader = reader_for(form, layout);
        let (outcome, name) = kept::open(viewer, id, move |name, file| (reader(&name, file), name)).await?;
        let read = outcome.map_err(|cause| self.ask(viewer, id, &name, form, &cause))?;
        Ok((name, read))
    }

    /// Asks about the file, or says why it cannot be read.
    fn ask(&self, viewer: &Viewer, upload: Uuid, name: &str, form: &Form, cause: &Unusable) -> Stop {
        Stop::Page(Box::new(self.page(viewer, &Unread { name, form, cause, start: &self.address(), upload })))
    }
}

async fn keep<F: Flow + ?Sized>(viewer: &Viewer, request: Request) -> store::Result<Uuid> {
    let sent = MultipartUpload::new(request).await?;
    let sent = if F::IS_KEPT { sent } else { sent.only_read() };
    uploads::keep(viewer.store(), viewer.account.id, sent.file(F::MAX_BYTES, F::MAX_PARTS).await?).await
}

/// Why a handler did not get to the content of its file.
pub enum Stop {
    Page(Box<Page>),
    Error(Error),
}

impl<E: Into<Error>> From<E> for Stop {
    fn from(error: E) -> Self {
        Self::Error(error.into())
    }
}

impl IntoResponse for Stop {
    fn into_response(self) -> Response {
        match self {
            Self::Page(page) => page.into_response(),
            Self::Error(error) => error.into_response(),
        }
    }
}

#[derive(Template)]
#[template(path = "usage/chooser.html")]
pub struct Chooser<'a> {
    form: &'a Form,
    address: String,
    label: &'static str,
    max_bytes: u64,
    has_parts: bool,
}

impl HtmlSafe for Chooser<'_> {}

#[derive(Template)]
#[template(path = "usage/error.html")]
struct Unread<'a> {
    name: &'a str,
    form: &'a Form,
    cause: &'a Unusable,
    start: &'a str,
    upload: Uuid,
}

impl Unread<'_> {
    fn question(&self) -> Option<&Question> {
        if let Unusable::Ambiguous(question) = self.cause { Some(question) } else { None }
    }

    fn carried(&self, question: &Question) -> HiddenInputs {
        let carried = HiddenInputs::of(self.form, |name| self.form.error_at(name).is_none());
        match &question.number {
            Some(number) => carried.with("number-for", as_query(&[(number.flag, number.prefix.clone())])),
            None => carried,
        }
    }

    fn carried_but_layout(&self) -> HiddenInputs {
        HiddenInputs::of(self.form, |name| name != "header-line" && name != "encoding")
    }
}

fn choices(question: &Question) -> Control {
    Control::Options("radio", question.answers.iter().map(|it| Opt::new(as_query(&it.settings), &it.label)).collect())
}
