//! The pages on which a record is written, read and decided.

mod answers;
mod decide;
mod edit;
mod history;
mod memo;
mod next_steps;
mod overview;
mod row_page;
mod row_questions;
mod send_back;
mod steps;

pub use self::answers::Answers;
use super::Routes;

pub fn routes() -> Routes {
    let all = [
        answers::routes,
        decide::routes,
        edit::routes,
        history::routes,
        memo::routes,
        overview::routes,
        row_page::routes,
        send_back::routes,
        steps::routes,
    ];
    all.into_iter().fold(Routes::default(), |routes, more| routes.merge(more()))
}
