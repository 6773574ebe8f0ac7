//! The yes or no of whoever may approve the data copy.

use rentgate::domain::{
    access::Role,
    evaluation::Id,
    record::{Command, Decision, Number},
};
use serde_json::{Value, json};
use time::macros::date;

use super::{ask, ask_noor, blockers, call, copy_of, last_summary, say, staffed};
use crate::{
    api::program::Program,
    exports::{column, export},
    support::{Reply, TestApp},
};

const APPROVER: &str = "rows[0].data.approver";

/// `yes`, `no`, `lapsed` or `missing`, for the first row whose data leaves.
async fn word(app: &TestApp, number: Number) -> Value {
    let program = Program::of(app, app.auditor()).await;
    program.get(&format!("/evaluations/{number}/asks")).await.is(200)["copies"][0]["answer"].take()
}

async fn is_blocked(app: &TestApp, number: Number) -> bool {
    blockers(app, number).await.iter().any(|path| path.ends_with("data.approver"))
}

#[tokio::test]
async fn the_approver_sees_the_copy_and_no_price_and_their_dated_yes_is_exported() {
    let app = TestApp::start().await;
    let number = app.lead().submit(staffed()).await;
    let form = app.lead().open(number, "").await.follow("Ask Noor Aziz").await.form("Ask");
    let link = form.fill("Their e-mail", "noor@example.com").send().await.texts(".secret code").concat();
    app.set_date(date!(2027 - 01 - 18));

    let page = app.stranger().get(&link).await;
    for words in ["support-tickets-2026", "Warehouse", "Provider A", "14 Feb 2027", "Sam Okafor", "Kai Berg"] {
        page.assert_shows(words);
    }
    page.assert_lacks("5,083").assert_lacks("PO-2291").assert_lacks("job 48211");
    assert_eq!(page.form("Send").send().await.errors(), ["Say yes or no"]);
    say(&app.stranger(), &link, "Yes").await.assert_shows("You said yes on 18 Jan 2027");
    app.reviewer().approve(number).await;

    assert_eq!(app.decision(number).await, Decision::Rent, "a yes does not undo the review");
    let register = export(&app, "what=register").await;
    let said =
        ["Answer on the data copy", "Data copy answered on", "Data copy answered by", "Data copy answered through"];
    let said = said.map(|heading| column(&register, heading).concat());
    assert_eq!(said, ["yes", "2027-01-18", "Noor Aziz (noor@example.com)", "handed_over"]);
    let before = export(&app, "what=register&as_of=2027-01-17").await;
    assert_eq!(column(&before, "Answer on the data copy"), ["missing"]);
}

#[tokio::test]
async fn a_yes_lapses_with_the_system_the_data_the_provider_or_the_approver_and_with_nothing_else() {
    let app = TestApp::start().await;
    for (path, value, expected) in [
        ("rows[0].data.system", "The lake", "lapsed"),
        ("rows[0].workload.dataset", "payroll", "lapsed"),
        ("rows[0].supply.provider", "Provider B", "lapsed"),
        ("rows[0].quotes[0].provider", "Provider B", "lapsed"),
        (APPROVER, "Kai Berg", "lapsed"),
        ("rows[0].supply.provider", " provider a", "yes"),
        ("rows[0].hours.expected", "1800", "yes"),
    ] {
        let number = app.lead().create(staffed()).await;
        say(&app.stranger(), &ask_noor(&app, number).await.link, "Yes").await;

        app.lead().edit(number, &[(path, json!(value))]).await;

        assert_eq!(word(&app, number).await, expected, "{path}");
        assert_eq!(word(&app, copy_of(&app, number).await).await, "missing");
    }
}

#[tokio::test]
async fn a_yes_is_never_taken_for_terms_that_its_page_did_not_show() {
    let app = TestApp::start().await;
    let number = app.lead().create(staffed()).await;
    let form = ask_noor(&app, number).await.open(&app).await.form("Send").tick("Yes");
    app.lead().edit(number, &[("rows[0].workload.dataset", json!("payroll"))]).await;

    let refused = form.send().await;

    refused.assert_shows("The details have changed").assert_shows("payroll");
    assert_eq!(word(&app, number).await, "missing");
}

#[tokio::test]
async fn nothing_that_a_lead_can_do_clears_a_no() {
    let app = TestApp::start().await;
    let (lead, number) = (app.lead(), app.lead().create(staffed()).await);
    let asked = ask_noor(&app, number).await;
    let opened_earlier = lead.get(&asked.link).await.form("Send").tick("Yes");
    say(&app.stranger(), &asked.link, "No").await.assert_shows("Keep this private link");
    assert_eq!(blockers(&app, number).await, [APPROVER]);

    assert_eq!(opened_earlier.send().await.status, 403, "the link that the lead passed on");
    asked.withdraw(&app).await.is(200);
    ask_noor(&app, number).await.open(&app).await.assert_shows("this link cannot take it back");
    assert!(is_blocked(&app, number).await, "a withdrawal and a new link");

    let namesake = json!({"name": "Noor Aziz", "email": "rita@elsewhere.example", "copy_of_row": "r1-1"});
    say(lead, &ask(&app, number, namesake).await.mailed(&app).await.link, "Yes").await.assert_shows("You said yes");
    assert!(is_blocked(&app, number).await, "her name with another address");

    lead.edit(number, &[(APPROVER, json!("Rita Mensah"))]).await;
    let own =
        ask(&app, number, json!({"name": "Rita Mensah", "email": "rita@example.com", "copy_of_row": "r1-1"})).await;
    say(lead, &format!("/evaluations/1/asks/{}", own.id), "Yes").await.assert_shows("You said yes");
    assert!(is_blocked(&app, number).await, "another approver");

    lead.edit(number, &[("rows[0].data.copy", json!("stays"))]).await;
    assert!(!is_blocked(&app, number).await, "the data no longer leaves");
    let copy = copy_of(&app, number).await;
    for number in [number, copy] {
        lead.edit(number, &[("rows[0].data.copy", json!("leaves"))]).await;
        assert!(is_blocked(&app, number).await, "it leaves again in {number}");
    }

    let mut content = app.record(number).await.content;
    content.rows[0].id = Id::default();
    lead.act(number, |record| Command::Replace {
        version: record.state.version,
        content: content.into(),
        origin: None,
    })
    .await
    .unwrap();
    lead.edit(number, &[("rows[0].data.system", json!("The same warehouse"))]).await;
    assert!(is_blocked(&app, number).await, "a new row for the same data");

    lead.send_for_review(number).await;
    app.reviewer().approve(number).await;
    assert_eq!(app.decision(number).await, Decision::Undecided);
    app.assert_verified();
}

#[tokio::test]
async fn whoever_said_no_takes_it_back_by_their_private_or_a_mailed_link_and_in_copies_too() {
    let app = TestApp::start().await;
    for is_by_mail in [false, true] {
        let number = app.lead().create(staffed()).await;
        let asked = ask_noor(&app, number).await;
        let private = say(&app.stranger(), &asked.link, "No").await.url.to_string();
        let copy = copy_of(&app, number).await;
        assert_eq!(word(&app, copy).await, "no");

        let link = if is_by_mail { asked.mailed(&app).await.link } else { private };
        say(&app.stranger(), &link, "Yes").await.assert_shows("You said yes");

        assert_eq!([word(&app, number).await, word(&app, copy).await], ["yes", "missing"]);
    }
    app.assert_verified();
}

#[tokio::test]
async fn a_private_link_that_the_lead_got_first_does_not_reach_a_later_no() {
    let app = TestApp::start().await;
    for is_by_mail in [false, true] {
        let number = app.lead().create(staffed()).await;
        let asked = ask_noor(&app, number).await;
        let private = say(app.lead(), &asked.link, "No").await.url.to_string();
        say(app.lead(), &private, "Yes").await;
        let yes = app.lead().get(&format!("{private}?change")).await.form("Send").tick("Yes");

        let link = if is_by_mail { asked.mailed(&app).await.link } else { asked.link };
        say(&app.stranger(), &link, "No").await;

        assert_eq!(yes.send().await.status, if is_by_mail { 403 } else { 404 });
        assert_eq!(word(&app, number).await, "no");
    }
}

#[tokio::test]
async fn a_yes_to_other_terms_does_not_clear_the_no_to_the_first() {
    let app = TestApp::start().await;
    let number = app.lead().create(staffed()).await;
    let mailed = ask_noor(&app, number).await.mailed(&app).await;
    say(&app.stranger(), &mailed.link, "No").await;

    app.lead().edit(number, &[("rows[0].workload.dataset", json!("public-faq"))]).await;
    say(&app.stranger(), &mailed.link, "Yes").await;
    assert_eq!(word(&app, number).await, "yes");

    app.lead().edit(number, &[("rows[0].workload.dataset", json!("support-tickets-2026"))]).await;
    assert_eq!(word(&app, number).await, "no");
}

#[tokio::test]
async fn a_required_yes_counts_only_where_the_lead_cannot_have_given_it() {
    let app = TestApp::start().await;
    let (lead, number) = (app.lead(), app.lead().submit(staffed()).await);
    assert!(!is_blocked(&app, number).await, "without the policy it is a caution");
    app.admin().get("/admin/asking").await.form("Save").tick("Require a yes").send().await;
    assert!(is_blocked(&app, number).await);

    let asked = ask_noor(&app, number).await;
    say(lead, &asked.link, "Yes").await;
    assert!(is_blocked(&app, number).await, "through the link that the lead was given");
    say(lead, say(lead, &asked.link, "No").await.url.as_str(), "Yes").await.assert_shows("You said yes");
    assert!(is_blocked(&app, number).await, "through the private link of the lead's own no");
    for email in ["rita@example.com", "Rita+noor@example.com"] {
        let own = ask(&app, number, json!({"name": "Noor Aziz", "email": email, "copy_of_row": "r1-1"})).await;
        say(lead, &format!("/evaluations/1/asks/{}", own.id), "Yes").await.assert_shows("You said yes");
        say(lead, &own.mailed(&app).await.link, "Yes").await.assert_shows("You said yes");
        assert!(is_blocked(&app, number).await, "under her name at {email}");
    }
    let someone_else = json!({"name": "Kai Berg", "email": "kai@example.com", "copy_of_row": "r1-1"});
    assert_eq!(call(&app, number, "asks", someone_else).await.faults(), json!(["name"]));
    app.reviewer().approve(number).await;
    assert_eq!(app.decision(number).await, Decision::Undecided);

    say(&app.stranger(), &asked.mailed(&app).await.link, "Yes").await;

    app.reviewer().approve(number).await;
    assert_eq!(app.decision(number).await, Decision::Rent);
    assert!(last_summary(&app, "copy_allowed").await.ends_with("made by Rita Mensah and mailed to noor@example.com)"));
}

#[tokio::test]
async fn a_yes_from_an_account_counts_and_makes_no_author() {
    let app = TestApp::start().await;
    app.configure(|settings| settings.requires_data_yes = true).await;
    let noor = app.person("Noor Aziz", &[Role::Reviewer]).await;
    let number = app.lead().submit(staffed()).await;
    app.lead().open(number, "").await.follow("Ask Noor Aziz").await.form("Ask").send().await;

    noor.get("/").await.assert_shows("Rita Mensah asks about the data copy");
    let id = app.record(number).await.state.asks.all[0].id;
    say(&noor, &format!("/evaluations/1/asks/{id}"), "Yes").await;
    noor.approve(number).await;

    assert_eq!(app.decision(number).await, Decision::Rent);
}

#[tokio::test]
async fn an_admin_passes_a_no_to_a_successor_and_the_auditor_sees_it() {
    let app = TestApp::start().await;
    let both = app.person("Sol Berg", &[Role::Lead, Role::Admin]).await;
    let number = both.create(staffed()).await;
    let mailed = ask_noor(&app, number).await.mailed(&app).await;
    say(&app.stranger(), &mailed.link, "No").await;
    let page = app.admin().get("/admin/asking").await.assert_lacks("Support model").follow("Pass it on").await;
    let fill = |page: &Reply| {
        page.form("Pass it on").fill("Who answers", "Lena Roth").fill("Their e-mail", "lena@example.com")
    };

    assert_eq!(fill(&both.get(page.url.as_str()).await).fill("Why", "She has left").send().await.status, 403);
    assert_eq!(fill(&page).send().await.errors(), ["Say why Noor Aziz cannot answer"]);
    let link = fill(&page).fill("Why", "She has left").send().await.texts(".secret code").concat();

    assert!(is_blocked(&app, number).await, "the no stands until the successor answers");
    assert_eq!(mailed.open(&app).await.status, 410);
    say(&app.stranger(), &link, "Yes").await;
    assert_eq!(word(&app, number).await, "yes");
    let exceptions = export(&app, "what=exceptions").await;
    assert!(column(&exceptions, "Exception").contains(&"question_passed"), "{exceptions:?}");
    app.assert_verified();
}

#[tokio::test]
async fn the_brief_and_the_memo_quote_the_condition_of_a_yes() {
    let app = TestApp::start().await;
    let number = app.lead().create(staffed()).await;
    let form = ask_noor(&app, number).await.open(&app).await.form("Send");
    form.tick("Yes").fill("Reasons or conditions", "Only if encrypted at rest").send().await;

    for page in ["/review", "/memo"] {
        let brief = app.reviewer().open(number, page).await.texts(".brief").concat();
        assert!(brief.contains("said yes on 15 Jan 2027") && brief.contains("“Only if encrypted at rest”"), "{brief}");
    }
}
