//! What a usage file says, narrowed as asked.

use std::str::FromStr;

use askama::Template;
use axum::response::{IntoResponse, Response};
use rust_decimal::Decimal;
use time::PrimitiveDateTime;
use uuid::Uuid;

use super::{
    actuals::Actuals,
    context::{Found, RowContext},
    curve::Curve,
    past_run::PastRun,
};
use crate::{
    domain::{
        calendar::{format_span, read_date},
        cost::{
            sizing::{self, Rates, Sizing},
            words::hours,
        },
        evaluation::{Model, Row},
        money::{Currency, Money},
        number::{self, format_for_typing, read_typed},
    },
    import::{
        Answer, Layout,
        usage::{self, Filter, Format, Offer, Options, Outlook, Usage, days_of, read_gpu_count, read_step},
    },
    web::{
        Form, Result, Viewer,
        comparison::BestSize,
        input::Opt,
        upload::{self, Flow, HiddenInputs, ImportReportView, Stop},
    },
};

/// The inputs that this page offers to change. The answers to questions about the file are only carried along.
const ADJUSTED: [&str; 8] = ["job", "name", "account", "from", "to", "reserved-rate", "burst-rate", "outlook"];
/// Starts the name of the input for an instance type's GPUs.
const INSTANCE: &str = "instance.";

#[derive(Template)]
#[template(path = "usage/reading.html")]
struct Reading<'a> {
    found: &'a Found<'a>,
    usage: &'a Usage,
    form: &'a Form,
    sizing: Option<Sizing>,
    best_size: Option<BestSize>,
    currency: Option<Currency>,
    past_run: Option<PastRun<'a>>,
    actuals: Option<Actuals<'a>>,
}

/// Inputs that the form already has stay as they were typed.
pub async fn page(viewer: &Viewer, place: &RowContext, upload: Uuid, mut form: Form) -> Result<Response, Stop> {
    let mut filter = Filter::default();
    let reader_for = |form: &mut Form, layout| {
        let options = options(form, layout);
        filter = options.filter.clone();
        move |_: &str, mut file| usage::read(&mut file, &options)
    };
    let (name, usage) = place.read(viewer, upload, &mut form, reader_for).await?;

    let (rates, currency) = rates(&mut form, place.row());
    let rates = usage.load.span.and(rates).filter(|_| usage.open_period.is_none());
    let sizing = rates.map(|rates| sizing::best(&usage.load.curve, rates)).transpose();
    let sizing = sizing.map_err(|why| form.add_error("reserved-rate", why.to_string())).unwrap_or_default();
    let usual = if filter.job.is_some() { Outlook::SameWork } else { Outlook::SamePace };
    let outlook = form.read_with("outlook", Outlook::from_str).unwrap_or(usual);

    let address = &format!("{}/{upload}", place.address());
    let carried = HiddenInputs::of(&form, is_about_the_file);
    let found = &Found { place, name: &name, usage: &usage, filter: &filter, address, carried };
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
    let offer = is_editable.then(|| PastRun::fill(&mut form, found, outlook, today));
    if has_begun {
        Actuals::fill(&mut form, found, today);
    }
    let form = &form;
    let past_run = offer.map(|offered| PastRun { form, found, offered, is_second: has_begun });
    let actuals = has_begun.then(|| Actuals::new(form, found));
    let body = Reading { found, usage: &usage, form, sizing, best_size, currency, past_run, actuals };
    Ok(place.page(viewer, &body).with_form(form).into_response())
}

fn is_about_the_file(name: &str) -> bool {
    Options::has_flag(name) || ADJUSTED.contains(&name) || name.starts_with(INSTANCE)
}

fn options(form: &mut Form, layout: Layout) -> Options {
    // A count that answered a question joins those that can be changed on this page.
    if let Some((name, gpus)) = form.text("instance-gpus").to_owned().rsplit_once('=') {
        form.set(&format!("{INSTANCE}{name}"), gpus);
        form.clear("instance-gpus");
    }
    let mut filter = Filter {
        job: form.optional("job"),
        name: form.optional("name"),
        account: form.optional("account"),
        from: form.read_with("from", read_date),
        to: form.read_with("to", read_date),
    };
    if let Err(message) = filter.require_days_in_order() {
        form.add_error("to", message);
        filter.to = None;
    }
    let types: Vec<_> =
        form.kept().filter_map(|(name, _)| name.strip_prefix(INSTANCE)).take(100).map(String::from).collect();
    let counted = |name: String| Some((name.clone(), form.read_with(&format!("{INSTANCE}{name}"), read_gpu_count)?));
    Options {
        instance_gpus: types.into_iter().filter(|name| !name.is_empty()).filter_map(counted).collect(),
        filter,
        layout,
        start_column: form.optional("start-column"),
        end_column: form.optional("end-column"),
        duration_column: form.optional("duration-column"),
        gpus_columns: form.all("gpus-column").map(String::from).collect(),
        gpus_each: form.read_with("gpus-each", read_gpu_count),
        times_columns: form.all("times-column").map(String::from).collect(),
        ignored_columns: form.all("ignore-column").map(String::from).collect(),
        shares_per_gpu: form.read_with("shares-per-gpu", read_gpu_count),
        last_day: form.read_with("last-day", FromStr::from_str),
        repeats: form.read_with("repeats", FromStr::from_str),
        gaps: form.read_with("gaps", FromStr::from_str),
        series: form.optional("series"),
        hidden_rows: form.read_with("hidden-rows", FromStr::from_str),
        duration_unit: form.read_with("duration-unit", FromStr::from_str),
        step: form.read_with("step", read_step),
        series_values: form.read_with("values", FromStr::from_str),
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
        form.read_with(name, read_typed)
    });
    (reserved.zip(burst).map(|(reserved, burst)| Rates { reserved, burst }), currency)
}

impl Reading<'_> {
    fn settled(&self) -> HiddenInputs {
        let offers_encoding = self.encodings().is_some();
        let is_offered = |name: &str| ADJUSTED.contains(&name) || (offers_encoding && name == "encoding");
        HiddenInputs::of(self.form, |name| Options::has_flag(name) && !is_offered(name))
    }

    fn encodings(&self) -> Option<Vec<Opt>> {
        upload::encodings(self.form, &self.usage.report)
    }

    fn answered(&self, answer: &Answer) -> String {
        let settled =
            answer.settings.iter().fold(self.found.carried.clone(), |carried, (name, value)| carried.with(name, value));
        format!("{}?{}", self.found.address, settled.query())
    }

    fn only(&self, job: &str) -> String {
        format!("{}?{}", self.found.address, self.found.carried.clone().with("job", job).query())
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

fn percent(share: Decimal) -> String {
    format!("{}%", number::format_number(share.saturating_mul(Decimal::ONE_HUNDRED).round_dp(1).normalize()))
}

fn days(span: (PrimitiveDateTime, PrimitiveDateTime)) -> String {
    let (first, last) = days_of(span);
    format_span(first, last)
}
