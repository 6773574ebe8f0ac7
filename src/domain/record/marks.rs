//! What a reader of the history must not miss, in the few words that every event carries.

use std::{collections::HashMap, fmt};

use super::Approval;
use crate::domain::{
    evaluation::{Basis, Evaluation, Id},
    event::{RecordEvent, ReviewEvent},
    gate::{Finding, Severity},
    text::at_most,
};

/// More would make every event of a large record as large as the record.
const MAX_ON_AN_EVENT: usize = 10;

pub struct Mark {
    /// None if it is about the record as a whole.
    pub row: Option<Id>,
    words: String,
}

impl fmt::Display for Mark {
    fn fmt(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        out.write_str(&self.words)
    }
}

/// A decision keeps every mark. Any other event keeps the first few, and counts the rest.
pub(super) fn for_event(event: &RecordEvent, marks: Vec<Mark>) -> Vec<String> {
    let marks = marks.into_iter().map(|mark| mark.words).collect();
    let is_decision = matches!(event, RecordEvent::Review(ReviewEvent::Approved(_) | ReviewEvent::Declined(_)));
    if is_decision { marks } else { at_most(MAX_ON_AN_EVENT, marks, "And ") }
}

pub fn marks(content: &Evaluation, findings: &[Finding], approval: Option<&Approval>) -> Vec<Mark> {
    let of_approval = [
        approval.is_some_and(Approval::is_self_approved).then_some("Self-approved"),
        approval.is_some_and(Approval::is_after_the_start).then_some("Approved after the start"),
        approval.is_some_and(Approval::is_start_unconfirmed).then_some("Start not confirmed"),
    ];
    let mut marks: Vec<_> =
        of_approval.into_iter().flatten().map(|words| Mark { row: None, words: words.into() }).collect();
    for (row, number) in content.rows.iter().zip(1..).filter(|(row, _)| row.hours.basis == Some(Basis::Assumption)) {
        marks.push(Mark { row: Some(row.id.clone()), words: format!("Row {number} · Hours: assumption") });
    }
    let left_out = findings.iter().filter(|finding| finding.severity == Severity::LeftOut);
    let left_out: HashMap<_, _> = left_out.map(|finding| (&finding.address.part, finding)).collect();
    for located in content.located_parts() {
        let Some(finding) = left_out.get(&located.part) else { continue };
        let label =
            located.without_values().label(if finding.leaves_out_its_part() { "" } else { &finding.address.key });
        marks.push(Mark { row: located.part.row().cloned(), words: format!("{label}: left out") });
    }
    marks
}
