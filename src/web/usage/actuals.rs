//! What a rental really used, taken from its log or its bill.

use askama::{Template, filters::HtmlSafe};
use axum::response::Response;
use time::Date;
use uuid::Uuid;

use super::context::{Found, RowContext};
use crate::{
    domain::{
        calendar::{format_date, format_span},
        evaluation::Unit,
        evidence::Subject,
        number::format_for_typing,
        rental::DutyKind,
        text::shortened,
    },
    import::usage::days_of,
    paths::Tab,
    web::{
        Form, Result, Viewer, done,
        input::currencies,
        once,
        rental::actuals::{read_form, stored_form},
    },
};

/// Well within what can be recorded, so that a person can add a few words.
const OFFERED_SOURCE_LENGTH: usize = 160;

#[derive(Template)]
#[template(path = "usage/actuals.html")]
pub struct Actuals<'a> {
    form: &'a Form,
    found: &'a Found<'a>,
    /// If the file reaches beyond the rental: the rental's days, and the query that narrows the file to them.
    narrowing: Option<(String, String)>,
    /// Why the figures may not be those of the whole rental so far.
    warnings: Vec<String>,
}

impl HtmlSafe for Actuals<'_> {}

impl<'a> Actuals<'a> {
    pub fn new(form: &'a Form, found: &'a Found<'a>) -> Self {
        let mut actuals = Self { form, found, narrowing: None, warnings: Vec::new() };
        let Some((first, last)) = rental_days(found) else { return actuals };
        let Some((start, end)) = found.usage.load.span.map(days_of) else { return actuals };
        if start < first || end > last {
            // An edge that the file does not reach stays open, or the days up to it would count as idle.
            let narrowed = found.carried.clone();
            let narrowed = if start < first { narrowed.with("from", first) } else { narrowed };
            let narrowed = if end > last { narrowed.with("to", last) } else { narrowed };
            actuals.narrowing = Some((format_span(first, last), narrowed.query()));
        }
        if start > first {
            let [start, first] = [start, first].map(format_date);
            let warning = format!("The file begins on {start}, and the rental on {first}. Add any earlier use.");
            actuals.warnings.push(warning);
        }
        let earlier = found.place.record.state.rental.actuals.get(&found.place.row().id);
        if let Some(earlier) = earlier.filter(|earlier| earlier.through != end) {
            actuals.warnings.push(format!(
                "What is recorded so far runs to {}, and this file to {}. Check that all figures cover the same days.",
                format_date(earlier.through),
                format_date(end)
            ));
        }
        actuals
    }

    /// A bill says what was booked, and a log what was useful. What the file does not say stays as it was recorded.
    pub fn fill(form: &mut Form, found: &Found<'_>, today: Date) {
        if form.has("useful") {
            return;
        }
        let recorded = found.place.record.state.rental.actuals.get(&found.place.row().id).map(|it| &it.figures);
        form.replaces(&stored_form(&found.place.record, &found.place.row().id));
        let in_gpu_hours = recorded.filter(|figures| figures.unit == Unit::GpuHours);
        let usage = found.usage;
        let (useful, booked) = match usage.booked_gpu_hours() {
            Some(booked) => (in_gpu_hours.and_then(|it| it.useful), Some(booked)),
            None => (Some(usage.gpu_hours() - usage.failed_gpu_hours()), in_gpu_hours.and_then(|it| it.booked)),
        };
        if let Some((_, end)) = usage.load.span.map(days_of) {
            let stopped = found.place.record.state.rental.done_on(&found.place.row().id, DutyKind::Stop);
            form.set("through", end.min(stopped.unwrap_or(today)));
        }
        let spent = found.usage.bill.cost.or(recorded.and_then(|it| it.spent));
        for (name, figure) in [("useful", useful), ("booked", booked), ("spent", spent.map(|spent| spent.amount))] {
            form.set(name, figure.map(|figure| format_for_typing(figure.round_dp(2).normalize())).unwrap_or_default());
        }
        form.set("currency", spent.map_or("", |spent| spent.currency.code()));
        let earlier = recorded.map(|it| it.source.as_str()).filter(|it| !it.is_empty() && !it.starts_with(found.name));
        let source = earlier.map_or(found.source(), |earlier| format!("{}; {earlier}", found.source()));
        form.set("source", shortened(&source, OFFERED_SOURCE_LENGTH));
    }
}

/// The first and the last day of the row as it was approved, or up to its stop.
fn rental_days(found: &Found<'_>) -> Option<(Date, Date)> {
    let record = &found.place.record;
    let row = &found.place.row().id;
    let hours = &record.in_force()?.row(row)?.hours;
    hours.window_start.zip(record.state.rental.done_on(row, DutyKind::Stop).or(hours.window_end))
}

/// None if the form has errors.
pub async fn confirm(viewer: &Viewer, place: &RowContext, upload: Uuid, form: &mut Form) -> Result<Option<Response>> {
    let row = &place.row().id;
    form.set("unit", Unit::GpuHours.key());
    if form.optional("through").is_none() {
        form.add_error("through", "Give the last day that the figures cover");
    }
    let Some(command) = read_form(form, &place.record, row)? else { return Ok(None) };
    let changed = place.change_and_attach(viewer, command, upload, Subject::Duty(DutyKind::Stop.of(row)), form).await?;
    Ok(changed.map(|record| done(&Tab::Rental.of(&record.number), "Recorded what was used, and attached the file.")))
}
