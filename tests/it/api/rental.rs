use reqwest::Method;
use serde_json::json;
use time::macros::date;

use super::program::{Program, Team, each};
use crate::support::{inference, training};

#[tokio::test]
async fn a_rental_is_followed_to_its_close() {
    let team = Team::start().await;
    let Team { app, lead, reviewer, auditor } = &team;
    let record = team.approved(training().with("rows[0].exit.checked_by", "Yuki Tanaka")).await;
    let confirm =
        async |who: &Program, kind, body| who.step(&record, &format!("duties/r1-1.{kind}/confirm"), body).await;
    let done = || json!({"outcome": "done"});
    confirm(lead, "stop", done()).await.is(409);
    app.set_date(date!(2027 - 02 - 16));

    let stop = confirm(lead, "stop", json!({"outcome": "Done", "on": "2027-02-15"})).await.is(200);
    assert_eq!(json!([stop["done_on"], stop["late"], stop["open"]]), json!(["2027-02-15", true, false]));
    assert_eq!(stop["reports"][0]["on_behalf_of"], "R. Mensah");
    confirm(lead, "stop", done()).await.is(409);
    confirm(reviewer, "delete", done()).await.is(403);
    confirm(lead, "delete", done()).await.is(200);

    confirm(lead, "check", done()).await.is(403);
    assert_eq!(confirm(reviewer, "check", json!({})).await.faults(), json!(["outcome"]));
    assert_eq!(confirm(reviewer, "check", json!({"outcome": "failed"})).await.faults(), json!(["next_check"]));
    let failed = json!({"outcome": "failed", "next_check": "2027-02-18", "note": "A snapshot is left"});
    assert_eq!(confirm(reviewer, "check", failed).await.is(200)["due"], "2027-02-18");
    confirm(lead, "delete", done()).await.is(200);
    let check = confirm(reviewer, "check", done()).await.is(200);

    assert_eq!(each(&check["reports"], "outcome"), json!(["failed", "done"]));
    assert_eq!(auditor.get(&format!("{record}/rental")).await.is(200)["phase"], "closed");
    assert_eq!(auditor.get("/duties").await.is(200)["items"], json!([]));
}

#[tokio::test]
async fn a_duty_is_handed_over_moved_and_decided() {
    let team = Team::start().await;
    let (lead, admin) = (&team.lead, Program::of(&team.app, team.app.admin()).await);
    let record = team.approved(training().with("rows[0].supply.notice_by", "2027-02-07")).await;
    let later = || json!({"to": "2027-02-20", "reason": "Away that week"});
    admin.step(&record, "duties/r1-1.check/move", later()).await.is(403);

    let handed = lead.step(&record, "duties/r1-1.check/hand-over", json!({"to": "ins@example.com"})).await.is(200);

    assert_eq!(handed["assignee"], "Inês Duarte");
    assert_eq!(each(&admin.get("/duties").await.is(200)["items"], "id"), json!(["r1-1.check"]));
    admin.get("/duties?scope=all").await.is(403);
    assert_eq!(admin.step(&record, "duties/r1-1.check/move", later()).await.is(200)["due"], "2027-02-20");
    lead.step(&record, "duties/r1-1.stop/move", later()).await.is(409);
    lead.step(&record, "duties/r9-9.check/move", later()).await.is(404);
    let renewal = lead.step(&record, "duties/r1-1.renewal/confirm", json!({"outcome": "end"})).await.is(200);
    assert_eq!(renewal["reports"][0]["outcome"], "end");
}

#[tokio::test]
async fn whoever_has_handed_a_duty_over_can_repeat_that_request_and_make_no_other() {
    let team = Team::start().await;
    let record = team.approved(training().with("rows[0].exit.checked_by", "Yuki Tanaka")).await;
    let (reviewer, path) = (&team.reviewer, format!("{record}/duties/r1-1.check/hand-over"));
    let send =
        |key, body| reviewer.send(reviewer.request(Method::POST, &path).header("Idempotency-Key", key).json(&body));

    let handed = send("first", json!({"to": "Noor"})).await.is(200);

    assert_eq!(send("first", json!({"to": "Noor"})).await.is(200), handed);
    send("second", json!({"to": "Omar"})).await.is(403);
    send("third", json!({"typo": 1})).await.is(403);
}

#[tokio::test]
async fn open_duties_are_paged_by_their_dates() {
    let team = Team::start().await;
    team.approved(inference()).await;
    team.approved(training()).await;
    team.app.set_date(date!(2027 - 02 - 15));

    let first = team.auditor.get("/duties?limit=4").await.is(200);
    let rest = team.auditor.get(&format!("/duties?cursor={}", first["next_cursor"].as_str().unwrap())).await.is(200);

    assert_eq!(each(&first["items"], "number"), json!(["RG-2", "RG-2", "RG-2", "RG-1"]));
    assert_eq!(each(&first["items"], "late"), json!([true, false, false, false]));
    assert_eq!(json!([each(&rest["items"], "kind"), rest["next_cursor"]]), json!([["check", "delete"], null]));
}

#[tokio::test]
async fn a_rental_is_cancelled_before_it_begins_and_measured_after() {
    let team = Team::start().await;
    let (lead, running, dropped) = (&team.lead, team.approved(training()).await, team.approved(inference()).await);
    let used = async |body| lead.step(&running, "rows/r1-1/actuals", body).await;
    used(json!({})).await.is(409);
    team.app.set_date(date!(2027 - 02 - 10));

    lead.step(&running, "cancel", json!({})).await.is(409);
    assert_eq!(lead.step(&dropped, "cancel", json!({})).await.faults(), json!(["reason"]));
    assert_eq!(lead.step(&dropped, "cancel", json!({"reason": "No traffic"})).await.is(200)["phase"], "cancelled");

    assert_eq!(used(json!({"unit": "hours", "spent": 5})).await.faults(), json!(["currency"]));
    assert_eq!(used(json!({"unit": "hours", "useful": "many"})).await.faults(), json!(["useful"]));
    let rental = used(json!({"unit": "GPU hours", "useful": 900.5, "spent": "3100.10", "currency": "usd"})).await;
    let expected = json!({
        "row_id": "r1-1", "useful": "900.5", "booked": null, "unit": "gpu_hours", "spent": "3100.10", "currency": "USD",
        "source": "", "through": "2027-02-10",
    });
    assert_eq!(rental.is(200)["actuals"], json!([expected]));
}

#[tokio::test]
async fn any_evaluation_is_copied_and_only_a_rental_is_renewed() {
    let team = Team::start().await;
    let (lead, rental, draft) = (&team.lead, team.approved(training()).await, team.lead.create(training()).await);
    let renew = || lead.send(lead.request(Method::POST, &format!("{rental}/renew")).header("Idempotency-Key", "next"));

    lead.step(&draft, "renew", json!({})).await.is(409);
    team.reviewer.step(&rental, "renew", json!({})).await.is(403);
    lead.step(&draft, "copy", json!({"title": "Not taken"})).await.is(422);
    let (copy, renewal) = (lead.step(&draft, "copy", json!({})).await.is(201), renew().await.is(201));

    let about = |it: &serde_json::Value| {
        let hours = &it["evaluation"]["rows"][0]["hours"];
        json!([it["number"], it["state"], it["evaluation"]["reference"], hours["window_start"], hours["dated"]])
    };
    assert_eq!(about(&copy), json!(["RG-3", "draft", null, "2027-02-01", null]));
    assert_eq!(about(&renewal), json!(["RG-4", "draft", "PO-2291", "2027-02-15", null]));
    assert_eq!(renew().await.is(201)["id"], renewal["id"]);
    assert_eq!(lead.step(&rental, "renew", json!({})).await.is(201)["id"], renewal["id"]);
}
