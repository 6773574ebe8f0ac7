//! API tokens. Only their hashes are stored, and making or revoking one is an event.

use sqlx::{FromRow, Row, postgres::PgRow};
use time::{Duration, OffsetDateTime};
use uuid::Uuid;

use super::{
    Error, Result, Store,
    accounts::{self, Administration, Member},
    log,
    requests::{self, SecretRequest},
};
use crate::{
    domain::{
        access::Account,
        choice::choices,
        event::{Actor, Event, GeneralEvent, TokenRef},
        record::Refusal,
        text,
        validation::ValidationErrors,
    },
    secret::Secret,
};

/// Lets people and secret scanners recognise a token, and keeps one from starting like a flag.
const PREFIX: &str = "rentgate_";
const MAX_TOKENS: usize = 500;
const NAME_LENGTH: usize = 100;
pub const MAX_DAYS: u16 = 3_650;
/// A busy pipeline should not turn each of its reads into a write.
const NOTE_USE_EVERY: Duration = Duration::minutes(10);

choices! {
    /// What a token may do, within the roles of its account.
    #[derive(Default)]
    Reach {
        Approval = "approval", "Only ask what is approved", "All that a pipeline needs. It reads no record";
        Read = "read", "Only read", "Whatever your roles let you read";
        #[default]
        Write = "write", "Read and change", "Whatever your roles allow, in your name";
    }
}

impl FromRow<'_, PgRow> for Reach {
    fn from_row(row: &PgRow) -> sqlx::Result<Self> {
        Ok(match (row.try_get("approval_only")?, row.try_get("read_only")?) {
            (true, _) => Self::Approval,
            (false, true) => Self::Read,
            (false, false) => Self::Write,
        })
    }
}

#[derive(Debug, Clone, FromRow)]
pub struct Token {
    pub id: Uuid,
    /// Empty if it was given none.
    pub name: String,
    #[sqlx(flatten)]
    pub reach: Reach,
    pub created_at: OffsetDateTime,
    pub expires_at: Option<OffsetDateTime>,
    pub last_used_at: Option<OffsetDateTime>,
}

impl Token {
    pub fn label(&self) -> &str {
        if self.name.is_empty() { "Unnamed" } else { &self.name }
    }

    pub fn has_expired(&self, now: OffsetDateTime) -> bool {
        self.expires_at.is_some_and(|at| at <= now)
    }

    fn event(&self, event: fn(TokenRef) -> GeneralEvent, verb: &str, owner: &Account, actor: Option<Actor>) -> Event {
        let kind = match self.reach {
            Reach::Approval => "approval-only API token",
            Reach::Read => "read-only API token",
            Reach::Write => "API token",
        };
        let summary = format!("{verb} the {kind} {} of {}", text::quoted(self.label()), owner.email);
        let token = TokenRef {
            token_id: self.id,
            account_id: owner.id,
            name: self.name.clone(),
            read_only: self.reach != Reach::Write,
            approval_only: self.reach == Reach::Approval,
            expires_on: self.expires_at.map(OffsetDateTime::date),
        };
        Event::general(event(token), actor, summary)
    }
}

#[derive(Debug, Clone, Default)]
pub struct NewToken {
    pub name: String,
    pub reach: Reach,
    /// None for a token that lasts until it is revoked.
    pub days: Option<u16>,
}

impl NewToken {
    fn into_token(self, now: OffsetDateTime) -> Result<Token, ValidationErrors> {
        let name = self.name.trim().to_owned();
        if name.chars().count() > NAME_LENGTH || name.contains(char::is_control) {
            let message = format!("Give a name on one line, of at most {NAME_LENGTH} characters");
            return Err(ValidationErrors::at("name", message));
        }
        if self.days.is_some_and(|days| !(1..=MAX_DAYS).contains(&days)) {
            let message = format!("A token lasts from 1 to {MAX_DAYS} days, or until revoked");
            return Err(ValidationErrors::at("days", message));
        }
        let expires_at = self.days.map(|days| now.saturating_add(Duration::days(days.into())));
        Ok(Token { id: Uuid::now_v7(), name, reach: self.reach, created_at: now, expires_at, last_used_at: None })
    }
}

/// Also clears out the account's expired tokens. The command line acts in nobody's name, and gives no actor.
pub async fn create(store: &Store, account_id: Uuid, terms: NewToken, actor: Option<Actor>) -> Result<Secret> {
    create_once(store, account_id, terms, actor, &SecretRequest::single()).await
}

/// As [`create`], and a repeat of the request gives the same token.
pub(crate) async fn create_once(
    store: &Store,
    account_id: Uuid,
    terms: NewToken,
    actor: Option<Actor>,
    request: &SecretRequest,
) -> Result<Secret> {
    let token = terms.into_token(store.now())?;
    let secret = Secret::from(format!("{PREFIX}{}", request.secret.reveal()).as_str());
    let mut tx = store.pool.begin_with(accounts::BEGIN_UNDER_SETTINGS).await?;
    if requests::is_repeat(&mut tx, account_id, request.key, store.now()).await? {
        let made = sqlx::query("SELECT FROM tokens WHERE secret_sha256 = $1").bind(secret.sha256());
        let gone = || Refusal::WrongState("This form has made its token. Open the page again to make another.".into());
        made.fetch_optional(&mut *tx).await?.ok_or_else(gone)?;
        return Ok(secret);
    }
    // One at a time for each account, so that the names and the count below stay true.
    sqlx::query("SELECT FROM accounts WHERE id = $1 FOR NO KEY UPDATE").bind(account_id).execute(&mut *tx).await?;
    let owner = accounts::find(&mut *tx, account_id).await?;
    if !owner.active {
        return Err(Refusal::WrongState(format!("The account of {} is deactivated.", owner.email)).into());
    }
    let live = sqlx::query_scalar(
        "WITH expired AS (DELETE FROM tokens WHERE account_id = $1 AND expires_at <= $2)
         SELECT name FROM tokens WHERE account_id = $1 AND coalesce(expires_at > $2, true)",
    );
    let names: Vec<String> = live.bind(account_id).bind(token.created_at).fetch_all(&mut *tx).await?;
    if !token.name.is_empty() && names.contains(&token.name) {
        return Err(
            ValidationErrors::at("name", "A token has this name already. Revoke it, or choose another name").into()
        );
    }
    if names.len() >= MAX_TOKENS {
        return Err(Refusal::WrongState(format!("An account has at most {MAX_TOKENS} tokens. Revoke one.")).into());
    }

    sqlx::query(
        "INSERT INTO tokens (id, secret_sha256, account_id, name, read_only, approval_only, created_at, expires_at)
         VALUES ($1, $2, $3, $4, $5, $6, $7, $8)",
    )
    .bind(token.id)
    .bind(secret.sha256())
    .bind(account_id)
    .bind(&token.name)
    .bind(token.reach != Reach::Write)
    .bind(token.reach == Reach::Approval)
    .bind(token.created_at)
    .bind(token.expires_at)
    .execute(&mut *tx)
    .await?;
    log::append(&mut tx, store.now(), &[token.event(GeneralEvent::TokenCreated, "Created", &owner, actor)]).await?;
    tx.commit().await?;
    Ok(secret)
}

pub async fn revoke(store: &Store, owner: &Account, id: Uuid, actor: Option<Actor>) -> Result<Token> {
    let mut tx = store.begin().await?;
    let revoked = sqlx::query_as("DELETE FROM tokens WHERE id = $1 AND account_id = $2 RETURNING *");
    let token: Token = revoked.bind(id).bind(owner.id).fetch_optional(&mut *tx).await?.ok_or(Error::NotFound)?;
    log::append(&mut tx, store.now(), &[token.event(GeneralEvent::TokenRevoked, "Revoked", owner, actor)]).await?;
    tx.commit().await?;
    Ok(token)
}

impl Administration {
    pub(super) async fn revoke_tokens(&mut self, owner: &Account) -> Result<()> {
        let revoked = sqlx::query_as::<_, Token>("DELETE FROM tokens WHERE account_id = $1 RETURNING *").bind(owner.id);
        for token in revoked.fetch_all(&mut *self.tx).await? {
            self.events.push(token.event(GeneralEvent::TokenRevoked, "A reset revoked", owner, self.actor.clone()));
        }
        Ok(())
    }
}

/// Newest first.
pub async fn of_account(store: &Store, account_id: Uuid) -> Result<Vec<Token>> {
    let tokens = sqlx::query_as("SELECT * FROM tokens WHERE account_id = $1 ORDER BY id DESC");
    Ok(tokens.bind(account_id).fetch_all(store).await?)
}

/// Whom a live token acts for, and what it may do.
pub async fn holder(store: &Store, secret: &Secret) -> Result<Option<(Member, Reach)>> {
    let now = store.now();
    let found = sqlx::query(
        "SELECT a.id, email, a.name, roles, active, (SELECT settings FROM organisation), read_only, approval_only,
                last_used_at
         FROM tokens t JOIN accounts a ON a.id = t.account_id
         WHERE secret_sha256 = $1 AND coalesce(expires_at > $2, true) AND active",
    );
    let Some(row) = found.bind(secret.sha256()).bind(now).fetch_optional(store).await? else { return Ok(None) };
    if row.try_get::<Option<OffsetDateTime>, _>("last_used_at")?.is_none_or(|at| now - at > NOTE_USE_EVERY) {
        let used = sqlx::query("UPDATE tokens SET last_used_at = $2 WHERE secret_sha256 = $1");
        // A full disk must not stop a program from reading.
        if let Err(error) = used.bind(secret.sha256()).bind(now).execute(store).await {
            tracing::warn!(%error, "the use of a token could not be noted");
        }
    }
    Ok(Some((Member::from_row(&row)?, Reach::from_row(&row)?)))
}
