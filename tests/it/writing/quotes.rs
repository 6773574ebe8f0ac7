//! The table of quotes and the form of one, in a record and as a quick comparison. Every price here is made up.

use rentgate::domain::{access::Role, evaluation::Model, field::QUOTE, record::Number};
use serde_json::{Value, json};

use crate::{
    policy::set_policy,
    support::{Filled, Reply, TestApp, reserved, training},
    usage::upload,
};

const TABLE: &str = "/quotes/r1-1";
const FIRST: &str = "/edit/row.r1-1.quote.q1-1";
const NEW: &str = "/edit/row.r1-1.quote.~";

/// Fills the quote whose inputs are shown, by the keys of its fields. Any others come before it in the form.
pub fn terms(form: Filled, values: &[(&str, &str)]) -> Filled {
    let providers = form.values().into_iter().filter_map(|(name, _)| name.strip_suffix(":provider"));
    let part = providers.map(String::from).next_back().unwrap();
    values.iter().fold(form, |form, (key, value)| form.fill(&format!("{part}:{key}"), value))
}

fn on_demand(form: Filled, provider: &str, rate: &str) -> Filled {
    terms(form, &[("provider", provider), ("model", "on_demand"), ("rate", rate), ("currency", "USD")])
}

fn offer(provider: &str) -> Value {
    json!({"provider": provider, "amount": "10", "currency": "USD", "quoted_on": "2027-01-08"})
}

fn totals(page: &Reply) -> Vec<String> {
    page.texts(".quotes .totals td > *")
}

#[tokio::test]
async fn opening_and_saving_a_quote_changes_nothing() {
    let app = TestApp::start().await;
    for (draft, page) in [(training(), FIRST), (training(), NEW), (training().without("rows[0].quotes"), NEW)] {
        let number = app.lead().create(draft).await;
        app.lead().open(number, page).await.form("Save").send().await.assert_shows("Nothing was changed");
    }
}

#[tokio::test]
async fn the_form_asks_for_every_term_and_the_table_shows_each_that_is_stated() {
    let app = TestApp::start().await;
    let number = app.lead().create(training()).await;
    let page = app.lead().open(number, FIRST).await;
    let ids = page.attributes("[id]", "id");
    for field in QUOTE {
        assert!(ids.contains(&format!("row.r1-1.quote.q1-1:{}", field.key)), "{}", field.key);
    }

    terms(page.form("Save"), &[("termination", "60 days’ notice"), ("useful_share", "90")]).send().await;

    let table = app.auditor().open(number, TABLE).await;
    table.assert_shows("Termination60 days’ notice").assert_shows("Useful share90%").assert_lacks("Interconnect");
    assert_eq!(table.texts(".quotes thead bdi"), ["Provider A"]);
    assert_eq!(table.texts("main button, .quotes a"), [""; 0], "a reader changes nothing");
}

#[tokio::test]
async fn a_first_quote_is_chosen_unless_another_follows_it() {
    let app = TestApp::start().await;
    for (button, chosen) in [("Save", 1), ("Save and add another", 0)] {
        let number = app.lead().create(training().without("rows[0].quotes")).await;
        on_demand(app.lead().open(number, NEW).await.form(button), "Alder", "3").send().await;
        assert_eq!(app.record(number).await.content.rows[0].chosen_quotes().count(), chosen, "{button}");
    }
}

#[tokio::test]
async fn choosing_unchooses_the_others_asks_why_and_rewrites_the_supply() {
    let app = TestApp::start().await;
    let number = app.lead().create(training()).await;
    let form = on_demand(app.lead().open(number, NEW).await.form("Save"), "Birch", "4");
    let table = terms(form, &[("hardware", "H200")]).send().await;
    assert_eq!(totals(&table), ["USD 5,083", "Cheapest", "USD 6,800", "USD 1,717 more"]);

    let page = table.form("Choose Birch").send().await;

    page.assert_shows("costs USD 1,717.00 less. Say why");
    let row = app.record(number).await.content.rows.remove(0);
    assert_eq!(Vec::from_iter(row.quotes.iter().map(|quote| quote.chosen)), [false, true]);
    assert_eq!([&row.supply.provider, &row.supply.what], ["Birch", "H200"]);
    assert!(row.demand.is_empty());
    app.lead().open(number, "/edit/row.r1-1.supply").await.assert_lacks("From which provider");

    let page = page.form("Save").fill("Why take this one", "More memory").send().await;
    page.assert_shows("USD 6,800.00").assert_shows("on demand, Birch").assert_lacks("Say why");
}

#[tokio::test]
async fn another_way_of_renting_leaves_the_chosen_quote() {
    let app = TestApp::start().await;
    let draft = || reserved().with("rows[0].quotes[0].model", "reserved");
    let (one, other) = (app.lead().create(draft()).await, app.lead().create(draft()).await);

    let supply = app.lead().open(one, "/edit/row.r1-1.supply").await.form("Save and close");
    supply.tick("On demand").send().await.assert_shows("so it is no longer chosen");
    app.lead().open(other, "/edit/row.r1-1").await.form("Save").tick("On demand").send().await;

    for number in [one, other] {
        let content = app.record(number).await.content;
        assert_eq!((content.needs_checklist(), content.rows[0].chosen_quotes().count()), (false, 0));
    }
}

#[tokio::test]
async fn two_people_who_choose_at_once_are_told_so_and_leave_one_chosen_quote() {
    let app = TestApp::start().await;
    let number = app.lead().create(training().with("rows[0].quotes", [offer("Alder"), offer("Birch")])).await;
    let wei = app.person("Wei Li", &[Role::Lead]).await;
    let first = wei.open(number, TABLE).await.form("Choose Alder");
    let second = app.lead().open(number, TABLE).await.form("Choose Birch");

    first.send().await;
    second.send().await.assert_shows("Wei Li chose Alder while you were choosing").form("Choose Birch").send().await;

    let row = app.record(number).await.content.rows.remove(0);
    assert_eq!(Vec::from_iter(row.quotes.iter().map(|it| it.chosen)), [false, true]);
    assert_eq!(row.supply.provider, "Birch");
}

#[tokio::test]
async fn a_quote_that_a_colleague_removes_does_not_hold_up_the_others() {
    let app = TestApp::start().await;
    let number = app.lead().create(training().with("rows[0].quotes", [offer("Alder"), offer("Birch")])).await;
    let removed = app.lead().open(number, FIRST).await.form("Save").fill("Rate", "9");
    let other = app.lead().open(number, "/edit/row.r1-1.quote.q1-2").await.form("Save").fill("Rate", "2.5");
    app.lead().open(number, "/remove/row.r1-1.quote.q1-1").await.form("Remove").send().await;

    removed.send().await.assert_shows("Someone has removed this part").assert_shows("Rate 9");
    other.tick("This is the quote").send().await.assert_shows("Saved.");

    let quotes = app.record(number).await.content.to_json()["rows"][0]["quotes"].take();
    assert_eq!(json!([quotes[0]["rate"], quotes[0]["chosen"], quotes[1]]), json!(["2.5", true, null]));
}

#[tokio::test]
async fn a_share_paid_up_front_is_given_its_day_beside_it() {
    let app = TestApp::start().await;
    let number = app.lead().create(training()).await;
    let form = app.lead().open(number, FIRST).await.form("Save");

    form.fill("Share paid up front", "25%").fill("Paid by", "2027-01-25").send().await;

    assert!(app.record(number).await.content.rows[0].first_deposit().is_some());
}

#[tokio::test]
async fn bursts_are_offered_at_the_rate_on_demand_and_an_outage_is_set_against_the_saving() {
    let app = TestApp::start().await;
    let draft = training().without("rows[0].quotes").with("rows[0].supply.outage_cost", 1000);
    let number = app.lead().create(draft.with("rows[0].supply.outage_currency", "USD")).await;
    let next = on_demand(app.lead().open(number, NEW).await.form("Save and add another"), "Birch", "3").send().await;
    let page =
        terms(next.form("Update the figures"), &[("model", "reserved"), ("rate", "1"), ("gpus", "4")]).send().await;

    let page = page.assert_shows("books 4 of the row’s 8 GPUs").form("Buy bursts on demand, at USD 3.00").send().await;
    assert_eq!(page.texts(".quote-figures :is(.price, .tag)"), ["USD 2,412.00", "Cheapest"]);
    assert_eq!(app.actions(number).await, ["created", "edited"]);

    let table = page.form("Save").send().await;
    assert_eq!(totals(&table), ["USD 5,100", "USD 2,688 more", "USD 2,412", "Cheapest"]);
    table.assert_shows("which an outage of 2.7 days would cost");
}

#[tokio::test]
async fn a_quote_in_another_currency_is_offered_the_organisations_rate() {
    let app = TestApp::start().await;
    let policy = json!({"currency": "EUR", "rates": [{"currency": "USD", "rate": "0.8", "from": "2027-01-01"}]});
    set_policy(&app, policy).await;
    let number = app.lead().create(training()).await;
    let form = app.lead().open(number, NEW).await.form("Update the figures");
    let page = terms(form, &[("provider", "Birch"), ("amount", "3000"), ("currency", "EUR")]).send().await;

    let table =
        page.form("Compare at your organisation’s rate: EUR 1 = USD 1.25").send().await.form("Save").send().await;

    assert_eq!(totals(&table), ["USD 5,083", "USD 1,333 more", "EUR 3,000", "Cheapest"]);
}

#[tokio::test]
async fn a_quick_comparison_offers_earlier_prices_and_can_be_saved() {
    let app = TestApp::start().await;
    app.lead().create(training().with("rows[0].quotes[0].rate", "2.99")).await;
    let form = app.lead().get("/compare").await.form("Use Provider A").fill("How many GPUs?", "8").tick("Or assume");
    let page = form.fill("First day", "2027-03-01").fill("Last day", "2027-03-10").send().await;

    let page = page.form("Add another quote").send().await;
    let slip = on_demand(page.form("Edit Provider A"), "Birch", "two").send().await;
    assert_eq!(slip.form("Save as an evaluation").value("Rate"), "two", "a quote with a fault stays open");
    let page = slip.form("Update the figures").fill("Rate", "2").send().await;
    assert_eq!(totals(&page), ["USD 5,741", "USD 1,901 more", "USD 3,840", "Cheapest"]);
    assert_eq!(app.lead().open(Number(2), "").await.status, 404);
    let page = page.form("Choose Birch").send().await.form("Save as an evaluation");
    let page = page.fill("What do you call", "Sweep").send().await;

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
