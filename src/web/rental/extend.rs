//! One form for the amendment that is made most often, which would otherwise take three pages.

use askama::Template;
use axum::{
    extract::Path,
    response::{IntoResponse, Response},
};
use rust_decimal::Decimal;
use time::Date;

use crate::{
    domain::{
        access::Permission::Write,
        calendar::{format_date, format_days},
        evaluation::{Evaluation, Id, Quote, Row, Unit},
        field::Kind,
        number::{format_for_typing, format_number},
        record::{Command, Number, Record, ReviewState},
        rental::{DutyKind, Extension, NewHours, NewPrice},
    },
    paths::Tab,
    web::{
        Error, Form, Page, Result, Routes, Viewer, amount::AmountView, done, editor, input::Control, once,
        spend::FlagNotice,
    },
};

pub fn routes() -> Routes {
    Routes::default().form("/evaluations/{number}/extend/{row}", Write, ask, extend)
}

#[derive(Template)]
#[template(path = "rental/extend.html")]
struct Extend<'a> {
    record: &'a Record,
    row: &'a Row,
    end: Date,
    stopped_on: Option<Date>,
    quote: Option<&'a Quote>,
    amount: AmountView<'a>,
    flags: FlagNotice,
    form: &'a Form,
}

impl Extend<'_> {
    /// `In USD, for one node for a month`.
    fn rate_hint(&self, quote: &Quote) -> String {
        let unit = quote.rate_per.unwrap_or_default().in_words();
        quote.currency.map_or_else(|| format!("For {unit}"), |currency| format!("In {currency}, for {unit}"))
    }

    fn unit(&self) -> &'static str {
        self.row.hours.unit.map_or("hours", Unit::name)
    }

    fn hours_hint(&self) -> String {
        let so_far = self.row.hours.expected.zip(self.row.days());
        let so_far =
            so_far.map(|(hours, days)| format!(" So far they are {} for {}.", format_number(hours), format_days(days)));
        format!("For the whole rental, from its first day.{}", so_far.unwrap_or_default())
    }

    /// An approved record is told of in the first sentence.
    fn warning(&self) -> Option<&'static str> {
        editor::warning(self.record).filter(|_| self.record.state.is_amendment())
    }

    fn total_hint(&self, quote: &Quote) -> String {
        let so_far = quote.total().map(|total| format!(" So far it is {total}.")).unwrap_or_default();
        format!("From the rental’s first day.{so_far}")
    }
}

/// The row as it is written now, and its approved last day.
fn extensible<'a>(record: &'a Record, id: &Id) -> Result<(&'a Row, Date)> {
    record.require_editable()?;
    record.extensible_row(id).ok_or(Error::NotFound)
}

/// `extended` is the content that the form would save, once that is known.
async fn page(viewer: &Viewer, record: &Record, id: &Id, form: &Form, extended: Option<&Evaluation>) -> Result<Page> {
    let (row, end) = extensible(record, id)?;
    let stop = record.require_duty(&DutyKind::Stop.of(id))?;
    let amount = match extended.map(|content| record.amount_with(content)) {
        Some(amount) => AmountView::proposed(record, amount),
        None => AmountView::of(record),
    };
    let flags = FlagNotice::of(viewer, record).await?;
    let body =
        Extend { record, row, end, stopped_on: stop.done_on, quote: row.only_chosen_quote(), amount, flags, form };
    Ok(viewer.step_page(record, &format!("Extend {}", super::row_name(record, stop)), &body).with_form(form))
}

async fn ask(viewer: Viewer, Path((number, id)): Path<(Number, Id)>) -> Result<Page> {
    let record = viewer.record(number).await?;
    page(&viewer, &record, &id, &stored_form(&record, &id)?.with("version", record.state.version), None).await
}

fn stored_form(record: &Record, id: &Id) -> Result<Form> {
    let (row, approved_end) = extensible(record, id)?;
    let mut form = Form::default();
    // The hours of the shorter term are no answer, but those of an extension that was saved are.
    if let Some(end) = row.hours.window_end.filter(|&end| end > approved_end) {
        form.set("end", end);
        form.set("check", row.exit.check_date.map(|day| day.to_string()).unwrap_or_default());
        for (name, hours) in [("expected", row.hours.expected), ("low", row.demand.low), ("high", row.demand.high)] {
            form.set(name, hours.map(format_for_typing).unwrap_or_default());
        }
    }
    let rate = row.only_chosen_quote().and_then(|quote| quote.rate).map(format_for_typing);
    Ok(form.with_some("rate", rate).with_some("notice_by", row.supply.notice_by).opened())
}

async fn extend(viewer: Viewer, Path((number, id)): Path<(Number, Id)>, mut form: Form) -> Result<Response> {
    let record = viewer.record(number).await?;
    let (row, _) = extensible(&record, &id)?;
    let today = record.today(&viewer.context());
    let mut content = None;
    if let Some(extension) = read_extension(&mut form, row, today) {
        content = form.take_errors(record.extended(&id, &extension, today))?;
    }
    let content = match content {
        Some(content) if !form.has("preview") => content,
        content => return Ok(page(&viewer, &record, &id, &form, content.as_ref()).await?.into_response()),
    };
    let replace = Command::Replace { version: form.version()?, content: content.into(), origin: None };
    let Some(after) = viewer.take(number, replace, &mut form).await? else {
        if form.is_outdated() && form.merge_if_outdated(&stored_form(&record, &id)?) {
            form.set("version", record.state.version);
        }
        return Ok(page(&viewer, &record, &id, &form, None).await?.into_response());
    };
    let notice = if after.state.review == ReviewState::InReview {
        "Nothing was changed, so the extension is still in review."
    } else {
        "The extension is an amendment. Check its amount, then send it for review."
    };
    Ok(done(&Tab::Overview.of(&number), notice))
}

fn read_extension(form: &mut Form, row: &Row, today: Date) -> Option<Extension> {
    let end = form.require("end", Kind::Date, "Give the new last day");
    let check_date = form.require("check", Kind::Date, "Give the day of the deletion check");
    let hours = read_hours(form, row);
    let notice_by = form.read("notice_by", Kind::Date);
    let price = row.only_chosen_quote().and_then(|quote| read_price(form, quote, today));
    let extension = Extension { end: end?, check_date: check_date?, hours: hours?, notice_by, price };
    form.is_valid().then_some(extension)
}

fn read_hours(form: &mut Form, row: &Row) -> Option<NewHours> {
    if row.hours.around_the_clock || form.has("same_pace") {
        return Some(NewHours::SamePace);
    }
    let expected = form.require("expected", Kind::Number, "Give the hours that you now expect to use");
    let mut case = |name, so_far: Option<Decimal>| {
        so_far.and_then(|_| form.require(name, Kind::Number, &format!("Give the {name} case of the longer term")))
    };
    let (low, high) = (case("low", row.demand.low), case("high", row.demand.high));
    Some(NewHours::Typed { expected: expected?, low, high })
}

/// None if nothing was said about the price. A new price with no date is today's.
fn read_price(form: &mut Form, quote: &Quote, today: Date) -> Option<NewPrice> {
    let rate = form.read("rate", Kind::Number);
    let total = form.read("total", Kind::Number);
    let quoted_on: Option<Date> = form.read("quoted_on", Kind::Date);
    let is_new = (rate.is_some() && rate != quote.rate) || total.is_some() || quoted_on.is_some();
    is_new.then(|| NewPrice { rate, total, quoted_on: quoted_on.unwrap_or(today) })
}
