use rentgate::domain::policy::Condition;
use serde_json::json;
use time::macros::{date, datetime};

use crate::{
    exports::{column, export},
    policy::two_reviewers,
    support::{Draft, TestApp, inference, training},
};

#[tokio::test]
async fn the_register_of_a_past_day_is_the_one_that_was_exported_on_that_day() {
    let app = TestApp::start().await;
    let (first, second) = (app.lead().submit(training()).await, app.lead().create(inference()).await);
    let mut exported = vec![export(&app, "").await];

    app.set_date(date!(2027 - 01 - 16));
    app.reviewer().approve(first).await;
    app.configure(|settings| settings.policy.rules = two_reviewers(Condition::Commitment)).await;
    exported.push(export(&app, "").await);

    app.set_date(date!(2027 - 01 - 17));
    app.lead().edit(first, &[("title", json!("Renamed")), ("rows[0].exit.stored_at", json!("Oslo vault"))]).await;
    app.lead().edit(second, &[("rows[0].exit.checked_by", json!(null))]).await;
    app.lead().create(training()).await;
    exported.push(export(&app, "").await);

    app.set_date(date!(2027 - 01 - 18));
    app.lead().send_for_review(first).await;
    app.reviewer().approve(first).await;

    for (day, then) in (15..).zip(&exported) {
        assert_eq!(&export(&app, &format!("as_of=2027-01-{day}")).await, then, "day {day}");
    }
    assert_eq!(column(&exported[0], "Approval policy"), ["One reviewer"; 2]);
    assert!(export(&app, "as_of=2027-01-14").await.is_empty());
}

#[tokio::test]
async fn a_record_reads_as_it_was_known_at_the_end_of_a_day() {
    let app = TestApp::start().await;
    let number = app.lead().create(training()).await;
    app.store.clock().set(datetime!(2027-01-15 22:59 UTC));
    app.lead().edit(number, &[("rows[0].data.system", json!("Just before midnight"))]).await;
    app.store.clock().set(datetime!(2027-01-15 23:00 UTC));
    app.lead().edit(number, &[("rows[0].data.system", json!("Just after midnight"))]).await;
    app.set_date(date!(2027 - 03 - 01));
    app.configure(|settings| settings.solo = true).await;

    let register =
        app.auditor().get("/audit/as-of").await.form("Show").fill("At the end of", "2027-01-15").send().await;
    let page = register.follow("Support model").await;

    page.assert_shows("Just before midnight").assert_lacks("Just after midnight");
    page.assert_shows("Ready, by version 3 of the rules").assert_lacks("expired");
    page.assert_shows("Approval policy then: One reviewer");
    app.lead().open(number, "/as-of?as_of=2027-01-14").await.assert_shows("RG-1 did not exist yet");
}

#[tokio::test]
async fn the_register_of_a_day_goes_on_over_pages() {
    let app = TestApp::start().await;
    for position in 1..=52 {
        app.lead().create(Draft(json!({"title": format!("Deal {position}")}))).await;
    }

    let first = app.auditor().get("/audit/as-of?as_of=2027-01-15").await;

    assert_eq!(first.texts(".entries a").len(), 50);
    assert_eq!(first.follow("Next").await.texts(".entries a"), ["Deal 51", "Deal 52"]);
}
