//! Who is signed in.

use time::Duration;
use uuid::Uuid;

use super::{Result, Store, accounts::Member};
use crate::{
    domain::{access::Account, organisation::Organisation},
    secret::Secret,
};

pub const LIFETIME: Duration = Duration::days(14);

pub async fn open(store: &Store, account_id: Uuid) -> Result<Secret> {
    let secret = Secret::random();
    // Whoever signs in with no link that an admin could open has shown that the address is theirs.
    sqlx::query(
        "WITH owner AS (
             UPDATE accounts SET address_chosen_by = NULL
             WHERE id = $2 AND address_chosen_by IS NOT NULL AND used_reset_shown_to IS NULL
         )
         INSERT INTO sessions (secret_sha256, account_id, expires_at) VALUES ($1, $2, $3)",
    )
    .bind(secret.sha256())
    .bind(account_id)
    .bind(store.now() + LIFETIME)
    .execute(&store.pool)
    .await?;
    Ok(secret)
}

pub async fn holder(store: &Store, secret: &Secret) -> Result<Option<(Account, Organisation)>> {
    let member = sqlx::query_as(
        "SELECT a.id, email, name, roles, active, (SELECT settings FROM organisation)
         FROM sessions s JOIN accounts a ON a.id = s.account_id
         WHERE secret_sha256 = $1 AND expires_at > $2 AND active",
    );
    Ok(member.bind(secret.sha256()).bind(store.now()).fetch_optional(&store.pool).await?.map(Member::into))
}

pub async fn close(store: &Store, secret: &Secret) -> Result<()> {
    sqlx::query("DELETE FROM sessions WHERE secret_sha256 = $1").bind(secret.sha256()).execute(&store.pool).await?;
    Ok(())
}
