//! A record as the policy sees it, and what its approval keeps of the policy.

use time::OffsetDateTime;

use super::{Approval, Context, Record};
use crate::domain::{
    amount::Amount,
    budget::{BudgetImpact, Outlay},
    evaluation::{Evaluation, Posed, Row},
    home_currency::KeptRates,
    organisation::Organisation,
    policy::{Deal, Demands, OwnQuestion, Policy},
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
        deal.outlay.add_recorded(content, |row| self.state.rental.latest_money(row));
        deal.kept_rates = self.rates_kept_for(amount);
        deal
    }

    /// An amendment that leaves the amount as it is decides nothing new about the money, so the rate stays too.
    pub fn rates_kept_for(&self, amount: &Amount) -> Option<KeptRates> {
        let is_unchanged = self.approved_amount()?.sums() == amount.sums();
        self.state.approval.as_ref().filter(|_| is_unchanged).map(Approval::kept_rates)
    }

    /// What today's policy would ask if this were the record's content.
    pub fn demands_on<'a>(
        &self,
        content: &Evaluation,
        organisation: &'a Organisation,
        now: OffsetDateTime,
    ) -> Demands<'a> {
        let deal = self.deal_of(content, &self.amount_with(content));
        organisation.policy.demands(&deal, &self.others_take, organisation.today(now))
    }

    /// The approval of the current version. An amendment has none yet.
    pub fn current_approval(&self) -> Option<&Approval> {
        self.state.approval.as_ref().filter(|_| !self.state.is_amendment())
    }

    /// The policy that the current version is under: today's, or what its approval kept.
    pub fn policy<'a>(&'a self, organisation: &'a Organisation) -> &'a Policy {
        self.current_approval().map_or(&organisation.policy, |approval| &approval.policy)
    }

    /// Gives its content the questions of a policy. An approved version keeps those that it was asked, as they were worded.
    pub fn pose_questions(&mut self, policy: &Policy) {
        let kept = self.state.approval.as_ref().map_or(&[][..], |approval| &approval.policy.questions);
        let newer = policy.questions.iter().filter(|question| kept.iter().all(|kept| kept.key != question.key));
        let as_approved: Posed = kept.iter().chain(newer).map(OwnQuestion::posed).collect();
        self.content.posed = if self.state.is_amendment() { policy.posed() } else { as_approved.clone() };
        if let Some(approved) = &mut self.approved {
            approved.posed = as_approved;
        }
    }

    /// What the current version would leave of each budget, or what it left when it was approved.
    pub fn budget_impact(&self, context: &Context<'_>) -> BudgetImpact {
        match self.current_approval() {
            Some(approval) => BudgetImpact { lines: approval.budgets.clone(), ..BudgetImpact::default() },
            None if self.others_take.budgets.is_empty() => BudgetImpact::default(),
            None => self.demands_on(&self.content, context.organisation, context.now).budgets,
        }
    }

    /// What the amount in force is converted at. None if nothing is in force.
    pub fn kept_rates(&self) -> Option<KeptRates> {
        match &self.state.approval {
            Some(approval) => Some(approval.kept_rates()),
            None => self.state.signed_on.map(|day| KeptRates { day, home: None }),
        }
    }

    /// The current version's amount in the home currency, at today's rates or at those that it keeps.
    pub fn amount_at_home(&self, context: &Context<'_>) -> Option<String> {
        let home = context.organisation.policy.home.as_ref()?;
        let today = KeptRates { day: context.organisation.today(context.now), home: None };
        let amount = self.amount();
        let kept = self.rates_kept_for(&amount).unwrap_or(today);
        let sums = amount.sums();
        home.as_kept(&kept, sums.iter().map(|sum| sum.currency)).describe(&sums, kept.day)
    }
}

impl Approval {
    pub fn kept_rates(&self) -> KeptRates {
        KeptRates { day: self.on, home: self.policy.home.clone() }
    }
}
