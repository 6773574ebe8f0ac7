//! Days in the wrong order, days that were simply wrong, and an amendment that a closing rental leaves behind.

use rentgate::domain::{
    record::{Number, ReviewState},
    rental::Phase,
};
use serde_json::json;
use time::macros::date;

use super::duty;
use crate::{
    exports::{column, export},
    support::{Reply, TestApp, training},
};

async fn confirm(app: &TestApp, number: Number, kind: &str, day: &str) -> Reply {
    let page = duty(app.lead(), number, kind).await;
    let form =
        if kind == "check" { page.form("Record the check").tick("Nothing is left") } else { page.form("Confirm the") };
    form.fill("On which day", day).send().await
}

#[tokio::test]
async fn a_deletion_before_the_stop_is_pointed_out_and_can_be_corrected() {
    let app = TestApp::start().await;
    let number = app.approved(training()).await;
    app.set_date(date!(2027 - 02 - 15));
    duty(app.lead(), number, "delete").await.assert_shows("The stop has not been confirmed");
    confirm(&app, number, "stop", "2027-02-14").await;

    let warning = "The deletion is dated 2 Feb 2027, but the GPUs ran until 14 Feb 2027";
    let page = confirm(&app, number, "delete", "2027-02-02").await;
    page.assert_shows(warning);
    duty(app.lead(), number, "check").await.assert_shows(warning);

    let correction = page.follow("Correct the day").await.form("Correct the day");
    for (day, reason, error) in [
        ("2027-02-16", "Typo", "Give a day that has come. Today is 15 Feb 2027"),
        ("2027-01-20", "Typo", "Give a day on or after the first day of the rental, 1 Feb 2027"),
        ("2027-02-15", " ", "Give the reason"),
    ] {
        assert_eq!(correction.clone().fill("On which day", day).fill("Why", reason).send().await.errors(), [error]);
    }
    let page = correction.fill("On which day", "2027-02-15").fill("Why", "Typo").send().await;

    page.assert_shows("from 2 Feb 2027 to 15 Feb 2027").assert_shows("deleted the copy of row 1 on 2 Feb 2027");
    assert!(!page.text().contains(warning));
    app.lead().open(number, "/rental").await.assert_shows("done 15 Feb 2027");
    let checker = duty(app.lead(), number, "check").await.texts(".facts").concat();
    assert!(checker.contains(", on 15 Feb 2027"), "{checker}");
    let listed = export(&app, "what=exceptions&from=2027-02-15").await;
    assert_eq!(column(&listed, "Exception"), ["day_corrected", "deleted_before_stop"]);
    app.assert_verified();
}

#[tokio::test]
async fn a_stop_that_is_corrected_to_a_later_day_becomes_late() {
    let app = TestApp::start().await;
    let number = app.approved(training().with("rows[0].exit.check_date", "2027-03-20")).await;
    app.set_date(date!(2027 - 02 - 14));
    confirm(&app, number, "stop", "2027-02-14").await;
    app.set_date(date!(2027 - 03 - 05));

    let form = app.lead().open(number, "/duties/r1-1.stop/correct").await.form("Correct the day");
    form.fill("On which day", "2027-02-17").fill("Why", "The bill shows three more days").send().await;

    let february = export(&app, "what=exceptions&from=2027-02-01&to=2027-02-28").await;
    assert_eq!(column(&february, "What"), ["Row 1 · Stop or extend: due 14 Feb 2027. Done 3 days late"]);
}

#[tokio::test]
async fn an_open_amendment_ends_when_the_rental_closes() {
    let app = TestApp::start().await;
    let number = app.approved(training()).await;
    app.set_date(date!(2027 - 02 - 15));
    app.lead().edit(number, &[("title", json!("Longer")), ("rows[0].exit.stored_at", json!("Oslo vault"))]).await;
    app.lead().send_for_review(number).await;
    app.reviewer().get("/queue").await.assert_shows("Longer");

    for kind in ["stop", "delete", "check"] {
        confirm(&app, number, kind, "2027-02-15").await;
    }

    let record = app.record(number).await;
    assert_eq!((record.state.review, record.state.rental.phase()), (ReviewState::Approved, Some(Phase::Closed)));
    assert_eq!(record.title(), "Support model");
    assert!(!app.reviewer().get("/queue").await.text().contains("RG-1"));
    app.lead().open(number, "/history").await.assert_shows("Discarded the amendment: the rental has closed");
    app.assert_verified();
}

#[tokio::test]
async fn a_second_deletion_cannot_be_corrected_to_before_the_check_that_failed() {
    let app = TestApp::start().await;
    let number = app.approved(training()).await;
    app.set_date(date!(2027 - 02 - 20));
    confirm(&app, number, "stop", "2027-02-14").await;
    confirm(&app, number, "delete", "2027-02-15").await;
    let check = duty(app.lead(), number, "check").await.form("Record the check").tick("Something is still there");
    let check = check.fill("If it failed", "2027-02-25").fill("On which day", "2027-02-17");
    check.fill("What was looked at", "A snapshot is left").send().await;
    confirm(&app, number, "delete", "2027-02-19").await;

    let correction = duty(app.lead(), number, "delete").await.follow("Correct the day").await.form("Correct the day");
    let page = correction.fill("On which day", "2027-02-16").fill("Why", "Typo").send().await;

    assert_eq!(page.errors(), ["Give a day on or after the last check, 17 Feb 2027"]);
}
