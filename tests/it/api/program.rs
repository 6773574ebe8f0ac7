//! A program with a token, and no session.

use rentgate::store::tokens::{self, NewToken};
use reqwest::{Body, Method, RequestBuilder};
use serde_json::{Value, json};

use crate::support::{Draft, Persona, Reply, TestApp};

pub struct Program {
    caller: Persona,
    pub token: String,
}

impl Program {
    pub async fn of(app: &TestApp, person: &Persona) -> Self {
        let secret = tokens::create(&app.store, person.account().id, NewToken::default(), None).await.unwrap();
        Self::with(app, secret.reveal())
    }

    pub fn with(app: &TestApp, token: &str) -> Self {
        Self { caller: app.stranger(), token: token.into() }
    }

    /// The path is below `/api/v1`.
    pub fn request(&self, method: Method, path: &str) -> RequestBuilder {
        self.caller.request(method, &format!("/api/v1{path}")).bearer_auth(&self.token)
    }

    pub async fn send(&self, request: RequestBuilder) -> Reply {
        self.caller.send(request).await
    }

    pub async fn get(&self, path: &str) -> Reply {
        self.send(self.request(Method::GET, path)).await
    }

    pub async fn post(&self, path: &str, body: &Value) -> Reply {
        self.send(self.request(Method::POST, path).json(body)).await
    }

    pub async fn put(&self, path: &str, tag: &str, body: &Value) -> Reply {
        self.send(self.request(Method::PUT, path).header("If-Match", tag).json(body)).await
    }

    /// Gives the new record's path.
    pub async fn create(&self, draft: Draft) -> String {
        format!("/evaluations/{}", self.post("/evaluations", &draft.0).await.is(201)["id"].as_str().unwrap())
    }

    pub async fn submit(&self, draft: Draft) -> String {
        let record = self.create(draft).await;
        self.step(&record, "submit", json!({"version": 1})).await.is(200);
        record
    }

    pub async fn attach(&self, record: &str, query: &str, bytes: impl Into<Body>) -> Reply {
        self.send(self.request(Method::POST, &format!("{record}/evidence?{query}")).body(bytes)).await
    }

    pub async fn step(&self, record: &str, step: &str, body: Value) -> Reply {
        self.post(&format!("{record}/{step}"), &body).await
    }
}

/// The usual people, each with a token.
pub struct Team {
    pub app: TestApp,
    pub lead: Program,
    pub reviewer: Program,
    pub auditor: Program,
}

impl Team {
    pub async fn start() -> Self {
        Self::on(TestApp::start().await).await
    }

    pub async fn on(app: TestApp) -> Self {
        let (lead, reviewer) = (Program::of(&app, app.lead()).await, Program::of(&app, app.reviewer()).await);
        Self { lead, reviewer, auditor: Program::of(&app, app.auditor()).await, app }
    }

    pub async fn approved(&self, draft: Draft) -> String {
        let record = self.lead.create(draft).await;
        self.pass_review(&record).await;
        record
    }

    /// Submits the current version, and approves it with every warning acknowledged.
    pub async fn pass_review(&self, record: &str) {
        let now = self.lead.get(record).await.is(200);
        self.lead.step(record, "submit", json!({"version": now["version"]})).await.is(200);
        let approval = json!({"version": now["version"], "acknowledge": each(&now["findings"], "path")});
        self.reviewer.step(record, "approve", approval).await.is(200);
    }
}

impl Reply {
    /// The body, once the status is as expected and a refusal is a whole problem document.
    #[track_caller]
    pub fn is(&self, status: u16) -> Value {
        assert_eq!(self.status, status, "{}", self.body());
        let json = self.json();
        if status >= 400 {
            assert_eq!(self.header("content-type"), "application/problem+json");
            assert_eq!(json["status"], status);
            assert!(["type", "title", "detail"].iter().all(|key| json[key].is_string()), "{json}");
        } else {
            assert_eq!(self.header("content-type"), "application/json");
        }
        json
    }

    /// The paths that a 422 names.
    #[track_caller]
    pub fn faults(&self) -> Value {
        each(&self.is(422)["errors"], "path")
    }
}

/// One member of each item of a list.
#[track_caller]
pub fn each(list: &Value, key: &str) -> Value {
    list.as_array().unwrap().iter().map(|item| item[key].clone()).collect()
}
