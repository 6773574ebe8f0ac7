//! A Postgres as companies run it: behind a pooler, with a private authority, with other defaults.

use std::{
    fs,
    os::unix::{fs::MetadataExt, process::CommandExt},
    process::{Command, Stdio},
};

use futures_util::future::join_all;
use rentgate::{postgres::Scratch, web::Settings};
use sqlx::{AssertSqlSafe, ConnectOptions};
use tempfile::{TempDir, tempdir};
use tokio::net::TcpStream;

use super::{
    faults::start_with_ada,
    instance::{Run, embedded, outside},
};
use crate::{
    embedded_postgres::until,
    notify::peers::{Running, certify_localhost, free_port},
    support::TestApp,
};

/// With its stock settings, but for those given.
struct PgBouncer {
    _process: Running,
    url: String,
    folder: TempDir,
    _database: Scratch,
}

impl PgBouncer {
    async fn start(settings: &str) -> Self {
        let folder = tempdir().unwrap();
        let database = Scratch::create().await.unwrap();
        let options = database.options();
        let (sockets, name) = (options.get_socket().unwrap(), options.get_database().unwrap());
        let port = free_port();
        let configuration = format!(
            "[databases]\nrentgate = host={} dbname={name}\n\
             [pgbouncer]\nlisten_addr = 127.0.0.1\nlisten_port = {port}\nunix_socket_dir =\n\
             auth_type = scram-sha-256\nauth_file = users\n{settings}\n",
            sockets.display()
        );
        fs::write(folder.path().join("pgbouncer.ini"), configuration).unwrap();
        fs::write(folder.path().join("users"), "\"rentgate\" \"made-up\"\n").unwrap();
        certify_localhost(folder.path());
        // It refuses to run as root, and only Postgres's own account can reach the socket.
        let owner = fs::metadata(sockets).unwrap().uid();
        Command::new("chown").args(["-R", &owner.to_string()]).arg(folder.path()).ends_with(0);
        let mut command = Command::new("pgbouncer");
        command.arg("pgbouncer.ini").current_dir(&folder).uid(owner).stderr(Stdio::null());
        let process = Running(command.spawn().expect("pgbouncer must be on the PATH"));
        until("PgBouncer listens", async || TcpStream::connect(("127.0.0.1", port)).await.is_ok()).await;
        let url = format!("postgres://rentgate:made-up@localhost:{port}/rentgate");
        Self { _process: process, url, folder, _database: database }
    }

    fn rentgate(&self, query: &str) -> Command {
        let mut command = embedded(self.folder.path());
        command.env("DATABASE_URL", format!("{}{query}", self.url)).current_dir(&self.folder);
        command
    }
}

#[tokio::test]
#[ignore = "needs PgBouncer"]
async fn everything_works_through_a_stock_pgbouncer() {
    let pooler = PgBouncer::start("").await;
    let app = start_with_ada(|| pooler.rentgate("")).await;

    let saves = join_all((0..10).map(|_| app.visitor.create("Through the pooler"))).await;

    assert!(saves.into_iter().all(|save| save.unwrap().status() == 303));
    pooler.rentgate("").args(["verify", "--database"]).ends_with(0);
    assert!(pooler.rentgate("").args(["backup", "backup"]).ends_with(0).contains("Saved 10 records"));
    let other = PgBouncer::start("").await;
    other.rentgate("").arg("restore").arg(pooler.folder.path().join("backup")).ends_with(0);
}

#[tokio::test]
#[ignore = "needs PgBouncer"]
async fn a_pooler_in_transaction_mode_is_refused_by_name() {
    let pooler = PgBouncer::start("pool_mode = transaction").await;

    let said = pooler.rentgate("").args(["verify", "--database"]).ends_with(2);

    assert!(said.contains("set pool_mode = session"), "{said}");
}

/// As at Amazon RDS, no system knows the authority, and its file holds the certificates of many regions.
#[tokio::test]
#[ignore = "needs PgBouncer"]
async fn a_private_authority_is_asked_for_and_then_trusted() {
    let tls = "client_tls_sslmode = require\nclient_tls_cert_file = server.pem\nclient_tls_key_file = server.key";
    let pooler = PgBouncer::start(tls).await;
    let other_region = tempdir().unwrap();
    certify_localhost(other_region.path());
    let bundle = [&other_region, &pooler.folder].map(|folder| fs::read(folder.path().join("authority.pem")).unwrap());
    fs::write(pooler.folder.path().join("bundle.pem"), bundle.concat()).unwrap();

    for (query, advice) in [
        ("?sslmode=verify-full", "add the parameter sslrootcert=FILE to DATABASE_URL"),
        ("?sslmode=verify-full&sslrootcert=missing.pem", "cannot read certificates from missing.pem"),
    ] {
        let said = pooler.rentgate(query).args(["verify", "--database"]).ends_with(2);
        assert!(said.contains(advice) && !said.contains("made-up"), "{said}");
    }

    let app = start_with_ada(|| pooler.rentgate("?sslmode=verify-full&sslrootcert=bundle.pem")).await;
    assert_eq!(app.visitor.create("Over TLS").await.unwrap().status(), 303);
}

/// The resolver takes `127.1` for loopback, and rentgate for the name of another machine.
#[tokio::test]
#[ignore = "needs PgBouncer"]
async fn another_machine_gets_no_plain_text_unless_the_address_says_so() {
    let mut pooler = PgBouncer::start("").await;
    pooler.url = pooler.url.replace("localhost", "127.1");
    let add = ["user", "add", "ada@example.com", "--name", "Ada", "--role", "lead"];

    let said = pooler.rentgate("").args(add).ends_with(2);

    assert!(said.contains("must show a valid certificate") && said.contains("sslmode=disable"), "{said}");
    pooler.rentgate("?sslmode=disable").args(add).ends_with(0);
}

#[tokio::test]
async fn saves_overlap_whatever_isolation_the_database_defaults_to() {
    for isolation in ["repeatable read", "serializable"] {
        let database = Scratch::create().await.unwrap();
        let options = database.options();
        let name = options.get_database().unwrap();
        let stricter = format!("ALTER DATABASE {name} SET default_transaction_isolation = '{isolation}'");
        sqlx::query(AssertSqlSafe(stricter)).execute(&mut options.connect().await.unwrap()).await.unwrap();
        let app = TestApp::start_on(database, Settings::default()).await;
        let lead = app.person("Rita Mensah", &[rentgate::domain::access::Role::Lead]).await;

        let saves = join_all((0..16).map(|_| lead.post("/evaluations/new", &[("about:title", "At once")]))).await;

        assert!(saves.iter().all(|save| save.status == 200), "{isolation}");
        outside(tempdir().unwrap().path(), &options).args(["verify", "--database"]).ends_with(0);
    }
}
