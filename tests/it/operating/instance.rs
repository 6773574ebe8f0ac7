//! The real binary in a process of its own.

use std::{
    fs,
    io::Write,
    os::unix::process::CommandExt,
    path::Path,
    process::{Child, Command, ExitStatus, Stdio},
};

use reqwest::{Client, RequestBuilder, Response, header, redirect::Policy};
use rustix::process::{Pid, Signal, kill_process, kill_process_group};
use serde_json::Value;
use sqlx::{ConnectOptions, postgres::PgConnectOptions};
use tempfile::NamedTempFile;

use crate::{embedded_postgres::until, support::rentgate};

pub const PASSWORD: &str = "a long made-up password";

/// The binary on the embedded Postgres of this data folder.
pub fn embedded(folder: &Path) -> Command {
    let mut command = rentgate();
    command.env("RENTGATE_DATA_DIR", folder).env("RENTGATE_POSTGRES_DOWNLOAD", "off");
    command
}

pub fn outside(folder: &Path, database: &PgConnectOptions) -> Command {
    let mut command = embedded(folder);
    command.env("DATABASE_URL", database.to_url_lossy().as_str());
    command
}

pub trait Run {
    /// Checks the exit status, and gives all that it printed.
    fn ends_with(&mut self, status: i32) -> String;
}

impl Run for Command {
    #[track_caller]
    fn ends_with(&mut self, status: i32) -> String {
        let output = self.output().unwrap();
        let said = String::from_utf8([output.stdout, output.stderr].concat()).unwrap();
        assert_eq!(output.status.code(), Some(status), "{said}");
        said
    }
}

/// Adds ada@example.com, a lead and an auditor.
pub fn add_ada(mut command: Command) {
    command.args(["user", "add", "ada@example.com", "--name=Ada", "--role=lead,auditor", "--password-stdin"]);
    let mut child = command.stdin(Stdio::piped()).stdout(Stdio::null()).spawn().unwrap();
    writeln!(child.stdin.take().unwrap(), "{PASSWORD}").unwrap();
    assert!(child.wait().unwrap().success());
}

pub struct Instance {
    child: Child,
    output: NamedTempFile,
    pub visitor: Visitor,
}

impl Instance {
    pub async fn start(command: Command) -> Self {
        Self::start_with(command, &[]).await
    }

    /// In a process group of its own, as a shell would start it.
    pub async fn start_with(mut command: Command, flags: &[&str]) -> Self {
        let output = NamedTempFile::new().unwrap();
        let file = || output.as_file().try_clone().unwrap();
        command.args(["serve", "--listen=127.0.0.1:0", "--log-format=json"]).args(flags);
        let child = command.stdout(file()).stderr(file()).process_group(0).spawn().unwrap();
        let mut this = Self { child, output, visitor: Visitor::new(client().build().unwrap(), "") };
        let listening = this.logged("listening").await;
        this.visitor.origin = format!("http://{}", listening["address"].as_str().unwrap());
        this.visitor.get("/healthz").send().await.unwrap();
        this
    }

    pub fn output(&self) -> String {
        fs::read_to_string(&self.output).unwrap()
    }

    /// Waits for the first line of the log that holds these words.
    pub async fn logged(&mut self, words: &str) -> Value {
        let find = |output: String| {
            output.lines().filter(|line| line.contains(words)).find_map(|line| serde_json::from_str(line).ok())
        };
        until(words, async || self.child.try_wait().unwrap().is_some() || find(self.output()).is_some()).await;
        find(self.output()).unwrap_or_else(|| panic!("it ended: {}", self.output()))
    }

    /// A terminal sends it to the whole group.
    pub fn press_ctrl_c(&self) {
        kill_process_group(Pid::from_child(&self.child), Signal::INT).unwrap();
    }

    pub fn signal(&self, signal: Signal) {
        kill_process(Pid::from_child(&self.child), signal).unwrap();
    }

    pub async fn ended(&mut self) -> ExitStatus {
        until("the app ends", async || self.child.try_wait().unwrap().is_some()).await;
        self.child.wait().unwrap()
    }
}

impl Drop for Instance {
    fn drop(&mut self) {
        if let Ok(None) = self.child.try_wait() {
            self.signal(Signal::TERM);
            let _ = self.child.wait();
        }
        // Shown only if the test fails.
        print!("{}", self.output());
    }
}

pub fn client() -> reqwest::ClientBuilder {
    rentgate::tls::install_provider();
    Client::builder().redirect(Policy::none()).no_proxy().tls_certs_only([]).pool_max_idle_per_host(0)
}

#[derive(Clone)]
pub struct Visitor {
    client: Client,
    pub origin: String,
    pub cookie: String,
}

impl Visitor {
    pub fn new(client: Client, origin: &str) -> Self {
        Self { client, origin: origin.into(), cookie: String::new() }
    }

    pub fn get(&self, path: &str) -> RequestBuilder {
        self.client.get(format!("{}{path}", self.origin)).header(header::COOKIE, &self.cookie)
    }

    pub fn post(&self, path: &str) -> RequestBuilder {
        self.client.post(format!("{}{path}", self.origin)).header(header::COOKIE, &self.cookie)
    }

    pub async fn status(&self, path: &str) -> u16 {
        self.get(path).send().await.unwrap().status().as_u16()
    }

    pub async fn text(&self, path: &str) -> String {
        self.get(path).send().await.unwrap().text().await.unwrap()
    }

    /// Gives the whole `Set-Cookie` line.
    pub async fn sign_in_as_ada(&mut self) -> String {
        let form = [("email", "ada@example.com"), ("password", PASSWORD)];
        let response = self.post("/sign-in").form(&form).send().await.unwrap();
        let line = response.headers()[header::SET_COOKIE].to_str().unwrap();
        self.cookie = line.split(';').next().unwrap().into();
        line.into()
    }

    /// 303 acknowledges it.
    pub async fn create(&self, title: &str) -> reqwest::Result<Response> {
        self.post("/evaluations/new").form(&[("about:title", title)]).send().await
    }
}
