//! An uploaded register, read as its form says. The pages for matching and for the preview both start here.

use std::{str::FromStr, sync::Arc};

use askama::Template;
use uuid::Uuid;

use crate::{
    domain::{calendar::Zone, number::format_number},
    import::register::{
        Column, ColumnAmbiguity, ImportMapping, MAX_BYTES, MAX_ROWS, Matches, RawRegister, Register, Target,
    },
    store::imports::registers::{self, RegisterSummary},
    web::{
        Form, Page, Result, Viewer,
        upload::{Chooser, Flow, Stop, kept},
    },
};

pub const START: &str = "/register";

pub struct ParsedUpload {
    pub id: Uuid,
    pub name: String,
    pub register: Arc<Register>,
    pub header_line: u32,
    /// Whether the match is that of the last import with these headings.
    pub is_remembered: bool,
}

pub struct Registers;

/// What every page of an import has around it.
#[derive(Template)]
#[template(path = "register/frame.html")]
struct Frame<'a, T: Template> {
    title: &'a str,
    body: &'a T,
}

pub fn framed(viewer: &Viewer, title: &str, body: &impl Template) -> Page {
    viewer.page(title, &Frame { title, body }).under("/evaluations")
}

pub fn format_count(count: usize) -> String {
    format_number(count.into())
}

#[derive(Template)]
#[template(path = "register/start.html")]
struct Start<'a> {
    chooser: Chooser<'a>,
    registers: Vec<RegisterSummary>,
    zone: Zone,
    max_rows: String,
}

impl Flow for Registers {
    const MAX_BYTES: u64 = MAX_BYTES;

    fn address(&self) -> String {
        START.into()
    }

    fn page(&self, viewer: &Viewer, body: &impl Template) -> Page {
        framed(viewer, "Import a register", body)
    }

    async fn start_page(&self, viewer: &Viewer, form: &Form) -> Result<Page> {
        let registers = registers::list(viewer.store()).await?;
        let (zone, max_rows) = (viewer.organisation.time_zone, format_count(MAX_ROWS));
        Ok(self
            .page(viewer, &Start { chooser: self.chooser("Register", form), registers, zone, max_rows })
            .with_form(form))
    }
}

/// The name of the input that holds a column's field.
pub fn column_input(column: usize) -> String {
    format!("column.{column}")
}

pub async fn parse(viewer: &Viewer, id: Uuid, form: &mut Form) -> Result<ParsedUpload, Stop> {
    let reader_for = |_: &mut Form, layout| move |_: &str, mut file| RawRegister::read(&mut file, &layout);
    let (name, raw) = Registers.read(viewer, id, form, reader_for).await?;
    let mut told = ImportMapping {
        matches: Matches::new(),
        date_order: form.read_with("date-order", FromStr::from_str),
        decimal_mark: form.read_with("decimal-mark", FromStr::from_str),
        repeated_total: form.read_with("repeated-total", FromStr::from_str),
        makes_titles: form.has(&column_input(0)).then(|| form.has("make-titles")),
    };
    for (at, heading) in raw.headings().into_iter().enumerate() {
        if form.has(&column_input(at)) {
            told.matches.insert(heading, form.read_with(&column_input(at), Target::from_str));
        }
    }
    let remembered = registers::mapping(viewer.store(), &raw.signature()).await?;
    let is_remembered = remembered.is_some() && told.matches.is_empty();
    let header_line = raw.header_line;
    let told = told.over(remembered.unwrap_or_default());
    let register = kept::run_blocking(move || raw.register(&told).map(Arc::new)).await;
    let register = register.map_err(|cause| Registers.ask(viewer, id, &name, form, &cause))?;
    Ok(ParsedUpload { id, name, register, header_line, is_remembered })
}

/// In words for a page, without the flag that settles it.
pub fn doubt_about(column: &Column) -> Option<&str> {
    Some(match column.doubt.as_ref()? {
        ColumnAmbiguity::Meaning(text) => text,
        ColumnAmbiguity::Amount(question) | ColumnAmbiguity::Spelling(question) => &question.text,
    })
}
