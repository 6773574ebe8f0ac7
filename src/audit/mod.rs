//! The hash chain, signed checkpoints and the verifier.

mod afterwards;
mod attachments;
pub mod bundle;
pub mod chain;
mod checkpoint;
mod decision;
mod entry;
mod erasures;
pub mod exceptions;
mod failure;
mod key;
mod walk;

pub(crate) use self::failure::require;
pub use self::{
    afterwards::afterwards,
    attachments::Attachments,
    checkpoint::Checkpoint,
    decision::{Decided, LoggedDecision},
    entry::{Entry, Outline, Unreadable},
    erasures::LoggedErasure,
    failure::Failure,
    key::{KEY_FILE, Key, PublicKey},
    walk::Walk,
};
