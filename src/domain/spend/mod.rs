//! Real spend, held against approvals. `docs/spend.md` has the rules.
//!
//! The `ledger` knows the bills and matches, and a record's `coverage` which approval held on which day. `attribution`
//! says whose one day of one `line` is, and the `scope` how much of a record's spend is covered. The `report`, a
//! rental's `progress` and the `exceptions` sum that up.

mod attribution;
mod bill;
mod billed;
mod coverage;
mod exceptions;
mod flag;
mod gaps;
mod ledger;
mod line;
mod progress;
mod record_spend;
mod report;
mod scope;
mod unapproved;

pub use self::{
    attribution::{Attribution, Judgement},
    bill::{Draft, Invoice, Outcome},
    billed::Billed,
    coverage::{History, Reason},
    exceptions::{ExceptionFinder, SpendException},
    flag::{Flag, FlagKind},
    gaps::{Gap, Gaps},
    ledger::{Entered, Ledger},
    line::{Charge, Line, RECORD_TAG, Source, Sums, Thing, record_tag, spread, tag_spelling},
    progress::{Basis, Month, Pace, Progress},
    record_spend::RecordSpend,
    report::{Group, Report, Total},
    scope::{
        Ceiling, DayKey, Equivalents, EquivalentsHistory, Judged, Obstacle, ProviderNames, RowScope, Scope, Share,
        SpendKind, Spending, Usage, Wish, excesses,
    },
    unapproved::{Costs, Reach, Unapproved},
};
pub use super::event::{Bill, BillOrigin, Match, Selector, Span};
