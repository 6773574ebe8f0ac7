//! Routes, sessions, forms and pages.

mod account;
mod amount;
mod api;
mod app;
mod ask;
mod asking;
mod assets;
mod attach;
mod audit;
mod brief;
mod calendar;
mod changes;
mod chart;
mod comparison;
mod cookies;
mod editor;
mod error;
mod error_page;
mod evaluation;
mod evidence;
mod form;
mod form_body;
mod form_file;
mod form_words;
mod from_text;
mod guard;
mod headers;
mod home;
mod html;
mod input;
mod large_records;
mod limits;
mod list;
mod notifications;
pub(crate) mod operations;
mod outdated;
mod page;
mod pager;
mod period;
mod portfolio;
mod quotes;
mod record_page;
mod register;
mod rental;
mod router;
mod routes;
mod secrets;
mod serving;
mod spend;
mod sso;
mod status;
mod step;
mod subjects;
mod summary;
mod tabbed;
mod upload;
mod usage;
mod viewer;

pub use self::{
    api::PolicyDocument,
    app::{App, Settings},
    routes::{Access, Rule},
};
use self::{
    error::{Error, Result},
    form::{Form, once},
    html::Html,
    page::{Page, done},
    routes::Routes,
    viewer::Viewer,
};

fn routes() -> Routes {
    let all = [
        account::routes,
        api::routes,
        ask::routes,
        asking::routes,
        assets::routes,
        attach::routes,
        audit::routes,
        calendar::routes,
        comparison::routes,
        quotes::routes,
        evaluation::routes,
        evidence::routes,
        home::routes,
        list::routes,
        notifications::routes,
        operations::routes,
        portfolio::routes,
        register::routes,
        rental::routes,
        spend::routes,
        sso::routes,
        usage::routes,
    ];
    all.into_iter().fold(Routes::default(), |routes, more| routes.merge(more()))
}

/// Every route, with who may use it.
pub fn rules() -> Vec<Rule> {
    routes().into_parts().1
}
