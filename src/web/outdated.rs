//! A form that replaces what is stored holds the values that it was opened with, so that it cannot undo what has been saved since.

use std::collections::{BTreeMap, BTreeSet};

use url::form_urlencoded;

use super::{Form, Html, form::hidden};
use crate::domain::text::quoted;

const SEEN: &str = "_seen";
/// Inputs whose names end in a digit are the lines of one table. They belong together, under this name.
const TABLE: &str = "";

/// The inputs that are filled in, by the name of their group.
type Groups<'a> = BTreeMap<&'a str, BTreeSet<(&'a str, &'a str)>>;

impl Form {
    /// For a form that has just been filled from what is stored.
    pub fn opened(self) -> Self {
        // The question mark tells an empty form from a request that does not say what it saw.
        let mut seen = form_urlencoded::Serializer::for_suffix(String::from("?"), 1);
        let seen = seen.extend_pairs(self.kept()).finish();
        self.with(SEEN, seen)
    }

    /// For a form that offers new values in place of those in `stored`, which is an opened form.
    pub fn replaces(&mut self, stored: &Self) {
        self.set(SEEN, stored.text(SEEN));
    }

    /// The hidden input that carries those values. Its form needs `autocomplete="off"`, or Back could put older ticks
    /// beside newer values here.
    pub fn seen(&self) -> Html {
        hidden(SEEN, self.text(SEEN))
    }

    /// Says whether saving this form would undo a change made since it was opened. If so, it becomes the `current` form with
    /// the sender's own changes on top, and has an error, so that they see the result before it is saved.
    pub fn merge_if_outdated(&mut self, current: &Self) -> bool {
        let Some(seen) = self.text(SEEN).strip_prefix('?') else { return false };
        let seen: Vec<_> = form_urlencoded::parse(seen.as_bytes()).collect();
        let seen = groups(seen.iter().map(|(name, value)| (name.as_ref(), value.as_ref())));
        let theirs = groups(current.kept());
        let mine = groups(self.kept());
        let names: BTreeSet<_> = [&seen, &theirs, &mine].into_iter().flat_map(Groups::keys).copied().collect();
        // After Back, the form may hold the very change that was saved since. That undoes nothing.
        let would_be_undone = |name| seen.get(name) != theirs.get(name) && mine.get(name) != theirs.get(name);
        let Some(changed) = names.iter().copied().find(|&name| would_be_undone(name)) else { return false };
        let input = |name: &str| {
            let first = [&theirs, &mine, &seen].into_iter().find_map(|groups| groups.get(name)?.first());
            first.map_or("", |(input, _)| *input).to_owned()
        };

        let mut merged = Self::default().with(SEEN, current.text(SEEN));
        merged.add_error(
            &input(changed),
            "This was changed after you opened the form, so nothing was saved. Check what it holds now, and save again",
        );
        for name in names.iter().copied() {
            let is_mine = seen.get(name) == theirs.get(name);
            if would_be_undone(name) && mine.get(name) != seen.get(name) {
                let typed: Vec<_> = mine.get(name).into_iter().flatten().map(|(_, value)| quoted(value)).collect();
                let typed = if typed.is_empty() { "nothing".into() } else { typed.join(", ") };
                merged.add_error(&input(name), format!("You changed the same thing, and had put {typed}"));
            }
            let kept = if is_mine { &mine } else { &theirs };
            kept.get(name).into_iter().flatten().for_each(|(input, value)| merged.add(input, value));
        }
        *self = merged;
        true
    }
}

fn groups<'a>(inputs: impl Iterator<Item = (&'a str, &'a str)>) -> Groups<'a> {
    let mut groups = Groups::new();
    for (name, value) in inputs.filter(|(name, value)| !name.starts_with('_') && !value.is_empty()) {
        let group = if name.ends_with(|c: char| c.is_ascii_digit()) { TABLE } else { name };
        groups.entry(group).or_default().insert((name, value));
    }
    groups
}
