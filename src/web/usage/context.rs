//! The row that a usage file is for, and what was found in the file.

use askama::Template;
use uuid::Uuid;

use crate::{
    domain::{
        cost::words::hours,
        evaluation::{Id, Row},
        evidence::Subject,
        field::{Part, Section},
        record::{Command, Number, Record},
    },
    import::MAX_PARTS,
    import::usage::{Filter, SACCT_COMMAND, Usage},
    paths::usage_link,
    store::writer::Writer,
    web::{
        Error, Form, Page, Result, Viewer,
        upload::{Chooser, Flow, HiddenInputs, kept},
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

    /// Carries out a command and attaches the upload, both or neither. None if the form has errors.
    pub async fn change_and_attach(
        &self,
        viewer: &Viewer,
        command: Command,
        upload: Uuid,
        subject: Subject,
        form: &mut Form,
    ) -> Result<Option<Record>> {
        if !form.is_valid() {
            return Ok(None);
        }
        let file = kept::as_evidence(viewer, upload, &self.record, &subject).await?;
        let key = form.idempotency_key();
        let written = async {
            let mut writer = Writer::begin(viewer.store(), viewer.account.id).await?;
            let record = writer.change(self.record.number, command, key).await?.record;
            if let Some(file) = file {
                writer.attach(self.record.number, subject, file).await?;
            }
            writer.commit().await.map(|()| record)
        };
        form.take_errors(written.await)
    }
}

#[derive(Template)]
#[template(path = "usage/start.html")]
struct Start<'a> {
    chooser: Chooser<'a>,
}

impl Flow for RowContext {
    const MAX_BYTES: u64 = 500 << 20;
    const MAX_PARTS: usize = MAX_PARTS;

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
    /// Of the page that shows it.
    pub address: &'a str,
    /// What was said about the file.
    pub carried: HiddenInputs,
}

impl Found<'_> {
    /// `jobs.txt (job 12): 1,520 GPU-hours`.
    pub fn source(&self) -> String {
        let part = Some(self.filter.describe()).filter(|part| !part.is_empty());
        let part = part.map_or(String::new(), |part| format!(" ({part})"));
        format!("{}{part}: {} GPU-hours", self.name, hours(self.usage.gpu_hours()))
    }
}
