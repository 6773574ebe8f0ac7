//! A table in a file, as `usage` and `import` take it.

use std::{
    fs::File,
    io::{self, Read, Seek, Write},
    path::{Path, PathBuf},
};

use anyhow::Context;
use encoding_rs::Encoding;
use serde_json::{Value, json};

use super::progress;
use crate::{
    domain::number::format_number,
    import::{DateOrder, DecimalMark, ImportReport, Layout, MAX_TEXT_BYTES, ReadSeek, Unusable, read_encoding},
};

#[derive(clap::Args)]
#[command(next_help_heading = "Where the file leaves it open")]
pub struct LayoutArgs {
    /// The sheet of a workbook
    #[arg(long, value_name = "NAME")]
    sheet: Option<String>,
    /// The line that holds the headings
    #[arg(long, value_name = "LINE")]
    header_line: Option<u32>,
    /// The encoding of a text file without a byte-order mark, such as windows-1252
    #[arg(long, value_name = "NAME", value_parser = read_encoding)]
    encoding: Option<&'static Encoding>,
    /// How to read 3/11/2027: day-first or month-first
    #[arg(long, value_name = "ORDER")]
    date_order: Option<DateOrder>,
    /// How to read 1.234: point or comma
    #[arg(long, value_name = "MARK")]
    decimal_mark: Option<DecimalMark>,
}

impl From<LayoutArgs> for Layout {
    fn from(LayoutArgs { sheet, header_line, encoding, date_order, decimal_mark }: LayoutArgs) -> Self {
        Self { sheet, header_line, encoding, date_order, decimal_mark }
    }
}

/// Shows its progress on a terminal.
pub fn read<T>(path: &Path, reader: impl FnOnce(&mut dyn ReadSeek) -> Result<T, Unusable>) -> anyhow::Result<T> {
    let file = open(path).with_context(|| format!("cannot read {}", path.display()))?;
    let bar = progress::bytes("Reading", file.metadata()?.len());
    reader(&mut bar.wrap_read(file)).with_context(|| path.display().to_string())
}

/// As [`read`], for files that belong together. Each comes with its name.
pub fn read_all<T>(
    paths: &[PathBuf],
    reader: impl FnOnce(&mut [(&str, &mut dyn ReadSeek)]) -> Result<T, Unusable>,
) -> anyhow::Result<T> {
    let bar = progress::bytes("Reading", 0);
    let mut files = Vec::new();
    for path in paths {
        let file = open(path).with_context(|| format!("cannot read {}", path.display()))?;
        bar.inc_length(file.metadata()?.len());
        files.push((path.display().to_string(), bar.wrap_read(file)));
    }
    let mut named: Vec<_> = files.iter_mut().map(|(name, file)| (name.as_str(), file as &mut dyn ReadSeek)).collect();
    match (reader(&mut named), paths) {
        (outcome, [only]) => outcome.with_context(|| only.display().to_string()),
        (outcome, _) => Ok(outcome?),
    }
}

/// A pipe is kept in a temporary file, since a table may have to be read twice.
fn open(path: &Path) -> io::Result<File> {
    let pipe: Box<dyn Read> = match path.as_os_str() == "-" {
        true => Box::new(io::stdin()),
        false if path.metadata()?.is_file() => return File::open(path),
        false => Box::new(File::open(path)?),
    };
    let mut kept = tempfile::tempfile()?;
    io::copy(&mut pipe.take(MAX_TEXT_BYTES + 1), &mut kept)?;
    kept.rewind()?;
    Ok(kept)
}

/// Text from a file must not steer the terminal.
pub fn printable(text: &str) -> String {
    text.replace(char::is_control, " ")
}

fn encoding_note(report: &ImportReport) -> Option<String> {
    let note = report.encoding_note()?;
    Some(format!("{note} If letters or currency signs look wrong, name its encoding with --encoding."))
}

pub fn add_report(answer: &mut Value, report: &ImportReport) {
    if let Some(note) = encoding_note(report) {
        match &mut answer["notes"] {
            Value::Array(notes) => notes.push(note.into()),
            none => *none = json!([note]),
        }
    }
    answer["rows"] = json!(report.rows());
    if let (Value::Object(answer), Value::Object(members)) = (answer, json!(report)) {
        answer.extend(members);
    }
}

pub fn describe_report(report: &ImportReport, out: &mut impl Write) -> io::Result<()> {
    let rows = |rows: usize| format_number(rows.into());
    if let Some(note) = encoding_note(report) {
        writeln!(out, "\n{note}")?;
    }
    writeln!(out, "\n{:>10}  Rows used", rows(report.used))?;
    for (skip, skipped) in &report.skipped {
        let lines = skipped.format_lines(5);
        let lines = if lines.is_empty() { lines } else { format!(": line {lines}") };
        writeln!(out, "{:>10}  {skip}{lines}", rows(skipped.rows))?;
    }
    if report.not_understood > 0 {
        writeln!(out, "{:>10}  Not understood", rows(report.not_understood))?;
    }
    writeln!(out, "{:>10}  Rows in the file", rows(report.rows_in_file()))?;
    if !report.problems.is_empty() {
        writeln!(out)?;
    }
    report.problems.iter().try_for_each(|problem| writeln!(out, "{}", printable(&problem.to_string())))
}
