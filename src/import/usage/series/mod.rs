//! A table with a row for each time, or for each time and machine, as monitoring exports it.

mod labels;
mod nvidia_smi;
mod repeats;
mod samples;
mod steps;
mod values;

use std::{collections::HashMap, ops::Range};

use rust_decimal::Decimal;

use self::{
    labels::{DEVICE, Identity, Label, SERIES},
    nvidia_smi::Log,
    samples::{Sample, Samples},
    steps::Steps,
    values::Values,
};
use super::{
    columns::{ACCOUNT, Columns, ID, START, STATE, TIME, When},
    doubt::roughly,
    factors::{Factor, FactorKind},
    options::{ALL, Options, SeriesValues, add_up_all},
    runs::{PLAUSIBLE, fingerprint},
    tally::{Reader, Tally},
};
use crate::{
    domain::text::quoted,
    import::{
        Question, Skip, Unusable,
        report::Unused,
        table::Row,
        value::{is_null, read_period},
    },
};

const MAX_SAMPLES: usize = 10_000_000;
const MAX_SERIES: usize = 500_000;
/// Stands for the kind of the series whose labels name none.
const UNLABELLED: &str = "unlabelled";

pub struct Series {
    time: When,
    /// A column of years beside one of months or quarters.
    year: Option<usize>,
    source: SampleSource,
    /// The other columns, each with whether it is known to tell series apart even where it holds numbers.
    labels: Vec<(usize, bool)>,
    accounts: Vec<usize>,
    /// A column of GPU time beside the GPUs, with the hours in its unit.
    stated: Option<(usize, Decimal)>,
    /// A column that may give the share of each GPU.
    share: Option<Factor>,
    /// The position of each series among the identities, by the fingerprint of its cells.
    positions: HashMap<u64, u32>,
    samples: Samples,
    steps: Steps,
    /// The first kind of series that was left out, since it counts no GPUs in use.
    other_kind: Option<String>,
}

enum SampleSource {
    Values(Values),
    NvidiaSmi(Log),
}

impl Series {
    pub fn recognise(columns: &Columns<'_>, options: &Options) -> Result<Self, Unusable> {
        let log = if options.gpus_columns.is_empty() { Log::recognise(columns)? } else { None };
        let time = find_time(columns, options)?;
        let year = columns.find("year jahr").filter(|&column| !time.has(column));
        let others = columns.headings().map(|(column, _)| column);
        let mut others: Vec<_> = others.filter(|&column| !time.has(column) && Some(column) != year).collect();
        let source = match log {
            Some(log) => SampleSource::NvidiaSmi(log),
            None => SampleSource::Values(Values::find(columns, options, &others)?),
        };
        let (mut stated, mut share) = (None, None);
        match &source {
            SampleSource::NvidiaSmi(_) => others.retain(|&column| Log::is_label(columns.header.get(column))),
            SampleSource::Values(values) => {
                others.retain(|&column| !values.has(column));
                // To name the column that would be read anyway is to prefer it to the stated hours.
                let is_preferred = !options.gpus_columns.is_empty() && columns.gpu_counts().len() == 1;
                let column = columns.gpu_time().filter(|_| values.meaning == SeriesValues::Gpus && !is_preferred);
                let is_share = |factor: &Factor| {
                    matches!(factor.kind, FactorKind::Share { .. }) && others.contains(&factor.column)
                };
                share =
                    Factor::all(columns).into_iter().find(is_share).filter(|_| values.meaning == SeriesValues::Gpus);
                stated = column.and_then(|column| Some((column, columns.hours_in_gpu_time(column)?)));
            }
        }
        let accounts: Vec<_> = columns.all(ACCOUNT).collect();
        options.filter.require(false, !others.is_empty(), !accounts.is_empty())?;
        let naming = [SERIES, DEVICE, ACCOUNT, STATE, ID, "replica serial partition rank"];
        let naming: Vec<_> = naming.into_iter().flat_map(|names| columns.all(names)).collect();
        Ok(Self {
            time,
            year,
            source,
            labels: others.into_iter().map(|column| (column, naming.contains(&column))).collect(),
            accounts,
            stated,
            share,
            positions: HashMap::new(),
            samples: Samples::default(),
            steps: Steps::default(),
            other_kind: None,
        })
    }

    fn read_time(&mut self, row: &Row, tally: &mut Tally<'_>) -> Result<i64, Unused> {
        tally.time(row, self.time).or_else(|problem| {
            let (heading, cell) = (tally.header.get(self.time.date), row.get(self.time.date));
            let period = read_period(&format!("{cell} {}", row.get_any(self.year)), heading);
            let Range { start, end } = period.filter(|period| PLAUSIBLE.contains(&period.start)).ok_or(problem)?;
            self.steps.ends.insert(start, end);
            Ok(start)
        })
    }

    /// The position of the row's series, and the fingerprint of the figures that stand beside its value.
    fn identify(&mut self, row: &Row, time: i64, header: &Row) -> Result<(u32, u32), Unused> {
        let is_name = |&&(column, is_naming): &&(usize, bool)| {
            let cell = row.get(column);
            is_naming || !(is_null(cell) || cell.starts_with(|c: char| c.is_ascii_digit() || c == '-'))
        };
        let cell = |&(column, _): &(usize, bool)| (column, row.get(column));
        let names: Vec<_> = self.labels.iter().filter(is_name).map(cell).collect();
        let figures: Vec<_> = self.labels.iter().filter(|label| !is_name(label)).map(cell).collect();
        let device = if let SampleSource::NvidiaSmi(log) = &mut self.source { log.device(time) } else { None };
        let next = self.samples.identities.len();
        let position = *self.positions.entry(fingerprint((&names, device))).or_insert(next as u32);
        if position as usize >= MAX_SERIES {
            return Err(Unused::unreadable("The most is 500,000 series. Export their sum"));
        }
        if position as usize == next {
            let named = names.iter().flat_map(|&(column, cell)| Label::all_in(header.get(column), cell));
            let numbered = device.iter().flat_map(|device| Label::all_in("index", &device.to_string()));
            self.samples.identities.push(Identity::of(&named.chain(numbered).collect::<Vec<_>>()));
        }
        Ok((position, fingerprint(figures) as u32))
    }

    fn read_value(&mut self, row: &Row, series: u32, tally: &mut Tally<'_>) -> Result<Decimal, Unused> {
        let cells = self.labels.iter().map(|&(column, _)| row.get(column));
        tally.options.filter.admits("", cells, self.accounts.iter().map(|&column| row.get(column)))?;
        let identity = &self.samples.identities[series as usize];
        match tally.options.series.as_deref().filter(|&wanted| wanted != ALL) {
            Some(wanted) if !wanted.eq_ignore_ascii_case(shown_kind(identity)) => return Err(Skip::NotAskedFor.into()),
            None if identity.is_other => {
                self.other_kind.get_or_insert_with(|| identity.kind.clone());
                return Err(Skip::NoGpus.into());
            }
            _ => {}
        }
        let value = match &mut self.source {
            SampleSource::Values(values) => values.sum(row, identity.is_one_device, tally)?.ok_or(Skip::NoValue)?,
            SampleSource::NvidiaSmi(log) => log.value(row, tally)?,
        };
        tally.require_new(row)?;
        Ok(value)
    }

    /// Series that measure different things, such as requested GPUs and used ones, would count each GPU twice.
    fn require_one_kind(&self, tally: &mut Tally<'_>) -> Result<Vec<String>, Unusable> {
        let mut kinds: Vec<_> = self.samples.identities_in_use().map(shown_kind).collect();
        kinds.sort_unstable();
        kinds.dedup();
        match (&self.other_kind, kinds.len()) {
            (Some(kind), 0) => {
                let problem = format!("The series measures {}, which is no GPUs in use", quoted(kind));
                return Err(Unusable::because(format!("{problem}. If it is, say so with --series {kind:?}")));
            }
            (Some(kind), _) => {
                let kind = quoted(kind);
                tally.notes.push(format!("Rows such as those labelled {kind} count no GPUs in use, and are left out."));
            }
            (None, _) => {}
        }
        if kinds.len() > 1 && tally.options.series.is_none() {
            let text = "The series measure different things. Which holds the GPUs in use?".into();
            return Err(Question::naming("series", text, kinds.into_iter().take(50))
                .offering_first(add_up_all("series"))
                .into());
        }
        Ok(kinds.into_iter().map(String::from).collect())
    }
}

fn shown_kind(identity: &Identity) -> &str {
    if identity.kind.is_empty() { UNLABELLED } else { &identity.kind }
}

fn find_time(columns: &Columns<'_>, options: &Options) -> Result<When, Unusable> {
    let told = columns.told(options.start_column.as_ref(), "start-column")?.map(When::from);
    let time = told.or_else(|| columns.when(TIME, ["date day datum", "time hour zeit uhrzeit"]));
    if let Some(time) = time.or_else(|| columns.find(START).map(When::from)) {
        return Ok(time);
    }
    let has_gpus = !columns.gpu_counts().is_empty() || columns.gpu_time().is_some();
    if has_gpus && columns.header.len() > 1 {
        return Err(columns.ask("start-column", "Which column holds the time of each row?").into());
    }
    Err(Unusable::because(format!(
        "The headings on line {} are not those of a usage file. It needs a time and a number of GPUs, or jobs with a \
         start, an end and GPUs, or the columns of a FOCUS bill or of Slurm’s sacct",
        columns.header.line
    )))
}

impl Reader for Series {
    fn take(&mut self, row: &Row, tally: &mut Tally<'_>) -> Result<(), Unused> {
        let time = self.read_time(row, tally)?;
        if self.samples.taken.len() + self.samples.empty_times.len() == MAX_SAMPLES {
            return Err(Unused::unreadable("The most is 10,000,000 rows. Export it with a longer step"));
        }
        tally.extent.add_interval(time, time);
        let (series, figures) = self.identify(row, time, &tally.header)?;
        let timeline = self.samples.identities[series as usize].timeline;
        let value =
            self.read_value(row, series, tally).inspect_err(|_| self.samples.empty_times.push((timeline, time)))?;
        let stated = self.stated.and_then(|(column, hours)| tally.numbers.peek(row.cell(column))?.checked_mul(hours));
        let share = self.share.map_or(1.0, |share| share.peek(row, tally) as f32);
        let stated_hours = stated.map(|hours| roughly(hours) as f32);
        self.samples.taken.push(Sample { series, figures, time, line: row.line, value, stated_hours, share });
        Ok(())
    }

    fn finish(mut self: Box<Self>, tally: &mut Tally<'_>) -> Result<(), Unusable> {
        let first_note = tally.notes.len();
        self.samples.sort();
        repeats::separate_series(&mut self.samples, tally);
        repeats::drop_labelled_totals(&mut self.samples, tally);
        let kinds = self.require_one_kind(tally)?;
        let (meaning, headings) = match &self.source {
            SampleSource::Values(values) => {
                values.check(kinds.iter().map(String::as_str), tally)?;
                (values.meaning, fingerprint(values.headings(&tally.header)))
            }
            SampleSource::NvidiaSmi(_) => {
                tally.notes.push(nvidia_smi::NOTE.into());
                (SeriesValues::Gpus, 0)
            }
        };
        repeats::drop_repeats(&mut self.samples, headings, tally)?;
        let later_notes = tally.notes.split_off(first_note);
        self.steps.stated_column = self.stated.map(|(column, _)| column);
        self.steps.share = self.share;
        self.steps.add_runs(self.samples, meaning, tally)?;
        tally.notes.extend(later_notes);
        Ok(())
    }
}
