//! The lines that say how an amount was found, and where the money of a case goes.

use rentgate::domain::{amount::Price, cost::Comparison};
use serde_json::{Value, json};

use super::{quote, quoted};
use crate::support::{Draft, TODAY, training};

/// 2,000 useful hours on eight GPUs, whose 14 days hold 2,688.
fn with_quote(terms: Value) -> Draft {
    quoted(training().with("rows[0].hours.expected", "2000").with("rows[0].demand.base", "2000"), terms)
}

fn price(draft: &Draft) -> Price {
    let row = &draft.identified().rows[0];
    Price::of(row, &row.quotes[0]).unwrap()
}

#[test]
fn the_working_has_a_line_for_each_part_of_the_price() {
    let by_the_node = json!({"rate": "16", "rate_per": "node_hour", "gpus_per_node": 8});
    let with = |mut terms: Value, more: Value| {
        terms.as_object_mut().unwrap().extend(more.as_object().unwrap().clone());
        terms
    };
    let block = |more| with(json!({"model": "reserved", "rate": "2", "gpus": 4, "overflow_rate": "3"}), more);
    let spot = json!({"interrupt_probability": "0.05", "per": "hour", "checkpoint_minutes": 10, "save_seconds": 20,
        "restart_minutes": 5});
    let quotes = [
        json!({"amount": "5000"}),
        json!({"rate": "2", "amount": "4000"}),
        json!({"rate": "2", "amount": "4500", "prepayment": {"amount": "4200"}}),
        json!({"rate": "2", "useful_share": "0.8", "extras": [{"name": "Storage", "amount": "100"}]}),
        json!({"model": "spot", "rate": "1"}),
        json!({"model": "spot", "rate": "1", "spot": spot}),
        by_the_node.clone(),
        block(json!({"gpus": 8, "prepayment": {"amount": "1200", "annual_rate": "0.1", "months": "3"}})),
        block(by_the_node),
        block(json!({"rate": "1460", "rate_per": "gpu_month"})),
        block(json!({"gpus": 8, "useful_share": "0.8", "burst_hours": {"base": "80"}})),
    ];

    let workings = quotes.map(|terms| {
        let price = price(&with_quote(terms));
        assert!(price.working.iter().any(|line| line.what == "GPUs" && Some(line.how.as_str()) == price.formula()));
        let lines = price.working.iter().map(|line| format!("{}: {} = {}\n", line.what, line.how, line.result));
        format!("{}In all {}\n", String::from_iter(lines), price.total)
    });

    insta::assert_snapshot!(workings.join("\n"));
}

#[test]
fn only_a_rate_for_hours_as_they_are_used_needs_the_hours() {
    let has_price = |terms| {
        let row = &quoted(training().without("rows[0].hours.expected"), terms).identified().rows[0];
        Price::of(row, &row.quotes[0]).is_ok()
    };
    let terms = [json!({"rate": "2"}), json!({"amount": "9"}), json!({"model": "reserved", "rate": "2", "gpus": 8})];

    assert_eq!(terms.map(has_price), [false, true, true]);
}

#[test]
fn an_amount_keeps_its_hundredths_and_a_smaller_coin() {
    let total = |currency| price(&with_quote(json!({"amount": "100.1234", "currency": currency}))).total.amount;

    assert_eq!(["JPY", "USD", "KWD"].map(|currency| total(currency).to_string()), ["100.12", "100.12", "100.123"]);
}

#[test]
fn a_case_is_split_into_useful_lost_and_idle_money_and_priced_by_the_hours_that_it_serves() {
    let split = |terms| {
        let comparison = Comparison::of(&with_quote(terms).identified().rows[0], TODAY);
        let case = comparison.quotes[0].priced().unwrap().cases.base.unwrap();
        let figures = [case.spend.useful, case.spend.lost, case.spend.idle, case.per_useful_hour.unwrap()];
        figures.map(|figure| figure.normalize().to_string())
    };
    let block = |gpus| json!({"model": "reserved", "rate": "2", "gpus": gpus, "useful_share": "0.8"});

    assert_eq!(split(block(8)), ["4000", "1000", "376", "2.688"]);
    assert_eq!(split(block(5)), ["2688", "672", "0", "2.5"]);
    assert_eq!(split(json!({"rate": "2", "amount": "4000"})), ["4000", "0", "0", "2"]);
    let spot = json!({"interrupt_probability": "0.5", "per": "hour", "checkpoint_minutes": 10, "save_seconds": 20,
        "restart_minutes": 5});
    let [useful, lost, idle, _] = split(json!({"model": "spot", "rate": "1", "spot": spot}));
    assert!(useful == "2000" && lost != "0" && idle == "0", "{lost} lost and {idle} idle");
}

#[test]
fn a_commitment_breaks_even_against_what_on_demand_really_comes_to() {
    // It costs 5,376 for 2,688 hours.
    let block = quote(json!({"model": "reserved", "rate": "2", "gpus": 8}));
    let financed = json!({"amount": "3360", "annual_rate": "0.1", "months": "12"});
    let extras = json!([{"name": "Storage", "amount": "1008"}]);
    for (on_demand, utilisation) in [
        (json!({"rate": "4"}), "0.5"),
        (json!({"rate": "4", "amount": "10000"}), "0.4"),
        (json!({"rate": "4", "amount": "9344", "extras": extras, "prepayment": financed}), "0.375"),
    ] {
        let draft = with_quote(json!({})).with("rows[0].quotes", [block.clone(), quote(on_demand)]);

        let comparison = Comparison::of(&draft.identified().rows[0], TODAY);

        let versus = comparison.quotes[0].priced().unwrap().versus.as_ref().unwrap();
        assert_eq!(versus.break_even.unwrap().normalize().to_string(), utilisation);
    }
}
