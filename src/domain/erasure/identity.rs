//! All that the history calls one person.

use serde_json::Value;
use uuid::Uuid;

use super::stand_in;
use crate::domain::access::email_key;

#[derive(Clone, Default)]
pub struct Identity {
    pub account: Option<Uuid>,
    pub addresses: Vec<String>,
    pub names: Vec<String>,
}

impl Identity {
    /// Takes a name or an address.
    pub fn add(&mut self, called: &str) {
        let called = called.trim();
        let is_address = called.contains('@') && !called.contains(char::is_whitespace);
        let (known, new) = match is_address {
            true => (&mut self.addresses, email_key(called)),
            false => (&mut self.names, called.to_owned()),
        };
        if !known.contains(&new) && !stand_in::is_among_its_words(&new) {
            known.push(new);
        }
    }

    /// Takes the names and addresses that the body of an event gives them.
    pub fn learn_from(&mut self, body: &Value) {
        if self.is_their_account(&body["details"]["account_id"]) {
            let changes = body["changes"].as_array().into_iter().flatten();
            let namings = changes.filter(|change| change["path"] == "name" || change["path"] == "email");
            namings.filter_map(|change| change["new"].as_str()).for_each(|called| self.add(called));
        }
        self.learn_from_addressees(&body["details"]);
    }

    fn learn_from_addressees(&mut self, json: &Value) {
        let Some(members) = json.as_object() else { return };
        if let (Some(name), Some(email)) = (json["name"].as_str(), json["email"].as_str()) {
            // An address that was once theirs may since have gone to someone else's account.
            let has_their_address = json["account"].is_null() && self.addresses.contains(&email_key(email));
            if has_their_address || self.is_their_account(&json["account"]) {
                self.add(name);
            }
        }
        members.values().for_each(|member| self.learn_from_addressees(member));
    }

    fn is_their_account(&self, id: &Value) -> bool {
        self.account.is_some() && id.as_str().and_then(|id| id.parse().ok()) == self.account
    }
}
