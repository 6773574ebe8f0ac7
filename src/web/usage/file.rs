//! What the pages for usage files and for registers share: taking a file, reading it, and asking about it.

use std::{
    fs::File,
    io::{self, Seek},
    str::FromStr,
};

use askama::{Template, filters::HtmlSafe};
use axum::{
    extract::Request,
    http::{StatusCode, header},
    response::{IntoResponse, Redirect, Response},
};
use tokio::sync::{Semaphore, SemaphorePermit};
use uuid::Uuid;
use zip::{ZipWriter, result::ZipResult, write::SimpleFileOptions};

use crate::{
    audit::Hashing,
    domain::{
        evidence::{MAX_FILE_BYTES, Subject, format_size},
        number,
        record::Record,
    },
    import::{ImportReport, Layout, MAX_WORKBOOK_BYTES, Problem, Question, Unusable, read_encoding},
    store::{self, imports::uploads, spool::Upload},
    web::{
        Error, Form, Result, Viewer,
        input::{Control, Opt},
        upload::MultipartUpload,
    },
};

/// Reading takes a core, a temporary copy of the file, and up to some hundred megabytes.
static READING: Semaphore = Semaphore::const_new(2);
const PROBLEMS_SHOWN: usize = 500;
const ENCODINGS: [(&str, &str); 14] = [
    ("utf-8", "Unicode"),
    ("windows-1252", "Western European"),
    ("macintosh", "Western European, on a Mac"),
    ("windows-1250", "Central European"),
    ("windows-1257", "Baltic"),
    ("windows-1251", "Cyrillic"),
    ("windows-1253", "Greek"),
    ("windows-1254", "Turkish"),
    ("shift_jis", "Japanese"),
    ("gbk", "Simplified Chinese"),
    ("big5", "Traditional Chinese"),
    ("euc-kr", "Korean"),
    ("utf-16le", "Unicode"),
    ("utf-16be", "Unicode"),
];

/// Generous, so that a file just past the limit gets our own words and not a cut connection.
pub const fn request_limit(max_bytes: u64) -> usize {
    max_bytes as usize * 2
}

#[derive(Template)]
#[template(path = "usage/chooser.html")]
pub struct Chooser<'a> {
    pub form: &'a Form,
    pub address: String,
    pub label: &'static str,
    pub max_bytes: u64,
}

impl HtmlSafe for Chooser<'_> {}

impl Chooser<'_> {
    fn takes_several(&self) -> bool {
        takes_several(self.max_bytes)
    }
}

/// An export may be larger than any workbook, and come in parts. A register is one small file.
fn takes_several(max_bytes: u64) -> bool {
    max_bytes > MAX_WORKBOOK_BYTES
}

/// Keeps the file, and leads to its page below `address`.
pub async fn receive(viewer: &Viewer, request: Request, max_bytes: u64, address: &str) -> store::Result<Response> {
    // The script that shows progress would follow a redirect unseen, and have the file read twice.
    let by_script = request.headers().get("prefer").is_some_and(|wish| wish == "return=minimal");
    let sent = MultipartUpload::new(request).await?;
    let upload = match takes_several(max_bytes) {
        true => sent.files_as_one(max_bytes).await?,
        false => sent.first_file(max_bytes).await?,
    };
    let next = format!("{address}/{}", uploads::keep(viewer.store(), viewer.account.id, upload).await?);
    Ok(match by_script {
        true => (StatusCode::CREATED, [(header::LOCATION, next)]).into_response(),
        false => Redirect::to(&next).into_response(),
    })
}

/// Runs long work off the threads that serve pages.
pub async fn run_blocking<T: Send + 'static>(work: impl FnOnce() -> T + Send + 'static) -> Result<T> {
    in_turn(READING.acquire().await.ok(), work).await
}

/// The turn lasts as long as the work, even if whoever asked for it has gone.
async fn in_turn<T: Send + 'static>(
    turn: Option<SemaphorePermit<'static>>,
    work: impl FnOnce() -> T + Send + 'static,
) -> Result<T> {
    let done = tokio::task::spawn_blocking(move || (work(), drop(turn)).0).await;
    done.map_err(|error| Error::Internal(error.into()))
}

/// The file's name, and what `reader` makes of it.
pub async fn read<T: Send + 'static>(
    viewer: &Viewer,
    id: Uuid,
    reader: impl FnOnce(&mut File) -> T + Send + 'static,
) -> Result<(String, T)> {
    with_upload(viewer, id, move |name, mut file| (name, reader(&mut file))).await
}

/// As [`read`], for work that needs the name or keeps the file.
pub async fn with_upload<T: Send + 'static>(
    viewer: &Viewer,
    id: Uuid,
    work: impl FnOnce(String, File) -> T + Send + 'static,
) -> Result<T> {
    let turn = READING.acquire().await.ok();
    match uploads::open(viewer.store(), viewer.account.id, id).await {
        Ok((name, file)) => in_turn(turn, move || work(name, file)).await,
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
    let (name, file, sha256) = with_upload(viewer, id, prepare).await?.map_err(Error::NoRoom)?;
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

/// An input that may be empty. What cannot be read becomes an error.
pub fn given<T>(form: &mut Form, name: &str, read: impl Fn(&str) -> Result<T, String>) -> Option<T> {
    let typed = Some(form.text(name).trim()).filter(|typed| !typed.is_empty())?;
    read(typed).map_err(|message| form.add_error(name, message)).ok()
}

pub fn words(form: &Form, name: &str) -> Option<String> {
    Some(form.text(name).trim().to_owned()).filter(|typed| !typed.is_empty())
}

/// The inputs are named as the flags of the command line are.
pub fn layout(form: &mut Form) -> Layout {
    take_answer(form);
    Layout {
        sheet: words(form, "sheet"),
        header_line: given(form, "header-line", |line| line.parse().map_err(|_| "Give the number of a line".into())),
        encoding: given(form, "encoding", read_encoding),
        date_order: given(form, "date-order", FromStr::from_str),
        decimal_mark: given(form, "decimal-mark", FromStr::from_str),
    }
}

/// The choice of encodings, if the file is not plain UTF-8 or a person has chosen one.
pub fn encodings(form: &Form, report: &ImportReport) -> Option<Vec<Opt>> {
    let is_in_question = report.encoding_note().is_some() || !form.text("encoding").is_empty();
    is_in_question.then(|| encoding_options(form, report.encoding))
}

fn encoding_options(form: &Form, used: Option<&str>) -> Vec<Opt> {
    let chosen = form.text("encoding");
    let guess = match used {
        Some(name) if chosen.is_empty() => format!("As detected ({name})"),
        _ => "As detected".into(),
    };
    let mut options = vec![Opt::new("", guess)];
    options.extend(ENCODINGS.iter().map(|(name, script)| Opt::new(name, format!("{script} ({name})"))));
    if !chosen.is_empty() && ENCODINGS.iter().all(|(name, _)| *name != chosen) {
        options.push(Opt::new(chosen, chosen));
    }
    options
}

/// Answers that were given on an earlier page, to be sent on with the next form.
#[derive(Template, Clone, Default)]
#[template(
    ext = "html",
    source = r#"{% for (name, value) in values %}<input type="hidden" name="{{ name }}" value="{{ value }}">{% endfor %}"#
)]
pub struct HiddenInputs {
    values: Vec<(String, String)>,
}

impl HtmlSafe for HiddenInputs {}

impl HiddenInputs {
    pub fn of(form: &Form, wanted: impl Fn(&str) -> bool) -> Self {
        Self {
            values: form
                .kept()
                .filter(|(name, _)| wanted(name))
                .map(|(name, value)| (name.into(), value.into()))
                .collect(),
        }
    }

    pub fn with(mut self, name: &str, value: impl ToString) -> Self {
        self.values.retain(|(ours, _)| ours != name);
        self.values.push((name.into(), value.to_string()));
        self
    }

    pub fn query(&self) -> String {
        url::form_urlencoded::Serializer::new(String::new()).extend_pairs(&self.values).finish()
    }
}

pub fn answers(question: &Question) -> Control {
    Control::Options("radio", question.answers.iter().map(|it| Opt::new(as_query(&it.settings), &it.label)).collect())
}

fn as_query(settings: &[(&str, String)]) -> String {
    url::form_urlencoded::Serializer::new(String::new()).extend_pairs(settings).finish()
}

/// Turns the answer to a question into the settings that it stands for. A number that was typed comes first.
fn take_answer(form: &mut Form) {
    let number = form.text("number").trim().to_owned();
    let settings = form.text(if number.is_empty() { "answer" } else { "number-for" }).to_owned();
    ["answer", "number", "number-for"].into_iter().for_each(|name| form.clear(name));
    for (flag, value) in url::form_urlencoded::parse(settings.as_bytes()) {
        match &*flag {
            "times-column" | "ignore-column" => form.add(&flag, value),
            _ => form.set(&flag, format!("{value}{number}")),
        }
    }
}

/// A file that could not be read, or not without an answer.
#[derive(Template)]
#[template(path = "usage/error.html")]
pub struct ImportErrorPage<'a> {
    pub name: &'a str,
    pub form: &'a Form,
    pub cause: &'a Unusable,
    /// Where a file is chosen, and below it where this one is read.
    pub start: &'a str,
    pub upload: Uuid,
}

impl HtmlSafe for ImportErrorPage<'_> {}

impl ImportErrorPage<'_> {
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

/// What became of each row.
#[derive(Template)]
#[template(path = "usage/report.html")]
pub struct ImportReportView<'a> {
    pub report: &'a ImportReport,
    pub problems: &'a [Problem],
}

impl HtmlSafe for ImportReportView<'_> {}

fn rows(count: usize) -> String {
    number::format_number(count.into())
}
