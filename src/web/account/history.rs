//! What admins have done to accounts and settings.

use askama::Template;

use crate::{
    domain::{access::Permission, calendar::Zone},
    store::log::{self, Logged},
    web::{
        Form, Page, Result, Routes, Viewer,
        changes::Changes,
        pager::{PAGE, Pager},
    },
};

pub const HISTORY: &str = "/admin/history";

pub fn routes() -> Routes {
    Routes::default().get(HISTORY, Permission::Administer, show)
}

#[derive(Template)]
#[template(path = "account/history.html")]
struct History {
    events: Vec<Logged>,
    zone: Zone,
    pager: Pager,
}

async fn show(viewer: Viewer, query: Form) -> Result<Page> {
    let mut events = log::of_administration(viewer.store(), query.after(), PAGE + 1).await?;
    let pager = Pager::cut(&query, &mut events, |last| last.seq);
    Ok(viewer.admin_page(HISTORY, "History", &History { events, zone: viewer.organisation.time_zone, pager }))
}
