//! What a usage file says, narrowed as asked.

use std::str::FromStr;

use askama::Template;
use axum::extract::Path;
use rust_decimal::Decimal;
use time::PrimitiveDateTime;
use uuid::Uuid;

use super::{
    RowContext,
    actuals::Actuals,
    curve::Curve,
    file::{self, HiddenInputs, ImportErrorPage, ImportReportView, given, words},
    past_run::PastRun,
};
use crate::{
    domain::{
        calendar::{format_span, read_date},
        cost::sizing::{self, Rates, Sizing},
        evaluation::{Id, Model, Row},
        money::{Currency, Money},
        number::{self, format_for_typing, read_typed},
        record::Number,
    },
    import::{
        Answer,
        usage::{self, Filter, Format, Offer, Options, Outlook, Usage, days_of, read_gpu_count, read_step},
    },
    web::{Form, Page, Result, Viewer, comparison::BestSize, input::Opt},
};

/// The answers to questions about the file, which no form on this page asks again.
const SETTLED: [&str; 21] = [
    "sheet",
    "header-line",
    "encoding",
    "date-order",
    "decimal-mark",
    "start-column",
    "end-column",
    "duration-column",
    "gpus-column",
    "duration-unit",
    "step",
    "values",
    "gpus-each",
    "times-column",
    "ignore-column",
    "shares-per-gpu",
    "last-day",
    "repeats",
    "gaps",
    "series",
    "hidden-rows",
];
const ADJUSTED: [&str; 8] = ["job", "name", "account", "from", "to", "reserved-rate", "burst-rate", "outlook"];
/// Starts the name of the input for an instance type's GPUs.
const INSTANCE: &str = "instance.";

#[derive(Template)]
#[template(path = "usage/reading.html")]
struct Reading<'a> {
    place: &'a RowContext,
    address: String,
    name: &'a str,
    usage: &'a Usage,
    filter: &'a Filter,
    form: &'a Form,
    sizing: Option<Sizing>,
    best_size: Option<BestSize>,
    currency: Option<Currency>,
    past_run: Option<PastRun<'a>>,
    actuals: Option<Actuals<'a>>,
}

/// What the forms that confirm are filled from.
pub struct Found<'a> {
    pub place: &'a RowContext,
    pub name: &'a str,
    pub usage: &'a Usage,
    pub filter: &'a Filter,
}

impl Found<'_> {
    /// `jobs.txt (job 12): 1,520 GPU-hours`.
    pub fn source(&self) -> String {
        let part = Some(self.filter.describe()).filter(|part| !part.is_empty());
        let part = part.map_or(String::new(), |part| format!(" ({part})"));
        format!("{}{part}: {} GPU-hours", self.name, hours(self.usage.gpu_hours()))
    }
}

pub async fn show(viewer: Viewer, Path((number, row, upload)): Path<(Number, Id, Uuid)>, form: Form) -> Result<Page> {
    page(&viewer, &RowContext::find(&viewer, number, &row).await?, upload, form).await
}

/// Inputs that the form already has stay as they were typed.
pub async fn page(viewer: &Viewer, place: &RowContext, upload: Uuid, mut form: Form) -> Result<Page> {
    let options = options(&mut form);
    let filter = options.filter.clone();
    let (name, usage) = file::read(viewer, upload, move |file| usage::read(file, &options)).await?;
    let usage = match usage {
        Ok(usage) => usage,
        Err(cause) => {
            let error_page =
                ImportErrorPage { name: &name, form: &form, cause: &cause, start: &place.address(), upload };
            return Ok(place.page(viewer, &error_page));
        }
    };

    let (rates, currency) = rates(&mut form, place.row());
    let rates = usage.load.span.and(rates).filter(|_| usage.open_period.is_none());
    let sizing = rates.map(|rates| sizing::best(&usage.load.curve, rates)).transpose();
    let sizing = sizing.map_err(|why| form.add_error("reserved-rate", why.to_string())).unwrap_or_default();
    let usual = if filter.job.is_some() { Outlook::SameWork } else { Outlook::SamePace };
    let outlook = given(&mut form, "outlook", Outlook::from_str).unwrap_or(usual);

    let found = Found { place, name: &name, usage: &usage, filter: &filter };
    let today = place.record.today(&viewer.context());
    let is_editable =
        usage.load.gpu_hours > Decimal::ZERO && usage.open_period.is_none() && place.record.require_editable().is_ok();
    // A bill for a reservation that nobody used still gives actuals.
    let has_hours = usage.booked_gpu_hours().unwrap_or(usage.gpu_hours()) > Decimal::ZERO;
    let has_begun = has_hours && place.record.row_has_begun(&place.row().id, &viewer.context());
    let best_size = match (rates, Offer::of(&usage.load, place.row(), outlook)) {
        (Some(rates), Some(offer)) if is_editable => {
            BestSize::of(&place.record, place.row(), &usage.load.curve, &offer, rates, today)
        }
        _ => None,
    };
    let offer = is_editable.then(|| PastRun::fill(&mut form, &found, outlook, today));
    if has_begun {
        Actuals::fill(&mut form, &found, today);
    }
    let address = format!("{}/{upload}", place.address());
    let carried = HiddenInputs::of(&form, is_about_the_file);
    let past_run = offer.map(|offer| PastRun::new(&form, place, &address, carried.clone(), offer, has_begun));
    let actuals = has_begun.then(|| Actuals::new(&form, &found, &address, carried));
    let form = &form;
    let body = Reading {
        place,
        address,
        name: &name,
        usage: &usage,
        filter: &filter,
        form,
        sizing,
        best_size,
        currency,
        past_run,
        actuals,
    };
    Ok(place.page(viewer, &body).with_form(form))
}

fn is_about_the_file(name: &str) -> bool {
    SETTLED.contains(&name) || ADJUSTED.contains(&name) || name.starts_with(INSTANCE)
}

fn options(form: &mut Form) -> Options {
    let layout = file::layout(form);
    // A count that answered a question joins those that can be changed on this page.
    if let Some((name, gpus)) = form.text("instance-gpus").to_owned().rsplit_once('=') {
        form.set(&format!("{INSTANCE}{name}"), gpus);
        form.clear("instance-gpus");
    }
    let filter = Filter {
        job: words(form, "job"),
        name: words(form, "name"),
        account: words(form, "account"),
        from: given(form, "from", read_date),
        to: given(form, "to", read_date),
    };
    let types: Vec<_> =
        form.kept().filter_map(|(name, _)| name.strip_prefix(INSTANCE)).take(100).map(String::from).collect();
    let counted = |name: String| Some((name.clone(), given(form, &format!("{INSTANCE}{name}"), read_gpu_count)?));
    Options {
        instance_gpus: types.into_iter().filter(|name| !name.is_empty()).filter_map(counted).collect(),
        filter,
        layout,
        start_column: words(form, "start-column"),
        end_column: words(form, "end-column"),
        duration_column: words(form, "duration-column"),
        gpus_columns: form.all("gpus-column").map(String::from).collect(),
        gpus_each: given(form, "gpus-each", read_gpu_count),
        times_columns: form.all("times-column").map(String::from).collect(),
        ignored_columns: form.all("ignore-column").map(String::from).collect(),
        shares_per_gpu: given(form, "shares-per-gpu", read_gpu_count),
        last_day: given(form, "last-day", FromStr::from_str),
        repeats: given(form, "repeats", FromStr::from_str),
        gaps: given(form, "gaps", FromStr::from_str),
        series: words(form, "series"),
        hidden_rows: given(form, "hidden-rows", FromStr::from_str),
        duration_unit: given(form, "duration-unit", FromStr::from_str),
        step: given(form, "step", read_step),
        series_values: given(form, "values", FromStr::from_str),
    }
}

/// As typed, else those of the row's first committed quote and of what its bursts would be bought at.
fn rates(form: &mut Form, row: &Row) -> (Option<Rates>, Option<Currency>) {
    let committed = row.quotes.iter().filter(|quote| quote.model.is_some_and(Model::is_committed));
    let quote = committed.filter(|quote| quote.hourly_rate().is_some()).min_by_key(|quote| !quote.chosen);
    let currency = quote.and_then(|quote| quote.currency);
    let on_demand =
        row.quotes.iter().filter(|quote| quote.model == Some(Model::OnDemand) && quote.currency == currency);
    let burst = quote.and_then(|quote| quote.overflow_rate).or(on_demand.filter_map(|quote| quote.hourly_rate()).min());
    let quoted = [("reserved-rate", quote.and_then(|quote| quote.hourly_rate())), ("burst-rate", burst)];
    let [reserved, burst] = quoted.map(|(name, quoted)| {
        if let Some(rate) = quoted.filter(|_| !form.has(name)) {
            form.set(name, format_for_typing(rate.round_dp(4)));
        }
        given(form, name, read_typed)
    });
    (reserved.zip(burst).map(|(reserved, burst)| Rates { reserved, burst }), currency)
}

impl Reading<'_> {
    fn settled(&self) -> HiddenInputs {
        let offers_encoding = self.encodings().is_some();
        HiddenInputs::of(self.form, |name| SETTLED.contains(&name) && !(offers_encoding && name == "encoding"))
    }

    fn encodings(&self) -> Option<Vec<Opt>> {
        file::encodings(self.form, &self.usage.report)
    }

    fn answered(&self, answer: &Answer) -> String {
        let carried = HiddenInputs::of(self.form, is_about_the_file);
        let settled = answer.settings.iter().fold(carried, |carried, (name, value)| carried.with(name, value));
        format!("{}?{}", self.address, settled.query())
    }

    fn only(&self, job: &str) -> String {
        format!("{}?{}", self.address, HiddenInputs::of(self.form, is_about_the_file).with("job", job).query())
    }

    /// Each with its input's name, and its hours if they are not counted yet.
    fn instance_types(&self) -> Vec<(String, &str, String)> {
        let unknown = &self.usage.bill.unknown_types;
        let given = self.form.kept().filter_map(|(name, _)| name.strip_prefix(INSTANCE));
        let types = unknown.keys().map(String::as_str).chain(given.filter(|name| !unknown.contains_key(*name)));
        let hint = |name| {
            unknown.get(name).map_or(String::new(), |&count| format!("{} hours are not counted yet", hours(count)))
        };
        types.map(|name| (format!("{INSTANCE}{name}"), name, hint(name))).collect()
    }

    fn money(&self, amount: Decimal) -> String {
        self.currency.map_or(number::format_rounded(amount, 2), |currency| Money { amount, currency }.to_string())
    }

    fn saving(&self, cost: Decimal, other: Decimal) -> String {
        format!("{} ({})", self.money(other - cost), percent((other - cost).checked_div(other).unwrap_or_default()))
    }

    fn curve(&self) -> Option<Curve> {
        Curve::of(&self.usage.load, self.sizing.map(|sizing| sizing.base_gpus))
    }

    fn row_report(&self) -> ImportReportView<'_> {
        ImportReportView { report: &self.usage.report, problems: &self.usage.report.problems }
    }
}

pub fn hours(figure: Decimal) -> String {
    number::format_number(figure.round_dp(if figure.abs() < Decimal::ONE_HUNDRED { 2 } else { 0 }).normalize())
}

fn percent(share: Decimal) -> String {
    format!("{}%", number::format_number(share.saturating_mul(Decimal::ONE_HUNDRED).round_dp(1).normalize()))
}

fn days(span: (PrimitiveDateTime, PrimitiveDateTime)) -> String {
    let (first, last) = days_of(span);
    format_span(first, last)
}
