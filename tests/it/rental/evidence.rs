use futures_util::future::join_all;
use reqwest::{
    Method,
    multipart::{Form, Part},
};
use sha2::{Digest, Sha256};
use time::macros::date;

use super::{duty, staffed, upload};
use crate::support::{Persona, TestApp, reserved, training};

const QUOTE: &str = "row.r1-1.quote.q1-1";

async fn chunks(app: &TestApp) -> i64 {
    sqlx::query_scalar("SELECT count(*) FROM file_chunks").fetch_one(&mut app.sql().await).await.unwrap()
}

#[tokio::test]
async fn a_large_file_comes_back_byte_for_byte_with_its_hash_in_the_history() {
    let app = TestApp::start().await;
    let number = app.lead().create(training()).await;
    let block: Vec<_> = (0..4_099_u32).flat_map(|n| Sha256::digest(n.to_le_bytes())).collect();
    let bytes = block.repeat(210);

    upload(app.lead(), number, QUOTE, "Angebot März 見積.pdf", bytes.clone()).await.assert_shows("26.3 MB");

    let file = app.auditor().open(number, "/evidence").await.follow("Angebot März 見積.pdf").await;
    assert!(file.bytes == bytes);
    assert!(file.header("content-disposition").ends_with("UTF-8''Angebot%20M%C3%A4rz%20%E8%A6%8B%E7%A9%8D%2Epdf"));
    app.auditor().open(number, "/history").await.assert_shows(&hex::encode(Sha256::digest(&bytes)));
}

#[tokio::test]
async fn a_web_page_is_served_as_a_download_and_only_to_those_who_may_read() {
    let app = TestApp::start().await;
    let (number, other) = (app.lead().create(training()).await, app.lead().create(training()).await);
    let tab = upload(app.lead(), number, "row.r1-1.hours", "<b>report;.html", "<h1>Benchmark</h1>").await;

    let file = tab.follow("<b>report;.html").await;
    assert_eq!(
        (file.header("content-type"), file.header("x-content-type-options")),
        ("application/octet-stream", "nosniff")
    );
    assert!(file.header("content-disposition").starts_with("attachment; filename=\"_b_report_.html\";"));
    assert_eq!(app.admin().get(file.url.path()).await.status, 403);
    assert_ne!(app.stranger().get(file.url.path()).await.bytes, file.bytes);
    assert_eq!(app.lead().open(other, file.url.path().trim_start_matches("/evaluations/1")).await.status, 404);
    assert_eq!(upload(app.reviewer(), number, QUOTE, "a.txt", "a").await.status, 403);
}

#[tokio::test]
async fn a_file_is_erased_from_a_draft_but_never_from_a_decided_version() {
    let app = TestApp::start().await;
    let number = app.lead().create(reserved()).await;
    upload(app.lead(), number, "checklist.fabric", "wrong.pdf", "private").await.form("Remove").send().await;
    assert_eq!(chunks(&app).await, 0);

    let remove = upload(app.lead(), number, "diligence.site", "visit.pdf", "power and cooling").await.form("Remove");
    app.lead().send_for_review(number).await;
    app.reviewer().approve(number).await;

    assert_eq!(remove.send().await.errors(), ["Version 1 was decided with this file, so it stays."]);
    let tab = upload(app.lead(), number, "about", "contract.pdf", "signed").await;
    assert_eq!(tab.texts(".attachments .tag"), ["Decided with version 1", "Not part of a decision"]);
    assert_eq!(tab.follow("visit.pdf").await.body(), "power and cooling");
}

#[tokio::test]
async fn whoever_has_a_duty_can_prove_it_without_reading_the_record() {
    let app = TestApp::start().await;
    let number = app.approved(staffed()).await;

    let page = upload(app.admin(), number, "duty.r1-1.stop", "console.png", "no instances").await;

    assert_eq!(page.follow("console.png").await.body(), "no instances");
    upload(app.admin(), number, "duty.r1-1.stop", "empty.txt", "")
        .await
        .assert_shows("is empty")
        .assert_shows("Stop or extend");
    assert_eq!(upload(app.admin(), number, "duty.r1-1.check", "a.txt", "a").await.status, 403);
    upload(app.admin(), number, "", "a.txt", "a").await.assert_lacks("Support model");
    duty(app.auditor(), number, "stop").await.assert_shows("console.png").assert_lacks("Remove");
}

#[tokio::test]
async fn an_upload_that_cannot_be_used_says_why_and_keeps_nothing() {
    let app = TestApp::start().await;
    let (lead, number) = (app.lead(), app.lead().create(training()).await);

    for (subject, name, size, why) in [
        ("", "a.txt", 1, "Choose what the file is evidence for"),
        (QUOTE, "", 0, "Choose a file"),
        ("row.r1-1.quote.gone", "a.txt", 1, "That part of the evaluation has been removed"),
        (QUOTE, "big.log", 130 << 20, "A file holds at most 100 MB"),
    ] {
        assert_eq!(upload(lead, number, subject, name, vec![0; size]).await.assert_shows(why).status, 422);
    }
    let cut_off = format!(
        "--b\r\nContent-Disposition: form-data; name=\"subject\"\r\n\r\n{QUOTE}\r\n\
         --b\r\nContent-Disposition: form-data; name=\"file\"; filename=\"a.txt\"\r\n\r\nthe first half"
    );
    let request =
        lead.request(Method::POST, "/evaluations/1/evidence").header("content-type", "multipart/form-data; boundary=b");
    assert_eq!(lead.send(request.body(cut_off)).await.errors(), ["The file did not arrive whole. Send it again"]);
    assert_eq!((chunks(&app).await, app.actions(number).await.len()), (0, 1));
}

#[tokio::test]
async fn more_uploads_at_once_than_there_are_turns_or_connections_all_arrive() {
    let app = TestApp::start().await;
    let number = app.lead().create(training()).await;

    join_all((0..30).map(|n| upload(app.lead(), number, QUOTE, "run.log", vec![n; 300_000]))).await;

    assert_eq!((app.record(number).await.state.evidence.attachments.len(), chunks(&app).await), (30, 60));
}

#[tokio::test]
async fn confirming_a_duty_attaches_its_proof_once_even_past_a_mistake() {
    let app = TestApp::start().await;
    let number = app.approved(training()).await;
    app.set_date(date!(2027 - 02 - 15));
    let confirm = async |person: &Persona, day: &'static str| {
        let proof = Part::text("all off").file_name("stop.log");
        let form = Form::new().text("on", day).text("note", "Seen twice").part("file", proof);
        person.send(person.request(Method::POST, "/evaluations/1/duties/r1-1.stop").multipart(form)).await
    };

    let interrupted = confirm(&app.stranger(), "2027-02-14").await;
    assert!(interrupted.form("Sign in").value("kept").contains("Seen+twice"));
    let without_file = [("on", "2027-02-14"), ("file", "stop.log")];
    app.lead()
        .post("/evaluations/1/duties/r1-1.stop", &without_file)
        .await
        .assert_shows("It did not come with the form");
    confirm(app.lead(), "2027-03-01").await.assert_shows("Give a day that has come").assert_shows("stop.log");
    confirm(app.lead(), "2027-02-14").await.assert_shows("Recorded the stop");

    assert_eq!(app.actions(number).await[3..], ["evidence_attached", "rental_stopped"]);
}
