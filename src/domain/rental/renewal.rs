//! A renewal is an approval: the duty to decide on one is settled when the next term is approved, or notice is given.

use super::{Duty, DutyKind, NextTerm, RenewalChoice, RenewalDecision, Report};
use crate::domain::{
    evaluation::{Model, Row},
    event::{Actor, RecordEvent, RentalEvent},
    provider::ProviderNames,
    record::{Context, Executed, Record, Refusal},
};

impl Duty {
    /// What was last entered about the approval of a renewal.
    pub fn next_term(&self) -> Option<NextTerm> {
        self.last_decision()?.next_term
    }

    fn last_decision(&self) -> Option<&RenewalDecision> {
        self.entries.iter().rev().find_map(|entry| match &entry.event {
            RentalEvent::RenewalDecided(decision) => Some(decision),
            _ => None,
        })
    }
}

impl Record {
    /// Whether someone has chosen to renew a row, and its next term is not approved yet.
    pub fn awaits_next_term(&self) -> bool {
        self.state.rental.open_duties().any(|duty| duty.next_term() == Some(NextTerm::Awaited))
    }

    /// Settles the renewal of each row that `next` goes on with, or opens it again if `next` was cancelled.
    pub fn follow_next_term(
        &mut self,
        next: &Self,
        names: &ProviderNames,
        actor: &Actor,
        context: &Context<'_>,
    ) -> Result<Vec<Executed>, Refusal> {
        let decisions = self.decisions_by(next, names, context);
        let apply = |decision| {
            self.apply(RecordEvent::Rental(RentalEvent::RenewalDecided(decision)), None, actor.clone(), context)
        };
        decisions.into_iter().map(apply).collect()
    }

    fn decisions_by(&self, next: &Self, names: &ProviderNames, context: &Context<'_>) -> Vec<RenewalDecision> {
        let today = self.today(context);
        let decision = |duty: &Duty, choice, next_term| RenewalDecision {
            report: Report {
                duty: duty.id.clone(),
                row_number: duty.row_number(),
                due: duty.due,
                on: today,
                entered_on: today,
                on_behalf_of: None,
                note: String::new(),
            },
            choice,
            next_term: Some(next_term),
        };
        let is_settled_by_it = |duty: &Duty| duty.next_term() == Some(NextTerm::Approved(next.number));
        let renewals = self.state.rental.duties.iter().filter(|duty| duty.id.kind == DutyKind::Renewal);
        if next.state.rental.cancellation.is_some() {
            let reopened = renewals.filter(|duty| is_settled_by_it(duty));
            return reopened
                .map(|duty| decision(duty, RenewalChoice::Renew, NextTerm::Cancelled(next.number)))
                .collect();
        }

        // Each row of the next term renews one row of this, so a row that was left out of it still needs its notice.
        let mut successors: Vec<_> = next.approved.iter().flat_map(|approved| &approved.rows).collect();
        let mut pairs: Vec<_> = renewals
            .filter(|duty| duty.is_open() || is_settled_by_it(duty))
            .filter_map(|duty| Some((duty, self.in_force()?.row(&duty.id.row)?)))
            .collect();
        pairs.sort_by_key(|(duty, row)| (duty.is_open(), !successors.iter().any(|next| is_same_work(row, next))));
        let mut decisions = Vec::new();
        for (duty, row) in pairs {
            let fitting = successors.iter().enumerate().filter(|(_, next)| goes_on(row, next, names));
            let Some((position, _)) = fitting.min_by_key(|(_, next)| !is_same_work(row, next)) else { continue };
            let is_same_size = successors.remove(position).supply.gpus == row.supply.gpus;
            let choice = if is_same_size { RenewalChoice::Renew } else { RenewalChoice::Resize };
            decisions.extend(duty.is_open().then(|| decision(duty, choice, NextTerm::Approved(next.number))));
        }
        decisions
    }
}

/// Work that moves to another provider, or to hours on demand, leaves the old commitment to renew by itself.
fn goes_on(row: &Row, next: &Row, names: &ProviderNames) -> bool {
    let is_committed = |row: &Row| row.model().is_some_and(Model::is_committed);
    (row.provider().is_empty() || names.are_same(row.provider(), next.provider()))
        && (is_committed(next) || !is_committed(row))
        && next.hours.window_end > row.hours.window_end
}

fn is_same_work(row: &Row, next: &Row) -> bool {
    let (one, other) = (&row.workload, &next.workload);
    (one.kind, &one.dataset, &one.model_location) == (other.kind, &other.dataset, &other.model_location)
}
