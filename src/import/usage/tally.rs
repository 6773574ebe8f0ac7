//! What the four readers share: reading a row's times and numbers, and the totals so far.

use std::{
    collections::{HashMap, HashSet},
    ops::Range,
};

use rust_decimal::Decimal;

use super::{
    columns::When,
    options::{Options, Repeated},
    period::Extent,
    runs::{MAX_GPUS, MAX_RUNS, PLAUSIBLE, Runs, fingerprint},
};
use crate::import::{
    Question, Skip, Unusable,
    report::Unused,
    table::{Row, Table},
    value::{Dates, Length, Numbers, Timestamp, read_duration},
};

/// One format. It sees each data row of one table once.
pub trait Reader {
    fn take(&mut self, row: &Row, tally: &mut Tally<'_>) -> Result<(), Unused>;

    /// Adds whatever could not be known before the last row.
    fn finish(self: Box<Self>, _: &mut Tally<'_>) -> Result<(), Unusable> {
        Ok(())
    }
}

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
    pub settled: Settled,
    has_settled_more: bool,
    /// The times that earlier files cover of each series.
    pub sampled: HashMap<u64, Vec<Range<i64>>>,
    pub parts: usize,
    /// The part in which each row was first seen, if there are several.
    first_seen: HashMap<u64, u16>,
}

/// What the rows have proved about the way in which they must be read.
#[derive(Clone, Default, PartialEq, Eq)]
pub struct Settled {
    pub times_column: Option<String>,
    pub includes_last_day: bool,
    pub goes_by_duration: bool,
    /// The column of GPUs lists their indexes.
    pub lists_devices: bool,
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
            settled: Settled::default(),
            has_settled_more: false,
            sampled: HashMap::new(),
            parts,
            first_seen: HashMap::new(),
        }
    }

    pub fn begin(&mut self, table: &Table<'_>) {
        self.header = table.header().clone();
        self.numbers.assume(table.usual_decimal_mark());
    }

    /// Notes what the rows have proved. If that is new, they are read again.
    pub fn settle(&mut self, change: impl FnOnce(&mut Settled)) {
        let before = self.settled.clone();
        change(&mut self.settled);
        self.has_settled_more |= self.settled != before;
    }

    /// Whether the file proved another spelling or another reading than the one that was tried.
    pub fn has_learnt_more(&mut self) -> Result<bool, Question> {
        Ok((self.dates.settle()? | self.numbers.settle()?) || self.has_settled_more)
    }

    /// Forgets the totals, and keeps what the file has proved.
    pub fn clear(&mut self) {
        let empty = Self::new(self.options, self.parts);
        *self =
            Self { dates: self.dates.clone(), numbers: self.numbers.clone(), settled: self.settled.clone(), ..empty };
    }

    /// A row that an earlier file has too comes from exports that overlap. Within one file, equal rows can be real.
    pub fn require_new(&mut self, row: &Row) -> Result<(), Skip> {
        if self.parts == 1 || self.options.repeats == Some(Repeated::Add) || self.first_seen.len() == MAX_RUNS {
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

    /// In seconds from 1970.
    #[inline]
    pub fn time(&mut self, row: &Row, when: impl Into<When>) -> Result<i64, Unused> {
        self.stamp(row, when.into()).map(Timestamp::seconds)
    }

    #[inline]
    pub fn stamp(&mut self, row: &Row, When { date, clock }: When) -> Result<Timestamp, Unused> {
        let day = self.dates.read(row.cell(date)).ok_or_else(|| self.header.bad_cell(row, date, "a date or a time"))?;
        let stamp = match clock {
            Some(clock) => {
                self.with_clock(day, row, clock).ok_or_else(|| self.header.bad_cell(row, clock, "a time"))?
            }
            None => day,
        };
        let plausible = Some(stamp).filter(|stamp| PLAUSIBLE.contains(&stamp.seconds()));
        plausible.ok_or_else(|| self.header.bad_cell(row, date, "a time from 1990 to 2099"))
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

    /// GPU time in a unit of so many hours, or written as a length such as `28:30:00`.
    pub fn gpu_hours(&mut self, row: &Row, column: usize, hours_in_unit: Decimal) -> Result<Decimal, Unused> {
        let hours = match (self.number(row, column), read_duration(row.get(column))) {
            (Err(_), Some(Length::Seconds(seconds))) => Decimal::from(seconds) / Decimal::from(3_600),
            (number, _) => number?.saturating_mul(hours_in_unit).round_dp(9),
        };
        let possible = Some(hours).filter(|hours| (Decimal::ZERO..=Decimal::from(MAX_GPUS * 1_000)).contains(hours));
        possible.ok_or_else(|| self.header.bad_cell(row, column, "a possible amount of GPU time"))
    }

    /// A number of GPUs or nodes.
    pub fn amount(&mut self, row: &Row, column: usize) -> Result<Decimal, Unused> {
        let amount =
            Some(self.number(row, column)?).filter(|amount| (Decimal::ZERO..=MAX_GPUS.into()).contains(amount));
        amount.ok_or_else(|| self.header.bad_cell(row, column, "a number from 0 to 10,000,000"))
    }
}
