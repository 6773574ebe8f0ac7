//! Text in the shape of a secret is not saved until its writer removes it or says that it is none.

use reqwest::Method;
use serde_json::json;

use crate::{
    api::program::Team,
    support::{TestApp, training},
};

/// Put together here, so that no scanner takes this file for a leak.
fn token() -> String {
    format!("hf_{}", "aB3".repeat(12))
}

#[tokio::test]
async fn a_comment_with_a_token_is_saved_only_once_its_writer_has_answered() {
    let app = TestApp::start().await;
    let number = app.lead().create(training()).await;
    let comment = async |text: &str| app.lead().post("/evaluations/1/discussion", &[("text", text)]).await;

    let asked = comment(&format!("Use {}", token())).await;

    assert_eq!(asked.assert_shows("looks like an access token").status, 422);
    asked.form("I have taken it out").send().await.assert_shows("Is this a secret?");
    app.assert_in_no_table(&[&token()]).await;
    let mended = asked.form("I have taken it out").fill("What you wrote", "It is in the vault");
    mended.send().await.assert_shows("It is in the vault");
    comment("See https://example.com/?sig=a1b2c3d4").await.form("It is no secret").send().await;
    assert_eq!(app.actions(number).await, ["created", "commented", "commented"]);
}

#[tokio::test]
async fn a_program_is_told_the_path_and_is_not_asked_twice() {
    let Team { app, lead, .. } = Team::start().await;
    let draft = training().with("rows[0].exit.stored_at", format!("Hub, with {}", token()));

    assert_eq!(lead.post("/evaluations", &draft.0).await.faults(), json!(["rows[0].exit.stored_at"]));
    app.assert_in_no_table(&[&token()]).await;
    let insisting = lead.request(Method::POST, "/evaluations").header("Rentgate-No-Secret", "true");
    lead.send(insisting.json(&draft.0)).await.is(201);

    let renamed = draft.with("title", "Another title");
    lead.put("/evaluations/RG-1", "*", &renamed.0).await.is(200);
    let with_another = renamed.with("rows[0].data.system", "postgres://etl:hunter2@db.example/support");
    assert_eq!(lead.put("/evaluations/RG-1", "*", &with_another.0).await.faults(), json!(["rows[0].data.system"]));
}

#[tokio::test]
async fn a_register_with_a_token_in_any_cell_is_imported_only_once_that_is_answered() {
    let app = TestApp::start().await;
    let rows = format!("Reference,Provider,Start,Remarks\nPO-1,Provider A,2027-02-01,Use {}\n", token());
    let preview = crate::registers::preview(&app, rows).await;

    let asked = preview.form("Import").send().await;

    asked.assert_shows("Line 2 seems to hold an access token");
    app.assert_in_no_table(&[&token()]).await;
    asked.form("Import").tick("It is no secret").send().await.assert_shows("1 new draft");
}
