//! The gate at its edges, and the rules that need more than an evaluation.

use rentgate::domain::{
    evaluation::{Expected, PosedQuestion},
    field::Part,
    gate::{self, Background, Finding, Verdict},
};
use serde_json::{Value, json};
use time::{Date, macros::date};

use crate::support::{Draft, TODAY, inference, reserved, training};

fn words<'a>(findings: impl IntoIterator<Item = &'a Finding>) -> String {
    let words = findings.into_iter().map(|it| format!("{} {}", it.severity.key(), it.path.replace("rows[0].", "")));
    Vec::from_iter(words).join(", ")
}

fn verdict(draft: &Draft) -> Verdict {
    gate::check(&draft.identified(), TODAY, None)
}

/// Each case sets values of the first row, and names all of its findings.
#[track_caller]
fn assert_findings(base: &Draft, cases: &[(Value, &str)]) {
    for (values, expected) in cases {
        let values = values.as_object().unwrap();
        let draft =
            values.iter().fold(base.clone(), |draft, (path, value)| draft.with(&format!("rows[0].{path}"), value));
        assert_eq!(words(verdict(&draft).findings()), *expected, "{values:?}");
    }
}

#[test]
fn a_limit_itself_is_still_allowed() {
    assert_findings(
        &training(),
        &[
            (json!({"hours.window_start": "2027-02-14", "hours.expected": "192"}), ""),
            (json!({"hours.window_end": null}), "blank hours.window_end"),
            (json!({"hours.expected": "403.2"}), ""),
            (json!({"hours.expected": "403.1"}), "warning hours.expected"),
            (json!({"demand.base": "2125"}), ""),
            (json!({"demand.base": "2126"}), "warning demand.base"),
            (json!({"quotes[0].amount": "34"}), ""),
            (json!({"quotes[0].amount": "33.99"}), "warning quotes[0].amount"),
            (json!({"quotes[0].amount": "0"}), ""),
        ],
    );
}

#[test]
fn a_quote_that_is_not_chosen_is_held_to_fewer_rules() {
    assert_findings(
        &training().with("rows[0].quotes[0].chosen", false),
        &[
            (json!({"quotes[0].amount": "1", "quotes[0].useful_share": "2"}), ""),
            (json!({"demand.low": "9", "demand.high": "1"}), ""),
            (json!({"quotes[0].amount": "-1"}), "invalid quotes[0].amount"),
            (json!({"quotes[0].quoted_on": "2027-01-16"}), "invalid quotes[0].quoted_on"),
        ],
    );
    let expired = training().with("signed_on", "2027-01-09").with("rows[0].quotes[0].valid_until", "2027-01-10");
    let quote = expired.0["rows"][0]["quotes"][0].clone();
    let one_taken = expired.with("rows[0].quotes", [&quote, &quote]).with("rows[0].quotes[1].chosen", false);
    assert_eq!(words(verdict(&one_taken).findings()), "left_out quotes[1].valid_until");
}

#[test]
fn other_costs_hide_no_total_that_is_too_small_and_count_beside_a_rate() {
    let extras = json!([{"name": "Storage", "amount": "500"}]);
    assert_findings(
        &training().with("rows[0].quotes[0].extras", extras),
        &[(json!({"quotes[0].amount": null, "quotes[0].rate": "0.01"}), "")],
    );
}

#[test]
fn a_commitment_that_ends_before_its_row_is_a_warning_at_what_ends_it() {
    let until = |day: &str| json!({"quotes[0].until": day});
    assert_findings(&reserved(), &[(until("2027-02-14"), ""), (until("2027-02-13"), "warning quotes[0].until")]);
    assert_findings(&training(), &[(until("2027-02-13"), "")]);
    let longer = json!({"quotes[0].term_months": 1, "hours.window_end": "2027-03-01", "exit.check_date": "2027-03-02"});
    assert_findings(&reserved(), &[(longer, "warning quotes[0].term_months")]);
}

#[test]
fn nothing_is_dated_tomorrow() {
    for (draft, path) in [
        (reserved(), "checklist.fabric.dated"),
        (reserved(), "diligence.site.dated"),
        (
            training().with("claims", [json!({"text": "Data stays in Frankfurt", "source": "The DPA"})]),
            "claims[0].dated",
        ),
    ] {
        assert_eq!(words(verdict(&draft.with(path, "2027-01-16")).findings()), format!("invalid {path}"));
    }
}

#[test]
fn a_region_without_a_source_is_left_out_and_its_quote_is_not() {
    let region = |source: &str| json!({"name": "Frankfurt", "source": source, "as_of": "2027-01-08"});
    let with_claim =
        |source| training().with("claims", [json!({"text": "Fast"})]).with("rows[0].quotes[0].region", region(source));

    let verdict = verdict(&with_claim("tbd").with("rows[0].hours.expected", "400"));

    assert_eq!(words(verdict.findings()), "warning hours.expected, left_out quotes[0].region, left_out claims[0]");
    assert_eq!(words(verdict.findings().iter().filter(|it| it.leaves_out_its_part())), "left_out claims[0]");
    assert_eq!(words(self::verdict(&with_claim("Its website")).findings()), "left_out claims[0]");
}

#[test]
fn only_a_verdict_with_no_blocker_and_every_warning_acknowledged_is_cleared() {
    let begun =
        training().with("rows[0].hours.window_start", "2027-01-14").with("rows[0].exit.checked_by", "R. Mensah");
    let (start, check) = ("rows[0].hours.window_start".to_owned(), "rows[0].exit.checked_by".to_owned());
    let in_the_way =
        |draft: &Draft, acknowledged: &[String]| verdict(draft).clear(acknowledged).err().map(|it| words(&it));

    assert_eq!(in_the_way(&begun, &[start.clone(), check.clone()]), None);
    assert_eq!(in_the_way(&begun, std::slice::from_ref(&check)).unwrap(), "warning hours.window_start");
    assert_eq!(in_the_way(&begun.clone().without("title"), &[start, check, "title".into()]).unwrap(), "blank title");
    assert_eq!(in_the_way(&training().with("claims", [json!({"text": "Fast"})]), &[]), None);

    let (late, startless) =
        (verdict(&begun.without("title")), verdict(&training().without("rows[0].hours.window_start")));
    let passed = late.findings().iter().chain(startless.findings()).filter(|it| it.is_passed_start());
    assert_eq!(words(passed), "warning hours.window_start");
    assert_eq!(Vec::from_iter(late.about(&Part::About).map(|it| it.message.as_str())), ["Give the rental a title"]);
}

#[test]
fn what_others_have_said_and_what_the_policy_asks_are_findings_too() {
    let row = training().identified().rows[0].id.clone();
    let said = || [(row.clone(), "Kim said no".to_owned())].into();
    let asks = |expects| {
        let questions = vec![PosedQuestion { key: "dpa".parse().unwrap(), text: "Is it signed?".into(), expects }];
        Background { questions, ..Background::default() }
    };
    let dated = "2027-01-15";
    for (history, answer, expected) in [
        (
            Background { objections: said(), doubts: said(), ..Background::default() },
            json!({}),
            "invalid data.approver",
        ),
        (Background { doubts: said(), ..Background::default() }, json!({}), "warning data.approver"),
        (Background { over_budget: Some("it is".into()), ..Background::default() }, json!({}), "warning team"),
        (asks(Expected::Yes), json!({}), "blank questions.dpa.choice, blank questions.dpa.dated"),
        (asks(Expected::Yes), json!({"choice": "no", "dated": dated}), "invalid questions.dpa.choice"),
        (asks(Expected::Yes), json!({"choice": "yes", "dated": "2027-01-16"}), "invalid questions.dpa.dated"),
        (asks(Expected::Text), json!({"answer": "ask Legal", "dated": dated}), "blank questions.dpa.answer"),
    ] {
        let verdict = gate::check_with(&training().with("questions.dpa", answer).identified(), TODAY, &history);

        assert_eq!(words(verdict.findings()), expected);
    }
}

#[test]
fn an_amendment_is_warned_only_if_it_moves_a_start_that_was_or_restarts_a_stopped_row() {
    let approved = inference().identified();
    let march = |day| date!(2027 - 03 - 01).replace_day(day).unwrap();
    let amended = |key: &str, day: &str, stop: Option<Date>, today| {
        let draft =
            inference().with(&format!("rows[0].hours.{key}"), day).with("rows[0].exit.check_date", "2027-04-05");
        let stops = stop.map(|stop| (approved.rows[0].id.clone(), stop)).into_iter().collect();
        let history = Background { approved: Some(&approved), stops, ..Background::default() };
        let verdict = gate::check_with(&draft.identified(), today, &history);
        words(verdict.findings().iter().filter(|it| it.address.key == key))
    };

    assert_eq!(amended("window_start", "2027-03-02", None, TODAY), "");
    assert_eq!(amended("window_start", "2027-03-02", None, march(1)), "warning hours.window_start");
    assert_eq!(amended("window_end", "2027-04-01", Some(march(20)), march(21)), "warning hours.window_end");
    assert_eq!(amended("window_end", "2027-03-31", Some(march(20)), march(21)), "");
    assert_eq!(amended("window_end", "2027-04-01", Some(date!(2027 - 04 - 01)), date!(2027 - 04 - 02)), "");
}

#[test]
fn a_supply_has_gpus_and_a_quote_for_spot_says_where_its_steps_are_confirmed() {
    assert!(words(verdict(&training().with("rows[0].supply.gpus", 0)).findings()).contains("invalid supply.gpus"));
    for (path, names_the_quote) in [("rows[0].supply.model", false), ("rows[0].quotes[0].model", true)] {
        let verdict = verdict(&training().with(path, "spot"));
        let steps = verdict.warnings().find(|it| it.address.key == "spot_safe").unwrap();
        assert_eq!(steps.message.contains("The chosen quote is for spot"), names_the_quote);
    }
}

/// Each with its message.
fn findings(draft: &Draft) -> Vec<String> {
    let verdict = gate::check(&draft.evaluation(), date!(2027 - 01 - 15), None);
    verdict
        .findings()
        .iter()
        .map(|found| format!("{} {}: {}", found.severity.key(), found.path, found.message))
        .collect()
}

#[test]
fn hours_on_the_clock_typed_as_gpu_hours_are_set_beside_the_cost_of_running_all_day() {
    let year = training().with("rows[0].hours.window_end", "2028-01-31").with("rows[0].exit.check_date", "2028-01-31");
    let year = year.with("rows[0].supply.gpus", 512).with("rows[0].hours.expected", 8760);

    assert_eq!(
        findings(&year.without("rows[0].quotes[0].amount").with("rows[0].quotes[0].rate", "3.93")),
        ["warning rows[0].hours.expected: Only 8,760 GPU-hours are expected of the 4,485,120 that the window holds. \
          Running all day would cost USD 17,626,521.60. Check the figure and its unit"]
    );
}

#[test]
fn what_version_3_adds_is_found_at_its_path() {
    let quote = |key: &str, value: Value| training().with(&format!("rows[0].quotes[0].{key}"), value);
    let year_long = quote("model", json!("scheduled")).with("rows[0].quotes[0].term_months", 12);
    let renews = |renews| reserved().with("rows[0].supply.renews", renews);
    for (draft, wanted) in [
        (quote("extras", json!([{"amount": -1}])), "invalid rows[0].quotes[0].extras"),
        (quote("useful_share", json!(2)), "invalid rows[0].quotes[0].useful_share"),
        (training().with("rows[0].demand", json!({"low": 1800, "base": 1700})), "invalid rows[0].demand.low"),
        (quote("region", json!({"name": "Frankfurt", "source": "Order form"})), "left_out rows[0].quotes[0].region"),
        (
            quote("amount", json!("2.49")).with("rows[0].quotes[0].extras", json!([{"amount": 900}])),
            "warning rows[0].quotes[0].amount",
        ),
        (training().with("rows[0].hours.around_the_clock", true), "invalid rows[0].hours.expected"),
        (year_long, "blank checklist.outage_impact.answer"),
        (renews(true), "blank rows[0].supply.notice_by"),
        (renews(false).with("rows[0].supply.notice_days", 7), "invalid rows[0].supply.renews"),
        (training().with("signed_on", "2027-01-16"), "invalid signed_on"),
    ] {
        let found = findings(&draft);
        assert!(found.iter().any(|finding| finding.starts_with(&format!("{wanted}:"))), "{wanted}: {found:?}");
    }
    let unclear = reserved().without("rows[0].demand").with("checklist.predictable_hours.unclear", true);
    assert_eq!(findings(&unclear).len(), 1, "an unclear question is not asked for its cases as well");
}

#[test]
fn the_day_of_signing_dates_a_quote_and_keeps_it_from_expiring() {
    let signed = training().without("rows[0].quotes[0].quoted_on").with("rows[0].quotes[0].valid_until", "2026-07-15");

    assert_eq!(findings(&signed.clone().with("signed_on", "2026-06-30")), [""; 0]);
    assert_eq!(findings(&signed).len(), 2);
}
