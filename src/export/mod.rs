//! The history and the register as files.

mod annotated_register;
pub mod comparison;
mod csv;
mod decisions;
mod events;
mod exceptions;
mod job;
mod json_lines;
pub(crate) mod month_report;
mod register;
mod source;
mod spend;
mod table;
pub mod verdict;
mod workbook;

pub use self::{
    annotated_register::AnnotatedRegister,
    decisions::{Draw, Sample},
    job::{Contents, Export, Format, Job},
    source::Source,
};
