//! Derived data: each statement's lines, summed as far as the matches allow.
//!
//! Only bills and matches change it, and they do so in their own transaction. Which record has a line on a day depends
//! on approvals and stops too, and is worked out from these few rows when they are read.

use std::collections::{BTreeMap, HashMap, hash_map::Entry};

use serde::Serialize;
use sqlx::{Connection, FromRow, PgConnection, Row, postgres::PgRow};
use time::Date;
use uuid::Uuid;

use super::{
    days,
    statements::{self, StatementPart},
};
use crate::{
    domain::spend::{Ledger, Selector, Source, Span, Summed},
    hash::sha256,
    store::{EARLIEST, Result, Store, locks::Lock},
};

/// What lines can be found by.
#[derive(Serialize)]
pub enum Key<'a> {
    RecordTag(&'a str),
    Selector(&'a Selector),
}

impl Key<'_> {
    pub fn id(&self) -> i64 {
        short_hash(&serde_json::to_string(self).expect("a key is text"))
    }
}

fn short_hash(text: &str) -> i64 {
    let hash = sha256(text.as_bytes());
    i64::from_be_bytes(std::array::from_fn(|at| hash[at]))
}

#[derive(Debug, PartialEq, FromRow)]
struct SumRow {
    source_id: i64,
    content: String,
    keys: Vec<i64>,
    currency: String,
    first_day: Date,
    last_day: Date,
    ended: Option<i32>,
    days: Vec<u8>,
}

/// By source and currency.
type Rows = BTreeMap<(i64, String), SumRow>;

impl SumRow {
    fn of(summed: &Summed, ledger: &Ledger) -> Option<Self> {
        let content = serde_json::to_string(&summed.source).expect("a source has only text for keys");
        let selectors = summed.source.selectors().map(|selector| Key::Selector(&selector).id());
        let ended = summed.days.iter().try_fold(0, |last, it| Some(it.until?.max(last)));
        Some(Self {
            source_id: short_hash(&content),
            content,
            keys: selectors.chain([Key::RecordTag(&summed.source.record_tag).id()]).collect(),
            currency: summed.currency.to_string(),
            first_day: summed.span()?.first,
            last_day: summed.span()?.last,
            ended: ended.map(|seq| days::place_of(seq, ledger) as i32),
            days: days::encode(&summed.days, ledger),
        })
    }
}

fn by_key(rows: impl IntoIterator<Item = SumRow>, part: &StatementPart) -> Rows {
    rows.into_iter()
        .filter(|row| part.holds(&row.content))
        .map(|row| ((row.source_id, row.currency.clone()), row))
        .collect()
}

/// The rows that a part of a statement should have, and those that it has.
async fn due_and_stored(tx: &mut PgConnection, ledger: &Ledger, part: &StatementPart) -> Result<(Rows, Rows)> {
    let summed = statements::read_part(tx, ledger, part).await?.summed(&ledger.matches);
    let stored = sqlx::query_as(
        "SELECT source_id, coalesce(content, '') AS content, coalesce(keys, '{}') AS keys, currency, first_day, last_day,
                ended, days
         FROM spend_sums LEFT JOIN spend_sources ON id = source_id WHERE statement = $1",
    );
    let stored: Vec<SumRow> = stored.bind(part.statement).fetch_all(tx).await?;
    Ok((by_key(summed.iter().filter_map(|it| SumRow::of(it, ledger)), part), by_key(stored, part)))
}

/// Brings the rows of a part in line with the ledger, which must be locked. Says whether any differed.
pub async fn update(tx: &mut PgConnection, ledger: &Ledger, part: &StatementPart) -> Result<bool> {
    let statement = part.statement;
    let (due, stored) = due_and_stored(tx, ledger, part).await?;
    let changed: Vec<_> = due.iter().filter(|(key, row)| stored.get(key) != Some(row)).map(|(_, row)| row).collect();
    for rows in changed.chunks(1_000) {
        upsert(tx, statement, rows).await?;
    }
    let (ids, currencies): (Vec<_>, Vec<_>) = stored.into_keys().filter(|key| !due.contains_key(key)).unzip();
    if !ids.is_empty() {
        let delete = sqlx::query(
            "DELETE FROM spend_sums
             WHERE statement = $1 AND (source_id, currency) IN (SELECT * FROM unnest($2::bigint[], $3::text[]))",
        );
        delete.bind(statement).bind(&ids).bind(currencies).execute(&mut *tx).await?;
        let unused = "DELETE FROM spend_sources WHERE id = ANY ($1) AND NOT EXISTS (SELECT FROM spend_sums WHERE source_id = id)";
        sqlx::query(unused).bind(&ids).execute(tx).await?;
    }
    Ok(!changed.is_empty() || !ids.is_empty())
}

async fn upsert(tx: &mut PgConnection, statement: Uuid, rows: &[&SumRow]) -> Result<()> {
    fn column<'a, T>(rows: &[&'a SumRow], value: impl Fn(&'a SumRow) -> T) -> Vec<T> {
        rows.iter().map(|row| value(row)).collect()
    }
    let keys = |row: &SumRow| row.keys.iter().map(i64::to_string).collect::<Vec<_>>().join(",");
    sqlx::query(
        "WITH sources AS (
             INSERT INTO spend_sources AS old (id, content, keys)
             SELECT DISTINCT id, content, string_to_array(keys, ',')::bigint[]
             FROM unnest($2::bigint[], $3::text[], $4::text[]) new (id, content, keys)
             ON CONFLICT (id) DO UPDATE SET content = excluded.content, keys = excluded.keys WHERE old <> excluded
         )
         INSERT INTO spend_sums (statement, source_id, currency, first_day, last_day, ended, days)
         SELECT $1, * FROM unnest($2::bigint[], $5::text[], $6::date[], $7::date[], $8::integer[], $9::bytea[])
         ON CONFLICT (statement, source_id, currency) DO UPDATE
         SET first_day = excluded.first_day, last_day = excluded.last_day, ended = excluded.ended, days = excluded.days",
    )
    .bind(statement)
    .bind(column(rows, |row| row.source_id))
    .bind(column(rows, |row| row.content.as_str()))
    .bind(column(rows, keys))
    .bind(column(rows, |row| row.currency.as_str()))
    .bind(column(rows, |row| row.first_day))
    .bind(column(rows, |row| row.last_day))
    .bind(column(rows, |row| row.ended))
    .bind(column(rows, |row| row.days.as_slice()))
    .execute(tx)
    .await?;
    Ok(())
}

/// Works all of it out again, in a transaction or as part of the caller's. Says whether anything differed.
pub async fn rebuild(connection: &mut PgConnection) -> Result<bool> {
    let mut tx = connection.begin().await?;
    Lock::Ledger.take(&mut tx).await?;
    let ledger = super::read_on(&mut tx, Ledger::default(), i64::MAX).await?;
    let statements: Vec<_> = ledger.statements().collect();
    let strays = sqlx::query("DELETE FROM spend_sums WHERE statement <> ALL ($1)").bind(&statements);
    let mut differed = strays.execute(&mut *tx).await?.rows_affected() > 0;
    for statement in statements {
        differed |= update(&mut tx, &ledger, &StatementPart::whole(statement)).await?;
    }
    let unused =
        sqlx::query("DELETE FROM spend_sources WHERE NOT EXISTS (SELECT FROM spend_sums WHERE source_id = id)");
    differed |= unused.execute(&mut *tx).await?.rows_affected() > 0;
    tx.commit().await?;
    Ok(differed)
}

/// The first thing in it that does not follow from the bills and matches, in words.
pub async fn find_difference(tx: &mut PgConnection) -> Result<Option<String>> {
    let ledger = super::read_on(tx, Ledger::default(), i64::MAX).await?;
    let mut rows = 0;
    for first in ledger.statements().filter_map(|id| ledger.bill(id)) {
        let (due, stored) = due_and_stored(tx, &ledger, &StatementPart::whole(first.item.id)).await?;
        if due != stored {
            return Ok(Some(format!("the sums of the bills of {} differ from their lines", first.item.name())));
        }
        rows += due.len() as i64;
    }
    let stored: i64 = sqlx::query_scalar("SELECT count(*) FROM spend_sums").fetch_one(tx).await?;
    Ok((stored != rows).then(|| "sums of spend were added without a bill".into()))
}

/// Which rows are wanted.
#[derive(Clone, Copy)]
pub struct Filter<'a> {
    /// Those with a day in it.
    pub period: Span,
    /// Those with any of these, as [`Key::id`] gives them.
    pub keys: Option<&'a [i64]>,
    pub statement: Option<Uuid>,
    /// Also those of which nothing counts any more.
    pub with_ended: bool,
}

impl Filter<'_> {
    pub fn within(period: Span) -> Self {
        Self { period, keys: None, statement: None, with_ended: false }
    }
}

/// Rows as they came from the database. Each is unpacked only when its turn comes, to save memory.
pub struct PackedRows {
    rows: std::vec::IntoIter<PgRow>,
    sources: HashMap<i64, Source>,
}

/// In one statement of SQL, so that a match that regroups them meanwhile loses and doubles nothing.
pub async fn find(store: &Store, ledger: &Ledger, filter: Filter<'_>) -> Result<PackedRows> {
    let mut sql = sqlx::QueryBuilder::new(
        "SELECT source_id, content, statement, currency, days FROM spend_sums JOIN spend_sources ON id = source_id
         WHERE last_day >= ",
    );
    sql.push_bind(filter.period.first.max(EARLIEST))
        .push(" AND first_day <= ")
        .push_bind(filter.period.last.max(EARLIEST));
    if let Some(keys) = filter.keys {
        sql.push(" AND keys && ").push_bind(keys);
    }
    if let Some(statement) = filter.statement {
        sql.push(" AND statement = ").push_bind(statement);
    }
    if !filter.with_ended {
        sql.push(" AND (ended IS NULL OR ended >= ").push_bind(ledger.moments.len() as i32).push(")");
    }
    let rows = if ledger.bills.is_empty() { Vec::new() } else { sql.build().fetch_all(store).await? };
    let mut sources = HashMap::new();
    for row in &rows {
        if let Entry::Vacant(new) = sources.entry(row.try_get("source_id")?) {
            new.insert(serde_json::from_str(row.try_get("content")?)?);
        }
    }
    Ok(PackedRows { rows: rows.into_iter(), sources })
}

/// Those that the lines with any of these keys have drawn on.
pub async fn commitments_among(store: &Store, keys: &[i64]) -> Result<Vec<String>> {
    let ids = sqlx::query_scalar(
        r#"SELECT DISTINCT content::json ->> 'commitment' FROM spend_sources
           WHERE keys && $1 AND strpos(content, '"commitment":""') = 0"#,
    );
    Ok(ids.bind(keys).fetch_all(store).await?)
}

impl PackedRows {
    pub fn sources(&self) -> Vec<&Source> {
        self.sources.values().collect()
    }

    /// The next line, with the id of its statement.
    pub fn next(&mut self, ledger: &Ledger) -> Result<Option<(Uuid, Summed)>> {
        let Some(row) = self.rows.next() else { return Ok(None) };
        let summed = Summed {
            source: self.sources[&row.try_get("source_id")?].clone(),
            currency: row.try_get("currency")?,
            days: days::decode(row.try_get("days")?, ledger)?,
        };
        Ok(Some((row.try_get("statement")?, summed)))
    }
}
