//! The page that shows what an import would do, and asks about changed and doubtful rows.

use std::sync::Arc;

use askama::Template;

use super::upload::{ParsedUpload, doubt_about, format_count, framed};
use crate::{
    domain::{calendar::format_date, evaluation::Evaluation, field::Kind, number, record::shown_title, text::count},
    import::register::{
        Column, RegisterRow, Signing,
        plan::{self, Answers, Doubt, ItemProgress, Outcome, RowAnswer, Update, answer_name},
    },
    importer,
    paths::Tab,
    spreadsheet::imported::ImportedRow,
    web::{
        Form, Page, Result, Viewer,
        changes::Changes,
        upload::{HiddenInputs, ImportReportView, kept},
    },
};

const DRAFTS_SHOWN: usize = 10;
const CHANGES_SHOWN: usize = 200;
const DOUBTS_SHOWN: usize = 50;
const GONE_SHOWN: usize = 50;
const KEEP_APART: &str = "apart";
const SKIP: &str = "skip";
/// The input that answers for the doubtful rows past those that are shown.
const OTHERS: &str = "others";
const SIGNED_ON: &str = "signed_on";
const SIGNED_LINES: &str = "signed_lines";

#[derive(Template)]
#[template(path = "register/preview.html")]
struct Preview<'a> {
    upload: &'a ParsedUpload,
    form: &'a Form,
    carried: HiddenInputs,
    new: Vec<&'a RegisterRow>,
    unchanged: usize,
    changed: Vec<(u32, &'a Update)>,
    held: Vec<(u32, &'a Update)>,
    doubtful: Vec<(&'a RegisterRow, &'a [(Update, Doubt)])>,
    gone: Vec<&'a ImportedRow>,
    items: [ItemProgress; 4],
}

/// The value of the answer that links a row to a record. It names the version that was shown, so that a draft which
/// has changed since is left alone.
fn link(update: &Update) -> String {
    format!("{}.{}", update.record, update.version)
}

fn line_of(input: &str) -> Option<u32> {
    input.strip_prefix("line.")?.parse().ok()
}

fn signing(form: &mut Form) -> Option<Signing> {
    let lines = form.text(SIGNED_LINES).parse().map_err(|message: String| form.add_error(SIGNED_LINES, message));
    let on = match form.text(SIGNED_LINES).trim() {
        "" => form.read(SIGNED_ON, Kind::Date),
        _ => form.require(SIGNED_ON, Kind::Date, "Give the day on which these lines were signed"),
    };
    Some(Signing { on: on?, lines: lines.ok()? })
}

pub fn answers(form: &mut Form) -> Answers {
    let signing = signing(form);
    let answer = |value: &str| match value {
        KEEP_APART => Some(RowAnswer::KeepApart),
        SKIP => Some(RowAnswer::Skip),
        _ => {
            let (record, version) = value.split_once('.')?;
            Some(RowAnswer::Link(record.parse().ok()?, Some(version.parse().ok()?)))
        }
    };
    Answers {
        by_line: form.kept().filter_map(|(name, value)| Some((line_of(name)?, answer(value)?))).collect(),
        apply_changes: false,
        has_no_secret: form.has(importer::NO_SECRET),
        keep_apart: form.text(OTHERS) == KEEP_APART,
        signing,
    }
}

pub async fn page(viewer: &Viewer, upload: &ParsedUpload, form: &Form) -> Result<Page> {
    let plan = importer::preview(viewer.store(), &upload.register).await?;
    let register = Arc::clone(&upload.register);
    let today = viewer.today();
    let (plan, items) = kept::run_blocking(move || {
        let new = register.rows.iter().zip(&plan.outcomes).filter(|(_, outcome)| matches!(outcome, Outcome::New));
        let items = plan::progress(new.map(|(row, _)| &row.draft), today);
        (plan, items)
    })
    .await;

    let register = &upload.register;
    let missing = plan.missing(register, &plan.actions(register, &Answers::default()).unwrap_or_default());
    let mut body = Preview {
        upload,
        form,
        carried: HiddenInputs::of(form, |name| {
            line_of(name).is_none() && ![OTHERS, SIGNED_ON, SIGNED_LINES].contains(&name)
        }),
        new: Vec::new(),
        unchanged: 0,
        changed: Vec::new(),
        held: Vec::new(),
        doubtful: Vec::new(),
        gone: missing.into_iter().filter(|row| !row.is_gone).collect(),
        items,
    };
    for (row, outcome) in register.rows.iter().zip(&plan.outcomes) {
        match outcome {
            Outcome::New => body.new.push(row),
            Outcome::Unchanged(_) => body.unchanged += 1,
            Outcome::Changed(update) if update.held().is_some() => body.held.push((row.line, update)),
            Outcome::Changed(update) => body.changed.push((row.line, update)),
            Outcome::Doubtful(candidates) => body.doubtful.push((row, candidates)),
        }
    }
    Ok(framed(viewer, "Check the import", &body).with_form(form))
}

impl Preview<'_> {
    fn unmatched(&self) -> Vec<&Column> {
        self.upload.register.columns.iter().filter(|column| column.read_as().is_none()).collect()
    }

    /// Leaves out the problems of whole columns, which the list of unmatched columns gives.
    fn row_report(&self) -> ImportReportView<'_> {
        let report = &self.upload.register.report;
        let of_columns = report.problems.partition_point(|problem| problem.line <= self.upload.header_line);
        ImportReportView { report, problems: &report.problems[of_columns..] }
    }

    /// What the person chose before the form came back with an error, else the usual answer.
    fn is_chosen(&self, name: &str, value: &str, is_usual: bool) -> bool {
        if self.form.has(name) { self.form.text(name) == value } else { is_usual }
    }
}

/// The provider, the first day, the last day and the amount.
fn outline(draft: &Evaluation) -> [String; 4] {
    let row = draft.rows.first();
    let (first, last) = draft.window();
    let quote = row.and_then(|row| row.quotes.first());
    let amount = quote.and_then(|quote| {
        quote.total().map(|total| total.to_string()).or(quote.amount.map(|amount| number::format_rounded(amount, 2)))
    });
    [row.map(|row| row.provider().into()), first.map(format_date), last.map(format_date), amount]
        .map(Option::unwrap_or_default)
}

fn title_of(row: &ImportedRow) -> &str {
    shown_title(row.latest().get("title").and_then(|title| title.as_str()).unwrap_or_default())
}
