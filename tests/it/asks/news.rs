//! Whoever has a duty or waits for an answer hears when things change.

use rentgate::domain::{
    access::Role,
    record::{Command, Number},
    rental::{self, DutyAction, DutyKind, DutyOutcome},
};
use serde_json::json;
use time::{Date, macros::date};

use super::{ask, ask_noor, ask_to_delete, request_link, say, send_request, staffed};
use crate::{
    notify::smtp::app_with_mail,
    support::{Persona, TestApp},
};

async fn confirm(who: &Persona, number: Number, kind: DutyKind, on: Date, outcome: DutyOutcome) {
    let action = DutyAction::Confirm { on, outcome, note: "A snapshot is left".into() };
    who.act_on_duty(number, kind, action).await.unwrap();
}

#[tokio::test]
async fn whoever_deletes_hears_what_a_failed_check_found() {
    let (app, mut server) = app_with_mail().await;
    let lena = app.person("Lena Vogel", &[Role::Lead]).await;
    let (by_link, by_account) =
        (app.approved(staffed()).await, app.approved(staffed().with("rows[0].exit.deleted_by", "Lena Vogel")).await);
    ask_to_delete(&app, by_link).await;
    let day = date!(2027 - 02 - 14);
    app.set_date(day);
    for (number, deleter) in [(by_link, app.lead()), (by_account, &lena)] {
        confirm(app.lead(), number, DutyKind::Stop, day, DutyOutcome::Done).await;
        confirm(deleter, number, DutyKind::Delete, day, DutyOutcome::Done).await;
    }
    server.headlines(&app).await;

    for number in [by_link, by_account] {
        let failed = DutyOutcome::Failed { next_check: date!(2027 - 03 - 10) };
        confirm(app.lead(), number, DutyKind::Check, day, failed).await;
    }

    app.catch_up().await;
    let [sam, lena] = server.take().try_into().unwrap();
    assert_eq!(sam.headline(), "sam: Deletion check failed: Support model");
    assert_eq!(lena.headline(), "lena: Deletion check failed: RG-2 Support model");
    assert!([&sam, &lena].iter().all(|mail| mail.text.contains("> A snapshot is left")));
    app.stranger().get(sam.link()).await.assert_shows("Confirm the deletion");
}

async fn with_a_stop_by_link(app: &TestApp) -> Number {
    let draft = staffed().with("rows[0].hours.stopped_by", "Sam Okafor").without("rows[0].quotes");
    let number = app.approved(draft.with("rows[0].exit.check_date", "2027-03-01")).await;
    ask(app, number, json!({"name": "Sam Okafor", "email": "sam@example.com", "duty": "r1-1.stop"})).await;
    number
}

#[tokio::test]
async fn whoever_stops_it_hears_of_an_extension_and_of_a_cancellation() {
    let (app, mut server) = app_with_mail().await;
    let number = with_a_stop_by_link(&app).await;
    server.headlines(&app).await;

    app.lead().edit(number, &[("rows[0].hours.window_end", json!("2027-02-21"))]).await;
    app.lead().send_for_review(number).await;
    app.reviewer().approve(number).await;
    app.catch_up().await;
    let extended = server.take().into_iter().find(|mail| mail.to == "sam@example.com").unwrap();
    assert!(extended.text.contains("“Stop or extend” is now due on 21 Feb 2027"), "{extended:?}");
    assert_eq!(app.stranger().get(extended.link()).await.status, 200);

    let cancel = rental::Command::Cancel { reason: "Our cluster has room".into() };
    app.lead().act(number, |_| Command::Rental(cancel)).await.unwrap();
    assert_eq!(server.headlines(&app).await, ["sam: No longer needed: Support model"]);
}

#[tokio::test]
async fn the_lead_sees_that_the_mail_server_refused_an_address() {
    let (app, mut server) = app_with_mail().await;
    let number = app.lead().create(staffed().without("rows[0].quotes")).await;

    ask(&app, number, json!({"name": "Sam Okafor", "email": "unknown@example.com", "paths": ["title"]})).await;

    assert_eq!(server.headlines(&app).await, ["rita: Not delivered: RG-1 Support model"]);
    app.lead().get("/").await.assert_shows("Mail not delivered").assert_lacks("Asked today");
    app.lead().open(number, "").await.assert_shows("Mail not delivered").assert_shows("Ask at another address");
    app.set_date(date!(2027 - 01 - 23));
    assert_eq!(server.headlines(&app).await, [""; 0], "a reminder that fails too is no news");
}

#[tokio::test]
async fn a_no_to_the_data_copy_reads_as_a_no_on_home() {
    let app = TestApp::start().await;
    let asked = ask_noor(&app, app.lead().create(staffed()).await).await;

    say(&app.stranger(), &asked.link, "No").await;

    assert_eq!(app.lead().get("/").await.texts("#needs .warn strong"), ["Said no"]);
}

#[tokio::test]
async fn the_page_of_a_request_lasts_while_the_request_does_and_its_mails_lead_to_it() {
    let (app, mut server) = app_with_mail().await;
    let page = send_request(&app, &request_link(&app).await, "Ranking").await;
    app.set_date(date!(2027 - 04 - 01));
    server.headlines(&app).await;

    app.lead().post("/evaluations/1/take", &[]).await;

    let mail = server.only_mail(&app).await;
    assert!(mail.text.contains("lasts as long as your request"), "{mail:?}");
    for link in [mail.link(), page.url.path()] {
        app.stranger().get(link).await.assert_shows("Being prepared");
    }
    app.set_date(date!(2027 - 05 - 01));
    assert_eq!(server.headlines(&app).await, [""; 0], "its sender is not reminded for months");
}
