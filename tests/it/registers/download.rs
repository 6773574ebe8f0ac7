use std::collections::BTreeMap;

use serde_json::json;

use super::{FIRST, first_import, import, matching, preview};
use crate::support::{TestApp, inference, reserved, training};

#[tokio::test]
async fn the_teams_own_columns_come_back_with_the_items_and_the_decision() {
    let app = TestApp::start().await;
    first_import(&app).await;
    app.lead().edit(FIRST, &[("rows[0].exit.checked_by", json!("李"))]).await;

    let file = app.lead().get("/register").await.follow("CSV").await;

    let lines: Vec<_> = file.body().trim_start_matches('\u{FEFF}').lines().collect();
    assert!(lines[0].starts_with("PO,Vendor,Hardware,Runs to,Amount,Cost centre,Rentgate · Record,"));
    assert_eq!(
        lines[1],
        "PO-7,Nimbus,8 × H100,2027-02-14,\"€5,083.50\",0441,RG-1,Draft,Undecided,,,Last day: 14 Feb 2027,,Checked by: 李"
    );
    assert!(lines[2].contains(",'=1+1,RG-2,"));
}

/// The added cells of each line, by their headings.
async fn added_cells(app: &TestApp) -> Vec<BTreeMap<String, String>> {
    let file = app.lead().get("/register").await.follow("CSV").await;
    let lines =
        csv::Reader::from_reader(file.body().replace("Rentgate · ", "").as_bytes()).deserialize().collect::<Vec<_>>();
    lines.into_iter().map(Result::unwrap).collect()
}

#[tokio::test]
async fn what_was_approved_stands_beside_the_row_and_a_row_that_differs_or_is_gone_is_marked() {
    let app = TestApp::start().await;
    let register = "PO,Vendor,End,Amount\nPO-7,Nimbus,2027-02-14,€900\nPO-8,Cirrus,2027-03-01,€50\n";
    import(&app, register, &[]);
    let complete = &training().0["rows"][0];
    let mut values: Vec<_> =
        ["workload", "hours", "data", "exit"].map(|item| (format!("rows[0].{item}"), complete[item].clone())).into();
    values.push(("rows[0].supply".into(), complete["supply"].clone()));
    values.push(("title".into(), json!("Support model")));
    values.push(("rows[0].supply.provider".into(), json!("Nimbus")));
    values.push(("rows[0].quotes[0].chosen".into(), json!(true)));
    values.push(("rows[0].quotes[0].quoted_on".into(), complete["hours"]["dated"].clone()));
    app.lead()
        .edit(FIRST, &values.iter().map(|(path, value)| (path.as_str(), value.clone())).collect::<Vec<_>>())
        .await;
    app.lead().send_for_review(FIRST).await;
    app.reviewer().approve(FIRST).await;

    import(&app, "PO,Vendor,End,Amount\nPO-7,Nimbus,2027-02-14,€9000\n", &["--apply-changes"]);

    let [approved, gone] = &added_cells(&app).await[..] else { panic!("two rows") };
    assert_eq!([&approved["Amount"], &approved["Decision"], &approved["Gone"]], ["€9000", "Rent", ""]);
    assert_eq!([&approved["Approved amount"], &approved["Approved currency"]], ["900", "EUR"]);
    assert_eq!(approved["Approved last day"], complete["hours"]["window_end"]);
    assert!(approved["Differs"].contains("Total: EUR 9,000.00 here, EUR 900.00 approved"), "{approved:?}");
    assert_eq!([&gone["PO"], &gone["Differs"], &gone["Gone"]], ["PO-8", "", "Not in the last import"]);
}

#[tokio::test]
async fn what_came_back_imports_again_as_unchanged() {
    let app = TestApp::start().await;
    first_import(&app).await;

    for format in ["CSV", "Workbook"] {
        let file = app.lead().get("/register").await.follow(format).await;

        assert_eq!(preview(&app, file.bytes).await.texts(".figures dd"), ["0", "3", "0", "0"], "{format}");
    }
}

#[tokio::test]
async fn our_own_export_imports_again_without_loss() {
    let app = TestApp::start().await;
    let mut draft = reserved().with("title", " =Größe, \"李\"\r\nzwei ").with("reference", "007");
    draft.0["rows"].as_array_mut().unwrap().push(inference().0["rows"][0].clone());
    let numbers = [app.approved(reserved()).await, app.lead().create(draft).await];
    let rowless = app.lead().create(inference().without("rows")).await;

    for address in ["/audit/export?what=register&format=csv", "/audit/export?what=workbook"] {
        let (export, elsewhere) = (app.auditor().get(address).await.bytes, TestApp::start().await);

        assert_eq!(matching(&app, export.clone()).await.texts(".figures dd"), ["0", "3", "0", "0"], "{address}");
        matching(&elsewhere, export.clone()).await.form("Import").send().await;
        assert_eq!(matching(&elsewhere, export).await.texts(".figures dd"), ["0", "3", "0", "0"]);
        for number in numbers.into_iter().chain([rowless]) {
            let copy = elsewhere.record(number).await;
            assert_eq!((copy.content, copy.approved), (app.record(number).await.content, None), "{address}");
        }
    }
}
