//! A provider's export, read into the bills that are kept.

use std::io::Cursor;

use rentgate::{
    domain::spend::{Revision, Statement},
    import::usage::{Options, Sender, read_export},
};
use rust_decimal::Decimal;

pub fn check(file: &[u8]) {
    let sender = Sender { provider: "Provider A".into(), adds: false };
    let Ok(export) = read_export("bill.csv", &mut Cursor::new(file), &sender, &Options::default()) else { return };
    for draft in export.drafts {
        for total in &draft.bill.totals {
            let lines = draft.lines.iter().filter(|line| line.currency == total.currency);
            let charged: Decimal = lines.flat_map(|line| &line.pieces).map(|piece| piece.sums.cost).sum();
            assert_eq!(charged, total.amount, "a bill is the sum of its charges");
        }
        for row in Revision::of(&Statement::default(), &draft).rows() {
            assert!(!row.contains("\\u0000"), "Postgres holds no NUL");
        }
        assert!(draft.lines.iter().all(|line| line.pieces.is_sorted_by_key(|piece| piece.day)));
    }
}
