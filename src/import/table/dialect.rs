//! How a text divides a line into cells: at a separator, or in columns of a fixed width.

use super::{MAX_COLUMNS, Row};

#[derive(Debug, Clone, PartialEq, Eq)]
pub struct Dialect {
    pub separator: String,
    /// False for sacct, which quotes nothing.
    pub quoting: bool,
    /// Where each column of a fixed-width table ends, but for the last. Empty if the separator divides the cells.
    column_ends: Vec<usize>,
}

impl Dialect {
    pub fn separated(separator: &str, quoting: bool) -> Self {
        Self { separator: separator.into(), quoting, column_ends: Vec::new() }
    }

    /// The fixed-width layout that a rule such as `------ ----` draws under its headings.
    pub fn ruled_by(line: &str) -> Option<Self> {
        let is_rule = line.bytes().all(|byte| byte == b'-' || byte == b' ') && line.contains("- -");
        let ends = line.trim_end().match_indices("- ").map(|(at, _)| at + 1);
        is_rule.then(|| Self { column_ends: ends.take(MAX_COLUMNS).collect(), ..Self::separated(" ", false) })
    }

    pub fn has_fixed_width(&self) -> bool {
        !self.column_ends.is_empty()
    }

    /// Finds the cells in the text of a row that has no quotation marks.
    pub fn split(&self, row: &mut Row) {
        let Row { text, cells, .. } = row;
        let is_blank_at = |&end: &usize| text.as_bytes().get(end).is_none_or(|&byte| byte == b' ');
        let is_in_columns = self.has_fixed_width() && self.column_ends.iter().all(is_blank_at);
        cells.clear();
        let mut start = 0;
        let mut end_cell_at = |end: usize| {
            cells.push(start.min(end) as u32..end as u32);
            start = end + self.separator.len();
        };
        match *self.separator.as_bytes() {
            _ if is_in_columns => self.column_ends.iter().for_each(|&end| end_cell_at(end.min(text.len()))),
            [byte] => memchr::memchr_iter(byte, text.as_bytes()).for_each(&mut end_cell_at),
            _ => text.match_indices(&self.separator).for_each(|(at, _)| end_cell_at(at)),
        }
        end_cell_at(text.len());
        // A line that has slipped out of its columns, as a pasted one can, was split at every space.
        if self.has_fixed_width() && !is_in_columns {
            cells.retain(|cell| !cell.is_empty());
        }
    }
}
