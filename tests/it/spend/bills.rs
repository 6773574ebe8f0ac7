//! Adding, replacing and removing bills.

use reqwest::Method;
use serde_json::json;

use super::{bill, days, feb, upload, with_a_rental};
use crate::{
    api::program::each,
    support::{gzipped, training, zipped},
};

#[tokio::test]
async fn a_lead_uploads_the_parts_of_a_bill_and_sees_what_will_match_before_anything_is_stored() {
    let team = with_a_rental().await;
    let tagged = gzipped(bill(&days(1..=3, "m1", "RG-1", "100.25")));
    let storage = days([4], "disk", "", "999").replace("p5.48xlarge", "Object storage");
    let untagged = bill(&(days(2..=3, "m2", "", "400") + &storage));

    let parts = [("part-1.csv.gz", &tagged[..]), ("part-2.csv", untagged.as_bytes())];
    let preview = upload(team.app.lead(), "/spend/upload", &parts).await;

    preview.assert_shows("Provider A, account 4711").assert_shows("1 Feb to 4 Feb 2027");
    assert_eq!(preview.texts(".spend-totals dd"), ["USD 1,100.75", "USD 300.75", "USD 800.00"]);
    assert!(preview.texts("#covered li")[0].contains("RG-1 Support model"));
    assert_eq!(team.totals().await, ["none", "none"]);

    let confirm = preview.form("Add the bill");
    confirm.send().await.assert_shows("Added 1 bill.").assert_shows("160 GPU-hours");
    confirm.send().await.assert_shows("This bill is here already.");
    assert_eq!(team.totals().await, ["300.75", "800"]);
    team.app.assert_verified();
}

#[tokio::test]
async fn a_program_posts_all_parts_in_one_zip_and_may_repeat_itself() {
    let team = with_a_rental().await;
    let (tagged, untagged) = (bill(&days(1..=2, "m1", "rg-1", "10")), bill(&days([3], "m2", "", "0.005")));
    let zip = zipped(&[("a.csv.gz", gzipped(tagged)), ("b.csv.gz", gzipped(untagged))]);

    let first = team.post_bill("", zip.clone()).await.is(201);
    let again = team.post_bill("", zip).await.is(201);

    assert_eq!([&first["added"], &again["added"]], [1, 0]);
    assert_eq!(first["bills"], again["bills"]);
    assert_eq!(first["bills"][0]["totals"], json!([{"currency": "USD", "amount": "20.005"}]));
    assert_eq!(team.totals().await, ["20", "0.005"]);
    let by_an_auditor = team.auditor.request(Method::POST, "/bills?name=a.csv").body(bill(""));
    team.auditor.send(by_an_auditor).await.is(403);
}

#[tokio::test]
async fn a_later_bill_replaces_the_earlier_and_a_smaller_one_needs_a_confirmation() {
    let team = with_a_rental().await;
    team.post_bill("", bill(&days(1..=2, "m1", "rg-1", "100"))).await.is(201);
    team.post_bill("", bill(&days(1..=5, "m1", "rg-1", "100"))).await.is(201);
    assert_eq!(team.totals().await, ["500", "0"]);

    let smaller = bill(&days(1..=5, "m1", "rg-1", "90"));
    assert!(team.post_bill("", smaller.clone()).await.is(409)["detail"].as_str().unwrap().contains("is smaller"));
    let form = upload(team.app.lead(), "/spend/upload", &[("b.csv", smaller.as_bytes())]).await.form("Add the bill");
    assert_eq!(form.send().await.status, 422);
    assert_eq!(team.totals().await, ["500", "0"]);
    form.tick("Replace the earlier lines").send().await.assert_shows("Added 1 bill.");

    assert_eq!(team.totals().await, ["450", "0"]);
    let newest = team.auditor.get("/bills?limit=2").await.is(200);
    assert_eq!(each(&newest["items"], "in_force"), json!([true, false]));
    let rest = team.auditor.get(&format!("/bills?cursor={}", newest["next_cursor"].as_str().unwrap())).await.is(200);
    assert_eq!(rest["items"][0]["totals"][0]["amount"], "200");
    let page = team.app.reviewer().get("/spend/bills").await.follow("Provider A").await;
    page.follow("USD 500.00").await.assert_shows("It counts in no sum");
}

#[tokio::test]
async fn a_bill_that_fails_midway_leaves_the_earlier_one_whole() {
    let team = with_a_rental().await;
    team.add(&days(1..=2, "m1", "rg-1", "100")).await;
    let before = team.spend("").await;
    let many: String = (0..700).map(|machine| days([3], &format!("m{machine}"), "", "1")).collect();

    let whole = gzipped(bill(&many));
    assert_eq!(team.post_bill("", &whole[..whole.len() / 2]).await.faults(), json!(["file"]));
    let unreadable = team.post_bill("", bill(&(many.clone() + &days([4], "m1", "", "a lot") + &many))).await;
    assert!(unreadable.is(422)["errors"][0]["message"].as_str().unwrap().contains("702"), "{}", unreadable.body());

    // The database gives up after it has taken the first batch of lines.
    let mut sql = team.app.sql().await;
    sqlx::raw_sql("ALTER TABLE bill_lines ADD CONSTRAINT fails CHECK (position < 600)")
        .execute(&mut sql)
        .await
        .unwrap();
    team.post_bill("", whole.clone()).await.is(500);

    assert_eq!(team.spend("").await, before);
    team.app.assert_verified();
    sqlx::raw_sql("ALTER TABLE bill_lines DROP CONSTRAINT fails").execute(&mut sql).await.unwrap();
    team.post_bill("", whole).await.is(201);
    assert_eq!(team.totals().await, ["200", "700"]);
}

#[tokio::test]
async fn a_file_that_is_no_bill_or_names_no_provider_is_asked_about() {
    let team = with_a_rental().await;
    let lead = team.app.lead();

    let jobs = upload(lead, "/spend/upload", &[("jobs.csv", b"start,end,gpus\n2027-02-01,2027-02-02,4\n")]).await;
    jobs.assert_shows("This is no FOCUS export");
    assert_eq!(upload(lead, "/spend/upload", &[]).await.status, 422);
    assert_eq!(team.post_bill("", "").await.faults(), json!(["file"]));

    let nameless = bill(&days([1], "m1", "", "5")).replace("Provider A", "");
    let question = upload(lead, "/spend/upload", &[("b.csv", nameless.as_bytes())]).await;
    let preview = question.form("Continue").fill("Whose bill is it?", "Provider Z").send().await;
    preview.form("Add the bill").send().await.assert_shows("Provider Z");
}

#[tokio::test]
async fn an_invoice_is_typed_with_its_file_and_spread_over_its_days() {
    let team = with_a_rental().await;
    let lead = team.app.lead();
    let form = upload(lead, "/spend/invoice", &[("Rechnung 77.pdf", b"made up")]).await.form("Add the invoice");
    let form = form.fill("provider", "Provider A").fill("number", "77").fill("from", "2027-02-13");
    let form = form.fill("to", "2027-02-15").fill("amount", "1,000").fill("currency", "USD").fill("record", "RG-1");

    let wrong = form.clone().fill("to", "2027-02-01").fill("record", "RG-9").send().await;
    assert_eq!(wrong.errors(), ["There is no evaluation RG-9", "The last day is before the first. Swap them"]);
    assert_eq!(wrong.form("Add the invoice").value("amount"), "1,000");
    let page = form.send().await;

    assert_eq!(team.lines().await, ["RG-1 covered 666.67", "RG-1 outside_window 333.33"]);
    assert_eq!(page.follow("Rechnung 77.pdf").await.bytes, b"made up");
    let smaller = form.fill("amount", "300").send().await;
    smaller.assert_shows("An invoice with this number has USD 1,000.00");
    let page = smaller.form("Add the invoice").tick("Replace the earlier").send().await;
    assert_eq!(team.totals().await, ["200", "100"]);

    assert_eq!(page.form("Remove it").send().await.errors(), ["Say why this bill should not count"]);
    page.form("Remove it").fill("Why", "Sent to us by mistake").send().await.assert_shows("Removed");
    assert_eq!(team.totals().await, ["none", "none"]);
    team.app.assert_verified();
}

#[tokio::test]
async fn a_program_adds_an_invoice_and_removes_it() {
    let team = with_a_rental().await;
    let query = "name=a.pdf&provider=Provider+A&number=7&from=2027-02-01&to=2027-02-02&amount=50&currency=USD";
    let request = team.lead.request(Method::POST, &format!("/invoices?{query}&evaluation=RG-1")).body("made up");

    let id = team.lead.send(request).await.is(201)["bills"][0]["id"].as_str().unwrap().to_owned();

    assert_eq!(team.spend("").await["totals"], json!([{"currency": "USD", "covered": "50", "uncovered": "0"}]));
    let removed = team.lead.post(&format!("/bills/{id}/remove"), &json!({"reason": "Twice"})).await.is(200);
    assert_eq!(removed["in_force"], false);
}

#[tokio::test]
async fn days_without_a_bill_are_named_and_never_shown_as_no_spend() {
    let team = with_a_rental().await;
    team.app.set_date(crate::support::TODAY);
    team.app.approved(training().with("rows[0].quotes[0].provider", "Provider B")).await;
    team.app.set_date(feb(20));
    team.add(&days(1..=10, "m1", "rg-1", "1")).await;

    let expected = json!([
        {"provider": "Provider A", "account": "4711", "from": "2027-02-11", "to": "2027-02-19"},
        {"provider": "Provider B", "account": "", "from": "2027-02-01", "to": "2027-02-19"},
    ]);
    assert_eq!(team.spend("from=2027-02-01&to=2027-02-28").await["no_bill"], expected);
    let page = team.app.reviewer().get("/spend?from=2027-02-12&to=2027-02-14").await;
    page.assert_shows("No bill in USD").assert_shows("Not known in USD").assert_lacks("0.00");
    assert_eq!(team.auditor.get("/spend?from=2027-02-02&to=2027-02-01").await.faults(), json!(["to"]));
}
