use std::process::Command;

use rentgate::domain::record::Number;
use serde_json::json;
use time::macros::date;

use super::app_with_a_history;
use crate::{
    exports::with_things_left_out,
    support::{TestApp, reserved, training},
};

#[tokio::test]
async fn a_dossier_holds_one_decision_whole_and_loads_nothing() {
    let app = TestApp::start().await;
    let draft = reserved().with("claims", &with_things_left_out().0["claims"]).with("title", "<b>Base</b>");
    let quote = json!({"provider": "Burst Cloud", "model": "on_demand", "rate": "3", "currency": "USD", "quoted_on": "2027-01-10"});
    let draft =
        draft.with("rows[0].demand", json!({"low": 100, "base": 200, "high": 300})).with("rows[0].quotes", [quote]);
    let number = app.approved(draft).await;

    let dossier =
        app.reviewer().open(number, "").await.follow("Print the dossier").await.follow("Save as a file").await;

    assert_eq!(dossier.texts("h1"), ["<b>Base</b>"]);
    for words in
        ["Decision: Rent", "Version 1 approved by", "Yuki Tanaka", "Exit path", "Checklist · What matters most"]
    {
        dossier.assert_shows(words);
    }
    dossier
        .assert_shows("Claim 2: This claim is left out")
        .assert_shows("USD 600.00")
        .assert_shows("Sent the evaluation for review");
    dossier.assert_shows(&app.record(number).await.state.content_sha256);
    assert!(dossier.texts("s").contains(&"Twice as fast".into()));
    assert!(dossier.texts("script, [src], link[rel=stylesheet], a[href^='/']").is_empty());
}

#[tokio::test]
async fn each_decision_keeps_the_version_that_it_was_made_on() {
    let app = app_with_a_history().await;
    let exports = app.lead().open(Number(1), "/export").await;

    exports
        .follow("Version 1, approved")
        .await
        .assert_shows("1,700")
        .assert_lacks("1,800")
        .assert_shows("Angebot für Mai.pdf");
    exports.follow("Version 2, declined").await.assert_shows("Amendment declined").assert_shows("1,800");
    app.lead().open(Number(2), "/dossier").await.assert_shows("Decision: Don’t rent").assert_shows("Too dear");
    assert_eq!(app.lead().open(Number(3), "/dossier").await.errors(), ["RG-3 is undecided, so it has no dossier yet."]);

    app.set_date(date!(2027 - 01 - 20));
    app.lead().edit(Number(1), &[("title", json!("Renamed")), ("rows[0].exit.stored_at", json!("Oslo vault"))]).await;
    app.lead().send_for_review(Number(1)).await;
    app.reviewer().approve(Number(1)).await;
    exports.follow("Version 1, approved").await.assert_shows("Version 4, approved on 20 Jan 2027, is in force now");
}

#[tokio::test]
#[ignore = "needs Chromium"]
async fn a_saved_dossier_prints_on_a_few_pages() {
    let app = TestApp::start().await;
    let number = app.approved(training()).await;
    let folder = tempfile::tempdir().unwrap();
    std::fs::write(folder.path().join("dossier.html"), app.lead().open(number, "/dossier?download").await.bytes)
        .unwrap();

    let print = ["--headless", "--no-sandbox", "--user-data-dir=profile", "--print-to-pdf=dossier.pdf", "dossier.html"];
    let output = Command::new("chromium").args(print).current_dir(&folder).output().unwrap();

    assert!(output.status.success(), "{}", String::from_utf8_lossy(&output.stderr));
    let pdf = std::fs::read(folder.path().join("dossier.pdf")).unwrap();
    let pages = memchr::memmem::find_iter(&pdf, b"/Type /Page\n").count();
    assert!((2..=3).contains(&pages), "{pages} pages");
}
