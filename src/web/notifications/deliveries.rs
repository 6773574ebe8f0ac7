//! The delivery log of the mail server or of one webhook, and what an admin can do about a failure.

use askama::{Template, filters::HtmlSafe};
use axum::{
    extract::Path,
    response::{IntoResponse, Response},
};
use time::OffsetDateTime;
use uuid::Uuid;

use super::addresses;
use crate::{
    domain::{
        access::Permission::Administer,
        calendar::Zone,
        event::{Event, GeneralEvent},
        text::count,
    },
    notify::TestResult,
    store::{
        self, log,
        notify::{
            deliveries::{self, Backlog, Delivery, Status},
            outbox::{KEPT_FOR, MAIL_SERVER},
        },
    },
    web::{
        Error, Form, Result, Routes, Viewer, done,
        pager::{self, Pager},
    },
};

pub fn routes() -> Routes {
    Routes::default().post("/admin/deliveries/{peer}/again", Administer, send_again).post(
        "/admin/deliveries/{peer}/discard",
        Administer,
        discard,
    )
}

#[derive(Template)]
#[template(path = "notifications/deliveries.html")]
pub(super) struct Log {
    peer_id: Uuid,
    backlog: Backlog,
    deliveries: Vec<Delivery>,
    query: Form,
    pager: Pager,
    zone: Zone,
}

impl HtmlSafe for Log {}

impl Log {
    pub async fn read(viewer: &Viewer, peer_id: Uuid, query: Form) -> Result<Self> {
        let status = query.parse("status");
        let before = query.after();
        let mut deliveries = deliveries::list(viewer.store(), peer_id, status, before, pager::PAGE + 1).await?;
        let pager = Pager::cut(&query, &mut deliveries, |last| last.id);
        let backlog = deliveries::backlog(viewer.store(), peer_id).await?;
        Ok(Self { peer_id, backlog, deliveries, query, pager, zone: viewer.organisation.time_zone })
    }

    pub fn is_unused(&self) -> bool {
        self.deliveries.is_empty() && self.query.text("status").is_empty() && !self.query.has("after")
    }

    fn when(&self, instant: &OffsetDateTime) -> String {
        self.zone.show(*instant)
    }

    /// A program may need a message again that it has taken; a person does not.
    fn can_resend(&self, delivery: &Delivery) -> bool {
        let is_for_a_program = delivery.to.is_none();
        delivery.can_be_sent
            && (delivery.status == Status::Failed || delivery.status == Status::Delivered && is_for_a_program)
    }

    fn tone(&self, delivery: &Delivery) -> &'static str {
        match delivery.status {
            Status::Delivered => "ok",
            Status::Failed => "bad",
            Status::Waiting if delivery.answer.is_empty() => "",
            Status::Waiting => "warn",
        }
    }
}

/// The admin's tab that a peer is under, and its own page.
fn pages_of(peer_id: Uuid) -> (&'static str, String) {
    if peer_id == MAIL_SERVER {
        (addresses::MAIL, addresses::MAIL.into())
    } else {
        (addresses::WEBHOOKS, addresses::webhook(peer_id))
    }
}

#[derive(Template)]
#[template(path = "notifications/test_failed.html")]
struct TestFailed {
    cause: String,
    back: String,
}

pub(super) fn report(viewer: &Viewer, peer_id: Uuid, result: TestResult) -> Response {
    let (tab, back) = pages_of(peer_id);
    match result {
        TestResult::Delivered => done(&back, "The test was delivered."),
        TestResult::StillTrying => done(&back, "The test is still on its way. The list below will show how it ends."),
        TestResult::Failed(cause) => {
            viewer.admin_page(tab, "The test failed", &TestFailed { cause, back }).into_response()
        }
    }
}

async fn send_again(viewer: Viewer, Path(peer_id): Path<Uuid>, form: Form) -> Result<Response> {
    let only = form.all("id").next().map(str::parse).transpose().map_err(|_| Error::NotFound)?;
    if peer_id != MAIL_SERVER && !store::notify::webhooks::find(viewer.store(), peer_id).await?.subscription.active {
        let off = "This webhook is switched off, so nothing was tried. Switch it on, then try again.";
        return Ok(done(&pages_of(peer_id).1, off));
    }
    let messages = count(deliveries::send_again(viewer.store(), peer_id, only).await?, "message");
    Ok(done(&pages_of(peer_id).1, &format!("{messages} will be tried again now.")))
}

async fn discard(viewer: Viewer, Path(peer_id): Path<Uuid>) -> Result<Response> {
    let discarded = deliveries::discard_failed(viewer.store(), peer_id).await?;
    let summary = format!("Discarded {} that could not be delivered", count(discarded, "message"));
    if discarded > 0 {
        log::note(
            viewer.store(),
            Event::general(GeneralEvent::MessagesDiscarded(()), Some(viewer.actor(Administer)), &summary),
        )
        .await?;
    }
    Ok(done(&pages_of(peer_id).1, &format!("{summary}.")))
}
