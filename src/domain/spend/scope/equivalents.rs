//! What counts as the same when a bill and an approval put it differently: a provider's names, and currencies.

use std::collections::BTreeSet;

use rust_decimal::Decimal;
use time::{Date, OffsetDateTime};

use crate::domain::{
    home_currency::HomeCurrency,
    money::{Currency, Money},
    text::comparison_key,
};

/// The words that tell each large cloud from the others. The first stands for them all.
const CLOUDS: [&[&str]; 8] = [
    &["aws", "amazon", "ec2"],
    &["azure", "microsoft"],
    &["gcp", "google", "gce"],
    &["oci", "oracle"],
    &["aliyun", "alibaba", "alicloud"],
    &["ibm"],
    &["tencent"],
    &["huawei"],
];

/// The other words in those clouds' names, and in those of the companies that send their bills.
const COMMON_WORDS: &str = "web services cloud platform infrastructure compute engine ms \
                            inc llc ltd limited corp corporation sarl gmbh emea america ireland operations";

#[derive(Debug, Clone, Default, PartialEq)]
pub struct Equivalents {
    pub home: Option<HomeCurrency>,
    pub providers: ProviderNames,
}

impl Equivalents {
    /// Not rounded, since it is added up over many days. None if there is no rate.
    pub(super) fn convert(&self, money: Money, to: Currency, day: Date) -> Option<Decimal> {
        if money.currency == to {
            return Some(money.amount);
        }
        let home = self.home.as_ref()?;
        money.amount.checked_mul(home.worth(money.currency, day)?)?.checked_div(home.worth(to, day)?)
    }
}

/// The equivalents after each event that changed them, oldest first.
#[derive(Debug, Clone, Default)]
pub struct EquivalentsHistory {
    at_first: Equivalents,
    changes: Vec<((i64, OffsetDateTime), Equivalents)>,
}

impl EquivalentsHistory {
    pub fn change(&mut self, seq: i64, at: OffsetDateTime, change: impl FnOnce(&mut Equivalents)) {
        let mut changed = self.latest().clone();
        change(&mut changed);
        if changed != *self.latest() {
            self.changes.push(((seq, at), changed));
        }
    }

    pub fn latest(&self) -> &Equivalents {
        self.at(i64::MAX)
    }

    pub fn at(&self, seq: i64) -> &Equivalents {
        self.changes.iter().rfind(|((from, _), _)| *from <= seq).map_or(&self.at_first, |(_, then)| then)
    }

    pub fn moments(&self) -> impl Iterator<Item = (i64, OffsetDateTime)> {
        self.changes.iter().map(|(moment, _)| *moment)
    }
}

/// The pairs of names that someone has confirmed to be one provider.
#[derive(Debug, Clone, Default, PartialEq)]
pub struct ProviderNames {
    pairs: BTreeSet<[String; 2]>,
}

impl ProviderNames {
    pub fn join(&mut self, one: &str, other: &str) {
        self.pairs.insert(pair(one, other));
    }

    pub fn part(&mut self, one: &str, other: &str) {
        self.pairs.remove(&pair(one, other));
    }

    /// Also by way of a third name.
    pub fn are_same(&self, one: &str, other: &str) -> bool {
        one == other || self.shared_key(one) == self.shared_key(other)
    }

    /// The same for all the names of one provider.
    pub fn shared_key(&self, name: &str) -> String {
        let mut reached = BTreeSet::from([key(name)]);
        while let Some(pair) = self.pairs.iter().find(|pair| reached.contains(&pair[0]) != reached.contains(&pair[1])) {
            reached.extend(pair.clone());
        }
        reached.pop_first().unwrap_or_default()
    }
}

fn pair(one: &str, other: &str) -> [String; 2] {
    let mut pair = [key(one), key(other)];
    pair.sort();
    pair
}

/// The same for every spelling of a name, and for the usual names of a large cloud.
fn key(name: &str) -> String {
    large_cloud(name).map_or_else(|| comparison_key(name), |cloud| cloud[0].into())
}

/// The words that tell the large cloud of this name from the others, if it is one.
pub fn large_cloud(name: &str) -> Option<&'static [&'static str]> {
    let is_common = |word: &str| word.is_empty() || COMMON_WORDS.split(' ').any(|common| common == word);
    let words = name.split([' ', '-', '_', '(', '/', ',']).map(comparison_key);
    let telling: Vec<_> = words.filter(|word| !is_common(word)).collect();
    let is_it = |cloud: &&&[&str]| !telling.is_empty() && telling.iter().all(|word| cloud.contains(&word.as_str()));
    CLOUDS.iter().find(is_it).copied()
}
