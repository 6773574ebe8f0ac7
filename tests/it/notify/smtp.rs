//! A small SMTP server, with a certificate from an authority made for each test.
//!
//! It wants the user "app" with the password "p#ss word". Recipients named "unknown" are refused for good, and those
//! named "greylisted" are put off once.

use std::{
    collections::{BTreeMap, HashSet},
    io::{self, BufRead, BufReader, Read, Write},
    net::{TcpListener, TcpStream},
    path::PathBuf,
    sync::{
        Arc, Mutex,
        atomic::{AtomicBool, Ordering},
    },
    thread::{self, JoinHandle},
};

use base64::{Engine, prelude::BASE64_STANDARD};
use rentgate::{notify, web::Settings};
use rustls::{
    ServerConfig, ServerConnection, StreamOwned,
    pki_types::{CertificateDer, PrivateKeyDer, pem::PemObject},
};
use tempfile::TempDir;

use super::peers::{certify_localhost, free_port};
use crate::support::TestApp;

#[derive(Debug)]
pub struct Mail {
    pub to: String,
    pub accepted: bool,
    pub encrypted: bool,
    /// Decoded, by their names in lower case.
    pub headers: BTreeMap<String, String>,
    pub text: String,
    pub html: String,
}

impl Mail {
    /// `rita: Approved: RG-1 Support model`.
    pub fn headline(&self) -> String {
        format!("{}: {}", self.to.trim_end_matches("@example.com"), self.headers["subject"])
    }

    pub fn link(&self) -> &str {
        self.text.lines().find(|line| line.starts_with("http")).unwrap()
    }
}

pub struct MailServer {
    mailroom: Arc<Mailroom>,
    listening: Option<JoinHandle<()>>,
    port: u16,
    folder: TempDir,
}

/// What the connections share.
struct Mailroom {
    mode: &'static str,
    tls: Arc<ServerConfig>,
    is_open: AtomicBool,
    mails: Mutex<Vec<Mail>>,
    known_recipients: Mutex<HashSet<String>>,
}

impl MailServer {
    /// `mode` is `starttls`, `tls`, `plain` or `microsoft`. The last refuses passwords as Microsoft 365 does, and takes
    /// the OAuth token "granted".
    #[allow(deprecated, reason = "ring is the one provider that is compiled in")]
    pub fn start(mode: &'static str) -> Self {
        let folder = TempDir::new().unwrap();
        certify_localhost(folder.path());
        let certificate = CertificateDer::from_pem_file(folder.path().join("server.pem")).unwrap();
        let key = PrivateKeyDer::from_pem_file(folder.path().join("server.key")).unwrap();
        let tls = ServerConfig::builder_with_provider(rustls::crypto::ring::default_provider().into());
        let tls = tls.with_safe_default_protocol_versions().unwrap().with_no_client_auth();
        let mailroom = Mailroom {
            mode,
            tls: tls.with_single_cert(vec![certificate], key).unwrap().into(),
            is_open: AtomicBool::new(false),
            mails: Mutex::default(),
            known_recipients: Mutex::default(),
        };
        let mut this = Self { mailroom: mailroom.into(), listening: None, port: 0, folder };
        this.resume();
        this
    }

    pub fn stop(&mut self) {
        let Some(listening) = self.listening.take() else { return };
        self.mailroom.is_open.store(false, Ordering::SeqCst);
        // Wakes the thread, which then closes the port.
        let _ = TcpStream::connect(("127.0.0.1", self.port));
        listening.join().unwrap();
    }

    pub fn resume(&mut self) {
        let listener = TcpListener::bind(("127.0.0.1", self.port)).unwrap();
        self.port = listener.local_addr().unwrap().port();
        let mailroom = self.mailroom.clone();
        mailroom.is_open.store(true, Ordering::SeqCst);
        self.listening = Some(thread::spawn(move || {
            for socket in listener.incoming().flatten().take_while(|_| mailroom.is_open.load(Ordering::SeqCst)) {
                let mailroom = mailroom.clone();
                thread::spawn(move || Session::serve(&mailroom, &socket));
            }
        }));
    }

    pub fn url(&self) -> String {
        format!("{}://app@localhost:{}", if self.mailroom.mode == "tls" { "smtps" } else { "smtp" }, self.port)
    }

    pub fn authority(&self) -> PathBuf {
        self.folder.path().join("authority.pem")
    }

    pub fn settings(&self) -> Settings {
        let notify = notify::Settings {
            smtp_url: Some(self.url().as_str().into()),
            smtp_password: Some("p#ss word".into()),
            mail_from: Some("rentgate <rentgate@example.com>".into()),
            extra_ca: Some(self.authority()),
            ..Default::default()
        };
        Settings { notify, ..Settings::default() }
    }

    /// What has come since the last look.
    pub fn take(&mut self) -> Vec<Mail> {
        std::mem::take(&mut self.mailroom.mails.lock().unwrap())
    }

    pub async fn headlines(&mut self, app: &TestApp) -> Vec<String> {
        app.catch_up().await;
        let mut headlines: Vec<_> = self.take().iter().map(Mail::headline).collect();
        headlines.sort();
        headlines
    }

    pub async fn only_mail(&mut self, app: &TestApp) -> Mail {
        app.catch_up().await;
        let [mail] = self.take().try_into().expect("exactly one mail");
        mail
    }
}

impl Drop for MailServer {
    fn drop(&mut self) {
        self.stop();
    }
}

pub async fn app_with_mail() -> (TestApp, MailServer) {
    let server = MailServer::start("starttls");
    (TestApp::start_with(server.settings()).await, server)
}

/// With a mail server at which nobody listens, so that all mail waits.
pub fn unreachable_mail() -> Settings {
    let mut settings = Settings::default();
    settings.notify.smtp_url = Some(format!("smtp://127.0.0.1:{}", free_port()).as_str().into());
    settings.notify.mail_from = Some("rentgate@example.com".into());
    settings
}

trait Stream: Read + Write {}
impl<T: Read + Write> Stream for T {}

struct Session<'a> {
    mailroom: &'a Mailroom,
    socket: &'a TcpStream,
    stream: BufReader<Box<dyn Stream + 'a>>,
    is_encrypted: bool,
    is_signed_in: bool,
    from: String,
    to: String,
}

impl<'a> Session<'a> {
    fn serve(mailroom: &'a Mailroom, socket: &'a TcpStream) -> io::Result<()> {
        socket.set_nodelay(true)?;
        let stream = BufReader::new(Box::new(socket) as Box<dyn Stream>);
        let (from, to) = Default::default();
        let mut session = Self { mailroom, socket, stream, is_encrypted: false, is_signed_in: false, from, to };
        if mailroom.mode == "tls" {
            session.encrypt();
        }
        session.say("220 localhost ESMTP")?;
        loop {
            let line = session.hear()?;
            session.answer(&line)?;
        }
    }

    fn answer(&mut self, line: &str) -> io::Result<()> {
        let words: Vec<_> = line.split(' ').collect();
        let address = || line.split(['<', '>']).nth(1).unwrap_or_default().to_owned();
        let wants_starttls = matches!(self.mailroom.mode, "starttls" | "microsoft") && !self.is_encrypted;
        let is_microsoft = self.mailroom.mode == "microsoft";
        let answer = match words[..] {
            ["EHLO", ..] if wants_starttls => "250-localhost\r\n250 STARTTLS",
            ["EHLO", ..] if is_microsoft => "250-localhost\r\n250 AUTH LOGIN XOAUTH2",
            ["EHLO", ..] => "250-localhost\r\n250 AUTH PLAIN",
            ["STARTTLS"] if wants_starttls => {
                self.say("220 Go ahead")?;
                self.encrypt();
                return Ok(());
            }
            ["QUIT"] => "221 Bye",
            _ if wants_starttls => "530 5.7.0 Must issue a STARTTLS command first",
            ["AUTH", "XOAUTH2", given] if is_microsoft => {
                self.sign_in(given, "user=app\x01auth=Bearer granted\x01\x01")
            }
            ["AUTH", ..] if is_microsoft => "550 5.7.30 Basic authentication is not supported for Client Submission.",
            ["AUTH", "PLAIN", given] => self.sign_in(given, "\0app\0p#ss word"),
            _ if self.is_encrypted && !self.is_signed_in => "530 5.7.0 Authentication required",
            ["MAIL", ..] => {
                self.from = address();
                "250 OK"
            }
            ["RCPT", ..] if address().starts_with("unknown@") => "550 5.1.1 No such user",
            ["RCPT", ..] => {
                assert_eq!(std::mem::replace(&mut self.to, address()), "", "each mail has one recipient");
                "250 OK"
            }
            ["DATA"] => self.receive()?,
            ["NOOP"] => "250 OK",
            _ => "502 5.5.1 Not implemented",
        };
        self.say(answer)
    }

    fn encrypt(&mut self) {
        let tls = ServerConnection::new(self.mailroom.tls.clone()).unwrap();
        self.stream = BufReader::new(Box::new(StreamOwned::new(tls, self.socket)));
        self.is_encrypted = true;
    }

    fn sign_in(&mut self, given: &str, expected: &str) -> &'static str {
        self.is_signed_in = given == BASE64_STANDARD.encode(expected);
        match self.mailroom.mode {
            _ if self.is_signed_in => "235 2.7.0 Authentication successful",
            "microsoft" => "535 5.7.3 Not authenticated",
            _ => "535 5.7.8 Authentication credentials invalid",
        }
    }

    fn receive(&mut self) -> io::Result<&'static str> {
        self.say("354 End with a dot")?;
        let mut content = String::new();
        loop {
            match self.hear()?.as_str() {
                "." => break,
                line => content.extend([line.strip_prefix('.').unwrap_or(line), "\r\n"]),
            }
        }
        let to = std::mem::take(&mut self.to);
        if self.mailroom.mode == "microsoft" && self.from != "rentgate@example.com" {
            return Ok("554 5.2.252 SendAsDenied; app not allowed to send as this address");
        }
        let is_first = self.mailroom.known_recipients.lock().unwrap().insert(to.clone());
        let accepted = !(is_first && to.starts_with("greylisted@"));
        let parsed = mailparse::parse_mail(content.as_bytes()).unwrap();
        let [text, html] = [0, 1].map(|part| parsed.subparts[part].get_body().unwrap().replace("\r\n", "\n"));
        let headers = parsed.headers.iter().map(|it| (it.get_key().to_lowercase(), it.get_value())).collect();
        let mail = Mail { to, accepted, encrypted: self.is_encrypted, headers, text, html };
        self.mailroom.mails.lock().unwrap().push(mail);
        Ok(if accepted { "250 Queued" } else { "451 4.7.1 Try again later" })
    }

    fn say(&mut self, line: &str) -> io::Result<()> {
        let stream = self.stream.get_mut();
        stream.write_all(format!("{line}\r\n").as_bytes())?;
        stream.flush()
    }

    fn hear(&mut self) -> io::Result<String> {
        let line = self.stream.by_ref().lines().next();
        line.unwrap_or(Err(io::ErrorKind::UnexpectedEof.into()))
    }
}
