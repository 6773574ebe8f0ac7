//! The other side of asks: a lead asks and waits, takes or dismisses a request, and an admin sets the terms.

mod admin;
mod form;
mod home;
mod noes;
mod offers;
mod steps;
mod waiting;

pub use self::{
    home::asks_for_home,
    noes::{NoesOnRental, noes_for_home},
    waiting::{AskSomeone, Waiting},
};
use super::Routes;

pub fn routes() -> Routes {
    admin::routes().merge(form::routes()).merge(steps::routes())
}
