//! From the samples of a time series to runs: how long each one lasts, and what its value means.

use std::collections::HashMap;

use rust_decimal::Decimal;

use super::samples::{Sample, SampleKey, Samples};
use crate::{
    domain::{number, text::count},
    import::{
        Question,
        usage::{
            doubt::{ask_between, differ, roughly},
            factors::{Factor, ask_whether_to_multiply},
            options::{Gaps, SeriesValues},
            runs::Run,
            tally::Tally,
        },
        value::{DAY, HOUR, Timestamp, month_from},
    },
};

#[derive(Default)]
pub struct Steps {
    /// Where each time that names a week, a month or a quarter ends.
    pub ends: HashMap<i64, i64>,
    /// The column that the samples' stated hours come from.
    pub stated_column: Option<usize>,
    /// The column that their shares come from.
    pub share: Option<Factor>,
}

/// GPU-hours under each reading.
#[derive(Default)]
struct Readings {
    ours: f64,
    stated: f64,
    in_shares: f64,
    in_gaps: f64,
}

impl Steps {
    pub fn add_runs(
        mut self,
        mut samples: Samples,
        meaning: SeriesValues,
        tally: &mut Tally<'_>,
    ) -> Result<(), Question> {
        if samples.taken.is_empty() {
            return Ok(());
        }
        let mut times: Vec<_> = samples.taken.iter().map(|it| (samples.identity(it).timeline, it.time)).collect();
        times.append(&mut samples.empty_times);
        times.sort_unstable();
        times.dedup();
        let step = self.step(&times, tally)?;
        let length = if self.ends.is_empty() { format_length(step) } else { format_calendar_length(step).into() };
        tally.notes.push(format!("Each row covers {length} from its time."));
        let has_several_series = samples.identities_in_use().nth(1).is_some();
        let mut running_total_note = None;
        match meaning {
            SeriesValues::RunningTotal => running_total_note = Some(take_differences(&mut samples)),
            SeriesValues::GpuHours
                if tally.options.series_values.is_none() && may_be_running_total(&mut samples, step) =>
            {
                let text = "The GPU-hours only ever rise, as a running total does. What are they?".into();
                let readings = [SeriesValues::GpuHours, SeriesValues::RunningTotal].map(SeriesValues::choice);
                return Err(Question::among("values", text, &readings));
            }
            _ => {}
        }

        let counts_gpus = matches!(meaning, SeriesValues::Gpus | SeriesValues::Percent);
        let is_held = tally.options.gaps == Some(Gaps::Held);
        // A little more than the step is jitter or a longer month. Much more is a gap.
        let reaches = |distance: i64| distance * 2 <= step * 3 || is_held;
        let mut readings = Readings::default();
        for sample in &samples.taken {
            let at = times.partition_point(|&key| key < (samples.identity(sample).timeline, sample.time));
            let to_next = distances(&times[at..times.len().min(at + 2)]).next();
            let by_distance = sample.time + to_next.filter(|&distance| reaches(distance)).unwrap_or(step);
            let end = self.ends.get(&sample.time).copied().unwrap_or(by_distance);
            tally.extent.add_interval(sample.time, end);
            let run = if counts_gpus {
                readings.add(sample, end - sample.time, to_next);
                Ok(Run::new(sample.line, sample.time, end, sample.value))
            } else {
                Run::spreading(sample.line, sample.time, end, sample.value)
            };
            tally.retracted.extend(run.and_then(|run| tally.runs.add(run)).err().map(|why| (sample.line, why)));
        }
        self.check_other_columns(&readings, tally)?;

        let gaps: Vec<_> = distances(&times).filter(|&distance| !reaches(distance)).collect();
        if !gaps.is_empty() {
            let missing = format_length(gaps.iter().map(|distance| distance - step).sum());
            let gaps = format!("No rows cover {missing}, in {}", count(gaps.len(), "gap"));
            let matters = differ(readings.ours, readings.ours + readings.in_gaps) && self.stated_column.is_none();
            if tally.options.gaps.is_none() && matters && gaps_may_hide_use(&samples, &times, step) {
                return Err(Question::among("gaps", format!("{gaps}. What happened in that time?"), Gaps::OPTIONS));
            }
            tally.notes.push(format!("{gaps}. That time counts as no GPUs in use."));
        }
        if has_several_series {
            tally.notes.push("The file holds several series, which are added up.".into());
        }
        tally.notes.extend(running_total_note);
        Ok(())
    }

    fn step(&mut self, times: &[SampleKey], tally: &Tally<'_>) -> Result<i64, Question> {
        if let Some(step) = tally.options.step {
            self.ends.clear();
            return Ok(step);
        }
        let usual = usual_step(times);
        if usual.is_some_and(|step| (28 * DAY..=31 * DAY).contains(&step)) && self.ends.is_empty() {
            let month = |&(_, time): &SampleKey| {
                let month = month_from(Timestamp::at(time).written().date(), 1)?;
                (month.start == time).then_some((time, month.end))
            };
            self.ends = times.iter().map(month).collect::<Option<_>>().unwrap_or_default();
        }
        self.ends.iter().map(|(start, end)| end - start).max().or(usual).ok_or_else(|| {
            let text = "No series in the file has two times, so its step is unknown. How long does each row cover?";
            Question::naming("step", text.into(), ["1m", "5m", "1h", "1d"])
        })
    }

    fn check_other_columns(&self, readings: &Readings, tally: &Tally<'_>) -> Result<(), Question> {
        if let Some(Factor { column, kind }) = self.share.filter(|_| differ(readings.ours, readings.in_shares)) {
            return Err(ask_whether_to_multiply(kind, tally.header.get(column), readings.ours, readings.in_shares));
        }
        let Some(column) = self.stated_column.filter(|_| differ(readings.ours, readings.stated)) else { return Ok(()) };
        Err(ask_between(tally.header.get(column), readings.ours, readings.stated, "gpus-column"))
    }
}

impl Readings {
    fn add(&mut self, sample: &Sample, seconds: i64, to_next: Option<i64>) {
        let over = |seconds: i64| roughly(sample.value) * seconds as f64 / 3_600.0;
        self.ours += over(seconds);
        self.stated += sample.stated_hours.map_or(over(seconds), f64::from);
        self.in_shares += over(seconds) * f64::from(sample.share);
        self.in_gaps += over(to_next.map_or(0, |distance| distance - seconds));
    }
}

/// A query that counts busy GPUs gives no row while there are none. But a file that writes its zeros says nothing by a
/// gap, and one without a regular step may list only the changes.
fn gaps_may_hide_use(samples: &Samples, times: &[SampleKey], step: i64) -> bool {
    let regular = distances(times).filter(|distance| (distance - step).abs() * 10 <= step).count();
    regular * 2 < distances(times).count() || samples.taken.iter().any(|sample| sample.value.is_zero())
}

/// Use may simply grow, the more likely so over a few rows or over months. A running total grows as fast as its rows
/// add up, or is already far above what one of them adds.
fn may_be_running_total(samples: &mut Samples, step: i64) -> bool {
    let (mut steps, mut rises, mut has_its_shape) = (0, 0, false);
    for series in samples.by_series() {
        if series.windows(2).any(|pair| pair[1].value < pair[0].value) {
            return false;
        }
        steps += series.len() - 1;
        rises += series.windows(2).filter(|pair| pair[1].value > pair[0].value).count();
        let growth = roughly(series[series.len() - 1].value) / roughly(series[0].value);
        has_its_shape |= growth >= 0.7 * series.len() as f64 || growth < 1.05;
    }
    let is_too_steady = rises >= if step < 28 * DAY { 3 } else { 6 };
    rises >= 2 && rises * 2 > steps && (has_its_shape || is_too_steady)
}

/// A total that falls has started again from zero. A first value far above any rise was used before the file.
fn take_differences(samples: &mut Samples) -> String {
    let mut before_the_file = Decimal::ZERO;
    for series in samples.by_series() {
        for at in (1..series.len()).rev() {
            let earlier = series[at - 1].value;
            if series[at].value >= earlier {
                series[at].value -= earlier;
            }
        }
        let largest_rise = series[1..].iter().map(|sample| sample.value).max();
        if largest_rise.is_some_and(|rise| series[0].value > rise * Decimal::TWO) {
            before_the_file += std::mem::take(&mut series[0].value);
        }
    }
    let mut note = "The values are a running total of GPU-hours, so each row counts its rise.".to_owned();
    if !before_the_file.is_zero() {
        note += &format!(" The {} at the start are taken as earlier use.", number::format_number(before_the_file));
    }
    note
}

/// From each time to the next of its own series.
fn distances(times: &[SampleKey]) -> impl Iterator<Item = i64> {
    times.windows(2).filter(|pair| pair[0].0 == pair[1].0).map(|pair| pair[1].1 - pair[0].1)
}

/// The median, which neither gaps nor jitter move.
fn usual_step(times: &[SampleKey]) -> Option<i64> {
    let mut steps: Vec<_> = distances(times).collect();
    let middle = steps.len().checked_sub(1)? / 2;
    Some(*steps.select_nth_unstable(middle).1)
}

fn format_length(seconds: i64) -> String {
    let units = [(DAY, "day"), (HOUR, "hour"), (60, "minute"), (1, "second")];
    let (size, unit) = units.into_iter().find(|(size, _)| seconds % size == 0).unwrap_or(units[3]);
    let amount = seconds / size;
    format!("{} {unit}{}", number::format_number(amount.into()), if amount == 1 { "" } else { "s" })
}

fn format_calendar_length(seconds: i64) -> &'static str {
    match seconds / DAY {
        ..=7 => "one week",
        8..=31 => "one month",
        _ => "one quarter",
    }
}
