//! The matches that leads have confirmed.

use askama::Template;
use axum::{extract::Path, response::Response};
use uuid::Uuid;

use super::frame::{self, MATCHES, OVERVIEW};
use crate::{
    domain::{
        access::Permission::{Read, Write},
        calendar::Zone,
        record::Number,
        spend::{Entered, Match, RECORD_TAG},
        text::quoted,
    },
    paths::Tab,
    store::{self, bills, ledger, records},
    web::{
        Form, Page, Result, Routes, Viewer, done,
        pager::{PAGE, Pager},
    },
};

pub fn routes() -> Routes {
    Routes::default().get(MATCHES, Read, list).post("/spend/matches/{match}/remove", Write, remove)
}

#[derive(Template)]
#[template(path = "spend/matches.html")]
struct List<'a> {
    matches: Vec<&'a Entered<Match>>,
    zone: Zone,
    is_lead: bool,
    pager: Pager,
}

async fn list(viewer: Viewer, query: Form) -> Result<Page> {
    let ledger = ledger::now(viewer.store()).await?;
    let before = query.after().unwrap_or(i64::MAX);
    let matches = ledger.matches.iter().rev().filter(|it| it.is_in_force() && it.seq < before);
    let mut matches: Vec<_> = matches.take(PAGE + 1).collect();
    let pager = Pager::cut(&query, &mut matches, |last| last.seq);
    let body = List { matches, zone: viewer.organisation.time_zone, is_lead: viewer.may(Write), pager };
    Ok(frame::tab(&viewer, MATCHES, &body))
}

async fn remove(viewer: Viewer, Path(id): Path<Uuid>) -> Result<Response> {
    bills::remove_match(viewer.store(), viewer.account.id, id).await?;
    Ok(done(MATCHES, "Removed the match."))
}

/// The record whose number was typed into an input that may be empty.
pub async fn record_in(viewer: &Viewer, form: &mut Form, name: &str) -> Result<Option<Number>> {
    let read = |typed: &str| {
        typed.parse::<Number>().map_err(|_| format!("{} is not an evaluation’s number, such as RG-12", quoted(typed)))
    };
    let Some(number) = form.read_with(name, read) else { return Ok(None) };
    match records::id_of(viewer.store(), number).await {
        Ok(_) => Ok(Some(number)),
        Err(store::Error::NotFound) => {
            form.add_error(name, format!("There is no evaluation {number}"));
            Ok(None)
        }
        Err(error) => Err(error.into()),
    }
}
