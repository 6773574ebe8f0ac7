//! The first day's import gives live deadlines.

use rentgate::domain::record::Number;

use super::{import, preview};
use crate::support::TestApp;

/// Lines 2 and 3 are running, and line 4 is over.
const CONTRACTS: &str = "\
PO,Title,Vendor,Start,End,Notice days,Amount
PO-1,Ranking,Nimbus,2025-04-14,2087-04-13,60,USD 1350000
PO-2,Speech,Cirrus,2025-10-01,2087-09-30,,USD 90000
PO-3,Vision,Cirrus,2024-01-01,2024-12-31,,USD 5000
";

async fn signed(app: &TestApp) -> [Option<String>; 3] {
    let day = async |number| app.record(Number(number)).await.state.signed_on.map(|day| day.to_string());
    [day(1).await, day(2).await, day(3).await]
}

#[tokio::test]
async fn the_page_marks_the_rows_that_have_not_ended() {
    let app = TestApp::start().await;
    let form = preview(&app, CONTRACTS).await.form("Import");
    for (day, lines, error) in [
        ("2027-02-01", "", "Give a day that has come. Today is 15 Jan 2027"),
        ("", "2", "Give the day on which these lines were signed"),
        ("2025-03-30", "2, x", "“x” is no line. Give lines such as 2, 5-9"),
        ("2025-03-30", "7-9", "Line 7 holds no row of the register"),
    ] {
        assert_eq!(form.clone().fill("Signed on", day).fill("Only these lines", lines).send().await.errors(), [error]);
    }

    let page = form.fill("Signed on", "2025-03-30").send().await;

    page.assert_shows("3 new drafts, 0 changed, 2 marked as already signed");
    assert_eq!(signed(&app).await, [Some("2025-03-30".into()), Some("2025-03-30".into()), None]);
    let first = app.record(Number(1)).await;
    assert_eq!(first.amount().to_string(), "USD 1,350,000.00");
    assert_eq!(first.state.rental.next_duty().unwrap().due.to_string(), "2087-02-12");
}

#[tokio::test]
async fn the_command_marks_named_lines_also_of_an_earlier_import_and_a_column_gives_its_own_days() {
    let app = TestApp::start().await;
    import(&app, CONTRACTS, &[]);

    for day in ["2025-03-30", "2025-05-05"] {
        import(&app, CONTRACTS, &["--signed-on", day, "--signed-lines", "3-4"]);
    }
    assert_eq!(signed(&app).await, [None, Some("2025-03-30".into()), Some("2025-03-30".into())]);

    import(&app, "Title,Signed on,End,Amount\nTranslation,2025-06-30,2087-06-29,EUR 7000\n", &[]);
    let record = app.record(Number(4)).await;
    assert_eq!((record.is_only_signed(), record.amount().to_string().as_str()), (true, "EUR 7,000.00"));
    app.assert_verified();
}
