use rentgate::domain::amount::cautions;
use serde_json::{Value, json};
use time::macros::date;

use super::{quote, quoted};
use crate::support::{Draft, reserved, training};

fn keys(draft: Draft) -> Vec<String> {
    cautions(&draft.identified(), date!(2027 - 01 - 15)).into_iter().map(|caution| caution.address.key).collect()
}

fn beside(chosen: Value, other: Value) -> Draft {
    let draft = training().with("rows[0].quotes", [quote(chosen), quote(other)]);
    draft.with("rows[0].quotes[1].chosen", false).with("rows[0].quotes[1].provider", "Birch")
}

#[test]
fn a_total_may_be_one_per_cent_below_its_rate() {
    assert_eq!(keys(quoted(training(), json!({"rate": 1, "amount": 1683}))), [""; 0]);
    assert_eq!(keys(quoted(training(), json!({"rate": 1, "amount": 1682}))), ["amount"]);
}

#[test]
fn a_price_of_zero_is_pointed_out() {
    assert_eq!(keys(quoted(training(), json!({"amount": 0}))), ["amount"]);
    assert_eq!(keys(quoted(training(), json!({"rate": 0}))), ["rate"]);
}

#[test]
fn two_chosen_quotes_are_pointed_out() {
    let both = beside(json!({"amount": 5}), json!({"amount": 6})).with("rows[0].quotes[1].chosen", true);
    assert_eq!(keys(both), ["quotes"]);
}

#[test]
fn rates_that_are_too_far_apart_suggest_a_wrong_unit() {
    let against = |other| keys(beside(json!({"rate": 2}), other));
    assert_eq!(against(json!({"rate": 8})), [""; 0]);
    assert_eq!(against(json!({"rate": "16.8"})), ["rate_per"]);
    assert_eq!(against(json!({"rate": "7.6", "gpus_per_node": 4})), ["rate_per"]);
    assert_eq!(against(json!({"rate": "16.8", "rate_per": "node_hour", "gpus_per_node": 8})), [""; 0]);
    assert_eq!(against(json!({"rate": 450, "currency": "JPY"})), ["why_chosen"], "unranked, but no wrong unit");
}

#[test]
fn the_dearer_quote_needs_a_reason() {
    let by_rate = || beside(json!({"model": "on_demand", "rate": 3}), json!({"model": "on_demand", "rate": 2}));
    let told = cautions(&by_rate().identified(), date!(2027 - 01 - 15));
    assert!(told[0].message.ends_with("Birch (on demand) costs USD 1,700.00 less in the base case."), "{told:?}");

    assert_eq!(keys(beside(json!({"amount": 6}), json!({"amount": 5}))), ["why_chosen"]);
    assert_eq!(keys(by_rate().with("rows[0].quotes[0].why_chosen", "TBD")), ["why_chosen"]);
    assert_eq!(keys(by_rate().with("rows[0].quotes[0].why_chosen", "Birch has no stock")), [""; 0]);
    assert_eq!(keys(by_rate().with("rows[0].quotes[1].valid_until", "2027-01-14")), [""; 0]);
}

#[test]
fn a_reservation_says_how_it_renews() {
    let silent = || reserved().without("rows[0].supply.notice_by").without("diligence");
    assert_eq!(keys(silent()), ["notice_by"]);
    assert_eq!(keys(silent().with("rows[0].supply.notice_days", 7)), [""; 0]);
    assert_eq!(keys(silent().with("rows[0].supply.renews", false)), [""; 0]);
    assert_eq!(keys(silent().with("diligence.renewal.note", "Notice 90 days before the end")), ["notice_by"]);
}

#[test]
fn a_deposit_says_when_it_is_due() {
    let deposit = || training().with("rows[0].quotes[0].prepayment.share", "0.25");
    assert_eq!(keys(deposit()), ["prepayment.due"]);
    assert_eq!(keys(deposit().with("rows[0].quotes[0].prepayment.due", "2027-01-25")), [""; 0]);
}

#[test]
fn a_notice_day_outside_the_term_is_pointed_out() {
    let by = |day| keys(reserved().with("rows[0].supply.notice_by", day));
    assert_eq!([by("2027-02-01"), by("2027-02-14")], [[""; 0]; 2]);
    assert_eq!([by("2027-01-31"), by("2028-02-01")], [["notice_by"]; 2]);
    assert_eq!(keys(reserved().with("rows[0].supply.notice_days", 90)), ["notice_days"]);
}

#[test]
fn a_quote_that_lacks_only_an_exchange_rate_may_be_the_cheaper_one() {
    let in_euros = || beside(json!({"amount": 5}), json!({"amount": 6, "currency": "EUR"}));
    let exchange = json!({"currency": "USD", "rate": "1.1", "as_of": "2027-01-08"});

    assert_eq!(keys(in_euros()), ["why_chosen"]);
    assert_eq!(keys(in_euros().with("rows[0].quotes[1].exchange", exchange)), [""; 0]);
}
