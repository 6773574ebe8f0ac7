//! Every step on a record, sent through its page and through the API. Both must record and refuse the same.

use std::collections::BTreeSet;

use rentgate::{
    domain::{access::Role, record::Number},
    store::log::{self, Slice},
    web,
};
use reqwest::{Method, multipart};
use serde_json::{Value, json};
use time::macros::date;

use crate::{
    api::program::{Program, each},
    support::{Persona, Reply, TestApp, reserved, training},
};

/// Two equal records: one takes its steps through pages, and one through the API.
struct Twins<'a> {
    app: &'a TestApp,
    by_page: Number,
    by_api: Number,
    taken: &'a mut BTreeSet<String>,
}

impl Twins<'_> {
    /// `step` is the end of the API's address, and `body` its JSON.
    async fn send(&mut self, person: &Persona, step: &str, body: Value, status: u16) {
        let (address, form) = as_form(self.app, self.by_page, step, &body).await;
        let form: Vec<_> = form.iter().map(|(name, value)| (name.as_str(), value.as_str())).collect();
        let page = person.post(&format!("/evaluations/{}/{address}", self.by_page.0), &form).await;
        let address = format!("/evaluations/{}/{}", self.by_api, with_ids(self.app, self.by_api, step).await);
        let answer = Program::of(self.app, person).await.post(&address, &body).await;
        self.compare(step, body, page, answer, status).await;
    }

    /// `subject` is what the file is evidence for: as the page names it, and as the API's query does.
    async fn attach(&mut self, person: &Persona, (subject, query): (&str, &str), content: &str, status: u16) {
        let file = multipart::Part::text(content.to_owned()).file_name("proof.txt");
        let form = multipart::Form::new().text("subject", subject.to_owned()).part("file", file);
        let address = format!("/evaluations/{}/evidence", self.by_page.0);
        let page = person.send(person.request(Method::POST, &address).multipart(form)).await;
        let (record, query) = (format!("/evaluations/{}", self.by_api), format!("name=proof.txt&{query}"));
        let answer = Program::of(self.app, person).await.attach(&record, &query, content.to_owned()).await;
        self.compare("evidence", json!([subject, content]), page, answer, status).await;
    }

    async fn compare(&mut self, step: &str, body: Value, page: Reply, answer: Reply, status: u16) {
        let problem = answer.is(status);
        assert_eq!(page.status, if status < 300 { 200 } else { status }, "{step} {body}: {:?}", page.errors());
        if let Some(errors) = problem.get("errors") {
            assert_eq!(json!(page.errors()), each(errors, "message"), "{step} {body}");
        }
        let (by_page, by_api) = (history(self.app, self.by_page).await, history(self.app, self.by_api).await);
        assert_eq!(by_page, by_api, "{step} {body}");
        if status < 300 {
            self.taken.insert(route_of(step));
        }
    }
}

/// The address and the inputs with which a page says the same.
async fn as_form(app: &TestApp, number: Number, step: &str, body: &Value) -> (String, Vec<(String, String)>) {
    let content = app.record(number).await.content;
    let text = |value: &Value| value.as_str().map_or_else(|| value.to_string(), String::from);
    let lasting = |path: &Value| content.locate(&text(path)).unwrap().to_string();
    let mut form = Vec::new();
    for (name, value) in body.as_object().unwrap() {
        let items = value.as_array().cloned().unwrap_or_else(|| vec![value.clone()]);
        for item in &items {
            match name.as_str() {
                "fields" => {
                    form.push(("fields".into(), text(&item["path"])));
                    form.push((format!("note.{}", text(&item["path"])), text(&item["note"])));
                }
                "path" => form.push(("about".into(), lasting(item))),
                "paths" => form.push(("paths".into(), lasting(item))),
                _ => form.push((name.clone(), text(item))),
            }
        }
    }
    form.extend((step == "renew").then(|| ("renew".into(), "true".into())));
    let address = match step {
        "comments" => "discussion".into(),
        "asks" => "ask".into(),
        "renew" => "copy".into(),
        "rows/r1-1/actuals" => "actuals/r1-1".into(),
        _ => with_ids(app, number, step).await.replace("/confirm", "").replace("/move", "/new-date"),
    };
    (address, form)
}

/// Puts in those of the latest ask and the latest file.
async fn with_ids(app: &TestApp, number: Number, step: &str) -> String {
    let state = app.record(number).await.state;
    let ask = state.asks.all.last().map(|ask| ask.id).unwrap_or_default();
    let file = state.evidence.attachments.last().map(|attached| attached.file.id).unwrap_or_default();
    step.replace("{ask}", &ask.to_string()).replace("{file}", &file.to_string())
}

fn route_of(step: &str) -> String {
    match step.split('/').collect::<Vec<_>>()[..] {
        ["duties", _, action] => format!("duties/{{duty}}/{action}"),
        ["rows", _, action] => format!("rows/{{row}}/{action}"),
        _ => step.into(),
    }
}

/// Each event's actor, action and sentence, and the state after it.
async fn history(app: &TestApp, number: Number) -> Vec<Value> {
    let all = Slice { action: None, before: None, most: 1_000 };
    let events = log::of_record(&app.store, app.record(number).await.id, all).await.unwrap();
    let told = |log::Logged { event, .. }| {
        let state = event.update().map(|update| format!("{:?}", update.after.state));
        json!([event.actor.as_ref().map(|actor| &actor.name), event.action().name(), event.summary, state])
    };
    events.into_iter().map(told).collect()
}

async fn twins<'a>(app: &'a TestApp, is_reserved: bool, taken: &'a mut BTreeSet<String>) -> Twins<'a> {
    let draft = if is_reserved { reserved() } else { training() }.without("reference");
    Twins { app, by_page: app.lead().create(draft.clone()).await, by_api: app.lead().create(draft).await, taken }
}

async fn approved<'a>(app: &'a TestApp, is_reserved: bool, taken: &'a mut BTreeSet<String>) -> Twins<'a> {
    let twins = twins(app, is_reserved, taken).await;
    for number in [twins.by_page, twins.by_api] {
        app.lead().send_for_review(number).await;
        app.reviewer().approve(number).await;
    }
    twins
}

async fn review(app: &TestApp, taken: &mut BTreeSet<String>) {
    let (lead, reviewer) = (app.lead(), app.reviewer());
    let both = app.person("Lena Roth", &[Role::Lead, Role::Reviewer]).await;
    let mut it = twins(app, false, taken).await;
    it.send(lead, "comments", json!({"text": " "}), 422).await;
    it.send(lead, "comments", json!({"text": "Why so long?", "path": "rows[0].hours"}), 201).await;
    let ask = |email| json!({"name": "Sam Okafor", "email": email, "paths": ["rows[0].exit"], "note": "You ran it"});
    it.send(lead, "asks", ask("sam"), 422).await;
    it.send(lead, "asks", ask("sam@example.com"), 201).await;
    it.send(lead, "asks/{ask}/withdraw", json!({}), 200).await;
    it.send(lead, "asks/{ask}/withdraw", json!({}), 409).await;

    it.send(reviewer, "submit", json!({"version": 1}), 403).await;
    it.send(lead, "submit", json!({"version": 7}), 409).await;
    it.send(lead, "submit", json!({"version": 1, "reviewer": app.auditor().account().id}), 422).await;
    it.send(&both, "submit", json!({"version": 1, "reviewer": both.account().id}), 422).await;
    it.send(lead, "submit", json!({"version": 1, "reviewer": reviewer.account().id}), 200).await;
    it.send(reviewer, "send-back", json!({"version": 1, "fields": []}), 422).await;
    let fields = json!([{"path": "rows[0].exit.stored_at", "note": "Which folder?"}]);
    it.send(reviewer, "send-back", json!({"version": 1, "fields": fields, "note": "Nearly"}), 200).await;
    it.send(reviewer, "approve", json!({"version": 1}), 409).await;
    it.send(lead, "submit", json!({"version": 1}), 200).await;
    it.send(reviewer, "approve", json!({"version": 7}), 409).await;
    it.send(reviewer, "approve", json!({"version": 1, "note": "x".repeat(5_001)}), 422).await;
    it.send(reviewer, "approve", json!({"version": 1, "note": "Fine"}), 200).await;
    it.send(lead, "cancel", json!({"reason": ""}), 422).await;
    it.send(lead, "cancel", json!({"reason": "No longer needed"}), 200).await;

    let mut it = twins(app, false, taken).await;
    it.send(lead, "submit", json!({"version": 1}), 200).await;
    it.send(reviewer, "decline", json!({"version": 7, "reason": "Too dear"}), 409).await;
    it.send(reviewer, "decline", json!({"version": 1, "reason": ""}), 422).await;
    it.send(reviewer, "decline", json!({"version": 1, "reason": "Too dear"}), 200).await;
    it.send(lead, "withdraw", json!({"version": 1}), 409).await;

    let mut it = twins(app, false, taken).await;
    it.send(lead, "withdraw", json!({"version": 7}), 409).await;
    it.send(lead, "withdraw", json!({"version": 1, "reason": "Done in house"}), 200).await;
}

async fn copies(app: &TestApp, taken: &mut BTreeSet<String>) {
    let mut it = approved(app, true, taken).await;
    let mut latest = it.by_api.0;
    for step in ["copy", "renew"] {
        it.send(app.lead(), step, json!({}), 201).await;
        latest += 2;
        assert_eq!(app.record(Number(latest - 1)).await.content, app.record(Number(latest)).await.content);
    }
    it.send(app.lead(), "renew", json!({}), 201).await;
    let next = app.lead().create(training()).await;
    assert_eq!(next, Number(latest + 1), "neither way makes a second renewal while one is open");
}

async fn evidence(app: &TestApp, taken: &mut BTreeSet<String>) {
    let (lead, reviewer) = (app.lead(), app.reviewer());
    let (hours, stop) = (("row.r1-1.hours", "path=rows[0].hours"), ("duty.r1-1.stop", "duty_id=r1-1.stop"));
    let mut it = twins(app, false, taken).await;
    it.attach(reviewer, hours, "A job’s log", 403).await;
    it.attach(lead, hours, "", 422).await;
    it.attach(lead, hours, "A job’s log", 201).await;
    it.attach(lead, hours, "A job’s log", 422).await;
    it.send(reviewer, "evidence/{file}/remove", json!({}), 403).await;
    it.send(lead, "evidence/{file}/remove", json!({}), 200).await;
    it.attach(lead, hours, "The right log", 201).await;
    it.send(lead, "submit", json!({"version": 1}), 200).await;
    it.send(lead, "evidence/{file}/remove", json!({}), 409).await;
    it.send(reviewer, "approve", json!({"version": 1}), 200).await;
    it.attach(reviewer, stop, "A screenshot", 403).await;
    it.attach(lead, stop, "A screenshot", 201).await;
}

async fn rental(app: &TestApp, taken: &mut BTreeSet<String>) {
    let lead = app.lead();
    let mut it = approved(app, false, taken).await;
    let used = json!({"useful": "1200", "unit": "gpu_hours", "spent": "4000", "currency": "USD", "source": " A bill "});
    it.send(lead, "rows/r1-1/actuals", used.clone(), 409).await;
    app.set_date(date!(2027 - 02 - 15));
    it.send(lead, "cancel", json!({"reason": "Too late"}), 409).await;
    it.send(lead, "rows/r1-1/actuals", json!({"unit": "gpu_hours", "spent": "4000"}), 422).await;
    it.send(lead, "rows/r1-1/actuals", used, 200).await;

    let done = |on| json!({"outcome": "done", "on": on, "note": "Seen"});
    it.send(lead, "duties/r1-1.stop/hand-over", json!({"to": " "}), 422).await;
    it.send(lead, "duties/r1-1.stop/hand-over", json!({"to": "Kai Berg", "note": "Away"}), 200).await;
    it.send(app.reviewer(), "duties/r1-1.stop/confirm", done("2027-02-14"), 403).await;
    it.send(lead, "duties/r1-1.stop/confirm", done("2027-02-16"), 422).await;
    it.send(lead, "duties/r1-1.stop/confirm", done("2027-02-14"), 200).await;
    it.send(lead, "duties/r1-1.stop/confirm", done("2027-02-14"), 409).await;
    it.send(lead, "duties/r1-1.stop/correct", json!({"to": "2027-02-14", "reason": "Typo"}), 422).await;
    it.send(lead, "duties/r1-1.stop/correct", json!({"to": "2027-02-13", "reason": "Typo"}), 200).await;
    it.send(lead, "duties/r1-1.check/move", json!({"to": "2027-03-09", "reason": ""}), 422).await;
    it.send(lead, "duties/r1-1.check/move", json!({"to": "2027-03-09", "reason": "Holiday"}), 200).await;
    let mut failed = json!({"outcome": "failed", "on": "2027-02-15", "note": "A snapshot is left"});
    it.send(lead, "duties/r1-1.check/confirm", failed.clone(), 422).await;
    failed["next_check"] = json!("2027-02-20");
    it.send(lead, "duties/r1-1.check/confirm", failed, 200).await;
}

#[tokio::test]
async fn a_page_and_the_api_record_and_refuse_the_same() {
    let app = TestApp::start().await;
    let mut taken = BTreeSet::new();

    review(&app, &mut taken).await;
    copies(&app, &mut taken).await;
    evidence(&app, &mut taken).await;
    rental(&app, &mut taken).await;

    let posts = web::rules().into_iter().filter(|rule| rule.method == "POST");
    let steps = posts.filter_map(|rule| rule.path.strip_prefix("/api/v1/evaluations/{id}/").map(String::from));
    assert_eq!(taken, steps.collect(), "every step of the API is sent both ways");
    app.assert_verified();
}
