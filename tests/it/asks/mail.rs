//! Mail to whoever was asked, and to whoever waits for them.

use std::collections::BTreeSet;

use serde_json::json;
use time::{Date, macros::date};

use super::{ask, ask_noor, ask_sam, ask_to_delete, last_summary, request_link, secret_of, send_request, staffed};
use crate::{
    notify::smtp::{Mail, MailServer, app_with_mail},
    support::TestApp,
};

/// Goes through the days one by one, and gives each mail to Sam with the day on which it came.
async fn mail_to_sam(app: &TestApp, server: &mut MailServer, from: Date, to: Date) -> Vec<(String, Mail)> {
    let mut diary = Vec::new();
    for day in std::iter::successors(Some(from), |day| day.next_day()).take_while(|&day| day <= to) {
        app.set_date(day);
        app.catch_up().await;
        let mails = server.take().into_iter().filter(|mail| mail.to == "sam@example.com");
        diary.extend(mails.map(|mail| (day.to_string(), mail)));
    }
    diary
}

fn days(diary: &[(String, Mail)]) -> Vec<&str> {
    diary.iter().map(|(day, _)| &day[5..]).collect()
}

#[tokio::test]
async fn the_person_is_reminded_with_further_links_until_they_answer_and_the_lead_hears() {
    let (app, mut server) = app_with_mail().await;
    let number = app.lead().create(staffed().without("rows[0].workload.run").without("rows[0].quotes")).await;
    let asked = ask_sam(&app, number, &["rows[0].workload.run"]).await;

    let diary = mail_to_sam(&app, &mut server, date!(2027 - 01 - 15), date!(2027 - 01 - 25)).await;

    assert_eq!(days(&diary), ["01-15", "01-21", "01-23"]);
    assert_eq!(diary[0].1.headline(), "sam: Questions from Rita Mensah: Support model");
    assert!(diary[0].1.text.contains("You ran it"));
    let links = BTreeSet::from_iter(diary.iter().map(|(_, mail)| mail.link()).chain([asked.link.as_str()]));
    assert_eq!(links.len(), 4);
    let deliveries = app.admin().get("/admin/mail").await;
    for link in links {
        assert_eq!(app.stranger().get(link).await.status, 200);
        assert!(!deliveries.body().contains(secret_of(link)));
    }

    app.stranger().get(diary[2].1.link()).await.form("Send").fill("Which run", "fine-tune 4").send().await;
    assert_eq!(server.headlines(&app).await, ["rita: Answered: RG-1 Support model"]);
    assert!(last_summary(&app, "edited").await.ends_with("mailed to sam@example.com)"));
    assert!(mail_to_sam(&app, &mut server, date!(2027 - 01 - 26), date!(2027 - 02 - 06)).await.is_empty());
}

#[tokio::test]
async fn reminders_end_with_the_link() {
    let (app, mut server) = app_with_mail().await;
    ask_sam(&app, app.lead().create(staffed()).await, &["title"]).await;

    let diary = mail_to_sam(&app, &mut server, date!(2027 - 01 - 15), date!(2027 - 02 - 21)).await;

    assert_eq!(days(&diary), ["01-15", "01-21", "01-23", "01-29", "02-05", "02-12"]);
}

#[tokio::test]
async fn the_reminder_of_a_duty_carries_its_link() {
    let (app, mut server) = app_with_mail().await;
    ask_to_delete(&app, app.approved(staffed()).await).await;

    let diary = mail_to_sam(&app, &mut server, date!(2027 - 01 - 15), date!(2027 - 02 - 16)).await;

    assert_eq!(days(&diary), ["01-15", "02-09", "02-15", "02-16"]);
    assert_eq!(diary[3].1.headline(), "sam: Due today: Delete the copy · Support model");
    app.stranger().get(diary[3].1.link()).await.form("Confirm the deletion").send().await;
    assert_eq!(server.headlines(&app).await, ["rita: Duty confirmed: RG-1 Support model"]);
}

#[tokio::test]
async fn the_lead_is_shown_no_link_unless_they_want_one_and_an_account_is_sent_none() {
    let (app, mut server) = app_with_mail().await;
    let number = app.lead().create(staffed()).await;

    let form = app.lead().open(number, "/ask?copy=r1-1").await.form("Ask").fill("Their e-mail", "noor@example.com");
    assert!(!form.send().await.assert_shows("by mail to noor@example.com").body().contains("/ask/"));
    assert_eq!(server.only_mail(&app).await.headline(), "noor: May this data be copied? Support model");

    let asked = ask(&app, number, json!({"name": "Yuki", "email": "yuki@example.com", "paths": ["title"]})).await;
    assert!(server.only_mail(&app).await.link().ends_with(&format!("/evaluations/1/asks/{}", asked.id)));

    ask_noor(&app, number).await.withdraw(&app).await.is(200);
    assert_eq!(server.headlines(&app).await, [""; 0], "an ask that ended before its mail went out");
}

#[tokio::test]
async fn leads_hear_of_a_request_and_its_sender_of_its_end() {
    let (app, mut server) = app_with_mail().await;

    send_request(&app, &request_link(&app).await, "Ranking").await;
    assert_eq!(server.headlines(&app).await, ["rita: New request: RG-1 Ranking", "sam: Your request: Ranking"]);

    app.lead().post("/evaluations/1/dismiss", &[("reason", "Our cluster has room")]).await;
    let mail = server.only_mail(&app).await;
    assert!(mail.to == "sam@example.com" && mail.text.contains("Our cluster has room"), "{mail:?}");
}
