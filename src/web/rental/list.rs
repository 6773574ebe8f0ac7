//! Open duties across all rentals.

use askama::Template;

use super::lines::{DutyLine, DutyLines};
use crate::{
    domain::{access::Permission, record::Refusal},
    store::duties::{self, Filter, OpenDuty, Scope},
    web::{
        Access, Error, Form, Page, Result, Routes, Viewer,
        pager::{PAGE, Pager},
    },
};

pub fn routes() -> Routes {
    Routes::default().get("/duties", Access::SignedIn, all)
}

#[derive(Template)]
#[template(path = "rental/all.html")]
struct All<'a> {
    viewer: &'a Viewer,
    scopes: Vec<Scope>,
    current: Scope,
    lines: DutyLines,
    pager: Pager,
}

async fn all(viewer: Viewer, query: Form) -> Result<Page> {
    let scopes: Vec<_> = Scope::ALL.iter().copied().filter(|scope| viewer.may(scope.permission())).collect();
    let scope = match query.text("show") {
        "" => scopes.first().copied().unwrap_or(Scope::Own),
        key => key.parse().map_err(|_| Error::NotFound)?,
    };
    if !scopes.contains(&scope) {
        return Err(Refusal::Forbidden(scope.permission().refusal()).into());
    }
    let filter = Filter { scope, near: None, after: query.after(), most: PAGE + 1 };
    let mut found = duties::open(viewer.store(), &viewer.account, &filter).await?;
    let pager = Pager::cut(&query, &mut found, OpenDuty::cursor);
    found.sort_by_key(|duty| (duty.due, duty.number, duty.row_number, duty.id.kind));
    let lines = DutyLines(found.iter().map(|duty| DutyLine::listed(&viewer, duty)).collect());
    Ok(viewer.page("Duties", &All { viewer: &viewer, scopes, current: scope, lines, pager }).under("/"))
}
