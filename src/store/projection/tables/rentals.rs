//! What Home, the calendar, the portfolio and an audit's period read about approved rentals.

use rust_decimal::Decimal;
use time::{Date, OffsetDateTime};
use uuid::Uuid;

use crate::{
    domain::{
        calendar::Zone,
        evaluation::Model,
        field::plain_text,
        money::Currency,
        record::{Number, Record},
        rental::{Booking, CopyStatus, Duty, DutyId, Run, Spending},
        text::shortened,
    },
    store::projection::table::{Owner, Row, Source, TEXT_LENGTH, Table, row, to_row},
};

/// Longer than any account's name, and short enough for an index entry.
const KEY_LENGTH: usize = 500;

pub const DUTIES: Table = Table {
    name: "duties",
    columns: DutyRow::COLUMNS,
    owner: Owner::Number("number"),
    source: Source::Record(duties),
    label: |row| format!("the duty {}", plain_text(&row["duty"])),
};

row! {
    /// A duty that somebody still has to see to.
    struct DutyRow<'a> {
        number: Number,
        duty: &'a DutyId,
        row_number: usize,
        due: Date,
        shown_from: Date,
        time_zone: Option<Zone>,
        assignee: &'a str,
        assignee_key: String,
        lead_id: Uuid,
        missed: Option<Date>,
    }
}

fn duties(record: &Record) -> Vec<Row> {
    let Some(in_force) = record.in_force() else { return Vec::new() };
    let row = |duty: &Duty| {
        Some(to_row(DutyRow {
            number: record.number,
            duty: &duty.id,
            row_number: duty.row_number(),
            due: duty.due,
            shown_from: record.shown_from(duty, in_force.row(&duty.id.row)?),
            time_zone: record.own_zone(),
            assignee: &duty.assignee.name,
            assignee_key: shortened(&duty.assignee.key(), KEY_LENGTH),
            lead_id: record.state.lead.id,
            missed: duty.missed,
        }))
    };
    record.state.rental.duties_to_do().filter_map(row).collect()
}

pub const BOOKINGS: Table = Table {
    name: "bookings",
    columns: BookingRow::COLUMNS,
    owner: Owner::Number("number"),
    source: Source::Record(bookings),
    label: |row| format!("the booking of row {}", row["row_number"]),
};

row! {
    /// An approved row that runs, is to come, or still has a duty open.
    struct BookingRow {
        number: Number,
        row_number: usize,
        description: String,
        provider: String,
        committed: bool,
        priced: bool,
        first_day: Date,
        last_day: Date,
        /// Only for a record with a time zone of its own. The others go by the organisation's day.
        #[serde(with = "time::serde::rfc3339::option")]
        starts_at: Option<OffsetDateTime>,
        #[serde(with = "time::serde::rfc3339::option")]
        ends_at: Option<OffsetDateTime>,
        stopped: bool,
        renew_by: Option<Date>,
        data: String,
        copy: Option<CopyStatus>,
        check_due: Option<Date>,
        /// It is of a signed contract that has no approval.
        is_signed: bool,
    }
}

fn bookings(record: &Record) -> Vec<Row> {
    let zone = record.own_zone();
    let row = |booking: Booking<'_>| BookingRow {
        number: record.number,
        row_number: booking.row_number,
        description: booking.row.description(),
        provider: shortened(&booking.provider(), TEXT_LENGTH),
        committed: booking.row.model().is_none() || booking.row.models().any(Model::is_committed),
        priced: booking.amount.is_priced(),
        first_day: booking.first_day,
        last_day: booking.last_day,
        starts_at: zone.map(|zone| zone.start_of(booking.first_day)),
        ends_at: zone.map(|zone| zone.end_of(booking.last_day)),
        stopped: booking.stopped_on.is_some(),
        renew_by: record.renew_by(booking.row),
        data: shortened(&booking.data(), TEXT_LENGTH),
        copy: booking.copy,
        check_due: booking.check_due,
        is_signed: record.is_only_signed(),
    };
    let is_open = |row: &BookingRow| !row.stopped || row.check_due.is_some() || row.renew_by.is_some();
    record.bookings().map(row).filter(is_open).map(to_row).collect()
}

pub const SPENDING: Table = Table {
    name: "spending",
    columns: SpendingRow::COLUMNS,
    owner: Owner::Number("number"),
    source: Source::Record(spending),
    label: |row| format!("the spending in {} from {}", plain_text(&row["currency"]), plain_text(&row["month"])),
};

row! {
    struct SpendingRow<'a> {
        number: Number,
        team: &'a str,
        provider: &'a str,
        currency: Currency,
        month: Date,
        committed: Decimal,
        flexible: Decimal,
    }
}

fn spending(record: &Record) -> Vec<Row> {
    let Some(in_force) = record.in_force() else { return Vec::new() };
    let number = record.number;
    let team = &shortened(in_force.team.trim(), TEXT_LENGTH);
    let mut rows = Vec::new();
    for (provider, months) in record.spending_by_provider(|name| shortened(name, TEXT_LENGTH)) {
        let provider = &provider;
        for ((currency, month), Spending { committed, flexible }) in months {
            rows.push(to_row(SpendingRow { number, team, provider, currency, month, committed, flexible }));
        }
    }
    rows
}

pub const RENEWALS: Table = Table {
    name: "renewals",
    columns: RenewalRow::COLUMNS,
    owner: Owner::Number("renewal"),
    source: Source::Record(renewals),
    label: |_| "the link to the earlier term".into(),
};

row! {
    struct RenewalRow {
        rental: Number,
        renewal: Number,
    }
}

fn renewals(record: &Record) -> Vec<Row> {
    record.state.renews.iter().map(|&rental| to_row(RenewalRow { rental, renewal: record.number })).collect()
}

pub const RUNS: Table = Table {
    name: "runs",
    columns: RunRow::COLUMNS,
    owner: Owner::Number("number"),
    source: Source::Record(runs),
    label: |row| format!("run {}", row["position"]),
};

row! {
    /// What finds the rentals of a period.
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
