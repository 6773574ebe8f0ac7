//! The open duties of all records, and the accounts behind their names.

use std::collections::BTreeSet;

use sqlx::{FromRow, PgExecutor, QueryBuilder, Row, postgres::PgRow};
use time::Date;
use uuid::Uuid;

use super::{After, Result, Store, accounts};
use crate::domain::{
    access::{Account, Permission},
    calendar::Zone,
    choice::choices,
    record::{Number, Record},
    rental::{Assignee, Directory, DutyId, Holder},
    text::shortened,
};

/// Who stands behind each name in a record's duties.
pub async fn directory(executor: impl PgExecutor<'_>, record: &Record) -> Result<Directory> {
    let keys: BTreeSet<_> = record.state.rental.duties.iter().map(|duty| duty.assignee.key()).collect();
    if keys.is_empty() {
        return Ok(Directory::default());
    }
    let rows = sqlx::query("SELECT * FROM unnest($1::text[]) key, holder_of(key)").bind(Vec::from_iter(keys));
    let entry = |row: PgRow| Ok((row.try_get("key")?, Holder::from_row(&row)?));
    let holders = rows.try_map(entry).fetch_all(executor).await?.into_iter().collect();
    Ok(Directory { holders, ..Directory::default() })
}

/// A typed name as a handover keeps it: bound to its account, if it has one.
pub async fn assignee(store: &Store, typed: &str) -> Result<Assignee> {
    let named = Assignee::named(typed);
    let account = sqlx::query_as("SELECT id, name FROM holder_of($1) JOIN accounts ON id = holder_id");
    let account = account.bind(named.key()).fetch_optional(store).await?;
    Ok(account.map_or(named, |(id, name)| Assignee { name, account: Some(id) }))
}

impl FromRow<'_, PgRow> for Holder {
    fn from_row(row: &PgRow) -> sqlx::Result<Self> {
        Ok(match row.try_get("holder_id")? {
            Some(id) => Self::Account(id),
            None if row.try_get("holder_deactivated")? => Self::Deactivated,
            None => Self::Nobody,
        })
    }
}

choices! {
    Scope {
        Own = "own", "Yours";
        Followed = "followed", "Yours and your rentals’";
        Stranded = "stranded", "Need someone else";
        All = "all", "Everyone’s";
    }
}

impl Scope {
    pub fn permission(self) -> Permission {
        match self {
            Self::Own => Permission::ConfirmOwnDuty,
            Self::Followed | Self::Stranded => Permission::Write,
            Self::All => Permission::Read,
        }
    }

    /// Each source is the keys to look up and the indexed condition that takes one. `me` is the viewer's account.
    fn sources(self) -> &'static [(&'static str, &'static str)] {
        const BY_NAME: &str = "assignee_key = key";
        const OWN: &str = "SELECT key FROM me, unnest(ARRAY[id::text, email_key, name_key]) key, holder_of(key)
                           WHERE holder_id = id";
        // Every lead follows a rental whose own lead no longer can.
        const LED: &str = "SELECT id AS key FROM me
                           UNION SELECT a.id FROM me, accounts a WHERE NOT (a.active AND a.roles && me.writers)";
        const GONE: &str = "SELECT key FROM accounts, unnest(ARRAY[id::text, email_key]) key WHERE NOT active
                            UNION SELECT name_key FROM accounts GROUP BY name_key HAVING NOT bool_or(active)";
        match self {
            Self::Own => &[(OWN, BY_NAME)],
            Self::Followed => &[(OWN, BY_NAME), (LED, "lead_id = key")],
            Self::Stranded => &[(GONE, BY_NAME)],
            Self::All => &[("SELECT", "true")],
        }
    }
}

#[derive(Debug, Clone, FromRow)]
pub struct OpenDuty {
    pub number: Number,
    pub evaluation_id: Uuid,
    pub title: String,
    #[sqlx(rename = "duty")]
    pub id: DutyId,
    pub row_number: i32,
    pub due: Date,
    pub time_zone: Option<Zone>,
    pub assignee: String,
    #[sqlx(flatten)]
    pub holder: Holder,
    pub missed: Option<Date>,
}

impl OpenDuty {
    pub fn cursor(&self) -> After<DutyId> {
        After(self.due, self.number, self.id.clone())
    }

    /// `RG-12 Support model, row 2`.
    pub fn place(&self) -> String {
        let row = if self.row_number > 1 { format!(", row {}", self.row_number) } else { String::new() };
        format!("{} {}{row}", self.number, shortened(&self.title, 100))
    }
}

#[derive(Debug, Clone)]
pub struct Filter {
    pub scope: Scope,
    /// Leaves out the duties that are still far off on this day.
    pub near: Option<Date>,
    pub after: Option<After<DutyId>>,
    pub most: usize,
}

/// The earliest due first. It is one statement, which follows an index for each key.
pub async fn open(store: &Store, account: &Account, filter: &Filter) -> Result<Vec<OpenDuty>> {
    let first = format!(" ORDER BY due, number, duty LIMIT {}", filter.most);
    let mut sql = QueryBuilder::new("WITH me AS (SELECT *, ");
    sql.push_bind(accounts::roles_with(Permission::Write)).push("::text[] AS writers FROM accounts WHERE id = ");
    sql.push_bind(account.id).push("), page AS (");
    for (position, (keys, condition)) in filter.scope.sources().iter().enumerate() {
        sql.push(if position == 0 { "SELECT DISTINCT" } else { " UNION SELECT" });
        sql.push(format!(" d.* FROM ({keys}) keys, LATERAL (SELECT * FROM duties WHERE {condition}"));
        if let Some(today) = filter.near {
            // A day that the planner can see makes it plan a large database's Home anew for each request.
            sql.push(" AND shown_from <= (SELECT ").push_bind(today).push("::date)");
        }
        if let Some(After(due, number, duty)) = &filter.after {
            sql.push(" AND (due, number, duty) > (").push_bind(due).push(", ").push_bind(number);
            sql.push(", ").push_bind(duty.to_string()).push(")");
        }
        sql.push(format!("{first}) d"));
    }
    sql.push(format!(
        "{first}) SELECT page.*, holder.*, e.id AS evaluation_id, e.title
         FROM page JOIN evaluations e USING (number), holder_of(assignee_key) holder {first}"
    ));
    Ok(sql.build_query_as().fetch_all(store).await?)
}
