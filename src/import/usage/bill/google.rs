//! Google Cloud bills a machine in pieces: each GPU is an item, and so are its cores and its memory.

use std::{
    collections::{BTreeMap, HashSet},
    ops::Range,
};

use rust_decimal::Decimal;

use crate::import::{
    heading::listed,
    usage::models::{names_an_accelerator, words},
};

/// The families that exist only with GPUs.
const GPU_FAMILIES: &str = "a2 a3 a3plus a3ultra a3mega a4 a4x g2 g4";
const PIECES: &str = "core cores ram cpu cpus vcpu mcpu memory ssd";
/// The models that are attached to an ordinary N1 machine.
const ATTACHED_MODELS: &str = "t4 p4 v100 p100 k80";
/// How wordings start that name a place with a bare "in".
const OPENINGS: [&str; 5] = ["commitment", "reserved ", "vertex ", "dws ", "calendar mode"];

/// A piece of a machine other than its GPUs.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum MachinePiece {
    OfGpuMachine,
    /// Of an N1 machine, which has GPUs only if other lines attach some.
    OfAnyMachine,
}

/// What precedes the place in `Nvidia Tesla A100 GPU running in Americas`. `text` is in lower case, here and below.
fn item(text: &str, is_googles: bool) -> Option<&str> {
    if let Some(place) = [" attached to ", " running in "].iter().find_map(|words| text.find(words)) {
        return Some(&text[..place]);
    }
    let item = text.split_once(" in ").map(|(item, _)| item);
    if is_googles || OPENINGS.iter().any(|opening| text.starts_with(opening)) && item.is_some() {
        return item.or(Some(text));
    }
    item.filter(|item| item.ends_with(" gpu") || item.ends_with("gpu slice)"))
}

/// The item, if it is one GPU. `is_googles` says that the line names Google as its provider.
pub fn gpu_item(text: &str, is_googles: bool) -> Option<&str> {
    let item = item(text, is_googles)?;
    let is_other = item.contains('$') || words(item).any(|word| listed(PIECES, word) || listed("tpu vgpu", word));
    (names_an_accelerator(item) && !is_other).then_some(item)
}

pub fn piece(text: &str, is_googles: bool) -> Option<MachinePiece> {
    let item = item(text, is_googles).filter(|item| words(item).any(|word| listed(PIECES, word)))?;
    if words(item).any(|word| listed(GPU_FAMILIES, word)) || (names_an_accelerator(item) && !item.contains("tpu")) {
        Some(MachinePiece::OfGpuMachine)
    } else {
        words(item).any(|word| listed("n1 custom", word)).then_some(MachinePiece::OfAnyMachine)
    }
}

pub fn is_attached_gpu(text: &str) -> bool {
    words(text).any(|word| listed(ATTACHED_MODELS, word)) && gpu_item(text, false).is_some()
}

pub fn is_commitment(text: &str) -> bool {
    text.starts_with("commitment") && committable_model(text).is_some()
}

/// The model of a GPU, unless it is bought in a way that no commitment covers.
pub fn committable_model(text: &str) -> Option<Vec<&str>> {
    let item = gpu_item(text, false)?;
    if words(text).any(|word| listed("spot preemptible dws calendar vertex", word)) {
        return None;
    }
    let item = item.rsplit(':').next()?;
    let mut model: Vec<_> = words(item).filter(|word| !listed("commitment reserved nvidia tesla gpu", word)).collect();
    model.sort_unstable();
    Some(model)
}

/// The N1 machines that have GPUs attached, by the fingerprint of their resource.
#[derive(Default)]
pub struct Hosts {
    with_gpus: HashSet<u64>,
    has_passed_over_a_piece: bool,
    /// A machine turned up after pieces were passed over that may be its own.
    is_late: bool,
}

impl Hosts {
    pub fn add(&mut self, resource: u64) {
        self.is_late |= self.with_gpus.insert(resource) && self.has_passed_over_a_piece;
    }

    pub fn has_gpus(&mut self, resource: u64) -> bool {
        let has_gpus = self.with_gpus.contains(&resource);
        self.has_passed_over_a_piece |= !has_gpus;
        has_gpus
    }

    /// True at most once after the last line, since by then every machine is known.
    pub fn must_read_again(&mut self) -> bool {
        std::mem::take(&mut self.is_late)
    }
}

/// A commitment is billed for all of its hours, and their use on other lines. Those of one model and region are a pool.
///
/// `T` tells commitments apart for the caller.
#[derive(Default)]
pub struct Pools<T> {
    /// GPU-hours by pool and start.
    used: BTreeMap<(u64, i64), Decimal>,
    /// GPU-hours by pool, start and end.
    committed: BTreeMap<(u64, i64, i64, T), Decimal>,
}

impl<T: Ord> Pools<T> {
    pub fn add_use(&mut self, pool: u64, start: i64, hours: Decimal) {
        let sum = self.used.entry((pool, start)).or_default();
        *sum = sum.saturating_add(hours);
    }

    pub fn add_commitment(&mut self, pool: u64, period: Range<i64>, which: T, hours: Decimal) {
        let sum = self.committed.entry((pool, period.start, period.end.max(period.start), which)).or_default();
        *sum = sum.saturating_add(hours);
    }

    pub fn size(&self) -> usize {
        self.used.len() + self.committed.len()
    }

    /// What is left of each commitment after the use in its period. An hour of use goes to one commitment only.
    pub fn into_idle_hours(mut self) -> impl Iterator<Item = (T, Range<i64>, Decimal)> {
        self.committed.into_iter().map(move |((pool, start, end, which), committed)| {
            let used = self.used.extract_if((pool, start)..(pool, end), |_, _| true);
            let used = used.fold(Decimal::ZERO, |sum, (_, hours)| sum.saturating_add(hours));
            (which, start..end, committed.saturating_sub(used).max(Decimal::ZERO))
        })
    }
}
