//! Follows the chain event by event, in a bundle or in the database, and stops at the first thing that is wrong.

use std::{collections::HashSet, fmt};

use serde::Deserialize;
use time::OffsetDateTime;
use uuid::Uuid;

use super::{
    Checkpoint, Entry, Failure, LoggedDecision, LoggedErasure, Outline,
    chain::{GENESIS, timestamp},
    erasures::Erasures,
    failure::{edited, require},
};
use crate::{
    domain::event::Action,
    hash::{Hash, sha256},
};

pub struct Walk<'a> {
    earlier: &'a [Checkpoint],
    events: i64,
    hash: Hash,
    at: Option<OffsetDateTime>,
    /// None for a history that has none, where a changed body can be named at once.
    erasures: Option<Erasures>,
    /// Each version that has been sent for review so far, with the id of its record.
    sent: HashSet<(Option<Uuid>, i32)>,
}

#[derive(Deserialize)]
struct Versioned {
    version: i32,
}

impl<'a> Walk<'a> {
    /// The history must continue each of these checkpoints.
    pub fn new(earlier: &'a [Checkpoint], has_erasures: bool) -> Self {
        let erasures = has_erasures.then(Erasures::default);
        Self { earlier, events: 0, hash: GENESIS, at: None, erasures, sent: HashSet::new() }
    }

    pub fn next_seq(&self) -> i64 {
        self.events + 1
    }

    /// That of the last event so far.
    pub fn time(&self) -> Option<OffsetDateTime> {
        self.at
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
        match &mut self.erasures {
            Some(erasures) => erasures.follow(entry)?,
            None if entry.body.as_ref().is_some_and(|body| sha256(body.as_bytes()) != envelope.body_sha256) => {
                return Err(edited(seq));
            }
            None => {
                require!(!entry.is_of_an_erasure(), "event {seq} is an erasure, in a history that is said to have none")
            }
        }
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
            require!(
                kept.at == envelope.at,
                "the checkpoint of {} is misdated: its event {seq} is of {}",
                timestamp(kept.at),
                timestamp(envelope.at)
            );
        }
        if entry.body.is_some() {
            self.follow_review(entry)?;
        }
        (self.events, self.hash, self.at) = (seq, entry.hash, Some(envelope.at));
        Ok(())
    }

    /// A decision must name a version that was sent for review, since those are the versions that a bundle holds.
    fn follow_review(&mut self, entry: &Entry) -> Result<(), Failure> {
        let record = entry.envelope.evaluation_id;
        if entry.is(Action::Submitted) {
            self.sent.extend(entry.read_body::<Outline>()?.record.map(|sent| (record, sent.version)));
        } else if LoggedDecision::ACTIONS.iter().any(|action| entry.is(action)) {
            let version = entry.details::<Versioned>()?.version;
            require!(
                self.sent.contains(&(record, version)),
                "event {} decides on version {version}, which no earlier event of its record sent for review",
                entry.seq()
            );
        }
        Ok(())
    }

    /// Ends the walk, where `witness` says that the log ends. Gives its erasures.
    pub fn finish(self, witness: impl fmt::Display, events: i64, hash: &Hash) -> Result<Vec<LoggedErasure>, Failure> {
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
        self.erasures.map_or(Ok(Vec::new()), Erasures::finish)
    }
}
