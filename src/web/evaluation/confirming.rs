//! Dating all that a renewal or a copy took over, in one step, once a lead has read it.

use axum::{extract::Path, response::Response};
use serde_json::{Value, json};

use super::{next_steps::awaits_confirmation, overview};
use crate::{
    domain::{
        access::Permission::Write,
        record::{Command, Edit, FieldEdit, Number, Refusal},
    },
    paths::Tab,
    web::{Form, Result, Routes, Viewer, done},
};

const CONFIRMED: &str = "Confirmed. The answers are dated today.";

pub fn routes() -> Routes {
    Routes::default().post("/evaluations/{number}/confirm", Write, confirm)
}

async fn confirm(viewer: Viewer, Path(number): Path<Number>, mut form: Form) -> Result<Response> {
    let record = viewer.record(number).await?;
    let context = viewer.context();
    let verdict = record.verdict(&context);
    let undated = verdict.blockers().filter(|finding| awaits_confirmation(&record.content, &verdict, finding));
    let today = json!(record.today(&context));
    let edits: Vec<_> =
        undated.map(|it| FieldEdit { address: it.address.clone(), seen: Value::Null, value: today.clone() }).collect();
    let overview = Tab::Overview.of(&number);
    // The second of two clicks finds nothing left to date.
    if edits.is_empty() {
        return Ok(done(&overview, CONFIRMED));
    }
    // Only what was on the page can be confirmed.
    if form.version()? != record.state.version {
        form.mark_outdated(Refusal::Stale { current: record.state.version }.to_string());
    } else if viewer.take(number, Command::Edit { edit: Edit::Write(edits), origin: None }, &mut form).await?.is_some()
    {
        return Ok(done(&overview, CONFIRMED));
    }
    overview::again(&viewer, number, form).await
}
