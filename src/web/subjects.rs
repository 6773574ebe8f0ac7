//! The parts that a comment or a file can be about. A large record offers those of one row at a time.

use askama::{Template, filters::HtmlSafe};

use super::{Form, input::Opt};
use crate::domain::{
    evaluation::{Evaluation, Id},
    field::{Part, PartValues},
};

/// With more rows and quotes than this together, one list of everything would be too long to use.
const MAX_AT_ONCE: usize = 40;

/// As a template, it is the form that picks the row, or nothing if every row is offered.
#[derive(Template)]
#[template(path = "evaluation/subjects.html")]
pub struct Subjects<'a> {
    content: &'a Evaluation,
    only_row: Option<&'a Id>,
}

impl HtmlSafe for Subjects<'_> {}

impl<'a> Subjects<'a> {
    /// `picked` is the part that the form holds already.
    pub fn new(content: &'a Evaluation, form: &Form, picked: Option<&Part>) -> Self {
        if content.rows.iter().map(|row| 1 + row.quotes.len()).sum::<usize>() <= MAX_AT_ONCE {
            return Self { content, only_row: None };
        }
        let asked = picked.and_then(Part::row).cloned().or_else(|| form.parse("row"));
        let row = asked.and_then(|id| content.row(&id)).or(content.rows.first());
        Self { content, only_row: row.map(|row| &row.id) }
    }

    pub fn offers_row(&self, row: &Id) -> bool {
        self.only_row.is_none_or(|only| only == row)
    }

    pub fn parts(&self) -> impl Iterator<Item = PartValues> {
        let is_offered = |part: &Part| part.row().is_none_or(|row| self.offers_row(row));
        self.content.located_parts().filter(move |located| is_offered(&located.part)).map(|located| located.values())
    }

    fn rows(&self) -> Vec<Opt> {
        self.content.rows.iter().zip(1..).map(|(row, number)| Opt::new(&row.id, format!("Row {number}"))).collect()
    }
}
