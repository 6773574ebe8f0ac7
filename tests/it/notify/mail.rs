use rentgate::domain::{
    access::Role,
    discussion,
    policy::Condition,
    record::{Command, Record},
};

use super::smtp::{MailServer, app_with_mail};
use crate::{
    policy::two_reviewers,
    support::{TestApp, inference, reserved},
};

#[tokio::test]
async fn each_step_of_a_review_reaches_whoever_acts_next() {
    let (app, mut server) = app_with_mail().await;
    let number = app.lead().submit(inference()).await;
    let waiting = server.only_mail(&app).await;
    assert_eq!(waiting.headline(), "yuki: Waiting for you: RG-1 Support model");
    for point in ["* Amount\n  Unpriced", "1 Mar to 31 Mar 2027 (31 days)", "* Exit path\n  R. Mensah deletes"] {
        assert!(waiting.text.contains(point), "{}", waiting.text);
    }
    assert!(waiting.encrypted && waiting.headers["auto-submitted"] == "auto-generated");
    app.reviewer().get(waiting.link()).await.assert_shows("Support model");

    let fields = vec![("rows[0].exit.stored_at".into(), "Which archive?\nName the bucket".into())];
    app.reviewer().act(number, |_| Command::SendBack { version: 1, fields, note: "Nearly".into() }).await.unwrap();
    let sent_back = server.only_mail(&app).await;
    assert_eq!(sent_back.headline(), "rita: Sent back: RG-1 Support model");
    insta::assert_snapshot!(sent_back.text.replace(&app.app.url(""), "SITE"));

    app.lead().send_for_review(number).await;
    server.only_mail(&app).await;
    app.reviewer().approve(number).await;
    let approved = server.only_mail(&app).await;
    assert_eq!(approved.headline(), "rita: Approved: RG-1 Support model");
    assert!(approved.text.contains("Row 1 · Stop or extend\n  31 Mar 2027 · R. Mensah"), "{}", approved.text);
}

#[tokio::test]
async fn only_reviewers_who_can_approve_are_asked() {
    let (app, mut server) = app_with_mail().await;
    app.configure(|settings| settings.policy.rules = two_reviewers(Condition::Commitment)).await;
    let (kim, author) = (app.person("Kim L", &[Role::Reviewer]).await, app.person("Ada O", Role::ALL).await);
    app.deactivate(&app.person("Gone Away", &[Role::Reviewer]).await).await;
    let number = author.create(reserved()).await;

    app.lead()
        .act(number, |_| Command::Submit { version: 1, reviewer: Some(kim.account().email.clone()) })
        .await
        .unwrap();
    assert_eq!(server.headlines(&app).await, ["kim: Waiting for you: RG-1 Support model"]);

    kim.approve(number).await;
    let second = server.only_mail(&app).await;
    assert!(second.to == "yuki@example.com" && second.text.contains("It needs a second reviewer"));
}

#[tokio::test]
async fn what_people_type_stays_text() {
    let (app, mut server) = app_with_mail().await;
    let number = app.lead().submit(inference().with("title", "Größe 李 <img src=x>\r\nBcc: x@example.com")).await;
    let reason = format!("<script>No</script>\n.\n{}", "long".repeat(500));
    app.reviewer().act(number, |_| Command::Decline { version: 1, reason }).await.unwrap();

    let mail = server.only_mail(&app).await;

    assert_eq!(mail.headline(), "rita: Declined: RG-1 Größe 李 <img src=x> Bcc: x@example.com");
    assert!(!mail.headers.contains_key("bcc") && !mail.html.contains("<img") && !mail.html.contains("<script"));
    assert!(mail.text.contains(&format!("> <script>No</script>\n> .\n> {}\n", "long".repeat(500))));
}

#[tokio::test]
async fn people_choose_what_they_get() {
    let (app, mut server) = app_with_mail().await;
    let page = app.reviewer().get("/account/notifications").await;
    let saved = page.assert_lacks("Sent back to me").form("Save").tick("Waiting for my review").send().await;
    assert!(!saved.form("Save").is_ticked("Waiting for my review"));
    let number = app.lead().create(inference()).await;
    let reviewer = Some(app.reviewer().account().email.clone());
    let comment = |_: &Record| Command::Discussion(discussion::Command { about: None, text: "Urgent".into() });

    app.lead().act(number, |_| Command::Submit { version: 1, reviewer }).await.unwrap();
    app.lead().act(number, comment).await.unwrap();

    assert_eq!(server.headlines(&app).await, ["yuki: New comment: RG-1 Support model"]);
}

#[tokio::test]
async fn an_invitation_and_a_reset_carry_links_that_work_and_are_then_forgotten() {
    let mut server = MailServer::start("tls");
    let app = TestApp::start_with(server.settings()).await;
    let person = [("name", "Noor Ali"), ("email", "noor@example.com"), ("roles", "lead")];
    app.admin().post("/admin/people", &person).await.assert_shows("It is being mailed to noor@example.com");

    let invitation = server.only_mail(&app).await;
    assert!(invitation.encrypted && invitation.headline() == "noor: You are invited to rentgate");
    let welcome = app.stranger().get(invitation.link()).await;
    assert_eq!(welcome.form("Sign in").fill("Choose a password", "ten letters").send().await.url.path(), "/");

    for _ in 0..2 {
        app.admin().post(&format!("/admin/people/{}/link", app.lead().account().id), &[]).await;
    }
    let reset = server.only_mail(&app).await;
    app.stranger().get(reset.link()).await.assert_shows("Welcome, Rita Mensah");
    let kept = sqlx::query_scalar("SELECT string_agg(body, '') FROM outbox");
    assert_eq!(kept.fetch_one(&mut app.sql().await).await.ok(), Some(String::new()));
}

#[tokio::test]
async fn a_title_that_looks_like_an_encoded_word_stays_text() {
    let (app, mut server) = app_with_mail().await;
    let title = "Größe =?utf-8?q?=0D=0AX?= and more";

    app.lead().submit(inference().with("title", title)).await;

    assert_eq!(server.headlines(&app).await, [format!("yuki: Waiting for you: RG-1 {title}")]);
}
