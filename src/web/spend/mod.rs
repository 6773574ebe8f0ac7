//! Bills, and what they say about approvals: for a period beside the budget, and for one record.

mod bills;
mod chart;
mod frame;
mod invoice;
mod last_term;
mod matches;
mod months;
mod notices;
mod overview;
mod providers;
mod rental;
mod unapproved;
mod upload;
pub mod views;

pub use self::{
    last_term::last_term,
    notices::{FlagNotice, already_spent, flags_for_portfolio},
    overview::as_csv,
    rental::RentalSections,
};
use super::Routes;

pub fn routes() -> Routes {
    let all = [
        bills::routes,
        invoice::routes,
        matches::routes,
        overview::routes,
        providers::routes,
        unapproved::routes,
        upload::routes,
    ];
    all.into_iter().fold(Routes::default(), |routes, more| routes.merge(more()))
}
