//! Asks in bundles, backups and logs, none of which may hold a link.

use std::{fs, process::Command};

use rentgate::{domain::event::Action, postgres::Scratch, web::Settings};
use serde_json::json;
use tempfile::tempdir;
use time::{OffsetDateTime, macros::date};

use super::{
    ask, ask_noor, ask_sam, ask_to_delete, attach, copy_of, request_link, say, secret_of, send_request, staffed,
};
use crate::{
    exports::{column, export},
    operating::instance::{Instance, Run, outside},
    support::{TestApp, own_verifier, second_verifier, unpacked},
};

/// Has every kind of event about asks. Gives all the links that were made.
async fn app_with_asks() -> (TestApp, Vec<String>) {
    let app = TestApp::start().await;
    let stranger = app.stranger();
    let number = app.lead().create(staffed()).await;
    let fields = ask_sam(&app, number, &["rows[0].workload"]).await;
    fields.open(&app).await.form("Send").fill("Which run", "Läufer 李").send().await;
    let wrong = ask(&app, number, json!({"name": "Kai", "email": "kai@example.com", "paths": ["title"]})).await;
    stranger.post(&wrong.link, &[("instead", "Lena")]).await;
    wrong.withdraw(&app).await.is(200);

    let copy = ask_noor(&app, number).await;
    let private = say(&stranger, &copy.link, "No").await.url.to_string();
    copy_of(&app, number).await;
    let pass = app.admin().get("/admin/asking").await.follow("Pass it on for RG-1").await.form("Pass it on");
    let pass = pass.fill("Who answers", "Lena Roth").fill("Their e-mail", "lena@example.com").fill("Why", "She left");
    let successor = pass.send().await.texts(".secret code").concat();
    say(&stranger, &successor, "Yes").await;
    app.lead().send_for_review(number).await;
    app.reviewer().approve(number).await;

    let deletion = ask_to_delete(&app, number).await.mailed(&app).await;
    app.set_date(date!(2027 - 02 - 10));
    attach(&app, &deletion.link, "proof.log", "gone").await.form("Confirm the deletion").send().await;

    let revoked = request_link(&app).await;
    let taken = send_request(&app, &revoked, "One").await.url.to_string();
    let dismissed = send_request(&app, &revoked, "Two").await.url.to_string();
    app.lead().post("/evaluations/3/take", &[]).await;
    app.lead().post("/evaluations/4/dismiss", &[]).await;
    app.admin().post("/admin/asking/revoke", &[]).await;
    let form = request_link(&app).await;

    let links =
        [deletion.link, form, fields.link, wrong.link, copy.link, private, successor, revoked, taken, dismissed];
    (app, links.into())
}

async fn assert_bundles_verify(verifier: impl Fn() -> Command) {
    let ((app, _), folder) = (app_with_asks().await, tempdir().unwrap());
    let events = export(&app, "what=events").await;
    let of_asks = Action::ALL.iter().map(|action| action.name());
    for action in
        of_asks.filter(|name| ["ask", "copy_", "no_", "question", "request"].iter().any(|it| name.starts_with(it)))
    {
        assert!(column(&events, "action").contains(&action), "the history has no {action}");
    }
    for query in ["", "?records=RG-1", "?records=RG-4"] {
        let bundle = folder.path().join("bundle.zip");
        fs::write(&bundle, app.auditor().get(&format!("/audit/bundle{query}")).await.bytes).unwrap();
        verifier().arg(bundle).args(["--key", &app.app.key.public().to_string()]).ends_with(0);
    }
}

#[tokio::test]
async fn bundles_with_asks_verify() {
    assert_bundles_verify(own_verifier).await;
}

#[tokio::test]
#[ignore = "needs the Python package cryptography"]
async fn the_second_verifier_agrees() {
    assert_bundles_verify(second_verifier).await;
}

#[tokio::test]
async fn a_restored_backup_verifies_needs_no_rebuild_and_keeps_the_links_as_they_were() {
    let (app, links) = app_with_asks().await;
    let (folder, place) = (tempdir().unwrap(), Scratch::create().await.unwrap());
    let file = folder.path().join("backup");

    app.command().arg("backup").arg(&file).ends_with(0);
    outside(folder.path(), &place.options()).arg("restore").arg(&file).ends_with(0);

    let restored = TestApp::start_on(place, Settings::default()).await;
    restored.store.clock().set(app.store.now());
    restored.assert_verified();
    assert!(restored.command().arg("rebuild").ends_with(0).contains("Nothing differed"));
    let mut statuses = Vec::new();
    for link in &links {
        statuses.push(restored.stranger().get(&link.replace(&app.app.url(""), "")).await.status);
    }
    assert_eq!(statuses, [200, 200, 200, 410, 410, 410, 410, 404, 200, 410]);
}

#[tokio::test]
async fn no_link_is_in_a_backup_an_export_the_history_or_the_search() {
    let ((app, links), folder) = (app_with_asks().await, tempdir().unwrap());
    let file = folder.path().join("backup");
    app.command().arg("backup").arg(&file).ends_with(0);

    let mut texts = vec![("the backup", unpacked(&fs::read(file).unwrap()))];
    for address in [
        "/audit/bundle",
        "/audit/export?what=events",
        "/audit/export?what=events&format=jsonl",
        "/audit/export?what=register",
        "/audit/export?what=workbook",
        "/evaluations/1",
        "/evaluations/1/history",
        "/evaluations/1/dossier",
        "/evaluations/3/history",
    ] {
        texts.push((address, unpacked(&app.auditor().get(address).await.bytes)));
    }

    for (place, text) in texts {
        assert!(text.contains("Sam Okafor"), "{place} is not what it should be");
        for secret in links.iter().map(|link| secret_of(link)) {
            assert!(secret.len() > 30 && !text.contains(secret) && !text.contains(&hex::encode(secret)), "{place}");
        }
    }
    for link in &links {
        app.lead().get(&format!("/evaluations?q={}", secret_of(link))).await.assert_lacks("RG-");
    }
}

#[tokio::test]
async fn the_log_has_the_route_of_a_link_and_never_its_secret() {
    let app = TestApp::start().await;
    app.store.clock().set(OffsetDateTime::now_utc());
    let asked = ask_sam(&app, app.lead().create(staffed()).await, &["title"]).await;
    let form = request_link(&app).await;
    let mut server = Instance::start_with(app.command(), &["--log=requests"]).await;

    let mut statuses = Vec::new();
    for path in [format!("/ask/{}", asked.secret()), format!("/request/{}", secret_of(&form))] {
        let visitor = &server.visitor;
        let answer = visitor.post(&path).form(&[("version", "1"), ("note", "Hello")]);
        for request in [visitor.get(&path), answer, visitor.get(&format!("{path}/cut")), visitor.get("/healthz")] {
            statuses.push(request.header("referer", &asked.link).send().await.unwrap().status().as_u16());
        }
    }
    let last = server.visitor.get("/sign-in").send().await.unwrap();
    server.logged(last.headers()["x-request-id"].to_str().unwrap()).await;

    assert_eq!(statuses, [200, 303, 404, 200, 200, 422, 404, 200]);
    let log = server.output();
    assert!(log.contains("/ask/{secret}") && log.contains("/request/{secret}"), "{log}");
    assert!(!log.contains(asked.secret()) && !log.contains(secret_of(&form)), "{log}");
}
