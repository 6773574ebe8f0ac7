//! What a string is for, going by the member that holds it. That decides what stands in for erased words.
//!
//! A member that is not named here counts as something that a person wrote, which errs on the side of erasing.

use serde_json::{Map, Value};

use super::stand_in;
use crate::domain::field::{FieldRef, Kind};

#[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub enum Place {
    /// What a person wrote.
    Prose,
    /// The same, where our sentences quote it only after a colon or in quotation marks.
    Remark,
    /// What a person wrote and other things match by.
    Name,
    /// The same, where different names can be one large cloud.
    Provider,
    /// Names run together, without their spaces and punctuation.
    Key,
    /// Our own words, which may quote theirs.
    Sentence,
    /// The same in a mail or a webhook, where a title or a note also stands by itself.
    Message,
    /// A string that is not words, although no type says so.
    Fixed,
}

const FIXED: &[&str] = &["salt", "path", "key", "format", "issuer"];
const SENTENCES: &[&str] = &["summary", "sentence", "message", "label", "marks", "what", "comparison", "amount"];
const REMARKS: &[&str] = &["title", "text", "note", "reason"];
const NAMES: &[&str] = &[
    "account",
    "approver",
    "assignee",
    "commitment",
    "data",
    "dataset",
    "earlier_writers",
    "email",
    "model_location",
    "name",
    "names",
    "number",
    "record_tag",
    "reference",
    "resource",
    "selector",
    "sub_account",
    "system",
    "tags",
    "team",
];

impl Place {
    pub fn is_ours(self) -> bool {
        matches!(self, Self::Sentence | Self::Message)
    }

    pub fn is_name(self) -> bool {
        matches!(self, Self::Name | Self::Provider | Self::Key)
    }

    /// That of a member of an object in this place.
    pub fn of_member(self, key: &str, object: &Map<String, Value>) -> Self {
        match (self, key) {
            (Self::Sentence | Self::Message | Self::Fixed, _) => self,
            (_, "old" | "new") if object.contains_key("path") => Self::of_change(object),
            // The words of a copy's origin are a record's number.
            (_, "words") if object.get("evaluation_id").is_some_and(Value::is_string) => Self::Fixed,
            (_, "name") if object.contains_key("sha256") => Self::Prose,
            // The key of a tag is written by people, unlike a signing key or the key of a question.
            (_, "key") if object.contains_key("value") => Self::Name,
            // A register's columns are named by their whole path.
            _ => Self::named(key.rsplit('.').next().unwrap_or(key)),
        }
    }

    fn named(key: &str) -> Self {
        match key {
            _ if FIXED.contains(&key) || key.ends_with("sha256") => Self::Fixed,
            _ if key.ends_with("provider") || key == "providers" => Self::Provider,
            _ if SENTENCES.contains(&key) => Self::Sentence,
            _ if REMARKS.contains(&key) => Self::Remark,
            _ if NAMES.contains(&key) || key.ends_with("_by") || key.ends_with("_of") => Self::Name,
            _ => Self::Prose,
        }
    }

    /// A change holds values of any type, so the table of fields says what they are.
    fn of_change(change: &Map<String, Value>) -> Self {
        let text = |key| change.get(key).and_then(Value::as_str).unwrap_or_default();
        let Ok(address) = text("address").parse::<FieldRef>() else {
            return match text("path") {
                "name" | "email" => Self::Name,
                "url" => Self::Prose,
                "roles" | "time_zone" | "named_reviewers" => Self::Fixed,
                _ => Self::Sentence,
            };
        };
        match address.field().map(|field| field.kind) {
            // Each cell of a table then goes by its own column.
            Some(Kind::Table(_)) => Self::Prose,
            Some(kind) if holds_words(kind) => match Self::named(address.key.rsplit('.').next().unwrap_or_default()) {
                Self::Sentence | Self::Fixed => Self::Prose,
                place => place,
            },
            None if address.key != "id" => Self::Sentence,
            Some(_) | None => Self::Fixed,
        }
    }
}

/// The columns that hold no words, if this is the change of a table such as a quote's extras.
pub fn fixed_columns(change: &Map<String, Value>) -> Vec<&'static str> {
    let address = change.get("address").and_then(|address| address.as_str()?.parse::<FieldRef>().ok());
    let Some(Kind::Table(columns)) = address.and_then(|address| Some(address.field()?.kind)) else { return Vec::new() };
    columns.iter().filter(|column| !holds_words(column.kind)).map(|column| column.key).collect()
}

fn holds_words(kind: Kind) -> bool {
    kind.read(&stand_in::TEXT.into()).is_ok()
}
