//! What is kept of a bill: for each thing that can be matched, its cost and hours by day.

use std::{collections::BTreeMap, ops::AddAssign};

use rust_decimal::Decimal;
use serde::{Deserialize, Serialize};
use sha2::{Digest, Sha256};
use time::Date;

use super::Selector;
use crate::domain::{choice::choices, money::Currency, record::Number};

/// The key of the tag that names a record.
pub const RECORD_TAG: &str = "rentgate";
const TAG_LENGTH: usize = 250;

#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
pub struct BillLine {
    pub source: Source,
    pub currency: Currency,
    /// In the order of their days.
    pub charges: Vec<Charge>,
}

/// Where a charge arose. What the bill does not say is empty.
///
/// The store finds lines that are alike by their JSON up to `resource`, so the members keep their order.
#[derive(Debug, Clone, Default, PartialEq, Eq, PartialOrd, Ord, Hash, Serialize, Deserialize)]
pub struct Source {
    pub provider: String,
    /// The sub-account, or else the billing account.
    pub account: String,
    pub account_name: String,
    pub description: String,
    pub commitment: String,
    /// The value of the tag [`RECORD_TAG`], as [`tag_spelling`] gives it.
    pub record_tag: String,
    pub resource: String,
    pub tags: BTreeMap<String, String>,
    #[serde(default, skip_serializing_if = "SpendKind::is_gpus")]
    pub kind: SpendKind,
}

choices! {
    /// A day's spend is judged in this order.
    #[derive(Default)]
    SpendKind {
        #[default]
        Gpus = "gpus", "GPUs";
        UnknownHours = "unknown_hours", "GPUs, with no hours given";
        Extras = "extras", "Storage, egress and other lines without GPUs";
    }
}

impl SpendKind {
    fn is_gpus(&self) -> bool {
        *self == Self::Gpus
    }
}

#[derive(Debug, Clone, Copy, PartialEq, Serialize, Deserialize)]
pub struct Charge {
    /// In UTC.
    pub day: Date,
    pub cost: Decimal,
    pub used_hours: Decimal,
    /// Paid for and not used.
    pub idle_hours: Decimal,
}

/// Money in one currency, with the GPU-hours that it paid for.
#[derive(Debug, Clone, Copy, Default, PartialEq)]
pub struct Sums {
    pub cost: Decimal,
    pub used_hours: Decimal,
    pub idle_hours: Decimal,
}

impl AddAssign for Sums {
    fn add_assign(&mut self, other: Self) {
        self.cost = self.cost.saturating_add(other.cost);
        self.used_hours = self.used_hours.saturating_add(other.used_hours);
        self.idle_hours = self.idle_hours.saturating_add(other.idle_hours);
    }
}

impl Charge {
    pub fn new(day: Date, Sums { cost, used_hours, idle_hours }: Sums) -> Self {
        Self { day, cost: cost.normalize(), used_hours: used_hours.normalize(), idle_hours: idle_hours.normalize() }
    }

    pub fn sums(&self) -> Sums {
        Sums { cost: self.cost, used_hours: self.used_hours, idle_hours: self.idle_hours }
    }
}

impl BillLine {
    /// Adds to the charge of that day.
    pub fn add(&mut self, day: Date, mut sums: Sums) {
        match self.charges.binary_search_by_key(&day, |charge| charge.day) {
            Ok(at) => {
                sums += self.charges[at].sums();
                self.charges[at] = Charge::new(day, sums);
            }
            Err(at) => self.charges.insert(at, Charge::new(day, sums)),
        }
    }

    /// The bytes that are stored and hashed.
    pub fn to_stored(&self) -> String {
        serde_json::to_string(self).expect("a line has only text for keys")
    }
}

/// Machines of one kind in one account, as people see them listed. A fleet of many resources is one thing.
#[derive(Debug, Clone, PartialEq, Eq, PartialOrd, Ord)]
pub struct Thing {
    pub provider: String,
    pub account: String,
    pub description: String,
    pub commitment: String,
    pub record_tag: String,
}

impl Thing {
    /// Names it in an address.
    pub fn id(&self) -> String {
        let parts = [&self.provider, &self.account, &self.description, &self.commitment, &self.record_tag];
        let digest = parts.iter().fold(Sha256::new(), |digest, part| digest.chain_update(part).chain_update("\n"));
        hex::encode(&digest.finalize()[..8])
    }

    pub fn name(&self) -> &str {
        if self.description.is_empty() { "GPUs" } else { &self.description }
    }
}

impl Source {
    pub fn thing(&self) -> Thing {
        Thing {
            provider: self.provider.clone(),
            account: self.account.clone(),
            description: self.description.clone(),
            commitment: self.commitment.clone(),
            record_tag: self.record_tag.clone(),
        }
    }

    /// About as many as it takes in memory.
    pub fn bytes(&self) -> usize {
        let Self { provider, account, account_name, description, commitment, record_tag, resource, tags, .. } = self;
        let texts = [provider, account, account_name, description, commitment, record_tag, resource].into_iter();
        texts.chain(tags.keys()).chain(tags.values()).map(|text| size_of::<String>() + text.len()).sum()
    }

    pub fn is_selected_by(&self, selector: &Selector) -> bool {
        match selector {
            Selector::Resource { id } => self.resource == *id,
            Selector::Tag { key, value } => self.tags.get(key) == Some(value),
            Selector::Commitment { id } => self.commitment == *id,
            Selector::Account { provider, id } => self.provider == *provider && self.account == *id,
        }
    }

    /// Everything that it could be matched by.
    pub fn selectors(&self) -> impl Iterator<Item = Selector> {
        let given = |id: &String| (!id.is_empty()).then(|| id.clone());
        let tags = self.tags.iter().map(|(key, value)| Selector::Tag { key: key.clone(), value: value.clone() });
        let others = [
            given(&self.resource).map(|id| Selector::Resource { id }),
            given(&self.commitment).map(|id| Selector::Commitment { id }),
            Some(Selector::Account { provider: self.provider.clone(), id: self.account.clone() }),
        ];
        tags.chain(others.into_iter().flatten())
    }
}

/// `PO 2291/B` as `po-2291-b`. Some providers allow only lower case, digits and hyphens in a tag.
pub fn tag_spelling(text: &str) -> String {
    let words: Vec<_> = text.split(|c: char| !c.is_alphanumeric()).filter(|word| !word.is_empty()).collect();
    words.join("-").to_lowercase().chars().take(TAG_LENGTH).collect()
}

/// The value of the tag [`RECORD_TAG`] that engineers are told to set.
pub fn record_tag(number: Number) -> String {
    tag_spelling(&number.to_string())
}

/// Shares out sums by the weight of each day. The running total is what gets rounded, so the days add up exactly.
pub fn spread(whole: Sums, weights: &[(Date, i64)]) -> impl Iterator<Item = (Date, Sums)> {
    let all = Decimal::from(weights.iter().map(|(_, weight)| weight).sum::<i64>());
    let up_to = move |whole: Decimal, weight: Decimal| match weight.checked_div(all) {
        Some(share) if weight < all => whole.saturating_mul(share).round_dp(whole.scale().max(2)),
        _ => whole,
    };
    let mut weight_so_far = Decimal::ZERO;
    let mut given = Sums::default();
    weights.iter().map(move |&(day, weight)| {
        weight_so_far += Decimal::from(weight);
        let step = |whole: Decimal, given: &mut Decimal| {
            let by_now = up_to(whole, weight_so_far);
            by_now - std::mem::replace(given, by_now)
        };
        let sums = Sums {
            cost: step(whole.cost, &mut given.cost),
            used_hours: step(whole.used_hours, &mut given.used_hours),
            idle_hours: step(whole.idle_hours, &mut given.idle_hours),
        };
        (day, sums)
    })
}
