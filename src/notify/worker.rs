//! The background work. Any number of instances may do it at once.

use std::{collections::HashMap, time::Duration};

use tokio::{
    task::{AbortHandle, JoinSet},
    time::{sleep, timeout},
};
use uuid::Uuid;

use super::Notifier;
use crate::store::{
    Result, Store, budgets, erasure,
    notify::outbox::{self, MAIL_SERVER},
    spend::flags,
};

const TICK: Duration = Duration::from_secs(1);
/// Keeps the log readable while the database is away.
const AFTER_AN_ERROR: Duration = Duration::from_secs(5);

impl Notifier {
    /// Works until it is dropped.
    pub async fn run(&self, store: &Store) {
        // Working out flags after a large bill takes a while, and no message is to wait for it.
        let mut watcher = JoinSet::new();
        loop {
            watcher.try_join_next();
            if watcher.is_empty() {
                let (this, store) = (self.clone(), store.clone());
                watcher.spawn(async move {
                    // So that a page seldom has to wait for it.
                    rest_after_error("count the budgets", budgets::catch_up(&store).await).await;
                    rest_after_error("work out flags", this.watch_spend(&store).await).await;
                });
            }
            rest_after_error("queue or find messages", self.send_what_is_due(store).await).await;
            sleep(TICK).await;
        }
    }

    /// Does once, and in turn, all that [`Self::run`] keeps doing.
    pub async fn work_until_idle(&self, store: &Store) -> Result<()> {
        let refreshed = self.watch_spend(store).await;
        self.send_what_is_due(store).await.and(refreshed)
    }

    async fn watch_spend(&self, store: &Store) -> Result<()> {
        while let Some(_no_erasure) = erasure::hold_off(store).await? {
            if !flags::refresh(store).await? {
                return self.mail_unapproved_spend(store).await;
            }
        }
        Ok(())
    }

    /// Each peer gets a task of its own, so that a slow one holds up no other.
    async fn send_what_is_due(&self, store: &Store) -> Result<()> {
        let mut tasks = JoinSet::new();
        let mut busy = HashMap::<Uuid, AbortHandle>::new();
        loop {
            // A failure here is returned last, so that it holds up nothing that is already queued.
            let Some(no_erasure) = erasure::hold_off(store).await? else { return Ok(()) };
            let steps = [self.announce(store).await, self.remind(store).await, self.mail_a_flag(store).await];
            drop(no_erasure);
            let may_be_more = steps.iter().any(|step| matches!(step, Ok(true)));

            busy.retain(|_, task| !task.is_finished());
            for peer in self.peers_with_due_messages(store).await? {
                busy.entry(peer).or_insert_with(|| {
                    let (this, store) = (self.clone(), store.clone());
                    tasks.spawn(async move { rest_after_error("deliver", this.serve_peer(&store, peer).await).await })
                });
            }

            // While a peer thinks, new events are still looked for once a tick.
            if !may_be_more && matches!(timeout(TICK, tasks.join_next()).await, Ok(None)) {
                return steps.into_iter().try_for_each(|step| step.map(drop));
            }
        }
    }

    /// An instance that has no mail server leaves mail to one that has.
    async fn peers_with_due_messages(&self, store: &Store) -> Result<Vec<Uuid>> {
        let peers = outbox::peers_with_due_messages(store).await?;
        Ok(peers.into_iter().filter(|&peer| peer != MAIL_SERVER || self.sends_mail()).collect())
    }
}

async fn rest_after_error(what: &str, outcome: Result<()>) {
    if let Err(error) = outcome {
        tracing::warn!(%error, "could not {what}");
        sleep(AFTER_AN_ERROR).await;
    }
}
