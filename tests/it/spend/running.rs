//! A running rental against its amount, in the portfolio, and at its renewal.

use rentgate::domain::record::Number;
use serde_json::json;
use time::macros::date;

use super::{bill, days, feb, row, stop};
use crate::{
    api::program::{Program, Team, each},
    notify::smtp::app_with_mail,
    support::{Draft, TestApp, reserved, training},
};

async fn flags(app: &TestApp, page: &str) -> Vec<String> {
    app.app.notifier.work_until_idle(&app.store).await.unwrap();
    app.lead().get(page).await.texts("#flags .tag, #needs li:has(a[href$=rental]) > strong")
}

/// Sixteen GPUs at 1.00 against 2.00 on demand, so half of the hours must be used.
pub fn reservation() -> Draft {
    let quote = |model: &str, rate: &str| {
        json!({
            "provider": "Provider A", "model": model, "rate": rate, "currency": "USD", "quoted_on": "2027-01-08",
            "gpus_per_node": 2, "chosen": model == "reserved",
            "ramp": [{"from": "2027-02-01", "gpus": 16}], "until": "2027-02-14",
        })
    };
    let mut on_demand = quote("on_demand", "2.00");
    on_demand.as_object_mut().unwrap().retain(|key, _| !["ramp", "until"].contains(&key.as_str()));
    let draft = reserved()
        .with("rows[0].supply.gpus", 16)
        .with("rows[0].demand", json!({"low": 3000, "base": 4000, "high": 5000}));
    draft.with("rows[0].quotes", json!([quote("reserved", "1.00"), on_demand]))
}

#[tokio::test]
async fn an_approved_record_tells_which_tag_to_set() {
    let team = Team::start().await;
    let number = team.app.approved(training()).await;

    for page in ["", "/rental"] {
        team.app.reviewer().open(number, page).await.assert_shows("rentgate = rg-1");
    }
    let answer = team.auditor.get("/evaluations/RG-1/spend").await.is(200);
    assert_eq!([&answer["tag_key"], &answer["tag_value"]], ["rentgate", "rg-1"]);
}

#[tokio::test]
async fn a_pace_above_the_amount_is_flagged_once_a_fifth_of_the_window_has_passed() {
    let team = Team::start().await;
    let app = &team.app;
    let number = app.approved(training()).await;
    app.set_date(feb(3));
    team.add(&days(1..=2, "m1", "rg-1", "1000")).await;
    assert_eq!(flags(app, "/").await, [""; 0]);

    app.set_date(feb(4));

    for page in ["/", "/portfolio"] {
        assert_eq!(flags(app, page).await, ["Heading above its amount"]);
    }
    assert_eq!(app.reviewer().open(number, "").await.texts("#flags.bad strong"), ["Heading above its amount."]);
    let extension = app.lead().open(number, "/extend/r1-1").await;
    assert_eq!(extension.texts("#flags.bad strong"), ["Heading above its amount."]);
    let tab = app.lead().open(number, "/rental").await;
    tab.assert_shows("At this pace it ends at USD 14,000.00, 175% above the USD 5,083.00 that was approved.");
    assert_eq!(tab.texts("#spend tbody tr > *"), ["Feb 2027, in part", "5,083.00", "2,000.00", "160"]);
    assert_eq!(tab.texts("#spend .plot-legend li"), ["Billed", "At this pace", "Approved"]);
    tab.assert_shows("Provider A, account 4711: 3 Feb 2027");
    let answer = team.auditor.get("/evaluations/RG-1/spend").await.is(200);
    assert_eq!(
        (&answer["billed"][0]["pace_ends_at"], each(&answer["flags"], "kind")),
        (&json!("14000"), json!(["overrun"]))
    );

    sqlx::raw_sql("DELETE FROM spend_flags").execute(&mut app.sql().await).await.unwrap();
    app.store.rebuild(|_| {}).await.unwrap();
    assert_eq!(flags(app, "/").await.len(), 1, "a rebuild works the flags out again");

    // Fourteen days of 399 end 9.9% above the amount, and of 400 10.2% above.
    team.add(&days(1..=3, "m1", "rg-1", "399")).await;
    assert_eq!(flags(app, "/").await.len(), 0);
    team.add(&days(1..=3, "m1", "rg-1", "400")).await;
    assert_eq!(flags(app, "/").await.len(), 1);
    assert!(stop(app, number, feb(4)).await);
    assert_eq!(flags(app, "/").await.len(), 0);
}

#[tokio::test]
async fn typed_actuals_raise_a_flag_too_and_are_never_added_to_the_bills() {
    let team = Team::start().await;
    let app = &team.app;
    let number = app.approved(training()).await;
    app.set_date(feb(7));
    let form = app.lead().open(number, "/actuals/r1-1").await.forms_in("main").remove(0);
    form.fill("spent", "4000").fill("currency", "USD").send().await.assert_shows("As recorded by hand");
    assert_eq!(flags(app, "/").await, ["Heading above its amount"]);

    team.add(&days(1..=6, "m1", "rg-1", "100")).await;

    let tab = app.lead().open(number, "/rental").await;
    assert!(tab.texts("#spend .figures dd")[0].starts_with("USD 600.00"));
    tab.assert_lacks("4,600").assert_shows("The bills so far show less");
}

#[tokio::test]
async fn an_idle_reservation_is_flagged_and_its_renewal_opens_with_a_smaller_size() {
    let team = Team::start().await;
    let app = &team.app;
    let number = app.approved(reservation()).await;
    app.set_date(feb(8));
    team.add(&days(1..=7, "m1", "rg-1", "384")).await;

    assert_eq!(flags(app, "/").await, ["Reserved GPUs standing idle"]);
    let tab = app.lead().open(number, "/rental").await;
    tab.assert_shows("560 of 2,688 booked GPU-hours (21%)").assert_shows("The mark is at 50%");

    let renewal = tab.form("Renew").send().await;

    // 80 GPU-hours a day are 3.3 GPUs.
    let expected = [
        "USD 2,688.00 up to 7 Feb 2027, of USD 5,376.00 approved",
        "560 of 2,688 booked, up to 7 Feb 2027",
        "2 GPUs (1 node) 16 were reserved",
    ];
    assert_eq!(renewal.texts("#last-term .figures dd"), expected);
    let source = &app.record(Number(2)).await.content.rows[0].hours.source;
    assert!(source.starts_with("RG-1, row 1, as billed, so far: 560 "), "{source}");
}

#[tokio::test]
async fn a_missing_bill_gives_a_renewal_no_size() {
    let team = Team::start().await;
    let long =
        reservation().with("rows[0].hours.window_end", "2027-03-31").with("rows[0].exit.check_date", "2027-04-01");
    let number = team.app.approved(long.with("rows[0].quotes[0].until", "2027-03-31")).await;
    team.app.set_date(date!(2027 - 03 - 03));
    team.add(&row(date!(2027 - 03 - 02), "m1", "rg-1", "384")).await;

    let tab = team.app.lead().open(number, "/rental").await;
    let renewal = tab.form("Renew").send().await;

    assert_eq!(tab.texts("#spend tbody tr:first-child td")[1], "No bill");
    renewal.assert_shows("Provider A, account 4711: 1 Feb to 1 Mar 2027").assert_lacks("Size to reserve");
}

#[tokio::test]
async fn money_is_summed_by_team_and_by_provider() {
    let team = Team::start().await;
    let app = &team.app;
    app.approved(training().with("team", "Search")).await;
    app.approved(training().with("team", "search").with("rows[0].quotes[0].provider", "Provider B")).await;
    app.approved(training()).await;
    team.add(&(days([1], "m1", "rg-1", "10") + &days([1], "m2", "", "20"))).await;

    let page = app.reviewer().get("/spend").await;

    let teams = [
        ["Search", "USD 10,166", "USD 10", "USD 0"],
        ["No team given", "USD 5,083", "No bill", ""],
        ["No record", "USD 0", "USD 20", "USD 20"],
    ];
    assert_eq!(page.texts("#by-team tbody tr > *"), teams.concat());
    assert_eq!(
        page.texts("#by-provider tbody tr > :nth-child(-n + 2)"),
        ["Provider A", "USD 10,166", "Provider B", "USD 5,083"]
    );
}

#[tokio::test]
async fn an_overrun_is_mailed_once_however_many_bills_follow() {
    let (app, mut server) = app_with_mail().await;
    app.approved(training()).await;
    server.headlines(&app).await;
    let program = Program::of(&app, app.lead()).await;
    let mut mailed = Vec::new();

    for (day, cost) in [(4, "1000"), (5, "1000"), (6, "10"), (7, "1000")] {
        app.set_date(feb(day));
        let request = program.request(reqwest::Method::POST, "/bills?name=nightly.csv&smaller=true");
        program.send(request.body(bill(&days(1..day, "m1", "rg-1", cost)))).await.is(201);
        mailed.extend(server.headlines(&app).await.into_iter().filter(|line| line.contains("amount")));
    }

    assert_eq!(mailed, ["rita: Heading above its amount · RG-1 Support model"]);
}

#[tokio::test]
async fn recent_spend_with_no_record_is_on_the_home_of_leads_until_it_has_one() {
    let team = Team::start().await;
    let app = &team.app;
    let home = async || {
        app.app.notifier.work_until_idle(&app.store).await.unwrap();
        app.app.spend_with_no_record.refresh(&app.store).await.unwrap();
        app.lead().get("/").await
    };
    app.set_date(feb(4));
    team.add(&days(1..=2, "m1", "rg-1", "1000")).await;

    let page = home().await;
    assert_eq!(page.texts("#needs li > strong, #needs a bdi"), ["Spend with no record", "USD 2,000"]);
    page.follow("USD 2,000").await.assert_shows("Match or evaluate");
    app.reviewer().get("/").await.assert_lacks("Spend with no record");

    app.lead().create(training()).await;
    home().await.assert_lacks("Spend with no record");
}

/// On the 8th of its 14 days.
async fn on_demand_beside_a_reservation() -> (Team, Number) {
    let team = Team::start().await;
    let on_demand = training().with("rows[0].supply.provider", "B").with("rows[0].quotes[0].provider", "B");
    let rows =
        [on_demand.with("rows[0].quotes[0].amount", "1400"), reservation()].map(|draft| draft.0["rows"][0].clone());
    let number =
        team.app.approved(reservation().with("rows", rows).with("rows[1].supply.provider", "Provider A")).await;
    team.app.set_date(feb(8));
    (team, number)
}

#[tokio::test]
async fn money_that_is_recorded_for_a_row_on_demand_pays_off_no_commitment() {
    let (team, number) = on_demand_beside_a_reservation().await;

    let actuals = json!({"through": "2027-02-07", "unit": "hours", "spent": "2100", "currency": "USD"});
    team.lead.post("/evaluations/RG-1/rows/r1-1/actuals", &actuals).await.is(200);

    team.app.lead().open(number, "/rental").await.assert_shows("At this pace it ends at USD 9,576.00");
}

#[tokio::test]
async fn spend_on_demand_at_another_provider_neither_pays_off_a_commitment_nor_uses_its_hours() {
    let (team, _) = on_demand_beside_a_reservation().await;

    team.add(&days(1..=7, "m1", "rg-1", "300").replace("Provider A", "B")).await;

    // 4,200 on demand, and the 5,376 that the reservation owes.
    let spend = team.auditor.get("/evaluations/RG-1/spend").await.is(200);
    assert_eq!(spend["billed"][0]["pace_ends_at"], "9576");
    assert_eq!(each(&spend["flags"], "kind"), json!(["overrun"]));
    assert_eq!(each(&spend["no_bill"], "provider"), json!(["Provider A"]));
    assert_eq!(each(&team.spend("from=2027-02-01").await["no_bill"], "provider"), json!(["Provider A"]));
}

#[tokio::test]
async fn an_amendment_whose_amount_is_spent_already_says_so_to_its_lead_and_its_reviewer() {
    let team = Team::start().await;
    let (lead, number) = (team.app.lead(), team.app.approved(training()).await);
    team.app.set_date(feb(5));
    team.add(&days(1..=4, "m1", "rg-1", "300")).await;
    let warning = "Once it is approved, USD 1,200.00 of the approved USD 1,000.00 is spent.";

    lead.edit(number, &[("rows[0].quotes[0].amount", json!("6000"))]).await;
    lead.open(number, "").await.assert_lacks("leaves nothing to spend");
    lead.edit(number, &[("rows[0].quotes[0].amount", json!("1000"))]).await;
    lead.open(number, "").await.assert_shows(warning);
    lead.send_for_review(number).await;
    team.app.reviewer().open(number, "").await.assert_shows(warning);
}

#[tokio::test]
async fn a_priced_row_is_flagged_above_its_price_although_another_has_none() {
    let team = Team::start().await;
    let unpriced = training().without("rows[0].quotes").with("rows[0].supply.provider", "B");
    let rows = [training(), unpriced].map(|draft| draft.0["rows"][0].clone());
    let number = team.app.approved(training().with("rows", rows)).await;
    team.app.set_date(feb(3));
    team.add(&days([1], "m1", "rg-1", "50000").replace("Provider A", "B")).await;
    assert_eq!(flags(&team.app, "/").await, [""; 0]);

    team.add(&days([1], "m2", "rg-1", "6000")).await;

    let tab = team.app.lead().open(number, "/rental").await;
    tab.assert_shows("USD 6,000.00 was billed for the rows that have a price, which came to USD 5,083.00.");
}
