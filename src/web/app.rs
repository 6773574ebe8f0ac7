//! The running app: what every handler shares.

use std::{
    collections::BTreeMap,
    net::SocketAddr,
    ops::Deref,
    sync::Arc,
    time::{Duration, Instant},
};

use tokio::{task::JoinSet, time::sleep};
use url::Url;
use uuid::Uuid;

use super::serving;
use crate::{
    audit::Key,
    domain::access::Role,
    notify::{self, Notifier},
    paths::one_time_link,
    secret::Secret,
    sso,
    store::{Store, spend::no_record},
};

const SWEEP_EVERY: Duration = Duration::from_secs(60 * 60);

#[derive(Debug, Clone, Default, clap::Args)]
#[group(skip)]
pub struct Settings {
    #[command(flatten)]
    pub serving: serving::Settings,
    #[command(flatten)]
    pub notify: notify::Settings,
    #[command(flatten)]
    pub sso: sso::Settings,
}

#[derive(Clone)]
pub struct App(Arc<Shared>);

pub struct Shared {
    pub store: Store,
    pub key: Key,
    pub settings: Settings,
    /// Where people reach the app.
    pub public_url: Url,
    pub notifier: Notifier,
    pub sign_on: Option<sso::Provider>,
    /// Accounts that anyone may enter with one click. Empty but in the demo.
    pub demo_accounts: BTreeMap<Role, Uuid>,
    pub spend_with_no_record: no_record::Watch,
}

impl Deref for App {
    type Target = Shared;

    fn deref(&self) -> &Shared {
        &self.0
    }
}

impl App {
    pub fn new(
        store: Store,
        key: Key,
        settings: Settings,
        listening_on: SocketAddr,
        demo_accounts: BTreeMap<Role, Uuid>,
    ) -> anyhow::Result<Self> {
        let public_url = settings.serving.public_url(listening_on)?;
        let notifier = Notifier::new(&settings.notify, &public_url)?;
        let sign_on = sso::Provider::new(&settings.sso, &public_url)?;
        let spend_with_no_record = no_record::Watch::default();
        let shared =
            Shared { store, key, settings, public_url, notifier, sign_on, demo_accounts, spend_with_no_record };
        Ok(Self(Arc::new(shared)))
    }

    pub fn is_https(&self) -> bool {
        self.public_url.scheme() == "https"
    }

    pub fn takes_passwords(&self) -> bool {
        !self.settings.sso.no_passwords
    }

    /// The full address of one of our paths.
    pub fn url(&self, path: &str) -> String {
        self.public_url.origin().ascii_serialization() + path
    }

    pub fn link_to(&self, secret: &Secret) -> String {
        self.url(&one_time_link(secret))
    }

    /// Does the background work, until it is dropped.
    pub async fn work(&self) {
        // Reading many bills keeps a thread busy, and this one also accepts connections.
        let mut watching = JoinSet::new();
        watching.spawn(self.clone().watch_spend());
        tokio::join!(self.sweep(), self.notifier.run(&self.store));
    }

    async fn sweep(&self) {
        loop {
            if let Err(error) = self.store.sweep().await {
                tracing::warn!(%error, "expired sessions could not be cleared");
            }
            sleep(SWEEP_EVERY).await;
        }
    }

    async fn watch_spend(self) {
        loop {
            let began = Instant::now();
            let rest = match self.spend_with_no_record.refresh(&self.store).await {
                // However many bills there are, this takes a twentieth of the time at most.
                Ok(()) => Duration::from_secs(1) + began.elapsed() * 20,
                Err(error) => {
                    tracing::warn!(%error, "could not look for spend with no record");
                    Duration::from_secs(60)
                }
            };
            sleep(rest).await;
        }
    }
}
