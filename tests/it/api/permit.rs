use serde_json::{Value, json};
use time::macros::{date, datetime};

use super::program::{Program, Team, each};
use crate::{
    policy::{above_dollars, two_reviewers},
    support::{inference, training},
};

/// The reason, once the status has been seen to agree with it.
async fn ask(program: &Program, query: &str) -> Value {
    let reply = program.get(&format!("/approval?{query}")).await;
    let is_yes = reply.json()["reason"] == "approved";
    let mut answer = reply.is(if is_yes { 200 } else { 409 });
    assert_eq!(answer["approved"], is_yes);
    answer["reason"].take()
}

#[tokio::test]
async fn yes_lasts_from_the_first_to_the_last_day_in_the_zone_of_the_record() {
    let team = Team::start().await;
    team.approved(training().with("time_zone", "Asia/Tokyo")).await;
    let instants = [
        (datetime!(2027-01-31 14:50 UTC), "not_begun"),
        (datetime!(2027-01-31 15:00 UTC), "approved"),
        (datetime!(2027-02-14 14:50 UTC), "approved"),
        (datetime!(2027-02-14 15:00 UTC), "ended"),
    ];
    for (now, reason) in instants {
        team.app.store.clock().set(now);
        assert_eq!(ask(&team.auditor, "record=RG-1").await, reason);
        assert_eq!(ask(&team.auditor, "reference=PO-2291").await, reason);
    }
}

#[tokio::test]
async fn everything_short_of_an_approval_in_force_is_no() {
    let team = Team::start().await;
    let Team { app, lead, reviewer, auditor } = &team;
    lead.submit(training()).await;
    reviewer.step(&lead.submit(training()).await, "decline", json!({"version": 1, "reason": "No"})).await.is(200);
    lead.step(&lead.create(training()).await, "withdraw", json!({"version": 1})).await.is(200);
    lead.step(&team.approved(training()).await, "cancel", json!({"reason": "Not needed"})).await.is(200);
    let stopped = team.approved(training()).await;
    app.configure(|settings| settings.policy.rules = two_reviewers(above_dollars(1))).await;
    let half_approved = team.approved(training()).await;
    app.set_date(date!(2027 - 02 - 05));
    lead.step(&stopped, "duties/r1-1.stop/confirm", json!({"outcome": "done"})).await.is(200);

    let reasons = ["not_approved", "declined", "withdrawn", "cancelled", "stopped", "not_approved", "not_found"];
    for (number, reason) in (1..).zip(reasons) {
        assert_eq!(ask(auditor, &format!("record=RG-{number}")).await, reason);
    }
    assert_eq!(ask(auditor, "reference=PO-2291").await, "not_approved");
    assert_eq!(lead.get(&half_approved).await.is(200)["signatures"][0]["by"]["name"], "Yuki Tanaka");
}

#[tokio::test]
async fn an_amendment_counts_only_once_it_is_approved() {
    let team = Team::start().await;
    let Team { app, lead, .. } = &team;
    let record = team.approved(training().without("rows[0].quotes")).await;
    let longer = training().without("rows[0].quotes").with("reference", "PO-3000").with("rows[0].supply.gpus", 64);
    let longer = longer.with("rows[0].hours.window_end", "2027-02-28").with("rows[0].exit.check_date", "2027-03-01");
    lead.put(&record, "*", &longer.0).await.is(200);

    app.set_date(date!(2027 - 02 - 10));
    let in_force = &lead.get("/approval?reference=PO-2291").await.is(200)["evaluations"][0];
    assert_eq!(json!([in_force["amendment_open"], in_force["rows"][0]["gpus"]]), json!([true, 8]));
    assert_eq!(ask(lead, "reference=PO-3000").await, "not_approved");
    app.set_date(date!(2027 - 02 - 20));
    assert_eq!(ask(lead, "record=RG-1").await, "ended");

    team.pass_review(&record).await;

    assert_eq!(ask(lead, "reference=PO-3000").await, "approved");
    assert_eq!(ask(lead, "reference=PO-2291").await, "not_found");
}

#[tokio::test]
async fn the_days_between_two_rows_are_not_approved() {
    let team = Team::start().await;
    team.approved(training().with("rows", json!([training().0["rows"][0], inference().0["rows"][0]]))).await;

    team.app.set_date(date!(2027 - 02 - 20));
    assert_eq!(ask(&team.lead, "record=RG-1").await, "not_begun");

    team.app.set_date(date!(2027 - 03 - 01));
    let answer = team.lead.get("/approval?record=RG-1").await.is(200);
    assert_eq!(each(&answer["evaluations"][0]["rows"], "reason"), json!(["ended", "approved"]));
}

#[tokio::test]
async fn one_yes_is_found_among_many_records_with_one_reference() {
    let team = Team::start().await;
    team.approved(training()).await;
    for _ in 0..51 {
        team.app.lead().create(training()).await;
    }
    team.app.set_date(date!(2027 - 02 - 01));

    let answer = team.lead.get("/approval?reference=PO-2291").await.is(200);

    assert_eq!(answer["evaluations"][0]["number"], "RG-1");
    assert_eq!(answer["evaluations"].as_array().unwrap().len(), 50);
}

#[tokio::test]
async fn a_vague_question_never_gets_a_yes() {
    let team = Team::start().await;
    team.approved(training()).await;
    team.approved(training().without("reference")).await;
    team.app.set_date(date!(2027 - 02 - 01));

    for query in ["", "reference=", "record=RG-1&reference=PO-9", "record=RG-1&cpus=512", "record=RG-9&record=RG-1"] {
        team.lead.get(&format!("/approval?{query}")).await.is(422);
    }
    for query in ["reference=PO-229", "reference=%25", "reference=RG-1", "record=1", "record=PO-2291"] {
        assert_eq!(ask(&team.lead, query).await, "not_found");
    }
}

#[tokio::test]
#[ignore = "needs curl and jq"]
async fn the_example_in_the_manual_fails_closed() {
    let manual = include_str!("../../../docs/api.md");
    let script = manual.split("```").find_map(|block| block.strip_prefix("sh\nanswer=")).unwrap();
    let team = Team::start().await;
    team.approved(training().with("reference", "PO 7&8")).await;
    let (url, token) = (team.app.app.url(""), team.auditor.token.as_str());
    let starts = async |url: &str, token: &str, reference: &str, gpus: &str, provider: &str| {
        let mut shell = tokio::process::Command::new("sh");
        shell.arg("-c").arg(format!("answer={script}")).env("no_proxy", "*");
        shell.envs([("RENTGATE_URL", url), ("RENTGATE_TOKEN", token), ("PO_NUMBER", reference)]);
        shell.envs([("GPUS", gpus), ("PROVIDER", provider)]);
        shell.output().await.unwrap().status.success()
    };
    let goes_on =
        async |url: &str, token: &str, reference: &str| starts(url, token, reference, "8", "Provider A").await;

    assert!(!goes_on(&url, token, "PO 7&8").await);
    team.app.set_date(date!(2027 - 02 - 01));
    assert!(goes_on(&url, token, "PO 7&8").await);
    for (gpus, provider) in [("9", "Provider A"), ("8", "Provider B"), ("", "Provider A"), ("8", "")] {
        assert!(!starts(&url, token, "PO 7&8", gpus, provider).await, "{gpus:?} at {provider:?}");
    }
    assert!(!goes_on(&url, token, "").await);
    assert!(!goes_on(&url, "", "PO 7&8").await);
    // A page that answers 200, as a proxy's sign-in does.
    assert!(!goes_on(&format!("{url}/api?"), token, "PO 7&8").await);
    team.app.store.close().await;
    assert!(!goes_on(&url, token, "PO 7&8").await);
}
