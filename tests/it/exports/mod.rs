//! The history and the register as files.

mod events;
mod register;
mod streaming;
mod workbook;

use std::{collections::BTreeMap, fs};

use rentgate::domain::record::{Command, Number};
use serde_json::Value;

use crate::support::{Draft, Persona, Reply, TestApp, inference};

pub type Line = BTreeMap<String, String>;

#[track_caller]
pub fn csv(reply: &Reply) -> Vec<Line> {
    assert_eq!(reply.status, 200, "{:?}", reply.errors());
    csv::Reader::from_reader(&reply.bytes[..]).deserialize().map(Result::unwrap).collect()
}

#[track_caller]
pub fn json_lines(reply: &Reply) -> Vec<Value> {
    assert_eq!(reply.status, 200, "{:?}", reply.errors());
    reply.body().lines().map(|line| serde_json::from_str(line).unwrap()).collect()
}

pub fn column<'a>(lines: &'a [Line], heading: &str) -> Vec<&'a str> {
    lines.iter().map(|line| line[heading].as_str()).collect()
}

/// The auditor's export with this query, as CSV.
pub async fn export(app: &TestApp, query: &str) -> Vec<Line> {
    csv(&app.auditor().get(&format!("/audit/export?{query}")).await)
}

pub async fn decline(app: &TestApp, number: Number) {
    let reason = "Too dear".into();
    app.reviewer().act(number, |record| Command::Decline { version: record.state.version, reason }).await.unwrap();
}

pub async fn declined(app: &TestApp, draft: Draft) -> Number {
    let number = app.lead().submit(draft).await;
    decline(app, number).await;
    number
}

/// Assumed hours, an expired quote, and a claim with no source beside one that has one.
pub fn with_things_left_out() -> Draft {
    let expired = serde_json::json!([
        {"provider": "Old Cloud", "amount": "900.50", "currency": "EUR", "quoted_on": "2026-11-01", "valid_until": "2026-12-01"}
    ]);
    let claims = serde_json::json!([
        {"kind": "region", "text": "Stays in Frankfurt", "source": "The order form", "dated": "2027-01-10"},
        {"kind": "speed", "text": "Twice as fast"},
    ]);
    inference().with("rows[0].quotes", expired).with("claims", claims)
}

const EXPORTS: [&str; 6] = ["register", "events", "decisions", "exceptions", "rentals", "spend"];
/// A file for each release, with its [`headings`].
pub const RELEASED_HEADINGS: &str = concat!(env!("CARGO_MANIFEST_DIR"), "/tests/it/exports/released");

/// A line for each column of each export: `register: Title`.
pub async fn headings(person: &Persona) -> String {
    let mut headings = String::new();
    for what in EXPORTS {
        let reply = person.get(&format!("/audit/export?what={what}&format=csv")).await;
        for heading in csv::Reader::from_reader(&reply.bytes[..]).headers().unwrap() {
            headings += &format!("{what}: {heading}\n");
        }
    }
    headings
}

#[tokio::test]
async fn the_columns_change_only_on_purpose() {
    let columns = headings(TestApp::start().await.auditor()).await;
    insta::assert_snapshot!(columns);
}

/// Spreadsheets and scripts find their columns by heading or by position.
#[tokio::test]
async fn the_columns_of_each_release_still_come_first() {
    let today = headings(TestApp::start().await.auditor()).await;
    let of_export = |headings: &str, what| -> Vec<String> {
        headings.lines().filter(|line| line.starts_with(what)).map(String::from).collect()
    };

    for release in fs::read_dir(concat!(env!("CARGO_MANIFEST_DIR"), "/tests/releases")).unwrap() {
        let version = release.unwrap().file_name().into_string().unwrap();
        let released = fs::read_to_string(format!("{RELEASED_HEADINGS}/{version}.txt")).unwrap();
        assert!(!of_export(&released, "register").is_empty(), "{version}.txt names no columns");
        for what in EXPORTS {
            let (then, mut now) = (of_export(&released, what), of_export(&today, what));
            now.truncate(then.len());
            assert_eq!(now, then, "a column of {version} has moved or gone. New ones go last");
        }
    }
}
