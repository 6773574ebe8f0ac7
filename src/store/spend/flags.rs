//! The flags of running rentals, kept up to date in the background so that Home and the portfolio read no bills.

use std::collections::BTreeSet;

use sqlx::{AssertSqlSafe, FromRow, Row};
use time::{Date, OffsetDateTime};
use uuid::Uuid;

use super::{Books, permits};
use crate::{
    domain::{
        access::Permission,
        event::Action,
        record::{Number, Record},
        spend::{Attribution, Flag, FlagKind, Span, Summed},
    },
    store::{
        Result, Store, accounts,
        audit::Snapshot,
        ledger::sums::Filter,
        notify::outbox::{self, Message},
        records::COLUMNS,
    },
};

/// Events to a step.
const BATCH: i64 = 2_000;

#[derive(Debug, Clone, FromRow)]
pub struct Raised {
    pub number: Number,
    pub title: String,
    pub kind: FlagKind,
    pub summary: String,
    approved_version: i32,
}

const RAISED: &str = "SELECT number, title, kind, summary, f.approved_version
                      FROM spend_flags f JOIN evaluations e USING (number)
                      WHERE raised_from <= $1 AND phase = 'active' AND f.approved_version = e.approved_version";

/// Of one lead's rentals and those whose lead has left. With no lead, of all rentals that are off their plan.
pub async fn raised(store: &Store, lead: Option<Uuid>, most: i64) -> Result<Vec<Raised>> {
    let flags = sqlx::query_as(AssertSqlSafe(format!(
        "{RAISED} AND ($2::uuid IS NOT NULL OR kind = ANY ($4))
                  AND ($2 IS NULL OR lead_id = $2
                       OR NOT EXISTS (SELECT FROM accounts WHERE id = lead_id AND active AND roles && $5))
         ORDER BY number DESC, kind LIMIT $3"
    )));
    let off_plan: Vec<_> = FlagKind::ALL.iter().filter(|kind| kind.is_off_plan()).map(|kind| kind.key()).collect();
    let flags = flags.bind(store.now()).bind(lead).bind(most).bind(off_plan);
    Ok(flags.bind(accounts::roles_with(Permission::Write)).fetch_all(store).await?)
}

pub async fn of_record(store: &Store, record: &Record) -> Result<Vec<Raised>> {
    if !record.runs_under_an_approval() {
        return Ok(Vec::new());
    }
    let flags = sqlx::query_as(AssertSqlSafe(format!("{RAISED} AND number = $2 ORDER BY kind")));
    Ok(flags.bind(store.now()).bind(record.number).fetch_all(store).await?)
}

pub async fn next_to_mail(store: &Store) -> Result<Option<Raised>> {
    let flag = sqlx::query_as(AssertSqlSafe(format!("{RAISED} AND NOT is_mailed LIMIT 1")));
    Ok(flag.bind(store.now()).fetch_optional(store).await?)
}

/// Queues a flag's messages, unless another instance was quicker.
pub async fn mail(store: &Store, flag: &Raised, messages: &[Message]) -> Result<()> {
    let marked = sqlx::query(
        "UPDATE spend_flags SET is_mailed = true
         WHERE number = $1 AND kind = $2 AND approved_version = $3 AND NOT is_mailed",
    );
    outbox::queue_once(store, marked.bind(flag.number).bind(flag.kind.key()).bind(flag.approved_version), messages)
        .await
}

/// Works out the flags of the rentals that the next few events touch, and says whether more events were waiting.
///
/// Those that are written meanwhile do not count, so steady writing is followed in batches and not event by event.
pub async fn refresh(store: &Store) -> Result<bool> {
    let cursor = sqlx::query("SELECT spend_watch.seq AS done, log_head.seq AS head FROM spend_watch, log_head");
    let cursor = cursor.fetch_one(store).await?;
    let (done, head): (i64, i64) = (cursor.try_get("done")?, cursor.try_get("head")?);
    let until = head.min(done + BATCH);
    if until <= done {
        return Ok(false);
    }
    let snapshot = Snapshot::now(store).await?;
    let mut books = Books::at(&snapshot).await?;
    let mut found = Vec::new();
    let touched = Vec::from_iter(touched(store, &mut books, done, until).await?);
    permits::refresh(store, &touched).await?;
    for numbers in touched.chunks(super::histories::BATCH) {
        let records = sqlx::query_as(AssertSqlSafe(format!(
            "SELECT {COLUMNS} FROM evaluations e WHERE number = ANY ($1) AND phase = 'active'"
        )));
        let records: Vec<Record> = records.bind(numbers).fetch_all(store).await?;
        let billed = books.billed(&records.iter().map(|record| record.number).collect()).await?;
        let gaps = books.gaps();
        for record in &records {
            let zone = record.zone(&snapshot.organisation);
            let flags = books.spend_of(record, &billed[&record.number], &gaps).flags.into_iter();
            let version = record.state.approval.as_ref().map_or(0, |approval| approval.version);
            found.push((record.number, version, flags.map(|flag| (zone.start_of(flag.from), flag)).collect()));
        }
    }
    save(store, done, until, found).await?;
    Ok(until < head)
}

/// The records whose flags the events after `done` may have changed.
async fn touched(store: &Store, books: &mut Books, done: i64, until: i64) -> Result<BTreeSet<Number>> {
    let is_new = |seq: i64| done < seq && seq <= until;
    let has_changed =
        books.ledger.moments.iter().copied().chain(books.equivalents.moments()).any(|(seq, _)| is_new(seq));
    // Without bills, only typed actuals raise a flag.
    let numbers = sqlx::query_scalar(
        "SELECT number FROM events JOIN evaluations ON id = evaluation_id
         WHERE seq > $1 AND seq <= $2 AND phase = 'active' AND ($3 OR action = $4 OR EXISTS (
             SELECT FROM spend_flags WHERE spend_flags.number = evaluations.number
         ))
         UNION SELECT number FROM spend_flags WHERE $5 AND raised_from IS NOT NULL",
    );
    let numbers =
        numbers.bind(done).bind(until).bind(!books.ledger.bills.is_empty()).bind(Action::ActualsRecorded.name());
    let mut numbers = BTreeSet::from_iter(numbers.bind(has_changed).fetch_all(store).await?);
    if has_changed {
        let first: Option<Date> =
            sqlx::query_scalar("SELECT min(first_day) - 1 FROM approved_rows WHERE stopped_on IS NULL")
                .fetch_one(store)
                .await?;
        let running = Span { first: first.unwrap_or(Date::MAX), ..Span::ALL };
        let take = |_, line: Summed, attribution: &Attribution| {
            numbers.extend(attribution.records_for([&line.source].into_iter()));
        };
        books.read(Filter::within(running), take).await?;
    }
    Ok(numbers)
}

/// A record, its approved version, and each of its flags with the instant from which it shows.
type FlagsOfRecord = (Number, i32, Vec<(OffsetDateTime, Flag)>);

/// Moves the cursor and stores the flags, or does neither if another instance was quicker.
async fn save(store: &Store, done: i64, until: i64, found: Vec<FlagsOfRecord>) -> Result<()> {
    let mut tx = store.begin().await?;
    let moved = sqlx::query("UPDATE spend_watch SET seq = $2 WHERE seq = $1").bind(done).bind(until);
    if moved.execute(&mut *tx).await?.rows_affected() == 0 {
        return Ok(());
    }
    let numbers: Vec<_> = found.iter().map(|(number, ..)| *number).collect();
    sqlx::query("UPDATE spend_flags SET raised_from = NULL WHERE number = ANY ($1)")
        .bind(numbers)
        .execute(&mut *tx)
        .await?;
    for (number, version, flags) in found {
        for (from, flag) in flags {
            sqlx::query(
                "INSERT INTO spend_flags (number, kind, approved_version, raised_from, summary) VALUES ($1, $2, $3, $4, $5)
                 ON CONFLICT (number, kind, approved_version) DO UPDATE SET raised_from = $4, summary = $5",
            )
            .bind(number)
            .bind(flag.kind.key())
            .bind(version)
            .bind(from)
            .bind(flag.summary)
            .execute(&mut *tx)
            .await?;
        }
    }
    Ok(tx.commit().await?)
}
