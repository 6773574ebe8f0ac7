//! The description of each field. Forms, the page of every answer, diffs, exports, imports and the API all read it.

mod checklist;
mod content;
mod json;
mod kind;
mod label;
mod part;
mod quote;
mod row;
mod unique_keys;
mod values;

pub use self::{
    checklist::{OWN_ANSWER, of_question, of_topic},
    json::{is_unwritten, read_json},
    kind::{Kind, MAX_LINES, plain_text},
    label::Label,
    part::{FieldRef, Part},
    quote::{DEMAND, QUOTE},
    row::Section,
    values::{PartValues, join},
};
use super::evaluation::ClaimKind;

#[derive(Debug, Clone, Copy, PartialEq)]
pub struct Field {
    /// Its key in JSON, below its part. Dots lead into nested objects.
    pub key: &'static str,
    /// A few words, for tables, diffs and column headings.
    pub name: &'static str,
    /// The label on a form.
    pub question: &'static str,
    pub hint: &'static str,
    pub kind: Kind,
    pub when: Option<OnlyFor>,
    /// The heading that it stays folded under until someone wants it.
    pub fold: Option<&'static str>,
}

/// A field applies only while another field of its part has one of these choices.
#[derive(Debug, Clone, Copy, PartialEq)]
pub struct OnlyFor {
    pub key: &'static str,
    pub choices: &'static [&'static str],
}

impl Field {
    pub const fn new(key: &'static str, name: &'static str, kind: Kind) -> Self {
        Self { key, name, question: name, hint: "", kind, when: None, fold: None }
    }

    pub const fn ask(self, question: &'static str, hint: &'static str) -> Self {
        Self { question, hint, ..self }
    }

    pub const fn when(self, key: &'static str, choices: &'static [&'static str]) -> Self {
        Self { when: Some(OnlyFor { key, choices }), ..self }
    }

    pub const fn fold(self, heading: &'static str) -> Self {
        Self { fold: Some(heading), ..self }
    }
}

const DATED: Field = Field::new("dated", "Dated", Kind::Dated).ask("As of which date is this true?", "");

pub const ABOUT: &[Field] = &[
    Field::new("title", "Title", Kind::Line)
        .ask("What do you call this rental?", "For example, Support model fine-tune"),
    Field::new("reference", "Reference", Kind::Line)
        .ask("Contract or PO number (optional)", "As in the register that your team already keeps"),
    Field::new("time_zone", "Time zone", Kind::Zone)
        .ask("Time zone", "It decides when a day ends for this record’s dates"),
    Field::new("team", "Team", Kind::Line)
        .ask("Which team is it for? (optional)", "Lists can be filtered and summed by it"),
    Field::new("signed_on", "Signed on", Kind::Date)
        .ask(
            "On which day was the contract signed?",
            "It then gets its deadlines, but it is not approved until it passes the gate",
        )
        .fold("It is already signed"),
];

pub const CLAIM: &[Field] = &[
    Field::new("kind", "About", Kind::Choice(ClaimKind::OPTIONS)).ask("What is it about?", ""),
    Field::new("text", "Claim", Kind::Paragraph)
        .ask("What did you read or measure?", "For example, Data stays in Frankfurt"),
    Field::new("source", "Source", Kind::Line)
        .ask("Where is it from?", "A web address, a document or a test. Without a source the claim is left out."),
    DATED.ask("When was it read or measured?", ""),
];

#[cfg(test)]
mod tests;
