//! Stand-ins for Microsoft 365's mail server and its token endpoint.

use axum::{Json, http::StatusCode};
use rentgate::web::Settings;
use serde_json::{Value, json};
use time::Duration;

use super::{receiver::Receiver, smtp::MailServer};
use crate::support::{TestApp, inference};

fn with_oauth(server: &MailServer, tokens: &Receiver) -> Settings {
    let mut settings = server.settings();
    settings.notify.smtp_password = None;
    settings.notify.smtp_oauth_url = Some(tokens.url.parse().unwrap());
    settings.notify.smtp_oauth_client_id = Some("app-id".into());
    settings.notify.smtp_oauth_client_secret = Some("s3cret&more".into());
    settings
}

fn token(text: &str) -> Json<Value> {
    Json(json!({"token_type": "Bearer", "expires_in": 3599, "ext_expires_in": 3599, "access_token": text}))
}

#[tokio::test]
async fn mail_waits_while_passwords_are_refused_and_goes_out_once_oauth_is_set_up() {
    let mut server = MailServer::start("microsoft");
    let app = TestApp::start_with(server.settings()).await;
    app.lead().submit(inference()).await;
    app.lead().submit(inference()).await;
    app.catch_up().await;
    let page = app.admin().get("/admin/mail").await;
    page.assert_shows("Not delivered: 2 waiting.").assert_shows("set up OAuth").assert_shows("550 5.7.30");

    let tokens = Receiver::start().await;
    tokens.answer_next(token("granted"));
    let restarted = rentgate::notify::Notifier::new(&with_oauth(&server, &tokens).notify, &app.app.public_url).unwrap();
    app.store.clock().set(app.store.now() + Duration::MINUTE);
    restarted.work_until_idle(&app.store).await.unwrap();

    assert_eq!(server.take().len(), 2);
    assert_eq!(
        tokens.only_call().body,
        "grant_type=client_credentials&client_id=app-id&client_secret=s3cret%26more\
         &scope=https%3A%2F%2Foutlook.office365.com%2F.default"
    );
}

#[tokio::test]
async fn each_slip_in_the_tenant_is_named_and_loses_no_mail() {
    let (server, tokens) = (MailServer::start("microsoft"), Receiver::start().await);
    let mut settings = with_oauth(&server, &tokens);
    settings.notify.mail_from = Some("someone.else@example.com".into());
    let app = TestApp::start_with(settings).await;
    let expired = json!({"error": "invalid_client", "error_description": "AADSTS7000222: The secret has expired."});
    tokens.answer_next((StatusCode::UNAUTHORIZED, Json(expired)));
    tokens.answer_next(token("without-the-permission"));
    tokens.answer_next(token("granted"));

    for cause in ["401 Unauthorized: AADSTS7000222", "535 5.7.3", "554 5.2.252 SendAsDenied"] {
        app.admin().post("/admin/mail/test", &[]).await.assert_shows(cause).assert_lacks("s3cret");
    }

    app.admin().get("/admin/mail").await.assert_shows("Not delivered: 3 waiting.").assert_shows("by OAuth");
}
