//! What Slurm's `sacct` writes, with a delimiter or in columns of a fixed width.

use super::{
    Options, clocks,
    columns::Columns,
    gpus::Allocation,
    jobs::has_failed,
    runs::Run,
    shares::{self, Shares},
    tally::{Reader, Tally},
};
use crate::{
    domain::text::{count, quoted},
    import::{
        Skip, Unusable,
        report::Unused,
        table::Row,
        value::{HOUR, Length, is_null, read_duration},
    },
};

pub const COMMAND: &str =
    "sacct -a -X -D -P -T -S FROM -E TO -o JobID,JobName,Account,State,Submit,Start,End,ElapsedRaw,AllocTRES";

pub const USUAL_LINE_BYTES: u64 = 120;

pub struct Sacct {
    id: usize,
    start: Option<usize>,
    end: Option<usize>,
    elapsed_raw: Option<usize>,
    elapsed: Option<usize>,
    resources: usize,
    /// AllocGRES beside AllocTRES. It has the GPUs even where the cluster does not track them.
    generic_resources: Option<usize>,
    state: Option<usize>,
    name: Option<usize>,
    account: Option<usize>,
    cluster: Option<usize>,
    seen: Seen,
    shares: Shares,
    last_id: String,
}

/// How many jobs there were of each kind.
#[derive(Default)]
struct Seen {
    jobs: usize,
    without_gpus: usize,
    with_gpus: usize,
    running: usize,
}

impl Sacct {
    pub fn recognise(columns: &Columns<'_>, options: &Options) -> Result<Option<Self>, Unusable> {
        let refuse =
            |problem: &str| Unusable::because(format!("This sacct export {problem}. Export it again with: {COMMAND}"));
        let first = columns.header.get(0).to_lowercase();
        if first.split_whitespace().count() > 2 && first.split_whitespace().any(|word| word == "jobid") {
            return Err(refuse("has lost the line of dashes under its headings, which shows where each column ends"));
        }
        let lists_resources =
            |cell: &str| ["gres/gpu=", "billing=", "cpu="].iter().any(|entry| cell.starts_with(entry));
        if columns.header.iter().any(lists_resources) {
            return Err(refuse("has no line of headings, as with --noheader"));
        }
        let column = |name| columns.exactly(name);
        let Some(resources) = column("alloctres").or(column("allocgres")) else {
            let is_sacct = ["reqtres", "reqgres", "alloccpus", "jobidraw", "ncpus", "elapsedraw"].map(column);
            let counts_gpus = !columns.gpu_counts().is_empty() || !options.gpus_columns.is_empty();
            if is_sacct.iter().any(Option::is_some) && !counts_gpus {
                return Err(refuse("has no AllocTRES, which holds the GPUs that each job was given"));
            }
            return Ok(None);
        };
        let id = column("jobid").or(column("jobidraw"));
        let export = Self {
            id: id.ok_or_else(|| refuse("has no JobID, so steps would count twice"))?,
            start: column("start"),
            end: column("end"),
            elapsed_raw: column("elapsedraw"),
            elapsed: column("elapsed"),
            resources,
            generic_resources: column("alloctres").and(column("allocgres")),
            state: column("state"),
            name: column("jobname"),
            account: column("account"),
            cluster: column("cluster"),
            seen: Seen::default(),
            shares: Shares::default(),
            last_id: String::new(),
        };
        if export.elapsed.or(export.elapsed_raw).or(export.start.and(export.end)).is_none() {
            return Err(refuse("has neither Elapsed nor both Start and End"));
        }
        if export.is_undated() && options.filter.from.or(options.filter.to).is_some() {
            return Err(refuse("has neither Start nor End, so it cannot be narrowed by dates"));
        }
        options.filter.require(true, export.name.is_some(), export.account.is_some())?;
        Ok(Some(export))
    }

    fn is_undated(&self) -> bool {
        self.start.or(self.end).is_none()
    }

    /// Elapsed leaves out suspended time, and is right across a change of the clocks.
    fn elapsed(&self, row: &Row, tally: &mut Tally<'_>) -> Result<Option<i64>, Unused> {
        let raw = self.elapsed_raw.filter(|&column| !row.get(column).is_empty());
        let (column, seconds) = match (raw, self.elapsed) {
            (Some(column), _) => (column, tally.numbers.read_whole(row.cell(column))),
            (None, Some(column)) => {
                let length = read_duration(row.get(column));
                (column, length.map(|(Length::Seconds(seconds) | Length::Sixtieths(seconds))| seconds))
            }
            (None, None) => return Ok(None),
        };
        seconds.map(Some).ok_or_else(|| tally.header.bad_cell(row, column, "a length of time"))
    }

    fn allocation(&self, row: &Row, column: usize, tally: &Tally<'_>) -> Result<Allocation, Unused> {
        let problem = || tally.header.bad_cell(row, column, "a list with a number of GPUs");
        let Some(shown) = row.get(column).strip_suffix('+') else {
            return Allocation::of_resources(row.get(column)).ok_or_else(problem);
        };
        // The list is sorted, so the GPUs are all there if the cut came at `mem` or `node`.
        let (whole_entries, cut_entry) = shown.rsplit_once(',').unwrap_or_default();
        let found = Allocation::of_resources(whole_entries).ok_or_else(problem)?;
        let is_past_gpus = cut_entry.starts_with(['m', 'n']) && whole_entries.starts_with("billing");
        let has_all_types = !found.gpus().is_zero() && !cut_entry.is_empty() && !cut_entry.starts_with('g');
        if found.is_total || is_past_gpus || has_all_types { Ok(found) } else { Err(cut_off(row, column, tally)) }
    }

    fn gpus(&mut self, row: &Row, tally: &Tally<'_>) -> Result<Allocation, Unused> {
        let mut found = self.allocation(row, self.resources, tally);
        if let Some(column) = self.generic_resources
            && !found.as_ref().is_ok_and(|found| found.shares > 0 || found.devices > 0)
            && !row.get(column).is_empty()
        {
            found = self.allocation(row, column, tally);
        }
        match found? {
            found if found.devices > 0 || found.shares > 0 => Ok(found),
            _ => {
                self.seen.without_gpus += 1;
                Err(Skip::NoGpus.into())
            }
        }
    }
}

/// In columns of a fixed width, sacct ends a value that is too long with a plus sign.
fn cut_off(row: &Row, column: usize, tally: &Tally<'_>) -> Unused {
    let reason =
        format!("{} is cut off by its fixed-width column. Export it again with: {COMMAND}", quoted(row.get(column)));
    Unused::Unreadable { column: Some(tally.header.get(column).into()), reason }
}

#[inline]
fn time(row: &Row, column: Option<usize>, tally: &mut Tally<'_>) -> Result<Option<i64>, Unused> {
    column.filter(|&column| !is_null(row.get(column))).map(|column| tally.time(row, column)).transpose()
}

/// When a job let go of its GPUs, by the clock that the other jobs are written in.
fn released_at(start: i64, end: Option<i64>, seconds: i64, tally: &mut Tally<'_>) -> i64 {
    if let Some(end) = end.filter(|end| seconds == end - start + HOUR)
        && let Some(hours) = clocks::hours_that_may_repeat(start, end)
    {
        tally.runs.clocks_went_back(hours);
        return end.max(start);
    }
    end.filter(|&end| end > start).unwrap_or(start.saturating_add(seconds))
}

impl Reader for Sacct {
    fn take(&mut self, row: &Row, tally: &mut Tally<'_>) -> Result<(), Unused> {
        let id = row.get(self.id);
        let name = row.get_any(self.name);
        let is_cut = id.ends_with('+');
        if id.contains('.') || (is_cut && ["batch", "extern"].contains(&name)) {
            return Err(Skip::Step.into());
        }
        self.seen.jobs += 1;
        let start = time(row, self.start, tally)?;
        if self.start.is_some() && start.is_none() {
            return Err(Skip::NotStarted.into());
        }
        let end = time(row, self.end, tally);
        if let (Some(start), Ok(end)) = (start, &end) {
            tally.extent.add_job(start, *end);
        }
        let allocation = self.gpus(row, tally)?;
        self.seen.with_gpus += 1;
        if is_cut {
            return Err(cut_off(row, self.id, tally));
        }
        tally.options.filter.admits(id, [name], [row.get_any(self.account)])?;

        let end = end?;
        let seconds = self.elapsed(row, tally)?.or(start.zip(end).map(|(start, end)| end - start));
        let seconds = seconds.ok_or_else(|| Unused::unreadable("It is still running, and there is no Elapsed"))?;
        self.shares.add(&allocation, seconds);
        let gpus = shares::gpus_of(&allocation, tally.options);
        if gpus.is_zero() {
            return Err(Skip::SharedGpu.into());
        }
        let run = match start.or(end.map(|end| end.saturating_sub(seconds))) {
            Some(start) => {
                let end = released_at(start, end, seconds, tally);
                Run::new(row.line, start, end, gpus).identified_by((id, row.get_any(self.cluster)))
            }
            None => Run::undated(row.line, seconds, gpus).identified_by(row.iter().collect::<Vec<_>>()),
        };
        tally.runs.add_job(Run { seconds, failed: has_failed(row.get_any(self.state)), ..run }, id, name)?;
        // One export lists its jobs in order, and only a list that goes back can have one twice.
        tally.runs.may_list_a_job_twice |= (id.len(), id) <= (self.last_id.len(), &self.last_id);
        id.clone_into(&mut self.last_id);
        self.seen.running += usize::from(self.end.is_some() && end.is_none());
        Ok(())
    }

    fn finish(self: Box<Self>, tally: &mut Tally<'_>) -> Result<(), Unusable> {
        tally.knows_failures |= self.state.is_some();
        let Tally { notes, options, .. } = tally;
        let seen = &self.seen;
        if self.is_undated() {
            notes.push(format!(
                "The export has no Start, so it gives hours but no peak, curve or size to reserve. For those, run: {COMMAND}"
            ));
        }
        if seen.running > 0 {
            let place = if self.start.is_some() { "" } else { " (without a Start, in the hours but not in the curve)" };
            notes.push(format!("Still running, and counted up to the export{place}: {}.", count(seen.running, "job")));
        }
        self.shares.finish(options, notes)?;
        if seen.without_gpus > 0 && seen.with_gpus == 0 {
            notes.push(
                "No job lists a GPU. Slurm records GPUs only if AccountingStorageTRES in slurm.conf includes \
                 gres/gpu, and only from then on. Ask the cluster’s administrator, or use its monitoring."
                    .into(),
            );
        }
        if seen.jobs == 0 {
            notes.push("The export holds only steps, which never count. Export it again with -X.".into());
        }
        Ok(())
    }
}
