use rentgate::{domain::access::Role, store::accounts};
use time::Duration;

use super::smtp::{MailServer, app_with_mail};
use crate::{
    derived_data::everything,
    support::{Reply, TestApp, inference},
};

async fn send_a_test(app: &TestApp) -> Reply {
    app.admin().get("/admin/mail").await.form("Send a test").send().await
}

#[tokio::test]
async fn without_a_mail_server_the_page_says_how_to_get_one() {
    let app = TestApp::start().await;
    app.approved(inference()).await;

    app.catch_up().await;

    app.admin().get("/admin/mail").await.assert_shows("RENTGATE_SMTP_URL").assert_lacks("Deliveries");
    assert_eq!(app.admin().post("/admin/mail/test", &[]).await.status, 409);
}

#[tokio::test]
async fn mail_outlasts_a_dead_server() {
    let (app, mut server) = app_with_mail().await;
    server.stop();
    for _ in 0..3 {
        app.lead().submit(inference()).await;
    }
    for _ in 0..10 {
        app.wait(Duration::HOUR).await;
    }
    let page = app.admin().get("/admin/mail").await;
    page.assert_shows("3 waiting").assert_shows("Connection refused").assert_lacks("Support model");

    server.resume();
    app.wait(Duration::hours(5)).await;

    assert_eq!(server.headlines(&app).await, [1, 2, 3].map(|n| format!("yuki: Waiting for you: RG-{n} Support model")));
}

#[tokio::test]
async fn a_mail_that_is_put_off_returns_as_the_same_message() {
    let (app, mut server) = app_with_mail().await;
    app.deactivate(app.reviewer()).await;
    app.person("Greylisted Person", &[Role::Reviewer]).await;
    app.lead().submit(inference()).await;
    let first = server.only_mail(&app).await;

    app.wait(Duration::MINUTE).await;

    let second = server.only_mail(&app).await;
    assert_eq!((first.accepted, second.accepted), (false, true));
    assert_eq!(
        ["message-id", "date"].map(|name| &first.headers[name]),
        ["message-id", "date"].map(|name| &second.headers[name])
    );
}

#[tokio::test]
async fn an_admin_sees_a_wrong_address_corrects_it_and_resends() {
    let (app, mut server) = app_with_mail().await;
    let mistyped = app.person("Unknown Person", &[Role::Reviewer]).await;
    app.lead().submit(inference()).await;
    assert_eq!(server.only_mail(&app).await.to, "yuki@example.com");
    let failures = app.admin().get("/admin/mail?status=failed").await;
    failures.assert_shows("The mail server answered 550 5.1.1 No such user").assert_lacks("yuki@");

    let person = app.admin().get(&format!("/admin/people/{}", mistyped.account().id)).await;
    person.form("Save").fill("E-mail address", "known@example.com").send().await;
    failures.form("Try all again now").send().await.assert_shows("1 message will be tried again");

    assert_eq!(server.headlines(&app).await, ["known: Waiting for you: RG-1 Support model"]);
}

#[tokio::test]
async fn an_invitation_follows_a_corrected_address_with_a_link_that_works() {
    let (app, mut server) = app_with_mail().await;
    app.admin().post("/admin/people", &[("name", "Noor"), ("email", "unknown@example.com"), ("roles", "lead")]).await;
    app.catch_up().await;
    let id = accounts::by_email(&app.store, "unknown@example.com").await.unwrap().unwrap().account.id;
    let person = app.admin().get(&format!("/admin/people/{id}")).await;
    person.form("Save").fill("E-mail address", "noor@example.com").send().await;

    let mail = server.only_mail(&app).await;
    assert_eq!(mail.headline(), "noor: You are invited to rentgate");
    assert_eq!(app.stranger().get(mail.link()).await.status, 200);
}

#[tokio::test]
async fn a_link_that_has_ended_is_never_mailed() {
    let (app, mut server) = app_with_mail().await;
    let person = format!("/admin/people/{}", app.lead().account().id);
    app.admin().post(&format!("{person}/link"), &[]).await;
    app.admin().get(&person).await.form("Save").fill("E-mail address", "mensah@example.com").send().await;

    app.catch_up().await;
    app.admin().get("/admin/mail").await.form("Try all again now").send().await;
    app.catch_up().await;

    assert!(server.take().is_empty());
    app.admin().get("/admin/mail").await.assert_shows("1 failed").assert_shows("Not sent: its link has been used");
}

#[tokio::test]
async fn a_mail_whose_link_ran_out_unsent_can_be_discarded_but_not_resent() {
    let (app, mut server) = app_with_mail().await;
    app.admin().post(&format!("/admin/people/{}/link", app.lead().account().id), &[]).await;

    app.wait(Duration::days(8)).await;

    assert!(server.take().is_empty());
    let page = app.admin().get("/admin/mail").await;
    let page = page.assert_shows("The link ran out").assert_lacks("Resend").form("Discard the failed").send().await;
    page.assert_shows("Discarded 1 message").assert_lacks("The link ran out");
}

#[tokio::test]
async fn a_test_says_what_is_wrong_with_the_settings() {
    let (mut server, mut plain) = (MailServer::start("starttls"), MailServer::start("plain"));
    let (mut wrong_password, mut untrusted) = (server.settings(), server.settings());
    wrong_password.notify.smtp_password = Some("guess".into());
    untrusted.notify.extra_ca = Some(plain.authority());

    for (settings, cause) in
        [(wrong_password, "answered 535"), (untrusted, "certificate"), (plain.settings(), "STARTTLS")]
    {
        let app = TestApp::start_with(settings).await;
        send_a_test(&app).await.assert_shows("The test failed").assert_shows(cause);
        app.admin().get("/admin/mail").await.assert_shows("Not delivered: 1 waiting.");
    }
    assert!(server.take().is_empty() && plain.take().is_empty());

    let app = TestApp::start_with(server.settings()).await;
    send_a_test(&app).await.assert_shows("The test was delivered").assert_shows("250 Queued");
    assert_eq!(server.headlines(&app).await, ["ins: A test from rentgate"]);
}

#[tokio::test]
async fn a_reset_link_is_mailed_and_is_neither_shown_nor_stored() {
    let (app, mut server) = app_with_mail().await;
    server.stop();
    let person = app.admin().get(&format!("/admin/people/{}", app.reviewer().account().id)).await;

    let page = person.form("Make a new link").send().await;
    app.catch_up().await;

    assert!(!page.assert_shows("It is being mailed to yuki@example.com").body().contains("/link/"));
    assert!(!everything(&app).await.concat().contains("/link/"));
    server.resume();
    app.wait(Duration::HOUR).await;
    assert_eq!(app.stranger().get(server.only_mail(&app).await.link()).await.status, 200);
}
