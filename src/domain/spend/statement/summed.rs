//! A statement's lines, added up wherever nothing tells them apart. Pages read these, however many machines there are.

use std::collections::{BTreeMap, HashMap};

use time::Date;

use super::Statement;
use crate::domain::{
    money::Currency,
    spend::{BillLine, Matches, Source, Span, Sums},
};

/// Lines that differ only in resources and tags that no match has ever named. They have the same owner at any moment.
#[derive(Debug, Clone, PartialEq)]
pub struct Summed {
    pub source: Source,
    pub currency: Currency,
    /// In the order of their days.
    pub days: Vec<DaySum>,
}

/// What was charged on a day, and the numbers of the events between which it counted.
#[derive(Debug, Clone, Copy, PartialEq)]
pub struct DaySum {
    pub day: Date,
    pub since: i64,
    pub until: Option<i64>,
    /// The event of the last bill that had it.
    pub holder: i64,
    pub sums: Sums,
}

impl Statement {
    pub fn summed(&self, matches: &Matches) -> Vec<Summed> {
        let mut groups = HashMap::new();
        let mut group_of = Vec::with_capacity(self.lines.len());
        for (source, currency) in &self.lines {
            let next = groups.len();
            group_of.push(*groups.entry((matches.reduce(source), *currency)).or_insert(next));
        }
        let mut days = vec![BTreeMap::<_, Sums>::new(); groups.len()];
        for held in &self.pieces {
            let key = (held.piece.day, held.since, held.until, held.holder);
            *days[group_of[held.line]].entry(key).or_default() += held.piece.sums;
        }
        let summed = groups.into_iter().map(|((source, currency), at)| {
            let day_sum = |(&(day, since, until, holder), &sums)| DaySum { day, since, until, holder, sums };
            Summed { source, currency, days: days[at].iter().map(day_sum).collect() }
        });
        summed.filter(|it| !it.days.is_empty()).collect()
    }
}

impl DaySum {
    pub fn counted_at(&self, seq: i64) -> bool {
        self.since <= seq && self.until.is_none_or(|until| seq < until)
    }
}

impl Summed {
    pub fn span(&self) -> Option<Span> {
        Some(Span { first: self.days.first()?.day, last: self.days.last()?.day })
    }

    /// What happened before an event, as if that event had brought it.
    pub fn seen_from(mut self, seq: i64) -> Self {
        self.days.retain(|it| it.until.is_none_or(|until| seq < until));
        self.days.iter_mut().for_each(|it| it.since = it.since.max(seq));
        self
    }

    pub fn into_current(self) -> BillLine {
        self.into_line(|it| it.until.is_none())
    }

    /// The sums that are wanted, as one line.
    pub fn into_line(self, wanted: impl Fn(&DaySum) -> bool) -> BillLine {
        let mut line = BillLine { source: self.source, currency: self.currency, charges: Vec::new() };
        self.days.iter().filter(|it| wanted(it)).for_each(|it| line.add(it.day, it.sums));
        line
    }
}
