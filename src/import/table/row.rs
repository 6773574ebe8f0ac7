//! A row is one string and the bounds of its cells, so that reading the next allocates nothing.

use std::{ops::Range, sync::Arc};

use crate::{
    domain::text::{quoted, shortened},
    import::{cell::Cell, report::Unused},
};

#[derive(Debug, Clone, Default)]
pub struct Row {
    /// The line that it starts on, or its number in a sheet.
    pub line: u32,
    pub(super) text: String,
    pub(super) cells: Vec<Range<u32>>,
    /// The columns that a workbook stored as numbers, in order.
    numbers: Vec<u32>,
    /// The columns in which a workbook shows more than the cell holds, in order.
    shown: Vec<(u32, Box<str>)>,
    pub(super) is_hidden: bool,
    pub(super) hidden_columns: Option<Arc<Vec<Range<u32>>>>,
}

impl Row {
    pub(super) fn at(line: u32) -> Self {
        Self { line, ..Self::default() }
    }

    /// Of cells that a program wrote, whose numbers therefore have a decimal point.
    pub(super) fn of(line: u32, cells: &[&str]) -> Self {
        let mut row = Self::at(line);
        cells.iter().enumerate().for_each(|(column, cell)| row.put(column, cell, true));
        row
    }

    pub fn len(&self) -> usize {
        self.cells.len()
    }

    /// A cell with the spaces around it.
    #[inline]
    pub fn as_written(&self, column: usize) -> &str {
        self.cells.get(column).map_or("", |cell| &self.text[cell.start as usize..cell.end as usize])
    }

    #[inline]
    pub fn get(&self, column: usize) -> &str {
        match self.as_written(column) {
            // Nearly every cell of a large file, and far cheaper to tell than to trim.
            cell if matches!(cell.as_bytes(), [b'!'..=b'~', .., b'!'..=b'~']) => cell,
            cell => cell.trim(),
        }
    }

    /// A cell as its owner sees it: with what its number format adds, or with the number of a merged cell above.
    pub fn shown(&self, column: usize) -> &str {
        let found = self.shown.binary_search_by_key(&(column as u32), |(at, _)| *at);
        found.map_or_else(|_| self.as_written(column), |at| &self.shown[at].1)
    }

    pub fn hides(&self, column: usize) -> bool {
        self.hidden_columns.iter().flat_map(|columns| columns.iter()).any(|columns| columns.contains(&(column as u32)))
    }

    /// Nothing, for a column that the file does not have.
    #[inline]
    pub fn get_any(&self, column: Option<usize>) -> &str {
        column.map_or("", |column| self.get(column))
    }

    #[inline]
    pub fn cell(&self, column: usize) -> Cell<'_> {
        Cell {
            text: self.get(column),
            line: self.line,
            is_number: self.numbers.binary_search(&(column as u32)).is_ok(),
        }
    }

    pub fn iter(&self) -> impl DoubleEndedIterator<Item = &str> {
        (0..self.len()).map(|column| self.get(column))
    }

    pub fn filled(&self) -> impl DoubleEndedIterator<Item = &str> {
        self.iter().filter(|text| !text.is_empty())
    }

    /// A copy without the cells that stand under no heading.
    pub fn cut_to(&self, width: usize) -> Self {
        let cells = self.cells[..width.min(self.len())].to_vec();
        let text = self.text[..cells.iter().map(|cell| cell.end as usize).max().unwrap_or_default()].into();
        Self {
            line: self.line,
            text,
            cells,
            numbers: self.numbers.clone(),
            shown: self.shown.clone(),
            ..Self::default()
        }
    }

    /// The problem of a cell under this header that is not what it should be.
    pub(in crate::import) fn bad_cell(&self, row: &Row, column: usize, wanted: &str) -> Unused {
        let reason = match row.get(column) {
            "" => format!("It is empty, and should be {wanted}"),
            text => format!("{} is not {wanted}", quoted(text)),
        };
        Unused::Unreadable { column: Some(shortened(self.get(column), 200)), reason }
    }

    pub(super) fn push(&mut self, text: &str) {
        let start = self.text.len() as u32;
        self.text.push_str(text);
        self.cells.push(start..self.text.len() as u32);
    }

    /// Fills a cell of a workbook, in place of whatever it held.
    pub(super) fn put(&mut self, column: usize, text: &str, is_number: bool) {
        if column >= self.len() {
            self.cells.resize(column + 1, 0..0);
        }
        let start = self.text.len() as u32;
        self.text.push_str(text);
        self.cells[column] = start..self.text.len() as u32;
        match (self.numbers.binary_search(&(column as u32)), is_number) {
            (Err(at), true) => self.numbers.insert(at, column as u32),
            (Ok(at), false) => _ = self.numbers.remove(at),
            _ => {}
        }
    }

    pub(super) fn show_as(&mut self, column: usize, shown: &str) {
        match self.shown.binary_search_by_key(&(column as u32), |(at, _)| *at) {
            Ok(at) => self.shown[at].1 = shown.into(),
            Err(at) => self.shown.insert(at, (column as u32, shown.into())),
        }
    }
}
