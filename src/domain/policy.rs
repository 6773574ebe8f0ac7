//! What the organisation asks of an approval: a second reviewer for some deals, and named reviewers for others.

use std::collections::BTreeMap;

use rust_decimal::Decimal;
use serde::{Deserialize, Serialize};
use uuid::Uuid;

use super::{
    access::Person,
    amount::{Amount, AmountSummary},
    evaluation::{DataCopy, Evaluation, Model, Row},
    home_currency::HomeCurrency,
    money::{Currency, Money},
    text::either,
};

pub const MAX_RULES: usize = 50;

#[derive(Debug, Clone, Default, PartialEq, Serialize, Deserialize)]
#[serde(default)]
pub struct Policy {
    /// For reserved and scheduled deals.
    pub second_for_commitments: bool,
    /// For deals whose amount is more than this.
    pub second_above: BTreeMap<Currency, Decimal>,
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub rules: Vec<Rule>,
    /// Without one, totals and limits stay by currency.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub home: Option<HomeCurrency>,
}

/// Some deals also need one of these reviewers.
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
pub struct Rule {
    pub id: Uuid,
    /// What people call this signature, such as `Finance`.
    pub name: String,
    pub when: Trigger,
    pub reviewers: Vec<Person>,
}

#[derive(Debug, Clone, Copy, PartialEq, Serialize, Deserialize)]
pub enum Trigger {
    #[serde(rename = "above")]
    Above(Money),
    #[serde(rename = "commitment")]
    Commitment,
    #[serde(rename = "data_leaves")]
    DataLeaves,
}

/// All that a policy looks at in one version. Lists keep it, so that they can apply today's policy.
#[derive(Debug, Clone, Default, PartialEq, Serialize, Deserialize)]
pub struct Deal {
    pub amount: AmountSummary,
    /// The position of the first row whose price is zero.
    pub free_row: Option<usize>,
    pub is_commitment: bool,
    pub data_leaves: bool,
}

impl Deal {
    pub fn of(evaluation: &Evaluation, amount: &Amount) -> Self {
        let mut rows = amount.rows.iter();
        Self {
            amount: AmountSummary::of(amount, evaluation),
            free_row: rows.position(|row| row.is_priced() && row.sums().iter().all(|sum| sum.amount.is_zero())),
            is_commitment: evaluation.rows.iter().flat_map(Row::models).any(Model::is_committed),
            data_leaves: evaluation.rows.iter().any(|row| row.data.copy == Some(DataCopy::Leaves)),
        }
    }

    /// Why the amount cannot be held against limits in these currencies. It then counts as above every one of them.
    fn escapes_limits(&self, has_limit: impl Fn(Currency) -> bool) -> Option<String> {
        if let Some(position) = self.amount.unpriced_rows.first() {
            return Some(format!("row {} has no price to hold against the limit", position + 1));
        }
        if let Some(position) = self.free_row {
            return Some(format!("row {} is priced at zero", position + 1));
        }
        let foreign = self.amount.sums.iter().find(|sum| !has_limit(sum.currency))?;
        Some(format!("no limit is set for {}", foreign.currency))
    }

    fn exceeds(&self, limit: Money) -> Option<String> {
        let sum = self.amount.sums.iter().find(|sum| sum.currency == limit.currency && sum.amount > limit.amount)?;
        Some(format!("{sum} is above the limit of {limit}"))
    }
}

const IS_COMMITMENT: &str = "it is a reserved or scheduled deal";

impl Policy {
    pub fn is_off(&self) -> bool {
        !self.can_need_a_second() && self.rules.is_empty()
    }

    pub fn can_need_a_second(&self) -> bool {
        self.second_for_commitments || !self.second_above.is_empty()
    }

    /// Why this deal needs a second reviewer, if it does.
    pub fn reason_for_second(&self, deal: &Deal) -> Option<String> {
        if self.second_for_commitments && deal.is_commitment {
            return Some(IS_COMMITMENT.into());
        }
        if self.second_above.is_empty() {
            return None;
        }
        let escapes = deal.escapes_limits(|currency| self.second_above.contains_key(&currency));
        escapes.or_else(|| self.limits().find_map(|limit| deal.exceeds(limit)))
    }

    /// The rules that this deal must meet, each with the reason.
    pub fn rules_for<'a>(&'a self, deal: &'a Deal) -> impl Iterator<Item = (&'a Rule, String)> {
        let has_limit = move |currency| {
            self.rules.iter().any(|rule| matches!(rule.when, Trigger::Above(limit) if limit.currency == currency))
        };
        self.rules.iter().filter_map(move |rule| {
            let reason = match rule.when {
                Trigger::Above(limit) => deal.exceeds(limit).or_else(|| deal.escapes_limits(has_limit)),
                Trigger::Commitment => deal.is_commitment.then(|| IS_COMMITMENT.into()),
                Trigger::DataLeaves => deal.data_leaves.then(|| "a copy of the data leaves".into()),
            };
            Some((rule, reason?))
        })
    }

    pub fn describe(&self) -> String {
        let commitments = self.second_for_commitments.then(|| Trigger::Commitment.describe());
        let limits = self.limits().map(|limit| Trigger::Above(limit).describe());
        let reviewers = match commitments.into_iter().chain(limits).collect::<Vec<_>>().join("; ") {
            cases if cases.is_empty() => "One reviewer".into(),
            cases => format!("Two reviewers {cases}"),
        };
        [reviewers].into_iter().chain(self.rules.iter().map(Rule::describe)).collect::<Vec<_>>().join(". ")
    }

    fn limits(&self) -> impl Iterator<Item = Money> {
        self.second_above.iter().map(|(&currency, &amount)| Money { amount, currency })
    }
}

impl Rule {
    pub fn names(&self, account_id: Uuid) -> bool {
        self.reviewers.iter().any(|reviewer| reviewer.id == account_id)
    }

    /// `Finance (Ana Ruiz or Bo Chen) above USD 100,000.00`.
    pub fn describe(&self) -> String {
        format!("{} ({}) {}", self.name, either(self.reviewers.iter().map(|it| &it.name)), self.when.describe())
    }
}

impl Trigger {
    pub fn describe(self) -> String {
        match self {
            Self::Above(limit) => format!("above {limit}"),
            Self::Commitment => "for reserved and scheduled deals".into(),
            Self::DataLeaves => "when data leaves".into(),
        }
    }
}

#[cfg(test)]
mod tests {
    use serde_json::{Value, json};

    use super::*;

    fn deal(rows: Value) -> Deal {
        let evaluation = Evaluation::from_json(&json!({ "rows": rows })).unwrap();
        Deal::of(&evaluation, &Amount::of(&evaluation))
    }

    fn reason(rows: Value) -> Option<String> {
        let policy: Policy = serde_json::from_value(json!({"second_above": {"USD": "10000"}})).unwrap();
        policy.reason_for_second(&deal(rows))
    }

    fn row(amount: Option<u32>, currency: &str) -> Value {
        let chosen = json!({"amount": amount, "currency": currency, "quoted_on": "2027-01-08", "chosen": true});
        json!({"quotes": [chosen, {"amount": 99999, "currency": "USD"}]})
    }

    #[test]
    fn chosen_quotes_are_summed_across_rows() {
        assert_eq!(reason(json!([row(Some(4000), "USD"), row(Some(6000), "USD")])), None);
        assert_eq!(
            reason(json!([row(Some(4001), "USD"), row(Some(6000), "USD")])).unwrap(),
            "USD 10,001.00 is above the limit of USD 10,000.00"
        );
    }

    #[test]
    fn nothing_slips_under_the_limit_by_being_unpriced_free_or_foreign() {
        assert_eq!(reason(json!([row(Some(1), "JPY")])).unwrap(), "no limit is set for JPY");
        assert_eq!(reason(json!([row(Some(0), "USD")])).unwrap(), "row 1 is priced at zero");
        assert!(reason(json!([row(Some(1), "USD"), row(None, "USD")])).unwrap().starts_with("row 2 has no price"));
        assert!(reason(json!([{}])).is_some());
    }

    #[test]
    fn a_rule_above_an_amount_also_takes_what_cannot_be_held_against_it() {
        let rule = |currency: &str| Rule {
            id: Uuid::nil(),
            name: currency.into(),
            when: Trigger::Above(Money { amount: 100.into(), currency: currency.parse().unwrap() }),
            reviewers: Vec::new(),
        };
        let policy = Policy { rules: vec![rule("EUR"), rule("USD")], ..Policy::default() };
        let needed =
            |row: Value| policy.rules_for(&deal(json!([row]))).map(|(it, _)| it.name.clone()).collect::<Vec<_>>();

        assert_eq!(needed(row(Some(100), "USD")), [""; 0]);
        assert_eq!(needed(row(Some(101), "USD")), ["USD"]);
        for escaping in [row(Some(1), "JPY"), row(Some(0), "USD"), row(None, "USD")] {
            assert_eq!(needed(escaping), ["EUR", "USD"]);
        }
    }
}
