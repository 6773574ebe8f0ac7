//! A snapshot's contents as plain iterators, for writers that run on a blocking thread.

use std::{iter, pin::pin};

use anyhow::{Result, anyhow};
use futures_util::{Stream, StreamExt};
use tokio::{runtime::Handle, sync::mpsc};

use crate::{
    audit::{Entry, LoggedDecision, exceptions::Exception},
    domain::{
        amount::{Amount, AmountSummary},
        event::Action,
    },
    store::{
        audit::{PeriodRecord, Selection, Snapshot},
        spend,
    },
};

pub struct Source {
    pub snapshot: Snapshot,
    pub selection: Selection,
}

impl Source {
    /// With no `actions`, every action.
    pub fn events(&self, actions: &[Action]) -> Result<impl Iterator<Item = Result<Entry>> + use<>> {
        Ok(pull(Handle::current().block_on(self.snapshot.events(&self.selection, actions))?))
    }

    /// The period's records, with the snapshot by which they are told.
    pub fn register(&self) -> Result<(Snapshot, impl Iterator<Item = Result<PeriodRecord>> + use<>)> {
        let then = Handle::current().block_on(self.snapshot.at_end_of(&self.selection))?;
        let records = pull(self.snapshot.register(&then, &self.selection));
        Ok((then, records))
    }

    /// Here the decision that is asked for is each one's own, since an approved record can have a declined amendment.
    pub fn decisions(&self) -> Result<impl Iterator<Item = Result<LoggedDecision>> + use<>> {
        let wanted = self.selection.decision;
        let entries =
            self.with(Selection { decision: None, ..self.selection.clone() }).events(LoggedDecision::ACTIONS)?;
        let days = self.snapshot.days.clone();
        let read = move |entry: Entry| Ok(LoggedDecision::of(&entry, &days)?);
        let decisions = entries.filter_map(move |entry| entry.and_then(&read).transpose());
        Ok(decisions.filter(move |decision| {
            wanted.zip(decision.as_ref().ok()).is_none_or(|(wanted, it)| it.decision() == wanted)
        }))
    }

    /// What an approval committed, or a decline turned down. Where the event does not say, it comes from the version.
    pub fn amount_of(&self, decision: &LoggedDecision) -> Result<AmountSummary> {
        match &decision.record.amount {
            Some(amount) if !decision.is_declined_amendment() => Ok(amount.clone()),
            _ => {
                let content =
                    Handle::current().block_on(self.snapshot.version(decision.record.number, decision.version()))?;
                Ok(AmountSummary::of(&Amount::of(&content), &content))
            }
        }
    }

    /// Those of the log in its order, and then late duties by record.
    pub fn exceptions(&self, mut take: impl FnMut(Exception) -> Result<()>) -> Result<()> {
        let Self { snapshot, selection } = self;
        let mut general = Handle::current().block_on(snapshot.general_exceptions(selection))?.into_iter().peekable();
        for exception in pull(Handle::current().block_on(snapshot.record_exceptions(selection))?) {
            let exception = exception?;
            let is_earlier = |general: &Exception| exception.event.is_none() || general.event < exception.event;
            iter::from_fn(|| general.next_if(is_earlier)).try_for_each(&mut take)?;
            take(exception)?;
        }
        let of_spend = Handle::current().block_on(spend::exceptions(snapshot, selection))?;
        general.chain(of_spend).try_for_each(take)
    }

    pub fn with(&self, selection: Selection) -> Self {
        Self { snapshot: self.snapshot.clone(), selection }
    }
}

/// The next batch is fetched while this one is written, and no further one.
pub fn pull<T: Send + 'static, E: Into<anyhow::Error> + Send + 'static>(
    batches: impl Stream<Item = Result<Vec<T>, E>> + Send + 'static,
) -> impl Iterator<Item = Result<T>> {
    let (sender, mut receiver) = mpsc::channel(1);
    tokio::spawn(async move {
        let mut batches = pin!(batches);
        while let Ok(place) = sender.reserve().await {
            let batch = batches.next().await;
            let is_last = !matches!(batch, Some(Ok(_)));
            place.send(batch);
            if is_last {
                break;
            }
        }
    });
    let mut batch = Vec::new().into_iter();
    iter::from_fn(move || {
        loop {
            if let Some(item) = batch.next() {
                return Some(Ok(item));
            }
            // The end is a message of its own, so a task that was stopped is never taken for a complete one.
            match receiver.blocking_recv() {
                Some(end_or_batch) => match end_or_batch? {
                    Ok(items) => batch = items.into_iter(),
                    Err(error) => return Some(Err(error.into())),
                },
                None => return Some(Err(anyhow!("the reading was stopped"))),
            }
        }
    })
}
