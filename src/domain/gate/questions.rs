//! The rules for answers: to the checklist of a reserved deal, and to the organisation's own questions.

use super::FindingCollector;
use crate::domain::{
    evaluation::{Answer, Evaluation, Expected, OwnAnswer, Pick, PosedQuestion, Question},
    field::{Part, join},
    wording::Asked,
};

pub fn checklist(collector: &mut FindingCollector, evaluation: &Evaluation) {
    let unanswered = Answer::default();
    for &question in Question::ALL {
        collector.turn_to(Part::Answer(question), join("checklist", question.key()));
        answer(collector, question, evaluation.checklist.get(&question).unwrap_or(&unanswered));
    }
    for (&topic, note) in &evaluation.diligence {
        collector.turn_to(Part::Note(topic), join("diligence", topic.key()));
        collector.not_after_today("dated", note.dated);
    }
}

fn answer(collector: &mut FindingCollector, question: Question, answer: &Answer) {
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

pub fn own(collector: &mut FindingCollector, evaluation: &Evaluation, questions: &[PosedQuestion]) {
    let unanswered = OwnAnswer::default();
    for PosedQuestion { key, text, expects } in questions {
        let answer = evaluation.questions.get(key).unwrap_or(&unanswered);
        collector.turn_to(Part::OwnAnswer(key.clone()), join("questions", key.as_str()));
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
