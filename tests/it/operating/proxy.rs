use std::fs;

use rentgate::postgres::Scratch;
use rustix::process::Signal;
use tempfile::tempdir;
use tokio::net::TcpListener;

use super::instance::{Instance, Visitor, add_ada, client, outside};
use crate::{embedded_postgres::until, notify::peers::certify_localhost};

const BEHIND_A_PROXY: [&str; 3] =
    ["--public-url=https://rentgate.example.com", "--trusted-proxies=127.0.0.1", "--log=requests"];

#[tokio::test]
async fn behind_a_proxy_guesses_are_counted_against_the_forwarded_address() {
    let (folder, database) = (tempdir().unwrap(), Scratch::create().await.unwrap());
    let app = Instance::start_with(outside(folder.path(), &database.options()), &BEHIND_A_PROXY).await;
    let guess = async |from: &str| {
        let request = app.visitor.post("/sign-in").header("x-forwarded-for", from);
        request.form(&[("email", "ada@example.com"), ("password", "wrong")]).send().await.unwrap().status()
    };

    for made_up in 0..10 {
        assert_ne!(guess(&format!("203.0.113.{made_up}, 198.51.100.1")).await, 429);
    }

    assert_eq!(guess("198.51.100.1").await, 429);
    assert_ne!(guess("198.51.100.2").await, 429);
    assert!(app.output().contains("https://rentgate.example.com/link/"));
}

#[tokio::test]
#[ignore = "needs nginx"]
async fn the_nginx_example_fronts_two_instances_over_tls() {
    let (folder, database) = (tempdir().unwrap(), Scratch::create().await.unwrap());
    let command = || outside(folder.path(), &database.options());
    add_ada(command());
    let mut first = Instance::start_with(command(), &BEHIND_A_PROXY).await;
    let mut second = Instance::start_with(command(), &BEHIND_A_PROXY).await;

    let here = folder.path().to_str().unwrap();
    certify_localhost(folder.path());
    let address = TcpListener::bind("127.0.0.1:0").await.unwrap().local_addr().unwrap();
    let servers = [&first, &second].map(|app| app.visitor.origin.replace("http://", "server ") + ";").concat();
    let example = include_str!("../../../deploy/nginx.conf")
        .replace("server 127.0.0.1:8080;", &servers)
        .replace("listen 443", &format!("listen {address}"))
        .replace("/etc/ssl/rentgate/fullchain.pem", &format!("{here}/server.pem"))
        .replace("/etc/ssl/rentgate/privkey.pem", &format!("{here}/server.key"))
        .replace("/var/log/nginx", here);
    let temp =
        ["client_body", "proxy", "fastcgi", "uwsgi", "scgi"].map(|kind| format!("{kind}_temp_path temp;")).concat();
    let whole = format!("daemon off; master_process off; pid nginx.pid; events {{}} http {{ {temp}\n{example} }}");
    fs::write(folder.path().join("nginx.conf"), whole).unwrap();
    let mut nginx = tokio::process::Command::new("nginx");
    let _nginx = nginx.args(["-p", here, "-e", "error.log", "-c", "nginx.conf"]).kill_on_drop(true).spawn().unwrap();
    let browser = client().tls_danger_accept_invalid_certs(true).build().unwrap();
    let mut ada = Visitor::new(browser, &format!("https://{address}"));
    until("nginx answers", async || ada.get("/readyz").send().await.is_ok()).await;

    assert!(ada.sign_in_as_ada().await.contains("Secure"));
    let save = ada.post("/evaluations/new").header("origin", "https://rentgate.example.com");
    assert_eq!(save.form(&[("about:title", "Through the proxy")]).send().await.unwrap().status(), 303);
    first.signal(Signal::KILL);
    first.ended().await;

    let list = ada.get("/evaluations").header("x-forwarded-for", "198.51.100.1").send().await.unwrap();
    let id = list.headers()["x-request-id"].to_str().unwrap().to_owned();
    assert!(list.headers().contains_key("strict-transport-security"));
    assert!(list.text().await.unwrap().contains("Through the proxy"));
    assert_eq!(second.logged(&id).await["span"]["client"], "127.0.0.1");
    let access_log = || fs::read_to_string(folder.path().join("rentgate.log")).unwrap();
    until("nginx logs the same id", async || access_log().contains(&id)).await;

    second.signal(Signal::KILL);
    second.ended().await;
    for path in ["/link/hunter2", "/calendar/hunter2.ics", "/ask/hunter2", "/request/hunter2", "/?any=hunter2"] {
        let request = ada.get(path).header("referer", "https://rentgate.example.com/ask/hunter2");
        assert_eq!(request.send().await.unwrap().status(), 502);
    }
    until("nginx logs the outage", async || access_log().matches(" GET 502 ").count() == 5).await;
    assert!(access_log().contains("upstream_status=502"));
    for log in ["rentgate.log", "rentgate-error.log", "error.log"] {
        assert!(!fs::read_to_string(folder.path().join(log)).unwrap().contains("hunter2"), "{log}");
    }
}
