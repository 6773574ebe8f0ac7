//! What a deal would leave of the budgets that it draws on, and whether it goes over one.

use std::{collections::BTreeSet, sync::Arc};

use rust_decimal::Decimal;
use serde::{Deserialize, Serialize};
use time::Date;

use super::{Budget, Outlay, Taken, team_key};
use crate::domain::{
    cost::FieldProblem,
    field::Part,
    home_currency::{HomeCurrency, HomeTotal},
    money::{Currency, Money},
    text::quoted,
};

/// The budgets as all other records leave them. The store reads this for a record that is still to be decided.
#[derive(Debug, Clone, Default, PartialEq)]
pub struct OthersTake {
    pub budgets: Vec<BudgetUse>,
    /// The keys of the teams that have a budget or a rental.
    pub known_teams: Arc<BTreeSet<String>>,
}

impl OthersTake {
    /// As if there were no other deal.
    pub fn nothing(budgets: &[Budget], currency: Currency) -> Self {
        let unused =
            |budget: &Budget| BudgetUse { budget: budget.clone(), others: Taken::nothing(currency), billed: None };
        Self { budgets: budgets.iter().map(unused).collect(), known_teams: Arc::default() }
    }
}

#[derive(Debug, Clone, PartialEq)]
pub struct BudgetUse {
    pub budget: Budget,
    pub others: Taken,
    /// What has been billed to the record itself for the budget's days.
    pub billed: Option<HomeTotal>,
}

#[derive(Debug, Clone, Default, PartialEq)]
pub struct BudgetImpact {
    /// One for each budget that the deal draws on.
    pub lines: Vec<BudgetLine>,
    /// Why it is over budget or counts as over, if it does. Completes "because …".
    pub over: Option<String>,
    /// A team that nothing else names is often a misspelt one, which would escape its budget.
    pub new_team: Option<String>,
}

/// One budget with a deal counted in. An approval stores these.
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
pub struct BudgetLine {
    pub budget: Budget,
    pub this_deal: Money,
    /// By the deal and all the others.
    pub taken: Taken,
}

impl BudgetImpact {
    /// The deal is converted at the rates of `day`.
    pub fn of(outlay: &Outlay, others: &OthersTake, home: &HomeCurrency, day: Date) -> Self {
        let team = team_key(&outlay.team);
        let mut impact = Self::default();
        let mut reasons = Vec::new();
        let mut does_a_team_have_one = false;
        for BudgetUse { budget, others, billed } in others.budgets.iter().filter(|it| outlay.meets(&it.budget)) {
            does_a_team_have_one |= !budget.is_for_all();
            if !budget.is_for_all() && team_key(&budget.team) != team {
                continue;
            }
            let own = outlay.takes(budget, home, day, billed.as_ref());
            let mut line = BudgetLine { budget: budget.clone(), this_deal: own.total.sum, taken: others.clone() };
            line.taken.add(&own);
            reasons.extend(line.reason_for_over(&own));
            impact.lines.push(line);
        }
        if does_a_team_have_one && team.is_empty() {
            reasons.push("it names no team, so it cannot be held against a team’s budget".into());
        } else if does_a_team_have_one && !others.known_teams.contains(&team) {
            let name = quoted(&outlay.team);
            impact.new_team = Some(format!("{name} is a new team, with no budget of its own. Check its spelling"));
        }
        impact.over = (!reasons.is_empty()).then(|| reasons.join(", and "));
        impact
    }

    pub fn caution(&self) -> Option<FieldProblem> {
        self.new_team.clone().map(|message| FieldProblem { address: Part::About.at("team"), message })
    }

    /// One for each budget.
    pub fn sentences(&self) -> Vec<String> {
        self.lines.iter().map(BudgetLine::sentence).collect()
    }
}

impl BudgetLine {
    pub fn left(&self) -> Money {
        self.taken.left_of(&self.budget)
    }

    pub fn is_over(&self) -> bool {
        self.left().amount < Decimal::ZERO
    }

    /// `Research, 1 Jan to 31 Dec 2027: EUR 600.00 of EUR 1,000.00 left after this deal, which takes EUR 400.00`, with
    /// its remarks. What it takes is less than its amount if it also runs on other days.
    pub fn sentence(&self) -> String {
        let left = self.left();
        let whole = self.taken.whole_of(&self.budget);
        let standing = if self.is_over() {
            format!("{} over {whole} with this deal", Money { amount: -left.amount, ..left })
        } else {
            format!("{left} of {whole} left after this deal")
        };
        // A deal with no price or no rate takes an unknown sum, which a remark says, and not zero.
        let takes =
            if self.this_deal.amount.is_zero() { String::new() } else { format!(", which takes {}", self.this_deal) };
        let first = format!("{}, {}: {standing}{takes}", self.budget.holder(), self.budget.period());
        [first].into_iter().chain(self.taken.remarks()).collect::<Vec<_>>().join(". ")
    }

    fn reason_for_over(&self, own: &Taken) -> Option<String> {
        let holder = if self.budget.is_for_all() { "all teams" } else { &self.budget.team };
        let budget = format!("the budget of {holder} for {}", self.budget.period());
        if self.is_over() {
            let excess = Money { amount: -self.left().amount, ..self.left() };
            return Some(format!("it goes {excess} over {budget}"));
        }
        if own.unpriced > 0 {
            return Some(format!("it has no price to hold against {budget}"));
        }
        let foreign = own.total.without_rate().first()?.currency;
        Some(format!("{foreign} has no exchange rate to hold it against {budget}"))
    }
}
