//! The rules for the checklist of a reserved deal.

use time::Date;

use super::{Finding, FindingCollector};
use crate::domain::{
    evaluation::{Answer, Evaluation, Pick, Question},
    field::{Part, join},
    wording::Asked,
};

pub fn check(findings: &mut Vec<Finding>, evaluation: &Evaluation, today: Date) {
    let unanswered = Answer::default();
    for &question in Question::ALL {
        let mut collector =
            FindingCollector::new(findings, Part::Answer(question), join("checklist", question.key()), today);
        answer(&mut collector, question, evaluation.checklist.get(&question).unwrap_or(&unanswered));
    }
    for (&topic, note) in &evaluation.diligence {
        FindingCollector::new(findings, Part::Note(topic), join("diligence", topic.key()), today)
            .not_after_today("dated", note.dated);
    }
}

fn answer(collector: &mut FindingCollector<'_>, question: Question, answer: &Answer) {
    if answer.unclear {
        let way_forward = "Benchmark on demand first, and shape the reservation from what is measured";
        return collector.invalid("unclear", format!("“{question}” is unclear. {way_forward}"));
    }
    let (text, choice) = (&answer.answer, answer.choice);
    match question {
        Question::OutageImpact => {
            collector.text("answer", text, Asked::Forecast, "Say what an outage would do to the business")
        }
        // The rows' low, base and high case answer it.
        Question::PredictableHours => {}
        Question::Fabric => collector.require("choice", choice, "Say whether the work needs one cluster"),
        Question::CostToMove => {
            collector.text("answer", text, Asked::Forecast, "Say what changing provider would cost")
        }
        Question::FiniteRun => collector.require("choice", choice, "Say whether the work ends on a known date"),
        Question::Operations => collector.require("choice", choice, "Say who would run the machines"),
        Question::Priority => collector.require("choice", choice, "Choose what you would give up last"),
        Question::DepositTerms => {
            collector.text("answer", text, Asked::Forecast, "Say what you require before any deposit")
        }
    }
    if choice == Some(Pick::Yes) {
        collector
            .warn("choice", "The work ends on a known date, so a scheduled block may do in place of a reservation");
    }
    collector.require("dated", answer.dated, &format!("Date the answer on “{question}”"));
    collector.not_after_today("dated", answer.dated);
}
