//! A feed of one's own duties for a calendar program, behind a private link.

use askama::Template;
use axum::{
    extract::State,
    http::header,
    response::{IntoResponse, Response},
};
use icalendar::{Calendar, Component, Event, EventLike, Property};
use time::{OffsetDateTime, macros::format_description};

use super::{Access, App, Error, Form, Page, Result, Routes, Viewer, done, once};
use crate::{
    domain::access::Permission,
    paths::duty_link,
    store::{
        calendar,
        duties::{self, Filter, OpenDuty, Scope},
    },
};

const PATH: &str = "/account/calendar";
/// The earliest due are kept.
const MAX_EVENTS: usize = 2_000;
const REFRESH: &str = "PT1H";

pub fn routes() -> Routes {
    Routes::default()
        .get(PATH, Access::SignedIn, show)
        .post(PATH, Permission::ConfirmOwnDuty, issue)
        .post("/account/calendar/revoke", Access::SignedIn, revoke)
        // A calendar program cannot sign in. The secret is in the query, which logs leave out.
        .get("/duties.ics", Access::Anyone, send_feed)
}

#[derive(Template)]
#[template(path = "calendar/link.html")]
struct CalendarPage<'a> {
    viewer: &'a Viewer,
    made_at: Option<OffsetDateTime>,
    /// Known only at the moment that it is made.
    address: Option<String>,
}

async fn page(viewer: &Viewer, address: Option<String>) -> Result<Page> {
    let made_at = calendar::made_at(viewer.store(), &viewer.account).await?;
    Ok(viewer.account_page(PATH, "Your calendar", &CalendarPage { viewer, made_at, address }))
}

async fn show(viewer: Viewer) -> Result<Page> {
    page(&viewer, None).await
}

async fn issue(viewer: Viewer, form: Form) -> Result<Page> {
    let request = viewer.secret_request(&form);
    calendar::issue(viewer.store(), &viewer.account, &request).await?;
    // After a repeat, the link that the form made may have been replaced or revoked.
    let is_current = calendar::holder(viewer.store(), &request.secret).await?.is_some();
    page(&viewer, is_current.then(|| viewer.app.url(&format!("/duties.ics?key={}", request.secret.reveal())))).await
}

async fn revoke(viewer: Viewer) -> Result<Response> {
    calendar::revoke(viewer.store(), &viewer.account).await?;
    Ok(done(PATH, "The link no longer works."))
}

/// As iCalendar (RFC 5545): an all-day event for each open duty.
async fn send_feed(State(app): State<App>, query: Form) -> Result<Response> {
    let account = calendar::holder(&app.store, &query.text("key").into()).await?.ok_or(Error::NotFound)?;
    let filter = Filter { scope: Scope::Own, near: None, after: None, most: MAX_EVENTS };
    let duties = duties::open(&app.store, &account, &filter).await?;
    let stamp = app.store.now().format(format_description!("[year][month][day]T[hour][minute][second]Z"));
    let stamp = stamp.map_err(anyhow::Error::from)?;

    let mut feed = Calendar::new();
    feed.name("GPU rental duties");
    feed.append_property(Property::new("REFRESH-INTERVAL", REFRESH).add_parameter("VALUE", "DURATION").done());
    feed.append_property(Property::new("X-PUBLISHED-TTL", REFRESH));
    feed.extend(duties.iter().map(|duty| event(&app, duty, &stamp)));
    Ok(([(header::CONTENT_TYPE, "text/calendar; charset=utf-8")], feed.to_string()).into_response())
}

fn event(app: &App, duty: &OpenDuty, stamp: &str) -> Event {
    let kind = duty.id.kind;
    let link = app.url(&duty_link(duty.number, &duty.id));
    let mut event = Event::new();
    // The id outlasts an extension, so that the event moves and is not doubled.
    event
        .uid(&format!("{}.{}@rentgate", duty.evaluation_id, duty.id))
        .add_property("DTSTAMP", stamp)
        .summary(&format!("{kind}: {}", duty.place().replace(char::is_control, " ")))
        .description(&format!("{}\n{link}", kind.choice().hint))
        .url(&link)
        .add_property("TRANSP", "TRANSPARENT")
        .starts(duty.due);
    // An event ends on the first day that it does not include.
    if let Some(next_day) = duty.due.next_day() {
        event.ends(next_day);
    }
    event.done()
}
