//! The policy as programs and files spell it: reviewers by their addresses, and limits in the home currency.

use rust_decimal::Decimal;
use serde::{Deserialize, Deserializer, Serialize, de::Error};
use serde_json::Value;
use time::Date;
use utoipa::ToSchema;
use uuid::Uuid;

use crate::{
    domain::{
        access::{Account, Permission, Person, email_key},
        budget::Budget,
        evaluation::{Expected, QuestionKey},
        home_currency::{ExchangeRate, HomeCurrency},
        money::{Currency, Money},
        policy::{Condition, Needs, OwnQuestion, Policy, Rule},
        text::quoted,
        validation::ValidationErrors,
    },
    web::api::request::{from_text, read_body},
};

/// The organisation’s rules, questions, budgets and exchange rates.
#[derive(Default, Serialize, Deserialize, ToSchema)]
#[serde(default, deny_unknown_fields)]
#[schema(as = Policy)]
pub struct PolicyDocument {
    /// The home currency. Without one, totals and limits stay by currency.
    #[serde(deserialize_with = "from_text")]
    #[schema(value_type = Option<String>)]
    currency: Option<Currency>,
    rates: Vec<PolicyRate>,
    rules: Vec<PolicyRule>,
    questions: Vec<PolicyQuestion>,
    budgets: Vec<PolicyBudget>,
}

/// From a day on, one unit of `currency` is worth `rate` of the home currency.
#[derive(Serialize, Deserialize, ToSchema)]
#[serde(deny_unknown_fields)]
struct PolicyRate {
    #[serde(deserialize_with = "from_text")]
    #[schema(value_type = String)]
    currency: Currency,
    #[serde(deserialize_with = "from_text")]
    rate: Decimal,
    #[serde(deserialize_with = "from_text")]
    from: Date,
}

/// When it applies, and either `signatures` or `reviewers`.
#[derive(Serialize, Deserialize, ToSchema)]
#[serde(deny_unknown_fields)]
struct PolicyRule {
    name: String,
    when: When,
    /// How many different reviewers must sign.
    #[serde(skip_serializing_if = "Option::is_none")]
    signatures: Option<usize>,
    /// E-mail addresses. One of these reviewers must sign.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    reviewers: Vec<String>,
}

/// A question that is part of the gate wherever `when` holds.
#[derive(Serialize, Deserialize, ToSchema)]
#[serde(deny_unknown_fields)]
struct PolicyQuestion {
    /// Evaluations answer it under `questions.KEY`.
    #[schema(value_type = String)]
    key: QuestionKey,
    text: String,
    when: When,
    kind: QuestionKind,
    #[serde(skip_serializing_if = "Option::is_none")]
    must_be: Option<RequiredAnswer>,
}

/// Whether a question is answered by `choice` or by `answer`.
#[derive(Clone, Copy, Serialize, Deserialize, ToSchema)]
#[serde(rename_all = "snake_case")]
enum QuestionKind {
    YesNo,
    Text,
}

/// The only answer that passes.
#[derive(Clone, Copy, Serialize, Deserialize, ToSchema)]
#[serde(rename_all = "snake_case")]
enum RequiredAnswer {
    Yes,
    No,
}

/// An amount in the home currency for some days, both included.
#[derive(Serialize, Deserialize, ToSchema)]
#[serde(deny_unknown_fields)]
struct PolicyBudget {
    /// Without one, it is for all teams together.
    #[serde(skip_serializing_if = "Option::is_none")]
    team: Option<String>,
    #[serde(deserialize_with = "from_text")]
    from: Date,
    #[serde(deserialize_with = "from_text")]
    to: Date,
    #[serde(deserialize_with = "from_text")]
    amount: Decimal,
}

/// Which deals a rule or a question is for.
#[derive(Clone, Copy, Serialize, ToSchema)]
#[serde(untagged)]
enum When {
    Kind(DealKind),
    Above(Limit),
}

/// A condition that needs no figure.
#[derive(Clone, Copy, Serialize, Deserialize, ToSchema)]
#[serde(rename_all = "snake_case")]
enum DealKind {
    Always,
    Commitment,
    DataLeaves,
    OverBudget,
}

/// Deals above an amount, and those that cannot be held against it.
#[derive(Clone, Copy, Serialize, Deserialize, ToSchema)]
#[serde(deny_unknown_fields)]
struct Limit {
    #[serde(deserialize_with = "from_text")]
    above: Decimal,
    /// Only if it is not the home currency.
    #[serde(default, deserialize_with = "from_text", skip_serializing_if = "Option::is_none")]
    #[schema(value_type = Option<String>)]
    currency: Option<Currency>,
}

/// A derived reader would only say that no variant fits, and not why.
impl<'de> Deserialize<'de> for When {
    fn deserialize<D: Deserializer<'de>>(from: D) -> Result<Self, D::Error> {
        let when = match Value::deserialize(from)? {
            word @ Value::String(_) => DealKind::deserialize(word).map(Self::Kind),
            object @ Value::Object(_) => Limit::deserialize(object).map(Self::Above),
            _ => return Err(Error::custom(r#"Give a word such as "always", or {"above": "10000"}"#)),
        };
        when.map_err(Error::custom)
    }
}

impl When {
    fn of(condition: Condition, home: Option<Currency>) -> Self {
        match condition {
            Condition::Always => Self::Kind(DealKind::Always),
            Condition::Commitment => Self::Kind(DealKind::Commitment),
            Condition::DataLeaves => Self::Kind(DealKind::DataLeaves),
            Condition::OverBudget => Self::Kind(DealKind::OverBudget),
            Condition::Above(Money { amount, currency }) => {
                Self::Above(Limit { above: amount, currency: Some(currency).filter(|&it| Some(it) != home) })
            }
        }
    }

    fn condition(self, owner: &str, home: Option<Currency>) -> Result<Condition, ValidationErrors> {
        Ok(match self {
            Self::Kind(DealKind::Always) => Condition::Always,
            Self::Kind(DealKind::Commitment) => Condition::Commitment,
            Self::Kind(DealKind::DataLeaves) => Condition::DataLeaves,
            Self::Kind(DealKind::OverBudget) => Condition::OverBudget,
            Self::Above(Limit { above, currency }) => {
                let Some(currency) = currency.or(home) else {
                    let message = "Give the currency of this limit, or give the policy a home currency";
                    return Err(ValidationErrors::at(format!("{owner}.when.currency"), message));
                };
                Condition::Above(Money { amount: above, currency })
            }
        })
    }
}

impl PolicyDocument {
    pub(super) fn of(policy: &Policy, accounts: &[Account]) -> Self {
        let home = policy.currency();
        let rates = policy.home.iter().flat_map(HomeCurrency::rates);
        Self {
            currency: home,
            rates: rates.map(|&ExchangeRate { currency, rate, from }| PolicyRate { currency, rate, from }).collect(),
            rules: policy.rules.iter().map(|rule| PolicyRule::of(rule, home, accounts)).collect(),
            questions: policy.questions.iter().map(|question| PolicyQuestion::of(question, home)).collect(),
            budgets: policy.budgets.iter().map(PolicyBudget::of).collect(),
        }
    }

    /// Reads a file for a command that has no accounts. Its rules are left out, since they ask nothing of the gate.
    pub fn read_without_rules(bytes: &[u8]) -> Result<Policy, ValidationErrors> {
        let document: Self = read_body(bytes)?;
        let policy = Self { rules: Vec::new(), ..document }.into_policy(&Policy::default(), &[])?;
        policy.check()?;
        Ok(policy)
    }

    /// Rules keep the ids that they have in `before`, so that the same document changes nothing.
    pub(super) fn into_policy(self, before: &Policy, accounts: &[Account]) -> Result<Policy, ValidationErrors> {
        let currency = self.currency;
        if currency.is_none() && !self.rates.is_empty() {
            return Err(ValidationErrors::at(
                "currency",
                "Exchange rates lead into the home currency, so they need one",
            ));
        }
        let rates =
            self.rates.into_iter().map(|it| ExchangeRate { currency: it.currency, rate: it.rate, from: it.from });
        let rates: Vec<_> = rates.collect();
        Policy::check_sizes(self.rules.len(), self.questions.len(), self.budgets.len(), rates.len())?;
        if let Some(currency) = currency {
            Policy::check_rates(currency, &rates)?;
        }
        let mut policy = Policy {
            home: currency.map(|currency| HomeCurrency::new(currency, rates)),
            budgets: self.budgets.into_iter().map(PolicyBudget::into_budget).collect(),
            ..Policy::default()
        };
        let mut unclaimed: Vec<_> = before.rules.iter().collect();
        for (position, rule) in self.rules.into_iter().enumerate() {
            let earlier = unclaimed.iter().position(|earlier| earlier.name == rule.name.trim());
            let earlier = earlier.map(|position| unclaimed.remove(position));
            policy.rules.push(rule.into_rule(&format!("rules[{position}]"), currency, earlier, accounts)?);
        }
        for (position, question) in self.questions.into_iter().enumerate() {
            policy.questions.push(question.into_question(&format!("questions[{position}]"), currency)?);
        }
        Ok(policy)
    }
}

impl PolicyRule {
    fn of(rule: &Rule, home: Option<Currency>, accounts: &[Account]) -> Self {
        let account = |person: &Person| accounts.iter().find(|account| account.id == person.id);
        Self {
            name: rule.name.clone(),
            when: When::of(rule.when, home),
            signatures: rule.signatures(),
            reviewers: rule.reviewers().iter().filter_map(account).map(|account| account.email.clone()).collect(),
        }
    }

    fn into_rule(
        self,
        path: &str,
        home: Option<Currency>,
        earlier: Option<&Rule>,
        accounts: &[Account],
    ) -> Result<Rule, ValidationErrors> {
        let mut reviewers = Vec::new();
        for (position, email) in self.reviewers.iter().enumerate() {
            let Some(person) = reviewer(email, earlier, accounts) else {
                let message = format!("{} is not the address of an active reviewer", quoted(email));
                return Err(ValidationErrors::at(format!("{path}.reviewers[{position}]"), message));
            };
            if !reviewers.contains(&person) {
                reviewers.push(person);
            }
        }
        let needs = match (self.signatures, reviewers.is_empty()) {
            (Some(signatures), true) => Needs::Signatures(signatures),
            (None, false) => Needs::Reviewers(reviewers),
            _ => return Err(ValidationErrors::at(path, "Give either `signatures` or `reviewers`, and not both")),
        };
        let id = earlier.map_or_else(Uuid::new_v4, |earlier| earlier.id);
        Ok(Rule { id, name: self.name.trim().into(), when: self.when.condition(path, home)?, needs })
    }
}

/// Someone whom the rule names already may stay after they have left, so that what was read can be sent back.
fn reviewer(email: &str, earlier: Option<&Rule>, accounts: &[Account]) -> Option<Person> {
    let key = email_key(email);
    let account = accounts.iter().find(|account| email_key(&account.email) == key)?;
    let named = earlier.and_then(|rule| rule.reviewers().iter().find(|person| person.id == account.id));
    named.cloned().or_else(|| account.may(Permission::Decide).then(|| account.person()))
}

impl PolicyQuestion {
    fn of(question: &OwnQuestion, home: Option<Currency>) -> Self {
        let (kind, must_be) = match question.expects {
            Expected::YesOrNo => (QuestionKind::YesNo, None),
            Expected::Yes => (QuestionKind::YesNo, Some(RequiredAnswer::Yes)),
            Expected::No => (QuestionKind::YesNo, Some(RequiredAnswer::No)),
            Expected::Text => (QuestionKind::Text, None),
        };
        let when = When::of(question.when, home);
        Self { key: question.key.clone(), text: question.text.clone(), when, kind, must_be }
    }

    fn into_question(self, path: &str, home: Option<Currency>) -> Result<OwnQuestion, ValidationErrors> {
        let expects = match (self.kind, self.must_be) {
            (QuestionKind::YesNo, None) => Expected::YesOrNo,
            (QuestionKind::YesNo, Some(RequiredAnswer::Yes)) => Expected::Yes,
            (QuestionKind::YesNo, Some(RequiredAnswer::No)) => Expected::No,
            (QuestionKind::Text, None) => Expected::Text,
            (QuestionKind::Text, Some(_)) => {
                return Err(ValidationErrors::at(format!("{path}.must_be"), "Only a yes or a no can be required"));
            }
        };
        Ok(OwnQuestion {
            key: self.key,
            text: self.text.trim().into(),
            when: self.when.condition(path, home)?,
            expects,
        })
    }
}

impl PolicyBudget {
    fn of(budget: &Budget) -> Self {
        let team = (!budget.is_for_all()).then(|| budget.team.clone());
        Self { team, from: budget.from, to: budget.to, amount: budget.amount }
    }

    fn into_budget(self) -> Budget {
        Budget { team: self.team.unwrap_or_default().trim().into(), from: self.from, to: self.to, amount: self.amount }
    }
}
