//! The details of events that are about no single record, and the events that a change of accounts or settings gives.

use serde::{Deserialize, Serialize};
use time::Date;
use uuid::Uuid;

use super::{Actor, Event, GeneralEvent};
use crate::domain::{
    access::Account, change::Change, organisation::Organisation, policy::MAX_RULES, record::Decision,
    validation::ValidationErrors,
};

#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
pub struct AccountRef {
    pub account_id: Uuid,
}

#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
pub struct SignOnConnection {
    pub account_id: Uuid,
    pub issuer: String,
    pub subject: String,
}

#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
pub struct SignOnDisconnection {
    pub account_id: Uuid,
    pub issuer: String,
}

#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
pub struct TokenRef {
    pub token_id: Uuid,
    pub account_id: Uuid,
    pub name: String,
    pub read_only: bool,
    #[serde(default, skip_serializing_if = "std::ops::Not::not")]
    pub approval_only: bool,
    pub expires_on: Option<Date>,
}

#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
pub struct WebhookRef {
    pub webhook_id: Uuid,
}

#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
pub struct SigningKey {
    /// The public half, in hexadecimal.
    pub key: String,
}

#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
pub struct RegisterImport {
    pub file: String,
    pub created: usize,
    pub changed: usize,
}

#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
pub struct Export {
    pub what: String,
    pub format: String,
    /// With none, all.
    pub records: Vec<Uuid>,
    #[serde(flatten)]
    pub scope: ExportScope,
}

#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
#[serde(untagged)]
pub enum ExportScope {
    /// A dossier, by the number of its decision's event.
    Decision {
        event: i64,
    },
    Period {
        from: Option<Date>,
        to: Option<Date>,
        decision: Option<Decision>,
        as_of: Option<Date>,
    },
}

impl Account {
    /// The event that leads from `before` to this, if they differ.
    pub fn event_since(&self, before: Option<&Self>, actor: Option<Actor>) -> Option<Event> {
        let changes = [
            Change::of("email", "E-mail address", before.map(|before| before.email.as_str()), self.email.as_str()),
            Change::of("name", "Name", before.map(|before| before.name.as_str()), self.name.as_str()),
            Change::of("roles", "Roles", before.map(Self::format_roles), self.format_roles()),
            Change::of("active", "Active", before.is_none_or(|before| before.active), self.active),
        ];
        let account = AccountRef { account_id: self.id };
        let (event, verb) = match before {
            None => (GeneralEvent::AccountAdded(account), "Added"),
            Some(before) if before == self => return None,
            Some(before) if before.active && !self.active => (GeneralEvent::AccountDeactivated(account), "Deactivated"),
            Some(before) if before.roles != self.roles || !before.active && self.active => {
                (GeneralEvent::RolesChanged(account), "Changed the access of")
            }
            Some(_) => (GeneralEvent::AccountChanged(account), "Changed"),
        };
        let summary = format!("{verb} {} ({})", self.name, self.email);
        Some(Event::general(event, actor, summary).with_changes(changes.into_iter().flatten()))
    }
}

impl Organisation {
    /// The events that lead from `before` to these settings. Each carries all of them, for reading as of a date.
    pub fn events_since(&self, before: &Self, actor: Option<&Actor>) -> Result<Vec<Event>, ValidationErrors> {
        if self.solo && !self.policy.is_off() {
            let message = "A team of one cannot require a second reviewer or a named one. Switch one of the two off";
            return Err(ValidationErrors::at("solo", message));
        }
        if self.policy.rules.len() > MAX_RULES {
            return Err(ValidationErrors::at("name", format!("The policy holds at most {MAX_RULES} rules")));
        }
        let settings = [
            Change::of("name", "Organisation", before.name.as_str(), self.name.as_str()),
            Change::of("time_zone", "Time zone", before.time_zone.name(), self.time_zone.name()),
        ];
        let policy = [
            Change::of("solo", "Team of one", before.solo, self.solo),
            Change::of(
                "data_yes",
                "A yes to data copies is required",
                before.requires_data_yes,
                self.requires_data_yes,
            ),
            Change::of("policy", "Approval policy", before.policy.describe(), self.policy.describe()),
            // Two accounts may share a name, so the words alone can hide a change.
            Change::of("named_reviewers", "Accounts that rules name", named_accounts(before), named_accounts(self)),
        ];
        let approvals =
            if self.solo { "A team of one, approving its own records".into() } else { self.policy.describe() };
        let policy_summary = format!("Changed the approval policy: {approvals}");
        let events = [
            Event::general(GeneralEvent::SettingsChanged(self.clone()), actor.cloned(), "Changed the settings")
                .with_changes(settings.into_iter().flatten()),
            Event::general(GeneralEvent::PolicyChanged(self.clone()), actor.cloned(), policy_summary)
                .with_changes(policy.into_iter().flatten()),
        ];
        Ok(events.into_iter().filter(|event| !event.changes.is_empty()).collect())
    }
}

fn named_accounts(organisation: &Organisation) -> String {
    let accounts = organisation.policy.rules.iter().flat_map(|rule| &rule.reviewers);
    accounts.map(|reviewer| reviewer.id.to_string()).collect::<Vec<_>>().join(", ")
}
