//! Every column that could change a job's hours is used, ruled out by the file, or asked about.
//!
//! Each such column makes a rival reading, which is added up beside ours. GPU-hours that the file states decide
//! between them. Otherwise a rival that differs from ours, and that no row rules out, is a question.

use super::{
    count::{Count, CountSource, likely_counts},
    times::{Interval, Times},
};
use crate::import::{
    Question,
    heading::{holds, name_of},
    table::Row,
    usage::{
        columns::Columns,
        doubt::{ask_between, differ, roughly},
        factors::{Factor, FactorKind, ask_whether_to_multiply},
        holders::Holder,
        models::MAX_IN_A_MACHINE,
        options::{LastDay, Options},
        runs::Run,
        tally::Tally,
    },
    value::{DAY, Timestamp},
};

/// Few machines have more GPUs, so a larger count is one for several machines.
const USUAL_IN_A_MACHINE: f64 = 8.0;

/// The figures are GPU-hours.
#[derive(Default)]
pub struct Checks {
    ours: f64,
    stated: Option<Stated>,
    factors: Vec<RivalFactor>,
    nodes: Option<Factor>,
    duration: Option<RivalDuration>,
    days: WholeDays,
}

/// The GPU-hours that a column states.
struct Stated {
    column: usize,
    hours_in_unit: f64,
    hours: f64,
}

struct RivalFactor {
    factor: Factor,
    hours: f64,
    /// The most GPUs in a row with one holder, and in a row with several.
    most_for_one: f64,
    most_for_several: f64,
    /// In every row with several holders, there is one GPU for each.
    equals_the_gpus: bool,
    overfills_the_nodes: bool,
}

struct RivalDuration {
    column: usize,
    hours: f64,
    /// The column by itself, which under a heading such as `Hours` may be GPU-hours.
    plain_sum: f64,
    is_given: bool,
}

#[derive(Default)]
struct WholeDays {
    rows: usize,
    /// What the last days would add.
    extra_hours: f64,
    has_one_day_row: bool,
    last_end: Option<i64>,
    /// The rows that start on the day that the row before ends, and on the day after.
    same_day_starts: usize,
    next_day_starts: usize,
    /// The rows that run from the first day of a month to the last day of one.
    whole_months: usize,
}

impl Checks {
    pub fn new(columns: &Columns<'_>, times: &Times, count: &Count, options: &Options) -> Self {
        if matches!(count.source, CountSource::Time { .. }) {
            return Self::default();
        }
        let counts = if let CountSource::Counts(counts) = &count.source { &counts[..] } else { &[] };
        // To name the column that would be read anyway is to prefer it to the stated hours.
        let is_preferred = !options.gpus_columns.is_empty() && likely_counts(columns) == counts;
        let stated = columns.gpu_time().filter(|_| !is_preferred).and_then(|column| {
            Some(Stated { column, hours_in_unit: roughly(columns.hours_in_gpu_time(column)?), hours: 0.0 })
        });
        let says_total = |&column: &usize| holds(&name_of(columns.header.get(column)), "total alloc");
        let is_for_whole_job = counts.iter().any(says_total)
            || !columns.gpus_for_each().iter().all(|column| counts.contains(column))
            || count.factors.iter().any(|factor| matches!(factor.kind, FactorKind::Count { .. }));
        let is_open = |factor: &Factor| {
            let is_used = counts.contains(&factor.column) || count.factors.iter().any(|it| it.column == factor.column);
            match factor.kind {
                _ if is_used => false,
                FactorKind::Count { of: Holder::Unnamed, .. } | FactorKind::Share { .. } | FactorKind::MachineType => {
                    true
                }
                FactorKind::Count { .. } => !is_for_whole_job && !matches!(count.source, CountSource::Each(_)),
            }
        };
        let duration = times.spare_duration().filter(|_| options.end_column.is_none());
        Self {
            stated,
            factors: Factor::all(columns).into_iter().filter(is_open).map(RivalFactor::new).collect(),
            nodes: Factor::chain(columns, Holder::Machine).and_then(|chain| chain.first().copied()),
            duration: duration.map(|column| RivalDuration { column, hours: 0.0, plain_sum: 0.0, is_given: false }),
            ..Self::default()
        }
    }

    pub fn add(&mut self, row: &Row, run: &Run, interval: Interval, tally: &Tally<'_>) {
        let gpus = roughly(run.gpus);
        let in_hours = |seconds: i64| seconds as f64 / 3_600.0;
        let ours = gpus * in_hours(run.seconds);
        self.ours += ours;
        if let Some(stated) = &mut self.stated {
            let figure = tally.numbers.peek(row.cell(stated.column));
            stated.hours += figure.map_or(ours, |figure| roughly(figure) * stated.hours_in_unit);
        }
        let nodes = self.nodes.map(|nodes| nodes.peek(row, tally));
        for rival in &mut self.factors {
            rival.add(gpus, ours, rival.factor.peek(row, tally), nodes);
        }
        if let Some(duration) = &mut self.duration {
            let hours = in_hours(interval.stated_seconds.unwrap_or(run.seconds));
            duration.hours += gpus * hours;
            duration.plain_sum += hours;
            duration.is_given |= interval.stated_seconds.is_some();
        }
        if interval.is_in_whole_days {
            self.days.extra_hours += gpus * in_hours(DAY);
        }
    }

    /// Sees every row that has times, also one that gives no run.
    pub fn add_interval(&mut self, interval: Interval) {
        if !interval.is_in_whole_days {
            return;
        }
        let days = &mut self.days;
        days.rows += 1;
        days.has_one_day_row |= interval.start == interval.end;
        days.same_day_starts += usize::from(days.last_end == Some(interval.start));
        days.next_day_starts += usize::from(days.last_end == Some(interval.start - DAY));
        let starts_a_month = |time| Timestamp::at(time).written().day() == 1;
        days.whole_months += usize::from(starts_a_month(interval.start) && starts_a_month(interval.end + DAY));
        days.last_end = Some(interval.end);
    }

    pub fn finish(&self, tally: &mut Tally<'_>) -> Result<(), Question> {
        match &self.stated {
            Some(stated) if !differ(self.ours, stated.hours) => Ok(()),
            Some(stated) => self.follow(stated, tally),
            None => {
                self.check_time(tally)?;
                self.check_factors(tally)
            }
        }
    }

    fn with_last_days(&self) -> f64 {
        self.ours + self.days.extra_hours
    }

    /// Takes the reading that gives the stated hours, if there is one.
    fn follow(&self, stated: &Stated, tally: &mut Tally<'_>) -> Result<(), Question> {
        let fits = |hours: f64| !differ(hours, stated.hours);
        let factor = self.factors.iter().find(|rival| fits(rival.hours));
        if let Some(rival) = factor.filter(|_| tally.settled.times_column.is_none()) {
            let heading = tally.header.get(rival.factor.column).to_owned();
            tally.settle(|settled| settled.times_column = Some(heading));
        } else if fits(self.with_last_days()) {
            tally.settle(|settled| settled.includes_last_day = true);
        } else if self.duration.as_ref().is_some_and(|duration| fits(duration.hours)) {
            tally.settle(|settled| settled.goes_by_duration = true);
        }
        // The question is dropped if the table is read again.
        Err(ask_between(tally.header.get(stated.column), self.ours, stated.hours, "gpus-column"))
    }

    fn check_time(&self, tally: &mut Tally<'_>) -> Result<(), Question> {
        let WholeDays { rows, has_one_day_row, same_day_starts, next_day_starts, whole_months, .. } = self.days;
        if let Some(duration) = self.duration.as_ref().filter(|duration| differ(duration.hours, self.ours)) {
            let heading = tally.header.get(duration.column).to_owned();
            // Schedulers call the time that was asked for a wall time.
            let is_limit = duration.hours > self.ours && name_of(&heading).starts_with("wall");
            if rows > 0 && !differ(duration.hours, self.with_last_days()) {
                tally.settle(|settled| settled.includes_last_day = true);
            } else if !is_limit && differ(duration.plain_sum, self.ours) {
                return Err(ask_between(&heading, self.ours, duration.hours, "duration-column"));
            }
            return Ok(());
        }
        let is_confirmed = self.duration.as_ref().is_some_and(|duration| duration.is_given);
        let is_included = has_one_day_row || (rows > 0 && whole_months == rows);
        let matters = is_included || differ(self.ours, self.with_last_days());
        if is_confirmed || !matters {
            return Ok(());
        }
        // Rows that follow one another without a gap show on which side of its last day each ends.
        let is_every_row = |starts: usize| rows > 2 && starts + 1 == rows;
        if is_included || is_every_row(next_day_starts) {
            tally.settle(|settled| settled.includes_last_day = true);
        } else if !is_every_row(same_day_starts) {
            let text = "The starts and ends are whole days, with no time of day. Does the last day count?".into();
            return Err(Question::among("last-day", text, LastDay::OPTIONS));
        }
        Ok(())
    }

    fn check_factors(&self, tally: &Tally<'_>) -> Result<(), Question> {
        let Some(rival) = self.factors.iter().find(|rival| differ(rival.hours, self.ours) && rival.is_possible())
        else {
            return Ok(());
        };
        Err(ask_whether_to_multiply(rival.factor.kind, tally.header.get(rival.factor.column), self.ours, rival.hours))
    }
}

impl RivalFactor {
    fn new(factor: Factor) -> Self {
        let (most_for_one, most_for_several) = (0.0, 0.0);
        Self { factor, hours: 0.0, most_for_one, most_for_several, equals_the_gpus: true, overfills_the_nodes: false }
    }

    fn add(&mut self, gpus: f64, hours: f64, times: f64, nodes: Option<f64>) {
        self.hours += hours * times;
        if times > 1.0 {
            self.most_for_several = self.most_for_several.max(gpus);
            self.equals_the_gpus &= times == gpus;
            self.overfills_the_nodes |= nodes.is_some_and(|nodes| gpus * times > nodes * f64::from(MAX_IN_A_MACHINE));
        } else {
            self.most_for_one = self.most_for_one.max(gpus);
        }
    }

    /// False if the rows show that the count is already that of the whole job.
    fn is_possible(&self) -> bool {
        match self.factor.kind {
            FactorKind::Share { .. } => true,
            FactorKind::Count { of: Holder::Unnamed, .. } | FactorKind::MachineType => !self.equals_the_gpus,
            FactorKind::Count { of: Holder::Machine, .. } => {
                self.most_for_several <= self.most_for_one.max(USUAL_IN_A_MACHINE)
            }
            FactorKind::Count { .. } => {
                self.most_for_several <= USUAL_IN_A_MACHINE && !self.equals_the_gpus && !self.overfills_the_nodes
            }
        }
    }
}
