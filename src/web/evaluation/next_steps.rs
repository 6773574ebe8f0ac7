//! The gate's findings as a short list of things to do, for the overview and for the panel beside a form.

use crate::domain::{
    evaluation::Evaluation,
    field::{FieldRef, Part, Section},
    gate::{Finding, Severity, Verdict},
};

/// More than this would bury the button below them.
pub const MAX_STEPS: usize = 12;

pub struct NextStep {
    pub address: FieldRef,
    pub words: String,
    /// One empty field of a part that is otherwise begun.
    pub is_one_blank: bool,
    /// It asks only that a written answer is dated again.
    pub is_confirmation: bool,
}

/// What blocks. A part that nobody has begun is one step, and not a list of all its blanks.
pub fn next_steps(content: &Evaluation, verdict: &Verdict) -> Vec<NextStep> {
    let mut steps: Vec<NextStep> = Vec::new();
    for finding in verdict.blockers() {
        let part = &finding.address.part;
        let is_untouched = || content.part(part).is_some_and(|values| values.is_empty());
        // A step that stands for several findings has words of its own.
        let summed_up = match part {
            Part::OwnAnswer(_) if is_untouched() && is_undated(finding) => continue,
            Part::Answer(_) if is_untouched() => Some((Part::About.at("checklist"), "Answer the checklist".into())),
            Part::Answer(_) if is_undated(finding) => {
                Some((Part::About.at("checklist"), "Read the checklist again, and date it".into()))
            }
            Part::Section(_, Section::Demand) if finding.severity == Severity::Blank => {
                Some((part.at("low"), "Give a low and a high case beside the hours".into()))
            }
            Part::Section(_, section) if *section != Section::Supply && is_untouched() => {
                Some((finding.address.clone(), format!("Write the {}", section.label().to_lowercase())))
            }
            Part::Section(row, _) if is_undated(finding) => {
                Some((Part::Row(row.clone()).at(""), "Confirm that the answers are true today".into()))
            }
            _ => None,
        };
        let is_one_blank = finding.severity == Severity::Blank && summed_up.is_none();
        let (address, words) = summed_up.unwrap_or_else(|| (finding.address.clone(), finding.message.clone()));
        let words = placed(content, part, &words);
        if steps.iter().all(|step| step.words != words) {
            let is_confirmation = awaits_confirmation(content, verdict, finding);
            steps.push(NextStep { address, words, is_one_blank, is_confirmation });
        }
        if steps.len() == MAX_STEPS {
            break;
        }
    }
    steps
}

pub fn warnings(content: &Evaluation, verdict: &Verdict) -> Vec<NextStep> {
    let step = |Finding { address, message, .. }: &Finding| NextStep {
        address: address.clone(),
        words: placed(content, &address.part, message),
        is_one_blank: false,
        is_confirmation: false,
    };
    verdict.warnings().take(MAX_STEPS).map(step).collect()
}

/// Names the row, if there are several.
fn placed(content: &Evaluation, part: &Part, words: &str) -> String {
    match content.rows.iter().position(|row| part.row() == Some(&row.id)) {
        Some(position) if content.rows.len() > 1 => format!("Row {}: {words}", position + 1),
        _ => words.into(),
    }
}

/// An answer that lacks only its date, as every part of a copy or a renewal is until someone has read it again.
pub fn awaits_confirmation(content: &Evaluation, verdict: &Verdict, finding: &Finding) -> bool {
    let part = &finding.address.part;
    is_undated(finding)
        && content.is_begun(part)
        && verdict.about(part).all(|other| other.severity != Severity::Blank || is_undated(other))
}

fn is_undated(finding: &Finding) -> bool {
    finding.severity == Severity::Blank && finding.address.is_dated()
}
