//! Other processes for the app to talk to, such as the OpenID Connect provider in `tests/peers`.

use std::{
    fs,
    io::{BufRead, BufReader, Write},
    net::TcpListener,
    path::Path,
    process::{Child, Command, Stdio},
};

use rcgen::{BasicConstraints, CertificateParams, CertifiedIssuer, DnType, IsCa, KeyPair};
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
    let params = |name: &str| {
        let mut params = CertificateParams::new([name.to_owned()]).unwrap();
        params.distinguished_name.push(DnType::CommonName, name);
        params
    };
    let mut authority = params("authority");
    authority.is_ca = IsCa::Ca(BasicConstraints::Unconstrained);
    let authority = CertifiedIssuer::self_signed(authority, KeyPair::generate().unwrap()).unwrap();
    let key = KeyPair::generate().unwrap();
    let server = params("localhost").signed_by(&key, &authority).unwrap();
    let files = [("authority.pem", authority.pem()), ("server.pem", server.pem()), ("server.key", key.serialize_pem())];
    for (name, pem) in files {
        fs::write(folder.join(name), pem).unwrap();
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
