//! Accounts. They are deactivated and never deleted, and every change to one is an event.

use std::collections::BTreeSet;

use sqlx::{
    FromRow, PgExecutor, Postgres, Row,
    postgres::{PgArguments, PgRow},
    query::Query,
};
use uuid::Uuid;

use super::{Error, Result, Store, Transaction, log};
use crate::domain::{
    access::{Account, Permission, Role, email_key},
    event::{Actor, Event, GeneralEvent},
    organisation::Organisation,
    record::Refusal,
    text::comparison_key,
    validation::ValidationErrors,
};

/// Writers share this lock and an [`Administration`] takes it alone, so nobody acts on a role that was just taken away.
/// They give up on a long erasure, or they would soon hold every connection that pages need.
pub(super) const BEGIN_UNDER_SETTINGS: &str = "BEGIN; SET LOCAL lock_timeout = '6s'; SELECT pg_advisory_xact_lock_shared(0, 0); SET LOCAL lock_timeout TO DEFAULT";
/// The time-out keeps everyone from queueing behind an admin who waits for a long import.
const BEGIN_OVER_SETTINGS: &str = "BEGIN; SET LOCAL lock_timeout = '5s'; SELECT pg_advisory_xact_lock(0, 0)";

impl FromRow<'_, PgRow> for Account {
    fn from_row(row: &PgRow) -> sqlx::Result<Self> {
        let roles: Vec<Role> = row.try_get("roles")?;
        Ok(Self {
            id: row.try_get("id")?,
            email: row.try_get("email")?,
            name: row.try_get("name")?,
            roles: roles.into_iter().collect(),
            active: row.try_get("active")?,
        })
    }
}

/// An account with the settings that it acts under.
#[derive(FromRow)]
pub struct Member {
    #[sqlx(flatten)]
    pub account: Account,
    #[sqlx(json, rename = "settings")]
    pub organisation: Organisation,
}

pub(super) async fn member(executor: impl PgExecutor<'_>, id: Uuid) -> Result<Member> {
    let member =
        sqlx::query_as("SELECT id, email, name, roles, active, settings FROM accounts, organisation WHERE id = $1");
    member.bind(id).fetch_optional(executor).await?.ok_or(Error::NotFound)
}

pub async fn find(executor: impl PgExecutor<'_>, id: Uuid) -> Result<Account> {
    Ok(member(executor, id).await?.account)
}

/// An account, and the hash of its password if it has one.
#[derive(Debug, FromRow)]
pub struct Credentials {
    #[sqlx(flatten)]
    pub account: Account,
    pub password_hash: Option<String>,
}

pub async fn by_email(executor: impl PgExecutor<'_>, email: &str) -> Result<Option<Credentials>> {
    let found =
        sqlx::query_as("SELECT id, email, name, roles, active, password_hash FROM accounts WHERE email_key = $1");
    Ok(found.bind(email_key(email)).fetch_optional(executor).await?)
}

/// Active accounts first, by name.
pub async fn all(executor: impl PgExecutor<'_>) -> Result<Vec<Account>> {
    let accounts =
        sqlx::query_as("SELECT id, email, name, roles, active FROM accounts ORDER BY NOT active, name_key, id");
    Ok(accounts.fetch_all(executor).await?)
}

/// The active accounts that have any of these roles, by name.
pub async fn with_role(executor: impl PgExecutor<'_>, roles: &[Role]) -> Result<Vec<Account>> {
    let accounts = sqlx::query_as(
        "SELECT id, email, name, roles, active FROM accounts WHERE active AND roles && $1 ORDER BY name_key, id",
    );
    Ok(accounts.bind(keys(roles)).fetch_all(executor).await?)
}

/// Everyone who may decide, as an approval plan needs them.
pub async fn reviewers(executor: impl PgExecutor<'_>) -> Result<Vec<Account>> {
    with_role(executor, Permission::Decide.roles()).await
}

/// The roles that give a permission, as the `roles` column spells them.
pub(super) fn roles_with(permission: Permission) -> Vec<&'static str> {
    keys(permission.roles())
}

pub async fn has_admin(executor: impl PgExecutor<'_>) -> Result<bool> {
    has_admin_besides(executor, None).await
}

pub async fn has_admin_besides(executor: impl PgExecutor<'_>, id: Option<Uuid>) -> Result<bool> {
    let exists = sqlx::query_scalar(
        "SELECT EXISTS (SELECT FROM accounts WHERE active AND roles && $1 AND id IS DISTINCT FROM $2)",
    );
    Ok(exists.bind(keys(Permission::Administer.roles())).bind(id).fetch_one(executor).await?)
}

/// One transaction that changes accounts or settings. Only one runs at a time.
pub struct Administration {
    pub(super) tx: Transaction,
    pub(super) store: Store,
    pub(super) actor: Option<Actor>,
    pub(super) events: Vec<Event>,
}

impl Administration {
    /// For the command line, set-up and single sign-on, which act in no admin's name.
    pub async fn begin(store: &Store) -> Result<Self> {
        let tx = store.pool.begin_with(BEGIN_OVER_SETTINGS).await?;
        Ok(Self { tx, store: store.clone(), actor: None, events: Vec::new() })
    }

    pub async fn begin_as(store: &Store, admin_id: Uuid) -> Result<Self> {
        let mut this = Self::begin(store).await?;
        let admin = this.account(admin_id).await?;
        if !admin.may(Permission::Administer) {
            return Err(Refusal::Forbidden(Permission::Administer.refusal()).into());
        }
        this.act_as(&admin);
        Ok(this)
    }

    pub fn act_as(&mut self, admin: &Account) {
        self.actor = Some(Actor::using(admin, Permission::Administer));
    }

    /// For rows that must be written with the change or not at all.
    pub fn tx(&mut self) -> &mut sqlx::PgConnection {
        &mut self.tx
    }

    pub async fn account(&mut self, id: Uuid) -> Result<Account> {
        find(self.tx(), id).await
    }

    pub async fn add(
        &mut self,
        email: &str,
        name: &str,
        roles: BTreeSet<Role>,
        password_hash: Option<String>,
    ) -> Result<Account> {
        let account =
            Account { id: Uuid::now_v7(), email: email.into(), name: name.into(), roles, active: true }.checked()?;
        let insert =
            "INSERT INTO accounts (id, email, email_key, name, name_key, roles, active, password_hash, created_at)
             VALUES ($1, $2, $3, $4, $5, $6, $7, $8, $9)";
        let insert = with_columns(insert, &account).bind(password_hash).bind(self.store.now());
        insert.execute(&mut *self.tx).await.map_err(|error| address_in_use(error, &account))?;
        self.events.extend(account.event_since(None, self.actor.clone()));
        Ok(account)
    }

    /// Saves an account's address, name, roles and whether it is active.
    pub async fn update(&mut self, account: Account) -> Result<Account> {
        let before = self.account(account.id).await?;
        let account = account.checked()?;
        let update = "WITH sessions AS (DELETE FROM sessions WHERE account_id = $1 AND NOT $7),
                  -- A link may have gone to the wrong address.
                  links AS (DELETE FROM links USING accounts a
                            WHERE account_id = $1 AND a.id = $1 AND (NOT $7 OR a.email_key <> $3)),
                  tokens AS (DELETE FROM tokens WHERE account_id = $1 AND NOT $7)
             UPDATE accounts SET (email, email_key, name, name_key, roles, active) = ($2, $3, $4, $5, $6, $7),
                 address_chosen_by = CASE WHEN email_key = $3 THEN address_chosen_by ELSE $8 END
             WHERE id = $1";
        let update = with_columns(update, &account).bind(self.actor.as_ref().map(|admin| admin.id));
        update.execute(&mut *self.tx).await.map_err(|error| address_in_use(error, &account))?;
        if before.may(Permission::Administer) && !has_admin(self.tx()).await? {
            return Err(
                ValidationErrors::at("roles", "This is the only admin. Make someone else an admin first").into()
            );
        }
        self.events.extend(account.event_since(Some(&before), self.actor.clone()));
        Ok(account)
    }

    /// Sets a password that the account's owner has chosen.
    pub async fn set_password(&mut self, account: &Account, password_hash: String) -> Result<()> {
        self.actor = Some(Actor::themselves(account));
        self.replace_password(account, Some(password_hash)).await
    }

    /// Also ends the account's sessions and links, since whoever knew the old password may hold one.
    pub(super) async fn replace_password(&mut self, account: &Account, password_hash: Option<String>) -> Result<()> {
        sqlx::query(
            "WITH sessions AS (DELETE FROM sessions WHERE account_id = $1), links AS (DELETE FROM links WHERE account_id = $1)
             UPDATE accounts SET password_hash = $2 WHERE id = $1",
        )
        .bind(account.id)
        .bind(password_hash)
        .execute(&mut *self.tx)
        .await?;
        self.note(GeneralEvent::PasswordChanged(()), format!("Changed the password of {}", account.email));
        Ok(())
    }

    /// Adds an event in the admin's name.
    pub fn note(&mut self, event: GeneralEvent, summary: String) {
        self.events.push(Event::general(event, self.actor.clone(), summary));
    }

    pub async fn commit(mut self) -> Result<()> {
        log::append(&mut self.tx, self.store.now(), &self.events).await?;
        Ok(self.tx.commit().await?)
    }
}

/// Binds `$1` to `$7`: id, email, email_key, name, name_key, roles, active.
fn with_columns(sql: &'static str, account: &Account) -> Query<'static, Postgres, PgArguments> {
    sqlx::query(sql)
        .bind(account.id)
        .bind(&account.email)
        .bind(email_key(&account.email))
        .bind(&account.name)
        .bind(comparison_key(&account.name))
        .bind(keys(&account.roles))
        .bind(account.active)
}

fn keys<'a>(roles: impl IntoIterator<Item = &'a Role>) -> Vec<&'static str> {
    roles.into_iter().map(|role| role.key()).collect()
}

fn address_in_use(error: sqlx::Error, account: &Account) -> Error {
    match error.as_database_error() {
        Some(cause) if cause.is_unique_violation() => {
            ValidationErrors::at("email", format!("{} already has an account", account.email)).into()
        }
        _ => error.into(),
    }
}
