//! Files that people already have: one reader for tables in any ordinary spelling, and a reader
//! for each format on top of it.

mod cell;
mod heading;
pub mod register;
mod report;
mod table;
mod unusable;
pub mod usage;
mod value;

pub(crate) use self::{heading::name_of, value::is_number};
pub use self::{
    report::{ImportReport, Problem, Skip},
    table::{Layout, MAX_PARTS, MAX_TEXT_BYTES, MAX_WORKBOOK_BYTES, ReadSeek, read_encoding},
    unusable::{Answer, NumberAnswer, Question, Unusable},
    value::{DateOrder, DecimalMark, TimeUnit},
};
