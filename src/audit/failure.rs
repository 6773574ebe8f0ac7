//! How a check of the history ends when it does not end well.

use super::Unreadable;

#[derive(Debug, thiserror::Error)]
pub enum Failure {
    /// The answer is no, and this is the first thing that is wrong.
    #[error("{0}")]
    Wrong(String),
    /// The check could not be made.
    #[error(transparent)]
    Unusable(#[from] anyhow::Error),
}

impl From<Unreadable> for Failure {
    fn from(unreadable: Unreadable) -> Self {
        Self::Wrong(unreadable.to_string())
    }
}

/// Returns a [`Failure::Wrong`] unless the condition holds.
macro_rules! require {
    ($holds:expr, $($message:tt)+) => {
        if !$holds {
            return Err($crate::audit::Failure::Wrong(format!($($message)+)));
        }
    };
}
pub(crate) use require;

pub(super) fn edited(seq: i64) -> Failure {
    Failure::Wrong(format!("event {seq} was edited: its body does not match the hash in its envelope"))
}
