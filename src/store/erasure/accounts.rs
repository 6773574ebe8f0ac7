//! What an erasure means for accounts: who the person is, what their row becomes, and how their access ends.

use futures_util::TryStreamExt;
use serde_json::Value;
use sqlx::PgConnection;

use super::{Rewrite, invalid, refusal};
use crate::{
    audit::Failure,
    domain::{
        access::{Account, Permission, email_key},
        erasure::{Eraser, Identity, Unerasable, erased_address, erased_name, person_number},
        event::{Action, Actor},
        text::comparison_key,
    },
    store::{
        Result,
        accounts::{self, Administration},
        audit::verify_accounts,
    },
};

/// The events that give someone a name or an address.
const NAMING: [Action; 7] = [
    Action::AccountAdded,
    Action::AccountChanged,
    Action::AccountDeactivated,
    Action::RolesChanged,
    Action::Asked,
    Action::RequestSent,
    Action::QuestionPassed,
];

/// The person to be erased.
pub struct Subject {
    identity: Identity,
    /// Their address, if they have been erased before.
    earlier: Option<String>,
    accounts: Vec<Account>,
}

impl Subject {
    /// Gathers every name and address that they have had, as an account or as someone who was asked.
    pub async fn find(tx: &mut PgConnection, email: Option<&str>, names: &[String]) -> Result<Self> {
        let accounts = accounts::all(&mut *tx).await?;
        let account = their_account(&accounts, email, names)?;
        let mut identity = Identity { account: account.map(|account| account.id), ..Identity::default() };
        email.into_iter().chain(names.iter().map(String::as_str)).for_each(|called| identity.add(called));
        let earlier = account.map(|account| account.email.as_str()).or(email).map(Into::into);

        let bodies = sqlx::query_scalar::<_, String>("SELECT body FROM events WHERE action = ANY ($1) ORDER BY seq");
        let mut bodies = bodies.bind(NAMING.map(Action::name)).fetch(tx);
        while let Some(body) = bodies.try_next().await? {
            identity.learn_from(&serde_json::from_str::<Value>(&body)?);
        }
        Ok(Self { identity, earlier, accounts })
    }

    pub fn eraser(&self) -> Eraser {
        Eraser::of_person(&self.identity, &self.accounts)
    }

    /// Further names of someone who has been erased get the same stand-in.
    pub fn earlier_number(&self) -> Option<u32> {
        person_number(self.earlier.as_ref()?)
    }

    /// Call it once their rows and events have the stand-in.
    pub async fn end_access(&self, administration: &mut Administration, number: u32) -> Result<()> {
        if let Some(id) = self.identity.account {
            let account = administration.account(id).await?;
            administration.update(Account { active: false, ..account }).await?;
        }
        sqlx::query(
            "WITH password AS (UPDATE accounts SET password_hash = NULL WHERE id = $1),
                  identities AS (DELETE FROM identities WHERE account_id = $1),
                  calendar AS (DELETE FROM calendar_links WHERE account_id = $1),
                  mail AS (DELETE FROM outbox WHERE account_id = $1),
                  -- These are known by a hash of the address.
                  attempts AS (DELETE FROM sign_in_attempts)
             DELETE FROM ask_links WHERE (number, ask_id) IN (SELECT number, ask_id FROM asks WHERE email_key = $2)",
        )
        .bind(self.identity.account)
        .bind(erased_address(number))
        .execute(administration.tx())
        .await?;
        Ok(())
    }
}

fn their_account<'a>(accounts: &'a [Account], email: Option<&str>, names: &[String]) -> Result<Option<&'a Account>> {
    let is_theirs = |account: &&Account| match email {
        Some(email) => email_key(&account.email) == email_key(email),
        None => names.iter().any(|name| {
            comparison_key(name) == comparison_key(&account.name) || email_key(name) == email_key(&account.email)
        }),
    };
    let account = match accounts.iter().filter(is_theirs).collect::<Vec<_>>()[..] {
        [] => return Ok(None),
        [account] => account,
        _ => return Err(invalid("email", "Several accounts have these names. Give the address of the one to erase")),
    };
    let mut admins = accounts.iter().filter(|account| account.may(Permission::Administer));
    if account.may(Permission::Administer) && admins.all(|admin| admin.id == account.id) {
        return Err(invalid("email", "This is the only admin. Make someone else an admin first"));
    }
    Ok(Some(account))
}

/// The name and the address that an account has afterwards.
fn renamed(eraser: &Eraser, subject: Option<&Subject>, id: uuid::Uuid, name: &str, email: &str) -> (String, String) {
    let erase = |text: &str| eraser.erase_in_name(text).unwrap_or_else(|| text.into());
    match subject {
        Some(subject) if subject.identity.account == Some(id) => {
            (erased_name(eraser.number), erased_address(eraser.number))
        }
        Some(_) => (name.into(), email.into()),
        None => (erase(name), erase(email)),
    }
}

pub fn erase_in_actor(eraser: &Eraser, subject: Option<&Subject>, actor: &mut Actor) {
    (actor.name, actor.email) = renamed(eraser, subject, actor.id, &actor.name, &actor.email);
}

impl Rewrite<'_> {
    /// Gives how many changed.
    pub(super) async fn accounts(mut self, subject: Option<&Subject>) -> Result<usize> {
        for account in accounts::all(&mut *self.tx).await? {
            let (name, email) = renamed(self.eraser, subject, account.id, &account.name, &account.email);
            if email != account.email && account.active && subject.is_none() {
                let message = "This is part of an address that someone signs in with. Change the address first, or erase the person";
                return Err(invalid("text", message));
            }
            if (&name, &email) == (&account.name, &account.email) {
                continue;
            }
            self.rows += 1;
            if !self.is_trial {
                let update = "UPDATE accounts SET (name, name_key, email, email_key) = ($2, $3, $4, $5) WHERE id = $1";
                let update = sqlx::query(update).bind(account.id).bind(&name).bind(comparison_key(&name));
                update.bind(&email).bind(email_key(&email)).execute(&mut *self.tx).await?;
            }
        }
        let addresses: Vec<String> = sqlx::query_scalar("SELECT url FROM webhooks").fetch_all(&mut *self.tx).await?;
        if addresses.iter().any(|url| self.eraser.erase_in_prose(url).is_some()) {
            let path = if subject.is_some() { "names" } else { "text" };
            return Err(invalid(
                path,
                "This is part of a webhook’s address. Give that webhook a new one first, or remove it",
            ));
        }
        Ok(self.rows)
    }
}

/// The accounts and the settings must still be what their events say.
pub async fn check(tx: &mut PgConnection) -> Result<()> {
    match verify_accounts(tx).await {
        Ok(()) => Ok(()),
        Err(Failure::Wrong(_)) => Err(refusal("the accounts or the settings", Unerasable::NotOnlyWords)),
        Err(Failure::Unusable(error)) => Err(sqlx::Error::Io(std::io::Error::other(error)).into()),
    }
}
