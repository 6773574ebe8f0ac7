//! Every decision, those on amendments too, as the log has it; and a sample of them that anyone can draw again.

use std::collections::BTreeMap;

use anyhow::Result;

use super::{
    Source,
    table::{Cell, Column, Table},
};
use crate::audit::{LoggedDecision, chain::Hex};
use crate::hash::sha256;

pub fn write(table: &mut dyn Table, logged: &LoggedDecision, source: &Source) -> Result<()> {
    let amount = source.amount_of(logged)?;
    let record = &logged.record;
    let approval = logged.approval();
    let warnings = approval.into_iter().flat_map(|approval| approval.warnings());
    let marks = if logged.is_declined_amendment() {
        "Amendment declined; the earlier approval stays in force".into()
    } else {
        record.marks.join("; ")
    };
    table.line(&[
        Cell::Count(logged.seq),
        Cell::text(record.number.to_string()),
        Cell::text(&record.title),
        Cell::Count(logged.version().into()),
        Cell::text(logged.decision().key()),
        Cell::Date(logged.on()),
        Cell::Instant(logged.at),
        Cell::text(logged.by()),
        Cell::maybe(approval, |approval| Cell::YesNo(approval.is_self_approved())),
        Cell::text(marks),
        Cell::text(warnings.map(|warning| warning.message.as_str()).collect::<Vec<_>>().join("\n")),
        Cell::maybe(logged.rejection(), |rejection| Cell::text(&rejection.reason)),
        Cell::Count(logged.rules_version().into()),
        Cell::maybe(approval, |approval| Cell::text(approval.policy.describe())),
        Cell::text(Hex(&logged.hash).to_string()),
        Cell::maybe(amount.single(), |sum| Cell::Number(sum.amount)),
        Cell::maybe(amount.single(), |sum| Cell::text(sum.currency.code())),
        Cell::text(amount.to_string()),
        Cell::maybe(approval, |approval| Cell::YesNo(approval.amount_is_worked_out_later())),
        Cell::maybe(amount.first_day, Cell::Date),
        Cell::maybe(amount.last_day, Cell::Date),
    ])
}

pub fn columns() -> Vec<Column> {
    Column::all(&[
        ("event", "Event"),
        ("record", "Record"),
        ("title", "Title"),
        ("version", "Version"),
        ("decision", "Decision"),
        ("decided_on", "Decided on"),
        ("recorded_at", "Recorded at"),
        ("decided_by", "Decided by"),
        ("self_approved", "Self-approved"),
        ("marks", "Marks"),
        ("warnings_acknowledged", "Warnings acknowledged"),
        ("reason_for_declining", "Reason for declining"),
        ("rules_version", "Rules version"),
        ("approval_policy", "Approval policy"),
        ("event_hash", "Event hash"),
        ("amount", "Amount"),
        ("amount_currency", "Amount currency"),
        ("amount_in_words", "Amount in words"),
        ("amount_worked_out_later", "Amount worked out later"),
        ("first_day", "First day"),
        ("last_day", "Last day"),
    ])
}

#[derive(Debug)]
pub struct Sample {
    pub population: usize,
    /// In the order of the draw, so a larger sample starts with the smaller one.
    pub drawn: Vec<LoggedDecision>,
}

/// All that it takes to draw a sample again.
#[derive(Debug, Clone)]
pub struct Draw {
    pub seed: String,
    pub size: usize,
    /// The last event of the population.
    pub up_to: i64,
}

impl Draw {
    /// Takes the decisions with the lowest SHA-256 of `SEED:EVENT`, which `sha256sum` can confirm.
    pub fn among(&self, decisions: impl Iterator<Item = Result<LoggedDecision>>) -> Result<Sample> {
        let mut lowest = BTreeMap::new();
        let mut population = 0;
        for logged in decisions {
            let logged = logged?;
            population += 1;
            lowest.insert(sha256(format!("{}:{}", self.seed, logged.seq).as_bytes()), logged);
            if lowest.len() > self.size {
                lowest.pop_last();
            }
        }
        Ok(Sample { population, drawn: lowest.into_values().collect() })
    }
}
