//! What a commitment costs without being used belongs to whoever uses it.

use std::collections::{BTreeMap, HashMap};

use rust_decimal::{Decimal, prelude::ToPrimitive};
use time::Date;

use super::{Charge, DaySum, Source, Span, Summed, claims::Candidate, spread};

/// The lines that have ever used one commitment.
#[derive(Debug, Default)]
pub(super) struct Users {
    /// Each with the first event that had such a line.
    sources: Vec<(Source, i64)>,
    positions: HashMap<Source, usize>,
    by_day: BTreeMap<Date, Vec<(usize, DaySum)>>,
}

impl Users {
    pub fn add(&mut self, Summed { source, mut days, .. }: Summed) {
        days.retain(|it| it.sums.used_hours > Decimal::ZERO);
        let Some(since) = days.iter().map(|it| it.since).min() else { return };
        let at = *self.positions.entry(source.clone()).or_insert(self.sources.len());
        match self.sources.get_mut(at) {
            Some((_, first)) => *first = since.min(*first),
            None => self.sources.push((source, since)),
        }
        days.into_iter().for_each(|it| self.by_day.entry(it.day).or_default().push((at, it)));
    }

    /// In the order of their positions. None for one that was not known after the event `seq`.
    pub fn sources(&self, seq: i64) -> impl Iterator<Item = Option<&Source>> {
        self.sources.iter().map(move |(source, since)| (*since <= seq).then_some(source))
    }

    /// Those that changed who used it on these days, or brought a new user.
    pub fn events(&self, days: Span) -> impl Iterator<Item = i64> {
        let used = self.by_day.range(days.first..=days.last).flat_map(|(_, used)| used);
        used.flat_map(|(_, it)| it.until.into_iter().chain([it.since]))
            .chain(self.sources.iter().map(|(_, since)| *since))
    }

    /// Splits a charge as that day's use was split. On a day with none, the users that run then share it evenly.
    ///
    /// `running` gives the record of the user at a position, if it runs on that day.
    pub fn share_out<'a>(
        &self,
        charge: Charge,
        seq: i64,
        running: impl Fn(usize) -> Option<Candidate<'a>>,
    ) -> Vec<(Charge, Option<Candidate<'a>>)> {
        let number = |record: Option<Candidate<'_>>| record.map(|it| it.history.number);
        let mut shares = BTreeMap::new();
        for (user, used) in self.by_day.get(&charge.day).into_iter().flatten().filter(|(_, it)| it.counted_at(seq)) {
            let record = running(*user);
            let thousandths = used.sums.used_hours.min(u32::MAX.into()) * Decimal::ONE_THOUSAND;
            shares.entry(number(record)).or_insert((record, 0)).1 += thousandths.ceil().to_i64().unwrap_or(1);
        }
        if shares.is_empty() {
            shares.extend((0..self.sources.len()).filter_map(running).map(|it| (number(Some(it)), (Some(it), 1))));
        }
        if shares.len() < 2 {
            return vec![(charge, shares.into_values().next().and_then(|(record, _)| record))];
        }
        let weights: Vec<_> = shares.values().map(|&(_, weight)| (charge.day, weight)).collect();
        let parts = spread(charge.sums(), &weights).map(|(day, sums)| Charge::new(day, sums));
        parts.zip(shares.into_values().map(|(record, _)| record)).collect()
    }
}
