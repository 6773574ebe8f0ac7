//! What rentals take from budgets, and the warning for going over.

use rentgate::domain::{
    access::Role,
    record::{Decision, Number},
};
use serde_json::{Value, json};

use super::{costing, for_2027, in_euros, set_policy};
use crate::{
    api::program::{Program, Team, each},
    support::{Draft, TestApp, inference},
};

async fn set_budgets(app: &TestApp, budgets: Value) {
    set_policy(app, in_euros(json!({"budgets": budgets}))).await;
}

async fn taken(team: &Team) -> Value {
    each(&team.auditor.get("/budgets").await.is(200)["items"], "taken")
}

fn of_research(euros: u32) -> Draft {
    costing(euros, "EUR").with("team", "Research")
}

/// The warning at `team` of a new draft, if it has one.
async fn warning(lead: &Program, draft: Draft) -> Option<String> {
    let record = lead.post("/evaluations", &draft.0).await.is(201);
    let finding = record["findings"].as_array().unwrap().iter().find(|finding| finding["path"] == "team")?;
    assert_eq!(finding["severity"], "warning");
    Some(finding["message"].as_str().unwrap().into())
}

#[tokio::test]
async fn a_rental_takes_its_amount_on_the_budgets_days_from_its_teams_budget_and_that_of_all() {
    let team = Team::start().await;
    let first_week = json!({"team": "research", "from": "2027-01-01", "to": "2027-02-07", "amount": "5000"});
    let budgets =
        json!([for_2027(Some("Research"), 10_000), first_week, for_2027(Some("Vision"), 9), for_2027(None, 20_000)]);
    set_budgets(&team.app, budgets).await;

    team.approved(of_research(1400)).await;
    team.approved(costing(1000, "USD").with("team", "Speech")).await;
    team.lead.submit(of_research(500)).await;

    assert_eq!(taken(&team).await, json!(["1400", "700", "0", "2320"]));
    let all = &team.auditor.get("/budgets").await.is(200)["items"][3];
    assert_eq!([&all["team"], &all["amount"], &all["left"]], [&Value::Null, &json!("20000"), &json!("17680")]);
    team.app.assert_verified();
}

#[tokio::test]
async fn an_approval_keeps_the_rate_that_it_used_and_an_earlier_one_gets_the_rate_of_its_day() {
    let team = Team::start().await;
    team.approved(costing(1000, "USD")).await;
    set_budgets(&team.app, json!([for_2027(None, 20_000)])).await;
    team.approved(costing(2000, "USD")).await;
    assert_eq!(taken(&team).await, json!(["2760"]));

    let rates = json!([{"currency": "USD", "rate": "0.5", "from": "2027-01-01"}]);
    set_policy(&team.app, in_euros(json!({"rates": rates, "budgets": [for_2027(None, 20_000)]}))).await;

    assert_eq!(taken(&team).await, json!(["2340"]), "500 at the corrected rate, and 1,840 as it was approved");
}

#[tokio::test]
async fn a_deal_that_goes_over_or_cannot_be_held_against_a_budget_is_warned_about() {
    let team = Team::start().await;
    set_budgets(&team.app, json!([for_2027(Some("Research"), 5000), for_2027(None, 9000)])).await;
    team.approved(of_research(3000)).await;

    assert_eq!(warning(&team.lead, of_research(2000)).await, None);
    assert_eq!(warning(&team.lead, costing(6000, "EUR").with("team", "Vision")).await, None);
    for (draft, words) in [
        (of_research(2001), "it goes EUR 1.00 over the budget of Research for 1 Jan to 31 Dec 2027"),
        (costing(6001, "EUR").with("team", "Vision"), "it goes EUR 1.00 over the budget of all teams"),
        (inference().with("team", "Research"), "it has no price"),
        (costing(100, "GBP").with("team", "Research"), "GBP has no exchange rate"),
        (costing(100, "EUR"), "it names no team"),
    ] {
        let warning = warning(&team.lead, draft).await.unwrap_or_default();
        assert!(warning.contains(words), "{warning}");
    }
}

#[tokio::test]
async fn an_amendment_takes_the_place_of_what_was_approved_and_a_cancelled_rental_takes_nothing() {
    let team = Team::start().await;
    set_budgets(&team.app, json!([for_2027(Some("Research"), 5000)])).await;
    let record = team.approved(of_research(3000)).await;

    let amended = team.lead.put(&record, "*", &of_research(5000).0).await.is(200);

    assert_eq!(amended["findings"], json!([]));
    assert_eq!(taken(&team).await, json!(["3000"]));
    team.pass_review(&record).await;
    assert_eq!(taken(&team).await, json!(["5000"]));
    team.lead.step(&record, "cancel", json!({"reason": "The project ended"})).await.is(200);
    assert_eq!(taken(&team).await, json!(["0"]));
}

#[tokio::test]
async fn what_is_unpriced_or_has_no_rate_is_named_beside_the_figure() {
    let team = Team::start().await;
    set_budgets(&team.app, json!([for_2027(None, 5000)])).await;
    team.approved(inference()).await;
    team.approved(costing(700, "GBP")).await;

    let budget = &team.auditor.get("/budgets").await.is(200)["items"][0];

    assert_eq!([&budget["taken"], &budget["unpriced_rentals"]], [&json!("0"), &json!(1)]);
    assert_eq!(budget["without_rate"], json!([{"currency": "GBP", "amount": "700"}]));
}

#[tokio::test(flavor = "multi_thread")]
async fn of_two_approvals_that_race_for_the_last_of_a_budget_one_is_warned() {
    let mut app = TestApp::start().await;
    let karin = app.person("Karin Lindqvist", &[Role::Reviewer]).await.at(&app.second_instance().await);
    let teams: Vec<_> = (1..=8).map(|round| format!("Team {round}")).collect();
    set_budgets(&app, teams.iter().map(|team| for_2027(Some(team), 5000)).collect()).await;

    for team in &teams {
        let draft = costing(3000, "EUR").with("team", team);
        let (ours, theirs) = (app.lead().submit(draft.clone()).await, app.lead().submit(draft).await);
        let our_form = app.reviewer().open(ours, "").await.form("Approve");
        let their_form = karin.open(theirs, "").await.form("Approve");

        let (our_reply, their_reply) = tokio::join!(our_form.send(), their_form.send());

        let (loser, reply): (Number, _) = match [app.decision(ours).await, app.decision(theirs).await] {
            [Decision::Rent, Decision::Undecided] => (theirs, their_reply),
            [Decision::Undecided, Decision::Rent] => (ours, our_reply),
            both => panic!("{both:?}"),
        };
        reply.assert_shows("Acknowledge this warning").assert_shows("EUR 1,000.00 over the budget");
        reply.form("Approve").tick("This counts as over budget").send().await;
        assert_eq!(app.decision(loser).await, Decision::Rent);
    }
    app.assert_verified();
}

#[tokio::test]
async fn a_rule_can_send_what_is_over_budget_to_finance() {
    let app = TestApp::start().await;
    let clara = app.person("Clara Osei", &[Role::Reviewer]).await;
    let wei = app.person("Wei Li", &[Role::Reviewer]).await;
    let finance = json!({"name": "Finance", "when": "over_budget", "reviewers": ["clara@example.com"]});
    set_policy(&app, in_euros(json!({"rules": [finance], "budgets": [for_2027(None, 5000)]}))).await;
    let second = app.lead().submit(of_research(3000)).await;
    app.approved(of_research(3000)).await;

    app.reviewer().approve(second).await.assert_shows("It now waits for Finance (Clara Osei)");

    wei.get("/queue").await.assert_lacks("Support model");
    clara.get("/queue").await.assert_shows("Support model").assert_shows("Finance");
    clara.approve(second).await;
    assert_eq!(app.decision(second).await, Decision::Rent);
}

#[tokio::test]
async fn a_rental_takes_what_was_billed_if_that_is_more() {
    let team = Team::start().await;
    let march = json!({"from": "2027-03-01", "to": "2027-03-31", "amount": "100"});
    set_budgets(&team.app, json!([for_2027(Some("Research"), 5000), march])).await;
    let record = team.approved(costing(1000, "USD").with("team", "Research")).await;
    team.app.set_date(time::macros::date!(2027 - 03 - 20));
    let february = |cost| crate::spend::days(1..=4, "ours", "RG-1", cost);

    team.add(&february("100")).await;
    assert_eq!(taken(&team).await, json!(["920", "0"]));
    team.add(&february("500")).await;
    assert_eq!(taken(&team).await, json!(["1840", "0"]));
    team.add(&crate::spend::row(time::macros::date!(2027 - 03 - 02), "ours", "RG-1", "50")).await;
    assert_eq!(taken(&team).await, json!(["1886", "46"]), "also on days that it was not approved for");

    let cheaper = costing(10, "USD").with("team", "Research");
    team.lead.put(&record, "*", &cheaper.0).await.is(200);
    team.app.lead().open(Number(1), "").await.assert_shows("EUR 3,114.00 of EUR 5,000.00 left after this deal");
}

#[tokio::test]
async fn the_editor_the_brief_and_the_money_page_show_what_is_left() {
    let app = TestApp::start().await;
    app.lead().get("/evaluations/new").await.assert_lacks("udget");
    set_budgets(&app, json!([for_2027(Some("Research"), 5000)])).await;
    let first = app.approved(costing(1000, "USD").with("team", "Research")).await;
    app.approved(inference().with("team", "Research")).await;
    let number = app.lead().submit(of_research(3000)).await;
    let left = "Research, 1 Jan to 31 Dec 2027: EUR 1,080.00 of EUR 5,000.00 left after this deal, which takes \
                EUR 3,000.00. Not counted: 1 rental with no price";

    for page in ["", "/edit/row.r1-1", "/review", "/memo"] {
        app.lead().open(number, page).await.assert_shows(left);
    }
    let money = app.auditor().get("/spend").await;
    assert_eq!(money.texts("#budgets td"), ["EUR 5,000", "EUR 920", "EUR 4,080"]);

    app.reviewer().approve(number).await;
    let as_it_was = app.reviewer().open(first, "").await;
    as_it_was.assert_shows("EUR 4,080.00 of EUR 5,000.00 left").assert_shows("EUR 920.00, at 0.92 for USD");
}

#[tokio::test]
async fn a_team_that_nothing_else_names_is_pointed_out() {
    let team = Team::start().await;
    set_budgets(&team.app, json!([for_2027(Some("Research"), 5000)])).await;
    let is_pointed_out = async |name| {
        let draft = team.lead.post("/evaluations", &costing(100, "EUR").with("team", name).0).await.is(201);
        assert_eq!(draft["findings"], json!([]));
        each(&draft["cautions"], "path").as_array().unwrap().contains(&json!("team"))
    };

    assert_eq!([is_pointed_out("research").await, is_pointed_out("Reserch").await], [false, true]);
    team.approved(costing(100, "EUR").with("team", "Vision")).await;
    assert!(!is_pointed_out("Vision").await);
}

#[tokio::test]
async fn a_contract_that_was_only_signed_counts_and_is_named() {
    let team = Team::start().await;
    set_budgets(&team.app, json!([for_2027(None, 5000)])).await;
    let record = team.lead.create(costing(1000, "USD").with("signed_on", "2027-01-10")).await;
    let figures = async || {
        let budget = team.auditor.get("/budgets").await.is(200)["items"][0].clone();
        [budget["taken"].clone(), budget["only_signed"].clone()]
    };

    assert_eq!(figures().await, ["920", "920"]);
    let other = team.app.lead().submit(costing(100, "EUR")).await;
    team.app.reviewer().open(other, "").await.assert_shows("EUR 920.00 is taken by contracts that were only signed");
    team.pass_review(&record).await;
    assert_eq!(figures().await, ["920", "0"]);
}

#[tokio::test]
async fn a_rental_takes_what_was_recorded_as_spent_if_that_is_more() {
    let team = Team::start().await;
    set_budgets(&team.app, json!([for_2027(None, 5000)])).await;
    let record = team.approved(costing(1400, "EUR")).await;
    team.app.set_date(time::macros::date!(2027 - 02 - 10));

    for (spent, expected) in [("1000", "1400"), ("2000", "1840")] {
        let actuals = json!({"through": "2027-02-09", "unit": "hours", "spent": spent, "currency": "USD"});
        team.lead.step(&record, "rows/r1-1/actuals", actuals).await.is(200);

        assert_eq!(taken(&team).await, json!([expected]));
    }
    team.app.assert_verified();
}

#[tokio::test]
async fn a_deal_with_no_price_is_not_said_to_take_nothing() {
    let app = TestApp::start().await;
    set_budgets(&app, json!([for_2027(None, 5000)])).await;

    let page = app.lead().open(app.lead().submit(inference()).await, "").await;

    page.assert_shows("left after this deal. Not counted: 1 rental with no price").assert_lacks("which takes");
}
