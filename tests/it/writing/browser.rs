//! The lead's pages in Chromium, with the script and without it.

use fantoccini::{Locator, elements::Element};
use rentgate::domain::record::{Number, ReviewState};
use serde_json::json;

use super::one_page::PLAIN_ANSWERS;
use crate::support::{Browser, JavaScript, TestApp, eventually, training};

async fn as_lead(app: &TestApp, javascript: JavaScript) -> Browser {
    let browser = Browser::open(&app.app.public_url, javascript).await;
    browser.be(app.lead()).await;
    browser.checking_each_page(javascript == JavaScript::On)
}

/// Waits for the script to show these words, or presses the button that stands in for it.
async fn worked_out(browser: &Browser, javascript: JavaScript, words: &str) {
    if javascript == JavaScript::Off {
        browser.click("Update the figures").await;
    }
    eventually(words, async || browser.text().await.contains(words).then_some(())).await;
}

#[tokio::test]
#[ignore = "needs Chromium and axe-core"]
async fn a_plain_rental_goes_from_home_to_review_with_its_quote() {
    for javascript in [JavaScript::On, JavaScript::Off] {
        let app = TestApp::start().await;
        let browser = as_lead(&app, javascript).await;
        browser.goto("/").await;

        browser.click("New evaluation").await;
        assert!(!browser.text().await.contains("Which dataset"), "it is revealed by the choice");
        for choice in ["On demand", "Training", "A copy leaves", "Every GPU runs all day", "Take the usual way out"] {
            browser.tick(choice).await;
        }
        browser.fill_all(&PLAIN_ANSWERS).await;
        worked_out(&browser, javascript, "Ready for a decision").await;
        browser.click("Save and add a quote").await;
        browser.fill_all(&[("Currency", "USD"), ("Rate", "16.80/8")]).await;
        worked_out(&browser, javascript, "USD 5,644.80").await;
        browser.click("Save").await;
        browser.click("Send for review").await;

        assert_eq!(app.record(Number(1)).await.state.review, ReviewState::InReview);
    }
}

/// Types into the open quote by the keys of its fields. A value after `>` opens the fold with that heading.
async fn fill_quote(browser: &Browser, values: &[(&str, &str)]) {
    for &(key, value) in values {
        if key == ">" {
            browser.tick(value).await;
        } else {
            let input = browser.client.find(Locator::Css(&format!("#quote [name$=':{key}']"))).await.unwrap();
            browser.type_into(&input, value).await;
        }
    }
}

#[tokio::test]
#[ignore = "needs Chromium and axe-core"]
async fn three_quotes_in_three_shapes_are_ranked_with_no_arithmetic_by_hand() {
    for javascript in [JavaScript::On, JavaScript::Off] {
        let app = TestApp::start().await;
        let browser = as_lead(&app, javascript).await;
        browser.goto("/compare").await;
        let need = [("How many GPUs?", "64"), ("First day", "2027-02-01"), ("Last day", "2027-07-31")];
        browser.fill_all(&need).await;
        browser.fill("GPU-hours", "200,000").await;

        // 8 nodes × 6 months × 12,000.
        let by_the_node = [
            ("provider", "Alder"),
            ("model", "reserved"),
            ("rate", "12,000"),
            ("rate_per", "node_month"),
            ("currency", "USD"),
            ("nodes", "8"),
            ("gpus_per_node", "8"),
            ("term_months", "6"),
            ("prepayment.share", "25%"),
        ];
        // (32 × 28 + 64 × 153) days × 24 × 2 = EUR 513,024, or USD 564,326.40.
        let with_a_ramp = [
            ("provider", "Birch"),
            ("model", "reserved"),
            ("rate", "2"),
            ("currency", "EUR"),
            (">", "GPUs arrive in steps"),
            ("ramp.0.from", "2027-02-01"),
            ("ramp.0.gpus", "32"),
            ("ramp.1.from", "2027-03-01"),
            ("ramp.1.gpus", "64"),
            (">", "Compare with quotes in another currency"),
            ("exchange.rate", "1.10"),
        ];
        let a_total = [("provider", "Cedar"), ("model", "scheduled"), ("currency", "USD"), ("amount", "590,000")];
        fill_quote(&browser, &by_the_node).await;
        for values in [&with_a_ramp[..], &a_total] {
            browser.click("Add another quote").await;
            fill_quote(&browser, values).await;
        }

        worked_out(&browser, javascript, "USD 25,674 more").await;
        for words in ["USD 576,000", "USD 144,000", "USD 11,674 more", "EUR 513,024", "Cheapest"] {
            browser.assert_shows(words).await;
        }
        assert!(!browser.text().await.contains("Why take this one"));
        browser.click("Choose Alder").await;
        browser
            .fill_all(&[("Why take this one", "All GPUs from the first day"), ("What do you call", "Cluster")])
            .await;
        browser.click("Save as an evaluation").await;

        browser.assert_shows("USD 576,000.00").await;
        assert_eq!(app.record(Number(1)).await.content.rows[0].quotes.len(), 3);
    }
}

#[tokio::test]
#[ignore = "needs Chromium"]
async fn on_a_slow_line_a_page_from_the_back_forward_cache_saves_what_it_shows() {
    for javascript in [JavaScript::On, JavaScript::Off] {
        let app = TestApp::start().await;
        let number = app.lead().create(training()).await;
        let browser = as_lead(&app, javascript).await.checking_each_page(false);
        browser.slow_down(300).await;
        let save_and_go_back = async |label, value| {
            browser.fill(label, value).await;
            browser.client.execute("window.isKept = true", vec![]).await.unwrap();
            browser.click("Save").await;
            browser.client.back().await.unwrap();
            assert_eq!(browser.client.execute("return window.isKept", vec![]).await.unwrap(), json!(true));
        };

        browser.goto("/evaluations/1/edit/row.r1-1.hours").await;
        for hours in ["2000", "1800", "900"] {
            save_and_go_back("How many hours", hours).await;
            assert_eq!(app.record(number).await.content.rows[0].hours.expected.unwrap().to_string(), hours);
        }

        browser.goto("/evaluations/new").await;
        for title in ["Swep", "Sweep"] {
            save_and_go_back("What do you call", title).await;
        }
        assert_eq!(app.record(Number(2)).await.content.title, "Sweep");
        assert_eq!(app.lead().open(Number(3), "").await.status, 404);

        for _ in 0..2 {
            browser.goto("/evaluations/1").await;
            browser.tick("More").await;
            browser.click("Add a row").await;
            browser.click("Save").await;
            browser.client.back().await.unwrap();
            browser.client.back().await.unwrap();
        }
        assert_eq!(app.record(number).await.content.rows.len(), 3);
    }
}

#[tokio::test]
#[ignore = "needs Chromium"]
async fn a_half_typed_date_stays_in_view_so_that_the_browser_can_point_at_it() {
    let app = TestApp::start().await;
    app.lead().create(training().without("rows[0].hours")).await;
    let browser = as_lead(&app, JavaScript::Off).await;
    let has_focus = async |input: &Element| {
        browser.client.active_element().await.unwrap().attr("id").await.unwrap() == input.attr("id").await.unwrap()
    };

    browser.goto("/evaluations/1/edit/row.r1-1.hours").await;
    browser.tick("A past run").await;
    let start = browser.input("When did it start").await;
    start.send_keys("12").await.unwrap();
    browser.tick("An assumption").await;
    browser.tick("Save and continue").await;
    assert!(has_focus(&start).await);

    browser.goto("/evaluations/1/edit/row.r1-1.supply").await;
    browser.tick("Contract and renewal").await;
    let notice = browser.input("What is the last day to decline").await;
    notice.send_keys("12").await.unwrap();
    browser.tick("Contract and renewal").await;
    browser.tick("Save and continue").await;
    assert!(has_focus(&notice).await);
}
