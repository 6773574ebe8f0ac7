//! How many GPUs were in use and when, from sacct exports, job tables, time series and FOCUS bills.

mod bill;
mod clocks;
mod columns;
mod described;
mod doubt;
mod factors;
mod gpus;
mod holders;
mod instance_types;
mod jobs;
mod models;
mod offer;
mod options;
mod packed;
mod parts;
mod period;
mod runs;
mod sacct;
mod series;
mod shares;
mod tally;

use rust_decimal::Decimal;

use self::{
    bill::{BillFigures, BillReader, BillSums, Focus},
    columns::Columns,
    options::HiddenRows,
    parts::list_parts,
    runs::{Job, Undated},
    tally::{Reader, Tally},
};
pub use self::{
    bill::{Export, Sender, read_export},
    instance_types::machine_in,
    offer::{Offer, Outlook},
    options::{Filter, Options, read_gpu_count, read_step},
    period::days_of,
    runs::Load,
    sacct::COMMAND as SACCT_COMMAND,
};
use super::{
    ImportReport, Question, ReadSeek, Skip, Unusable,
    report::MAX_PROBLEMS,
    table::{Part, Table},
};
use crate::domain::{choice::choices, text::count};

choices! {
    Format {
        Sacct = "sacct", "Slurm accounting";
        Jobs = "jobs", "Job table";
        Series = "series", "Time series";
        Focus = "focus", "FOCUS bill";
    }
}

#[derive(Debug, Clone)]
pub struct Usage {
    pub format: Format,
    pub load: Load,
    pub undated: Undated,
    /// Whether the file says which jobs failed.
    pub knows_failures: bool,
    pub largest_jobs: Vec<Job>,
    pub bill: BillFigures,
    /// What a reader of the figures should know.
    pub notes: Vec<String>,
    /// Which days the file stands for, if that is open. The hours hold either way, but no mean or size does.
    pub open_period: Option<Question>,
    pub report: ImportReport,
}

impl Usage {
    /// The hours that were used, with or without a time.
    pub fn gpu_hours(&self) -> Decimal {
        self.load.gpu_hours + self.undated.gpu_hours
    }

    pub fn failed_gpu_hours(&self) -> Decimal {
        self.load.failed_gpu_hours + self.undated.failed_gpu_hours
    }

    /// The hours that were paid for, used or idle. Only a bill says.
    pub fn booked_gpu_hours(&self) -> Option<Decimal> {
        (self.format == Format::Focus).then(|| self.gpu_hours().saturating_add(self.bill.idle_gpu_hours))
    }
}

pub fn read(source: &mut dyn ReadSeek, options: &Options) -> Result<Usage, Unusable> {
    read_all(&mut [("", source)], options)
}

/// Reads the parts of one export, each with its name, as one.
pub fn read_all(files: &mut [(&str, &mut dyn ReadSeek)], options: &Options) -> Result<Usage, Unusable> {
    options.filter.require_days_in_order().map_err(Unusable::because)?;
    let (parts, left_out) = list_parts(files)?;
    let mut tally = Tally::new(options, parts.len());
    let mut sums = BillSums::default();
    let mut tables: Vec<ReadTable> = Vec::new();
    while let Some((file, part)) = parts.get(tables.len()) {
        let named = |cause: Unusable| if parts.len() > 1 { cause.in_file(&part.name) } else { cause };
        tally.runs.part = tables.len() as u16;
        match read_table(files[*file].1, part, &mut sums, &mut tally).map_err(named)? {
            Some(table) => tables.push(table),
            None => tables.clear(),
        }
        check_together(&tables)?;
    }
    if !left_out.is_empty() {
        tally.notes.push(format!("Left out, since they are no tables: {}.", left_out.join(", ")));
    }
    add_up(tables, sums, tally)
}

struct ReadTable {
    name: String,
    format: Format,
    header_line: u32,
    report: ImportReport,
    notes: Vec<String>,
}

/// None, with the tally cleared, if all must be read again.
fn read_table(
    source: &mut dyn ReadSeek,
    part: &Part,
    sums: &mut BillSums,
    tally: &mut Tally<'_>,
) -> Result<Option<ReadTable>, Unusable> {
    let mut table = Table::open_part(source, part.clone(), &tally.options.layout, columns::knows)?;
    table.reads_hidden_rows = tally.options.hidden_rows == Some(HiddenRows::Included);
    tally.begin(&table);
    let columns = Columns::of(table.header()).without(&tally.options.ignored_columns);
    let (format, mut reader) = recognise(&columns, tally, sums)?;
    if format == Format::Sacct {
        tally.runs.expect(part.size / sacct::USUAL_LINE_BYTES);
    }
    let mut report = table.scan(|row| reader.take(row, tally))?;
    let finished = reader.finish(tally);
    if sums.must_start_again(tally)? {
        return Ok(None);
    }
    require_word_on_hidden_rows(&report, tally.options)?;
    finished?;
    report.retract(std::mem::take(&mut tally.retracted))?;
    if report.not_understood * 2 > report.rows() {
        let cause =
            format!("{} of {} rows cannot be read. {}", report.not_understood, report.rows(), report.problems[0]);
        return Err(Unusable::because(cause));
    }
    tally.notes.extend(report.note_on_hidden_rows());
    let notes = std::mem::take(&mut tally.notes);
    Ok(Some(ReadTable { name: part.name.clone(), format, header_line: table.header().line, report, notes }))
}

fn recognise<'a>(
    columns: &Columns<'_>,
    tally: &Tally<'_>,
    sums: &'a mut BillSums,
) -> Result<(Format, Box<dyn Reader + 'a>), Unusable> {
    let options = tally.options;
    Ok(if let Some(focus) = Focus::recognise(columns, options)? {
        (Format::Focus, Box::new(BillReader { focus, sums }))
    } else if let Some(export) = sacct::Sacct::recognise(columns, options)? {
        (Format::Sacct, Box::new(export))
    } else if let Some(table) = jobs::Jobs::recognise(columns, tally)? {
        (Format::Jobs, Box::new(table))
    } else {
        (Format::Series, Box::new(series::Series::recognise(columns, options)?))
    })
}

/// A filter may be meant, or forgotten.
fn require_word_on_hidden_rows(report: &ImportReport, options: &Options) -> Result<(), Question> {
    let hidden = report.skipped.get(&Skip::Hidden).map_or(0, |skipped| skipped.rows);
    if options.hidden_rows.is_some() || !doubt::differ(report.rows() as f64, (report.rows() - hidden) as f64) {
        return Ok(());
    }
    let text = format!("The workbook has {}, as behind a filter. Do they count?", count(hidden, "hidden row"));
    Err(Question::among("hidden-rows", text, HiddenRows::OPTIONS))
}

fn check_together(tables: &[ReadTable]) -> Result<(), Unusable> {
    let [first, .., last] = tables else { return Ok(()) };
    if first.format != last.format {
        return Err(Unusable::because(format!(
            "{} ({}) and {} ({}) are of different kinds, and may hold the same hours. Read each kind on its own",
            first.name, first.format, last.name, last.format
        )));
    }
    let problems: usize = tables.iter().map(|table| table.report.problems.len()).sum();
    match last.report.problems.first() {
        Some(problem) if problems > MAX_PROBLEMS => Err(problem.first_of_too_many().in_file(&last.name)),
        _ => Ok(()),
    }
}

fn add_up(mut tables: Vec<ReadTable>, sums: BillSums, mut tally: Tally<'_>) -> Result<Usage, Unusable> {
    let first = tables.first().ok_or_else(|| Unusable::because("There is no file to read"))?;
    let ReadTable { format, header_line, .. } = *first;
    let mut repeats = vec![Vec::new(); tables.len()];
    let (load, undated) = tally.runs.load(|part, line| repeats[usize::from(part)].push(line));
    for (table, lines) in tables.iter_mut().zip(repeats) {
        table.report.retract(lines.into_iter().map(|line| (line, Skip::Repeat.into())).collect())?;
    }
    let are_several = tables.len() > 1;
    let (report, mut notes) = merge(tables);
    report.require_rows(header_line)?;

    notes.append(&mut tally.notes);
    let bill = sums.finish(&mut notes)?;
    bill.require_known_types(load.gpu_hours)?;
    notes.extend(report.note_on_overlap().filter(|_| are_several));
    if let Some(empty) = report.skipped.get(&Skip::NoValue) {
        notes.push(format!("No value stands in {}, so no GPUs count there.", count(empty.rows, "row")));
    }
    if load.gpu_hours.is_zero() && undated.gpu_hours.is_zero() {
        notes.push("No GPU use was found. The count of rows says why each was left out.".into());
    }
    notes.extend(period::idle_edges(&load));
    let open_period = tally.extent.question(&load, &tally.options.filter);
    let (knows_failures, largest_jobs) = (tally.knows_failures, tally.runs.largest);
    Ok(Usage { format, load, undated, knows_failures, largest_jobs, bill, notes, open_period, report })
}

/// One report and one list of notes. A note that does not hold for every file names its own.
fn merge(mut tables: Vec<ReadTable>) -> (ImportReport, Vec<String>) {
    if tables.len() == 1 {
        let only = tables.remove(0);
        return (only.report, only.notes);
    }
    let mut common = tables[0].notes.clone();
    common.retain(|note| tables.iter().all(|table| table.notes.contains(note)));
    let mut notes = vec![format!("{} were read together.", count(tables.len(), "file"))];
    notes.extend(common.iter().cloned());
    let mut report = ImportReport::default();
    for table in tables {
        let own = table.notes.iter().filter(|note| !common.contains(note));
        notes.extend(own.map(|note| format!("{}: {note}", table.name)));
        report.append(&table.name, table.report);
    }
    (report, notes)
}
