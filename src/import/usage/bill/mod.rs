//! A bill in the FinOps Open Cost and Usage Specification: `classifier` says what each line is for, and `sums` adds
//! them up.

mod classifier;
mod commitments;
mod delivery;
mod focus;
mod google;
mod line;
mod native;
mod sums;
mod total;

pub use self::{
    delivery::{Export, Sender, read_export},
    focus::{BillReader, Focus},
    sums::{BillFigures, BillSums},
};
