//! Reading the bills and matches from the log, the `statements` from their stored rows, and their derived `sums`.

mod days;
pub mod statements;
pub mod sums;

use std::sync::Arc;

use futures_util::TryStreamExt;
use sqlx::PgConnection;

use super::{
    Result, Store,
    locks::Lock,
    log::{self, Logged},
    remembered::Remembered,
};
use crate::domain::{event::Action, spend::Ledger};

/// The newest ledger that was read. Every page about spend needs it, and it changes a few times a day.
pub(super) type Newest = Remembered<(), (Edition, Arc<Ledger>), 1>;

/// The numbers of the last erasure and of the last event that something was read from. Together they fix its content.
pub(super) type Edition = (i64, i64);

pub async fn now(store: &Store) -> Result<Arc<Ledger>> {
    at(store, i64::MAX).await
}

/// As it stood after the event `seq`.
pub(super) async fn at(store: &Store, seq: i64) -> Result<Arc<Ledger>> {
    remembered(store, &mut *store.pool.acquire().await?, seq).await
}

/// The ledger, which nobody else can change until the transaction ends.
pub(super) async fn lock(store: &Store, tx: &mut PgConnection) -> Result<Arc<Ledger>> {
    Lock::Ledger.take(tx).await?;
    remembered(store, tx, i64::MAX).await
}

async fn remembered(store: &Store, connection: &mut PgConnection, seq: i64) -> Result<Arc<Ledger>> {
    let edition = sqlx::query_as(
        "SELECT coalesce((SELECT max(seq) FROM events WHERE evaluation_id IS NULL AND action = $3), 0),
                coalesce(max((SELECT max(seq) FROM events WHERE evaluation_id IS NULL AND action = name AND seq <= $2)), 0)
         FROM unnest($1::text[]) name",
    );
    let edition = edition.bind(Ledger::ACTIONS.map(Action::name)).bind(seq).bind(Action::Erased.name());
    let edition: Edition = edition.fetch_one(&mut *connection).await?;
    let (erasure, last) = edition;
    let earlier = match store.ledger.get(&()) {
        Some((known, ledger)) if known == edition => return Ok(ledger),
        Some((known, _)) if known > edition => {
            return Ok(Arc::new(read_on(connection, Ledger::default(), last).await?));
        }
        Some(((known_erasure, _), ledger)) if known_erasure == erasure => Ledger::clone(&ledger),
        _ => Ledger::default(),
    };
    let ledger = Arc::new(read_on(connection, earlier, last).await?);
    store.ledger.put((), (edition, ledger.clone()));
    Ok(ledger)
}

/// Gives a ledger the events after its own, up to the event `seq`.
async fn read_on(connection: &mut PgConnection, mut ledger: Ledger, seq: i64) -> Result<Ledger> {
    let known = ledger.moments.last().map_or(0, |&(seq, _)| seq);
    let mut events = log::general(connection, &Ledger::ACTIONS, known, seq);
    while let Some(Logged { seq, at, event }) = events.try_next().await? {
        ledger.apply(seq, at, event);
    }
    Ok(ledger)
}
