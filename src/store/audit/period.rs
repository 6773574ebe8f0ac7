//! A period that is over is read as it stood when it ended, with what happened later beside it.

use std::collections::HashMap;

use futures_util::{Stream, TryStreamExt};
use time::Date;

use super::{Selection, Snapshot};
use crate::{
    audit::afterwards,
    domain::{
        record::{Number, Record},
        rental::Known,
    },
    store::Result,
};

/// A record as a period lists it.
pub struct PeriodRecord {
    pub record: Record,
    /// What has happened to it since the period ended, in words.
    pub afterwards: String,
}

impl Snapshot {
    /// The time whose knowledge a period with this last day lists.
    pub fn known_of(&self, to: Option<Date>) -> Known {
        Known::of(&self.days.instants(None, to), self.at)
    }

    /// Goes back to the end of the period, if that is over.
    pub async fn at_end_of(&self, selection: &Selection) -> Result<Self> {
        match selection.to.filter(|&day| self.days.end_of(day) <= self.at) {
            Some(day) => self.clone().as_of(day).await,
            None => Ok(self.clone()),
        }
    }

    /// A filter by decision goes by this event, so that a later decision takes nothing out of the period.
    pub(super) async fn last_event_of(&self, selection: &Selection) -> Result<i64> {
        Ok(self.at_end_of(selection).await?.seq)
    }

    /// The register of a period. `then` is this snapshot [at its end](Self::at_end_of).
    pub fn register(
        &self,
        then: &Self,
        selection: &Selection,
    ) -> impl Stream<Item = Result<Vec<PeriodRecord>>> + Send + use<> {
        let (now, has_moved_on) = (self.clone(), then.seq < self.seq);
        then.records(selection).and_then(move |records| {
            let now = now.clone();
            async move {
                let later = if has_moved_on { now.same_records(&records).await? } else { HashMap::new() };
                let with_later = |record: Record| {
                    let words = later.get(&record.number).map(|later| afterwards(&record, later, &now.days));
                    PeriodRecord { record, afterwards: words.unwrap_or_default() }
                };
                Ok(records.into_iter().map(with_later).collect())
            }
        })
    }

    /// These records as this snapshot knows them.
    pub async fn same_records(&self, records: &[Record]) -> Result<HashMap<Number, Record>> {
        let Some(first) = records.iter().map(|record| record.number).min() else { return Ok(HashMap::new()) };
        let selection =
            Selection { records: records.iter().map(|it| (it.number, it.id)).collect(), ..Selection::default() };
        let found: Vec<Record> = self.records_after(Number(first.0 - 1), &selection).try_concat().await?;
        Ok(found.into_iter().map(|record| (record.number, record)).collect())
    }
}
