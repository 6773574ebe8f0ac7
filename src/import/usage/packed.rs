//! The arithmetic on runs: their hours, their peak and their curve.
//!
//! GPUs are counted in billionths, as whole numbers, so that a million runs add up quickly and exactly.

use std::{collections::HashMap, ops::Range};

use rust_decimal::Decimal;

use crate::import::value::HOUR;

/// A run in 40 bytes.
pub struct PackedRun {
    pub start: i64,
    pub billionths: i64,
    pub identity: u64,
    pub seconds: u32,
    pub held: u32,
    pub line: u32,
    pub part: u16,
    pub failed: bool,
}

impl PackedRun {
    pub fn work(&self) -> i128 {
        i128::from(self.billionths) * i128::from(self.seconds)
    }
}

pub fn hours_and_failed(runs: &[PackedRun]) -> (Decimal, Decimal) {
    let failed = runs.iter().filter(|run| run.failed);
    (gpu_hours(runs.iter().map(PackedRun::work).sum()), gpu_hours(failed.map(PackedRun::work).sum()))
}

/// To the millionth.
pub fn gpu_hours(work: i128) -> Decimal {
    let millionth = i128::from(HOUR) * 1_000;
    Decimal::try_from_i128_with_scale((work + millionth / 2).div_euclid(millionth), 6)
        .unwrap_or(Decimal::MAX)
        .normalize()
}

/// `sacct -T` cuts a job at the edges of each export, so exports that overlap list it with different starts. What a
/// job repeats of itself is cut off, and `repeated` gets the file and the line of each run that has nothing left.
/// The runs are in the order of their starts, before and after.
pub fn trim_overlaps(runs: &mut Vec<PackedRun>, also_within_a_file: bool, mut repeated: impl FnMut(u16, u32)) {
    let mut identities: Vec<_> = runs.iter().map(|run| run.identity).collect();
    identities.sort_unstable();
    let recurring = identities.windows(2).filter(|pair| pair[0] == pair[1]);
    let mut latest: HashMap<u64, Option<Latest>> = recurring.map(|pair| (pair[0], None)).collect();
    if latest.is_empty() {
        return;
    }
    runs.retain_mut(|run| {
        let Some(latest) = latest.get_mut(&run.identity) else { return true };
        let end = run.start + i64::from(run.held);
        let is_same_job = |it: &Latest| it.billionths == run.billionths && (also_within_a_file || it.part != run.part);
        if let Some(earlier) = latest.filter(is_same_job).filter(|earlier| earlier.end > run.start) {
            if end <= earlier.end {
                repeated(run.part, run.line);
                return false;
            }
            let overlap = (earlier.end - run.start) as u32;
            run.start = earlier.end;
            run.held -= overlap;
            run.seconds = run.seconds.saturating_sub(overlap);
        }
        *latest = Some(Latest { end, billionths: run.billionths, part: run.part });
        true
    });
    runs.sort_by_key(|run| run.start);
}

#[derive(Clone, Copy)]
struct Latest {
    end: i64,
    billionths: i64,
    part: u16,
}

/// Has the runs that start within these hours take their GPUs only after them, and returns the largest of those.
/// The runs stay in the order of their starts.
pub fn set_aside_for_peak(runs: &mut [PackedRun], stretches: &[Range<i64>]) -> i128 {
    let mut largest = 0;
    for hours in stretches {
        let first = runs.partition_point(|run| run.start < hours.start);
        for run in runs[first..].iter_mut().take_while(|run| run.start < hours.end) {
            largest = largest.max(run.billionths);
            run.held = run.held.saturating_sub((hours.end - run.start) as u32);
            run.start = hours.end;
        }
    }
    largest.into()
}

/// At equal times, ends come first. The runs are in the order of their starts.
pub fn peak(runs: &[PackedRun]) -> i128 {
    let lasting = || runs.iter().filter(|run| run.held > 0);
    let mut ends = Vec::with_capacity(runs.len());
    ends.extend(lasting().map(|run| (run.start + i64::from(run.held), run.billionths)));
    ends.sort_unstable_by_key(|&(end, _)| end);
    let mut ends = ends.into_iter().peekable();
    let mut starts = lasting().peekable();
    let (mut level, mut peak) = (0, 0);
    while let Some(run) = starts.next() {
        while let Some((_, billionths)) = ends.next_if(|&(end, _)| end <= run.start) {
            level -= i128::from(billionths);
        }
        level += i128::from(run.billionths);
        // A bill's correction is negative, so only the level after all starts at one time is real.
        if starts.peek().is_none_or(|next| next.start > run.start) {
            peak = peak.max(level);
        }
    }
    peak
}

/// Each run touches four numbers however long it is: what it adds to its first and its last hour,
/// and the change of level after each.
pub fn curve(runs: &[PackedRun], from: i64) -> Vec<Decimal> {
    let edges = |run: &PackedRun| (run.start - from, run.start - from + i64::from(run.seconds));
    let last = runs.iter().map(|run| edges(run).1).max().unwrap_or_default();
    let mut hours = vec![(0_i128, 0_i128); (last / HOUR + 1) as usize];
    for run in runs {
        let (start, end) = edges(run);
        for (time, change) in [(start, i128::from(run.billionths)), (end, -i128::from(run.billionths))] {
            let (work, level_change) = &mut hours[(time / HOUR) as usize];
            *work += change * i128::from(HOUR - time % HOUR);
            *level_change += change;
        }
    }
    hours.truncate(((last + HOUR - 1) / HOUR) as usize);
    let mut level = 0;
    let mean = |(work, change): (i128, i128)| {
        let work = work + level * i128::from(HOUR);
        level += change;
        gpu_hours(work.max(0))
    };
    hours.into_iter().map(mean).collect()
}
