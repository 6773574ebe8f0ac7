//! The decisions of a period, each a link to its dossier.

use askama::Template;

use super::{filter, period::Usual};
use crate::{
    audit::LoggedDecision,
    domain::{access::Permission, calendar::format_date, choice::Choice, field::Kind, record::Decision, text::count},
    export::Source,
    store::audit::{Selection, Snapshot},
    web::{
        Form, Page, Result, Routes, Viewer,
        pager::{self, Pager},
    },
};

pub const PAGE: &str = "/audit";
pub const DECIDED: &[Choice] = &[Decision::Rent.choice(), Decision::DontRent.choice()];
const INPUTS: &[&str] = &["from", "to", "decision"];

pub fn routes() -> Routes {
    Routes::default().get(PAGE, Permission::Audit, show)
}

#[derive(Template)]
#[template(path = "audit/decisions.html")]
struct Decisions<'a> {
    form: &'a Form,
    usual: Usual,
    decisions: Vec<LoggedDecision>,
    /// Whether they are all on this page.
    is_whole: bool,
    pager: Pager,
}

pub fn selection(form: &mut Form) -> Selection {
    Selection { decision: form.read("decision", Kind::Choice(DECIDED)), ..filter::period(form) }
}

async fn show(viewer: Viewer, mut form: Form) -> Result<Page> {
    let source = Source { selection: selection(&mut form), snapshot: Snapshot::now(viewer.store()).await? };
    let after = form.after().unwrap_or(0);
    let read = move || {
        let decisions =
            source.decisions()?.skip_while(|logged| logged.as_ref().is_ok_and(|logged| logged.seq <= after));
        decisions.take(pager::PAGE + 1).collect()
    };
    let mut decisions: Vec<LoggedDecision> = if form.is_valid() { super::go_through(read).await? } else { Vec::new() };
    let is_whole = after == 0 && decisions.len() <= pager::PAGE;
    let usual = Usual::on(PAGE, &viewer, &form);
    let pager = Pager::cut(&form, &mut decisions, |last| last.seq);
    let decisions = Decisions { form: &form, usual, decisions, is_whole, pager };
    Ok(super::page(&viewer, PAGE, &form, &decisions))
}
