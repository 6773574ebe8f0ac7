//! What became of each row of a file. Used, skipped and not understood add up to the whole.

use std::{collections::BTreeMap, fmt};

use serde::Serialize;

use super::Unusable;
use crate::domain::{choice::choices, number, text::count};

/// Past this many, the file is of the wrong kind, and a list would help nobody.
pub(super) const MAX_PROBLEMS: usize = 100_000;
const MAX_RANGES: usize = 100;

choices! {
    Skip {
        Heading = "heading", "Headings, titles and notes";
        Empty = "empty", "Empty rows";
        Total = "total", "Totals";
        Hidden = "hidden", "Hidden rows";
        Step = "step", "Steps inside a job";
        NotStarted = "not_started", "Jobs that never started";
        NoGpus = "no_gpus", "Rows without GPUs";
        NoValue = "no_value", "Times with no value";
        Repeat = "repeat", "Repeats of another row";
        NotUsage = "not_usage", "Charges that are not usage";
        UnknownType = "unknown_type", "Instance types with an unknown GPU count";
        Unmatched = "unmatched", "Rows with nothing in the matched columns";
        NotAskedFor = "not_asked_for", "Other jobs, accounts or dates";
        SharedGpu = "shared_gpu", "Jobs on a share of a GPU";
    }
}

#[derive(Debug, Clone, Default, Serialize)]
pub struct ImportReport {
    #[serde(rename = "rows_used")]
    pub used: usize,
    pub skipped: BTreeMap<Skip, Skipped>,
    /// Rows that were left out because they could not be read. Each has a problem.
    #[serde(rename = "rows_not_understood")]
    pub not_understood: usize,
    pub problems: Vec<Problem>,
    /// What a text was read as, unless that is UTF-8.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub encoding: Option<&'static str>,
    /// The lines of a text in UTF-8 that held other bytes.
    #[serde(skip)]
    pub garbled_lines: usize,
}

#[derive(Debug, Clone, Default, Serialize)]
pub struct Skipped {
    pub rows: usize,
    /// The first ranges of lines, each from one line to another. A report on several files has none.
    lines: Vec<(u32, u32)>,
}

#[derive(Debug, Clone, PartialEq, Eq, Serialize)]
pub struct Problem {
    pub line: u32,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub column: Option<String>,
    pub reason: String,
}

/// Why a row does not count.
#[derive(Debug)]
pub(super) enum Unused {
    Skipped(Skip),
    Unreadable { column: Option<String>, reason: String },
}

impl Unused {
    pub(super) fn unreadable(reason: impl Into<String>) -> Self {
        Self::Unreadable { column: None, reason: reason.into() }
    }
}

impl From<Skip> for Unused {
    fn from(skip: Skip) -> Self {
        Self::Skipped(skip)
    }
}

impl ImportReport {
    /// The data records: every row but headings, empty rows and totals.
    pub fn rows(&self) -> usize {
        let data = self.skipped.iter().filter(|(skip, _)| !matches!(skip, Skip::Heading | Skip::Empty | Skip::Total));
        self.used + self.not_understood + data.map(|(_, skipped)| skipped.rows).sum::<usize>()
    }

    pub fn rows_in_file(&self) -> usize {
        self.used + self.not_understood + self.skipped.values().map(|skipped| skipped.rows).sum::<usize>()
    }

    /// What a person should know about the encoding, if anything.
    pub fn encoding_note(&self) -> Option<String> {
        match (self.encoding, self.garbled_lines) {
            (Some(encoding), _) => Some(format!("The text was read as {encoding}.")),
            (None, 0) => None,
            (None, lines) => {
                Some(format!("The text was read as UTF-8, but has other bytes in {}.", count(lines, "line")))
            }
        }
    }

    pub(super) fn require_rows(&self, header_line: u32) -> Result<(), Unusable> {
        match self.rows() {
            0 => Err(Unusable::because(format!("There are no rows under the headings on line {header_line}"))),
            _ => Ok(()),
        }
    }

    /// Adds the report on one of several files.
    pub(super) fn append(&mut self, name: &str, other: Self) {
        self.used += other.used;
        self.not_understood += other.not_understood;
        self.garbled_lines += other.garbled_lines;
        self.encoding = self.encoding.or(other.encoding);
        for (skip, skipped) in other.skipped {
            self.skipped.entry(skip).or_default().rows += skipped.rows;
        }
        let named = |problem: Problem| Problem { reason: format!("{} (in {name})", problem.reason), ..problem };
        self.problems.extend(other.problems.into_iter().map(named));
    }

    /// Someone who has forgotten a filter would not look for it in the count of rows.
    pub fn note_on_hidden_rows(&self) -> Option<String> {
        let hidden = self.skipped.get(&Skip::Hidden)?;
        Some(format!(
            "Left out: {} (line {}). To include hidden rows, clear the filter or unhide them, and save the file again.",
            count(hidden.rows, "hidden row"),
            hidden.format_lines(5)
        ))
    }

    /// For a report on several files.
    pub(super) fn note_on_overlap(&self) -> Option<String> {
        let repeats = count(self.skipped.get(&Skip::Repeat)?.rows, "row");
        Some(format!("The files overlap. What they repeat counts once: {repeats}."))
    }

    pub(super) fn enter(&mut self, line: u32, fate: Result<(), Unused>) -> Result<(), Unusable> {
        match fate {
            Ok(()) => self.used += 1,
            Err(Unused::Skipped(skip)) => self.skipped.entry(skip).or_default().add(line),
            Err(Unused::Unreadable { column, reason }) => {
                self.not_understood += 1;
                self.problems.push(Problem { line, column, reason });
            }
        }
        if self.problems.len() > MAX_PROBLEMS {
            return Err(self.problems[0].first_of_too_many());
        }
        Ok(())
    }

    /// Takes back rows that turned out not to count once the whole file was known.
    pub(super) fn retract(&mut self, mut rows: Vec<(u32, Unused)>) -> Result<(), Unusable> {
        rows.sort_unstable_by_key(|&(line, _)| line);
        self.used -= rows.len();
        rows.into_iter().try_for_each(|(line, why)| self.enter(line, Err(why)))?;
        self.problems.sort_by_key(|problem| problem.line);
        Ok(())
    }
}

impl Skipped {
    fn add(&mut self, line: u32) {
        self.rows += 1;
        let has_room = self.lines.len() < MAX_RANGES;
        match self.lines.last_mut() {
            Some((_, last)) if *last + 1 == line => *last = line,
            _ if has_room => self.lines.push((line, line)),
            _ => {}
        }
    }

    /// `2–4, 7, …`, with at most so many ranges.
    pub fn format_lines(&self, most: usize) -> String {
        let ranges = &self.lines[..most.min(self.lines.len())];
        if ranges.is_empty() {
            return String::new();
        }
        let listed: usize = ranges.iter().map(|(from, to)| (to - from + 1) as usize).sum();
        let words = ranges.iter().map(|(from, to)| if from == to { from.to_string() } else { format!("{from}–{to}") });
        words.chain((listed < self.rows).then(|| "…".into())).collect::<Vec<_>>().join(", ")
    }
}

impl Problem {
    pub(super) fn first_of_too_many(&self) -> Unusable {
        let most = number::format_number(MAX_PROBLEMS.into());
        Unusable::because(format!("More than {most} lines cannot be read. {self}"))
    }
}

impl fmt::Display for Problem {
    fn fmt(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        match &self.column {
            Some(column) => write!(out, "Line {}, {column}: {}", self.line, self.reason),
            None => write!(out, "Line {}: {}", self.line, self.reason),
        }
    }
}
