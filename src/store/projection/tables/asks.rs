//! What Home and the admin's pages read about asks.

use std::collections::BTreeSet;

use time::{Date, OffsetDateTime};
use uuid::Uuid;

use crate::{
    domain::{
        access::email_key,
        ask::{Ask, Objection, Status},
        field::plain_text,
        record::{Number, Record},
    },
    store::projection::table::{Owner, Row, Source, Table, row, to_row},
};

pub const ASKS: Table = Table {
    name: "asks",
    columns: AskRow::COLUMNS,
    owner: Owner::Number("number"),
    source: Source::Record(asks),
    label: |row| format!("the ask {}", plain_text(&row["ask_id"])),
};

row! {
    struct AskRow<'a> {
        number: Number,
        ask_id: Uuid,
        /// As it would be if links never ran out. Readers go by `expires_on` for that.
        status: Status,
        is_new_request: bool,
        is_a_no: bool,
        label: &'a str,
        name: &'a str,
        email_key: String,
        account_id: Option<Uuid>,
        lead_id: Uuid,
        maker_id: Uuid,
        maker_name: &'a str,
        #[serde(with = "time::serde::rfc3339")]
        since: OffsetDateTime,
        due: Date,
        expires_on: Date,
    }
}

fn asks(record: &Record) -> Vec<Row> {
    let row = |ask: &Ask| {
        let status = record.status(ask, ask.made_on);
        let is_new_request = record.is_new_request() && record.is_request(ask);
        let replied_at = ask.last_reply.as_ref().filter(|reply| reply.status != Status::Waiting).map(|reply| reply.at);
        (status != Status::Ended || is_new_request).then(|| {
            to_row(AskRow {
                number: record.number,
                ask_id: ask.id,
                status,
                is_new_request,
                is_a_no: record.state.asks.objections.iter().any(|no| no.answer.ask_id == ask.id),
                label: &ask.label,
                name: &ask.to.name,
                email_key: email_key(&ask.to.email),
                account_id: ask.to.account,
                lead_id: record.state.lead.id,
                maker_id: ask.made.by.id,
                maker_name: &ask.made.by.name,
                since: replied_at.unwrap_or(ask.made.at),
                due: record.due_date(ask),
                expires_on: record.expiry(ask),
            })
        })
    };
    record.state.asks.all.iter().filter_map(row).collect()
}

pub const OBJECTIONS: Table = Table {
    name: "objections",
    columns: ObjectionRow::COLUMNS,
    owner: Owner::Number("number"),
    source: Source::Record(objections),
    label: |row| format!("the no of {}", plain_text(&row["name"])),
};

row! {
    struct ObjectionRow<'a> {
        number: Number,
        objection_id: Uuid,
        name: &'a str,
        email: &'a str,
        said_on: Date,
        is_blocking: bool,
        system_key: String,
        data_key: String,
        objection: &'a Objection,
    }
}

fn objections(record: &Record) -> Vec<Row> {
    let row = |objection: &Objection| {
        let blocks_a_row = record.content.rows.iter().any(|row| record.is_blocked_by(objection, row));
        let [system_key, data_key] = objection.answer.terms.search_keys();
        to_row(ObjectionRow {
            number: record.number,
            objection_id: objection.id,
            name: &objection.holder.name,
            email: &objection.holder.email,
            said_on: objection.answer.on,
            is_blocking: blocks_a_row && record.require_editable().is_ok(),
            system_key,
            data_key,
            objection,
        })
    };
    record.state.asks.objections.iter().map(row).collect()
}

pub const DATA_COPIES: Table = Table {
    name: "data_copies",
    columns: DataCopyRow::COLUMNS,
    owner: Owner::Number("number"),
    source: Source::Record(data_copies),
    label: |row| format!("the copy from {}", plain_text(&row["system_key"])),
};

row! {
    struct DataCopyRow {
        number: Number,
        system_key: String,
        data_key: String,
        is_running: bool,
    }
}

fn data_copies(record: &Record) -> Vec<Row> {
    let copies: BTreeSet<_> = record.copies().map(|(terms, is_running)| (terms.search_keys(), is_running)).collect();
    let row = |([system_key, data_key], is_running): ([String; 2], bool)| {
        to_row(DataCopyRow { number: record.number, system_key, data_key, is_running })
    };
    copies.into_iter().map(row).collect()
}
