use rentgate::hash::sha256;

use crate::{
    exports::{column, csv, declined, export},
    support::{TestApp, training},
};

#[tokio::test]
async fn a_sample_can_be_drawn_again_from_its_seed_by_anyone() {
    let app = TestApp::start().await;
    for _ in 0..4 {
        app.approved(training()).await;
        declined(&app, training()).await;
    }
    let population = export(&app, "what=decisions").await;
    let mut by_hand = column(&population, "Event");
    by_hand.sort_by_key(|event| sha256(format!("FY27 & Prüfung:{event}").as_bytes()));

    let form =
        app.auditor().get("/audit/sample").await.form("Draw").fill("Seed", "FY27 & Prüfung").fill("How many", "3");
    let page = form.send().await;
    for _ in 0..8 {
        declined(&app, training()).await;
    }

    page.assert_shows("3 of 8 decisions");
    assert_eq!(column(&csv(&page.follow("Download as CSV").await), "Event"), by_hand[..3]);
    assert_eq!(page.follow("Lasting link").await.texts(".entries a"), page.texts(".entries a"));
    form.fill("How many", "100").fill("Decision", "rent").send().await.assert_shows("4 of 4 decisions");
}

#[tokio::test]
async fn a_sample_needs_a_seed_and_a_size() {
    let app = TestApp::start().await;

    let page = app.auditor().get("/audit/sample").await.form("Draw").fill("How many", "0").send().await;

    assert_eq!(
        page.errors(),
        ["Give a seed: any words or number of your own choosing", "Draw from 1 to 1000 decisions"]
    );
}
