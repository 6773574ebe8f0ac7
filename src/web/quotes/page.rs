//! The page of a row's quotes, on which a lead chooses one.

use askama::Template;
use axum::{extract::Path, response::Response};

use super::{
    form::ask_why,
    table::{Actions, QuoteTable},
};
use crate::{
    domain::{
        access::Permission::{Read, Write},
        brief,
        cost::{Comparison, words},
        evaluation::{Evaluation, Id, MAX_QUOTES, Row},
        field::{Part, Section},
        record::{Number, Record},
    },
    paths::{Tab, comparison_link, edit_link, new_quote_link},
    web::{
        Error, Form, Page, Result, Routes, Viewer,
        editor::{CHOSEN, EditPage, Editor, Layout, Saved, View},
        summary,
    },
};

pub fn routes() -> Routes {
    let path = "/evaluations/{number}/quotes/{row}";
    Routes::default().get(path, Read, show).post(path, Write, choose)
}

async fn show(viewer: Viewer, Path((number, row)): Path<(Number, Id)>, query: Form) -> Result<Page> {
    let record = viewer.record(number).await?;
    if viewer.can_edit(&record) {
        return Editor::of(viewer, record, query.emptied()).await?.show(&ChoosingPage { row }).await;
    }
    let body = Quotes::of(&viewer, &record, &row)?;
    Ok(viewer.step_page(&record, &body.title(), &body))
}

async fn choose(viewer: Viewer, Path((number, row)): Path<(Number, Id)>, form: Form) -> Result<Response> {
    Editor::open(viewer, number, form).await?.submit(&ChoosingPage { row }).await
}

/// A form with no input but the button that was pressed.
struct ChoosingPage {
    row: Id,
}

impl EditPage for ChoosingPage {
    fn layout(&self, editor: &Editor) -> Result<Layout> {
        Ok(Layout::new(editor))
    }

    fn complete(&self, form: &Form, _: &Layout, typed: &mut Evaluation) {
        let Some(chosen) = form.parse::<Id>(CHOSEN) else { return };
        let rows = typed.rows.iter_mut().filter(|row| row.id == self.row);
        for row in rows.filter(|row| row.quotes.iter().any(|quote| quote.id == chosen)) {
            row.quotes.iter_mut().for_each(|quote| quote.chosen = quote.id == chosen);
        }
    }

    fn render(&self, view: &View<'_>) -> Result<Page> {
        let body = Quotes::of(view.viewer, view.record.ok_or(Error::NotFound)?, &self.row)?;
        Ok(view.page(&body.title(), &body))
    }

    fn redirect(&self, saved: &Saved<'_>) -> Response {
        ask_why(saved, &self.row).unwrap_or_else(|| saved.go_to(&Tab::Overview.of(&saved.after.number), ""))
    }
}

#[derive(Template)]
#[template(path = "quotes/page.html")]
struct Quotes<'a> {
    record: &'a Record,
    row: &'a Row,
    table: QuoteTable<'a>,
    can_edit: bool,
}

impl<'a> Quotes<'a> {
    /// An approved version keeps the figures of its approval.
    fn of(viewer: &Viewer, record: &'a Record, row: &Id) -> Result<Self> {
        let row = record.content.row(row).ok_or(Error::NotFound)?;
        let comparison = match record.approved_assessment(&row.id)? {
            Some(stored) => stored.comparison,
            None => Comparison::of(&row.with_expected_demand(), record.judged_on(&viewer.context())),
        };
        let can_edit = viewer.can_edit(record);
        let actions = if can_edit { Actions::Saved(record.number) } else { Actions::None };
        Ok(Self { record, row, table: QuoteTable::new(&record.content, row, comparison, actions), can_edit })
    }

    fn title(&self) -> String {
        let label = self.record.content.short_label_of(&Part::Row(self.row.id.clone()).at("quotes"));
        label.filter(|_| self.record.content.rows.len() > 1).unwrap_or_else(|| "Quotes".into())
    }

    /// What the quotes are for, in a line.
    fn need(&self) -> String {
        let hours = self.row.expected_gpu_hours().map(words::gpu_hours);
        let facts = [brief::gpus(self.row), summary::dates(self.row), hours];
        facts.into_iter().flatten().filter(|fact| !fact.is_empty()).collect::<Vec<_>>().join(", ")
    }

    fn outage_link(&self) -> String {
        edit_link(&self.record.number, &Part::Section(self.row.id.clone(), Section::Supply).at("outage_cost"))
    }
}
