//! Rows of a job table that tell of the same work: steps inside a job, and running totals of one run.

use std::{
    cmp::Reverse,
    collections::{HashMap, HashSet},
};

use crate::{
    domain::text::count,
    import::{
        Question, Skip,
        usage::{
            doubt::{differ, roughly},
            options::Repeated,
            runs::{Run, UNDATED, fingerprint},
            tally::Tally,
        },
    },
};

#[derive(Default)]
pub struct Repeats {
    /// Those that have an id.
    rows: Vec<JobRow>,
    /// Those that have only a name.
    named_rows: Vec<JobRow>,
    gpu_seconds: f64,
    /// Rows with an id such as `51.0`: the line, and the id before the dot.
    numbered_steps: Vec<(u32, u64)>,
    has_named_steps: bool,
    /// The cells of the first row for each task and start.
    first_rows: HashMap<(u64, i64), u64>,
}

struct JobRow {
    id: u64,
    /// Its id, with all that tells the parts of one job apart.
    task: u64,
    cells: u64,
    start: i64,
    seconds: u32,
    line: u32,
    gpus: f32,
    /// An id without a digit, such as `train`, may be the name of many jobs.
    is_numbered: bool,
}

impl JobRow {
    fn of(id: &str, task: u64, cells: u64, run: &Run) -> Self {
        let &Run { start, line, .. } = run;
        let is_numbered = id.contains(|c: char| c.is_ascii_digit());
        let (seconds, gpus) = (run.seconds as u32, roughly(run.gpus) as f32);
        Self { id: fingerprint(id), task, cells, start, seconds, line, gpus, is_numbered }
    }

    fn end(&self) -> i64 {
        self.start + i64::from(self.seconds)
    }

    /// When it began, if its start is really the time at which it was written.
    fn origin(&self) -> i64 {
        self.start - i64::from(self.seconds)
    }

    fn gpu_seconds(&self) -> f64 {
        f64::from(self.gpus) * f64::from(self.seconds)
    }
}

impl Repeats {
    /// Whether this is one of the steps that Slurm names itself.
    pub fn is_named_step(&mut self, id: &str) -> bool {
        let is_step = matches!(id.rsplit_once('.'), Some((_, "batch" | "extern" | "interactive")));
        self.has_named_steps |= is_step;
        is_step
    }

    /// A job that was still running in one export has other cells in the next, and must be known again there.
    pub fn identity_across_files(&mut self, task: u64, start: i64, cells: u64) -> u64 {
        if *self.first_rows.entry((task, start)).or_insert(cells) == cells { task } else { cells }
    }

    pub fn add(&mut self, id: &str, task: u64, cells: u64, run: &Run) {
        if let Some((job, step)) = id.rsplit_once('.')
            && step.parse::<u32>().is_ok()
        {
            self.numbered_steps.push((run.line, fingerprint(job)));
        }
        let row = JobRow::of(id, task, cells, run);
        self.gpu_seconds += row.gpu_seconds();
        self.rows.push(row);
    }

    pub fn add_without_id(&mut self, name: &str, run: &Run) {
        let row = JobRow::of(name, fingerprint(name), run.line.into(), run);
        self.gpu_seconds += row.gpu_seconds();
        if !name.is_empty() {
            self.named_rows.push(row);
        }
    }

    pub fn withdraw(mut self, tally: &mut Tally<'_>) -> Result<(), Question> {
        let steps = self.steps();
        self.rows.retain(|row| !steps.contains(&row.line) && row.start != UNDATED);
        tally.withdraw(&steps, Skip::Step);

        // Each row repeats the start, or is stamped with the time at which it was written.
        let mut earlier_totals = all_but_the_longest(&mut self.rows, |row| row.start);
        earlier_totals.extend(all_but_the_longest(&mut self.rows, JobRow::origin));
        self.rows.retain(|row| !earlier_totals.contains(&row.line));
        tally.withdraw(&earlier_totals, Skip::Repeat);
        if !earlier_totals.is_empty() {
            tally.notes.push(format!(
                "Some jobs are listed again and again with a running total, so only the longest row of each counts. \
                 That leaves out {}.",
                count(earlier_totals.len(), "row")
            ));
        }

        let growing = all_but_the_longest(&mut self.named_rows, JobRow::origin);
        let sign = "Rows with one name grow in step with their time, as a running total does";
        self.settle(&growing, sign, tally)?;
        let within = self.within_another();
        self.settle(&within, "Rows with one id run at the same time, as the steps of a job do", tally)
    }

    /// The rows on these lines may repeat others, but nothing proves it.
    fn settle(&self, lines: &HashSet<u32>, sign: &str, tally: &mut Tally<'_>) -> Result<(), Question> {
        let Some(first) = lines.iter().min() else { return Ok(()) };
        let doubtful = self.rows.iter().chain(&self.named_rows).filter(|row| lines.contains(&row.line));
        let without_them = self.gpu_seconds - doubtful.map(JobRow::gpu_seconds).sum::<f64>();
        match tally.options.repeats {
            Some(Repeated::Once) => tally.withdraw(lines, Skip::Repeat),
            None if differ(self.gpu_seconds, without_them) => {
                return Err(Repeated::ask(format!("{sign}, first on line {first}.")));
            }
            Some(Repeated::Add) | None => {}
        }
        Ok(())
    }

    /// The lines that lie wholly within the time of another row of their task.
    fn within_another(&mut self) -> HashSet<u32> {
        self.rows.sort_unstable_by_key(|row| (row.task, row.start, Reverse(row.seconds), row.cells, row.line));
        self.rows.dedup_by_key(|row| row.cells);
        let mut lines = HashSet::new();
        for rows in self.rows.chunk_by(|one, other| one.task == other.task) {
            let mut latest_end = i64::MIN;
            for row in rows.iter().filter(|row| row.is_numbered) {
                if row.end() <= latest_end {
                    lines.insert(row.line);
                }
                latest_end = latest_end.max(row.end());
            }
        }
        lines
    }

    /// `51.0` is a step of job 51, unless there is no such job: other schedulers number whole jobs that way.
    fn steps(&self) -> HashSet<u32> {
        if self.numbered_steps.is_empty() {
            return HashSet::new();
        }
        let jobs: HashSet<_> = self.rows.iter().map(|row| row.id).collect();
        let steps = self.numbered_steps.iter().filter(|(_, job)| self.has_named_steps || jobs.contains(job));
        steps.map(|&(line, _)| line).collect()
    }
}

fn all_but_the_longest(rows: &mut [JobRow], origin: fn(&JobRow) -> i64) -> HashSet<u32> {
    rows.sort_unstable_by_key(|row| (row.task, origin(row), row.seconds));
    let runs = rows.chunk_by(|one, other| (one.task, origin(one)) == (other.task, origin(other)));
    let shorter = runs.flat_map(|rows| rows.iter().filter(|row| row.seconds < rows[rows.len() - 1].seconds));
    shorter.map(|row| row.line).collect()
}
