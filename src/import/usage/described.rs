//! GPUs that a cell describes in words: `8x H100`, `2x8 H100`, `2x p4d.24xlarge`, `4 A100 + 2 V100`.

use rust_decimal::Decimal;

use super::{
    gpus::Allocation,
    instance_types::{self, Instance},
    models::{self, with_spaces_around_times},
};
use crate::{
    domain::{number::normalised, text::shortened},
    import::heading::listed,
};

const MACHINES: &str = "node nodes machine machines server servers host hosts instance instances vm vms pod pods \
    worker workers rack racks dgx hgx nvl72";
/// Words that show two counts to be factors, and not a count of nodes beside a total.
const TIMES: &str = "x each per with of";

pub enum Described {
    Gpus(Allocation),
    /// It counts machines under this name, whose GPUs nobody knows.
    Unknown(String),
}

/// None if the cell holds no count. `given` has the GPUs of machines that a person has said.
pub fn read(cell: &str, given: &[(String, Decimal)]) -> Option<Described> {
    let text = normalised(cell).to_lowercase().replace('*', " x ");
    if text.contains("gpu:") || text.contains("gpu=") {
        return Allocation::of_resources(&text).map(Described::Gpus);
    }
    let mut all = Allocation::default();
    for term in text.split('+') {
        match read_term(term.trim(), given)? {
            // The `4g` of `a2-highgpu-4g` is no MIG slice.
            Ok(gpus) if instance_types::by_name(term).is_some() => all.add(gpus, b"")?,
            Ok(gpus) => all.add(gpus, term.as_bytes())?,
            Err(name) => return Some(Described::Unknown(name)),
        }
    }
    Some(Described::Gpus(all))
}

/// The GPUs of one machine that a cell names, or the name to ask about.
pub fn machine(cell: &str, given: &[(String, Decimal)]) -> Result<Decimal, String> {
    match instance_types::find(&[&normalised(cell).to_lowercase()], given) {
        Some(Instance::Gpus(gpus)) => Ok(gpus),
        Some(Instance::Unknown(name)) => Err(name),
        None if instance_types::is_known_to_lack_gpus(cell) => Ok(Decimal::ZERO),
        None => Err(shortened(&cell.to_lowercase(), 60)),
    }
}

fn read_term(term: &str, given: &[(String, Decimal)]) -> Option<Result<u32, String>> {
    let spaced = with_spaces_around_times(term);
    let words: Vec<_> = spaced.split([' ', ':', '(', ')', ',', '/', '@']).filter(|word| !word.is_empty()).collect();
    let count_at = |at: usize| {
        let is_memory = words.get(at + 1).is_some_and(|next| listed("gb gib g", next));
        words[at].parse::<u32>().ok().filter(|_| !is_memory && !models::is_model_number(words[at]))
    };
    let counts: Vec<_> = (0..words.len()).filter_map(count_at).collect();
    let is_name = |&at: &usize| count_at(at).is_none() && !listed(TIMES, words[at]);
    let name = (0..words.len()).filter(is_name).map(|at| words[at]).collect::<Vec<_>>().join(" ");

    let said = |name: &str| given.iter().rfind(|(ours, _)| ours.eq_ignore_ascii_case(name)).map(|(_, gpus)| *gpus);
    let times = |count: u32, gpus: Decimal| u32::try_from((Decimal::from(count) * gpus).ceil()).ok();
    if let Some(gpus) = said(term) {
        return times(1, gpus).map(Ok);
    }
    let names_gpus = models::is_model(&name);
    let names_machines = words.iter().any(|word| listed(MACHINES, word));
    let known_machine = match instance_types::by_name(term) {
        Some(Instance::Gpus(gpus)) => Some(gpus),
        _ => None,
    };
    match (&counts[..], said(&name).or(known_machine)) {
        (&[], Some(gpus)) => times(1, gpus).map(Ok),
        (&[machines], Some(gpus)) => times(machines, gpus).map(Ok),
        (&[gpus], None) if names_gpus && !names_machines => Some(Ok(gpus)),
        // `1 node, 8 GPUs` is eight under either reading.
        (&[one, other], None) if words.iter().any(|word| listed(TIMES, word)) || one.min(other) == 1 => {
            one.checked_mul(other).map(Ok)
        }
        (&[_], None) if names_machines || (words.contains(&"x") && !name.is_empty()) => Some(Err(shortened(&name, 60))),
        (&[_, _], _) if names_gpus || names_machines => Some(Err(shortened(term, 60))),
        _ => None,
    }
}
