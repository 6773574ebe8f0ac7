//! A reset link lets its holder act as someone else, and ends what an earlier holder had.

use rentgate::domain::{access::Role, record::Decision};

use super::accept;
use crate::{
    api::program::Program,
    support::{Persona, TestApp, training},
};

/// The admin makes a link for the reviewer, and someone opens it.
async fn reset_and_enter(app: &TestApp, admin: &Persona) {
    let page = admin.get(&format!("/admin/people/{}", app.reviewer().account().id)).await;
    let link = page.form("Make a new link").send().await.texts(".secret code").concat();
    accept(app.reviewer(), &link, "a long made-up password").await;
}

async fn is_marked(app: &TestApp, lead: &Persona) -> bool {
    let number = lead.submit(training()).await;
    app.reviewer().approve(number).await;
    assert_eq!(app.decision(number).await, Decision::Rent);
    app.record(number).await.state.approval.unwrap().is_self_approved()
}

#[tokio::test]
async fn a_signature_is_marked_if_an_author_was_shown_the_signers_reset_link() {
    let app = TestApp::start().await;
    let first = app.person("Ada Byron", &[Role::Lead, Role::Admin]).await;

    reset_and_enter(&app, &first).await;

    assert!(is_marked(&app, &first).await);
    assert!(!is_marked(&app, app.lead()).await);
    let why = "Ada Byron, an author, could open a reset link of Yuki Tanaka";
    app.auditor().get("/audit/exceptions").await.assert_shows("Self-approved").assert_shows(why);
    app.auditor().get("/evaluations/1/memo").await.assert_shows(why);

    let person = app.admin().get(&format!("/admin/people/{}", app.reviewer().account().id)).await;
    person.form("Make a new link").send().await;
    assert!(is_marked(&app, &first).await, "the password is still the one from her link");
    reset_and_enter(&app, app.admin()).await;
    assert!(!is_marked(&app, &first).await);
    app.assert_verified();
}

#[tokio::test]
async fn a_reset_and_a_recovery_end_the_accounts_tokens() {
    let app = TestApp::start().await;
    let token = Program::of(&app, app.reviewer()).await;
    reset_and_enter(&app, app.admin()).await;
    token.get("/evaluations").await.is(401);

    let token = Program::of(&app, app.reviewer()).await;
    assert!(app.command().args(["user", "recover", "yuki@example.com"]).output().unwrap().status.success());

    token.get("/evaluations").await.is(401);
    assert_eq!(app.admin().get("/admin/history").await.text().matches("A reset revoked the API token").count(), 2);
}

#[tokio::test]
async fn someone_whose_address_is_corrected_is_still_invited() {
    let app = TestApp::start().await;
    let list =
        app.admin().post("/admin/people", &[("name", "Noor"), ("email", "nor@example.com"), ("roles", "lead")]).await;

    let list = list.follow("Noor").await.form("Save").fill("E-mail address", "noor@example.com").send().await;

    let link = list.assert_shows("Invited").texts(".secret code").concat();
    app.stranger().get(&link).await.assert_shows("noor@example.com");
}
