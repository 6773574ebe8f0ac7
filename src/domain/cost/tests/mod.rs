//! Every rate here is made up.

mod advice;
mod bad_values;
mod properties;
mod sentences;
mod simulation;

use rust_decimal::Decimal;
use serde_json::{Value, json};
use time::{Date, macros::date};

use super::*;
use crate::domain::evaluation::{Cases, Evaluation};

const TODAY: Date = date!(2027 - 01 - 15);

fn number(text: &str) -> Decimal {
    text.parse().unwrap()
}

/// `base` with the members of `changes` put in.
fn with(mut base: Value, changes: Value) -> Value {
    base.as_object_mut().unwrap().extend(changes.as_object().unwrap().clone());
    base
}

fn on_demand(changes: Value) -> Value {
    let quote =
        json!({"provider": "Birch", "model": "on_demand", "rate": "3", "currency": "USD", "quoted_on": "2027-01-08"});
    with(quote, changes)
}

/// 10 GPUs for 10 days: 2,400 GPU-hours for USD 4,800, which buy 1,600 hours on demand.
fn reserved(changes: Value) -> Value {
    let terms = json!({
        "provider": "Alder", "model": "reserved", "rate": "2",
        "ramp": [{"from": "2027-02-01", "gpus": 10}], "until": "2027-02-10",
    });
    with(on_demand(terms), changes)
}

fn spot(changes: Value) -> Value {
    let terms = json!({"interrupt_probability": "0.05", "per": "hour", "checkpoint_minutes": 10, "save_seconds": 20, "restart_minutes": 5});
    on_demand(json!({"provider": "Cedar", "model": "spot", "rate": "0.60", "spot": with(terms, changes)}))
}

fn evaluation(json: Value) -> Evaluation {
    let mut evaluation = Evaluation::from_json(&json).unwrap();
    evaluation.identify(1);
    evaluation
}

fn row([low, base, high]: [u32; 3], quotes: &[Value]) -> Row {
    evaluation(json!({"rows": [{"demand": {"low": low, "base": base, "high": high}, "quotes": quotes}]})).rows.remove(0)
}

fn compare(demand: [u32; 3], quotes: &[Value]) -> Comparison {
    Comparison::of(&row(demand, quotes), TODAY)
}

const DEMAND: [u32; 3] = [1000, 1400, 2000];

#[test]
fn a_rate_is_taken_as_quoted_and_converted_in_sight() {
    for (quoted, how) in [
        (
            json!({"rate": "16", "rate_per": "node_hour", "gpus_per_node": 8}),
            "USD 16.00 for one node for an hour ÷ 8 GPUs",
        ),
        (
            json!({"rate": "1460", "rate_per": "gpu_month", "gpus_per_node": 8}),
            "USD 1,460.00 for one GPU for a month ÷ 730 hours",
        ),
        (
            json!({"rate": "5840", "rate_per": "node_month", "gpus_per_node": 4}),
            "USD 5,840.00 for one node for a month ÷ 4 GPUs ÷ 730 hours",
        ),
    ] {
        let comparison = compare(DEMAND, &[on_demand(quoted)]);
        let priced = comparison.quotes[0].priced().unwrap();
        assert_eq!(priced.cases.low.unwrap().total, number("2000"));
        assert_eq!(priced.facts[0], Calculation::new("Rate per GPU-hour", how, "USD 2.00"));
    }
}

#[test]
fn only_a_dated_exchange_rate_ranks_two_currencies() {
    let in_euros = |exchange| [on_demand(json!({})), reserved(json!({"currency": "EUR", "exchange": exchange}))];
    for unusable in [Value::Null, json!("2027-01-16")] {
        let comparison = compare(DEMAND, &in_euros(json!({"currency": "USD", "rate": "1.2", "as_of": unusable})));
        let block = comparison.quotes[1].priced().unwrap();
        assert!(comparison.cheapest.is_empty() && block.versus.is_none());
        assert!(block.notes.iter().any(|note| note.starts_with("The exchange rate is not used")));
    }

    let comparison = compare(DEMAND, &in_euros(json!({"currency": "USD", "rate": "1.2", "as_of": "2027-01-14"})));
    let block = comparison.quotes[1].priced().unwrap();
    assert_eq!(comparison.cheapest, Cases { low: Some(0), base: Some(0), high: Some(1) });
    assert_eq!(block.versus.as_ref().unwrap().break_even, Some(number("0.8")));
    assert_eq!(block.cases.base.unwrap().total, number("4800"), "its own figures stay in euros");
}

#[test]
fn the_latest_exchange_rate_serves_every_quote_in_its_currency() {
    let euros =
        |rate, day| on_demand(json!({"currency": "EUR", "exchange": {"currency": "USD", "rate": rate, "as_of": day}}));
    let untyped = on_demand(json!({"currency": "EUR", "rate": "2.9"}));
    let quotes = [on_demand(json!({})), euros("1.01", "2027-01-10"), euros("1.5", "2027-01-02"), untyped];
    assert_eq!(compare(DEMAND, &quotes).cheapest.base, Some(3));
}

#[test]
fn one_case_is_enough_to_begin() {
    let evaluation = evaluation(json!({"rows": [{"demand": {"base": 1700}, "quotes": [on_demand(json!({}))]}]}));
    let answer = "Birch (on demand) costs USD 5,100.00 in the base case, or USD 3.00 per useful GPU-hour.";
    assert_eq!(Comparison::of(&evaluation.rows[0], TODAY).answer, [answer]);
}

#[test]
fn the_low_case_keeps_a_whole_base_useful() {
    let block = reserved(json!({"useful_share": "0.8", "burst_hours": {"low": 100}, "overflow_rate": 3}));
    let comparison = compare(DEMAND, &[block]);
    let facts = &comparison.quotes[0].priced().unwrap().facts;
    let floor = facts.iter().find(|fact| fact.what == "GPUs that the low case keeps busy").unwrap();
    assert_eq!(floor.result, "4 GPUs", "900 useful hours are 1,125 running ones, or 4.7 GPUs for 240 hours");
}

#[test]
fn a_snapshot_keeps_a_quote_that_has_since_expired() {
    let quotes = [reserved(json!({"valid_until": "2027-01-20"})), on_demand(json!({})), spot(json!({})), json!({})];
    let evaluation = evaluation(json!({"rows": [{"demand": {"base": 1400}, "quotes": quotes}]}));
    let row = &evaluation.rows[0];
    let stored = serde_json::from_str(&json!(Snapshot::of(&evaluation, TODAY)).to_string()).unwrap();

    assert_eq!(Assessment::read(&stored, &row.id).unwrap(), Assessment::of(&evaluation, row, TODAY));
    assert_eq!(
        Comparison::of(row, date!(2027 - 01 - 21)).quotes[0].status,
        QuoteStatus::Expired(date!(2027 - 01 - 20))
    );
}
