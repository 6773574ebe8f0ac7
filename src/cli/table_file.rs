//! A table in a file, as `usage` and `import` take it.

use std::{
    fs::File,
    io::{self, Read, Seek, Write},
    path::{Path, PathBuf},
};

use anyhow::Context;
use serde_json::{Value, json};

use super::progress;
use crate::{
    domain::number::format_number,
    import::{ImportReport, MAX_TEXT_BYTES, ReadSeek, Unusable},
};

/// Gives `reader` each file with its name, and shows its progress on a terminal.
pub fn read<T>(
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
