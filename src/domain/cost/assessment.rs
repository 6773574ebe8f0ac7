//! All that is said about the cost of a row, and how an approval keeps that.

use std::{collections::BTreeMap, sync::Arc};

use serde::{Deserialize, Serialize};
use serde_json::value::RawValue;
use time::Date;

use super::{Advice, Comparison};
use crate::domain::evaluation::{Evaluation, Id, Row};

/// Approvals store it and are never rewritten, so its members and theirs keep their names and their order, and a new
/// one needs a default.
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct Assessment {
    pub comparison: Comparison,
    pub advice: Advice,
}

impl Assessment {
    pub fn of(evaluation: &Evaluation, row: &Row, today: Date) -> Self {
        Self { comparison: Comparison::of(row, today), advice: Advice::of(evaluation, row) }
    }

    /// As pages show it and approvals store it: a row with no demand is compared at its expected hours.
    pub fn with_expected_demand(evaluation: &Evaluation, row: &Row, today: Date) -> Self {
        let mut assessment = Self::of(evaluation, &row.with_expected_demand(), today);
        assessment.comparison.demand_is_expected = assessment.comparison.demand != row.demand && row.demand.is_empty();
        assessment
    }

    /// One row's part of a [`Snapshot`].
    pub fn read(snapshot: &Snapshot, row: &Id) -> Result<Self, UnreadableSnapshot> {
        serde_json::from_str(snapshot.row(&row.to_string()))
            .map_err(|cause| UnreadableSnapshot { row: row.clone(), cause })
    }
}

/// Approved figures are never worked out again in place of the stored ones, since the model may have changed.
#[derive(Debug, thiserror::Error)]
#[error("the comparison that the approval stored for row {row} cannot be read: {cause}")]
pub struct UnreadableSnapshot {
    row: Id,
    cause: serde_json::Error,
}

/// Each row's assessment as JSON text, by the row's id. A row is parsed only when a page asks for it, since most pages
/// need none, and those of a large record would take hundreds of megabytes as a tree.
#[derive(Debug, Clone, Default, Serialize, Deserialize)]
#[serde(transparent)]
pub struct Snapshot(Arc<BTreeMap<String, Box<RawValue>>>);

impl Snapshot {
    pub fn of(evaluation: &Evaluation, today: Date) -> Self {
        let entry = |row: &Row| {
            let text = serde_json::value::to_raw_value(&Assessment::with_expected_demand(evaluation, row, today));
            (row.id.to_string(), text.expect("an assessment has only text for keys"))
        };
        Self(Arc::new(evaluation.rows.iter().map(entry).collect()))
    }

    /// `null` for a row that it does not hold.
    fn row(&self, id: &str) -> &str {
        self.0.get(id).map_or("null", |text| text.get())
    }
}

impl PartialEq for Snapshot {
    fn eq(&self, other: &Self) -> bool {
        self.0.len() == other.0.len() && self.0.iter().all(|(id, text)| other.row(id) == text.get())
    }
}
