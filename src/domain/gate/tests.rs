//! Amendments. The rules for a first approval have their cases in `tests/cases/gate.json`.

use serde_json::{Value, json};
use time::macros::date;

use super::*;

fn approved() -> Evaluation {
    let cases: Value = serde_json::from_str(include_str!("../../../tests/cases/gate.json")).unwrap();
    let mut approved = Evaluation::from_json(&cases["bases"]["training"]).unwrap();
    approved.identify(1);
    approved
}

/// Months later: the window has begun, every `dated` is old and the quote has expired.
fn findings_of_amendment(values: &[(&str, Value)]) -> Vec<String> {
    let amended = approved().with(values.iter().map(|(path, value)| ((*path).into(), value.clone()))).unwrap();
    let verdict = check(&amended, date!(2027 - 06 - 01), Some(&approved()));
    verdict.findings().iter().map(|finding| format!("{} {}", finding.severity.key(), finding.path)).collect()
}

#[test]
fn what_is_unchanged_is_not_faulted_for_the_passing_of_time() {
    assert_eq!(findings_of_amendment(&[("title", json!("Renamed"))]), [""; 0]);
    assert_eq!(check(&approved(), date!(2027 - 06 - 01), None).findings().len(), 6);
}

#[test]
fn a_changed_item_needs_a_fresh_date() {
    assert_eq!(findings_of_amendment(&[("rows[0].data.system", json!("NAS"))]), ["warning rows[0].data.dated"]);
}

#[test]
fn a_changed_window_hours_or_supply_cannot_rest_on_an_expired_quote() {
    for change in [
        ("rows[0].hours.window_end", json!("2027-02-15")),
        ("rows[0].hours.expected", json!("1800")),
        ("rows[0].supply.provider", json!("Provider B")),
        ("rows[0].quotes[0].amount", json!("1")),
    ] {
        let findings = findings_of_amendment(&[change]);
        assert!(findings.contains(&"invalid rows[0].quotes[0].valid_until".into()), "{findings:?}");
        assert!(!findings.contains(&"warning rows[0].hours.window_start".into()), "{findings:?}");
    }
}

#[test]
fn a_row_that_has_begun_cannot_be_replaced_by_another() {
    assert!(findings_of_amendment(&[("rows[0].id", json!("another"))]).contains(&"invalid rows".into()));
}

#[test]
fn moving_the_first_day_of_a_row_that_has_begun_is_a_warning() {
    let moved = [("window_start", "2027-07-01"), ("window_end", "2027-07-14")];
    let moved = moved.map(|(key, day)| (format!("rows[0].hours.{key}"), json!(day)));
    let verdict = check(&approved().with(moved).unwrap(), date!(2027 - 02 - 03), Some(&approved()));

    assert!(verdict.warnings().any(|warning| warning.message.starts_with("This row began on 1 Feb 2027")));
}
