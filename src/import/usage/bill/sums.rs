//! What the lines of a bill add up to, over all of its parts.

use std::{collections::BTreeMap, ops::Range};

use rust_decimal::Decimal;

use super::{
    commitments::{Commitment, Commitments},
    google::{Hosts, Pools},
    line::{GpuLine, LineKind},
    total::Total,
};
use crate::{
    domain::{cost::words, money::Money, text::count},
    import::{
        Question, Unusable,
        usage::{
            doubt::{differ, roughly},
            instance_types,
            tally::Tally,
        },
    },
};

const MAX_UNKNOWN_TYPES: usize = 50;
const FURTHER_TYPES: &str = "further types";

/// What only a bill says.
#[derive(Debug, Clone, Default)]
pub struct BillFigures {
    pub commitments: Vec<Commitment>,
    /// Over all commitments, where they can be added up.
    pub utilization: Option<Decimal>,
    /// The instance-hours of each type that has GPUs, but nobody knows how many.
    pub unknown_types: BTreeMap<String, Decimal>,
    /// The cost of the GPU rows, used or idle, if each has one and all are in one currency.
    pub cost: Option<Money>,
    /// Paid for and not used.
    pub idle_gpu_hours: Decimal,
}

impl BillFigures {
    /// Asks about the largest unknown type, if those types could add more than a little to so many hours.
    pub fn require_known_types(&self, gpu_hours: Decimal) -> Result<(), Question> {
        let most_gpu_hours: f64 = self.unknown_types.values().map(|&hours| roughly(hours) * 8.0).sum();
        let named = self.unknown_types.iter().filter(|(name, _)| *name != FURTHER_TYPES);
        match named.max_by_key(|(_, hours)| **hours) {
            Some((name, _)) if differ(roughly(gpu_hours), roughly(gpu_hours) + most_gpu_hours) => {
                Err(instance_types::ask_about(name))
            }
            _ => Ok(()),
        }
    }
}

#[derive(Default)]
pub struct BillSums {
    pub hosts: Hosts,
    pub commitments: Commitments,
    pub corrections: usize,
    unknown_types: BTreeMap<String, Decimal>,
    cost: Total,
    credits_and_taxes: Total,
    idle_gpu_hours: Decimal,
    /// How many lines of each kind had no hours.
    money_alone: BTreeMap<LineKind, usize>,
    pools: Pools<()>,
    has_long_periods: bool,
    billed_costs: usize,
}

impl BillSums {
    /// True, with these sums and the tally cleared, if what was read so far must be read again in a new light.
    pub fn must_start_again(&mut self, tally: &mut Tally<'_>) -> Result<bool, Question> {
        let is_last_part = usize::from(tally.runs.part) + 1 == tally.parts;
        let has_new_hosts = is_last_part && self.hosts.must_read_again();
        let again = tally.has_learnt_more()? || has_new_hosts;
        if again {
            tally.clear();
            *self = Self { hosts: std::mem::take(&mut self.hosts), ..Self::default() };
        }
        Ok(again)
    }

    pub fn add_unknown_type(&mut self, name: String, hours: Decimal) {
        let has_room = self.unknown_types.len() < MAX_UNKNOWN_TYPES || self.unknown_types.contains_key(&name);
        add(self.unknown_types.entry(if has_room { name } else { FURTHER_TYPES.into() }).or_default(), hours);
    }

    /// `share` is the part of its period that lies within the dates that were asked for.
    pub fn add(&mut self, line: &GpuLine, period: Range<i64>, share: Decimal) {
        let total = if line.kind == LineKind::CreditOrTax { &mut self.credits_and_taxes } else { &mut self.cost };
        total.add(line.cost, share);
        self.billed_costs += usize::from(line.is_billed_cost && line.kind != LineKind::CreditOrTax);
        let Some(hours) = line.gpu_hours.map(|hours| hours * share) else {
            *self.money_alone.entry(line.kind).or_default() += 1;
            return;
        };
        self.has_long_periods |= line.kind == LineKind::Used && period.end - period.start > 3_600;
        match (line.kind, line.pool) {
            (LineKind::Used, None) => {}
            (LineKind::Used, Some(pool)) => self.pools.add_use(pool, period.start, hours),
            (LineKind::Commitment, pool) => self.pools.add_commitment(pool.unwrap_or_default(), period, (), hours),
            _ => add(&mut self.idle_gpu_hours, hours),
        }
    }

    pub fn finish(mut self, notes: &mut Vec<String>) -> Result<BillFigures, Unusable> {
        let unnamed = self.commitments.unnamed_idle();
        add(&mut self.idle_gpu_hours, unnamed.gpu_hours);
        for (.., hours) in std::mem::take(&mut self.pools).into_idle_hours() {
            add(&mut self.idle_gpu_hours, hours);
        }
        self.cost.merge(&unnamed.cost);
        notes.extend(self.notes_on_hours());
        notes.extend(self.notes_on_cost());
        if self.cost.is_partial {
            notes
                .push("No cost is given, since the GPU lines do not all have an EffectiveCost in one currency.".into());
        }
        self.commitments.require_few()?;
        Ok(BillFigures {
            commitments: self.commitments.each(),
            utilization: self.commitments.overall(),
            unknown_types: self.unknown_types,
            cost: self.cost.whole(),
            idle_gpu_hours: self.idle_gpu_hours.round_dp(6).normalize(),
        })
    }

    fn notes_on_hours(&self) -> Vec<String> {
        let mut notes = Vec::new();
        if self.corrections > 0 {
            notes.push(format!("The hours include {} to earlier invoices.", count(self.corrections, "correction")));
        }
        if self.has_long_periods {
            notes.push("Hours are spread evenly over each charge period, so the true peak may be higher.".into());
        }
        if !self.idle_gpu_hours.is_zero() {
            let hours = words::hours(self.idle_gpu_hours);
            notes.push(format!("{hours} GPU-hours were paid for and idle. They count as booked and in the cost."));
        }
        for (kind, &lines) in &self.money_alone {
            let what = match kind {
                LineKind::CreditOrTax => continue,
                LineKind::Reservation => {
                    "A capacity reservation’s own line repeats its used and idle hours, so it counts"
                }
                LineKind::Fee => "Fees and licences for GPU machines count",
                LineKind::Purchase => "Purchases and adjustments that are not spread over hours count",
                LineKind::Piece => "The cores and the memory of GPU machines count",
                LineKind::Used | LineKind::Idle | LineKind::Commitment => {
                    "GPUs that are billed in a unit other than time count"
                }
            };
            notes.push(format!("{what} in the cost, but not in the hours: {}.", count(lines, "line")));
        }
        notes
    }

    /// What the cost holds or leaves out. Unlike the other notes, these also hold for a bill that is kept.
    pub fn notes_on_cost(&self) -> Vec<String> {
        let mut notes = Vec::new();
        if self.billed_costs > 0 {
            let lines = count(self.billed_costs, "line");
            notes.push(format!("The cost is the BilledCost where EffectiveCost is zero: {lines}."));
        }
        if let Some(cost) = self.credits_and_taxes.unless_zero() {
            notes.push(format!("The cost leaves out {cost} of credits and taxes that name GPUs."));
        }
        let unnamed = self.commitments.unnamed_idle();
        if let Some(cost) = unnamed.cost.unless_zero() {
            notes.push(format!("The cost includes {cost} for the unused part of commitments that only GPUs used."));
        }
        if let Some(cost) = unnamed.doubtful_cost.unless_zero() {
            notes.push(format!(
                "The cost leaves out {cost} for unused commitments, since the bill does not say how much is for GPUs."
            ));
        }
        notes
    }
}

fn add(sum: &mut Decimal, hours: Decimal) {
    *sum = sum.saturating_add(hours);
}
