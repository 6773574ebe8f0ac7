//! How many GPUs the job of a row had.

use rust_decimal::Decimal;

use super::times::Times;
use crate::{
    domain::text::quoted,
    import::{
        Answer, Question,
        heading::{Names, name_of},
        report::Unused,
        table::Row,
        usage::{
            columns::Columns,
            described::{self, Described},
            factors::Factor,
            gpus::{self, Allocation},
            holders::{Holder, holder_of},
            instance_types, models,
            options::{Options, SeriesValues},
            shares::{self, Shares},
            tally::{Settled, Tally},
        },
        value::is_null,
    },
};

const MACHINE_TYPE: Names = "instancetype machinetype vmsize vmtype nodetype instancesize flavor sku shape";
/// Columns that may name a MIG slice.
const MODEL: Names = "mig migprofile migslice profile gputype gpumodel gpuname accelerator acceleratortype gpu device";
const QUANTITY: Names = "count qty quantity number num anzahl";

pub enum CountSource {
    /// Several are added up.
    Counts(Vec<usize>),
    /// A column of instance types.
    Machines(usize),
    /// GPU-hours, or GPU time in a unit of so many hours.
    Time { column: usize, hours: Decimal },
    /// The same for every job.
    Each(Decimal),
}

pub struct Count {
    pub source: CountSource,
    pub factors: Vec<Factor>,
    models: Vec<usize>,
    /// What a figure of one GPU is.
    scale: Decimal,
    lists_devices: bool,
    seen: Seen,
    shares: Shares,
}

/// What the cells of the count looked like.
#[derive(Default)]
struct Seen {
    cells: usize,
    models: usize,
    /// Cells with 25, 50, 100 or the like, as in tables that write one GPU as 100.
    round_percentages: usize,
    /// Which of 0, 1, 2 and 3 there were, as in a column that numbers the GPUs of a machine.
    first_indexes: [bool; 4],
    has_device_list: bool,
    unknown_machine: Option<String>,
}

impl CountSource {
    fn find(columns: &Columns<'_>, times: &Times, options: &Options) -> Result<Self, Question> {
        let time = |column| columns.hours_in_gpu_time(column).map(|hours| Self::Time { column, hours });
        if let Some(gpus) = options.gpus_each {
            return Ok(Self::Each(gpus));
        }
        if !options.gpus_columns.is_empty() {
            let told = columns.all_told(&options.gpus_columns, "gpus-column")?;
            let as_time = if let [only] = told[..] { time(only) } else { None };
            return Ok(as_time.unwrap_or(Self::Counts(told)));
        }
        let counts = likely_counts(columns);
        if counts.len() > 1 {
            let text = "Several columns may count GPUs. Which one holds those that each job had?".into();
            return Err(Question::naming("gpus-column", text, counts.iter().map(|&column| columns.header.get(column))));
        }
        let counted = (!counts.is_empty()).then_some(Self::Counts(counts));
        let found = counted.or_else(|| time(columns.gpu_time()?)).or(columns.find(MACHINE_TYPE).map(Self::Machines));
        found.ok_or_else(|| {
            let unknown = columns.unknown().filter(|&column| !times.has(column));
            let text = "No column plainly holds a number of GPUs. How many did each job have?".into();
            Question::naming("gpus-column", text, unknown.map(|column| columns.header.get(column)))
                .or_number("gpus-each", "GPUs of each job")
        })
    }
}

/// A job's own count comes before one for each of its nodes.
pub fn likely_counts(columns: &Columns<'_>) -> Vec<usize> {
    let mut counts = columns.gpu_counts();
    counts.retain(|&column| holder_of(columns.header.get(column)).is_none());
    if counts.is_empty() {
        return columns.gpus_for_each();
    }
    // Beside a quantity, `GPU` is as likely the model.
    if columns.exactly("gpu").is_some_and(|column| counts == [column]) {
        counts.extend(columns.all(QUANTITY));
    }
    counts
}

impl Count {
    pub fn find(columns: &Columns<'_>, times: &Times, options: &Options, settled: &Settled) -> Result<Self, Question> {
        let source = CountSource::find(columns, times, options)?;
        let mut scale = Decimal::ONE;
        let mut factors = Factor::told(columns, &options.times_columns)?;
        let mut models: Vec<_> = columns.all(MODEL).collect();
        match &source {
            CountSource::Counts(counts) => {
                factors = Factor::for_count(columns, counts[0], options)?;
                models.retain(|column| !counts.contains(column));
                if options.series_values == Some(SeriesValues::Percent) {
                    scale = Decimal::ONE_HUNDRED;
                } else if name_of(columns.header.get(counts[0])).contains("milli") {
                    scale = Decimal::ONE_THOUSAND;
                }
            }
            CountSource::Machines(_) if factors.is_empty() => {
                let counting = |holder| Factor::chain(columns, holder);
                factors = counting(Holder::Machine).or_else(|| counting(Holder::Unnamed)).unwrap_or_default();
            }
            CountSource::Time { .. } => (factors, models) = (Vec::new(), Vec::new()),
            CountSource::Machines(_) | CountSource::Each(_) => {}
        }
        let is_settled = |factor: &Factor| settled.times_column.as_deref() == Some(columns.header.get(factor.column));
        if factors.is_empty() && !matches!(source, CountSource::Time { .. }) {
            factors.extend(Factor::all(columns).into_iter().find(is_settled));
        }
        let lists_devices = settled.lists_devices;
        Ok(Self { source, factors, models, scale, lists_devices, seen: Seen::default(), shares: Shares::default() })
    }

    /// The GPUs of a job that ran so long, or its GPU-hours if the source is a time.
    pub fn read(&mut self, row: &Row, seconds: i64, tally: &mut Tally<'_>) -> Result<Decimal, Unused> {
        let mut gpus = match self.source {
            CountSource::Counts(ref columns) => {
                let columns = columns.clone();
                columns.into_iter().map(|column| self.read_cell(row, column, seconds, tally)).sum::<Result<_, _>>()?
            }
            CountSource::Machines(column) if is_null(row.get(column)) => Decimal::ZERO,
            CountSource::Machines(column) => described::machine(row.get(column), &tally.options.instance_gpus)
                .unwrap_or_else(|name| self.ask_about(name)),
            CountSource::Time { column, hours } => return tally.gpu_hours(row, column, hours),
            CountSource::Each(gpus) => gpus,
        };
        for factor in &self.factors {
            gpus = gpus.saturating_mul(factor.read(row, tally)?);
        }
        Ok(gpus)
    }

    fn read_cell(&mut self, row: &Row, column: usize, seconds: i64, tally: &mut Tally<'_>) -> Result<Decimal, Unused> {
        let text = row.get(column);
        self.seen.cells += 1;
        if let Some(devices) = count_devices(text) {
            self.seen.has_device_list |= devices > 2 || text.starts_with('[');
            if self.lists_devices {
                return Ok(devices.into());
            }
        }
        let allocation = match tally.amount(row, column) {
            Ok(number) => {
                self.seen.add_number(text, number);
                match self.slices(row, number) {
                    Some(slices) => slices,
                    None => {
                        self.shares.add_whole(number, seconds);
                        return Ok(number / self.scale);
                    }
                }
            }
            Err(problem) => match described::read(text, &tally.options.instance_gpus) {
                Some(Described::Gpus(allocation)) => allocation,
                Some(Described::Unknown(name)) => return Ok(self.ask_about(name)),
                None => {
                    self.seen.models += usize::from(models::is_model(&text.to_lowercase()));
                    return Err(problem);
                }
            },
        };
        self.shares.add(&allocation, seconds);
        Ok(shares::gpus_of(&allocation, tally.options))
    }

    /// So many devices, if another cell says that they are MIG slices.
    fn slices(&self, row: &Row, devices: Decimal) -> Option<Allocation> {
        let model = self.models.iter().map(|&column| row.get(column)).find(|model| gpus::names_a_slice(model))?;
        let mut slices = Allocation::default();
        slices.add(u32::try_from(devices).ok().filter(|_| devices.is_integer())?, model.to_lowercase().as_bytes())?;
        Some(slices)
    }

    /// The count stands in only until the question is asked.
    fn ask_about(&mut self, machine: String) -> Decimal {
        self.seen.unknown_machine.get_or_insert(machine);
        Decimal::ONE
    }

    /// Asks if the cells may not be counts of GPUs at all.
    pub fn finish(&self, tally: &mut Tally<'_>) -> Result<(), Question> {
        if self.seen.has_device_list && !self.lists_devices {
            tally.settle(|settled| settled.lists_devices = true);
        }
        if let Some(name) = &self.seen.unknown_machine {
            return Err(instance_types::ask_about(name));
        }
        self.shares.finish(tally.options, &mut tally.notes)?;
        let CountSource::Counts(columns) = &self.source else { return Ok(()) };
        let heading = tally.header.get(columns[0]);
        let (seen, is_told) = (&self.seen, !tally.options.gpus_columns.is_empty());
        if seen.models * 2 > seen.cells && !is_told {
            let text =
                format!("{} seems to hold models of GPU, such as 4090. How many did each job have?", quoted(heading));
            let columns = Columns::of(&tally.header);
            let others = columns.unknown().map(|column| columns.header.get(column));
            return Err(Question::naming("gpus-column", text, others).or_number("gpus-each", "GPUs of each job"));
        }
        if seen.first_indexes == [true; 4] && name_of(heading) == "gpu" && !is_told {
            let text = format!("{} runs 0, 1, 2, 3, as the index of a GPU does. What is it?", quoted(heading));
            let index = Answer::new("gpus-each", "1", "The index of the one GPU that the job had");
            return Err(Question::new(text, vec![index, Answer::new("gpus-column", heading, "The number of GPUs")]));
        }
        let measure = gpus::other_measure(heading).map(|measure| format!("sounds like {measure}"));
        let is_round = seen.cells > 2 && seen.round_percentages == seen.cells;
        let sign = measure.or(is_round.then(|| "is always a multiple of 25, as percentages are".into()));
        match sign.filter(|_| tally.options.series_values.is_none() && self.scale == Decimal::ONE) {
            Some(sign) => Err(SeriesValues::ask_if_percent(format!("{} {sign}.", quoted(heading)))),
            None => Ok(()),
        }
    }
}

impl Seen {
    fn add_number(&mut self, text: &str, number: Decimal) {
        self.round_percentages += usize::from(!number.is_zero() && (number % Decimal::from(25)).is_zero());
        self.models += usize::from(models::is_model_number(text));
        if let Some(seen) = text.parse().ok().and_then(|index: usize| self.first_indexes.get_mut(index)) {
            *seen = true;
        }
    }
}

/// The GPUs in a list of their indexes, such as `0,1,2,3` or `[4, 5]`.
fn count_devices(text: &str) -> Option<usize> {
    let mut indexes = text.trim_matches(['[', ']']).split(',').map(|index| index.trim().parse::<u8>().ok());
    indexes.try_fold(0, |devices, index| (index? < models::MAX_IN_A_MACHINE).then_some(devices + 1))
}
