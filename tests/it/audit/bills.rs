//! Bills in a bundle.

use std::process::Command;

use reqwest::Method;
use time::macros::date;

use super::{Said, files::Files};
use crate::{
    api::program::Team,
    spend::{bill, row},
    support::{own_verifier, second_verifier, training},
};

async fn tamper_with_bills(verifier: fn() -> Command) {
    let team = Team::start().await;
    team.app.approved(training()).await;
    for cost in ["100", "250"] {
        team.post_bill("", bill(&row(date!(2027 - 02 - 01), "m1", "rg-1", cost))).await.is(201);
    }
    let query = "name=a.pdf&provider=Provider+C&number=7&from=2027-02-01&to=2027-02-02&amount=50&currency=EUR";
    team.lead.send(team.lead.request(Method::POST, &format!("/invoices?{query}")).body("made up")).await.is(201);
    let honest = Files::of(&team.app.auditor().download("/audit/bundle").await);
    let verify = |mut files: Files| {
        files.sign_again(&team.app.app.key);
        Said::by(verifier().arg(files.zipped().path()))
    };

    verify(honest.clone()).assert(0, "Verified");
    assert!(honest.text("rentals.csv").contains(",5083") && honest.text("spend.csv").contains(",250,"));
    let names: Vec<_> = honest.0.keys().filter(|name| name.starts_with("bills/")).collect();
    assert_eq!(names.len(), 4, "both deliveries, the invoice and its file");
    for name in names {
        let mut changed = honest.clone();
        changed.set(name, "{}\n");
        verify(changed).assert(1, "bill");
        let mut dropped = honest.clone();
        dropped.0.remove(name);
        verify(dropped).assert(1, "bill");
    }
    let mut added = honest.clone();
    added.set("bills/another.jsonl", "{}\n");
    verify(added).assert(1, "no event added");

    let partial = Files::of(&team.app.auditor().download("/audit/bundle?records=RG-1").await);
    assert!(partial.0.values().all(|bytes| !String::from_utf8_lossy(bytes).contains("Provider C")));
    verify(partial).assert(0, "Verified");
}

#[tokio::test]
async fn a_bundle_holds_every_bill_and_none_can_be_changed() {
    tamper_with_bills(own_verifier).await;
}

#[tokio::test]
#[ignore = "needs the Python package cryptography"]
async fn the_second_verifier_checks_the_bills_too() {
    tamper_with_bills(second_verifier).await;
}
