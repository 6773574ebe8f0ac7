//! One line of the spend without an approval: match it to a record, or start an evaluation from it.

use askama::Template;
use axum::{
    extract::Path,
    response::{IntoResponse, Response},
};

use super::{
    frame::{self, OVERVIEW, in_period, period_of},
    matches::record_in,
    views::Groups,
};
use crate::{
    domain::{
        access::Permission::Write,
        record::Refusal,
        spend::{MatchEffect, Selector, Span, Unapproved},
        text::shortened,
    },
    paths::Tab,
    store::{
        self, bills,
        spend::{
            Books,
            rentals::{self, Suggestion},
        },
    },
    web::{Form, Page, Result, Routes, Viewer, done, once},
};

const SUGGESTED: i64 = 5;

pub fn routes() -> Routes {
    Routes::default().get("/spend/lines/{line}", Write, show).post("/spend/lines/{line}", Write, save)
}

#[derive(Template)]
#[template(path = "spend/unapproved.html")]
struct Matching<'a> {
    form: &'a Form,
    groups: Groups<'a>,
    ways: Vec<Way>,
    suggestions: Vec<Suggestion>,
    back: String,
}

/// One way to match the line, as an option of the form.
struct Way {
    value: String,
    label: String,
    hint: String,
    is_measured: bool,
    is_chosen: bool,
}

impl Way {
    fn of(selector: &Selector, effect: Option<&MatchEffect>, found: &Unapproved) -> Self {
        let takes = |effect: &MatchEffect| {
            let part = if effect.of_this == found.cost { "all".into() } else { effect.of_this.to_string() };
            let others = if effect.of_others.is_empty() { "no".into() } else { format!("{} of", effect.of_others) };
            format!("Takes {part} of this, and {others} other spend without an approval")
        };
        let hint = effect.map_or("You see what it takes before it is matched".into(), takes);
        let value = serde_json::json!(selector).to_string();
        Self { value, label: format!("Lines of {selector}"), hint, is_measured: effect.is_some(), is_chosen: false }
    }
}

impl Matching<'_> {
    /// The choice was sent before its figure had been shown.
    fn awaits_confirmation(&self) -> bool {
        self.form.has("selector") && self.form.is_valid()
    }

    fn is_picked(&self, suggestion: &Suggestion) -> bool {
        self.form.includes("suggested", &suggestion.number.to_string())
    }
}

async fn find(viewer: &Viewer, id: &str, period: Span, chosen: Option<&Selector>) -> Result<Option<Unapproved>> {
    Ok(Books::now(viewer.store()).await?.unapproved(period, id, chosen).await?)
}

async fn page(viewer: &Viewer, found: &Unapproved, period: Span, form: &Form) -> Result<Page> {
    let mut ways: Vec<_> =
        found.ways().iter().map(|(selector, effect)| Way::of(selector, effect.as_ref(), found)).collect();
    let chosen = ways.iter().position(|way| form.includes("selector", &way.value)).unwrap_or(0);
    if let Some(way) = ways.get_mut(chosen) {
        way.is_chosen = true;
    }
    let mut suggestions = rentals::suggestions(viewer.store(), &found.thing.provider, found.days, SUGGESTED).await?;
    suggestions.retain(|it| found.groups.iter().any(|group| group.record != Some(it.number)));
    let groups = Groups::new(found.groups.iter().collect(), None);
    let body = Matching { form, groups, ways, suggestions, back: in_period(OVERVIEW, period) };
    Ok(frame::step(viewer, OVERVIEW, "Whose spend is this?", &body).with_form(form))
}

fn settled(period: Span) -> Response {
    done(&in_period(OVERVIEW, period), "That line has no spend without an approval any more.")
}

async fn show(viewer: Viewer, Path(id): Path<String>, mut form: Form) -> Result<Response> {
    let period = period_of(&mut form);
    match find(&viewer, &id, period, None).await? {
        Some(found) => Ok(page(&viewer, &found, period, &form).await?.into_response()),
        None => Ok(settled(period)),
    }
}

async fn save(viewer: Viewer, Path(id): Path<String>, mut form: Form) -> Result<Response> {
    let period = period_of(&mut form);
    let selector: Option<Selector> = serde_json::from_str(form.text("selector")).ok();
    let Some(found) = find(&viewer, &id, period, selector.as_ref()).await? else { return Ok(settled(period)) };
    if !found.ways().iter().any(|(offered, _)| Some(offered) == selector.as_ref()) {
        let message = if selector.is_some() {
            "Those lines have none of this spend. Choose others"
        } else {
            "Choose which lines are meant"
        };
        form.add_error("selector", message);
    }
    let is_start = form.has("start");
    let input = if form.text("record").trim().is_empty() { "suggested" } else { "record" };
    let number = if is_start { None } else { record_in(&viewer, &mut form, input).await? };
    if !is_start && number.is_none() && form.error_at(input).is_none() {
        form.add_error("record", "Choose an evaluation, or give its number");
    }
    let (Some(selector), true) = (selector, form.is_valid() && form.includes("measured", form.text("selector"))) else {
        return Ok(page(&viewer, &found, period, &form).await?.into_response());
    };

    let lines = shortened(&selector.to_string(), 200);
    if let Some(number) = number {
        let added = bills::add_match(viewer.store(), viewer.account.id, selector, number).await;
        if let Err(store::Error::Refused(Refusal::WrongState(message))) = added {
            form.add_error("record", message);
            return Ok(page(&viewer, &found, period, &form).await?.into_response());
        }
        added?;
        return Ok(done(&in_period(OVERVIEW, period), &format!("{number} now has the spend of {lines}.")));
    }
    let content = found.evaluation(viewer.organisation.time_zone);
    let started = bills::start_evaluation(viewer.store(), viewer.account.id, selector, content, form.idempotency_key());
    let record = started.await?;
    Ok(done(&Tab::Overview.of(&record.number), &format!("Started from the bills, with the spend of {lines}.")))
}
