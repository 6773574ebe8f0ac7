//! The comparison as approvals store it.

use std::{fs::File, io::read_to_string};

use rentgate::domain::cost::{Assessment, Snapshot};
use serde_json::{Value, json};
use time::macros::date;

use super::{a_block_that_wins_only_in_the_high_case, spot};

#[test]
fn every_comparison_of_the_first_release_is_read_and_written_back_byte_for_byte() {
    let bundle = File::open(concat!(env!("CARGO_MANIFEST_DIR"), "/tests/releases/0.1.0/bundle.zip")).unwrap();
    let events = read_to_string(zip::ZipArchive::new(bundle).unwrap().by_name("events.jsonl").unwrap()).unwrap();
    let mut rows = 0;
    for event in events.lines().map(|line| serde_json::from_str::<Value>(line).unwrap()) {
        let snapshot = &event["body"]["details"]["comparison"];
        for (row, stored) in snapshot.as_object().into_iter().flatten() {
            let assessment =
                Assessment::read(&serde_json::from_value(snapshot.clone()).unwrap(), &row.parse().unwrap()).unwrap();
            assert_eq!(json!(assessment).to_string(), stored.to_string());
            rows += 1;
        }
    }
    assert!(rows >= 9, "{rows}");
}

#[test]
fn a_missing_row_or_a_renamed_member_is_an_error() {
    let evaluation = a_block_that_wins_only_in_the_high_case().with("rows[0].quotes[1]", spot()).identified();
    let row = &evaluation.rows[0].id;
    let stored = json!(Snapshot::of(&evaluation, date!(2027 - 01 - 15))).to_string();
    let read = |text: &str| Assessment::read(&serde_json::from_str(text).unwrap(), row);

    assert!(read(&stored).is_ok());
    assert!(read("{}").is_err());
    for member in ["overflow_rate", "utilisation", "notice_seconds", "demand_faults"] {
        let error = read(&stored.replace(&format!("\"{member}\":"), "\"renamed\":")).unwrap_err();
        assert!(error.to_string().contains("for row r1-1 cannot be read"), "{error}");
    }
}
