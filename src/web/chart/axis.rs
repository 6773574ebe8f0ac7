//! From figures to positions, with round ticks.

use time::{Date, macros::format_description};

use crate::domain::calendar::format_month;

/// The least distance between two ticks, as a percentage of the axis. Closer labels collide on a phone.
const TICK_ROOM: f64 = 14.0;

#[derive(Debug, Clone)]
pub struct Axis {
    pub title: String,
    pub ticks: Vec<Tick>,
    from: f64,
    to: f64,
    logarithmic: bool,
}

#[derive(Debug, Clone)]
pub struct Tick {
    pub at: f64,
    pub label: String,
}

impl Axis {
    /// Covers `from` to `to`, widened to round figures.
    pub fn linear(title: impl Into<String>, from: f64, to: f64) -> Self {
        let span = if to > from { to - from } else { 1.0 };
        let power = 10f64.powf((span / 4.0).log10().floor());
        let steps = |step: f64| ((from / step).floor(), ((from + span) / step).ceil());
        let fits = |&step: &f64| steps(step).1 - steps(step).0 <= 5.0;
        let step = [1.0, 2.0, 2.5, 5.0, 10.0].map(|size| size * power).into_iter().find(fits).unwrap_or(20.0 * power);
        let (first, last) = steps(step);
        let axis =
            Self { title: title.into(), ticks: Vec::new(), from: first * step, to: last * step, logarithmic: false };
        let values = (0..=5).map(|count| (first + f64::from(count)) * step);
        axis.with_ticks(values.map(|value| (value, compact(value))))
    }

    /// A logarithmic axis for a time in minutes, from above zero.
    pub fn minutes(title: impl Into<String>, from: f64, to: f64) -> Self {
        const TICKS: [(f64, &str); 10] = [
            (1.0 / 60.0, "1 s"),
            (10.0 / 60.0, "10 s"),
            (1.0, "1 min"),
            (10.0, "10 min"),
            (60.0, "1 h"),
            (360.0, "6 h"),
            (1440.0, "1 day"),
            (10_080.0, "1 week"),
            (43_800.0, "1 month"),
            (525_600.0, "1 year"),
        ];
        let axis = Self { title: title.into(), ticks: Vec::new(), from, to, logarithmic: true };
        axis.with_ticks(TICKS.into_iter().map(|(minutes, label)| (minutes, label.into())))
    }

    /// From the start of one day to the end of another, counted in days from the first.
    pub fn days(first: Date, last: Date) -> Self {
        let count = (last - first).whole_days() + 1;
        let days = std::iter::successors(Some(first), |day| day.next_day()).zip(0..count);
        // A month's name takes more room than a figure, so there are at most four.
        let ticks: Vec<_> = if count > 100 {
            days.filter(|(day, _)| day.day() == 1).map(|(day, at)| (at as f64, format_month(day))).collect()
        } else {
            let day_and_month = format_description!("[day padding:none] [month repr:short]");
            days.map(|(day, at)| (at as f64, day.format(day_and_month).unwrap_or_default())).collect()
        };
        let step = ticks.len().div_ceil(4).max(1);
        let axis = Self { title: String::new(), ticks: Vec::new(), from: 0.0, to: count as f64, logarithmic: false };
        axis.with_ticks(ticks.into_iter().step_by(step))
    }

    /// Where a value lies, from 0 to 100 if it is on the axis at all.
    pub fn at(&self, value: f64) -> f64 {
        let scaled = |value: f64| if self.logarithmic { value.ln() } else { value };
        let share = (scaled(value) - scaled(self.from)) / (scaled(self.to) - scaled(self.from));
        (share * 10_000.0).round() / 100.0
    }

    /// Values evenly spread from end to end, to draw a curve through.
    pub fn samples(&self) -> impl Iterator<Item = f64> + use<> {
        let Self { from, to, logarithmic, .. } = *self;
        let value =
            move |share: f64| if logarithmic { from * (to / from).powf(share) } else { from + (to - from) * share };
        (0..=100).map(move |step| value(f64::from(step) / 100.0))
    }

    fn with_ticks(mut self, candidates: impl Iterator<Item = (f64, String)>) -> Self {
        for (value, label) in candidates {
            let at = self.at(value);
            if (0.0..=100.0).contains(&at) && self.ticks.last().is_none_or(|last| at - last.at >= TICK_ROOM) {
                self.ticks.push(Tick { at, label });
            }
        }
        self
    }
}

/// `2.5`, `750k`, `1.25M`.
fn compact(value: f64) -> String {
    let units = [(1e12, "T"), (1e9, "B"), (1e6, "M"), (1e3, "k")];
    let (size, unit) = units.into_iter().find(|&(size, _)| value.abs() >= size).unwrap_or((1.0, ""));
    format!("{}{unit}", format!("{:.4}", value / size).trim_end_matches('0').trim_end_matches('.'))
}

#[cfg(test)]
mod tests {
    use super::*;

    fn labels(axis: &Axis) -> String {
        axis.ticks.iter().map(|tick| tick.label.as_str()).collect::<Vec<_>>().join(" | ")
    }

    #[test]
    fn ticks_are_round_and_cover_the_range() {
        assert_eq!(labels(&Axis::linear("", 0.0, 5.3)), "0 | 2 | 4 | 6");
        assert_eq!(labels(&Axis::linear("", 800_000.0, 1_980_000.0)), "750k | 1M | 1.25M | 1.5M | 1.75M | 2M");
        assert_eq!(labels(&Axis::linear("", 0.0, 0.0)), "0 | 0.2 | 0.4 | 0.6 | 0.8 | 1");
    }

    #[test]
    fn a_long_axis_of_time_drops_ticks_that_would_collide() {
        assert_eq!(labels(&Axis::minutes("", 0.5, 600.0)), "1 min | 10 min | 1 h | 6 h");
        assert_eq!(labels(&Axis::minutes("", 0.01, 600_000.0)), "1 s | 1 min | 1 h | 1 day | 1 month");
    }
}
