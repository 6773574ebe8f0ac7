//! The details of events that are about no single record, and the events that a change of accounts or settings gives.

use std::collections::BTreeSet;

use serde::{Deserialize, Serialize};
use time::Date;
use uuid::Uuid;

use super::{Actor, Event, GeneralEvent};
use crate::domain::{
    access::Account, change::Change, organisation::Organisation, policy::Policy, record::Decision,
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
        if self.solo && !self.policy.takes_any_reviewer() {
            let message = "A team of one cannot require a second reviewer or a named one. Switch one of the two off";
            return Err(ValidationErrors::at("solo", message));
        }
        let has_new_policy = self.policy != before.policy;
        if has_new_policy {
            self.policy.check()?;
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
        ];
        let policy: Vec<_> = policy.into_iter().flatten().chain(self.policy.changes_since(&before.policy)).collect();

        let mut events = Vec::new();
        if settings.iter().any(Option::is_some) {
            let event =
                Event::general(GeneralEvent::SettingsChanged(self.clone()), actor.cloned(), "Changed the settings");
            events.push(event.with_changes(settings.into_iter().flatten()));
        }
        // Words alone can hide a change, since two accounts may share a name.
        if has_new_policy || !policy.is_empty() {
            let summary = self.policy_summary(before, &policy);
            let event = Event::general(GeneralEvent::PolicyChanged(self.clone()), actor.cloned(), summary);
            events.push(event.with_changes(policy));
        }
        Ok(events)
    }

    fn policy_summary(&self, before: &Self, changes: &[Change]) -> String {
        let is_about_approvals = self.solo != before.solo || self.policy.rules != before.policy.rules;
        if !is_about_approvals && !changes.is_empty() {
            let labels: Vec<_> = changes.iter().map(|change| change.label.to_string()).collect();
            return format!("Changed the policy: {}", labels.join(", "));
        }
        let approvals =
            if self.solo { "A team of one, approving its own records".into() } else { self.policy.describe() };
        format!("Changed the approval policy: {approvals}")
    }
}

impl Policy {
    /// Of each list, only the entries that went and those that came.
    fn changes_since(&self, before: &Self) -> impl Iterator<Item = Change> {
        let of_list = |path, label, sentences: fn(&Self) -> Vec<String>| {
            let (old, new) = (sentences(before), sentences(self));
            Change::of(path, label, only_in(&old, &new), only_in(&new, &old))
        };
        let code = |policy: &Self| policy.currency().map(|currency| currency.code());
        let changes = [
            Change::of("currency", "Home currency", code(before), code(self)),
            of_list("rates", "Exchange rates", |policy| {
                policy.home.iter().flat_map(|home| home.rates().iter().map(|rate| home.sentence(rate))).collect()
            }),
            of_list("questions", "Own questions", |policy| policy.questions.iter().map(|it| it.sentence()).collect()),
            of_list("budgets", "Budgets", |policy| {
                policy.budgets.iter().filter_map(|budget| Some(budget.sentence(policy.currency()?))).collect()
            }),
        ];
        changes.into_iter().flatten()
    }
}

fn only_in(sentences: &[String], others: &[String]) -> String {
    let others: BTreeSet<_> = others.iter().collect();
    sentences.iter().filter(|sentence| !others.contains(sentence)).cloned().collect::<Vec<_>>().join(". ")
}
