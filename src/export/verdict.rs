//! The verdict and the amount as JSON, for `rentgate check`, the API and webhooks alike.

use rust_decimal::Decimal;
use serde::Serialize;
use utoipa::ToSchema;

use crate::domain::{
    amount::Amount,
    cost::FieldProblem,
    evaluation::Evaluation,
    gate::{self, Severity},
    money::Money,
};

/// What the gate says of a draft.
#[derive(Serialize, ToSchema)]
pub struct Verdict {
    /// Whether no finding is `blank` or `invalid`.
    ready: bool,
    findings: Vec<Finding>,
    /// One sum for each currency over the chosen quotes, in the order of the currency codes.
    amounts: Vec<CurrencySum>,
    /// The positions of the rows that have no price. If there are any, it costs more than the sums.
    unpriced_rows: Vec<usize>,
    cautions: Vec<Caution>,
}

impl Verdict {
    pub fn of(evaluation: &Evaluation, verdict: &gate::Verdict, amount: &Amount, cautions: &[FieldProblem]) -> Self {
        Self {
            ready: verdict.is_ready(),
            findings: Finding::all(verdict.findings()),
            amounts: CurrencySum::all(&amount.sums()),
            unpriced_rows: amount.unpriced_rows(),
            cautions: Caution::all(evaluation, cautions),
        }
    }
}

/// What the gate says about one field.
#[derive(Serialize, ToSchema)]
pub struct Finding {
    severity: Severity,
    /// Such as `rows[0].exit.checked_by`.
    path: String,
    /// What to write, for people.
    message: String,
}

impl Finding {
    pub fn all(findings: &[gate::Finding]) -> Vec<Self> {
        let findings = findings.iter().cloned();
        findings.map(|found| Self { severity: found.severity, path: found.path, message: found.message }).collect()
    }
}

/// What the chosen quotes come to in one currency.
#[derive(Serialize, ToSchema)]
pub struct CurrencySum {
    currency: String,
    amount: Decimal,
}

impl CurrencySum {
    pub fn all(sums: &[Money]) -> Vec<Self> {
        sums.iter().map(|sum| Self { currency: sum.currency.to_string(), amount: sum.amount }).collect()
    }
}

/// Something that looks wrong about the money. It blocks nothing, and needs no acknowledgement.
#[derive(Serialize, ToSchema)]
pub struct Caution {
    path: String,
    message: String,
}

impl Caution {
    pub fn all(evaluation: &Evaluation, cautions: &[FieldProblem]) -> Vec<Self> {
        let path = |caution: &FieldProblem| evaluation.path_of(&caution.address).unwrap_or_default();
        cautions.iter().map(|caution| Self { path: path(caution), message: caution.message.clone() }).collect()
    }
}
