//! Tags as providers write them, and what is kept beside the GPUs' hours.

use serde_json::json;

use super::{bill, days};
use crate::spend::with_a_rental;

fn with_tags(day: u8, machine: &str, tags: &str) -> String {
    days([day], machine, "", "1").replace(",\n", &format!(",\"{}\"\n", tags.replace('"', "\"\"")))
}

#[tokio::test]
async fn each_providers_spelling_names_the_record() {
    let team = with_a_rental().await;
    let spellings = [
        ("Tags", r#"{"user:rentgate": "rg-1"}"#),
        ("Tags", r#""RentGate": "RG-1","team": "search""#),
        ("Tags", r#"{"Operations.rentgate": "rg-1", "rentgate": ""}"#),
        ("Tags", r#"[{"key": "rentgate", "value": "rg-1"}]"#),
        ("x_Labels", r#"[{"Key": "team", "Value": "search"}, {"Key": "rentgate", "Value": "rg-1"}]"#),
        ("x_ProjectLabels", r#"[{"Key": "rentgate", "Value": "rg-1"}]"#),
    ];

    for (day, (heading, tags)) in (1..).zip(spellings) {
        team.post_bill("", bill(&with_tags(day, "m1", tags)).replace("Tags", heading)).await.is(201);
    }
    team.deliver(&with_tags(9, "m1", r#"{"not-rentgate": "rg-1"}"#)).await;

    assert_eq!(team.totals().await, ["6", "1"]);
}

#[tokio::test]
async fn an_aws_bill_without_the_tag_says_that_it_must_be_activated() {
    let team = with_a_rental().await;
    let notes = async |tag| {
        team.post_bill("", bill(&days([1], "m1", tag, "1").replace("Provider A", "AWS"))).await.is(201)["notes"].clone()
    };

    assert!(notes("").await[0].as_str().unwrap().contains("activated under Cost allocation tags"));
    assert_eq!(notes("rg-1").await, json!([]));
}

#[tokio::test]
async fn storage_counts_only_with_a_records_tag_and_a_tax_never() {
    let team = with_a_rental().await;
    let storage = |tag, cost| days([1], "disk", tag, cost).replace("p5.48xlarge,10,Hours", "Object storage,5,GB");
    let tax = days([1], "m1", "rg-1", "19").replace("Usage", "Tax");

    team.deliver(&[days([1], "m1", "rg-1", "100"), storage("rg-1", "20"), storage("", "5000"), tax].concat()).await;

    assert_eq!(team.lines().await, ["RG-1 covered 100", "RG-1 covered 20"]);
}

#[tokio::test]
async fn tags_beyond_the_limits_are_refused_before_they_fill_the_memory() {
    let team = with_a_rental().await;
    let long = |serial: usize| format!("{serial:03}{}", "x".repeat(480));
    let hundred = serde_json::Value::from_iter((0..100).map(|serial| (long(serial), long(serial)))).to_string();
    let many: String = (0..1_300).map(|machine| with_tags(1, &format!("m{machine}"), &hundred)).collect();

    let zeros = |count| with_tags(1, "m1", &format!("[{}]", "0,".repeat(count)));

    for (rows, cause) in [
        (zeros(60_000), "100 kB"),
        (zeros(600_000), "100 kB"),
        (zeros(20_000_000), "longer than"),
        (many, "128 MB of names and tags"),
    ] {
        let refusal = team.post_bill("", bill(&rows)).await.is(422);
        assert!(refusal["errors"][0]["message"].as_str().unwrap().contains(cause), "{refusal}");
    }
}
