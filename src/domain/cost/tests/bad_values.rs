use super::*;

fn keys(problems: &[FieldProblem]) -> Vec<&str> {
    problems
        .iter()
        .inspect(|problem| assert!(problem.address.field().is_some()))
        .map(|problem| problem.address.key.as_str())
        .collect()
}

#[test]
fn a_bad_value_is_named_at_its_field_and_keeps_only_its_quote_out() {
    let step = |from| json!({"from": from, "gpus": 8});
    for (quote, key) in [
        (on_demand(json!({"rate": -1})), "rate"),
        (on_demand(json!({"useful_share": "1.01"})), "useful_share"),
        (on_demand(json!({"useful_share": 0})), "useful_share"),
        (on_demand(json!({"rate": "1e15", "useful_share": "1e-20"})), "rate"),
        (on_demand(json!({"rate_per": "node_hour", "gpus_per_node": 0})), "gpus_per_node"),
        (on_demand(json!({"extras": [{"amount": -5}]})), "extras"),
        (on_demand(json!({"exchange": {"rate": 0}})), "exchange.rate"),
        (on_demand(json!({"exchange": {"currency": "USD"}})), "exchange.currency"),
        (reserved(json!({"ramp": [step("2027-02-05"), step("2027-02-01")]})), "ramp"),
        (reserved(json!({"ramp": [step("2027-02-01"), step("2027-02-01")]})), "ramp"),
        (reserved(json!({"ramp": [{"from": "2027-02-01", "gpus": 0}]})), "ramp"),
        (reserved(json!({"until": "2027-01-31"})), "until"),
        (reserved(json!({"overflow_rate": -1})), "overflow_rate"),
        (reserved(json!({"burst_hours": {"base": 1401}, "overflow_rate": 3})), "burst_hours.base"),
        (reserved(json!({"burst_hours": {"low": 1000}})), "burst_hours.low"),
        (reserved(json!({"prepayment": {"annual_rate": 8}})), "prepayment.annual_rate"),
        (spot(json!({"interrupt_probability": 1})), "spot.interrupt_probability"),
        (spot(json!({"interrupt_probability": "0.99999999999999999999999"})), "spot.interrupt_probability"),
        (spot(json!({"checkpoint_minutes": null, "run_hours": 500, "nodes": 512})), "spot.interrupt_probability"),
        (spot(json!({"checkpoint_minutes": 0})), "spot.checkpoint_minutes"),
        (spot(json!({"nodes": 0})), "spot.nodes"),
        (spot(json!({"recompute_overhead": "-0.1"})), "spot.recompute_overhead"),
        (spot(json!({"recompute_overhead": "1e9"})), "spot.recompute_overhead"),
    ] {
        let row = row(DEMAND, &[quote.clone(), on_demand(json!({}))]);
        assert_eq!(keys(&bad_values(&row)), [key], "{quote}");
        assert_eq!(Comparison::of(&row, TODAY).cheapest.base, Some(1), "{quote}");
    }
}

#[test]
fn a_bad_demand_is_named_and_nothing_is_priced() {
    for (demand, key) in [([0, 0, 2], "base"), ([3, 2, 4], "low"), ([1, 5, 4], "base"), ([1, 2, 0], "high")] {
        let row = row(demand, &[on_demand(json!({}))]);
        assert_eq!(keys(&bad_values(&row)), [key]);
        assert!(Comparison::of(&row, TODAY).answer.is_empty());
    }
}

#[test]
fn missing_terms_are_asked_for_and_are_no_faults() {
    for (quote, wanted) in [
        (json!({}), &["model", "rate", "currency", "quoted_on"][..]),
        (on_demand(json!({"rate_per": "node_month"})), &["gpus_per_node"]),
        (reserved(json!({"ramp": [{}], "until": null})), &["ramp", "until"]),
        (reserved(json!({"ramp": [{"gpus": 8}]})), &["ramp"]),
        (spot(json!({"interrupt_probability": null})), &["spot.recompute_overhead"]),
        (spot(json!({"per": null, "checkpoint_minutes": null})), &["spot.per", "spot.checkpoint_minutes"]),
    ] {
        let row = row(DEMAND, &[quote]);
        let QuoteStatus::Incomplete(missing) = &Comparison::of(&row, TODAY).quotes[0].status else { panic!("{row:?}") };
        assert_eq!(keys(missing), wanted);
        assert_eq!(bad_values(&row), []);
    }
}

#[test]
fn the_terms_of_another_model_are_ignored() {
    let quote = on_demand(json!({"overflow_rate": -1, "spot": {"interrupt_probability": 1}}));
    assert_eq!(bad_values(&row(DEMAND, &[quote])), []);
}
