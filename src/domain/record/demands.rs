//! A record as the policy sees it, and what its approval keeps of the policy.

use super::{Approval, Context, Record};
use crate::domain::{
    amount::Amount,
    budget::{BudgetLine, Outlay},
    evaluation::{Evaluation, Row},
    home_currency::{HomeCurrency, KeptRates},
    policy::{Deal, Demands},
    rental::DutyKind,
};

impl Record {
    /// Of the current version.
    pub fn deal(&self) -> Deal {
        self.deal_of(&self.content, &self.amount())
    }

    fn deal_of(&self, content: &Evaluation, amount: &Amount) -> Deal {
        let mut deal = Deal::of(content, amount);
        let Some(approved) = &self.approved else { return deal };
        // A stopped row spends no more, unless the amendment moves its last day and so starts it again.
        let stopped_on = |row: &Row| {
            let has_same_end = approved.row(&row.id)?.hours.window_end == row.hours.window_end;
            self.state.rental.done_on(&row.id, DutyKind::Stop).filter(|_| has_same_end)
        };
        deal.outlay = Outlay::of(content, amount, stopped_on);
        deal
    }

    /// What today's policy would ask if this were the record's content.
    pub fn demands_on<'a>(&self, content: &Evaluation, context: &Context<'a>) -> Demands<'a> {
        let amount = match self.approved.as_ref().zip(self.approved_amount()) {
            Some((approved, amount)) => Amount::of_amendment(content, approved, &amount),
            None => Amount::of(content),
        };
        let organisation = context.organisation;
        organisation.policy.demands(&self.deal_of(content, &amount), &self.others_take, organisation.today(context.now))
    }

    /// The approval of the current version. An amendment has none yet.
    pub fn current_approval(&self) -> Option<&Approval> {
        self.state.approval.as_ref().filter(|_| !self.state.is_amendment())
    }

    /// What the current version would leave of each budget, or what it left when it was approved.
    pub fn budget_lines(&self, context: &Context<'_>) -> Vec<BudgetLine> {
        match self.current_approval() {
            Some(approval) => approval.budgets.clone(),
            None if self.others_take.budgets.is_empty() => Vec::new(),
            None => self.demands_on(&self.content, context).budgets.lines,
        }
    }

    /// What the amount in force is converted at. None if nothing is in force.
    pub fn kept_rates(&self) -> Option<KeptRates> {
        match &self.state.approval {
            Some(approval) => Some(approval.kept_rates()),
            None => Some(KeptRates { day: self.bookings().map(|booking| booking.first_day).min()?, home: None }),
        }
    }

    /// What the current version's amount is converted at: today's rates, or those that its approval kept.
    pub fn rates(&self, context: &Context<'_>) -> Option<HomeCurrency> {
        let home = context.organisation.policy.home.as_ref()?;
        let today = KeptRates { day: context.organisation.today(context.now), home: None };
        let kept = self.kept_rates().filter(|_| !self.state.is_amendment()).unwrap_or(today);
        Some(home.as_kept(&kept, self.amount().sums().iter().map(|sum| sum.currency)))
    }
}

impl Approval {
    pub fn kept_rates(&self) -> KeptRates {
        KeptRates { day: self.on, home: self.policy.home.clone() }
    }
}
