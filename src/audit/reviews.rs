//! A decision must name a version that was sent for review, since those are the versions that a bundle holds.

use std::collections::HashSet;

use serde::Deserialize;
use uuid::Uuid;

use super::{Entry, Failure, LoggedDecision, Outline, require};
use crate::domain::event::Action;

/// Each version that has been sent for review so far, with the id of its record.
#[derive(Default)]
pub struct Reviews(HashSet<(Option<Uuid>, i32)>);

#[derive(Deserialize)]
struct Versioned {
    version: i32,
}

impl Reviews {
    /// Takes each event in turn.
    pub fn follow(&mut self, entry: &Entry) -> Result<(), Failure> {
        if entry.body.is_none() {
            return Ok(());
        }
        let record = entry.envelope.evaluation_id;
        if entry.is(Action::Submitted) {
            self.0.extend(entry.read_body::<Outline>()?.record.map(|sent| (record, sent.version)));
        } else if LoggedDecision::ACTIONS.iter().any(|action| entry.is(action)) {
            let version = entry.details::<Versioned>()?.version;
            require!(
                self.0.contains(&(record, version)),
                "event {} decides on version {version}, which no earlier event of its record sent for review",
                entry.seq()
            );
        }
        Ok(())
    }
}
