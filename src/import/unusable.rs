//! Why a whole file cannot be used.

use std::{fmt, io};

use crate::domain::choice::Choice;

#[derive(Debug, thiserror::Error)]
pub enum Unusable {
    #[error("{0}")]
    Refused(String),
    #[error("{0}")]
    Ambiguous(Question),
    #[error(transparent)]
    Io(#[from] io::Error),
}

impl Unusable {
    pub(super) fn because(reason: impl Into<String>) -> Self {
        Self::Refused(reason.into())
    }

    /// Says which of several files is meant.
    pub(super) fn in_file(self, name: &str) -> Self {
        match self {
            Self::Ambiguous(question) => Question { text: format!("{name}: {}", question.text), ..question }.into(),
            other => Self::because(format!("{name}: {other}")),
        }
    }
}

impl From<Question> for Unusable {
    fn from(question: Question) -> Self {
        Self::Ambiguous(question)
    }
}

/// What must be known to read a file without a guess.
#[derive(Debug, Clone, PartialEq, Eq)]
pub struct Question {
    pub text: String,
    pub answers: Vec<Answer>,
    /// An answer that is typed, beside those that are offered.
    pub number: Option<NumberAnswer>,
}

#[derive(Debug, Clone, PartialEq, Eq)]
pub struct Answer {
    /// Each a flag on the command line, which is also the name of an input on a page, and its value.
    pub settings: Vec<(&'static str, String)>,
    pub label: String,
}

#[derive(Debug, Clone, PartialEq, Eq)]
pub struct NumberAnswer {
    pub flag: &'static str,
    /// What stands before the number in the flag's value.
    pub prefix: String,
    pub label: &'static str,
}

impl Answer {
    pub(super) fn new(flag: &'static str, value: impl Into<String>, label: impl Into<String>) -> Self {
        Self { settings: vec![(flag, value.into())], label: label.into() }
    }
}

impl Question {
    pub(super) fn new(text: String, answers: Vec<Answer>) -> Self {
        Self { text, answers, number: None }
    }

    pub(super) fn among(flag: &'static str, text: String, options: &[Choice]) -> Self {
        Self::new(text, options.iter().map(|option| Answer::new(flag, option.key, option.label)).collect())
    }

    pub(super) fn naming<'a>(flag: &'static str, text: String, names: impl IntoIterator<Item = &'a str>) -> Self {
        Self::new(text, names.into_iter().map(|name| Answer::new(flag, name, name)).collect())
    }

    pub(super) fn offering_first(mut self, answer: Answer) -> Self {
        self.answers.insert(0, answer);
        self
    }

    pub(super) fn or_number(self, flag: &'static str, label: &'static str) -> Self {
        Self { number: Some(NumberAnswer { flag, prefix: String::new(), label }), ..self }
    }

    pub fn is_settled_by(&self, flag: &str) -> bool {
        self.answers.iter().flat_map(|answer| &answer.settings).any(|(ours, _)| *ours == flag)
    }
}

impl fmt::Display for Question {
    fn fmt(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        let flags = |answer: &Answer| {
            answer.settings.iter().map(|(flag, value)| format_flag(flag, value)).collect::<Vec<_>>().join(" ")
        };
        let typed = self.number.iter().map(|number| format_flag(number.flag, &format!("{}N", number.prefix)));
        let ways: Vec<_> = typed.chain(self.answers.iter().take(12).map(flags)).collect();
        write!(out, "{} Settle it with {}", self.text, ways.join(" or "))
    }
}

/// As it is typed on the command line.
fn format_flag(flag: &str, value: &str) -> String {
    let is_plain = value.chars().all(|c| c.is_alphanumeric() || "-_.=".contains(c));
    if is_plain { format!("--{flag} {value}") } else { format!("--{flag} {value:?}") }
}
