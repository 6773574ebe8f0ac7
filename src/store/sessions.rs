//! Who is signed in.

use std::sync::LazyLock;

use sqlx::{FromRow, Row};
use time::{Duration, OffsetDateTime};
use uuid::Uuid;

use super::{
    Result, Store,
    accounts::Member,
    records::{COLUMNS, has_large_version},
};
use crate::{
    domain::{
        event::Action,
        record::{Number, Record},
    },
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
    .execute(store)
    .await?;
    Ok(secret)
}

const HOLDER: &str = "
    SELECT a.id, email, name, roles, active, (SELECT settings FROM organisation)
    FROM sessions s JOIN accounts a ON a.id = s.account_id
    WHERE secret_sha256 = $1 AND expires_at > $2 AND active";

pub async fn holder(store: &Store, secret: &Secret) -> Result<Option<Member>> {
    Ok(sqlx::query_as(HOLDER).bind(secret.sha256()).bind(store.now()).fetch_optional(store).await?)
}

/// What the pages of a record need, read in one statement with their session.
pub struct Opened {
    pub record: Record,
    /// When the organisation's name or time zone last changed.
    pub settings_changed_at: Option<OffsetDateTime>,
}

/// As [`holder`], with a record. That is left for its page to find out about if it is missing, large or unreadable.
pub async fn holder_opening(
    store: &Store,
    secret: &Secret,
    number: Number,
) -> Result<Option<(Member, Option<Opened>)>> {
    static SQL: LazyLock<String> = LazyLock::new(|| {
        format!(
            "SELECT holder.*, {COLUMNS},
                    (SELECT at FROM events WHERE evaluation_id IS NULL AND action = '{}' ORDER BY seq DESC LIMIT 1)
             FROM ({HOLDER}) holder LEFT JOIN evaluations e ON e.number = $3 AND NOT {}",
            Action::SettingsChanged.name(),
            has_large_version()
        )
    });
    let found = sqlx::query(SQL.as_str()).bind(secret.sha256()).bind(store.now()).bind(number);
    let Some(row) = found.fetch_optional(store).await? else { return Ok(None) };
    let settings_changed_at = row.try_get("at")?;
    let opened = Record::from_row(&row).ok().map(|record| Opened { record, settings_changed_at });
    Ok(Some((Member::from_row(&row)?, opened)))
}

pub async fn close(store: &Store, secret: &Secret) -> Result<()> {
    sqlx::query("DELETE FROM sessions WHERE secret_sha256 = $1").bind(secret.sha256()).execute(store).await?;
    Ok(())
}
