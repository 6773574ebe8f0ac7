//! A whole rental on one page, and a copy confirmed on one.

use rentgate::domain::{
    access::Role,
    record::{Number, ReviewState},
};
use serde_json::json;
use time::macros::date;

use crate::support::{Filled, TestApp, reserved, training};

/// What must be typed for a plain rental, by the labels of its inputs.
pub const PLAIN_ANSWERS: [(&str, &str); 12] = [
    ("What do you call", "Support fine-tune"),
    ("How many GPUs?", "8"),
    ("What is the first day", "2027-02-01"),
    ("What is the last day", "2027-02-14"),
    ("Which dataset", "tickets"),
    ("Which run", "3"),
    ("What does the run produce", "An adapter"),
    ("Who stops", "Rita Mensah"),
    ("Which system", "Warehouse"),
    ("Who may approve", "Noor Aziz"),
    ("Where will it be stored", "Model registry"),
    ("Who checks", "Noor Aziz"),
];

pub fn plain_rental(form: Filled) -> Filled {
    without_the_offers(form).tick("Every GPU runs all day").tick("Take the usual way out")
}

pub fn without_the_offers(form: Filled) -> Filled {
    let form = PLAIN_ANSWERS.into_iter().fold(form, |form, (label, value)| form.fill(label, value));
    let form = form.fill("Which team", "Research").fill("From which provider", "Provider A");
    form.tick("On demand").tick("Training").tick("A copy leaves")
}

/// Saves a plain rental, and gives the form of its first quote, with a rate in dollars.
pub async fn first_quote(app: &TestApp, button: &str) -> Filled {
    let page = plain_rental(app.lead().get("/evaluations/new").await.form("Save and add a quote")).send().await;
    page.form(button).fill("Rate", "2.10").fill("Currency", "USD")
}

#[tokio::test]
async fn two_ticks_take_what_follows_from_other_answers() {
    let app = TestApp::start().await;

    let page = first_quote(&app, "Save").await.send().await;

    page.assert_shows("Ready for a decision").assert_shows("USD 5,644.80").assert_shows("Research");
    page.assert_lacks("Row 1").assert_lacks("Time zone").assert_lacks("Warning");
    let row = app.record(Number(1)).await.content.to_json()["rows"][0].take();
    let hours = json!({
        "basis": "assumption", "window_start": "2027-02-01", "window_end": "2027-02-14", "around_the_clock": true,
        "stopped_by": "Rita Mensah", "dated": "2027-01-15",
    });
    let exit = json!({
        "artifact": "An adapter", "stored_at": "Model registry", "deleted_by": "Rita Mensah",
        "checked_by": "Noor Aziz", "check_date": "2027-02-21", "dated": "2027-01-15",
    });
    assert_eq!([&row["hours"], &row["exit"], &row["demand"]], [&hours, &exit, &json!(null)]);
    assert_eq!([&row["quotes"][0]["provider"], &row["quotes"][0]["model"]], ["Provider A", "on_demand"]);
    assert_eq!(app.actions(Number(1)).await, ["created", "edited"]);
    app.assert_verified();
}

#[tokio::test]
async fn the_figures_are_worked_out_without_saving() {
    let app = TestApp::start().await;
    let form = plain_rental(app.lead().get("/evaluations/new").await.form("Update the figures"));

    let page = form
        .tick("Every GPU")
        .fill("How many hours", "8*12*10")
        .tick("An assumption")
        .fill("Who checks", "tbd")
        .send()
        .await;

    page.assert_shows("= 960").assert_shows("It will be: 21 Feb 2027");
    assert_eq!(page.texts(".next-steps a"), ["Name who checks that the copy was deleted: “tbd” is not an answer"]);
    assert_eq!(app.lead().open(Number(1), "").await.status, 404);
}

#[tokio::test]
async fn a_figure_that_cannot_be_read_is_never_called_ready() {
    let app = TestApp::start().await;
    let form = plain_rental(app.lead().get("/evaluations/new").await.form("Update the figures"));

    let page = form.fill("How many hours", "8*").send().await;

    assert_eq!(page.texts("#outlook .finding"), ["“8*” cannot be worked out. Write a sum like 16*12*24"]);
    page.assert_lacks("Ready for a decision");
}

#[tokio::test]
async fn an_empty_page_invents_nothing_and_a_title_alone_starts_a_record() {
    let app = TestApp::start().await;

    let page = app.lead().get("/evaluations/new").await.form("Save").send().await;
    app.lead().post("/evaluations/new", &[("about:title", "Sweep")]).await.assert_shows("Sweep");

    assert_eq!(app.record(Number(1)).await.content.to_json()["rows"], json!([{"id": "r1-1"}]));
    assert_eq!(page.follow("Keep writing").await.texts("h1"), ["Title and reference"]);
    assert_eq!(app.lead().open(Number(2), "").await.follow("Keep writing").await.texts("h1"), ["The rental"]);
}

#[tokio::test]
async fn a_copy_is_confirmed_and_dated_on_one_page_with_its_checklist() {
    let app = TestApp::start().await;
    let number = app.approved(reserved()).await;
    app.set_date(date!(2027 - 01 - 20));

    let page = app.lead().open(number, "").await.follow("Start from this one").await;
    let form = page.assert_shows("confirm that a price still holds").form("Save");
    assert_eq!(app.lead().open(Number(2), "").await.status, 404, "nothing is made until it is saved");
    let form = form.fill("What is the first day", "2027-03-01").fill("What is the last day", "2027-03-14");
    let page = form.tick("Take the usual way out").send().await;
    let page = page.follow("Quotes").await.form("Choose").send().await;

    page.assert_shows("Ready for a decision");
    let copy = app.record(Number(2)).await.content;
    assert!(copy.checklist.values().all(|answer| answer.dated == Some(date!(2027 - 01 - 20))));
    assert_eq!(copy.rows[0].data.dated, Some(date!(2027 - 01 - 20)));
    assert_eq!(copy.rows[0].exit.check_date, Some(date!(2027 - 03 - 21)));
}

#[tokio::test]
async fn a_copy_that_is_already_saved_is_confirmed_in_one_step() {
    let app = TestApp::start().await;
    app.lead().create(training()).await;

    let page = app.lead().post("/evaluations/1/copy", &[]).await;

    let confirm = page.form("Confirm the rest");
    app.lead().edit(Number(2), &[("title", json!("Changed meanwhile"))]).await;
    let outdated = confirm.send().await;
    assert_eq!((outdated.status, app.record(Number(2)).await.content.rows[0].exit.dated), (409, None));

    let confirm = outdated.form("Confirm the rest");
    for _ in 0..2 {
        confirm.send().await.assert_shows("Ready for a decision").assert_shows("Confirmed.");
    }
    assert_eq!(app.actions(Number(2)).await, ["created", "edited", "edited"]);
}

#[tokio::test]
async fn a_team_of_one_goes_straight_to_the_decision() {
    let app = TestApp::start().await;
    app.configure(|settings| settings.solo = true).await;
    let ada = app.person("Ada Obi", &[Role::Lead, Role::Reviewer]).await;

    let page = plain_rental(ada.get("/evaluations/new").await.form("Save")).send().await;
    assert!(!page.texts(".masthead a").contains(&"Queue".into()));
    page.assert_lacks("for review").form("Go to the decision").send().await.form("Approve").send().await;

    assert_eq!(app.record(Number(1)).await.state.review, ReviewState::Approved);
}

#[tokio::test]
async fn the_pages_of_a_long_record_are_cut_and_stay_small() {
    let app = TestApp::start().await;
    let quote = &training().0["rows"][0]["quotes"][0];
    let row = training().with("rows[0].quotes", vec![quote; 50]).0["rows"][0].take();
    let number = app.lead().create(training().with("rows", vec![row; 26])).await;

    let overview = app.lead().open(number, "").await;
    let quotes = overview.follow("50 quotes").await;
    for page in [&overview, &quotes, &overview.follow("Row 1:").await, &quotes.follow("Costs in full").await] {
        assert!(page.status == 200 && page.bytes.len() < 700_000, "{}: {} bytes", page.url, page.bytes.len());
    }
    assert_eq!([&overview, &overview.follow("Next page").await].map(|page| page.texts("#rows li").len()), [25, 1]);
    assert_eq!(quotes.texts(".quotes thead th").len(), 50);
}

#[tokio::test]
async fn a_sign_beside_the_rate_chooses_the_currency_and_is_never_overruled() {
    let app = TestApp::start().await;
    let form = first_quote(&app, "Save").await;

    for (typed, currency) in [("€2.50", "USD"), ("$2.50", "EUR")] {
        let refused = form.clone().fill("Rate", typed).fill("Currency", currency).send().await;
        assert_eq!(refused.errors(), [format!("“{typed}” is not in {currency}. Change the sign or the currency")]);
    }
    form.fill("Rate", "2,50 €").fill("Currency", "").send().await.assert_shows("EUR 6,720.00");
}

#[tokio::test]
async fn a_rate_is_read_with_the_unit_that_is_typed_after_it() {
    let app = TestApp::start().await;
    let form = first_quote(&app, "Update the figures").await;

    form.clone().fill("Rate", "$2.49/hr").send().await.assert_shows("USD 6,693.12");
    form.fill("Rate", "1,460 per month").send().await.assert_shows("USD 5,376.00");
}
