use std::process::Output;

use rentgate::domain::{amount::Amount, calendar::months_in, cost::Comparison, gate};
use rust_decimal::Decimal;
use serde_json::{Value, json};
use time::macros::date;

use super::{amount, quote, quoted};
use crate::support::{Draft, TODAY, inference, rentgate, reserved, training};

fn check(draft: &Draft, flags: &[&str]) -> Output {
    let file = tempfile::NamedTempFile::new().unwrap();
    serde_json::to_writer(&file, &draft.0).unwrap();
    rentgate().arg("check").arg(file.path()).args(["--today", "2027-01-15"]).args(flags).output().unwrap()
}

fn half_a_year() -> Draft {
    let draft = reserved().with("rows[0].hours.window_end", "2027-07-31").with("rows[0].exit.check_date", "2027-07-31");
    draft.with("rows[0].supply.gpus", 256)
}

fn nodes_by_the_month() -> Value {
    json!({
        "model": "reserved", "rate": 12400, "rate_per": "node_month", "gpus_per_node": 8, "nodes": 32,
        "term_months": 6, "prepayment": {"share": "0.25"},
    })
}

#[test]
fn every_worked_case_comes_out_right() {
    let book: Value = serde_json::from_str(include_str!("../../cases/amount.json")).unwrap();
    for case in book["cases"].as_array().unwrap() {
        let changes = case["set"].as_object().unwrap().iter();
        let draft = changes.fold(Draft::base(case["base"].as_str().unwrap()), |it, (path, value)| it.with(path, value));

        let answer: Value = serde_json::from_slice(&check(&draft, &["--json"]).stdout).unwrap();

        for key in ["amounts", "unpriced_rows"] {
            assert_eq!(answer[key], case["answer"][key], "{}", case["name"]);
        }
        if let Some((severity, path)) = case["finding"].as_str().and_then(|finding| finding.split_once(' ')) {
            let mut findings = answer["findings"].as_array().unwrap().iter();
            assert!(findings.any(|it| it["severity"] == severity && it["path"] == path), "{}", case["name"]);
        }
    }
}

#[test]
fn a_person_gets_the_amount_and_on_request_its_working() {
    let draft = quoted(half_a_year(), nodes_by_the_month());

    let plain = String::from_utf8(check(&draft, &[]).stderr).unwrap();
    let explained = String::from_utf8(check(&draft, &["--explain"]).stdout).unwrap();

    assert!(plain.starts_with("Amount: USD 2,380,800.00\n"), "{plain}");
    assert!(explained.contains("32 nodes × 6 months from 1 Feb 2027 × USD 12,400.00"), "{explained}");
}

#[test]
fn a_part_month_is_its_share_of_the_days_to_the_next_anniversary() {
    for (first, last, months) in [
        (date!(2027 - 02 - 01), date!(2027 - 02 - 14), "0.5"),
        (date!(2027 - 01 - 15), date!(2027 - 02 - 21), "1.25"),
        (date!(2027 - 01 - 31), date!(2027 - 02 - 27), "1"),
        (date!(2027 - 01 - 31), date!(2027 - 03 - 30), "2"),
        (date!(2028 - 02 - 29), date!(2029 - 02 - 27), "12"),
        (date!(2027 - 10 - 01), date!(2027 - 12 - 31), "3"),
    ] {
        assert_eq!(months_in(first, last), Some(months.parse().unwrap()), "{first} to {last}");
    }
    assert_eq!(months_in(date!(2027 - 02 - 02), date!(2027 - 02 - 01)), None);
}

#[test]
fn the_comparison_and_the_amount_give_a_commitment_one_price() {
    let steps = json!([{"from": "2027-02-01", "gpus": 128}, {"from": "2027-02-15", "gpus": 256}]);
    let monthly_extra = json!([{"name": "Storage", "monthly": 100, "amount": 50}]);
    let financed = json!({"share": "0.2", "annual_rate": "0.12", "months": 3});
    for (terms, total) in [
        (nodes_by_the_month(), "2380800"),
        // Half a month of 128 GPUs, then five months and 17 days of 31 with 256.
        (json!({"model": "reserved", "rate": 31, "rate_per": "gpu_month", "ramp": steps}), "46016"),
        (json!({"model": "scheduled", "amount": 900000, "extras": monthly_extra}), "900650"),
        (json!({"model": "reserved", "rate": 1, "gpus": 256, "prepayment": financed}), "1118736.38"),
    ] {
        let evaluation = quoted(half_a_year(), terms.clone()).identified();
        let comparison = Comparison::of(&evaluation.rows[0], TODAY);

        let total: Decimal = total.parse().unwrap();
        let compared = comparison.quotes[0].priced().unwrap().terms.committed_cost().unwrap();
        assert_eq!((Amount::of(&evaluation).sums()[0].amount, compared.round_dp(2)), (total, total), "{terms}");
    }
}

#[test]
fn the_providers_total_for_calendar_months_is_not_doubted() {
    let draft = quoted(half_a_year(), nodes_by_the_month()).with("rows[0].quotes[0].amount", 2_380_800);

    assert!(
        !Comparison::with_cautions(&draft.identified().rows[0], TODAY).cautions.concat().contains("states a total")
    );
    assert_eq!(amount(&draft).prepayments()[0].to_string(), "USD 595,200.00");
}

#[test]
fn an_unpriced_row_names_the_field_to_mend_and_never_reads_as_zero() {
    let node_rate = json!({"rate": 20, "rate_per": "node_hour"});
    for (draft, key) in [
        (inference(), "quotes"),
        (quoted(training(), json!({})), "rate"),
        (quoted(training(), json!({"amount": 5, "quoted_on": null})), "quoted_on"),
        (quoted(training(), json!({"amount": -5})), "amount"),
        (quoted(training(), node_rate), "gpus_per_node"),
        (quoted(training(), json!({"amount": 5, "prepayment": {"amount": -1}})), "prepayment.amount"),
        (quoted(training(), json!({"amount": 5, "prepayment": {"amount": 1, "share": "0.1"}})), "prepayment.share"),
        (quoted(training(), json!({"amount": 5, "extras": [{"monthly": -1}]})), "extras"),
        (quoted(training(), json!({"amount": 5})).with("rows[0].demand", json!({"low": 9, "base": 5})), "low"),
        (quoted(training(), json!({"rate": "1e15"})).with("rows[0].hours.expected", "1e15"), "rate"),
        (quoted(reserved(), json!({"amount": 5, "gpus": 4})), "overflow_rate"),
        (quoted(reserved(), json!({"rate": 2, "overflow_rate": -1})), "overflow_rate"),
        (quoted(reserved(), json!({"rate": 2, "term_months": 1, "until": "2027-02-14"})), "term_months"),
        (quoted(reserved(), json!({"rate": 2, "term_months": 9_000_000})), "term_months"),
        (quoted(reserved(), json!({"rate": 2, "nodes": 2, "gpus_per_node": 8, "gpus": 8})), "nodes"),
    ] {
        let amount = amount(&draft);
        assert_eq!(amount.rows[0].problem().unwrap().address.key, key, "{}", draft.0["rows"][0]["quotes"]);
        assert_eq!(amount.to_string(), "Unpriced");
    }
    let partly = quoted(Draft::base("two_rows"), json!({"amount": 10}));
    assert_eq!(amount(&partly).to_string(), "At least USD 10.00");
}

#[test]
fn a_total_is_not_stretched_over_a_row_that_has_grown() {
    let approved = training().identified();
    let amended = |draft: &Draft| Amount::of_amendment(&draft.identified(), &approved, &Amount::of(&approved));
    let warns = |draft: &Draft| {
        let verdict = gate::check(&draft.identified(), TODAY, Some(&approved));
        verdict.warnings().any(|warning| warning.path == "rows[0].quotes[0].amount")
    };
    for (path, more) in [
        ("rows[0].supply.gpus", json!(9)),
        ("rows[0].hours.window_end", json!("2027-02-15")),
        ("rows[0].hours.window_start", json!("2027-01-31")),
        ("rows[0].hours.expected", json!(1701)),
        ("rows[0].hours.unit", json!("hours")),
        ("rows[0].demand.base", json!(1701)),
    ] {
        let grown = training().with(path, more);
        assert!(!amended(&grown).is_priced() && warns(&grown), "{path}");
        assert!(!amended(&grown.clone().with("rows[0].quotes[0].id", "typed-again")).is_priced(), "{path}");

        let confirmed = grown.clone().with("rows[0].quotes[0].quoted_on", "2027-01-14");
        assert!(amended(&confirmed).is_priced() && !warns(&confirmed), "{path}");
        assert!(amended(&grown.with("rows[0].quotes[0].rate", 3)).is_priced(), "{path}");
    }
    assert!(amended(&training().with("rows[0].hours.expected", 1000)).is_priced());
}

#[test]
fn an_amendment_that_takes_the_price_away_is_warned_of() {
    let approved = training().identified();
    for (draft, path) in [
        (training().with("rows[0].quotes[0].chosen", false), "rows[0].quotes"),
        (training().without("rows[0].quotes[0].amount"), "rows[0].quotes[0].amount"),
    ] {
        let warns = |before| gate::check(&draft.identified(), TODAY, before).warnings().any(|it| it.path == path);
        assert_eq!([warns(None), warns(Some(&approved))], [false, true], "{path}");
    }
}

#[test]
fn an_outgrown_total_stays_unpriced_through_later_amendments() {
    let first = training().identified();
    let grown = training().with("rows[0].hours.expected", 2600).identified();
    let approved = Amount::of_amendment(&grown, &first, &Amount::of(&first));

    assert!(!Amount::of_amendment(&grown, &grown, &approved).is_priced());
}

#[test]
fn the_saving_of_the_cheapest_quote_is_set_against_an_outage() {
    let on_demand = |provider, rate| quote(json!({"provider": provider, "model": "on_demand", "rate": rate}));
    let draft = training().with("rows[0].quotes", [on_demand("Alder", 2), on_demand("Birch", 3)]);
    let draft = draft.with("rows[0].supply.outage_cost", 6800).with("rows[0].supply.outage_currency", "USD");

    let comparison = Comparison::of(&draft.identified().rows[0].with_expected_demand(), TODAY);

    assert_eq!(
        comparison.answer.last().unwrap(),
        "Alder (on demand) saves USD 1,700.00 against Birch (on demand), which an outage of 6 hours would cost at \
         USD 6,800.00 a day."
    );
}

#[test]
fn a_ramp_that_leaves_out_days_or_hours_of_its_row_is_a_warning() {
    let warns = |steps: &[(&str, u32)], overflow_rate: Value| {
        let ramp: Vec<_> = steps.iter().map(|(from, gpus)| json!({"from": from, "gpus": gpus})).collect();
        let draft = crate::support::reserved().with("rows[0].quotes[0].ramp", ramp);
        let draft = draft.with("rows[0].quotes[0].overflow_rate", overflow_rate);
        gate::check(&draft.identified(), TODAY, None).warnings().any(|it| it.path == "rows[0].quotes[0].ramp")
    };

    assert!(warns(&[("2027-02-02", 8)], Value::Null));
    assert!(warns(&[("2027-02-01", 1), ("2027-02-13", 8)], Value::Null));
    assert!(!warns(&[("2027-02-01", 4), ("2027-02-03", 8)], Value::Null));
    assert!(!warns(&[("2027-02-13", 8)], json!(3)));
}
