//! What describes a derived table, and the SQL that follows from the description.

use serde::Serialize;
use serde_json::{Value, value::RawValue};

use crate::{domain::record::Record, store::log::Logged};

/// What a row keeps of a name or a description.
pub const TEXT_LENGTH: usize = 200;

/// A row as JSON, with a member for each column.
pub type Row = Box<RawValue>;

pub struct Table {
    pub name: &'static str,
    pub columns: &'static [&'static str],
    pub owner: Owner,
    pub source: Source,
    /// How a message calls one of a record's rows: `the duty r1-1.stop`.
    pub label: fn(&Value) -> String,
}

/// The column that says which record a row belongs to.
#[derive(Clone, Copy)]
pub enum Owner {
    Number(&'static str),
    Id(&'static str),
}

#[derive(Clone, Copy)]
pub enum Source {
    /// The record's own row. Other tables refer to it, so it is updated in place.
    RecordItself(fn(&Record) -> Row),
    /// The rows are replaced whenever the record changes.
    Record(fn(&Record) -> Vec<Row>),
    /// Each event of a record adds its rows, and they stay.
    Event(fn(&Logged) -> Vec<Row>),
}

/// Declares a row's type. Its fields are the table's columns, so a misspelt one is an error in Postgres.
macro_rules! row {
    ($(#[$doc:meta])* struct $name:ident $(<$life:lifetime>)? { $($(#[$about:meta])* $column:ident: $type:ty,)+ }) => {
        $(#[$doc])*
        #[derive(serde::Serialize)]
        struct $name $(<$life>)? {
            $($(#[$about])* $column: $type,)+
        }

        impl $(<$life>)? $name $(<$life>)? {
            const COLUMNS: &'static [&'static str] = &[$(stringify!($column)),+];
        }
    };
}
pub(super) use row;

pub fn to_row(row: impl Serialize) -> Row {
    serde_json::value::to_raw_value(&row).expect("a row has only text for keys")
}

impl Owner {
    pub fn column(self) -> &'static str {
        let (Self::Number(column) | Self::Id(column)) = self;
        column
    }
}

// In each statement `$1` is the numbers of the records and `$2` their ids. `rows` is the parameter with their rows.
impl Table {
    /// The subquery hides how many there are. Otherwise Postgres plans every save anew, which takes longer than the save.
    fn of_the_records(&self) -> String {
        match self.owner {
            Owner::Number(column) => format!("{column} = ANY ((SELECT $1)::bigint[])"),
            Owner::Id(column) => format!("{column} = ANY ((SELECT $2)::uuid[])"),
        }
    }

    fn given(&self, rows: usize) -> String {
        format!("json_populate_recordset(NULL::{}, ${rows}::json)", self.name)
    }

    pub fn insert(&self, rows: usize) -> String {
        let columns = self.columns.join(", ");
        format!("INSERT INTO {} ({columns}) SELECT {columns} FROM {}", self.name, self.given(rows))
    }

    /// The parts of a `WITH` that put the given rows in place of those that the records have.
    pub fn replace(&self, rows: usize) -> String {
        let (name, insert) = (self.name, self.insert(rows));
        if let Source::RecordItself(_) = self.source {
            // Naming a key, even to keep its value, would lock out every row that refers to the record. A writer of
            // many records and the background work could then each wait for the other.
            let changing = self.columns.iter().filter(|column| !["id", "number"].contains(column));
            let values: Vec<_> = changing.map(|column| format!("{column} = excluded.{column}")).collect();
            let key = self.owner.column();
            return format!("new_{name} AS ({insert} ON CONFLICT ({key}) DO UPDATE SET {})", values.join(", "));
        }
        // Counting the old rows makes Postgres finish deleting them before it inserts rows with the same keys.
        format!(
            "old_{name} AS (DELETE FROM {name} WHERE {} RETURNING true),
             new_{name} AS ({insert} WHERE (SELECT count(*) FROM old_{name}) >= 0)",
            self.of_the_records()
        )
    }

    /// The rows that are stored and not given in `$3`, or the other way round.
    pub fn differences(&self) -> String {
        format!(
            "SELECT is_stored, content FROM (
                 SELECT sum(side) > 0 AS is_stored, content FROM (
                     SELECT 1 AS side, to_jsonb(stored) AS content FROM {} stored WHERE {}
                     UNION ALL
                     SELECT -1, to_jsonb(given) FROM {} given
                 ) sides GROUP BY content HAVING sum(side) <> 0
             ) differences ORDER BY content -> '{}', is_stored DESC",
            self.name,
            self.of_the_records(),
            self.given(3),
            self.owner.column()
        )
    }

    /// `FROM` and `WHERE` for the rows that belong to no record in the history.
    pub fn strays(&self) -> String {
        let condition = match self.owner {
            Owner::Number(column) => format!("e.number = stray.{column}"),
            Owner::Id(column) => format!("e.id = stray.{column}"),
        };
        format!(
            "FROM {} stray WHERE NOT EXISTS (
                 SELECT FROM evaluations e WHERE {condition} AND EXISTS (SELECT FROM events WHERE evaluation_id = e.id)
             )",
            self.name
        )
    }
}
