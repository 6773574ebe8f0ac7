//! The derived rows of some records, to be written or to be compared with those that are stored.

use std::{collections::BTreeMap, sync::LazyLock};

use serde_json::Value;
use sqlx::{AssertSqlSafe, Connection, FromRow, PgConnection, Postgres, postgres::PgArguments, query::Query};
use uuid::Uuid;

use super::{
    table::{Owner, Row, Source, Table},
    tables::TABLES,
};
use crate::{
    domain::record::{Number, Record},
    store::{Result, log::Logged},
};

/// Replaces a record's rows in every table that is a function of the record, in one round trip.
static REPLACE_ALL: LazyLock<String> = LazyLock::new(|| {
    let tables = TABLES.iter().filter(|table| !matches!(table.source, Source::Event(_)));
    let parts: Vec<_> = tables.zip(3..).map(|(table, rows)| table.replace(rows)).collect();
    format!("WITH {} SELECT", parts.join(",\n"))
});

#[derive(Default)]
pub struct Rows {
    records: BTreeMap<Uuid, Number>,
    /// In the order of [`TABLES`].
    by_table: [Vec<Row>; TABLES.len()],
}

#[derive(FromRow)]
struct Difference {
    is_stored: bool,
    content: Value,
}

impl Rows {
    pub fn add_record(&mut self, record: &Record) {
        self.records.insert(record.id, record.number);
        for (table, rows) in TABLES.iter().zip(&mut self.by_table) {
            match table.source {
                Source::RecordItself(row_of) => rows.push(row_of(record)),
                Source::Record(rows_of) => rows.extend(rows_of(record)),
                Source::Event(_) => {}
            }
        }
    }

    pub fn add_event(&mut self, logged: &Logged) {
        for (table, rows) in TABLES.iter().zip(&mut self.by_table) {
            if let Source::Event(rows_of) = table.source {
                rows.extend(rows_of(logged));
            }
        }
    }

    /// Writes what was worked out from the records.
    pub async fn save_records(&self, tx: &mut PgConnection) -> Result<()> {
        let mut replace = self.query(REPLACE_ALL.clone());
        for (_, rows) in self.tables().filter(|(table, _)| !matches!(table.source, Source::Event(_))) {
            replace = replace.bind(serde_json::to_string(rows)?);
        }
        replace.execute(tx).await?;
        Ok(())
    }

    /// Adds what was worked out from new events.
    pub async fn save_events(&self, tx: &mut PgConnection) -> Result<()> {
        for (table, rows) in self.tables() {
            if matches!(table.source, Source::Event(_)) && !rows.is_empty() {
                self.query(table.insert(3)).bind(serde_json::to_string(rows)?).execute(&mut *tx).await?;
            }
        }
        Ok(())
    }

    /// Rewrites the tables that differ, and gives their names. These rows must come from the records' whole history.
    pub(super) async fn mend(&self, tx: &mut PgConnection) -> Result<Vec<&'static str>> {
        let mut mended = Vec::new();
        for (table, rows) in self.tables() {
            let rows = serde_json::to_string(rows)?;
            let differs = self.query(format!("{} LIMIT 1", table.differences())).bind(&rows);
            if differs.fetch_optional(&mut *tx).await?.is_some() {
                self.replace_in(tx, table, &rows).await?;
                mended.push(table.name);
            }
        }
        Ok(mended)
    }

    /// Writes the tables in which these rows differ from the `stored` ones, which are of the same records.
    pub async fn replace(&self, stored: &Self, tx: &mut PgConnection) -> Result<()> {
        for ((table, rows), stored) in self.tables().zip(&stored.by_table) {
            if !rows.iter().map(|row| row.get()).eq(stored.iter().map(|row| row.get())) {
                self.replace_in(tx, table, &serde_json::to_string(rows)?).await?;
            }
        }
        Ok(())
    }

    async fn replace_in(&self, tx: &mut PgConnection, table: &Table, rows: &str) -> Result<()> {
        set_triggers(tx, table, "DISABLE").await?;
        self.query(format!("WITH {} SELECT", table.replace(3))).bind(rows).execute(&mut *tx).await?;
        set_triggers(tx, table, "ENABLE").await
    }

    /// Names the first row that is not like the one in its place among `others`, which are of the same records.
    pub fn first_unlike(&self, others: &Self, are_alike: fn(&Value, &Value) -> bool) -> Result<Option<String>> {
        for ((table, ours), theirs) in self.tables().zip(&others.by_table) {
            if ours.len() != theirs.len() {
                return Ok(Some(format!("the table {}", table.name)));
            }
            for (ours, theirs) in ours.iter().zip(theirs).filter(|(ours, theirs)| ours.get() != theirs.get()) {
                let (ours, theirs) = (serde_json::from_str(ours.get())?, serde_json::from_str(theirs.get())?);
                if !are_alike(&ours, &theirs) {
                    return Ok(Some(format!("the table {}, for {}", table.name, self.owner_of(table, &ours))));
                }
            }
        }
        Ok(None)
    }

    /// Names the first stored row that is wrong or missing. These rows must come from the records' whole history.
    pub async fn find_difference(&self, tx: &mut PgConnection) -> Result<Option<String>> {
        for (table, rows) in self.tables() {
            let differences = self.query(table.differences()).bind(serde_json::to_string(rows)?);
            let differences = differences.try_map(|row| Difference::from_row(&row)).fetch_all(&mut *tx).await?;
            if let Some((first, others)) = differences.split_first() {
                return Ok(Some(self.describe(table, first, others)));
            }
        }
        Ok(None)
    }

    fn owner_of(&self, table: &Table, row: &Value) -> Number {
        let owner = &row[table.owner.column()];
        let number = match table.owner {
            Owner::Number(_) => owner.as_i64().map(Number),
            Owner::Id(_) => owner.as_str().and_then(|id| self.records.get(&id.parse().ok()?).copied()),
        };
        number.unwrap_or(Number(0))
    }

    fn describe(&self, table: &Table, first: &Difference, others: &[Difference]) -> String {
        let name_of = |row: &Value| format!("{} of {}", (table.label)(row), self.owner_of(table, row));
        let name = name_of(&first.content);
        let twin = others.iter().find(|other| other.is_stored != first.is_stored && name_of(&other.content) == name);
        match twin {
            Some(twin) => {
                let differs = |column: &&&str| first.content[**column] != twin.content[**column];
                let columns: Vec<_> = table.columns.iter().filter(differs).map(|name| format!("“{name}”")).collect();
                format!("{name} no longer matches its events, in {}", columns.join(", "))
            }
            None if first.is_stored => format!("{name} is in the table {} without an event", table.name),
            None => format!("{name} is missing from the table {}", table.name),
        }
    }

    fn tables(&self) -> impl Iterator<Item = (&'static Table, &Vec<Row>)> {
        TABLES.iter().zip(&self.by_table)
    }

    /// Binds the records' numbers as `$1` and their ids as `$2`.
    fn query(&self, sql: String) -> Query<'static, Postgres, PgArguments> {
        sqlx::query(AssertSqlSafe(sql))
            .bind(self.records.values().copied().collect::<Vec<_>>())
            .bind(self.records.keys().copied().collect::<Vec<_>>())
    }
}

async fn has_strays(tx: &mut PgConnection, table: &Table) -> Result<bool> {
    let stray = sqlx::query(AssertSqlSafe(format!("SELECT {} LIMIT 1", table.strays())));
    Ok(stray.fetch_optional(tx).await?.is_some())
}

/// The name of a table that has a row of no record in the history.
pub async fn find_stray(tx: &mut PgConnection) -> Result<Option<&'static str>> {
    for table in TABLES {
        if has_strays(tx, table).await? {
            return Ok(Some(table.name));
        }
    }
    Ok(None)
}

/// Gives the names of the tables that had any.
pub(super) async fn delete_strays(connection: &mut PgConnection) -> Result<Vec<&'static str>> {
    let mut tx = connection.begin().await?;
    let mut mended = Vec::new();
    // The records' own table comes last, since the others refer to it.
    for table in TABLES.iter().rev() {
        if has_strays(&mut tx, table).await? {
            set_triggers(&mut tx, table, "DISABLE").await?;
            sqlx::query(AssertSqlSafe(format!("DELETE {}", table.strays()))).execute(&mut *tx).await?;
            set_triggers(&mut tx, table, "ENABLE").await?;
            mended.push(table.name);
        }
    }
    tx.commit().await?;
    Ok(mended)
}

/// A table that events only add to has a trigger which refuses any other change.
async fn set_triggers(tx: &mut PgConnection, table: &Table, setting: &str) -> Result<()> {
    if let Source::Event(_) = table.source {
        sqlx::query(AssertSqlSafe(format!("ALTER TABLE {} {setting} TRIGGER USER", table.name))).execute(tx).await?;
    }
    Ok(())
}
