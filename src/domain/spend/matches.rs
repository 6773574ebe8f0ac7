//! Every match that was ever made, found by what it selects.

use std::collections::HashMap;

use uuid::Uuid;

use super::{Entered, LogPlace, Match, Selector, Source};
use crate::domain::record::{Decision, Number, Record, Refusal};

impl Match {
    /// A record that was declined can never cover anything.
    pub fn require_open(record: &Record) -> Result<(), Refusal> {
        match record.state.decision() {
            Decision::DontRent => Err(Refusal::WrongState(format!(
                "{} was declined, so no spend can be matched to it. Start an evaluation for this spend instead.",
                record.number
            ))),
            Decision::Rent | Decision::Undecided => Ok(()),
        }
    }
}

/// Oldest first, with those that were removed.
#[derive(Debug, Clone, Default)]
pub struct Matches {
    all: Vec<Entered<Match>>,
    by_selector: HashMap<Selector, Vec<usize>>,
    by_record: HashMap<Number, Vec<usize>>,
}

impl Matches {
    pub(super) fn push(&mut self, entered: Entered<Match>) {
        self.by_selector.entry(entered.item.selector.clone()).or_default().push(self.all.len());
        self.by_record.entry(entered.item.number).or_default().push(self.all.len());
        self.all.push(entered);
    }

    pub(super) fn end(&mut self, id: Uuid, moment: LogPlace) {
        if let Some(entered) = self.all.iter_mut().rfind(|it| it.item.id == id) {
            entered.ended = Some(moment);
        }
    }

    pub fn iter(&self) -> impl DoubleEndedIterator<Item = &Entered<Match>> {
        self.all.iter()
    }

    pub fn in_force(&self) -> impl Iterator<Item = &Match> {
        self.iter().filter(|it| it.is_in_force()).map(|it| &it.item)
    }

    pub fn find(&self, selector: &Selector, number: Number) -> Option<&Match> {
        self.in_force().find(|it| it.selector == *selector && it.number == number)
    }

    /// Whether the lines that it selects are summed apart from all others.
    pub fn tell_apart(&self, selector: &Selector) -> bool {
        matches!(selector, Selector::Commitment { .. } | Selector::Account { .. })
            || self.by_selector.contains_key(selector)
    }

    /// Everything that has ever been matched to a record.
    pub fn selectors_of(&self, number: Number) -> impl Iterator<Item = &Selector> {
        self.by_record.get(&number).into_iter().flatten().map(|&at| &self.all[at].item.selector)
    }

    pub(super) fn of(&self, source: &Source) -> Vec<&Entered<Match>> {
        if self.all.is_empty() {
            return Vec::new();
        }
        let mut found: Vec<_> = source.selectors().filter_map(|it| self.by_selector.get(&it)).flatten().collect();
        found.sort();
        found.into_iter().map(|&at| &self.all[at]).collect()
    }

    /// A source without the resource and the tags that no match names.
    pub fn reduce(&self, source: &Source) -> Source {
        let mut reduced = source.clone();
        if !self.tell_apart(&Selector::Resource { id: source.resource.clone() }) {
            reduced.resource.clear();
        }
        reduced.tags.retain(|key, value| self.tell_apart(&Selector::Tag { key: key.clone(), value: value.clone() }));
        reduced
    }
}
