//! The money that a version commits. Every figure here is made up.

mod approvals;
mod cautions;
mod formulas;
mod one_price;
mod renewals;
mod working;

use rentgate::domain::amount::Amount;
use serde_json::{Value, json};

use crate::support::Draft;

/// A chosen, dated quote in dollars, with these terms.
fn quote(terms: Value) -> Value {
    let mut quote = json!({"provider": "Alder", "currency": "USD", "quoted_on": "2027-01-08", "chosen": true});
    quote.as_object_mut().unwrap().extend(terms.as_object().unwrap().clone());
    quote
}

fn quoted(draft: Draft, terms: Value) -> Draft {
    draft.with("rows[0].quotes", [quote(terms)])
}

fn amount(draft: &Draft) -> Amount {
    Amount::of(&draft.identified())
}
