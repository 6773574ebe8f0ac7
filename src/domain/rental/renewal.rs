//! A renewal is an approval: the duty to decide on one is settled when the next term is approved, or notice is given.
//! A next term that goes straight on with the same GPUs also settles the stop, once this term is over.

use std::cmp::Reverse;

use time::Date;

use super::{Duty, DutyKind, NextTerm, RenewalChoice, RenewalDecision, Rental, Report};
use crate::domain::{
    evaluation::{Model, Row},
    event::{Actor, RecordEvent, RentalEvent},
    provider::ProviderNames,
    record::{Context, Executed, Number, Record, Refusal},
    text::comparison_key,
};

impl Duty {
    /// What was last entered about the approval of a renewal.
    pub fn next_term(&self) -> Option<NextTerm> {
        self.last_decision()?.next_term
    }

    /// For an open stop, the next term that will take over its GPUs. That lapses if the last day is moved.
    pub fn taken_over_by(&self) -> Option<Number> {
        let decision = self.last_decision().filter(|decision| self.is_open() && decision.report.due == self.due)?;
        if let Some(NextTerm::TakesOver(next)) = decision.next_term { Some(next) } else { None }
    }

    fn decision(&self, choice: RenewalChoice, next_term: NextTerm, today: Date) -> RenewalDecision {
        let report = Report {
            duty: self.id.clone(),
            row_number: self.row_number(),
            due: self.due,
            on: if matches!(next_term, NextTerm::TookOver(_)) { self.due } else { today },
            entered_on: today,
            on_behalf_of: None,
            note: String::new(),
        };
        RenewalDecision { report, choice, next_term: Some(next_term) }
    }

    fn last_decision(&self) -> Option<&RenewalDecision> {
        self.entries.iter().rev().find_map(|entry| match &entry.event {
            RentalEvent::RenewalDecided(decision) => Some(decision),
            _ => None,
        })
    }
}

impl Rental {
    /// The open duties that somebody has to see to.
    pub fn duties_to_do(&self) -> impl Iterator<Item = &Duty> {
        self.open_duties().filter(|duty| duty.taken_over_by().is_none())
    }

    /// The first day on which a next term takes over the GPUs of some row.
    pub fn next_takeover(&self) -> Option<Date> {
        self.duties.iter().filter(|duty| duty.taken_over_by().is_some()).filter_map(|stop| stop.due.next_day()).min()
    }
}

impl Record {
    /// Whether someone has chosen to renew a row, and its next term is not approved yet.
    pub fn awaits_next_term(&self) -> bool {
        self.state.rental.open_duties().any(|duty| duty.next_term() == Some(NextTerm::Awaited))
    }

    pub fn has_open_renewal_duty(&self) -> bool {
        self.state.rental.open_duties().any(|duty| duty.id.kind == DutyKind::Renewal)
    }

    /// Settles the renewal of each row that `next` goes on with, or opens it again if `next` no longer does.
    pub fn follow_next_term(
        &mut self,
        next: &Self,
        names: &ProviderNames,
        actor: &Actor,
        context: &Context<'_>,
    ) -> Result<Vec<Executed>, Refusal> {
        let decisions = self.decisions_by(next, names, self.today(context));
        self.enter_decisions(decisions, actor, context)
    }

    /// Settles the stop of each row whose last day is over and whose GPUs its next term has taken over.
    pub fn end_terms_taken_over(&mut self, context: &Context<'_>) -> Result<Vec<Executed>, Refusal> {
        let today = self.today(context);
        let ended = self.state.rental.duties.iter().filter(|stop| stop.due < today).filter_map(|stop| {
            Some(stop.decision(RenewalChoice::Renew, NextTerm::TookOver(stop.taken_over_by()?), today))
        });
        let ended = ended.collect();
        self.enter_decisions(ended, &Actor::themselves(context.account), context)
    }

    fn enter_decisions(
        &mut self,
        decisions: Vec<RenewalDecision>,
        actor: &Actor,
        context: &Context<'_>,
    ) -> Result<Vec<Executed>, Refusal> {
        let events = decisions.into_iter().map(|decision| RecordEvent::Rental(RentalEvent::RenewalDecided(decision)));
        events.map(|event| self.apply(event, None, actor.clone(), context)).collect()
    }

    fn decisions_by(&self, next: &Self, names: &ProviderNames, today: Date) -> Vec<RenewalDecision> {
        let is_cancelled = next.state.rental.cancellation.is_some();
        let pairs = if is_cancelled { Vec::new() } else { self.rows_renewed_by(next, names) };
        let mut decisions = Vec::new();
        for duty in &self.state.rental.duties {
            let pair = pairs.iter().find(|(row, _)| row.id == duty.id.row);
            let is_taken_over = pair.is_some_and(|(row, successor)| takes_over(row, successor, names));
            let is_renewed = duty.next_term() == Some(NextTerm::Approved(next.number));
            // Once this term is over, what becomes of the next one is that one's own affair.
            let last_day = self.in_force().and_then(|content| content.row(&duty.id.row)?.hours.window_end);
            let has_ended = last_day < Some(today);
            let next_term = match duty.id.kind {
                DutyKind::Renewal if pair.is_some() && duty.is_open() => NextTerm::Approved(next.number),
                DutyKind::Renewal if is_renewed && is_cancelled => NextTerm::Cancelled(next.number),
                DutyKind::Renewal if is_renewed && pair.is_none() && !has_ended => NextTerm::Departed(next.number),
                DutyKind::Stop if is_taken_over && duty.is_open() && duty.taken_over_by().is_none() => {
                    NextTerm::TakesOver(next.number)
                }
                DutyKind::Stop if !is_taken_over && duty.taken_over_by() == Some(next.number) => {
                    NextTerm::Departed(next.number)
                }
                _ => continue,
            };
            let is_resized = pair.is_some_and(|(row, successor)| row.supply.gpus != successor.supply.gpus);
            let choice = if is_resized { RenewalChoice::Resize } else { RenewalChoice::Renew };
            decisions.push(duty.decision(choice, next_term, today));
        }
        decisions
    }

    /// Each row of the next term renews one row of this, so a row that was left out of it still needs its notice.
    fn rows_renewed_by<'a>(&'a self, next: &'a Self, names: &ProviderNames) -> Vec<(&'a Row, &'a Row)> {
        let mut successors: Vec<_> = next.approved.iter().flat_map(|approved| &approved.rows).collect();
        let mut rows: Vec<_> = self.in_force().into_iter().flat_map(|content| &content.rows).collect();
        // The first choice goes to a row that it has renewed already, then to the same work, then to an open renewal.
        rows.sort_by_key(|row| {
            let renewal = self.state.rental.duty(&DutyKind::Renewal.of(&row.id));
            let is_renewed = renewal.and_then(Duty::next_term) == Some(NextTerm::Approved(next.number));
            let has_same_work = successors.iter().any(|successor| is_same_work(row, successor));
            Reverse((is_renewed, has_same_work, renewal.is_some_and(Duty::is_open)))
        });
        let mut pairs = Vec::new();
        for row in rows {
            let fitting = successors.iter().enumerate().filter(|(_, successor)| goes_on(row, successor, names));
            if let Some((position, _)) = fitting.min_by_key(|(_, successor)| !is_same_work(row, successor)) {
                pairs.push((row, successors.remove(position)));
            }
        }
        pairs
    }
}

/// Work that moves to another provider, or to hours on demand, leaves the old commitment to renew by itself.
fn goes_on(row: &Row, next: &Row, names: &ProviderNames) -> bool {
    // A signed contract need not say how it is rented, and then counts as a commitment.
    let is_committed = |row: &Row| row.model().is_none_or(Model::is_committed);
    (row.provider().is_empty() || names.are_same(row.provider(), next.provider()))
        && (is_committed(next) || !is_committed(row))
        && next.hours.window_end > row.hours.window_end
}

/// With a gap between the terms, fewer GPUs or other hardware, somebody still has something to switch off.
fn takes_over(row: &Row, next: &Row, names: &ProviderNames) -> bool {
    next.hours.window_start <= row.hours.window_end.and_then(Date::next_day)
        && next.supply.gpus >= row.supply.gpus
        && comparison_key(&next.supply.what) == comparison_key(&row.supply.what)
        && names.are_same(row.provider(), next.provider())
}

fn is_same_work(row: &Row, next: &Row) -> bool {
    let (one, other) = (&row.workload, &next.workload);
    (one.kind, &one.dataset, &one.model_location) == (other.kind, &other.dataset, &other.model_location)
}
