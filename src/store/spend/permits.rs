//! A record with what its permit needs of the bills.
//!
//! Adding up years of bills takes far longer than the rest of the answer, so the result is remembered. The statement
//! that reads the record also says whether anything has happened that could change that result.

use std::sync::{Arc, LazyLock};

use sqlx::{AssertSqlSafe, FromRow, Row};

use super::Books;
use crate::{
    domain::{
        event::Action,
        permit::Circumstances,
        record::{Number, Record},
        spend::Ledger,
    },
    store::{Error, Result, Store, equivalents, records::COLUMNS, remembered::Remembered},
};

pub(in crate::store) type AskedAbout = Remembered<Number, Arc<WorkedOut>, 3_000>;

#[derive(Debug, Default)]
pub(in crate::store) struct WorkedOut {
    circumstances: Arc<Circumstances>,
    /// The last event that it surely knows of.
    seq: i64,
    /// The records that could have any of this one's lines, and the tags by which another could come to.
    records: Vec<Number>,
    tags: Vec<String>,
}

/// The parameters stand in subqueries so that Postgres plans this once, and not for each of their values.
static FIND: LazyLock<Arc<str>> = LazyLock::new(|| {
    let actions = Ledger::ACTIONS.into_iter().chain(equivalents::ACTIONS).chain([Action::Erased]);
    let actions = actions.map(Action::name).collect::<Vec<_>>().join("', '");
    let sql = format!(
        "SELECT {COLUMNS}, (SELECT seq FROM log_head),
                EXISTS (SELECT FROM events WHERE evaluation_id IS NULL AND action IN ('{actions}') AND seq > (SELECT $2))
                OR EXISTS (
                    SELECT FROM evaluations other
                    WHERE number = ANY ((SELECT $3) || ARRAY(SELECT number FROM reference_tags WHERE tag = ANY ((SELECT $4)::text[])))
                      AND (SELECT max(seq) FROM events WHERE evaluation_id = other.id) > $2
                ) AS has_changed
         FROM evaluations e WHERE number = $1"
    );
    sql.into()
});

pub async fn find(store: &Store, number: Number) -> Result<(Record, Arc<Circumstances>)> {
    let remembered = store.permits.get(&number);
    let known = remembered.clone().unwrap_or_default();
    let found = sqlx::query(AssertSqlSafe(FIND.clone())).bind(number);
    let found = found.bind(known.seq).bind(&known.records).bind(&known.tags);
    let row = found.fetch_optional(store).await?.ok_or(Error::NotFound)?;
    let record = Record::from_row(&row)?;
    if !record.runs_under_an_approval() {
        return Ok((record, Arc::default()));
    }
    if remembered.is_some() && !row.try_get::<bool, _>("has_changed")? {
        return Ok((record, known.circumstances.clone()));
    }
    let worked_out = Arc::new(work_out(store, &record, row.try_get("seq")?).await?);
    store.permits.put(number, worked_out.clone());
    Ok((record, worked_out.circumstances.clone()))
}

/// Brings those up to date that a program has asked about, so that its first question after a bill does not wait.
pub(super) async fn refresh(store: &Store, numbers: &[Number]) -> Result<()> {
    for &number in numbers.iter().filter(|number| store.permits.get(number).is_some()) {
        find(store, number).await?;
    }
    Ok(())
}

/// `seq` is the last event when the record was read. The books may be later, and are then read once more next time.
async fn work_out(store: &Store, record: &Record, seq: i64) -> Result<WorkedOut> {
    let mut books = Books::now(store).await?;
    let billed = books.billed_to(record.number).await?;
    let equivalents = books.equivalents.latest();
    let usage = record.usage(&billed, equivalents);
    Ok(WorkedOut {
        circumstances: Arc::new(Circumstances { usage, providers: equivalents.providers.clone() }),
        seq,
        records: books.asked.iter().chain([&record.number]).copied().collect(),
        tags: books.attribution.tags().cloned().collect(),
    })
}
