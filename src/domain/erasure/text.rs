//! A text to be erased: where it is found, and what stands in for it there.

use std::{collections::BTreeSet, ops::Range};

use rust_decimal::Decimal;

use super::{
    folded::{ELLIPSIS, Folded},
    phrase::Phrase,
    place::Place,
    quotations::Quotations,
    stand_in,
};
use crate::domain::{calendar::read_date, provider::large_cloud};

/// More values than this hold the text only if it is a few digits of many ids, which no message repeats.
const MAX_FIXED: usize = 10_000;

pub struct Text {
    /// The text itself, and then the other names of its cloud.
    pub phrases: Vec<Phrase>,
    /// Set if it names a large cloud. A bill that calls that cloud otherwise must get the same stand-in.
    cloud: Option<&'static [&'static str]>,
    quotations: Quotations,
    /// The figures, dates, choices and ids of the history that hold it. They stay wherever else they stand too.
    fixed: BTreeSet<String>,
}

impl Text {
    pub fn new(text: &str) -> Self {
        let cloud = large_cloud(text);
        let phrases = [text].into_iter().chain(cloud.unwrap_or_default().iter().copied()).map(Phrase::new).collect();
        Self { phrases, cloud, quotations: Quotations::default(), fixed: BTreeSet::new() }
    }

    /// Takes in one string of the history.
    pub fn learn(&mut self, place: Place, text: &str) {
        let folded = Folded::new(text).text;
        for found in self.find(place, &folded) {
            match place {
                Place::Fixed if self.fixed.len() < MAX_FIXED => _ = self.fixed.insert(text.into()),
                Place::Fixed | Place::Sentence | Place::Message => {}
                written => self.quotations.add(written, &folded, &found),
            }
        }
    }

    /// For a value that has no type to say so.
    pub fn knows_as_fixed(&self, value: &str) -> bool {
        let is_figure = value.parse::<Decimal>().is_ok() || read_date(value).is_ok();
        self.fixed.contains(value) || (is_figure && !self.quotations.has_any())
    }

    /// Whether it is part of one name of a large cloud, which would then no longer match its others.
    pub fn would_split_a_cloud(&self, place: Place, name: &str) -> bool {
        let is_other_cloud = place == Place::Provider && large_cloud(name).is_some_and(|it| Some(it) != self.cloud);
        is_other_cloud && !self.find(place, &Folded::new(name).text).is_empty()
    }

    /// Each part of a folded string that goes, with its stand-in.
    pub fn replacements(&self, place: Place, folded: &str, number: u32) -> Vec<(Range<usize>, String)> {
        let is_never_ours = self.phrases[0].is_made_up() && self.fixed.is_empty();
        let replace = |found: Range<usize>| {
            let is_whole = !folded[found.end..].starts_with(ELLIPSIS);
            let source = if place.is_ours() { self.quotations.source(place, folded, &found) } else { Some(place) };
            match source {
                Some(source) if source.is_name() => Some((found, stand_in::name(number))),
                None if !(is_never_ours && is_whole) => None,
                Some(_) | None => Some((found, stand_in::TEXT.into())),
            }
        };
        self.find(place, folded).into_iter().filter_map(replace).collect()
    }

    fn find(&self, place: Place, folded: &str) -> Vec<Range<usize>> {
        let phrase = &self.phrases[0];
        let mut found: Vec<_> = phrase.find_anywhere(folded).collect();
        match place {
            Place::Provider if self.cloud.is_some() && large_cloud(folded) == self.cloud => found.push(0..folded.len()),
            Place::Name | Place::Provider | Place::Key => found.extend(phrase.find_by_letters(folded)),
            Place::Sentence | Place::Message => {
                found.extend(phrase.find_as_name(folded).into_iter().chain(phrase.find_cut(folded)))
            }
            Place::Prose | Place::Remark | Place::Fixed => {}
        }
        found
    }
}
