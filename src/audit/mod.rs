//! The hash chain, signed checkpoints and the verifier.

mod afterwards;
mod attachments;
pub mod bundle;
pub mod chain;
mod checkpoint;
mod decision;
mod entry;
pub mod exceptions;
mod hashing;
mod key;
mod walk;

pub use self::{
    afterwards::afterwards,
    attachments::Attachments,
    checkpoint::Checkpoint,
    decision::{Decided, LoggedDecision},
    entry::{Entry, Unreadable},
    key::{KEY_FILE, Key, PublicKey},
    walk::{Failure, Walk},
};
pub(crate) use self::{hashing::Hashing, walk::require};
