use serde_json::{Value, json};
use time::macros::date;

use super::{FIRST, REGISTER, SECOND, first_import, import, matching, preview};
use crate::support::{TestApp, training};

#[tokio::test]
async fn the_same_file_makes_no_duplicates_even_when_confirmed_twice_at_once() {
    let app = TestApp::start().await;
    let confirm = preview(&app, REGISTER).await.form("Import");

    tokio::join!(confirm.send(), confirm.send());
    let again = preview(&app, REGISTER).await;

    assert_eq!(again.texts(".figures dd"), ["0", "3", "0", "0"]);
    assert_eq!(app.lead().get("/evaluations").await.texts(".records > tr").len(), 3);
    assert_eq!(app.actions(FIRST).await, ["created"]);
}

#[tokio::test]
async fn a_changed_row_is_shown_first_and_keeps_what_people_wrote() {
    let app = TestApp::start().await;
    first_import(&app).await;
    app.lead().edit(SECOND, &[("rows[0].supply.provider", json!("Nimbus GmbH"))]).await;
    let (mut lines, new) = (REGISTER.lines().collect::<Vec<_>>(), "PO-7,Nimbus,1 × T4,2027-01-31,€10,");
    lines.insert(1, new);

    let page = preview(&app, lines.join("\n").replace("2027-03-31", "2027-04-30")).await;

    assert_eq!(page.texts(".figures dd"), ["1", "2", "1", "0"]);
    assert_eq!(page.texts(".changes dd"), ["Was: 31 Mar 2027 Now: 30 Apr 2027"]);
    page.form("Import").send().await;
    let row = &app.record(SECOND).await.content.rows[0];
    assert_eq!((row.hours.window_end, row.supply.provider.as_str()), (Some(date!(2027 - 04 - 30)), "Nimbus GmbH"));
}

#[tokio::test]
async fn a_draft_that_changed_after_the_preview_is_left_alone_and_shown_again() {
    let app = TestApp::start().await;
    first_import(&app).await;
    let changed = REGISTER.replace("2027-03-31", "2027-04-30");
    let confirm = preview(&app, changed.as_str()).await.form("Import");
    app.lead().edit(SECOND, &[("rows[0].hours.window_end", json!("2027-06-30"))]).await;

    confirm.send().await.assert_shows("1 changed row left alone");

    preview(&app, changed).await.assert_shows("Was: 30 Jun 2027 Now: 30 Apr 2027");
}

#[tokio::test]
async fn an_approved_version_is_never_touched() {
    let app = TestApp::start().await;
    first_import(&app).await;
    let complete = training();
    let items = ["workload", "hours", "data", "exit", "supply"]
        .map(|item| (format!("rows[0].{item}"), &complete.0["rows"][0][item]));
    let mut values: Vec<_> = items.iter().map(|(path, value)| (path.as_str(), (*value).clone())).collect();
    values.push(("rows[0].quotes", Value::Null));
    values.push(("title", "Support model".into()));
    app.lead().edit(FIRST, &values).await;
    app.lead().send_for_review(FIRST).await;
    app.reviewer().approve(FIRST).await;
    let approved = app.record(FIRST).await;

    let page = preview(&app, REGISTER.replace("2027-02-14", "2027-02-28")).await;
    page.assert_shows("It is approved").form("Import").send().await;

    assert_eq!(app.record(FIRST).await, approved);
}

#[tokio::test]
async fn another_match_of_the_same_cells_changes_the_same_drafts() {
    let app = TestApp::start().await;
    first_import(&app).await;

    let rematched = matching(&app, REGISTER).await.form("Preview").fill("PO", "supply.contract").send().await;

    assert_eq!(rematched.texts(".figures dd"), ["0", "0", "3", "0"]);
}

#[tokio::test]
async fn the_command_line_lists_a_change_until_it_is_told_to_apply_it() {
    let app = TestApp::start().await;
    let import = |register: &str, flags: &[&str]| super::import(&app, register, flags);
    let changed = REGISTER.replace("2027-03-31", "2027-04-30");

    assert_eq!(import(REGISTER, &["--match", "Runs to=hours.window_end"])["drafts"].as_array().unwrap().len(), 3);
    assert_eq!(import(&changed, &[])["changed"][0]["record"], "RG-2");
    assert_eq!(import(&changed, &["--apply-changes", "--dry-run"])["imported"], false);
    assert_eq!(app.actions(SECOND).await, ["created"]);
    import(&changed, &["--apply-changes"]);
    assert_eq!(app.record(SECOND).await.content.rows[0].hours.window_end, Some(date!(2027 - 04 - 30)));
}

#[tokio::test]
async fn two_teams_with_the_same_headings_keep_two_registers() {
    let app = TestApp::start().await;
    let vision = "PO,Vendor,Hardware\nV-1,Nimbus,8 × H100\nV-2,Cirrus,4 × L4\n";
    let speech = "PO,Vendor,Hardware\nS-7,Stratus,2 × A10\nS-8,Cumulus,1 × T4\n";
    import(&app, vision, &[]);

    assert_eq!(import(&app, speech, &[])["gone"], json!([]));
    assert_eq!(import(&app, vision, &[])["gone"], json!([]));
    assert_eq!(import(&app, speech.replace("S-8,Cumulus,1 × T4\n", ""), &[])["gone"], json!(["RG-4"]));
    assert_eq!(app.lead().get("/register").await.texts("a[href$='/csv']").len(), 2);
}

#[tokio::test]
async fn a_cell_that_can_no_longer_be_read_empties_its_field() {
    let app = TestApp::start().await;
    let register = |end| format!("PO,Vendor,End\nP-1,Nimbus,{end}\n");
    import(&app, register("2027-03-31"), &[]);

    import(&app, register("TBC"), &["--apply-changes"]);

    assert_eq!(app.record(FIRST).await.content.rows[0].hours.window_end, None);
}

#[tokio::test]
async fn a_title_is_made_up_only_with_a_tick_and_then_stays() {
    let app = TestApp::start().await;
    let register = "PO,Title,Vendor,Hardware\nP-1,,Nimbus,8 × H100\n";
    let preview = matching(&app, register).await.form("Preview").tick("Name each row").send().await;
    preview.form("Import").send().await;

    let remembered = matching(&app, register).await.form("Preview");
    assert!(remembered.is_ticked("Name each row"));
    let without_tick = remembered.tick("Name each row").send().await;

    assert_eq!(app.record(FIRST).await.content.title, "8 × H100, Nimbus");
    assert_eq!(without_tick.texts("h3").len(), 0, "no change is proposed");
}
