//! Which texts are an answer, and which name nothing.

use rentgate::domain::gate::{self, Finding, Severity};
use serde_json::Value;

use crate::support::{TODAY, inference, reserved, training};

/// The finding on a text, in a draft that asks for it.
fn finding(path: &str, text: &str) -> Option<Finding> {
    let serves =
        ["model_location", "request_kind", "result_kept", "use_without_copy"].iter().any(|key| path.ends_with(key));
    let draft = match path.split_once('.') {
        Some(("checklist", _)) => reserved(),
        _ if serves => inference(),
        _ => training(),
    };
    let verdict = gate::check(&draft.with(path, text).evaluation(), TODAY, None);
    verdict.findings().iter().find(|finding| finding.path == path).cloned()
}

fn is_blank(path: &str, text: &str) -> bool {
    finding(path, text).inspect(|found| assert_eq!(found.severity, Severity::Blank, "{text}")).is_some()
}

#[test]
fn every_labelled_answer_is_blocked_or_let_through() {
    let book: Value = serde_json::from_str(include_str!("../../cases/answers.json")).unwrap();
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
