//! The samples of a time series, until it is known which of them count.

use std::collections::HashSet;

use rust_decimal::Decimal;

use super::labels::Identity;
use crate::import::{Skip, usage::tally::Tally};

/// A timeline, and a time in it.
pub type SampleKey = (u64, i64);

pub struct Sample {
    /// A position among the identities.
    pub series: u32,
    /// The fingerprint of the numbers in its other cells, which may be readings or may tell series apart.
    pub figures: u32,
    pub time: i64,
    pub line: u32,
    pub value: Decimal,
    pub stated_hours: Option<f32>,
    /// What a column of shares gives, else one.
    pub share: f32,
}

#[derive(Default)]
pub struct Samples {
    pub identities: Vec<Identity>,
    pub taken: Vec<Sample>,
    /// Times without a value still show what the step is.
    pub empty_times: Vec<SampleKey>,
}

impl Samples {
    pub fn identity(&self, sample: &Sample) -> &Identity {
        &self.identities[sample.series as usize]
    }

    pub fn identities_in_use(&self) -> impl Iterator<Item = &Identity> {
        let mut is_in_use = vec![false; self.identities.len()];
        self.taken.iter().for_each(|sample| is_in_use[sample.series as usize] = true);
        self.identities.iter().zip(is_in_use).filter_map(|(identity, is_in_use)| is_in_use.then_some(identity))
    }

    /// By time. Within one, the samples of a subject stand together, and so do those of a name.
    pub fn sort(&mut self) {
        self.taken.sort_unstable_by_key(|sample| {
            let identity = &self.identities[sample.series as usize];
            (sample.time, identity.subject, identity.name, sample.series, sample.line)
        });
    }

    pub fn moments(&self) -> impl Iterator<Item = &[Sample]> {
        self.taken.chunk_by(|one, other| one.time == other.time)
    }

    /// Each series in the order of its times. The samples stay in that order.
    pub fn by_series(&mut self) -> impl Iterator<Item = &mut [Sample]> {
        let name = |sample: &Sample| self.identities[sample.series as usize].name;
        self.taken.sort_unstable_by_key(|sample| (name(sample), sample.time));
        self.taken.chunk_by_mut(move |one, other| name(one) == name(other))
    }

    pub fn lines_where(&self, wanted: impl Fn(&Sample) -> bool) -> HashSet<u32> {
        self.taken.iter().filter(|sample| wanted(sample)).map(|sample| sample.line).collect()
    }

    pub fn drop(&mut self, lines: &HashSet<u32>, why: Skip, tally: &mut Tally<'_>) {
        if !lines.is_empty() {
            self.taken.retain(|sample| !lines.contains(&sample.line));
            tally.retracted.extend(lines.iter().map(|&line| (line, why.into())));
        }
    }
}
