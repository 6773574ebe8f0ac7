//! Rewriting records: their versions, their events, and then all that is derived from them.

use std::collections::{BTreeMap, BTreeSet};

use serde_json::Value;
use sqlx::{PgConnection, Row};
use uuid::Uuid;

use super::{Rewrite, cursor::Cursor, events::NewHashes, refusal};
use crate::{
    domain::{
        erasure::{Document, Unerasable, only_words_differ, outcomes},
        record::Number,
    },
    hash::sha256,
    store::{Result, projection::Rows, replay},
};

/// Records to a batch, which bounds memory.
const BATCH: usize = 100;

/// All that follows from the history of some records.
#[derive(Default)]
struct Derived {
    rows: Rows,
    outcomes: BTreeMap<Number, Value>,
}

impl Rewrite<'_> {
    pub(super) async fn records(&mut self, found: &BTreeSet<Uuid>) -> Result<()> {
        for ids in Vec::from_iter(found.iter().copied()).chunks(BATCH) {
            let before = if self.is_trial { None } else { Some(Derived::lock(self.tx, ids).await?) };
            let hashes = self.versions(ids).await?;
            let changed = Vec::from_iter(self.events_of(ids, &hashes).await?);
            self.places.records += changed.len();
            if let Some(before) = before.filter(|_| !changed.is_empty()) {
                let after = Derived::read(self.tx, ids).await?;
                before.require_same_as(&after)?;
                after.rows.replace(self.tx).await?;
                forget_requests(self.tx, &changed).await?;
            }
        }
        Ok(())
    }

    async fn versions(&mut self, ids: &[Uuid]) -> Result<NewHashes> {
        let mut hashes = NewHashes::new();
        let select =
            Cursor::query("SELECT evaluation_id, version, content FROM versions WHERE evaluation_id = ANY ($1)");
        let mut cursor = Cursor::open(self.tx, select.bind(ids.to_vec())).await?;
        while let Some(rows) = cursor.next(self.tx).await? {
            let (mut ids, mut versions, mut contents) = (Vec::<Uuid>::new(), Vec::<i32>::new(), Vec::new());
            for row in &rows {
                let (id, old): (Uuid, &str) = (row.try_get("evaluation_id")?, row.try_get("content")?);
                let new = self.eraser.erase_in_stored(Document::Version, old);
                if let Some(new) = new.map_err(|cause| refusal(format!("the record {id}"), cause))? {
                    hashes.insert(hex::encode(sha256(old.as_bytes())), hex::encode(sha256(new.as_bytes())));
                    ids.push(id);
                    versions.push(row.try_get("version")?);
                    contents.push(new);
                }
            }
            self.places.versions += contents.len();
            if !self.is_trial && !contents.is_empty() {
                let update = sqlx::query(
                    "UPDATE versions SET content = new.content
                     FROM unnest($1::uuid[], $2::integer[], $3::text[]) new (id, version, content)
                     WHERE evaluation_id = new.id AND versions.version = new.version",
                );
                update.bind(ids).bind(versions).bind(contents).execute(&mut *self.tx).await?;
            }
        }
        Ok(hashes)
    }
}

impl Derived {
    /// Keeps a rebuild away from them.
    async fn lock(tx: &mut PgConnection, ids: &[Uuid]) -> Result<Self> {
        sqlx::query("SELECT FROM evaluations WHERE id = ANY ($1) FOR NO KEY UPDATE")
            .bind(ids)
            .execute(&mut *tx)
            .await?;
        Self::read(tx, ids).await
    }

    async fn read(tx: &mut PgConnection, ids: &[Uuid]) -> Result<Self> {
        let mut derived = Self::default();
        let states = replay::states(tx, ids, i64::MAX, |logged| derived.rows.add_event(logged)).await?;
        let mut records = Vec::new();
        replay::records(tx, states, |record| records.push(record)).await?;
        records.sort_by_key(|record| record.number);
        for record in records {
            derived.rows.add_record(&record);
            derived.outcomes.insert(record.number, outcomes(&record));
        }
        Ok(derived)
    }

    /// Whatever the eraser took for words, no decision, amount, signature or duty may come out differently.
    fn require_same_as(&self, after: &Self) -> Result<()> {
        if let Some((number, _)) = self.outcomes.iter().find(|(number, it)| after.outcomes.get(number) != Some(it)) {
            return Err(refusal(number, Unerasable::NotOnlyWords));
        }
        match self.rows.first_unlike(&after.rows, only_words_differ)? {
            Some(row) => Err(refusal(row, Unerasable::NotOnlyWords)),
            None => Ok(()),
        }
    }
}

/// A program's request is remembered by its hash, against which a guess could be tried. Its key stays used.
async fn forget_requests(tx: &mut PgConnection, ids: &[Uuid]) -> Result<()> {
    let forget = sqlx::query(
        "UPDATE requests SET body_sha256 = key_sha256
         WHERE body_sha256 <> key_sha256 AND number IN (SELECT number FROM evaluations WHERE id = ANY ($1))",
    );
    forget.bind(ids).execute(tx).await?;
    Ok(())
}
