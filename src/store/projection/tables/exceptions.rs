//! The auditor's exceptions, so that a period is read without going through its history.

use time::{Date, OffsetDateTime};

use crate::{
    audit::exceptions::{self, Departure, DutyException, Kind, Rewording},
    domain::{
        record::{Number, Record},
        rental::EarlierHolder,
    },
    store::{
        log::Logged,
        projection::table::{Owner, Row, Source, Table, row, to_row},
    },
};

pub const EVENT_EXCEPTIONS: Table = Table {
    name: "event_exceptions",
    columns: EventExceptionRow::COLUMNS,
    owner: Owner::Number("number"),
    source: Source::Event(event_exceptions),
    label: |row| format!("exception {} in event {}", row["position"], row["seq"]),
};

row! {
    struct EventExceptionRow<'a> {
        seq: i64,
        position: usize,
        number: Number,
        #[serde(with = "time::serde::rfc3339")]
        at: OffsetDateTime,
        kind: Kind,
        title: &'a str,
        who: String,
        what: String,
        signed_on: Option<Date>,
    }
}

fn event_exceptions(&Logged { seq, at, ref event }: &Logged) -> Vec<Row> {
    let Some(record) = event.update().map(|update| &update.after) else { return Vec::new() };
    let signed_on = exceptions::marked_as_signed(event);
    let row = |(Departure { kind, who, what }, position)| {
        to_row(EventExceptionRow {
            seq,
            position,
            number: record.number,
            at,
            kind,
            title: &record.title,
            who,
            what,
            signed_on,
        })
    };
    exceptions::in_event(event).into_iter().zip(1..).map(row).collect()
}

pub const DUTY_EXCEPTIONS: Table = Table {
    name: "duty_exceptions",
    columns: DutyExceptionRow::COLUMNS,
    owner: Owner::Number("number"),
    source: Source::Record(duty_exceptions),
    label: |row| format!("due date {}", row["position"]),
};

row! {
    struct DutyExceptionRow<'a> {
        number: Number,
        position: usize,
        dated: Date,
        first_day: Date,
        #[serde(with = "time::serde::rfc3339::option")]
        starts_at: Option<OffsetDateTime>,
        #[serde(with = "time::serde::rfc3339::option")]
        since: Option<OffsetDateTime>,
        open_kind: Kind,
        who: &'a str,
        what: &'a str,
        ended_kind: Option<Kind>,
        last_day: Option<Date>,
        ended_on: Option<Date>,
        #[serde(with = "time::serde::rfc3339::option")]
        ended_at: Option<OffsetDateTime>,
        ending: Option<&'a str>,
        earlier_holders: &'a [EarlierHolder],
        corrections: &'a [Rewording],
        #[serde(with = "time::serde::rfc3339::option")]
        cleared_at: Option<OffsetDateTime>,
    }
}

fn duty_exceptions(record: &Record) -> Vec<Row> {
    let zone = record.own_zone();
    let row = |(exception, position): (DutyException, usize)| {
        let end = exception.end.as_ref();
        to_row(DutyExceptionRow {
            number: record.number,
            position,
            dated: exception.on,
            first_day: exception.first_day,
            starts_at: zone.map(|zone| zone.start_of(exception.first_day)),
            since: exception.since,
            open_kind: exception.open_kind,
            who: &exception.who,
            what: &exception.what,
            ended_kind: end.and_then(|end| end.kind),
            last_day: end.map(|end| end.last_day),
            ended_on: end.map(|end| end.entered_on),
            ended_at: end.map(|end| end.entered_at),
            ending: end.map(|end| end.words.as_str()),
            earlier_holders: &exception.earlier_holders,
            corrections: end.map_or(&[], |end| &end.corrections),
            cleared_at: end.and_then(|end| end.cleared_at),
        })
    };
    exceptions::in_duties(&record.state.rental).into_iter().zip(1..).map(row).collect()
}
