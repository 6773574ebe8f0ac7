//! The exceptions of a period, as known at a snapshot.

use std::collections::BTreeMap;

use futures_util::{Stream, StreamExt};
use sqlx::{Postgres, QueryBuilder, Row, postgres::PgRow, types::Json};
use time::Date;

use super::{Selection, Snapshot, batch::batches, selection::within};
use crate::{
    audit::exceptions::{self, Departure, Exception, Kind, Rewording},
    domain::{calendar::format_days, rental::EarlierHolder},
    store::{EARLIEST, Result, log::Logged},
};

/// A row's key is its event's or its record's number times this, plus its position there.
const POSITIONS: i64 = 1_000_000;

/// The exceptions of one kind: how many there are, and the first few.
#[derive(Debug, Default)]
pub struct KindCount {
    pub count: usize,
    pub first: Vec<Exception>,
}

impl KindCount {
    pub fn add(&mut self, exception: Exception, shown: usize) {
        self.count += 1;
        if self.first.len() < shown {
            self.first.push(exception);
        }
    }
}

#[derive(Clone, Copy)]
enum Table {
    Events,
    Duties,
}

impl Snapshot {
    /// Changes of role and of policy. They are few, and so are read from the log itself.
    pub async fn general_exceptions(&self, selection: &Selection) -> Result<Vec<Exception>> {
        let mut sql = QueryBuilder::new(
            "SELECT seq, at, action, evaluation_id, body FROM events v WHERE evaluation_id IS NULL AND action = ANY (",
        );
        sql.push_bind(exceptions::general_actions().map(|action| action.name()).collect::<Vec<_>>());
        sql.push(") AND seq <= ").push_bind(self.seq).push(" AND ");
        within(&mut sql, "at", &self.days.instants(selection.from, selection.to));
        selection.narrow(&mut sql, "v.evaluation_id", self.last_event_of(selection).await?);
        let events: Vec<Logged> = sql.push(" ORDER BY seq").build_query_as().fetch_all(&self.store).await?;

        let in_event = |&Logged { seq, at, ref event }: &Logged| {
            let on = self.days.date_at(at);
            let exception =
                move |Departure { kind, who, what }| Exception { kind, on, record: None, who, what, event: Some(seq) };
            exceptions::in_event(event).into_iter().map(exception)
        };
        Ok(events.iter().flat_map(in_event).collect())
    }

    /// Those of records' events in the order of the log, and then those of duties by record.
    pub async fn record_exceptions(
        &self,
        selection: &Selection,
    ) -> Result<impl Stream<Item = Result<Vec<Exception>>> + Send + use<>> {
        let last_event = self.last_event_of(selection).await?;
        let of_table = |table: Table| {
            let snapshot = self.clone();
            let reader = self.clone();
            let selection = selection.clone();
            let to = selection.to;
            let rows = batches(self.store.clone(), 0, move |after| {
                let mut sql = QueryBuilder::new(format!("SELECT x.*, {} FROM (", snapshot.title(table)));
                snapshot.select(&mut sql, table, &selection, last_event, after);
                sql.push(") x ORDER BY owner, position");
                sql
            });
            rows.map(move |rows| rows?.iter().map(|row| Ok(reader.read(table, row, to)?)).collect::<Result<Vec<_>>>())
        };
        Ok(of_table(Table::Events).chain(of_table(Table::Duties)))
    }

    pub async fn tally_exceptions(&self, selection: &Selection, shown: usize) -> Result<BTreeMap<Kind, KindCount>> {
        let mut tallies = BTreeMap::<Kind, KindCount>::new();
        for exception in self.general_exceptions(selection).await? {
            tallies.entry(exception.kind).or_default().add(exception, shown);
        }
        let last_event = self.last_event_of(selection).await?;
        for table in [Table::Events, Table::Duties] {
            let mut sql = QueryBuilder::new("WITH found AS MATERIALIZED (");
            self.select(&mut sql, table, selection, last_event, 0);
            sql.push(format!(
                ") SELECT x.*, total, {} FROM (SELECT kind, count(*) AS total FROM found GROUP BY kind) kinds,
                   LATERAL (SELECT * FROM found WHERE found.kind = kinds.kind ORDER BY key LIMIT {shown}) x ORDER BY key",
                self.title(table)
            ));
            // Planned afresh, since the best plan depends on the length of the period.
            for row in sql.build().persistent(false).fetch_all(&self.store).await? {
                let exception = self.read(table, &row, selection.to)?;
                let tally = tallies.entry(exception.kind).or_default();
                tally.count = row.try_get::<i64, _>("total")?.unsigned_abs() as usize;
                tally.first.push(exception);
            }
        }
        Ok(tallies)
    }

    /// The rows of the period whose key is above `after`.
    fn select(
        &self,
        sql: &mut QueryBuilder<Postgres>,
        table: Table,
        selection: &Selection,
        last_event: i64,
        after: i64,
    ) {
        let owner = match table {
            Table::Events => "seq",
            Table::Duties => "number",
        };
        sql.push(format!("SELECT {owner} * {POSITIONS} + position AS key, {owner} AS owner, "));
        match table {
            Table::Events => {
                sql.push("t.* FROM event_exceptions t WHERE seq <= ").push_bind(self.seq).push(" AND ");
                within(sql, "at", &self.days.instants(selection.from, selection.to));
                // What was signed before the history began could not have gone through the gate.
                sql.push(" AND coalesce(signed_on >= (SELECT (at AT TIME ZONE 'UTC')::date FROM events WHERE seq = 1), true)");
            }
            Table::Duties => self.select_duties(sql, selection),
        }
        sql.push(format!(" AND ({owner}, position) > ({}, {})", after / POSITIONS, after % POSITIONS));
        selection.narrow(sql, "(SELECT id FROM evaluations r WHERE r.number = t.number)", last_event);
    }

    /// A duty counts in each period with a day on which it was overdue. What it is called there goes by what had been
    /// entered when the period ended, so nothing later can change a closed period's list.
    fn select_duties(&self, sql: &mut QueryBuilder<Postgres>, selection: &Selection) {
        let from = selection.from.unwrap_or(EARLIEST);
        let to = selection.to.unwrap_or(Date::MAX);
        // The log's time can be ahead of this instance's clock.
        let now = format!("(SELECT at FROM events WHERE seq = {})", self.seq);
        sql.push(
            "position, number, dated, who, what, ending, earlier_holders, corrections, has_ended, is_open,
             CASE WHEN is_open THEN open_kind ELSE ended_kind END AS kind
             FROM duty_exceptions t, (SELECT ",
        );
        sql.push_bind(from).push("::date AS first, ").push_bind(to).push("::date AS last, ");
        sql.push_bind(self.days.instants(None, selection.to).end).push("::timestamptz AS closed_at, ");
        sql.push_bind(self.days.date_at(self.at)).push("::date AS today, (SELECT greatest(").push_bind(self.at);
        sql.push(format!(
            ", {now})) AS now) asked,
             LATERAL (SELECT coalesce(ended_at <= now, false) AS has_ended) known,
             LATERAL (SELECT NOT has_ended OR ended_on > last AS is_open) period
             WHERE daterange(first_day, ended_on, '[]') && daterange(first, last, '[]')
               AND coalesce(since <= now, true)
               AND (has_ended OR coalesce(starts_at <= now, first_day <= today) AND first <= today)
               AND (is_open OR ended_kind IS NOT NULL AND last_day >= first
                               AND coalesce(cleared_at > now OR cleared_at >= closed_at, true))"
        ));
    }

    /// The column with the title that the record of the row `x` had at this snapshot.
    fn title(&self, table: Table) -> String {
        match table {
            Table::Events => "title AS title_then".into(),
            Table::Duties => format!(
                "(SELECT CASE WHEN NOT EXISTS (SELECT FROM events WHERE evaluation_id = e.id AND seq > {seq}) THEN e.title
                              ELSE (SELECT body::json #>> '{{record,title}}' FROM events
                                    WHERE evaluation_id = e.id AND seq <= {seq} ORDER BY seq DESC LIMIT 1) END
                  FROM evaluations e WHERE e.number = x.number) AS title_then",
                seq = self.seq
            ),
        }
    }

    fn read(&self, table: Table, row: &PgRow, to: Option<Date>) -> sqlx::Result<Exception> {
        let title: Option<String> = row.try_get("title_then")?;
        let (on, who, what, event) = match table {
            Table::Events => {
                (self.days.date_at(row.try_get("at")?), row.try_get("who")?, row.try_get("what")?, row.try_get("seq")?)
            }
            Table::Duties => {
                let (who, what) = self.describe_duty(row, to)?;
                (row.try_get("dated")?, who, what, None)
            }
        };
        Ok(Exception {
            kind: row.try_get("kind")?,
            on,
            record: Some((row.try_get("number")?, title.unwrap_or_default())),
            who,
            what,
            event,
        })
    }

    /// Who had the duty when the period ended, and what was true of it then, followed by what came afterwards.
    fn describe_duty(&self, row: &PgRow, to: Option<Date>) -> sqlx::Result<(String, String)> {
        let known = self.known_of(to);
        let Json(holders): Json<Vec<EarlierHolder>> = row.try_get("earlier_holders")?;
        let last_holder: &str = row.try_get("who")?;
        let holder_at = |at| holders.iter().find(|it| it.until > at).map_or(last_holder, |it| &it.name);
        let Json(corrections): Json<Vec<Rewording>> = row.try_get("corrections")?;
        let ending: Option<&str> = row.try_get("ending")?;
        let ending_at = |at| corrections.iter().rfind(|it| it.at <= at).map(|it| it.words.as_str()).or(ending);

        let ending_then = if row.try_get("is_open")? { None } else { ending_at(known.from) };
        let ending_now = if row.try_get("has_ended")? { ending_at(known.until) } else { None };
        let then = match ending_then {
            Some(ending) => ending.into(),
            None => self.overdue_since(row.try_get("dated")?, to),
        };
        let (holder, later_holder) = (holder_at(known.from), holder_at(known.until));
        let mut afterwards = Vec::new();
        if later_holder != holder {
            afterwards.push(format!("Handed over to {later_holder}"));
        }
        afterwards.extend(ending_now.filter(|_| ending_now != ending_then).map(String::from));

        let mut what = format!("{}. {then}", row.try_get::<&str, _>("what")?);
        if !afterwards.is_empty() {
            what += &format!(". Afterwards: {}", afterwards.join(". "));
        }
        Ok((holder.into(), what))
    }

    fn overdue_since(&self, due: Date, to: Option<Date>) -> String {
        let today = self.days.date_at(self.at);
        let last_day = to.map_or(today, |to| to.min(today));
        // Where the record's own zone is ahead of the organisation's, its first day overdue has already begun.
        let days = (last_day - due).whole_days().max(1);
        format!("{} overdue{}", format_days(days), if last_day < today { " at the end of the period" } else { "" })
    }
}
