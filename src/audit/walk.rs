//! Follows the chain event by event, in a bundle or in the database, and stops at the first thing that is wrong.

use std::fmt;

use time::OffsetDateTime;

use super::{
    Checkpoint, Entry, Unreadable,
    chain::{GENESIS, timestamp},
};
use crate::hash::{Hash, sha256};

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

pub struct Walk<'a> {
    earlier: &'a [Checkpoint],
    events: i64,
    hash: Hash,
    at: Option<OffsetDateTime>,
}

impl<'a> Walk<'a> {
    /// The history must continue each of these checkpoints.
    pub fn new(earlier: &'a [Checkpoint]) -> Self {
        Self { earlier, events: 0, hash: GENESIS, at: None }
    }

    pub fn next_seq(&self) -> i64 {
        self.events + 1
    }

    pub fn gap_before(&self, seq: i64) -> Failure {
        Failure::Wrong(format!("event {} was dropped: event {seq} stands in its place", self.next_seq()))
    }

    pub fn step(&mut self, entry: &Entry) -> Result<(), Failure> {
        let envelope = &entry.envelope;
        let seq = entry.seq();
        let next = self.next_seq();
        require!(seq >= next, "event {seq} is repeated: it comes again after event {}", self.events);
        if seq > next {
            return Err(self.gap_before(seq));
        }
        require!(
            entry.body.as_ref().is_none_or(|body| sha256(body.as_bytes()) == envelope.body_sha256),
            "event {seq} was edited: its body does not match the hash in its envelope"
        );
        require!(
            envelope.hash(&self.hash) == entry.hash,
            "event {seq} was edited, or the one before it replaced: its envelope does not match its hash"
        );
        require!(self.at <= Some(envelope.at), "event {seq} is dated before the event that it follows");
        for kept in self.earlier.iter().filter(|kept| kept.events == seq) {
            require!(
                kept.hash == entry.hash,
                "the history was rewritten, or is another one: up to event {seq} it differs from the checkpoint of {}",
                timestamp(kept.at)
            );
        }
        (self.events, self.hash, self.at) = (seq, entry.hash, Some(envelope.at));
        Ok(())
    }

    /// Ends the walk, where `witness` says that the log ends.
    pub fn finish(&self, witness: impl fmt::Display, events: i64, hash: &Hash) -> Result<(), Failure> {
        let last = self.events;
        require!(last >= events, "the tail was cut: the events end at {last}, but {witness} counts {events}");
        require!(last == events, "events were added: they run to {last}, but {witness} counts {events}");
        require!(self.hash == *hash, "the history was rewritten: its last hash is not the one in {witness}");
        for kept in self.earlier {
            require!(
                kept.events <= last,
                "the tail was cut, or this history is older than your checkpoint: the events end at {last}, but the \
                 checkpoint of {} counts {}",
                timestamp(kept.at),
                kept.events
            );
        }
        Ok(())
    }
}
