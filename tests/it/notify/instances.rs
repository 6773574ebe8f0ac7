//! Several instances on one database say everything once.

use std::{
    collections::BTreeSet,
    fs,
    process::{Command, Stdio},
};

use rentgate::{domain::record::Number, web::Settings};
use reqwest::Method;
use tempfile::TempDir;
use time::{Duration, OffsetDateTime, macros::date};

use super::{
    peers::{Running, free_port},
    receiver::{Receiver, allowing_loopback},
    smtp::{Mail, MailServer},
};
use crate::support::{TestApp, eventually, inference};

const RECORDS: i64 = 20;

fn assert_each_was_reminded_once(receiver: &Receiver) {
    let mut numbers: Vec<Number> =
        receiver.take().iter().map(|call| call.json()["data"]["number"].as_str().unwrap().parse().unwrap()).collect();
    numbers.sort();
    assert_eq!(numbers, (1..=RECORDS).map(Number).collect::<Vec<_>>());
}

#[tokio::test(flavor = "multi_thread")]
async fn two_workers_that_start_together_queue_and_send_nothing_twice() {
    let (mut app, receiver) =
        (TestApp::start_with(allowing_loopback(Settings::default())).await, Receiver::start().await);
    receiver.subscribe(&app, &["Reviews", "Decisions", "Reminders"]).await;
    for _ in 0..RECORDS {
        app.approved(inference().with("rows[0].exit.check_date", "2027-04-20")).await;
    }
    app.set_date(date!(2027 - 03 - 24));
    let other = app.second_instance().await;

    let ((), theirs) = tokio::join!(app.catch_up(), other.notifier.work_until_idle(&other.store));

    theirs.unwrap();
    assert_each_was_reminded_once(&receiver);
}

/// The real binary, so the real date: each rental ends in five days.
#[tokio::test]
#[ignore = "needs nginx"]
async fn two_instances_behind_nginx_send_each_reminder_once() {
    let (mut server, receiver) = (MailServer::start("starttls"), Receiver::start().await);
    let app = TestApp::start_with(allowing_loopback(Settings::default())).await;
    app.store.clock().reset();
    receiver.subscribe(&app, &["Reviews", "Decisions", "Reminders"]).await;
    let (ports, proxy_port, folder) = ([free_port(), free_port()], free_port(), TempDir::new().unwrap());
    let site = format!("http://127.0.0.1:{proxy_port}");
    let _instances = ports.map(|port| instance(&app, port, &site, &server));
    let _proxy = nginx(&folder, proxy_port, ports);
    for port in [ports[0], ports[1], proxy_port] {
        let health = format!("http://127.0.0.1:{port}/healthz");
        eventually("a server", async || app.stranger().request(Method::GET, &health).send().await.ok()).await;
    }

    let day = |days| (OffsetDateTime::now_utc().date() + Duration::days(days)).to_string();
    let dates = ["workload.dated", "hours.dated", "data.dated", "exit.dated"].map(|field| (field, -2));
    let dates = dates.into_iter().chain([("hours.window_start", 2), ("hours.window_end", 5), ("exit.check_date", 30)]);
    let draft = dates.fold(inference(), |draft, (field, days)| draft.with(&format!("rows[0].{field}"), day(days)));
    let draft = draft.with("rows[0].hours.expected", "24").with("rows[0].hours.stopped_by", "Yuki Tanaka");
    for _ in 0..RECORDS {
        let number = app.lead().submit(draft.clone()).await;
        let approval =
            app.reviewer().post(&format!("{site}/evaluations/{}/approve", number.0), &[("version", "1")]).await;
        assert_eq!(approval.errors(), [""; 0]);
    }
    let mut sql = app.sql().await;
    let idle = "SELECT (SELECT seq FROM announced) = (SELECT seq FROM log_head)
                AND NOT EXISTS (SELECT FROM reminders WHERE next_at <= now())
                AND NOT EXISTS (SELECT FROM outbox WHERE status <> 'delivered')";
    eventually("all to be sent", async || {
        sqlx::query_scalar::<_, bool>(idle).fetch_one(&mut sql).await.unwrap().then_some(())
    })
    .await;

    let reminders: Vec<_> =
        server.take().into_iter().filter(|mail| mail.headline().starts_with("yuki: Due in")).collect();
    let links: BTreeSet<_> = reminders.iter().map(Mail::link).filter(|link| link.starts_with(&site)).collect();
    assert_eq!((reminders.len(), links.len()), (RECORDS as usize, RECORDS as usize));
    assert_each_was_reminded_once(&receiver);
    let served = fs::read_to_string(folder.path().join("served")).unwrap();
    assert!(ports.iter().all(|port| served.contains(&format!("POST 127.0.0.1:{port}"))), "{served}");
}

fn instance(app: &TestApp, port: u16, site: &str, server: &MailServer) -> Running {
    let mut command = app.command();
    command.args(["serve", "--listen", &format!("127.0.0.1:{port}"), "--public-url", site]);
    command.args(["--smtp-url", &server.url(), "--mail-from", "rentgate@example.com"]);
    command.args(["--allow-private-webhooks", "127.0.0.1", "--extra-ca"]).arg(server.authority());
    Running(
        command.env("RENTGATE_SMTP_PASSWORD", "p#ss word").stdout(Stdio::null()).stderr(Stdio::null()).spawn().unwrap(),
    )
}

/// As one process, so that nothing is left when it is killed.
fn nginx(folder: &TempDir, port: u16, [first, second]: [u16; 2]) -> Running {
    let scratch: String =
        ["client_body", "proxy", "fastcgi", "uwsgi", "scgi"].map(|kind| format!("{kind}_temp_path {kind};")).concat();
    let configuration = format!(
        "daemon off; master_process off; pid pid; events {{}}
         http {{
             {scratch} log_format who '$request_method $upstream_addr'; access_log served who;
             upstream app {{ server 127.0.0.1:{first}; server 127.0.0.1:{second}; }}
             server {{ listen 127.0.0.1:{port}; location / {{ proxy_pass http://app; proxy_set_header Host $http_host; }} }}
         }}"
    );
    fs::write(folder.path().join("nginx.conf"), configuration).unwrap();
    let nginx = Command::new("nginx").args(["-e", "stderr", "-c", "nginx.conf", "-p"]).arg(folder.path()).spawn();
    Running(nginx.expect("nginx must be on the PATH"))
}
