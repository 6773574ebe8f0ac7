//! Real spend, held against approvals. `docs/spend.md` has the rules.
//!
//! The `ledger` knows the bills and matches, a `statement` their lines, and a record's `coverage` which approval held
//! on which day. `attribution` says whose one day of one `line` is, and the `scope` how much of a record's spend is
//! covered. The `report`, a rental's `progress` and the `exceptions` sum that up.

mod attribution;
mod bill;
mod billed;
mod claims;
mod commitment;
mod coverage;
mod exceptions;
mod flag;
mod gaps;
mod invoice;
mod ledger;
mod line;
mod matches;
mod progress;
mod record_spend;
mod report;
mod scope;
mod statement;
mod unapproved;

pub use self::{
    attribution::{Attribution, Judgement},
    bill::{Draft, DraftLine, Handling, Outcome},
    billed::{Billed, Origins},
    coverage::{History, Reason},
    exceptions::{ExceptionFinder, SpendException},
    flag::{Flag, FlagKind},
    gaps::{Gap, Gaps},
    invoice::{Invoice, InvoiceDraft},
    ledger::{Entered, Ledger, LogPlace},
    line::{BillLine, Charge, RECORD_TAG, Source, SpendKind, Sums, Thing, record_tag, spread, tag_spelling},
    matches::Matches,
    progress::{Basis, Month, Pace, Progress},
    record_spend::RecordSpend,
    report::{Group, Report, Total},
    scope::{Ceiling, DayKey, Equivalents, EquivalentsHistory, Judged, RowScope, Scope, Spending, Usage, excesses},
    statement::{Arrival, BillRow, DaySum, Hours, Piece, Revision, Statement, Stretch, Summed},
    unapproved::{MatchEffect, Unapproved},
};
pub use super::event::{Bill, BillOrigin, Match, Selector, Span};
