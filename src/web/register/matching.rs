//! The page that says which column goes to which field.

use askama::Template;

use super::upload::{ParsedUpload, column_input, doubt_about, framed};
use crate::{
    domain::text::shortened,
    import::{
        DateOrder, DecimalMark,
        register::{Column, ColumnAmbiguity, Register, RepeatedTotal, Target},
    },
    web::{
        Form, Page, Viewer,
        input::Opt,
        upload::{HiddenInputs, encodings},
    },
};

#[derive(Template)]
#[template(path = "register/matching.html")]
struct Matching<'a> {
    upload: &'a ParsedUpload,
    form: &'a Form,
    groups: Vec<&'a [Target]>,
}

impl Matching<'_> {
    fn settled(&self, names: &[&str]) -> HiddenInputs {
        HiddenInputs::of(self.form, |name| names.contains(&name))
    }

    /// None unless the file was read as something other than UTF-8, or may have been.
    fn encodings(&self) -> Option<Vec<Opt>> {
        encodings(self.form, &self.upload.register.report)
    }

    fn lacks_titles(&self) -> bool {
        self.form.has("make-titles") || self.upload.register.rows.iter().any(|row| row.content.get("title").is_none())
    }

    /// A question is shown while a column needs it, and once it has an answer.
    fn asks(&self, flag: &str) -> bool {
        let needs = |column: &Column| match &column.doubt {
            Some(ColumnAmbiguity::Spelling(question)) => question.is_settled_by(flag),
            _ => false,
        };
        self.form.has(flag) || self.upload.register.columns.iter().any(needs)
    }
}

/// A person who has sent two columns to one field must choose between them before going on.
pub fn report_clashes(register: &Register, form: &mut Form) {
    for (at, column) in register.columns.iter().enumerate() {
        if let (Some(ColumnAmbiguity::Meaning(clash)), true) = (&column.doubt, form.has(&column_input(at))) {
            form.add_error(&column_input(at), clash.trim_end_matches('.'));
        }
    }
}

pub fn page(viewer: &Viewer, upload: &ParsedUpload, mut form: Form) -> Page {
    let mapping = upload.register.mapping().unwrap_or_default();
    for (at, column) in upload.register.columns.iter().enumerate() {
        if let (Some(Some(target)), false) = (mapping.matches.get(&column.heading), form.has(&column_input(at))) {
            form.set(&column_input(at), target);
        }
    }
    if let Some(order) = mapping.date_order {
        form.set("date-order", order.key());
    }
    if let Some(mark) = mapping.decimal_mark {
        form.set("decimal-mark", mark.key());
    }
    if let Some(repeated) = mapping.repeated_total {
        form.set("repeated-total", repeated.key());
    }
    if mapping.makes_titles == Some(true) {
        form.set("make-titles", true);
    }
    let targets: Vec<_> = Target::all().collect();
    let groups = targets.chunk_by(|one, next| one.group() == next.group()).collect();
    framed(viewer, "Match the columns", &Matching { upload, form: &form, groups }).with_form(&form)
}
