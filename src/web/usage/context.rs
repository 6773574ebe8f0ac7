//! The row that a usage file is for, and what was found in the file.

use askama::Template;

use crate::{
    domain::{
        cost::words::hours,
        evaluation::{Id, Row},
        field::{Part, Section},
        record::{Number, Record},
    },
    import::usage::{Filter, SACCT_COMMAND, Usage},
    paths::usage_link,
    web::{
        Error, Form, Page, Result, Viewer,
        upload::{Chooser, Flow},
    },
};

pub struct RowContext {
    pub record: Record,
    pub position: usize,
}

impl RowContext {
    pub async fn find(viewer: &Viewer, number: Number, row: &Id) -> Result<Self> {
        let record = viewer.record(number).await?;
        let position = record.content.rows.iter().position(|ours| ours.id == *row).ok_or(Error::NotFound)?;
        if !record.row_has_begun(row, &viewer.context()) {
            record.require_editable()?;
        }
        Ok(Self { record, position })
    }

    pub fn row(&self) -> &Row {
        &self.record.content.rows[self.position]
    }

    pub fn hours(&self) -> Part {
        Part::Section(self.row().id.clone(), Section::Hours)
    }
}

#[derive(Template)]
#[template(path = "usage/start.html")]
struct Start<'a> {
    chooser: Chooser<'a>,
}

impl Flow for RowContext {
    const MAX_BYTES: u64 = 500 << 20;
    const HAS_PARTS: bool = true;

    fn address(&self) -> String {
        usage_link(&self.record.number, &self.row().id)
    }

    fn page(&self, viewer: &Viewer, body: &impl Template) -> Page {
        let row =
            if self.record.content.rows.len() > 1 { format!("Row {} · ", self.position + 1) } else { String::new() };
        viewer.step_page(&self.record, &format!("{row}Hours from a usage file"), body)
    }

    async fn start_page(&self, viewer: &Viewer, form: &Form) -> Result<Page> {
        Ok(self.page(viewer, &Start { chooser: self.chooser("Usage file", form) }).with_form(form))
    }
}

/// What the forms that confirm are filled from.
pub struct Found<'a> {
    pub place: &'a RowContext,
    pub name: &'a str,
    pub usage: &'a Usage,
    pub filter: &'a Filter,
}

impl Found<'_> {
    /// `jobs.txt (job 12): 1,520 GPU-hours`.
    pub fn source(&self) -> String {
        let part = Some(self.filter.describe()).filter(|part| !part.is_empty());
        let part = part.map_or(String::new(), |part| format!(" ({part})"));
        format!("{}{part}: {} GPU-hours", self.name, hours(self.usage.gpu_hours()))
    }
}
