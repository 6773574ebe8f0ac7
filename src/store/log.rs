//! The log of everything that happened: appended in commit order, and changed only by an erasure.

use futures_util::stream::BoxStream;
use sqlx::{FromRow, PgConnection, PgExecutor, Row};
use time::OffsetDateTime;
use uuid::Uuid;

use super::{Result, Store};
use crate::{
    audit::{Unreadable, chain::Envelope},
    domain::{
        access::Role,
        event::{Action, Event},
    },
    hash::{Hash, sha256},
};

/// Events to a statement, which bounds the size of the statement and not of the transaction.
const BATCH: usize = 500;

/// Adds events to the chain, and gives the number and the time of each.
///
/// Every other writer waits from here until the commit, so call it last.
pub async fn append(
    tx: &mut PgConnection,
    now: OffsetDateTime,
    events: &[Event],
) -> Result<Vec<(i64, OffsetDateTime)>> {
    let mut places = Vec::new();
    for events in events.chunks(BATCH) {
        let bodies: Vec<_> = events.iter().map(|event| event.to_body(Uuid::new_v4())).collect();
        let body_hashes: Vec<_> = bodies.iter().map(|body| sha256(body.as_bytes())).collect();
        let (last, last_at, mut hash): (i64, OffsetDateTime, Hash) =
            sqlx::query_as("SELECT seq, at, hash FROM log_head FOR UPDATE").fetch_one(&mut *tx).await?;

        let at = now.max(last_at);
        let mut hashes = Vec::new();
        for (seq, (event, &body_sha256)) in (last + 1..).zip(events.iter().zip(&body_hashes)) {
            let action = event.action().name().into();
            hash = Envelope { seq, at, action, evaluation_id: event.evaluation_id(), body_sha256 }.hash(&hash);
            hashes.push(hash);
            places.push((seq, at));
        }
        sqlx::query(
            "WITH head AS (UPDATE log_head SET seq = $1 + cardinality($4::text[]), at = $2, hash = $3)
             INSERT INTO events (action, evaluation_id, body_sha256, hash, body, seq, at)
             SELECT action, evaluation_id, body_sha256, hash, body, $1 + position, $2
             FROM unnest($4::text[], $5::uuid[], $6::bytea[], $7::bytea[], $8::text[])
                  WITH ORDINALITY AS new (action, evaluation_id, body_sha256, hash, body, position)",
        )
        .bind(last)
        .bind(at)
        .bind(hash)
        .bind(events.iter().map(|event| event.action().name()).collect::<Vec<_>>())
        .bind(events.iter().map(Event::evaluation_id).collect::<Vec<_>>())
        .bind(body_hashes)
        .bind(hashes)
        .bind(bodies)
        .execute(&mut *tx)
        .await?;
    }
    Ok(places)
}

/// Logs something that changes nothing else, such as an export.
pub async fn note(store: &Store, event: Event) -> Result<()> {
    let mut tx = store.begin().await?;
    append(&mut tx, store.now(), &[event]).await?;
    Ok(tx.commit().await?)
}

/// An event with its place in the log.
#[derive(Debug, Clone)]
pub struct Logged {
    pub seq: i64,
    pub at: OffsetDateTime,
    pub event: Event,
}

impl FromRow<'_, sqlx::postgres::PgRow> for Logged {
    fn from_row(row: &sqlx::postgres::PgRow) -> sqlx::Result<Self> {
        let seq = row.try_get("seq")?;
        let event = Event::from_stored(row.try_get("action")?, row.try_get("evaluation_id")?, row.try_get("body")?)
            .map_err(|cause| sqlx::Error::decode(Unreadable { seq, cause }))?;
        Ok(Self { seq, at: row.try_get("at")?, event })
    }
}

/// The events about no record that have one of these actions, after one event and up to another, oldest first.
pub(super) fn general<'e>(
    executor: impl PgExecutor<'e> + 'e,
    actions: &[Action],
    after: i64,
    up_to: i64,
) -> BoxStream<'e, sqlx::Result<Logged>> {
    let events = sqlx::query_as(
        "SELECT seq, at, action, evaluation_id, body FROM events
         WHERE evaluation_id IS NULL AND action = ANY ($1) AND seq > $2 AND seq <= $3 ORDER BY seq",
    );
    events.bind(Vec::from_iter(actions.iter().map(|action| action.name()))).bind(after).bind(up_to).fetch(executor)
}

/// The number of the last event.
pub(super) async fn last_seq(store: &Store) -> Result<i64> {
    Ok(sqlx::query_scalar("SELECT seq FROM log_head").fetch_one(store).await?)
}

/// Which of a record's events to read, newest first.
#[derive(Debug, Clone, Copy)]
pub struct Slice {
    pub action: Option<Action>,
    pub before: Option<i64>,
    pub most: usize,
}

pub async fn of_record(store: &Store, id: Uuid, slice: Slice) -> Result<Vec<Logged>> {
    Ok(page_of_record(store, id, slice, usize::MAX).await?.events)
}

/// Some events, newest first.
#[derive(Debug, Default)]
pub struct EventPage {
    pub events: Vec<Logged>,
    /// The `before` of the next page, if there is one.
    pub next: Option<i64>,
}

/// As [`of_record`], but it stops at the event that brings the bodies to `max_bytes`, since one can hold megabytes.
pub async fn page_of_record(store: &Store, id: Uuid, slice: Slice, max_bytes: usize) -> Result<EventPage> {
    // The size of a body is known without reading it.
    let rows = sqlx::query(
        "SELECT * FROM (
             SELECT *, sum(octet_length(body)) OVER newest_first - octet_length(body) AS bytes_before,
                    row_number() OVER newest_first AS position, lead(true) OVER newest_first AS has_next
             FROM (SELECT seq, at, action, evaluation_id, body FROM events
                   WHERE evaluation_id = $1 AND seq < $2 AND ($3::text IS NULL OR action = $3)
                   ORDER BY evaluation_id DESC, seq DESC LIMIT $4 + 1) candidates
             WINDOW newest_first AS (ORDER BY seq DESC)
         ) sized WHERE position <= $4 AND bytes_before < $5 ORDER BY seq DESC",
    )
    .bind(id)
    .bind(slice.before.unwrap_or(i64::MAX))
    .bind(slice.action.map(Action::name))
    .bind(slice.most as i64)
    .bind(i64::try_from(max_bytes).unwrap_or(i64::MAX));
    let mut page = EventPage::default();
    for row in rows.fetch_all(store).await? {
        let logged = Logged::from_row(&row)?;
        page.next = row.try_get::<Option<bool>, _>("has_next")?.map(|_| logged.seq);
        page.events.push(logged);
    }
    Ok(page)
}

/// What was done to accounts and settings in an admin's name, from the command line or by the app itself. Newest first.
pub async fn of_administration(store: &Store, before: Option<i64>, most: usize) -> Result<Vec<Logged>> {
    let events = sqlx::query_as(
        "SELECT seq, at, action, evaluation_id, body FROM events
         WHERE evaluation_id IS NULL AND seq < $1 AND action <> ALL ($2)
           AND (body::json #>> '{actor,role}' = $3 OR body::json ->> 'actor' IS NULL)
         ORDER BY evaluation_id DESC, seq DESC LIMIT $4",
    )
    .bind(before.unwrap_or(i64::MAX))
    // Two name evaluations, which an admin may not read. The third only continues an erasure.
    .bind([Action::Exported, Action::RegisterImported, Action::Rewritten].map(Action::name))
    .bind(Role::Admin.key())
    .bind(most as i64);
    Ok(events.fetch_all(store).await?)
}
