use std::collections::BTreeSet;

use rentgate::domain::{access::Role, evaluation::Evaluation};
use serde_json::{Value, json};
use time::macros::date;

use super::program::{Program, Team};
use crate::support::{Browser, JavaScript, TestApp, inference, reserved, training};

async fn document(app: &TestApp) -> Value {
    app.stranger().get("/api/v1/openapi.json").await.is(200)
}

#[tokio::test]
async fn the_document_changes_only_on_purpose() {
    let document = document(&TestApp::start().await).await;
    // A line for each path and each component keeps the snapshot short, and a diff still points at what changed.
    let groups = ["paths", "components/schemas", "components/responses"].map(|group| {
        let members = document.pointer(&format!("/{group}")).unwrap().as_object().unwrap();
        members.iter().map(|(name, member)| format!("{name} {member}\n")).collect::<String>()
    });
    let head = json!([document["openapi"], document["info"], document["security"], document["tags"]]);
    insta::assert_snapshot!(format!("{head}\n\n{}", groups.join("\n")));
}

#[tokio::test]
async fn the_document_and_its_page_cover_every_route() {
    let app = TestApp::start().await;
    let (document, page) = (document(&app).await, app.stranger().get("/api").await);
    let rules = rentgate::web::rules().into_iter().filter(|rule| rule.path.starts_with("/api/"));
    let routes: BTreeSet<_> = rules.map(|rule| format!("{} {}", rule.method, rule.path)).collect();

    let described = document["paths"].as_object().unwrap().iter().flat_map(|(path, item)| {
        item.as_object().unwrap().keys().map(move |method| format!("{} {path}", method.to_uppercase()))
    });

    assert_eq!(described.collect::<BTreeSet<_>>(), routes);
    assert_eq!(BTreeSet::from_iter(page.texts("article p:has(.tag)")), routes);
    let anchors = page.attributes("[id]", "id");
    for link in page.attributes("a[href^='#']", "href") {
        assert_eq!(anchors.iter().filter(|anchor| **anchor == link[1..]).count(), 1, "{link}");
    }
}

#[tokio::test]
async fn the_schema_has_every_field_of_an_evaluation() {
    let document = document(&TestApp::start().await).await;
    let one_of_each = Evaluation::from_json(&json!({"rows": [{"quotes": [{}]}], "claims": [{}]})).unwrap();
    let below = |schema: &Value, step: &str| {
        let next = if step == "0" { &schema["items"] } else { &schema["properties"][step] };
        next["$ref"].as_str().map_or(next, |place| document.pointer(&place[1..]).unwrap()).clone()
    };
    for sheet in one_of_each.parts() {
        for field in sheet.fields() {
            let path = sheet.path_of(field.key);
            let steps = path.split(['.', '[', ']']).filter(|step| !step.is_empty());
            let schema =
                steps.fold(document["components"]["schemas"]["Evaluation"].clone(), |at, step| below(&at, step));
            assert!(schema["description"].as_str().is_some_and(|about| about.starts_with(field.name)), "{path}");
        }
    }
}

#[tokio::test]
#[ignore = "needs Chromium"]
async fn the_reference_and_the_pages_for_tokens_are_accessible() {
    let app = TestApp::start().await;
    let browser = Browser::open(&app.app.public_url, JavaScript::On).await;
    browser.be(app.lead()).await;

    browser.goto("/account/tokens").await;
    browser.fill("What is it for?", "Provisioning pipeline").await;
    browser.tick("Only read").await;
    browser.click("Make the token").await;
    browser.assert_shows("Copy it now").await;
    browser.assert_accessible().await;
    browser.click("Back to your tokens").await;
    browser.assert_shows("Only reads").await;
    browser.assert_accessible().await;
    browser.click("API reference").await;
    browser.assert_shows("Is it approved to rent today?").await;
    browser.assert_accessible().await;
}

#[tokio::test]
#[ignore = "needs Python with schemathesis"]
async fn schemathesis_finds_no_server_error_and_no_departure_from_the_document() {
    let team = Team::start().await;
    let Team { app, lead, reviewer, .. } = &team;
    // The records that schemathesis.toml names: one running, one to edit, one in review, one with every kind of quote.
    let running = team.approved(training()).await;
    lead.create(reserved()).await;
    lead.submit(inference()).await;
    let cases: Value = serde_json::from_str(include_str!("../../cases/cost.json")).unwrap();
    let rows: Vec<_> = cases["cases"].as_array().unwrap().iter().map(|case| &case["evaluation"]["rows"][0]).collect();
    let priced = lead.submit(reserved().with("rows", rows)).await;
    reviewer.step(&priced, "send-back", json!({"version": 1, "fields": [{"path": "title"}]})).await.is(200);
    let file = lead.attach(&running, "name=bill.txt", "made up").await.is(201);
    let spare = lead.attach(&running, "name=slip.txt", "attached by mistake").await.is(201);
    app.set_date(date!(2027 - 02 - 05));
    let everyone = Program::of(app, &app.person("Sam Okafor", Role::ALL).await).await;

    let folder = tempfile::tempdir().unwrap();
    let output = tokio::process::Command::new(std::env::var_os("RENTGATE_TEST_PYTHON").unwrap_or("python3".into()))
        .args(["-m", "schemathesis.cli", "--no-color", "--config-file"])
        .args([concat!(env!("CARGO_MANIFEST_DIR"), "/tests/it/api/schemathesis.toml"), "run"])
        .arg(app.app.url("/api/v1/openapi.json"))
        .envs([("TOKEN", everyone.token.as_str()), ("FILE", file["id"].as_str().unwrap()), ("no_proxy", "*")])
        .env("SPARE_FILE", spare["id"].as_str().unwrap())
        .current_dir(&folder)
        .output()
        .await
        .unwrap();

    let report = String::from_utf8_lossy(&output.stdout) + String::from_utf8_lossy(&output.stderr);
    println!("{report}");
    assert!(output.status.success() && report.contains("passed"));
}
