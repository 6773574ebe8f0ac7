//! Comments on a record or on one of its fields. They live in the history and nowhere else.

use serde::{Deserialize, Serialize};

use super::{
    event::{CommentEvent, Event, RecordEvent},
    field::FieldRef,
    record::{Record, Refusal, invalid, note_at},
    validation::ValidationErrors,
};

#[derive(Debug, Clone)]
pub struct Command {
    pub about: Option<FieldRef>,
    pub text: String,
}

impl Command {
    pub fn decide(self, record: &Record) -> Result<CommentEvent, Refusal> {
        if self.text.trim().is_empty() {
            return invalid("text", "Write a comment");
        }
        let gone = || {
            ValidationErrors::at("about", "That part of the evaluation has been removed. Comment on the whole instead")
        };
        let label = self.about.as_ref().map(|about| record.content.label_of(about).ok_or_else(gone)).transpose()?;
        Ok(CommentEvent::Commented(Comment { about: self.about, label, text: note_at("text", self.text)? }))
    }
}

#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
pub struct Comment {
    pub about: Option<FieldRef>,
    pub label: Option<String>,
    pub text: String,
}

impl CommentEvent {
    pub fn summary(&self) -> String {
        match self {
            Self::Commented(Comment { label: Some(label), text, .. }) => format!("Commented on {label}: {text}"),
            Self::Commented(Comment { text, .. }) => format!("Commented: {text}"),
        }
    }
}

impl Event {
    pub fn comment(&self) -> Option<&Comment> {
        match &self.update()?.event {
            RecordEvent::Comment(CommentEvent::Commented(comment)) => Some(comment),
            _ => None,
        }
    }
}
