//! Which days a file stands for. The mean over them sizes a reservation, so idle days matter as much as busy ones.

use rust_decimal::Decimal;
use time::{Date, Duration, PrimitiveDateTime};

use super::{
    doubt::{differ, format_roughly, roughly},
    options::Filter,
    runs::Load,
};
use crate::{
    domain::calendar::{format_date, format_span},
    import::{
        Answer, Question,
        value::{DAY, HOUR, Timestamp},
    },
};

/// A stretch in which this many jobs should have ended, and none did, is no chance.
const SURPRISING_JOBS: i64 = 5;

/// The first and the last day of a span. One that runs up to midnight ends on the day before it.
pub fn days_of((start, end): (PrimitiveDateTime, PrimitiveDateTime)) -> (Date, Date) {
    (start.date(), (end - Duration::SECOND).max(start).date())
}

/// What all of the rows, also those that do not count, prove about the period that was exported.
#[derive(Debug, Default)]
pub struct Extent {
    began_before: Option<i64>,
    lasted_until: Option<i64>,
    rows: i64,
}

impl Extent {
    /// An export lists a job that only touches its period, so the period began before the job ended.
    pub fn add_job(&mut self, start: i64, end: Option<i64>) {
        self.rows += 1;
        self.lasted_until = self.lasted_until.max(Some(start));
        if let Some(end) = end {
            self.began_before = Some(self.began_before.map_or(end, |earliest| earliest.min(end)));
        }
    }

    /// A sample or a charge lies within the period as a whole.
    pub fn add_interval(&mut self, start: i64, end: i64) {
        self.add_job(start.max(end - 1), Some(start + 1));
    }

    /// Long jobs overhang an export, and a team's jobs may fill only part of it. Either moves the mean.
    pub fn question(&self, load: &Load, filter: &Filter) -> Option<Question> {
        let span = load.span.filter(|_| filter.job.is_none())?;
        let [start, end] = [span.0, span.1].map(|time| time.assume_utc().unix_timestamp());
        let first_day = (self.began_before? - 1).div_euclid(DAY) * DAY;
        let after_last_day = (self.lasted_until?.div_euclid(DAY) + 1) * DAY;
        let exported = Some(after_last_day - first_day).filter(|&seconds| seconds > 0)?;
        let is_another_edge = |overhang: i64| overhang.abs() > DAY;
        let from = if filter.from.is_none() && is_another_edge(first_day - start) { first_day } else { start };
        let until = if filter.to.is_none() && is_another_edge(end - after_last_day) { after_last_day } else { end };
        if (from, until) == (start, end) || until - from < HOUR {
            return None;
        }

        let hour = |time: i64| (time / HOUR - start / HOUR).clamp(0, load.curve.len() as i64) as usize;
        let within: Decimal = load.curve[hour(from)..hour(until + HOUR - 1)].iter().sum();
        let their_mean = roughly(within) / ((until - from) / HOUR) as f64;
        let mean = roughly(load.gpu_hours.checked_div(load.curve.len().into())?);
        // A table of a few long jobs has long stretches without a start or an end, and overhangs nothing.
        let overhang = (from - start).max(end - until);
        let is_surprising = self.rows > SURPRISING_JOBS && overhang * self.rows >= SURPRISING_JOBS * exported;
        let may_be_chance = overhang > 0 && !is_surprising && (their_mean - mean).abs() < mean / 2.0;
        if may_be_chance || !differ(mean, their_mean) {
            return None;
        }
        let (first, last) = days_of((Timestamp::at(from).written(), Timestamp::at(until).written()));
        let cause =
            if their_mean > mean { "long jobs reach beyond those days" } else { "the use fills only part of them" };
        let text = format!(
            "The file seems to cover {}, but {cause}. Which days should size the reservation?",
            format_span(first, last)
        );
        Some(Question::new(text, vec![answer((first, last), their_mean), answer(days_of(span), mean)]))
    }
}

fn answer((first, last): (Date, Date), mean: f64) -> Answer {
    Answer {
        settings: vec![("from", first.to_string()), ("to", last.to_string())],
        label: format!("{}, with a mean of {} GPUs", format_span(first, last), format_roughly(mean)),
    }
}

/// Days that were asked for count as idle, although the file may simply not reach them.
pub fn idle_edges(load: &Load) -> Option<String> {
    let (first, last) = days_of(load.span?);
    let (first_used, last_used) = days_of(load.recorded?);
    let before = (first < first_used).then(|| format!("before {}", format_date(first_used)));
    let after = (last > last_used).then(|| format!("after {}", format_date(last_used)));
    let edges: Vec<_> = before.into_iter().chain(after).collect();
    (!edges.is_empty()).then(|| format!("The file shows no use {}. Those days count as idle.", edges.join(" or ")))
}
