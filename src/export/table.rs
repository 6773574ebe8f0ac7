//! What every export is made of, whichever kind of file it ends up in.

use std::borrow::Cow;

use anyhow::Result;
use rust_decimal::Decimal;
use serde_json::Value;
use time::{Date, OffsetDateTime};

use crate::domain::{
    calendar::Moment,
    field::{Kind, plain_text},
};
pub use crate::spreadsheet::Column;

#[derive(Debug, Clone, PartialEq)]
pub enum Cell<'a> {
    Empty,
    Text(Cow<'a, str>),
    Count(i64),
    Number(Decimal),
    /// A number in someone's own spelling, which may have a currency or a unit: `€5,083.50`.
    Figure(String),
    Date(Date),
    /// A date and a time of day as someone wrote them, in no zone.
    Moment(Moment),
    Instant(OffsetDateTime),
    YesNo(bool),
    /// Itself in JSON Lines, and its text elsewhere.
    Json(Value),
}

impl<'a> Cell<'a> {
    pub fn text(text: impl Into<Cow<'a, str>>) -> Self {
        Some(text.into()).filter(|text| !text.is_empty()).map_or(Self::Empty, Self::Text)
    }

    pub fn shown(value: impl ToString) -> Self {
        Self::text(value.to_string())
    }

    pub fn maybe<T>(value: Option<T>, cell: impl FnOnce(T) -> Self) -> Self {
        value.map_or(Self::Empty, cell)
    }

    /// A field's value, from its stored spelling.
    pub fn of_field(kind: Kind, value: &'a Value) -> Self {
        let typed = match (kind, value) {
            (_, Value::Bool(yes)) => Some(Self::YesNo(*yes)),
            (Kind::Choices(_), Value::Array(items)) => {
                Some(Self::text(items.iter().map(plain_text).collect::<Vec<_>>().join("; ")))
            }
            (_, Value::Number(count)) => count.as_i64().map(Self::Count),
            (Kind::Number | Kind::Share, Value::String(text)) => text.parse().ok().map(Self::Number),
            (Kind::Date | Kind::Dated | Kind::Moment, Value::String(text)) => text
                .parse()
                .ok()
                .map(|moment: Moment| moment.time.map_or(Self::Date(moment.date), |_| Self::Moment(moment))),
            (_, Value::String(text)) => Some(Self::text(text)),
            _ => None,
        };
        typed.unwrap_or_else(|| Self::text(plain_text(value)))
    }
}

/// A column's name in JSON, its heading, and its cell in one line.
pub type ColumnOf<L> = (&'static str, &'static str, fn(&L) -> Cell<'_>);

/// What one line of an export is made from.
pub trait Exported<'a>: Sized + 'a {
    /// Programs may count columns, so a new one goes last.
    const COLUMNS: &'a [ColumnOf<Self>];

    fn columns() -> Vec<Column> {
        Self::COLUMNS.iter().map(|&(key, heading, _)| Column::new(key, heading)).collect()
    }

    fn write(&self, table: &mut dyn Table) -> Result<()> {
        let cells: Vec<_> = Self::COLUMNS.iter().map(|(_, _, cell)| cell(self)).collect();
        table.line(&cells)
    }
}

/// Takes the lines of one table, each with a cell for every column.
pub trait Table {
    fn line(&mut self, cells: &[Cell<'_>]) -> Result<()>;
}

impl<F: FnMut(&[Cell<'_>]) -> Result<()>> Table for F {
    fn line(&mut self, cells: &[Cell<'_>]) -> Result<()> {
        self(cells)
    }
}
