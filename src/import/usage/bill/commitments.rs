//! How much of each commitment on a bill was used.

use std::collections::BTreeMap;

use rust_decimal::Decimal;
use serde::Serialize;

use super::{
    line::{ClassifiedLine, GpuLine, LineKind},
    total::Total,
};
use crate::{
    domain::{money::Money, number, text::shortened},
    import::Unusable,
};

const MAX_COMMITMENTS: usize = 100_000;

#[derive(Debug, Clone, Serialize)]
pub struct Commitment {
    pub id: String,
    pub utilization: Decimal,
}

#[derive(Default)]
pub struct Commitments(BTreeMap<String, Measures>);

/// An amount, and what it is counted in.
type Measured<'a> = (Option<Decimal>, &'a str);

/// What one line of a bill takes from a commitment, or leaves unused.
pub struct Draw<'a> {
    pub id: &'a str,
    pub is_used: bool,
    /// The commitment buys hours of a machine, and not a sum of money to spend.
    pub is_for_hours: bool,
    pub quantity: Measured<'a>,
    pub cost: Measured<'a>,
}

/// The unused part of commitments whose own lines do not say what they are for.
#[derive(Default)]
pub struct UnnamedIdle {
    pub gpu_hours: Decimal,
    pub cost: Total,
    /// Of commitments that GPUs shared with other machines, or that nothing used.
    pub doubtful_cost: Total,
}

#[derive(Default)]
struct Measures {
    quantity: Share,
    cost: Share,
    is_for_hours: bool,
    used_gpu_hours: Decimal,
    has_other_use: bool,
    /// Its unused lines give their GPU-hours themselves.
    states_idle_hours: bool,
    unnamed_cost: Total,
}

#[derive(Default)]
struct Share {
    used: Decimal,
    all: Decimal,
    unit: Option<String>,
    /// Some row had no amount, or had it in another unit.
    spoilt: bool,
}

impl Commitments {
    pub fn add(&mut self, draw: &Draw<'_>, line: &ClassifiedLine) {
        if self.0.len() > MAX_COMMITMENTS {
            return;
        }
        let measures = self.0.entry(shortened(draw.id, 1_000)).or_default();
        for (share, (amount, unit)) in [(&mut measures.quantity, draw.quantity), (&mut measures.cost, draw.cost)] {
            let all = amount.unwrap_or_default();
            let used = if draw.is_used { all } else { Decimal::ZERO };
            share.add(&Share { used, all, unit: Some(unit.to_lowercase()), spoilt: amount.is_none() });
        }
        measures.is_for_hours |= draw.is_for_hours;
        match (draw.is_used, line) {
            (
                true,
                ClassifiedLine::Gpu(GpuLine { kind: LineKind::Used | LineKind::Idle, gpu_hours: Some(hours), .. }),
            ) => {
                measures.used_gpu_hours = measures.used_gpu_hours.saturating_add(*hours);
            }
            (true, ClassifiedLine::Gpu(_)) | (false, ClassifiedLine::UnknownType { .. }) => {}
            (true, _) => measures.has_other_use = true,
            (false, ClassifiedLine::Gpu(line)) => measures.states_idle_hours |= line.gpu_hours.is_some(),
            (false, ClassifiedLine::Other) => {
                let money = draw.cost.0.zip(draw.cost.1.parse().ok());
                measures.unnamed_cost.add(money.map(|(amount, currency)| Money { amount, currency }), Decimal::ONE);
            }
        }
    }

    /// A commitment that only GPUs used is for GPUs, and its unused part would have bought them at the same rate.
    pub fn unnamed_idle(&self) -> UnnamedIdle {
        let mut idle = UnnamedIdle::default();
        for measures in self.0.values() {
            match (measures.used_gpu_hours > Decimal::ZERO, measures.has_other_use) {
                (true, false) => {
                    idle.cost.merge(&measures.unnamed_cost);
                    idle.gpu_hours = idle.gpu_hours.saturating_add(measures.idle_gpu_hours().unwrap_or_default());
                }
                (false, true) => {}
                _ => idle.doubtful_cost.merge(&measures.unnamed_cost),
            }
        }
        idle
    }

    /// The idle GPU-hours that each unit of a commitment's unnamed cost stands for, if that cost is for GPUs.
    pub fn idle_hours_per_cost(&self, id: &str) -> Option<Decimal> {
        let measures = self.0.get(id).filter(|it| it.used_gpu_hours > Decimal::ZERO && !it.has_other_use)?;
        let hours_and_cost = measures.idle_gpu_hours().zip(measures.unnamed_cost.whole());
        Some(hours_and_cost.and_then(|(hours, cost)| hours.checked_div(cost.amount)).unwrap_or_default())
    }

    pub fn require_few(&self) -> Result<(), Unusable> {
        if self.0.len() > MAX_COMMITMENTS {
            let most = number::format_number(MAX_COMMITMENTS.into());
            return Err(Unusable::because(format!("The bill has more than {most} commitments. Narrow it by account")));
        }
        Ok(())
    }

    pub fn each(&self) -> Vec<Commitment> {
        let measured = |(id, measures): (&String, &Measures)| {
            Some(Commitment { id: id.clone(), utilization: measures.utilization()? })
        };
        self.0.iter().filter_map(measured).collect()
    }

    pub fn overall(&self) -> Option<Decimal> {
        let mut all = Measures::default();
        for measures in self.0.values() {
            all.quantity.add(&measures.quantity);
            all.cost.add(&measures.cost);
        }
        all.utilization()
    }
}

impl Measures {
    fn idle_gpu_hours(&self) -> Option<Decimal> {
        if !self.is_for_hours || self.states_idle_hours {
            return None;
        }
        let share = [&self.quantity, &self.cost].into_iter().find(|share| !share.spoilt)?;
        self.used_gpu_hours.checked_mul(share.all - share.used)?.checked_div(share.used)
    }

    fn utilization(&self) -> Option<Decimal> {
        self.quantity.ratio().or_else(|| self.cost.ratio())
    }
}

impl Share {
    fn add(&mut self, other: &Self) {
        self.used += other.used;
        self.all += other.all;
        self.spoilt |= other.spoilt || (self.unit.is_some() && self.unit != other.unit);
        self.unit.clone_from(&other.unit);
    }

    fn ratio(&self) -> Option<Decimal> {
        if self.spoilt {
            return None;
        }
        self.used.checked_div(self.all).map(|ratio| ratio.round_dp(4).normalize())
    }
}
