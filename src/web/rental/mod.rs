//! An approved rental: its tab, its duties, and the steps that a lead takes with it.

pub mod actuals;
mod context;
mod duty;
mod extend;
mod list;
mod moving;
mod signed;
mod steps;
mod tab;

pub use self::{
    context::DutyContext,
    duty::{Confirmation, duty_page, read_confirmation},
    signed::SignedNotice,
    tab::duties_for_record,
};
use super::Routes;
use crate::domain::{record::Record, rental::Duty};

pub fn routes() -> Routes {
    let all = [
        actuals::routes,
        duty::routes,
        extend::routes,
        list::routes,
        moving::routes,
        signed::routes,
        steps::routes,
        tab::routes,
    ];
    all.into_iter().fold(Routes::default(), |routes, more| routes.merge(more()))
}

/// The row of a duty, for a heading. A rental with one row has no need of its number.
fn row_name(record: &Record, duty: &Duty) -> String {
    if record.content.rows.len() > 1 { format!("row {}", duty.row_number()) } else { "the rental".into() }
}
