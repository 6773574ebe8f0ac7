//! A table with a row for each time, or for each time and machine, as monitoring exports it.

use rust_decimal::Decimal;

use super::{
    Doubt, Options, SACCT_COMMAND, SeriesValues,
    columns::{ACCOUNT, Columns, GPU_HOURS, Names, START, STATE, TIME, When},
    gpus,
    models::MAX_IN_A_MACHINE,
    reader::Reader,
    runs::{MAX_GPUS, fingerprint},
    samples::{Sample, Samples, SumLabel},
    tally::Tally,
};
use crate::{
    domain::text::quoted,
    import::{
        Question, Skip, Unusable,
        cell::Cell,
        heading::{is_total, name_of},
        report::Unused,
        table::Row,
    },
};

const MAX_SAMPLES: usize = 10_000_000;
/// Columns that name a series. Each is sampled at times of its own, which may be offset from the others'.
const SERIES: Names = "series metric instance node nodename host hostname machine cluster pod uuid";
const METRIC: Names = "series metric metricname";
const DEVICE: Names = "gpu gpuid gpuindex device uuid";
/// States of GPUs that do no work, which monitoring lists beside those that do.
const NOT_IN_USE: Names = "idle free unused unallocated down drain drained pending queued capacity allocatable";
const QUERY: &str = "count(DCGM_FI_DEV_GPU_UTIL > 0)";

pub struct Series {
    time: When,
    values: Vec<Value>,
    /// Columns that `all` leaves out.
    totals: Vec<usize>,
    meaning: SeriesValues,
    /// The other columns, which tell apart the rows of one time.
    labels: Vec<usize>,
    series: Vec<usize>,
    metric: Option<usize>,
    device: Option<usize>,
    state: Option<usize>,
    accounts: Vec<usize>,
    samples: Samples,
    last_labels: Option<Labels>,
    /// The first sign that the values are no numbers of GPUs.
    other_measure: Option<String>,
    is_rounded: bool,
    /// The first label that kept rows out, since their GPUs are not in use.
    idle_label: Option<String>,
}

struct Value {
    column: usize,
    is_one_device: bool,
    /// In every row so far, it is the sum of the other columns.
    equals_the_rest: bool,
}

/// What a row's labels say. Rows in a run often share them, so they are looked at only when they change.
#[derive(Clone, Copy)]
struct Labels {
    fingerprint: u64,
    sum: SumLabel,
    is_one_device: bool,
    is_idle: bool,
}

impl Series {
    pub fn recognise(columns: &Columns<'_>, options: &Options) -> Result<Self, Unusable> {
        let time = columns.told(options.start_column.as_ref(), "start-column")?.map(When::from);
        let time = time.or_else(|| columns.when(TIME, ["date day datum", "time hour zeit uhrzeit"]));
        let Some(time) = time.or_else(|| columns.find(START).map(When::from)) else {
            if !columns.gpu_counts().is_empty() && columns.header.len() > 1 {
                return Err(columns.ask("start-column", "Which column holds the time of each row?").into());
            }
            return Err(Unusable::because(format!(
                "The headings on line {} are not those of a usage file. It needs a time and a number of GPUs, \
                 or jobs with a start, an end and GPUs, or FOCUS columns. For Slurm, run: {SACCT_COMMAND}",
                columns.header.line
            )));
        };
        let heading = |column| columns.header.get(column);
        let others: Vec<_> = (0..columns.header.len()).filter(|&column| !time.has(column)).collect();
        let chosen = value_columns(columns, options, &others)?;
        let labels: Vec<_> = others.into_iter().filter(|column| !chosen.contains(column)).collect();
        let has_parts = chosen.iter().any(|&column| !heads_a_total(heading(column)));
        let (totals, values): (Vec<_>, Vec<_>) =
            chosen.iter().copied().partition(|&column| has_parts && heads_a_total(heading(column)));
        let accounts: Vec<_> = columns.all(ACCOUNT).collect();
        options.filter.require(false, !labels.is_empty(), !accounts.is_empty())?;
        let label = |names| columns.all(names).find(|column| labels.contains(column));
        let value = |&column: &usize| Value {
            column,
            is_one_device: gpus::names_one_device(heading(column)),
            equals_the_rest: values.len() > 2,
        };
        Ok(Self {
            time,
            values: values.iter().map(value).collect(),
            totals,
            meaning: options.series_values.unwrap_or_else(|| meaning(columns, &values)),
            series: columns.all(SERIES).filter(|column| labels.contains(column)).collect(),
            metric: columns.header.iter().position(|heading| heading == "__name__").or(label(METRIC)),
            device: label(DEVICE),
            state: label(STATE),
            labels,
            accounts,
            samples: Samples::default(),
            last_labels: None,
            other_measure: values.iter().find_map(|&column| measure_named(heading(column))),
            is_rounded: false,
            idle_label: None,
        })
    }

    fn read_labels(&mut self, row: &Row, cells: &[&str]) -> Labels {
        let fingerprint = fingerprint(cells);
        if let Some(same) = self.last_labels.filter(|last| last.fingerprint == fingerprint) {
            return same;
        }
        let metric = row.get_any(self.metric);
        let device = row.get_any(self.device);
        if self.other_measure.is_none() {
            self.other_measure = measure_named(metric);
        }
        let is_one_device =
            gpus::names_one_device(metric) || device.parse::<u8>().is_ok() || device.starts_with("GPU-");
        let sum = if cells.iter().any(|cell| is_total(cell)) {
            SumLabel::Total
        } else if cells.iter().any(|cell| heads_a_total(cell)) {
            SumLabel::Perhaps
        } else {
            SumLabel::None
        };
        let names_idle_gpus = |label: &&str| NOT_IN_USE.split(' ').any(|word| label.eq_ignore_ascii_case(word));
        let idle = [row.get_any(self.state), metric].into_iter().find(names_idle_gpus);
        if self.idle_label.is_none() {
            self.idle_label = idle.map(quoted);
        }
        *self.last_labels.insert(Labels { fingerprint, sum, is_one_device, is_idle: idle.is_some() })
    }

    /// Grafana writes 1,024 as `1.02 K`.
    fn read_value(&mut self, row: &Row, column: usize, tally: &mut Tally<'_>) -> Result<Decimal, Unused> {
        let cell = row.cell(column);
        if cell.text.ends_with('%') && self.other_measure.is_none() {
            self.other_measure = Some(format!("{} on line {} is a percentage", quoted(cell.text), row.line));
        }
        let thousands = cell.text.strip_suffix(['K', 'k']).map(str::trim_end);
        let thousands = thousands.and_then(|text| tally.numbers.read(Cell { text, ..cell }));
        let value = thousands.map(|thousands| thousands * Decimal::ONE_THOUSAND);
        match value.filter(|value| (Decimal::ZERO..=MAX_GPUS.into()).contains(value)) {
            Some(value) => {
                self.is_rounded = true;
                Ok(value)
            }
            None => tally.amount(row, column),
        }
    }

    fn sum(&mut self, row: &Row, labels: Labels, tally: &mut Tally<'_>) -> Result<Option<Decimal>, Unused> {
        let mut found = Vec::with_capacity(self.values.len());
        for at in 0..self.values.len() {
            let Value { column, is_one_device, .. } = self.values[at];
            let value = if is_gap(row.get(column)) { None } else { Some(self.read_value(row, column, tally)?) };
            let is_too_many = self.meaning == SeriesValues::Gpus && value > Some(MAX_IN_A_MACHINE.into());
            if is_too_many && (is_one_device || labels.is_one_device) && self.other_measure.is_none() {
                let value = quoted(row.get(column));
                self.other_measure =
                    Some(format!("Line {} has {value} for a single GPU, perhaps a percentage", row.line));
            }
            found.push(value);
        }
        let sum: Decimal = found.iter().flatten().sum();
        for (value, own) in self.values.iter_mut().zip(&found) {
            value.equals_the_rest = value.equals_the_rest && own.unwrap_or_default() * Decimal::TWO == sum;
        }
        Ok(found.iter().any(Option::is_some).then_some(sum))
    }

    fn check_measure(&self, tally: &mut Tally<'_>) -> Result<(), Unusable> {
        let Some(sign) = &self.other_measure else { return Ok(()) };
        let is_insisted = tally.options.series_values.is_some();
        if !is_insisted {
            return Err(Unusable::because(format!(
                "{sign}, and not a number of GPUs. Export the GPUs in use instead, for example with the query \
                 {QUERY}. If the values do count GPUs, say so with --values gpus"
            )));
        }
        tally.notes.push(format!("{sign}, but is counted as you said."));
        Ok(())
    }

    fn check_columns(&self, tally: &mut Tally<'_>) {
        for &column in &self.totals {
            tally
                .notes
                .push(format!("{} is a total beside its parts, and is left out.", quoted(tally.header.get(column))));
        }
        let mut sums = self.values.iter().filter(|value| value.equals_the_rest);
        if let (Some(sum), None) = (sums.next(), sums.next()) {
            let heading = tally.header.get(sum.column).to_owned();
            tally.doubt(Doubt {
                text: format!("{} is added to the other columns, but always equals their total.", quoted(&heading)),
                remedy: "Count it alone".into(),
                settings: vec![("gpus-column", heading)],
            });
        }
        if let [only] = &self.values[..]
            && let heading = tally.header.get(only.column).to_lowercase()
            && ["instance=", "hostname=", "node=", "gpu="].iter().any(|label| heading.contains(label))
        {
            tally.notes.push(
                "The only column of values names one machine. Grafana saves just the first series, unless Show data \
                 frame is set to “Series joined by time”."
                    .into(),
            );
        }
        if let Some(label) = &self.idle_label {
            tally.notes.push(format!("Rows such as those labelled {label} count no GPUs in use, and are left out."));
        }
        if self.is_rounded {
            tally.notes.push("Values such as 1.02 K are rounded. In Grafana, switch off Formatted data.".into());
        }
    }
}

fn value_columns(columns: &Columns<'_>, options: &Options, others: &[usize]) -> Result<Vec<usize>, Unusable> {
    let headed: Vec<_> = others.iter().copied().filter(|&column| !columns.header.get(column).is_empty()).collect();
    match &options.gpus_columns[..] {
        [] => {}
        [all] if all == "all" && columns.exactly("all").is_none() => return Ok(headed),
        told => return Ok(columns.told_gpus(told)?),
    }
    let counts = columns.gpu_counts();
    // Beside other columns, `gpu` alone is often the index of a device.
    let sure = match counts[..] {
        [] => columns.find(GPU_HOURS).or_else(|| columns.find("value values")),
        [column] if headed.len() == 1 || columns.exactly("gpu") != Some(column) => Some(column),
        _ => None,
    };
    if let Some(column) = sure {
        return Ok(vec![column]);
    }
    if headed.is_empty() {
        return Err(Unusable::because("The table has times, but no column with a number of GPUs"));
    }
    let text = "Which column holds the number of GPUs in use?".into();
    let mut question = Question::naming("gpus-column", text, headed.iter().map(|&column| columns.header.get(column)));
    if headed.len() > 1 {
        question.answers.insert(0, ("all".into(), "All of them, added up".into()));
    }
    Err(question.into())
}

/// `Total`, `Total GPUs`, `Cluster total`, `All nodes`.
fn heads_a_total(heading: &str) -> bool {
    let first_word = heading.split([' ', '_']).next().unwrap_or_default();
    let is_all = first_word.eq_ignore_ascii_case("all");
    is_all || (!heading.contains(['{', '=']) && heading.split([' ', '_']).any(is_total))
}

fn meaning(columns: &Columns<'_>, values: &[usize]) -> SeriesValues {
    let runs_on = |&column: &usize| {
        let name = name_of(columns.header.get(column));
        ["cumul", "runningtotal", "todate", "sofar", "ytd", "mtd"].iter().any(|word| name.contains(word))
    };
    match values.iter().all(|&column| columns.is_gpu_hours(column)) {
        true if values.iter().all(runs_on) => SeriesValues::RunningTotal,
        true => SeriesValues::GpuHours,
        false => SeriesValues::Gpus,
    }
}

fn measure_named(name: &str) -> Option<String> {
    let measure = gpus::other_measure(name)?;
    Some(format!("{} is {measure}", quoted(name.split('{').next()?)))
}

impl Reader for Series {
    fn take(&mut self, row: &Row, tally: &mut Tally<'_>) -> Result<(), Unused> {
        let time = tally.time(row, self.time)?;
        if self.samples.taken.len() + self.samples.empty_times.len() == MAX_SAMPLES {
            return Err(Unused::unreadable("The most is 10,000,000 rows. Export it with a longer step"));
        }
        tally.extent.add_interval(time, time);
        let cells: Vec<_> = self.labels.iter().map(|&column| row.get(column)).collect();
        let series = fingerprint(self.series.iter().map(|&column| row.get(column)).collect::<Vec<_>>());
        let mut read = || -> Result<Sample, Unused> {
            let accounts = self.accounts.iter().map(|&column| row.get(column));
            tally.options.filter.admits("", cells.iter().copied(), accounts)?;
            let labels = self.read_labels(row, &cells);
            if labels.is_idle {
                return Err(Skip::NoGpus.into());
            }
            let value = self.sum(row, labels, tally)?.ok_or(Skip::NoValue)?;
            tally.require_new(row)?;
            Ok(Sample { series, time, labels: labels.fingerprint, line: row.line, sum: labels.sum, value })
        };
        let sample = read().inspect_err(|_| self.samples.empty_times.push((series, time)))?;
        self.samples.taken.push(sample);
        Ok(())
    }

    fn finish(mut self: Box<Self>, tally: &mut Tally<'_>) -> Result<(), Unusable> {
        self.check_measure(tally)?;
        let highest = self.samples.taken.iter().map(|sample| sample.value).max().unwrap_or_default();
        std::mem::take(&mut self.samples).into_runs(self.meaning, tally)?;
        if self.values.iter().any(|value| name_of(tally.header.get(value.column)) == "gpu")
            && highest > MAX_IN_A_MACHINE.into()
            && highest <= Decimal::ONE_HUNDRED
        {
            tally.notes.push("“GPU” is counted as GPUs in use, but never passes 100. Is it a percentage?".into());
        }
        self.check_columns(tally);
        Ok(())
    }
}

/// How Grafana writes a time at which a series had no sample.
fn is_gap(cell: &str) -> bool {
    ["", "null", "undefined"].iter().any(|gap| cell.eq_ignore_ascii_case(gap))
}
