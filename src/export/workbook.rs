//! An Excel workbook with real dates and numbers. What passes one of Excel's limits continues; nothing is cut.

use std::{borrow::Cow, io::Write};

use anyhow::Result;
use rust_decimal::{Decimal, prelude::ToPrimitive};
use rust_xlsxwriter::{ExcelDateTime, Format, Worksheet};
use time::{Date, Time, UtcOffset};

use super::table::{Cell, Column, Table};
use crate::{
    domain::{number::Numeral, text::count},
    spreadsheet::needs_guard,
};

const SHEET_LINES: u32 = 1 << 20;
/// In UTF-16 units, as Excel counts.
const CELL_LENGTH: usize = 32_767;
/// The digits that Excel keeps of a number.
const DIGITS: u32 = 15;
const CONTINUED: &str = "(continued)";

pub struct Workbook {
    book: rust_xlsxwriter::Workbook,
    formats: Formats,
    sheet_lines: u32,
    /// What was written where, for the sheet that describes the workbook.
    contents: Vec<(String, String)>,
}

struct Formats {
    heading: Format,
    /// Stays text even when someone edits the cell.
    literal: Format,
    date: Format,
    moment: Format,
    instant: Format,
}

impl Default for Workbook {
    /// With a first sheet that will describe the others.
    fn default() -> Self {
        let mut workbook = Self::empty();
        workbook.book.add_worksheet();
        workbook
    }
}

impl Workbook {
    fn empty() -> Self {
        let mut book = rust_xlsxwriter::Workbook::new();
        book.set_zip_compression_level(2);
        let formats = Formats {
            heading: Format::new().set_bold(),
            literal: Format::new().set_quote_prefix(),
            date: Format::new().set_num_format("yyyy-mm-dd"),
            moment: Format::new().set_num_format("yyyy-mm-dd hh:mm:ss"),
            instant: Format::new().set_num_format(r#"yyyy-mm-dd hh:mm:ss "UTC""#),
        };
        Self { book, formats, sheet_lines: SHEET_LINES, contents: Vec::new() }
    }

    /// The file of a workbook that holds this table and nothing else.
    pub fn of_one_table(
        name: &str,
        columns: &[Column],
        fill: impl FnOnce(&mut dyn Table) -> Result<()>,
    ) -> Result<Vec<u8>> {
        let mut workbook = Self::empty();
        workbook.sheet(name, columns, fill)?;
        Ok(workbook.book.save_to_buffer()?)
    }

    /// Lines go to a temporary file as they come, so memory stays flat.
    pub fn sheet(
        &mut self,
        name: &str,
        columns: &[Column],
        fill: impl FnOnce(&mut dyn Table) -> Result<()>,
    ) -> Result<()> {
        let sheet = self.headed_sheet(name, columns)?;
        let mut table =
            TableWriter { workbook: self, name, columns, sheet, sheets: 1, next: 1, lines: 0, continued: 0 };
        fill(&mut table)?;
        table.finish()
    }

    /// Puts these facts, and what each sheet holds, on the first sheet.
    pub fn save(mut self, about: &[(&str, Cell<'_>)], out: impl Write + Send) -> Result<()> {
        let sheet = self.book.worksheet_from_index(0)?;
        sheet.set_name("About")?.set_column_width(0, 24)?.set_column_width(1, 80)?;
        sheet.set_column_format(1, &Format::new().set_text_wrap())?;
        let contents = self.contents.iter().map(|(name, holds)| (name.as_str(), Cell::text(holds)));
        for (line, (name, cell)) in (0..).zip(about.iter().cloned().chain(contents)) {
            sheet.write_string_with_format(line, 0, name, &self.formats.heading)?;
            self.formats.write(sheet, line, 1, &cell)?;
        }
        Ok(self.book.save_to_writer(out)?)
    }

    fn headed_sheet(&mut self, name: &str, columns: &[Column]) -> Result<Worksheet> {
        let mut sheet = self.book.new_worksheet_with_constant_memory()?;
        sheet.set_name(name)?.set_freeze_panes(1, 1)?;
        for (at, column) in (0..).zip(columns) {
            sheet.set_column_width(at, (column.heading.chars().count() as u32 + 4).max(24))?;
            sheet.write_string_with_format(0, at, &column.heading, &self.formats.heading)?;
        }
        Ok(sheet)
    }
}

impl Formats {
    /// Writes as much as the cell holds, and returns the text that is left.
    fn write(&self, sheet: &mut Worksheet, line: u32, at: u16, cell: &Cell<'_>) -> Result<Option<String>> {
        let text: Cow<'_, str> = match cell {
            Cell::Text(text) => text.as_ref().into(),
            Cell::Json(json) => json.to_string().into(),
            Cell::Number(number) if exact(*number).is_none() => number.to_string().into(),
            Cell::Figure(figure) => match as_number(figure) {
                Some((number, format)) => {
                    sheet.write_number_with_format(line, at, number, &format)?;
                    return Ok(None);
                }
                None => figure.as_str().into(),
            },
            _ => return self.write_value(sheet, line, at, cell).map(|_| None),
        };
        let (piece, rest) = text.split_at(end_of_cell(&text));
        if needs_guard(piece) {
            sheet.write_string_with_format(line, at, piece, &self.literal)?;
        } else {
            sheet.write_string(line, at, piece)?;
        }
        Ok((!rest.is_empty()).then(|| rest.into()))
    }

    fn write_value<'a>(
        &self,
        sheet: &'a mut Worksheet,
        line: u32,
        at: u16,
        cell: &Cell<'_>,
    ) -> Result<&'a mut Worksheet> {
        let (date, time, format) = match cell {
            Cell::Count(count) => return Ok(sheet.write_number(line, at, *count as f64)?),
            Cell::Number(number) => return Ok(sheet.write(line, at, exact(*number))?),
            Cell::YesNo(yes) => return Ok(sheet.write_boolean(line, at, *yes)?),
            Cell::Date(date) => (*date, Time::MIDNIGHT, &self.date),
            Cell::Moment(moment) => (moment.date, moment.time.unwrap_or(Time::MIDNIGHT), &self.moment),
            Cell::Instant(instant) => {
                let instant = instant.to_offset(UtcOffset::UTC);
                (instant.date(), instant.time(), &self.instant)
            }
            Cell::Empty | Cell::Text(_) | Cell::Figure(_) | Cell::Json(_) => return Ok(sheet),
        };
        Ok(sheet.write_datetime_with_format(line, at, excel_time(date, time)?, format)?)
    }
}

/// None for a number that Excel would round.
fn exact(number: Decimal) -> Option<f64> {
    number.to_f64().filter(|_| number.normalize().mantissa().abs() < 10_i128.pow(DIGITS))
}

/// A figure as a number, with a format that shows its currency or unit. None if a spreadsheet would not show it again
/// as it is: `007`, a long id, or `1.250`, which may be thousands.
fn as_number(figure: &str) -> Option<(f64, Format)> {
    let Numeral { before, figure: digits, after } = Numeral::find(figure)?;
    let (before, digits) = if before == "-" && after.is_empty() { ("", figure) } else { (before, digits) };
    let number: Decimal = digits.parse().ok()?;
    let is_plain = digits.len() <= 11 && number.scale() != 3 && number.to_string() == digits;
    let has_sign = [before, after].iter().any(|text| text.contains(['-', '−', '–', '+', '(', ')']));
    let literal = |text: &str| if text.is_empty() { String::new() } else { format!("\"{text}\"") };
    let format = Format::new().set_num_format(format!("{}General{}", literal(before), literal(after)));
    (is_plain && !has_sign).then_some((number.to_f64()?, format))
}

fn excel_time(date: Date, time: Time) -> Result<ExcelDateTime> {
    let day = ExcelDateTime::from_ymd(date.year().try_into()?, date.month().into(), date.day())?;
    Ok(day.and_hms_milli(time.hour().into(), time.minute(), time.second(), time.millisecond())?)
}

fn end_of_cell(text: &str) -> usize {
    if text.len() <= CELL_LENGTH {
        return text.len();
    }
    let mut units = 0;
    let over = text.char_indices().find(|(_, c)| {
        units += c.len_utf16();
        units > CELL_LENGTH
    });
    over.map_or(text.len(), |(at, _)| at)
}

/// One table, over as many sheets as it needs.
struct TableWriter<'a> {
    workbook: &'a mut Workbook,
    name: &'a str,
    columns: &'a [Column],
    sheet: Worksheet,
    sheets: usize,
    next: u32,
    lines: usize,
    continued: usize,
}

impl TableWriter<'_> {
    /// Returns the line that continues this one, if any text is left.
    fn write(&mut self, cells: &[Cell<'_>]) -> Result<Option<Vec<Cell<'static>>>> {
        if self.next == self.workbook.sheet_lines {
            self.sheets += 1;
            let fresh = self.workbook.headed_sheet(&format!("{} {}", self.name, self.sheets), self.columns)?;
            self.close(fresh)?;
        }
        let mut rest = None;
        for (at, cell) in (0..).zip(cells) {
            if let Some(text) = self.workbook.formats.write(&mut self.sheet, self.next, at, cell)? {
                let rest = rest.get_or_insert_with(|| vec![Cell::Empty; cells.len()]);
                rest[0] = Cell::text(CONTINUED);
                rest[usize::from(at)] = Cell::text(text);
            }
        }
        self.next += 1;
        Ok(rest)
    }

    fn close(&mut self, next: Worksheet) -> Result<()> {
        let mut full = std::mem::replace(&mut self.sheet, next);
        full.autofilter(0, 0, self.next - 1, u16::try_from(self.columns.len() - 1)?)?;
        self.workbook.book.push_worksheet(full);
        // Only then can a sheet pass ZIP's old limit of 4 GB, and some programs refuse the newer format.
        if self.lines > 500_000 {
            self.workbook.book.use_zip_large_file(true);
        }
        self.next = 1;
        Ok(())
    }

    fn finish(mut self) -> Result<()> {
        self.close(Worksheet::new())?;
        let mut holds = count(self.lines, "line");
        if self.sheets > 1 {
            holds +=
                &format!(", more than one sheet holds. They continue up to the sheet “{} {}”", self.name, self.sheets);
        }
        if self.continued > 0 {
            holds += &format!(
                ". In {} of them a text is longer than a cell holds, and goes on in the line below, marked {CONTINUED}",
                self.continued
            );
        }
        self.workbook.contents.push((format!("Sheet “{}”", self.name), holds));
        Ok(())
    }
}

impl Table for TableWriter<'_> {
    fn line(&mut self, cells: &[Cell<'_>]) -> Result<()> {
        let mut rest = self.write(cells)?;
        self.lines += 1;
        self.continued += usize::from(rest.is_some());
        while let Some(cells) = rest {
            rest = self.write(&cells)?;
        }
        Ok(())
    }
}

#[cfg(test)]
mod tests {
    use std::io::Cursor;

    use calamine::{Data, Reader, Xlsx};

    use super::*;

    /// The sheets of a workbook of one table, whose sheets hold three lines under their headings.
    fn read_back(texts: Vec<Cell<'_>>) -> Vec<(String, Vec<Vec<Data>>)> {
        let mut workbook = Workbook { sheet_lines: 4, ..Workbook::default() };
        let fill =
            |table: &mut dyn Table| (1..).zip(texts).try_for_each(|(at, text)| table.line(&[Cell::Count(at), text]));
        workbook.sheet("Events", &[Column::new("seq", "Seq"), Column::new("text", "Text")], fill).unwrap();
        let mut bytes = Vec::new();
        workbook.save(&[], &mut bytes).unwrap();
        let sheets = Xlsx::new(Cursor::new(bytes)).unwrap().worksheets().into_iter();
        sheets.map(|(name, cells)| (name, cells.rows().map(<[_]>::to_vec).collect())).collect()
    }

    #[test]
    fn a_full_sheet_continues_on_the_next() {
        let sheets = read_back(vec![Cell::text("x"); 7]);

        let sizes: Vec<_> = sheets.iter().map(|(name, lines)| (name.as_str(), lines.len())).collect();
        assert_eq!(sizes, [("About", 1), ("Events", 4), ("Events 2", 4), ("Events 3", 2)]);
        assert_eq!(sheets[3].1[1][0], Data::Float(7.0));
        assert!(sheets[0].1[0][1].to_string().contains("continue up to the sheet “Events 3”"));
    }

    #[test]
    fn a_full_cell_continues_in_the_line_below() {
        let long = "é😀".repeat(25_000);

        let sheets = read_back(vec![Cell::text(&long)]);

        let lines = &sheets[1].1[1..];
        assert_eq!(lines.iter().map(|line| line[0].to_string()).collect::<Vec<_>>(), ["1", CONTINUED, CONTINUED]);
        assert_eq!(lines.iter().map(|line| line[1].to_string()).collect::<String>(), long);
        assert!(sheets[0].1[0][1].to_string().contains("In 1 of them"));
    }

    #[test]
    fn a_number_that_excel_would_round_is_kept_as_text() {
        let number = |text: &str| Cell::Number(text.parse().unwrap());

        let sheets = read_back(vec![number("5083.10"), number("123456789012345.67")]);

        assert_eq!(sheets[1].1[1][1], Data::Float(5083.1));
        assert_eq!(sheets[1].1[2][1], Data::String("123456789012345.67".into()));
    }
}
