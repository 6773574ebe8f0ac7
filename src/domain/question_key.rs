//! What joins one of the organisation's own questions to its answers.

use std::{fmt, str::FromStr};

use super::{choice::stored_as_text, text::quoted};

const KEY_LENGTH: usize = 40;

/// The lasting name of an own question, such as `dpa`. It is one step of a path, so it holds no dot.
#[derive(Debug, Clone, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct QuestionKey(String);

impl QuestionKey {
    pub fn as_str(&self) -> &str {
        &self.0
    }
}

impl FromStr for QuestionKey {
    type Err = String;

    fn from_str(text: &str) -> Result<Self, String> {
        let is_allowed = |c: char| c.is_ascii_lowercase() || c.is_ascii_digit() || c == '_' || c == '-';
        let starts_with_letter = text.starts_with(|c: char| c.is_ascii_lowercase());
        if starts_with_letter && text.len() <= KEY_LENGTH && text.chars().all(is_allowed) {
            return Ok(Self(text.into()));
        }
        Err(format!(
            "{} cannot be a question’s key. Use up to {KEY_LENGTH} small letters, digits, hyphens and \
             underscores, starting with a letter, such as dpa",
            quoted(text)
        ))
    }
}

impl fmt::Display for QuestionKey {
    fn fmt(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        out.write_str(&self.0)
    }
}
stored_as_text!(QuestionKey);
