//! Who has a duty. People are named in text, and a name may turn out to be an account.

use std::collections::HashMap;

use serde::{Deserialize, Serialize};
use uuid::Uuid;

use super::Duty;
use crate::domain::{
    access::{Account, Permission, Person},
    record::Refusal,
    text::comparison_key,
};

#[derive(Debug, Clone, PartialEq, Eq, Serialize, Deserialize)]
pub struct Assignee {
    pub name: String,
    /// Set when an account was picked. A typed name is linked whenever it is looked at.
    pub account: Option<Uuid>,
}

impl Assignee {
    pub fn named(name: &str) -> Self {
        Self { name: name.trim().into(), account: None }
    }

    /// What an account is found by: its id, its e-mail address or the comparison key of its name.
    pub fn key(&self) -> String {
        match self.account {
            Some(id) => id.to_string(),
            None if self.is_an_address() => self.name.to_lowercase(),
            None => comparison_key(&self.name),
        }
    }

    fn is_an_address(&self) -> bool {
        self.name.contains('@') && !self.name.contains(char::is_whitespace)
    }
}

impl From<Person> for Assignee {
    fn from(person: Person) -> Self {
        Self { name: person.name, account: Some(person.id) }
    }
}

/// What stands behind a name.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Holder {
    /// An active account that can confirm duties.
    Account(Uuid),
    Deactivated,
    /// No account, an auditor's, or a name that several accounts share.
    Nobody,
}

/// What a command must know beyond its record and whoever gives it.
#[derive(Debug, Clone, Default)]
pub struct Directory {
    /// The holders of some names, by [`Assignee::key`].
    pub holders: HashMap<String, Holder>,
    /// For an approval or a reviewer who is asked, every active reviewer.
    pub reviewers: Vec<Account>,
    /// For an edit, the first reference that it gives to an approved record, if no other record has that.
    pub free_reference: Option<String>,
    /// For an approval, the admins who could open a reset link of whoever gives it.
    pub resets_shown_to: Vec<Account>,
    /// The same for their invitation.
    pub inviters: Vec<Account>,
}

impl Directory {
    pub fn holder(&self, assignee: &Assignee) -> Holder {
        self.holders.get(&assignee.key()).copied().unwrap_or(Holder::Nobody)
    }

    /// None unless it is an active account's.
    pub fn account_of(&self, assignee: &Assignee) -> Option<Uuid> {
        match self.holder(assignee) {
            Holder::Account(id) => Some(id),
            Holder::Deactivated | Holder::Nobody => None,
        }
    }

    pub fn is_own(&self, duty: &Duty, account: &Account) -> bool {
        self.holder(&duty.assignee) == Holder::Account(account.id)
    }

    /// Handing over, moving a date and attaching a file are for whoever has the duty, and for any lead.
    pub fn require_involved(&self, duty: &Duty, account: &Account) -> Result<(), Refusal> {
        if self.is_own(duty, account) || account.may(Permission::Write) {
            return Ok(());
        }
        Err(Refusal::Forbidden("Only the person who has this duty, or a lead, can do that.".into()))
    }

    /// Nobody speaks for someone who can speak for themselves, except that any lead may see to a renewal or a deposit.
    pub fn require_confirmer(&self, duty: &Duty, account: &Account) -> Result<(), Refusal> {
        self.require_involved(duty, account)?;
        match self.holder(&duty.assignee) {
            Holder::Account(id) if id != account.id && !duty.id.kind.is_for_any_lead() => {
                let name = &duty.assignee.name;
                Err(Refusal::Forbidden(format!(
                    "{name} has an account, and so confirms this in person. If they cannot, hand the duty over."
                )))
            }
            _ => Ok(()),
        }
    }
}
