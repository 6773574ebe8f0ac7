//! The JSON API. Its answers are a lasting promise, so they have types of their own, apart from what is stored.

mod agenda;
mod asks;
mod bills;
mod comments;
mod comparison;
mod copies;
mod duties;
mod evaluations;
mod evidence;
mod history;
mod matches;
mod openapi;
mod permit;
mod policy;
mod problem;
mod record;
mod rental;
mod request;
mod review;
mod spend;

use self::openapi::Endpoint;
pub use self::{policy::PolicyDocument, problem::problem};
use super::Routes;

/// Every endpoint under its heading, in the order that the reference shows them.
fn endpoints() -> Vec<(&'static str, Vec<Endpoint>)> {
    vec![
        ("Evaluations", evaluations::endpoints().into_iter().chain(copies::endpoints()).collect()),
        ("Review", review::endpoints()),
        ("Provisioning", permit::endpoints()),
        ("Cost", comparison::endpoints()),
        ("Comments", comments::endpoints()),
        ("Asks", asks::endpoints()),
        ("Rentals", rental::endpoints()),
        ("Duties", agenda::endpoints().into_iter().chain(duties::endpoints()).collect()),
        ("Evidence", evidence::endpoints()),
        ("Spend", [bills::endpoints(), matches::endpoints(), spend::endpoints()].into_iter().flatten().collect()),
        ("Policy", policy::endpoints()),
        ("History", history::endpoints()),
        ("This description", openapi::endpoints()),
    ]
}

pub fn routes() -> Routes {
    let endpoints = endpoints().into_iter().flat_map(|(_, endpoints)| endpoints);
    endpoints.fold(openapi::routes(), |routes, endpoint| routes.merge(endpoint.route))
}
