//! Which files of a zip count.

use serde_json::json;

use super::{bill, days, in_march};
use crate::support::zipped;

const EARLIER: &str = "0b5e7c1a-1111-4111-8111-111111111111";
const LATER: &str = "0a000000-2222-4222-8222-222222222222";

fn part(machine: &str, cost: &str) -> String {
    bill(&days(1..=2, machine, "", cost))
}

#[tokio::test]
async fn of_two_runs_at_aws_the_one_that_the_latest_manifest_lists_counts() {
    let team = in_march().await;
    let file =
        |day, run, part| format!("e/data/BILLING_PERIOD=2027-02/2027-03-0{day}T04:00:00.000Z-{run}/e-0000{part}.csv");
    let manifest = |files: &[&String]| {
        json!({"dataFiles": Vec::from_iter(files.iter().map(|it| format!("s3://bucket/{it}.gz")))}).to_string()
    };
    let (old, old_too, new) = (file(1, EARLIER, 1), file(1, EARLIER, 2), file(2, LATER, 1));
    let mut files = vec![
        (&*old, part("m1", "100")),
        (&old_too, part("m2", "1000")),
        ("e/metadata/BILLING_PERIOD=2027-02/e-Manifest.json", manifest(&[&new])),
    ];
    let missing = team.post_bill("", zipped(&files)).await.is(422);
    assert!(
        missing["errors"][0]["message"].as_str().unwrap().contains("e-00001.csv.gz”, which is missing"),
        "{missing}"
    );

    files.extend([
        (&*new, part("m1", "7")),
        ("e/metadata/BILLING_PERIOD=2027-02/old/e-Manifest.json", manifest(&[&old, &old_too])),
        ("e/metadata/BILLING_PERIOD=2027-02/e-Manifest-FOCUS.json", json!({"FocusVersion": "1.2"}).to_string()),
    ]);
    let answer = team.post_bill("", zipped(&files)).await.is(201);

    assert!(answer["notes"][0].as_str().unwrap().contains("does not list them: 2 files"), "{answer}");
    assert_eq!(team.uncovered().await, "14");
}

#[tokio::test]
async fn azures_runs_go_by_their_time_and_other_exports_count_beside_them() {
    let team = in_march().await;
    let run = |export: &str, id: &str, submitted: &str, rows: String| {
        let folder = format!("{export}/20270201-20270228/{id}");
        let manifest = json!({
            "blobs": [{"blobName": format!("costs/{folder}/part_0_0001.csv"), "byteCount": 1}],
            "exportConfig": {"resourceId": export},
            "runInfo": {"submittedTime": submitted, "startDate": "2027-02-01T00:00:00"},
        });
        [
            (format!("{folder}/part_0_0001.csv"), rows),
            (format!("{folder}/manifest.json"), format!("\u{feff}{manifest}")),
        ]
    };
    let files = [
        run("research", EARLIER, "2027-03-01T04:00:00Z", part("m1", "100")),
        run("research", LATER, "2027-03-02T04:00:00Z", part("m1", "7")),
        run(
            "sales",
            &EARLIER.replace('1', "3"),
            "2027-03-01T04:00:00Z",
            part("m2", "1000").replace("research", "sales"),
        ),
    ];
    let files: Vec<_> = files.iter().flatten().map(|(name, text)| (name.as_str(), text.clone())).collect();

    team.post_bill("", zipped(&files)).await.is(201);

    assert_eq!(team.uncovered().await, "2014");
}

#[tokio::test]
async fn a_part_that_an_earlier_run_left_behind_is_left_out() {
    let team = in_march().await;
    let manifest = json!({"dataFiles": ["s3://bucket/e/e-00001.csv"]}).to_string();

    let files = [
        ("e-00001.csv", part("m1", "7")),
        ("e-00002.csv", part("m2", "100")),
        ("e-00003.csv", String::new()),
        ("e-Manifest.json", manifest),
    ];
    team.post_bill("", zipped(&files)).await.is(201);

    assert_eq!(team.uncovered().await, "14");
}

#[tokio::test]
async fn an_unlisted_folder_counts_unless_it_charges_what_the_listed_one_does() {
    let team = in_march().await;
    let manifest = json!({"dataFiles": ["s3://bucket/second/e-00001.csv"]}).to_string();
    let files = [
        ("first/e-00001.csv", part("m1", "100")),
        ("first/e-00002.csv", part("m2", "100")),
        ("second/e-00001.csv", part("m1", "7")),
        ("sales/e-00001.csv", part("m3", "1000").replace("research", "sales")),
        ("e-Manifest.json", manifest),
    ];

    team.post_bill("", zipped(&files)).await.is(201);

    assert_eq!(team.uncovered().await, "2014");
}

#[tokio::test]
async fn two_runs_without_a_manifest_and_a_damaged_manifest_are_refused() {
    let team = in_march().await;
    let revised = bill(&(days([1], "m1", "rg-1", "11") + &days(2..=3, "m1", "", "10")));

    for (files, cause) in [
        (
            [("monday.csv", part("m1", "10")), ("tuesday.csv", revised)],
            "“monday.csv” and “tuesday.csv” charge the same",
        ),
        (
            [("e.csv", part("m1", "10")), ("manifest.json", "{\"dataFiles\": [".into())],
            "“manifest.json” cannot be read",
        ),
    ] {
        let refusal = team.post_bill("", zipped(&files)).await.is(422);
        assert!(refusal["errors"][0]["message"].as_str().unwrap().contains(cause), "{refusal}");
    }
    assert_eq!(team.uncovered().await, "none");
}
