//! Telling people and programs what happened.
//!
//! A save writes only its event. In the background, events and deadlines become messages in the outbox,
//! and the outbox is delivered, so no peer can slow a save or make it fail.

mod announce;
mod audience;
mod deadline;
mod deliver;
mod mail;
mod remind;
mod remind_reviewers;
mod retry;
mod schedule;
mod settings;
mod site;
mod spend;
mod webhook;
mod worker;

use std::sync::Arc;

use anyhow::Context;
use sqlx::PgConnection;
use time::OffsetDateTime;
use url::Url;

pub use self::{deliver::TestResult, mail::Purpose, settings::Settings, webhook::format_key};
use self::{
    mail::Mailer,
    site::{RecordPage, Site},
    webhook::{AllowedNetworks, WebhookClient},
};
use crate::{
    domain::access::Account,
    peer,
    store::{self, links, notify::outbox},
};

#[derive(Clone)]
pub struct Notifier {
    mailer: Option<Arc<Mailer>>,
    webhook_client: Arc<WebhookClient>,
    site: Site,
}

impl Notifier {
    /// Checks the settings and calls nobody, so that the app starts while its peers are down.
    pub fn new(settings: &Settings, public_url: &Url) -> anyhow::Result<Self> {
        let authorities = peer::authorities(settings.extra_ca.as_deref()).context("--extra-ca cannot be used")?;
        Ok(Self {
            mailer: Mailer::new(settings, &authorities)?.map(Arc::new),
            webhook_client: Arc::new(WebhookClient::new(
                AllowedNetworks(settings.allow_private_webhooks.clone()),
                authorities,
            )),
            site: Site(public_url.origin().ascii_serialization().into()),
        })
    }

    /// How mail is sent, in a sentence. None when it is not set up.
    pub fn describe_mail(&self) -> Option<String> {
        self.mailer.as_deref().map(Mailer::describe)
    }

    pub fn sends_mail(&self) -> bool {
        self.mailer.is_some()
    }

    pub fn read_webhook_url(&self, typed: &str) -> Result<Url, String> {
        self.webhook_client.networks.read_url(typed)
    }

    /// Queues the mail for a one-time link with the change that made it. Nothing is queued without a mail server.
    pub async fn send_link(
        &self,
        tx: &mut PgConnection,
        account: &Account,
        purpose: Purpose,
        now: OffsetDateTime,
    ) -> store::Result<()> {
        if self.sends_mail() {
            outbox::queue_link(tx, &purpose.mail(account), now, links::LIFETIME).await?;
        }
        Ok(())
    }
}
