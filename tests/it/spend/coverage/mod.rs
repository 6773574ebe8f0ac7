//! Whose a line is, and whether an approval covers its day.

mod random_scopes;
mod scope;

use rentgate::domain::record::Number;
use serde_json::json;
use time::macros::date;

use super::{days, feb, row, stop};
use crate::{
    api::program::{Team, each},
    support::training,
};

#[tokio::test]
async fn each_reason_is_given_for_its_own_days() {
    let team = Team::start().await;
    let app = &team.app;
    let stopped = app.approved(training()).await;
    app.lead().create(training().with("reference", "PO-2")).await;
    let late = app.lead().submit(training().with("reference", "PO-3").without("rows[0].quotes")).await;
    app.set_date(feb(5));
    app.reviewer().approve(late).await;
    app.set_date(feb(20));
    assert!(stop(app, stopped, feb(10)).await);

    let rows = [
        days([10, 11], "a", "RG-1", "1"),
        days([3], "b", "rg-2", "10"),
        days([4, 5, 14, 15], "c", "po-3", "100"),
        days([3], "d", "", "1000"),
        days([3], "e", "rg-99", "2000"),
    ];
    team.add(&rows.concat()).await;

    let expected = [
        "RG-1 after_stop 1",
        "RG-1 covered 1",
        "RG-2 not_approved 10",
        "RG-3 before_approval 100",
        "RG-3 covered 200",
        "RG-3 outside_window 100",
        "nobody no_record 1000",
        "nobody no_record 2000",
    ];
    assert_eq!(team.lines().await, expected);
    let largest = &app.reviewer().get("/spend").await.texts("#unapproved .charges > li")[0];
    assert!(largest.starts_with("USD 2,000 ") && largest.contains("Its tag says “rg-99”"), "{largest}");
}

#[tokio::test]
async fn a_window_in_berlin_begins_on_the_day_before_in_utc() {
    let team = Team::start().await;
    team.app.approved(training()).await;

    team.add(&(row(date!(2027 - 01 - 30), "a", "rg-1", "1") + &row(date!(2027 - 01 - 31), "a", "rg-1", "2"))).await;

    assert_eq!(team.lines().await, ["RG-1 covered 2", "RG-1 outside_window 1"]);
}

#[tokio::test]
async fn an_extension_covers_no_day_before_it_was_approved() {
    let team = Team::start().await;
    let app = &team.app;
    let number = app.approved(training().without("rows[0].quotes")).await;
    app.set_date(feb(18));
    let end = json!("2027-02-25");
    app.lead().edit(number, &[("rows[0].hours.window_end", end.clone()), ("rows[0].exit.check_date", end)]).await;
    app.lead().send_for_review(number).await;
    app.reviewer().approve(number).await;

    team.add(&days(14..=19, "a", "rg-1", "1")).await;

    assert_eq!(team.lines().await, ["RG-1 covered 3", "RG-1 outside_window 3"]);
}

#[tokio::test]
async fn a_shared_reference_goes_to_the_record_whose_window_holds_the_day() {
    let team = Team::start().await;
    team.app.approved(training()).await;
    let later =
        training().with("rows[0].hours.window_start", "2027-02-15").with("rows[0].exit.check_date", "2027-03-01");
    assert_eq!(team.app.approved(later.with("rows[0].hours.window_end", "2027-02-20")).await, Number(2));

    team.add(&[(14, "1"), (15, "10"), (25, "100")].map(|(day, cost)| days([day], "a", "PO-2291", cost)).concat()).await;

    assert_eq!(team.lines().await, ["RG-1 covered 1", "RG-2 covered 10", "nobody no_record 100"]);
}

#[tokio::test]
async fn spend_that_two_approvals_share_uses_up_both_until_it_is_matched() {
    let team = Team::renting(scope::for_1000()).await;
    team.add(&days([2, 3], "a", "PO-2291", "600")).await;
    assert_eq!(team.permit("").await, "amount_spent");
    team.app.set_date(date!(2027 - 01 - 15));
    team.app.approved(scope::for_1000()).await;
    team.app.set_date(feb(10));

    assert_eq!(team.lines().await, ["nobody no_record 1200"]);
    let refusal = team.auditor.get("/approval?reference=PO-2291").await.is(409);
    assert_eq!(each(&refusal["evaluations"], "reason"), json!(["amount_spent", "amount_spent"]));
    assert!(refusal["detail"].as_str().unwrap().contains("USD 1,200.00 with a reference that another"), "{refusal}");
    team.app.lead().open(Number(1), "/rental").await.assert_shows("until it is matched to one of them");

    team.lead.post("/matches", &json!({"evaluation": "RG-2", "selector": {"by": "resource", "id": "a"}})).await.is(201);
    assert_eq!(team.permit("").await, "approved");
    assert_eq!(team.auditor.get("/approval?record=RG-2").await.is(409)["reason"], "amount_spent");
}

#[tokio::test]
async fn a_credit_that_two_approvals_share_gives_neither_its_money_back() {
    let team = Team::start().await;
    team.app.approved(scope::for_1000()).await;
    team.app.approved(scope::for_1000()).await;
    team.app.set_date(feb(10));

    team.add(&(days([2], "a", "rg-1", "1200") + &days([3], "b", "PO-2291", "-500"))).await;

    assert_eq!(team.permit("").await, "amount_spent");
}

#[tokio::test]
async fn a_draft_with_the_same_reference_gives_no_money_back() {
    let team = Team::renting(scope::for_1000()).await;
    team.add(&row(date!(2027 - 01 - 20), "a", "PO-2291", "1200")).await;

    team.app.lead().create(training()).await;

    assert_eq!(team.permit("").await, "amount_spent");
}

#[tokio::test]
async fn a_shared_reference_goes_to_the_record_that_was_approved_for_the_provider() {
    let team = Team::start().await;
    let elsewhere = training().with("rows[0].supply.provider", "Provider B");
    team.app.approved(elsewhere.with("rows[0].quotes[0].provider", "Provider B")).await;
    team.app.approved(training()).await;

    team.add(&days([2], "a", "PO-2291", "10")).await;

    assert_eq!(team.lines().await, ["RG-2 covered 10"]);
}

#[tokio::test]
async fn the_permit_follows_at_once_when_another_record_takes_or_leaves_a_line() {
    let team = Team::renting(scope::for_1000()).await;
    team.add(&row(date!(2027 - 01 - 20), "a", "PO-2291", "1200")).await;
    assert_eq!(team.permit("").await, "amount_spent");

    let in_january = training().with("rows[0].hours.window_start", "2027-01-16");
    let other = team.app.lead().create(in_january.with("rows[0].hours.window_end", "2027-01-25")).await;
    assert_eq!(team.permit("").await, "approved");

    team.app.lead().edit(other, &[("reference", json!("PO-1"))]).await;
    assert_eq!(team.permit("").await, "amount_spent");
}
