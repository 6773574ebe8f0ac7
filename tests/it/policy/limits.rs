//! Which deals a limit catches, and that a policy of 0.2.0 still catches the same.

use std::collections::{BTreeMap, BTreeSet};

use proptest::{
    collection::{btree_map, vec},
    option,
    prelude::*,
    sample::select,
    test_runner::{Config, TestRunner},
};
use rentgate::domain::{
    amount::Amount,
    budget::OthersTake,
    evaluation::Evaluation,
    policy::{Deal, Policy},
};
use serde_json::{Value, json};
use uuid::Uuid;

use crate::support::{TODAY, seeded};

fn deal(rows: &[Value]) -> Deal {
    let evaluation = Evaluation::from_json(&json!({ "rows": rows })).unwrap();
    Deal::of(&evaluation, &Amount::of(&evaluation))
}

fn row(amount: Option<u32>, currency: &str) -> Value {
    let chosen = json!({"amount": amount, "currency": currency, "quoted_on": "2027-01-08", "chosen": true});
    json!({"quotes": [chosen, {"amount": 99999, "currency": "USD"}]})
}

fn reason(policy: &Value, rows: &[Value]) -> Option<String> {
    let policy: Policy = serde_json::from_value(policy.clone()).unwrap();
    policy.demands(&deal(rows), &OthersTake::default(), TODAY).signatures().1.map(str::to_owned)
}

fn two_above(amount: &str, currency: &str) -> Value {
    let when = json!({"above": {"amount": amount, "currency": currency}});
    json!({"rules": [{"id": Uuid::nil(), "name": "Large", "when": when, "signatures": 2}]})
}

#[test]
fn chosen_quotes_are_summed_across_rows() {
    let policy = two_above("10000", "USD");

    assert_eq!(reason(&policy, &[row(Some(4000), "USD"), row(Some(6000), "USD")]), None);
    assert_eq!(
        reason(&policy, &[row(Some(4001), "USD"), row(Some(6000), "USD")]).unwrap(),
        "USD 10,001.00 is above the limit of USD 10,000.00"
    );
}

#[test]
fn nothing_slips_under_the_limit_by_being_unpriced_free_or_foreign() {
    let policy = two_above("10000", "USD");

    assert_eq!(reason(&policy, &[row(Some(1), "JPY")]).unwrap(), "no limit is set for JPY");
    assert_eq!(reason(&policy, &[row(Some(0), "USD")]).unwrap(), "row 1 is priced at zero");
    assert!(reason(&policy, &[row(Some(1), "USD"), row(None, "USD")]).unwrap().starts_with("row 2 has no price"));
    assert!(reason(&policy, &[json!({})]).is_some());
}

#[test]
fn with_a_home_currency_a_limit_holds_for_every_currency_that_has_a_rate() {
    let mut policy = two_above("50000", "EUR");
    policy["home"] = json!({"currency": "EUR", "rates": [{"currency": "USD", "rate": "0.92", "from": "2027-01-01"}]});

    assert_eq!(reason(&policy, &[row(Some(1722), "USD")]), None);
    assert_eq!(reason(&policy, &[row(Some(54000), "USD")]), None);
    assert_eq!(
        reason(&policy, &[row(Some(30000), "USD"), row(Some(30000), "EUR")]).unwrap(),
        "EUR 57,600.00 (EUR 30,000.00 and USD 30,000.00) is above the limit of EUR 50,000.00"
    );
    assert!(reason(&policy, &[row(Some(1), "JPY")]).unwrap().starts_with("JPY has no exchange rate"));
    assert!(reason(&policy, &[row(None, "USD")]).is_some());
}

/// A row, as far as the policy of 0.2.0 looked at it.
#[derive(Debug, Clone)]
struct OldRow {
    amount: Option<u32>,
    currency: &'static str,
    is_scheduled: bool,
    data_leaves: bool,
}

#[derive(Debug, Clone)]
enum OldTrigger {
    Above(u32, &'static str),
    Commitment,
    DataLeaves,
}

#[derive(Debug, Clone)]
struct OldPolicy {
    second_for_commitments: bool,
    second_above: BTreeMap<&'static str, u32>,
    rules: Vec<OldTrigger>,
}

impl OldPolicy {
    fn stored(&self) -> Value {
        let rule = |(position, trigger): (usize, &OldTrigger)| {
            let when = match trigger {
                OldTrigger::Above(amount, currency) => {
                    json!({"above": {"amount": amount.to_string(), "currency": currency}})
                }
                OldTrigger::Commitment => json!("commitment"),
                OldTrigger::DataLeaves => json!("data_leaves"),
            };
            let reviewers = json!([{"id": Uuid::nil(), "name": "Ana"}]);
            json!({"id": Uuid::max(), "name": position.to_string(), "when": when, "reviewers": reviewers})
        };
        let limits: BTreeMap<_, _> = self.second_above.iter().map(|(code, limit)| (code, limit.to_string())).collect();
        let rules: Vec<_> = self.rules.iter().enumerate().map(rule).collect();
        json!({"second_for_commitments": self.second_for_commitments, "second_above": limits, "rules": rules})
    }

    /// How many signatures 0.2.0 asked for, and under which of its named rules.
    fn asked(&self, rows: &[OldRow]) -> (usize, Vec<String>) {
        let sum = |currency| rows.iter().filter(|it| it.currency == currency).filter_map(|it| it.amount).sum::<u32>();
        let escapes = |limited: &BTreeSet<&str>| {
            rows.iter().any(|row| row.amount.is_none_or(|amount| amount == 0) || !limited.contains(row.currency))
        };
        let is_commitment = rows.iter().any(|row| row.is_scheduled);
        let is_above = self.second_above.iter().any(|(&currency, &limit)| sum(currency) > limit)
            || !self.second_above.is_empty() && escapes(&self.second_above.keys().copied().collect());
        let needs_second = self.second_for_commitments && is_commitment || is_above;

        let limited = self.rules.iter().filter_map(|trigger| match trigger {
            OldTrigger::Above(_, currency) => Some(*currency),
            _ => None,
        });
        let limited = limited.collect();
        let named = self.rules.iter().enumerate().filter(|(_, trigger)| match trigger {
            OldTrigger::Above(limit, currency) => sum(currency) > *limit || escapes(&limited),
            OldTrigger::Commitment => is_commitment,
            OldTrigger::DataLeaves => rows.iter().any(|row| row.data_leaves),
        });
        (1 + usize::from(needs_second), named.map(|(position, _)| position.to_string()).collect())
    }
}

fn old_cases() -> impl Strategy<Value = (OldPolicy, Vec<OldRow>)> {
    let currency = || select(&["EUR", "USD", "JPY"][..]);
    let amount = || select(&[0, 50, 99, 100, 101, 200, 5000][..]);
    let trigger = prop_oneof![
        3 => (amount(), currency()).prop_map(|(amount, currency)| OldTrigger::Above(amount, currency)),
        1 => Just(OldTrigger::Commitment),
        1 => Just(OldTrigger::DataLeaves),
    ];
    let policy = (any::<bool>(), btree_map(currency(), amount(), 0..=3), vec(trigger, 0..5)).prop_map(
        |(second_for_commitments, second_above, rules)| OldPolicy { second_for_commitments, second_above, rules },
    );
    let row = (option::weighted(0.9, amount()), currency(), prop::bool::weighted(0.2), any::<bool>()).prop_map(
        |(amount, currency, is_scheduled, data_leaves)| OldRow { amount, currency, is_scheduled, data_leaves },
    );
    (policy, vec(row, 1..3))
}

#[test]
fn a_policy_of_0_2_0_asks_for_exactly_the_same_signatures() {
    let config = Config { cases: 2_000, ..seeded(2027) };

    let outcome = TestRunner::new(config).run(&old_cases(), |(old, rows)| {
        let written = |old: &OldRow| {
            let mut row = row(old.amount, old.currency);
            row["supply"] = json!({"model": if old.is_scheduled { "scheduled" } else { "on_demand" }});
            row["data"] = json!({"copy": if old.data_leaves { "leaves" } else { "stays" }});
            row
        };
        let policy: Policy = serde_json::from_value(old.stored()).unwrap();
        let deal = deal(&rows.iter().map(written).collect::<Vec<_>>());

        let demands = policy.demands(&deal, &OthersTake::default(), TODAY);

        let named = demands.rules.iter().filter(|(rule, _)| rule.signatures().is_none());
        let named: Vec<_> = named.map(|(rule, _)| rule.name.clone()).collect();
        prop_assert_eq!((demands.signatures().0, named), old.asked(&rows));
        prop_assert_eq!(&serde_json::from_value::<Policy>(json!(policy)).unwrap(), &policy);
        Ok(())
    });

    outcome.unwrap();
}

#[test]
fn a_policy_of_0_2_0_is_described_in_the_same_words() {
    let old = OldPolicy {
        second_for_commitments: true,
        second_above: [("USD", 5000)].into(),
        rules: vec![OldTrigger::DataLeaves],
    };

    let policy: Policy = serde_json::from_value(old.stored()).unwrap();

    assert_eq!(
        policy.describe(),
        "Two reviewers for reserved and scheduled deals; above USD 5,000.00. 0 (Ana) when data leaves"
    );
}
