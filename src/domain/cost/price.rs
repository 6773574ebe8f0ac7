//! The one function that prices a quote for a number of hours. The amount and every case of a comparison call it.

use rust_decimal::Decimal;
use serde::{Deserialize, Serialize};

use super::{Capacity, Terms, checked::checked};

/// The hours that a quote is priced for.
#[derive(Debug, Clone, Copy, Default)]
pub struct Load {
    /// The GPU-hours that run, useful or not.
    pub running: Decimal,
    /// Those of them that come in peaks above a commitment.
    pub in_peaks: Decimal,
    /// The useful hours that a total for the base case is scaled to. `None` takes it as it is stated.
    pub demand: Option<Decimal>,
}

#[derive(Debug, Clone, Copy)]
pub struct Charges {
    pub gpus: Decimal,
    /// The hours that a commitment cannot give.
    pub burst_hours: Decimal,
    pub bursts: Decimal,
    pub financing: Decimal,
    /// Those, and the other costs.
    pub sum: Decimal,
    /// The stated total for this load.
    pub stated: Option<Decimal>,
    /// The sum, and never less than the stated total or the prepayment.
    pub total: Decimal,
}

/// One quote at one demand. Hours are useful GPU-hours.
#[derive(Debug, Clone, Copy, PartialEq, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct CaseCost {
    pub total: Decimal,
    /// `None` in a case of no hours.
    pub per_useful_hour: Option<Decimal>,
    /// What a block cannot serve, whether or not it can be bought on top.
    pub overflow: Decimal,
    /// What is not served at all.
    pub shortfall: Decimal,
    /// The share of a block's hours that do useful work.
    pub utilisation: Option<Decimal>,
    pub spend: CostParts,
}

/// Where the money goes. The parts add up to the total.
#[derive(Debug, Clone, Copy, Default, PartialEq, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct CostParts {
    pub useful: Decimal,
    pub idle: Decimal,
    /// Hours that ran and gave nothing: failures, bottlenecks and, on spot, interruptions.
    pub lost: Decimal,
    /// With whatever the stated total or the prepayment is more than the rest.
    pub extras: Decimal,
    pub financing: Decimal,
    pub bursts: Decimal,
}

/// An on-demand quote's cost as a straight line over the useful hours.
#[derive(Debug, Clone, Copy)]
pub struct Slope {
    pub per_useful_hour: Decimal,
    pub fixed: Decimal,
}

impl Terms {
    /// `None` if the figures are too large to hold.
    pub fn price(&self, load: Load) -> Option<Charges> {
        let stated = match self.stated.map(|stated| (stated.amount, stated.base.zip(load.demand))) {
            Some((amount, Some((base, demand)))) => Some((checked(amount) * demand / base).get()?),
            Some((amount, None)) => Some(amount),
            None => None,
        };
        let mut financing = self.prepaid.map_or(Decimal::ZERO, |prepaid| prepaid.financing);
        let mut burst_hours = Decimal::ZERO;
        let mut bursts = checked(0);
        let gpus = match &self.capacity {
            Capacity::Committed(block) => {
                financing = block.financing;
                burst_hours = load.running.checked_sub(block.gpu_hours)?.max(load.in_peaks);
                bursts = checked(burst_hours) * block.overflow_rate.unwrap_or_default();
                checked(block.cost) - self.extras - financing
            }
            _ if self.rests_on_its_total() => checked(stated?),
            Capacity::OnDemand => checked(load.running) * self.rate,
            Capacity::Spot(spot) => checked(load.running) * self.rate * spot.multiplier,
        };
        let sum = (gpus + bursts + self.extras + financing).get()?;
        let floors = [stated, self.prepaid.map(|prepaid| prepaid.amount)];
        let total = floors.into_iter().flatten().fold(sum, Decimal::max);
        Some(Charges { gpus: gpus.get()?, burst_hours, bursts: bursts.get()?, financing, sum, stated, total })
    }

    /// What a commitment costs, however little it is used.
    pub fn committed_cost(&self) -> Option<Decimal> {
        self.commitment()?;
        Some(self.price(Load::default())?.total)
    }

    /// The load of `demand` useful hours, of which `bursts` come in peaks above a block's size.
    pub fn load(&self, demand: Decimal, bursts: Decimal) -> Option<Load> {
        let running = |useful: Decimal| useful.checked_div(self.useful_share);
        Some(Load { running: running(demand)?, in_peaks: running(bursts)?, demand: Some(demand) })
    }

    /// The price of that load, and where its money goes.
    pub fn meet(&self, demand: Decimal, bursts: Decimal) -> Option<CaseCost> {
        let charges = self.price(self.load(demand, bursts)?)?;
        let block = self.commitment();
        let overflow = block.map_or(Some(Decimal::ZERO), |block| block.overflow(demand, bursts, self.useful_share))?;
        let shortfall = if block.is_some_and(|block| block.overflow_rate.is_none()) { overflow } else { Decimal::ZERO };
        let inside = checked(demand) - overflow;
        let useful = inside * self.rate;
        let running = if block.is_some() { useful / self.useful_share } else { checked(charges.gpus) };
        let served = demand.checked_sub(shortfall)?;
        Some(CaseCost {
            total: charges.total,
            per_useful_hour: if served.is_zero() { None } else { Some(charges.total.checked_div(served)?) },
            overflow,
            shortfall,
            utilisation: block.and_then(|block| (inside / block.gpu_hours).get()),
            spend: CostParts {
                useful: useful.get()?,
                idle: (checked(charges.gpus) - running).get()?,
                lost: (running - useful).get()?,
                extras: (checked(charges.total) - charges.sum + self.extras).get()?,
                financing: charges.financing,
                bursts: charges.bursts,
            },
        })
    }

    /// A stated total that counts in the base case is spread over its hours.
    pub(super) fn slope(&self) -> Option<Slope> {
        if let Some(base) = self.stated.and_then(|stated| stated.base) {
            let charges = self.price(self.load(base, Decimal::ZERO)?)?;
            if charges.stated > Some(charges.sum) {
                return Some(Slope { per_useful_hour: charges.stated?.checked_div(base)?, fixed: Decimal::ZERO });
            }
        }
        let fixed = self.extras.checked_add(self.prepaid.map_or(Decimal::ZERO, |prepaid| prepaid.financing))?;
        Some(Slope { per_useful_hour: self.useful_rate().get()?, fixed })
    }
}

impl CaseCost {
    pub fn falls_short(&self) -> bool {
        self.shortfall > Decimal::ZERO
    }
}
