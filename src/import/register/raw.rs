//! A register's rows and headings, before any column is matched to a field.

use std::{collections::BTreeMap, io::SeekFrom};

use super::{matching, units::Units};
use crate::{
    domain::{
        number::format_number,
        text::{one_line, quoted},
    },
    hash::sha256,
    import::{
        DecimalMark, ImportReport, Layout, ReadSeek, Skip, Unusable,
        heading::name_of,
        table::{Row, Table},
    },
    spreadsheet::{
        imported::{ADDED, RECORD},
        unguard,
    },
};

pub const MAX_ROWS: usize = 10_000;
pub const MAX_BYTES: u64 = 50 << 20;
const MAX_COLUMNS: usize = 400;
const MAX_FILLED_CELLS: usize = 1_000_000;
/// The titles and the rows of units that are searched for a scale.
const MAX_CAPTIONS: usize = 60;
const MAX_CAPTION_LENGTH: usize = 200;
const ROWS_SEARCHED_FOR_UNITS: usize = 200;

/// A register as it stands in its file.
pub struct RawRegister {
    /// The team's own columns: each one's position, and a heading that no other has.
    pub(super) columns: Vec<(usize, String)>,
    /// Where our own download names each row's record.
    pub(super) record_column: Option<usize>,
    pub header_line: u32,
    pub(super) header: Row,
    /// The titles above the headings, and a row of units below them.
    captions: Vec<Row>,
    pub(super) rows: Vec<Row>,
    pub(super) hidden_rows: Vec<Row>,
    pub(super) report: ImportReport,
    pub(super) usual_mark: Option<DecimalMark>,
}

impl RawRegister {
    pub fn read(source: &mut dyn ReadSeek, layout: &Layout) -> Result<Self, Unusable> {
        let too_much = |most: String| Unusable::because(format!("A register may have at most {most}. Split the file"));
        if source.seek(SeekFrom::End(0))? > MAX_BYTES {
            return Err(too_much(format!("{} MB", MAX_BYTES >> 20)));
        }
        let mut table = Table::open(source, layout, matching::knows)?;
        let header = table.header().clone();
        if header.len() > MAX_COLUMNS {
            return Err(too_much(format!("{MAX_COLUMNS} columns")));
        }
        let mut rows = Vec::new();
        let mut hidden_rows = Vec::new();
        let mut captions = Vec::new();
        let mut units_row = None;
        let mut filled = 0;
        let take = |row: &Row| {
            if row.line == header.line + 1 && is_row_of_units(row) {
                units_row = Some(row.clone());
                return Err(Skip::Heading.into());
            }
            filled += row.filled().count();
            if rows.len() < MAX_ROWS {
                rows.push(row.cut_to(header.len()));
            }
            Ok(())
        };
        let set_aside = |row: &Row, why| match why {
            Skip::Hidden if hidden_rows.len() < MAX_ROWS => hidden_rows.push(row.cut_to(header.len())),
            Skip::Heading
                if row.line != header.line && row.line <= header.line + 1 && captions.len() < MAX_CAPTIONS =>
            {
                captions.push(row.cut_to(MAX_COLUMNS));
            }
            _ => {}
        };
        let report = table.scan_all(take, set_aside)?;
        report.require_rows(header.line)?;
        captions.extend(units_row);
        if report.used > MAX_ROWS {
            return Err(too_much(format!("{} rows", format_number(MAX_ROWS.into()))));
        }
        if filled > MAX_FILLED_CELLS {
            return Err(too_much(format!("{} filled cells", format_number(MAX_FILLED_CELLS.into()))));
        }
        let columns = own_columns(&header, &rows);
        if columns.is_empty() {
            return Err(Unusable::because("The file has no columns of its own"));
        }
        let record_column = header.iter().position(|heading| heading.strip_prefix(ADDED) == Some(RECORD));
        Ok(Self {
            columns,
            record_column,
            header_line: header.line,
            header,
            captions,
            rows,
            hidden_rows,
            report,
            usual_mark: table.usual_decimal_mark(),
        })
    }

    pub fn headings(&self) -> Vec<String> {
        self.columns.iter().map(|(_, heading)| heading.clone()).collect()
    }

    /// The same for every file with these headings, in any order and spelling.
    pub fn signature(&self) -> String {
        let mut names: Vec<_> = self.columns.iter().map(|(_, heading)| name_of(heading)).collect();
        names.sort_unstable();
        hex::encode(sha256(names.join("\n").as_bytes()))
    }

    /// What a column's heading says about its figures, with a row of units below it or a wider heading above it.
    pub(super) fn units_of(&self, position: usize, heading: &str) -> Units {
        let is_beside = |row: &&Row| row.line > self.header_line || (position > 0 && row.line + 1 == self.header_line);
        let beside = self.captions.iter().filter(is_beside).map(|row| row.get(position));
        let beside = beside.filter(|text| text.len() <= MAX_CAPTION_LENGTH).map(Units::of);
        beside.filter(|units| units.name.is_empty()).fold(Units::of(heading), |units, more| units.or(&more))
    }

    /// The heading of a column other than this one that says `monthly` or `per hour`, and what it says.
    pub(super) fn units_beside(&self, at: usize) -> Option<(String, String)> {
        let mut others = self.columns.iter().enumerate().filter(|&(other, _)| other != at);
        others.find_map(|(_, (position, heading))| {
            let cells = self.rows.iter().take(ROWS_SEARCHED_FOR_UNITS).map(|row| row.get(*position));
            let mut words = cells.filter(|cell| (4..30).contains(&cell.len()) && cell.contains(char::is_alphabetic));
            let said = words.find(|cell| Units::of(cell).say_only_units())?;
            (!matching::knows(heading)).then(|| (quoted(heading), quoted(said)))
        })
    }

    /// A scale that a title gives for all amounts: `All figures in £000`.
    pub(super) fn units_in_title(&self) -> Option<Units> {
        let titles = self.captions.iter().filter(|row| row.line < self.header_line).flat_map(Row::filled);
        titles.filter(|title| title.len() <= MAX_CAPTION_LENGTH).find_map(|title| {
            let scale = Some(Units::scale_in_title(title)?);
            Some(Units { scale, currency: Units::of(title).currency, ..Units::default() })
        })
    }
}

fn is_row_of_units(row: &Row) -> bool {
    let units = || row.filled().map(|cell| Units::of(&one_line(cell, MAX_CAPTION_LENGTH)));
    units().all(|units| units.name.is_empty()) && units().any(|units| units.say_only_units())
}

fn own_columns(header: &Row, rows: &[Row]) -> Vec<(usize, String)> {
    let mut columns = Vec::new();
    let mut seen = BTreeMap::new();
    for (at, heading) in header.iter().enumerate().filter(|(_, heading)| !heading.starts_with(ADDED)) {
        let heading = match one_line(unguard(heading), 200).as_str() {
            "" if rows.iter().all(|row| row.get(at).is_empty()) => continue,
            "" => format!("Column {}", at + 1),
            heading => heading.to_owned(),
        };
        let times = seen.entry(name_of(&heading)).and_modify(|times| *times += 1).or_insert(1);
        columns.push((at, if *times == 1 { heading } else { format!("{heading} ({times})") }));
    }
    columns
}
