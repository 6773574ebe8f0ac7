//! The copy that a yes or a no is about.

use std::{collections::BTreeMap, fmt};

use serde::{Deserialize, Serialize};

use crate::domain::{
    evaluation::{Row, WorkloadKind},
    text::{comparison_key, quoted, shortened},
};

/// Short enough for an index, in any script.
const KEY_LENGTH: usize = 200;

/// What is said yes or no to.
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
pub struct CopyTerms {
    pub system: String,
    /// The dataset, or for inference the model.
    pub data: String,
    /// That of the row, and those of its chosen quotes.
    pub providers: Vec<String>,
}

impl CopyTerms {
    pub fn of(row: &Row) -> Self {
        let named = row.chosen_quotes().map(|quote| &quote.provider).chain([&row.supply.provider]);
        let mut providers: BTreeMap<_, _> = named.map(|name| (comparison_key(name), name.trim().to_owned())).collect();
        providers.remove("");
        let data = match row.workload.kind {
            Some(WorkloadKind::Inference) => &row.workload.model_location,
            Some(WorkloadKind::Training) | None => &row.workload.dataset,
        };
        Self { system: row.data.system.clone(), data: data.clone(), providers: providers.into_values().collect() }
    }

    /// The same for the same terms, however they are spelt.
    pub fn key(&self) -> String {
        // An erasure can rename a provider, and leave the list out of order.
        let mut providers: Vec<_> = self.providers.iter().map(|name| comparison_key(name)).collect();
        providers.sort();
        [vec![comparison_key(&self.system), comparison_key(&self.data)], providers].concat().join(" ")
    }

    /// What the same system and the same data are found by.
    pub fn search_keys(&self) -> [String; 2] {
        [&self.system, &self.data].map(|text| shortened(&comparison_key(text), KEY_LENGTH))
    }

    /// The same data, from what may be the same system by a shorter or a longer name: `Snowflake`, `Snowflake warehouse`.
    pub(super) fn may_be_same_data(&self, other: &Self) -> bool {
        let (ours, theirs) = (comparison_key(&self.system), comparison_key(&other.system));
        is_same(&self.data, &other.data) && (ours.contains(&theirs) || theirs.contains(&ours))
    }

    pub(super) fn is_same_data(&self, other: &Self) -> bool {
        is_same(&self.system, &other.system) && comparison_key(&self.data) == comparison_key(&other.data)
    }
}

impl fmt::Display for CopyTerms {
    fn fmt(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        let named =
            |text: &str, word| if text.trim().is_empty() { String::new() } else { format!(" {word} {}", quoted(text)) };
        let provider = named(&self.providers.join(", "), "at");
        write!(out, "a copy{}{}{provider}", named(&self.data, "of"), named(&self.system, "from"))
    }
}

pub(super) fn is_same(one: &str, other: &str) -> bool {
    let key = comparison_key(one);
    !key.is_empty() && key == comparison_key(other)
}
