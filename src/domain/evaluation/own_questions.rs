//! The organisation's own questions, and what an evaluation answers to them.

use std::{fmt, str::FromStr, sync::Arc};

use serde::{Deserialize, Serialize};
use time::Date;

use crate::domain::{
    choice::{choices, stored_as_text},
    text::quoted,
};

/// More than a policy has questions, since answers outlast the questions that are removed.
pub const MAX_OWN_ANSWERS: usize = 200;
const KEY_LENGTH: usize = 40;

/// The lasting name that joins an own question to its answers, such as `dpa`.
/// It is one step of a path, so it holds no dot.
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

#[derive(Debug, Clone, Default, PartialEq, Serialize, Deserialize)]
#[serde(default, deny_unknown_fields)]
pub struct OwnAnswer {
    pub choice: Option<YesOrNo>,
    /// The answer to a question that takes a text, or else a note on the choice.
    pub answer: String,
    pub dated: Option<Date>,
}

choices! {
    YesOrNo {
        Yes = "yes", "Yes";
        No = "no", "No";
    }
}

choices! {
    /// What passes as an answer.
    Expected {
        YesOrNo = "yes_or_no", "Yes or no";
        Yes = "yes", "Yes or no, and only a yes passes";
        No = "no", "Yes or no, and only a no passes";
        Text = "text", "A text";
    }
}

impl Expected {
    /// `with yes`, `in words`.
    pub fn manner(self) -> &'static str {
        match self {
            Self::YesOrNo => "with yes or no",
            Self::Yes => "with yes",
            Self::No => "with no",
            Self::Text => "in words",
        }
    }

    /// The key of the field that answers such a question.
    pub fn field_key(self) -> &'static str {
        if self == Self::Text { "answer" } else { "choice" }
    }

    /// The only choice that passes, if there is one.
    pub fn required(self) -> Option<YesOrNo> {
        match self {
            Self::Yes => Some(YesOrNo::Yes),
            Self::No => Some(YesOrNo::No),
            Self::YesOrNo | Self::Text => None,
        }
    }
}

/// An own question as it is put to an evaluation.
#[derive(Debug, Clone, PartialEq)]
pub struct PosedQuestion {
    pub key: QuestionKey,
    pub text: String,
    pub expects: Expected,
}

/// The questions that an evaluation is read with. They give it its parts for own answers, written or not, and the
/// words for those. They belong to the policy, so they are not stored, and never make two versions differ.
#[derive(Debug, Clone, Default)]
pub struct Posed(Arc<[PosedQuestion]>);

impl Posed {
    pub fn iter(&self) -> impl Iterator<Item = &PosedQuestion> {
        self.0.iter()
    }

    pub fn get(&self, key: &QuestionKey) -> Option<&PosedQuestion> {
        self.iter().find(|question| question.key == *key)
    }
}

impl FromIterator<PosedQuestion> for Posed {
    fn from_iter<T: IntoIterator<Item = PosedQuestion>>(questions: T) -> Self {
        Self(questions.into_iter().collect())
    }
}

impl PartialEq for Posed {
    fn eq(&self, _: &Self) -> bool {
        true
    }
}
