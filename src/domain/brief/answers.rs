//! The eight answers of a reserved deal, each in a few words.

use super::Fact;
use crate::domain::{
    cost::words,
    evaluation::{Case, Evaluation, Question},
    text::one_line,
};

const ANSWER_LENGTH: usize = 120;

/// Empty for a deal that need not answer them.
pub(super) fn of(content: &Evaluation) -> Vec<Fact> {
    let asked = Question::ALL.iter().filter(|_| content.needs_checklist());
    asked.map(|&question| Fact::new(question.label(), in_short(content, question))).collect()
}

fn in_short(content: &Evaluation, question: Question) -> String {
    let answer = content.checklist.get(&question).cloned().unwrap_or_default();
    let cases = cases_in_words(content).filter(|_| question == Question::PredictableHours);
    let said = cases
        .or(answer.choice.map(|choice| choice.label().into()))
        .unwrap_or_else(|| one_line(&answer.answer, ANSWER_LENGTH));
    match said {
        _ if answer.unclear => "Unclear".into(),
        said if said.is_empty() => "Not answered".into(),
        said => said,
    }
}

/// The answer to the second question, over the rows that need the checklist: `1,200 low, 1,700 base, 2,400 high`.
pub fn cases_in_words(content: &Evaluation) -> Option<String> {
    let in_all = |&case: &Case| {
        let rows = content.rows.iter().filter(|row| row.needs_checklist());
        let each: Vec<_> = rows.map(|row| row.demand.get(case)).collect::<Option<_>>()?;
        let hours = each.into_iter().reduce(|sum, hours| sum.saturating_add(hours))?;
        Some(format!("{} {}", words::hours(hours), case.key()))
    };
    Some(Case::ALL.iter().map(in_all).collect::<Option<Vec<_>>>()?.join(", "))
}
