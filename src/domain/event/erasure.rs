//! The details of an erasure's events. They say which bodies it changed, and never what it took out of them.

use std::collections::BTreeMap;

use serde::{Deserialize, Serialize};
use uuid::Uuid;

use crate::domain::choice::choices;

choices! {
    ErasureKind {
        Text = "text", "A text";
        Person = "person", "A person";
        File = "file", "A file";
    }
}

#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
pub struct Erasure {
    pub kind: ErasureKind,
    /// Counts the erasures of its kind, and stands in its stand-ins: `Erased person 3`.
    pub number: u32,
    pub reason: String,
    /// The files whose bytes it removed.
    pub files: Vec<Uuid>,
}

/// Follows an erasure, as often as it takes to name all that it changed.
#[derive(Debug, Clone, Default, PartialEq, Serialize, Deserialize)]
pub struct Rewritten {
    /// The SHA-256 of each new body, by the number of its event.
    pub events: BTreeMap<i64, String>,
}
