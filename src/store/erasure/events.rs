//! Redrafting the bodies of events. Their envelopes stay, and a new event names each new hash.

use std::collections::{BTreeMap, HashMap};

use futures_util::TryStreamExt;
use serde_json::Value;
use sqlx::{FromRow, PgConnection, Row, postgres::PgRow, types::Json};
use uuid::Uuid;

use super::{changes::Change, cursor::Cursor, redraft::Redraft, refusal};
use crate::{
    audit::chain::Hex,
    domain::{
        erasure::{Document, Unerasable},
        event::{Action, Event, Rewritten},
    },
    hash::{Hash, sha256},
    store::{Result, log::Logged},
};

/// The new hash of each version or bill that changed, by its old one. Both are in hexadecimal.
pub type NewHashes = HashMap<String, String>;

/// The hash that the latest erasure to change a body gave it, by the number of its event.
pub type Vouched = BTreeMap<i64, Hash>;

const SELECT: &str = "SELECT seq, at, action, evaluation_id, body_sha256, body FROM events";

impl Redraft<'_> {
    pub(super) async fn general_events(&mut self, found: &[i64], hashes: &NewHashes) -> Result<()> {
        let select = format!("{SELECT} WHERE seq = ANY ($1) OR (evaluation_id IS NULL AND action = ANY ($2))");
        let deliveries = Vec::from_iter((!hashes.is_empty()).then_some(Action::BillsAdded.name()));
        let cursor = Cursor::open(self.reading, Cursor::query(&select).bind(found.to_vec()).bind(deliveries)).await?;
        self.events(cursor, hashes, |_, _| ()).await
    }

    /// `each` sees every event of each record in order: as it is and, if it changes, as it becomes.
    pub(super) async fn events_of(
        &mut self,
        ids: &[Uuid],
        hashes: &NewHashes,
        each: impl FnMut(&Logged, Option<&Logged>),
    ) -> Result<()> {
        let select = format!("{SELECT} WHERE evaluation_id = ANY ($1) ORDER BY evaluation_id, seq");
        let cursor = Cursor::open(self.reading, Cursor::query(&select).bind(ids.to_vec())).await?;
        self.events(cursor, hashes, each).await
    }

    async fn events(
        &mut self,
        mut cursor: Cursor,
        hashes: &NewHashes,
        mut each: impl FnMut(&Logged, Option<&Logged>),
    ) -> Result<()> {
        while let Some(rows) = cursor.next(self.reading).await? {
            let mut bodies = BTreeMap::new();
            for row in &rows {
                let new = self.new_event(row, hashes).await?;
                let old = Logged::from_row(row)?;
                each(&old, new.as_ref().map(|(logged, _)| logged));
                bodies.extend(new.map(|(_, body)| (old.seq, body)));
                super::let_others_run().await;
            }
            self.places.events += bodies.len();
            if !bodies.is_empty() {
                self.save(Change::Bodies(bodies)).await;
            }
        }
        Ok(())
    }

    /// The new body, and the event as it is read back from that. None if it stays as it is.
    async fn new_event(&mut self, row: &PgRow, hashes: &NewHashes) -> Result<Option<(Logged, String)>> {
        let (seq, action, evaluation_id) = (row.try_get("seq")?, row.try_get("action")?, row.try_get("evaluation_id")?);
        let old = row.try_get("body")?;
        let refuse = |cause| refusal(format!("event {seq}"), cause);
        let document = Document::Event { action, evaluation_id };
        let Some(new) = self.new_body(document, old, hashes).map_err(refuse)? else { return Ok(None) };
        // Or this erasure would vouch for what someone else has changed.
        if !self.is_genuine(seq, old, row.try_get("body_sha256")?).await? {
            return Err(refuse(Unerasable::Damaged));
        }
        let event = Event::from_stored(action, evaluation_id, &new).map_err(|_| refuse(Unerasable::NotOnlyWords))?;
        Ok(Some((Logged { seq, at: row.try_get("at")?, event }, new)))
    }

    fn new_body(
        &mut self,
        document: Document<'_>,
        body: &str,
        hashes: &NewHashes,
    ) -> Result<Option<String>, Unerasable> {
        let may_hold_it = self.eraser.may_be_in(body);
        if !may_hold_it && hashes.is_empty() {
            return Ok(None);
        }
        let mut json: Value = serde_json::from_str(body).map_err(|_| Unerasable::Damaged)?;
        let has_new_words = may_hold_it && self.eraser.erase(document, &mut json)?;
        let has_new_hashes = !hashes.is_empty() && replace_hashes(&mut json, hashes);
        // With the old salt, a guess at the old words could be tried against the hash in the envelope.
        json["salt"] = Uuid::new_v4().to_string().into();
        Ok((has_new_words || has_new_hashes).then(|| json.to_string()))
    }

    async fn is_genuine(&mut self, seq: i64, body: &str, in_envelope: Hash) -> Result<bool> {
        let hash = sha256(body.as_bytes());
        if hash != in_envelope && self.vouched.is_none() {
            self.vouched = Some(read_vouched(self.reading).await?);
        }
        Ok(hash == in_envelope || self.vouched.as_ref().and_then(|vouched| vouched.get(&seq)) == Some(&hash))
    }
}

/// Says whether there were any.
fn replace_hashes(json: &mut Value, hashes: &NewHashes) -> bool {
    let mut has_changed = false;
    match json {
        Value::Array(items) => items.iter_mut().for_each(|item| has_changed |= replace_hashes(item, hashes)),
        Value::Object(members) => {
            for (key, member) in members {
                let new = member.as_str().filter(|_| key.ends_with("_sha256")).and_then(|old| hashes.get(old));
                match new {
                    Some(new) => (*member, has_changed) = (new.as_str().into(), true),
                    None => has_changed |= replace_hashes(member, hashes),
                }
            }
        }
        _ => {}
    }
    has_changed
}

async fn read_vouched(tx: &mut PgConnection) -> Result<Vouched> {
    let lists = sqlx::query_scalar::<_, Json<Rewritten>>(
        "SELECT body::json -> 'details' FROM events WHERE evaluation_id IS NULL AND action = $1 ORDER BY seq",
    );
    let mut lists = lists.bind(Action::Rewritten.name()).fetch(tx);
    let mut vouched = Vouched::new();
    while let Some(Json(list)) = lists.try_next().await? {
        vouched.extend(list.events.into_iter().filter_map(|(seq, hash)| Some((seq, Hex::read(&hash)?))));
    }
    Ok(vouched)
}
