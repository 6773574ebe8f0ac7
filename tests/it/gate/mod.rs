//! `rentgate check`, on the table of cases and on files as people save them.

mod answers;
mod rules;

use std::{io::Write, process::Output};

use serde_json::Value;

use crate::support::{Draft, GATE_CASES, rentgate, training};

fn check(bytes: &[u8], flags: &[&str]) -> Output {
    let mut file = tempfile::NamedTempFile::new().unwrap();
    file.write_all(bytes).unwrap();
    rentgate().arg("check").arg(file.path()).args(flags).output().unwrap()
}

fn refusal(output: &Output) -> String {
    assert_eq!(output.status.code(), Some(2));
    String::from_utf8_lossy(&output.stderr).into_owned()
}

#[test]
fn every_case_gets_its_findings() {
    for case in GATE_CASES["cases"].as_array().unwrap() {
        let changes = case["set"].as_object().unwrap().iter();
        let draft =
            changes.fold(Draft::base(case["base"].as_str().unwrap()), |draft, (path, value)| draft.with(path, value));
        let today = case["today"].as_str().or(GATE_CASES["today"].as_str()).unwrap();

        let output = check(draft.0.to_string().as_bytes(), &["--json", "--today", today]);

        if let Some(place) = case["refused"].as_str() {
            assert!(refusal(&output).contains(place), "{}", case["name"]);
            continue;
        }
        let answer: Value = serde_json::from_slice(&output.stdout).unwrap();
        let line =
            |found: &Value| format!("{} {}", found["severity"].as_str().unwrap(), found["path"].as_str().unwrap());
        let mut found: Vec<_> = answer["findings"].as_array().unwrap().iter().map(line).collect();
        let mut wanted: Vec<String> = serde_json::from_value(case["findings"].clone()).unwrap();
        found.sort();
        wanted.sort();
        let ready = !wanted.iter().any(|line| line.starts_with("blank") || line.starts_with("invalid"));
        assert_eq!(
            (found, answer["ready"].as_bool(), output.status.success()),
            (wanted, Some(ready), ready),
            "{}",
            case["name"]
        );
    }
}

#[test]
fn a_byte_order_mark_and_utf_16_read_the_same() {
    let text = format!("\u{FEFF}{:#}", training().0).replace('\n', "\r\n");
    let wide: Vec<u8> = text.encode_utf16().flat_map(u16::to_le_bytes).collect();
    for bytes in [text.as_bytes(), &wide] {
        assert_eq!(check(bytes, &["--today", "2027-01-15"]).stdout, b"Ready to rent.\n");
    }
}

#[test]
fn what_cannot_be_used_is_refused_by_its_place() {
    let rows = format!(r#"{{"rows": [{}]}}"#, ["{}"; 201].join(","));
    let deep = "[".repeat(100_000);
    for (text, words) in [
        ("{\n\"title\": }", "line 2"),
        (r#"{"title": "a", "title": "b"}"#, "“title” is given twice"),
        (r#"{"title": "a\u0000"}"#, "title: This holds a NUL"),
        (r#"{"rows": [{"hours": {"expected": "1e99"}}]}"#, "rows[0].hours.expected"),
        (r#"{"rows": [{"supply": {"gpus": 1.5}}]}"#, "rows[0].supply.gpus: 1.5 is not a whole number"),
        (r#"{"rows": [{"id": "a"}, {"id": "a"}]}"#, "rows[1].id"),
        (r#"{"rows": [{"quotes": [{"spot": {"pre": 1}}]}]}"#, "rows[0].quotes[0].spot.pre"),
        (r#"{"checklist": {"outage_impact": {"choice": "yes"}}}"#, "checklist.outage_impact.choice"),
        (r#"{"checklist": {"fabric": {"choice": "yes"}}}"#, "one, distributed"),
        (&rows, "The most is 200"),
        (&deep, "recursion limit"),
    ] {
        let said = refusal(&check(text.as_bytes(), &[]));
        assert!(said.contains(words), "{said}");
    }
    assert!(refusal(&check(b"{\n\"title\": \"Z\xFCrich\"}", &[])).contains("Line 2 is not UTF-8"));
}

#[test]
fn every_field_may_be_null_or_empty() {
    let text = r#"{"title": null, "time_zone": "", "claims": "", "checklist": {"outage_impact": {"choice": null, "unclear": ""}},
                   "rows": [null, {"id": "", "exit": "", "quotes": [{"chosen": null, "ramp": null}], "supply": {"spot_safe": ""}}]}"#;
    assert_eq!(check(text.as_bytes(), &[]).status.code(), Some(1));
}
