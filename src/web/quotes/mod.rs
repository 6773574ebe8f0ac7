//! A row's quotes: a table to read, and one form to write one of them. The quick comparison is both, on a row that is
//! not saved yet.

mod figures;
mod form;
mod offers;
mod page;
mod questions;
mod quick;
mod table;

pub use self::form::QuoteForm;
use super::Routes;

pub fn routes() -> Routes {
    page::routes().merge(quick::routes())
}
