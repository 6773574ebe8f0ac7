//! Recording the hours and money that a row really used.

use askama::Template;
use axum::{
    extract::Path,
    response::{IntoResponse, Response},
};
use rust_decimal::Decimal;

use crate::{
    domain::{
        access::Permission::Write,
        evaluation::{Id, Unit},
        field::Kind,
        number::format_for_typing,
        record::{Command, Number, Record},
        rental::{DutyKind, Figures},
    },
    paths::Tab,
    web::{Error, Form, Page, Result, Routes, Viewer, done, input::currencies, once, step::rental::RecordActuals},
};

pub fn routes() -> Routes {
    const PATH: &str = "/evaluations/{number}/actuals/{row}";
    Routes::default().get(PATH, Write, show).post(PATH, Write, save)
}

#[derive(Template)]
#[template(path = "rental/actuals.html")]
struct Actuals<'a> {
    record: &'a Record,
    row: &'a Id,
    form: &'a Form,
}

fn page(viewer: &Viewer, record: &Record, row: &Id, form: &Form) -> Result<Page> {
    let stop = record.state.rental.duty(&DutyKind::Stop.of(row)).ok_or(Error::NotFound)?;
    record.require_begun(row, record.today(&viewer.context()))?;
    let body = Actuals { record, row, form };
    Ok(viewer.step_page(record, &format!("What did {} use?", super::row_name(record, stop)), &body).with_form(form))
}

async fn show(viewer: Viewer, Path((number, id)): Path<(Number, Id)>) -> Result<Page> {
    let record = viewer.record(number).await?;
    let row = record.in_force().and_then(|approved| approved.row(&id)).ok_or(Error::NotFound)?;
    let stop = record.require_duty(&DutyKind::Stop.of(&id))?;
    let latest = stop.done_on.unwrap_or(stop.due.min(record.today(&viewer.context())));
    let mut form = stored_form(&record, &id).with("through", latest);
    if let Some((_, unit)) = row.expected_use().filter(|_| !form.has("unit")) {
        form.set("unit", unit.key());
    }
    if let Some(currency) = row.chosen_quotes().find_map(|quote| quote.currency).filter(|_| !form.has("currency")) {
        form.set("currency", currency);
    }
    page(&viewer, &record, &id, &form)
}

async fn save(viewer: Viewer, Path((number, row)): Path<(Number, Id)>, mut form: Form) -> Result<Response> {
    let record = viewer.record(number).await?;
    if let Some(command) = read_form(&mut form, &record, &row)?
        && viewer.take(number, command, &mut form).await?.is_some()
    {
        return Ok(done(&Tab::Rental.of(&number), "Recorded what was used."));
    }
    Ok(page(&viewer, &record, &row, &form)?.into_response())
}

/// What is recorded so far. This page and that of a usage file both open their form with it.
pub fn stored_form(record: &Record, row: &Id) -> Form {
    let Some(recorded) = record.state.rental.actuals.get(row) else { return Form::default().opened() };
    let Figures { useful, booked, unit, spent, source } = &recorded.figures;
    let typed = |figure: Option<Decimal>| figure.map(format_for_typing).unwrap_or_default();
    let mut form = Form::default()
        .with("through", recorded.through)
        .with("useful", typed(*useful))
        .with("booked", typed(*booked))
        .with("unit", unit.key())
        .with("source", source);
    if let Some(spent) = spent {
        form.set("spent", format_for_typing(spent.amount));
        form.set("currency", spent.currency);
    }
    form.opened()
}

/// None if what was typed makes no command. The form may have errors even so.
pub fn read_form(form: &mut Form, record: &Record, row: &Id) -> Result<Option<Command>> {
    let through = form.read("through", Kind::Date);
    let useful = form.read("useful", Kind::Number);
    let booked = form.read("booked", Kind::Number);
    let unit = form.require("unit", Kind::Choice(Unit::OPTIONS), "Say whether those are hours or GPU-hours");
    form.follow_currency_sign("spent", "currency");
    let spent = form.read("spent", Kind::Number);
    let currency = form.read("currency", Kind::Currency);
    // These figures replace all the earlier ones.
    form.merge_if_outdated(&stored_form(record, row));
    let Some(unit) = unit else { return Ok(None) };
    let step = RecordActuals { useful, booked, unit, spent, currency, source: form.text("source").into(), through };
    form.take_errors(step.command(row.clone()))
}
