//! What the bills in force charge to one record.

use std::collections::{BTreeMap, BTreeSet};

use time::Date;
use uuid::Uuid;

use super::{Attribution, Bill, Gap, Gaps, Ledger, Line, Span, Spending, Sums};
use crate::domain::{
    money::Currency,
    record::{Number, Record},
    rental::Known,
};

#[derive(Debug, Clone, Default)]
pub struct Billed {
    pub(super) by_day: BTreeMap<(Currency, Date), Sums>,
    pub(super) bills: BTreeSet<Uuid>,
    pub spending: Spending,
}

impl Billed {
    /// Adds each day of a line to the record that has it, if that is among `records`.
    pub fn share_out(records: &mut BTreeMap<Number, Self>, bill: &Bill, line: &Line, attribution: &Attribution) {
        let judge = attribution.judge(&line.source);
        for charge in &line.charges {
            let judgement = judge(charge.day);
            let Some(billed) = judgement.record.and_then(|record| records.get_mut(&record.number)) else { continue };
            *billed.by_day.entry((line.currency, charge.day)).or_default() += charge.sums();
            billed.bills.insert(bill.id);
            *billed.spending.entry(line.day_key(charge)).or_default() += charge.sums();
        }
    }

    /// The days that the rental has run, up to `until`, for which no bill has come.
    pub fn gaps(&self, record: &Record, ledger: &Ledger, until: Date) -> Vec<Gap> {
        Gaps::of_rental(record, &self.bills, ledger, Span { last: until, ..Span::ALL }, Known::LATEST)
    }
}
