//! What a reader of the history must not miss, in the few words that every event carries.

use std::collections::HashMap;

use super::Approval;
use crate::domain::{
    evaluation::{Basis, Evaluation},
    event::{RecordEvent, ReviewEvent},
    gate::{Finding, Severity},
};

/// More would make every event of a large record as large as the record.
const MAX_ON_AN_EVENT: usize = 10;

/// A decision keeps every mark. Any other event keeps the first few, and counts the rest.
pub(super) fn for_event(event: &RecordEvent, mut marks: Vec<String>) -> Vec<String> {
    let is_decision = matches!(event, RecordEvent::Review(ReviewEvent::Approved(_) | ReviewEvent::Declined(_)));
    if !is_decision && marks.len() > MAX_ON_AN_EVENT {
        let more = format!("And {} more", marks.len() - MAX_ON_AN_EVENT);
        marks.truncate(MAX_ON_AN_EVENT);
        marks.push(more);
    }
    marks
}

pub fn marks(content: &Evaluation, findings: &[Finding], approval: Option<&Approval>) -> Vec<String> {
    let assumed = content.rows.iter().zip(1..).filter(|(row, _)| row.hours.basis == Some(Basis::Assumption));
    let assumed = assumed.map(|(_, number)| format!("Row {number} · Hours: assumption"));
    let left_out = findings.iter().filter(|finding| finding.severity == Severity::LeftOut);
    let left_out: HashMap<_, _> = left_out.map(|finding| (&finding.address.part, finding)).collect();
    let left_out = content.located_parts().filter_map(|located| {
        let finding = left_out.get(&located.part)?;
        Some(located.without_values().label_of(if finding.leaves_out_its_part() { "" } else { &finding.address.key }))
    });
    let approval = [
        approval.is_some_and(Approval::is_self_approved).then(|| "Self-approved".into()),
        approval.is_some_and(Approval::is_after_the_start).then(|| "Approved after the start".into()),
        approval.is_some_and(Approval::is_start_unconfirmed).then(|| "Start not confirmed".into()),
    ];
    approval.into_iter().flatten().chain(assumed).chain(left_out.map(|label| format!("{label}: left out"))).collect()
}
