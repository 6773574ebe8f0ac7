//! The columns that a count of GPUs may have to be multiplied by: counts of nodes, tasks or workers, and shares.

use rust_decimal::Decimal;

use super::{
    columns::Columns,
    doubt::{format_roughly, roughly},
    holders::{Holder, counted_holder, holder_called, holder_of},
    instance_types::{self, Instance},
    models::MAX_IN_A_MACHINE,
    options::Options,
    tally::Tally,
};
use crate::{
    domain::text::quoted,
    import::{
        Answer, Question,
        heading::{Names, holds, listed, name_of},
        report::Unused,
        table::Row,
        value::is_null,
    },
};

const HOST_LISTS: Names = "nodelist hostlist";
const MODELS: Names = "gputype gpumodel acceleratortype hardware";
const SHARES: Names = "fraction frac share portion milli";

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum FactorKind {
    /// So many holders, perhaps for each of another: `tasks_per_node`.
    Count { of: Holder, per: Option<Holder> },
    /// A part of a GPU, out of so many. None where the cells must say.
    Share { out_of: Option<u16> },
    /// A model that may be a machine with several GPUs, such as `p4d.24xlarge` or `8x H100`.
    MachineType,
}

#[derive(Debug, Clone, Copy)]
pub struct Factor {
    pub column: usize,
    pub kind: FactorKind,
}

impl FactorKind {
    fn of(heading: &str) -> Option<Self> {
        let name = name_of(&heading.replace('/', " per "));
        if let Some((counted, each)) = name.split_once("per")
            && let (Some(of), Some(per)) = (counted_holder(counted), holder_called(each))
        {
            return Some(Self::Count { of, per: Some(per) });
        }
        if listed(MODELS, &name) {
            return Some(Self::MachineType);
        }
        let in_a_list = listed(HOST_LISTS, &name).then_some(Holder::Machine);
        if let Some(of) = counted_holder(&name).or(in_a_list) {
            return Some(Self::Count { of, per: None });
        }
        let is_percent = heading.contains('%') || name.contains("percent") || name.contains("pct");
        let is_of_gpus = name.contains("gpu") && !holds(&name, "cpu mem cost util");
        let is_share =
            listed(SHARES, &name) || (is_of_gpus && (holds(&name, SHARES) || (is_percent && holds(&name, "alloc"))));
        let out_of = if name.contains("milli") { Some(1_000) } else { is_percent.then_some(100) };
        is_share.then_some(Self::Share { out_of })
    }
}

impl Factor {
    /// Lists of hosts come last, since a column that counts them is surer.
    pub fn all(columns: &Columns<'_>) -> Vec<Self> {
        let found =
            columns.headings().filter_map(|(column, heading)| Some(Self { column, kind: FactorKind::of(heading)? }));
        let mut found: Vec<_> = found.collect();
        found.sort_by_key(|factor| listed(HOST_LISTS, &name_of(columns.header.get(factor.column))));
        found
    }

    /// Those that a person named.
    pub fn told(columns: &Columns<'_>, headings: &[String]) -> Result<Vec<Self>, Question> {
        let any_count = FactorKind::Count { of: Holder::Unnamed, per: None };
        let factor = |column| Self { column, kind: FactorKind::of(columns.header.get(column)).unwrap_or(any_count) };
        Ok(columns.all_told(headings, "times-column")?.into_iter().map(factor).collect())
    }

    /// The columns that together say how many holders a row has: `tasks_per_node` and `nodes` for tasks.
    pub fn chain(columns: &Columns<'_>, holder: Holder) -> Option<Vec<Self>> {
        let all = Self::all(columns);
        let counting = |wanted: Holder, may_be_for_each: bool| {
            all.iter().copied().find(|factor| match factor.kind {
                FactorKind::Count { of, per } => of == wanted && (per.is_none() || may_be_for_each),
                FactorKind::Share { .. } | FactorKind::MachineType => false,
            })
        };
        let first = counting(holder, false).or_else(|| counting(holder, true))?;
        match first.kind {
            FactorKind::Count { per: Some(per), .. } => Some(vec![first, counting(per, false)?]),
            _ => Some(vec![first]),
        }
    }

    /// What the count in a column must be multiplied by, as its heading and a person say.
    pub fn for_count(columns: &Columns<'_>, column: usize, options: &Options) -> Result<Vec<Self>, Question> {
        let mut factors = Self::told(columns, &options.times_columns)?;
        let heading = columns.header.get(column);
        let is_count = |factor: &Self| matches!(factor.kind, FactorKind::Count { .. });
        let Some(holder) = holder_of(heading).filter(|_| !factors.iter().any(is_count)) else { return Ok(factors) };
        if let Some(chain) = Self::chain(columns, holder) {
            factors.extend(chain);
            return Ok(factors);
        }
        let counts: Vec<_> = Self::all(columns).into_iter().filter(is_count).collect();
        let names_its_holder = |(_, heading): (usize, &str)| {
            let name = name_of(heading);
            holder_called(name.trim_end_matches("name").trim_end_matches("id")) == Some(holder)
        };
        let has_row_for_each = counts.is_empty() && columns.headings().any(names_its_holder);
        if has_row_for_each || !options.gpus_columns.is_empty() {
            return Ok(factors);
        }
        let offered = match counts.is_empty() {
            true => columns.unknown().filter(|&other| other != column).collect(),
            false => Vec::from_iter(counts.iter().map(|factor| factor.column)),
        };
        let mut answers: Vec<_> = offered.into_iter().map(|other| multiply_by(columns.header.get(other))).collect();
        answers.push(Answer::new("gpus-column", heading, "Each row has one, so count it as it is"));
        let text = format!("{} is for each {}. How many of those does a row have?", quoted(heading), holder.word());
        Err(Question::new(text, answers))
    }

    /// An empty cell changes nothing.
    pub fn read(self, row: &Row, tally: &mut Tally<'_>) -> Result<Decimal, Unused> {
        let text = row.get(self.column);
        if is_null(text) {
            return Ok(Decimal::ONE);
        }
        match self.kind {
            FactorKind::Count { of: Holder::Machine, .. } if text.starts_with(char::is_alphabetic) => {
                count_hosts(text).ok_or_else(|| tally.header.bad_cell(row, self.column, "a number or a list of hosts"))
            }
            FactorKind::Count { .. } => tally.amount(row, self.column),
            FactorKind::MachineType => Ok(gpus_in_machine(text, tally.options).unwrap_or(Decimal::ONE)),
            FactorKind::Share { out_of } => {
                let share = read_share(text, out_of, tally.numbers.peek(row.cell(self.column)));
                share.ok_or_else(|| tally.header.bad_cell(row, self.column, "a share of a GPU"))
            }
        }
    }

    /// As [`Self::read`], for a column that may have nothing to do with the count. It raises no question.
    pub fn peek(self, row: &Row, tally: &Tally<'_>) -> f64 {
        let (text, number) = (row.get(self.column), tally.numbers.peek(row.cell(self.column)));
        let factor = match self.kind {
            FactorKind::Count { of: Holder::Machine, .. } => number.or_else(|| count_hosts(text)),
            FactorKind::Count { .. } => number,
            FactorKind::MachineType => gpus_in_machine(text, tally.options),
            FactorKind::Share { out_of } => read_share(text, out_of, number),
        };
        factor.filter(|factor| *factor > Decimal::ZERO).map_or(1.0, roughly)
    }
}

/// A column would turn our GPU-hours into theirs.
pub fn ask_whether_to_multiply(kind: FactorKind, heading: &str, ours: f64, theirs: f64) -> Question {
    let column = quoted(heading);
    let doubt = match kind {
        FactorKind::Count { of, .. } => format!("Beside {column}, the GPUs may be those of each {}", of.word()),
        FactorKind::Share { .. } => format!("{column} may be the share that was had of each GPU"),
        FactorKind::MachineType => {
            format!("{column} names machines with several GPUs, so the count may be one of machines")
        }
    };
    let [ours, theirs] = [ours, theirs].map(format_roughly);
    let text = format!("{doubt}. That would give {theirs} GPU-hours in place of {ours}. Which is right?");
    let as_written = Answer::new("ignore-column", heading, "Count the GPUs as they are written");
    Question::new(text, vec![multiply_by(heading), as_written])
}

fn multiply_by(heading: &str) -> Answer {
    Answer::new("times-column", heading, format!("Multiply the GPUs by {}", quoted(heading)))
}

fn gpus_in_machine(text: &str, options: &Options) -> Option<Decimal> {
    match instance_types::find(&[&text.to_lowercase()], &options.instance_gpus)? {
        Instance::Gpus(gpus) => Some(gpus),
        Instance::Unknown(_) => None,
    }
}

/// `0.5`, `50%`, `1/2`, or 50 where no GPU count could be that large. Zero stands for GPUs that are not shared.
fn read_share(text: &str, out_of: Option<u16>, number: Option<Decimal>) -> Option<Decimal> {
    let plain = |text: &str| text.trim().replace(',', ".").parse::<Decimal>().ok();
    let share = match (text.strip_suffix('%'), text.split_once('/')) {
        (Some(percent), _) => plain(percent)? / Decimal::ONE_HUNDRED,
        (_, Some((above, below))) => plain(above)?.checked_div(plain(below)?)?,
        _ => {
            let number = number?;
            number / Decimal::from(out_of.unwrap_or(if number > Decimal::ONE { 100 } else { 1 }))
        }
    };
    let is_possible = (Decimal::ZERO..=MAX_IN_A_MACHINE.into()).contains(&share);
    is_possible.then_some(if share.is_zero() { Decimal::ONE } else { share })
}

/// The hosts in `gpu[01-04,07],gpu12`.
fn count_hosts(list: &str) -> Option<Decimal> {
    let mut hosts = 0_u32;
    let mut is_in_brackets = false;
    for item in list.split([',', ';']) {
        let opened = item.split_once('[').map(|(_, range)| range);
        is_in_brackets |= opened.is_some();
        let range = opened.unwrap_or(item).split(']').next()?;
        let in_item = match range.split_once('-').filter(|_| is_in_brackets) {
            Some((first, last)) => last.parse::<u32>().ok()?.checked_sub(first.parse().ok()?)?.checked_add(1)?,
            None => 1,
        };
        hosts = hosts.checked_add(in_item)?;
        is_in_brackets &= !item.contains(']');
    }
    Some(hosts.into())
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn hosts_are_counted_in_a_list_with_ranges() {
        for (list, hosts) in [("gpu-a", 1), ("gpu[01-04,07],gpu-12", 6), ("a,b,c[1-2]", 4)] {
            assert_eq!(count_hosts(list), Some(hosts.into()), "{list}");
        }
    }
}
