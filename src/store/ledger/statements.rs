//! The stored rows of bills.

use std::collections::{BTreeMap, BTreeSet};

use futures_util::{Stream, StreamExt, TryStreamExt, stream};
use serde_json::{Value, json};
use sha2::{Digest, Sha256};
use sqlx::{PgConnection, Row};
use uuid::Uuid;

use crate::{
    domain::spend::{Bill, BillRow, Entered, Ledger, Selector, Source, Statement, Thing},
    store::{Result, Store},
};

/// Rows to a statement of SQL, and about how many of their bytes.
const BATCH: usize = 500;
const BATCH_BYTES: usize = 2 << 20;

/// Stores a new bill's rows, and gives the bill their number and their hash.
pub async fn insert(tx: &mut PgConnection, bill: &mut Bill, mut rows: impl Iterator<Item = String>) -> Result<()> {
    let mut digest = Sha256::new();
    bill.lines = 0;
    loop {
        let (mut batch, mut bytes) = (Vec::new(), 0);
        while batch.len() < BATCH
            && bytes < BATCH_BYTES
            && let Some(row) = rows.next()
        {
            digest = digest.chain_update(&row).chain_update("\n");
            bytes += row.len();
            batch.push(row);
        }
        if batch.is_empty() {
            bill.lines_sha256 = hex::encode(digest.finalize());
            return Ok(());
        }
        let insert = sqlx::query(
            "INSERT INTO bill_lines (bill_id, position, content)
             SELECT $1, $2 + position, content FROM unnest($3::text[]) WITH ORDINALITY AS new (content, position)",
        );
        insert.bind(bill.id).bind(bill.lines as i32).bind(&batch).execute(&mut *tx).await?;
        bill.lines += batch.len();
    }
}

/// Some of a statement's lines, with all others that differ from them only in their resources and tags.
#[derive(Debug)]
pub struct StatementPart {
    pub statement: Uuid,
    /// How their sources begin as JSON, in which those two come last.
    beginnings: Vec<String>,
}

impl StatementPart {
    pub fn whole(statement: Uuid) -> Self {
        Self { statement, beginnings: vec![String::new()] }
    }

    pub fn holds(&self, source_as_json: &str) -> bool {
        self.beginnings.iter().any(|beginning| source_as_json.starts_with(beginning))
    }
}

/// As it stands in this ledger.
pub async fn read(connection: &mut PgConnection, ledger: &Ledger, statement: Uuid) -> Result<Statement> {
    read_part(connection, ledger, &StatementPart::whole(statement)).await
}

/// It may hold other lines too, and of those perhaps not all that are alike.
pub async fn read_part(connection: &mut PgConnection, ledger: &Ledger, part: &StatementPart) -> Result<Statement> {
    let bills = ledger.bills_of(part.statement);
    let mut statement = read_bills(connection, &bills, part).await?;
    statement.close(&bills);
    Ok(statement)
}

/// As it stood when this bill had just been added.
pub async fn read_up_to(connection: &mut PgConnection, ledger: &Ledger, bill: &Entered<Bill>) -> Result<Statement> {
    let mut bills = ledger.bills_of(bill.item.statement());
    bills.retain(|it| it.seq <= bill.seq);
    read_bills(connection, &bills, &StatementPart::whole(bill.item.statement())).await
}

async fn read_bills(
    connection: &mut PgConnection,
    bills: &[&Entered<Bill>],
    part: &StatementPart,
) -> Result<Statement> {
    let escaped = |text: &String| text.replace('\\', r"\\").replace('%', r"\%").replace('_', r"\_");
    let patterns: Vec<_> = part.beginnings.iter().map(|it| format!(r#"{{"source":{}%"#, escaped(it))).collect();
    let mut statement = Statement::default();
    for bill in bills.iter().filter(|bill| bill.item.lines > 0) {
        let rows = sqlx::query(
            r#"SELECT position, content FROM bill_lines
               WHERE bill_id = $1 AND position <= $2 AND ($3 OR content NOT LIKE '{"source"%' OR content LIKE ANY ($4))
               ORDER BY position"#,
        );
        // Later bills number the charges of such a one, so none of its rows can be skipped.
        let stands_alone = bill.item.statement.is_none() || bill.item.is_invoice();
        let rows = rows.bind(bill.item.id).bind(bill.item.lines as i32).bind(stands_alone).bind(&patterns);
        let mut rows = rows.fetch(&mut *connection);
        let mut last = 0;
        while let Some(row) = rows.try_next().await? {
            let position = row.try_get::<i32, _>("position")? as usize;
            statement.skip_lines(position.saturating_sub(last + 1));
            statement.read(bill, row.try_get("content")?)?;
            last = position;
        }
        statement.skip_lines(bill.item.lines - last);
    }
    Ok(statement)
}

/// The part of each statement that holds the lines which these select.
pub async fn selected_by(
    connection: &mut PgConnection,
    ledger: &Ledger,
    selectors: &[Selector],
) -> Result<Vec<StatementPart>> {
    let pattern = |selector: &Selector| match selector {
        Selector::Resource { id } => json!({"resource": id}),
        Selector::Tag { key, value } => json!({"tags": {key: value}}),
        Selector::Commitment { id } => json!({"commitment": id}),
        Selector::Account { provider, id } => json!({"provider": provider, "account": id}),
    };
    let found = sqlx::query_as::<_, (Uuid, String)>(
        r#"SELECT DISTINCT bill_id, substr(split_part(content, ',"resource":', 1), length('{"source":') + 1)
           FROM bill_lines WHERE content LIKE '{"source"%' AND content::jsonb -> 'source' @> ANY ($1)"#,
    );
    let found = found.bind(selectors.iter().map(pattern).collect::<Vec<Value>>()).fetch_all(connection).await?;
    let mut parts = BTreeMap::<_, BTreeSet<_>>::new();
    for (id, beginning) in found {
        let Some(bill) = ledger.bill(id) else { continue };
        parts.entry(bill.item.statement()).or_default().insert(beginning);
    }
    Ok(parts.into_iter().map(|(statement, all)| StatementPart { statement, beginnings: Vec::from_iter(all) }).collect())
}

/// Some of a thing's lines in one statement, without their charges.
pub async fn some_sources(store: &Store, bills: &[Uuid], thing: &Thing, most: i64) -> Result<Vec<Source>> {
    let Thing { provider, account, description, commitment, record_tag } = thing;
    let pattern = json!({
        "provider": provider, "account": account, "description": description, "commitment": commitment,
        "record_tag": record_tag,
    });
    // Among one statement's rows, the first few are found sooner than the index could list those of all.
    let rows = sqlx::query_scalar::<_, String>(
        r#"SELECT content FROM bill_lines
           WHERE bill_id = ANY ($1) AND strpos(content, $4) > 0 AND strpos(content, $5) > 0
             AND content::jsonb -> 'source' @> $2 LIMIT $3"#,
    );
    let rows =
        rows.bind(bills).bind(pattern).bind(most).bind(json!(description).to_string()).bind(json!(account).to_string());
    let rows = rows.fetch_all(store).await?;
    let rows = rows.iter().map(|row| serde_json::from_str(row)).collect::<Result<Vec<BillRow>, _>>()?;
    Ok(rows.into_iter().filter_map(|row| row.source).collect())
}

/// A bill's rows as they are stored, a batch at a time.
pub fn stored_rows(store: &Store, bill: &Bill) -> impl Stream<Item = Result<Vec<String>>> + Send + use<> {
    /// A row of figures takes some 50 kB.
    const BATCH: usize = 100;
    let (store, id) = (store.clone(), bill.id);
    stream::iter((0..bill.lines).step_by(BATCH)).then(move |before| {
        let store = store.clone();
        let lines = sqlx::query_scalar(
            "SELECT content FROM bill_lines WHERE bill_id = $1 AND position > $2 AND position <= $2 + $3 ORDER BY position",
        );
        async move { Ok(lines.bind(id).bind(before as i32).bind(BATCH as i32).fetch_all(&store).await?) }
    })
}
