//! The other side of asks: a lead asks and waits, takes or dismisses a request, and an admin sets the terms.

mod admin;
mod form;
mod offers;
mod steps;
mod waiting;

pub use self::waiting::{AskSomeone, NOT_DELIVERED, NoesOnRental, Waiting, waiting_tag};
use super::Routes;

pub fn routes() -> Routes {
    admin::routes().merge(form::routes()).merge(steps::routes())
}
