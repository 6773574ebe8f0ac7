//! A record's own row: its state, and the columns that lists filter, sort and search by.

use std::collections::BTreeSet;

use rust_decimal::Decimal;
use time::{Date, OffsetDateTime};
use uuid::Uuid;

use crate::{
    domain::{
        amount::AmountSummary,
        brief,
        budget::team_key,
        calendar::Zone,
        evaluation::{Evaluation, Model},
        policy::Deal,
        record::{Approval, Decision, Number, Record, RecordState, ReviewState},
        rental::{DutyKind, Phase},
        search,
        text::{one_line, shortened},
    },
    store::projection::table::{Owner, Row, Source, Table, row, to_row},
};

const OUTLINE_LENGTH: usize = 200;
const NAME_LENGTH: usize = 100;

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
        self_approved: bool,
        title: &'a str,
        title_key: String,
        reference: &'a str,
        outline: String,
        models: BTreeSet<Model>,
        window_start: Option<Date>,
        window_end: Option<Date>,
        lead_id: Uuid,
        lead_name: &'a str,
        authors: &'a BTreeSet<Uuid>,
        writers: &'a BTreeSet<String>,
        signers: Vec<Uuid>,
        requested_reviewer: Option<Uuid>,
        largest_sum: Option<Decimal>,
        deal: Deal,
        #[serde(with = "time::serde::rfc3339::option")]
        in_state_since: Option<OffsetDateTime>,
        editors: &'a BTreeSet<Uuid>,
        team: String,
        team_key: String,
        gpus: Option<u64>,
        provider_key: String,
        provider: String,
        waits_for_key: String,
        waits_for: String,
        approved_amount: Option<AmountSummary>,
        time_zone: Option<Zone>,
        first_day: Option<Date>,
        next_duty: Option<DutyKind>,
        next_due: Option<Date>,
        #[serde(with = "time::serde::rfc3339::option")]
        starts_at: Option<OffsetDateTime>,
        #[serde(with = "time::serde::rfc3339::option")]
        overdue_at: Option<OffsetDateTime>,
        /// The text of a `tsvector`. Its words hold only letters, digits and marks, so they need no quotes.
        words: String,
    }
}

fn evaluation(record: &Record) -> Row {
    let Record { content, state, .. } = record;
    let (window_start, window_end) = content.window();
    let deal = record.deal();
    let provider = providers(content);
    let next_duty = state.rental.next_duty();
    let waits_for = match state.review {
        _ if state.rental.is_over() => "",
        ReviewState::Draft | ReviewState::SentBack => &state.lead.name,
        ReviewState::InReview => state.requested_reviewer.as_ref().map_or("A reviewer", |asked| &asked.name),
        _ => next_duty.map_or("", |duty| &duty.assignee.name),
    };
    let approved = record.approved.as_ref().zip(record.approved_amount());
    let zone = record.own_zone();
    let first_day = record.first_open_day();
    to_row(EvaluationRow {
        id: record.id,
        number: record.number,
        version: state.version,
        approved_version: state.approval.as_ref().map(|approval| approval.version),
        standing: state,
        created_at: state.created_at,
        updated_at: state.updated_at,
        state: state.review,
        decision: state.decision(),
        phase: state.rental.phase(),
        self_approved: state.approval.as_ref().is_some_and(Approval::is_self_approved),
        title: record.title(),
        title_key: search::sort_key(record.title()),
        reference: &content.reference,
        outline: shortened(&content.outline(), OUTLINE_LENGTH),
        models: content.rows.iter().flat_map(|row| row.models()).collect(),
        window_start,
        window_end,
        lead_id: state.lead.id,
        lead_name: &state.lead.name,
        authors: &state.authors,
        writers: &state.asks.writers,
        signers: state.signatures.iter().map(|signature| signature.stamp.by.id).collect(),
        requested_reviewer: state.requested_reviewer.as_ref().map(|reviewer| reviewer.id),
        largest_sum: deal.amount.sums.iter().map(|sum| sum.amount).max(),
        deal,
        in_state_since: state.in_state_since,
        editors: &state.editors,
        team: one_line(&content.team, NAME_LENGTH),
        team_key: team_key(&content.team),
        gpus: content.rows.iter().filter_map(|row| row.supply.gpus).map(u64::from).reduce(|sum, gpus| sum + gpus),
        provider_key: blanks_last(&provider),
        provider,
        waits_for_key: blanks_last(waits_for),
        waits_for: one_line(waits_for, NAME_LENGTH),
        approved_amount: approved.map(|(approved, amount)| AmountSummary::of(&amount, approved)),
        time_zone: zone,
        first_day,
        next_duty: next_duty.map(|duty| duty.id.kind),
        next_due: next_duty.map(|duty| duty.due),
        starts_at: zone.zip(first_day).map(|(zone, day)| zone.start_of(day)),
        overdue_at: zone.zip(next_duty).map(|(zone, duty)| zone.end_of(duty.due)),
        words: Vec::from_iter(search::index(record)).join(" "),
    })
}

/// That of the first row that names one, and how many others there are.
fn providers(content: &Evaluation) -> String {
    let mut names = content.rows.iter().filter_map(brief::provider);
    let Some(first) = names.next() else { return String::new() };
    match names.filter(|name| *name != first).collect::<BTreeSet<_>>().len() {
        0 => first,
        others => format!("{first} and {others} more"),
    }
}

fn blanks_last(name: &str) -> String {
    if name.is_empty() { char::MAX.into() } else { search::sort_key(name) }
}
