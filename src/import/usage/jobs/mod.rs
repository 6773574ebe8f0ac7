//! A table with a row for each job: its GPUs, and two of its start, its end and its duration.

mod checks;
mod count;
mod repeats;
mod times;

use self::{
    checks::Checks,
    count::{Count, CountSource},
    repeats::Repeats,
    times::Times,
};
use super::{
    columns::{ACCOUNT, Columns, ID, NAME, STATE},
    doubt::differ,
    runs::{Run, fingerprint},
    tally::{Reader, Tally},
};
use crate::import::{
    Skip, Unusable,
    heading::{Names, is_total},
    report::Unused,
    table::Row,
};

/// Columns that tell apart the rows of one job.
const TASK: Names = "node nodename host hostname machine instance pod podname container task taskid taskname worker \
    rank index attempt cluster gpuid gpuindex gpuuuid uuid gputype gpumodel device arrayindex arraytaskid";

pub struct Jobs {
    times: Times,
    count: Count,
    id: Option<usize>,
    name: Option<usize>,
    accounts: Vec<usize>,
    tasks: Vec<usize>,
    state: Option<usize>,
    repeats: Repeats,
    checks: Checks,
    above: RowsAbove,
}

/// What a spreadsheet would add up, in a table without dates.
#[derive(Default)]
struct RowsAbove {
    rows: usize,
    seconds: f64,
    /// Of the last of them.
    filled_cells: usize,
}

impl RowsAbove {
    /// A sum often has no label. It then has fewer cells than a job, and the length of all of them together.
    fn require_no_sum(&mut self, row: &Row, id: &str, seconds: i64) -> Result<(), Skip> {
        let (filled_cells, seconds) = (row.filled().count(), seconds as f64);
        let has_no_label = id.is_empty() && filled_cells < self.filled_cells;
        if has_no_label && self.rows > 1 && seconds > 0.0 && !differ(seconds, self.seconds) {
            return Err(Skip::Total);
        }
        *self = Self { rows: self.rows + 1, seconds: self.seconds + seconds, filled_cells };
        Ok(())
    }
}

impl Jobs {
    pub fn recognise(columns: &Columns<'_>, tally: &Tally<'_>) -> Result<Option<Self>, Unusable> {
        let Tally { options, settled, .. } = tally;
        let Some(times) = Times::find(columns, options, settled)? else { return Ok(None) };
        let name = columns.find(NAME);
        let id = columns.find(ID).or(name);
        let accounts: Vec<_> = columns.all(ACCOUNT).collect();
        options.filter.require(id.is_some(), name.is_some(), !accounts.is_empty())?;
        let count = Count::find(columns, &times, options, settled)?;
        Ok(Some(Self {
            checks: Checks::new(columns, &times, &count, options),
            times,
            count,
            id,
            name,
            tasks: columns.all(TASK).chain(name).chain(accounts.iter().copied()).collect(),
            accounts,
            state: columns.find(STATE),
            repeats: Repeats::default(),
            above: RowsAbove::default(),
        }))
    }

    fn keep(&mut self, row: &Row, run: Run, tally: &mut Tally<'_>) -> Result<(), Unused> {
        let (id, name) = (row.get_any(self.id), row.get_any(self.name));
        // Without an id, two equal rows may well be two jobs of a sweep.
        if id.is_empty() || self.id == self.name {
            tally.require_new(row)?;
            tally.runs.add_job(run, id, name)?;
            self.repeats.add_without_id(name, &run);
            return Ok(());
        }
        let task = fingerprint((id, self.tasks.iter().map(|&column| row.get(column)).collect::<Vec<_>>()));
        let cells = fingerprint(row.iter().collect::<Vec<_>>());
        let identity =
            if tally.parts == 1 { cells } else { self.repeats.identity_across_files(task, run.start, cells) };
        tally.runs.add_job(run.identified_by(identity), id, name)?;
        self.repeats.add(id, task, cells, &run);
        Ok(())
    }
}

impl Reader for Jobs {
    fn take(&mut self, row: &Row, tally: &mut Tally<'_>) -> Result<(), Unused> {
        let id = row.get_any(self.id);
        if self.repeats.is_named_step(id) {
            return Err(Skip::Step.into());
        }
        if id.get(..5).is_some_and(|start| start.eq_ignore_ascii_case("total")) && is_total(id) {
            return Err(Skip::Total.into());
        }
        if self.times.never_started(row) {
            return Err(Skip::NotStarted.into());
        }
        let interval = self.times.read(row, tally);
        match interval {
            Ok(interval) if !self.times.is_undated() => {
                tally.extent.add_job(interval.start, Some(interval.end));
                self.checks.add_interval(interval);
            }
            Ok(interval) => self.above.require_no_sum(row, id, interval.seconds)?,
            Err(_) => {}
        }
        let accounts = self.accounts.iter().map(|&column| row.get(column));
        tally.options.filter.admits(id, [row.get_any(self.name)], accounts)?;
        let amount = self.count.read(row, interval.as_ref().map_or(0, |interval| interval.seconds), tally)?;
        if amount.is_zero() {
            return Err(Skip::NoGpus.into());
        }
        let interval = interval?;
        let gpus = match self.count.source {
            CountSource::Time { .. } => Run::spreading(row.line, 0, interval.seconds, amount)?.gpus,
            _ => amount,
        };
        let failed = has_failed(row.get_any(self.state));
        let run = Run { seconds: interval.seconds, failed, ..Run::new(row.line, interval.start, interval.end, gpus) };
        self.keep(row, run, tally)?;
        self.checks.add(row, &run, interval, tally);
        Ok(())
    }

    fn finish(self: Box<Self>, tally: &mut Tally<'_>) -> Result<(), Unusable> {
        self.times.require_unit()?;
        self.count.finish(tally)?;
        self.checks.finish(tally)?;
        self.repeats.withdraw(tally)?;
        tally.knows_failures |= self.state.is_some();
        if self.times.is_undated() {
            tally
                .notes
                .push("The jobs have no start, so they give hours but no peak, curve or size to reserve.".into());
        }
        Ok(())
    }
}

/// Jobs that were cancelled, timed out or preempted are not among these: they often keep their work.
pub fn has_failed(state: &str) -> bool {
    const FAILURES: [&str; 7] = ["fail", "node_fail", "boot_fail", "out_of_me", "oom", "error", "crash"];
    FAILURES.iter().any(|failure| state.get(..failure.len()).is_some_and(|start| start.eq_ignore_ascii_case(failure)))
}
