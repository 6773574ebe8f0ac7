//! What one thing without an approval could be matched by, and what each way would take.

use super::Books;
use crate::{
    domain::spend::{Selector, Span, Unapproved},
    store::{
        Result,
        ledger::{
            statements,
            sums::{Filter, Key},
        },
    },
};

/// The ways are taken from so many lines of each of a thing's last few statements.
const SAMPLED_LINES: i64 = 100;
const SAMPLED_STATEMENTS: usize = 3;
/// With more stored rows than this, a tag or a resource is measured only once it has been chosen.
const FEW_ROWS: usize = 3_000;

impl Books {
    /// The uncovered spend of the thing with this id.
    pub async fn unapproved(
        &mut self,
        period: Span,
        id: &str,
        chosen: Option<&Selector>,
    ) -> Result<Option<Unapproved>> {
        let report = self.spend_in(period).await?;
        let Some(mut found) = Unapproved::find(&report, id) else { return Ok(None) };
        let mut sources = Vec::new();
        for statement in report.statements_of(&found.thing).into_iter().take(SAMPLED_STATEMENTS) {
            let bills: Vec<_> = self.ledger.bills_of(statement).iter().map(|bill| bill.item.id).collect();
            sources.extend(statements::some_sources(self.store(), &bills, &found.thing, SAMPLED_LINES).await?);
        }
        found.offer(&sources);

        let summed = found.begin_to_measure(|selector| self.ledger.matches.tell_apart(selector));
        let keys: Vec<_> = summed.iter().map(|selector| Key::Selector(selector).id()).collect();
        let filter = Filter { keys: Some(&keys), ..Filter::within(Span::ALL) };
        self.read(filter, |_, line, attribution| found.add(&summed, &line.into_current(), attribution)).await?;

        let are_few = self.ledger.bills.iter().map(|bill| bill.item.lines).sum::<usize>() <= FEW_ROWS;
        let others = found.begin_to_measure(|selector| are_few || chosen == Some(selector));
        if !others.is_empty() {
            self.measure_by_lines(&mut found, &others).await?;
        }
        Ok(Some(found))
    }

    async fn measure_by_lines(&mut self, found: &mut Unapproved, selectors: &[Selector]) -> Result<()> {
        let pool = self.store().pool.clone();
        let selected = statements::selected_by(&mut *pool.acquire().await?, &self.ledger, selectors).await?;
        for part in selected {
            let mut lines =
                statements::read_part(&mut *pool.acquire().await?, &self.ledger, &part).await?.into_lines(None);
            lines.retain(|line| selectors.iter().any(|selector| line.source.is_selected_by(selector)));
            self.meet(&Vec::from_iter(lines.iter().map(|line| &line.source))).await?;
            lines.iter().for_each(|line| found.add(selectors, line, &self.attribution));
        }
        Ok(())
    }
}
