use std::process::Output;

use rentgate::{domain::access::Role, web::Settings};
use reqwest::Method;
use serde_json::json;
use time::macros::date;

use super::program::{Program, Team};
use crate::support::{Reply, TestApp, rentgate, training};

fn printed(output: Output) -> String {
    assert!(output.status.success(), "{}", String::from_utf8_lossy(&output.stderr));
    String::from_utf8(output.stdout).unwrap()
}

async fn make_on_the_page(app: &TestApp, name: &str, choices: &[&str]) -> Reply {
    let form = app.lead().get("/account/tokens").await.form("Make the token").fill("What is it for", name);
    choices.iter().fold(form, |form, choice| form.tick(choice)).send().await
}

#[tokio::test]
async fn every_call_but_the_description_needs_a_token() {
    let app = TestApp::start().await;
    let rules = rentgate::web::rules();
    let calls = rules.iter().filter(|rule| rule.path.starts_with("/api/") && !rule.path.ends_with("/openapi.json"));
    for rule in calls {
        // The auditor's session cookie goes with each, and counts for nothing here.
        let request = || app.auditor().request(rule.method.clone(), rule.path);
        for request in [request(), request().bearer_auth("rentgate_made_up"), request().basic_auth("omar", Some("x"))] {
            let reply = app.auditor().send(request).await;
            assert!(reply.is(401).is_object() && reply.header("www-authenticate") == "Bearer");
        }
    }
}

#[tokio::test]
async fn the_command_and_the_api_work_before_set_up_in_utc() {
    let app = TestApp::start_empty(Settings::default()).await;
    app.person("Sam Okafor", &[Role::Lead, Role::Reviewer]).await;
    app.store.clock().set(date!(2027 - 01 - 15).with_hms(23, 30, 0).unwrap().assume_utc());

    let output = printed(app.command().args(["token", "create", "SAM@example.com"]).output().unwrap());

    let sam = Program::with(&app, output.strip_suffix('\n').unwrap());
    let tomorrow = training().without("time_zone").with("rows[0].data.dated", "2027-01-16");
    assert_eq!(sam.post("/evaluations", &tomorrow.0).await.is(201)["findings"][0]["path"], "rows[0].data.dated");
    sam.step(&sam.submit(training()).await, "approve", json!({"version": 1})).await.is(403);
}

#[test]
fn tokens_are_made_listed_and_revoked_with_no_server_running() {
    let folder = tempfile::tempdir().unwrap();
    let run =
        |arguments: &[&str]| rentgate().args(arguments).arg("--data-dir").arg(folder.path().join("data")).output();
    let run = |arguments: &str| run(&arguments.split(' ').collect::<Vec<_>>()).unwrap();
    std::fs::set_permissions(&folder, std::os::unix::fs::PermissionsExt::from_mode(0o755)).unwrap();
    printed(run("user add ada@example.com --name Ada --role lead"));

    let token = printed(run("token create ada@example.com --name Pipeline --read-only --days 7"));
    assert!(token.starts_with("rentgate_") && token.lines().count() == 1, "{token}");

    let list = printed(run("token list ada@example.com"));
    assert!(list.contains("Pipeline (read-only, expires ") && !list.contains(token.trim()), "{list}");
    let revoke = format!("token revoke ada@example.com {}", &list[..36]);
    assert_eq!(printed(run(&revoke)), "Revoked: Pipeline\n");
    for (refused, cause) in [(run(&revoke), "has no token"), (run("token create bob@example.com"), "has no account")] {
        assert_eq!((refused.status.code(), &refused.stdout[..]), (Some(2), &[][..]));
        assert!(String::from_utf8_lossy(&refused.stderr).contains(cause));
    }
}

#[tokio::test]
async fn a_token_is_shown_once_and_stored_only_as_a_hash() {
    let Team { app, auditor, .. } = Team::start().await;

    let page = make_on_the_page(&app, "<Pipeline>", &["Read and change"]).await;

    let token = page.texts(".secret code").concat();
    assert_eq!(page.header("cache-control"), "no-store");
    Program::with(&app, &token).create(training()).await;
    let list = app.lead().get("/account/tokens").await;
    list.assert_shows("<Pipeline> Reads and changes").assert_shows("Ends 15 Apr 2027Last used 15 Jan 2027");
    let stored = sqlx::query_scalar("SELECT string_agg(tokens::text, '') FROM tokens");
    let stored: String = stored.fetch_one(&mut app.sql().await).await.unwrap();
    let history = auditor.get("/history.jsonl").await;
    assert!(history.body().contains("Created the API token “<Pipeline>” of rita@example.com"));
    assert!([list.body(), &stored, history.body()].iter().all(|text| !text.contains(&token)));
}

#[tokio::test]
async fn a_read_only_token_changes_nothing_and_ends_on_its_day() {
    let app = TestApp::start().await;
    let token =
        make_on_the_page(&app, "Pipeline", &["Only read", "After 30 days"]).await.texts(".secret code").concat();
    let program = Program::with(&app, &token);

    for rule in
        rentgate::web::rules().iter().filter(|rule| rule.path.starts_with("/api/") && rule.method != Method::GET)
    {
        let request = program.request(rule.method.clone(), rule.path.trim_start_matches("/api/v1"));
        assert_eq!(program.send(request).await.is(403)["detail"], "This token can only read.");
    }
    app.set_date(date!(2027 - 02 - 13));
    program.get("/evaluations").await.is(200);
    app.set_date(date!(2027 - 02 - 15));
    program.get("/evaluations").await.is(401);
    app.lead().get("/account/tokens").await.assert_shows("Expired");
    make_on_the_page(&app, "Pipeline", &[]).await.assert_shows("Copy it now");
}

#[tokio::test]
async fn a_token_for_a_pipeline_asks_for_the_approval_and_nothing_else() {
    let app = TestApp::start().await;
    app.approved(crate::support::training()).await;
    app.set_date(date!(2027 - 02 - 02));
    let offered = make_on_the_page(&app, "Pipeline", &[]).await.texts(".secret code").concat();
    let made =
        printed(app.command().args(["token", "create", "rita@example.com", "--approval-only"]).output().unwrap());

    for program in [Program::with(&app, &offered), Program::with(&app, made.trim())] {
        assert_eq!(program.get("/approval?record=RG-1").await.is(200)["approved"], true);
        let needs_a_token = |rule: &&rentgate::web::Rule| {
            rule.path.starts_with("/api/v1/") && rule.access != rentgate::web::Access::Anyone
        };
        for rule in rentgate::web::rules().iter().filter(needs_a_token).filter(|rule| rule.path != "/api/v1/approval") {
            program.send(program.request(rule.method.clone(), rule.path.trim_start_matches("/api/v1"))).await.is(403);
        }
    }
}

#[tokio::test]
async fn only_its_owner_revokes_a_token() {
    let Team { app, lead, auditor, .. } = Team::start().await;
    let page = app.lead().get("/account/tokens").await;

    app.reviewer().post(&page.attributes("form[action$=revoke]", "action")[0], &[]).await;
    lead.get("/evaluations").await.is(200);
    page.form("Revoke").send().await.assert_shows("No tokens yet");

    lead.get("/evaluations").await.is(401);
    assert_eq!(auditor.get("/history.jsonl").await.body().matches("\"token_revoked\"").count(), 1);
}

#[tokio::test]
async fn a_token_needs_a_name_of_its_own() {
    let app = TestApp::start().await;
    make_on_the_page(&app, "Pipeline", &[]).await;

    assert_eq!(make_on_the_page(&app, " ", &[]).await.errors(), ["Say what the token is for"]);
    let again = make_on_the_page(&app, "Pipeline", &["After a year"]).await;

    assert_eq!(again.errors(), ["A token has this name already. Revoke it, or choose another name"]);
    assert!(again.form("Make the token").is_ticked("After a year"));
}

#[tokio::test]
async fn a_token_ends_with_its_account() {
    let Team { app, lead, .. } = Team::start().await;

    app.deactivate(app.lead()).await;

    lead.get("/evaluations").await.is(401);
    assert_eq!(app.command().args(["token", "create", "rita@example.com"]).output().unwrap().status.code(), Some(2));
    printed(app.command().args(["user", "recover", "rita@example.com"]).output().unwrap());
    lead.get("/evaluations").await.is(401);
}
