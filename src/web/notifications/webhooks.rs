//! Adding, changing, testing and removing webhooks.

use std::collections::BTreeSet;

use askama::Template;
use axum::{
    extract::Path,
    response::{IntoResponse, Response},
};
use uuid::Uuid;

use super::{
    addresses::{self, WEBHOOKS},
    deliveries::{Log, report},
};
use crate::{
    domain::{
        access::Permission::Administer,
        field::Kind,
        text,
        webhook::{Format, Subscription, Topic},
    },
    notify::format_key,
    store::{
        self,
        notify::{
            deliveries::{self, Backlog},
            webhooks::{self, KEY_OVERLAP, Webhook},
        },
    },
    web::{Form, Page, Result, Routes, Viewer, done, once},
};

const ADDED: &str = "Added the webhook. Send a test to see that it arrives.";
const NAME_LENGTH: usize = 100;

pub fn routes() -> Routes {
    Routes::default()
        .get(WEBHOOKS, Administer, list)
        .form("/admin/webhooks/new", Administer, ask_for_new, add)
        .taking_secrets()
        .get("/admin/webhooks/{id}", Administer, show)
        .form("/admin/webhooks/{id}/edit", Administer, edit, change)
        .taking_secrets()
        .post("/admin/webhooks/{id}/test", Administer, test)
        .post("/admin/webhooks/{id}/secret", Administer, replace_secret)
        .post("/admin/webhooks/{id}/remove", Administer, remove)
}

#[derive(Template)]
#[template(path = "notifications/webhooks.html")]
struct WebhookList {
    webhooks: Vec<(Webhook, Backlog)>,
}

#[derive(Template)]
#[template(path = "notifications/webhook.html")]
struct WebhookPage<'a> {
    id: Uuid,
    subscription: &'a Subscription,
    secret: String,
    log: Log,
}

#[derive(Template)]
#[template(path = "notifications/webhook_form.html")]
struct WebhookForm<'a> {
    title: &'a str,
    id: Option<Uuid>,
    form: &'a Form,
}

async fn list(viewer: Viewer) -> Result<Page> {
    let mut webhooks = Vec::new();
    for webhook in webhooks::all(viewer.store()).await? {
        let backlog = deliveries::backlog(viewer.store(), webhook.id).await?;
        webhooks.push((webhook, backlog));
    }
    Ok(viewer.admin_page(WEBHOOKS, "Webhooks", &WebhookList { webhooks }))
}

async fn show(viewer: Viewer, Path(id): Path<Uuid>, query: Form) -> Result<Page> {
    let Webhook { subscription, key, .. } = webhooks::find(viewer.store(), id).await?;
    let one = WebhookPage {
        id,
        subscription: &subscription,
        secret: format_key(&key),
        log: Log::read(&viewer, id, query).await?,
    };
    Ok(viewer.admin_page(WEBHOOKS, &subscription.name, &one))
}

fn form_page(viewer: &Viewer, id: Option<Uuid>, form: &Form) -> Page {
    let title = if id.is_some() { "Edit the webhook" } else { "Add a webhook" };
    viewer.admin_page(WEBHOOKS, title, &WebhookForm { title, id, form }).with_form(form)
}

async fn ask_for_new(viewer: Viewer) -> Page {
    form_page(&viewer, None, &Form::default().with_each("topics", [Topic::Reviews.key(), Topic::Decisions.key()]))
}

fn form_of(subscription: Subscription) -> Form {
    let Subscription { name, url, format, topics, active } = subscription;
    let form = Form::default().with("name", name).with("url", url).with("format", format.key());
    form.with_tick("off", !active).with_each("topics", topics.into_iter().map(Topic::key)).opened()
}

async fn edit(viewer: Viewer, Path(id): Path<Uuid>) -> Result<Page> {
    Ok(form_page(&viewer, Some(id), &form_of(webhooks::find(viewer.store(), id).await?.subscription)))
}

fn read(viewer: &Viewer, form: &mut Form) -> Option<Subscription> {
    let name = form.text("name").trim().to_owned();
    if name.is_empty() {
        form.add_error("name", "Give the webhook a name");
    } else if let Err(message) = text::storable(&name, NAME_LENGTH) {
        form.add_error("name", message);
    }
    let url = viewer.app.notifier.read_webhook_url(form.text("url")).map_err(|message| form.add_error("url", message));
    let format = form.require("format", Kind::Choice(Format::OPTIONS), "Say what it should send");
    let topics: BTreeSet<_> = form.all("topics").filter_map(|topic| topic.parse().ok()).collect();
    if topics.is_empty() {
        form.add_error("topics", "Choose at least one topic");
    }
    let subscription = Subscription { name, url: url.ok()?, format: format?, topics, active: !form.has("off") };
    form.is_valid().then_some(subscription)
}

async fn add(viewer: Viewer, mut form: Form) -> Result<Response> {
    if let Some(subscription) = read(&viewer, &mut form) {
        let mut administration = viewer.administer().await?;
        if administration.is_repeat(form.idempotency_key()).await? {
            drop(administration);
            let added = webhooks::all(viewer.store()).await?.into_iter().rfind(|it| it.subscription == subscription);
            return Ok(match added {
                Some(webhook) => done(&addresses::webhook(webhook.id), ADDED),
                None => done(WEBHOOKS, "This form has added its webhook already, so nothing was added."),
            });
        }
        if let Some(id) = form.take_errors(administration.add_webhook(&subscription).await)? {
            administration.commit().await?;
            return Ok(done(&addresses::webhook(id), ADDED));
        }
    }
    Ok(form_page(&viewer, None, &form).into_response())
}

async fn change(viewer: Viewer, Path(id): Path<Uuid>, mut form: Form) -> Result<Response> {
    let Some(subscription) = read(&viewer, &mut form) else {
        return Ok(form_page(&viewer, Some(id), &form).into_response());
    };
    let mut administration = viewer.administer().await?;
    let current = administration.webhook(id).await?.subscription;
    if subscription != current && form.merge_if_outdated(&form_of(current)) {
        return Ok(form_page(&viewer, Some(id), &form).into_response());
    }
    administration.change_webhook(id, &subscription).await?;
    administration.commit().await?;
    Ok(done(&addresses::webhook(id), "Saved the webhook."))
}

async fn test(viewer: Viewer, Path(id): Path<Uuid>) -> Result<Response> {
    let webhook = webhooks::find(viewer.store(), id).await?;
    Ok(report(&viewer, id, viewer.app.notifier.test_webhook(viewer.store(), &webhook).await?))
}

async fn replace_secret(viewer: Viewer, Path(id): Path<Uuid>, form: Form) -> Result<Response> {
    let mut administration = viewer.administer().await?;
    // A second replacement would end the secret that the receiver still has.
    if !administration.is_repeat(form.idempotency_key()).await? {
        administration.replace_webhook_key(id).await?;
        administration.commit().await?;
    }
    let hours = KEY_OVERLAP.whole_hours();
    let notice = format!("Replaced the secret. Give the receiver the new one within {hours} hours.");
    Ok(done(&addresses::webhook(id), &notice))
}

async fn remove(viewer: Viewer, Path(id): Path<Uuid>) -> Result<Response> {
    let mut administration = viewer.administer().await?;
    match administration.remove_webhook(id).await {
        Err(store::Error::NotFound) => return Ok(done(WEBHOOKS, "That webhook has been removed.")),
        removed => removed?,
    }
    administration.commit().await?;
    Ok(done(WEBHOOKS, "Removed the webhook."))
}
