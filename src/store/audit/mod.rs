//! What auditors read: the log and the records at one moment, and a check of the tables against the log.

mod batch;
mod exceptions;
mod period;
mod records;
mod selection;
mod snapshot;
mod verify;

pub use self::{
    exceptions::KindCount,
    period::PeriodRecord,
    selection::Selection,
    snapshot::{Snapshot, signing_keys},
    verify::{VerifiedDatabase, verify_database, verify_database_now},
};
pub(super) use self::{snapshot::ENTRY, verify::verify_accounts};
