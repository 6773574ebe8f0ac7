//! What finds the rentals of a period.

use time::{Date, OffsetDateTime};

use crate::{
    domain::{
        record::{Number, Record},
        rental::Run,
        text::shortened,
    },
    store::projection::table::{Owner, Row, Source, TEXT_LENGTH, Table, row, to_row},
};

pub const RUNS: Table = Table {
    name: "runs",
    columns: RunRow::COLUMNS,
    owner: Owner::Number("number"),
    source: Source::Record(runs),
    label: |row| format!("run {}", row["position"]),
};

row! {
    struct RunRow {
        number: Number,
        position: usize,
        provider: String,
        first_day: Date,
        last_day: Date,
        stopped_on: Option<Date>,
        #[serde(with = "time::serde::rfc3339")]
        known_from: OffsetDateTime,
        #[serde(with = "time::serde::rfc3339::option")]
        known_until: Option<OffsetDateTime>,
    }
}

fn runs(record: &Record) -> Vec<Row> {
    let row = |(run, position): (&Run, usize)| {
        to_row(RunRow {
            number: record.number,
            position,
            provider: shortened(&run.provider, TEXT_LENGTH),
            first_day: run.first_day,
            last_day: run.last_day,
            stopped_on: run.stopped_on,
            known_from: run.known_from,
            known_until: run.known_until,
        })
    };
    record.state.rental.runs.iter().zip(1..).map(row).collect()
}
