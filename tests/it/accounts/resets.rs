//! A reset link lets its holder act as someone else, and ends what an earlier holder had.

use rentgate::{
    domain::{access::Role, record::Decision},
    store::accounts::{self, Administration},
};

use super::accept;
use crate::{
    api::program::Program,
    notify::smtp::app_with_mail,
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

/// The admin invites someone, and whoever opens the link becomes them.
async fn invite(app: &TestApp, admin: &Persona, name: &str, role: &str) -> Persona {
    let email = format!("{}@example.com", name.to_lowercase());
    let list = admin.post("/admin/people", &[("name", name), ("email", &email), ("roles", role)]).await;
    let invited = app.stranger();
    accept(&invited, &list.texts(".secret code").concat(), "a long made-up password").await;
    invited
}

async fn is_marked_as_invited(app: &TestApp, lead: &Persona, reviewer: &Persona) -> bool {
    let number = lead.submit(training()).await;
    reviewer.post(&format!("/evaluations/{}/approve", number.0), &[("version", "1")]).await;
    let approval = app.record(number).await.state.approval.unwrap();
    assert!(!approval.is_self_approved());
    approval.has_invited_reviewer()
}

#[tokio::test]
async fn a_signature_is_marked_if_an_author_could_open_the_signers_invitation() {
    let app = TestApp::start().await;
    let first = app.person("Ada Byron", &[Role::Lead, Role::Admin]).await;
    let noor = invite(&app, &first, "Noor", "reviewer").await;

    assert!(is_marked_as_invited(&app, &first, &noor).await);
    assert!(!is_marked_as_invited(&app, app.lead(), &noor).await);
    let why = "Ada Byron, an author, could open the invitation of Noor";
    app.auditor().get("/evaluations/1/dossier").await.assert_shows(why);
    app.auditor().get("/audit/exceptions").await.assert_lacks(why);

    // An admin whom she invented does not wash it off.
    let second = invite(&app, &first, "Kim", "admin").await;
    assert!(is_marked_as_invited(&app, &first, &invite(&app, &second, "Lee", "reviewer").await).await);
    reset_and_enter(&app, &second).await;
    assert!(is_marked_as_invited(&app, &first, app.reviewer()).await);

    let mut administration = Administration::begin(&app.store).await.unwrap();
    let account = accounts::by_email(&app.store, "noor@example.com").await.unwrap().unwrap().account;
    administration.recover(&account, None).await.unwrap();
    let link = app.app.link_to(&administration.issue_link(Some(&account)).await.unwrap());
    administration.commit().await.unwrap();
    accept(&noor, &link, "another password").await;
    assert!(!is_marked_as_invited(&app, &first, &noor).await);
    app.assert_verified();
}

#[tokio::test]
async fn a_link_that_is_mailed_to_an_address_of_an_authors_choice_marks_too() {
    let (app, mut server) = app_with_mail().await;
    let first = app.person("Ada Byron", &[Role::Lead, Role::Admin]).await;
    let address = format!("/admin/people/{}", app.reviewer().account().id);
    let mut reset_by_mail = async || {
        app.catch_up().await;
        server.take();
        first.get(&address).await.form("Make a new link").send().await;
        accept(app.reviewer(), server.only_mail(&app).await.link(), "a long made-up password").await;
    };
    app.reviewer().approve(app.lead().submit(training()).await).await;
    reset_by_mail().await;
    assert!(!is_marked(&app, &first).await, "it went to the reviewer's own address");

    first.get(&address).await.form("Save").fill("E-mail address", "ada.at.home@example.com").send().await;
    reset_by_mail().await;
    assert!(is_marked(&app, &first).await);

    reset_by_mail().await;
    assert!(is_marked(&app, &first).await, "signing in by such a link shows nothing about the address");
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
