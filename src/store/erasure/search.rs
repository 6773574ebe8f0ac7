//! Finding the parts of the history that may hold what is to be erased.

use std::collections::BTreeSet;

use futures_util::TryStreamExt;
use sqlx::{PgConnection, Postgres, Row, postgres::PgArguments, query::Query};
use uuid::Uuid;

use super::refusal;
use crate::{
    domain::{
        erasure::{Document, Eraser},
        event::Action,
    },
    store::Result,
};

const VERSIONS: &str = "SELECT evaluation_id, content FROM versions";
const NEW_VERSIONS: &str = "SELECT evaluation_id, content FROM versions
                            WHERE evaluation_id = ANY (ARRAY (SELECT evaluation_id FROM events WHERE seq > $1))";
const BILL_LINES: &str = "SELECT bill_id, content FROM bill_lines";
const NEW_BILL_LINES: &str = "SELECT bill_id, content FROM bill_lines WHERE bill_id = ANY (ARRAY (
    SELECT (json_array_elements(body::json #> '{details,bills}') ->> 'id')::uuid FROM events
    WHERE evaluation_id IS NULL AND action = $2 AND seq > $1
))";

#[derive(Default)]
pub struct Found {
    pub records: BTreeSet<Uuid>,
    /// Those among them that may hold it in a version.
    pub records_with_versions: BTreeSet<Uuid>,
    pub general_events: Vec<i64>,
    pub bills: BTreeSet<Uuid>,
    /// The last event that was searched.
    seq: i64,
}

impl Found {
    /// Searches what has been written since the last search, or else everything.
    ///
    /// The events come first. A version or a bill that is then missed has its event after them.
    pub async fn search(&mut self, tx: &mut PgConnection, eraser: &mut Eraser) -> Result<()> {
        let (versions, bill_lines) = match self.seq {
            0 => (sqlx::query(VERSIONS), sqlx::query(BILL_LINES)),
            seq => (
                sqlx::query(NEW_VERSIONS).bind(seq),
                sqlx::query(NEW_BILL_LINES).bind(seq).bind(Action::BillsAdded.name()),
            ),
        };
        self.search_events(tx, eraser).await?;
        self.records_with_versions.extend(owners(tx, eraser, versions, Document::Version, "record").await?);
        self.records.extend(&self.records_with_versions);
        self.bills.extend(owners(tx, eraser, bill_lines, Document::BillLine, "bill").await?);
        Ok(())
    }

    async fn search_events(&mut self, tx: &mut PgConnection, eraser: &mut Eraser) -> Result<()> {
        let events = sqlx::query("SELECT seq, action, evaluation_id, body FROM events WHERE seq > $1");
        let mut events = events.bind(self.seq).persistent(false).fetch(tx);
        while let Some(row) = events.try_next().await? {
            let (seq, action, body): (i64, &str, &str) = (row.try_get(0)?, row.try_get(1)?, row.try_get(3)?);
            self.seq = self.seq.max(seq);
            if action == Action::Rewritten.name() || !eraser.may_be_in(body) {
                continue;
            }
            let evaluation_id = row.try_get(2)?;
            let document = Document::Event { action, evaluation_id };
            eraser.study(document, body).map_err(|cause| refusal(format!("event {seq}"), cause))?;
            match evaluation_id {
                Some(id) => _ = self.records.insert(id),
                None => self.general_events.push(seq),
            }
        }
        Ok(())
    }
}

/// `rows` selects documents, each after the id of the record or the bill that owns it. Gives the ids of those that
/// may hold what is looked for.
async fn owners(
    tx: &mut PgConnection,
    eraser: &mut Eraser,
    rows: Query<'static, Postgres, PgArguments>,
    document: Document<'static>,
    owner: &str,
) -> Result<BTreeSet<Uuid>> {
    let mut ids = BTreeSet::new();
    let mut rows = rows.persistent(false).fetch(tx);
    while let Some(row) = rows.try_next().await? {
        let (id, content): (Uuid, &str) = (row.try_get(0)?, row.try_get(1)?);
        if eraser.may_be_in(content) {
            eraser.study(document, content).map_err(|cause| refusal(format!("the {owner} {id}"), cause))?;
            ids.insert(id);
        }
    }
    Ok(ids)
}
