//! What is kept of a team's own register: for its next import, and to give it back.

use std::collections::BTreeMap;

use serde::{Deserialize, Serialize};
use serde_json::Value;
use uuid::Uuid;

use crate::domain::{evaluation::Evaluation, record::Number};

/// Starts the headings that we add to a team's own. Such columns never fill a field.
pub const ADDED: &str = "Rentgate · ";
/// The added column that names each row's record.
pub const RECORD: &str = "Record";

/// A row's filled cells, by headings without their case and punctuation.
pub type Cells = BTreeMap<String, String>;
/// Values by the key of their field. Null is a cell that is empty or could not be read.
pub type Fields = BTreeMap<String, Value>;

/// What a row says about its record.
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
pub enum Content {
    #[serde(rename = "fields")]
    Fields(Fields),
    /// From our own export.
    #[serde(rename = "whole")]
    Whole(Box<Evaluation>),
}

impl Content {
    /// What the register has said so far, also in columns that this file lacks.
    pub fn on_top_of(&self, previous: &Self) -> Self {
        match (self, previous) {
            (Self::Fields(fields), Self::Fields(previous)) => {
                Self::Fields(previous.clone().into_iter().chain(fields.clone()).collect())
            }
            _ => self.clone(),
        }
    }

    /// Nothing for an empty cell, and for our own export.
    pub fn get(&self, key: &str) -> Option<&Value> {
        let Self::Fields(fields) = self else { return None };
        fields.get(key).filter(|value| !value.is_null())
    }
}

/// A register's row as of its last import, and the record that it belongs to.
#[derive(Debug, Clone)]
pub struct ImportedRow {
    pub record_id: Uuid,
    pub record: Number,
    /// Names the register: by its headings, and then by a suffix if another has the same.
    pub signature: String,
    pub key: String,
    pub fingerprint: String,
    pub line: u32,
    pub cells: Cells,
    /// What was last taken into the record.
    pub content: Content,
    /// What the row says, if that has not been taken into the record.
    pub pending: Option<Content>,
    /// Whether the register's latest file lacks it.
    pub is_gone: bool,
}

impl ImportedRow {
    pub fn latest(&self) -> &Content {
        self.pending.as_ref().unwrap_or(&self.content)
    }
}
