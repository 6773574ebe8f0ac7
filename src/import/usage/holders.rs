//! What holds GPUs (nodes, tasks, workers), as headings name it.

use crate::import::heading::{holds, listed, name_of};

/// What a count can be given for each of.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Holder {
    Machine,
    Task,
    Worker,
    Socket,
    /// `Quantity`, or `GPUs each`, which do not say of what.
    Unnamed,
}

const HOLDERS: [(Holder, &str); 4] = [
    (Holder::Machine, "node machine host server instance inst vm knoten"),
    (Holder::Task, "task process processe proc rank"),
    (Holder::Worker, "worker replica pod container actor trial"),
    (Holder::Socket, "socket"),
];
const BEFORE_A_COUNT: &str = "n num nb nr numberof noof alloc allocated req requested total anzahl";
const AFTER_A_COUNT: &str = "count cnt num qty used allocated requested";
const OTHER_COUNTS: [(Holder, &str); 4] = [
    (Holder::Machine, "knoten"),
    (Holder::Task, "worldsize"),
    (Holder::Worker, "parallelism"),
    (Holder::Unnamed, "count qty quantity anzahl menge units arraysize"),
];

/// What a heading such as `GPUs/node` or `worker_gpus` gives its GPUs for each of.
pub fn holder_of(heading: &str) -> Option<Holder> {
    let name = name_of(heading).replace("gpuinstance", "");
    let named = HOLDERS.iter().find(|(_, names)| holds(&name, names)).map(|&(holder, _)| holder);
    // Slurm's generic resources are always those of one node.
    let implied =
        if name == "gres" { Some(Holder::Machine) } else { name.ends_with("each").then_some(Holder::Unnamed) };
    named.or(implied).filter(|_| !holds(&name, "total allnodes across"))
}

pub fn holder_called(word: &str) -> Option<Holder> {
    HOLDERS.iter().find(|(_, names)| listed(names, word)).map(|&(holder, _)| holder)
}

/// `nodes`, `ntasks` and `worker_count` count holders. `node` alone names one.
pub fn counted_holder(name: &str) -> Option<Holder> {
    let plural = |word: &str| word.strip_suffix('s').and_then(holder_called);
    let either = |word: &str| plural(word).or_else(|| holder_called(word));
    let after_prefix = || BEFORE_A_COUNT.split(' ').filter_map(|prefix| name.strip_prefix(prefix)).find_map(either);
    let before_suffix = || AFTER_A_COUNT.split(' ').filter_map(|suffix| name.strip_suffix(suffix)).find_map(either);
    let other = || OTHER_COUNTS.iter().find(|(_, names)| listed(names, name)).map(|&(holder, _)| holder);
    plural(name).or_else(after_prefix).or_else(before_suffix).or_else(other)
}

impl Holder {
    pub fn word(self) -> &'static str {
        match self {
            Self::Machine => "node",
            Self::Task => "task",
            Self::Worker => "worker",
            Self::Socket => "socket",
            Self::Unnamed => "unit",
        }
    }
}
