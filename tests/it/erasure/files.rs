use rentgate::{domain::erasure::Target, store::erasure};
use reqwest::Method;

use super::{KEY, verified};
use crate::{
    api::program::Team,
    derived_data::everything,
    support::{training, unpacked},
};

#[tokio::test]
async fn a_file_that_was_part_of_a_decision_leaves_its_name_and_hash() {
    let team = Team::start().await;
    let (app, content) = (&team.app, format!("Payslip with {KEY}"));
    let (record, other) = (team.lead.create(training()).await, team.lead.create(training()).await);
    let file = team.lead.attach(&record, "name=quote.pdf", content.clone()).await.is(201);
    team.lead.attach(&other, "name=copy.pdf", content.clone()).await.is(201);
    team.lead.attach(&other, "name=quote.pdf", "A real quote").await.is(201);
    team.pass_review(&record).await;
    let checkpoint = app.auditor().download("/audit/checkpoint").await;
    let (id, sha256) = (file["id"].as_str().unwrap(), file["sha256"].as_str().unwrap());
    let link = format!("/evaluations/1/evidence/{id}");

    let by_name = erasure::preview(&app.store, &Target::File("quote.pdf".into())).await.unwrap_err();
    assert!(by_name.to_string().contains("2 different files have this name"), "{by_name}");
    assert_eq!(app.erase_text(KEY).await.files_with_the_text, [sha256]);
    assert_eq!(app.erase(Target::File(app.app.url(&link))).await.files, 2);

    assert_eq!(app.lead().get(&link).await.assert_shows("An admin has erased this file").status, 410);
    team.lead.get(&format!("{record}/evidence/{id}")).await.is(410);
    assert_eq!(team.lead.get(&format!("{record}/evidence")).await.is(200)["items"][0]["sha256"], sha256);
    assert!(!everything(app).await.concat().contains(&hex::encode(&content)));
    for address in ["/audit/bundle", "/audit/bundle?records=RG-2"] {
        let bundle = app.auditor().download(address).await;
        let all = unpacked(&std::fs::read(&bundle).unwrap());
        assert!(!all.contains("Payslip") && all.contains("A real quote"));
        assert!(verified(&bundle, &checkpoint).contains("It removed 2 files"));
    }
    assert_eq!(app.erase(Target::File(sha256.into())).await.total(), 0);
    app.assert_verified();
}

#[tokio::test]
async fn the_file_of_an_invoice_is_erased_and_its_money_stays() {
    let team = Team::start().await;
    let app = &team.app;
    let query = "name=wrong.pdf&provider=Provider C&number=77&from=2027-01-01&to=2027-01-10&amount=500&currency=USD";
    let request = team.lead.request(Method::POST, &format!("/invoices?{query}"));
    team.lead.send(request.body("A payslip")).await.is(201);
    let bill = team.lead.get("/bills").await.is(200)["items"][0]["id"].as_str().unwrap().to_owned();
    let (link, spend) = (format!("/spend/bills/{bill}/file"), team.auditor.get("/spend").await.is(200));
    let checkpoint = app.auditor().download("/audit/checkpoint").await;
    assert_eq!(app.lead().get(&link).await.body(), "A payslip");

    assert_eq!(app.erase_by_command(&["file", &link, "--reason", "Wrong file", "--yes"], "").0, 0);

    assert_eq!(app.lead().get(&link).await.status, 410);
    assert_eq!(team.auditor.get("/spend").await.is(200), spend);
    verified(&app.auditor().download("/audit/bundle").await, &checkpoint);
    app.assert_verified();
}
