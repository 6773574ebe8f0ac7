//! The answer to a Prometheus range query, as a table with a row for each sample.

use std::{
    collections::BTreeMap,
    io::{BufReader, Read},
};

use serde::Deserialize;

use super::Row;
use crate::{domain::text::shortened, import::Unusable};

#[derive(Deserialize)]
pub struct QueryResult {
    data: Data,
}

#[derive(Deserialize)]
struct Data {
    result: Vec<Series>,
}

#[derive(Deserialize)]
struct Series {
    #[serde(default)]
    metric: BTreeMap<String, String>,
    values: Vec<(f64, String)>,
}

impl Series {
    /// As Prometheus writes it, but with the shortest labels first, so that a name that is cut short loses few.
    fn name(&self) -> String {
        let labels = self.metric.iter().filter(|(label, _)| *label != "__name__");
        let mut labels: Vec<_> = labels.map(|(label, value)| format!("{label}=\"{value}\"")).collect();
        labels.sort_by_key(String::len);
        let metric = self.metric.get("__name__").map_or("", String::as_str);
        shortened(&format!("{metric}{{{}}}", labels.join(",")), 1_000)
    }
}

pub fn is_one(start: &[u8]) -> bool {
    start.trim_ascii_start().starts_with(b"{") && memchr::memmem::find(start, b"\"resultType\"").is_some()
}

impl QueryResult {
    pub fn read(source: &mut dyn Read) -> Result<Self, Unusable> {
        serde_json::from_reader(BufReader::new(source)).map_err(|error| {
            Unusable::because(format!("This is not the answer to a Prometheus range query (query_range): {error}"))
        })
    }

    pub fn header() -> Row {
        Row::of(1, &["Time", "Series", "Value"])
    }

    /// The header, and then the samples.
    pub fn rows(&self) -> impl Iterator<Item = Row> {
        let samples = self.data.result.iter().flat_map(|series| std::iter::repeat(series.name()).zip(&series.values));
        let rows =
            samples.zip(2..).map(|((series, (time, value)), line)| Row::of(line, &[&time.to_string(), &series, value]));
        [Self::header()].into_iter().chain(rows)
    }
}
