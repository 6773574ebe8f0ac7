//! Excel's old workbook. calamine builds all of it at once and keeps only the values, so its records are surveyed
//! first: for their size, for number formats, and for what is hidden. The records are described in [MS-XLS].

use std::{
    collections::HashMap,
    io::{self, Cursor, Read, Seek, Write},
    ops::Range,
};

use calamine::{Reader, Xls, XlsOptions};
use cfb::CompoundFile;

use super::{
    number_format::NumberFormat,
    unpacking::{Budget, MAX_CELLS, check_sheet_count, damaged},
    worksheet::{Appearance, CellText, Worksheet},
};
use crate::import::Unusable;

const FORMULA: u16 = 0x0006;
const END: u16 = 0x000A;
const NAME: u16 = 0x0018;
const CONTINUE: u16 = 0x003C;
const COLUMN: u16 = 0x007D;
const SHEET: u16 = 0x0085;
const NUMBERS: u16 = 0x00BD;
const STYLE: u16 = 0x00E0;
const SHARED_STRINGS: u16 = 0x00FC;
const SHARED_STRING_CELL: u16 = 0x00FD;
const NUMBER: u16 = 0x0203;
const ROW: u16 = 0x0208;
const ARRAY_FORMULA: u16 = 0x0221;
const SHORT_NUMBER: u16 = 0x027E;
const FORMAT: u16 = 0x041E;
const SHARED_FORMULA: u16 = 0x04BC;
const BEGIN: u16 = 0x0809;
/// A type of record that calamine passes over.
const IGNORED: u16 = 0xFFFF;
/// The version that Excel has written since 1997. Before it, text was in a code page.
const BIFF8: u16 = 0x0600;

pub fn read(bytes: Vec<u8>) -> Result<Vec<Worksheet>, Unusable> {
    let mut file = CompoundFile::open(Cursor::new(bytes)).map_err(damaged)?;
    let mut stream = file.open_stream("Workbook").or_else(|_| file.open_stream("Book")).map_err(damaged)?;
    let mut records = Vec::new();
    stream.read_to_end(&mut records).map_err(damaged)?;
    let survey = Survey::of(&records)?;
    survey.drop_formulas(&mut records);
    overwrite(stream, records).map_err(damaged)?;

    let mut options = XlsOptions::default();
    options.max_cells = MAX_CELLS;
    let mut workbook = Xls::new_with_options(file.into_inner(), options).map_err(damaged)?;
    let names = workbook.sheet_names();
    let mut surveyed: HashMap<_, _> = names.into_iter().zip(survey.sheets).collect();
    let mut sheets = Worksheet::listed(workbook.sheets_metadata())?;
    let mut budget = Budget::default();
    for sheet in &mut sheets {
        let SheetSurvey { mut appearance, formats } = surveyed.remove(&sheet.name).unwrap_or_default();
        let range = workbook.worksheet_range(&sheet.name).map_err(damaged)?;
        let (top, left) = range.start().unwrap_or_default();
        for (row, column, value) in range.used_cells() {
            let place = [top as usize + row, left as usize + column];
            let format = formats.get(&place.map(|at| at as u16)).and_then(|id| survey.formats.get(id));
            sheet.put(place[0] as u32, place[1], &CellText::of(value, format), &mut budget)?;
        }
        appearance.merged = workbook.merge_cells_by_sheet_name(&sheet.name).map_err(damaged)?;
        sheet.apply(appearance, &mut budget)?;
    }
    Ok(sheets)
}

fn overwrite(mut stream: impl Write + Seek, bytes: Vec<u8>) -> io::Result<()> {
    stream.rewind()?;
    stream.write_all(&bytes)?;
    stream.flush()
}

#[derive(Default)]
struct Survey {
    /// The number formats that add something to a number, by their ids.
    formats: HashMap<u16, NumberFormat>,
    /// The id of each style's number format.
    styles: Vec<u16>,
    string_lengths: Vec<u16>,
    sheets: Vec<SheetSurvey>,
    /// Where the records stand that hold formulas.
    formulas: Vec<usize>,
    budget: Budget,
}

#[derive(Default)]
struct SheetSurvey {
    appearance: Appearance,
    /// The id of a cell's number format, by its row and column.
    formats: HashMap<[u16; 2], u16>,
}

impl Survey {
    fn of(stream: &[u8]) -> Result<Self, Unusable> {
        let mut survey = Self::default();
        let mut starts = Vec::new();
        let mut version = BIFF8;
        for record in records(stream, 0).take_while(|record| record.kind != END) {
            match record.kind {
                BEGIN => version = record.word(0),
                FORMAT if version == BIFF8 => {
                    survey.formats.extend(NumberFormat::parse(&record.text(2)).map(|format| (record.word(0), format)));
                }
                STYLE => survey.styles.push(record.word(2)),
                SHARED_STRINGS => survey.measure_strings(stream, record.at)?,
                SHEET => starts.push(usize::from(record.word(0)) | usize::from(record.word(2)) << 16),
                NAME => survey.formulas.push(record.at),
                _ => {}
            }
        }
        check_sheet_count(starts.len())?;
        // These two are built in, and so are not in the file.
        survey.formats.extend([9, 10].map(|id| (id, NumberFormat::Percent)));
        let mut unread = stream.len();
        for start in starts {
            let length = survey.add_sheet(stream, start)?.len();
            unread = unread.checked_sub(length).ok_or_else(|| damaged("its sheets overlap"))?;
        }
        Ok(survey)
    }

    /// Returns the bytes that the sheet takes up.
    fn add_sheet(&mut self, stream: &[u8], start: usize) -> Result<Range<usize>, Unusable> {
        let mut sheet = SheetSurvey::default();
        // A chart begins and ends inside its sheet.
        let mut depth = 0;
        let mut end = start;
        for record in records(stream, start) {
            end = record.at + 4 + record.data.len();
            let [row, column] = [record.word(0), record.word(2)];
            let mut styled = Vec::new();
            match record.kind {
                BEGIN => depth += 1,
                END if depth <= 1 => break,
                END => depth -= 1,
                _ if depth > 1 => {}
                ROW if record.word(12) & 0x20 != 0 => sheet.appearance.hidden_rows.push(row.into()..u32::from(row) + 1),
                COLUMN if record.word(8) & 1 != 0 => {
                    sheet.appearance.hidden_columns.push(record.word(0).into()..u32::from(record.word(2)) + 1);
                }
                SHARED_STRING_CELL => {
                    let index = usize::from(record.word(6)) | usize::from(record.word(8)) << 16;
                    // A character takes up to three bytes.
                    self.budget.spend(1, 3 * usize::from(self.string_lengths.get(index).copied().unwrap_or(0)))?;
                }
                NUMBER | SHORT_NUMBER | FORMULA => styled.push(record.word(4)),
                NUMBERS => styled.extend((4..record.data.len().saturating_sub(2)).step_by(6).map(|at| record.word(at))),
                _ => {}
            }
            if matches!(record.kind, FORMULA | SHARED_FORMULA | ARRAY_FORMULA) {
                self.formulas.push(record.at);
            }
            self.budget.spend(styled.len(), 0)?;
            for (column, style) in (column..=u16::MAX).zip(styled) {
                let format = self.styles.get(usize::from(style)).filter(|id| self.formats.contains_key(id));
                sheet.formats.extend(format.map(|&id| ([row, column], id)));
            }
        }
        self.sheets.push(sheet);
        Ok(start..end)
    }

    /// The table runs on through further records. Where one of them begins inside a string's characters, its first
    /// byte says afresh how wide they are.
    fn measure_strings(&mut self, stream: &[u8], at: usize) -> Result<(), Unusable> {
        let mut further = records(stream, at).skip(1).take_while(|next| next.kind == CONTINUE).map(|next| next.data);
        let mut data = records(stream, at).next().and_then(|first| first.data.get(8..)).unwrap_or_default();
        let cut_short = || damaged("its texts are cut short");
        self.string_lengths.clear();
        loop {
            if data.is_empty() {
                let Some(next) = further.next() else { return Ok(()) };
                data = next;
            }
            let length = if data.is_empty() { 0 } else { take(&mut data, 2).ok_or_else(cut_short)? };
            self.budget.spend(1, 0)?;
            self.string_lengths.push(length as u16);
            let Some(mut flags) = take(&mut data, 1) else { continue };
            let runs = if flags & 8 != 0 { take(&mut data, 2).ok_or_else(cut_short)? } else { 0 };
            let phonetics = if flags & 4 != 0 { take(&mut data, 4).ok_or_else(cut_short)? } else { 0 };
            let mut characters = length;
            while characters > data.len() >> (flags & 1) {
                characters -= data.len() >> (flags & 1);
                data = further.next().ok_or_else(cut_short)?;
                flags = take(&mut data, 1).ok_or_else(cut_short)?;
            }
            let mut bytes = (characters << (flags & 1)) + runs * 4 + phonetics;
            while bytes > data.len() {
                bytes -= data.len();
                data = further.next().ok_or_else(cut_short)?;
            }
            data = &data[bytes..];
        }
    }

    /// Only their results are wanted, and calamine would spell a shared formula out again for each of its cells.
    fn drop_formulas(&self, stream: &mut [u8]) {
        for &at in &self.formulas {
            let Some(record) = records(stream, at).next() else { continue };
            let tokens = at + 24..at + 4 + record.data.len();
            match record.kind {
                FORMULA => stream.get_mut(tokens).unwrap_or_default().fill(0),
                _ => stream[at..at + 2].copy_from_slice(&IGNORED.to_le_bytes()),
            }
        }
    }
}

/// Takes a little-endian number of so many bytes off the front.
fn take(data: &mut &[u8], bytes: usize) -> Option<usize> {
    Some(data.split_off(..bytes)?.iter().rev().fold(0, |number, &byte| number << 8 | usize::from(byte)))
}

struct XlsRecord<'a> {
    at: usize,
    kind: u16,
    data: &'a [u8],
}

fn records(stream: &[u8], start: usize) -> impl Iterator<Item = XlsRecord<'_>> {
    let mut rest = stream.get(start..).unwrap_or_default();
    std::iter::from_fn(move || {
        let at = stream.len() - rest.len();
        let kind = take(&mut rest, 2)? as u16;
        let length = take(&mut rest, 2)?;
        Some(XlsRecord { at, kind, data: rest.split_off(..length)? })
    })
}

impl XlsRecord<'_> {
    /// Zero past its end.
    fn word(&self, at: usize) -> u16 {
        take(&mut self.data.get(at..).unwrap_or_default(), 2).unwrap_or(0) as u16
    }

    /// A length, a byte that says whether characters are wide, and the characters.
    fn text(&self, at: usize) -> String {
        let width = 1 + usize::from(self.word(at + 2) & 1);
        let mut data = self.data.get(at + 3..).unwrap_or_default();
        let units: Vec<_> = (0..self.word(at)).map_while(|_| take(&mut data, width)).map(|unit| unit as u16).collect();
        String::from_utf16_lossy(&units)
    }
}
