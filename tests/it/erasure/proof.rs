//! An erasure excuses the changes that it names, and no other.

use std::process::Command;

use rentgate::{
    audit::{Entry, Failure},
    domain::{
        erasure::Target,
        event::{Erasure, ErasureKind, Event, GeneralEvent, Rewritten},
    },
    hash::sha256,
    store::{audit::verify_database, erasure, log},
};
use sqlx::{AssertSqlSafe, Connection, PgConnection};

use super::{KEY, comment, verified};
use crate::{
    audit::files::{EVENTS, Files},
    support::{TestApp, WITHOUT_TRIGGERS, own_verifier, second_verifier, training},
};

async fn app_with_a_key() -> TestApp {
    let app = TestApp::start().await;
    let number = app.approved(training().with("rows[0].workload.run", format!("Run with {KEY}"))).await;
    comment(app.lead(), number, "An ordinary remark").await;
    app.lead().create(training().with("title", "Confidential takeover")).await;
    app
}

async fn body_of(sql: &mut PgConnection, action: &str) -> (i64, String) {
    let first = sqlx::query_as("SELECT seq, body FROM events WHERE action = $1 ORDER BY seq LIMIT 1");
    first.bind(action).fetch_one(sql).await.unwrap()
}

#[tokio::test]
async fn a_changed_body_keeps_nothing_that_a_guess_could_be_tried_against() {
    let app = app_with_a_key().await;
    let (_, approval) = body_of(&mut app.sql().await, "approved").await;
    let approval: serde_json::Value = serde_json::from_str(&approval).unwrap();

    app.erase_text(KEY).await;

    app.assert_in_no_table(&[&approval["salt"], &approval["record"]["content_sha256"]].map(|it| it.as_str().unwrap()))
        .await;
}

#[tokio::test]
async fn the_database_still_refuses_every_other_rewriting() {
    let app = app_with_a_key().await;
    app.erase_text(KEY).await;
    let mut sql = app.sql().await;

    for change in [
        "UPDATE events SET body = body || ' ' WHERE seq = 1",
        "UPDATE events SET body = body WHERE action = 'approved'",
        "UPDATE events SET body_sha256 = hash",
        "UPDATE versions SET content = '{}'",
        "UPDATE bill_lines SET content = '{}'",
        "DELETE FROM events WHERE action = 'erased'",
    ] {
        let refusal = sqlx::raw_sql(change).execute(&mut sql).await.unwrap_err();
        assert!(refusal.to_string().contains("insert-only"), "{change}: {refusal}");
    }
}

#[tokio::test]
async fn a_change_beside_an_erasure_is_caught_and_no_later_erasure_excuses_it() {
    let app = app_with_a_key().await;
    let mut sql = app.sql().await;
    let (created, original) = body_of(&mut sql, "created").await;
    app.erase_text(KEY).await;
    sqlx::raw_sql(WITHOUT_TRIGGERS).execute(&mut sql).await.unwrap();
    let edit = |action: &str, old: &str| {
        format!("UPDATE events SET body = replace(body, '{old}', '{old}1') WHERE action = '{action}'")
    };

    for (change, fault) in [
        (edit("approved", "Yuki"), "was edited"),
        (edit("commented", "ordinary"), "was edited"),
        (edit("erased", "should not"), "was edited"),
        (edit("rewritten", "Named"), "was edited"),
        (format!("UPDATE events SET body = $body${original}$body$ WHERE seq = {created}"), "is not as the erasure"),
    ] {
        let mut tx = sql.begin().await.unwrap();
        sqlx::raw_sql(AssertSqlSafe(change)).execute(&mut *tx).await.unwrap();
        let outcome = verify_database(&mut tx, &[]).await;
        assert!(matches!(&outcome, Err(Failure::Wrong(said)) if said.contains(fault)), "{fault}: {outcome:?}");
    }

    sqlx::raw_sql(AssertSqlSafe(edit("commented", "remark"))).execute(&mut sql).await.unwrap();
    let refusal = erasure::erase(&app.store, None, &Target::Text("ordinary".into()), "Tidying").await.unwrap_err();
    assert!(refusal.to_string().contains("the stored data is damaged"), "{refusal}");
}

#[tokio::test]
async fn a_forged_erasure_that_changes_a_figure_is_listed_with_its_event() {
    let app = app_with_a_key().await;
    let checkpoint = app.auditor().download("/audit/checkpoint").await;
    let mut sql = app.sql().await;
    let (seq, body) = body_of(&mut sql, "approved").await;
    let forged = body.replace(r#""sums":[{"amount":""#, r#""sums":[{"amount":"9"#);
    assert_ne!(forged, body);
    let erasure = Erasure { kind: ErasureKind::Text, number: 1, reason: "A typo".into(), files: Vec::new() };
    let list = Rewritten { events: [(seq, hex::encode(sha256(forged.as_bytes())))].into() };
    let events = [GeneralEvent::Erased(erasure), GeneralEvent::Rewritten(list)].map(|it| Event::general(it, None, ""));
    sqlx::raw_sql(WITHOUT_TRIGGERS).execute(&mut sql).await.unwrap();
    sqlx::query("UPDATE events SET body = $2 WHERE seq = $1").bind(seq).bind(forged).execute(&mut sql).await.unwrap();

    let mut tx = sql.begin().await.unwrap();
    log::append(&mut tx, app.store.now(), &events[1..]).await.unwrap();
    assert!(verify_database(&mut tx, &[]).await.is_err(), "a list needs an erasure to belong to");
    tx.rollback().await.unwrap();
    log::append(&mut sql, app.store.now(), &events).await.unwrap();

    let of_database = String::from_utf8(app.command().args(["verify", "--database"]).output().unwrap().stdout).unwrap();
    for said in [of_database, verified(&app.auditor().download("/audit/bundle").await, &checkpoint)] {
        assert!(
            said.contains("a text, by the command line: A typo") && said.contains(&format!("changed event {seq}.")),
            "{said}"
        );
    }
}

async fn judge_bundles(verifier: fn() -> Command) {
    let app = app_with_a_key().await;
    let checkpoint = app.auditor().download("/audit/checkpoint").await;
    let original = Files::of(&app.auditor().download("/audit/bundle").await);
    let target = Target::Text(KEY.into());
    erasure::erase(&app.store, Some(app.admin().account().id), &target, "A pasted key").await.unwrap();
    app.erase_person("rita@example.com", &[]).await;
    let verify = |files: &Files| {
        let output = verifier().arg(files.zipped().path()).arg("--checkpoint").arg(checkpoint.path()).output().unwrap();
        (output.status.code().unwrap(), String::from_utf8(output.stdout).unwrap())
    };

    assert_eq!(original.manifest()["format"], "rentgate bundle 1");
    for address in ["/audit/bundle", "/audit/bundle?records=RG-1"] {
        let honest = Files::of(&app.auditor().download(address).await);
        assert_eq!(honest.manifest()["format"], "rentgate bundle 2");
        assert_eq!(honest.text(EVENTS).contains("Confidential"), address == "/audit/bundle");
        assert!(matches!(verify(&honest), (0, said) if said.contains("(ins@example.com): A pasted key")));

        let is_approval = |line: &&mut String| Entry::read_line(line).unwrap().is("approved");
        let restored = original.lines(EVENTS).iter_mut().find(is_approval).unwrap().clone();
        let tampers: [&dyn Fn(&mut Files); 4] = [
            &|files| files.set(EVENTS, files.text(EVENTS).replace("Approved the", "Declined the")),
            &|files| files.set(EVENTS, files.text(EVENTS).replace("A pasted key", "Nothing much")),
            &|files| {
                files.change_lines(EVENTS, |lines| lines.iter_mut().find(is_approval).unwrap().clone_from(&restored))
            },
            &|files| files.set("manifest.json", files.text("manifest.json").replace("bundle 2", "bundle 1")),
        ];
        for (position, tamper) in tampers.iter().enumerate() {
            let mut files = honest.clone();
            tamper(&mut files);
            files.sign_again(&app.app.key);
            assert_eq!(verify(&files).0, 1, "{address}, {position}");
        }
    }
}

#[tokio::test]
async fn a_bundle_lists_its_erasures_and_fails_any_other_change() {
    judge_bundles(own_verifier).await;
}

#[tokio::test]
#[ignore = "needs the Python package cryptography"]
async fn the_second_verifier_agrees_about_erasures() {
    judge_bundles(second_verifier).await;
}
