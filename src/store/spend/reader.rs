//! How the books read summed lines, and with them the records that they could belong to.

use std::collections::BTreeSet;

use uuid::Uuid;

use super::{Books, histories};
use crate::{
    domain::{
        record::Number,
        spend::{Attribution, History, Selector, Source, Span, Summed},
    },
    store::{
        Result,
        ledger::sums::{self, Filter, Key},
    },
};

impl Books {
    /// Hands over each line with its statement, and with only its days in the filter's period.
    pub(super) async fn read(
        &mut self,
        filter: Filter<'_>,
        mut take: impl FnMut(Uuid, Summed, &Attribution) + Send,
    ) -> Result<()> {
        let mut found = sums::find(self.store(), &self.ledger, filter).await?;
        self.meet(&found.sources()).await?;
        while let Some((statement, mut summed)) = found.next(&self.ledger)? {
            summed.days.retain(|it| filter.period.contains(it.day));
            if !summed.days.is_empty() {
                take(statement, summed, &self.attribution);
            }
            // A large report must not hold up the requests that share its thread.
            tokio::task::coop::consume_budget().await;
        }
        Ok(())
    }

    /// As [`Self::read`], but only the lines that these records could ever have had.
    pub(super) async fn read_of_records(
        &mut self,
        numbers: &BTreeSet<Number>,
        filter: Filter<'_>,
        take: impl FnMut(Uuid, Summed, &Attribution) + Send,
    ) -> Result<()> {
        if self.ledger.bills.is_empty() || numbers.is_empty() {
            return Ok(());
        }
        self.load(numbers.clone()).await?;
        let mut keys = Vec::new();
        for &number in numbers {
            let tags = self.attribution.history(number).map(History::tags).unwrap_or_default();
            keys.extend(tags.iter().map(|tag| Key::RecordTag(tag).id()));
            keys.extend(self.ledger.matches.selectors_of(number).map(|selector| Key::Selector(selector).id()));
        }
        // A commitment's idle hours go with its used ones.
        keys.extend(commitment_keys(sums::commitments_among(self.store(), &keys).await?));
        self.read(Filter { keys: Some(&keys), ..filter }, take).await
    }

    /// Loads the records that these lines could belong to, and the other lines of their commitments.
    pub(super) async fn meet(&mut self, sources: &[&Source]) -> Result<()> {
        let keys = commitment_keys(self.attribution.meet_commitments(sources.iter().copied()));
        if !keys.is_empty() {
            let filter = Filter { keys: Some(&keys), with_ended: true, ..Filter::within(Span::ALL) };
            let mut users = sums::find(self.store(), &self.ledger, filter).await?;
            self.meet_records(&users.sources()).await?;
            while let Some((_, line)) = users.next(&self.ledger)? {
                self.attribution.add_user(line);
            }
        }
        self.meet_records(sources).await
    }

    async fn meet_records(&mut self, sources: &[&Source]) -> Result<()> {
        let tags = self.attribution.unknown_tags(sources.iter().copied());
        if !tags.is_empty() {
            let found = histories::with_references(self.store(), &tags).await?;
            self.attribution.add_references(tags, found);
        }
        self.load(self.attribution.records_for(sources.iter().copied())).await
    }

    async fn load(&mut self, numbers: BTreeSet<Number>) -> Result<()> {
        let new: Vec<_> = numbers.into_iter().filter(|&number| self.asked.insert(number)).collect();
        if !new.is_empty() {
            for history in histories::read(&self.snapshot, &new).await? {
                self.attribution.add_history(history);
            }
        }
        Ok(())
    }
}

fn commitment_keys(ids: impl IntoIterator<Item = String>) -> Vec<i64> {
    ids.into_iter().map(|id| Key::Selector(&Selector::Commitment { id }).id()).collect()
}
