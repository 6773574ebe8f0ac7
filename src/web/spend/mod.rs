//! Bills, and what they say about approvals: for a period, for one record, and on Home.

mod bills;
mod chart;
pub mod export;
mod flags;
mod frame;
mod invoice;
mod last_term;
mod matches;
mod overview;
mod providers;
mod rental;
mod unapproved;
mod upload;
pub mod views;

pub use self::{
    flags::{flags_for_home, flags_for_portfolio},
    rental::{RentalSections, for_overview},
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
