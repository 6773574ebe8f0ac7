//! Handing a mail to the mail server.

use std::time::Duration;

use anyhow::{Context, ensure};
use base64::{Engine, engine::general_purpose::STANDARD};
use lettre::{
    Message,
    address::Envelope,
    message::{
        Mailbox, MultiPart,
        header::{HeaderName, HeaderValue},
    },
    transport::smtp::{
        self,
        authentication::{Credentials, Mechanism},
        client::{AsyncSmtpConnection, Certificate, TlsParameters},
        extension::ClientId,
    },
};
use rustls::pki_types::CertificateDer;
use time::OffsetDateTime;
use tokio::time::timeout;
use url::Host;
use uuid::Uuid;

use super::{
    Email,
    oauth::TokenSource,
    server::{Security, Server, SignIn},
};
use crate::{
    domain::text::one_line,
    notify::{
        Settings,
        retry::{Failure, FailureKind},
    },
    peer::root_cause,
};

/// For the whole conversation.
const TIMEOUT: Duration = Duration::from_secs(120);
const QUIT_TIMEOUT: Duration = Duration::from_secs(5);

/// Microsoft 365's answer to a password.
const NO_PASSWORDS: &str = "5.7.30";
/// Enhanced status codes that call a mail hopeless when only the sender's set-up or quota is at fault. Microsoft 365:
/// no passwords, not signed in, may not send as this address (two codes), no connector. Gmail: the day's quota.
const SENDER_AT_FAULT: [&str; 6] = [NO_PASSWORDS, "5.7.57", "5.7.60", "5.2.252", "5.7.64", "5.4.5"];

pub struct Mailer {
    server: Server,
    /// None only where encryption is switched off.
    tls: Option<TlsParameters>,
    from: Mailbox,
}

impl Mailer {
    pub fn new(settings: &Settings, authorities: &[CertificateDer<'_>]) -> anyhow::Result<Option<Self>> {
        let password = settings.smtp_password.as_ref().map(|password| password.reveal());
        let tokens = TokenSource::new(settings, authorities)?;
        let Some(url) = &settings.smtp_url else {
            ensure!(
                settings.mail_from.is_none() && password.is_none() && tokens.is_none(),
                "mail also needs --smtp-url"
            );
            return Ok(None);
        };
        let server = Server::read(url.reveal(), password, tokens).context("--smtp-url cannot be used")?;
        let from = settings.mail_from.as_deref().context("mail also needs --mail-from, the address to send from")?;
        let from: Mailbox = from.parse().ok().with_context(|| {
            format!("--mail-from {from:?} is not an address. Write it as in \"rentgate <rentgate@example.com>\"")
        })?;
        let tls = (server.security != Security::None).then(|| tls(&server.host, authorities)).transpose();
        Ok(Some(Self { tls: tls.context("cannot set up TLS for the mail server")?, server, from }))
    }

    /// The settings in a sentence, without the password.
    pub fn describe(&self) -> String {
        let Server { host, port, security, sign_in } = &self.server;
        let security = match security {
            Security::Implicit => "over TLS",
            Security::StartTls => "with STARTTLS",
            Security::None => "without encryption",
        };
        let oauth = if matches!(sign_in, SignIn::OAuth { .. }) { ", signed in by OAuth" } else { "" };
        format!("Mail is sent from {} through {host}, port {port}, {security}{oauth}.", self.from.email)
    }

    /// `id` and `written` are those of the queued mail, so a repeat is the same message to the reader's mailbox.
    pub async fn send(&self, id: Uuid, written: OffsetDateTime, to: &str, email: &Email) -> Result<String, Failure> {
        let message = self.compose(id, written, to, email).map_err(|error| {
            FailureKind::Rejected.with_message(format!("Mail cannot be written to this address: {error}"))
        })?;
        let conversation = async {
            let mut connection = self.connect().await.map_err(|error| server_failure(&error))?;
            self.sign_in(&mut connection).await?;
            let reply = connection.send(message.envelope(), &message.formatted()).await;
            Ok::<_, Failure>((connection, reply.map_err(|error| mail_failure(&error))?))
        };
        let too_slow = |_| FailureKind::DOWN.with_message("The mail server did not finish within two minutes");
        let (mut connection, reply) = timeout(TIMEOUT, conversation).await.map_err(too_slow)??;
        // The mail is accepted, however the goodbye goes.
        let _ = timeout(QUIT_TIMEOUT, connection.abort()).await;
        Ok(format!("{} {}", reply.code(), reply.first_line().unwrap_or_default()))
    }

    async fn connect(&self) -> Result<AsyncSmtpConnection, smtp::Error> {
        let address = (self.server.host.as_str(), self.server.port);
        let hello = ClientId::Domain(ascii_domain(&self.from));
        let (at_once, after_hello) = match self.server.security {
            Security::Implicit => (self.tls.clone(), None),
            Security::StartTls | Security::None => (None, self.tls.clone()),
        };
        let mut connection =
            AsyncSmtpConnection::connect_tokio1(address, Some(TIMEOUT / 2), &hello, at_once, None).await?;
        if let Some(tls) = after_hello {
            connection.starttls(tls, &hello).await?;
        }
        Ok(connection)
    }

    async fn sign_in(&self, connection: &mut AsyncSmtpConnection) -> Result<(), Failure> {
        let answer = match &self.server.sign_in {
            SignIn::None => return Ok(()),
            SignIn::Password(credentials) => connection.auth(&[Mechanism::Plain, Mechanism::Login], credentials).await,
            SignIn::OAuth { user, tokens } => {
                let token = tokens.token().await.map_err(|error| {
                    FailureKind::DOWN
                        .with_message(format!("Could not get a token for the mail server: {}", error.root_cause()))
                })?;
                let answer = connection.auth(&[Mechanism::Xoauth2], &Credentials::new(user.clone(), token)).await;
                if answer.is_err() {
                    tokens.forget().await;
                }
                answer
            }
        };
        answer.map(drop).map_err(|error| server_failure(&error))
    }

    fn compose(&self, id: Uuid, written: OffsetDateTime, to: &str, email: &Email) -> anyhow::Result<Message> {
        let header = |name, value: &str| HeaderValue::new(HeaderName::new_from_ascii_str(name), value.into());
        let to = Mailbox::new(None, to.parse()?);
        let message = Message::builder()
            .envelope(Envelope::new(Some(self.from.email.clone()), vec![to.email.clone()])?)
            .from(self.from.clone())
            .to(to)
            .date(written.into())
            .message_id(Some(format!("<{id}@{}>", ascii_domain(&self.from))))
            .raw_header(subject(one_line(&email.subject, 200)))
            // These keep out-of-office replies away: RFC 3834's way, and Exchange's.
            .raw_header(header("Auto-Submitted", "auto-generated"))
            .raw_header(header("X-Auto-Response-Suppress", "All"));
        Ok(message.multipart(MultiPart::alternative_plain_html(email.text()?, email.html()?))?)
    }
}

/// lettre leaves ASCII as it is, so a title that looks like an encoded word (RFC 2047) would be decoded by the reader.
fn subject(text: String) -> HeaderValue {
    /// Each is at most four bytes, which keeps a line within the 76 characters that the RFC allows.
    const CHARS_IN_A_WORD: usize = 9;
    let name = HeaderName::new_from_ascii_str("Subject");
    if !text.contains("=?") {
        return HeaderValue::new(name, text);
    }
    let chars: Vec<char> = text.chars().collect();
    let word = |chars: &[char]| format!("=?utf-8?b?{}?=", STANDARD.encode(String::from_iter(chars)));
    let words: Vec<_> = chars.chunks(CHARS_IN_A_WORD).map(word).collect();
    HeaderValue::dangerous_new_pre_encoded(name, text, words.join("\r\n "))
}

fn ascii_domain(mailbox: &Mailbox) -> String {
    let domain = mailbox.email.domain();
    Host::parse(domain).map_or_else(|_| domain.into(), |host| host.to_string())
}

fn tls(host: &str, authorities: &[CertificateDer<'_>]) -> Result<TlsParameters, smtp::Error> {
    let mut parameters = TlsParameters::builder(host.into());
    for authority in authorities {
        parameters = parameters.add_root_certificate(Certificate::from_der(authority.to_vec())?);
    }
    parameters.build()
}

/// Until the server has seen the mail, no refusal can be about the mail, whatever its code.
fn server_failure(error: &smtp::Error) -> Failure {
    FailureKind::DOWN.with_message(explain(error))
}

fn mail_failure(error: &smtp::Error) -> Failure {
    let kind = match error.status().map(u16::from) {
        // The server is gone or closing, or wants another sign-in (RFC 4954).
        None | Some(421 | 432 | 454 | 530 | 534 | 535 | 538) => FailureKind::DOWN,
        Some(_) if SENDER_AT_FAULT.iter().any(|code| has_enhanced_code(error, code)) => FailureKind::DOWN,
        Some(500..) => FailureKind::Rejected,
        Some(_) => FailureKind::Deferred,
    };
    kind.with_message(explain(error))
}

fn has_enhanced_code(error: &smtp::Error, code: &str) -> bool {
    root_cause(error).split_whitespace().next() == Some(code)
}

fn explain(error: &smtp::Error) -> String {
    let cause = root_cause(error);
    match error.status() {
        None => format!("Could not talk to the mail server: {cause}"),
        Some(code) if has_enhanced_code(error, NO_PASSWORDS) => format!(
            "The mail server takes no passwords: set up OAuth with RENTGATE_SMTP_OAUTH_URL. It answered {code} {cause}"
        ),
        Some(code) => format!("The mail server answered {code} {cause}"),
    }
}
