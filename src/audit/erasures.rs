//! The erasures of a history. A body may differ from its envelope only if a later erasure names its new hash.

use serde::Serialize;
use time::OffsetDateTime;
use uuid::Uuid;

use super::{
    Entry, Failure, Outline,
    chain::Hex,
    failure::{edited, require},
};
use crate::{
    domain::event::{Action, Erasure, ErasureKind, Rewritten},
    hash::{Hash, sha256},
};

/// An erasure as a verifier lists it.
#[derive(Debug, Clone, PartialEq, Serialize)]
pub struct LoggedErasure {
    pub seq: i64,
    #[serde(with = "time::serde::rfc3339")]
    pub at: OffsetDateTime,
    /// None for the command line.
    pub by: Option<String>,
    pub kind: ErasureKind,
    pub reason: String,
    /// The events whose bodies it changed, in order.
    pub events: Vec<i64>,
    pub files: Vec<Uuid>,
}

#[derive(Default)]
pub struct Erasures {
    listed: Vec<LoggedErasure>,
    /// In the order of their events.
    differing: Vec<Differing>,
    /// For each event so far, whether its body was withheld.
    withheld: Vec<bool>,
    /// Whether the last event was part of an erasure.
    is_open: bool,
}

/// A body that does not match its envelope.
struct Differing {
    seq: i64,
    hash: Hash,
    /// Whether the latest erasure to name it gave this hash.
    is_vouched_for: bool,
}

impl Erasures {
    /// Takes each event in turn.
    pub fn follow(&mut self, entry: &Entry) -> Result<(), Failure> {
        let seq = entry.seq();
        let hash = entry.body.as_ref().map(|body| sha256(body.as_bytes()));
        if let Some(hash) = hash.filter(|&hash| hash != entry.envelope.body_sha256) {
            // The lists hold no words, so nothing excuses a change to one.
            if entry.is(Action::Rewritten) {
                return Err(edited(seq));
            }
            self.differing.push(Differing { seq, hash, is_vouched_for: false });
        }
        self.withheld.push(hash.is_none());
        if entry.is(Action::Erased) {
            let Outline { actor, details: Erasure { kind, reason, files, .. }, .. } = entry.read_body()?;
            let by = actor.map(|actor| format!("{} ({})", actor.name, actor.email));
            self.listed.push(LoggedErasure { seq, at: entry.envelope.at, by, kind, reason, events: Vec::new(), files });
        } else if entry.is(Action::Rewritten) {
            self.vouch(seq, entry.details()?)?;
        }
        self.is_open = entry.is_of_an_erasure();
        Ok(())
    }

    fn vouch(&mut self, list: i64, rewritten: Rewritten) -> Result<(), Failure> {
        let Some(erasure) = self.listed.last_mut().filter(|_| self.is_open) else {
            return Err(Failure::Wrong(format!("event {list} names changed events, but follows no erasure")));
        };
        for (seq, hash) in rewritten.events {
            require!(
                (1..erasure.seq).contains(&seq),
                "event {list} names event {seq}, which is not before its erasure"
            );
            match self.differing.binary_search_by_key(&seq, |differing| differing.seq) {
                Ok(at) => self.differing[at].is_vouched_for = Hex::read(&hash) == Some(self.differing[at].hash),
                Err(_) => require!(
                    self.withheld[seq as usize - 1],
                    "event {seq} is not as the erasure in event {} left it",
                    erasure.seq
                ),
            }
            erasure.events.push(seq);
        }
        Ok(())
    }

    pub fn finish(mut self) -> Result<Vec<LoggedErasure>, Failure> {
        if let Some(differing) = self.differing.iter().find(|differing| !differing.is_vouched_for) {
            return Err(edited(differing.seq));
        }
        self.listed.iter_mut().for_each(|erasure| erasure.events.sort_unstable());
        Ok(self.listed)
    }
}
