//! The gate: one pure function that says what must still be written before anyone may record "rent".

mod finding;
mod hours;
mod questions;
mod quote;
mod row;

use std::collections::BTreeMap;

use time::Date;

use self::finding::FindingCollector;
pub use self::{
    finding::{Finding, Severity},
    quote::is_settled,
};
use super::{
    evaluation::{Evaluation, Id, PosedQuestion, Question},
    field::Part,
    home_currency::HomeCurrency,
    wording::is_written,
};

/// Raised whenever a rule changes. A decision stores it, so that later rules never rewrite history.
pub const RULES_VERSION: u32 = 3;

/// What the gate must know beyond the content: what has happened to the record, and what the policy asks of it.
#[derive(Debug, Clone, Default)]
pub struct Background<'a> {
    /// The version in force, if the content is an amendment of it.
    pub approved: Option<&'a Evaluation>,
    /// The day on which each stopped row was stopped.
    pub stops: BTreeMap<Id, Date>,
    /// For each row whose data copy has had a no, or lacks a yes that is required: the sentence that says so.
    pub objections: BTreeMap<Id, String>,
    /// The same for a no on another record that does not block.
    pub doubts: BTreeMap<Id, String>,
    /// The organisation's own questions that apply to it.
    pub questions: Vec<PosedQuestion>,
    /// Why it counts as over budget, if it does.
    pub over_budget: Option<String>,
    /// The organisation's exchange rates.
    pub home: Option<&'a HomeCurrency>,
}

/// Judges an evaluation on a given day. An amendment passes the version that is approved now.
pub fn check(evaluation: &Evaluation, today: Date, approved: Option<&Evaluation>) -> Verdict {
    check_with(evaluation, today, &Background { approved, ..Background::default() })
}

/// As [`check`], for a stored record.
pub fn check_with(evaluation: &Evaluation, today: Date, background: &Background<'_>) -> Verdict {
    let mut collector = FindingCollector::new(today);
    collector.title("title", &evaluation.title, "Give the rental a title");
    collector.not_after_today("signed_on", evaluation.signed_on);
    if let Some(reason) = &background.over_budget {
        collector.warn("team", format!("This counts as over budget, because {reason}"));
    }
    if evaluation.rows.is_empty() {
        collector.blank("rows", "Add a row for the work that needs GPUs");
    }
    let mut in_force = background.approved.into_iter().flat_map(|approved| &approved.rows);
    if in_force.any(|row| row.has_begun(today) && evaluation.row(&row.id).is_none()) {
        let message = "A row that has begun is stopped, never removed. Discard this amendment to get it back";
        collector.invalid("rows", message);
    }

    let are_hours_unclear = evaluation.checklist.get(&Question::PredictableHours).is_some_and(|answer| answer.unclear);
    for (position, row) in evaluation.rows.iter().enumerate() {
        let needs_cases = row.needs_checklist() && !are_hours_unclear;
        row::check(&mut collector, position, row, background, needs_cases);
        quote::check(&mut collector, position, row, background, evaluation.signed_on);
    }

    for (position, claim) in evaluation.claims.iter().enumerate() {
        collector.turn_to(Part::Claim(claim.id.clone()), format!("claims[{position}]"));
        collector.not_after_today("dated", claim.dated);
        if is_written(&claim.text) && (claim.dated.is_none() || !is_written(&claim.source)) {
            collector.left_out("", "This claim is left out until it has a source and a date");
        }
    }

    if evaluation.needs_checklist() {
        questions::checklist(&mut collector, evaluation);
    }
    questions::own(&mut collector, evaluation, &background.questions);
    Verdict { findings: collector.findings, today }
}

#[derive(Debug, Clone)]
pub struct Verdict {
    findings: Vec<Finding>,
    today: Date,
}

impl Verdict {
    /// The findings that a decision stored, to be shown as they were.
    pub(super) fn recorded(on: Date, findings: &[Finding]) -> Self {
        Self { findings: findings.to_vec(), today: on }
    }

    pub fn findings(&self) -> &[Finding] {
        &self.findings
    }

    pub fn is_ready(&self) -> bool {
        self.blockers().next().is_none()
    }

    pub fn blockers(&self) -> impl Iterator<Item = &Finding> {
        self.findings.iter().filter(|finding| finding.severity.blocks())
    }

    pub fn warnings(&self) -> impl Iterator<Item = &Finding> {
        self.findings.iter().filter(|finding| finding.severity == Severity::Warning)
    }

    pub fn about<'a>(&'a self, part: &'a Part) -> impl Iterator<Item = &'a Finding> {
        self.findings.iter().filter(move |finding| finding.address.part == *part)
    }

    /// The only way to a [`Clearance`]. Otherwise: what blocks, or else the warnings not acknowledged.
    pub fn clear(self, acknowledged: &[String]) -> Result<Clearance, Vec<Finding>> {
        let in_the_way: Vec<_> = if self.is_ready() {
            self.warnings().filter(|warning| !acknowledged.contains(&warning.path)).cloned().collect()
        } else {
            self.blockers().cloned().collect()
        };
        if in_the_way.is_empty() { Ok(Clearance(self)) } else { Err(in_the_way) }
    }
}

/// Proof that the gate passed and every warning was acknowledged. An approval cannot be made without one.
#[derive(Debug)]
pub struct Clearance(Verdict);

impl Clearance {
    pub fn into_parts(self) -> (Date, Vec<Finding>) {
        (self.0.today, self.0.findings)
    }
}

#[cfg(test)]
mod tests;
