//! A policy as settings, events and approvals store it. Up to 0.2.0 a second reviewer was a setting, not a rule.

use std::collections::BTreeMap;

use rust_decimal::Decimal;
use serde::Deserialize;
use uuid::Uuid;

use super::{Condition, Needs, OwnQuestion, Policy, Rule};
use crate::domain::{
    budget::Budget,
    home_currency::HomeCurrency,
    money::{Currency, Money},
};

#[derive(Default, Deserialize)]
#[serde(default)]
pub(super) struct StoredPolicy {
    second_for_commitments: bool,
    second_above: BTreeMap<Currency, Decimal>,
    rules: Vec<Rule>,
    home: Option<HomeCurrency>,
    questions: Vec<OwnQuestion>,
    budgets: Vec<Budget>,
}

impl From<StoredPolicy> for Policy {
    fn from(stored: StoredPolicy) -> Self {
        let StoredPolicy { second_for_commitments, second_above, rules, home, questions, budgets } = stored;
        let commitments = second_for_commitments.then_some(Condition::Commitment);
        let limits = second_above.into_iter().map(|(currency, amount)| Condition::Above(Money { amount, currency }));
        // The ids are counted, so that the same settings give the same rules each time that they are read.
        let seconds = commitments.into_iter().chain(limits).zip(1..).map(|(when, id)| Rule {
            id: Uuid::from_u128(id),
            name: "Second reviewer".into(),
            when,
            needs: Needs::Signatures(2),
        });
        Self { rules: seconds.chain(rules).collect(), home, questions, budgets }
    }
}
