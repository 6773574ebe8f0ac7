use futures_util::future::join_all;
use rentgate::domain::record::Number;
use reqwest::Method;
use serde_json::{Value, json};

use super::program::{Program, Team, each};
use crate::support::{Reply, reserved, training};

async fn post_bytes(program: &Program, path: &str, bytes: impl Into<Vec<u8>>) -> Reply {
    program.send(program.request(Method::POST, path).body(bytes.into())).await
}

#[tokio::test]
async fn a_new_evaluation_is_read_back_by_its_id_or_its_number() {
    let Team { app: _app, lead, auditor, .. } = Team::start().await;

    let reply = lead.post("/evaluations", &json!({})).await;

    let created = reply.is(201);
    let expected = json!({"version": 1, "state": "draft", "decision": "undecided", "ready": false, "evaluation": {"time_zone": "Europe/Berlin"}});
    assert!(expected.as_object().unwrap().iter().all(|(key, value)| created[key] == *value), "{created}");
    assert_eq!(each(&created["findings"], "path"), json!(["title", "rows"]));
    for path in [reply.header("location").trim_start_matches("/api/v1"), "/evaluations/RG-1"] {
        let read = auditor.get(path).await;
        assert_eq!((read.is(200), read.header("etag")), (created.clone(), "\"1\""));
    }
    for id in ["1", "RG-2", "RG-99999999999999999999", "00000000-0000-0000-0000-000000000000", "%FF", "RG-1/nothing"] {
        lead.get(&format!("/evaluations/{id}")).await.is(404);
    }
    let deleted = lead.send(lead.request(Method::DELETE, "/evaluations/RG-1")).await;
    assert!(deleted.is(405).is_object() && deleted.header("allow").contains("PUT"));
    auditor.post("/evaluations", &json!({})).await.is(403);
}

#[tokio::test]
async fn an_evaluation_is_read_generously_and_written_in_one_spelling() {
    let Team { app: _app, lead, .. } = Team::start().await;
    let row = json!({"supply": {"model": "On-Demand"}, "hours": {"expected": 12.5, "past_start": "2026-12-01T08:30"}});
    let sent = json!({"title": "模型 <b>", "reference": null, "time_zone": "", "rows": [row]});

    let created = post_bytes(&lead, "/evaluations", format!("\u{FEFF}{sent}")).await.is(201);

    let (hours, supply) =
        (json!({"expected": "12.5", "past_start": "2026-12-01T08:30"}), json!({"model": "on_demand"}));
    assert_eq!(
        created["evaluation"],
        json!({"title": "模型 <b>", "time_zone": "Europe/Berlin", "rows": [{"id": "r1-1", "hours": hours, "supply": supply}]})
    );
    post_bytes(&lead, "/evaluations/RG-1/submit", "\u{FEFF}{\"version\": 1}").await.is(200);
}

#[tokio::test]
async fn what_cannot_be_used_is_refused_by_its_path_and_nothing_is_saved() {
    let Team { app: _app, lead, .. } = Team::start().await;
    let wrong = [
        ("rows[0].exit.checkd_by", json!("Omar")),
        ("rows[0].supply.model", json!("leased")),
        ("rows[0].hours.window_end", json!("2027-02-30")),
        ("rows[0].hours.expected", json!(1e300)),
        ("title", json!("a\0b")),
    ];
    for (path, value) in wrong {
        assert_eq!(lead.post("/evaluations", &training().with(path, value).0).await.faults(), json!([path]));
    }
    for bytes in [&b""[..], b"{", b"[]", b"{\"title\": \"\xFF\"}", br#"{"title": "a", "title": "b"}"#, &[b'['; 100_000]]
    {
        assert_eq!(post_bytes(&lead, "/evaluations", bytes).await.faults(), json!([""]));
    }
    let too_large = post_bytes(&lead, "/evaluations", vec![b' '; (4 << 20) + 1]).await.is(413);

    assert_eq!(too_large["detail"], "A body holds at most 4 MB.");
    assert_eq!(lead.get("/evaluations").await.is(200)["items"], json!([]));
}

#[tokio::test]
async fn replacing_needs_the_tag_of_the_current_version() {
    let Team { app, lead, reviewer, .. } = Team::start().await;
    let record = lead.create(training()).await;
    let (renamed, unusable) = (training().with("title", "Renamed").0, json!({"typo": 1}));

    reviewer.send(reviewer.request(Method::PUT, &record).json(&unusable)).await.is(403);
    lead.send(lead.request(Method::PUT, &record).json(&unusable)).await.is(428);
    for tag in ["\"0\"", "\"2\"", "\"11\"", "nonsense"] {
        lead.put(&record, tag, &unusable).await.is(412);
    }
    lead.put(&record, "\"1\"", &unusable).await.is(422);
    lead.put("/evaluations/RG-2", "\"1\"", &renamed).await.is(404);

    assert_eq!(lead.put(&record, "\"1\"", &renamed).await.header("etag"), "\"2\"");
    lead.put(&record, "\"1\"", &renamed).await.is(412);
    for tag in ["\"2\"", "W/\"2\"", "\"1\", \"2\"", "*"] {
        assert_eq!(lead.put(&record, tag, &renamed).await.is(200)["version"], 2);
    }
    assert_eq!(app.actions(Number(1)).await, ["created", "edited"]);
}

#[tokio::test]
async fn of_many_writers_with_one_tag_one_wins() {
    let Team { app: _app, lead, .. } = Team::start().await;
    let record = lead.create(training()).await;
    let bodies: Vec<_> = (0..8).map(|writer| training().with("title", format!("Writer {writer}")).0).collect();

    let replies = join_all(bodies.iter().map(|body| lead.put(&record, "\"1\"", body))).await;

    let (won, lost): (Vec<_>, Vec<_>) = replies.iter().partition(|reply| reply.status == 200);
    assert!(won.len() == 1 && lost.iter().all(|reply| reply.status == 412));
    assert_eq!(lead.get(&record).await.is(200), won[0].json());
}

#[tokio::test]
async fn ids_last_and_what_has_none_is_matched_by_position() {
    let Team { app: _app, lead, .. } = Team::start().await;
    let row = |provider: &str| json!({"supply": {"provider": provider}, "quotes": [{"provider": provider}]});
    let body = |rows: Value| json!({"rows": rows, "claims": [{"text": "In stock"}]});
    let first = lead.post("/evaluations", &body(json!([row("A"), row("B")]))).await.is(201)["evaluation"].take();
    let ids = |content: &Value| {
        let rows = &content["rows"];
        json!([each(rows, "id"), each(&rows[0]["quotes"], "id"), each(&content["claims"], "id")])
    };

    let mut second = lead.put("/evaluations/RG-1", "\"1\"", &body(json!([row("C"), row("B")]))).await.is(200);
    assert_eq!(ids(&second["evaluation"]), ids(&first));

    let kept = second["evaluation"]["rows"][1].take();
    let third = lead.put("/evaluations/RG-1", "\"2\"", &body(json!([kept, row("D")]))).await.is(200);
    let rows = &third["evaluation"]["rows"];
    assert_eq!(rows[0], first["rows"][1]);
    assert!(!each(&first["rows"], "id").as_array().unwrap().contains(&rows[1]["id"]));
}

#[tokio::test]
async fn replacing_an_approved_evaluation_opens_an_amendment() {
    let team = Team::start().await;
    let (lead, record) = (&team.lead, team.approved(reserved()).await);
    let approved = lead.get(&record).await.is(200);
    assert_eq!(lead.put(&record, "\"1\"", &approved["evaluation"]).await.is(200), approved);

    let amended = lead.put(&record, "\"1\"", &reserved().with("rows[0].supply.gpus", 16).0).await.is(200);

    assert_eq!(json!([amended["version"], amended["state"], amended["decision"]]), json!([2, "draft", "rent"]));
    assert_eq!(amended["approval"], approved["approval"]);
    lead.step(&record, "submit", json!({"version": 2})).await.is(200);
    let declined =
        team.reviewer.step(&record, "decline", json!({"version": 2, "reason": "Eight will do"})).await.is(200);
    assert_eq!(json!([declined["state"], declined["decision"]]), json!(["approved", "rent"]));
    assert_eq!(declined["evaluation"], approved["evaluation"]);
}

#[tokio::test]
async fn a_request_with_an_idempotency_key_is_carried_out_once() {
    let Team { app, lead, .. } = Team::start().await;
    let colleague = Program::of(&app, &app.person("Sam Okafor", &[rentgate::domain::access::Role::Lead]).await).await;
    let keyed = async |who: &Program, key: &str, path: &str, body: Value| {
        who.send(who.request(Method::POST, path).header("Idempotency-Key", key).json(&body)).await
    };

    let retries = join_all((0..6).map(|_| keyed(&lead, "k1", "/evaluations", training().0))).await;
    assert!(retries.iter().all(|reply| reply.is(201)["number"] == "RG-1"));

    assert_eq!(keyed(&lead, "k1", "/evaluations", reserved().0).await.faults(), json!(["Idempotency-Key"]));
    assert_eq!(keyed(&lead, &"k".repeat(256), "/evaluations", json!({})).await.faults(), json!(["Idempotency-Key"]));
    assert_eq!(keyed(&colleague, "k1", "/evaluations", training().0).await.is(201)["number"], "RG-2");
    for _ in 0..2 {
        keyed(&lead, "k2", "/evaluations/RG-1/submit", json!({"version": 1})).await.is(200);
    }
    keyed(&lead, "k2", "/evaluations/RG-2/submit", json!({"version": 1})).await.is(422);
    assert_eq!(app.actions(Number(1)).await, ["created", "submitted"]);
}
