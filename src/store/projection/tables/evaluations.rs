//! A record's own row: its state, and the columns that lists filter, sort and search by.

use std::collections::BTreeSet;

use rust_decimal::Decimal;
use time::{Date, OffsetDateTime};
use uuid::Uuid;

use crate::{
    domain::{
        amount::AmountSummary,
        budget::team_key,
        calendar::Zone,
        evaluation::Model,
        listed::Listed,
        policy::Deal,
        record::{Decision, Number, Record, RecordState, ReviewState},
        rental::Phase,
        search,
    },
    store::projection::table::{Owner, Row, Source, Table, row, to_row},
};

pub const EVALUATIONS: Table = Table {
    name: "evaluations",
    columns: EvaluationRow::COLUMNS,
    owner: Owner::Id("id"),
    source: Source::RecordItself(evaluation),
    label: |_| "the row".into(),
};

row! {
    struct EvaluationRow<'a> {
        id: Uuid,
        number: Number,
        version: i32,
        approved_version: Option<i32>,
        standing: &'a RecordState,
        #[serde(with = "time::serde::rfc3339::option")]
        created_at: Option<OffsetDateTime>,
        #[serde(with = "time::serde::rfc3339::option")]
        updated_at: Option<OffsetDateTime>,
        state: ReviewState,
        decision: Decision,
        phase: Option<Phase>,
        title: &'a str,
        title_key: String,
        reference: &'a str,
        models: BTreeSet<Model>,
        window_start: Option<Date>,
        window_end: Option<Date>,
        lead_id: Uuid,
        authors: &'a BTreeSet<Uuid>,
        writers: &'a BTreeSet<String>,
        signers: Vec<Uuid>,
        requested_reviewer: Option<Uuid>,
        largest_sum: Option<Decimal>,
        deal: Deal,
        #[serde(with = "time::serde::rfc3339::option")]
        in_state_since: Option<OffsetDateTime>,
        editors: &'a BTreeSet<Uuid>,
        team: &'a str,
        team_key: String,
        gpus: Option<u64>,
        provider_key: String,
        waits_for_key: String,
        approved_amount: Option<AmountSummary>,
        time_zone: Option<Zone>,
        first_day: Option<Date>,
        next_due: Option<Date>,
        #[serde(with = "time::serde::rfc3339::option")]
        starts_at: Option<OffsetDateTime>,
        #[serde(with = "time::serde::rfc3339::option")]
        overdue_at: Option<OffsetDateTime>,
        /// The text of a `tsvector`. Its words hold only letters, digits and marks, so they need no quotes.
        words: String,
        line: &'a Listed,
    }
}

fn evaluation(record: &Record) -> Row {
    let Record { content, state, .. } = record;
    let deal = record.deal();
    let line = Listed::of(record, &deal);
    let (window_start, window_end) = line.window();
    let next_due = line.next_duty.map(|(_, due)| due);
    let approved = record.approved.as_ref().zip(record.approved_amount());
    to_row(EvaluationRow {
        id: record.id,
        number: record.number,
        version: state.version,
        approved_version: state.approval.as_ref().map(|approval| approval.version),
        standing: state,
        created_at: state.created_at,
        updated_at: state.updated_at,
        state: state.review,
        decision: line.decision,
        phase: line.phase,
        title: record.title(),
        title_key: search::sort_key(record.title()),
        reference: &content.reference,
        models: content.rows.iter().flat_map(|row| row.models()).collect(),
        window_start,
        window_end,
        lead_id: state.lead.id,
        authors: &state.authors,
        writers: &state.asks.writers,
        signers: state.signatures.iter().map(|signature| signature.stamp.by.id).collect(),
        requested_reviewer: state.requested_reviewer.as_ref().map(|reviewer| reviewer.id),
        largest_sum: deal.amount.sums.iter().map(|sum| sum.amount).max(),
        deal,
        in_state_since: state.in_state_since,
        editors: &state.editors,
        team: &line.team,
        team_key: team_key(&content.team),
        gpus: line.gpus,
        provider_key: blanks_last(&line.provider),
        waits_for_key: blanks_last(&line.waits_for),
        approved_amount: approved.map(|(approved, amount)| AmountSummary::of(&amount, approved)),
        time_zone: line.time_zone,
        first_day: line.first_day,
        next_due,
        starts_at: line.time_zone.zip(line.first_day).map(|(zone, day)| zone.start_of(day)),
        overdue_at: line.time_zone.zip(next_due).map(|(zone, due)| zone.end_of(due)),
        words: Vec::from_iter(search::index(record)).join(" "),
        line: &line,
    })
}

fn blanks_last(name: &str) -> String {
    if name.is_empty() { char::MAX.into() } else { search::sort_key(name) }
}
