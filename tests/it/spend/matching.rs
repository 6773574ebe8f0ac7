//! What a lead does about spend without an approval.

use rentgate::domain::record::Number;
use serde_json::json;

use super::{days, feb};
use crate::{api::program::Team, guards::MARKUP, support::training};

async fn with_untagged_spend() -> Team {
    let team = Team::start().await;
    team.app.approved(training()).await;
    team.app.set_date(feb(10));
    team.add(&days(1..=3, "m1", "", "100")).await;
    team
}

#[tokio::test]
async fn a_match_is_suggested_and_never_assumed_and_holds_for_later_bills() {
    let team = with_untagged_spend().await;
    let lead = team.app.lead();
    team.app.reviewer().get("/spend").await.assert_lacks("Match or evaluate");
    let form = lead.get("/spend").await.follow("Match or evaluate").await.form("Match it");

    assert_eq!(form.send().await.errors(), ["Choose an evaluation, or give its number"]);
    assert_eq!(form.clone().fill("record", "RG-8").send().await.errors(), ["There is no evaluation RG-8"]);
    let form = form.tick("RG-1 Support model");
    form.send().await.assert_shows("RG-1 now has the spend of the resource m1.");
    assert_eq!(form.send().await.status, 200, "a double click");

    team.add(&(days(1..=5, "m1", "", "100") + &days([5], "m2", "", "7"))).await;
    assert_eq!(team.lines().await, ["RG-1 covered 500", "nobody no_record 7"]);
    lead.get("/spend/matches").await.form("Remove").send().await.assert_shows("No matches yet");
    assert_eq!(team.lines().await, ["nobody no_record 507"]);
}

#[tokio::test]
async fn an_evaluation_starts_from_a_line_and_its_earlier_days_stay_uncovered() {
    let team = with_untagged_spend().await;
    let form = team.app.lead().get("/spend").await.follow("Match or evaluate").await.form("Start an evaluation");

    form.send().await.assert_shows("Started from the bills");
    form.send().await.assert_shows("Started from the bills");

    let record = team.app.record(Number(2)).await;
    let row = &record.content.rows[0];
    assert_eq!((record.title(), row.supply.provider.as_str()), ("GPUs at Provider A, research", "Provider A"));
    assert_eq!(row.hours.source, "The bills of Provider A: 240 GPU-hours for USD 300.00");
    assert_eq!(team.lines().await, ["RG-2 not_approved 300"]);
    assert_eq!(team.app.lead().open(Number(3), "").await.status, 404, "a double click starts one");
    team.app.lead().open(Number(2), "/rental").await.assert_shows("No approval covers USD 300.00");
}

#[tokio::test]
async fn a_tag_outranks_the_match_of_an_account_and_yields_its_uncovered_days_to_that_of_its_resource() {
    let team = with_untagged_spend().await;
    let other = team.app.lead().create(training().with("reference", "PO-2")).await.to_string();
    team.add(&(days(1..=3, "m1", "", "100") + &days([3, 20], "m2", "rg-1", "7"))).await;
    let add = async |selector| team.lead.post("/matches", &json!({"evaluation": other, "selector": selector})).await;

    add(json!({"by": "account", "provider": "Provider A", "id": "research"})).await.is(201);
    assert_eq!(team.lines().await, ["RG-1 covered 7", "RG-1 outside_window 7", "RG-2 not_approved 300"]);
    let resource = add(json!({"by": "resource", "id": "m2"})).await.is(201);
    assert_eq!(team.lines().await, ["RG-1 covered 7", "RG-2 not_approved 300", "RG-2 not_approved 7"]);

    assert_eq!(add(json!({"by": "resource", "id": "m2"})).await.is(201), resource);
    assert_eq!(add(json!({"by": "resource", "id": "a\u{0}"})).await.faults(), json!(["selector"]));
    team.lead.post(&format!("/matches/{}/remove", resource["id"].as_str().unwrap()), &json!({})).await.is(200);
    assert_eq!(team.auditor.get("/matches").await.is(200)["items"].as_array().unwrap().len(), 1);
}

#[tokio::test]
async fn an_evaluation_that_starts_from_a_tagged_line_gets_what_the_page_showed() {
    let team = with_untagged_spend().await;
    team.add(&(days(1..=3, "m1", "rg-1", "240") + &days(20..=21, "m1", "rg-1", "384"))).await;
    let page = team.app.lead().get("/spend?from=2027-02-21").await.follow("Match or evaluate").await;

    page.assert_shows("Takes all of this, and USD 384.00 of other spend without an approval");
    page.form("Start an evaluation").send().await.assert_shows("Started from the bills");

    assert_eq!(team.lines().await, ["RG-1 covered 720", "RG-2 not_approved 768"]);
}

#[tokio::test]
async fn a_match_leaves_an_earlier_match_the_days_that_it_covers() {
    let team = with_untagged_spend().await;
    team.app.approved(training().with("reference", "PO-2").without("rows[0].quotes")).await;
    let add =
        async |number, selector| team.lead.post("/matches", &json!({"evaluation": number, "selector": selector})).await;

    add("RG-1", json!({"by": "account", "provider": "Provider A", "id": "research"})).await.is(201);
    add("RG-2", json!({"by": "resource", "id": "m1"})).await.is(201);

    assert_eq!(team.lines().await, ["RG-1 covered 300"]);
}

#[tokio::test]
async fn spend_at_another_provider_can_be_matched_away_from_its_tag_but_not_to_a_declined_record() {
    let team = with_untagged_spend().await;
    let declined = team.app.lead().submit(training().with("reference", "PO-2")).await;
    team.app.reviewer().open(declined, "/decline").await.form("Decline").fill("Why", "Too dear").send().await;
    team.app.lead().create(training().with("reference", "PO-3")).await;
    team.add(&days([2], "m9", "rg-1", "9000").replace("Provider A", "Provider B")).await;
    let form = team.app.lead().get("/spend").await.follow("Match or evaluate").await.form("Match it");

    form.clone().fill("record", "RG-2").send().await.assert_shows("RG-2 was declined");
    form.fill("record", "RG-3").send().await;

    assert_eq!(team.lines().await, ["RG-3 not_approved 9000", "nobody no_record 300"]);
}

#[tokio::test]
async fn among_thousands_of_machines_a_choice_is_measured_before_it_is_matched() {
    let team = with_untagged_spend().await;
    team.add(&(0..3_001).map(|machine| days(1..=1, &format!("m{machine}"), "", "1")).collect::<String>()).await;
    let page = team.app.lead().get("/spend").await.follow("Match or evaluate").await;
    page.assert_shows("Takes all of this, and no other spend");

    let measured = page.form("Match it").tick("Lines of the resource m0").fill("record", "RG-1").send().await;

    measured.assert_shows("Nothing is matched yet").assert_shows("Takes USD 1.00 of this");
    assert_eq!(team.totals().await, ["0", "3201"]);
    measured.form("Match it").send().await;
    assert_eq!(team.totals().await, ["1", "3200"]);
    team.app.assert_verified();
}

#[tokio::test]
async fn markup_in_a_bill_stays_text() {
    let team = with_untagged_spend().await;
    let lead = team.app.lead();
    let cell = format!("\"{}\"", MARKUP.replace('"', "\"\""));
    team.add(&days([2], &cell, "", "900").replace("research", &cell).replace("Provider A", &cell)).await;

    let line = lead.get("/spend").await.follow("Match or evaluate").await;
    let matched = line.form("Match it").fill("record", "RG-1").send().await;

    assert_eq!(team.lines().await, ["RG-1 other_provider 900", "nobody no_record 300"]);
    let others = [lead.get("/spend/bills").await, lead.get("/spend/matches").await];
    for page in [line, matched].into_iter().chain(others) {
        page.assert_shows("<script>");
        assert_eq!(page.texts("script:not([src]), [onerror]"), [""; 0], "{}", page.url);
    }
}
