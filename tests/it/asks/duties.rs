//! Confirming a duty through its link.

use serde_json::json;
use time::macros::date;

use super::{ask, ask_to_delete, attach, call, last_summary, staffed};
use crate::support::{Reply, TestApp};

async fn duty(app: &TestApp, kind: &str) -> Reply {
    app.lead().get(&format!("/evaluations/1/duties/r1-1.{kind}")).await
}

#[tokio::test]
async fn whoever_deletes_the_copy_attaches_the_proof_and_confirms_it_themselves() {
    let app = TestApp::start().await;
    let number = app.approved(staffed()).await;
    let form = duty(&app, "delete").await.follow("Ask Sam Okafor").await.form("Ask");
    let link = form.fill("Their e-mail", "sam@example.com").send().await.texts(".secret code").concat();
    app.stranger().get(&link).await.assert_shows("does not begin until 1 Feb 2027").assert_lacks("5,083");
    app.set_date(date!(2027 - 02 - 15));
    duty(&app, "stop").await.form("Confirm the stop").send().await;

    let page = attach(&app, &link, "deletion.log", "removed 3 volumes").await;
    let form = page.assert_shows("Attached deletion.log").form("Confirm the deletion");
    assert_eq!(form.clone().fill("On which day", "2027-02-16").send().await.status, 422);
    let done = form.send_with("duty", b"r1-1.check").await;

    done.assert_shows("recorded as done on 15 Feb 2027");
    assert_eq!(app.actions(number).await[4..], ["rental_stopped", "evidence_attached", "copy_deleted"]);
    let summary = last_summary(&app, "copy_deleted").await;
    assert!(summary.contains("through the link of Sam Okafor") && !summary.contains("behalf"), "{summary}");
    duty(&app, "delete").await.assert_shows("Sam Okafor (by link)").assert_shows("deletion.log");
    app.assert_verified();
}

#[tokio::test]
async fn a_failed_check_puts_the_deletion_to_the_same_link_again_and_a_passed_one_ends_both() {
    let app = TestApp::start().await;
    let number = app.approved(staffed()).await;
    let deletion = ask_to_delete(&app, number).await;
    let check = ask(&app, number, json!({"name": "Kai Berg", "email": "kai@example.com", "duty": "r1-1.check"})).await;
    app.set_date(date!(2027 - 02 - 15));
    duty(&app, "stop").await.form("Confirm the stop").send().await;
    deletion.open(&app).await.form("Confirm the deletion").send().await;

    let failure = check.open(&app).await.form("Record the check").tick("Something is still there");
    let page = failure.fill("If it failed", "2027-02-20").fill("What was looked at", "A snapshot is left").send().await;
    page.assert_shows("The check of 15 Feb 2027 is recorded as failed");
    deletion.open(&app).await.assert_shows("A snapshot is left").form("Confirm the deletion").send().await;
    let passed = check.open(&app).await.form("Record the check").tick("Nothing is left").send().await;

    passed.assert_shows("That is recorded");
    assert_eq!([deletion.open(&app).await.status, check.open(&app).await.status], [410, 410]);
    app.assert_verified();
}

#[tokio::test]
async fn a_duty_is_put_only_to_whoever_has_it_and_its_link_ends_with_a_handover() {
    let app = TestApp::start().await;
    let number = app.approved(staffed()).await;
    let of = |name: &str, duty: &str| json!({"name": name, "email": "kai@example.com", "duty": duty});
    assert_eq!(call(&app, number, "asks", of("Kai Berg", "r1-1.delete")).await.faults(), json!(["name"]));
    call(&app, number, "asks", of("Rita Mensah", "r1-1.stop")).await.is(409);
    let asked = ask_to_delete(&app, number).await;

    call(&app, number, "duties/r1-1.delete/hand-over", json!({"to": "Lena Roth"})).await.is(200);

    asked.open(&app).await.assert_shows("is now someone else’s");
    assert_eq!(attach(&app, &asked.link, "late.log", "x").await.status, 410);
}

#[tokio::test]
async fn its_link_lasts_until_30_days_after_the_duty_is_due() {
    let app = TestApp::start().await;
    let asked = ask_to_delete(&app, app.approved(staffed()).await).await;

    app.set_date(date!(2027 - 03 - 17));
    assert_eq!(asked.open(&app).await.status, 200);
    app.set_date(date!(2027 - 03 - 18));
    assert_eq!(asked.open(&app).await.status, 410);
}

#[tokio::test]
async fn a_link_attaches_at_most_10_files_of_25_megabytes() {
    let app = TestApp::start().await;
    let number = app.approved(staffed()).await;
    let link = ask_to_delete(&app, number).await.link;

    let too_large = attach(&app, &link, "dump.bin", vec![7; (25 << 20) + 1]).await;
    assert!(too_large.errors().concat().contains("25 MB"), "{:?}", too_large.errors());
    assert_eq!(attach(&app, &link, "dump.bin", vec![7; 25 << 20]).await.status, 200);
    for file in 2..=10 {
        assert_eq!(attach(&app, &link, &format!("{file}.log"), file.to_string()).await.status, 200);
    }

    assert_eq!(attach(&app, &link, "11.log", "11").await.errors(), ["You have attached 10 files, which is the most"]);
    assert_eq!(app.record(number).await.state.evidence.attachments.len(), 10);
}
