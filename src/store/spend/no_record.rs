//! The recent spend that belongs to no record. It is worked out in the background, so that Home reads no bills.

use rust_decimal::Decimal;
use time::{Date, Duration};

use super::Books;
use crate::{
    domain::{
        event::Action,
        money::Costs,
        spend::{Group, Reason, Span},
    },
    store::{Result, Store, remembered::Remembered},
};

/// Older spend that nobody has matched is left to the page of money and to the auditor.
const RECENT: Duration = Duration::days(90);

#[derive(Debug, Clone)]
pub struct NoRecord {
    pub days: Span,
    pub costs: Costs,
}

/// The last event and the day that a result holds for.
type AsOf = Option<(i64, Date)>;

/// What this process last found.
#[derive(Debug, Default)]
pub struct Watch(Remembered<(), (AsOf, Option<NoRecord>), 1>);

impl Watch {
    pub fn latest(&self) -> Option<NoRecord> {
        self.0.get(&()).and_then(|(_, spend)| spend)
    }

    /// Reads the bills again, unless there are none or nothing has happened since the last time.
    pub async fn refresh(&self, store: &Store) -> Result<()> {
        // It follows the flags through the log, since both read the same sums.
        let seq = sqlx::query_scalar(
            "SELECT seq FROM spend_watch WHERE EXISTS (SELECT FROM events WHERE evaluation_id IS NULL AND action = $1)",
        );
        let seq: Option<i64> = seq.bind(Action::BillsAdded.name()).fetch_optional(store).await?;
        let today = store.now().date();
        let as_of = seq.map(|seq| (seq, today));
        if as_of != self.0.get(&()).and_then(|(as_of, _)| as_of) {
            self.0.put((), (as_of, since(store, today.saturating_sub(RECENT)).await?));
        }
        Ok(())
    }
}

async fn since(store: &Store, first: Date) -> Result<Option<NoRecord>> {
    let report = Books::now(store).await?.spend_in(Span { first, ..Span::ALL }).await?;
    let has_no_record = |group: &&Group| group.reason == Some(Reason::NoRecord) && group.sums.cost > Decimal::ZERO;
    let groups: Vec<_> = report.groups().filter(has_no_record).collect();
    let days = groups.iter().map(|group| group.days).reduce(Span::spanning);
    Ok(days.map(|days| NoRecord { days, costs: groups.into_iter().map(Group::cost).collect() }))
}
