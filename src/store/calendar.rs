//! The private link to each person's calendar feed. Only its hash is kept.

use time::OffsetDateTime;

use super::{
    Result, Store, log,
    requests::{self, SecretRequest},
};
use crate::{
    domain::{
        access::Account,
        event::{Actor, Event, GeneralEvent},
    },
    secret::Secret,
};

/// When the account's link was made, if it has one.
pub async fn made_at(store: &Store, account: &Account) -> Result<Option<OffsetDateTime>> {
    let made = sqlx::query_scalar("SELECT created_at FROM calendar_links WHERE account_id = $1");
    Ok(made.bind(account.id).fetch_optional(store).await?)
}

/// The active account whose link this is.
pub async fn holder(store: &Store, secret: &Secret) -> Result<Option<Account>> {
    let account = sqlx::query_as(
        "SELECT id, email, name, roles, active FROM calendar_links JOIN accounts ON id = account_id
         WHERE secret_sha256 = $1 AND active",
    );
    Ok(account.bind(secret.sha256()).fetch_optional(store).await?)
}

/// Makes a link, which ends any earlier one. A repeat of the request changes nothing.
pub async fn issue(store: &Store, account: &Account, request: &SecretRequest) -> Result<()> {
    let mut tx = store.begin().await?;
    if requests::is_repeat(&mut tx, account.id, request.key, store.now()).await? {
        return Ok(());
    }
    sqlx::query(
        "INSERT INTO calendar_links (account_id, secret_sha256, created_at) VALUES ($1, $2, $3)
         ON CONFLICT (account_id) DO UPDATE SET secret_sha256 = $2, created_at = $3",
    )
    .bind(account.id)
    .bind(request.secret.sha256())
    .bind(store.now())
    .execute(&mut *tx)
    .await?;
    let actor = Some(Actor::themselves(account));
    let event = Event::general(GeneralEvent::CalendarLinkMade(()), actor, "Made a new calendar link");
    log::append(&mut tx, store.now(), &[event]).await?;
    Ok(tx.commit().await?)
}

pub async fn revoke(store: &Store, account: &Account) -> Result<()> {
    let mut tx = store.begin().await?;
    let gone =
        sqlx::query("DELETE FROM calendar_links WHERE account_id = $1").bind(account.id).execute(&mut *tx).await?;
    if gone.rows_affected() > 0 {
        let actor = Some(Actor::themselves(account));
        let event = Event::general(GeneralEvent::CalendarLinkRevoked(()), actor, "Revoked their calendar link");
        log::append(&mut tx, store.now(), &[event]).await?;
    }
    Ok(tx.commit().await?)
}
