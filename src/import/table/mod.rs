//! The one table reader: text with any separator and encoding, and workbooks, as rows under headings.

mod dialect;
mod encoding;
mod filler;
mod header;
mod lines;
mod other_files;
mod parts;
mod prometheus;
mod records;
mod row;
mod sacct_json;
mod workbook;

use std::io::{Read, Seek};

use encoding_rs::{Encoding, UTF_8};

use self::{dialect::Dialect, lines::TextLines, records::Records};
pub use self::{
    encoding::read_encoding,
    other_files::NVIDIA_SMI_COMMAND,
    parts::{MAX_PARTS, Part},
    row::Row,
};
use super::{DateOrder, DecimalMark, ImportReport, Skip, Unusable, report::Unused};
use crate::domain::text::count;

pub const MAX_TEXT_BYTES: u64 = 2 << 30;
pub const MAX_WORKBOOK_BYTES: u64 = 50 << 20;
const MAX_COLUMNS: usize = 2_000;
/// How much of a text file decides its encoding and its separator.
const SAMPLE_BYTES: u64 = 1 << 20;

/// A file that can be read again from its start, as it is when a late row settles the order of dates.
pub trait ReadSeek: Read + Seek {}
impl<T: Read + Seek> ReadSeek for T {}

// What a person has said about a file. Whatever is not said is worked out from the file.
#[derive(Debug, Clone, Default, clap::Args)]
#[command(next_help_heading = "Where the file leaves it open")]
pub struct Layout {
    /// The sheet of a workbook
    #[arg(long, value_name = "NAME")]
    pub sheet: Option<String>,
    /// The line that holds the headings
    #[arg(long, value_name = "LINE")]
    pub header_line: Option<u32>,
    /// The encoding of a text file without a byte-order mark, such as windows-1252
    #[arg(long, value_name = "NAME", value_parser = read_encoding)]
    pub encoding: Option<&'static Encoding>,
    /// How to read 3/11/2027: day-first or month-first
    #[arg(long, value_name = "ORDER")]
    pub date_order: Option<DateOrder>,
    /// How to read 1.234: point or comma
    #[arg(long, value_name = "MARK")]
    pub decimal_mark: Option<DecimalMark>,
}

/// Whether a reader has a use for a heading. It tells the header from the titles above it.
pub type HeaderMatcher = fn(&str) -> bool;

pub struct Table<'a> {
    header: Row,
    body: Body<'a>,
    pub reads_hidden_rows: bool,
}

enum Body<'a> {
    Text { source: &'a mut dyn ReadSeek, part: Part, encoding: &'static Encoding, dialect: Dialect },
    Grid(Vec<Row>),
    Samples(prometheus::QueryResult),
}

impl<'a> Table<'a> {
    pub fn open(source: &'a mut dyn ReadSeek, layout: &Layout, knows: HeaderMatcher) -> Result<Self, Unusable> {
        let part = Part::whole("", source)?;
        Self::open_part(source, part, layout, knows)
    }

    pub fn open_part(
        source: &'a mut dyn ReadSeek,
        part: Part,
        layout: &Layout,
        knows: HeaderMatcher,
    ) -> Result<Self, Unusable> {
        let sample = part.first_bytes(source, SAMPLE_BYTES)?;
        let (header, body) = if workbook::is_one(&sample) {
            within(part.size, MAX_WORKBOOK_BYTES, "A workbook")?;
            let sheets = workbook::read(part.first_bytes(source, part.size)?)?;
            let (header, rows) = header::choose_sheet(sheets, layout, knows)?;
            (header, Body::Grid(rows))
        } else if prometheus::is_one(&sample) {
            within(part.size, MAX_WORKBOOK_BYTES, "An answer from Prometheus")?;
            (prometheus::QueryResult::header(), Body::Samples(part.read(source, prometheus::QueryResult::read)?))
        } else if sacct_json::is_one(&sample) {
            within(part.size, MAX_TEXT_BYTES, "A text file")?;
            let rows = part.read(source, sacct_json::read)?;
            (rows[0].clone(), Body::Grid(rows))
        } else {
            within(part.size, MAX_TEXT_BYTES, "A text file")?;
            other_files::refuse_by_bytes(&sample)?;
            let is_whole = part.size <= SAMPLE_BYTES;
            let encoding = encoding::of(&sample, is_whole, layout.encoding)?;
            let (header, dialect) = header::find_in_text(&sample, is_whole, encoding, layout.header_line, knows)?;
            (header, Body::Text { source, part, encoding, dialect })
        };
        if header.len() > MAX_COLUMNS {
            return Err(Unusable::because(format!(
                "The table has {} columns. The most is {MAX_COLUMNS}",
                header.len()
            )));
        }
        Ok(Self { header, body, reads_hidden_rows: false })
    }

    pub fn header(&self) -> &Row {
        &self.header
    }

    /// What `1.234` means when nothing else in its column says. Whoever writes decimal commas saves with semicolons.
    pub fn usual_decimal_mark(&self) -> Option<DecimalMark> {
        matches!(&self.body, Body::Text { dialect, .. } if dialect.separator == ",").then_some(DecimalMark::Point)
    }

    /// Hands each data row to `take`, and accounts for every row of the file.
    pub(super) fn scan(&mut self, take: impl FnMut(&Row) -> Result<(), Unused>) -> Result<ImportReport, Unusable> {
        self.scan_all(take, |_, _| {})
    }

    /// As [`Self::scan`], and hands titles, totals and hidden rows to `set_aside`.
    pub(super) fn scan_all(
        &mut self,
        mut take: impl FnMut(&Row) -> Result<(), Unused>,
        mut set_aside: impl FnMut(&Row, Skip),
    ) -> Result<ImportReport, Unusable> {
        let header = &self.header;
        let mut report = ImportReport::default();
        let mut enter = |row: &Row, dialect: Option<&Dialect>| {
            let is_left_hidden = row.is_hidden && !self.reads_hidden_rows;
            let fate = match filler::kind(row, header).or(is_left_hidden.then_some(Skip::Hidden)) {
                Some(skip) => {
                    set_aside(row, skip);
                    Err(skip.into())
                }
                None => fits(row, header, dialect).and_then(|()| take(row)),
            };
            report.enter(row.line, fate)
        };
        match &mut self.body {
            Body::Grid(rows) => {
                // Only filled rows are kept, and the rest must still add up.
                let (mut empty, mut next) = (Row::default(), 1);
                for row in rows.iter() {
                    for line in next..row.line {
                        empty.line = line;
                        enter(&empty, None)?;
                    }
                    enter(row, None)?;
                    next = row.line + 1;
                }
            }
            Body::Samples(answer) => answer.rows().try_for_each(|row| enter(&row, None))?,
            Body::Text { source, part, encoding, dialect } => {
                let garbled_lines = part.read(*source, |text| {
                    let mut records = Records::new(dialect, TextLines::new(text, encoding), Some(header));
                    let mut row = Row::default();
                    while records.next(&mut row)? {
                        enter(&row, Some(dialect))?;
                    }
                    Ok(records.lines.garbled)
                })?;
                report.garbled_lines = garbled_lines;
                report.encoding = (*encoding != UTF_8).then(|| encoding.name());
            }
        }
        Ok(report)
    }
}

fn within(size: u64, most: u64, what: &str) -> Result<(), Unusable> {
    if size <= most {
        return Ok(());
    }
    let size = size.div_ceil(1 << 20);
    let most = most >> 20;
    Err(Unusable::because(format!("{what} may be at most {most} MB, and this is {size} MB. Export a shorter period")))
}

/// A row that spills past the headings has had its values shifted. Spreadsheets leave out empty
/// cells at the end, so a short row is fine unless sacct wrote it.
fn fits(row: &Row, header: &Row, dialect: Option<&Dialect>) -> Result<(), Unused> {
    let fits = match dialect {
        Some(dialect) if !dialect.quoting => row.len() == header.len(),
        Some(_) => (header.len()..row.len()).all(|column| row.get(column).is_empty()),
        None => true,
    };
    if fits {
        return Ok(());
    }
    let has = count(row.len(), "field");
    let wanted = header.len();
    Err(Unused::unreadable(format!(
        "It has {has} under {wanted} headings. A value may hold the separator or a line break"
    )))
}
