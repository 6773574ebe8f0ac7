//! What finds the records that bills and periods are about.

use rust_decimal::Decimal;
use time::Date;

use crate::{
    domain::{
        field::plain_text,
        money::{Currency, Money},
        record::{Number, Record},
        spend::tag_spelling,
        text::shortened,
    },
    store::{
        log::Logged,
        projection::table::{Owner, Row, Source, TEXT_LENGTH, Table, row, to_row},
    },
};

pub const REFERENCE_TAGS: Table = Table {
    name: "reference_tags",
    columns: ReferenceRow::COLUMNS,
    owner: Owner::Number("number"),
    source: Source::Event(reference_tags),
    label: |row| format!("the reference of version {}", row["version"]),
};

row! {
    struct ReferenceRow {
        number: Number,
        version: i32,
        tag: String,
    }
}

fn reference_tags(logged: &Logged) -> Vec<Row> {
    let Some(update) = logged.event.update() else { return Vec::new() };
    let references = logged.event.changes.iter().filter(|change| change.path == "reference");
    let tags = references.map(|change| tag_spelling(&plain_text(&change.new))).filter(|tag| !tag.is_empty());
    tags.map(|tag| to_row(ReferenceRow { number: update.after.number, version: update.after.version, tag })).collect()
}

pub const APPROVED_ROWS: Table = Table {
    name: "approved_rows",
    columns: ApprovedRow::COLUMNS,
    owner: Owner::Number("number"),
    source: Source::Record(approved_rows),
    label: |row| format!("the approved amount of row {}", row["row_number"]),
};

row! {
    struct ApprovedRow {
        number: Number,
        row_number: usize,
        team: String,
        provider: String,
        first_day: Date,
        last_day: Date,
        stopped_on: Option<Date>,
        currency: Option<Currency>,
        amount: Option<Decimal>,
    }
}

fn approved_rows(record: &Record) -> Vec<Row> {
    let Some(in_force) = record.in_force() else { return Vec::new() };
    let mut rows = Vec::new();
    for booking in record.bookings() {
        let row = |sum: Option<Money>| {
            to_row(ApprovedRow {
                number: record.number,
                row_number: booking.row_number,
                team: shortened(in_force.team.trim(), TEXT_LENGTH),
                provider: shortened(booking.row.provider(), TEXT_LENGTH),
                first_day: booking.first_day,
                last_day: booking.last_day,
                stopped_on: booking.stopped_on,
                currency: sum.map(|sum| sum.currency),
                amount: sum.map(|sum| sum.amount),
            })
        };
        if booking.amount.is_priced() {
            rows.extend(booking.amount.sums().into_iter().map(Some).map(row));
        } else {
            rows.push(row(None));
        }
    }
    rows
}
