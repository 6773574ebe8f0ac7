//! What the main pages put first, and what they must not leave out.

use rentgate::domain::record::Number;
use serde_json::json;
use time::macros::date;

use crate::{
    policy::set_policy,
    rental::duty,
    support::{TestApp, reserved, training},
};

#[tokio::test]
async fn an_empty_install_names_three_things_to_do_and_a_first_record_ends_that() {
    let app = TestApp::start().await;
    let steps = ["Invite a reviewer", "Set the policy", "Write down a rental"];

    let home = app.admin().get("/").await;
    assert_eq!(home.texts(".first-steps h2"), steps);
    assert_eq!(home.attributes(".first-steps .sign", "aria-label"), ["Done", "To do", "To do"]);
    assert_eq!(app.lead().get("/").await.texts(".first-steps a"), ["Start an evaluation", "Import a register"]);
    app.reviewer().get("/").await.assert_shows("Nothing needs you now");

    app.lead().create(training()).await;
    app.admin().get("/").await.assert_lacks(steps[0]);
    assert_eq!(app.admin().get("/admin").await.url.path(), "/admin/people");
}

#[tokio::test]
async fn home_is_one_list_with_the_most_urgent_first_and_the_rest_folded() {
    let app = TestApp::start().await;
    app.lead().create(training().with("title", "A draft")).await;
    app.lead().submit(training().with("title", "With the reviewer")).await;
    let sent_back = app.lead().submit(training().with("title", "To mend")).await;
    app.reviewer()
        .open(sent_back, "/send-back")
        .await
        .form("Send back")
        .tick("Row 1 · Exit path: Stored at")
        .send()
        .await;
    app.approved(training().with("title", "Running")).await;
    app.set_date(date!(2027 - 02 - 15));

    let home = app.lead().get("/").await;

    assert_eq!(home.texts("#needs li > strong")[..2], ["Stop or extend", "Sent back to you"]);
    assert_eq!(home.texts("#needs .bad > small"), ["1 day overdue"]);
    assert!(home.texts("#with-others bdi").contains(&"With the reviewer".into()));
    assert_eq!(home.texts("#drafts a bdi"), ["A draft"]);
}

#[tokio::test]
async fn the_list_gives_one_status_and_the_amount_at_home_and_finds_a_team() {
    let app = TestApp::start().await;
    let rates = |rate| json!({"currency": "EUR", "rates": [{"currency": "USD", "rate": rate, "from": "2027-01-01"}]});
    set_policy(&app, rates("0.5")).await;
    app.approved(training().with("team", "Robotics")).await;
    app.lead().create(training()).await;
    set_policy(&app, rates("2")).await;

    let list = app.lead().get("/evaluations?sort=newest").await;

    assert_eq!(list.texts(".records .tag"), ["Draft", "Approved"]);
    assert_eq!(list.texts("[data-label=Amount]"), ["EUR 10,166 USD 5,083", "EUR 2,542 USD 5,083"]);
    assert_eq!(app.lead().get("/evaluations?q=robot").await.texts(".records .number"), ["RG-1"]);
}

#[tokio::test]
async fn a_record_has_three_tabs_under_its_stage_and_the_link_in_a_reviewers_mail_leads_to_it() {
    let app = TestApp::start().await;
    let number = app.approved(training()).await;

    let page = app.reviewer().open(number, "/review").await;

    assert_eq!(page.url.path(), "/evaluations/1");
    assert_eq!(page.texts(".tabs a"), ["Overview", "Rental", "Activity"]);
    assert_eq!(page.texts(".stages li"), ["Written", "In review", "Approved", "Closed"]);
    assert_eq!(page.texts(".record-head .next"), ["Next: Stop or extend by 14 Feb 2027"]);
}

#[tokio::test]
async fn a_renewal_shows_what_changed_and_one_step_dates_the_rest() {
    let app = TestApp::start().await;
    let number = app.approved(reserved()).await;

    let page = app.lead().open(number, "/rental").await.form("Renew").send().await;

    assert_eq!(page.texts("#last-term .changes dt")[..2], ["Hours · First day", "Hours · Last day"]);
    page.form("Confirm the rest").send().await;
    let renewal = app.record(Number(2)).await.content;
    let row = &renewal.rows[0];
    assert_eq!([row.workload.dated, row.hours.dated, row.data.dated, row.exit.dated], [Some(date!(2027 - 01 - 15)); 4]);
    assert_eq!(renewal.checklist.values().filter(|answer| answer.dated.is_some()).count(), 8);
    assert_eq!(
        app.lead().open(Number(2), "").await.texts(".next-steps a"),
        ["Give a low and a high case beside the hours"]
    );
}

#[tokio::test]
async fn money_opens_on_the_running_budget_and_gives_each_month_its_share() {
    let app = TestApp::start().await;
    let budget = |team, amount| json!({"team": team, "from": "2027-01-01", "to": "2027-12-31", "amount": amount});
    let policy = json!({"currency": "USD", "budgets": [budget("", "365000"), budget("Research", "100000")]});
    set_policy(&app, policy).await;
    app.approved(training().with("team", "Research")).await;

    let year = app.auditor().get("/spend").await;
    let february = app.auditor().get("/spend?from=2027-02-01&to=2027-02-28").await;

    assert_eq!(year.texts("#money dd > span"), ["USD 365,000.00", "USD 5,083.00"]);
    assert_eq!(year.texts(".months tbody tr:nth-child(2) > *"), ["Feb 2027", "28,000", "5,083", "No bill", ""]);
    assert_eq!(year.texts(".months tbody th").len(), 12);
    assert_eq!(february.texts("#money dd > span")[0], "USD 28,000.00");
    let few_days = app.auditor().get("/spend?from=2027-02-03&to=2027-02-05").await;
    assert_eq!(few_days.texts("#money dd")[0], "USD 28,000.001 Feb to 28 Feb 2027", "both count by whole months");
    let file = year.follow("These days, as CSV").await;
    assert!(file.body().contains("team,Research,2027-01-01,2027-12-31,USD,,,,5083"), "{}", file.body());
}

#[tokio::test]
async fn a_check_shows_what_the_deleter_noted() {
    let app = TestApp::start().await;
    let number = app.approved(training().with("rows[0].exit.deleted_by", "Rita Mensah")).await;
    app.set_date(date!(2027 - 02 - 15));
    duty(app.lead(), number, "delete").await.form("Confirm").fill("note", "Bucket eu-7 is empty").send().await;

    duty(app.lead(), number, "check").await.assert_shows("Bucket eu-7 is empty").assert_shows("Proof of the deletion");
}

#[tokio::test]
async fn the_first_page_of_a_dossier_says_that_its_rental_was_cancelled() {
    let app = TestApp::start().await;
    let number = app.approved(training()).await;
    app.lead().open(number, "/cancel").await.form("Cancel").fill("reason", "Plans changed").send().await;

    let first_page = app.auditor().open(number, "/dossier").await.texts(".memo").concat();

    assert!(first_page.contains("The rental was cancelled on 15 Jan 2027"), "{first_page}");
}

#[tokio::test]
async fn the_admins_history_is_in_words() {
    let app = TestApp::start().await;
    app.configure(|settings| settings.solo = true).await;

    let values = app.admin().get("/admin/history").await.texts(".changes :is(del, ins)");

    assert!(values.contains(&"Now: Yes".into()), "{values:?}");
    assert!(!values.iter().any(|value| value.ends_with("true") || value.ends_with("false")), "{values:?}");
}
