//! Samples that may count the same GPUs twice: totals, replicas, overlapping files, and the hour that autumn repeats.

use std::{
    collections::{HashMap, HashSet},
    ops::Range,
};

use rust_decimal::Decimal;

use super::{
    labels::{Identity, SumLabel},
    samples::{Sample, Samples},
};
use crate::{
    domain::{calendar::format_date, text::count},
    import::{
        Question, Skip,
        report::Unused,
        usage::{
            clocks,
            doubt::{differ, roughly},
            models::MAX_IN_A_MACHINE,
            options::Repeated,
            runs::fingerprint,
            tally::Tally,
        },
        value::{HOUR, Timestamp},
    },
};

/// Where a series has several samples for one time, the clocks may have gone back, or it may be several series.
pub fn separate_series(samples: &mut Samples, tally: &mut Tally<'_>) {
    make_room_for_repeated_hours(samples, tally);
    if !samples.taken.windows(2).any(|pair| is_same_sample(&pair[0], &pair[1])) {
        return;
    }
    // Numbers that keep coming back, as those of racks do, are names. Readings hardly repeat.
    let distinct: HashSet<_> = samples.taken.iter().map(|sample| (sample.series, sample.figures)).collect();
    if distinct.len() * 2 > samples.taken.len() || distinct.len() > 100_000 {
        return;
    }
    let mut positions = HashMap::new();
    for sample in &mut samples.taken {
        sample.series = *positions.entry((sample.series, sample.figures)).or_insert_with(|| {
            let identity = samples.identities[sample.series as usize].clone();
            let [name, subject] = [identity.name, identity.subject].map(|it| fingerprint((it, sample.figures)));
            samples.identities.push(Identity { name, subject, ..identity });
            samples.identities.len() as u32 - 1
        });
    }
    samples.sort();
    make_room_for_repeated_hours(samples, tally);
}

fn is_same_sample(one: &Sample, other: &Sample) -> bool {
    (one.time, one.series) == (other.time, other.series)
}

/// An hour was repeated if it is there twice on a night when clocks go back, while its neighbours are not.
fn make_room_for_repeated_hours(samples: &mut Samples, tally: &mut Tally<'_>) {
    let twice = samples.taken.windows(2).filter(|pair| is_same_sample(&pair[0], &pair[1]));
    let mut hours: Vec<_> = twice.map(|pair| pair[0].time - pair[0].time % HOUR).collect();
    hours.dedup();
    let stands_alone = |hour: i64| [hour - HOUR, hour + HOUR].iter().all(|next| hours.binary_search(next).is_err());
    for &hour in hours.iter().rev().filter(|&&hour| clocks::can_go_back(hour) && stands_alone(hour)) {
        if tally.runs.insert_hour(hour) {
            insert_hour(samples, hour);
            let day = format_date(Timestamp::at(hour).written().date());
            tally.notes.push(format!("The clocks went back on {day}. The hour that is there twice counts twice."));
        }
    }
}

/// Moves the second pass through an hour, and all that follows it, one hour on.
fn insert_hour(samples: &mut Samples, hour: i64) {
    let taken = &mut samples.taken;
    for at in (0..taken.len()).rev() {
        let is_second_pass = taken[at].time >= hour && at > 0 && is_same_sample(&taken[at], &taken[at - 1]);
        if is_second_pass || taken[at].time >= hour + HOUR {
            taken[at].time += HOUR;
        }
    }
    samples.empty_times.iter_mut().filter(|(_, time)| *time >= hour + HOUR).for_each(|(_, time)| *time += HOUR);
    samples.sort();
}

/// A series called Total is one. A series called All is one if its figures say so too.
pub fn drop_labelled_totals(samples: &mut Samples, tally: &mut Tally<'_>) {
    let sum = sum_of_the_others(samples).filter(|&series| samples.identities[series as usize].sum != SumLabel::None);
    let totals = samples.lines_where(|it| samples.identity(it).sum == SumLabel::Total || Some(it.series) == sum);
    if !totals.is_empty() && totals.len() < samples.taken.len() {
        samples.drop(&totals, Skip::Total, tally);
        tally.notes.push(format!("A total stands beside its parts, and is left out: {}.", count(totals.len(), "row")));
    }
}

/// The series that always equals the others together, if there is one.
fn sum_of_the_others(samples: &Samples) -> Option<u32> {
    let sum_in = |moment: &[Sample]| {
        let all: Decimal = moment.iter().map(|sample| sample.value).sum();
        match moment.iter().filter(|sample| sample.value * Decimal::TWO == all).collect::<Vec<_>>()[..] {
            [only] => Some(only.series),
            // Two series are equal, so either could be the sum.
            ref both => both.iter().find(|it| samples.identity(it).sum != SumLabel::None).map(|it| it.series),
        }
    };
    let mut sums = samples.moments().filter(|moment| moment.iter().any(|it| !it.value.is_zero())).map(sum_in);
    let first = sums.next()??;
    sums.all(|series| series == Some(first)).then_some(first)
}

/// `headings` is the fingerprint of the columns of values, which name the series of a file that has no labels.
pub fn drop_repeats(samples: &mut Samples, headings: u64, tally: &mut Tally<'_>) -> Result<(), Question> {
    let is_told_to_add = tally.options.repeats == Some(Repeated::Add);
    let (copies, replicas, clashes) = second_samples(samples);
    samples.drop(&replicas, Skip::Repeat, tally);
    if !replicas.is_empty() {
        tally.notes.push("Several replicas of Prometheus report the same series, which counts once.".into());
    }
    if is_told_to_add {
        return Ok(());
    }
    samples.drop(&copies, Skip::Repeat, tally);
    require_answer(samples, &clashes, "A series has several values for one time", tally)?;
    if tally.options.repeats.is_none() {
        samples.taken.retain(|sample| !clashes.contains(&sample.line));
        let problem = |&line| (line, Unused::unreadable("An earlier line has another value for the same time"));
        tally.retracted.extend(clashes.iter().map(problem));
    } else {
        samples.drop(&clashes, Skip::Repeat, tally);
    }
    count_once(samples, twins(samples), "Series from different sources have identical values", tally)?;
    count_once(samples, unlabelled_sum(samples), "One series always equals the others together", tally)?;
    let overlap = in_earlier_files(samples, headings, tally);
    count_once(samples, overlap, "An earlier file has other values for the same time", tally)
}

fn count_once(samples: &mut Samples, lines: HashSet<u32>, sign: &str, tally: &mut Tally<'_>) -> Result<(), Question> {
    require_answer(samples, &lines, sign, tally)?;
    samples.drop(&lines, Skip::Repeat, tally);
    Ok(())
}

fn require_answer(samples: &Samples, lines: &HashSet<u32>, sign: &str, tally: &Tally<'_>) -> Result<(), Question> {
    let Some(first) = lines.iter().min().filter(|_| tally.options.repeats.is_none()) else { return Ok(()) };
    let all: f64 = samples.taken.iter().map(|sample| roughly(sample.value)).sum();
    let rest = samples.taken.iter().filter(|sample| !lines.contains(&sample.line));
    if differ(all, rest.map(|sample| roughly(sample.value)).sum()) {
        return Err(Repeated::ask(format!("{sign}, first on line {first}.")));
    }
    Ok(())
}

/// The lines that give a series a second value for one time: exact copies, those of a replica, and all others.
fn second_samples(samples: &Samples) -> (HashSet<u32>, HashSet<u32>, HashSet<u32>) {
    let (mut copies, mut replicas, mut clashes) = (HashSet::new(), HashSet::new(), HashSet::new());
    let key = |sample: &Sample| (sample.time, samples.identity(sample).name);
    for same in samples.taken.chunk_by(|one, other| key(one) == key(other)).filter(|same| same.len() > 1) {
        let first = &same[0];
        // A replica that missed a scrape reports too little.
        let fullest = same.iter().max_by_key(|sample| sample.value).unwrap_or(first);
        let kept = if samples.identity(first).is_replicated { fullest } else { first };
        for sample in same.iter().filter(|sample| sample.line != kept.line) {
            if samples.identity(sample).is_replicated {
                replicas.insert(sample.line);
            } else if (sample.value, sample.figures) == (kept.value, kept.figures) {
                copies.insert(sample.line);
            } else {
                clashes.insert(sample.line);
            }
        }
    }
    (copies, replicas, clashes)
}

/// The lines of series that nearly always equal another of the same subject.
fn twins(samples: &Samples) -> HashSet<u32> {
    let mut lengths = vec![0_usize; samples.identities.len()];
    samples.taken.iter().for_each(|sample| lengths[sample.series as usize] += 1);
    let mut echoes: HashMap<u32, Vec<u32>> = HashMap::new();
    for pair in samples.taken.windows(2) {
        let [one, other] =
            [&pair[0], &pair[1]].map(|sample| (sample.time, samples.identity(sample).subject, sample.value));
        // Machines that work on one job have equal values too, but no more GPUs than fit in one.
        let may_be_machine =
            samples.identity(&pair[1]).is_known_by_instance && pair[1].value <= MAX_IN_A_MACHINE.into();
        if one == other && !may_be_machine {
            echoes.entry(pair[1].series).or_default().push(pair[1].line);
        }
    }
    let is_twin = |(series, lines): &(u32, Vec<u32>)| lines.len() * 10 >= lengths[*series as usize] * 8;
    echoes.into_iter().filter(is_twin).flat_map(|(_, lines)| lines).collect()
}

/// `node-c` is no total of `node-a` and `node-b`, whatever its figures.
fn unlabelled_sum(samples: &Samples) -> HashSet<u32> {
    let Some(sum) = sum_of_the_others(samples) else { return HashSet::new() };
    let family = samples.identities[sum as usize].family;
    let has_siblings = samples.identities_in_use().filter(|identity| identity.family == family).count() > 1;
    samples.lines_where(|sample| sample.series == sum && !has_siblings)
}

/// The lines whose series an earlier file covers at that time. The times of this file are noted for the next.
fn in_earlier_files(samples: &Samples, headings: u64, tally: &mut Tally<'_>) -> HashSet<u32> {
    if tally.parts == 1 {
        return HashSet::new();
    }
    let name = |sample: &Sample| fingerprint((headings, samples.identity(sample).name));
    let lines = samples.lines_where(|sample| {
        tally.sampled.get(&name(sample)).is_some_and(|spans| spans.iter().any(|span| span.contains(&sample.time)))
    });
    let mut spans: HashMap<u64, Range<i64>> = HashMap::new();
    for sample in &samples.taken {
        spans.entry(name(sample)).or_insert(sample.time..sample.time).end = sample.time + 1;
    }
    for (name, span) in spans {
        tally.sampled.entry(name).or_default().push(span);
    }
    lines
}
