//! After the demo's stories, random work and any erasure: the words are nowhere, and all else is as it was.

use std::collections::BTreeMap;

use proptest::prelude::*;
use rentgate::{
    demo,
    domain::{
        access::Role,
        field::Kind,
        record::{Command, Number, Record},
        rental::{self, Assignee, DutyAction, DutyKind},
    },
    store::{accounts, writer},
};
use reqwest::Method;
use serde_json::{Value, json};

use super::{KEY, assert_free_of, comment, verified};
use crate::{
    api::program::Program,
    derived_data::everything,
    notify::smtp::unreachable_mail,
    policy::in_euros,
    support::{Dice, Persona, TestApp, reserved, training, unpacked},
};

/// Unlike a key, it could be words of our own.
const PASSPHRASE: &str = "correct horse battery";
const TEAM: &str = "Quokka lab";
const PERSON: &str = "Zoë Quill";

/// With what the demo's people wrote: a provider, a reference, a dataset and a system.
const TEXTS: [&str; 8] =
    [KEY, "Provider C", "PO-1987", "call-recordings-2026", "Warehouse, schema support", PASSPHRASE, TEAM, "PO-1877"];
/// A lead, a reviewer, and two who were only asked.
const PEOPLE: [[&str; 2]; 4] = [
    ["rita@example.com", "Rita Mensah"],
    ["yuki@example.com", "Yuki Tanaka"],
    ["noor@example.com", "Noor Aziz"],
    ["zoe@example.com", PERSON],
];

#[derive(Debug, Clone, Copy)]
enum Step {
    /// Into any field that takes words.
    Write(usize),
    Comment,
    Approve,
    SendBack,
    HandOver,
    Ask,
    Attach,
}

fn steps() -> impl Strategy<Value = Vec<(usize, String, Step)>> {
    let words = ("[A-Za-z ]{0,70}", prop::sample::select(&[KEY, PERSON, PASSPHRASE][..]), "[a-z \"\\\\]{0,9}");
    let words = words.prop_map(|(before, planted, after)| format!("Vault {before} {planted} {after}"));
    let others = [Step::Comment, Step::Approve, Step::SendBack, Step::HandOver, Step::Ask, Step::Attach];
    let step = prop_oneof![(0..1_000_usize).prop_map(Step::Write), prop::sample::select(others.to_vec())];
    prop::collection::vec((0..100_usize, words, step), 60)
}

fn text_fields(record: &Record) -> Vec<String> {
    let takes_words = |kind: Kind| kind.read(&json!("Some words")).is_ok();
    let of_part = |part: &rentgate::domain::field::PartValues| {
        let fields = part.fields().iter().filter(|field| takes_words(field.kind));
        fields.map(|field| part.path_of(field.key)).collect::<Vec<_>>()
    };
    record.content.parts().iter().flat_map(of_part).collect()
}

/// Many steps are refused in the state that their record is in, which does no harm.
async fn work(app: &TestApp, lead: &Persona, reviewer: &Persona, steps: Vec<(usize, String, Step)>) -> Vec<Number> {
    let titled = training().with("title", PASSPHRASE).with("team", TEAM);
    let numbers = vec![lead.create(titled).await, lead.create(reserved().with("team", TEAM.to_uppercase())).await];
    let program = Program::of(app, lead).await;
    for (which, words, step) in steps {
        let record = app.record(numbers[which % numbers.len()]).await;
        let (number, version, path) = (record.number, record.state.version, format!("/evaluations/{}", record.id));
        let submit = Command::Submit { version, reviewer: None };
        let act = async |who: &Persona, command| {
            drop(writer::change(&app.store, who.account().id, number, command, None).await)
        };
        match step {
            Step::Write(field) => {
                let fields = text_fields(&record);
                lead.edit(number, &[(&fields[field % fields.len()], json!(words))]).await;
            }
            Step::Comment => comment(lead, number, &words).await,
            Step::Approve => {
                act(lead, submit).await;
                reviewer.approve(number).await;
            }
            Step::SendBack => {
                act(lead, submit).await;
                act(
                    reviewer,
                    Command::SendBack { version, fields: vec![("title".into(), words.clone())], note: words },
                )
                .await;
            }
            Step::HandOver => {
                let action = DutyAction::HandOver { to: Assignee::named(PERSON), note: words };
                let duty = DutyKind::Delete.of(&record.content.rows[0].id);
                act(lead, Command::Rental(rental::Command::Duty { duty, action })).await;
            }
            Step::Ask => {
                let to = json!({"name": PERSON, "email": PEOPLE[3][0], "note": words, "paths": ["rows[0].exit"]});
                program.post(&format!("{path}/asks"), &to).await;
            }
            Step::Attach => _ = program.attach(&path, &format!("name={KEY}-{which}.pdf"), version.to_string()).await,
        }
    }
    numbers
}

/// What the API says of every record, of whether it may rent, and of the money.
async fn answers(program: &Program, last: Number) -> BTreeMap<String, Value> {
    let mut answers = BTreeMap::new();
    for number in (1..=last.0).map(Number) {
        answers.insert(number.to_string(), program.get(&format!("/evaluations/{number}")).await.is(200));
        answers.insert(format!("may {number} rent"), program.get(&format!("/approval?record={number}")).await.json());
    }
    answers.insert("budgets".into(), program.get("/budgets").await.is(200));
    answers.insert("spend".into(), program.get("/spend").await.is(200)["totals"].clone());
    answers
}

#[track_caller]
fn assert_only_words_differ(before: &Value, after: &Value, path: &str) {
    match (before, after) {
        (Value::Object(old), Value::Object(new)) if old.len() == new.len() => {
            old.iter().for_each(|(key, old)| assert_only_words_differ(old, &after[key], &format!("{path}.{key}")));
        }
        (Value::Array(old), Value::Array(new)) if old.len() == new.len() => {
            old.iter().zip(new).for_each(|(old, new)| assert_only_words_differ(old, new, path));
        }
        (Value::String(old), Value::String(new)) if old != new => {
            let is_cut_or_hashed = new.contains('…') || path.ends_with("sha256");
            assert!(new.to_lowercase().contains("erased") || is_cut_or_hashed, "{path}: {old} became {new}");
            assert!(old.contains(char::is_alphabetic), "{path}: {old} became {new}");
        }
        _ => assert_eq!(before, after, "{path}"),
    }
}

/// Every page and download that needs no more in its address than a record's number.
fn addresses(numbers: &[Number]) -> Vec<String> {
    let rules = rentgate::web::rules();
    let pages = rules.iter().filter(|rule| rule.method == Method::GET && !rule.path.starts_with("/api/"));
    let pages = pages.flat_map(|rule| numbers.iter().map(|it| rule.path.replace("{number}", &it.0.to_string())));
    let exports = ["events", "register", "decisions", "exceptions", "rentals", "spend", "workbook"];
    let mut addresses: Vec<_> = pages.filter(|address| !address.contains('{')).collect();
    addresses.dedup();
    addresses.extend(exports.map(|what| format!("/audit/export?what={what}")));
    addresses
}

#[tokio::test]
async fn after_random_work_erased_words_are_nowhere_and_nothing_else_has_changed() {
    let app = TestApp::start_empty(unreachable_mail()).await;
    demo::fill(&app.store).await.unwrap();
    let lead = app.person("Lena Roth", &[Role::Lead, Role::Auditor, Role::Admin]).await;
    let reviewer = app.person("Ravi Shah", &[Role::Reviewer]).await;
    let program = Program::of(&app, &lead).await;
    let policy = in_euros(json!({
        "rules": [{"name": PASSPHRASE, "when": {"above": "9000000"}, "reviewers": [PEOPLE[1][0]]}],
        "questions": [{"key": "summary", "text": format!("Has {PERSON} seen {KEY}?"), "when": {"above": "9000000"}, "kind": "text"}],
        "budgets": [{"team": TEAM, "from": "2027-01-01", "to": "2027-12-31", "amount": "4000000"}],
    }));
    program.put("/policy", "*", &policy).await.is(200);
    assert_eq!(
        lead.post("/spend/providers", &[("provider", "Provider C"), ("other_provider", TEAM)]).await.status,
        200
    );
    let mut dice = Dice::new(28);
    let mut numbers = work(&app, &lead, &reviewer, dice.roll(steps())).await;
    app.catch_up().await;
    let checkpoint = lead.download("/audit/checkpoint").await;
    let before = answers(&program, numbers[1]).await;
    let words = [&TEXTS[..], PEOPLE.as_flattened()].concat();
    let tables = everything(&app).await;
    assert!(words.iter().all(|text| tables.iter().any(|row| row.contains(text))), "each was there to be erased");
    assert!(tables.iter().any(|row| row.starts_with("outbox") && row.contains(KEY)), "also in mail that waits");

    for text in TEXTS {
        app.erase_text(text).await;
    }
    for [email, name] in PEOPLE {
        let (first, last) = name.split_once(' ').unwrap();
        app.erase_person(email, &[&format!("{}. {last}", &first[..1])]).await;
    }

    // With the spellings that search, tags and keys derive from them.
    let words = [&words[..], &["zx81", "po1987", "ritamensah", "mensah", "tanaka", "quill", "providerc"]].concat();
    app.assert_in_no_table(&words).await;
    let erased = everything(&app).await;
    let rebuilt = app.store.rebuild(|_| {}).await.unwrap();
    assert!(rebuilt.mended.is_empty() && rebuilt.unreadable.is_empty(), "{rebuilt:?}");
    let is_history = |row: &&String| !row.starts_with("spend_watch");
    assert!(everything(&app).await.iter().filter(is_history).eq(erased.iter().filter(is_history)));
    let bundle = lead.download("/audit/bundle").await;
    assert_eq!(verified(&bundle, &checkpoint).matches("It should not be here").count(), TEXTS.len() + PEOPLE.len());
    assert_free_of(&unpacked(&std::fs::read(&bundle).unwrap()), &words, "the bundle");
    let folder = tempfile::tempdir().unwrap();
    let backup = folder.path().join("backup.zip");
    assert!(app.command().arg("backup").arg(&backup).output().unwrap().status.success());
    assert_free_of(&unpacked(&std::fs::read(&backup).unwrap()), &words, "the backup");
    app.assert_verified();
    let last = numbers[1];
    numbers.push(Number(1));
    // Hints and the API's reference have these as examples.
    let words = Vec::from_iter(words.into_iter().filter(|text| ![TEXTS[1], TEXTS[4]].contains(text)));
    for address in addresses(&numbers) {
        let reply = lead.get(&address).await;
        assert!(reply.status < 500, "{address}");
        assert_free_of(&unpacked(&reply.bytes), &words, &address);
    }

    // Who may still sign, and who holds a duty, goes by the accounts that are active.
    let mut administration = accounts::Administration::begin(&app.store).await.unwrap();
    for mut account in accounts::all(&app.store).await.unwrap() {
        account.active = true;
        administration.update(account).await.unwrap();
    }
    administration.commit().await.unwrap();
    for (name, after) in answers(&program, last).await {
        assert_only_words_differ(&before[&name], &after, &name);
    }
}
