//! Made-up evaluations that pass the gate on the first day of the test clock.

use std::sync::LazyLock;

use rentgate::domain::evaluation::Evaluation;
use serde::Serialize;
use serde_json::{Value, json};

pub static GATE_CASES: LazyLock<Value> =
    LazyLock::new(|| serde_json::from_str(include_str!("../../cases/gate.json")).unwrap());

#[derive(Debug, Clone)]
pub struct Draft(pub Value);

/// "Support model": eight GPUs on demand from 1 to 14 February 2027, with a chosen quote valid until 31 January.
pub fn training() -> Draft {
    Draft::base("training")
}

/// Two GPUs on demand for March 2027, on assumed hours and with no quote.
pub fn inference() -> Draft {
    Draft::base("inference")
}

/// As [`training`], reserved, with its checklist answered.
pub fn reserved() -> Draft {
    Draft::base("reserved")
}

impl Draft {
    pub fn base(name: &str) -> Self {
        Self(GATE_CASES["bases"][name].clone())
    }

    /// Sets the value at a path such as `rows[0].exit.checked_by`.
    pub fn with(mut self, path: &str, value: impl Serialize) -> Self {
        let steps = path.split(['.', '[', ']']).filter(|step| !step.is_empty());
        *steps.fold(&mut self.0, |place, step| match step.parse::<usize>() {
            Ok(position) => &mut place[position],
            Err(_) => &mut place[step],
        }) = json!(value);
        self
    }

    pub fn without(self, path: &str) -> Self {
        self.with(path, Value::Null)
    }

    pub fn evaluation(&self) -> Evaluation {
        Evaluation::from_json(&self.0).unwrap()
    }

    /// With the ids that a first save gives its parts.
    pub fn identified(&self) -> Evaluation {
        let mut evaluation = self.evaluation();
        evaluation.identify(1);
        evaluation
    }
}
