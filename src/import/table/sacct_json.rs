//! What `sacct --json` writes, as the table that `sacct --parsable2` would have written.

use std::{
    fmt,
    io::{BufReader, Read},
};

use serde::{
    Deserialize, Deserializer,
    de::{self, SeqAccess},
};

use super::Row;
use crate::{domain::text::shortened, import::Unusable};

/// The rows are held in memory. Slurm writes some kilobytes for each job, so the size of a file runs out first.
const MAX_JOBS: usize = 1_000_000;
/// From here on, Slurm's numbers stand for "none" and "unlimited".
const UNSET: u64 = 0xFFFF_FFFE;

#[derive(Deserialize)]
struct Output {
    jobs: Rows,
}

struct Rows(Vec<Row>);

#[derive(Deserialize)]
struct Job {
    job_id: u64,
    name: Option<String>,
    account: Option<String>,
    cluster: Option<String>,
    array: Option<Array>,
    state: Option<State>,
    time: Times,
    tres: Resources,
}

#[derive(Deserialize)]
struct Array {
    job_id: Option<Number>,
    task_id: Option<Number>,
}

#[derive(Deserialize)]
struct State {
    current: StateNames,
}

/// One name before Slurm 23.11, and a list since.
#[derive(Deserialize)]
#[serde(untagged)]
enum StateNames {
    One(String),
    Several(Vec<String>),
}

#[derive(Deserialize)]
struct Times {
    start: Option<Number>,
    end: Option<Number>,
    elapsed: Option<Number>,
}

/// Later versions wrap a number that may be unset.
#[derive(Clone, Copy, Deserialize)]
#[serde(untagged)]
enum Number {
    Plain(u64),
    Wrapped { set: bool, number: u64 },
}

#[derive(Deserialize)]
struct Resources {
    #[serde(default)]
    allocated: Vec<Resource>,
}

#[derive(Deserialize)]
struct Resource {
    #[serde(rename = "type")]
    kind: String,
    name: Option<String>,
    /// Null for what was not measured, such as energy.
    count: Option<i64>,
}

pub fn is_one(start: &[u8]) -> bool {
    let holds = |key: &[u8]| memchr::memmem::find(start, key).is_some();
    start.trim_ascii_start().starts_with(b"{") && holds(b"\"jobs\"") && (holds(b"\"tres\"") || holds(b"lurm"))
}

/// The header, and then the jobs. Steps are not listed, since they never count.
pub fn read(source: &mut dyn Read) -> Result<Vec<Row>, Unusable> {
    let export: Output = serde_json::from_reader(BufReader::new(source))
        .map_err(|error| Unusable::because(format!("This is not what sacct --json writes: {error}")))?;
    Ok(export.jobs.0)
}

fn value(number: Option<Number>) -> Option<u64> {
    match number? {
        Number::Plain(number) | Number::Wrapped { set: true, number } => (number < UNSET).then_some(number),
        Number::Wrapped { .. } => None,
    }
}

impl Job {
    fn row(&self, line: u32) -> Row {
        let task = self.array.as_ref().and_then(|array| value(array.job_id).zip(value(array.task_id)));
        let id = match task {
            Some((job @ 1.., task)) => format!("{job}_{task}"),
            _ => self.job_id.to_string(),
        };
        let state = match self.state.as_ref().map(|state| &state.current) {
            Some(StateNames::One(name)) => Some(name),
            Some(StateNames::Several(names)) => names.first(),
            None => None,
        };
        let text = |text: Option<&String>| shortened(text.map_or("", String::as_str), 200);
        let time = |time| value(time).filter(|&seconds| seconds > 0).map_or(String::new(), |it| it.to_string());
        let generic = self.tres.allocated.iter().filter(|resource| resource.kind == "gres").take(20);
        let counted = |it: &Resource| Some(format!("gres/{}={}", text(it.name.as_ref()), it.count?));
        let resources: Vec<_> = generic.filter_map(counted).collect();
        let elapsed = value(self.time.elapsed).unwrap_or_default().to_string();
        let [name, account, cluster] = [&self.name, &self.account, &self.cluster].map(|it| text(it.as_ref()));
        let (start, end) = (time(self.time.start), time(self.time.end));
        Row::of(line, &[&id, &name, &account, &cluster, &text(state), &start, &end, &elapsed, &resources.join(",")])
    }
}

impl<'de> Deserialize<'de> for Rows {
    fn deserialize<D: Deserializer<'de>>(from: D) -> Result<Self, D::Error> {
        let headings = ["JobID", "JobName", "Account", "Cluster", "State", "Start", "End", "ElapsedRaw", "AllocTRES"];
        from.deserialize_seq(Self(vec![Row::of(1, &headings)]))
    }
}

/// Each job becomes a row as it is read, so that no more than one is held whole.
impl<'de> de::Visitor<'de> for Rows {
    type Value = Self;

    fn expecting(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        out.write_str("a list of jobs")
    }

    fn visit_seq<A: SeqAccess<'de>>(mut self, mut jobs: A) -> Result<Self, A::Error> {
        while let Some(job) = jobs.next_element::<Job>()? {
            if self.0.len() > MAX_JOBS {
                return Err(de::Error::custom("it has over 1,000,000 jobs, which only --parsable2 may have"));
            }
            self.0.push(job.row(self.0.len() as u32 + 1));
        }
        Ok(self)
    }
}
