//! A renewal is an approval.

use rentgate::domain::{
    record::Number,
    rental::{Duty, Timing},
};
use serde_json::{Value, json};
use time::macros::date;

use crate::{
    api::program::Team,
    exports::export,
    support::{Draft, reserved},
};

const CONFIRM: &str = "duties/r1-1.renewal/confirm";

/// RG-1 is reserved from 1 to 14 February and needs notice by the 10th. Today is the 5th.
async fn with_a_reservation() -> Team {
    let team = Team::start().await;
    team.approved(reserved().with("rows[0].supply.notice_by", "2027-02-10")).await;
    team.app.set_date(date!(2027 - 02 - 05));
    team
}

fn next_term() -> Draft {
    let days =
        reserved().with("rows[0].hours.window_start", "2027-02-15").with("rows[0].hours.window_end", "2027-02-28");
    days.with("rows[0].exit.check_date", "2027-03-02").with("rows[0].quotes[0].valid_until", "2027-02-28")
}

async fn choose(team: &Team, outcome: &str) -> Value {
    team.lead.step("/evaluations/RG-1", CONFIRM, json!({"outcome": outcome})).await.is(200)
}

async fn approve_as_next_term(team: &Team, draft: Draft) {
    team.lead.put("/evaluations/RG-2", "*", &draft.0).await.is(200);
    team.pass_review("/evaluations/RG-2").await;
}

async fn is_open(team: &Team) -> bool {
    let duty = "r1-1.renewal".parse().unwrap();
    team.app.record(Number(1)).await.state.rental.duty(&duty).unwrap().is_open()
}

async fn exceptions(team: &Team) -> Vec<String> {
    let lines = export(&team.app, "what=exceptions&from=2027-02-01&to=2027-02-28").await;
    let lines = lines.iter().filter(|line| line["What"].contains("Decide on renewal"));
    lines.map(|line| line["Exception"].clone()).collect()
}

#[tokio::test]
async fn choosing_to_renew_opens_one_draft_and_only_its_approval_settles_the_duty() {
    let team = with_a_reservation().await;

    let duty = choose(&team, "renew").await;
    assert_eq!(json!([duty["open"], duty["done_on"]]), json!([true, null]));
    choose(&team, "resize").await;
    assert_eq!(team.app.record(Number(2)).await.state.renews, Some(Number(1)));
    team.lead.get("/evaluations/RG-3").await.is(404);
    team.app.lead().open(Number(1), "/duties/r1-1.renewal").await.assert_shows("until the next term is approved");

    team.app.set_date(date!(2027 - 02 - 10));
    approve_as_next_term(&team, next_term()).await;

    assert!(!is_open(&team).await);
    team.app.lead().open(Number(1), "/history").await.assert_shows("Approved RG-2, which renews row 1 on 10 Feb 2027");
    team.app.lead().open(Number(1), "/duties/r1-1.stop").await.assert_shows("RG-2 goes on with these GPUs");
    let correction = json!({"to": "2027-02-06", "reason": "It looks better"});
    team.lead.step("/evaluations/RG-1", "duties/r1-1.renewal/correct", correction).await.is(409);
    team.app.set_date(date!(2027 - 02 - 12));
    assert_eq!(exceptions(&team).await, [""; 0]);
    team.app.assert_verified();
}

#[tokio::test]
async fn a_notice_day_that_passes_with_no_approval_and_no_notice_is_an_exception() {
    let team = with_a_reservation().await;
    choose(&team, "renew").await;

    team.app.set_date(date!(2027 - 02 - 12));
    assert_eq!(exceptions(&team).await, ["duty_overdue"]);
    approve_as_next_term(&team, next_term()).await;

    assert_eq!(exceptions(&team).await, ["duty_late"]);
}

#[tokio::test]
async fn a_next_term_elsewhere_leaves_the_notice_to_be_given() {
    let team = with_a_reservation().await;
    choose(&team, "renew").await;

    let elsewhere = next_term().with("rows[0].supply.provider", "Provider B");
    approve_as_next_term(&team, elsewhere.with("rows[0].quotes[0].provider", "Provider B")).await;
    assert!(is_open(&team).await);

    assert_eq!(choose(&team, "end").await["done_on"], "2027-02-05");
}

#[tokio::test]
async fn a_term_that_is_approved_is_not_drafted_again_unless_it_was_cancelled() {
    let team = with_a_reservation().await;
    let renew = || team.lead.step("/evaluations/RG-1", "renew", json!({}));
    let tab = async || team.app.lead().get("/evaluations/1/rental").await;
    renew().await.is(201);
    let opened_earlier = tab().await.form("Renew");
    approve_as_next_term(&team, next_term()).await;

    let refusal = "RG-2 is approved as the next term of RG-1. Renew RG-2 to go on after it.";
    assert_eq!(renew().await.is(409)["detail"], refusal);
    assert_eq!(opened_earlier.send().await.errors(), [refusal]);
    assert!(tab().await.texts("button[name=renew]").is_empty());

    team.lead.step("/evaluations/RG-2", "cancel", json!({"reason": "No budget"})).await.is(200);
    assert_eq!(renew().await.is(201)["number"], "RG-3");
}

#[tokio::test]
async fn a_notice_day_that_has_passed_says_that_a_further_term_may_be_owed() {
    let team = with_a_reservation().await;
    for page in ["", "/rental"] {
        team.app.set_date(date!(2027 - 02 - 10));
        team.app
            .lead()
            .open(Number(1), page)
            .await
            .assert_shows("must be settled by 10 Feb 2027")
            .assert_lacks("may now be owed");
        team.app.set_date(date!(2027 - 02 - 11));
        team.app
            .lead()
            .open(Number(1), page)
            .await
            .assert_shows("had to be settled by 10 Feb 2027")
            .assert_shows("may now be owed");
    }
}

#[tokio::test]
async fn cancelling_the_next_term_opens_the_duty_again() {
    let team = with_a_reservation().await;
    team.lead.step("/evaluations/RG-1", "renew", json!({})).await.is(201);
    approve_as_next_term(&team, next_term()).await;
    assert!(!is_open(&team).await, "also for a renewal that was not started from the duty");

    team.lead.step("/evaluations/RG-2", "cancel", json!({"reason": "No budget"})).await.is(200);

    assert!(is_open(&team).await);
    team.app.lead().get("/evaluations/1/rental").await.assert_shows("Renewal: RG-2 Cancelled");
    team.app.assert_verified();
}

async fn stop(team: &Team) -> Duty {
    team.app.app.notifier.work_until_idle(&team.app.store).await.unwrap();
    team.app.record(Number(1)).await.state.rental.duty(&"r1-1.stop".parse().unwrap()).unwrap().clone()
}

#[tokio::test]
async fn a_next_term_that_goes_straight_on_settles_the_stop_once_the_last_day_is_over() {
    let team = Team::start().await;
    team.approved(reserved()).await;
    team.lead.step("/evaluations/RG-1", "renew", json!({})).await.is(201);
    approve_as_next_term(&team, next_term()).await;

    team.app.set_date(date!(2027 - 02 - 14));
    assert!(stop(&team).await.is_open());
    team.lead.get("/approval?record=RG-1").await.is(200);
    team.app.lead().open(Number(1), "").await.assert_lacks("Stop or extend").assert_lacks("must be settled by");

    team.app.set_date(date!(2027 - 02 - 15));
    assert_eq!(stop(&team).await.timing(date!(2027 - 02 - 15)), Timing::DoneOnTime);
    let history = team.app.lead().open(Number(1), "/history").await;
    history.assert_shows("The term of row 1 ended on 14 Feb 2027, and RG-2 took over its GPUs");
    let lines = export(&team.app, "what=exceptions&from=2027-02-01&to=2027-02-28").await;
    assert!(lines.iter().all(|line| !line["What"].contains("Stop or extend")), "{lines:?}");
    team.app.assert_verified();
}

#[tokio::test]
async fn a_gap_fewer_gpus_or_a_cancellation_leave_the_stop_to_be_done() {
    for (draft, is_cancelled) in [
        (next_term().with("rows[0].hours.window_start", "2027-02-16"), false),
        (next_term().with("rows[0].supply.gpus", 7), false),
        (next_term(), true),
    ] {
        let team = with_a_reservation().await;
        choose(&team, "renew").await;
        approve_as_next_term(&team, draft).await;
        if is_cancelled {
            team.lead.step("/evaluations/RG-2", "cancel", json!({"reason": "No budget"})).await.is(200);
        }

        team.app.set_date(date!(2027 - 02 - 15));
        assert!(stop(&team).await.is_open());
    }
}

#[tokio::test]
async fn amending_the_next_term_to_another_provider_opens_the_duty_again_while_this_term_runs() {
    for (day, opens) in [(date!(2027 - 02 - 14), true), (date!(2027 - 02 - 15), false)] {
        let team = with_a_reservation().await;
        choose(&team, "renew").await;
        approve_as_next_term(&team, next_term()).await;

        team.app.set_date(day);
        approve_as_next_term(&team, next_term().with("rows[0].quotes[0].provider", "Provider B")).await;

        assert_eq!(is_open(&team).await, opens);
    }
}

#[tokio::test]
async fn hours_on_demand_do_not_renew_a_signed_contract_that_names_no_way_of_renting() {
    let team = Team::start().await;
    let contract = reserved().with("signed_on", "2027-01-10").with("rows[0].supply.notice_by", "2027-02-10");
    team.lead.create(contract.without("rows[0].supply.model")).await;
    choose(&team, "renew").await;

    approve_as_next_term(&team, next_term().with("rows[0].supply.model", "on_demand")).await;

    assert!(is_open(&team).await);
}

#[tokio::test]
async fn whoever_was_asked_to_stop_the_gpus_is_not_waited_for_once_the_next_term_takes_them_over() {
    let team = Team::start().await;
    team.approved(reserved().with("rows[0].hours.stopped_by", "Sam Okafor")).await;
    let ask = json!({"name": "Sam Okafor", "email": "sam@example.com", "duty": "r1-1.stop"});
    team.lead.post("/evaluations/RG-1/asks", &ask).await.is(201);
    let status = async || team.lead.get("/evaluations/RG-1/asks").await.is(200)["items"][0]["status"].take();
    team.lead.step("/evaluations/RG-1", "renew", json!({})).await.is(201);
    assert_eq!(status().await, "waiting");

    approve_as_next_term(&team, next_term()).await;

    assert_eq!(status().await, "ended");
}
