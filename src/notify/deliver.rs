//! One attempt at one message.

use std::time::Duration;

use uuid::Uuid;

use super::{
    Notifier, Site,
    mail::{AskMail, Email, Mailer},
    retry::{Failure, FailureKind},
    webhook::Notice,
};
use crate::{
    domain::{access::Account, text::one_line},
    paths,
    store::{
        Result, Store, accounts, links,
        notify::{
            outbox::{self, AttemptResult, Leased, MAIL_SERVER, Message},
            webhooks::{self, Webhook},
        },
    },
};

const ANSWER_LENGTH: usize = 300;
const DEAD_LINK: &str = "Not sent: its link has been used, or the account has changed. Make a new one under People";
/// How long an admin is kept waiting for a test. The attempt itself goes on.
const PATIENCE: Duration = Duration::from_secs(25);

/// How a test went.
#[derive(Debug)]
pub enum TestResult {
    Delivered,
    Failed(String),
    StillTrying,
}

impl Notifier {
    pub async fn test_mail(&self, store: &Store, admin: &Account) -> Result<TestResult> {
        self.test(store, &Email::test(&self.site).to(admin.id, "Test")).await
    }

    pub async fn test_webhook(&self, store: &Store, webhook: &Webhook) -> Result<TestResult> {
        self.test(store, &Notice::test(store.now(), &self.site).to(webhook)).await
    }

    async fn test(&self, store: &Store, message: &Message) -> Result<TestResult> {
        let leased = outbox::queue_leased(store, message).await?;
        let (this, store) = (self.clone(), store.clone());
        let attempt = tokio::spawn(async move { this.attempt(&store, &leased).await });
        Ok(match tokio::time::timeout(PATIENCE, attempt).await {
            Ok(Ok(outcome)) => outcome?.map_or(TestResult::Delivered, TestResult::Failed),
            _ => TestResult::StillTrying,
        })
    }

    /// Sends a peer its messages, oldest first, until none is due or it needs a rest.
    pub(super) async fn serve_peer(&self, store: &Store, peer_id: Uuid) -> Result<()> {
        while let Some(message) = outbox::lease(store, peer_id).await? {
            self.attempt(store, &message).await?;
        }
        Ok(())
    }

    /// Gives the cause of the failure, if it was one.
    async fn attempt(&self, store: &Store, message: &Leased) -> Result<Option<String>> {
        let sent = match (message.account_id, &self.mailer) {
            _ if message.peer_id != MAIL_SERVER => self.post(store, message).await?,
            (Some(id), Some(mailer)) => {
                mail(mailer, store, &self.site, message, &accounts::find(store, id).await?).await?
            }
            (None, Some(mailer)) => AskMail::send(mailer, store, &self.site, message).await?,
            (_, None) => Err(FailureKind::DOWN.with_message("Mail is not set up")),
        };
        let Failure { kind, message: cause } = match sent {
            Ok(answer) => {
                outbox::settle(store, message, AttemptResult::Delivered, &one_line(&answer, ANSWER_LENGTH)).await?;
                return Ok(None);
            }
            Err(failure) => failure,
        };
        let [.., jitter] = *message.id.as_bytes();
        let wait = kind.wait(message.attempts, jitter);
        let cause = one_line(&cause, ANSWER_LENGTH);
        let Leased { id, attempts, .. } = message;
        tracing::warn!(%id, attempts, again = wait.is_some(), cause, "a delivery failed");
        if wait.is_none() && message.peer_id == MAIL_SERVER && message.account_id.is_none() {
            AskMail::give_up(store, &self.audience(store).await?, message).await?;
        }
        outbox::settle(store, message, AttemptResult::Failed { wait, pause_peer: kind.pause(wait) }, &cause).await?;
        Ok(Some(cause))
    }

    async fn post(&self, store: &Store, message: &Leased) -> Result<Result<String, Failure>> {
        let webhook = webhooks::find(store, message.peer_id).await?;
        let url = webhook.subscription.url.as_str();
        let keys = webhook.keys(store.now());
        let sent = self.webhook_client.post(message.id, url, &keys, &message.body).await;
        if sent.as_ref().is_err_and(|failure| failure.kind == FailureKind::Gone) {
            webhooks::switch_off(store, &webhook).await?;
        }
        Ok(sent)
    }
}

/// It goes to the address that the account has now, so correcting a typing error and sending again works.
async fn mail(
    mailer: &Mailer,
    store: &Store,
    site: &Site,
    message: &Leased,
    to: &Account,
) -> Result<Result<String, Failure>> {
    if !to.active {
        return Ok(Err(FailureKind::Rejected.with_message("The account has been deactivated")));
    }
    let mut email: Email = match serde_json::from_str(&message.body) {
        Ok(email) => email,
        Err(error) => return Ok(Err(FailureKind::Rejected.with_message(error.to_string()))),
    };
    if message.expires_at.is_some() {
        let Some(secret) = links::issue_for_mail(store, to).await? else {
            return Ok(Err(FailureKind::Rejected.with_message(DEAD_LINK)));
        };
        email.url = site.page(&paths::one_time_link(&secret));
    }
    if let Some(awaited) = &email.awaits
        && !awaited.still_holds(store, to.id).await?
    {
        return Ok(Ok("Not sent, since it is out of date".into()));
    }
    Ok(mailer.send(message.id, message.queued_at, &to.email, &email).await)
}
