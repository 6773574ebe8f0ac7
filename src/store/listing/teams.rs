//! The teams that records name, and what each has had approved or is asking for.

use rust_decimal::Decimal;
use sqlx::{FromRow, QueryBuilder};

use super::{Filter, matching, narrow};
use crate::{
    domain::{
        home_currency::HomeTotal,
        money::{Currency, Money},
    },
    store::{Result, Store, conversion::Conversion},
};

/// It steps through the index from team to team, so the number of records does not matter.
pub(super) const NAMES: &str = "
    WITH RECURSIVE teams AS (
        (SELECT team_key, team FROM evaluations WHERE team_key <> '' ORDER BY team_key LIMIT 1)
        UNION ALL
        SELECT next.team_key, next.team FROM teams, LATERAL (
            SELECT team_key, team FROM evaluations WHERE team_key <> '' AND team_key > teams.team_key
            ORDER BY team_key LIMIT 1
        ) next
    )
    SELECT team FROM teams LIMIT 200";

/// The first 200 in alphabetical order, each in one of its spellings.
pub async fn team_names(store: &Store) -> Result<Vec<String>> {
    Ok(sqlx::query_scalar(NAMES).fetch_all(store).await?)
}

#[derive(Debug, Clone, Default)]
pub struct TeamTotal {
    /// Empty for the records that name no team.
    pub name: String,
    /// The approvals in force, without cancelled rentals.
    pub approved: Total,
    /// Records that are still on their way to a first decision.
    pub undecided: Total,
}

#[derive(Debug, Clone, Default)]
pub struct Total {
    pub records: i64,
    /// How many of those have a row without a price.
    pub unpriced: i64,
    /// In the order of the currency codes.
    pub sums: Vec<Money>,
    /// The same in the home currency, if there is one.
    pub at_home: Option<HomeTotal>,
}

#[derive(FromRow)]
struct SumOfTeam {
    team_key: String,
    team: String,
    is_approved: bool,
    currency: Option<Currency>,
    sum: Option<Decimal>,
    converted_currency: Option<Currency>,
    converted_sum: Option<Decimal>,
    records: i64,
    unpriced: i64,
}

/// Of the records that the filter finds, with those of no team last.
pub async fn team_totals(store: &Store, conversion: Conversion<'_>, filter: &Filter) -> Result<Vec<TeamTotal>> {
    // A record has a line for each of its currencies, and is counted with the first.
    let mut sql = QueryBuilder::new(format!(
        "SELECT team_key, min(team) AS team, is_approved, currency, sum(part) AS sum,
                {} AS converted_currency, sum({}) AS converted_sum,
                count(*) FILTER (WHERE coalesce(position, 1) = 1) AS records,
                count(*) FILTER (WHERE position IS NULL OR position = 1 AND amount -> 'unpriced_rows' <> '[]') AS unpriced
         FROM (SELECT number, team_key, team, decision = 'rent' AS is_approved,
                      coalesce(approved_amount, deal -> 'amount') AS amount
               FROM evaluations WHERE state NOT IN ('declined', 'withdrawn') AND phase IS DISTINCT FROM 'cancelled'",
        conversion.currency(),
        conversion.amount("part"),
    ));
    narrow(&mut sql, filter);
    if !filter.search.trim().is_empty() {
        matching(sql.push(" AND "), &filter.search);
    }
    sql.push(format!(
        ") found LEFT JOIN LATERAL (
             SELECT money ->> 'currency' AS currency, (money ->> 'amount')::numeric AS part, position
             FROM jsonb_array_elements(amount -> 'sums') WITH ORDINALITY AS sums (money, position)
         ) sums ON true {}
         GROUP BY team_key, is_approved, currency, converted_currency ORDER BY team_key = '', team_key, currency",
        conversion.joins()
    ));
    let lines: Vec<SumOfTeam> = sql.build_query_as().fetch_all(store).await?;
    Ok(lines.chunk_by(|a, b| a.team_key == b.team_key).map(|lines| team_total(lines, conversion)).collect())
}

fn team_total(lines: &[SumOfTeam], conversion: Conversion<'_>) -> TeamTotal {
    let money = |(amount, currency)| Money { amount, currency };
    let mut team = TeamTotal::default();
    for line in lines {
        if !line.team_key.is_empty() {
            team.name.clone_from(&line.team);
        }
        let total = if line.is_approved { &mut team.approved } else { &mut team.undecided };
        total.records += line.records;
        total.unpriced += line.unpriced;
        let Some(sum) = line.sum.zip(line.currency).map(money) else { continue };
        match total.sums.last_mut() {
            // A currency has two lines if only some of its approvals have a rate.
            Some(last) if last.currency == sum.currency => last.amount = last.amount.saturating_add(sum.amount),
            _ => total.sums.push(sum),
        }
        if let Some((home, sum)) = conversion.home.zip(line.converted_sum.zip(line.converted_currency).map(money)) {
            total.at_home.get_or_insert_with(|| HomeTotal::zero(home.currency)).add(sum);
        }
    }
    team
}
