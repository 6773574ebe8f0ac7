//! What a page offers. An answer to one of the four items is written only if a person ticks the offer.

use serde_json::{Value, json};
use time::Date;

use super::Layout;
use crate::{
    domain::{
        evaluation::{Basis, Evaluation, Id, Row},
        field::{Part, PartValues, Section},
    },
    web::Form,
};

/// The tick that takes the usual way out for a row.
pub fn usual_exit_input(row: &Id) -> String {
    format!("_usual.{row}")
}

pub fn take_ticked(form: &Form, layout: &Layout, typed: &mut Evaluation) {
    for (row, shown) in typed.rows.iter_mut().zip(&layout.content.rows) {
        if form.has(&usual_exit_input(&row.id)) && layout.asks_about(&Part::Section(row.id.clone(), Section::Exit)) {
            row.take_usual_exit();
        }
        // The tick says that it counts as one.
        if row.hours.around_the_clock && !shown.hours.around_the_clock {
            row.hours.basis.get_or_insert(Basis::Assumption);
        }
    }
}

/// What the inputs of a new quote hold at first, by their keys. The first quote is likely from the row's own provider,
/// and a later one in the same currency.
pub fn for_a_new_quote(content: &Evaluation, values: &PartValues, today: Date) -> Value {
    let (Part::Quote(row, id), true) = (&values.part, values.is_empty()) else { return Value::Null };
    let Some(Row { supply, quotes, .. }) = content.row(row) else { return Value::Null };
    let is_first = quotes.first().is_some_and(|first| first.id == *id);
    json!({
        "provider": is_first.then_some(&supply.provider),
        "model": supply.model,
        "currency": quotes.iter().rev().find_map(|quote| quote.currency),
        "quoted_on": today,
    })
}
