//! Which account each of a provider's subjects is.

use sqlx::PgExecutor;
use time::OffsetDateTime;
use uuid::Uuid;

use super::{Result, accounts::Administration};
use crate::domain::{
    access::Account,
    event::{Actor, Event, GeneralEvent, SignOnConnection, SignOnDisconnection},
};

pub async fn account(executor: impl PgExecutor<'_>, issuer: &str, subject: &str) -> Result<Option<Account>> {
    let account = sqlx::query_as(
        "SELECT id, email, name, roles, active FROM identities JOIN accounts ON id = account_id
         WHERE issuer = $1 AND subject = $2",
    );
    Ok(account.bind(issuer).bind(subject).fetch_optional(executor).await?)
}

pub async fn connected_at(executor: impl PgExecutor<'_>, issuer: &str, id: Uuid) -> Result<Option<OffsetDateTime>> {
    let since = sqlx::query_scalar("SELECT connected_at FROM identities WHERE issuer = $1 AND account_id = $2");
    Ok(since.bind(issuer).bind(id).fetch_optional(executor).await?)
}

impl Administration {
    /// In place of any subject that the account had at this issuer.
    pub async fn connect(&mut self, account: &Account, issuer: &str, subject: &str) -> Result<()> {
        let connected = sqlx::query(
            "INSERT INTO identities (issuer, subject, account_id, connected_at) VALUES ($1, $2, $3, $4)
             ON CONFLICT (account_id, issuer) DO UPDATE SET subject = $2, connected_at = $4",
        );
        connected.bind(issuer).bind(subject).bind(account.id).bind(self.store.now()).execute(self.tx()).await?;
        let summary = format!("Connected {} to single sign-on at {issuer}", account.email);
        let connection = SignOnConnection { account_id: account.id, issuer: issuer.into(), subject: subject.into() };
        let event = GeneralEvent::SignOnConnected(connection);
        self.events.push(Event::general(event, Some(Actor::themselves(account)), summary));
        Ok(())
    }

    pub async fn disconnect(&mut self, account: &Account, issuer: &str) -> Result<()> {
        let removed = sqlx::query("DELETE FROM identities WHERE issuer = $1 AND account_id = $2");
        if removed.bind(issuer).bind(account.id).execute(self.tx()).await?.rows_affected() == 1 {
            let summary = format!("Disconnected {} from single sign-on at {issuer}", account.email);
            let event =
                GeneralEvent::SignOnDisconnected(SignOnDisconnection { account_id: account.id, issuer: issuer.into() });
            self.events.push(Event::general(event, Some(Actor::themselves(account)), summary));
        }
        Ok(())
    }
}
