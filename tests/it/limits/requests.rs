use futures_util::{
    future::{join_all, select_all},
    stream,
};
use reqwest::{
    Body, Method,
    multipart::{Form, Part},
};
use tokio::{
    io::{AsyncReadExt, AsyncWriteExt},
    net::TcpStream,
};

use super::{Capped, assert_refused, capped};
use crate::{support::training, usage::upload};

const MEGABYTE: usize = 1 << 20;
const ATTACH: &str = "/api/v1/evaluations/RG-1/evidence?name=run.log";
const CHUNKED: &str = "transfer-encoding: chunked\r\n";
const MULTIPART: &str = "content-type: multipart/form-data; boundary=b\r\n";

fn input(name: &str) -> String {
    format!("--b\r\ncontent-disposition: form-data; name={name}\r\n\r\n")
}

impl Capped {
    /// Sends the head of a POST.
    async fn begin(&self, path: &str, more_headers: &str) -> TcpStream {
        let mut socket = TcpStream::connect(self.program.url.socket_addrs(|| None).unwrap()[0]).await.unwrap();
        let (token, session) = (&self.token, self.eve.session());
        let head = format!(
            "POST {path} HTTP/1.1\r\nhost: localhost\r\nconnection: close\r\n\
             authorization: Bearer {token}\r\ncookie: rentgate_session={session}\r\n{more_headers}\r\n"
        );
        socket.write_all(head.as_bytes()).await.unwrap();
        socket
    }

    /// The answer to a body that starts like this and never ends.
    async fn answer_to_endless(&self, path: &str, start: &str) -> String {
        let mut socket = self.begin(path, &format!("{CHUNKED}{MULTIPART}")).await;
        let (reading, mut writing) = socket.split();
        let chunk = |text: &str| format!("{:x}\r\n{text}\r\n", text.len()).into_bytes();
        let send = async {
            let (mut next, filler) = (&chunk(start), chunk(&"x".repeat(MEGABYTE)));
            while writing.write_all(next).await.is_ok() {
                next = &filler;
            }
        };
        tokio::join!(send, answer(reading)).1
    }
}

/// Whatever arrives before the connection ends, well or not.
async fn answer(mut socket: impl AsyncReadExt + Unpin) -> String {
    let mut bytes = Vec::new();
    let _ = socket.read_to_end(&mut bytes).await;
    String::from_utf8_lossy(&bytes).into()
}

#[tokio::test]
async fn a_body_without_an_end_is_refused_wherever_it_is_sent() {
    let server = Capped::start().await;
    server.app.lead().create(training()).await;
    let file = input("file; filename=a.csv");

    for (path, start, words) in [
        ("/sign-in", "email=".into(), "A form holds at most 4 MB"),
        ("/api/v1/evaluations", "{".into(), "at most 4 MB"),
        (ATTACH, "x".into(), "at most 100 MB"),
        ("/evaluations/1/evidence", format!("{}about\r\n{file}", input("subject")), "at most 100 MB"),
        ("/evaluations/1/evidence", input("subject"), "did not arrive whole"),
        ("/evaluations/1/usage/r1-1", file.clone(), "at most 500 MB"),
        ("/register", file, "at most 50 MB"),
        ("/register", "no boundary".into(), "did not arrive whole"),
    ] {
        let answer = server.answer_to_endless(path, &start).await;
        assert!(answer.starts_with("HTTP/1.1 4") && answer.contains(words), "{path}: {answer:.2000}");
    }
    server.assert_serves().await;
}

#[tokio::test]
async fn files_that_are_too_large_together_are_refused_before_they_are_sent() {
    let server = Capped::start().await;
    server.app.lead().create(training()).await;
    let promise = async |bytes: usize| {
        let mut socket =
            server.begin("/evaluations/1/evidence", &format!("content-length: {bytes}\r\n{MULTIPART}")).await;
        let start = format!("{}about\r\n{}made up\r\n--b--\r\n", input("subject"), input("file; filename=a.txt"));
        socket.write_all(start.as_bytes()).await.unwrap();
        answer(socket).await
    };

    for above in [1_000 * MEGABYTE + 1, 1_000_000 * MEGABYTE] {
        assert!(promise(above).await.contains("at most 100 MB each, and 1,000 MB together"));
    }
    assert!(promise(1_000 * MEGABYTE).await.starts_with("HTTP/1.1 303"));
}

#[tokio::test]
async fn the_largest_file_passes_through_less_memory_than_its_size() {
    let server = Capped::start_with(|command| capped(&command, 90)).await;
    server.app.lead().create(training()).await;
    let file = |more| {
        let pieces = std::iter::repeat_n(MEGABYTE, 100).chain([more]);
        Body::wrap_stream(stream::iter(pieces.map(|bytes| Ok::<_, String>(vec![7; bytes]))))
    };
    let attach = async |more| server.post(ATTACH.trim_start_matches("/api/v1"), file(more)).await;

    assert_refused(&attach(1).await, 413, "at most 100 MB");
    let id = attach(0).await.json()["id"].clone();

    let download = server.eve.get(&format!("/evaluations/1/evidence/{}", id.as_str().unwrap())).await;
    assert_eq!(download.bytes.len(), 100 * MEGABYTE);
}

#[tokio::test]
async fn a_form_and_a_head_are_taken_at_their_limits_and_refused_above_them() {
    let server = Capped::start().await;
    let post = async |body: String| server.eve.send(server.eve.request(Method::POST, "/sign-in").body(body)).await;
    let form = |bytes: usize| format!("password={}", "x".repeat(bytes - 9));
    let with_head = async |bytes: usize| {
        let mut socket = server.begin("/sign-in", &format!("{CHUNKED}x-long: {}\r\n", "x".repeat(bytes))).await;
        let _ = socket.write_all(b"0\r\n\r\n").await;
        answer(socket).await
    };

    assert_eq!(post(form(4 * MEGABYTE)).await.status, 422);
    assert_refused(&post(form(4 * MEGABYTE + 1)).await, 413, "at most 4 MB");
    assert_eq!(post("a=&".repeat(20_000)).await.status, 422);
    for inputs in [20_001, 1_000_000] {
        assert_refused(&post("a=&".repeat(inputs)).await, 413, "at most 20000 inputs");
    }
    assert!(with_head(127 << 10).await.starts_with("HTTP/1.1 422"));
    assert!(with_head(300 << 10).await.starts_with("HTTP/1.1 431"));
}

#[tokio::test]
async fn more_large_forms_at_once_than_memory_holds_are_all_answered() {
    let server = Capped::start().await;
    let megabytes = format!("{:x}\r\n{}\r\n", 3 * MEGABYTE, "x".repeat(3 * MEGABYTE));
    let post = async |_| {
        let mut socket = server.begin("/sign-out", CHUNKED).await;
        socket.write_all(megabytes.as_bytes()).await.unwrap();
        socket.write_all(b"0\r\n\r\n").await.unwrap();
        answer(socket).await
    };

    let answers = join_all((0..100).map(post)).await;

    assert!(answers.iter().all(|answer| answer.starts_with("HTTP/1.1 303")), "{answers:?}");
}

#[tokio::test]
async fn strangers_who_fall_silent_in_a_large_form_hold_up_nobody_who_is_signed_in() {
    let server = Capped::start().await;
    let padding = "x".repeat(70_000);
    let mut silent = Vec::new();
    for _ in 0..100 {
        let mut socket = TcpStream::connect(server.program.url.socket_addrs(|| None).unwrap()[0]).await.unwrap();
        let start = format!("POST /sign-in HTTP/1.1\r\nhost: localhost\r\ncontent-length: 99999\r\n\r\n{padding}");
        socket.write_all(start.as_bytes()).await.unwrap();
        silent.push(socket);
    }

    let saved = server.eve.post("/evaluations/new", &[("about:title", "Saved meanwhile"), ("padding", &padding)]).await;

    saved.assert_shows("Saved meanwhile");
    let unanswered = silent.iter().filter(|socket| socket.try_read(&mut [0]).is_err()).count();
    assert!(unanswered > 50, "the save waited until only {unanswered} were left");
    let (first, ..) = select_all(silent.into_iter().map(|socket| Box::pin(answer(socket)))).await;
    assert!(first.contains("The form did not arrive whole"), "{first}");
}

#[tokio::test]
async fn only_the_last_five_uploads_of_a_person_are_kept() {
    let server = Capped::start().await;
    let mut pages = Vec::new();
    for _ in 0..6 {
        pages.push(upload(&server.eve, "/register", "register.csv", "Title,Vendor\nServing,Nimbus").await.url);
    }

    assert_eq!(server.eve.get(pages[0].as_str()).await.status, 404);
    assert_eq!(server.eve.get(pages[1].as_str()).await.status, 200);
}

#[tokio::test]
async fn a_temporary_folder_that_cannot_be_used_is_not_blamed_on_the_database() {
    let folder = tempfile::tempdir().unwrap();
    let spool = folder.path().join("spool");
    let server = Capped::start_with(|mut command| {
        command.env("TMPDIR", &spool);
        command
    })
    .await;
    server.app.lead().create(training()).await;
    let send = async || {
        let form = Form::new().text("subject", "about").part("file", Part::text("a quote").file_name("a.txt"));
        [
            server.eve.send(server.eve.request(Method::POST, "/evaluations/1/evidence").multipart(form)).await,
            server.post(ATTACH.trim_start_matches("/api/v1"), "a log").await,
            upload(&server.eve, "/register", "register.csv", "Title,Vendor\nServing,Nimbus").await,
        ]
    };

    send().await.iter().for_each(|reply| assert_refused(reply, 503, "temporary folder has no room"));
    std::fs::create_dir(&spool).unwrap();
    assert_eq!(send().await.map(|reply| reply.status), [200, 201, 200]);
}

#[tokio::test]
async fn guesses_are_counted_for_an_address_with_its_neighbours_and_for_an_account() {
    let server = Capped::start_with(|mut command| {
        command.env("RENTGATE_TRUSTED_PROXIES", "127.0.0.1");
        capped(&command, 256)
    })
    .await;
    let guess = async |email: &str, from: &str| {
        let request = server.eve.request(Method::POST, "/sign-in").header("x-forwarded-for", from);
        request.form(&[("email", email), ("password", "a guess")]).send().await.unwrap().status()
    };

    for n in 0..=100 {
        let status = if n < 100 { 422 } else { 429 };
        assert_eq!(guess(&format!("{n}@example.com"), &format!("2001:db8::{n}")).await, status);
        assert_eq!(guess("eve@example.com", &format!("192.0.2.{n}")).await, status);
    }
    assert_eq!(guess("0@example.com", "2001:db8:0:1::").await, 422);
}

#[tokio::test]
#[ignore = "waits for more than a minute"]
async fn a_sender_who_falls_silent_is_not_waited_for_for_ever() {
    let server = Capped::start().await;
    server.app.lead().create(training()).await;
    let no_request = TcpStream::connect(server.program.url.socket_addrs(|| None).unwrap()[0]).await.unwrap();
    let silent = [no_request, server.begin("/sign-in", CHUNKED).await, server.begin(ATTACH, CHUNKED).await];

    let answers = join_all(silent.map(answer)).await;

    assert_eq!(answers[0], "");
    assert!(answers[1].contains("This took too long"), "{}", answers[1]);
    assert!(answers[2].contains("did not arrive whole"), "{}", answers[2]);
}
