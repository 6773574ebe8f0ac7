//! What the labels of a series say: what it measures, of which machines, and who reported it.

use crate::{
    domain::text::shortened,
    import::{
        heading::{Names, is_total, listed, name_of},
        usage::{
            gpus,
            models::{names_an_accelerator, words},
            runs::fingerprint,
        },
    },
};

/// Labels that name a series. Each is sampled at times of its own, which may be offset from the others'.
pub const SERIES: Names =
    "series metric instance node nodename host hostname machine cluster pod uuid gpuuuid pcibusid";
pub const DEVICE: Names = "gpu gpuid gpuindex device uuid index";
/// Labels whose whole value says what is measured, and those in which only some words do.
const MEASURE: Names = "metric metricname resource resourcename tres state status phase podphase";
const LOOSE_MEASURE: Names = "series name type kind mode measure unit";
const MEANINGS: Names = "requested request requests limit limits allocated alloc used usage use active busy reserved \
    quota total installed";
const OTHER_RESOURCES: Names = "cpu cpus vcpu vcpus core cores memory mem ram storage disk pods hugepages billing";
/// States of GPUs that do no work, which monitoring lists beside those that do.
const NOT_IN_USE: Names = "idle free unused unallocated available avail down drain drained pending queued capacity \
    allocatable";
/// Labels that may only say who reported a figure. The second kind mean that only in a Prometheus series.
const REPORTERS: Names = "replica prometheus source scraper exporter collector";
const PROMETHEUS_REPORTERS: Names = "job instance endpoint service";
const PLACES: Names = "node nodename host hostname machine pod uuid gpu cluster namespace";

/// One label, with its key as [`name_of`] gives it.
pub struct Label {
    key: String,
    value: String,
    /// It stood in the braces of a Prometheus series.
    is_in_braces: bool,
    /// It tells apart the copies of one Prometheus.
    is_replica: bool,
}

/// Whether labels say that a series is the sum of others.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum SumLabel {
    None,
    /// Such as `all`, which is also a common name for a partition. The figures decide.
    Perhaps,
    Total,
}

#[derive(Clone)]
pub struct Identity {
    /// Equal for the replicas of one series.
    pub name: u64,
    /// Equal for series that differ only in who reported them.
    pub subject: u64,
    /// Equal for series that are sampled together.
    pub timeline: u64,
    /// Equal for `node-a` and `node-b`.
    pub family: u64,
    /// What it measures, as far as its labels say. Series of different kinds are not added up unasked.
    pub kind: String,
    /// Its kind is no GPUs in use.
    pub is_other: bool,
    pub sum: SumLabel,
    pub is_one_device: bool,
    pub is_replicated: bool,
    /// Without the label `instance`, it would say nothing of where its GPUs are.
    pub is_known_by_instance: bool,
}

impl Label {
    fn new(key: &str, value: &str, is_in_braces: bool) -> Self {
        let name = name_of(key);
        let is_of_prometheus = name != "replica" || key.starts_with("__") || value.to_lowercase().contains("prom");
        let is_replica = listed("replica prometheusreplica rulereplica receivereplica", &name) && is_of_prometheus;
        let key = if key == "__name__" { "metric".into() } else { name };
        Self { key, value: value.into(), is_in_braces, is_replica }
    }

    /// One label for a plain cell, and several for a cell such as `gpus{node="a"}`.
    pub fn all_in(heading: &str, cell: &str) -> Vec<Self> {
        let Some((metric, inside)) = cell.split_once('{') else { return vec![Self::new(heading, cell, false)] };
        let pairs = inside.trim_end_matches('}').split(',').filter_map(|pair| pair.split_once('='));
        let labels = pairs.map(|(key, value)| Self::new(key.trim(), value.trim().trim_matches('"'), true));
        [Self::new("metric", metric.trim(), true)].into_iter().chain(labels).collect()
    }

    fn is_reporter(&self) -> bool {
        listed(REPORTERS, &self.key) || (self.is_in_braces && listed(PROMETHEUS_REPORTERS, &self.key))
    }

    /// The part of it that says what is measured.
    fn meaning(&self) -> Option<String> {
        let value = self.value.to_lowercase();
        let names_gpus = self.key.starts_with("resource") && value.ends_with("gpu");
        let names_a_reading = listed(LOOSE_MEASURE, &self.key) && gpus::other_measure(&value).is_some();
        if (listed(MEASURE, &self.key) && !names_gpus) || names_a_reading {
            return Some(self.value.clone()).filter(|value| !value.is_empty());
        }
        let is_telling = |word: &str| [MEANINGS, OTHER_RESOURCES, NOT_IN_USE].iter().any(|names| listed(names, word));
        if !listed(LOOSE_MEASURE, &self.key) || !words(&value).any(is_telling) {
            return None;
        }
        // The other words may name a machine, as in `node-a GPUs used`.
        Some(words(&value).filter(|word| is_telling(word) || listed("gpu gpus", word)).collect::<Vec<_>>().join(" "))
    }

    fn names_one_device(&self) -> bool {
        let is_device =
            listed(DEVICE, &self.key) && (self.value.parse::<u8>().is_ok() || self.value.starts_with("GPU-"));
        is_device || (self.key == "series" && gpus::names_one_device(&self.value))
    }
}

impl Identity {
    pub fn of(labels: &[Label]) -> Self {
        let own = || labels.iter().filter(|label| !label.is_replica);
        let print = |wanted: &dyn Fn(&Label) -> bool| {
            fingerprint(own().filter(|label| wanted(label)).map(|it| (&it.key, &it.value)).collect::<Vec<_>>())
        };
        let meanings: Vec<_> = own().filter_map(Label::meaning).collect();
        let plain_values = || own().filter(|label| !label.is_in_braces).map(|label| label.value.as_str());
        let sum = if plain_values().any(is_total) {
            SumLabel::Total
        } else if plain_values().any(heads_a_total) {
            SumLabel::Perhaps
        } else {
            SumLabel::None
        };
        let has_key = |names: Names| own().any(|label| listed(names, &label.key));
        Self {
            name: print(&|_| true),
            subject: print(&|label| !label.is_reporter()),
            timeline: print(&|label| label.is_in_braces || listed(SERIES, &label.key) || label.key == "index"),
            family: fingerprint(own().map(|label| without_numbering(&label.value)).collect::<Vec<_>>()),
            is_other: meanings.iter().any(|meaning| is_no_gpu_in_use(meaning)),
            kind: shortened(&meanings.join(" "), 200),
            sum,
            is_one_device: own().any(Label::names_one_device),
            is_replicated: labels.iter().any(|label| label.is_replica),
            is_known_by_instance: has_key("instance") && !has_key(PLACES) && !has_key(REPORTERS),
        }
    }
}

fn is_no_gpu_in_use(meaning: &str) -> bool {
    let meaning = meaning.to_lowercase();
    let holds = |names: Names| words(&meaning).any(|word| listed(names, word));
    holds(NOT_IN_USE) || (holds(OTHER_RESOURCES) && !names_an_accelerator(&meaning) && !meaning.contains("dcgm"))
}

/// `node` for `node-a`, `node07` and `node_12`, and nothing for `a` or `7`.
fn without_numbering(name: &str) -> &str {
    let stem = name.trim_end_matches(|c: char| c.is_ascii_digit());
    let mut letters = stem.chars();
    let has_letter_for_number = letters.next_back().is_some() && !letters.as_str().ends_with(char::is_alphanumeric);
    if has_letter_for_number && stem.len() == name.len() { letters.as_str() } else { stem }
}

/// `Total`, `Total GPUs`, `Cluster total`, `All nodes`.
pub fn heads_a_total(heading: &str) -> bool {
    let first_word = heading.split([' ', '_']).next().unwrap_or_default();
    let is_all = first_word.eq_ignore_ascii_case("all");
    is_all || (!heading.contains(['{', '=']) && heading.split([' ', '_']).any(is_total))
}
