//! Marking a record as a contract that is already signed, and saying so on its pages.

use askama::{Template, filters::HtmlSafe};
use axum::{
    extract::Path,
    response::{IntoResponse, Response},
};

use crate::{
    domain::{
        access::Permission::Write,
        calendar::format_date,
        field::{Kind, Part, Section},
        record::{Number, Record, ReviewState},
    },
    paths::{self, Tab},
    web::{Form, Page, Result, Routes, Viewer, done, once},
};

const DAY: &str = "signed_on";

pub fn routes() -> Routes {
    Routes::default().form("/evaluations/{number}/signed", Write, show, save)
}

#[derive(Template)]
#[template(path = "rental/signed.html")]
struct SignedPage<'a> {
    record: &'a Record,
    form: &'a Form,
}

fn page(viewer: &Viewer, record: &Record, form: &Form) -> Page {
    viewer.step_page(record, "Is this contract already signed?", &SignedPage { record, form }).with_form(form)
}

async fn show(viewer: Viewer, Path(number): Path<Number>) -> Result<Page> {
    let record = viewer.record(number).await?;
    record.require_markable()?;
    Ok(page(&viewer, &record, &Form::default().with_some(DAY, record.content.signed_on)))
}

async fn save(viewer: Viewer, Path(number): Path<Number>, mut form: Form) -> Result<Response> {
    let record = viewer.record(number).await?;
    let day = if form.has("unmark") { None } else { form.require(DAY, Kind::Date, "Give the day of signing") };
    let command = record.mark_as_signed(day, None, record.today(&viewer.context()));
    let Some(command) = form.take_errors(command)?.filter(|_| form.is_valid()) else {
        return Ok(page(&viewer, &record, &form).into_response());
    };
    viewer.change(number, command, &form).await?;
    let said = if day.is_some() { "Marked as already signed." } else { "It is no longer marked as signed." };
    Ok(done(&Tab::Overview.of(&number), said))
}

/// Empty unless the record is a signed contract with no approval.
#[derive(Template)]
#[template(path = "rental/signed_notice.html")]
pub struct SignedNotice<'a> {
    record: &'a Record,
    can_edit: bool,
}

impl HtmlSafe for SignedNotice<'_> {}

impl<'a> SignedNotice<'a> {
    pub fn of(viewer: &Viewer, record: &'a Record) -> Self {
        Self { record, can_edit: viewer.can_edit(record) }
    }

    /// What keeps it out of the duties or the sums, each with the page that mends it.
    fn gaps(&self) -> Vec<(&'static str, String)> {
        let Record { number, content, .. } = self.record;
        let mut gaps = Vec::new();
        if content.rows.is_empty() {
            gaps.push(("It has no row, so it has no duties and is in no sum.", Tab::Overview.of(number)));
        }
        if let Some(row) = content.rows.iter().find(|row| row.hours.window_end.is_none()) {
            let last_day = Part::Section(row.id.clone(), Section::Hours).at("window_end");
            gaps.push(("Without its last day it has no duties and is in no sum.", paths::edit_link(number, &last_day)));
        }
        if let Some(row) = content.rows.iter().find(|row| row.hours.window_start.is_none()) {
            let first_day = Part::Section(row.id.clone(), Section::Hours).at("window_start");
            gaps.push(("Without its first day it is in no month and no budget.", paths::edit_link(number, &first_day)));
        }
        if let Some(booking) = self.record.bookings().find(|booking| !booking.amount.is_priced()) {
            gaps.push(("Without a price it is in no sum.", paths::quotes_link(number, &booking.row.id)));
        }
        gaps
    }
}
