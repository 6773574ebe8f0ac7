//! Cost per useful hour against demand.

use std::collections::BTreeSet;

use rust_decimal::{Decimal, prelude::FromPrimitive};

use crate::{
    domain::{
        cost::{ComparedQuote, Comparison, Priced, Ranking, float},
        evaluation::{Case, Cases},
    },
    web::chart::{Axis, Plot, SERIES_STYLES},
};

/// One chart, or one for each currency while the quotes cannot be ranked.
pub fn of(comparison: &Comparison) -> Vec<Plot> {
    let currencies: BTreeSet<_> = match &comparison.ranking {
        Some(ranking) => [ranking.currency].into(),
        None => comparison.priced().map(|(.., priced)| priced.terms.currency).collect(),
    };
    currencies
        .into_iter()
        .filter_map(|currency| Curves { comparison, ranking: comparison.ranking_for(currency) }.plot())
        .collect()
}

struct Curves<'a> {
    comparison: &'a Comparison,
    ranking: Ranking,
}

impl Curves<'_> {
    fn plot(&self) -> Option<Plot> {
        let quotes = self.worth_drawing();
        // A single flat line says nothing that its figure does not.
        if quotes.len() < 2 && quotes.iter().all(|(_, priced)| priced.terms.commitment().is_none()) {
            return None;
        }
        let cases: Vec<_> = self.cases().map(|(_, hours)| hours).collect();
        let (low, high) = (*cases.first()?, *cases.last()?);
        let crossing = quotes.iter().find_map(|(_, priced)| self.break_even(priced, low / 4.0, high * 2.0));
        let (from, to) = crossing.map_or((low, high), |(hours, _)| (low.min(hours), high.max(hours)));
        let x = Axis::linear("Useful GPU-hours needed", from * 0.8, to * 1.1);

        let prices = quotes.iter().flat_map(|(_, priced)| cases.iter().filter_map(|&hours| self.price(priced, hours)));
        let prices: Vec<_> = prices.chain(crossing.map(|(_, price)| price)).collect();
        let cheapest = prices.iter().copied().reduce(f64::min)?;
        let dearest = prices.iter().copied().reduce(f64::max)?;
        let y = Axis::linear(format!("{} per useful GPU-hour", self.ranking.currency), cheapest * 0.8, dearest * 1.04);

        let mut plot =
            Plot::new("The cost of a useful GPU-hour against demand. The table above has the figures.", x, y);
        for (compared, priced) in quotes {
            plot.curve(&compared.name, |hours| self.price(priced, hours), &cases);
        }
        for (case, hours) in self.cases() {
            let name = match case {
                Case::Low => "Low",
                Case::Base => "Base",
                Case::High => "High",
            };
            plot.upright(hours, name);
        }
        if let Some((hours, price)) = crossing {
            plot.ring(hours, price, "Break-even");
        }
        Some(plot)
    }

    /// A case of no hours has no price for an hour.
    fn cases(&self) -> impl Iterator<Item = (Case, f64)> {
        self.comparison.demand.given().map(|(case, hours)| (case, float(hours))).filter(|&(_, hours)| hours > 0.0)
    }

    /// As many as can be told apart: the chosen ones, their on-demand rivals, and then the cheapest.
    fn worth_drawing(&self) -> Vec<(&ComparedQuote, &Priced)> {
        let comparison = self.comparison;
        let rivals: Vec<_> = comparison.priced().filter_map(|(.., it)| Some(it.versus.as_ref()?.on_demand)).collect();
        let price = |priced: &Priced| {
            let outcome = priced.cases.get(comparison.main_case()?)?;
            self.ranking.convert(outcome.per_useful_hour?, priced.terms.currency)
        };
        let mut quotes: Vec<_> = comparison.priced().filter(|(.., priced)| price(priced).is_some()).collect();
        quotes
            .sort_by_key(|(position, compared, priced)| (!compared.chosen, !rivals.contains(position), price(priced)));
        quotes.into_iter().take(SERIES_STYLES).map(|(_, compared, priced)| (compared, priced)).collect()
    }

    /// Nothing where the quote falls short, since it then does less than the others.
    fn price(&self, priced: &Priced, hours: f64) -> Option<f64> {
        let bursts = bursts_at(self.comparison.demand, priced, hours);
        let outcome = priced.terms.meet(Decimal::from_f64(hours)?, Decimal::from_f64(bursts)?)?;
        let price = self.ranking.convert(outcome.per_useful_hour?, priced.terms.currency)?;
        (!outcome.falls_short()).then(|| float(price))
    }

    /// Where a commitment's curve first drops below on demand. Bursts move this beyond the break-even of its own hours.
    fn break_even(&self, block: &Priced, from: f64, to: f64) -> Option<(f64, f64)> {
        block.terms.commitment()?;
        let rival = self.comparison.quotes.get(block.versus.as_ref()?.on_demand)?.priced()?;
        let gaps = (0..=120).map(|step| from * (to / from).powf(f64::from(step) / 120.0));
        let gaps: Vec<_> =
            gaps.filter_map(|hours| Some((hours, self.price(block, hours)? - self.price(rival, hours)?))).collect();
        let (&(before, above), &(after, below)) =
            gaps.iter().zip(gaps.iter().skip(1)).find(|(one, next)| one.1 > 0.0 && next.1 <= 0.0)?;
        let hours = before + (after - before) * above / (above - below);
        Some((hours, self.price(rival, hours)?))
    }
}

/// Burst hours are known only for the cases. Between them they rise evenly, and outside they keep their share.
fn bursts_at(demand: Cases, priced: &Priced, hours: f64) -> f64 {
    let mut before = (0.0, 0.0);
    for (case, demand) in demand.given() {
        let (demand, bursts) = (float(demand), float(priced.terms.bursts(case)));
        if hours <= demand {
            return before.1 + (bursts - before.1) * (hours - before.0) / (demand - before.0);
        }
        before = (demand, bursts);
    }
    before.1 * hours / before.0
}
