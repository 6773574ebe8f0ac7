use rentgate::domain::{
    record::Number,
    rental::{Assignee, DutyAction, DutyKind},
};
use serde_json::json;
use time::{
    Date,
    macros::{date, datetime},
};

use super::smtp::{MailServer, app_with_mail};
use crate::support::{Draft, TestApp, done, inference, training};

/// Yuki stops it on 14 February. The other duties are far off.
fn rental() -> Draft {
    training().with("rows[0].hours.stopped_by", "Yuki Tanaka").with("rows[0].exit.check_date", "2027-12-01")
}

async fn approved(app: &TestApp, server: &mut MailServer, draft: Draft) -> Number {
    let number = app.approved(draft).await;
    assert_eq!(server.headlines(app).await, ["rita: Approved: RG-1 Support model"]);
    number
}

/// Goes through the days one by one, and gives each mail with the day on which it came.
async fn live(app: &TestApp, server: &mut MailServer, from: Date, to: Date) -> Vec<String> {
    let mut diary = Vec::new();
    for day in std::iter::successors(Some(from), |day| day.next_day()).take_while(|&day| day <= to) {
        app.set_date(day);
        let headlines = server.headlines(app).await;
        diary.extend(headlines.iter().map(|line| format!("{day} {}", line.trim_end_matches(" · RG-1 Support model"))));
    }
    diary
}

#[tokio::test]
async fn a_duty_is_recalled_until_it_is_done_and_the_lead_hears_when_it_is_late() {
    let (app, mut server) = app_with_mail().await;
    let number = approved(&app, &mut server, rental()).await;

    let diary = live(&app, &mut server, date!(2027 - 01 - 16), date!(2027 - 02 - 16)).await;

    assert_eq!(
        diary,
        [
            "2027-02-07 yuki: Due in 7 days: Stop or extend",
            "2027-02-13 yuki: Due tomorrow: Stop or extend",
            "2027-02-14 yuki: Due today: Stop or extend",
            "2027-02-15 rita: 1 day overdue: Stop or extend",
            "2027-02-15 yuki: 1 day overdue: Stop or extend",
        ]
    );
    app.reviewer().act_on_duty(number, DutyKind::Stop, done(date!(2027 - 02 - 16))).await.unwrap();
    assert!(live(&app, &mut server, date!(2027 - 02 - 17), date!(2027 - 03 - 01)).await.is_empty());
}

#[tokio::test]
async fn the_day_is_that_of_the_records_zone() {
    let (app, mut server) = app_with_mail().await;
    approved(&app, &mut server, rental().with("time_zone", "Pacific/Kiritimati")).await;

    app.store.clock().set(datetime!(2027-02-06 09:50 UTC));
    assert!(server.headlines(&app).await.is_empty());
    app.store.clock().set(datetime!(2027-02-06 10:01 UTC));

    let mail = server.only_mail(&app).await;
    assert_eq!(mail.headline(), "yuki: Due in 7 days: Stop or extend · RG-1 Support model");
    app.reviewer().get(mail.link()).await.assert_shows("Stop or extend");
}

#[tokio::test]
async fn after_downtime_the_lead_gets_one_mail_for_all_who_have_no_account() {
    let (app, mut server) = app_with_mail().await;
    let draft = ["hours.stopped_by", "exit.deleted_by", "exit.checked_by"]
        .iter()
        .fold(training(), |draft, field| draft.with(&format!("rows[0].{field}"), "A contractor"));
    approved(&app, &mut server, draft).await;

    app.set_date(date!(2027 - 02 - 19));

    let mail = server.only_mail(&app).await;
    assert_eq!(mail.headline(), "rita: 5 days overdue: Stop or extend and 2 more · RG-1 Support model");
    insta::assert_snapshot!(mail.text.replace(&app.app.url(""), "SITE"));
}

#[tokio::test]
async fn reminders_follow_a_duty_that_is_handed_over() {
    let (app, mut server) = app_with_mail().await;
    let number = approved(&app, &mut server, rental()).await;
    let to = Assignee::from(app.admin().account().person());

    app.reviewer()
        .act_on_duty(number, DutyKind::Stop, DutyAction::HandOver { to, note: "On leave".into() })
        .await
        .unwrap();

    assert_eq!(server.headlines(&app).await, ["ins: A duty for you: RG-1 Support model"]);
    let diary = live(&app, &mut server, date!(2027 - 02 - 06), date!(2027 - 02 - 08)).await;
    assert_eq!(diary, ["2027-02-07 ins: Due in 7 days: Stop or extend"]);
}

#[tokio::test]
async fn a_quote_is_recalled_around_its_last_day_and_again_when_it_is_renewed() {
    let (app, mut server) = app_with_mail().await;
    let number = app.lead().create(training()).await;
    app.lead().create(training().with("rows[0].quotes[0].valid_until", "2027-01-10")).await;

    let diary = live(&app, &mut server, date!(2027 - 01 - 15), date!(2027 - 02 - 10)).await;

    let expected = ["01-24 rita: Expires in 7 days", "01-30 rita: Expires tomorrow", "02-01 rita: Expired yesterday"];
    assert_eq!(diary, expected.map(|line| format!("2027-{line}: Quote")));
    app.lead().edit(number, &[("title", json!("Renamed"))]).await;
    assert!(server.headlines(&app).await.is_empty());
    app.lead().edit(number, &[("rows[0].quotes[0].valid_until", json!("2027-02-13"))]).await;
    assert_eq!(server.headlines(&app).await, ["rita: Expires in 3 days: Quote · RG-1 Renamed"]);
}

#[tokio::test]
async fn a_renewal_is_recalled_a_month_ahead() {
    let (app, mut server) = app_with_mail().await;
    approved(&app, &mut server, inference().with("rows[0].supply.notice_by", "2027-03-15")).await;

    let diary = live(&app, &mut server, date!(2027 - 02 - 10), date!(2027 - 03 - 02)).await;

    let expected = ["02-13 rita: Due in 30 days", "03-01 rita: Due in 14 days"];
    assert_eq!(diary, expected.map(|line| format!("2027-{line}: Decide on renewal")));
}
