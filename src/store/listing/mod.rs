//! Lists of records: filtered, searched, sorted and cut into pages.

mod filter;
mod teams;

use std::{fmt, str::FromStr};

use base64::{Engine, engine::general_purpose::URL_SAFE_NO_PAD};
use sqlx::{FromRow, Postgres, QueryBuilder, Row as _, postgres::PgRow, types::Json};
use time::{Date, OffsetDateTime};
use uuid::Uuid;

use self::filter::{matching, narrow};
pub use self::{
    filter::{Filter, Moment, Sort},
    teams::{TeamTotal, Total, team_names, team_totals},
};
use super::{Result, Store, accounts, budgets, choice, organisation};
use crate::domain::{
    approval_plan::{ApprovalPlan, Round},
    budget::OthersTake,
    calendar::Zone,
    policy::{Deal, Policy},
    record::{Decision, Number, ReviewState},
    rental::{DutyKind, Phase},
};

/// How many records a search tries in order before it turns to the word index.
const NEAR: usize = 400;

/// One line of a list.
#[derive(Debug, Clone)]
pub struct Listed {
    pub id: Uuid,
    pub number: Number,
    pub version: i32,
    pub title: String,
    pub reference: String,
    pub team: String,
    pub gpus: Option<i64>,
    pub provider: String,
    pub state: ReviewState,
    pub decision: Decision,
    pub phase: Option<Phase>,
    pub self_approved: bool,
    pub window: (Option<Date>, Option<Date>),
    /// The lead, the reviewer who was asked for, or whoever has the next duty.
    pub waits_for: String,
    pub in_state_since: OffsetDateTime,
    /// The record's own, if it has one.
    pub time_zone: Option<Zone>,
    /// Of the approved rows that are not stopped.
    pub first_day: Option<Date>,
    pub next_duty: Option<(DutyKind, Date)>,
    /// With the amount of the current version. In review, it also has all that its [`ApprovalPlan`] is made from.
    pub round: Round,
    pub updated_at: OffsetDateTime,
    sort_value: String,
}

const LISTED: &str =
    "id, number, version, title, reference, team, gpus, provider, state, decision, phase, self_approved,
                      window_start, window_end, waits_for, in_state_since, time_zone, first_day, next_duty, next_due,
                      updated_at, deal -> 'amount' AS amount,
                      CASE state WHEN 'in_review' THEN deal END AS deal, requested_reviewer, authors, writers, signers";

impl FromRow<'_, PgRow> for Listed {
    fn from_row(row: &PgRow) -> sqlx::Result<Self> {
        let state = choice(row.try_get("state")?)?;
        Ok(Self {
            id: row.try_get("id")?,
            number: Number(row.try_get("number")?),
            version: row.try_get("version")?,
            title: row.try_get("title")?,
            reference: row.try_get("reference")?,
            team: row.try_get("team")?,
            gpus: row.try_get("gpus")?,
            provider: row.try_get("provider")?,
            state,
            decision: choice(row.try_get("decision")?)?,
            phase: optional_choice(row, "phase")?,
            self_approved: row.try_get("self_approved")?,
            window: (row.try_get("window_start")?, row.try_get("window_end")?),
            waits_for: row.try_get("waits_for")?,
            in_state_since: row.try_get("in_state_since")?,
            time_zone: optional_choice(row, "time_zone")?,
            first_day: row.try_get("first_day")?,
            next_duty: optional_choice(row, "next_duty")?.zip(row.try_get::<Option<Date>, _>("next_due")?),
            round: if state == ReviewState::InReview { round(row)? } else { only_amount(row)? },
            updated_at: row.try_get("updated_at")?,
            sort_value: row.try_get("sort_value")?,
        })
    }
}

fn optional_choice<T: FromStr<Err = String>>(row: &PgRow, column: &str) -> sqlx::Result<Option<T>> {
    row.try_get::<Option<&str>, _>(column)?.map(choice).transpose()
}

fn round(row: &PgRow) -> sqlx::Result<Round> {
    Ok(Round {
        deal: row.try_get::<Json<_>, _>("deal")?.0,
        others_take: OthersTake::default(),
        authors: row.try_get::<Vec<Uuid>, _>("authors")?.into_iter().collect(),
        writers: row.try_get::<Vec<String>, _>("writers")?.into_iter().collect(),
        signers: row.try_get("signers")?,
        requested_reviewer: row.try_get("requested_reviewer")?,
    })
}

fn only_amount(row: &PgRow) -> sqlx::Result<Round> {
    Ok(Round { deal: Deal { amount: row.try_get::<Json<_>, _>("amount")?.0, ..Deal::default() }, ..Round::default() })
}

/// Where a page of a list ended. Paging by key costs the same on the last page as on the first.
#[derive(Debug, Clone, PartialEq, Eq)]
pub struct Cursor(i64, String);

impl fmt::Display for Cursor {
    fn fmt(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        out.write_str(&URL_SAFE_NO_PAD.encode(format!("{} {}", self.0, self.1)))
    }
}

impl FromStr for Cursor {
    type Err = String;

    fn from_str(text: &str) -> Result<Self, String> {
        let plain =
            URL_SAFE_NO_PAD.decode(text).ok().and_then(|bytes| String::from_utf8(bytes).ok()).unwrap_or_default();
        let cursor = plain.split_once(' ').and_then(|(number, value)| Some(Self(number.parse().ok()?, value.into())));
        cursor.ok_or_else(|| "This is not a cursor that a list gave out".into())
    }
}

#[derive(Debug, Clone, Default)]
pub struct List {
    pub items: Vec<Listed>,
    pub next: Option<Cursor>,
}

impl List {
    fn rounds(&mut self) -> Vec<(Number, &mut Round)> {
        let in_review = self.items.iter_mut().filter(|item| item.state == ReviewState::InReview);
        in_review.map(|item| (item.number, &mut item.round)).collect()
    }
}

pub async fn list(store: &Store, filter: &Filter, most: usize) -> Result<List> {
    let mut list = read(store, filter, most).await?;
    if !list.rounds().is_empty() {
        inform_rounds(store, &organisation::read(store).await?.policy, list.rounds()).await?;
    }
    Ok(list)
}

/// As [`list`], with a statement less for a caller who has read the policy.
pub async fn list_under(store: &Store, policy: &Policy, filter: &Filter, most: usize) -> Result<List> {
    let mut list = read(store, filter, most).await?;
    inform_rounds(store, policy, list.rounds()).await?;
    Ok(list)
}

async fn read(store: &Store, filter: &Filter, most: usize) -> Result<List> {
    let left_out = match filter.next_signer {
        Some(account_id) => waiting_for_others(store, account_id).await?,
        None => Vec::new(),
    };
    let mut sql = QueryBuilder::new("");
    let wanted = most + 1;
    if filter.search.trim().is_empty() {
        select(&mut sql, filter, &left_out, Among::All, wanted);
    } else {
        // A common word fills the page from the next few records, and only a rare one needs the word index.
        // Postgres cannot tell the two apart, since it has no statistics for the start of a word.
        sql.push("WITH near AS (");
        select(&mut sql, filter, &left_out, Among::Near, wanted);
        sql.push(format!("), page AS (SELECT count(*) = {wanted} AS is_full FROM near)"));
        sql.push(" SELECT * FROM near WHERE (SELECT is_full FROM page) UNION ALL SELECT * FROM (");
        select(&mut sql, filter, &left_out, Among::Matches, wanted);
        sql.push(") everywhere WHERE NOT (SELECT is_full FROM page)");
    }

    let mut items: Vec<Listed> = sql.build_query_as().fetch_all(&store.pool).await?;
    let more = items.len() > most;
    items.truncate(most);
    let next = items.last().filter(|_| more).map(|last| Cursor(last.number.0, last.sort_value.clone()));
    Ok(List { items, next })
}

/// The numbers of the partly signed records that this account's signature would not help.
async fn waiting_for_others(store: &Store, account_id: Uuid) -> Result<Vec<i64>> {
    let rows = sqlx::query(
        "SELECT number, deal, authors, writers, signers, requested_reviewer FROM evaluations WHERE signers <> '{}'",
    );
    let mut rounds: Vec<(i64, Round)> =
        rows.try_map(|row: PgRow| Ok((row.try_get("number")?, round(&row)?))).fetch_all(&store.pool).await?;
    if rounds.is_empty() {
        return Ok(Vec::new());
    }
    let organisation = organisation::read(store).await?;
    let reviewers = accounts::reviewers(store).await?;
    let numbered = rounds.iter_mut().map(|(number, round)| (Number(*number), round));
    inform_rounds(store, &organisation.policy, numbered.collect()).await?;
    let now = store.now();
    let is_for_others =
        |(_, round): &(i64, Round)| !ApprovalPlan::of(round, &organisation, &reviewers, now).allows(account_id);
    Ok(rounds.into_iter().filter(is_for_others).map(|(number, _)| number).collect())
}

/// Under a rule on budgets, who must sign depends on what other records have taken.
async fn inform_rounds(store: &Store, policy: &Policy, rounds: Vec<(Number, &mut Round)>) -> Result<()> {
    if policy.has_rule_on_budgets() && !rounds.is_empty() {
        let numbers: Vec<_> = rounds.iter().map(|(number, _)| *number).collect();
        for ((_, round), others_take) in rounds.into_iter().zip(budgets::others_take_each(store, &numbers).await?) {
            round.others_take = others_take;
        }
    }
    Ok(())
}

enum Among {
    All,
    /// The next few in order, as far as they match the search.
    Near,
    /// Whatever the word index finds.
    Matches,
}

/// The first `wanted` records after the cursor.
fn select(sql: &mut QueryBuilder<Postgres>, filter: &Filter, left_out: &[i64], among: Among, wanted: usize) {
    let (column, kind, downwards) = filter.sort.column();
    let downwards = downwards != filter.is_reversed;
    let (beyond, direction) = if downwards { ("<", "DESC") } else { (">", "ASC") };
    let order = format!(" ORDER BY {column} {direction}, number {direction}");
    sql.push(format!("SELECT {LISTED}, {column}::text AS sort_value FROM (SELECT * FROM evaluations WHERE true"));
    narrow(sql, filter);
    if !left_out.is_empty() {
        sql.push(" AND number <> ALL (").push_bind(left_out.to_vec()).push(")");
    }
    if let Some(Cursor(number, value)) = &filter.after {
        sql.push(format!(" AND ({column}, number) {beyond} (")).push_bind(value).push(format!("::{kind}, "));
        sql.push_bind(number).push(")");
    }
    match among {
        Among::All => sql.push(") candidates"),
        Among::Near => matching(sql.push(format!("{order} LIMIT {NEAR}) candidates WHERE ")), &filter.search),
        // The offset hides the order from the planner, which would walk all records in it for a word that none has.
        Among::Matches => matching(sql.push(" AND "), &filter.search).push(" OFFSET 0) candidates"),
    };
    sql.push(format!("{order} LIMIT {wanted}"));
}
