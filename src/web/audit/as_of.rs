//! The register, and any record, as known at the end of a day.

use std::pin::pin;

use askama::Template;
use axum::extract::Path;
use futures_util::TryStreamExt;
use time::Date;

use super::filter;
use crate::{
    domain::{
        access::Permission,
        calendar::{Zone, format_date, read_date},
        record::{AuditView, Number, Record},
    },
    store::audit::{Selection, Snapshot},
    web::{
        Form, Page, Result, Routes, Viewer,
        evaluation::Answers,
        pager::{self, Pager},
        status::Status,
    },
};

pub const PAGE: &str = "/audit/as-of";

pub fn routes() -> Routes {
    Routes::default().get(PAGE, Permission::Audit, register).get(
        "/evaluations/{number}/as-of",
        Permission::Read,
        record,
    )
}

/// None while the form has no usable day.
async fn go_back(viewer: &Viewer, form: &mut Form) -> Result<Option<(Date, Snapshot)>> {
    let Some(day) = filter::as_of(viewer, form).filter(|_| form.is_valid()) else { return Ok(None) };
    Ok(Some((day, Snapshot::now(viewer.store()).await?.as_of(day).await?)))
}

#[derive(Template)]
#[template(path = "audit/register_as_of.html")]
struct RegisterPage<'a> {
    form: &'a Form,
    then: Option<(Date, Snapshot)>,
    records: Vec<Record>,
    pager: Pager,
}

async fn register(viewer: Viewer, mut form: Form) -> Result<Page> {
    // Whoever comes from another tab with a period wants to see its end.
    if !form.has("as_of")
        && let Ok(end) = read_date(form.text("to"))
    {
        form.set("as_of", end.min(viewer.today()));
    }
    let then = go_back(&viewer, &mut form).await?;
    let mut records = Vec::new();
    if let Some((_, snapshot)) = &then {
        let after = form.after().unwrap_or(Number(0));
        let mut batches = pin!(snapshot.records_after(after, &Selection::default()));
        while records.len() <= pager::PAGE
            && let Some(batch) = batches.try_next().await?
        {
            records.extend(batch);
        }
    }
    let pager = Pager::cut(&form, &mut records, |last| last.number.0);
    Ok(super::page(&viewer, PAGE, &form, &RegisterPage { form: &form, then, records, pager }))
}

#[derive(Template)]
#[template(path = "audit/record_as_of.html")]
struct RecordPage<'a> {
    form: &'a Form,
    number: Number,
    then: Option<&'a (Date, Snapshot)>,
    known: Option<RecordThen<'a>>,
}

struct RecordThen<'a> {
    record: &'a Record,
    view: AuditView<'a>,
    zone: Zone,
}

impl RecordThen<'_> {
    fn answers(&self, query: &Form) -> Answers<'_> {
        Answers::page(self.view.content, &self.view.findings, query).written_by(self.view.written, self.zone)
    }
}

async fn record(viewer: Viewer, Path(number): Path<Number>, mut form: Form) -> Result<Page> {
    let current = viewer.record(number).await?;
    let then = go_back(&viewer, &mut form).await?;
    let past = match &then {
        Some((_, snapshot)) => snapshot.record(number, current.id).await?,
        None => None,
    };
    let known = past.as_ref().zip(then.as_ref()).map(|(record, (_, snapshot))| RecordThen {
        record,
        view: snapshot.view(record),
        zone: record.zone(&snapshot.organisation),
    });
    let title = then.as_ref().map_or("As of a date".into(), |(day, _)| format!("As known on {}", format_date(*day)));
    Ok(viewer
        .step_page(&current, &title, &RecordPage { form: &form, number, then: then.as_ref(), known })
        .with_form(&form))
}
