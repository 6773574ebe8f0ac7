//! What the organisation asks of a deal: signatures, answers to its own questions, and room in its budgets.

mod check;
mod condition;
mod question;
mod rule;
mod stored;

use std::{
    borrow::Cow,
    collections::{BTreeMap, BTreeSet},
};

use serde::{Deserialize, Serialize};
use time::Date;

use self::{condition::Circumstances, stored::StoredPolicy};
pub use self::{
    condition::{Condition, Deal},
    question::{Answered, OwnQuestion},
    rule::{Needs, Rule, format_reviewers},
};
use super::{
    access::Account,
    budget::{Budget, BudgetImpact, OthersTake},
    gate,
    home_currency::HomeCurrency,
    money::Currency,
    validation::ValidationErrors,
};

#[derive(Debug, Clone, Default, PartialEq, Serialize, Deserialize)]
#[serde(from = "StoredPolicy")]
pub struct Policy {
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub rules: Vec<Rule>,
    /// Without one, totals and limits stay by currency.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub home: Option<HomeCurrency>,
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub questions: Vec<OwnQuestion>,
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub budgets: Vec<Budget>,
}

/// What a policy asks of one deal on one day.
#[derive(Debug, Clone)]
pub struct Demands<'a> {
    /// The rules that apply, each with the reason.
    pub rules: Vec<(&'a Rule, String)>,
    pub questions: Vec<&'a OwnQuestion>,
    pub budgets: BudgetImpact,
    home: Option<&'a HomeCurrency>,
}

impl Policy {
    /// The deal is converted at the rates that it keeps, or else at those of `day`.
    pub fn demands(&self, deal: &Deal, others: &OthersTake, day: Date) -> Demands<'_> {
        let home = self.rates_for(deal);
        let home = home.as_deref();
        let budgets = home.map(|home| BudgetImpact::of(&deal.outlay, others, home, day)).unwrap_or_default();
        let circumstances = Circumstances { deal, home, day, over_budget: budgets.over.as_deref() };
        let rules = self.rules.iter().filter_map(|rule| {
            let has_limit = |currency| self.rules.iter().any(|other| other.stands_in_for(rule, currency));
            Some((rule, rule.when.reason(&circumstances, has_limit)?))
        });
        let questions = self.questions.iter().filter(|it| it.when.reason(&circumstances, |_| false).is_some());
        Demands { rules: rules.collect(), questions: questions.collect(), budgets, home: self.home.as_ref() }
    }

    /// What an approval keeps: the rules, the questions that were asked, and the rates that were used.
    pub fn kept_for(&self, deal: &Deal, demands: &Demands<'_>, day: Date) -> Self {
        Self {
            rules: self.rules.clone(),
            home: self.rates_for(deal).map(|home| home.fixed_on(day, self.currencies_for(deal))),
            questions: demands.questions.iter().map(|&question| question.clone()).collect(),
            budgets: Vec::new(),
        }
    }

    fn rates_for(&self, deal: &Deal) -> Option<Cow<'_, HomeCurrency>> {
        let home = self.home.as_ref()?;
        let Some(kept) = &deal.kept_rates else { return Some(Cow::Borrowed(home)) };
        Some(Cow::Owned(home.as_kept(kept, self.currencies_for(deal))))
    }

    /// Those of its amount, and of the limits that it is held against.
    fn currencies_for(&self, deal: &Deal) -> BTreeSet<Currency> {
        let conditions = self.rules.iter().map(|rule| rule.when).chain(self.questions.iter().map(|it| it.when));
        deal.amount.sums.iter().map(|sum| sum.currency).chain(conditions.filter_map(Condition::currency)).collect()
    }

    pub fn currency(&self) -> Option<Currency> {
        self.home.as_ref().map(|home| home.currency)
    }

    /// Rates and budgets are figures in the home currency, and must not come to mean another in silence.
    pub fn set_currency(&mut self, currency: Option<Currency>) -> Result<(), ValidationErrors> {
        if currency == self.currency() {
            return Ok(());
        }
        if let Some(home) = self.home.as_ref().filter(|home| !home.rates().is_empty() || !self.budgets.is_empty()) {
            let message = format!("The budgets and exchange rates are in {}. Remove them first", home.currency);
            return Err(ValidationErrors::at("home", message));
        }
        self.home = currency.map(|currency| HomeCurrency::new(currency, Vec::new()));
        Ok(())
    }

    /// The same policy, with its reviewers under the names that they have today.
    pub fn with_names_from(&self, accounts: &[Account]) -> Self {
        let mut policy = self.clone();
        for rule in &mut policy.rules {
            let Needs::Reviewers(reviewers) = &mut rule.needs else { continue };
            for reviewer in reviewers {
                if let Some(account) = accounts.iter().find(|account| account.id == reviewer.id) {
                    *reviewer = account.person();
                }
            }
        }
        policy
    }

    /// Whether any one reviewer's signature is always enough.
    pub fn takes_any_reviewer(&self) -> bool {
        self.rules.iter().all(|rule| rule.needs == Needs::Signatures(1))
    }

    /// Why these reviewers could not approve every deal, if they could not.
    pub fn shortage_among(&self, reviewers: &[Account]) -> Option<String> {
        if reviewers.is_empty() {
            return Some("Nobody is a reviewer yet, so nothing can be approved.".into());
        }
        self.rules.iter().find_map(|rule| match rule.needs {
            Needs::Signatures(asked) if asked > reviewers.len() => Some(format!(
                "A rule of the policy asks for {}, and you have only {}.",
                format_reviewers(asked),
                format_reviewers(reviewers.len())
            )),
            Needs::Reviewers(_) if !reviewers.iter().any(|reviewer| rule.names(reviewer.id)) => {
                Some(format!("The policy’s rule for {} names no active reviewer, so nobody can meet it.", rule.name))
            }
            _ => None,
        })
    }

    /// Most policies do not, and then no amount has to be worked out for a verdict.
    pub fn adds_to_the_gate(&self) -> bool {
        !self.questions.is_empty() || !self.budgets.is_empty()
    }

    /// Whether who must sign can depend on what other deals have taken.
    pub fn has_rule_on_budgets(&self) -> bool {
        self.rules.iter().any(|rule| rule.when == Condition::OverBudget)
    }

    /// The rules in a line: `Two reviewers above USD 5,000.00. Security (Bo Chen) when data leaves`.
    pub fn describe(&self) -> String {
        let mut cases = BTreeMap::<usize, Vec<String>>::new();
        for rule in &self.rules {
            if let Some(signatures @ 2..) = rule.signatures() {
                cases.entry(signatures).or_default().push(rule.when.describe());
            }
        }
        let counted = |(signatures, cases): (usize, Vec<String>)| {
            let mut sentence = format!("{} {}", format_reviewers(signatures), cases.join("; "));
            sentence[..1].make_ascii_uppercase();
            sentence
        };
        let mut sentences: Vec<_> = cases.into_iter().map(counted).collect();
        if sentences.is_empty() {
            sentences.push("One reviewer".into());
        }
        let named = self.rules.iter().filter(|rule| rule.signatures().is_none());
        sentences.extend(named.map(|rule| format!("{} {}", rule.who(), rule.when.describe())));
        sentences.join(". ")
    }
}

impl<'a> Demands<'a> {
    /// The part of them that the gate judges.
    pub fn for_the_gate(&self) -> gate::Background<'a> {
        let questions = self.questions.iter().map(|question| question.posed()).collect();
        gate::Background {
            questions,
            over_budget: self.budgets.over.clone(),
            home: self.home,
            ..gate::Background::default()
        }
    }

    /// How many different reviewers must sign, with the reason if that is more than one.
    pub fn signatures(&self) -> (usize, Option<&str>) {
        let mut most = (1, None);
        for (rule, reason) in &self.rules {
            if let Some(signatures) = rule.signatures().filter(|&signatures| signatures > most.0) {
                most = (signatures, Some(reason.as_str()));
            }
        }
        most
    }
}
