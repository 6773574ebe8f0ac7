//! One-time links: to set the app up, to accept an invitation, to reset a password.

use std::collections::BTreeMap;

use sqlx::{AssertSqlSafe, PgExecutor};
use time::{Duration, OffsetDateTime};
use uuid::Uuid;

use super::{Result, Store, accounts::Administration};
use crate::{
    domain::{access::Account, event::GeneralEvent, record::Refusal},
    secret::Secret,
};

pub const LIFETIME: Duration = Duration::days(7);

/// Whether anyone has ever signed in to the row of `accounts`, or been given its password.
const IS_ENTERED: &str = "(password_hash IS NOT NULL OR EXISTS (SELECT FROM identities WHERE account_id = accounts.id)
                           OR EXISTS (SELECT FROM sessions WHERE account_id = accounts.id))";

/// What a link that is still good lets its holder do.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Link {
    SetUp,
    SetPassword(Uuid),
}

pub async fn find(store: &Store, secret: &Secret) -> Result<Option<Link>> {
    let sql = "SELECT account_id FROM links WHERE secret_sha256 = $1 AND expires_at > $2";
    fetch(sql, store, secret, store.now()).await
}

/// The invited accounts that nobody has entered yet, and whether the link of each is still good.
pub async fn invited(store: &Store) -> Result<BTreeMap<Uuid, bool>> {
    let invited =
        format!("SELECT id, expires_at > $1 FROM links JOIN accounts ON id = account_id WHERE NOT {IS_ENTERED}");
    Ok(sqlx::query_as(AssertSqlSafe(invited)).bind(store.now()).fetch_all(store).await?.into_iter().collect())
}

/// Made at the moment of sending, so that it never rests in the outbox or in a backup.
///
/// It ends with the link that the admin made. None if that has ended, or the address has changed meanwhile.
pub async fn issue_for_mail(store: &Store, account: &Account) -> Result<Option<Secret>> {
    let secret = Secret::random();
    let issue = sqlx::query(
        "INSERT INTO links (secret_sha256, account_id, expires_at)
         SELECT $1, id, expires_at FROM links JOIN accounts ON id = account_id
         WHERE id = $2 AND email = $3 AND expires_at > $4 LIMIT 1",
    );
    let mut tx = store.pool.begin_with(super::accounts::BEGIN_UNDER_SETTINGS).await?;
    let issue = issue.bind(secret.sha256()).bind(account.id).bind(&account.email).bind(store.now());
    let is_issued = issue.execute(&mut *tx).await?.rows_affected() > 0;
    tx.commit().await?;
    Ok(is_issued.then_some(secret))
}

/// The admins who were shown this account's latest reset link, or the one that it was last entered with.
pub(super) async fn resets_shown_to(executor: impl PgExecutor<'_>, account_id: Uuid) -> Result<Vec<Account>> {
    let admins = sqlx::query_as(
        "SELECT a.id, a.email, a.name, a.roles, a.active FROM accounts a, accounts reset
         WHERE reset.id = $1 AND a.id <> $1 AND a.id IN (reset.reset_shown_to, reset.used_reset_shown_to)",
    );
    Ok(admins.bind(account_id).fetch_all(executor).await?)
}

/// The admins who could open the invitation of this account, or of an admin who could open its reset link.
///
/// Someone who has only ever used single sign-on is vouched for by its provider.
pub(super) async fn inviters(executor: impl PgExecutor<'_>, account_id: Uuid) -> Result<Vec<Account>> {
    let admins = sqlx::query_as(
        "SELECT a.id, a.email, a.name, a.roles, a.active FROM accounts signer
         JOIN accounts invited ON invited.id IN (signer.id, signer.reset_shown_to, signer.used_reset_shown_to)
         JOIN accounts a ON a.id = ANY (invited.invited_by)
         WHERE signer.id = $1 AND a.id <> $1
           AND (invited.password_hash IS NOT NULL OR NOT EXISTS (SELECT FROM identities WHERE account_id = invited.id))",
    );
    Ok(admins.bind(account_id).fetch_all(executor).await?)
}

async fn fetch(
    sql: &'static str,
    executor: impl PgExecutor<'_>,
    secret: &Secret,
    now: OffsetDateTime,
) -> Result<Option<Link>> {
    let found: Option<Option<Uuid>> =
        sqlx::query_scalar(sql).bind(secret.sha256()).bind(now).fetch_optional(executor).await?;
    Ok(found.map(|account| account.map_or(Link::SetUp, Link::SetPassword)))
}

impl Administration {
    pub async fn is_entered(&mut self, account: &Account) -> Result<bool> {
        let is_entered = sqlx::query_scalar(AssertSqlSafe(format!("SELECT {IS_ENTERED} FROM accounts WHERE id = $1")));
        Ok(is_entered.bind(account.id).fetch_one(&mut *self.tx).await?)
    }

    /// A link for an account replaces its earlier ones. Set-up links stay, since each instance prints its own.
    pub async fn issue_link(&mut self, account: Option<&Account>) -> Result<Secret> {
        let secret = Secret::random();
        self.issue_link_with(account, &secret).await?;
        Ok(secret)
    }

    pub async fn issue_link_with(&mut self, account: Option<&Account>, secret: &Secret) -> Result<()> {
        if account.is_some_and(|account| !account.active) {
            return Err(Refusal::WrongState("This account is deactivated. Activate it first.".into()).into());
        }
        sqlx::query(
            "WITH earlier AS (DELETE FROM links WHERE account_id = $2)
             INSERT INTO links (secret_sha256, account_id, expires_at) VALUES ($1, $2, $3)",
        )
        .bind(secret.sha256())
        .bind(account.map(|account| account.id))
        .bind(self.store.now() + LIFETIME)
        .execute(&mut *self.tx)
        .await?;
        if let Some(account) = account {
            self.note(GeneralEvent::LinkIssued(()), format!("Issued a link to set the password of {}", account.email));
        }
        Ok(())
    }

    /// Notes who can open the reset link just issued: this admin if it is shown, or whoever chose where it is mailed.
    pub async fn note_reset(&mut self, account: &Account, is_shown: bool) -> Result<()> {
        let admin = self.actor.as_ref().map(|admin| admin.id).filter(|_| is_shown);
        let note = sqlx::query("UPDATE accounts SET reset_shown_to = coalesce($2, address_chosen_by) WHERE id = $1");
        note.bind(account.id).bind(admin).execute(&mut *self.tx).await?;
        Ok(())
    }

    /// Notes who can open the invitation just issued. Its admin chose the address too, so mail makes no difference.
    pub async fn note_invitation(&mut self, account: &Account) -> Result<()> {
        let note = sqlx::query(
            "UPDATE accounts SET invited_by = ARRAY (
                 SELECT DISTINCT unnest(accounts.invited_by || admin.invited_by || admin.id)
             ) FROM accounts admin WHERE accounts.id = $1 AND admin.id = $2",
        );
        note.bind(account.id).bind(self.actor.as_ref().map(|admin| admin.id)).execute(&mut *self.tx).await?;
        Ok(())
    }

    /// Ends the account's other links and its tokens too, since whoever had the account before may hold one.
    pub async fn use_link(&mut self, secret: &Secret) -> Result<Option<Link>> {
        let sql = "DELETE FROM links WHERE secret_sha256 = $1 AND expires_at > $2 RETURNING account_id";
        let link = fetch(sql, &mut *self.tx, secret, self.store.now()).await?;
        if let Some(Link::SetPassword(id)) = link {
            let used = sqlx::query(
                "WITH links AS (DELETE FROM links WHERE account_id = $1), sessions AS (DELETE FROM sessions WHERE account_id = $1)
                 UPDATE accounts SET used_reset_shown_to = reset_shown_to WHERE id = $1",
            );
            used.bind(id).execute(&mut *self.tx).await?;
            let account = self.account(id).await?;
            self.revoke_tokens(&account).await?;
        }
        Ok(link)
    }

    /// For the command line, which takes an account back from whoever may have had it.
    pub async fn recover(&mut self, account: &Account, password_hash: Option<String>) -> Result<()> {
        self.replace_password(account, password_hash).await?;
        self.revoke_tokens(account).await?;
        let forget =
            "UPDATE accounts SET (reset_shown_to, used_reset_shown_to, invited_by) = (NULL, NULL, '{}') WHERE id = $1";
        sqlx::query(forget).bind(account.id).execute(&mut *self.tx).await?;
        Ok(())
    }
}
