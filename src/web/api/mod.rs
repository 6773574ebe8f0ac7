//! The JSON API. Its answers are a lasting promise, so they have types of their own, apart from what is stored.

mod asks;
mod bills;
mod comments;
mod comparison;
mod copies;
mod description;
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

pub use self::{policy::PolicyDocument, problem::problem};
use super::Routes;

pub fn routes() -> Routes {
    let endpoints = description::endpoints().into_iter().flat_map(|(_, endpoints)| endpoints);
    endpoints.fold(description::routes(), |routes, endpoint| routes.merge(endpoint.route))
}
