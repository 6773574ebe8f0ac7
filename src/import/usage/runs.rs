//! Every format comes down to runs: so many GPUs, from one time to another.

use std::{
    cmp::Reverse,
    collections::HashSet,
    hash::{BuildHasher, Hash},
    ops::Range,
};

use rust_decimal::{Decimal, prelude::ToPrimitive};
use serde::Serialize;
use time::PrimitiveDateTime;

use super::{
    options::Filter,
    packed::{PackedRun, curve, gpu_hours, hours_and_failed, peak, set_aside_for_peak, trim_overlaps},
};
use crate::{
    domain::text::shortened,
    import::{
        Skip,
        report::Unused,
        value::{DAY, HOUR, Timestamp},
    },
};

pub const MAX_GPUS: i64 = 10_000_000;
/// From 1990 to 2099. Other years are placeholders, such as 1970 for "never" and 9999 for "not yet".
pub const PLAUSIBLE: Range<i64> = 631_152_000..4_102_444_800;
/// The start of a run whose time is not known.
pub const UNDATED: i64 = 0;
pub const MAX_RUNS: usize = 10_000_000;
const MAX_EXPECTED_RUNS: u64 = 2_000_000;
const LONGEST_YEARS: i64 = 5;
const LARGEST_JOBS: usize = 10;
const BILLION: i64 = 1_000_000_000;

#[derive(Debug, Clone, Copy)]
pub struct Run {
    pub line: u32,
    pub start: i64,
    /// How long it counts for.
    pub seconds: i64,
    /// When it let go of its GPUs, which a change of the clocks can move away from `start + seconds`.
    pub end: i64,
    pub gpus: Decimal,
    /// With the start, equal for the repeats of one run.
    pub identity: Option<u64>,
    pub failed: bool,
}

impl Run {
    pub fn new(line: u32, start: i64, end: i64, gpus: Decimal) -> Self {
        Self { line, start, seconds: end.saturating_sub(start), end, gpus, identity: None, failed: false }
    }

    pub fn undated(line: u32, seconds: i64, gpus: Decimal) -> Self {
        Self::new(line, UNDATED, seconds, gpus)
    }

    /// The same job with another start is another run.
    pub fn identified_by(self, job: impl Hash) -> Self {
        Self { identity: Some(fingerprint(job)), ..self }
    }

    /// GPU-hours spread evenly over a time.
    pub fn spreading(line: u32, start: i64, end: i64, gpu_hours: Decimal) -> Result<Self, Unused> {
        let gpus = gpu_hours.checked_mul(HOUR.into()).and_then(|seconds| seconds.checked_div((end - start).into()));
        Ok(Self::new(line, start, end, gpus.ok_or_else(|| Unused::unreadable("It has GPU-hours, but takes no time"))?))
    }
}

pub struct Runs {
    /// Which of several files is being read.
    pub part: u16,
    period: Range<i64>,
    /// The hours that the clocks went back by, and that all later times were moved on.
    inserted_seconds: i64,
    /// The hours of each night among which the clocks repeated one. Jobs within them may not have run together.
    repeated_hours: Vec<Range<i64>>,
    /// Even within one file, as joined exports of sacct do.
    pub may_list_a_job_twice: bool,
    kept: Vec<PackedRun>,
    pub largest: Vec<Job>,
}

#[derive(Debug, Clone, Serialize)]
pub struct Job {
    pub id: String,
    pub name: String,
    pub gpu_hours: Decimal,
    #[serde(skip)]
    work: i128,
    #[serde(skip)]
    place: (u16, u32),
}

#[derive(Debug, Clone, Default)]
pub struct Load {
    pub gpu_hours: Decimal,
    /// Part of `gpu_hours`.
    pub failed_gpu_hours: Decimal,
    pub peak_gpus: Decimal,
    /// The days that were asked for. Where none were, as `recorded`.
    pub span: Option<(PrimitiveDateTime, PrimitiveDateTime)>,
    /// From the first start to the last end.
    pub recorded: Option<(PrimitiveDateTime, PrimitiveDateTime)>,
    /// The mean GPUs in use in each hour, from the hour in which the span starts.
    pub curve: Vec<Decimal>,
}

/// The hours of jobs that have a length but no time, and so no place in a [`Load`].
#[derive(Debug, Clone, Copy, Default)]
pub struct Undated {
    pub gpu_hours: Decimal,
    pub failed_gpu_hours: Decimal,
}

impl Runs {
    pub fn within(filter: &Filter) -> Self {
        let from = filter.from.map_or(i64::MIN, |day| Timestamp::start_of(day).seconds());
        let to = filter.to.map_or(i64::MAX, |day| Timestamp::start_of(day).seconds() + DAY);
        Self {
            part: 0,
            period: from..to,
            inserted_seconds: 0,
            repeated_hours: Vec::new(),
            may_list_a_job_twice: false,
            kept: Vec::new(),
            largest: Vec::new(),
        }
    }

    /// A list that grows is copied again and again, which for a million runs is a tenth of the time.
    pub fn expect(&mut self, runs: u64) {
        self.kept.reserve(runs.min(MAX_EXPECTED_RUNS) as usize);
    }

    pub fn covers(&self, time: i64) -> bool {
        self.period.contains(&time)
    }

    /// How much of a run lies within the dates that were asked for, if any of it does.
    pub fn share_of(&self, run: &Run) -> Option<Decimal> {
        let within = run.end.min(self.period.end) - run.start.max(self.period.start);
        match self.covers(run.start) {
            true if run.end <= self.period.end => Some(Decimal::ONE),
            _ => (within > 0).then(|| Decimal::from(within) / Decimal::from(run.end - run.start)),
        }
    }

    /// Makes room for an hour that the clocks repeat. False if it lies outside the dates that were asked for.
    pub fn insert_hour(&mut self, at: i64) -> bool {
        let is_covered = self.covers(at);
        if is_covered {
            self.inserted_seconds += HOUR;
            self.period.end = self.period.end.saturating_add(HOUR);
        }
        is_covered
    }

    /// Each job that crossed the change narrows down which hour it was.
    pub fn clocks_went_back(&mut self, hours: Range<i64>) {
        match self.repeated_hours.iter_mut().find(|known| known.start < hours.end && hours.start < known.end) {
            Some(known) => *known = known.start.max(hours.start)..known.end.min(hours.end),
            None => self.repeated_hours.push(hours),
        }
    }

    /// Keeps the part of a run that lies within the dates that were asked for.
    pub fn add(&mut self, run: Run) -> Result<(), Unused> {
        if run.seconds < 0 {
            return Err(Unused::unreadable("It ends before it starts"));
        }
        if run.seconds.max(run.end.saturating_sub(run.start)) > LONGEST_YEARS * 366 * DAY {
            return Err(Unused::unreadable(format!("It claims to run for more than {LONGEST_YEARS} years")));
        }
        let billionths = in_billionths(run.gpus).filter(|billionths| billionths.saturating_abs() <= MAX_GPUS * BILLION);
        let billionths = billionths.ok_or_else(|| Unused::unreadable("It claims more than 10,000,000 GPUs"))?;
        if self.kept.len() == MAX_RUNS {
            return Err(Unused::unreadable("The most is 10,000,000 rows with GPUs. Narrow it by dates"));
        }
        if run.start == UNDATED && !self.covers(UNDATED) {
            return Err(Unused::unreadable("It has no start, so it cannot be narrowed by dates"));
        }
        let start = run.start.max(self.period.start);
        let until = |end: i64| (end.min(self.period.end) - start).max(0) as u32;
        let (seconds, held) = (until(run.start + run.seconds), until(run.end));
        if seconds == 0 && !self.covers(run.start) {
            return Err(Skip::NotAskedFor.into());
        }
        let Run { line, failed, .. } = run;
        let identity = run.identity.unwrap_or(u64::from(self.part) << 32 | u64::from(line));
        self.kept.push(PackedRun { start, billionths, identity, seconds, held, line, part: self.part, failed });
        Ok(())
    }

    /// As [`Self::add`], and remembers the largest jobs so that a person can pick one.
    pub fn add_job(&mut self, run: Run, id: &str, name: &str) -> Result<(), Unused> {
        self.add(run)?;
        let work = self.kept.last().map_or(0, PackedRun::work);
        let is_among = self.largest.get(LARGEST_JOBS - 1).is_none_or(|least| work > least.work);
        if is_among && !id.is_empty() && self.largest.iter().all(|job| job.id != id || job.work < work) {
            self.largest.retain(|job| job.id != id);
            let at = self.largest.partition_point(|job| job.work >= work);
            let (id, name) = (shortened(id, 200), shortened(name, 80));
            self.largest.insert(at, Job { id, name, gpu_hours: gpu_hours(work), work, place: (self.part, run.line) });
            self.largest.truncate(LARGEST_JOBS);
        }
        Ok(())
    }

    /// Forgets the runs on these lines of the present file.
    pub fn remove(&mut self, lines: &HashSet<u32>) {
        if lines.is_empty() {
            return;
        }
        let stays = |(part, line): (u16, u32)| part != self.part || !lines.contains(&line);
        self.kept.retain(|run| stays((run.part, run.line)));
        self.largest.retain(|job| stays(job.place));
    }

    /// Of a run that is there twice, the longer counts: the other was exported while it still ran.
    /// `repeated` gets the file and the line of each that does not count.
    pub fn load(&mut self, mut repeated: impl FnMut(u16, u32)) -> (Load, Undated) {
        let mut runs = std::mem::take(&mut self.kept);
        runs.sort_unstable_by_key(|run| (run.start, run.identity, Reverse(run.seconds), run.part, run.line));
        runs.dedup_by(|later, kept| {
            let repeats = (later.start, later.identity) == (kept.start, kept.identity);
            if repeats {
                repeated(later.part, later.line);
            }
            repeats
        });
        if self.may_list_a_job_twice || self.part > 0 {
            trim_overlaps(&mut runs, self.may_list_a_job_twice, &mut repeated);
        }
        let first_dated = runs.partition_point(|run| run.start <= UNDATED);
        let (undated, runs) = runs.split_at_mut(first_dated);
        let (gpu_hours, failed_gpu_hours) = hours_and_failed(undated);
        (self.dated_load(runs).unwrap_or_default(), Undated { gpu_hours, failed_gpu_hours })
    }

    fn dated_load(&self, runs: &mut [PackedRun]) -> Option<Load> {
        let first = runs.first()?.start;
        let last = runs.iter().map(|run| run.start + i64::from(run.held)).max()?;
        // Days that were asked for count even if they were idle.
        let from =
            if self.period.start == i64::MIN { first } else { self.period.start.max(PLAUSIBLE.start).min(first) };
        let until = if self.period.end == i64::MAX { last } else { self.period.end.min(PLAUSIBLE.end).max(last) };
        let mut curve = curve(runs, from - from % HOUR);
        if until > last {
            curve.resize(curve.len().max((until / HOUR - from / HOUR) as usize), Decimal::ZERO);
        }
        let written =
            |from, until: i64| (Timestamp::at(from).written(), Timestamp::at(until - self.inserted_seconds).written());
        let (gpu_hours, failed_gpu_hours) = hours_and_failed(runs);
        let largest_set_aside = set_aside_for_peak(runs, &self.repeated_hours);
        Some(Load {
            gpu_hours,
            failed_gpu_hours,
            peak_gpus: self::gpu_hours(peak(runs).max(largest_set_aside) * i128::from(HOUR)),
            span: Some(written(from, until)),
            recorded: Some(written(first, last)),
            curve,
        })
    }
}

pub fn fingerprint(value: impl Hash) -> u64 {
    foldhash::quality::FixedState::default().hash_one(value)
}

fn in_billionths(gpus: Decimal) -> Option<i64> {
    match gpus.scale() {
        0 => i64::try_from(gpus.mantissa()).ok()?.checked_mul(BILLION),
        _ => gpus.checked_mul(BILLION.into())?.round().to_i64(),
    }
}
