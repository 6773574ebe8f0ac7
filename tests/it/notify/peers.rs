//! Other processes for the app to talk to, such as the OpenID Connect provider in `tests/peers`.

use std::{
    io::{BufRead, BufReader, Write},
    net::TcpListener,
    path::Path,
    process::{Child, Command, Stdio},
};

use serde_json::Value;

const SCRIPTS: &str = concat!(env!("CARGO_MANIFEST_DIR"), "/tests/peers");

/// A process that ends with the test.
pub struct Running(pub Child);

impl Drop for Running {
    fn drop(&mut self) {
        let _ = self.0.kill();
        let _ = self.0.wait();
    }
}

pub fn free_port() -> u16 {
    TcpListener::bind("127.0.0.1:0").unwrap().local_addr().unwrap().port()
}

/// Writes `authority.pem`, and `server.pem` and `server.key` for the name localhost.
pub fn certify_localhost(folder: &Path) {
    for certificate in [
        "-subj /CN=authority -keyout authority.key -out authority.pem",
        "-subj /CN=localhost -keyout server.key -out server.pem -CA authority.pem -CAkey authority.key \
             -addext subjectAltName=DNS:localhost -addext basicConstraints=CA:FALSE",
    ] {
        let arguments = format!("req -x509 -nodes -days 2 -newkey ec -pkeyopt ec_paramgen_curve:P-256 {certificate}");
        let made = Command::new("openssl").args(arguments.split(' ')).current_dir(folder).output().unwrap();
        assert!(made.status.success(), "{}", String::from_utf8_lossy(&made.stderr));
    }
}

/// A script that says its port first, and then answers in JSON lines.
pub struct Script {
    process: Running,
    pub port: u16,
}

impl Script {
    pub fn node(name: &str) -> Self {
        let mut node = Command::new("node");
        node.arg(Path::new(SCRIPTS).join(name)).stderr(Stdio::null());
        let process = node.stdin(Stdio::piped()).stdout(Stdio::piped()).spawn();
        let mut this = Self { process: Running(process.unwrap()), port: 0 };
        this.port = this.read()["port"].as_u64().unwrap() as u16;
        this
    }

    pub fn order(&mut self, order: Value) {
        writeln!(self.process.0.stdin.as_mut().unwrap(), "{order}").unwrap();
        self.read();
    }

    fn read(&mut self) -> Value {
        let mut line = String::new();
        BufReader::new(self.process.0.stdout.as_mut().unwrap()).read_line(&mut line).unwrap();
        serde_json::from_str(&line).expect("the peer did not start: are its packages installed?")
    }
}
