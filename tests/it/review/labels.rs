//! A title and a first reference need no new review.

use serde_json::{Value, json};
use time::macros::date;

use crate::{
    api::program::Team,
    support::{Draft, training},
};

async fn state_after(team: &Team, record: &str, draft: Draft) -> Value {
    team.lead.put(record, "*", &draft.0).await.is(200)["state"].take()
}

#[tokio::test]
async fn a_first_reference_and_a_new_title_are_in_force_at_once_and_outlast_a_discarded_amendment() {
    let team = Team::start().await;
    let record = team.approved(training().without("reference")).await;
    team.app.set_date(date!(2027 - 02 - 03));
    let named = training().with("title", "Support model, spring");

    assert_eq!(state_after(&team, &record, named.clone()).await, "approved");

    let answer = team.lead.get("/approval?reference=PO-2291").await.is(200);
    let answer = &answer["evaluations"][0];
    assert_eq!(json!([answer["title"], answer["approval"]["version"]]), json!(["Support model, spring", 1]));
    let history = team.app.auditor().get("/evaluations/1/history").await;
    history.assert_shows("which needs no new review").assert_shows("PO-2291");

    assert_eq!(state_after(&team, &record, named.with("reference", "PO-9")).await, "draft", "a second reference");
    team.lead.get("/approval?reference=PO-2291").await.is(200);
    team.lead.get("/approval?reference=PO-9").await.is(409);
    let discarded = team.lead.step(&record, "withdraw", json!({"version": 3})).await.is(200);
    assert_eq!(discarded["evaluation"]["reference"], "PO-2291");
    team.app.assert_verified();
}

#[tokio::test]
async fn anything_more_is_an_amendment() {
    let team = Team::start().await;
    team.lead.create(training().with("reference", "PO 77")).await;
    let changes = [
        training().with("reference", "po-77"),
        training().with("reference", "PO-1").with("team", "Research"),
        training().without("reference").with("title", "Renamed").with("rows[0].supply.gpus", 64),
        training().without("reference").with("title", ""),
    ];
    for draft in changes {
        let record = team.approved(training().without("reference")).await;
        assert_eq!(state_after(&team, &record, draft.clone()).await, "draft", "{draft:?}");
    }
}

#[tokio::test]
async fn a_reference_that_was_still_to_come_is_none() {
    let team = Team::start().await;
    let record = team.approved(training().with("reference", "TBD")).await;

    assert_eq!(state_after(&team, &record, training()).await, "approved");
}

#[tokio::test]
async fn of_two_records_that_take_one_reference_at_once_one_needs_a_review() {
    let team = Team::start().await;
    let one = team.approved(training().without("reference")).await;
    let other = team.approved(training().without("reference")).await;

    let states = tokio::join!(state_after(&team, &one, training()), state_after(&team, &other, training()));

    assert_ne!(states.0, states.1);
}

#[tokio::test]
async fn a_new_title_needs_no_review_when_the_body_leaves_the_time_zone_out() {
    let team = Team::start().await;
    let draft = training().without("time_zone");
    let record = team.approved(draft.clone()).await;

    assert_eq!(state_after(&team, &record, draft.with("title", "Support model, spring")).await, "approved");
}
