//! From a request to a checked deletion, in Chromium and by real mail. The lead types none of the four items.

use fantoccini::Locator;
use rentgate::domain::{
    field::{Part, Section},
    record::Number,
    rental::Phase,
};
use tempfile::NamedTempFile;
use time::macros::date;

use crate::{
    notify::smtp::{MailServer, app_with_mail},
    support::{Browser, JavaScript, TestApp},
};

#[tokio::test]
#[ignore = "needs Chromium and axe-core"]
async fn with_javascript() {
    story(JavaScript::On).await;
}

#[tokio::test]
#[ignore = "needs Chromium"]
async fn without_javascript() {
    story(JavaScript::Off).await;
}

async fn story(javascript: JavaScript) {
    let (app, mut mail) = app_with_mail().await;
    let browser = Browser::open(&app.app.public_url, javascript).await.checking_each_page(javascript == JavaScript::On);
    browser.be(app.admin()).await;
    browser.goto("/admin/asking").await;
    browser.tick("Require a yes").await;
    browser.click("Save").await;
    browser.click("Switch the link on").await;
    let request_link = browser.client.find(Locator::Css(".secret code")).await.unwrap().text().await.unwrap();

    open_as_a_stranger(&browser, &request_link).await;
    browser
        .fill_all(&[("What do you need", "Ranking model"), ("Which hardware", "H100"), ("About how many", "16")])
        .await;
    browser
        .fill_all(&[("From which day", "2027-02-01"), ("Your name", "Sam Okafor"), ("Your e-mail", "sam@example.com")])
        .await;
    browser.click("Send the request").await;
    browser.assert_shows("It is waiting for a lead").await;
    let senders_page = link_for("sam", &app, &mut mail).await;

    browser.be(app.lead()).await;
    browser.goto("/").await;
    browser.click("Ranking model").await;
    browser.click("Take it").await;
    browser.goto("/evaluations/1/edit/row.r1-1.supply").await;
    browser.tick("On demand").await;
    browser.fill("From which provider", "Provider A").await;
    browser.click("Save and close").await;

    open_as_a_stranger(&browser, &senders_page).await;
    browser.assert_shows("Its lead is Rita Mensah").await;
    answer_the_four_items(&browser).await;

    browser.be(app.lead()).await;
    browser.goto(&link_for("rita", &app, &mut mail).await).await;
    ask(&browser, "Ask Noor Aziz", "noor@example.com").await;
    open_as_a_stranger(&browser, &link_for("noor", &app, &mut mail).await).await;
    browser.assert_shows("clicks-2026").await;
    browser.tick("Yes").await;
    browser.click("Send the answer").await;

    browser.be(app.lead()).await;
    browser.goto(&link_for("rita", &app, &mut mail).await).await;
    browser.click("Send for review").await;
    browser.be(app.reviewer()).await;
    browser.goto(&link_for("yuki", &app, &mut mail).await).await;
    browser.click("Approve").await;
    browser.assert_shows("Approved to rent").await;

    follow_it_to_the_end(&browser, &app, &mut mail).await;

    let record = app.record(Number(1)).await;
    assert_eq!(record.state.rental.phase(), Some(Phase::Closed));
    for item in Section::ITEMS {
        let writer = &record.state.written[&Part::Section(record.content.rows[0].id.clone(), item)].by;
        assert_eq!(writer.name, "Sam Okafor (by link)");
    }
    assert_eq!(record.state.evidence.attachments[0].stamp.by.name, "Sam Okafor (by link)");
    app.assert_verified();
}

/// The link in the latest mail to this person.
async fn link_for(person: &str, app: &TestApp, server: &mut MailServer) -> String {
    app.catch_up().await;
    let mails = server.take();
    let latest = mails.iter().rfind(|mail| mail.to.starts_with(person));
    latest.unwrap_or_else(|| panic!("no mail for {person} among {mails:?}")).link().into()
}

async fn open_as_a_stranger(browser: &Browser, link: &str) {
    browser.client.delete_all_cookies().await.unwrap();
    browser.goto(link).await;
}

async fn ask(browser: &Browser, link: &str, email: &str) {
    browser.click(link).await;
    browser.fill("Their e-mail", email).await;
    browser.click("Ask").await;
    browser.assert_shows(&format!("by mail to {email}")).await;
}

async fn answer_the_four_items(browser: &Browser) {
    assert!(!browser.text().await.contains("Which dataset"), "it is revealed by the choice");
    for choice in ["Training", "GPU-hours", "An assumption", "A copy leaves"] {
        browser.tick(choice).await;
    }
    let answers = [
        ("Which dataset", "clicks-2026"),
        ("Which run", "ranker 7"),
        ("What does the run produce", "A ranker"),
        ("What is the last day", "2027-02-14"),
        ("How many hours", "5,000"),
        ("Who stops", "Rita Mensah"),
        ("Which system", "The lake"),
        ("Who may approve", "Noor Aziz"),
        ("What do you keep", "The weights"),
        ("Where will it be stored", "The registry"),
        ("Who deletes", "Sam Okafor"),
        ("Who checks", "not sure yet"),
        ("On which day", "2027-02-16"),
    ];
    browser.fill_all(&answers).await;
    browser.click("Send the answers").await;
    browser.assert_shows("“not sure yet” is not an answer").await;
    browser.fill("Who checks", "Noor Aziz").await;
    browser.click("Send the answers").await;
    browser.assert_shows("Your answers have arrived").await;
}

async fn follow_it_to_the_end(browser: &Browser, app: &TestApp, mail: &mut MailServer) {
    browser.be(app.lead()).await;
    browser.goto("/evaluations/1/duties/r1-1.delete").await;
    ask(browser, "Ask Sam Okafor", "sam@example.com").await;
    link_for("sam", app, mail).await;
    app.set_date(date!(2027 - 02 - 15));
    browser.goto("/evaluations/1/duties/r1-1.stop").await;
    browser.click("Confirm the stop").await;

    let proof = NamedTempFile::with_suffix(".log").unwrap();
    std::fs::write(&proof, "removed 3 volumes").unwrap();
    open_as_a_stranger(browser, &link_for("sam", app, mail).await).await;
    browser.fill("File", proof.path().to_str().unwrap()).await;
    browser.click("Attach").await;
    browser.click("Confirm the deletion").await;
    browser.assert_shows("recorded as done on 15 Feb 2027").await;

    browser.be(app.lead()).await;
    browser.goto("/evaluations/1/duties/r1-1.check").await;
    ask(browser, "Ask Noor Aziz", "noor@example.com").await;
    open_as_a_stranger(browser, &link_for("noor", app, mail).await).await;
    browser.tick("Nothing is left").await;
    browser.click("Record the check").await;
    browser.assert_shows("That is recorded").await;
}
