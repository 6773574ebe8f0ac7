//! The part of the history that someone asks for.

use std::{collections::BTreeMap, ops::Range};

use sqlx::{Postgres, QueryBuilder};
use time::{Date, OffsetDateTime};
use uuid::Uuid;

use crate::{
    domain::{
        calendar::format_date,
        event::Action,
        record::{Decision, Number},
    },
    store::{Result, Store},
};

#[derive(Debug, Clone, Default)]
pub struct Selection {
    /// With none, all.
    pub records: BTreeMap<Number, Uuid>,
    /// The organisation's days, both included.
    pub from: Option<Date>,
    pub to: Option<Date>,
    pub decision: Option<Decision>,
}

impl Selection {
    pub fn of_record(number: Number, id: Uuid) -> Self {
        Self { records: [(number, id)].into(), ..Self::default() }
    }

    /// Of those of these records that exist.
    pub async fn of_records(store: &Store, numbers: &[Number]) -> Result<Self> {
        let found = sqlx::query_as::<_, (Number, Uuid)>("SELECT number, id FROM evaluations WHERE number = ANY ($1)");
        Ok(Self { records: found.bind(numbers).fetch_all(store).await?.into_iter().collect(), ..Self::default() })
    }

    /// What belongs to no record is left out once some are chosen.
    pub fn admits(&self, record: Option<Number>) -> bool {
        self.records.is_empty() || record.is_some_and(|number| self.records.contains_key(&number))
    }

    /// Rentals and their spend are left out where another decision than to rent is asked for.
    pub fn admits_rentals(&self) -> bool {
        self.decision.is_none_or(|decision| decision == Decision::Rent)
    }

    /// `RG-3, RG-7, from 1 Jan 2027, decision Rent`.
    pub fn describe(&self) -> String {
        let all = self.records.is_empty().then(|| "all records".into());
        let limits = [
            self.from.map(|day| format!("from {}", format_date(day))),
            self.to.map(|day| format!("to {}", format_date(day))),
            self.decision.map(|decision| format!("decision “{decision}”")),
        ];
        let records = self.records.keys().map(Number::to_string).chain(all);
        records.chain(limits.into_iter().flatten()).collect::<Vec<_>>().join(", ")
    }

    /// Narrows a query by record and by the decision that stood at the event `seq`. `id` is its column for the record.
    pub(super) fn narrow(&self, sql: &mut QueryBuilder<Postgres>, id: &str, seq: i64) {
        if !self.records.is_empty() {
            sql.push(format!(" AND {id} = ANY (")).push_bind(Vec::from_iter(self.records.values().copied())).push(")");
        }
        if let Some(decision) = self.decision {
            let [approved, declined] = [Action::Approved, Action::Declined].map(Action::name);
            // The record's own row serves unless something has happened to it since. The comparison stands inside
            // the subquery: outside, Postgres expects few matches and sorts all that is left for every batch.
            sql.push(format!(
                " AND (SELECT CASE WHEN NOT EXISTS (SELECT FROM events WHERE evaluation_id = it.id AND seq > {seq})
                                   THEN it.decision
                                   ELSE coalesce((SELECT body::json #>> '{{record,decision}}' FROM events
                                                  WHERE evaluation_id = it.id AND seq <= {seq}
                                                    AND action IN ('{approved}', '{declined}')
                                                  ORDER BY evaluation_id DESC, seq DESC LIMIT 1), 'undecided') END = "
            ));
            sql.push_bind(decision.key()).push(format!(" FROM evaluations it WHERE it.id = {id})"));
        }
    }
}

/// The condition that a column lies within this span.
pub(super) fn within(sql: &mut QueryBuilder<Postgres>, column: &str, span: &Range<OffsetDateTime>) {
    sql.push(format!("({column} >= "))
        .push_bind(span.start)
        .push(format!(" AND {column} < "))
        .push_bind(span.end)
        .push(")");
}
