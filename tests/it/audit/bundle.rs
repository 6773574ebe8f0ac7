use std::{collections::BTreeMap, process::Command};

use rentgate::{audit::Key, web::App};
use serde_json::{Value, json};
use tempfile::NamedTempFile;
use tokio::net::TcpListener;

use super::{
    Said, app_with_a_history,
    files::{EVENTS, Files},
};
use crate::{
    exports::{column, export},
    support::{TestApp, rentgate, saved},
};

fn verify(bundle: &NamedTempFile) -> Command {
    let mut command = rentgate();
    command.arg("verify").arg(bundle.path());
    command
}

#[tokio::test]
async fn a_bundle_holds_the_events_the_reviewed_versions_and_the_evidence() {
    let app = app_with_a_history().await;

    let bundle = saved(app.auditor().get("/audit/proof").await.form("Download the bundle").send().await.bytes);

    let files = Files::of(&bundle);
    let said: Value = serde_json::from_str(&Said::by(verify(&bundle).arg("--json")).words).unwrap();
    assert_eq!(said["counts"], json!({"events": 21, "bodies": 21, "records": 3, "versions": 3, "evidence_files": 2}));
    assert!(files.text(EVENTS).contains("Lager Süd") && files.text("register.csv").contains("Confidential draft"));
    assert!(files.lines("versions.jsonl")[2].contains(r#""expected":"1800""#), "the declined amendment");
    assert!(files.evidence()[0].ends_with("-Angebot_für_Mai.pdf"));
    assert_eq!(files.0[&files.evidence()[0]], b"quote ".repeat(50_000));
}

#[tokio::test]
async fn a_partial_bundle_shows_nobody_elses_words_and_can_hide_none_of_its_own() {
    let app = app_with_a_history().await;

    let bundle = app.auditor().download("/audit/bundle?records=RG-1").await;

    Said::by(&mut verify(&bundle)).assert(0, "the bodies of the other 14 are withheld");
    let mut files = Files::of(&bundle);
    for (name, bytes) in &files.0 {
        let text = String::from_utf8_lossy(bytes);
        assert!(!text.contains("Confidential") && !text.contains("Omar"), "{name}");
    }
    files.change_lines(EVENTS, |lines| {
        let decline = lines.iter_mut().rfind(|line| line.contains(r#""action":"declined""#)).unwrap();
        *decline = format!("{},\"actor\":null,\"body\":null}}\n", decline.split_once(r#","actor""#).unwrap().0);
    });
    files.sign_again(&app.app.key);
    Said::by(&mut verify(&files.zipped())).assert(1, "was withheld, but is in scope");
}

#[tokio::test]
async fn with_no_key_given_it_names_the_key_and_claims_no_origin() {
    let app = TestApp::start().await;
    let (bundle, key) = (app.auditor().download("/audit/bundle").await, app.app.key.public().to_string());

    Said::by(&mut verify(&bundle)).assert(0, &key).assert(0, "This alone proves no origin");
    Said::by(verify(&bundle).args(["--key", &key])).assert(0, "which you gave");
    Said::by(verify(&bundle).arg("--key").arg(saved(&key).path())).assert(0, "which you gave");
    app.auditor().get("/audit/proof").await.assert_shows(&key);
}

#[tokio::test]
async fn a_new_key_is_an_event_and_old_checkpoints_stay_good() {
    let app = TestApp::start().await;
    let (_, kept) =
        (app.auditor().download("/audit/checkpoint").await, app.auditor().download("/audit/checkpoint").await);
    let listener = TcpListener::bind("127.0.0.1:0").await.unwrap();
    let (key, address) = (Key::generate().unwrap(), listener.local_addr().unwrap());
    let restarted = App::new(app.store.clone(), key, app.app.settings.clone(), address, BTreeMap::new()).unwrap();
    let service = restarted.router().unwrap().into_make_service_with_connect_info::<std::net::SocketAddr>();
    tokio::spawn(axum::serve(listener, service).into_future());

    let bundle = saved(app.auditor().at(&restarted).get("/audit/bundle").await.bytes);

    Said::by(verify(&bundle).arg("--checkpoint").arg(kept.path())).assert(0, "Events 1 to 8 are as they were");
    Said::by(verify(&bundle).arg("--key").arg(kept.path())).assert(1, "not one that you gave");
    let events = export(&app, "what=events").await;
    assert_eq!(
        column(&events, "action")[5..10],
        ["signing_key_added", "exported", "exported", "signing_key_added", "exported"]
    );
    app.auditor().at(&restarted).get("/audit/proof").await.assert_shows(&app.app.key.public().to_string());
}

#[tokio::test]
async fn what_cannot_be_used_is_status_2() {
    let app = TestApp::start().await;
    let bundle = app.auditor().download("/audit/bundle").await;
    let bytes = std::fs::read(&bundle).unwrap();

    Said::by(rentgate().args(["verify", "no-such.zip"])).assert(2, "cannot read no-such.zip");
    Said::by(&mut verify(&saved(&bytes[..bytes.len() / 2]))).assert(2, "is not a ZIP file, or its download broke off");
    Said::by(&mut verify(&app.auditor().download("/audit/export?what=workbook").await))
        .assert(2, "is not an audit bundle");
    Said::by(verify(&bundle).args(["--key", "abc"])).assert(2, "neither 64 hexadecimal digits nor a file");
    Said::by(verify(&bundle).arg("--checkpoint").arg(saved("Dear Omar").path())).assert(2, "is not a good checkpoint");
}
