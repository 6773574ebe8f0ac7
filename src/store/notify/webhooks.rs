//! The receivers that an admin has added. Every change to one is an event.

use sqlx::{FromRow, PgExecutor, Postgres, Row, postgres::PgArguments, postgres::PgRow, query::Query};
use time::{Duration, OffsetDateTime};
use url::Url;
use uuid::Uuid;

use crate::{
    domain::{
        change::Change,
        event::{Event, GeneralEvent, WebhookRef},
        text::quoted,
        validation::ValidationErrors,
        webhook::{Subscription, Topic},
    },
    secret::Secret,
    store::{Error, Result, Store, accounts::Administration, log},
};

const MAX_WEBHOOKS: i64 = 50;
/// For how long a replaced key still signs, beside the new one.
pub const KEY_OVERLAP: Duration = Duration::hours(24);

pub struct Webhook {
    pub id: Uuid,
    pub subscription: Subscription,
    /// It hears only of events after this one.
    pub since_seq: i64,
    pub key: Vec<u8>,
    old_key: Option<(Vec<u8>, OffsetDateTime)>,
}

impl Webhook {
    pub fn keys(&self, now: OffsetDateTime) -> Vec<&[u8]> {
        let old = self.old_key.iter().filter(|(_, until)| now < *until).map(|(key, _)| key.as_slice());
        [self.key.as_slice()].into_iter().chain(old).collect()
    }
}

impl FromRow<'_, PgRow> for Webhook {
    fn from_row(row: &PgRow) -> sqlx::Result<Self> {
        let topics: Vec<Topic> = row.try_get("topics")?;
        let subscription = Subscription {
            name: row.try_get("name")?,
            url: Url::parse(row.try_get("url")?).map_err(sqlx::Error::decode)?,
            format: row.try_get("format")?,
            topics: topics.into_iter().collect(),
            active: row.try_get("active")?,
        };
        Ok(Self {
            id: row.try_get("id")?,
            subscription,
            since_seq: row.try_get("since_seq")?,
            key: row.try_get("key")?,
            old_key: Option::zip(row.try_get("old_key")?, row.try_get("old_key_until")?),
        })
    }
}

pub async fn all(store: &Store) -> Result<Vec<Webhook>> {
    Ok(sqlx::query_as("SELECT * FROM webhooks ORDER BY id").fetch_all(store).await?)
}

pub async fn find(executor: impl PgExecutor<'_>, id: Uuid) -> Result<Webhook> {
    let found = sqlx::query_as("SELECT * FROM webhooks WHERE id = $1").bind(id);
    found.fetch_optional(executor).await?.ok_or(Error::NotFound)
}

/// For a receiver that has answered 410 Gone. It takes only the row's lock, so that no save waits for it.
pub async fn switch_off(store: &Store, webhook: &Webhook) -> Result<()> {
    let mut tx = store.begin().await?;
    let off = sqlx::query("UPDATE webhooks SET active = false WHERE id = $1 AND active").bind(webhook.id);
    if off.execute(&mut *tx).await?.rows_affected() == 1 {
        let name = quoted(&webhook.subscription.name);
        let summary = format!("Switched off the webhook {name}, whose receiver said that it is gone");
        let event = Event::general(GeneralEvent::WebhookChanged(WebhookRef { webhook_id: webhook.id }), None, summary);
        let event = event.with_changes(Change::of("active", "Switched on", true, false));
        log::append(&mut tx, store.now(), &[event]).await?;
    }
    Ok(tx.commit().await?)
}

impl Administration {
    pub async fn webhook(&mut self, id: Uuid) -> Result<Webhook> {
        find(self.tx(), id).await
    }

    pub async fn add_webhook(&mut self, new: &Subscription) -> Result<Uuid> {
        let present: i64 = sqlx::query_scalar("SELECT count(*) FROM webhooks").fetch_one(self.tx()).await?;
        if present >= MAX_WEBHOOKS {
            let message = format!("There can be {MAX_WEBHOOKS} webhooks. Remove one first");
            return Err(ValidationErrors::at("name", message).into());
        }
        let id = Uuid::now_v7();
        let sql = "WITH peer AS (INSERT INTO peers (id) VALUES ($1))
                   INSERT INTO webhooks (id, name, url, format, topics, active, key, since_seq)
                   SELECT $1, $2, $3, $4, $5, $6, $7, seq FROM log_head";
        with_subscription(sql, id, new).bind(new_key()).execute(self.tx()).await?;
        self.events.push(
            self.webhook_event(GeneralEvent::WebhookAdded, id, "Added", new).with_changes(new.changes_since(None)),
        );
        Ok(id)
    }

    pub async fn change_webhook(&mut self, id: Uuid, new: &Subscription) -> Result<()> {
        let changes = new.changes_since(Some(&find(self.tx(), id).await?.subscription));
        let sql = "WITH peer AS (UPDATE peers SET left_alone_until = DEFAULT WHERE id = $1)
                   UPDATE webhooks SET (name, url, format, topics, active) = ($2, $3, $4, $5, $6) WHERE id = $1";
        if !changes.is_empty() {
            with_subscription(sql, id, new).execute(self.tx()).await?;
            self.events
                .push(self.webhook_event(GeneralEvent::WebhookChanged, id, "Changed", new).with_changes(changes));
        }
        Ok(())
    }

    pub async fn replace_webhook_key(&mut self, id: Uuid) -> Result<()> {
        let webhook = find(self.tx(), id).await?;
        let until = self.store.now() + KEY_OVERLAP;
        let replaced = sqlx::query("UPDATE webhooks SET old_key = key, old_key_until = $3, key = $2 WHERE id = $1");
        replaced.bind(id).bind(new_key()).bind(until).execute(self.tx()).await?;
        self.events.push(self.webhook_event(
            GeneralEvent::WebhookChanged,
            id,
            "Replaced the secret of",
            &webhook.subscription,
        ));
        Ok(())
    }

    /// Its messages go with it.
    pub async fn remove_webhook(&mut self, id: Uuid) -> Result<()> {
        let webhook = find(self.tx(), id).await?;
        sqlx::query("DELETE FROM peers WHERE id = $1").bind(id).execute(self.tx()).await?;
        self.events.push(self.webhook_event(GeneralEvent::WebhookRemoved, id, "Removed", &webhook.subscription));
        Ok(())
    }

    fn webhook_event(&self, event: fn(WebhookRef) -> GeneralEvent, id: Uuid, verb: &str, to: &Subscription) -> Event {
        let summary = format!("{verb} the webhook {} to {}", quoted(&to.name), to.site());
        Event::general(event(WebhookRef { webhook_id: id }), self.actor.clone(), summary)
    }
}

fn new_key() -> [u8; 32] {
    Secret::random().sha256()
}

fn with_subscription(
    sql: &'static str,
    id: Uuid,
    subscription: &Subscription,
) -> Query<'static, Postgres, PgArguments> {
    sqlx::query(sql)
        .bind(id)
        .bind(&subscription.name)
        .bind(subscription.url.as_str())
        .bind(subscription.format.key())
        .bind(subscription.topics.iter().map(|topic| topic.key()).collect::<Vec<_>>())
        .bind(subscription.active)
}
