//! When the job of a row ran: two of its start, its end and its duration.

use crate::{
    domain::text::quoted,
    import::{
        Answer, Question, TimeUnit,
        report::Unused,
        table::Row,
        usage::{
            clocks,
            columns::{Columns, DURATION, END, START, TIME, When},
            options::{LastDay, NONE, Options},
            runs::UNDATED,
            tally::{Settled, Tally},
        },
        value::{DAY, HOUR, Length, is_null, read_duration},
    },
};

/// Trackers of runs call the start so. In a table with an end, it is the time of submission.
const CREATED: &str = "created createdat creationtime creationtimestamp";

pub struct Times {
    start: Option<When>,
    end: Option<When>,
    duration: Option<usize>,
    unit: Option<TimeUnit>,
    last_day: Option<LastDay>,
    /// The first duration that came without a unit.
    unitless: Option<String>,
}

#[derive(Clone, Copy)]
pub struct Interval {
    pub start: i64,
    pub end: i64,
    /// Differs from the distance of the two when the clocks went back between them.
    pub seconds: i64,
    /// Neither end has a time of day, and nobody has said whether the last day counts.
    pub is_in_whole_days: bool,
    /// The length that another column gives.
    pub stated_seconds: Option<i64>,
}

impl Times {
    /// None if the table lists no jobs.
    pub fn find(columns: &Columns<'_>, options: &Options, settled: &Settled) -> Result<Option<Self>, Question> {
        let is_undated = options.start_column.as_deref() == Some(NONE) && columns.exactly(NONE).is_none();
        let told_start = columns.told(options.start_column.as_ref().filter(|_| !is_undated), "start-column")?;
        let mut start = told_start.map(When::from).or_else(|| columns.when(START, ["startdate", "starttime"]));
        let told_duration = columns.told(options.duration_column.as_ref(), "duration-column")?;
        let mut end = columns.told(options.end_column.as_ref(), "end-column")?.map(When::from);
        if start.is_none() || (told_duration.is_none() && !settled.goes_by_duration) {
            end = end.or_else(|| columns.when(END, ["enddate", "endtime"]));
        }
        let duration = told_duration.or_else(|| columns.find(DURATION));
        let duration = duration.or_else(|| start.or(end).and(columns.find("hours minutes seconds days")));
        if start.or(end).is_none() && duration.is_some() {
            start = columns.find(CREATED).map(When::from);
        }
        let may_have_times = columns.find(TIME).or(columns.unknown().next()).is_some();
        let ask_for_start = || columns.ask("start-column", "Which column says when each job started?");
        match (start, end, duration) {
            (None, Some(_), None) => return Err(ask_for_start()),
            (None, None, Some(_)) if may_have_times && !is_undated => {
                let none = Answer::new("start-column", NONE, "None. Give the hours without a curve");
                return Err(ask_for_start().offering_first(none));
            }
            (Some(_), None, None) if options.start_column.is_none() && options.step.is_none() => {
                let text = "The jobs have a start, but no end and no duration. Which column says when each ended?";
                return Err(columns.ask("end-column", text));
            }
            (_, None, None) => return Ok(None),
            _ => {}
        }
        let unit = options.duration_unit.or_else(|| columns.unit(duration?));
        let includes_last_day = settled.includes_last_day || columns.find("lastday").is_some();
        let last_day = options.last_day.or(includes_last_day.then_some(LastDay::Included));
        Ok(Some(Self { start, end, duration, unit, last_day, unitless: None }))
    }

    pub fn is_undated(&self) -> bool {
        self.start.or(self.end).is_none()
    }

    pub fn has(&self, column: usize) -> bool {
        self.duration == Some(column) || [self.start, self.end].into_iter().flatten().any(|when| when.has(column))
    }

    /// A column of durations beside a start and an end.
    pub fn spare_duration(&self) -> Option<usize> {
        self.start.and(self.end).and(self.duration)
    }

    pub fn never_started(&self, row: &Row) -> bool {
        self.start.is_some_and(|start| is_null(row.get(start.date)))
    }

    pub fn read(&mut self, row: &Row, tally: &mut Tally<'_>) -> Result<Interval, Unused> {
        let start = self.start.map(|start| tally.stamp(row, start)).transpose()?;
        let end = self.end.filter(|end| !is_null(row.get(end.date))).map(|end| tally.stamp(row, end)).transpose()?;
        if let (Some(start), Some(end)) = (start, end) {
            let stated_seconds = self.duration.and_then(|column| self.known_seconds(row, column, tally));
            let is_in_days = !start.has_clock && !end.has_clock;
            let last_day = if is_in_days && self.last_day == Some(LastDay::Included) { DAY } else { 0 };
            let (start, end) = (start.seconds(), end.seconds() + last_day);
            let is_in_whole_days = is_in_days && self.last_day.is_none();
            let has_extra_hour = stated_seconds.map_or(end < start, |stated| stated == end - start + HOUR);
            if let Some(hours) = clocks::hours_that_may_repeat(start, end).filter(|_| has_extra_hour) {
                tally.runs.clocks_went_back(hours);
                let seconds = end - start + HOUR;
                return Ok(Interval { start, end: end.max(start), seconds, is_in_whole_days, stated_seconds });
            }
            return Ok(Interval { start, end, seconds: end - start, is_in_whole_days, stated_seconds });
        }
        let is_running = |column: usize| start.is_some() && self.end.is_some() && is_null(row.get(column));
        let column = self.duration.filter(|&column| !is_running(column));
        let column = column.filter(|_| start.or(end).is_some() || self.is_undated());
        let column = column
            .ok_or_else(|| Unused::unreadable("It has no end. If it is still running, give the time of the export"))?;
        let seconds = self.seconds(row, column, tally)?;
        let from_end = end.map(|end| end.seconds().saturating_sub(seconds));
        let start = start.map(|start| start.seconds()).or(from_end).unwrap_or(UNDATED);
        Ok(Interval {
            start,
            end: start.saturating_add(seconds),
            seconds,
            is_in_whole_days: false,
            stated_seconds: None,
        })
    }

    fn seconds(&mut self, row: &Row, column: usize, tally: &mut Tally<'_>) -> Result<i64, Unused> {
        if let Some(seconds) = self.known_seconds(row, column, tally) {
            return Ok(seconds);
        }
        let is_length = read_duration(row.get(column)).is_some() || tally.numbers.read(row.cell(column)).is_some();
        if self.unit.is_some() || !is_length {
            return Err(tally.header.bad_cell(row, column, "a length of time"));
        }
        self.unitless
            .get_or_insert_with(|| format!("{} in {}", quoted(row.get(column)), quoted(tally.header.get(column))));
        Ok(0)
    }

    fn known_seconds(&self, row: &Row, column: usize, tally: &mut Tally<'_>) -> Option<i64> {
        match (read_duration(row.get(column)), self.unit) {
            (Some(Length::Seconds(seconds)), _) => Some(seconds),
            (Some(Length::Sixtieths(minutes)), Some(TimeUnit::Hours)) => Some(minutes * 60),
            (Some(Length::Sixtieths(seconds)), Some(_)) => Some(seconds),
            (None, Some(unit)) => unit.whole_seconds(tally.numbers.read(row.cell(column))?),
            (_, None) => None,
        }
    }

    pub fn require_unit(&self) -> Result<(), Question> {
        let Some(example) = &self.unitless else { return Ok(()) };
        let text = format!("{example} has no unit. What are the durations in?");
        Err(Question::among("duration-unit", text, TimeUnit::OPTIONS))
    }
}
