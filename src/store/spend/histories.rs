//! The approvals, stops and references of the records that lines belong to.

use std::{
    collections::{BTreeMap, BTreeSet, HashMap},
    sync::Arc,
};

use futures_util::TryStreamExt;
use uuid::Uuid;

use crate::{
    domain::{days::Days, evaluation::Evaluation, event::Action, record::Number, spend::History},
    store::{Result, Store, audit::Snapshot, ledger::Edition, log::Logged, remembered::Remembered},
};

/// Records to a statement.
pub const BATCH: usize = 100;

/// Those that were replayed lately, each with the numbers of the last erasure and of its own last event.
pub(in crate::store) type Replayed = Remembered<Number, (Edition, Arc<History>), 3_000>;

/// The records that have ever had one of these references.
pub async fn with_references(store: &Store, tags: &BTreeSet<String>) -> Result<Vec<(String, Number)>> {
    let found = sqlx::query_as("SELECT DISTINCT tag, number FROM reference_tags WHERE tag = ANY ($1)");
    Ok(found.bind(Vec::from_iter(tags)).fetch_all(store).await?)
}

/// Of those of the records that existed at the snapshot.
pub async fn read(snapshot: &Snapshot, numbers: &[Number]) -> Result<Vec<Arc<History>>> {
    let (store, seq) = (snapshot.store(), snapshot.seq);
    let editions = sqlx::query_as(
        "SELECT number, (SELECT coalesce(max(seq), 0) FROM events WHERE evaluation_id IS NULL AND action = $3) AS erasure, seq
         FROM evaluations, LATERAL (SELECT seq FROM events WHERE evaluation_id = id AND seq <= $2 ORDER BY seq DESC LIMIT 1) last
         WHERE number = ANY ($1)",
    );
    let editions = editions.bind(numbers).bind(seq).bind(Action::Erased.name()).fetch(store);
    let editions = editions.map_ok(|(number, erasure, last)| (number, (erasure, last)));
    let editions: HashMap<Number, Edition> = editions.try_collect().await?;
    let (mut histories, mut missing) = (Vec::new(), Vec::new());
    for (number, edition) in &editions {
        match store.histories.get(number).filter(|(known, _)| known == edition) {
            Some((_, history)) => histories.push(history),
            None => missing.push(*number),
        }
    }
    for numbers in missing.chunks(BATCH) {
        for history in replay(store, numbers, seq, &snapshot.days).await?.into_iter().map(Arc::new) {
            store.histories.put(history.number, (editions[&history.number], history.clone()));
            histories.push(history);
        }
    }
    Ok(histories)
}

async fn replay(store: &Store, numbers: &[Number], seq: i64, days: &Days) -> Result<Vec<History>> {
    let events = sqlx::query_as(
        "SELECT seq, at, action, evaluation_id, body FROM events
         WHERE evaluation_id = ANY (ARRAY(SELECT id FROM evaluations WHERE number = ANY ($1))) AND seq <= $2
         ORDER BY evaluation_id, seq",
    );
    let events: Vec<Logged> = events.bind(numbers).bind(seq).fetch_all(store).await?;
    let records = events.chunk_by(|one, next| one.event.evaluation_id() == next.event.evaluation_id());
    let records: Vec<_> = records.map(|events| (events[0].event.evaluation_id().unwrap_or_default(), events)).collect();

    let mut wanted = Vec::new();
    for (id, events) in &records {
        let versions = History::versions_in(events.iter().map(|it| &it.event));
        wanted.extend(versions.into_iter().map(|version| (*id, version)));
    }
    let mut versions = read_versions(store, wanted).await?;
    let replay = |(id, events): (Uuid, &[Logged])| {
        // For a record that an earlier release stored without a zone of its own.
        let zone = days.zone_at(events[0].at);
        let events = events.iter().map(|it| (it.seq, it.at, &it.event));
        let history = History::replay(events, &versions.remove(&id).unwrap_or_default(), zone);
        Ok(history.ok_or_else(|| sqlx::Error::Decode(format!("a version of the record {id} is missing").into()))?)
    };
    records.into_iter().map(replay).collect()
}

async fn read_versions(store: &Store, wanted: Vec<(Uuid, i32)>) -> Result<HashMap<Uuid, BTreeMap<i32, Evaluation>>> {
    let (ids, numbers): (Vec<_>, Vec<_>) = wanted.into_iter().unzip();
    let found = sqlx::query_as::<_, (Uuid, i32, String)>(
        "SELECT evaluation_id, version, content
         FROM unnest($1::uuid[], $2::integer[]) wanted (evaluation_id, version) JOIN versions USING (evaluation_id, version)",
    );
    let mut versions = HashMap::<_, BTreeMap<_, _>>::new();
    for (id, version, content) in found.bind(ids).bind(numbers).fetch_all(store).await? {
        versions.entry(id).or_default().insert(version, serde_json::from_str(&content)?);
    }
    Ok(versions)
}
