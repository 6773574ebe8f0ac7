//! Finding the headings: under which separator, on which line, in which sheet.

use std::{cmp::Reverse, collections::HashSet};

use encoding_rs::Encoding;

use super::{
    Dialect, HeaderMatcher, Layout, Row,
    lines::{TextLine, TextLines},
    other_files,
    records::Records,
    workbook::Worksheet,
};
use crate::{
    domain::text::quoted,
    import::{Question, Unusable, heading::name_of, value},
};

/// How far down the headings may stand.
const LOOKED_AT: usize = 60;

struct Candidate {
    header: Row,
    known: usize,
    /// The rows below that are exactly as wide.
    matching: usize,
}

/// `is_whole` says whether the sample is all of the file.
pub fn find_in_text(
    sample: &[u8],
    is_whole: bool,
    encoding: &'static Encoding,
    told_line: Option<u32>,
    knows: HeaderMatcher,
) -> Result<(Row, Dialect), Unusable> {
    let mut lines = TextLines::new(sample, encoding);
    let mut line = TextLine::default();
    let mut start = Vec::new();
    let mut fixed_width = None;
    while start.len() < LOOKED_AT && lines.next(&mut line)? {
        fixed_width = fixed_width.or_else(|| Dialect::ruled_by(&line.text));
        start.extend(Some(line.text.trim_matches([' ', '\t']).to_owned()).filter(|text| !text.is_empty()));
    }
    other_files::refuse_by_lines(&start)?;

    let mut found = Vec::new();
    for dialect in dialects(&start).into_iter().chain(fixed_width) {
        let mut records = Records::new(&dialect, TextLines::new(sample, encoding), None);
        let (mut rows, mut row) = (Vec::new(), Row::default());
        while rows.len() < LOOKED_AT && records.next(&mut row)? {
            if row.filled().next().is_some() && told_line.is_none_or(|told| row.line >= told) {
                rows.push(row.clone());
            }
        }
        drop(records);
        // The sample ends inside its last row, whose open quotation mark would make many cells of one.
        if !is_whole && (2..LOOKED_AT).contains(&rows.len()) {
            rows.pop();
        }
        found.extend(best_row(&rows, told_line, knows).map(|candidate| (candidate, dialect)));
    }
    let best = found.into_iter().min_by_key(|(candidate, _)| {
        let width = candidate.header.filled().count();
        Reverse((width > 1, candidate.known, candidate.matching, width))
    });
    best.map(|(candidate, dialect)| (candidate.header, dialect)).ok_or_else(|| no_headings(told_line))
}

fn dialects(start: &[String]) -> Vec<Dialect> {
    let quoting = |separator: &str| Dialect::separated(separator, true);
    let declared = start.first().map(|line| line.trim_matches('"')).filter(|line| line.len() == 5);
    if let Some(separator) = declared.and_then(|line| line.strip_prefix("sep=").or(line.strip_prefix("SEP="))) {
        return vec![quoting(separator)];
    }
    let usual = [",", ";", "\t", "|"].map(quoting);
    // With a separator that spreadsheets use, the export may have been through one, and have quotes.
    let is_untouched = |Dialect { separator, .. }: &Dialect| match separator.as_str() {
        "," => false,
        ";" | "\t" => !start.iter().any(|line| line.contains(&format!("{separator}\""))),
        _ => true,
    };
    start.iter().find_map(|line| sacct_dialect(line)).filter(is_untouched).into_iter().chain(usual).collect()
}

/// sacct puts any string between its headings, which are letters only.
fn sacct_dialect(line: &str) -> Option<Dialect> {
    let is_sacct = |heading: &str| ["alloctres", "allocgres"].contains(&heading.to_ascii_lowercase().as_str());
    let after = line.trim_start_matches(|c: char| c.is_ascii_alphanumeric());
    let separator = after.split(|c: char| c.is_ascii_alphanumeric()).next()?.trim_matches(' ');
    let plain = !separator.is_empty() && !line.contains('"');
    (plain && line.split(separator).any(|heading| is_sacct(heading.trim())))
        .then(|| Dialect::separated(separator, false))
}

/// The row with the most headings that the reader knows, then the fullest, then the first.
fn best_row(rows: &[Row], told_line: Option<u32>, knows: HeaderMatcher) -> Option<Candidate> {
    let mut widths: Vec<_> = rows.iter().map(|row| row.filled().count()).collect();
    widths.sort_unstable();
    let usual_width = *widths.get(widths.len() / 2)?;
    let candidates = rows.iter().enumerate().filter_map(|(at, row)| {
        let known = row.filled().filter(|cell| cell.len() < 500 && knows(cell)).collect::<HashSet<_>>().len();
        let width = row.filled().count();
        // Headings can be years, but hardly dates.
        let has_numbers = row.filled().any(value::is_number);
        let has_dates = row.filled().any(value::is_date);
        let enough_known = if has_dates { 3 } else { 2 * usize::from(has_numbers) };
        let plausible = width * 2 >= usual_width && (known >= enough_known || (known > 0 && at == 0 && width > 2));
        told_line.map_or(plausible, |told| told == row.line).then_some((at, known, width))
    });
    let (at, known, _) = candidates.min_by_key(|&(_, known, width)| Reverse((width > 1, known, width)))?;
    let matching = rows[at + 1..].iter().filter(|row| row.len() == rows[at].len()).count();
    Some(Candidate { header: rows[at].clone(), known, matching })
}

/// The sheet that was named, or the one that plainly is the table. Between equals, a person decides.
pub fn choose_sheet(
    mut sheets: Vec<Worksheet>,
    layout: &Layout,
    knows: HeaderMatcher,
) -> Result<(Row, Vec<Row>), Unusable> {
    if let Some(name) = &layout.sheet {
        let exact = sheets.iter().position(|sheet| sheet.name == *name);
        let Some(at) = exact.or_else(|| sheets.iter().position(|sheet| name_of(&sheet.name) == name_of(name))) else {
            let text = format!("There is no sheet called {}. Which sheet holds the table?", quoted(name));
            return Err(Question::naming("sheet", text, sheets.iter().map(|sheet| sheet.name.as_str())).into());
        };
        sheets = vec![sheets.swap_remove(at)];
    } else {
        sheets.retain(|sheet| !sheet.hidden);
    }
    let headed = sheets.into_iter().filter_map(|sheet| {
        let from = sheet.rows.partition_point(|row| layout.header_line.is_some_and(|told| row.line < told));
        let start = &sheet.rows[from..sheet.rows.len().min(from + LOOKED_AT)];
        Some((best_row(start, layout.header_line, knows)?, sheet))
    });
    let mut tables: Vec<_> = headed.collect();
    let weight = |found: &Candidate| found.known + usize::from(found.header.filled().count() > 1);
    let most = tables.iter().map(|(found, _)| weight(found)).max().unwrap_or_default();
    tables.retain(|(found, _)| weight(found) * 2 > most || most == 0);
    if tables.len() > 1 {
        let text = "Several sheets hold a table. Which one should be read?".into();
        return Err(Question::naming("sheet", text, tables.iter().map(|(_, sheet)| sheet.name.as_str())).into());
    }
    tables.pop().map(|(found, sheet)| (found.header, sheet.rows)).ok_or_else(|| no_headings(layout.header_line))
}

fn no_headings(told_line: Option<u32>) -> Unusable {
    Unusable::because(match told_line {
        Some(line) => format!("There are no headings on line {line}"),
        None => format!(
            "No line of column headings was found among the first {LOOKED_AT}. Add one, or for sacct leave out --noheader"
        ),
    })
}
