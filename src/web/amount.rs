//! A record's amount, with its working one click away.

use std::borrow::Cow;

use askama::{Template, filters::HtmlSafe};

use crate::domain::{
    amount::Amount,
    record::{Approval, Record},
};

#[derive(Template)]
#[template(path = "amount.html")]
pub struct AmountView<'a> {
    amount: Cow<'a, Amount>,
    /// The amount in force, beside that of an amendment.
    before: Option<Cow<'a, Amount>>,
    is_worked_out_later: bool,
}

impl HtmlSafe for AmountView<'_> {}

impl<'a> AmountView<'a> {
    pub fn of(record: &'a Record) -> Self {
        let before = record.state.is_amendment().then(|| record.approved_amount()).flatten();
        let is_worked_out_later = record.current_approval().is_some_and(Approval::amount_is_worked_out_later);
        Self { amount: record.amount(), before, is_worked_out_later }
    }

    /// Of an amendment that is not saved yet.
    pub fn proposed(record: &'a Record, amount: Amount) -> Self {
        let before = record.approved_amount();
        Self { amount: Cow::Owned(amount), before, is_worked_out_later: false }
    }

    /// `Row 2: `, or nothing on a record with one row.
    fn row_prefix(&self, number: &usize) -> String {
        if self.amount.rows.len() > 1 { format!("Row {number}: ") } else { String::new() }
    }
}
