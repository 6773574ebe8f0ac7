//! The history up to one event. Only an erasure changes events and versions, so that number is all that a snapshot needs:
//! whatever is written meanwhile, and however long the reading takes, it reads the same.

use futures_util::{Stream, StreamExt, TryStreamExt};
use sqlx::{FromRow, PgExecutor, QueryBuilder, postgres::PgRow, types::Json};
use time::{Date, Duration, OffsetDateTime};

use super::{Selection, batch::batches};
use crate::{
    audit::{Checkpoint, Entry, Key, PublicKey, bundle::Version},
    domain::{
        calendar::Zone,
        days::Days,
        evaluation::Evaluation,
        event::{Action, Event, GeneralEvent, SigningKey},
        evidence::File,
        organisation::Organisation,
        record::{AuditView, Number, Record},
    },
    hash::Hash,
    store::{Result, Store, log, organisation, spool},
};

pub(in crate::store) const ENTRY: &str = "seq, at, action, evaluation_id, body_sha256, hash, body";

#[derive(Debug, Clone)]
pub struct Snapshot {
    pub(super) store: Store,
    /// The last event that it holds.
    pub seq: i64,
    pub at: OffsetDateTime,
    /// The settings that were in force.
    pub organisation: Organisation,
    /// The organisation's zone today.
    pub zone: Zone,
    /// What every period and day goes by.
    pub days: Days,
}

impl Snapshot {
    pub async fn now(store: &Store) -> Result<Self> {
        Self::new(store, log::last_seq(store).await?, store.now()).await
    }

    /// Logs an export, and ends on that very event.
    pub async fn after(store: &Store, export: Event) -> Result<Self> {
        let (seq, at, _) = append(store, export, None).await?;
        Self::new(store, seq, at).await
    }

    /// The same, with a checkpoint. It bears its event's time, so no later event can be dated before it.
    pub async fn signed(store: &Store, export: Event, key: &Key) -> Result<(Self, Checkpoint)> {
        let (seq, at, hash) = append(store, export, Some(key.public())).await?;
        Ok((Self::new(store, seq, at).await?, Checkpoint::sign(seq, hash, at, key)))
    }

    async fn new(store: &Store, seq: i64, at: OffsetDateTime) -> Result<Self> {
        let organisation = organisation::read(store).await?;
        let days = organisation::days(store).await?;
        Ok(Self { store: store.clone(), seq, at, zone: organisation.time_zone, organisation, days })
    }

    pub fn view<'a>(&'a self, record: &'a Record) -> AuditView<'a> {
        AuditView::of(record, &self.organisation, self.at, &self.days)
    }

    pub fn store(&self) -> &Store {
        &self.store
    }

    /// Goes back to what was known at the end of a day.
    pub async fn as_of(self, day: Date) -> Result<Self> {
        let end = self.days.end_of(day);
        let seq = self.last_before(end).await?;
        let at = self.at.min(end - Duration::MICROSECOND);
        Self { at, ..self }.up_to(seq).await
    }

    /// Goes back to an event.
    pub async fn up_to(self, seq: i64) -> Result<Self> {
        let seq = seq.min(self.seq);
        let settings: Option<Json<Organisation>> = sqlx::query_scalar(
            "SELECT body::json -> 'details' FROM events
             WHERE evaluation_id IS NULL AND action = ANY ($2) AND seq <= $1
             ORDER BY seq DESC LIMIT 1",
        )
        .bind(seq)
        .bind([Action::SettingsChanged, Action::PolicyChanged].map(Action::name))
        .fetch_optional(&self.store)
        .await?;
        Ok(Self { seq, organisation: settings.map(|settings| settings.0).unwrap_or_default(), ..self })
    }

    async fn last_before(&self, instant: OffsetDateTime) -> Result<i64> {
        let last = sqlx::query_scalar("SELECT seq FROM events WHERE at < $1 ORDER BY at DESC, seq DESC LIMIT 1");
        let last: Option<i64> = last.bind(instant).fetch_optional(&self.store).await?;
        Ok(last.unwrap_or(0).min(self.seq))
    }

    /// Oldest first. With no `actions`, every action.
    pub async fn events(
        &self,
        selection: &Selection,
        actions: &[Action],
    ) -> Result<impl Stream<Item = Result<Vec<Entry>>> + Send + use<>> {
        // The log's time never runs backwards, so a period lies within a range of numbers.
        let period = self.days.instants(selection.from, selection.to);
        let (before, last) = (self.last_before(period.start).await?, self.last_before(period.end).await?);
        let selection = selection.clone();
        let actions: Vec<_> = actions.iter().map(|action| action.name()).collect();
        let rows = batches(self.store.clone(), before, move |after| {
            let mut sql =
                QueryBuilder::new(format!("SELECT {ENTRY} FROM events v WHERE seq > {after} AND seq <= {last}"));
            if !actions.is_empty() {
                sql.push(" AND action = ANY (").push_bind(&actions).push(")");
            }
            selection.narrow(&mut sql, "v.evaluation_id", last);
            sql.push(" ORDER BY seq");
            sql
        });
        Ok(rows.map(decode))
    }

    /// The content that each `submitted` event sent for review, in the order of those events.
    pub fn submitted_versions(&self, selection: &Selection) -> impl Stream<Item = Result<Vec<Version>>> + Send + use<> {
        let (selection, head) = (selection.clone(), self.seq);
        let rows = batches(self.store.clone(), 0, move |after| {
            let mut sql = QueryBuilder::new(format!(
                "SELECT seq, v.evaluation_id, sent.version, sent.content
                 FROM events v, LATERAL (SELECT version, content FROM versions WHERE evaluation_id = v.evaluation_id
                                         AND version = (v.body::json #>> '{{record,version}}')::integer LIMIT 1) sent
                 WHERE seq > {after} AND seq <= {head} AND action = "
            ));
            sql.push_bind(Action::Submitted.name());
            selection.narrow(&mut sql, "v.evaluation_id", head);
            sql.push(" ORDER BY seq");
            sql
        });
        rows.map(decode)
    }

    /// One version of a record. It is the same in every snapshot.
    pub async fn version(&self, number: Number, version: i32) -> Result<Evaluation> {
        let content = sqlx::query_scalar(
            "SELECT content FROM versions v JOIN evaluations e ON e.id = v.evaluation_id
             WHERE e.number = $1 AND v.version = $2",
        );
        let content: String = content.bind(number).bind(version).fetch_one(&self.store).await?;
        Ok(serde_json::from_str(&content)?)
    }

    /// The bytes of an evidence file, each chunk as a batch of its own.
    pub fn chunks_of(&self, file: &File) -> impl Stream<Item = Result<Vec<Vec<u8>>>> + Send + use<> {
        spool::read_file(&self.store, file).map_ok(|chunk| vec![chunk])
    }
}

fn decode<T: for<'r> FromRow<'r, PgRow>>(rows: Result<Vec<PgRow>>) -> Result<Vec<T>> {
    Ok(rows?.iter().map(T::from_row).collect::<sqlx::Result<_>>()?)
}

/// Every public key that has signed here, with the time when it first did.
pub async fn signing_keys(executor: impl PgExecutor<'_>) -> Result<Vec<(String, OffsetDateTime)>> {
    let keys = sqlx::query_as(
        "SELECT body::json #>> '{details,key}', at FROM events WHERE evaluation_id IS NULL AND action = $1 ORDER BY seq",
    );
    Ok(keys.bind(Action::SigningKeyAdded.name()).fetch_all(executor).await?)
}

/// A key that the log has not seen gets an event of its own first.
async fn append(store: &Store, event: Event, signer: Option<PublicKey>) -> Result<(i64, OffsetDateTime, Hash)> {
    let mut tx = store.begin().await?;
    let mut events = vec![event];
    if let Some(key) = signer.map(|key| key.to_string()) {
        sqlx::query("SELECT FROM log_head FOR UPDATE").execute(&mut *tx).await?;
        if signing_keys(&mut *tx).await?.iter().all(|(known, _)| *known != key) {
            let summary = format!("Began to sign with the key {key}");
            events.insert(0, Event::general(GeneralEvent::SigningKeyAdded(SigningKey { key }), None, summary));
        }
    }
    log::append(&mut tx, store.now(), &events).await?;
    let head = sqlx::query_as("SELECT seq, at, hash FROM log_head").fetch_one(&mut *tx).await?;
    tx.commit().await?;
    Ok(head)
}
