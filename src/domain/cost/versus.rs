//! A commitment or a spot quote against on demand.

use rust_decimal::Decimal;
use serde::{Deserialize, Serialize};

use super::{Capacity, Comparison, Priced, Ranking, checked::checked, price::Slope};
use crate::domain::evaluation::Case;

#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct Versus {
    /// The position of the on-demand quote with the lowest rate for a useful hour.
    pub on_demand: usize,
    /// Where the two cost the same: a utilisation for a commitment, a multiplier for spot. Never, if one is free.
    pub break_even: Option<Decimal>,
    /// The cases that it serves in full for less than every on-demand quote.
    pub beats: Vec<Case>,
}

/// An on-demand quote, in the currency of the ranking.
pub(super) struct Rival {
    pub position: usize,
    pub slope: Slope,
}

/// The lowest rate for a useful hour wins, and the earlier quote a tie.
pub(super) fn best_rival(comparison: &Comparison, ranking: &Ranking) -> Option<Rival> {
    let rivals = comparison.on_demand().filter_map(|(position, _, priced)| {
        let slope = priced.terms.slope()?;
        let convert = |amount| ranking.convert(amount, priced.terms.currency);
        let slope = Slope { per_useful_hour: convert(slope.per_useful_hour)?, fixed: convert(slope.fixed)? };
        Some(Rival { position, slope })
    });
    rivals.min_by_key(|rival| rival.slope.per_useful_hour)
}

pub(super) fn on_demand(comparison: &Comparison, priced: &Priced) -> Option<Versus> {
    let terms = &priced.terms;
    let ranking = comparison.ranking_for(terms.currency);
    let Rival { position, slope } = best_rival(comparison, &ranking)?;
    let worth = ranking.worth(terms.currency)?;
    let break_even = match &terms.capacity {
        Capacity::OnDemand => return None,
        Capacity::Spot(_) => checked(slope.per_useful_hour) / (terms.useful_rate() * worth),
        Capacity::Committed(block) => {
            (worth * terms.committed_cost()? - slope.fixed) / slope.per_useful_hour / block.gpu_hours
        }
    };
    let beats = Case::ALL.iter().copied().filter(|&case| beats_them_all(comparison, &ranking, priced, case));
    Some(Versus { on_demand: position, break_even: break_even.get(), beats: beats.collect() })
}

fn beats_them_all(comparison: &Comparison, ranking: &Ranking, priced: &Priced, case: Case) -> bool {
    let total = |priced: &Priced| ranking.convert(priced.cases.get(case)?.total, priced.terms.currency);
    let serves_all = priced.cases.get(case).is_some_and(|outcome| !outcome.falls_short());
    let cheapest_rival = comparison.on_demand().filter_map(|(.., rival)| total(rival)).min();
    serves_all && total(priced).zip(cheapest_rival).is_some_and(|(ours, theirs)| ours < theirs)
}
