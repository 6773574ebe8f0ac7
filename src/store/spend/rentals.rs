//! The rentals that ran in a period.

use std::collections::{BTreeMap, BTreeSet, HashMap};

use futures_util::TryStreamExt;
use sqlx::{
    AssertSqlSafe, FromRow, Postgres, Row,
    postgres::{PgArguments, PgRow},
    query::Query,
};
use time::{Date, OffsetDateTime};
use uuid::Uuid;

use super::Books;
use crate::{
    audit::afterwards,
    domain::{
        amount::Amount,
        money::{Currency, Money},
        record::{Number, Record, shown_title},
        rental::{Known, Run},
        spend::{Gap, Gaps, Group, Report, Span, Total},
    },
    store::{EARLIEST, Result, Store, audit::Selection},
};

/// Records to a statement.
const BATCH: i64 = 100;

/// Of a row of `runs`: it has a day in the period, by what was known then. [`about_runs`] binds its parameters.
const RAN: &str = "coalesce(stopped_on, 'infinity') >= $1 AND first_day <= $2
                   AND coalesce(known_until, 'infinity') > $3 AND known_from <= $4";

/// Planned afresh, since the best plan depends on the length of the period.
fn about_runs(sql: String, period: Span, known: Known) -> Query<'static, Postgres, PgArguments> {
    let query = sqlx::query(AssertSqlSafe(sql)).persistent(false);
    query.bind(period.first.max(EARLIEST)).bind(period.last).bind(known.from).bind(known.until)
}

/// A rental as an auditor's period lists it.
pub struct ActiveRental {
    pub number: Number,
    pub title: String,
    pub team: String,
    pub providers: String,
    /// None for a contract that is only signed.
    pub first_approved: Option<Date>,
    pub last_approved: Option<Date>,
    pub window: Option<Span>,
    /// Once every row has stopped.
    pub stopped_on: Option<Date>,
    pub amount: Amount,
    /// What was billed to it in the period.
    pub spend: Vec<Total>,
    /// For each of its currencies that has a rate: its amount, and what was billed, in the home currency.
    pub amount_at_home: BTreeMap<Currency, Money>,
    pub spend_at_home: BTreeMap<Currency, Total>,
    pub gaps: Vec<Gap>,
    /// What has happened to it since the period ended, in words.
    pub afterwards: String,
}

/// The next few after this number, as the books know them, and where to go on if there may be more.
///
/// A period that is over lists a rental as it stood then, and keeps it whatever is entered later. A rental with spend
/// in the period is listed whatever its days.
pub async fn active(
    books: &Books,
    selection: &Selection,
    report: &Report,
    after: Number,
) -> Result<(Vec<ActiveRental>, Option<Number>)> {
    let snapshot = &books.snapshot;
    let known = snapshot.known_of(selection.to);
    let is_next = "number > $6 AND (cardinality($7::bigint[]) = 0 OR number = ANY ($7))";
    // The runs have a limit of their own, or each batch would read all that are left.
    let candidates = format!(
        "SELECT number, id,
                (SELECT min(decided_at) FROM decisions WHERE evaluation_id = id AND decision = 'rent') AS approved_at
         FROM evaluations
         WHERE number = ANY (ARRAY(
             (SELECT DISTINCT number FROM runs WHERE {RAN} AND {is_next} ORDER BY number LIMIT {BATCH})
             UNION SELECT number FROM evaluations WHERE number = ANY ($5) AND phase IS NOT NULL AND {is_next}
             ORDER BY number LIMIT {BATCH}
         ))"
    );
    let billed = report.records();
    let candidates = about_runs(candidates, report.period, known).bind(Vec::from_iter(&billed)).bind(after);
    let mut found = Selection::default();
    let mut approved_at = HashMap::<Uuid, Option<OffsetDateTime>>::new();
    for row in candidates.bind(Vec::from_iter(selection.records.keys())).fetch_all(snapshot.store()).await? {
        found.records.insert(row.try_get("number")?, row.try_get("id")?);
        approved_at.insert(row.try_get("id")?, row.try_get("approved_at")?);
    }
    let Some(&last) = found.records.keys().next_back() else { return Ok((Vec::new(), None)) };

    let records: Vec<Record> = snapshot.records_after(after, &found).try_concat().await?;
    let then = snapshot.at_end_of(selection).await?;
    let earlier = if then.seq < snapshot.seq { then.same_records(&records).await? } else { HashMap::new() };
    let today = snapshot.days.date_at(snapshot.at);
    let was_active = |record: &&Record| {
        let days = |run: &Run| Span { first: run.first_day, last: run.stopped_on.unwrap_or(run.last_day.max(today)) };
        let mut runs = record.state.rental.runs_known(known).map(days);
        runs.any(|days| days.overlap(report.period).is_some()) || billed.contains(&record.number)
    };
    let owner = |group: &Group| group.record.filter(|number| found.records.contains_key(number));
    let totals = report.totals_by(owner);
    let totals_at_home = report.totals_at_home_by(|group| group.at_home.and(owner(group)).zip(Some(group.currency)));
    let home = snapshot.organisation.policy.home.as_ref();
    let gaps = books.gaps_of_records(report);
    let rental = |now: &Record| {
        let (record, afterwards) = match earlier.get(&now.number).filter(|it| it.in_force().is_some()) {
            Some(record) => (record, afterwards(record, now, &snapshot.days)),
            None if now.state.rental.runs.first().is_some_and(|run| run.known_from > known.from) => {
                (now, "Entered after the period ended".into())
            }
            None => (now, String::new()),
        };
        let content = record.approved.as_ref().unwrap_or(&record.content);
        let last_signature = record.state.approval.as_ref().and_then(|approval| approval.signatures.last());
        let (first, last) = content.window();
        let providers = record.bookings().map(|booking| booking.row.provider()).filter(|name| !name.is_empty());
        let stops: Option<Vec<_>> = record.bookings().map(|booking| booking.stopped_on).collect();
        let amount = record.approved_amount().unwrap_or_else(|| record.amount()).into_owned();
        let rates = record.kept_rates();
        let at_home = |sum: Money| Some((sum.currency, home?.convert_kept(rates.as_ref()?, &[sum])?));
        let spend_at_home = totals_at_home.iter().filter(|((number, _), _)| *number == record.number);
        ActiveRental {
            number: record.number,
            title: shown_title(&content.title).into(),
            team: content.team.trim().into(),
            providers: Vec::from_iter(providers.collect::<BTreeSet<_>>()).join(", "),
            first_approved: last_signature.and(approved_at[&record.id]).map(|at| snapshot.days.date_at(at)),
            last_approved: last_signature.map(|signature| snapshot.days.date_at(signature.stamp.at)),
            window: first.zip(last).map(|(first, last)| Span { first, last }),
            stopped_on: stops.and_then(|stops| stops.into_iter().max()),
            amount_at_home: amount.sums().into_iter().filter_map(at_home).collect(),
            amount,
            spend: totals.iter().filter(|(number, _)| *number == record.number).map(|(_, total)| *total).collect(),
            spend_at_home: spend_at_home.map(|&((_, currency), total)| (currency, total)).collect(),
            gaps: gaps(now),
            afterwards,
        }
    };
    let next = (found.records.len() as i64 == BATCH).then_some(last);
    Ok((records.iter().filter(was_active).map(rental).collect(), next))
}

/// Each provider of the rentals that ran in the period, with their first and last day. A rental among `billed` is left
/// out, unless it has had several providers.
pub(super) async fn unbilled_providers(
    store: &Store,
    known: Known,
    period: Span,
    billed: &BTreeSet<Number>,
) -> Result<Vec<(String, Span)>> {
    let providers = format!(
        "SELECT provider, min(first_day) AS first, max(coalesce(stopped_on, $2)) AS last FROM runs
         WHERE {RAN} AND (number NOT IN (SELECT unnest($5::bigint[])) OR provider <> '' AND (
             SELECT count(DISTINCT provider) > 1 FROM runs other WHERE other.number = runs.number AND provider <> ''
         ))
         GROUP BY provider"
    );
    let providers = about_runs(providers, period, known).bind(Vec::from_iter(billed));
    let pair = |row: PgRow| Ok((row.try_get("provider")?, Span::from_row(&row)?));
    Ok(providers.try_map(pair).fetch_all(store).await?)
}

/// Each rental that ran in the period at a provider that sent invoices and no export, with its provider and its first and last day there.
pub(super) async fn invoiced(
    store: &Store,
    known: Known,
    period: Span,
    gaps: &Gaps<'_>,
) -> Result<Vec<(Number, String, Span)>> {
    let providers = gaps.invoicing(period, known);
    if providers.is_empty() {
        return Ok(Vec::new());
    }
    let names = sqlx::query_scalar("SELECT DISTINCT provider FROM runs WHERE coalesce(stopped_on, 'infinity') >= $1");
    let mut names: Vec<String> = names.bind(period.first.max(EARLIEST)).fetch_all(store).await?;
    names.retain(|name| providers.contains(&gaps.names.shared_key(name)));
    let runs = format!(
        "SELECT number, provider, min(first_day) AS first, max(coalesce(stopped_on, $2)) AS last FROM runs
         WHERE {RAN} AND provider = ANY ($5) GROUP BY provider, number ORDER BY provider, number"
    );
    let run = |row: PgRow| Ok((row.try_get("number")?, row.try_get("provider")?, Span::from_row(&row)?));
    Ok(about_runs(runs, period, known).bind(names).try_map(run).fetch_all(store).await?)
}

/// A rental that some spend may belong to.
#[derive(FromRow)]
pub struct Suggestion {
    pub number: Number,
    pub title: String,
    pub provider: String,
    #[sqlx(flatten)]
    pub days: Span,
}

/// The rentals that were to run on these days. Those at this provider come first, and then the longest overlaps.
pub async fn suggestions(store: &Store, provider: &str, days: Span, most: i64) -> Result<Vec<Suggestion>> {
    let found = sqlx::query_as(
        "SELECT page.*, title FROM (
             SELECT number, min(provider) AS provider, min(first_day) AS first, max(last_day) AS last,
                    bool_or(lower(provider) = lower($3)) AS is_same,
                    max(least(last_day, $2) - greatest(first_day, $1)) AS overlap
             FROM approved_rows WHERE first_day <= $2 AND coalesce(stopped_on, last_day) >= $1
             GROUP BY number ORDER BY is_same DESC, overlap DESC, number DESC LIMIT $4
         ) page JOIN evaluations USING (number) ORDER BY is_same DESC, overlap DESC, number DESC",
    );
    Ok(found.bind(days.first).bind(days.last).bind(provider).bind(most).fetch_all(store).await?)
}
