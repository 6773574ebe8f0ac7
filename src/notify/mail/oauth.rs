//! Tokens for a mail server that takes no passwords: OAuth's client credentials grant (RFC 6749, section 4.4).

use std::time::{Duration, Instant};

use anyhow::{Context, bail, ensure};
use reqwest::header::CONTENT_TYPE;
use rustls::pki_types::CertificateDer;
use serde_json::Value;
use tokio::sync::Mutex;
use url::{Url, form_urlencoded};

use crate::{notify::Settings, peer, secret::Secret};

const MICROSOFT_SCOPE: &str = "https://outlook.office365.com/.default";
const TIMEOUT: Duration = Duration::from_secs(20);
const MAX_ANSWER_BYTES: usize = 64 << 10;
/// A token is replaced this long before it runs out, so that it lasts through the sending of a mail.
const MARGIN: Duration = Duration::from_secs(5 * 60);

pub struct TokenSource {
    url: Url,
    /// The request's body, which holds the client's secret.
    request: Secret,
    http: reqwest::Client,
    current: Mutex<Option<Token>>,
}

struct Token {
    text: String,
    asked_at: Instant,
    lifetime: Duration,
}

impl TokenSource {
    pub fn new(settings: &Settings, authorities: &[CertificateDer<'_>]) -> anyhow::Result<Option<Self>> {
        let given = (&settings.smtp_oauth_url, &settings.smtp_oauth_client_id, &settings.smtp_oauth_client_secret);
        let (url, id, secret) = match given {
            (None, None, None) => return Ok(None),
            (Some(url), Some(id), Some(secret)) => (url, id, secret),
            _ => bail!("OAuth for mail needs --smtp-oauth-url, --smtp-oauth-client-id and --smtp-oauth-client-secret"),
        };
        ensure!(peer::is_protected(url), "--smtp-oauth-url must be an https:// address");
        let mut request = form_urlencoded::Serializer::new(String::new());
        request.extend_pairs([
            ("grant_type", "client_credentials"),
            ("client_id", id.as_str()),
            ("client_secret", secret.reveal()),
            ("scope", settings.smtp_oauth_scope.as_deref().unwrap_or(MICROSOFT_SCOPE)),
        ]);
        let http = peer::http_client(authorities)?.timeout(TIMEOUT);
        let http = if peer::is_loopback(url) { http.no_proxy() } else { http }.build()?;
        Ok(Some(Self { url: url.clone(), request: request.finish().as_str().into(), http, current: Mutex::default() }))
    }

    pub async fn token(&self) -> anyhow::Result<String> {
        let mut current = self.current.lock().await;
        match &*current {
            Some(token) if token.asked_at.elapsed() + MARGIN < token.lifetime => Ok(token.text.clone()),
            _ => Ok(current.insert(self.fetch().await?).text.clone()),
        }
    }

    /// A token lists the app's permissions, so one that was refused stays useless after an admin has granted them.
    pub async fn forget(&self) {
        *self.current.lock().await = None;
    }

    async fn fetch(&self) -> anyhow::Result<Token> {
        let asked_at = Instant::now();
        let request = self.http.post(self.url.clone()).header(CONTENT_TYPE, "application/x-www-form-urlencoded");
        let mut response = request.body(self.request.reveal().to_owned()).send().await?;
        let body = peer::read_up_to(MAX_ANSWER_BYTES, &mut response).await?;
        let answer: Value = serde_json::from_slice(&body).unwrap_or_default();
        let text = answer["access_token"].as_str().with_context(|| {
            let reason = answer["error_description"].as_str().or(answer["error"].as_str());
            format!("{}: {}", response.status(), reason.unwrap_or("the answer holds no token"))
        })?;
        let lifetime = Duration::from_secs(answer["expires_in"].as_u64().unwrap_or_default());
        Ok(Token { text: text.into(), asked_at, lifetime })
    }
}
