//! Which names are those of one provider: a bill, a quote and a pipeline rarely spell it alike.

use std::{
    collections::{BTreeMap, BTreeSet},
    fmt,
};

use serde::{Deserialize, Serialize};

use super::{
    text::{self, comparison_key, one_line, quoted},
    validation::ValidationErrors,
};

const MAX_PAIRS: usize = 500;
const NAME_LENGTH: usize = 200;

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

/// Someone's word that two names are one provider.
#[derive(Debug, Clone, PartialEq, Eq, Serialize, Deserialize)]
pub struct SameProvider {
    #[serde(rename = "provider")]
    pub one: String,
    #[serde(rename = "other_provider")]
    pub other: String,
}

impl SameProvider {
    pub fn new(one: &str, other: &str) -> Result<Self, ValidationErrors> {
        let name = |path: &str, typed: &str| {
            text::storable(typed, NAME_LENGTH).map_err(|message| ValidationErrors::at(path, message))?;
            if comparison_key(typed).is_empty() {
                return Err(ValidationErrors::at(path, "Give the provider’s name"));
            }
            Ok(one_line(typed, NAME_LENGTH))
        };
        Ok(Self { one: name("provider", one)?, other: name("other_provider", other)? })
    }

    fn keys(&self) -> [String; 2] {
        let mut keys = [key(&self.one), key(&self.other)];
        keys.sort();
        keys
    }
}

impl fmt::Display for SameProvider {
    fn fmt(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(out, "{} and {}", quoted(&self.one), quoted(&self.other))
    }
}

/// The confirmations that stand.
#[derive(Debug, Clone, Default, PartialEq)]
pub struct ProviderNames {
    pairs: BTreeMap<[String; 2], SameProvider>,
}

impl ProviderNames {
    pub fn confirmed(&self) -> impl Iterator<Item = &SameProvider> {
        self.pairs.values()
    }

    /// That of these very names, in any spelling and either order.
    pub fn find(&self, names: &SameProvider) -> Option<&SameProvider> {
        self.pairs.get(&names.keys())
    }

    pub fn require_joinable(&self, names: &SameProvider) -> Result<(), ValidationErrors> {
        let message = if self.are_same(&names.one, &names.other) {
            format!("{names} count as one provider already")
        } else if self.pairs.len() >= MAX_PAIRS {
            format!("{MAX_PAIRS} pairs of names are confirmed, which is the most. Undo one first")
        } else {
            return Ok(());
        };
        Err(ValidationErrors::at("other_provider", message))
    }

    pub fn join(&mut self, names: SameProvider) {
        self.pairs.insert(names.keys(), names);
    }

    pub fn part(&mut self, names: &SameProvider) {
        self.pairs.remove(&names.keys());
    }

    /// Also by way of a third name.
    pub fn are_same(&self, one: &str, other: &str) -> bool {
        one == other || self.shared_key(one) == self.shared_key(other)
    }

    /// The same for all the names of one provider.
    pub fn shared_key(&self, name: &str) -> String {
        let mut reached = BTreeSet::from([key(name)]);
        while let Some(pair) = self.pairs.keys().find(|pair| reached.contains(&pair[0]) != reached.contains(&pair[1])) {
            reached.extend(pair.clone());
        }
        reached.pop_first().unwrap_or_default()
    }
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

#[cfg(test)]
mod tests {
    use super::*;

    fn names(one: &str, other: &str) -> SameProvider {
        SameProvider { one: one.into(), other: other.into() }
    }

    #[test]
    fn the_large_clouds_have_several_names() {
        let known = ProviderNames::default();
        let same = [
            ("AWS", "Amazon Web Services"),
            ("aws", "Amazon Web Services, Inc."),
            ("Amazon Web Services (AWS)", "Amazon Web Services EMEA SARL"),
            ("Azure", "Microsoft"),
            ("GCP", "Google Cloud"),
            ("Oracle Cloud Infrastructure", "OCI"),
            ("Provider A", "provider-a"),
        ];
        for (one, other) in same {
            assert!(known.are_same(one, other), "{one} and {other}");
        }
        let different =
            [("AWS", "Azure"), ("AWS", "AWS or Azure"), ("Amazon Rainforest GPUs", "AWS"), ("Cloud", "Web")];
        for (one, other) in different {
            assert!(!known.are_same(one, other), "{one} and {other}");
        }
    }

    #[test]
    fn confirmed_names_are_one_also_by_way_of_a_third() {
        let mut known = ProviderNames::default();
        known.join(names("Reseller R", "Amazon Web Services"));
        known.join(names("R Ltd", "Reseller R"));
        assert!(known.are_same("AWS", "R Ltd"));

        known.part(&names("AWS", "reseller r"));

        assert!(!known.are_same("AWS", "R Ltd"));
        assert!(known.are_same("Reseller R", "R Ltd"));
    }
}
