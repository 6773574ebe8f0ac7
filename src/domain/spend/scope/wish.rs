//! Holds a wish to start GPUs against the rows that may run.

use super::RowScope;
use crate::domain::provider::ProviderNames;

/// What the caller does not say is not tested.
#[derive(Debug, Clone, Copy, Default)]
pub struct Wish<'a> {
    /// How many are to run at once, with those that run already.
    pub gpus: Option<u32>,
    pub provider: Option<&'a str>,
}

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Obstacle {
    OtherProvider,
    AmountSpent,
    TooManyGpus,
}

impl Wish<'_> {
    pub fn is_at_provider_of(self, row: &RowScope, names: &ProviderNames) -> bool {
        self.provider.is_none_or(|name| row.allows_provider(name, names))
    }

    /// What stands in the way on each of these rows. Rows that run together add up their GPUs, as they do for a bill.
    pub fn obstacles(self, rows: &[&RowScope], is_spent: bool, names: &ProviderNames) -> Vec<Option<Obstacle>> {
        let of_row = |row: &RowScope| {
            if !self.is_at_provider_of(row, names) {
                Some(Obstacle::OtherProvider)
            } else {
                // A commitment is paid for either way, so stopping its work would save nothing.
                (is_spent && !row.is_committed).then_some(Obstacle::AmountSpent)
            }
        };
        let open = || rows.iter().filter(|row| of_row(row).is_none());
        // A row that gave no number was approved for some GPUs, and so for one.
        let approved = open().map(|row| row.gpus.unwrap_or(1)).fold(0, u32::saturating_add);
        let may_burst = !is_spent && open().any(|row| row.has_bursts);
        let is_too_many = !may_burst && self.gpus.is_some_and(|gpus| gpus > approved);
        rows.iter().map(|row| of_row(row).or(is_too_many.then_some(Obstacle::TooManyGpus))).collect()
    }
}
