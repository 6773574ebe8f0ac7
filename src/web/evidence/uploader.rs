//! The form that attaches files.

use askama::{Template, filters::HtmlSafe};

use crate::{
    domain::{
        evidence::{MAX_FILE_BYTES, Subject, format_size},
        field::{Part, Section},
        record::{Number, Record},
        text::shortened,
    },
    web::{Form, input::Opt, subjects::Subjects},
};

#[derive(Template)]
#[template(path = "evidence/uploader.html")]
pub struct Uploader<'a> {
    number: Number,
    form: &'a Form,
    /// The one subject, or those to choose from.
    subjects: Vec<Opt>,
}

impl HtmlSafe for Uploader<'_> {}

impl<'a> Uploader<'a> {
    pub fn fixed(record: &Record, form: &'a Form, subject: &Subject) -> Self {
        Self { number: record.number, form, subjects: vec![Opt::new(subject, "")] }
    }

    pub(super) fn asking(record: &Record, form: &'a Form, offered: &Subjects<'_>) -> Self {
        let content = &record.content;
        let options = offered.parts().filter_map(|values| {
            let name = match &values.part {
                Part::Row(_) | Part::Section(_, Section::Demand) => return None,
                Part::OwnAnswer(_) if values.is_empty() => return None,
                Part::Answer(_) | Part::Note(_) if values.is_empty() && !content.needs_checklist() => return None,
                Part::Quote(row, id) => &content.row(row)?.quotes.iter().find(|quote| quote.id == *id)?.provider,
                Part::Claim(id) => &content.claims.iter().find(|claim| claim.id == *id)?.text,
                _ => "",
            };
            let name = if name.is_empty() { String::new() } else { format!(" ({})", shortened(name, 30)) };
            Some(Opt::new(&values.part, format!("{}{name}", values.title)))
        });
        let duties = record
            .state
            .rental
            .duties
            .iter()
            .filter(|duty| duty.dropped_on.is_none() && offered.offers_row(&duty.id.row));
        let duties = duties.map(|duty| Opt::new(Subject::Duty(duty.id.clone()), duty.label()));
        let subjects = [Opt::new("", "Choose")].into_iter().chain(options).chain(duties).collect();
        Self { number: record.number, form, subjects }
    }
}
