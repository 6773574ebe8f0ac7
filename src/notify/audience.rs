//! Who can be told of something: accounts by mail, and webhooks.

use std::collections::HashSet;

use uuid::Uuid;

use super::{Notifier, Site, webhook::Notice};
use crate::{
    domain::{
        access::{Account, Permission},
        record::Record,
        webhook,
    },
    store::{
        Result, Store, accounts,
        notify::{
            mail_choices::{self, Topic},
            outbox::Message,
            webhooks::{self, Webhook},
        },
    },
};

pub(super) struct Audience {
    pub site: Site,
    /// Empty when mail is not set up.
    accounts: Vec<Account>,
    muted: HashSet<(Uuid, Topic)>,
    webhooks: Vec<Webhook>,
}

impl Notifier {
    pub(super) async fn audience(&self, store: &Store) -> Result<Audience> {
        let (accounts, muted) = match self.mailer {
            Some(_) => (accounts::all(store).await?, mail_choices::muted(store, None).await?),
            None => Default::default(),
        };
        let webhooks = webhooks::all(store).await?.into_iter().filter(|hook| hook.subscription.active).collect();
        Ok(Audience { site: self.site.clone(), accounts, muted, webhooks })
    }
}

impl Audience {
    pub fn takes_mail(&self) -> bool {
        !self.accounts.is_empty()
    }

    pub fn accounts(&self) -> &[Account] {
        &self.accounts
    }

    pub fn all_who_may(&self, permission: Permission) -> impl Iterator<Item = Uuid> {
        self.accounts.iter().filter(move |account| account.may(permission)).map(|account| account.id)
    }

    /// The record's lead, or every lead once that one has left.
    pub fn leads_of(&self, record: &Record) -> Vec<Uuid> {
        let (leads, own): (Vec<_>, _) = (self.all_who_may(Permission::Write).collect(), record.state.lead.id);
        if leads.contains(&own) { vec![own] } else { leads }
    }

    pub fn wants(&self, account_id: Uuid, topic: Topic) -> bool {
        self.all_who_may(topic.permission()).any(|id| id == account_id) && !self.muted.contains(&(account_id, topic))
    }

    /// A message for each webhook that takes this topic and was there before the event with this number.
    pub fn post(&self, topic: webhook::Topic, seq: Option<i64>, notice: &Notice) -> Vec<Message> {
        let listens =
            |hook: &&Webhook| hook.subscription.topics.contains(&topic) && seq.is_none_or(|seq| seq > hook.since_seq);
        self.webhooks.iter().filter(listens).map(|hook| notice.to(hook)).collect()
    }
}
