//! An admin's forms, sent twice or sent late.

use rentgate::{domain::access::Role, store::accounts, web::Settings};

use crate::{
    policy::{above_dollars, two_reviewers},
    support::{Filled, Reply, TestApp, training},
};

async fn twice(form: &Filled) -> (Reply, Reply) {
    tokio::join!(form.send(), form.send())
}

fn secret(page: &Reply) -> String {
    page.texts(".secret code").remove(0)
}

/// Webhooks may go to this machine. None is ever sent, since no background work runs.
pub async fn app_with_local_webhooks() -> TestApp {
    #[derive(clap::Parser)]
    struct Flags {
        #[command(flatten)]
        settings: Settings,
    }
    let flags: Flags = clap::Parser::parse_from(["rentgate", "--allow-private-webhooks", "127.0.0.1/32"]);
    TestApp::start_with(flags.settings).await
}

#[tokio::test]
async fn a_double_click_or_a_reload_shows_the_same_link_or_token() {
    let app = TestApp::start().await;
    let people = app.admin().get("/admin/people").await;
    let invite = people.form("Invite").fill("Name", "Noor Aziz").fill("E-mail", "noor@example.com").tick("Lead");
    let reset = people.follow("Rita Mensah").await.form("Make a new link");
    let token = app.admin().get("/account/tokens").await.form("Make").fill("What is it for", "Pipeline");
    let calendar = app.admin().get("/account/calendar").await.form("Make a");

    let mut secrets = Vec::new();
    for form in [&invite, &reset, &token, &calendar] {
        let (first, second) = twice(form).await;
        assert_eq!([secret(&second), secret(&form.send().await)], [secret(&first), secret(&first)]);
        secrets.push(secret(&first));
    }
    for link in [&secrets[0], &secrets[1], &secrets[3]] {
        assert_eq!(app.stranger().get(link).await.status, 200);
    }

    // What has been replaced or revoked is not brought back.
    let newer = secret(&people.follow("Rita Mensah").await.form("Make a new link").send().await);
    reset.send().await.assert_shows("has been used or replaced");
    assert_eq!([app.stranger().get(&secrets[1]).await.status, app.stranger().get(&newer).await.status], [410, 200]);
    app.admin().get("/account/tokens").await.form("Revoke").send().await;
    assert_eq!(token.send().await.status, 409);
}

#[tokio::test]
async fn a_webhook_is_added_once_and_an_older_form_does_not_switch_it_on() {
    let app = app_with_local_webhooks().await;
    let new = app.admin().get("/admin/webhooks/new").await.form("Save").fill("name", "Chat").tick("Data");

    let (first, second) = twice(&new.fill("url", &app.app.url("/hook"))).await;

    assert_eq!(first.url, second.url);
    assert_eq!(app.admin().get("/admin/webhooks").await.texts(".entries a"), ["Chat"]);
    let (one, other) = twice(&first.form("Replace the secret")).await;
    assert!(secret(&one) == secret(&other) && secret(&one) != secret(&first));

    let edit = first.follow("Edit").await;
    edit.form("Save").tick("Switched off").send().await;
    let merged = edit.form("Save").fill("name", "Team chat").send().await.form("Save");
    assert!(merged.is_ticked("Switched off") && merged.value("name") == "Team chat");
    let (one, other) = twice(&edit.form("Remove it")).await;
    assert_eq!([one.status, other.status], [200, 200]);
}

#[tokio::test]
async fn an_older_form_reactivates_nobody() {
    let app = TestApp::start().await;
    let other = app.person("Ada Obi", &[Role::Admin]).await;
    let address = format!("/admin/people/{}", app.lead().account().id);
    let older = app.admin().get(&address).await.form("Save").fill("Name", "Rita Sato");
    let rita = async || accounts::find(&app.store, app.lead().account().id).await.unwrap();
    let (first, second) = twice(&other.get(&address).await.form("Save").tick("Deactivated")).await;
    assert_eq!([first.status, second.status], [200, 200]);

    let refused = older.send().await;

    refused.assert_shows("This was changed after you opened the form");
    assert_eq!((rita().await.active, rita().await.name.as_str()), (false, "Rita Mensah"));
    refused.form("Save").send().await;
    assert_eq!((rita().await.active, rita().await.name.as_str()), (false, "Rita Sato"));
}

#[tokio::test]
async fn an_older_policy_form_undoes_no_limit() {
    let app = TestApp::start().await;
    app.configure(|settings| settings.policy.rules = two_reviewers(above_dollars(100))).await;
    let older = app.admin().get("/admin/policy").await.follow("Change the rule").await.form("Save the rule");
    older.clone().fill("above", "5000").send().await;

    let clash = older.clone().fill("above", "900").send().await;
    assert_eq!(clash.errors()[1], "You changed the same thing, and had put “900”");
    assert_eq!(clash.form("Save the rule").value("above"), "5,000");

    let saved = older.fill("signatures", "3").send().await.form("Save the rule").send().await;
    saved.assert_shows("A deal above USD 5,000.00 needs three reviewers");
}

#[tokio::test]
async fn going_back_and_typing_the_old_value_is_never_ignored_in_silence() {
    let app = TestApp::start().await;
    let form = app.admin().get("/admin/organisation").await.form("Save");
    form.clone().fill("organisation", "Acme").send().await;

    let page = form.send().await;

    assert_eq!((page.status, page.form("Save").value("organisation")), (422, "Acme"));
}

#[tokio::test]
async fn an_admin_sees_what_admins_changed_and_nothing_of_evaluations() {
    let app = TestApp::start().await;
    let number = app.approved(training()).await;
    app.auditor().open(number, "/dossier").await;
    app.lead().get("/account/calendar").await.form("Make a").send().await;
    app.admin().get("/admin/people").await.follow("Omar Haddad").await.form("Save").tick("Lead").send().await;

    let history = app.admin().get("/admin/people").await.follow("History").await;

    assert_eq!(
        history.texts(".timeline .summary")[..2],
        ["Changed the access of Omar Haddad (omar@example.com)", "Changed the settings"]
    );
    history
        .assert_shows("Inês Duarte, 15 Jan 2027")
        .assert_shows("Was: Auditor Now: Lead, Auditor")
        .assert_lacks("RG-1");
    assert_eq!(app.lead().get("/admin/history").await.status, 403);
}

#[tokio::test]
async fn signing_in_from_the_link_of_a_download_ends_on_a_page_that_starts_it() {
    let app = TestApp::start().await;
    for file in ["/audit/export?what=events&format=csv", "/audit/bundle", "/audit/checkpoint"] {
        let sign_in = app.stranger().get(file).await;

        let page = app.auditor().get(sign_in.form("Sign in").value("next")).await;

        assert_eq!(page.assert_shows("You are signed in").header("refresh"), format!("0; url={file}"));
    }
    assert_eq!(app.auditor().get("/signed-in?file=//example.com/a.csv").await.url.path(), "/");
}

#[tokio::test]
async fn an_older_form_of_mail_choices_undoes_nothing() {
    let app = TestApp::start().await;
    let older = app.lead().get("/account/notifications").await.form("Save");
    older.clone().tick("topics").send().await.assert_shows("Saved");

    let page = older.send().await;

    assert!(!page.assert_shows("changed after you opened the form").form("Save").is_ticked("topics"));
}
