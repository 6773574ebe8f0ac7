//! Which account an identity enters. After the first time only issuer and subject count, never the address.

use std::collections::BTreeSet;

use super::{Identity, RoleMap};
use crate::{
    domain::{
        access::{Account, Permission, Role},
        record::Refusal,
    },
    store::{
        Error, Result, Store,
        accounts::{self, Administration},
        identities,
    },
};

const DEACTIVATED: &str = "Your account is deactivated. An admin can activate it.";
const NO_ROLE: &str = "None of your groups gives you a role here. Ask whoever manages your groups.";

pub async fn admit(store: &Store, identity: &Identity, roles: &RoleMap) -> Result<Account> {
    // Most sign-ins change nothing, and need not wait for the lock that changing an account takes.
    if let Some(account) = identities::account(store, &identity.issuer, &identity.subject).await?
        && account.active
        && roles.apply(&account.roles, identity) == account.roles
    {
        return Ok(account);
    }
    let mut administration = Administration::begin(store).await?;
    let account = match identities::account(administration.tx(), &identity.issuer, &identity.subject).await? {
        Some(account) => account,
        None => first_time(&mut administration, identity, roles).await?,
    };
    if !account.active {
        return Err(refuse(DEACTIVATED));
    }
    let mut roles = roles.apply(&account.roles, identity);
    if account.may(Permission::Administer)
        && !accounts::has_admin_besides(administration.tx(), Some(account.id)).await?
    {
        roles.insert(Role::Admin);
    }
    // Silence about groups may be a slip in the settings, which should not deactivate everyone who tries.
    if roles.is_empty() && identity.roles.is_none() {
        return Err(refuse(NO_ROLE));
    }
    // Someone who has lost their last role loses their sessions and tokens with it.
    let account = administration.update(Account { active: !roles.is_empty(), roles, ..account }).await?;
    administration.commit().await?;
    if account.active { Ok(account) } else { Err(refuse(NO_ROLE)) }
}

async fn first_time(administration: &mut Administration, identity: &Identity, roles: &RoleMap) -> Result<Account> {
    const BY_LINK: &str = "Ask an admin for a one-time link, and then connect single sign-on on your account’s page.";
    let Some(email) = identity.verified_email.as_deref().filter(|email| !email.contains('\0')) else {
        return Err(refuse(format!("The provider has not confirmed your e-mail address. {BY_LINK}")));
    };
    let account = match accounts::by_email(administration.tx(), email).await?.map(|found| found.account) {
        Some(account)
            if identities::connected_at(administration.tx(), &identity.issuer, account.id).await?.is_some() =>
        {
            return Err(refuse(format!("The account of {email} belongs to another user of this provider. {BY_LINK}")));
        }
        Some(account) => account,
        None => {
            let granted = roles.apply(&BTreeSet::new(), identity);
            if granted.is_empty() {
                return Err(refuse(format!("There is no account for {email}. Ask an admin to invite you.")));
            }
            let name = identity.name.as_deref().or(email.split('@').next()).unwrap_or_default();
            administration.add(email, name, granted, None).await?
        }
    };
    administration.connect(&account, &identity.issuer, &identity.subject).await?;
    Ok(account)
}

/// Binds an identity to the account of someone who is signed in, whatever address the provider has for them.
pub async fn connect(store: &Store, identity: &Identity, account: &Account) -> Result<()> {
    let mut administration = Administration::begin(store).await?;
    match identities::account(administration.tx(), &identity.issuer, &identity.subject).await? {
        Some(holder) if holder.id == account.id => return Ok(()),
        Some(_) => return Err(refuse("That user of the provider is connected to another account here.")),
        None => administration.connect(account, &identity.issuer, &identity.subject).await?,
    }
    administration.commit().await
}

fn refuse(sentence: impl Into<String>) -> Error {
    Refusal::Forbidden(sentence.into()).into()
}
