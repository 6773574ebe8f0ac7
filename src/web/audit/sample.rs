//! A random sample of decisions that anyone can draw again from its seed.

use askama::Template;
use axum::response::{IntoResponse, Response};

use super::{
    decisions::{self, DECIDED},
    download::download,
    filter,
    period::{self, Usual},
};
use crate::{
    domain::{
        access::Permission,
        calendar::format_date,
        field::Kind,
        text::{count, storable},
    },
    export::{Draw, Export, Sample, Source},
    store::audit::{Selection, Snapshot},
    web::{Form, Page, Result, Routes, Viewer},
};

pub const PAGE: &str = "/audit/sample";
const LARGEST: usize = 1_000;
const SEED_LENGTH: usize = 200;
const INPUTS: &[&str] = &["seed", "size", "from", "to", "decision", "up_to"];

pub fn routes() -> Routes {
    Routes::default().get(PAGE, Permission::Audit, show).get("/audit/sample.csv", Permission::Audit, file)
}

#[derive(Template)]
#[template(path = "audit/sample.html")]
struct SamplePage<'a> {
    form: &'a Form,
    usual: Usual,
    drawn: Option<(Draw, Sample)>,
}

impl SamplePage<'_> {
    fn records(&self) -> String {
        let decisions = self.drawn.iter().flat_map(|(_, sample)| &sample.drawn);
        decisions.map(|logged| logged.record.number.0.to_string()).collect::<Vec<_>>().join(",")
    }
}

fn page(viewer: &Viewer, form: &Form, drawn: Option<(Draw, Sample)>) -> Page {
    super::page(viewer, PAGE, form, &SamplePage { form, usual: Usual::on(PAGE, viewer, form), drawn })
}

async fn show(viewer: Viewer, mut form: Form) -> Result<Page> {
    let has_chosen_a_period = period::take_choice(&mut form);
    if !form.has("seed") {
        return Ok(page(&viewer, &form.with("size", 25), None));
    }
    if has_chosen_a_period && form.text("seed").is_empty() {
        return Ok(page(&viewer, &form, None));
    }
    let now = Snapshot::now(viewer.store()).await?;
    let Some((draw, selection)) = read(&mut form, &now) else { return Ok(page(&viewer, &form, None)) };
    let source = Source { snapshot: now.up_to(draw.up_to).await?, selection };
    // The links on the page then name this population, whatever is decided later.
    form.set("up_to", draw.up_to);
    let drawn = super::go_through(move || Ok((draw.clone(), draw.among(source.decisions()?)?))).await?;
    Ok(page(&viewer, &form, Some(drawn)))
}

async fn file(viewer: Viewer, mut form: Form) -> Result<Response> {
    match read(&mut form, &Snapshot::now(viewer.store()).await?) {
        Some((draw, selection)) => download(&viewer, Permission::Audit, Export::Sample(draw), selection, None).await,
        None => Ok(page(&viewer, &form, None).into_response()),
    }
}

fn read(form: &mut Form, now: &Snapshot) -> Option<(Draw, Selection)> {
    let seed = form.text("seed").trim().to_owned();
    match storable(&seed, SEED_LENGTH) {
        Ok(()) if seed.is_empty() => form.add_error("seed", "Give a seed: any words or number of your own choosing"),
        Ok(()) => {}
        Err(message) => form.add_error("seed", message),
    }
    let size = form.require("size", Kind::Count, "Say how many decisions to draw");
    if size.is_some_and(|size| !(1..=LARGEST).contains(&size)) {
        form.add_error("size", format!("Draw from 1 to {LARGEST} decisions"));
    }
    let selection = decisions::selection(form);
    let up_to = if form.has("up_to") { form.parse("up_to") } else { Some(now.seq) };
    if !up_to.is_some_and(|seq| (0..=now.seq).contains(&seq)) {
        form.add_error("seed", "This link names an event that the history does not have. Draw the sample again");
    }
    Some((Draw { seed, size: size?, up_to: up_to? }, selection)).filter(|_| form.is_valid())
}
