//! Dates, numbers and durations in the spellings that files use.

mod date;
mod duration;
mod number;
mod period;
mod spelling;

pub use self::{
    date::{DAY, DateOrder, Dates, HOUR, Timestamp, is_date},
    duration::{Length, TimeUnit, read_duration},
    number::{DecimalMark, Numbers, is_number},
    period::{month_from, read_period},
};

/// The ways in which exports say that a cell holds nothing.
pub fn is_null(text: &str) -> bool {
    const NULLS: [&str; 12] = ["", "null", "none", "unknown", "nan", "nat", "n/a", "na", "undefined", "\\n", "-", "–"];
    !text.starts_with(|c: char| c.is_ascii_digit()) && NULLS.iter().any(|null| text.eq_ignore_ascii_case(null))
}
