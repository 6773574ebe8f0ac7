//! The form of an own question.

use askama::Template;

use super::{
    condition::{self, ConditionKind},
    entry::{Editing, Entry},
};
use crate::{
    domain::{
        evaluation::{Expected, QuestionKey},
        field::Kind,
        policy::{OwnQuestion, Policy},
        validation::ValidationErrors,
    },
    web::{Form, Html, Result, input::currencies},
};

#[derive(Template)]
#[template(path = "policy/question.html")]
struct QuestionInputs<'a> {
    form: &'a Form,
    editing: &'a Editing,
}

impl Entry for OwnQuestion {
    const NOUN: &'static str = "question";
    const ROUTE: &'static str = "/admin/policy/questions/{id}";
    const REMOVAL_ROUTE: &'static str = "/admin/policy/questions/{id}/remove";
    const HAS_CONDITION: bool = true;

    fn id(&self) -> String {
        self.key.to_string()
    }

    fn all_in(policy: &Policy) -> Vec<Self> {
        policy.questions.clone()
    }

    fn replace_all_in(policy: &mut Policy, questions: Vec<Self>) -> Result<(), ValidationErrors> {
        policy.questions = questions;
        Ok(())
    }

    fn fill(&self, form: &mut Form) {
        form.add("text", &self.text);
        form.add("expects", self.expects.key());
        condition::fill(form, self.when);
    }

    fn read(form: &mut Form, editing: &Editing) -> Option<Self> {
        let text: Option<String> = form.require("text", Kind::Line, "Write the question");
        let key = if editing.exists { editing.id.parse().ok() } else { read_key(form) };
        let expects = form.require("expects", Kind::Choice(Expected::OPTIONS), "Say what kind of answer it takes");
        let when = condition::read(form);
        Some(Self { key: key?, text: text?.trim().into(), when: when?, expects: expects? })
    }

    fn inputs(form: &Form, editing: &Editing) -> Result<Html> {
        Ok(Html::of(&QuestionInputs { form, editing })?)
    }
}

/// `Data residency` is taken as `data_residency`.
fn read_key(form: &mut Form) -> Option<QuestionKey> {
    let typed: String = form.require("key", Kind::Line, "Give the question a short name")?;
    let key = typed.to_lowercase().split_whitespace().collect::<Vec<_>>().join("_").parse();
    key.map_err(|message: String| form.add_error("key", message)).ok()
}
