//! The duties that an approval sets, and how a later approval moves them.

use serde::{Deserialize, Serialize};
use time::Date;

use super::{Assignee, Duty, DutyId, DutyKind, Rental};
use crate::domain::{
    access::Person,
    evaluation::{DeliveryTerms, Evaluation, Quote, Row},
    record::{Approval, Contract, Record, Stamp},
    text::comparison_key,
    wording::{Asked, is_answer},
};

#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
pub struct Schedule(Vec<Plan>);

#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
pub(super) struct Plan {
    pub id: DutyId,
    pub row_number: usize,
    pub due: Date,
    pub assignee: Assignee,
    /// From which day the provider holds a copy of the row's data, if it gets one.
    pub copy_from: Option<Date>,
    pub provider: String,
}

impl Schedule {
    pub fn of(record: &Record) -> Self {
        Self::of_content(&record.content, &record.state.lead)
    }

    /// A signed contract has its notice and its stop. Until someone is named to stop it, that falls to the lead.
    pub fn of_contract(content: &Evaluation, lead: &Person) -> Self {
        let Self(mut plans) = Self::of_content(content, lead);
        plans.retain(|plan| matches!(plan.id.kind, DutyKind::Renewal | DutyKind::Stop));
        for plan in plans.iter_mut().filter(|plan| plan.id.kind == DutyKind::Stop) {
            if !is_answer(&plan.assignee.name, Asked::Person) {
                plan.assignee = lead.clone().into();
            }
        }
        Self(plans)
    }

    fn of_content(content: &Evaluation, lead: &Person) -> Self {
        let plans = content.rows.iter().zip(1..).flat_map(|(row, row_number)| {
            let lead = || Assignee::from(lead.clone());
            let delivery = row.first_delivery();
            let acceptor = delivery.map(|delivery| delivery.accepted_by.as_str());
            let acceptor = acceptor.filter(|name| is_answer(name, Asked::Person));
            let duties = [
                (DutyKind::Deposit, row.first_deposit().and_then(|quote| quote.prepayment.due), lead()),
                (DutyKind::Delivery, delivery.and_then(|it| it.due), acceptor.map_or_else(lead, Assignee::named)),
                (DutyKind::Renewal, row.notice_day(), lead()),
                (DutyKind::Stop, row.hours.window_end, Assignee::named(&row.hours.stopped_by)),
                (DutyKind::Delete, row.exit.check_date, Assignee::named(&row.exit.deleted_by)),
                (DutyKind::Check, row.exit.check_date, Assignee::named(&row.exit.checked_by)),
            ];
            let copy_from = row.hours.window_start.filter(|_| row.data_leaves());
            let plan = move |(kind, due, assignee): (DutyKind, Option<Date>, _)| {
                Some(Plan {
                    id: kind.of(&row.id),
                    row_number,
                    due: due?,
                    assignee,
                    copy_from,
                    provider: row.provider().into(),
                })
            };
            duties.into_iter().filter_map(plan)
        });
        Self(plans.collect())
    }
}

impl Row {
    /// The chosen quote whose deposit is due first.
    pub fn first_deposit(&self) -> Option<&Quote> {
        let has_one = |quote: &&Quote| quote.prepayment.is_required() && quote.prepayment.due.is_some();
        self.chosen_quotes().filter(has_one).min_by_key(|quote| quote.prepayment.due)
    }

    fn first_delivery(&self) -> Option<&DeliveryTerms> {
        let deliveries = self.chosen_quotes().map(|quote| &quote.delivery);
        deliveries.filter(|delivery| delivery.due.is_some()).min_by_key(|delivery| delivery.due)
    }
}

impl Rental {
    /// Puts the duties of a complete approval in force.
    ///
    /// Only what the amendment changed is moved, so a handover or a new check date outlives a new quote.
    pub fn apply_approval(&mut self, approval: &Approval, stamp: &Stamp) {
        self.noting_lapses(approval.on, stamp, |rental| {
            rental.follow(&approval.duties, approval.on, stamp);
            rental.follow_deposits(approval);
        });
        self.note_runs(stamp.at, Self::written_first_day);
    }

    /// The same for a signed contract. With none, the duties of the earlier one are dropped.
    pub fn apply_contract(&mut self, contract: Option<&Contract>, stamp: &Stamp) {
        let none = Schedule(Vec::new());
        let (duties, today) = contract.map_or((&none, stamp.at.date()), |it| (&it.duties, it.entered_on));
        self.noting_lapses(today, stamp, |rental| rental.follow(duties, today, stamp));
        self.note_runs(stamp.at, |rental, row| rental.written_first_day(row).or(contract.map(|it| it.signed_on)));
    }

    fn follow(&mut self, Schedule(plans): &Schedule, today: Date, stamp: &Stamp) {
        let mut earlier = std::mem::take(&mut self.duties);
        // Both are set by each row's stop, which comes before its deletion and its check.
        let (mut runs_again, mut runs_until) = (false, None);
        for plan in plans {
            let Some(position) = earlier.iter().position(|duty| duty.id == plan.id && duty.dropped_on.is_none()) else {
                self.duties.push(revived(&mut earlier, plan));
                continue;
            };
            let mut duty = earlier.remove(position);
            let goes_on = plan.due > duty.plan.due && duty.done_on.is_some_and(|done| done < plan.due);
            if plan.id.kind == DutyKind::Stop {
                runs_again = goes_on;
                runs_until = (goes_on || duty.is_open()).then_some(plan.due);
            }
            let (reopens, too_early) = match plan.id.kind {
                DutyKind::Renewal | DutyKind::Stop | DutyKind::Deposit | DutyKind::Delivery => (goes_on, false),
                DutyKind::Delete | DutyKind::Check => (runs_again, runs_until.is_some_and(|end| duty.due < end)),
            };
            if reopens {
                let done = duty.done_on.unwrap_or(today);
                duty.reopen();
                duty.move_to(plan.due, done);
            } else if plan.due != duty.plan.due || too_early {
                duty.move_to(plan.due, today);
            }
            if plan.assignee != duty.plan.assignee && duty.is_open() {
                duty.give_to(plan.assignee.clone(), stamp);
            }
            if plan.id.kind == DutyKind::Check
                && duty.is_open()
                && duty.plan.copy_from.is_some_and(|from| from <= today)
            {
                duty.earlier_providers.insert(duty.plan.provider.clone());
                duty.earlier_providers
                    .retain(|name| !name.is_empty() && comparison_key(name) != comparison_key(&plan.provider));
            }
            // A copy that has left does not come back because an amendment says that the data stays.
            let copy_from = duty.plan.copy_from.filter(|&from| from <= today).or(plan.copy_from);
            duty.plan = Plan { copy_from, ..plan.clone() };
            self.duties.push(duty);
        }
        earlier.iter_mut().for_each(|duty| duty.drop_on(today));
        self.duties.append(&mut earlier);
    }
}

/// A new duty. If an earlier amendment took it away, it comes back with its past.
fn revived(earlier: &mut Vec<Duty>, plan: &Plan) -> Duty {
    let fresh = Duty::new(plan.clone());
    match earlier.extract_if(.., |duty| duty.id == plan.id).next() {
        Some(Duty { missed, entries, .. }) => Duty { missed, entries, ..fresh },
        None => fresh,
    }
}
