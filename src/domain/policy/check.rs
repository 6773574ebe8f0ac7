//! What makes a policy usable. The Policy page and the API refuse the same, at the paths of the API's document.

use std::collections::BTreeSet;

use rust_decimal::Decimal;

use super::{Condition, Needs, Policy};
use crate::domain::{
    budget::team_key,
    calendar::format_date,
    home_currency::ExchangeRate,
    money::Currency,
    number::format_number,
    text::{self, comparison_key, quoted},
    validation::ValidationErrors,
};

const MAX_RULES: usize = 250;
const MAX_QUESTIONS: usize = 50;
const MAX_BUDGETS: usize = 500;
const MAX_RATES: usize = 2_000;
const MAX_SIGNATURES: usize = 10;
const NAME_LENGTH: usize = 60;
const TEAM_LENGTH: usize = 100;
const QUESTION_LENGTH: usize = 300;
const MAX_RATE: u32 = 1_000_000_000;
const MAX_AMOUNT: u64 = 1_000_000_000_000_000;

fn check_line(errors: &mut ValidationErrors, path: String, line: &str, most: usize, if_blank: &str) {
    if let Err(message) = text::storable(line, most) {
        errors.add(path, message);
    } else if comparison_key(line).is_empty() {
        errors.add(path, if_blank);
    }
}

fn check_amount(errors: &mut ValidationErrors, path: String, amount: Decimal) {
    if amount < Decimal::ZERO {
        errors.add(path, "Give an amount of zero or more");
    } else if amount > MAX_AMOUNT.into() {
        errors.add(path, format!("Give an amount of at most {}", format_number(MAX_AMOUNT.into())));
    }
}

fn check_condition(errors: &mut ValidationErrors, owner: &str, condition: Condition) {
    if let Condition::Above(limit) = condition {
        check_amount(errors, format!("{owner}.when.above"), limit.amount);
    }
}

impl Policy {
    pub fn check(&self) -> Result<(), ValidationErrors> {
        let rates = self.home.as_ref().map_or(0, |home| home.rates().len());
        Self::check_sizes(self.rules.len(), self.questions.len(), self.budgets.len(), rates)?;
        if let Some(home) = &self.home {
            Self::check_rates(home.currency, home.rates())?;
        }
        let mut errors = ValidationErrors::default();
        self.check_rules(&mut errors);
        self.check_questions(&mut errors);
        self.check_budgets(&mut errors);
        errors.into_result()
    }

    /// Apart from the rest, so that a document which is far too long is refused before it is looked into.
    pub fn check_sizes(rules: usize, questions: usize, budgets: usize, rates: usize) -> Result<(), ValidationErrors> {
        let mut errors = ValidationErrors::default();
        for (list, length, most) in [
            ("rules", rules, MAX_RULES),
            ("questions", questions, MAX_QUESTIONS),
            ("budgets", budgets, MAX_BUDGETS),
            ("rates", rates, MAX_RATES),
        ] {
            if length > most {
                errors.add(list, format!("The policy holds at most {} {list}", format_number(most.into())));
            }
        }
        errors.into_result()
    }

    /// Apart from the rest, since a policy keeps its rates sorted, and a document's are refused by their positions.
    pub fn check_rates(home: Currency, rates: &[ExchangeRate]) -> Result<(), ValidationErrors> {
        let mut errors = ValidationErrors::default();
        let mut seen = BTreeSet::new();
        for (position, &ExchangeRate { currency, rate, from }) in rates.iter().enumerate() {
            let path = format!("rates[{position}]");
            if currency == home {
                errors.add(format!("{path}.currency"), format!("{home} is the home currency, so it needs no rate"));
            } else if rate <= Decimal::ZERO || rate > MAX_RATE.into() {
                let most = format_number(MAX_RATE.into());
                errors.add(format!("{path}.rate"), format!("Give a rate above zero, and of at most {most}"));
            } else if !seen.insert((currency, from)) {
                let message = format!("There is already a rate for {currency} from {}", format_date(from));
                errors.add(format!("{path}.from"), message);
            }
        }
        errors.into_result()
    }

    fn check_rules(&self, errors: &mut ValidationErrors) {
        for (position, rule) in self.rules.iter().enumerate() {
            let path = format!("rules[{position}]");
            check_line(errors, format!("{path}.name"), &rule.name, NAME_LENGTH, "Give the rule a name");
            check_condition(errors, &path, rule.when);
            match &rule.needs {
                Needs::Signatures(1..=MAX_SIGNATURES) => {}
                Needs::Signatures(_) => {
                    errors.add(format!("{path}.signatures"), format!("Ask for 1 to {MAX_SIGNATURES} signatures"));
                }
                Needs::Reviewers(reviewers) if reviewers.is_empty() => {
                    errors.add(format!("{path}.reviewers"), "Choose at least one reviewer");
                }
                Needs::Reviewers(_) => {}
            }
        }
    }

    fn check_questions(&self, errors: &mut ValidationErrors) {
        for (position, question) in self.questions.iter().enumerate() {
            let path = format!("questions[{position}]");
            check_line(errors, format!("{path}.text"), &question.text, QUESTION_LENGTH, "Write the question");
            check_condition(errors, &path, question.when);
            if self.questions[..position].iter().any(|earlier| earlier.key == question.key) {
                let key = quoted(question.key.as_str());
                errors.add(format!("{path}.key"), format!("Another question has the key {key}"));
            }
        }
    }

    fn check_budgets(&self, errors: &mut ValidationErrors) {
        if self.home.is_none() && !self.budgets.is_empty() {
            errors.add("currency", "Budgets are in the home currency, so they need one");
        }
        let scopes: Vec<_> = self.budgets.iter().map(|it| (it.from, it.to, team_key(&it.team))).collect();
        for (position, budget) in self.budgets.iter().enumerate() {
            let path = format!("budgets[{position}]");
            if !budget.is_for_all() {
                let if_blank = "Name the team, or leave this empty for all teams";
                check_line(errors, format!("{path}.team"), &budget.team, TEAM_LENGTH, if_blank);
            }
            check_amount(errors, format!("{path}.amount"), budget.amount);
            if budget.to < budget.from {
                errors.add(format!("{path}.to"), format!("Give {} or a later day", format_date(budget.from)));
            }
            if scopes[..position].contains(&scopes[position]) {
                let message = format!("There is already a budget for {}, {}", budget.holder(), budget.period());
                errors.add(format!("{path}.from"), message);
            }
        }
    }
}
