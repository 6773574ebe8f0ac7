//! Whether mail works, and what became of each.

use askama::Template;
use axum::response::Response;

use super::{
    addresses::MAIL,
    deliveries::{Log, report},
};
use crate::{
    domain::{access::Permission::Administer, record::Refusal},
    store::notify::outbox::MAIL_SERVER,
    web::{Form, Page, Result, Routes, Viewer},
};

pub fn routes() -> Routes {
    Routes::default().get(MAIL, Administer, show).post("/admin/mail/test", Administer, test)
}

#[derive(Template)]
#[template(path = "notifications/mail.html")]
struct Mail<'a> {
    how: Option<String>,
    own_address: &'a str,
    log: Log,
}

async fn show(viewer: Viewer, query: Form) -> Result<Page> {
    let how = viewer.app.notifier.describe_mail();
    let log = Log::read(&viewer, MAIL_SERVER, query).await?;
    Ok(viewer.admin_page(MAIL, "Mail", &Mail { how, own_address: &viewer.account.email, log }))
}

async fn test(viewer: Viewer) -> Result<Response> {
    let notifier = &viewer.app.notifier;
    if !notifier.sends_mail() {
        return Err(Refusal::WrongState("Mail is not set up, so no test can be sent.".into()).into());
    }
    Ok(report(&viewer, MAIL_SERVER, notifier.test_mail(viewer.store(), &viewer.account).await?))
}
