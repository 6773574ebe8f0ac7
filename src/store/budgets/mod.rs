//! What rentals take from each budget.
//!
//! The sums depend on the policy, the records and the bills together, so no single write could keep them in a table.
//! Each instance keeps them in memory instead, and catches up with the log before it answers.

mod billed;
mod outlays;
mod tally;

use std::{
    collections::BTreeSet,
    sync::{Mutex, MutexGuard, PoisonError},
};

use sqlx::{FromRow, PgConnection, PgExecutor};

use self::{billed::BilledByPeriod, tally::Tally};
use super::{Result, Store, locks::Lock, log, organisation};
use crate::domain::{
    budget::{Budget, OthersTake, Taken},
    event::Action,
    policy::Policy,
    record::{Number, Record},
};

/// One instance's sums.
#[derive(Debug, Default)]
pub(super) struct Memory {
    /// Never held while waiting, so that an approval with an open transaction cannot queue behind a reader.
    tally: Mutex<Tally>,
    /// Held by whoever is catching up, so that the work is done once.
    catching_up: tokio::sync::Mutex<()>,
}

impl Memory {
    fn tally(&self) -> MutexGuard<'_, Tally> {
        self.tally.lock().unwrap_or_else(PoisonError::into_inner)
    }
}

/// Every budget, in the policy's order, with what is taken from it now.
pub async fn taken(store: &Store) -> Result<Vec<(Budget, Taken)>> {
    catch_up(store).await?;
    Ok(store.budgets.tally().all())
}

/// The budgets as every record but this one leaves them.
pub async fn others_take(store: &Store, policy: &Policy, number: Option<Number>) -> Result<OthersTake> {
    if policy.budgets.is_empty() {
        return Ok(OthersTake::default());
    }
    catch_up(store).await?;
    Ok(store.budgets.tally().others_take(number, &[]))
}

/// As [`others_take`], for each of many records.
pub(super) async fn others_take_each(store: &Store, numbers: &[Number]) -> Result<Vec<OthersTake>> {
    catch_up(store).await?;
    let tally = store.budgets.tally();
    Ok(numbers.iter().map(|&number| tally.others_take(Some(number), &[])).collect())
}

/// Gives a record what its pages need of the policy: the questions that it is asked, and what is left of the budgets.
pub async fn inform(store: &Store, policy: &Policy, record: &mut Record) -> Result<()> {
    record.pose_questions(policy);
    if record.require_editable().is_ok() {
        record.others_take = others_take(store, policy, Some(record.number)).await?;
    }
    Ok(())
}

/// As [`others_take`], inside the transaction that decides a record. No other can be decided until that ends.
///
/// `uncommitted` are the records that this transaction has already changed.
pub(super) async fn lock_for_decision(
    store: &Store,
    tx: &mut PgConnection,
    policy: &Policy,
    number: Number,
    uncommitted: BTreeSet<Number>,
) -> Result<OthersTake> {
    if policy.budgets.is_empty() {
        return Ok(OthersTake::default());
    }
    // Catching up takes a second connection, so callers do it before they begin, and this is seldom needed.
    if !store.budgets.tally().is_for(policy) {
        catch_up(store).await?;
    }
    Lock::Budgets.take(tx).await?;
    let seen = store.budgets.tally().seq;
    let news = News::after(&mut *tx, seen).await?;
    let changed: Vec<_> = news.numbers.into_iter().chain(uncommitted).collect();
    let changed = outlays::of_records(&mut *tx, &changed).await?;
    Ok(store.budgets.tally().others_take(Some(number), &changed))
}

/// Brings the sums up to the end of the log.
pub async fn catch_up(store: &Store) -> Result<()> {
    let head = log::last_seq(store).await?;
    if store.budgets.tally().seq >= head {
        return Ok(());
    }
    let _turn = store.budgets.catching_up.lock().await;
    let seen = store.budgets.tally().seq;
    if seen >= head {
        return Ok(());
    }
    if seen == 0 {
        return count_afresh(store, head).await;
    }
    let news = News::after(store, seen).await?;
    if news.is_general {
        return count_afresh(store, news.last_seq).await;
    }
    count_again(store, news).await
}

/// What is read here may be newer than `seq`. Those records are then counted again, which changes nothing.
async fn count_afresh(store: &Store, seq: i64) -> Result<()> {
    let mut tally = Tally::new(seq, &organisation::read(store).await?.policy);
    if let Some(((home, budgets), (first, last))) = tally.terms().zip(tally.days()) {
        tally.billed = BilledByPeriod::read(store, &home, &budgets).await?;
        tally.know_teams(outlays::teams(store).await?);
        let billed: Vec<_> = tally.billed.records().collect();
        outlays::each_between(&*store.pool, first, last, &billed, |rental| tally.count(rental.number, Some(&rental)))
            .await?;
    }
    *store.budgets.tally() = tally;
    Ok(())
}

/// Counts only the records that have changed, and those whose billed sums have changed with them.
async fn count_again(store: &Store, News { last_seq, mut numbers, .. }: News) -> Result<()> {
    let terms = store.budgets.tally().terms();
    let Some((home, budgets)) = terms else {
        store.budgets.tally().seq = last_seq;
        return Ok(());
    };
    let mut billed = None;
    if outlays::can_move_billed_lines(store, &numbers).await? {
        let now = BilledByPeriod::read(store, &home, &budgets).await?;
        numbers.extend(now.differences(&store.budgets.tally().billed));
        billed = Some(now);
    }
    let changed = outlays::of_records(store, &numbers).await?;

    let mut tally = store.budgets.tally();
    if let Some(billed) = billed {
        tally.billed = billed;
    }
    for (number, rental) in &changed {
        tally.count(*number, rental.as_ref());
    }
    tally.seq = last_seq;
    Ok(())
}

/// What the log holds after some event.
#[derive(FromRow)]
struct News {
    last_seq: i64,
    /// The records that have changed.
    numbers: Vec<Number>,
    /// Whether anything happened that is about no single record, such as a bill or a change of policy.
    is_general: bool,
}

impl News {
    async fn after(executor: impl PgExecutor<'_>, seq: i64) -> Result<Self> {
        let news = sqlx::query_as(
            "SELECT coalesce(max(seq), $1) AS last_seq,
                    coalesce(array_agg(DISTINCT number) FILTER (WHERE number IS NOT NULL), '{}') AS numbers,
                    coalesce(bool_or(evaluation_id IS NULL AND action <> $2), false) AS is_general
             FROM (SELECT seq, evaluation_id, action, (SELECT number FROM evaluations WHERE id = evaluation_id)
                   FROM events WHERE seq > $1) news",
        );
        Ok(news.bind(seq).bind(Action::Exported.name()).fetch_one(executor).await?)
    }
}
