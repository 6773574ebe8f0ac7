use rentgate::domain::{
    evaluation::{Basis, Cases},
    record::Number,
};
use reqwest::{Method, multipart};
use serde_json::json;
use time::macros::date;

use super::upload;
use crate::support::{Browser, Draft, JavaScript, Reply, TestApp, gzipped, training};

/// Three days at 4, 8 and 12 GPUs.
const JOBS: &str = "job,start,end,gpus,state
1,2026-12-01,2026-12-02,4,completed
2,2026-12-02,2026-12-03,8,completed
3,2026-12-03,2026-12-04,12,completed
";

/// Fourteen days, with a block of 8 GPUs and a price on demand.
fn with_a_block() -> Draft {
    let quote = |model, rate| json!({"provider": "Nimbus", "model": model, "rate": rate, "currency": "EUR", "quoted_on": "2027-01-10"});
    training()
        .with("rows[0].quotes", [quote("scheduled", "2"), quote("on_demand", "4")])
        .with("rows[0].quotes[0].ramp", json!([{"from": "2027-02-01", "gpus": 8}]))
        .with("rows[0].quotes[0].until", "2027-02-14")
}

fn address(number: Number) -> String {
    format!("/evaluations/{}/usage/r1-1", number.0)
}

async fn read(app: &TestApp, number: Number, file: &str) -> Reply {
    upload(app.lead(), &address(number), "jobs.csv", file).await
}

fn cases(low: i32, base: i32, high: i32) -> Cases {
    Cases { low: Some(low.into()), base: Some(base.into()), high: Some(high.into()) }
}

#[tokio::test]
async fn one_step_fills_the_past_run_the_demand_and_the_bursts_and_attaches_the_file() {
    let app = TestApp::start().await;
    let number = app.lead().create(with_a_block()).await;

    let page = read(&app, number, JOBS).await;
    page.assert_shows("Low is the quietest day (4.0 GPUs)").assert_shows("kept up for the 336 hours of the rental");
    assert_eq!(app.actions(number).await, ["created"]);
    let confirm = page.form("Use these figures");
    confirm.send().await;
    confirm.send().await;

    let record = app.record(number).await;
    let row = &record.content.rows[0];
    assert_eq!((row.hours.basis, row.hours.source.as_str()), (Some(Basis::PastRun), "jobs.csv: 576 GPU-hours"));
    assert_eq!(
        [row.hours.past_start, row.hours.past_end].map(|it| it.unwrap().to_string()),
        ["2026-12-01T00:00", "2026-12-03"]
    );
    assert_eq!(row.hours.dated, Some(date!(2027 - 01 - 15)));
    assert_eq!((row.demand, row.quotes[0].burst_hours), (cases(1_344, 2_688, 4_032), cases(0, 448, 1_344)));
    assert_eq!(app.actions(number).await, ["created", "edited", "evidence_attached"]);
    assert_eq!(app.lead().open(number, "/evidence").await.follow("jobs.csv").await.body(), JOBS);
}

#[tokio::test]
async fn the_best_base_is_sized_at_the_rows_own_rates() {
    let app = TestApp::start().await;
    let number = app.lead().create(with_a_block()).await;

    let page = read(&app, number, JOBS).await;

    page.assert_shows("Reserving 8 GPUs costs least").assert_shows("480 used, 96 idle, 96 in bursts");
    page.assert_shows("EUR 768.00 (33.3%)").assert_shows("EUR 192.00 (11.1%)");
    page.form("Update").fill("Burst rate", "1").send().await.assert_shows("reserving nothing costs least");
}

#[tokio::test]
async fn one_picked_job_is_offered_as_the_same_work_without_its_failures() {
    let app = TestApp::start().await;
    let number = app.lead().create(training()).await;
    let file = JOBS.replace("state\n", "state\n3,2026-11-30,2026-12-01,4,failed\n");

    let form = read(&app, number, &file).await.follow("3").await.form("Use these figures");

    assert_eq!([form.value("Which job"), form.value("Base")], ["jobs.csv (job 3): 384 GPU-hours", "288"]);
}

#[tokio::test]
async fn what_was_typed_survives_a_fault_and_a_colleagues_figure_is_not_overwritten() {
    let app = TestApp::start().await;
    let number = app.lead().create(training()).await;
    let form = read(&app, number, JOBS).await.form("Use these figures").fill("High", "5,000");

    let again = form.clone().fill("Low", "few").send().await;
    assert_eq!((again.status, again.form("Use these figures").value("High")), (422, "5,000"));

    app.lead().edit(number, &[("rows[0].demand.high", json!("9000"))]).await;
    assert_eq!(form.send().await.status, 409);
    assert_eq!(app.actions(number).await, ["created", "edited"]);
}

#[tokio::test]
async fn questions_are_asked_one_by_one_and_their_answers_kept() {
    let app = TestApp::start().await;
    let number = app.lead().create(training()).await;

    let page = read(&app, number, "start,duration,gpus\n3/11/2026,2,8\n").await;
    let page = page.form("Continue").tick("The month").send().await.form("Continue").tick("Hours").send().await;

    assert_eq!(page.texts(".figures dd"), ["16", "8", "11 Mar to 11 Mar 2026"]);
    page.form("Update").send().await.assert_shows("Use it as the past run");
    read(&app, number, "%PDF-1.7").await.assert_shows("This is a PDF");
}

#[tokio::test]
async fn a_count_can_be_typed_and_a_bad_one_is_asked_for_again() {
    let app = TestApp::start().await;
    let number = app.lead().create(training()).await;

    let page = read(&app, number, "name,start,duration,share\nsweep,2026-11-03,2h,0.5\n").await;
    let page = page.form("Continue").fill("GPUs of each job", "many").send().await;
    let page = page.form("Continue").fill("GPUs of each job", "4").send().await;
    let page = page.form("Continue").tick("Multiply").send().await;

    assert_eq!(page.form("Update").send().await.texts(".figures dd")[..2], ["4", "2"]);
}

#[tokio::test]
async fn nothing_is_offered_until_it_is_said_which_days_count() {
    let app = TestApp::start().await;
    let number = app.lead().create(training()).await;
    let days: String = (2..16).map(|day| format!("2026-11-{day:02},1d,64\n")).collect();

    let page = read(&app, number, &format!("start,duration,gpus\n2026-10-19,15d,1\n{days}")).await;

    assert!(!page.texts("h2").contains(&"Use it as the past run".into()));
    page.follow("2 Nov to 15 Nov 2026").await.assert_shows("Use it as the past run");
}

#[tokio::test]
async fn a_bill_gives_a_rental_its_actuals_once_its_gpus_are_known() {
    let app = TestApp::start().await;
    let number = app.approved(training()).await;
    app.set_date(date!(2027 - 02 - 20));
    let bill = "ChargePeriodStart,ChargePeriodEnd,ChargeDescription,ConsumedQuantity,ConsumedUnit,EffectiveCost,BillingCurrency
2027-01-20,2027-01-21,Linux p9.48xlarge,24,Hours,700,USD
2027-02-02,2027-02-03,Linux p9.48xlarge,24,Hours,800,USD";

    let page = read(&app, number, bill).await.form("Continue").fill("Another number", "6").send().await;
    let page = page.form("Update").fill("GPUs in one p9.48xlarge", "8").send().await;
    page.follow("Count only 1 Feb to 14 Feb 2027").await.form("Record what was used").send().await;

    let record = app.record(number).await;
    let figures = &record.state.rental.actuals.values().next().unwrap().figures;
    assert_eq!((figures.booked, figures.spent.unwrap().to_string()), (Some(192.into()), "USD 800.00".into()));
    assert_eq!((record.state.evidence.attachments.len(), record.state.is_amendment()), (1, false));
}

#[tokio::test]
async fn the_parts_of_a_bill_give_what_was_booked_and_are_attached_as_one() {
    let app = TestApp::start().await;
    let number = app.approved(training()).await;
    app.set_date(date!(2027 - 02 - 10));
    let part = |description| {
        let bill = format!(
            "ChargePeriodStart,ChargePeriodEnd,ChargeDescription,ConsumedQuantity,ConsumedUnit,EffectiveCost,BillingCurrency
2027-02-01,2027-02-05,{description},10,Hours,500,USD"
        );
        multipart::Part::bytes(gzipped(bill)).file_name("bill.csv.gz")
    };
    let parts = multipart::Form::new().part("file", part("p5.48xlarge")).part("file", part("Unused p5.48xlarge"));
    let lead = app.lead();

    let page = lead.send(lead.request(Method::POST, &address(number)).multipart(parts)).await;
    let form = page.form("Record what was used");
    let too_late = form.clone().fill("Up to which day", "2027-02-11").send().await;
    too_late.assert_shows("Give a day from 1 Feb 2027 to 10 Feb 2027");
    form.send().await;

    let record = app.record(number).await;
    let actuals = record.state.rental.actuals.values().next().unwrap();
    assert_eq!((actuals.figures.booked, actuals.through), (Some(160.into()), date!(2027 - 02 - 04)));
    assert_eq!(actuals.figures.spent.unwrap().to_string(), "USD 1,000.00");
    lead.open(number, "/evidence").await.assert_shows("bill.csv.gz and 1 more.zip");
}

#[tokio::test]
async fn idle_days_are_part_of_the_demand() {
    let app = TestApp::start().await;
    let number = app.lead().create(training()).await;
    let jobs = "start,duration,gpus\n2026-11-10 08:00,8h,16\n2026-11-10 16:00,8h,16\n";

    let narrowing = read(&app, number, jobs).await.form("Update");
    let page = narrowing.fill("Count from", "2026-11-01").fill("Count until", "2026-11-30").send().await;

    assert_eq!(page.form("Use these figures").value("Base"), "119");
}

#[tokio::test]
async fn stated_hours_are_asked_about_and_an_encoding_can_be_chosen() {
    let app = TestApp::start().await;
    let number = app.lead().create(training()).await;
    let jobs =
        "name,start,end,gpus,gpu_hours\nGrößere Übersetzungsläufe für Köln,2026-02-27 00:00,2026-03-02 00:00,8,192\n";

    let page = upload(app.lead(), &address(number), "jobs.csv", encoding_rs::WINDOWS_1252.encode(jobs).0).await;
    let page = page.form("Continue").tick("192, as").send().await;

    assert_eq!(page.texts(".figures dd")[0], "192");
    page.assert_shows("The text was read as windows-1252");
    let page = page.form("Update").fill("Encoding", "windows-1251").send().await;
    page.assert_shows("The text was read as windows-1251");
}

#[tokio::test]
#[ignore = "needs Chromium"]
async fn the_figures_are_taken_in_a_browser() {
    let app = TestApp::start().await;
    let number = app.lead().create(with_a_block()).await;
    let file = tempfile::NamedTempFile::new().unwrap();
    std::fs::write(&file, JOBS).unwrap();
    let browser = Browser::open(&app.app.public_url, JavaScript::On).await;
    browser.be(app.lead()).await;

    browser.goto(&address(number)).await;
    browser.fill("Usage file", file.path().to_str().unwrap()).await;
    browser.click("Read the file").await;
    browser.assert_accessible().await;
    browser.click("Use these figures").await;

    browser.assert_shows("Filled in the past run").await;
}

#[tokio::test]
async fn money_with_the_sign_of_another_currency_is_not_recorded_as_the_chosen_one() {
    let app = TestApp::start().await;
    let number = app.approved(training()).await;
    app.set_date(date!(2027 - 02 - 10));
    let log = "Start,End,GPUs\n2027-02-01 00:00,2027-02-01 10:00,8";

    for page in [read(&app, number, log).await, app.lead().open(number, "/actuals/r1-1").await] {
        let refused = page.form("Record what was used").fill("spent", "€900").fill("currency", "USD").send().await;

        assert_eq!(refused.errors(), ["“€900” is not in USD. Change the sign or the currency"]);
    }
    assert!(app.record(number).await.state.rental.actuals.is_empty());
}

#[tokio::test]
async fn the_names_of_many_logs_never_make_the_source_too_long_to_record() {
    let app = TestApp::start().await;
    let number = app.approved(training()).await;
    app.set_date(date!(2027 - 02 - 10));

    for day in 1..=4 {
        let name = format!("jobs-of-the-vision-cluster-in-frankfurt-up-to-2027-02-0{day}.csv");
        let log = format!("Start,End,GPUs\n2027-02-01 00:00,2027-02-0{day} 10:00,8");
        upload(app.lead(), &address(number), &name, log).await.form("Record what was used").send().await;
    }

    let record = app.record(number).await;
    assert_eq!(record.state.rental.actuals.values().next().unwrap().figures.useful, Some(656.into()));
}

#[tokio::test]
async fn days_in_the_wrong_order_are_refused_and_do_not_look_like_no_use() {
    let app = TestApp::start().await;
    let number = app.lead().create(with_a_block()).await;
    let refusal = "The last day that counts, 1 Dec 2026, is before the first, 2 Dec 2026";

    let adjust = read(&app, number, JOBS).await.form("Update");
    let page = adjust.fill("Count from", "2026-12-02").fill("Count until", "2026-12-01").send().await;
    let said = super::run_on("usage", JOBS, &["--from", "2026-12-02", "--to", "2026-12-01"]).unwrap_err();

    assert_eq!(page.errors(), [refusal]);
    assert!(said.contains(refusal), "{said}");
}
