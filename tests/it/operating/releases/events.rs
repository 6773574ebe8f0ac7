//! Every stored event reads into its type and writes back with all that it held, so no member can be renamed unseen.

use rentgate::{audit::Entry, domain::event::Event};
use serde_json::{Value, json};
use uuid::Uuid;

use super::{assert_holds, member_of, releases};

#[track_caller]
fn assert_reads_whole(action: &str, evaluation_id: Option<Uuid>, body: &str) {
    let mut then: Value = serde_json::from_str(body).unwrap();
    if let Some(policy) = then.pointer_mut("/details/policy") {
        *policy = with_rules_for_second_reviewers(policy);
    }
    let event = Event::from_stored(action, evaluation_id, body).unwrap();

    let now = event.to_body(then["salt"].as_str().unwrap().parse().unwrap());

    assert_eq!((event.action().name(), event.evaluation_id()), (action, evaluation_id));
    assert_holds(&serde_json::from_str(&now).unwrap(), &then, action);
}

/// Up to 0.2.0 a second reviewer was a setting. It is read as rules, which come before the others.
fn with_rules_for_second_reviewers(stored: &Value) -> Value {
    let mut policy = stored.as_object().unwrap().clone();
    let mut conditions = Vec::new();
    if policy.remove("second_for_commitments") == Some(json!(true)) {
        conditions.push(json!("commitment"));
    }
    if let Some(Value::Object(limits)) = policy.remove("second_above") {
        conditions.extend(limits.iter().map(|(code, limit)| json!({"above": {"amount": limit, "currency": code}})));
    }
    let mut rules: Vec<_> = conditions.iter().map(|when| json!({"when": when, "signatures": 2})).collect();
    rules.extend(stored["rules"].as_array().into_iter().flatten().cloned());
    if !rules.is_empty() {
        policy.insert("rules".into(), rules.into());
    }
    policy.into()
}

#[test]
fn the_events_of_every_release_read_whole() {
    for release in releases() {
        let lines = member_of(&release.join("bundle.zip"), "events.jsonl");
        assert!(lines.lines().count() > 50);
        for Entry { envelope, body, .. } in lines.lines().map(|line| Entry::read_line(line).unwrap()) {
            assert_reads_whole(&envelope.action, envelope.evaluation_id, &body.unwrap());
        }
    }
}

fn body(record: Value, details: Value) -> String {
    let actor = json!({"id": Uuid::max(), "name": "Sam", "email": "sam@example.com", "role": "lead"});
    json!({"salt": Uuid::max(), "actor": actor, "summary": "", "record": record, "changes": [], "details": details})
        .to_string()
}

fn record() -> Value {
    json!({"number": 1, "title": "", "version": 1, "content_sha256": "", "state": "approved", "decision": "rent",
           "at": "2027-01-15T09:00:00Z"})
}

#[test]
fn the_events_of_0_1_0_that_its_bundle_lacks_read_whole() {
    let id = Uuid::max();
    let policy = json!({"second_for_commitments": true, "second_above": {"USD": "10000"}});
    for (action, details) in [
        ("account_changed", json!({"account_id": id})),
        ("roles_changed", json!({"account_id": id})),
        ("link_issued", Value::Null),
        ("calendar_link_made", Value::Null),
        ("calendar_link_revoked", Value::Null),
        ("messages_discarded", Value::Null),
        ("sign_on_connected", json!({"account_id": id, "issuer": "https://example.com", "subject": "7"})),
        ("sign_on_disconnected", json!({"account_id": id, "issuer": "https://example.com"})),
        ("policy_changed", json!({"name": "Test", "time_zone": "Europe/Berlin", "solo": false, "policy": policy})),
        ("webhook_changed", json!({"webhook_id": id})),
        ("webhook_removed", json!({"webhook_id": id})),
        (
            "token_revoked",
            json!({"token_id": id, "account_id": id, "name": "CI", "read_only": true, "expires_on": "2027-02-01"}),
        ),
        ("exported", json!({"what": "dossier", "format": "html", "records": [id], "event": 12})),
        (
            "exported",
            json!({"what": "events", "format": "csv", "records": [], "from": "2027-01-01", "to": "2027-03-31",
                   "decision": "dont_rent", "as_of": "2027-04-01"}),
        ),
    ] {
        assert_reads_whole(action, None, &body(Value::Null, details));
    }

    let day = "2027-02-14";
    let person = json!({"name": "Omar", "account": id});
    let file = json!({"id": id, "name": "a.pdf", "size": 3, "sha256": "ab"});
    for (action, details) in [
        (
            "renewal_decided",
            json!({"duty_id": "r1-1.renewal", "row_number": 1, "due": day, "on": day, "entered_on": day,
                   "on_behalf_of": "Omar", "note": "By post", "choice": "resize"}),
        ),
        (
            "check_moved",
            json!({"row_id": "r1-1", "row_number": 1, "from": day, "to": day, "entered_on": day, "reason": "Leave"}),
        ),
        (
            "duty_handed_over",
            json!({"duty_id": "r1-1.stop", "row_number": 1, "from": person, "to": person, "note": "x"}),
        ),
        ("evidence_removed", json!({"file": file, "subject": "duty.r1-1.stop", "label": "Row 1"})),
    ] {
        assert_reads_whole(action, Some(id), &body(record(), details));
    }
}

#[test]
fn an_event_that_cannot_be_read_is_an_error() {
    let id = Some(Uuid::max());
    for (action, id, body, cause) in [
        ("teleported", None, body(Value::Null, Value::Null), "no event that this version knows"),
        ("withdrawn", id, body(record(), json!({"why": "Renamed"})), "missing field `reason`"),
        ("withdrawn", None, body(Value::Null, json!({"reason": ""})), "do not go together"),
        ("link_issued", id, body(record(), Value::Null), "do not go together"),
    ] {
        let error = Event::from_stored(action, id, &body).unwrap_err().to_string();
        assert!(error.contains(cause), "{action}: {error}");
    }
}
