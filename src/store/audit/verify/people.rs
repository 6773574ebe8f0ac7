//! Accounts and settings as their events left them, against their rows.

use std::collections::BTreeMap;

use serde_json::Value;
use sqlx::{PgConnection, types::Json};
use uuid::Uuid;

use crate::{
    audit::{Entry, Failure, require},
    domain::{
        event::{Event, EventKind, GeneralEvent},
        organisation::Organisation,
        text::quoted,
    },
    store::accounts,
};

#[derive(Default)]
pub struct People {
    /// The last value of each field that an event set.
    accounts: BTreeMap<Uuid, BTreeMap<String, Value>>,
    organisation: Organisation,
}

impl People {
    pub fn follow(&mut self, entry: &Entry) -> Result<(), Failure> {
        use GeneralEvent::*;
        if entry.envelope.evaluation_id.is_some() {
            return Ok(());
        }
        let Event { kind: EventKind::General(event), changes, .. } = entry.event()? else { return Ok(()) };
        match *event {
            SettingsChanged(settings) | PolicyChanged(settings) => self.organisation = settings,
            AccountAdded(account) | AccountChanged(account) | AccountDeactivated(account) | RolesChanged(account) => {
                let fields = self.accounts.entry(account.account_id);
                let fields = fields.or_insert_with(|| [("active".into(), true.into())].into());
                fields.extend(changes.into_iter().map(|change| (change.path, change.new)));
            }
            PasswordChanged(_)
            | LinkIssued(_)
            | SignOnConnected(_)
            | SignOnDisconnected(_)
            | TokenCreated(_)
            | TokenRevoked(_)
            | CalendarLinkMade(_)
            | CalendarLinkRevoked(_)
            | RequestLinkMade(_)
            | RequestLinkRevoked(_)
            | WebhookAdded(_)
            | WebhookChanged(_)
            | WebhookRemoved(_)
            | MessagesDiscarded(_)
            | SigningKeyAdded(_)
            | RegisterImported(_)
            | BillsAdded(_)
            | BillRemoved(_)
            | SpendMatched(_)
            | MatchRemoved(_)
            | ProvidersJoined(_)
            | ProvidersParted(_)
            | Erased(_)
            | Rewritten(_)
            | Exported(_) => {}
        }
        Ok(())
    }

    pub async fn compare(mut self, tx: &mut PgConnection) -> Result<(), Failure> {
        let Json::<Organisation>(settings) =
            sqlx::query_scalar("SELECT settings FROM organisation").fetch_one(&mut *tx).await?;
        require!(settings == self.organisation, "the settings or the policy no longer match their events");

        for account in accounts::all(tx).await? {
            let email = quoted(&account.email);
            let logged = self.accounts.remove(&account.id).unwrap_or_default();
            require!(!logged.is_empty(), "the account {email} was added without an event");
            let stored: [(_, Value); 4] = [
                ("roles", account.format_roles().into()),
                ("active", account.active.into()),
                ("email", account.email.into()),
                ("name", account.name.into()),
            ];
            for (field, value) in stored {
                require!(
                    logged.get(field) == Some(&value),
                    "the account {email} no longer matches its events, in “{field}”"
                );
            }
        }
        match self.accounts.pop_first() {
            Some((id, _)) => Err(Failure::Wrong(format!("the account {id} was deleted"))),
            None => Ok(()),
        }
    }
}
