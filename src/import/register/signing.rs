//! Which rows of a register are contracts that are already signed.

use std::{collections::HashSet, ops::RangeInclusive, str::FromStr};

use time::Date;

use super::{Register, RegisterRow};
use crate::domain::{record::require_signed_by, text::quoted, validation::ValidationErrors};

/// What a person says of the rows that have no day of signing of their own.
#[derive(Debug, Clone)]
pub struct Signing {
    pub on: Date,
    pub lines: LineRanges,
}

/// Lines of a file, as in `2, 5-9`.
#[derive(Debug, Clone, Default)]
pub struct LineRanges(Vec<RangeInclusive<u32>>);

impl FromStr for LineRanges {
    type Err = String;

    fn from_str(text: &str) -> Result<Self, String> {
        let range = |typed: &str| {
            let (first, last) = typed.split_once(['-', '–']).unwrap_or((typed, typed));
            match (first.trim().parse(), last.trim().parse()) {
                (Ok(first), Ok(last)) if first <= last => Ok(first..=last),
                _ => Err(format!("{} is no line. Give lines such as 2, 5-9", quoted(typed))),
            }
        };
        let parts = text.split(',').map(str::trim).filter(|typed| !typed.is_empty());
        parts.map(range).collect::<Result<_, _>>().map(Self)
    }
}

impl Signing {
    /// The lines to mark. Unless they are named, those that are over are left out: each would be an overdue stop.
    pub fn lines_of(&self, register: &Register, today: Date) -> Result<HashSet<u32>, ValidationErrors> {
        require_signed_by(today, self.on)?;
        let LineRanges(named) = &self.lines;
        let has_a_row = |range: &&RangeInclusive<u32>| register.rows.iter().any(|row| range.contains(&row.line));
        if let Some(empty) = named.iter().find(|range| !has_a_row(range)) {
            let message = format!("Line {} holds no row of the register", empty.start());
            return Err(ValidationErrors::at("signed_lines", message));
        }
        let is_meant = |row: &&RegisterRow| match &named[..] {
            [] => row.draft.window().1.is_none_or(|last_day| last_day >= today),
            ranges => ranges.iter().any(|range| range.contains(&row.line)),
        };
        let unmarked = register.rows.iter().filter(|row| row.draft.signed_on.is_none());
        Ok(unmarked.filter(is_meant).map(|row| row.line).collect())
    }
}
