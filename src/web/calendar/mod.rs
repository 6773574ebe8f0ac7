//! A feed of one's own duties for a calendar program, behind a private link.

mod feed;

use askama::Template;
use axum::response::Response;
use time::OffsetDateTime;

use super::{Access, Form, Page, Result, Routes, Viewer, done, once};
use crate::{domain::access::Permission, store::calendar};

const PATH: &str = "/account/calendar";

pub fn routes() -> Routes {
    Routes::default()
        .get(PATH, Access::SignedIn, show)
        .post(PATH, Permission::ConfirmOwnDuty, issue)
        .post("/account/calendar/revoke", Access::SignedIn, revoke)
        // A calendar program cannot sign in. The secret is in the query, which logs leave out.
        .get("/duties.ics", Access::Anyone, feed::send)
}

#[derive(Template)]
#[template(path = "calendar/link.html")]
struct CalendarPage<'a> {
    viewer: &'a Viewer,
    made_at: Option<OffsetDateTime>,
    /// Known only at the moment that it is made.
    address: Option<String>,
}

async fn show(viewer: Viewer) -> Result<Page> {
    let made_at = calendar::made_at(viewer.store(), &viewer.account).await?;
    Ok(viewer.account_page(PATH, "Your calendar", &CalendarPage { viewer: &viewer, made_at, address: None }))
}

async fn issue(viewer: Viewer, form: Form) -> Result<Page> {
    let request = viewer.secret_request(&form);
    calendar::issue(viewer.store(), &viewer.account, &request).await?;
    // After a repeat, the link that the form made may have been replaced or revoked.
    if calendar::holder(viewer.store(), &request.secret).await?.is_none() {
        return show(viewer).await;
    }
    let address = Some(viewer.app.url(&format!("/duties.ics?key={}", request.secret.reveal())));
    Ok(viewer.account_page(
        PATH,
        "Your calendar",
        &CalendarPage { viewer: &viewer, made_at: Some(viewer.now), address },
    ))
}

async fn revoke(viewer: Viewer) -> Result<Response> {
    calendar::revoke(viewer.store(), &viewer.account).await?;
    Ok(done(PATH, "The link no longer works."))
}
