//! What a quote asks for before the work begins: a deposit to pay, and a delivery to accept.

use serde_json::json;
use time::macros::date;

use super::{duty, lines};
use crate::{
    exports::{column, export},
    support::{Draft, TestApp, reserved},
};

fn with_deposit_and_delivery() -> Draft {
    reserved()
        .with("rows[0].quotes[0].prepayment", json!({"amount": "1200", "due": "2027-01-20"}))
        .with("rows[0].quotes[0].delivery", json!({"due": "2027-01-29", "accepted_by": "Yuki Tanaka"}))
        .with("checklist.deposit_terms.answer", "Photos of the racks; a refund if they are a week late")
}

#[tokio::test]
async fn a_deposit_and_a_delivery_become_duties_that_can_be_done_before_the_first_day() {
    let app = TestApp::start().await;
    let number = app.approved(with_deposit_and_delivery()).await;
    assert!(lines(&app.lead().get("/").await)[0].contains("Pay the deposit"));
    assert!(lines(&app.reviewer().get("/").await)[0].contains("Accept the delivery"));

    let deposit = duty(app.lead(), number, "deposit").await;
    deposit.assert_shows("1,200.00").assert_shows("Photos of the racks");
    deposit.form("Confirm the payment").send().await.assert_shows("Recorded the deposit as paid");
    app.set_date(date!(2027 - 01 - 31));
    duty(app.lead(), number, "delivery").await.assert_shows("Yuki Tanaka has an account");
    duty(app.reviewer(), number, "delivery").await.form("Confirm the acceptance").send().await;

    assert!(app.actions(number).await.ends_with(&["deposit_paid".into(), "delivery_accepted".into()]));
    assert_eq!(column(&export(&app, "what=exceptions&from=2027-01-16").await, "Exception"), ["duty_late"]);
    assert_eq!(app.lead().open(number, "/cancel").await.status, 200, "neither is the start of the rental");
}

#[tokio::test]
async fn only_a_chosen_quote_with_a_dated_deposit_sets_the_duty() {
    let app = TestApp::start().await;
    let undated = app.approved(with_deposit_and_delivery().without("rows[0].quotes[0].prepayment.due")).await;
    let unchosen = app.approved(with_deposit_and_delivery().with("rows[0].quotes[0].chosen", false)).await;

    for number in [undated, unchosen] {
        assert_eq!(duty(app.lead(), number, "deposit").await.status, 404);
    }
}

#[tokio::test]
async fn a_notice_in_days_sets_the_duty_to_decide_on_renewal() {
    let app = TestApp::start().await;
    let number =
        app.approved(reserved().without("rows[0].supply.notice_by").with("rows[0].supply.notice_days", 4)).await;

    duty(app.lead(), number, "renewal").await.assert_shows("by 10 Feb 2027");
}

#[tokio::test]
async fn an_extension_after_the_deposit_is_paid_sets_a_duty_for_the_rest() {
    let app = TestApp::start().await;
    let draft = reserved().without("rows[0].quotes[0].amount").with("rows[0].quotes[0].rate", 2);
    let number =
        app.approved(draft.with("rows[0].quotes[0].prepayment", json!({"share": "0.25", "due": "2027-01-20"}))).await;
    duty(app.lead(), number, "deposit").await.form("Confirm the payment").send().await;
    app.set_date(date!(2027 - 01 - 25));

    let longer = [("rows[0].hours.window_end", json!("2027-03-14")), ("rows[0].exit.check_date", json!("2027-03-15"))];
    app.lead().edit(number, &longer).await;
    app.lead().send_for_review(number).await;
    app.reviewer().approve(number).await;

    let page = duty(app.lead(), number, "deposit").await;
    page.assert_shows("Due today").assert_shows("USD 2,688.00").assert_shows("Paid beforeUSD 1,344.00");
    page.form("Confirm the payment").send().await.assert_shows("Recorded the deposit as paid");
    app.assert_verified();
}
