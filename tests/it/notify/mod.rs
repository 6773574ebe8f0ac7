//! Mail, reminders, webhooks and single sign-on, each against a real peer or a stand-in on loopback.

mod instances;
mod mail;
mod mail_failures;
mod microsoft_mail;
pub mod peers;
mod providers;
mod receiver;
mod reminders;
mod reviews;
mod settings;
mod sign_on;
pub mod smtp;
mod spend;
mod webhooks;

use time::Duration;

use crate::support::TestApp;

impl TestApp {
    /// Does what the background work would have done by now.
    pub async fn catch_up(&self) {
        self.store.sweep().await.unwrap();
        self.app.notifier.work_until_idle(&self.store).await.unwrap();
    }

    pub async fn wait(&self, duration: Duration) {
        self.store.clock().set(self.store.now() + duration);
        self.catch_up().await;
    }
}
