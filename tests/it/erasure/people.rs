use rentgate::{
    domain::{access::Role, erasure::Target},
    store::{accounts, erasure},
};

use super::comment;
use crate::{
    api::program::Program,
    support::{TestApp, training},
};

#[tokio::test]
async fn someone_who_has_left_keeps_their_acts_under_one_stand_in() {
    let app = TestApp::start().await;
    let number = app.approved(training().with("rows[0].exit.checked_by", "yuki tanaka")).await;
    let page = format!("/admin/people/{}", app.reviewer().account().id);
    let renamed = app.admin().get(&page).await.form("Save").fill("Name", "Yuki Sato");
    renamed.fill("E-mail address", "sato@example.com").send().await;
    comment(app.lead(), number, "Yuki Tanaka (yuki@example.com), or Y. Sato, but not Yuki Tanakamura").await;
    let token = Program::of(&app, app.reviewer()).await;

    let form = app.admin().get(&page).await.follow("Erase this person").await.form("Count the places");
    let counted = form.fill("Other names", "Y. Sato").fill("Why?", "Left").send().await;
    counted.form("Erase for good").send().await.assert_shows("who is now called Erased person 1");

    let comment = "Erased person 1 (erased-person-1@erased.invalid), or Erased person 1, but not Yuki Tanakamura";
    app.lead().open(number, "/discussion").await.assert_shows(comment);
    app.erase_text("Yuki Tanakamura").await;
    app.assert_in_no_table(&["yuki", "tanaka", "sato"]).await;
    let signer = &app.record(number).await.state.approval.unwrap().signatures[0].stamp.by;
    assert_eq!((signer.id, signer.name.as_str()), (app.reviewer().account().id, "Erased person 1"));
    assert!(!accounts::find(&app.store, signer.id).await.unwrap().active);
    token.get("/evaluations").await.is(401);
    assert_eq!(app.reviewer().get("/").await.url.path(), "/sign-in");
    app.assert_verified();
}

#[tokio::test]
async fn the_command_asks_first_and_takes_a_name_in_place_of_an_address() {
    let app = TestApp::start().await;
    let number = app.approved(training().with("rows[0].exit.deleted_by", "Noor Aziz")).await;
    comment(app.lead(), number, "N. Aziz knows").await;
    let erase = |answer| app.erase_by_command(&["person", "--name", "Noor Aziz", "--reason", "Asked"], answer);

    assert!(matches!(erase(""), (2, said) if said.contains("Give --yes")));
    assert!(
        matches!(erase("n\n"), (1, said) if said.contains("This will change") && said.contains("Nothing was erased"))
    );
    assert_eq!(erase("yes\n").0, 0);
    app.erase_person("erased-person-1@erased.invalid", &["N. Aziz"]).await;

    app.assert_in_no_table(&["aziz", "Erased person 2"]).await;
    app.lead().open(number, "/rental").await.assert_shows("Erased person 1");
    app.assert_verified();
}

#[tokio::test]
async fn a_namesake_keeps_their_name_and_their_signature() {
    let app = TestApp::start().await;
    let mut administration = accounts::Administration::begin(&app.store).await.unwrap();
    administration.add("other@example.com", "Yuki Tanaka", [Role::Lead].into(), None).await.unwrap();
    administration.commit().await.unwrap();
    let number = app.approved(training()).await;

    let by_name = Target::Person { email: None, names: vec!["Yuki Tanaka".into()] };
    let refusal = erasure::erase(&app.store, None, &by_name, "Left").await.unwrap_err();
    app.erase_person("other@example.com", &[]).await;

    assert!(refusal.to_string().contains("Several accounts have these names"), "{refusal}");
    assert_eq!(app.record(number).await.state.approval.unwrap().approvers(), "Yuki Tanaka");
    app.assert_in_no_table(&["other@example.com"]).await;
    app.assert_verified();
}

#[tokio::test]
async fn an_admin_can_erase_themselves_and_an_earlier_erasure_loses_their_name_too() {
    let app = TestApp::start().await;
    let id = Some(app.admin().account().id);
    let herself = Target::Person { email: Some(app.admin().account().email.clone()), names: Vec::new() };
    let refusal = erasure::erase(&app.store, id, &herself, "Leaving").await.unwrap_err();
    assert!(refusal.to_string().contains("This is the only admin"), "{refusal}");
    app.person("Bo Berg", &[Role::Admin]).await;
    let auditor = Target::Person { email: Some("omar@example.com".into()), names: Vec::new() };
    erasure::erase(&app.store, id, &auditor, "Left").await.unwrap();

    erasure::erase(&app.store, id, &herself, "Inês Duarte is leaving").await.unwrap();

    app.assert_in_no_table(&["Duarte", "ins@example.com", "Haddad"]).await;
    let said = String::from_utf8(app.command().args(["verify", "--database"]).output().unwrap().stdout).unwrap();
    assert_eq!(said.matches("by Erased person 2").count(), 2, "{said}");
}
