//! The rules for the organisation's own questions.

use time::Date;

use super::{Finding, FindingCollector};
use crate::domain::{
    evaluation::{Evaluation, Expected, OwnAnswer, PosedQuestion},
    field::{Part, join},
    wording::Asked,
};

pub fn check(findings: &mut Vec<Finding>, evaluation: &Evaluation, questions: &[PosedQuestion], today: Date) {
    let unanswered = OwnAnswer::default();
    for PosedQuestion { key, text, expects } in questions {
        let answer = evaluation.questions.get(key).unwrap_or(&unanswered);
        let path = join("questions", key.as_str());
        let mut collector = FindingCollector::new(findings, Part::OwnAnswer(key.clone()), path, today);
        let request = format!("Answer “{text}”");
        if *expects == Expected::Text {
            collector.text("answer", &answer.answer, Asked::Forecast, &request);
        } else {
            collector.require("choice", answer.choice, &request);
        }
        if let Some(required) = expects.required()
            && answer.choice.is_some_and(|choice| choice != required)
        {
            collector.invalid("choice", format!("It cannot be approved until “{text}” is a {}", required.key()));
        }
        collector.require("dated", answer.dated, &format!("Date the answer to “{text}”"));
        collector.not_after_today("dated", answer.dated);
    }
}
