//! The quote grid, in a record and as a quick comparison. Every price here is made up.

use rentgate::domain::{access::Role, evaluation::Model, record::Number};
use serde_json::json;

use crate::{
    support::{Filled, Reply, TestApp, reserved, training},
    usage::upload,
};

const GRID: &str = "/quotes/r1-1";

/// Fills the column at this position, by the keys of its fields.
pub fn column(form: Filled, position: usize, values: &[(&str, &str)]) -> Filled {
    let providers = form.values().into_iter().filter_map(|(name, _)| name.strip_suffix(":provider"));
    let part = providers.map(String::from).nth(position).unwrap();
    values.iter().fold(form, |form, (key, value)| form.fill(&format!("{part}:{key}"), value))
}

fn on_demand(form: Filled, position: usize, provider: &str, rate: &str) -> Filled {
    column(form, position, &[("provider", provider), ("model", "on_demand"), ("rate", rate), ("currency", "USD")])
}

fn ranks(page: &Reply) -> Vec<String> {
    page.texts(".quote-figures .tag")
}

#[tokio::test]
async fn opening_and_saving_the_grid_changes_nothing() {
    let app = TestApp::start().await;
    for draft in [training(), training().without("rows[0].quotes")] {
        let number = app.lead().create(draft).await;
        app.lead().open(number, GRID).await.form("Save").send().await.assert_shows("Nothing was changed");
    }
}

#[tokio::test]
async fn choosing_unchooses_the_others_asks_why_and_rewrites_the_supply() {
    let app = TestApp::start().await;
    let number = app.lead().create(training()).await;
    let form = on_demand(app.lead().open(number, GRID).await.form("Save"), 1, "Birch", "4");

    let page = column(form, 1, &[("hardware", "H200")]).tick("Choose quote 2").send().await;

    page.assert_shows("costs USD 1,717.00 less. Say why");
    let row = app.record(number).await.content.rows.remove(0);
    assert_eq!(Vec::from_iter(row.quotes.iter().map(|quote| quote.chosen)), [false, true]);
    assert_eq!([&row.supply.provider, &row.supply.what], ["Birch", "H200"]);
    assert!(row.demand.is_empty());
    app.lead().open(number, "/edit/row.r1-1.supply").await.assert_lacks("From which provider");

    let page = column(page.form("Save and close"), 1, &[("why_chosen", "More memory")]).send().await;
    page.assert_shows("USD 6,800.00 from Birch").assert_lacks("Say why");
}

#[tokio::test]
async fn another_way_of_renting_on_the_supply_leaves_the_quote_and_on_the_row_it_takes_the_price_along() {
    let app = TestApp::start().await;
    let draft = || reserved().with("rows[0].quotes[0].model", "reserved");
    let (left, taken) = (app.lead().create(draft()).await, app.lead().create(draft()).await);

    let supply = app.lead().open(left, "/edit/row.r1-1.supply").await.form("Save and close");
    supply.tick("On demand").send().await.assert_shows("so it is no longer chosen");
    app.lead().open(taken, "/edit/row.r1-1").await.form("Save").tick("On demand").send().await;

    for (number, chosen) in [(left, 0), (taken, 1)] {
        let content = app.record(number).await.content;
        assert_eq!((content.needs_checklist(), content.rows[0].chosen_quotes().count()), (false, chosen));
    }
}

#[tokio::test]
async fn two_people_who_choose_at_once_are_told_so_and_leave_one_chosen_quote() {
    let app = TestApp::start().await;
    let quote = |provider| json!({"provider": provider, "amount": "10", "currency": "USD", "quoted_on": "2027-01-08"});
    let number = app.lead().create(training().with("rows[0].quotes", [quote("Alder"), quote("Birch")])).await;
    let wei = app.person("Wei Li", &[Role::Lead]).await;
    let (first, second) = (wei.open(number, GRID).await.form("Save"), app.lead().open(number, GRID).await.form("Save"));

    first.tick("Choose quote 1").send().await;
    let clash = second.tick("Choose quote 2").send().await;
    clash.assert_shows("Wei Li chose Alder while you were choosing").form("Save").send().await;

    let row = app.record(number).await.content.rows.remove(0);
    assert_eq!(Vec::from_iter(row.quotes.iter().map(|it| it.chosen)), [false, true]);
    assert_eq!(row.supply.provider, "Birch");
}

#[tokio::test]
async fn a_quote_that_a_colleague_removes_does_not_hold_up_the_others() {
    let app = TestApp::start().await;
    let other = json!({"provider": "Birch", "rate": "3", "currency": "USD", "quoted_on": "2027-01-08"});
    let quotes = [training().0["rows"][0]["quotes"][0].clone(), other];
    let number = app.lead().create(training().with("rows[0].quotes", quotes)).await;
    let form = app.lead().open(number, GRID).await.form("Save");
    app.lead().open(number, "/remove/row.r1-1.quote.q1-1").await.form("Remove").send().await;

    let form = column(column(form, 0, &[("rate", "9")]), 1, &[("rate", "2.5")]);
    form.tick("Choose quote 2").send().await.assert_shows("your changes to that one were not saved");

    let quotes = app.record(number).await.content.to_json()["rows"][0]["quotes"].take();
    assert_eq!(json!([quotes[0]["rate"], quotes[0]["chosen"], quotes[1]]), json!(["2.5", true, null]));
}

#[tokio::test]
async fn a_share_paid_up_front_is_given_its_day_in_the_same_column() {
    let app = TestApp::start().await;
    let number = app.lead().create(training()).await;
    let form = app.lead().open(number, GRID).await.form("Save");

    column(form, 0, &[("prepayment.share", "25%"), ("prepayment.due", "2027-01-25")]).send().await;

    assert!(app.record(number).await.content.rows[0].first_deposit().is_some());
}

#[tokio::test]
async fn bursts_are_offered_at_the_rate_on_demand_and_an_outage_is_set_against_the_saving() {
    let app = TestApp::start().await;
    let number = app.lead().create(training().without("rows[0].quotes")).await;
    let form = on_demand(app.lead().open(number, GRID).await.form("Update the figures"), 0, "Birch", "3");
    let form = column(form, 1, &[("model", "reserved"), ("rate", "1"), ("gpus", "4"), ("currency", "USD")]);
    let page = form.fill("Cost of a day", "1,000").fill("Its currency", "USD").send().await;

    let page = page.assert_shows("books 4 of the row’s 8 GPUs").form("Buy bursts on demand, at USD 3.00").send().await;

    assert_eq!(page.texts(".quote .price"), ["USD 5,100.00", "USD 2,412.00", "No price yet"]);
    assert_eq!(ranks(&page), ["USD 2,688.00 more", "Cheapest"]);
    page.assert_shows("which an outage of 2.7 days would cost");
    assert_eq!(app.actions(number).await, ["created"]);
}

#[tokio::test]
async fn a_quick_comparison_offers_earlier_prices_and_can_be_saved() {
    let app = TestApp::start().await;
    app.lead().create(training().with("rows[0].quotes[0].rate", "2.99")).await;
    let form = app.lead().get("/compare").await.form("Use Provider A").fill("How many GPUs?", "8").tick("Or assume");
    let page = form.fill("First day", "2027-03-01").fill("Last day", "2027-03-10").send().await;

    let page = on_demand(page.form("Add another quote"), 1, "Birch", "2").send().await;
    assert_eq!(page.texts(".quote .price"), ["USD 5,740.80", "USD 3,840.00", "No price yet", "No price yet"]);
    assert_eq!(app.lead().open(Number(2), "").await.status, 404);
    let page = page.form("Save as an evaluation").fill("What do you call", "Sweep").tick("Choose quote 2").send().await;

    assert_eq!(page.assert_shows("Saved as RG-2").texts(".outlook .price"), ["USD 3,840.00"]);
    let row = app.record(Number(2)).await.content.rows.remove(0);
    assert_eq!((row.supply.model, row.quotes.len()), (Some(Model::OnDemand), 2));
    assert_eq!(row.quotes[0].quoted_on.unwrap().to_string(), "2027-01-08", "an earlier price keeps its date");
}

#[tokio::test]
async fn the_best_reservation_is_added_in_whole_nodes_in_one_step() {
    let app = TestApp::start().await;
    let quote = |model, rate| json!({"model": model, "rate": rate, "currency": "EUR", "quoted_on": "2027-01-10"});
    let draft = training().with("rows[0].quotes", [quote("reserved", "2"), quote("on_demand", "4")]);
    let number = app.lead().create(draft.with("rows[0].quotes[0].gpus_per_node", 4)).await;
    let jobs = "start,end,gpus\n2026-12-01 09:00,2026-12-04 09:00,7\n2026-12-03 09:00,2026-12-04 09:00,4\n";

    let page = upload(app.lead(), "/evaluations/1/usage/r1-1", "jobs.csv", jobs).await;
    page.assert_shows("Reserving 7 GPUs costs least").form("Add 2 nodes as an option").send().await;

    let added = app.record(number).await.content.to_json()["rows"][0]["quotes"][2].take();
    assert_eq!(json!([added["nodes"], added["rate"], added["overflow_rate"]]), json!([2, "2", "4"]));
    assert_eq!(added["burst_hours"]["base"], "336");
}
