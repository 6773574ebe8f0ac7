//! One step that writes the past run, demand and burst hours, and attaches the file.

use askama::{Template, filters::HtmlSafe};
use axum::response::Response;
use rust_decimal::Decimal;
use serde_json::{Value, json};
use time::{Date, Time};
use uuid::Uuid;

use super::context::{Found, RowContext};
use crate::{
    domain::{
        calendar::Moment,
        cost::words,
        evaluation::{Basis, Cases, Unit},
        evidence::Subject,
        field::{FieldRef, Kind, Part, Section},
        number::format_for_typing,
        record::{Command, FieldEdit, Origin, Patch},
    },
    import::usage::{Offer, Outlook},
    paths::{Tab, comparison_link, edit_link},
    store::records,
    web::{Form, Result, Viewer, done, form::read_input, once},
};

const CASES: [(&str, &str); 3] = [("low", "Low"), ("base", "Base"), ("high", "High")];
/// The input of the past run's source. The actuals, on the same page, have a `source` too.
const RUN: &str = "run";
/// Holds the key of each group that is ticked.
const TAKE: &str = "take";

#[derive(Template)]
#[template(path = "usage/past_run.html")]
pub struct PastRun<'a> {
    pub form: &'a Form,
    pub found: &'a Found<'a>,
    pub offered: Offered,
    /// Under way, a rental more likely wants its actuals.
    pub is_second: bool,
}

impl HtmlSafe for PastRun<'_> {}

#[derive(Default)]
pub struct Offered {
    derivation: Vec<String>,
    groups: Vec<Group>,
}

/// Figures that are taken or left together.
struct Group {
    part: Part,
    label: String,
    /// The hours are what the file is the past run of, so they cannot be left.
    is_optional: bool,
    /// What stands there now, if anything does.
    replaces: Option<String>,
    /// The name and the label of each input.
    inputs: Vec<(String, &'static str)>,
}

impl PastRun<'_> {
    /// Puts the file's figures into the form, unless it has come back with what a person typed.
    pub fn fill(form: &mut Form, found: &Found<'_>, outlook: Outlook, today: Date) -> Offered {
        let row = found.place.row();
        let load = &found.usage.load;
        let is_fresh = !form.has("dated");
        let (Some(offer), Some((start, end))) = (Offer::of(load, row, outlook), load.span) else {
            return Offered::default();
        };
        let mut suggest = |name: &str, value: String| {
            if is_fresh {
                form.add(name, value);
            }
        };
        suggest("version", found.place.record.state.version.to_string());
        suggest(RUN, found.source());
        suggest("dated", today.to_string());
        suggest("past_start", Moment { date: start.date(), time: Some(start.time()) }.to_string());
        // A file that runs up to midnight ends on the day before it.
        let eve = end.date().previous_day().filter(|_| end.time() == Time::MIDNIGHT && end > start);
        let end = eve.map_or(Moment { date: end.date(), time: Some(end.time()) }, |date| Moment { date, time: None });
        suggest("past_end", end.to_string());

        let figures = |cases: Cases| [cases.low, cases.base, cases.high];
        let mut groups = Vec::new();
        let mut group = |part: Part, label: String, prefix: &str, offered: Cases, present: Cases| {
            let inputs = CASES.map(|(key, label)| (part.at(&format!("{prefix}{key}")).to_string(), label));
            for ((name, _), figure) in inputs.iter().zip(figures(offered)) {
                suggest(name, figure.map(format_for_typing).unwrap_or_default());
            }
            suggest(TAKE, part.to_string());
            let replaces = figures(present).map(|figure| figure.map_or("nothing".into(), words::hours)).join(", ");
            let replaces = Some(replaces).filter(|_| present != Cases::default());
            let is_optional = matches!(part, Part::Quote(..));
            groups.push(Group { part, label, is_optional, replaces, inputs: inputs.into() });
        };
        let present = Cases { base: row.expected_gpu_hours().or(row.demand.base), ..row.demand };
        let demand = Part::Section(row.id.clone(), Section::Demand);
        group(demand, "The GPU-hours to expect".into(), "", offer.demand(), present);
        for (position, quote) in row.quotes.iter().enumerate() {
            if let Some(bursts) = offer.burst_hours(&quote.with_ramp_in(row)) {
                let label = format!("Burst hours of quote {} {}", position + 1, quote.provider);
                group(Part::Quote(row.id.clone(), quote.id.clone()), label, "burst_hours.", bursts, quote.burst_hours);
            }
        }
        let mut derivation = offer.derivation;
        if groups.len() > 1 {
            derivation.push("Burst hours are the useful hours that come above the quote’s GPUs in each case.".into());
        }
        Offered { derivation, groups }
    }

    fn moment(&self, name: &str) -> String {
        self.form.text(name).parse().map(Moment::show).unwrap_or_default()
    }
}

/// None if the form has errors.
pub async fn confirm(viewer: &Viewer, place: &RowContext, upload: Uuid, form: &mut Form) -> Result<Option<Response>> {
    let (number, row) = (place.record.number, place.row().id.clone());
    let hours = place.hours();
    let patch = Patch::writing(field_edits(viewer, place, &hours, form).await?);
    let revise = Command::Edit { patch, origin: Some(Origin { words: "a usage file".into(), evaluation_id: None }) };
    let changed = place.change_and_attach(viewer, revise, upload, Subject::Part(hours.clone()), form).await?;
    let Some(record) = changed else { return Ok(None) };
    let is_unfinished = record.verdict(&viewer.context()).about(&hours).any(|found| found.severity.blocks());
    let onward = match place.row().quotes.is_empty() {
        _ if is_unfinished => edit_link(&number, &hours.at("")),
        true => Tab::Overview.of(&number),
        false => comparison_link(&number, &row),
    };
    Ok(Some(done(&onward, "Filled in the past run, and attached the file as its evidence.")))
}

/// Each with the value that stood there when the page was made, so that a colleague's edit is not overwritten.
async fn field_edits(viewer: &Viewer, place: &RowContext, hours: &Part, form: &mut Form) -> Result<Vec<FieldEdit>> {
    for (name, message) in [(RUN, "Say which job, log or rental this is"), ("dated", "Give the date")] {
        if form.text(name).trim().is_empty() {
            form.add_error(name, message);
        }
    }
    let base = Part::Section(place.row().id.clone(), Section::Demand).at("base");
    let expected = form.require::<Decimal>(&base.to_string(), Kind::Number, "Give the GPU-hours that you expect");
    let is_taken = |address: &FieldRef| {
        address.part == base.part
            || (address.part.row() == hours.row() && form.includes(TAKE, &address.part.to_string()))
    };
    let mut inputs: Vec<(String, FieldRef)> =
        form.kept().filter_map(|(name, _)| Some((name.into(), name.parse().ok().filter(is_taken)?))).collect();
    inputs.push((RUN.into(), hours.at("source")));
    inputs.extend(["past_start", "past_end", "dated"].map(|key| (key.into(), hours.at(key))));
    let mut writes = vec![
        (hours.at("basis"), json!(Basis::PastRun)),
        (hours.at("expected"), json!(expected)),
        (hours.at("unit"), json!(Unit::GpuHours)),
        (hours.at("around_the_clock"), Value::Null),
    ];
    for (name, address) in inputs {
        match address.field().map(|field| read_input(field.kind, form.text(&name))) {
            Some(Ok(value)) => writes.push((address, value)),
            Some(Err(message)) => form.add_error(&name, message),
            None => {}
        }
    }
    let seen = records::version(viewer.store(), &place.record, form.version()?).await?;
    Ok(writes.into_iter().map(|(address, value)| FieldEdit { seen: seen.value_at(&address), address, value }).collect())
}
