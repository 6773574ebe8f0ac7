//! Asking the person who knows, most of whom have a link and no account.

mod again;
mod consent;
mod duties;
mod endings;
mod fields;
mod keeping;
mod links;
mod mail;
mod news;
mod races;
mod random_answers;
mod reach;
mod requests;
mod story;

use rentgate::{
    domain::{
        record::{Context, Number},
        rental::CopyKind,
    },
    store::{asks::links::issue_for_mail, organisation, writer},
};
use reqwest::{
    Method,
    multipart::{Form, Part},
};
use serde_json::{Value, json};
use uuid::Uuid;

use crate::{
    api::program::Program,
    support::{Draft, Persona, Reply, TestApp, training},
};

/// Noor may approve the copy, Sam deletes it and Kai checks that. None of them has an account.
fn staffed() -> Draft {
    training()
        .with("rows[0].hours.stopped_by", "Rita Mensah")
        .with("rows[0].data.approver", "Noor Aziz")
        .with("rows[0].exit.deleted_by", "Sam Okafor")
        .with("rows[0].exit.checked_by", "Kai Berg")
}

/// An ask, with the link that the lead was given to pass on.
struct Asked {
    number: Number,
    id: Uuid,
    link: String,
}

impl Asked {
    async fn open(&self, app: &TestApp) -> Reply {
        app.stranger().get(&self.link).await
    }

    /// The same ask with a link as a mail would carry it.
    async fn mailed(&self, app: &TestApp) -> Self {
        let secret = issue_for_mail(&app.store, self.number, self.id).await.unwrap();
        Self { link: format!("/ask/{}", secret.reveal()), ..*self }
    }

    async fn withdraw(&self, app: &TestApp) -> Reply {
        call(app, self.number, &format!("asks/{}/withdraw", self.id), json!({})).await
    }

    fn secret(&self) -> &str {
        secret_of(&self.link)
    }
}

fn secret_of(link: &str) -> &str {
    link.rsplit('/').next().unwrap()
}

/// Posts to the record's part of the API, as the lead.
async fn call(app: &TestApp, number: Number, path: &str, body: Value) -> Reply {
    Program::of(app, app.lead()).await.post(&format!("/evaluations/{number}/{path}"), &body).await
}

async fn ask(app: &TestApp, number: Number, body: Value) -> Asked {
    let made = call(app, number, "asks", body).await.is(201);
    Asked { number, id: made["id"].as_str().unwrap().parse().unwrap(), link: made["link"].as_str().unwrap().into() }
}

async fn ask_sam(app: &TestApp, number: Number, paths: &[&str]) -> Asked {
    ask(app, number, json!({"name": "Sam Okafor", "email": "sam@example.com", "paths": paths, "note": "You ran it"}))
        .await
}

async fn ask_noor(app: &TestApp, number: Number) -> Asked {
    ask(app, number, json!({"name": "Noor Aziz", "email": "noor@example.com", "copy_of_row": "r1-1"})).await
}

async fn ask_to_delete(app: &TestApp, number: Number) -> Asked {
    ask(app, number, json!({"name": "Sam Okafor", "email": "sam@example.com", "duty": "r1-1.delete"})).await
}

/// Answers the question of the data copy with `Yes` or `No`.
async fn say(person: &Persona, address: &str, word: &str) -> Reply {
    let form = person.get(&format!("{address}?change")).await.form("Send the answer");
    form.tick(word).fill("Reasons", "Made-up reasons").send().await
}

async fn attach(app: &TestApp, link: &str, name: &str, bytes: impl Into<Vec<u8>>) -> Reply {
    let form = Form::new().part("file", Part::bytes(bytes.into()).file_name(name.to_owned()));
    let stranger = app.stranger();
    stranger.send(stranger.request(Method::POST, &format!("{link}/evidence")).multipart(form)).await
}

/// Switches the request link on, or replaces it.
async fn request_link(app: &TestApp) -> String {
    app.admin().post("/admin/asking/request-link", &[]).await.texts(".secret code").concat()
}

/// Gives the sender's own page.
async fn send_request(app: &TestApp, link: &str, title: &str) -> Reply {
    let form = app.stranger().get(link).await.form("Send the request").fill("What do you need", title);
    form.fill("Your name", "Sam Okafor").fill("Your e-mail", "sam@example.com").send().await
}

async fn copy_of(app: &TestApp, number: Number) -> Number {
    let (content, origin) = app.record(number).await.copy_for(CopyKind::Similar).unwrap();
    writer::create(&app.store, app.lead().account().id, content, Some(origin), None).await.unwrap().number
}

/// The paths of what keeps the record from being approved.
async fn blockers(app: &TestApp, number: Number) -> Vec<String> {
    let organisation = organisation::read(&app.store).await.unwrap();
    let context = Context { account: app.lead().account(), organisation: &organisation, now: app.store.now() };
    app.record(number).await.verdict(&context).blockers().map(|finding| finding.path.clone()).collect()
}

async fn last_summary(app: &TestApp, action: &str) -> String {
    let summary =
        sqlx::query_scalar("SELECT body::jsonb ->> 'summary' FROM events WHERE action = $1 ORDER BY seq DESC");
    summary.bind(action).fetch_one(&mut app.sql().await).await.unwrap()
}

async fn count_events(app: &TestApp) -> i64 {
    sqlx::query_scalar("SELECT count(*) FROM events").fetch_one(&mut app.sql().await).await.unwrap()
}
