//! What a person typed into a form that could not be saved, to be shown back to them.

use super::Form;
use crate::domain::field::{FieldRef, Kind};

/// The inputs that pages fill in for themselves, or whose values only a program could read.
const NOT_TYPED: [&str; 15] = [
    "version",
    "today",
    "then",
    "interrupted",
    "kept",
    "next",
    "fields",
    "acknowledge",
    "reviewer",
    "copy",
    "chosen",
    "blanks",
    "fill",
    "reuse",
    "take",
];

impl Form {
    /// What a person typed, each with the name of its field if it has one.
    pub fn words(&self) -> Vec<(Option<&'static str>, String)> {
        let typed = self.kept().filter(|(name, value)| {
            !name.starts_with('_') && !NOT_TYPED.contains(name) && !matches!(value.trim(), "" | "true")
        });
        let in_words = |(name, value): (&str, &str)| match name.parse::<FieldRef>().ok().and_then(|it| it.field()) {
            Some(field) if field.kind == Kind::Dated => None,
            Some(field) => Some((Some(field.name), as_shown(field.kind, value))),
            None => Some((None, value.to_owned())),
        };
        typed.filter_map(in_words).collect()
    }
}

/// A choice is sent as its key, but was picked by its label.
fn as_shown(kind: Kind, typed: &str) -> String {
    match kind {
        Kind::Choice(options) | Kind::Choices(options) => Kind::Choice(options).show(&typed.into()),
        Kind::YesNo if typed == "false" => "No".into(),
        _ => typed.into(),
    }
}
