//! Rewriting the lines of bills, whose tags and names can hold a person or a secret too.

use std::collections::BTreeSet;

use sha2::{Digest, Sha256};
use sqlx::Row;
use uuid::Uuid;

use super::{Rewrite, cursor::Cursor, events::NewHashes, refusal};
use crate::{domain::erasure::Document, store::Result};

impl Rewrite<'_> {
    pub(super) async fn bills(&mut self, found: &BTreeSet<Uuid>) -> Result<NewHashes> {
        let mut hashes = NewHashes::new();
        for &id in found {
            let (old, new) = self.lines_of(id).await?;
            if old != new {
                hashes.insert(old, new);
            }
        }
        Ok(hashes)
    }

    /// Gives the hash of the lines before and after.
    async fn lines_of(&mut self, id: Uuid) -> Result<(String, String)> {
        let (mut before, mut after) = (Sha256::new(), Sha256::new());
        let select = Cursor::query("SELECT position, content FROM bill_lines WHERE bill_id = $1 ORDER BY position");
        let mut cursor = Cursor::open(self.tx, select.bind(id)).await?;
        while let Some(rows) = cursor.next(self.tx).await? {
            let (mut positions, mut contents) = (Vec::<i32>::new(), Vec::new());
            for row in &rows {
                let old: &str = row.try_get("content")?;
                let new = self.eraser.erase_in_stored(Document::BillLine, old);
                let new = new.map_err(|cause| refusal(format!("the bill {id}"), cause))?;
                before.update(format!("{old}\n"));
                after.update(format!("{}\n", new.as_deref().unwrap_or(old)));
                if let Some(new) = new {
                    positions.push(row.try_get("position")?);
                    contents.push(new);
                }
            }
            self.places.bill_lines += contents.len();
            if !self.is_trial && !contents.is_empty() {
                let update = sqlx::query(
                    "UPDATE bill_lines SET content = new.content FROM unnest($2::integer[], $3::text[]) new (position, content)
                     WHERE bill_id = $1 AND bill_lines.position = new.position",
                );
                update.bind(id).bind(positions).bind(contents).execute(&mut *self.tx).await?;
            }
        }
        Ok((hex::encode(before.finalize()), hex::encode(after.finalize())))
    }
}
