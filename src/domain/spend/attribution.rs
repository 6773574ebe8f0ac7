//! Whose a line is on a given day, and whether that record's approval covers it.

use std::collections::{BTreeMap, BTreeSet, HashMap};

use time::{Date, OffsetDateTime};

use super::{Entered, History, Line, Match, RECORD_TAG, Reason, Selector, Source, coverage::Coverage};
use crate::domain::record::Number;

/// The matches, and the records that the lines so far could belong to.
#[derive(Debug, Default)]
pub struct Attribution {
    matches: Vec<Entered<Match>>,
    histories: BTreeMap<Number, History>,
    /// For each value of the tag, the records that have ever had it as their reference.
    referenced: HashMap<String, Vec<Number>>,
}

#[derive(Debug, Clone, Copy)]
pub struct Judgement<'a> {
    pub record: Option<&'a History>,
    /// None if the day is approved. How much of its spend is covered is then for the scope to say.
    pub reason: Option<Reason>,
}

#[derive(Clone, Copy)]
struct Candidate<'a> {
    history: &'a History,
    coverage: &'a Coverage,
}

/// The records that one line could belong to, at one moment of the log.
pub(super) struct Claims<'a> {
    tagged: Vec<Candidate<'a>>,
    /// The narrowest first, and among equals the latest.
    matched: Vec<(&'a Selector, Candidate<'a>)>,
}

impl Attribution {
    /// Stands for the last event that it knows.
    pub const NOW: i64 = i64::MAX;

    pub fn new(matches: Vec<Entered<Match>>) -> Self {
        Self { matches, ..Self::default() }
    }

    /// The tags of these lines that [`Self::add_references`] has not been told of.
    pub fn unknown_tags(&self, lines: &[Line]) -> BTreeSet<String> {
        let tags = lines.iter().map(|line| &line.source.record_tag);
        tags.filter(|tag| !tag.is_empty() && !self.referenced.contains_key(*tag)).cloned().collect()
    }

    pub fn add_references(&mut self, tags: BTreeSet<String>, found: Vec<(String, Number)>) {
        self.referenced.extend(tags.into_iter().map(|tag| (tag, Vec::new())));
        for (tag, number) in found {
            self.referenced.entry(tag).or_default().push(number);
        }
    }

    /// The records that these lines could belong to, and whose histories are still to be added.
    pub fn unknown_records(&self, lines: &[Line]) -> BTreeSet<Number> {
        let numbers = lines.iter().flat_map(|line| self.numbers_for(&line.source));
        numbers.filter(|number| !self.histories.contains_key(number)).collect()
    }

    pub fn add_history(&mut self, history: History) {
        self.histories.insert(history.number, history);
    }

    pub fn history(&self, number: Number) -> Option<&History> {
        self.histories.get(&number)
    }

    /// Everything that has ever been matched to a record.
    pub fn selectors_of(&self, number: Number) -> impl Iterator<Item = &Selector> {
        self.matches.iter().filter(move |it| it.item.number == number).map(|it| &it.item.selector)
    }

    /// Judges any day of a line, by all that is known.
    pub fn judge<'a>(&'a self, source: &Source) -> impl Fn(Date) -> Judgement<'a> + use<'a> {
        let claims = self.claims(source, Self::NOW);
        move |day| claims.judge(day)
    }

    /// Whether its own tag names a record.
    pub(super) fn is_tagged(&self, source: &Source) -> bool {
        !self.claims(source, Self::NOW).tagged.is_empty()
    }

    pub(super) fn claims(&self, source: &Source, seq: i64) -> Claims<'_> {
        let candidate = |number: Number| {
            let history = self.histories.get(&number)?;
            Some(Candidate { history, coverage: history.at(seq)? })
        };
        let tag = &source.record_tag;
        let referenced = self.referenced.get(tag).into_iter().flatten().filter_map(|&number| candidate(number));
        let mut tagged: Vec<_> = referenced.filter(|it| it.coverage.has_reference(tag)).collect();
        // Digits alone are a record's number only if they are nobody's reference.
        if let Some(numbered) = tag.parse().ok().and_then(candidate)
            && (tagged.is_empty() || tag.starts_with("rg"))
        {
            tagged = vec![numbered];
        }
        let matches = self.matches_of(source).filter(|it| it.was_in_force_at(seq)).rev();
        let mut matched: Vec<_> =
            matches.filter_map(|it| Some((&it.item.selector, candidate(it.item.number)?))).collect();
        matched.sort_by_key(|(selector, _)| breadth(selector));
        Claims { tagged, matched }
    }

    /// The events after which a line may be judged differently.
    pub(super) fn moments(&self, source: &Source) -> BTreeMap<i64, OffsetDateTime> {
        let histories = self.numbers_for(source).filter_map(|number| self.histories.get(&number));
        let of_records = histories.flat_map(|history| history.states.iter().map(|(moment, _)| *moment));
        self.matches_of(source).flat_map(Entered::moments).chain(of_records).collect()
    }

    fn matches_of(&self, source: &Source) -> impl DoubleEndedIterator<Item = &Entered<Match>> {
        let found: Vec<_> = self.matches.iter().filter(|it| source.is_selected_by(&it.item.selector)).collect();
        found.into_iter()
    }

    fn numbers_for(&self, source: &Source) -> impl Iterator<Item = Number> {
        let referenced = self.referenced.get(&source.record_tag).into_iter().flatten().copied();
        referenced.chain(source.record_tag.parse().ok()).chain(self.matches_of(source).map(|it| it.item.number))
    }
}

impl<'a> Claims<'a> {
    pub fn judge(&self, day: Date) -> Judgement<'a> {
        match self.owner(day) {
            Some(owner) => Judgement { record: Some(owner.history), reason: owner.coverage.reason(day) },
            None => Judgement { record: None, reason: Some(Reason::NoRecord) },
        }
    }

    /// A tag yields only to a match that was made for this very resource or tag, on the days of that record.
    fn owner(&self, day: Date) -> Option<Candidate<'a>> {
        let tagged = self.by_tag(day);
        let narrowest = self.matched.first().map(|(selector, _)| breadth(selector));
        let is_eligible = |breadth: u8| Some(breadth) == narrowest && (tagged.is_none() || breadth <= NAMING_TAG);
        let matched = || self.matched.iter().filter(|(selector, _)| is_eligible(breadth(selector))).map(|(_, it)| *it);
        let holding = matched().find(|it| it.coverage.holds(day));
        holding.or_else(|| matched().find(|it| it.coverage.overlaps(day))).or(tagged).or_else(|| matched().next())
    }

    fn by_tag(&self, day: Date) -> Option<Candidate<'a>> {
        if self.tagged.len() < 2 {
            return self.tagged.first().copied();
        }
        // A declined attempt keeps the reference and the window of the copy that was then approved.
        let fit = |it: &Candidate<'_>| (it.coverage.holds(day), it.coverage.overlaps(day), it.coverage.is_approved());
        let best = self.tagged.iter().map(fit).max().filter(|&(_, overlaps, _)| overlaps)?;
        let mut fitting = self.tagged.iter().filter(|it| fit(it) == best);
        fitting.next().copied().filter(|_| fitting.next().is_none())
    }
}

const NAMING_TAG: u8 = 1;

pub(super) fn overrules_a_tag(selector: &Selector) -> bool {
    breadth(selector) <= NAMING_TAG
}

fn breadth(selector: &Selector) -> u8 {
    match selector {
        Selector::Resource { .. } => 0,
        Selector::Tag { key, .. } if key.eq_ignore_ascii_case(RECORD_TAG) => NAMING_TAG,
        Selector::Tag { .. } => 2,
        Selector::Commitment { .. } => 3,
        Selector::Account { .. } => 4,
    }
}
