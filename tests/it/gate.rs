//! `rentgate check`, on the table of cases and on files as people save them.

use std::{io::Write, process::Output};

use rentgate::domain::gate::{self, Finding, Severity};
use serde_json::{Value, json};
use time::macros::date;

use crate::support::{Draft, GATE_CASES, inference, rentgate, reserved, training};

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

/// The finding on a text, in a draft that asks for it.
fn finding(path: &str, text: &str) -> Option<Finding> {
    let serves =
        ["model_location", "request_kind", "result_kept", "use_without_copy"].iter().any(|key| path.ends_with(key));
    let draft = match path.split_once('.') {
        Some(("checklist", _)) => reserved(),
        _ if serves => inference(),
        _ => training(),
    };
    let verdict = gate::check(&draft.with(path, text).evaluation(), date!(2027 - 01 - 15), None);
    verdict.findings().iter().find(|finding| finding.path == path).cloned()
}

fn is_blank(path: &str, text: &str) -> bool {
    finding(path, text).inspect(|found| assert_eq!(found.severity, Severity::Blank, "{text}")).is_some()
}

#[test]
fn every_labelled_answer_is_blocked_or_let_through() {
    let book: Value = serde_json::from_str(include_str!("../cases/answers.json")).unwrap();
    for (kind, wanted) in [("blank", true), ("written", false)] {
        for (path, text) in serde_json::from_value::<Vec<(String, String)>>(book[kind].clone()).unwrap() {
            assert_eq!(is_blank(&path, &text), wanted, "{text}");
        }
    }
}

/// Each line is a path, the texts that name nothing there, and the real answers. They are model-labelled.
#[rustfmt::skip]
const ANSWERS: [(&str, &[&str], &[&str]); 9] = [
    (
        "rows[0].exit.deleted_by",
        &[
            "Undecided", "We’re still not sure who", "not known at this time", "yet to be decided", "Nobody yet", "[tbd] Sam",
            "TBD/ask Priya", "T.B.D. ask Priya", "ＴＢＤ（セキュリティ）", "To be confirmed with legal", "TODO pick one", "N / A",
            "unassigned; see ticket", "Unknown — checking", "Unknown. Ask Priya", "n/a (none)", "not yet", "tbc...soon", "no one",
            "Has not been decided yet", "未定、確認中", "Sam (or Rita?)", "Sam／TBD", "Sam, to be confirmed", "Ask: Priya", "Perhaps Sam",
            "Sam？", "us", "our team", "an engineer", "the responsible person", "anyone in security", "I think Sam", "Sam, probably",
            "Sam (not confirmed)", "not_sure", "under discussion", "decide later", "noch offen", "depends on the rota", "Unknown at this stage",
            "a manager", "Approval pending", "still choosing", "will update", "name to follow", "Priya to confirm",
        ],
        &[
            "IT", "Will", "I Na", "An Do", "Todo list service", "tbd_archive", "tbd.example.org", "Later Stage team", "Unknown-words",
            "To be done by Sam", "Sam (pending orders team)", "None of the above team", "Maybelle Ito", "ask-hr@example.org", "ML team",
            "Someone’s Cloud Ltd", "NA, platform team", "A. N. Okafor", "Sam, or Rita if he is away", "SRE on call", "Erased person 3", "[erased]",
        ],
    ),
    (
        "rows[0].data.system",
        &["our servers", "a database", "internal systems", "somewhere safe", "some bucket somewhere", "on-prem", "in the cloud", "various places"],
        &["s3://models/pending", "/data/tbd/raw", "Checking accounts ledger", "Waiting list app", "Data lake", "NAS", "Asset register"],
    ),
    (
        "rows[0].workload.dataset",
        &["training data", "our data", "the usual dataset", "ML project", "AI-project", "various datasets", "ask Priya", "not chosen yet"],
        &["Ask HN posts", "Waiting times", "Unassigned tickets", "Claims pending", "C4", "Customer data", "Point clouds", "Time series"],
    ),
    ("rows[0].workload.run", &["the next run", "model training", "some experiments"], &["3", "Sanity check", "Run 12", "Spring fine-tune"]),
    ("rows[0].workload.request_kind", &["AI requests", "all"], &["Questions such as “where is my order?”", "Questions that customers ask"]),
    ("rows[0].exit.artifact", &["stuff", "something", "whatever", "the AI project"], &["Everything", "All of it", "The decision", "Nothing"]),
    (
        "rows[0].data.use_without_copy",
        &["impossible", "no copy", "somehow", "probably over a VPN", "Don't know how"],
        &["Requests stream. Why store them?", "Raw data is not provided, only embeddings", "Requests stream over a VPN, which might add latency"],
    ),
    (
        "checklist.outage_impact.answer",
        &["Unknown, but it would hurt the launch a lot", "Finance to confirm", "Need to check with finance", "It depends", "Nobody knows", "?"],
        &["None", "Probably nothing", "The release ships a week later", "Service not available", "About 50k a day, not sure", "Nobody would notice"],
    ),
    (
        "checklist.deposit_terms.answer",
        &["Waiting for legal", "To be agreed with the provider", "pending review"],
        &["Ask the provider for a refund", "Provider to confirm capacity in writing", "A burn-in report and a refund, to be agreed before signing"],
    ),
];

#[test]
fn an_empty_answer_is_found_however_it_is_dressed_and_a_real_one_is_let_through() {
    let mut wrong: Vec<&str> = Vec::new();
    for (path, blank, written) in ANSWERS {
        wrong.extend(blank.iter().filter(|text| !is_blank(path, text)));
        wrong.extend(written.iter().filter(|text| is_blank(path, text)));
    }
    assert_eq!(wrong, [""; 0]);
    assert!(!is_blank("title", "TBD: can we fine-tune?") && is_blank("title", "not sure yet"));
}

#[test]
fn the_message_quotes_the_words_at_fault() {
    let message = |text| finding("rows[0].exit.checked_by", text).unwrap().message;
    assert!(message("the team").ends_with("“the team” is not an answer"));
    assert!(message("Sam Okafor (not confirmed)").ends_with("“not confirmed” leaves it open"));
}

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
