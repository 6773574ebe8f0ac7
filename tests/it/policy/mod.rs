//! The organisation's policy: its document, its page, its budgets, its questions and its home currency.

mod budgets;
mod currency;
mod document;
mod limits;
mod page;
mod questions;
mod signatures;

use rentgate::domain::policy::{Condition, Needs, Rule};
use serde_json::{Value, json};
use uuid::Uuid;

use crate::{
    api::program::Program,
    support::{Draft, TestApp, training},
};

/// Puts a policy in force as a program would.
pub async fn set_policy(app: &TestApp, policy: Value) {
    Program::of(app, app.admin()).await.put("/policy", "*", &policy).await.is(200);
}

/// The one rule that two reviewers sign, for `TestApp::configure`.
pub fn two_reviewers(when: Condition) -> Vec<Rule> {
    vec![Rule { id: Uuid::nil(), name: "Second reviewer".into(), when, needs: Needs::Signatures(2) }]
}

pub fn above_dollars(amount: i64) -> Condition {
    Condition::Above(rentgate::domain::money::Money { amount: amount.into(), currency: "USD".parse().unwrap() })
}

/// A policy in euros, with the dollar at 0.92, and these members besides.
pub fn in_euros(more: Value) -> Value {
    let mut policy = json!({"currency": "EUR", "rates": [{"currency": "USD", "rate": "0.92", "from": "2027-01-01"}]});
    policy.as_object_mut().unwrap().extend(more.as_object().unwrap().clone());
    policy
}

/// As [`training`], from 1 to 14 February 2027, at this price.
pub fn costing(amount: u32, currency: &str) -> Draft {
    training().with("rows[0].quotes[0].amount", amount).with("rows[0].quotes[0].currency", currency)
}

/// A budget of that team, or of all.
pub fn for_2027(team: Option<&str>, amount: u32) -> Value {
    json!({"team": team, "from": "2027-01-01", "to": "2027-12-31", "amount": amount})
}
