//! The columns of a series that hold its figures, and the sum of them in one row.

use std::collections::HashSet;

use rust_decimal::Decimal;

use super::labels::{Identity, Label, heads_a_total};
use crate::{
    domain::text::quoted,
    import::{
        Answer, Question, Unusable,
        cell::Cell,
        heading::{Names, holds, name_of},
        report::Unused,
        table::Row,
        usage::{
            columns::Columns,
            factors::Factor,
            gpus,
            models::MAX_IN_A_MACHINE,
            options::{ALL, Options, Repeated, SeriesValues, add_up_all},
            runs::MAX_GPUS,
            tally::Tally,
        },
    },
};

const QUERY: &str = "count(DCGM_FI_DEV_GPU_UTIL > 0)";
const RUNNING_TOTAL: Names = "cumul runningtotal todate sofar ytd mtd secondstotal";

pub struct Values {
    columns: Vec<ValueColumn>,
    /// Those that `all` leaves out: totals, idle GPUs, other resources and replicas.
    left_out: Vec<usize>,
    factors: Vec<Factor>,
    pub meaning: SeriesValues,
    /// The first sign that the values are no numbers of GPUs.
    other_measure: Option<String>,
    is_rounded: bool,
    highest: Decimal,
}

struct ValueColumn {
    column: usize,
    is_one_device: bool,
    /// How many hours one is, if it holds GPU time.
    hours: Option<Decimal>,
    family: u64,
    /// In every row so far, it is the sum of the other columns.
    equals_the_rest: bool,
}

impl Values {
    /// `others` are all columns but the time.
    pub fn find(columns: &Columns<'_>, options: &Options, others: &[usize]) -> Result<Self, Unusable> {
        let heading = |column: usize| columns.header.get(column);
        let identity = |column: usize| Identity::of(&Label::all_in("series", heading(column)));
        let chosen = choose(columns, options, others)?;
        let mut names = HashSet::new();
        let is_part = |&column: &usize| {
            let identity = identity(column);
            let is_second_replica = !names.insert(identity.name) && identity.is_replicated;
            !heads_a_total(heading(column)) && !identity.is_other && !is_second_replica
        };
        let (mut kept, mut left_out): (Vec<_>, Vec<_>) = chosen.into_iter().partition(is_part);
        if kept.is_empty() {
            kept = std::mem::take(&mut left_out);
        }
        if options.gpus_columns == [ALL] && options.series.as_deref() != Some(ALL) {
            require_one_kind(&kept.iter().map(|&column| (heading(column), identity(column).kind)).collect::<Vec<_>>())?;
        }
        let value_column = |&column: &usize| ValueColumn {
            column,
            is_one_device: gpus::names_one_device(heading(column)),
            hours: columns.hours_in_gpu_time(column),
            family: identity(column).family,
            equals_the_rest: kept.len() > 2,
        };
        let meaning = options.series_values.unwrap_or_else(|| meaning(columns, &kept));
        let factors = match kept[..] {
            [only] if meaning == SeriesValues::Gpus && columns.gpus_for_each().contains(&only) => {
                Factor::for_count(columns, only, options)?
            }
            _ => Factor::told(columns, &options.times_columns)?,
        };
        let is_time = |column: usize| columns.hours_in_gpu_time(column).is_some();
        Ok(Self {
            columns: kept.iter().map(value_column).collect(),
            other_measure: kept.iter().filter(|&&it| !is_time(it)).find_map(|&it| measure_named(heading(it))),
            left_out,
            factors,
            meaning,
            is_rounded: false,
            highest: Decimal::ZERO,
        })
    }

    pub fn has(&self, column: usize) -> bool {
        self.columns.iter().any(|it| it.column == column)
            || self.left_out.contains(&column)
            || self.factors.iter().any(|factor| factor.column == column)
    }

    pub fn headings<'a>(&self, header: &'a Row) -> Vec<&'a str> {
        self.columns.iter().map(|it| header.get(it.column)).collect()
    }

    /// None if every cell is a gap.
    pub fn sum(&mut self, row: &Row, of_one_device: bool, tally: &mut Tally<'_>) -> Result<Option<Decimal>, Unused> {
        let mut found = Vec::with_capacity(self.columns.len());
        for at in 0..self.columns.len() {
            let ValueColumn { column, is_one_device, hours, .. } = self.columns[at];
            let value = match hours {
                _ if is_gap(row.get(column)) => None,
                Some(hours) if hours != Decimal::ONE => Some(tally.gpu_hours(row, column, hours)?),
                _ => Some(self.read_value(row, column, tally)?),
            };
            let is_too_many = self.meaning == SeriesValues::Gpus && value > Some(MAX_IN_A_MACHINE.into());
            if is_too_many && (is_one_device || of_one_device) && self.other_measure.is_none() {
                let value = quoted(row.get(column));
                self.other_measure =
                    Some(format!("Line {} has {value} for a single GPU, perhaps a percentage", row.line));
            }
            found.push(value);
        }
        let mut sum: Decimal = found.iter().flatten().sum();
        for (value, own) in self.columns.iter_mut().zip(&found) {
            value.equals_the_rest = value.equals_the_rest && own.unwrap_or_default() * Decimal::TWO == sum;
        }
        self.highest = self.highest.max(sum);
        for factor in &self.factors {
            sum = sum.saturating_mul(factor.read(row, tally)?).min(Decimal::from(MAX_GPUS * 1_000));
        }
        if self.meaning == SeriesValues::Percent {
            sum /= Decimal::ONE_HUNDRED;
        }
        Ok(found.iter().any(Option::is_some).then_some(sum))
    }

    /// Grafana writes 1,024 as `1.02 K`.
    fn read_value(&mut self, row: &Row, column: usize, tally: &mut Tally<'_>) -> Result<Decimal, Unused> {
        let cell = row.cell(column);
        if let Some(percent) = cell.text.strip_suffix('%') {
            self.other_measure
                .get_or_insert_with(|| format!("{} on line {} is a percentage", quoted(cell.text), row.line));
            let percent = tally.numbers.read(Cell { text: percent.trim_end(), ..cell });
            let possible = percent.filter(|percent| (Decimal::ZERO..=MAX_GPUS.into()).contains(percent));
            return possible.ok_or_else(|| tally.header.bad_cell(row, column, "a number"));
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

    /// `kinds` are what the labels of the rows say that they measure.
    pub fn check<'a>(&self, kinds: impl IntoIterator<Item = &'a str>, tally: &mut Tally<'_>) -> Result<(), Unusable> {
        let is_insisted = tally.options.series_values.is_some();
        match self.other_measure.clone().or_else(|| kinds.into_iter().find_map(measure_named)) {
            Some(sign) if is_insisted => tally.notes.push(format!("{sign}, but is counted as you said.")),
            Some(sign) => {
                return Err(Unusable::because(format!(
                    "{sign}, and not a number of GPUs. Export the GPUs in use instead, for example with the query \
                     {QUERY}. If the values do count GPUs, say so with --values gpus"
                )));
            }
            None => {}
        }
        let could_be_percent = self.highest > MAX_IN_A_MACHINE.into() && self.highest <= Decimal::ONE_HUNDRED;
        if could_be_percent && !is_insisted && self.headings(&tally.header).iter().any(|it| name_of(it) == "gpu") {
            return Err(
                SeriesValues::ask_if_percent("“GPU” never passes 100, as a percentage would not.".into()).into()
            );
        }
        self.check_for_a_sum(tally)?;
        self.add_notes(tally);
        Ok(())
    }

    fn check_for_a_sum(&self, tally: &Tally<'_>) -> Result<(), Question> {
        let sums: Vec<_> = self.columns.iter().filter(|value| value.equals_the_rest).collect();
        let [sum] = sums[..] else { return Ok(()) };
        let has_siblings = self.columns.iter().filter(|value| value.family == sum.family).count() > 1;
        if has_siblings || tally.options.repeats == Some(Repeated::Add) {
            return Ok(());
        }
        let heading = tally.header.get(sum.column);
        let answers = vec![
            Answer::new("gpus-column", heading, "Yes, count it alone"),
            Answer::new("repeats", Repeated::Add.key(), "No, add it to the others"),
        ];
        Err(Question::new(
            format!("{} always equals the other columns together. Is it their total?", quoted(heading)),
            answers,
        ))
    }

    fn add_notes(&self, tally: &mut Tally<'_>) {
        for &column in &self.left_out {
            let heading = quoted(tally.header.get(column));
            tally.notes.push(format!("{heading} is left out: it is a total, a copy, or no GPUs in use."));
        }
        if let [only] = &self.columns[..]
            && holds(&tally.header.get(only.column).to_lowercase(), "instance= hostname= node= gpu=")
        {
            tally.notes.push(
                "The only column of values names one machine. Grafana saves just the first series, unless Show data \
                 frame is set to “Series joined by time”."
                    .into(),
            );
        }
        if self.is_rounded {
            tally.notes.push("Values such as 1.02 K are rounded. In Grafana, switch off Formatted data.".into());
        }
    }
}

fn choose(columns: &Columns<'_>, options: &Options, others: &[usize]) -> Result<Vec<usize>, Unusable> {
    match &options.gpus_columns[..] {
        [] => {}
        [all] if all == ALL && columns.exactly(ALL).is_none() && !others.is_empty() => return Ok(others.into()),
        told => return Ok(columns.all_told(told, "gpus-column")?),
    }
    let mut counts = columns.gpu_counts();
    if counts.is_empty() {
        counts = columns.gpus_for_each();
    }
    // Beside other columns, `gpu` alone is often the index of a device.
    let sure = match counts[..] {
        [] => columns.gpu_time().or_else(|| columns.find("value values")),
        [column] if others.len() == 1 || columns.exactly("gpu") != Some(column) => Some(column),
        _ => None,
    };
    if let Some(column) = sure {
        return Ok(vec![column]);
    }
    if others.is_empty() {
        return Err(Unusable::because("The table has times, but no column with a number of GPUs"));
    }
    let text = "Which column holds the number of GPUs in use?".into();
    let question = Question::naming("gpus-column", text, others.iter().map(|&column| columns.header.get(column)));
    Err(if others.len() > 1 { question.offering_first(add_up_all("gpus-column")) } else { question }.into())
}

/// Requested GPUs and used ones are the same GPUs. Each column comes with its heading and its kind.
fn require_one_kind(columns: &[(&str, String)]) -> Result<(), Question> {
    let Some((first, kind)) = columns.first() else { return Ok(()) };
    let Some((other, _)) = columns.iter().find(|(_, other)| other != kind) else { return Ok(()) };
    let text = format!("{} and {} seem to measure different things. Which counts?", quoted(first), quoted(other));
    let question = Question::naming("gpus-column", text, columns.iter().map(|(heading, _)| *heading));
    Err(question.offering_first(add_up_all("series")))
}

fn meaning(columns: &Columns<'_>, values: &[usize]) -> SeriesValues {
    let runs_on = |&column: &usize| holds(&name_of(columns.header.get(column)), RUNNING_TOTAL);
    match values.iter().all(|&column| columns.hours_in_gpu_time(column).is_some()) {
        true if values.iter().all(runs_on) => SeriesValues::RunningTotal,
        true => SeriesValues::GpuHours,
        false => SeriesValues::Gpus,
    }
}

fn measure_named(name: &str) -> Option<String> {
    let measure = gpus::other_measure(name)?;
    Some(format!("{} is {measure}", quoted(name.split('{').next()?)))
}

/// How Grafana writes a time at which a series had no sample.
fn is_gap(cell: &str) -> bool {
    ["", "null", "undefined"].iter().any(|gap| cell.eq_ignore_ascii_case(gap))
}
