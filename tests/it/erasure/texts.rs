use std::{io::Write, process::Stdio};

use rentgate::{
    domain::{erasure::Target, record::Decision},
    store::erasure,
};
use serde_json::json;

use super::{KEY, comment};
use crate::{
    api::program::{Program, Team},
    derived_data::everything,
    notify::smtp::unreachable_mail,
    spend::{bill, row},
    support::{TestApp, eventually, inference, training},
};

#[tokio::test]
async fn an_admin_sees_how_many_places_and_no_content_and_then_erases() {
    let app = TestApp::start().await;
    let number = app.approved(training().with("rows[0].exit.stored_at", format!("The vault, with {KEY}"))).await;
    comment(app.lead(), number, &format!("Confidential: use {KEY} for now")).await;
    let form = app.admin().get("/admin/erase").await.form("Count the places").fill("Which text?", KEY);
    let before = everything(&app).await;

    assert_eq!(form.send().await.errors(), ["Say why. Auditors will read it"]);
    let counted = form.fill("Why?", &format!("{KEY} was pasted")).send().await;
    counted.assert_shows("This will change 5 places (4 events, 1 version), in 1 record").assert_lacks("Confidential");
    counted.form("Erase for good").fill("Which text?", "Confidential").send().await.assert_shows("will change 1 place");
    assert!(everything(&app).await == before, "a text that was not counted is not erased");

    let confirm = counted.form("Erase for good");
    let (first, second) = tokio::join!(confirm.send(), confirm.send());

    first.assert_shows("Erased a text: [erased] was pasted").assert_lacks("Named the new hashes");
    assert_eq!(second.text().matches("Erased a text").count(), 1);
    app.assert_in_no_table(&[KEY]).await;
    app.lead().open(number, "/discussion").await.assert_shows("Confidential: use [erased] for now");
    app.auditor().get("/audit/exceptions").await.assert_shows("Erasures").assert_shows("[erased] was pasted");
    app.assert_verified();
}

#[tokio::test]
async fn the_command_reads_the_text_from_standard_input() {
    let app = TestApp::start().await;
    comment(app.lead(), app.lead().create(training()).await, &format!("Use {KEY}\nand nothing else")).await;
    let erase = |input: &str| app.erase_by_command(&["text", "--reason", "Pasted", "--yes"], input);

    assert!(matches!(erase("Zx81\n"), (2, said) if said.contains("at least 6 characters")));
    assert!(
        matches!(erase(&format!("\u{FEFF}{KEY}\r\nand nothing\r\n")), (0, said) if said.contains("1 place (1 event)"))
    );
    assert!(matches!(erase(KEY), (1, said) if said.contains("it was not found") && !said.contains(KEY)));
    app.assert_in_no_table(&[KEY]).await;
}

#[tokio::test]
async fn no_figure_date_choice_id_or_step_is_erased() {
    let app = TestApp::start().await;
    let quote = "rows[0].quotes[0]";
    let number =
        app.approved(training().with("rows[0].id", "first-row").with(&format!("{quote}.amount"), "123456")).await;
    let approved = app.record(number).await;
    let id = approved.id.to_string();
    let texts =
        ["123456", "123,456", "2027-02-01", "on_demand", "first-row", "Approved", &id, &approved.state.content_sha256];
    let before = everything(&app).await;

    for text in texts {
        assert_eq!(app.erase_text(text).await.total(), 0, "{text}");
    }
    assert!(everything(&app).await == before);

    for text in texts {
        comment(app.lead(), number, &format!("Was it {text} then?")).await;
        assert_eq!(app.erase_text(text).await.to_string(), "1 place (1 event), in 1 record", "{text}");
    }
    let record = app.record(number).await;
    assert_eq!((record.content, record.state.approval), (approved.content, approved.state.approval));
    app.lead()
        .open(number, "/history")
        .await
        .assert_shows("Approved the evaluation")
        .assert_shows("Was it [erased] then?");
    app.assert_verified();
}

#[tokio::test]
async fn a_record_whose_answers_are_erased_does_not_turn_blank() {
    let app = TestApp::start().await;
    let secret = |path: &str| training().with(&format!("rows[0].{path}"), KEY);
    let number = app.approved(secret("exit.stored_at").with("rows[0].data.system", KEY).with("title", KEY)).await;
    let in_review = app.lead().submit(secret("hours.stopped_by").with("rows[0].workload.run", KEY)).await;

    app.erase_text(KEY).await;

    app.reviewer().approve(in_review).await;
    assert_eq!(app.decision(in_review).await, Decision::Rent);
    app.lead().edit(number, &[("rows[0].hours.expected", json!("1800"))]).await;
    app.lead().send_for_review(number).await;
    app.reviewer().approve(number).await;
    assert_eq!(app.record(number).await.state.approval.unwrap().version, 2);
}

#[tokio::test]
async fn a_draft_whose_blank_is_erased_does_not_turn_ready() {
    let team = Team::start().await;
    let record = team.lead.create(training().with("rows[0].exit.stored_at", "somewhere safe")).await;

    team.app.erase_text("somewhere safe").await;

    let record = team.lead.get(&record).await.is(200);
    assert_eq!((&record["ready"], &record["findings"][0]["path"]), (&json!(false), &json!("rows[0].exit.stored_at")));
    team.app.assert_in_no_table(&["somewhere safe"]).await;
    team.app.assert_verified();
}

#[tokio::test]
async fn what_matched_by_a_provider_or_a_reference_still_does() {
    let team = Team::start().await;
    let draft = |reference: &str| training().with("reference", reference).with("rows[0].supply.provider", "provider a");
    team.approved(draft("PO 2291/B")).await;
    team.approved(draft("PO 2292/B")).await;
    let day = time::macros::date!(2027 - 02 - 02);
    team.app.set_date(day + time::Duration::WEEK);
    let rows = [row(day, "i-1", "po-2291-b", "100"), row(day, "i-2", "PO-2292-B", "30"), row(day, "i-3", "", "7")];
    team.post_bill("", bill(&rows.concat())).await.is(201);
    let totals = async || team.auditor.get("/spend").await.is(200)["totals"].clone();
    let before = totals().await;
    assert_eq!(before[0]["covered"], "130");

    for text in ["PO 2291/B", "PO 2292/B", "Provider A"] {
        assert!(team.app.erase_text(text).await.bill_lines > 0, "{text}");
    }

    assert_eq!(totals().await, before);
    team.app.assert_in_no_table(&["po-2291", "po2291", "PO 2292", "provider a"]).await;
    let answer = team.auditor.get("/approval?reference=[erased 2]").await.is(200);
    assert_eq!(answer["approved"], true);
    team.app.assert_verified();
}

#[tokio::test]
async fn a_text_in_an_address_that_is_in_use_is_refused() {
    let app = TestApp::start().await;

    let refusal = erasure::erase(&app.store, None, &Target::Text("example.com".into()), "Oops").await.unwrap_err();

    assert!(refusal.to_string().contains("an address that someone signs in with"), "{refusal}");
}

#[tokio::test]
async fn an_erasure_that_is_killed_midway_leaves_nothing_and_held_up_no_page() {
    let app = TestApp::start().await;
    let number = app.approved(inference().with("title", KEY)).await;
    let before = everything(&app).await;
    // The tokens are searched after the history has been rewritten.
    let mut obstacle = app.sql().await;
    sqlx::raw_sql("BEGIN; LOCK tokens").execute(&mut obstacle).await.unwrap();
    let mut command = app.command();
    let mut child =
        command.args(["erase", "text", "--reason", "Pasted", "--yes"]).stdin(Stdio::piped()).spawn().unwrap();
    child.stdin.take().unwrap().write_all(KEY.as_bytes()).unwrap();
    app.erasure_is_held_up().await;

    app.lead().open(number, "/history").await.assert_shows(KEY);
    child.kill().unwrap();
    child.wait().unwrap();
    sqlx::raw_sql("ROLLBACK").execute(&mut obstacle).await.unwrap();

    assert!(everything(&app).await == before);
    assert!(app.erase_text(KEY).await.total() > 0);
    app.assert_verified();
}

#[tokio::test]
async fn what_is_saved_while_the_history_is_searched_is_erased_too() {
    let app = TestApp::start().await;
    let mut writer = rentgate::store::writer::Writer::begin(&app.store, app.lead().account().id).await.unwrap();
    writer.create(training().with("title", KEY).evaluation(), None, None).await.unwrap();
    let mut sql = app.sql().await;
    let waits = "SELECT FROM pg_stat_activity WHERE datname = current_database() AND wait_event = 'advisory'";
    let save = async {
        eventually("the erasure", async || sqlx::query(waits).fetch_optional(&mut sql).await.unwrap()).await;
        writer.commit().await.unwrap();
    };

    let (places, ()) = tokio::join!(app.erase_text(KEY), save);

    assert_eq!(places.records, 1);
    app.assert_in_no_table(&[KEY]).await;
}

#[tokio::test]
async fn a_register_loses_it_in_its_cells_keys_and_headings() {
    let app = TestApp::start().await;
    let file = tempfile::Builder::new().suffix(".csv").tempfile().unwrap();
    let rows = format!("Reference,Provider,Start,Seen by Noor Aziz\nPO-77120,Provider A,2027-02-01,With {KEY}\n");
    std::fs::write(&file, rows).unwrap();
    let mut import = app.command();
    import.arg("import").arg(file.path()).args(["--as", "rita@example.com", "--match", "Seen by Noor Aziz="]);
    assert!(import.output().unwrap().status.success());

    app.erase_person("noor@example.com", &["Noor Aziz"]).await;
    for text in [KEY, "PO-77120"] {
        assert!(app.erase_text(text).await.other_rows > 0, "{text}");
    }

    app.assert_in_no_table(&[KEY, "77120", "aziz"]).await;
    let link = &app.lead().get("/register").await.attributes("a[href$=csv]", "href")[0];
    let download = app.lead().get(link).await;
    assert!(download.body().contains("2027-02-01,With [erased]"), "{}", download.body());
}

#[tokio::test]
async fn an_erased_person_gets_no_mail_and_their_link_ends() {
    let app = TestApp::start_with(unreachable_mail()).await;
    let lead = Program::of(&app, app.lead()).await;
    let ask = json!({"name": "Noor Aziz", "email": "noor@example.com", "paths": ["rows[0].exit"]});
    let asked = lead.step(&lead.create(training()).await, "asks", ask).await.is(201);

    app.erase_person("noor@example.com", &[]).await;
    app.catch_up().await;

    app.admin().get("/admin/mail").await.assert_shows("Not sent, since the person has been erased");
    assert_eq!(app.stranger().get(asked["link"].as_str().unwrap()).await.status, 404);
}

#[tokio::test]
async fn a_form_that_was_open_meanwhile_does_not_write_it_back() {
    let app = TestApp::start().await;
    let number = app.lead().create(training().with("rows[0].exit.stored_at", format!("Vault {KEY}"))).await;
    let open = app.lead().open(number, "/edit/row.r1-1.exit").await.form("Save");
    app.erase_text(KEY).await;

    let asked = open.fill("What do you keep", "adapter-2.safetensors").send().await;
    asked.assert_shows("An admin erased part of this").form("Save").send().await;

    let exit = &app.record(number).await.content.rows[0].exit;
    assert_eq!([&exit.artifact, &exit.stored_at], ["adapter-2.safetensors", "Vault [erased]"]);
    app.assert_in_no_table(&[KEY]).await;
}
