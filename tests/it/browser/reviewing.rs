//! The review on a screen and the memo on paper.

use base64::{Engine, engine::general_purpose::STANDARD};
use fantoccini::{Locator, key::Key};
use rentgate::domain::{access::Role, policy::Condition, record::ReviewState};
use serde_json::{Value, json};

use super::emulate;
use crate::{
    accounts::forms::app_with_local_webhooks,
    policy::{for_2027, set_policy, two_reviewers},
    rental::signed::signed_contract,
    review::brief::three_offers,
    support::{Browser, JavaScript, Program, TestApp, eventually, rentgate, training},
};

async fn height(browser: &Browser, css: &str) -> f64 {
    browser.client.find(Locator::Css(css)).await.unwrap().rectangle().await.unwrap().3
}

/// On A4 and on Letter.
async fn printed_pages(browser: &Browser) -> Vec<usize> {
    let mut pages = Vec::new();
    for (width, height) in [(8.27, 11.69), (8.5, 11.0)] {
        let printed = browser.dev_tools("Page.printToPDF", json!({"paperWidth": width, "paperHeight": height})).await;
        let pdf = STANDARD.decode(printed["data"].as_str().unwrap()).unwrap();
        pages.push(memchr::memmem::find_iter(&pdf, b"/Type /Page\n").count());
    }
    pages
}

#[tokio::test]
#[ignore = "needs Chromium"]
async fn no_review_of_the_demo_is_long() {
    let demo = Program::start(rentgate().arg("demo"));
    let browser = Browser::open(&demo.url, JavaScript::On).await;
    browser.goto("/sign-in").await;
    browser.click("Reviewer").await;
    browser.goto("/evaluations").await;
    let records = browser.client.find_all(Locator::Css(".records tr")).await.unwrap().len();
    assert!(records > 10);

    for number in 1..=records {
        browser.goto(&format!("/evaluations/{number}")).await;
        emulate(&browser, 1280, "light").await;
        assert!(height(&browser, "body").await <= 2_500.0, "RG-{number}");
        emulate(&browser, 360, "light").await;
        // Two screens of a phone, and one more for each further row and each set of questions.
        let screens = 1 + browser.client.find_all(Locator::Css(".brief header")).await.unwrap().len();
        assert!(height(&browser, ".brief").await <= screens as f64 * 640.0, "RG-{number}");
    }
}

#[tokio::test]
#[ignore = "needs Chromium"]
async fn the_memo_is_one_page_however_much_is_written() {
    let app = TestApp::start().await;
    let second = app.person("Kim Lee", &[Role::Reviewer]).await;
    app.configure(|settings| settings.policy.rules = two_reviewers(Condition::Commitment)).await;
    let browser = Browser::open(&app.app.public_url, JavaScript::Off).await;
    browser.be(app.auditor()).await;
    let long = |word: &str| format!("{word} 研究基盤 WIDE WORDS ").repeat(40);
    let mut draft =
        three_offers().with("title", long("Title")).with("team", long("Team")).with("reference", long("PO"));
    let texts = "workload.dataset workload.run hours.source hours.stopped_by data.system data.approver exit.artifact \
                 exit.stored_at exit.deleted_by exit.checked_by supply.what quotes[0].why_chosen quotes[0].provider \
                 quotes[1].provider quotes[2].provider";
    for path in texts.split(' ') {
        draft = draft.with(&format!("rows[0].{path}"), long(path) + ".");
    }

    for rows in 1..=4 {
        let number = app.lead().submit(draft.clone().with("rows", vec![&draft.0["rows"][0]; rows])).await;
        app.reviewer().approve(number).await;
        second.approve(number).await;
        browser.goto(&format!("/evaluations/{}/memo", number.0)).await;
        browser.assert_shows("Decision: Rent").await;
        assert_eq!(printed_pages(&browser).await, [1, 1], "{rows} rows, approved");

        let changes: Vec<_> = texts.split(' ').map(|path| format!("rows[0].{path}")).collect();
        let changes: Vec<(&str, Value)> = changes.iter().map(|path| (path.as_str(), json!(long(path)))).collect();
        app.lead().edit(number, &changes).await;
        app.lead().send_for_review(number).await;
        app.reviewer().approve(number).await;
        browser.client.refresh().await.unwrap();
        assert_eq!(printed_pages(&browser).await, [1, 1], "{rows} rows, amended");
    }
}

#[tokio::test]
#[ignore = "needs Chromium"]
async fn enter_in_a_note_or_on_a_tick_decides_nothing() {
    let app = TestApp::start().await;
    let number = app.lead().submit(training().without("rows[0].exit.checked_by")).await;
    let browser = Browser::open(&app.app.public_url, JavaScript::Off).await;
    browser.be(app.reviewer()).await;
    browser.goto("/evaluations/1/send-back").await;

    let find = async |css| browser.client.find(Locator::Css(css)).await.unwrap();
    find("[name='note.rows[0].exit.checked_by']")
        .await
        .send_keys(&format!("Who?{}Not Rita", Key::Enter))
        .await
        .unwrap();
    find("[name=fields]:checked").await.send_keys(&Key::Enter).await.unwrap();

    assert_eq!(app.record(number).await.state.review, ReviewState::InReview);
    browser.click("Send back to").await;
    assert_eq!(app.record(number).await.state.sent_back.unwrap().fields[0].note, "Who?\nNot Rita");
}

#[tokio::test]
#[ignore = "needs Chromium"]
async fn on_a_slow_line_a_double_click_a_reload_and_back_lose_nothing() {
    let app = app_with_local_webhooks().await;
    let browser = Browser::open(&app.app.public_url, JavaScript::Off).await;
    browser.be(app.admin()).await;
    browser.slow_down(300).await;
    let link = async || {
        let shown = eventually("the link", async || browser.client.find(Locator::Css(".secret code")).await.ok()).await;
        shown.prop("textContent").await.unwrap().unwrap()
    };

    browser.goto("/admin/people").await;
    browser.fill_all(&[("Name", "Noor Aziz"), ("E-mail", "noor@example.com")]).await;
    browser.tick("Lead").await;
    double_click(&browser).await;
    let first = link().await;
    browser.client.refresh().await.unwrap();
    assert_eq!(link().await, first);
    assert_eq!(app.stranger().get(&first).await.status, 200);

    browser.goto("/admin/webhooks/new").await;
    browser.fill_all(&[("Name", "Chat"), ("Address", &app.app.url("/hook"))]).await;
    browser.tick("Data").await;
    double_click(&browser).await;
    link().await;
    assert_eq!(app.admin().get("/admin/webhooks").await.texts(".entries a"), ["Chat"]);

    browser.goto("/admin/organisation").await;
    browser.fill("What is your organisation", "Acme").await;
    browser.click("Save").await;
    browser.client.back().await.unwrap();
    browser.fill("What is your organisation", "Test").await;
    browser.click("Save").await;
    let stored = app.admin().get("/admin/organisation").await.form("Save").value("organisation").to_owned();
    assert!(stored == "Test" || browser.text().await.contains("so nothing was saved"), "{stored}");
}

/// On the page's main button, with time for the first request to arrive in between.
async fn double_click(browser: &Browser) {
    let script = "const button = document.querySelector('main .button.primary');
        button.scrollIntoView({block: 'center'});
        const {x, y} = button.getBoundingClientRect();
        return {x: x + 8, y: y + 8};";
    let at = browser.client.execute(script, vec![]).await.unwrap();
    let click = json!({"x": at["x"], "y": at["y"], "tapCount": 2, "gestureSourceType": "mouse"});
    browser.dev_tools("Input.synthesizeTapGesture", click).await;
}

#[tokio::test]
#[ignore = "needs Chromium"]
async fn a_months_report_prints_on_one_page_however_long_its_lists_are() {
    let app = TestApp::start().await;
    let names: Vec<_> = (1..=12).map(|number| format!("{number} {}", "研究基盤 WIDE WORDS ".repeat(5))).collect();
    let budget = |team: &String| for_2027(Some(team), 1000);
    let policy = json!({"currency": "USD", "budgets": Vec::from_iter(names.iter().map(budget))});
    set_policy(&app, policy).await;
    for (name, currency) in names.iter().zip(["USD", "USD", "JPY"].iter().cycle()) {
        let contract = signed_contract().with("title", name).with("team", name);
        let contract = contract.with("rows[0].supply.provider", name).with("rows[0].quotes[0].provider", name);
        app.lead().create(contract.with("rows[0].quotes[0].currency", currency)).await;
    }
    let browser = Browser::open(&app.app.public_url, JavaScript::Off).await;
    browser.be(app.reviewer()).await;

    browser.goto("/portfolio/report").await;

    browser.assert_shows("The download has").await;
    assert_eq!(printed_pages(&browser).await, [1, 1]);
}
