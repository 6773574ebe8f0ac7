//! A history that can be checked without trusting the server.

mod as_of;
mod bills;
mod bundle;
mod closed_lists;
mod closed_periods;
mod database;
mod decisions;
mod dossier;
mod exceptions;
pub mod files;
mod sample;
mod tampering;

use std::process::Command;

use rentgate::{
    domain::{evidence::Subject, field::Part, record::Number},
    store::{evidence, spool::Upload},
};
use serde_json::json;
use uuid::Uuid;

use crate::{
    exports::{decline, declined},
    support::{TestApp, inference, training},
};

/// RG-1 is approved with evidence, and had an amendment declined. RG-2 was declined. RG-3 is a draft, with one file
/// attached and another removed.
async fn app_with_a_history() -> TestApp {
    let app = TestApp::start().await;
    let first =
        app.lead().create(training().with("rows[0].data.system", "Lager Süd \"A\",\"body\":\n李\u{2028}")).await;
    attach(&app, first, "Angebot für Mai.pdf", &b"quote ".repeat(50_000)).await;
    declined(&app, inference().with("title", "Confidential takeover")).await;
    app.lead().send_for_review(first).await;
    app.reviewer().approve(first).await;
    app.lead().edit(first, &[("rows[0].hours.expected", json!("1800"))]).await;
    app.lead().send_for_review(first).await;
    decline(&app, first).await;

    let draft = app.lead().create(training().with("title", "Confidential draft")).await;
    attach(&app, draft, "notes.txt", b"Confidential notes").await;
    let mistake = attach(&app, draft, "payslip.pdf", b"Attached by mistake").await;
    evidence::remove(&app.store, app.lead().account().id, &app.record(draft).await, mistake, None).await.unwrap();
    app
}

async fn attach(app: &TestApp, number: Number, name: &str, bytes: &[u8]) -> Uuid {
    let (record, upload) = (app.record(number).await, Upload::of(name, bytes).await.unwrap());
    let subject = Subject::Part(Part::About);
    evidence::attach(&app.store, app.lead().account().id, &record, subject, upload).await.unwrap().id
}

/// How a verifier ended.
#[derive(Debug)]
struct Said {
    status: i32,
    words: String,
}

impl Said {
    fn by(command: &mut Command) -> Self {
        let output = command.output().unwrap();
        Self {
            status: output.status.code().unwrap(),
            words: String::from_utf8([output.stdout, output.stderr].concat()).unwrap(),
        }
    }

    #[track_caller]
    fn assert(&self, status: i32, words: &str) -> &Self {
        assert!(self.status == status && self.words.contains(words), "expected {status} and “{words}”, not {self:?}");
        self
    }
}
