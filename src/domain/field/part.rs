//! Lasting addresses within an evaluation. Paths use positions and shift; these use ids and do not.

use std::{fmt, str::FromStr};

use super::{ABOUT, CLAIM, Field, Kind, OWN_ANSWER, QUOTE, Section, of_question, of_topic};
use crate::domain::{
    choice::stored_as_text,
    evaluation::{Id, Question, QuestionKey, Topic},
    text::quoted,
};

/// What is written, dated and given evidence as one piece.
#[derive(Debug, Clone, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub enum Part {
    About,
    Row(Id),
    Section(Id, Section),
    Quote(Id, Id),
    Claim(Id),
    Answer(Question),
    OwnAnswer(QuestionKey),
    Note(Topic),
}

impl Part {
    pub const fn fields(&self) -> &'static [Field] {
        match self {
            Self::About => ABOUT,
            Self::Row(_) => &[],
            Self::Section(_, section) => section.fields(),
            Self::Quote(..) => QUOTE,
            Self::Claim(_) => CLAIM,
            Self::Answer(question) => of_question(*question),
            Self::OwnAnswer(_) => OWN_ANSWER,
            Self::Note(topic) => of_topic(*topic),
        }
    }

    pub fn row(&self) -> Option<&Id> {
        match self {
            Self::Row(row) | Self::Section(row, _) | Self::Quote(row, _) => Some(row),
            _ => None,
        }
    }

    /// Whether pages show the other as this part, or within it. A row's demand stands with its hours.
    pub fn shows(&self, other: &Self) -> bool {
        match (self, other) {
            (Self::Section(row, Section::Hours), Self::Section(same, Section::Demand)) => row == same,
            _ => self == other,
        }
    }

    /// Whether this is a quote or a claim that saving would add.
    pub fn is_unsaved(&self) -> bool {
        matches!(self, Self::Quote(_, id) | Self::Claim(id) if id.is_unsaved())
    }

    pub fn is_removable(&self) -> bool {
        matches!(self, Self::Row(id) | Self::Quote(_, id) | Self::Claim(id) if !id.is_unsaved())
    }

    pub fn at(&self, key: &str) -> FieldRef {
        FieldRef { part: self.clone(), key: key.into() }
    }
}

impl fmt::Display for Part {
    fn fmt(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::About => write!(out, "about"),
            Self::Row(row) => write!(out, "row.{row}"),
            Self::Section(row, section) => write!(out, "row.{row}.{}", section.key()),
            Self::Quote(row, quote) => write!(out, "row.{row}.quote.{quote}"),
            Self::Claim(claim) => write!(out, "claim.{claim}"),
            Self::Answer(question) => write!(out, "checklist.{}", question.key()),
            Self::OwnAnswer(key) => write!(out, "questions.{key}"),
            Self::Note(topic) => write!(out, "diligence.{}", topic.key()),
        }
    }
}

impl FromStr for Part {
    type Err = String;

    fn from_str(text: &str) -> Result<Self, String> {
        Ok(match text.split('.').collect::<Vec<_>>()[..] {
            ["about"] => Self::About,
            ["row", row] => Self::Row(row.parse()?),
            ["row", row, section] => Self::Section(row.parse()?, section.parse()?),
            ["row", row, "quote", quote] => Self::Quote(row.parse()?, quote.parse()?),
            ["claim", claim] => Self::Claim(claim.parse()?),
            ["checklist", question] => Self::Answer(question.parse()?),
            ["questions", key] => Self::OwnAnswer(key.parse()?),
            ["diligence", topic] => Self::Note(topic.parse()?),
            _ => return Err(format!("{} is no part of an evaluation", quoted(text))),
        })
    }
}
stored_as_text!(Part);

/// A field of a part, such as `row.r1-1.exit:checked_by`. An empty key means the whole part.
#[derive(Debug, Clone, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct FieldRef {
    pub part: Part,
    pub key: String,
}

impl FieldRef {
    pub fn field(&self) -> Option<&'static Field> {
        self.part.fields().iter().find(|field| field.key == self.key)
    }

    /// Whether it is the date on which its part was written.
    pub fn is_dated(&self) -> bool {
        self.field().is_some_and(|field| field.kind == Kind::Dated)
    }
}

impl fmt::Display for FieldRef {
    fn fmt(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(out, "{}:{}", self.part, self.key)
    }
}

impl FromStr for FieldRef {
    type Err = String;

    fn from_str(text: &str) -> Result<Self, String> {
        let (part, key) = text.split_once(':').unwrap_or((text, ""));
        Ok(part.parse::<Part>()?.at(key))
    }
}
stored_as_text!(FieldRef);
