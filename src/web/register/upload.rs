//! An uploaded register, read as its form says. The pages for matching and for the preview both start here.

use std::{str::FromStr, sync::Arc};

use uuid::Uuid;

use super::frame::{START, page};
use crate::{
    import::register::{Column, ColumnAmbiguity, ImportMapping, RawRegister, Register, Target},
    store::imports::registers,
    web::{
        Form, Page, Result, Viewer,
        usage::file::{self, ImportErrorPage, given},
    },
};

pub struct ParsedUpload {
    pub id: Uuid,
    pub name: String,
    pub register: Arc<Register>,
    pub header_line: u32,
    /// Whether the match is that of the last import with these headings.
    pub is_remembered: bool,
}

pub enum Parsed {
    Register(ParsedUpload),
    /// Asks a question about the file, or says why it cannot be read.
    Stopped(Box<Page>),
}

/// The name of the input that holds a column's field.
pub fn column_input(column: usize) -> String {
    format!("column.{column}")
}

pub async fn parse(viewer: &Viewer, id: Uuid, form: &mut Form) -> Result<Parsed> {
    let layout = file::layout(form);
    let mut told =
        ImportMapping { date_order: layout.date_order, decimal_mark: layout.decimal_mark, ..ImportMapping::default() };
    told.repeated_total = given(form, "repeated-total", FromStr::from_str);
    told.makes_titles = form.has(&column_input(0)).then(|| form.has("make-titles"));
    let (name, raw) = file::read(viewer, id, move |file| RawRegister::read(file, &layout)).await?;
    let cause = match raw {
        Ok(raw) => {
            for (at, heading) in raw.headings().into_iter().enumerate() {
                if form.has(&column_input(at)) {
                    told.matches.insert(heading, given(form, &column_input(at), Target::from_str));
                }
            }
            let remembered = registers::mapping(viewer.store(), &raw.signature()).await?;
            let is_remembered = remembered.is_some() && told.matches.is_empty();
            let header_line = raw.header_line;
            let told = told.over(remembered.unwrap_or_default());
            match file::run_blocking(move || raw.register(&told).map(Arc::new)).await? {
                Ok(register) => {
                    return Ok(Parsed::Register(ParsedUpload { id, name, register, header_line, is_remembered }));
                }
                Err(cause) => cause,
            }
        }
        Err(cause) => cause,
    };
    let error_page = ImportErrorPage { name: &name, form, cause: &cause, start: START, upload: id };
    Ok(Parsed::Stopped(Box::new(page(viewer, "Import a register", &error_page))))
}

/// In words for a page, without the flag that settles it.
pub fn doubt_about(column: &Column) -> Option<&str> {
    Some(match column.doubt.as_ref()? {
        ColumnAmbiguity::Meaning(text) => text,
        ColumnAmbiguity::Amount(question) | ColumnAmbiguity::Spelling(question) => &question.text,
    })
}
