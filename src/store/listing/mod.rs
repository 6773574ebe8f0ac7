//! Lists of records: filtered, searched, sorted and cut into pages.

mod filter;
mod teams;

use std::{fmt, str::FromStr};

use base64::{Engine, engine::general_purpose::URL_SAFE_NO_PAD};
use sqlx::{QueryBuilder, types::Json};
use uuid::Uuid;

use self::filter::{matching, narrow};
pub use self::{
    filter::{Filter, Moment, Sort},
    teams::{TeamTotal, Total, team_names, team_totals},
};
use super::{Result, Store, accounts, budgets, organisation};
pub use crate::domain::listed::Listed;
use crate::domain::{
    approval_plan::{ApprovalPlan, Round},
    policy::Policy,
    record::Number,
};

/// How many records a search tries in order before it turns to the word index.
const NEAR: usize = 400;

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
    /// What [`team_names`] gives, if the filter asks for it.
    pub teams: Vec<String>,
}

pub async fn list(store: &Store, policy: &Policy, filter: &Filter, most: usize) -> Result<List> {
    let left_out = waiting_for_others(store, filter.next_signer).await?;
    // A common word fills the page from the next few records, and only a rare one needs the word index.
    // Postgres cannot tell the two apart, since it has no statistics for the start of a word.
    let is_search = !filter.search.trim().is_empty();
    let mut list = read(store, filter, &left_out, if is_search { Among::Near } else { Among::All }, most).await?;
    if is_search && list.next.is_none() {
        list = read(store, filter, &left_out, Among::Matches, most).await?;
    }
    inform_rounds(store, policy, &mut list.items).await?;
    Ok(list)
}

/// The first records of several lists, read in one statement. No filter may have a search or a cursor.
pub async fn first_of_each(store: &Store, filters: &[Filter], most: usize) -> Result<Vec<Vec<Listed>>> {
    if filters.is_empty() {
        return Ok(Vec::new());
    }
    let left_out = waiting_for_others(store, filters.iter().find_map(|filter| filter.next_signer)).await?;
    let mut sql = QueryBuilder::new("SELECT json_build_array(");
    for (position, filter) in filters.iter().enumerate() {
        sql.push(if position == 0 { "" } else { ", " });
        sql.push("ARRAY (SELECT line FROM evaluations WHERE line IS NOT NULL");
        narrow(&mut sql, filter);
        if filter.next_signer.is_some() && !left_out.is_empty() {
            sql.push(" AND number <> ALL (").push_bind(&left_out).push(")");
        }
        let (column, _, downwards) = filter.sort.column();
        let direction = if downwards != filter.is_reversed { "DESC" } else { "ASC" };
        sql.push(format!(" ORDER BY {column} {direction}, number {direction} LIMIT {most})"));
    }
    let Json(lists) = sql.push(")").build_query_scalar().fetch_one(store).await?;
    Ok(lists)
}

/// The numbers of the partly signed records that the next signer, if a filter names one, would not help.
async fn waiting_for_others(store: &Store, next_signer: Option<Uuid>) -> Result<Vec<Number>> {
    let Some(account_id) = next_signer else { return Ok(Vec::new()) };
    let lines = sqlx::query_scalar("SELECT line FROM evaluations WHERE signers <> '{}' AND line IS NOT NULL");
    let mut lines: Vec<Listed> = lines.fetch_all(store).await?.into_iter().map(|Json(line)| line).collect();
    if lines.is_empty() {
        return Ok(Vec::new());
    }
    let organisation = organisation::read(store).await?;
    let reviewers = accounts::reviewers(store).await?;
    inform_rounds(store, &organisation.policy, &mut lines).await?;
    let is_for_others =
        |round: &Round| !ApprovalPlan::of(round, &organisation, &reviewers, store.now()).allows(account_id);
    let for_others = lines.iter().filter(|line| line.round.as_deref().is_some_and(is_for_others));
    Ok(for_others.map(|line| line.number).collect())
}

/// Under a rule on budgets, who must sign depends on what other records have taken.
async fn inform_rounds(store: &Store, policy: &Policy, lines: &mut [Listed]) -> Result<()> {
    let in_review = lines.iter_mut().filter_map(|line| Some((line.number, line.round.as_mut()?)));
    let (numbers, rounds): (Vec<Number>, Vec<_>) = in_review.unzip();
    if policy.has_rule_on_budgets() && !rounds.is_empty() {
        for (round, others_take) in rounds.into_iter().zip(budgets::others_take_each(store, &numbers).await?) {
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

/// The first records after the cursor. They come as one row, which costs both sides far less than a row for each.
async fn read(store: &Store, filter: &Filter, left_out: &[Number], among: Among, most: usize) -> Result<List> {
    let (column, kind, downwards) = filter.sort.column();
    let (beyond, direction) = if downwards != filter.is_reversed { ("<", "DESC") } else { (">", "ASC") };
    let order = format!(" ORDER BY key {direction}, number {direction}");
    let teams = if filter.with_teams { teams::NAMES } else { "SELECT '' WHERE false" };
    let mut sql = QueryBuilder::new(format!(
        "SELECT json_agg(line)::text, (array_agg(number))[{most}], (array_agg(key))[{most}]::text, ARRAY ({teams})
         FROM (SELECT line, number, key FROM (SELECT line, number, {column} AS key, words FROM evaluations WHERE true"
    ));
    narrow(&mut sql, filter);
    if !left_out.is_empty() {
        sql.push(" AND number <> ALL (").push_bind(left_out).push(")");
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
    sql.push(format!("{order} LIMIT {}) page", most + 1));

    let (lines, last_number, last_key, teams): (Option<String>, Option<i64>, Option<String>, _) =
        sql.build_query_as().fetch_one(store).await?;
    // A record has no line if an upgrade found its history damaged, and reported that.
    let lines: Vec<Option<Listed>> = serde_json::from_str(lines.as_deref().unwrap_or("[]"))?;
    let last = last_number.zip(last_key).filter(|_| lines.len() > most);
    let items = lines.into_iter().take(most).flatten().collect();
    Ok(List { items, next: last.map(|(number, key)| Cursor(number, key)), teams })
}
