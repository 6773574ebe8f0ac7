//! A person to be erased: where they are named, and where someone else with a name like theirs is.

use std::{collections::BTreeSet, ops::Range};

use serde_json::Value;

use super::{Identity, phrase::Phrase, place::Place, stand_in};
use crate::domain::access::{Account, email_key};

pub struct Person {
    /// Their names, and then their addresses.
    pub phrases: Vec<Phrase>,
    names: usize,
    /// The ids of everyone else's accounts.
    others: BTreeSet<String>,
    /// Longer names of those others that hold one of this person's.
    spared: Vec<Phrase>,
}

impl Person {
    pub fn new(identity: &Identity, accounts: &[Account]) -> Self {
        let others: Vec<_> = accounts.iter().filter(|account| Some(account.id) != identity.account).collect();
        let names: Vec<_> = identity.names.iter().map(|name| Phrase::new(name)).collect();
        let holds_a_name = |longer: &Phrase| {
            names.iter().any(|name| longer.letters.contains(&name.letters) && longer.letters != name.letters)
        };
        let as_written = |other: &&Account| [other.name.clone(), format!("{} ({})", other.name, other.email)];
        let spared = others.iter().flat_map(as_written).map(|name| Phrase::new(&name)).filter(holds_a_name).collect();
        let is_free = |address: &&String| others.iter().all(|other| email_key(&other.email) != **address);
        let addresses = identity.addresses.iter().filter(is_free).map(|address| Phrase::new(address));
        Self {
            names: names.len(),
            phrases: names.into_iter().chain(addresses).collect(),
            others: others.iter().map(|other| other.id.to_string()).collect(),
            spared,
        }
    }

    /// Two people can have one name. Where it stands beside the other's account, it is theirs.
    pub fn is_someone_elses(&self, key: &str, object: &Value) -> bool {
        let is_other = |id: &Value| id.as_str().is_some_and(|id| self.others.contains(id));
        match key {
            "name" | "email" => is_other(&object["id"]) || is_other(&object["account"]),
            "changes" => is_other(&object["details"]["account_id"]),
            _ => false,
        }
    }

    /// Each part of a folded string that goes, with its stand-in.
    pub fn replacements(&self, place: Place, folded: &str, number: u32) -> Vec<(Range<usize>, String)> {
        let (names, addresses) = self.phrases.split_at(self.names);
        let mut found: Vec<_> = names.iter().flat_map(|name| name.find_as_name(folded)).collect();
        if place == Place::Key {
            found.extend(names.iter().flat_map(|name| name.find_by_letters(folded)));
        }
        if place.is_ours() {
            let starts_a_word = |cut: &Range<usize>| !folded[..cut.start].ends_with(char::is_alphanumeric);
            found.extend(self.phrases.iter().flat_map(|phrase| phrase.find_cut(folded)).filter(starts_a_word));
        }
        let spared: Vec<_> = self.spared.iter().flat_map(|name| name.find_anywhere(folded)).collect();
        found.retain(|found| !spared.iter().any(|it| it.start <= found.start && found.end <= it.end));
        let addresses = addresses.iter().flat_map(|address| address.find_as_address(folded));
        let addresses = addresses.map(|found| (found, stand_in::address(number)));
        addresses.chain(found.into_iter().map(|found| (found, stand_in::person(number)))).collect()
    }
}
