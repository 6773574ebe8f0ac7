//! One thing that was billed without an approval: what it could be matched by, and an evaluation to start from it.

use std::{cmp::Reverse, collections::BTreeMap};

use rust_decimal::Decimal;

use super::{Attribution, BillLine, Group, Report, Selector, Source, Span, Thing};
use crate::domain::{
    calendar::{Moment, Zone},
    cost::words,
    evaluation::{Basis, Evaluation, Row},
    money::Costs,
    text::shortened,
};

/// A fleet has thousands of resources and tags, of which some are measured and the costliest offered.
const MEASURED_OF_A_KIND: usize = 50;
const OFFERED_OF_A_KIND: usize = 6;

/// What a match would take of all bills so far.
#[derive(Debug, Clone, Default)]
pub struct MatchEffect {
    pub of_this: Costs,
    /// Of other things, and of this one outside the period.
    pub of_others: Costs,
}

#[derive(Debug, Clone)]
pub struct Unapproved {
    pub thing: Thing,
    /// One for each currency, record and reason.
    pub groups: Vec<Group>,
    pub days: Span,
    pub cost: Costs,
    period: Span,
    /// What it could be matched by. An effect is None until it has been measured.
    ways: Vec<(Selector, Option<MatchEffect>)>,
}

impl Unapproved {
    /// None if the thing with this id has no uncovered spend in the report.
    pub fn find(report: &Report, id: &str) -> Option<Self> {
        let groups: Vec<_> = report.uncovered().into_iter().filter(|group| group.thing.id() == id).cloned().collect();
        Some(Self {
            thing: groups.first()?.thing.clone(),
            days: groups.iter().map(|group| group.days).reduce(Span::spanning)?,
            cost: groups.iter().map(Group::cost).collect(),
            groups,
            period: report.period,
            ways: Vec::new(),
        })
    }

    /// Offers the commonest selectors of some of its lines.
    pub fn offer(&mut self, sources: &[Source]) {
        let Thing { provider, account, commitment, .. } = self.thing.clone();
        let shared = Source { provider, account, commitment, ..Source::default() };
        let mut counts = BTreeMap::<Selector, usize>::new();
        sources.iter().chain([&shared]).flat_map(Source::selectors).for_each(|it| *counts.entry(it).or_default() += 1);
        let mut counts = Vec::from_iter(counts);
        counts.sort_by_key(|&(_, count)| Reverse(count));
        self.ways =
            first_of_each_kind(counts, MEASURED_OF_A_KIND).into_iter().map(|(selector, _)| (selector, None)).collect();
    }

    /// Gives those of its ways that are wanted and not measured yet. Their lines are then to be given to [`Self::add`].
    pub fn begin_to_measure(&mut self, is_wanted: impl Fn(&Selector) -> bool) -> Vec<Selector> {
        let wanted = self.ways.iter_mut().filter(|(selector, effect)| effect.is_none() && is_wanted(selector));
        let begin = |(selector, effect): &mut (Selector, Option<MatchEffect>)| {
            *effect = Some(MatchEffect::default());
            selector.clone()
        };
        wanted.map(begin).collect()
    }

    /// Notes what a match of each of these selectors would take of a line.
    pub fn add(&mut self, selectors: &[Selector], line: &BillLine, attribution: &Attribution) {
        let judged = attribution.judge(line, Attribution::NOW);
        let is_this = line.source.thing() == self.thing;
        for (selector, effect) in &mut self.ways {
            let Some(effect) =
                effect.as_mut().filter(|_| line.source.is_selected_by(selector) && selectors.contains(selector))
            else {
                continue;
            };
            for charge in judged.iter().filter(|it| it.yields_to(selector)).map(|it| it.charge) {
                let costs = if is_this && self.period.contains(charge.day) {
                    &mut effect.of_this
                } else {
                    &mut effect.of_others
                };
                costs.add(line.currency, charge.cost);
            }
        }
    }

    /// First those that take all of this and nothing else. Among equals, what will also hold for later machines.
    pub fn ways(&self) -> Vec<(Selector, Option<MatchEffect>)> {
        let mut ways = self.ways.clone();
        ways.retain(|(_, effect)| effect.as_ref().is_none_or(|effect| !effect.of_this.is_empty()));
        ways.sort_by_cached_key(|(selector, effect)| {
            let figures = effect.clone().map(|effect| (Reverse(effect.of_this), effect.of_others));
            (figures.is_none(), figures, preference(selector))
        });
        first_of_each_kind(ways, OFFERED_OF_A_KIND)
    }

    /// A draft with what the bills say, and nothing that they do not.
    pub fn evaluation(&self, zone: Zone) -> Evaluation {
        let Thing { provider, .. } = &self.thing;
        let hours = self.groups.iter().fold(Decimal::ZERO, |sum, group| sum.saturating_add(group.sums.used_hours));
        let hours = if hours.is_zero() { String::new() } else { format!("{} for ", words::gpu_hours(hours)) };
        let mut row = Row::default();
        row.supply.provider = provider.clone();
        row.supply.what = self.thing.name().into();
        row.hours.basis = Some(Basis::PastRun);
        row.hours.source = format!("The bills of {provider}: {hours}{}", self.cost);
        row.hours.past_start = Some(Moment { date: self.days.first, time: None });
        row.hours.past_end = Some(Moment { date: self.days.last, time: None });
        row.hours.window_start = Some(self.days.first);
        let account = self.groups.first().map(Group::account).filter(|account| !account.is_empty());
        let title = format!("GPUs at {provider}{}", account.map(|name| format!(", {name}")).unwrap_or_default());
        Evaluation { title: shortened(&title, 150), time_zone: Some(zone), rows: vec![row], ..Evaluation::default() }
    }
}

fn first_of_each_kind<T>(mut ways: Vec<(Selector, T)>, most: usize) -> Vec<(Selector, T)> {
    let mut counts = BTreeMap::<u8, usize>::new();
    ways.retain(|(selector, _)| {
        let count = counts.entry(preference(selector)).or_default();
        *count += 1;
        *count <= most
    });
    ways
}

/// A resource ends with its machine, and an account may come to hold other work.
fn preference(selector: &Selector) -> u8 {
    match selector {
        Selector::Commitment { .. } => 0,
        Selector::Tag { .. } => 1,
        Selector::Resource { .. } => 2,
        Selector::Account { .. } => 3,
    }
}
