//! What the four readers share: reading a row's times and numbers, and the totals so far.

use std::collections::{HashMap, HashSet};

use rust_decimal::Decimal;

use super::{
    Doubt, Options,
    columns::When,
    period::Extent,
    runs::{MAX_GPUS, MAX_RUNS, PLAUSIBLE, Runs, fingerprint},
};
use crate::import::{
    Question, Skip,
    report::Unused,
    table::{Row, Table},
    value::{Dates, Numbers, Timestamp},
};

pub struct Tally<'a> {
    /// Of the table that is being read.
    pub header: Row,
    pub options: &'a Options,
    // One program wrote the whole export, so all of its columns are spelt alike.
    pub dates: Dates,
    pub numbers: Numbers,
    pub runs: Runs,
    pub extent: Extent,
    /// Rows of this table that were taken, and then turned out not to count.
    pub retracted: Vec<(u32, Unused)>,
    pub knows_failures: bool,
    pub notes: Vec<String>,
    pub doubts: Vec<Doubt>,
    /// The first and the last time of each series file so far.
    pub sampled: Vec<(i64, i64)>,
    pub parts: usize,
    /// The part in which each row was first seen, if there are several.
    first_seen: HashMap<u64, u16>,
}

impl<'a> Tally<'a> {
    pub fn new(options: &'a Options, parts: usize) -> Self {
        Self {
            header: Row::default(),
            options,
            dates: Dates::new(options.layout.date_order),
            numbers: Numbers::new(options.layout.decimal_mark, None),
            runs: Runs::within(&options.filter),
            extent: Extent::default(),
            retracted: Vec::new(),
            knows_failures: false,
            notes: Vec::new(),
            doubts: Vec::new(),
            sampled: Vec::new(),
            parts,
            first_seen: HashMap::new(),
        }
    }

    pub fn begin(&mut self, table: &Table<'_>) {
        self.header = table.header().clone();
        self.numbers.assume(table.usual_decimal_mark());
    }

    /// Whether the file proved another spelling of dates or numbers than the one that was tried.
    pub fn has_new_spelling(&mut self) -> Result<bool, Question> {
        Ok(self.dates.settle()? | self.numbers.settle()?)
    }

    /// Forgets the totals, and keeps what is known of the spelling.
    pub fn clear(&mut self) {
        let empty = Self::new(self.options, self.parts);
        *self = Self { dates: self.dates.clone(), numbers: self.numbers.clone(), ..empty };
    }

    /// A row that an earlier file has too comes from exports that overlap. Within one file, equal rows can be real.
    pub fn require_new(&mut self, row: &Row) -> Result<(), Skip> {
        if self.parts == 1 || self.first_seen.len() == MAX_RUNS {
            return Ok(());
        }
        let cells = self.header.iter().zip(row.iter()).map(fingerprint).fold(0, u64::wrapping_add);
        let first = *self.first_seen.entry(cells).or_insert(self.runs.part);
        if first == self.runs.part { Ok(()) } else { Err(Skip::Repeat) }
    }

    /// Takes back the runs of these lines.
    pub fn withdraw(&mut self, lines: &HashSet<u32>, why: Skip) {
        self.runs.remove(lines);
        self.retracted.extend(lines.iter().map(|&line| (line, why.into())));
    }

    /// One of each kind is enough, however many files raise it.
    pub fn doubt(&mut self, doubt: Doubt) {
        if self.doubts.iter().all(|earlier| earlier.settings != doubt.settings) {
            self.doubts.push(doubt);
        }
    }

    /// In seconds from 1970.
    pub fn time(&mut self, row: &Row, when: impl Into<When>) -> Result<i64, Unused> {
        let When { date, clock } = when.into();
        let day = self.dates.read(row.cell(date)).ok_or_else(|| self.header.bad_cell(row, date, "a date or a time"))?;
        let stamp = match clock {
            Some(clock) => {
                self.with_clock(day, row, clock).ok_or_else(|| self.header.bad_cell(row, clock, "a time"))?
            }
            None => day,
        };
        let seconds = Some(stamp.seconds()).filter(|seconds| PLAUSIBLE.contains(seconds));
        seconds.ok_or_else(|| self.header.bad_cell(row, date, "a time from 1990 to 2099"))
    }

    fn with_clock(&mut self, day: Timestamp, row: &Row, column: usize) -> Option<Timestamp> {
        let text = row.get(column);
        match text.parse::<u8>() {
            Ok(hour) => day.with_clock(&format!("{hour}:00")),
            Err(_) => day.with_clock(text).or_else(|| self.dates.read(row.cell(column))),
        }
    }

    pub fn number(&mut self, row: &Row, column: usize) -> Result<Decimal, Unused> {
        self.numbers.read(row.cell(column)).ok_or_else(|| self.header.bad_cell(row, column, "a number"))
    }

    /// A number of GPUs, nodes or GPU-hours.
    pub fn amount(&mut self, row: &Row, column: usize) -> Result<Decimal, Unused> {
        let amount =
            Some(self.number(row, column)?).filter(|amount| (Decimal::ZERO..=MAX_GPUS.into()).contains(amount));
        amount.ok_or_else(|| self.header.bad_cell(row, column, "a number from 0 to 10,000,000"))
    }
}
