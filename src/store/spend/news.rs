//! The spend without an approval that new bills have brought to light.

use std::collections::BTreeSet;

use sqlx::FromRow;
use time::Duration;

use super::Books;
use crate::{
    domain::{
        event::Action,
        spend::{Group, Reason, Span},
    },
    store::{
        Result, Store,
        audit::Snapshot,
        notify::outbox::{self, Message},
    },
};

/// What ran without an approval this shortly before is known, so a new month's bill does not tell of it again.
const REMEMBERED: Duration = Duration::days(31);

/// The events that added bills of which nobody has been told.
#[derive(Debug, Clone, Copy, FromRow)]
pub struct NewBills {
    told_seq: i64,
    last_seq: i64,
}

impl NewBills {
    pub async fn find(store: &Store) -> Result<Option<Self>> {
        let found = sqlx::query_as(
            "SELECT told_seq, max(events.seq) AS last_seq FROM spend_watch, events
             WHERE evaluation_id IS NULL AND action = $1 AND events.seq > told_seq GROUP BY told_seq",
        );
        Ok(found.bind(Action::BillsAdded.name()).fetch_optional(store).await?)
    }

    /// What is uncovered now and was not before them, the largest first. The nightly bill of a machine that goes on
    /// running is no news, and nor is what a rental's own flags tell its lead.
    pub async fn unapproved(self, store: &Store) -> Result<Vec<Group>> {
        let snapshot = Snapshot::now(store).await?;
        let mut books = Books::at(&snapshot).await?;
        let new = books.ledger.bills.iter().filter(|bill| self.told_seq < bill.seq && bill.seq <= self.last_seq);
        let new: Vec<_> = new.map(|bill| (bill.seq, bill.item.days)).collect();
        let Some(days) = new.iter().map(|&(_, days)| days).reduce(Span::spanning) else { return Ok(Vec::new()) };
        let period = Span { first: days.first.saturating_sub(REMEMBERED), ..days };

        let (first_seq, _) = new[0];
        let before = Books::at(&snapshot.up_to(first_seq - 1).await?).await?.spend_in(period).await?;
        let known: BTreeSet<_> = before.uncovered().into_iter().map(|group| &group.thing).collect();
        let is_news = |group: &&Group| {
            let is_unknown = group.reason.is_some_and(Reason::is_unknown_spend);
            is_unknown && group.sums.cost > 0.into() && !known.contains(&group.thing)
        };
        Ok(books.spend_in(period).await?.uncovered().into_iter().filter(is_news).cloned().collect())
    }

    /// Moves the cursor and queues the messages, or does neither if another instance was quicker.
    pub async fn tell(self, store: &Store, messages: &[Message]) -> Result<()> {
        let moved = sqlx::query("UPDATE spend_watch SET told_seq = $2 WHERE told_seq = $1");
        outbox::queue_once(store, moved.bind(self.told_seq).bind(self.last_seq), messages).await
    }
}
