//! The organisation's own questions, as part of the gate.

use std::fs;

use rentgate::domain::record::{Command, Decision, Patch};
use serde_json::{Value, json};

use super::set_policy;
use crate::{
    api::program::{Team, each},
    exports::export,
    support::{Draft, TestApp, inference, rentgate, training},
};

const AGREEMENT: &str = "Is a data processing agreement signed?";

fn asking(text: &str) -> Value {
    json!({"questions": [{"key": "dpa", "text": text, "when": "data_leaves", "kind": "yes_no", "must_be": "yes"}]})
}

fn answering(choice: &str) -> Draft {
    training().with("questions.dpa", json!({"choice": choice, "dated": "2027-01-12"}))
}

#[tokio::test]
async fn a_question_blocks_where_it_applies_until_it_has_a_dated_answer_that_passes() {
    let team = Team::start().await;
    let mut policy = asking(AGREEMENT);
    let why = json!({"key": "why", "text": "Why not our own GPUs?", "when": {"above": "6000", "currency": "USD"}, "kind": "text"});
    policy["questions"].as_array_mut().unwrap().push(why);
    set_policy(&team.app, policy).await;
    let large = |answer| {
        let why = json!({"answer": answer, "dated": "2027-01-12"});
        answering("yes").with("rows[0].quotes[0].amount", 7000).with("questions.why", why)
    };

    for (draft, expected) in [
        (training(), vec!["blank questions.dpa.choice", "blank questions.dpa.dated"]),
        (answering("no"), vec!["invalid questions.dpa.choice"]),
        (answering("yes").with("questions.dpa.dated", "2027-06-01"), vec!["invalid questions.dpa.dated"]),
        (answering("Yes"), vec![]),
        (large("TBD"), vec!["blank questions.why.answer"]),
        (large("Ours are booked until June"), vec![]),
    ] {
        for path in ["/evaluations", "/drafts/check"] {
            let findings = team.lead.post(path, &draft.0).await.json()["findings"].clone();
            let found = |it: &Value| format!("{} {}", it["severity"].as_str().unwrap(), it["path"].as_str().unwrap());
            assert_eq!(findings.as_array().unwrap().iter().map(found).collect::<Vec<_>>(), expected, "{path}");
        }
    }
    let refused = team.lead.post("/evaluations", &answering("perhaps").with("questions.A", json!({})).0).await;
    assert_eq!(refused.faults(), json!(["questions.dpa.choice", "questions.A"]));
}

#[tokio::test]
async fn a_question_is_added_reworded_and_removed_while_records_are_in_review_and_after_their_approval() {
    let team = Team::start().await;
    let app = &team.app;
    let earlier = app.approved(training()).await;
    let (answered, waiting) = (app.lead().submit(answering("yes")).await, app.lead().submit(training()).await);

    set_policy(app, asking(AGREEMENT)).await;
    app.reviewer().approve(waiting).await.assert_shows(&format!("Answer “{AGREEMENT}”"));
    app.reviewer().approve(answered).await;
    assert_eq!([app.decision(answered).await, app.decision(waiting).await], [Decision::Rent, Decision::Undecided]);

    set_policy(app, asking("Has Legal countersigned?")).await;
    app.reviewer().open(waiting, "").await.assert_shows("Has Legal countersigned?").assert_lacks(AGREEMENT);

    for policy in [asking("Has Legal countersigned?"), json!({})] {
        set_policy(app, policy).await;
        for page in ["", "/review", "/memo"] {
            app.reviewer().open(answered, page).await.assert_shows(AGREEMENT).assert_lacks("Legal");
            app.reviewer().open(earlier, page).await.assert_lacks(AGREEMENT).assert_lacks("Legal");
        }
        let register = export(app, "what=register").await;
        assert_eq!(register[0]["Own questions"], "");
        assert_eq!(register[1]["Own questions"], format!("{AGREEMENT} Yes (12 Jan 2027)"));
        for number in [earlier, answered] {
            let record = team.auditor.get(&format!("/evaluations/{number}")).await.is(200);
            assert_eq!([&record["decision"], &record["findings"]], [&json!("rent"), &json!([])]);
        }
    }
    app.reviewer().approve(waiting).await;
    assert_eq!(app.decision(waiting).await, Decision::Rent);
    app.assert_verified();
}

#[tokio::test]
async fn a_reviewer_sends_it_back_and_the_lead_answers_it_in_the_editor() {
    let app = TestApp::start().await;
    set_policy(&app, asking(AGREEMENT)).await;
    let small = app.lead().create(inference()).await;
    app.lead().open(small, "").await.assert_lacks(AGREEMENT);
    let number = app.lead().submit(training()).await;

    app.reviewer().open(number, "/send-back").await.assert_shows(AGREEMENT).form("Send back").send().await;
    let editor = app.lead().open(number, "").await.follow(&format!("Answer “{AGREEMENT}”")).await;
    editor.assert_shows("Sent back by Yuki Tanaka");
    let saved = editor.form("Save and continue").tick("Yes").fill("A note", "Signed in December").send().await;

    saved.assert_shows("Ready for a decision");
    app.lead().send_for_review(number).await;
    let brief = app.reviewer().open(number, "").await.texts(".brief").concat();
    assert!(brief.contains(AGREEMENT) && brief.contains("Yes. Signed in December (15 Jan 2027)"), "{brief}");
    app.reviewer().approve(number).await;
    assert_eq!(app.decision(number).await, Decision::Rent);
    let copy = app.lead().get(&format!("/evaluations/new?from={}", number.0)).await;
    copy.assert_shows(AGREEMENT);
    app.assert_verified();
}

#[tokio::test]
async fn someone_without_an_account_answers_it_by_link_and_may_say_no() {
    let team = Team::start().await;
    set_policy(&team.app, asking(AGREEMENT)).await;
    let record = team.lead.create(training()).await;
    let ask = json!({"name": "Sven Berg", "email": "sven@example.org", "paths": ["questions.dpa"]});
    let link = team.lead.step(&record, "asks", ask).await.is(201)["link"].as_str().unwrap().to_owned();
    team.app.assert_verified();

    let survey = team.app.stranger().get(&link).await;
    let thanks = survey.assert_shows(AGREEMENT).form("Send the answers").tick("No").send().await;

    thanks.assert_shows("Thank you").assert_shows(AGREEMENT);
    let record = team.lead.get(&record).await.is(200);
    assert_eq!(record["evaluation"]["questions"], json!({"dpa": {"choice": "no", "dated": "2027-01-15"}}));
    assert_eq!(each(&record["findings"], "severity"), json!(["invalid"]));
    team.app.assert_verified();
}

#[test]
fn check_takes_the_questions_from_a_policy_file() {
    let folder = tempfile::tempdir().unwrap();
    let check = |draft: Draft, policy: &Value| {
        fs::write(folder.path().join("draft.json"), draft.0.to_string()).unwrap();
        fs::write(folder.path().join("policy.json"), policy.to_string()).unwrap();
        let arguments = ["check", "draft.json", "--policy", "policy.json", "--today", "2027-01-15"];
        let output = rentgate().current_dir(folder.path()).args(arguments).output().unwrap();
        (output.status.code().unwrap(), String::from_utf8([output.stdout, output.stderr].concat()).unwrap())
    };
    let mut policy = asking(AGREEMENT);
    policy["rules"] = json!([{"name": "Security", "when": "always", "reviewers": ["sven@example.org"]}]);

    let (status, said) = check(training(), &policy);
    assert!(status == 1 && said.contains("questions.dpa.choice"), "{said}");
    assert_eq!(check(answering("yes"), &policy).0, 0);
    let budgets = json!([{"from": "2027-01-01", "to": "2027-12-31", "amount": "100"}]);
    let (_, said) = check(training(), &json!({"currency": "USD", "budgets": budgets}));
    assert!(said.contains("over the budget of all teams"), "{said}");
    policy["questions"][0]["kind"] = json!("number");
    let (status, said) = check(training(), &policy);
    assert!(status == 2 && said.contains("policy.json") && said.contains("questions[0].kind"), "{said}");
}

#[tokio::test]
async fn an_answer_must_be_confirmed_once_the_provider_has_changed() {
    let app = TestApp::start().await;
    set_policy(&app, asking(AGREEMENT)).await;
    let number = app.lead().create(answering("yes")).await;
    let is_dated_after_renting_from = async |provider| {
        let before = app.record(number).await.content;
        let after = before.with([("rows[0].quotes[0].provider".into(), json!(provider))]).unwrap();
        let patch = Patch::between(&before, &after);
        app.lead().act(number, |_| Command::Edit { patch, origin: None }).await.unwrap();
        app.record(number).await.content.questions.values().all(|answer| answer.dated.is_some())
    };

    assert!(is_dated_after_renting_from("provider a").await);
    assert!(!is_dated_after_renting_from("Provider B").await);
}

#[tokio::test]
async fn a_program_that_changes_the_provider_must_confirm_the_answer_too() {
    let team = Team::start().await;
    set_policy(&team.app, asking(AGREEMENT)).await;
    let record = team.lead.create(answering("yes")).await;
    let elsewhere = answering("yes").with("rows[0].quotes[0].provider", "Provider B");

    let moved = team.lead.put(&record, "*", &elsewhere.0).await.is(200);
    assert_eq!(each(&moved["findings"], "path"), json!(["questions.dpa.dated"]));

    let confirmed = team.lead.put(&record, "*", &elsewhere.with("questions.dpa.dated", "2027-01-14").0).await.is(200);
    assert_eq!(confirmed["findings"], json!([]));
}

#[tokio::test]
async fn a_second_row_puts_the_answer_in_doubt_only_if_it_has_another_provider() {
    let team = Team::start().await;
    set_policy(&team.app, asking(AGREEMENT)).await;
    for (provider, is_ready) in [("Provider A", true), ("Provider B", false)] {
        let record = team.lead.create(answering("yes")).await;
        let row = &training().0["rows"][0];
        let two_rows = answering("yes").with("rows", [row, row]).with("rows[1].quotes[0].provider", provider);

        assert_eq!(team.lead.put(&record, "*", &two_rows.0).await.is(200)["ready"], is_ready);
    }
}
