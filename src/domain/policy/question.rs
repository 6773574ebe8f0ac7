//! A question that the organisation adds to the gate.

use serde::{Deserialize, Serialize};

use super::Condition;
use crate::domain::{choice::choices, question_key::QuestionKey};

#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
pub struct OwnQuestion {
    /// Answers are stored under it, so it outlasts a change of wording.
    pub key: QuestionKey,
    pub text: String,
    pub when: Condition,
    pub expects: Expected,
}

choices! {
    /// What passes as an answer.
    Expected {
        YesOrNo = "yes_or_no", "Yes or no";
        Yes = "yes", "Yes or no, and only a yes passes";
        No = "no", "Yes or no, and only a no passes";
        Text = "text", "A text";
    }
}

impl OwnQuestion {
    /// `A deal in which data leaves must answer “Is an agreement signed?” with yes`.
    pub fn sentence(&self) -> String {
        format!("{} must answer “{}” {}", self.when.subject(), self.text, self.expects.manner())
    }
}

impl Expected {
    /// `with yes`, `in words`.
    pub fn manner(self) -> &'static str {
        match self {
            Self::YesOrNo => "with yes or no",
            Self::Yes => "with yes",
            Self::No => "with no",
            Self::Text => "in words",
        }
    }
}
