//! The request link, and the drafts that its form makes.

use time::OffsetDateTime;
use uuid::Uuid;

use super::{account_behind, id_for, links};
use crate::{
    domain::{
        ask::{self, Addressee, Channel},
        evaluation::Evaluation,
        event::GeneralEvent,
        record::{Command, Number, Record, Refusal},
    },
    secret::Secret,
    store::{
        Result, Store,
        accounts::Administration,
        requests::SecretRequest,
        writer::{IdempotencyKey, Writer},
    },
};

/// Bounds what a leaked request link can pile up.
pub const MAX_NEW_REQUESTS: usize = 100;

/// When the present link was made, if requests are switched on.
pub async fn link_made_at(store: &Store) -> Result<Option<OffsetDateTime>> {
    Ok(sqlx::query_scalar("SELECT created_at FROM request_link").fetch_optional(store).await?)
}

pub async fn is_link(store: &Store, secret: &Secret) -> Result<bool> {
    let exists = sqlx::query_scalar("SELECT EXISTS (SELECT FROM request_link WHERE secret_sha256 = $1)");
    Ok(exists.bind(secret.sha256()).fetch_one(store).await?)
}

impl Administration {
    /// Ends the earlier one. The links of requests that were already sent are their own, and stay.
    pub async fn make_request_link(&mut self, request: SecretRequest) -> Result<Secret> {
        let SecretRequest { key, secret } = request;
        if self.is_repeat(key).await? {
            return Ok(secret);
        }
        sqlx::query(
            "INSERT INTO request_link (secret_sha256, created_at) VALUES ($1, $2)
             ON CONFLICT (only_row) DO UPDATE SET secret_sha256 = $1, created_at = $2",
        )
        .bind(secret.sha256())
        .bind(self.store.now())
        .execute(&mut *self.tx)
        .await?;
        self.note(GeneralEvent::RequestLinkMade(()), "Made a new request link".into());
        Ok(secret)
    }

    pub async fn revoke_request_link(&mut self) -> Result<()> {
        if sqlx::query("DELETE FROM request_link").execute(&mut *self.tx).await?.rows_affected() > 0 {
            self.note(GeneralEvent::RequestLinkRevoked(()), "Switched the request link off".into());
        }
        Ok(())
    }
}

/// Makes the draft, and gives its number with the sender's own link.
pub async fn send(
    store: &Store,
    content: Evaluation,
    from: Addressee,
    note: String,
    key: Option<IdempotencyKey>,
) -> Result<(Number, Secret)> {
    let mut from = from.validated()?;
    let sender = from.link_holder(id_for(Uuid::nil(), key));
    let mut writer = Writer::begin_by_link(store, &sender).await?;
    let number = match writer.repeat_of(key).await? {
        Some(number) => number,
        None => {
            require_room(&mut writer).await?;
            from.account = account_behind(writer.tx(), &from.email).await?.filter(|it| it.active).map(|it| it.id);
            let number = writer.next_number().await?;
            let (record, executed) = Record::requested(Uuid::now_v7(), number, content, from, note, &writer.context())?;
            writer.save(&record, executed).await?;
            writer.remember(key, number).await?;
            number
        }
    };
    let secret = links::issue(writer.tx(), Secret::random(), number, sender.id, Channel::Private).await?;
    writer.commit().await?;
    Ok((number, secret))
}

async fn require_room(writer: &mut Writer) -> Result<()> {
    let waiting = sqlx::query_scalar::<_, i64>("SELECT count(*) FROM asks WHERE is_new_request");
    if waiting.fetch_one(writer.tx()).await? >= MAX_NEW_REQUESTS as i64 {
        let message = "Too many requests are waiting for a lead. Tell one of them, and send yours again later.";
        return Err(Refusal::WrongState(message.into()).into());
    }
    Ok(())
}

/// Withdraws the draft, with a reason that its sender is told.
pub async fn dismiss(
    store: &Store,
    account_id: Uuid,
    number: Number,
    reason: String,
    key: Option<IdempotencyKey>,
) -> Result<()> {
    let mut writer = Writer::begin(store, account_id).await?;
    let dismissed = writer.change(number, Command::Ask(ask::Command::DismissRequest { reason }), key).await?;
    if dismissed.verdict.is_some() {
        let withdrawal = Command::Withdraw { version: dismissed.record.state.version, reason: String::new() };
        writer.change(number, withdrawal, None).await?;
    }
    writer.commit().await
}
