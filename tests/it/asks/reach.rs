//! A no is about the data: how far it reaches, and what it does to a rental that is running.

use rentgate::domain::{
    access::Role,
    record::{Command, Decision, Number},
};
use serde_json::{Value, json};
use time::macros::date;

use super::{Asked, ask_noor, call, copy_of, say, staffed};
use crate::{
    api::program::{Program, each},
    notify::smtp::app_with_mail,
    support::TestApp,
};

const APPROVER: &str = "rows[0].data.approver";

/// The severity of what the gate says about the approver, or `none`.
async fn severity(app: &TestApp, number: Number) -> String {
    let record = Program::of(app, app.auditor()).await.get(&format!("/evaluations/{number}")).await.is(200);
    let finding = record["findings"].as_array().unwrap().iter().find(|finding| finding["path"] == APPROVER);
    finding.map_or("none", |finding| finding["severity"].as_str().unwrap()).into()
}

async fn permit(app: &TestApp, number: Number) -> Value {
    Program::of(app, app.auditor()).await.get(&format!("/approval?record={number}")).await.json()["reason"].take()
}

/// Noor answers through a link that only she has seen.
async fn noor_says(app: &TestApp, number: Number, word: &str) -> Asked {
    let mailed = ask_noor(app, number).await.mailed(app).await;
    say(&app.stranger(), &mailed.link, word).await;
    mailed
}

async fn withdraw(app: &TestApp, number: Number) {
    let withdrawn = app.lead().act(number, |it| Command::Withdraw { version: it.state.version, reason: String::new() });
    withdrawn.await.unwrap();
}

#[tokio::test]
async fn a_no_blocks_an_earlier_copy_and_the_record_typed_again_until_she_says_yes_there() {
    let app = TestApp::start().await;
    let first = app.lead().create(staffed()).await;
    let earlier_copy = copy_of(&app, first).await;
    noor_says(&app, first, "No").await;
    withdraw(&app, first).await;
    let again = staffed().with("rows[0].workload.dataset", "Support Tickets 2026").with(APPROVER, "Kai Berg");
    let again = app.lead().submit(again).await;

    assert_eq!([severity(&app, earlier_copy).await, severity(&app, again).await], ["invalid", "invalid"]);
    app.reviewer().open(again, "").await.assert_shows("On RG-1, Noor Aziz (noor@example.com) said no");
    app.reviewer().approve(again).await;
    assert_eq!(app.decision(again).await, Decision::Undecided);

    app.lead().edit(again, &[(APPROVER, json!("Noor Aziz"))]).await;
    say(app.lead(), &ask_noor(&app, again).await.link, "Yes").await;
    assert_eq!(severity(&app, again).await, "invalid", "through a link that the lead has seen");
    noor_says(&app, again, "Yes").await;
    app.lead().send_for_review(again).await;
    app.reviewer().approve(again).await;

    assert_eq!(app.decision(again).await, Decision::Rent);
    assert_eq!(severity(&app, earlier_copy).await, "invalid", "her yes holds only where she gave it");
    app.assert_verified();
}

#[tokio::test]
async fn a_no_that_a_lead_may_have_given_blocks_only_where_she_is_the_approver() {
    let app = TestApp::start().await;
    let first = app.lead().create(staffed()).await;
    let private = say(&app.stranger(), &ask_noor(&app, first).await.link, "No").await.url.to_string();
    let others = [
        (staffed(), "invalid"),
        (staffed().with(APPROVER, "Kai Berg"), "warning"),
        (staffed().with("rows[0].workload.dataset", "payroll"), "warning"),
        (staffed().with("rows[0].data.system", "The lake"), "none"),
        (staffed().with("rows[0].data.copy", "stays"), "none"),
    ];
    for (draft, expected) in others {
        let created = Program::of(&app, app.lead()).await.post("/evaluations", &draft.0).await.is(201);
        let is_named = each(&created["findings"], "path").as_array().unwrap().contains(&json!(APPROVER));
        assert_eq!(is_named, expected != "none", "at once, in the answer");
        assert_eq!(severity(&app, created["number"].as_str().unwrap().parse().unwrap()).await, expected);
    }

    say(&app.stranger(), &private, "Yes").await;

    assert_eq!(severity(&app, Number(2)).await, "none");
}

#[tokio::test]
async fn a_no_on_a_running_rental_refuses_it_and_stops_no_other() {
    let app = TestApp::start().await;
    let [own, other] = [app.approved(staffed()).await, app.approved(staffed()).await];
    app.set_date(date!(2027 - 02 - 03));

    let mailed = noor_says(&app, own, "No").await;

    mailed.open(&app).await.assert_shows("the copy may have been made").assert_lacks("not approved with this copy");
    assert_eq!([permit(&app, own).await, permit(&app, other).await], ["data_refused", "approved"]);
    app.lead().open(own, "/rental").await.assert_shows("The approver of the data has said no");
    app.lead().open(other, "/rental").await.assert_shows("That does not stop this rental");
    assert_eq!(app.lead().get("/").await.texts("#needs strong")[..2], ["A no to its data", "A no elsewhere"]);
    assert_eq!(app.reviewer().get("/").await.texts("#needs .bad a"), ["Support model RG-1: A no to its data"]);

    app.lead().edit(own, &[("rows[0].workload.dataset", json!("public-faq"))]).await;
    say(&app.stranger(), &mailed.link, "Yes").await;
    assert_eq!(permit(&app, own).await, "data_refused", "a yes to an amendment's data");
    withdraw(&app, own).await;
    say(&app.stranger(), &mailed.link, "Yes").await;
    assert_eq!(permit(&app, own).await, "approved");
    app.lead().get("/").await.assert_lacks("A no to its data").assert_lacks("A no elsewhere");
    app.assert_verified();
}

#[tokio::test]
async fn a_no_after_the_approval_is_mailed_to_the_lead_the_reviewers_and_the_leads_of_the_same_data() {
    let (app, mut server) = app_with_mail().await;
    let own = app.approved(staffed()).await;
    let other_lead = app.person("Lena Roth", &[Role::Lead]).await;
    app.reviewer().approve(other_lead.submit(staffed()).await).await;
    let asked = json!({"name": "Noor Aziz", "email": "noor@example.com", "copy_of_row": "r1-1"});
    server.headlines(&app).await;
    call(&app, own, "asks", asked).await.is(201);
    let link = server.only_mail(&app).await.link().to_owned();

    say(&app.stranger(), &link, "No").await;

    let expected = [
        "lena: No to the same data: RG-2 Support model",
        "rita: No to the data of an approved rental: RG-1 Support model",
        "yuki: No to the data of an approved rental: RG-1 Support model",
    ];
    assert_eq!(server.headlines(&app).await, expected);
}

#[tokio::test]
async fn a_yes_for_a_discarded_amendment_leaves_the_approved_yes_and_its_condition() {
    let app = TestApp::start().await;
    for (path, value) in [("rows[0].workload.dataset", "payroll"), ("rows[0].hours.expected", "1800")] {
        let number = app.lead().submit(staffed()).await;
        let mailed = ask_noor(&app, number).await.mailed(&app).await;
        mailed.open(&app).await.form("Send").tick("Yes").fill("Reasons", "Only if encrypted").send().await;
        app.reviewer().approve(number).await;
        app.lead().edit(number, &[(path, json!(value))]).await;
        say(&app.stranger(), &mailed.link, "Yes").await;
        app.lead().open(number, "/memo").await.assert_shows("Made-up reasons");

        withdraw(&app, number).await;

        let memo = app.lead().open(number, "/memo").await;
        memo.assert_shows("Only if encrypted").assert_lacks("lapsed").assert_lacks("Made-up reasons");
    }
    app.assert_verified();
}

#[tokio::test]
async fn the_approvers_own_signature_is_a_yes() {
    let app = TestApp::start().await;
    app.configure(|settings| settings.requires_data_yes = true).await;
    let noor = app.person("Noor Aziz", &[Role::Reviewer]).await;
    let number = app.lead().submit(staffed()).await;
    app.reviewer().approve(number).await;
    assert_eq!(app.decision(number).await, Decision::Undecided, "another reviewer's is none");

    noor.open(number, "").await.assert_shows("your signature is also your yes").form("Approve").send().await;

    assert_eq!(app.actions(number).await, ["created", "submitted", "copy_allowed", "approved"]);
    app.lead().open(number, "/memo").await.assert_shows("said yes on 15 Jan 2027").assert_lacks("has not said yes");
    app.assert_verified();
}

#[tokio::test]
async fn an_admin_passes_on_a_no_whose_own_record_has_ended() {
    let app = TestApp::start().await;
    let first = app.lead().create(staffed()).await;
    noor_says(&app, first, "No").await;
    withdraw(&app, first).await;
    let second = app.lead().submit(staffed()).await;

    let form = app.admin().get("/admin/asking").await.follow("Pass it on").await.form("Pass it on");
    let form = form.fill("Who answers", "Lena Roth").fill("Their e-mail", "lena@example.com");
    let link = form.fill("Why", "She has left").send().await.texts(".secret code").concat();
    assert_eq!(severity(&app, second).await, "invalid");
    say(&app.stranger(), &link, "Yes").await;

    assert_eq!(severity(&app, second).await, "none");
    app.assert_verified();
}

#[tokio::test]
async fn a_no_to_an_amendments_other_data_leaves_the_approved_copy_alone() {
    let app = TestApp::start().await;
    let number = app.lead().submit(staffed()).await;
    let mailed = noor_says(&app, number, "Yes").await;
    app.reviewer().approve(number).await;
    app.set_date(date!(2027 - 02 - 02));
    let to_payroll = [("rows[0].workload.dataset", json!("payroll"))];
    app.lead().edit(number, &to_payroll).await;

    say(&app.stranger(), &mailed.link, "No").await;

    mailed.open(&app).await.assert_shows("not approved with this copy").assert_lacks("are refused");
    assert_eq!(severity(&app, number).await, "invalid");
    assert_eq!(permit(&app, number).await, "approved");
    withdraw(&app, number).await;
    assert_eq!(permit(&app, number).await, "approved");
    app.lead().open(number, "/memo").await.assert_shows("said yes").assert_lacks("said no");
    let renewal = copy_of(&app, number).await;
    assert_eq!(severity(&app, renewal).await, "warning", "it is a no to other data from the same system");

    for dataset in ["payroll", "the payroll, reworded"] {
        app.lead().edit(number, &[("rows[0].workload.dataset", json!(dataset))]).await;
        assert_eq!(severity(&app, number).await, "invalid", "the no still stands for {dataset}");
    }
    app.assert_verified();
}

#[tokio::test]
async fn a_no_to_the_approved_data_refuses_the_rental_also_during_an_amendment() {
    let app = TestApp::start().await;
    let number = app.lead().submit(staffed()).await;
    let mailed = noor_says(&app, number, "Yes").await;
    app.reviewer().approve(number).await;
    app.set_date(date!(2027 - 02 - 02));
    app.lead().edit(number, &[("rows[0].hours.expected", json!("1800"))]).await;

    say(&app.stranger(), &mailed.link, "No").await;
    withdraw(&app, number).await;

    assert_eq!(permit(&app, number).await, "data_refused");
}

#[tokio::test]
async fn a_draft_that_is_not_saved_yet_meets_the_no_that_it_would_meet_once_saved() {
    let app = TestApp::start().await;
    let first = app.lead().create(staffed()).await;
    let program = Program::of(&app, app.lead()).await;
    assert_eq!(program.post("/drafts/check", &staffed().0).await.is(200)["ready"], true);
    noor_says(&app, first, "No").await;

    let checked = program.post("/drafts/check", &staffed().0).await.is(200);

    assert_eq!(checked["ready"], false);
    assert_eq!(checked["findings"], program.post("/evaluations", &staffed().0).await.is(201)["findings"]);
}

#[tokio::test]
async fn a_no_is_a_warning_where_its_system_has_a_shorter_name() {
    let app = TestApp::start().await;
    let from = |system| staffed().with("rows[0].data.system", system);
    let first = app.lead().create(from("Snowflake warehouse")).await;
    noor_says(&app, first, "No").await;

    let shorter = app.lead().submit(from("Snowflake")).await;
    let other = app.lead().submit(from("Ticket archive")).await;

    app.reviewer().open(shorter, "").await.assert_shows("This row may copy the same data");
    app.reviewer().open(other, "").await.assert_lacks("said no");
}
