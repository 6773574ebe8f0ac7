//! A whole rental on one page, with its verdict and amount beside it: a new evaluation, a copy, or one row.

use askama::Template;
use axum::{http::HeaderMap, response::Response};

use super::{
    next_steps::{next_steps, warnings},
    row_questions::add_row_cards,
};
use crate::{
    domain::{
        access::Permission::Write,
        amount::Amount,
        evaluation::{Evaluation, Id, Question, Row},
        field::{FieldRef, Part, Section},
        gate::Verdict,
        record::{Number, Record},
        rental::CopyKind,
    },
    paths::{Tab, edit_link, new_quote_link},
    web::{
        Error, Form, Page, Result, Routes, Viewer,
        editor::{EditPage, Editor, Layout, Prompt, Saved, View},
    },
};

/// A copy with more rows is confirmed row by row from here on.
const MAX_ROWS_ON_PAGE: usize = 4;
/// The value of `then` that saves, and opens the form of a first quote.
const QUOTE: &str = "quote";

pub fn routes() -> Routes {
    Routes::default().form("/evaluations/new", Write, show, create)
}

async fn show(viewer: Viewer, headers: HeaderMap, query: Form) -> Result<Response> {
    start(viewer, query.emptied()).await?.show_or_resume(&RowPage::New, &headers).await
}

async fn create(viewer: Viewer, form: Form) -> Result<Response> {
    start(viewer, form).await?.submit(&RowPage::New).await
}

async fn start(viewer: Viewer, form: Form) -> Result<Editor> {
    let (mut content, origin) = match source(&form) {
        Some(number) => {
            let (content, origin) = viewer.record(number).await?.copy_for(CopyKind::Similar)?;
            (content, Some(origin))
        }
        None => (Evaluation::default(), None),
    };
    if content.rows.is_empty() {
        content.rows.push(Row::default());
    }
    Ok(Editor::start(viewer, content, origin, form))
}

/// The record that a new evaluation starts from.
fn source(form: &Form) -> Option<Number> {
    form.query().parse("from")
}

pub enum RowPage {
    New,
    /// An unsaved id adds a row, which starts as a copy if the query names one.
    Row(Id),
}

impl EditPage for RowPage {
    fn layout(&self, editor: &Editor) -> Result<Layout> {
        let mut layout = Layout::new(editor);
        let rows: Vec<_> = match self {
            Self::New => layout.content.rows.iter().take(MAX_ROWS_ON_PAGE).map(|row| row.id.clone()).collect(),
            Self::Row(id) if id.is_unsaved() => vec![add_row(editor, &mut layout.content)?],
            Self::Row(id) => vec![id.clone()],
        };
        let is_whole = matches!(self, Self::New) || layout.content.rows.len() == 1;
        if is_whole {
            let title = Prompt::of(&Part::About, "title").half();
            let team =
                Prompt::of(&Part::About, "team").ask("Which team is it for? (optional)", "For example, Research");
            layout.add_card("", [title, team.half()]);
        }
        for (count, id) in (1..).zip(&rows) {
            let place = if rows.len() > 1 { format!("Row {count}: ") } else { String::new() };
            add_row_cards(&mut layout, id, &place)?;
        }
        let is_unconfirmed = layout.content.checklist.values().any(|answer| answer.dated.is_none());
        if is_whole && is_unconfirmed && layout.content.needs_checklist() {
            for &question in Question::ALL {
                layout.add_card(format!("Checklist: {question}"), Prompt::all(&Part::Answer(question)));
            }
        }
        // A copy has answers to confirm. Otherwise it depends on this page which questions apply, so they follow it.
        let undated = layout.content.questions.iter().filter(|(_, answer)| is_whole && answer.dated.is_none());
        let posed = undated.filter_map(|(key, _)| layout.content.posed.get(key));
        for part in posed.map(|question| Part::OwnAnswer(question.key.clone())).collect::<Vec<_>>() {
            layout.add_own_question(&part);
        }
        layout.hide_dates();
        Ok(layout)
    }

    fn complete(&self, form: &Form, layout: &Layout, typed: &mut Evaluation) {
        for (row, shown) in typed.rows.iter_mut().zip(&layout.content.rows) {
            // The list of units has no use without a figure.
            if form.has_part(&Part::Section(row.id.clone(), Section::Hours)) && row.hours.expected.is_none() {
                row.hours.unit = shown.hours.unit;
            }
        }
    }

    fn render(&self, view: &View<'_>) -> Result<Page> {
        let source = source(view.form);
        let title = match (self, source) {
            (Self::New, None) => "New evaluation".into(),
            (Self::New, Some(number)) => format!("New evaluation, from {number}"),
            (Self::Row(id), _) if id.is_unsaved() && view.form.query().has("copy") => "Copy a row".into(),
            (Self::Row(id), _) if id.is_unsaved() => "Add a row".into(),
            (Self::Row(_), _) if view.typed.rows.len() == 1 => "The rental".into(),
            (Self::Row(id), _) => view.typed.label_of(&Part::Row(id.clone()).at("")).unwrap_or_default(),
        };
        let is_added = matches!(self, Self::Row(id) if id.is_unsaved());
        Ok(view.page(&title, &RowForm { view, source, is_added, verdict: view.verdict(), amount: view.amount() }))
    }

    fn redirect(&self, saved: &Saved<'_>) -> Response {
        let content = &saved.after.content;
        if let Some(row) = row_on(saved.layout).filter(|_| saved.then == QUOTE) {
            return saved.go_to(&new_quote_link(&saved.after.number, &row.id), "");
        }
        let is_unbegun = content.checklist.keys().all(|&question| question == Question::PredictableHours);
        let is_checklist_next = content.needs_checklist() && is_unbegun;
        let verdict = saved.after.verdict(&saved.viewer.context());
        let are_only_questions_left = verdict.blockers().all(|it| matches!(it.address.part, Part::OwnAnswer(_)));
        let goes_on = is_checklist_next || are_only_questions_left && content.questions.is_empty();
        saved.go_to(&if goes_on { saved.onward() } else { Tab::Overview.of(&saved.after.number) }, "")
    }

    fn address_in(&self, record: &Record) -> Option<String> {
        let first = record.content.rows.first().filter(|_| matches!(self, Self::New))?;
        Some(edit_link(&record.number, &Part::Row(first.id.clone()).at("")))
    }
}

/// The first that the page asks about.
fn row_on(layout: &Layout) -> Option<&Row> {
    layout.content.row(layout.prompts().find_map(|prompt| prompt.address.part.row())?)
}

fn add_row(editor: &Editor, content: &mut Evaluation) -> Result<Id> {
    let id = editor.form.new_id('r', 1);
    if content.row(&id).is_none() {
        let row = match editor.form.query().parse("copy") {
            Some(source) => content.row(&source).ok_or(Error::NotFound)?.clone(),
            None => Row::default(),
        };
        content.rows.push(Row { id: id.clone(), ..row });
        content.require_counts()?;
    }
    Ok(id)
}

#[derive(Template)]
#[template(path = "evaluation/row_page.html")]
struct RowForm<'a> {
    view: &'a View<'a>,
    source: Option<Number>,
    is_added: bool,
    verdict: Verdict,
    amount: Amount,
}

impl RowForm<'_> {
    /// To the field on this page if it is here, and else to its own page once there is one.
    fn link(&self, address: &FieldRef) -> Option<String> {
        if self.view.layout.prompts().any(|prompt| prompt.address == *address) {
            return Some(format!("#{address}"));
        }
        let record = self.view.record?;
        record.content.find_part(&address.part).map(|_| edit_link(&record.number, address))
    }

    fn has_quotes(&self) -> bool {
        row_on(self.view.layout).is_some_and(|row| !row.quotes.is_empty())
    }

    /// The addresses that remove and copy the row, if it is one of several.
    fn removal_and_copy(&self) -> Option<(Option<String>, String)> {
        let record = self.view.record.filter(|record| record.content.rows.len() > 1)?;
        let row = record.content.row(&row_on(self.view.layout)?.id)?;
        let base = Tab::Overview.of(&record.number);
        let can_remove = !record.row_has_begun(&row.id, &self.view.viewer.context());
        Some((
            can_remove.then(|| format!("{base}/remove/row.{}", row.id)),
            format!("{base}/edit/row.~?copy={}", row.id),
        ))
    }
}
