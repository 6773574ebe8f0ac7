//! The request link, and what becomes of a request.

use rentgate::domain::{
    access::Role,
    record::{Command, Number, Record},
};
use time::Duration;

use super::{request_link, send_request, staffed};
use crate::{exports::decline, support::TestApp};

const FIRST: Number = Number(1);

#[tokio::test]
async fn the_sender_sees_how_far_it_has_come_and_nothing_else() {
    let app = TestApp::start().await;
    let page = send_request(&app, &request_link(&app).await, "Support model").await.url.to_string();
    let step = async || {
        let page = app.stranger().get(&page).await;
        page.assert_lacks("Provider A").assert_lacks("5,083").assert_lacks("PO-2291");
        page.texts(".stages [aria-current]").concat()
    };
    assert_eq!(step().await, "Sent");
    app.stranger().get(&page).await.assert_shows("lasts as long as your request");
    app.reviewer().get("/").await.assert_lacks("New request");

    let other =
        app.person("Lena Roth", &[Role::Lead]).await.get("/").await.follow("Support model").await.form("Take it");
    app.lead()
        .get("/")
        .await
        .assert_shows("From Sam Okafor")
        .follow("Support model")
        .await
        .form("Take it")
        .send()
        .await
        .assert_shows("You are the lead");
    assert_eq!(other.send().await.errors(), ["Rita Mensah is the lead of RG-1 already."]);
    app.lead().get("/").await.assert_lacks("New request");
    let content = staffed().evaluation().into();
    let replace = |record: &Record| Command::Replace { version: record.state.version, content, origin: None };
    app.lead().act(FIRST, replace).await.unwrap();
    assert_eq!(step().await, "Being prepared");

    app.lead().send_for_review(FIRST).await;
    assert_eq!(step().await, "In review");
    app.reviewer().approve(FIRST).await;
    assert_eq!(step().await, "Approved");
    app.assert_verified();
}

#[tokio::test]
async fn the_form_takes_only_its_own_inputs_keeps_them_and_counts_a_double_click_once() {
    let app = TestApp::start().await;
    let form = app.stranger().get(&request_link(&app).await).await.form("Send the request");

    let refused =
        form.fill("What do you need", "TBD").fill("About how many", "a few").fill("Your e-mail", "sam").send().await;
    assert_eq!(refused.errors().len(), 4, "{:?}", refused.errors());
    let form = refused.form("Send the request");
    assert_eq!(form.value("About how many"), "a few");
    let form =
        form.fill("What do you need", "Ranking").fill("About how many", "16").fill("From which day", "2027-03-01");
    let form = form.fill("Your name", "Sam Okafor").fill("Your e-mail", "sam@example.com");
    let send = || form.send_with("about:reference", b"PO-1");
    let (first, second) = tokio::join!(send(), send());

    first.assert_shows("RG-1");
    second.assert_shows("RG-1");
    let content = app.record(FIRST).await.content;
    assert_eq!((content.rows[0].supply.gpus, content.reference.as_str()), (Some(16), ""));
    assert_eq!(app.actions(FIRST).await, ["created", "request_sent"]);
}

#[tokio::test]
async fn the_sender_is_told_the_reason_for_a_dismissal_but_not_a_reviewers() {
    let app = TestApp::start().await;
    let link = request_link(&app).await;
    let dismissed = send_request(&app, &link, "One").await.url;
    let declined = send_request(&app, &link, "Two").await.url;

    let form = app.lead().open(FIRST, "").await.follow("Dismiss").await.form("Dismiss");
    form.fill("What should the sender", "Our cluster has room").send().await.assert_shows("Dismissed RG-1");
    app.lead().send_for_review(Number(2)).await;
    decline(&app, Number(2)).await;

    app.stranger().get(dismissed.as_str()).await.assert_shows("not taken up: Our cluster has room");
    app.stranger().get(declined.as_str()).await.assert_shows("the decision is not to rent").assert_lacks("Too dear");
    app.lead().get("/").await.assert_lacks("New request");
    app.assert_verified();
}

#[tokio::test]
async fn replacing_the_link_ends_the_old_one_and_leaves_the_senders_pages() {
    let app = TestApp::start().await;
    let old = request_link(&app).await;
    let page = send_request(&app, &old, "Ranking").await.url.to_string();
    let status = async |link: &str| app.stranger().get(link).await.status;

    let new = request_link(&app).await;
    assert_eq!([status(&old).await, status(&new).await, status(&page).await], [404, 200, 200]);
    app.stranger().get(&new).await.assert_lacks("Ranking").assert_lacks("Rita");

    app.admin().get("/admin/asking").await.form("Switch it off").send().await;
    assert_eq!([status(&new).await, status(&page).await], [404, 200]);
}

#[tokio::test]
async fn requests_are_throttled_and_at_most_100_wait() {
    let app = TestApp::start().await;
    let link = request_link(&app).await;

    for _ in 0..10 {
        for _ in 0..10 {
            assert_eq!(send_request(&app, &link, "Ranking").await.status, 200);
        }
        assert_eq!(send_request(&app, &link, "One too many").await.assert_shows("One too many").status, 429);
        app.store.clock().set(app.store.now() + Duration::minutes(16));
    }

    send_request(&app, &link, "Ranking").await.assert_shows("Too many requests are waiting for a lead");
    app.lead().get("/").await.follow("Ranking").await.form("Take it").send().await;
    assert_eq!(send_request(&app, &link, "Ranking").await.status, 200);
}

#[tokio::test]
async fn a_reload_shows_the_request_link_again_and_does_not_end_it() {
    let app = TestApp::start().await;
    let form = app.admin().get("/admin/asking").await.form("Switch the link on");

    let link = form.send().await.texts(".secret code").concat();

    assert_eq!(form.send().await.texts(".secret code"), [link.as_str()]);
    assert_eq!(app.stranger().get(&link).await.status, 200);
}
