//! One row's comparison as a page, and the benchmark that it may offer to start.

use askama::Template;
use axum::{extract::Path, response::Response};

use super::view::{Audience, ComparisonView};
use crate::{
    domain::{
        access::Permission,
        cost,
        evaluation::{Id, Row},
        record::{Number, Origin, Record},
    },
    paths::start_link,
    store::writer,
    web::{Error, Form, Page, Result, Routes, Viewer, amount::AmountView, done},
};

pub fn routes() -> Routes {
    Routes::default()
        .get("/evaluations/{number}/compare/{row}", Permission::Read, current)
        .get("/evaluations/{number}/compare/{row}/approved", Permission::Read, approved)
        .post("/evaluations/{number}/compare/{row}/benchmark", Permission::Write, start_benchmark)
}

#[derive(Template)]
#[template(path = "comparison/page.html")]
struct Compare<'a> {
    record: &'a Record,
    row: &'a Id,
    /// Set while an amendment is open and the approved version is shown in its place.
    is_superseded: bool,
    view: ComparisonView<'a>,
    /// None beside the figures of an earlier version.
    amount: Option<AmountView<'a>>,
}

impl Compare<'_> {
    fn rows(&self) -> &[Row] {
        if self.is_superseded { &[] } else { &self.record.content.rows }
    }

    fn has_other_version(&self) -> bool {
        let other = if self.is_superseded { Some(&self.record.content) } else { self.record.approved.as_ref() };
        self.record.state.is_amendment() && other.is_some_and(|other| other.row(self.row).is_some())
    }
}

async fn current(viewer: Viewer, Path((number, row)): Path<(Number, Id)>) -> Result<Page> {
    let record = viewer.record(number).await?;
    let audience = if viewer.can_edit(&record) { Audience::Lead } else { Audience::Reader };
    let view = ComparisonView::current(&record, &row, &viewer.context(), audience)?.ok_or(Error::NotFound)?;
    let amount = Some(AmountView::of(&record));
    Ok(viewer.step_page(
        &record,
        "Costs in full",
        &Compare { record: &record, row: &row, is_superseded: false, view, amount },
    ))
}

async fn approved(viewer: Viewer, Path((number, row)): Path<(Number, Id)>) -> Result<Page> {
    let record = viewer.record(number).await?;
    let view = ComparisonView::approved(&record, &row, Audience::Reader)?.ok_or(Error::NotFound)?;
    let body = Compare { record: &record, row: &row, is_superseded: record.state.is_amendment(), view, amount: None };
    Ok(viewer.step_page(&record, "Costs as approved", &body))
}

async fn start_benchmark(viewer: Viewer, Path((number, row)): Path<(Number, Id)>, form: Form) -> Result<Response> {
    let source = viewer.record(number).await?;
    let content = cost::benchmark(&source.content, source.content.row(&row).ok_or(Error::NotFound)?);
    let origin = Origin { words: format!("{number}, as its benchmark"), evaluation_id: Some(source.id) };
    let record =
        writer::create(viewer.store(), viewer.account.id, content, Some(origin), form.idempotency_key()).await?;
    let notice = format!("Started a benchmark for {number}. Confirm what was copied, and give it its own hours.");
    Ok(done(&start_link(&record.number, record.content.rows.first()), &notice))
}
