//! What `docs/limits.md` states, tried on the real binary under a cap on its memory and its processor time.
//! It has a process of its own, so the tests do not take each other's turns.

mod bundles;
mod crowding;
mod large_record;
mod records;
mod requests;
mod tables;

use std::{collections::BTreeMap, process::Command};

use rentgate::{domain::access::Role, web::App};
use reqwest::{Body, Method, RequestBuilder};
use serde_json::Value;

use crate::support::{Persona, Program, Reply, TestApp};

/// The system ends it if it takes more memory, or ten minutes of a processor.
fn capped(command: &Command, megabytes: u32) -> Command {
    let mut shell = Command::new("sh");
    shell.arg("-c").arg(format!(r#"ulimit -d {} && ulimit -t 600 && exec "$0" "$@""#, megabytes << 10));
    shell.arg(command.get_program()).args(command.get_args());
    for (name, value) in command.get_envs() {
        match value {
            Some(value) => shell.env(name, value),
            None => shell.env_remove(name),
        };
    }
    // Each thread's stack counts, so their number must not depend on the machine.
    shell.env("TOKIO_WORKER_THREADS", "2");
    // Else the address space that the allocator only reserves would count too.
    shell.env("MIMALLOC_ARENA_EAGER_COMMIT", "0");
    shell
}

struct Capped {
    program: Program,
    /// Has every role.
    eve: Persona,
    token: String,
    /// On the same database, to set things up and to look at them.
    app: TestApp,
}

impl Capped {
    async fn start() -> Self {
        Self::start_with(|command| capped(&command, 256)).await
    }

    async fn start_with(prepare: impl FnOnce(Command) -> Command) -> Self {
        let app = TestApp::start().await;
        let program = Program::start(prepare(app.command()).arg("serve"));
        let address = program.url.socket_addrs(|| None).unwrap()[0];
        let there = App::new(app.store.clone(), app.app.key.clone(), Default::default(), address, BTreeMap::new());
        let eve = app.person("Eve", Role::ALL).await.at(&there.unwrap());
        let token = app.command().args(["token", "create", "eve@example.com"]).output().unwrap().stdout;
        Self { program, eve, token: String::from_utf8(token).unwrap().trim().into(), app }
    }

    fn request(&self, method: Method, path: &str) -> RequestBuilder {
        self.eve.request(method, &format!("/api/v1{path}")).bearer_auth(&self.token)
    }

    async fn post(&self, path: &str, body: impl Into<Body>) -> Reply {
        self.eve.send(self.request(Method::POST, path).body(body)).await
    }

    async fn create(&self, evaluation: &Value) -> Reply {
        self.post("/evaluations", evaluation.to_string()).await
    }

    /// A record can be written, and is in the list at once.
    async fn assert_serves(&self) {
        let title = uuid::Uuid::new_v4().to_string();
        assert_eq!(self.eve.post("/evaluations/new", &[("about:title", &title)]).await.status, 200);
        self.eve.get(&format!("/evaluations?q={title}")).await.assert_shows(&title);
    }
}

#[track_caller]
fn assert_refused(reply: &Reply, status: u16, words: &str) {
    assert!(reply.status == status && reply.body().contains(words), "{}: {:.2000}", reply.status, reply.body());
}
