//! Why a command was not carried out.

use serde_json::Value;

use crate::domain::{field::FieldRef, gate::Finding, validation::ValidationErrors};

/// Nothing has changed.
#[derive(Debug, Clone, PartialEq, thiserror::Error)]
pub enum Refusal {
    /// Not for this person.
    #[error("{0}")]
    Forbidden(String),
    /// Not in this state.
    #[error("{0}")]
    WrongState(String),
    #[error("The evaluation has changed since you opened it, and is now at version {current}.")]
    Stale { current: i32 },
    #[error("Someone else has changed the same fields in the meantime.")]
    Clash(Vec<Clash>),
    /// What blocks, or else the warnings that were not acknowledged.
    #[error("{}", if .0.iter().any(|finding| finding.severity.blocks()) {
        "This evaluation is not ready to rent."
    } else {
        "Each warning must be acknowledged."
    })]
    Gate(Vec<Finding>),
    #[error(transparent)]
    Unusable(#[from] ValidationErrors),
}

/// A field that two people changed to different values.
#[derive(Debug, Clone, PartialEq)]
pub struct Clash {
    pub address: FieldRef,
    pub theirs: Value,
}

pub(in crate::domain) fn wrong_state<T>(message: impl Into<String>) -> Result<T, Refusal> {
    Err(Refusal::WrongState(message.into()))
}

pub(in crate::domain) fn invalid<T>(path: &str, message: impl Into<String>) -> Result<T, Refusal> {
    Err(ValidationErrors::at(path, message).into())
}
