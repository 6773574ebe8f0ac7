//! Invoices: which are the same, how one is split, and what they say about hours and days.

use rentgate::domain::record::Number;
use reqwest::Method;
use serde_json::json;

use super::{bill, days, feb, running::reservation, upload};
use crate::{
    api::program::{Team, each},
    exports::{column, export},
    support::{Reply, training},
};

impl Team {
    async fn post_invoice(&self, number: &str, days: (u8, u8), amount: &str, more: &str) -> Reply {
        self.post_invoice_of("Provider+A", number, days, amount, more).await
    }

    async fn post_invoice_of(
        &self,
        provider: &str,
        number: &str,
        (from, to): (u8, u8),
        amount: &str,
        more: &str,
    ) -> Reply {
        let query = format!("number={number}&from={}&to={}&amount={amount}{more}", feb(from), feb(to));
        let request =
            self.lead.request(Method::POST, &format!("/invoices?name=a.pdf&provider={provider}&currency=USD&{query}"));
        self.lead.send(request.body("made up")).await
    }
}

async fn with_three_rentals() -> Team {
    let team = Team::start().await;
    for reference in ["PO-1", "PO-2", "PO-3"] {
        team.app.approved(training().with("reference", reference)).await;
    }
    team.app.set_date(feb(11));
    team
}

#[tokio::test]
async fn a_number_is_the_same_in_any_spelling_but_only_for_the_same_days() {
    let team = with_three_rentals().await;
    team.post_invoice("L-10", (1, 2), "100", "").await.is(201);
    let selector = json!({"by": "resource", "id": "Provider A, invoice L-10"});
    team.lead.post("/matches", &json!({"evaluation": "RG-1", "selector": selector})).await.is(201);

    assert_eq!(team.post_invoice("l.10", (1, 2), "100", "").await.is(201)["added"], 0);
    team.post_invoice("l10", (1, 2), "120", "").await.is(201);
    team.post_invoice("L-10", (3, 4), "7", "").await.is(201);

    assert_eq!(team.lines().await, ["RG-1 covered 120", "nobody no_record 7"]);
}

#[tokio::test]
async fn an_invoice_and_an_export_for_the_same_days_are_asked_about_once() {
    let team = with_three_rentals().await;
    let (lead, warning) = (team.app.lead(), "Whatever is in both counts twice");
    let export = async |last| {
        let file = bill(&days(1..=last, "m1", "", "100"));
        upload(lead, "/spend/upload", &[("feb.csv", file.as_bytes())]).await.form("Add the bill").send().await
    };
    team.post_invoice("1", (1, 5), "7", "").await.is(201);

    let asked = export(2).await;
    asked.assert_shows(warning).form("Add the bill").tick("These are other charges").send().await;
    export(3).await.assert_shows("Added 1 bill");

    let form = upload(lead, "/spend/invoice", &[("2.pdf", b"made up")]).await.form("Add the invoice");
    let form = form.fill("provider", "provider a").fill("number", "2").fill("amount", "300").fill("currency", "USD");
    form.clone().fill("from", "2027-02-03").fill("to", "2027-02-04").send().await.assert_shows(warning);
    assert_eq!(team.totals().await[1], "307");
    form.fill("from", "2027-02-04").fill("to", "2027-02-04").send().await.assert_shows("Added the invoice.");
    assert!(team.post_invoice("3", (1, 1), "1", "").await.is(201)["notes"][0].as_str().unwrap().contains(warning));
}

#[tokio::test]
async fn an_invoice_is_split_with_its_hours() {
    let team = with_three_rentals().await;
    for (shares, status) in
        [("RG-2:700,RG-3:301", 422), ("RG-2:-1", 422), ("RG-2", 422), ("RG-2:1,RG-2:2", 422), ("RG-9:1", 404)]
    {
        team.post_invoice("7", (1, 10), "1000", &format!("&shares={shares}")).await.is(status);
    }

    team.post_invoice("7", (1, 10), "1000", "&hours=100&evaluation=RG-1&shares=RG-2:600,RG-3:250.50").await.is(201);

    assert_eq!(team.lines().await, ["RG-1 covered 149.5", "RG-2 covered 600", "RG-3 covered 250.5"]);
    assert_eq!(each(&team.spend("").await["lines"], "used_gpu_hours"), json!(["14.95", "60", "25.05"]));
}

#[tokio::test]
async fn a_lead_splits_an_invoice_in_the_form() {
    let team = with_three_rentals().await;
    let form = upload(team.app.lead(), "/spend/invoice", &[("7.pdf", b"made up")]).await.form("Add the invoice");
    let form =
        form.fill("provider", "Provider A").fill("number", "7").fill("from", "2027-02-01").fill("to", "2027-02-10");
    let form = form.fill("amount", "1000").fill("currency", "USD").fill("Evaluation 1", "RG-2");

    assert_eq!(form.send().await.errors(), ["Give the amount of this share"]);
    let too_much = form.clone().fill("Share 1", "600").fill("Evaluation 2", "RG-3").fill("Share 2", "500").send().await;
    assert_eq!(too_much.errors(), ["The shares add up to more than the amount"]);
    form.fill("Share 1", "600").send().await.assert_shows("Added the invoice.");

    assert_eq!(team.lines().await, ["RG-2 covered 600", "nobody no_record 400"]);
}

#[tokio::test]
async fn the_same_invoice_for_another_record_is_asked_about_and_each_part_can_be_corrected() {
    let team = with_three_rentals().await;
    team.post_invoice("7", (1, 10), "400", "&evaluation=RG-1").await.is(201);

    team.post_invoice("7", (1, 10), "600", "&evaluation=RG-2").await.is(409);
    team.post_invoice("7", (1, 10), "600", "&evaluation=RG-2&add=true").await.is(201);
    team.post_invoice("7", (1, 10), "450", "&evaluation=RG-1").await.is(201);

    assert_eq!(team.lines().await, ["RG-1 covered 450", "RG-2 covered 600"]);
}

#[tokio::test]
async fn one_rentals_invoice_is_no_bill_for_the_others() {
    let team = with_three_rentals().await;

    team.post_invoice("7", (1, 8), "400", "&evaluation=RG-2").await.is(201);

    let gaps = &team.spend("from=2027-02-01").await["no_bill"];
    assert_eq!(each(gaps, "number"), json!(["RG-1", "RG-2", "RG-3"]));
    assert_eq!(each(gaps, "from"), json!(["2027-02-01", "2027-02-09", "2027-02-01"]));
    team.app.reviewer().get("/spend").await.assert_shows("Provider A, RG-3: 1 Feb to 10 Feb 2027");
}

#[tokio::test]
async fn hours_that_were_not_given_are_unknown_and_a_typed_zero_is_idle() {
    let team = Team::start().await;
    let number = team.app.approved(reservation()).await;
    team.app.set_date(feb(11));
    team.post_invoice("1", (1, 5), "1920", "&evaluation=RG-1&hours=1440").await.is(201);

    team.post_invoice("2", (6, 10), "1920", "&evaluation=RG-1").await.is(201);
    team.app
        .lead()
        .open(number, "/rental")
        .await
        .assert_shows("1,440 of 1,920 booked GPU-hours (75%)")
        .assert_lacks("standing idle");

    team.post_invoice("2", (6, 10), "1920", "&evaluation=RG-1&hours=0").await.is(201);
    team.app
        .lead()
        .open(number, "/rental")
        .await
        .assert_shows("1,440 of 3,840 booked GPU-hours (38%)")
        .assert_shows("standing idle");
}

#[tokio::test]
async fn an_invoice_that_is_paid_in_advance_speaks_for_the_days_so_far() {
    let team = Team::start().await;
    let number = team.app.approved(reservation()).await;
    team.app.set_date(feb(6));

    team.post_invoice("1", (1, 14), "5376", "&evaluation=RG-1&hours=1728").await.is(201);

    for (today, through) in [(6, "2027-02-05"), (12, "2027-02-11")] {
        team.app.set_date(feb(today));
        let spend = team.auditor.get("/evaluations/RG-1/spend").await.is(200);
        assert_eq!([&spend["through"], &spend["billed"][0]["pace_ends_at"]], [through, "5376"]);
        team.app.lead().open(number, "/rental").await.assert_shows("1,728 of 1,920 booked GPU-hours (90%)");
    }
}

#[tokio::test]
async fn a_bill_under_another_name_of_the_provider_is_its_bill() {
    let team = Team::start().await;
    let at_aws = training().with("rows[0].supply.provider", "AWS").with("rows[0].quotes[0].provider", "AWS");
    team.app.approved(at_aws).await;
    team.app.set_date(feb(4));

    team.add(&days(1..=3, "untagged", "", "100").replace("Provider A", "Amazon Web Services")).await;

    assert_eq!(team.spend("from=2027-02-01").await["no_bill"], json!([]));
    assert_eq!(team.auditor.get("/evaluations/RG-1/spend").await.is(200)["no_bill"], json!([]));
}

#[tokio::test]
async fn the_same_invoice_under_another_name_of_its_provider_is_asked_about() {
    let team = with_three_rentals().await;
    team.post_invoice_of("Lambda", "L-2", (1, 5), "1000", "").await.is(201);
    team.post_invoice_of("AWS", "7", (1, 5), "30", "").await.is(201);

    assert_eq!(team.post_invoice_of("Lambda+Labs", "L-2", (1, 5), "1000", "").await.faults(), json!(["handling"]));
    assert_eq!(team.post_invoice_of("Amazon", "7", (1, 5), "40", "").await.faults(), json!(["handling"]));

    assert_eq!(team.post_invoice_of("Lambda+Labs", "L-2", (1, 5), "1000", "&smaller=true").await.is(201)["added"], 0);
    team.post_invoice_of("Amazon", "7", (1, 5), "40", "&smaller=true").await.is(201);
    assert_eq!(team.totals().await[1], "1040");
    team.post_invoice_of("Provider+B", "L-2", (1, 5), "1000", "&add=true").await.is(201);
    team.post_invoice_of("Provider+C", "7", (1, 5), "5", "").await.is(201);
    assert_eq!(team.totals().await[1], "2045");
}

#[tokio::test]
async fn an_invoice_meets_an_export_under_another_name_of_its_provider() {
    let team = with_three_rentals().await;
    team.add(&days(1..=3, "m1", "", "100").replace("Provider A", "Amazon Web Services")).await;

    let added = team.post_invoice_of("AWS", "1", (1, 3), "300", "").await.is(201);

    assert!(added["notes"][0].as_str().unwrap().contains("Whatever is in both counts twice"));
}

#[tokio::test]
async fn an_invoice_for_days_after_the_rental_is_no_pace() {
    let team = with_three_rentals().await;

    team.post_invoice("1", (20, 25), "10166", "&evaluation=RG-1").await.is(201);

    let tab = team.app.lead().open(Number(1), "/rental").await;
    tab.assert_shows("USD 10,166.00 was billed, 100% above the USD 5,083.00 that was approved.");
    tab.assert_lacks("At this pace");
}

#[tokio::test]
async fn hours_that_an_invoice_does_not_give_are_unknown_and_not_zero() {
    let team = with_three_rentals().await;
    team.post_invoice("L-1", (1, 2), "300", "&evaluation=RG-1").await.is(201);
    team.post_invoice("L-2", (1, 2), "200", "&evaluation=RG-1&hours=0").await.is(201);
    team.post_invoice("L-3", (1, 2), "100", "&evaluation=RG-1&hours=40").await.is(201);

    assert_eq!(each(&team.spend("").await["lines"], "hours_unknown"), json!([true, false, false]));
    let lines = export(&team.app, "what=spend").await;
    assert_eq!(column(&lines, "Used GPU-hours")[..3], ["", "0", "40"]);
}

#[tokio::test]
async fn a_credit_note_leaves_the_days_of_its_providers_exports_billed() {
    let team = with_three_rentals().await;
    team.add(&days(1..=10, "m1", "rg-1", "100")).await;

    team.post_invoice("C-1", (1, 2), "-50", "&evaluation=RG-1").await.is(201);

    assert_eq!(team.spend("from=2027-02-01").await["no_bill"], json!([]));
    assert_eq!(team.auditor.get("/evaluations/RG-1/spend").await.is(200)["no_bill"], json!([]));
}

#[tokio::test]
async fn the_bills_of_an_earlier_provider_do_not_speak_for_the_new_one() {
    let team = Team::start().await;
    let (app, number) = (&team.app, team.app.approved(training()).await);
    app.lead().edit(number, &[("rows[0].quotes[0].provider", json!("Provider B"))]).await;
    app.lead().send_for_review(number).await;
    app.reviewer().approve(number).await;
    app.set_date(feb(4));

    team.add(&days(1..=3, "m1", "rg-1", "100")).await;

    for spend in [team.spend("from=2027-02-01").await, team.auditor.get("/evaluations/RG-1/spend").await.is(200)] {
        assert_eq!(each(&spend["no_bill"], "provider"), json!(["Provider B"]));
    }
}
