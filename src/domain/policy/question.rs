//! A question that the organisation adds to the gate.

use serde::{Deserialize, Serialize};

use super::{Condition, Policy};
use crate::domain::{
    calendar::format_date,
    evaluation::{Evaluation, Expected, OwnAnswer, Posed, PosedQuestion, QuestionKey},
    field::Part,
    gate::Finding,
};

#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
pub struct OwnQuestion {
    /// Answers are stored under it, so it outlasts a change of wording.
    pub key: QuestionKey,
    pub text: String,
    pub when: Condition,
    pub expects: Expected,
}

/// A question with its answer, both in words.
#[derive(Debug, Clone, PartialEq, Eq)]
pub struct Answered {
    pub question: String,
    pub answer: String,
}

impl OwnQuestion {
    /// `A deal in which data leaves must answer “Is an agreement signed?” with yes`.
    pub fn sentence(&self) -> String {
        format!("{} must answer “{}” {}", self.when.subject(), self.text, self.expects.manner())
    }

    pub fn part(&self) -> Part {
        Part::OwnAnswer(self.key.clone())
    }

    pub fn posed(&self) -> PosedQuestion {
        PosedQuestion { key: self.key.clone(), text: self.text.clone(), expects: self.expects }
    }

    /// `Yes. Signed by both (12 Jan 2027)`.
    fn in_words(&self, answer: &OwnAnswer) -> String {
        let choice = answer.choice.filter(|_| self.expects != Expected::Text).map(|choice| choice.label());
        let words: Vec<_> = choice.into_iter().chain([answer.answer.trim()]).filter(|it| !it.is_empty()).collect();
        match answer.dated {
            _ if words.is_empty() => "Not answered".into(),
            Some(day) => format!("{} ({})", words.join(". "), format_date(day)),
            None => format!("{} (not dated)", words.join(". ")),
        }
    }
}

impl Policy {
    pub fn posed(&self) -> Posed {
        self.questions.iter().map(OwnQuestion::posed).collect()
    }

    /// The questions that this content has answered, or that its findings say it must.
    pub fn questions_of<'a>(
        &'a self,
        content: &Evaluation,
        findings: &[Finding],
    ) -> impl Iterator<Item = &'a OwnQuestion> {
        self.questions.iter().filter(move |question| {
            let part = question.part();
            content.questions.contains_key(&question.key) || findings.iter().any(|it| it.address.part == part)
        })
    }

    pub fn answers_of(&self, content: &Evaluation, findings: &[Finding]) -> Vec<Answered> {
        let unanswered = OwnAnswer::default();
        let answered = |question: &OwnQuestion| Answered {
            question: question.text.clone(),
            answer: question.in_words(content.questions.get(&question.key).unwrap_or(&unanswered)),
        };
        self.questions_of(content, findings).map(answered).collect()
    }
}
