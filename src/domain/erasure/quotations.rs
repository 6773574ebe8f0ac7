//! Telling where one of our sentences quotes a person, and where it only happens to have the same words.
//!
//! Erasing "Approved" from a comment must not take it from "Approved the evaluation", nor a figure from a price.

use std::{collections::BTreeSet, ops::Range};

use super::{folded::ELLIPSIS, place::Place};

/// So many letters on each side tell a quotation from a coincidence.
const NEIGHBOURS: usize = 6;
/// A text with more surroundings than this is all over people's words, and counts as quoted wherever it stands.
const MAX_SURROUNDINGS: usize = 1_000;

/// Each way in which people have written the text.
#[derive(Default)]
pub struct Quotations(BTreeSet<(Place, Surroundings)>);

/// The letters beside a match, from the nearest outwards.
#[derive(PartialEq, Eq, PartialOrd, Ord)]
struct Surroundings {
    before: Vec<char>,
    after: Vec<char>,
}

impl Surroundings {
    fn new(before: &str, after: &str) -> Self {
        Self {
            before: before.chars().rev().filter(|c| c.is_alphanumeric()).take(NEIGHBOURS).collect(),
            after: after.chars().filter(|c| c.is_alphanumeric()).take(NEIGHBOURS).collect(),
        }
    }

    /// Either may end sooner: what was written at its ends, and a quotation at its marks.
    fn agree(&self, other: &Self) -> bool {
        let same = |ours: &[char], theirs: &[char]| ours.iter().zip(theirs).all(|(ours, theirs)| ours == theirs);
        same(&self.before, &other.before) && same(&self.after, &other.after)
    }
}

impl Quotations {
    pub fn add(&mut self, place: Place, written: &str, found: &Range<usize>) {
        self.0.insert(match self.0.len() < MAX_SURROUNDINGS {
            true => (place, Surroundings::new(&written[..found.start], &written[found.end..])),
            false => (if place.is_name() { place } else { Place::Prose }, Surroundings::new("", "")),
        });
    }

    pub fn has_any(&self) -> bool {
        !self.0.is_empty()
    }

    /// The kind of place that a sentence quotes with this match, if any. A name comes first.
    pub fn source(&self, place: Place, sentence: &str, found: &Range<usize>) -> Option<Place> {
        let (before, after) = (&sentence[..found.start], &sentence[found.end..]);
        let is_introduced = place == Place::Message || before.contains([':', '“']);
        let quoted_before = before.rsplit_once('“').map(|(_, quoted)| quoted).filter(|quoted| !quoted.contains('”'));
        let quoted_after = after.split(['”', ELLIPSIS]).next().unwrap_or_default();
        let here = Surroundings::new(quoted_before.unwrap_or(before), quoted_after);
        // Only a quotation in marks may leave out the start of what was written.
        let fits = |there: &Surroundings| {
            here.agree(there) && (quoted_before.is_some() || here.before.len() >= there.before.len())
        };
        // A remark that is the text and no more has no surroundings to be known by.
        let is_bare = |(place, there): &(Place, Surroundings)| {
            *place == Place::Remark && there.before.is_empty() && there.after.is_empty()
        };
        let sources = self.0.iter().filter(|source| fits(&source.1) && (is_introduced || !is_bare(source)));
        sources.map(|(place, _)| *place).max()
    }
}
