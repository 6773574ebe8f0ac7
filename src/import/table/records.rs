//! Lines into rows. The `csv` crate is not used here: it takes one-byte separators only, loses count
//! of lines that end in a bare CR, and lets one stray quotation mark swallow the rest of the file.

use super::{
    Row,
    dialect::Dialect,
    lines::{TextLine, TextLines},
};
use crate::import::Unusable;

pub struct Records<'a> {
    dialect: &'a Dialect,
    pub lines: TextLines<'a>,
    /// The line that is being split, with any that were joined to it.
    line: TextLine,
    /// Knowing the header lets unquoted rows that run over several lines be joined.
    header: Option<&'a Row>,
}

impl<'a> Records<'a> {
    pub fn new(dialect: &'a Dialect, lines: TextLines<'a>, header: Option<&'a Row>) -> Self {
        Self { dialect, lines, line: TextLine::default(), header }
    }

    /// Reads the next row into the memory of the last. False at the end.
    pub fn next(&mut self, row: &mut Row) -> Result<bool, Unusable> {
        if !self.lines.next(&mut self.line)? {
            return Ok(false);
        }
        row.line = self.line.number;
        if self.dialect.quoting && self.line.text.contains('"') {
            self.split_quoted(row)?;
            return Ok(true);
        }
        std::mem::swap(&mut row.text, &mut self.line.text);
        self.dialect.split(row);
        let may_hold_breaks = !self.dialect.quoting && !self.dialect.has_fixed_width();
        if let Some(header) = self.header.filter(|header| may_hold_breaks && row.line > header.line)
            && (2..header.len()).contains(&row.len())
        {
            self.join_short_lines(row, header.len())?;
        }
        Ok(true)
    }

    /// Free text can hold line breaks. Short lines are one row if together they have exactly its fields.
    fn join_short_lines(&mut self, row: &mut Row, width: usize) -> Result<(), Unusable> {
        let own_length = row.text.len();
        let mut fields = row.len();
        let mut joined = Vec::new();
        while fields < width
            && let Some(added) = self.lines.join_next(&mut row.text, &mut joined)?
        {
            fields += row.text[added..].matches(&self.dialect.separator).count();
        }
        if fields != width {
            row.text.truncate(own_length);
            self.lines.put_back(joined)?;
        }
        self.dialect.split(row);
        Ok(())
    }

    fn split_quoted(&mut self, row: &mut Row) -> Result<(), Unusable> {
        row.text.clear();
        row.cells.clear();
        let mut start = 0;
        loop {
            let end = self.take_cell(start, row)?;
            if end == self.line.text.len() {
                return Ok(());
            }
            start = end + self.dialect.separator.len();
        }
    }

    /// Adds the cell that starts here to the row, and returns where it ends.
    fn take_cell(&mut self, start: usize, row: &mut Row) -> Result<usize, Unusable> {
        if let Some(inside) = self.line.text[start..].trim_start_matches(' ').strip_prefix('"') {
            let opening = self.line.text.len() - inside.len();
            if let Some(closing) = self.closing_quote(opening)? {
                match &self.line.text[opening..closing] {
                    cell if cell.contains('"') => row.push(&cell.replace("\"\"", "\"")),
                    cell => row.push(cell),
                }
                return Ok(self.next_separator(closing));
            }
        }
        let end = self.next_separator(start);
        row.push(&self.line.text[start..end]);
        Ok(end)
    }

    /// The end of the line, if there is none.
    fn next_separator(&self, from: usize) -> usize {
        let rest = &self.line.text[from..];
        let distance = match *self.dialect.separator.as_bytes() {
            // Setting up a search for a string takes longer than walking through a cell.
            [wanted] => rest.bytes().position(|byte| byte == wanted),
            _ => rest.find(&self.dialect.separator),
        };
        from + distance.unwrap_or(rest.len())
    }

    /// Takes in more lines until the cell closes. If it never does, its quotation mark was only text.
    fn closing_quote(&mut self, mut from: usize) -> Result<Option<usize>, Unusable> {
        let text = &mut self.line.text;
        let own_length = text.len();
        let mut joined = Vec::new();
        loop {
            let Some(distance) = memchr::memchr(b'"', &text.as_bytes()[from..]) else {
                let Some(added) = self.lines.join_next(text, &mut joined)? else { break };
                from = added;
                continue;
            };
            let quote = from + distance;
            let after = &text[quote + 1..];
            if after.starts_with('"') {
                from = quote + 2;
                continue;
            }
            let after = after.trim_start_matches(' ');
            if after.is_empty() || after.starts_with(&self.dialect.separator) {
                return Ok(Some(quote));
            }
            break;
        }
        text.truncate(own_length);
        self.lines.put_back(joined)?;
        Ok(None)
    }
}
