//! The secrets of asks. One ask can have several, and each remembers how it left the app.

use sqlx::{FromRow, PgExecutor};
use uuid::Uuid;

use crate::{
    domain::{ask::Channel, record::Number},
    secret::Secret,
    store::{Result, Store},
};

/// Whether it still works is for its record to say.
#[derive(Debug, Clone, Copy, FromRow)]
pub struct Link {
    pub number: Number,
    pub ask_id: Uuid,
    pub channel: Channel,
}

pub async fn find(store: &Store, secret: &Secret) -> Result<Option<Link>> {
    let link = sqlx::query_as("SELECT number, ask_id, channel FROM ask_links WHERE secret_sha256 = $1");
    Ok(link.bind(secret.sha256()).fetch_optional(store).await?)
}

/// Made at the moment of sending, so that it never rests in the outbox or in a backup.
pub async fn issue_for_mail(store: &Store, number: Number, ask_id: Uuid) -> Result<Secret> {
    issue(store, Secret::random(), number, ask_id, Channel::Mailed).await
}

pub(super) async fn issue(
    to: impl PgExecutor<'_>,
    secret: Secret,
    number: Number,
    ask_id: Uuid,
    channel: Channel,
) -> Result<Secret> {
    sqlx::query(
        "INSERT INTO ask_links (secret_sha256, number, ask_id, channel) VALUES ($1, $2, $3, $4)
         ON CONFLICT DO NOTHING",
    )
    .bind(secret.sha256())
    .bind(number)
    .bind(ask_id)
    .bind(channel.key())
    .execute(to)
    .await?;
    Ok(secret)
}

/// An earlier private link may be the lead's, from a no of their own, and must not reach this one.
pub(super) async fn replace_private(tx: &mut sqlx::PgConnection, number: Number, ask_id: Uuid) -> Result<Secret> {
    let earlier = sqlx::query("DELETE FROM ask_links WHERE number = $1 AND ask_id = $2 AND channel = 'private'");
    earlier.bind(number).bind(ask_id).execute(&mut *tx).await?;
    issue(tx, Secret::random(), number, ask_id, Channel::Private).await
}
