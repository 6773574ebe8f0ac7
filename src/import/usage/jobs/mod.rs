//! A table with a row for each job: its GPUs, and two of its start, its end and its duration.

mod checks;
mod repeats;

use rust_decimal::Decimal;

use self::{checks::Checks, repeats::Repeats};
use super::{
    Options,
    columns::{ACCOUNT, Columns, DURATION, END, GPU_HOURS, GPUS_PER_NODE, ID, NAME, NODES, Names, START, STATE, When},
    reader::Reader,
    runs::{Run, fingerprint},
    tally::Tally,
};
use crate::{
    domain::text::quoted,
    import::{
        Question, Skip, TimeUnit, Unusable,
        heading::is_total,
        report::Unused,
        table::Row,
        value::{Length, is_null, read_duration},
    },
};

/// Columns that tell apart the rows of one job.
const TASK: Names = "node nodename host hostname machine instance pod podname container task taskid taskname worker \
    rank index attempt cluster gpuid gpuindex gputype gpumodel device";
const QUANTITY: Names = "count qty quantity number num anzahl";

pub struct Jobs {
    start: Option<When>,
    end: Option<When>,
    duration: Option<usize>,
    unit: Option<TimeUnit>,
    gpus: Gpus,
    id: Option<usize>,
    name: Option<usize>,
    accounts: Vec<usize>,
    tasks: Vec<usize>,
    state: Option<usize>,
    /// The first duration that came without a unit.
    unitless: Option<String>,
    repeats: Repeats,
    checks: Checks,
}

enum Gpus {
    Counts(Vec<usize>),
    PerNode { gpus: usize, nodes: usize },
    Hours(usize),
}

impl Jobs {
    pub fn recognise(columns: &Columns<'_>, options: &Options) -> Result<Option<Self>, Unusable> {
        let start = columns.told(options.start_column.as_ref(), "start-column")?.map(When::from);
        let start = start.or_else(|| columns.when(START, ["startdate", "starttime"]));
        let told_duration = columns.told(options.duration_column.as_ref(), "duration-column")?;
        let mut end = columns.told(options.end_column.as_ref(), "end-column")?.map(When::from);
        if start.is_none() || told_duration.is_none() {
            end = end.or_else(|| columns.when(END, ["enddate", "endtime"]));
        }
        let duration = told_duration.or_else(|| columns.find(DURATION));
        let duration = duration.or_else(|| start.or(end).and(columns.find("hours minutes seconds")));
        match (start, end, duration) {
            (None, Some(_), None) | (None, None, Some(_)) => {
                return Err(columns.ask("start-column", "Which column says when each job started?").into());
            }
            (Some(_), None, None) if options.start_column.is_none() && options.step.is_none() => {
                let text = "The jobs have a start, but no end and no duration. Which column says when each ended?";
                return Err(columns.ask("end-column", text).into());
            }
            (_, None, None) => return Ok(None),
            _ => {}
        }
        let name = columns.find(NAME);
        let id = columns.find(ID).or(name);
        let accounts: Vec<_> = columns.all(ACCOUNT).collect();
        options.filter.require(id.is_some(), name.is_some(), !accounts.is_empty())?;
        let gpus = Gpus::find(columns, options)?;
        let checks = Checks::new(columns, &gpus, start.and(end).and(duration));
        Ok(Some(Self {
            start,
            end,
            duration,
            unit: options.duration_unit.or_else(|| columns.unit(duration?)),
            gpus,
            id,
            name,
            tasks: columns.all(TASK).chain(name).chain(accounts.iter().copied()).collect(),
            accounts,
            state: columns.find(STATE),
            unitless: None,
            repeats: Repeats::default(),
            checks,
        }))
    }

    /// Its start and its end.
    fn times(&mut self, row: &Row, tally: &mut Tally<'_>) -> Result<(i64, i64), Unused> {
        let start = self.start.map(|start| tally.time(row, start)).transpose()?;
        let end = self.end.filter(|end| !is_null(row.get(end.date))).map(|end| tally.time(row, end)).transpose()?;
        let duration =
            self.duration.filter(|&column| start.is_none() || self.end.is_none() || !is_null(row.get(column)));
        match (start, end, duration) {
            (Some(start), Some(end), _) => Ok((start, end)),
            (Some(start), None, Some(column)) => Ok((start, start.saturating_add(self.seconds(row, column, tally)?))),
            (None, Some(end), Some(column)) => Ok((end.saturating_sub(self.seconds(row, column, tally)?), end)),
            _ => Err(Unused::unreadable("It has no end. If it is still running, give the time of the export")),
        }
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

    fn amount(&mut self, row: &Row, tally: &mut Tally<'_>) -> Result<Decimal, Unused> {
        let checks = &mut self.checks;
        match self.gpus {
            Gpus::Counts(ref columns) => columns.iter().map(|&column| checks.read_count(row, column, tally)).sum(),
            Gpus::PerNode { gpus, nodes } => Ok(checks.read_count(row, gpus, tally)? * tally.amount(row, nodes)?),
            Gpus::Hours(column) => tally.amount(row, column),
        }
    }
}

impl Gpus {
    fn find(columns: &Columns<'_>, options: &Options) -> Result<Self, Question> {
        let per_node = columns.find(GPUS_PER_NODE).zip(columns.find(NODES));
        if !options.gpus_columns.is_empty() {
            let told = columns.told_gpus(&options.gpus_columns)?;
            return Ok(match (&told[..], per_node) {
                (&[hours], _) if columns.is_gpu_hours(hours) => Self::Hours(hours),
                (&[column], Some((gpus, nodes))) if column == gpus => Self::PerNode { gpus, nodes },
                _ => Self::Counts(told),
            });
        }
        let mut counts = columns.gpu_counts();
        // Beside a quantity, `GPU` is as likely the model.
        if columns.exactly("gpu").is_some_and(|column| counts == [column]) {
            counts.extend(columns.all(QUANTITY));
        }
        match (counts.len(), per_node, columns.find(GPU_HOURS)) {
            (1, ..) => Ok(Self::Counts(counts)),
            (0, Some((gpus, nodes)), _) => Ok(Self::PerNode { gpus, nodes }),
            (0, None, Some(hours)) => Ok(Self::Hours(hours)),
            (0, ..) => Err(columns.ask("gpus-column", "Which column holds the number of GPUs?")),
            _ => {
                let text = "Several columns may count GPUs. Which one holds those that each job had?".into();
                Err(Question::naming("gpus-column", text, counts.iter().map(|&column| columns.header.get(column))))
            }
        }
    }
}

impl Reader for Jobs {
    fn take(&mut self, row: &Row, tally: &mut Tally<'_>) -> Result<(), Unused> {
        let id = row.get_any(self.id);
        let name = row.get_any(self.name);
        if self.repeats.is_named_step(id) {
            return Err(Skip::Step.into());
        }
        if id.get(..5).is_some_and(|start| start.eq_ignore_ascii_case("total")) && is_total(id) {
            return Err(Skip::Total.into());
        }
        if self.start.is_some_and(|start| is_null(row.get(start.date))) {
            return Err(Skip::NotStarted.into());
        }
        let times = self.times(row, tally);
        if let Ok((start, end)) = times {
            tally.extent.add_job(start, Some(end));
        }
        let amount = self.amount(row, tally)?;
        if amount.is_zero() {
            return Err(Skip::NoGpus.into());
        }
        tally.options.filter.admits(id, [name], self.accounts.iter().map(|&column| row.get(column)))?;
        let (start, end) = times?;
        let run = match self.gpus {
            Gpus::Hours(_) => Run::spreading(row.line, start, end, amount)?,
            _ => Run::new(row.line, start, end, amount),
        };
        let run = Run { failed: has_failed(row.get_any(self.state)), ..run };
        // Without an id, two equal rows may well be two jobs of a sweep.
        if id.is_empty() || self.id == self.name {
            tally.require_new(row)?;
            tally.runs.add_job(run, id, name)?;
            self.repeats.add_without_id(name, &run);
        } else {
            let task = fingerprint((id, self.tasks.iter().map(|&column| row.get(column)).collect::<Vec<_>>()));
            let cells = fingerprint(row.iter().collect::<Vec<_>>());
            let identity =
                if tally.parts == 1 { cells } else { self.repeats.identity_across_files(task, start, cells) };
            tally.runs.add_job(run.identified_by(identity), id, name)?;
            self.repeats.add(id, task, &run);
        }
        let stated_seconds = self.checks.stated_duration().and_then(|column| self.known_seconds(row, column, tally));
        self.checks.compare(row, &run, stated_seconds, tally);
        Ok(())
    }

    fn finish(self: Box<Self>, tally: &mut Tally<'_>) -> Result<(), Unusable> {
        if let Some(example) = self.unitless {
            let text = format!("{example} has no unit. What are the durations in?");
            return Err(Question::among("duration-unit", text, TimeUnit::OPTIONS).into());
        }
        tally.knows_failures |= self.state.is_some();
        if let Gpus::Counts(columns) = &self.gpus {
            self.checks.check_counts(columns, tally)?;
        }
        self.checks.report(tally);
        self.repeats.withdraw(tally);
        Ok(())
    }
}

/// Jobs that were cancelled, timed out or preempted are not among these: they often keep their work.
pub fn has_failed(state: &str) -> bool {
    const FAILURES: [&str; 7] = ["fail", "node_fail", "boot_fail", "out_of_me", "oom", "error", "crash"];
    FAILURES.iter().any(|failure| state.get(..failure.len()).is_some_and(|start| start.eq_ignore_ascii_case(failure)))
}
