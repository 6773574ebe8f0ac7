use std::process::Stdio;

use rentgate::postgres::Scratch;
use rustix::process::Signal;
use sqlx::ConnectOptions;
use tempfile::tempdir;
use tokio::{
    io::{AsyncBufReadExt, AsyncReadExt, AsyncWriteExt, BufReader},
    net::{TcpListener, TcpStream},
};

use super::instance::{Instance, Run, add_ada, embedded, outside};
use crate::{
    embedded_postgres::{postmaster, until},
    support::TestApp,
};

#[tokio::test]
async fn ctrl_c_lets_a_save_finish_and_then_stops_postgres() {
    let folder = tempdir().unwrap();
    let mut app = Instance::start(embedded(folder.path())).await;
    add_ada(embedded(folder.path()));
    app.visitor.sign_in_as_ada().await;
    let mut saving = BufReader::new(TcpStream::connect(&app.visitor.origin["http://".len()..]).await.unwrap());
    let head = format!(
        "POST /evaluations/new HTTP/1.1\r\nHost: localhost\r\nCookie: {}\r\nExpect: 100-continue\r\n\
         Content-Type: application/x-www-form-urlencoded\r\nContent-Length: 21\r\n\r\n",
        app.visitor.cookie
    );
    saving.write_all(head.as_bytes()).await.unwrap();
    let mut answer = String::new();
    saving.read_line(&mut answer).await.unwrap();

    app.press_ctrl_c();
    app.logged("stopping").await;
    saving.write_all(b"about:title=Last+word").await.unwrap();

    saving.read_to_string(&mut answer).await.unwrap();
    assert!(answer.contains("303 See Other"), "{answer}");
    assert!(app.ended().await.success());
    assert_eq!(postmaster(folder.path()), None);

    let mut again = Instance::start(embedded(folder.path())).await;
    again.visitor.cookie = app.visitor.cookie.clone();
    assert!(again.visitor.text("/evaluations").await.contains("Last word"));
}

#[tokio::test]
async fn the_postgres_of_a_killed_app_is_adopted_and_later_stopped() {
    let folder = tempdir().unwrap();
    let mut killed = Instance::start(embedded(folder.path())).await;
    let orphan = postmaster(folder.path());
    killed.signal(Signal::KILL);
    killed.ended().await;

    let mut app = Instance::start(embedded(folder.path())).await;
    assert_eq!(postmaster(folder.path()), orphan);

    app.signal(Signal::TERM);
    assert!(app.ended().await.success());
    assert_eq!(postmaster(folder.path()), None);
}

#[tokio::test]
async fn the_database_of_a_killed_demo_is_cleared_by_the_next() {
    let temp = tempdir().unwrap();
    let home = temp.path().join(format!("rentgate-scratch-{}", rustix::process::geteuid().as_raw()));
    let databases = || std::fs::read_dir(home.join("postgres/base")).unwrap().count();
    let start = async || {
        let mut command = tokio::process::Command::from(embedded(temp.path()));
        command.args(["demo", "--listen=127.0.0.1:0"]).env("TMPDIR", temp.path());
        command.stdout(Stdio::null()).kill_on_drop(true).spawn().unwrap()
    };
    let mut killed = start().await;
    until("its database", async || postmaster(&home).is_some() && databases() > 3).await;
    let claim = std::fs::read_dir(home.join("claims")).unwrap().next().unwrap().unwrap().path();
    killed.kill().await.unwrap();

    let mut next = start().await;

    until("the old one is dropped", async || !claim.exists()).await;
    assert!(databases() <= 4);
    next.kill().await.unwrap();
    rustix::process::kill_process(postmaster(&home).unwrap(), Signal::INT).unwrap();
    until("Postgres stops", async || postmaster(&home).is_none()).await;
}

#[tokio::test]
async fn instances_may_start_at_the_same_moment_on_a_new_database() {
    let (folder, other, database) = (tempdir().unwrap(), tempdir().unwrap(), Scratch::create().await.unwrap());
    let (shared, own) = (|| outside(folder.path(), &database.options()), || embedded(other.path()));

    let (mut first, mut second, third, fourth) = tokio::join!(
        Instance::start(shared()),
        Instance::start(shared()),
        Instance::start(own()),
        Instance::start(own())
    );

    for instance in [&first, &second, &third, &fourth] {
        assert_eq!(instance.visitor.status("/readyz").await, 200);
        let link = instance.output().split_once("/link/").unwrap().1.lines().next().unwrap().to_owned();
        assert_eq!(instance.visitor.status(&format!("/link/{link}")).await, 200, "each set-up link works");
    }
    add_ada(shared());
    first.visitor.sign_in_as_ada().await;
    second.visitor.cookie = first.visitor.cookie.clone();
    first.visitor.create("Written here, read there").await.unwrap();
    assert!(second.visitor.text("/evaluations").await.contains("Written here, read there"));
}

#[tokio::test]
async fn an_older_binary_refuses_a_newer_schema_and_one_that_is_running_says_so() {
    let app = TestApp::start().await;
    let upgrade = "INSERT INTO _sqlx_migrations VALUES (9999, 'from the future', now(), true, '', 0)";
    sqlx::query(upgrade).execute(&mut app.database.options().connect().await.unwrap()).await.unwrap();

    let said = app.command().arg("--listen=127.0.0.1:0").ends_with(2);

    assert!(said.starts_with("rentgate: a newer rentgate has upgraded this database"), "{said}");
    let ready = app.stranger().request(reqwest::Method::GET, "/readyz").send().await.unwrap();
    assert_eq!(ready.text().await.unwrap(), "not ready: a newer rentgate has upgraded the database\n");
}

#[tokio::test]
async fn a_lost_signing_key_is_replaced_and_the_log_says_so() {
    let (folder, database) = (tempdir().unwrap(), Scratch::create().await.unwrap());
    let command = || outside(folder.path(), &database.options());
    let mut first = super::faults::start_with_ada(command).await;
    let lost = first.logged("made a new signing key").await["public_key"].clone();
    assert_eq!(first.visitor.status("/audit/checkpoint").await, 200);
    assert!(!Instance::start(command()).await.output().contains(" key"));

    std::fs::remove_file(folder.path().join("signing.key")).unwrap();

    let warning = Instance::start(command()).await.logged("signed with another key").await;
    assert!(warning["earlier_key"] == lost && warning["public_key"] != lost, "{warning}");
}

#[tokio::test]
async fn a_port_in_use_gets_one_sentence_before_anything_is_created() {
    let (folder, taken) = (tempdir().unwrap(), TcpListener::bind("127.0.0.1:0").await.unwrap());
    let address = taken.local_addr().unwrap();

    let said = embedded(folder.path()).arg(format!("--listen={address}")).ends_with(2);

    let sentence = format!("cannot listen on {address} (it is already in use): choose another address with --listen");
    assert_eq!(said, format!("rentgate: {sentence}\n"));
    assert_eq!(folder.path().read_dir().unwrap().count(), 0);
}

#[tokio::test]
async fn a_database_that_will_not_do_gets_one_sentence_without_its_password() {
    let (folder, database) = (tempdir().unwrap(), Scratch::create().await.unwrap());
    let nobody = format!("postgres://ada:hunter2@localhost/db?host={}", folder.path().display());
    let missing = database.options().password("hunter2").database("missing").to_url_lossy();

    for (url, cause) in [
        (nobody.as_str(), "cannot reach the database at "),
        (missing.as_str(), "refused us: database \"missing\" does not exist"),
        ("postgres://ada:hunter2/x@localhost/db", "write / as %2F"),
        ("mysql://ada:hunter2@localhost/db", "is not of the form"),
    ] {
        let said = embedded(folder.path()).env("DATABASE_URL", url).arg("--listen=127.0.0.1:0").ends_with(2);

        assert!(said.contains(cause) && said.lines().count() == 1 && !said.contains("hunter2"), "{said}");
    }
    assert!(!embedded(folder.path()).env("DATABASE_URL", nobody).arg("--help").ends_with(0).contains("hunter2"));
}

#[test]
fn settings_are_checked_at_start() {
    let folder = tempdir().unwrap();
    for (name, value, advice) in [
        ("RENTGATE_PUBLIC_URL", "https://example.com/rentgate", "give just https://example.com"),
        ("RENTGATE_PUBLIC_URL", "example.com", "such as https://"),
        ("RENTGATE_TRUSTED_PROXIES", "127.0.0.1,nginx", "a network such as"),
        ("RENTGATE_LISTEN", "8080", "an address and a port"),
    ] {
        let said = embedded(folder.path()).env(name, value).ends_with(2);

        assert!(said.contains(advice), "{said}");
    }
}

#[test]
fn the_docs_list_every_setting() {
    let help = crate::support::rentgate().args(["serve", "--help"]).ends_with(0);
    let docs = include_str!("../../../docs/settings.md");

    let words = help.split(|c: char| !c.is_ascii_uppercase() && c != '_');
    let missing: Vec<_> =
        words.filter(|word| word.starts_with("RENTGATE_") && !docs.contains(&format!("`{word}`"))).collect();

    assert_eq!(missing, [""; 0]);
}
