//! The ways in which providers deliver bills. None of them may lose or double money.

mod any_order;
mod erased;
mod manifests;
mod storage;
mod tags;

use std::path::Path;

use reqwest::Method;
use serde_json::{Value, json};
use time::macros::date;

use super::{bill, days, feb, row, upload};
use crate::{
    api::program::{Team, each},
    support::{training, zipped},
};

async fn in_march() -> Team {
    let team = Team::start().await;
    team.app.set_date(date!(2027 - 03 - 10));
    team
}

impl Team {
    /// Posts a bill with no answer to any question, and says how many bills it added.
    async fn deliver(&self, rows: &str) -> Value {
        self.post_bill("", bill(rows)).await.is(201)["added"].clone()
    }

    async fn uncovered(&self) -> String {
        let [_, uncovered] = self.totals().await;
        uncovered
    }
}

#[tokio::test]
async fn each_case_gives_its_sum() {
    let folder = Path::new(env!("CARGO_MANIFEST_DIR")).join("tests/cases/bills");
    let cases: Value = serde_json::from_slice(&std::fs::read(folder.join("expected.json")).unwrap()).unwrap();
    let team = Team::start().await;
    team.app.approved(training().without("rows[0].quotes").without("rows[0].supply.provider")).await;
    team.app.set_date(feb(5));

    for case in cases["cases"].as_array().unwrap() {
        let mut status = 0;
        for post in case["posts"].as_array().unwrap() {
            let file = std::fs::read(folder.join(post["file"].as_str().unwrap())).unwrap();
            let dated =
                |text: String| text.replace("{TODAY}", "2027-02-05").replace("{MONTH}", "2027-02-01").into_bytes();
            let file = String::from_utf8(file).map_or_else(|binary| binary.into_bytes(), dated);
            let request = team.lead.request(Method::POST, post["post"].as_str().unwrap()).body(file);
            status = team.lead.send(request).await.status;
        }

        let found = [json!({"last_status": status}), json!({"totals": team.spend("").await["totals"]})];
        let is_right = |right: &Value| found.iter().any(|it| holds(it, right));
        assert!(case["right"].as_array().unwrap().iter().any(is_right), "{}: {found:?}", case["why"]);
        for bill in team.lead.get("/bills").await.is(200)["items"].as_array().unwrap() {
            let address = format!("/bills/{}/remove", bill["id"].as_str().unwrap());
            team.lead.post(&address, &json!({"reason": "The next case"})).await.is(200);
        }
    }
    team.app.assert_verified();
}

/// An answer may have more members than a case names.
fn holds(found: &Value, wanted: &Value) -> bool {
    match (found, wanted) {
        (_, Value::Object(members)) => members.iter().all(|(name, value)| holds(&found[name], value)),
        (Value::Array(found), Value::Array(wanted)) => {
            found.len() == wanted.len() && found.iter().zip(wanted).all(|(a, b)| holds(a, b))
        }
        _ => found == wanted,
    }
}

#[tokio::test]
async fn a_file_replaces_only_its_own_sub_accounts_and_days() {
    let team = in_march().await;
    let of_sales = |rows: String| rows.replace("research", "sales");
    team.deliver(&days(1..=4, "m1", "", "100")).await;
    team.deliver(&of_sales(days(1..=2, "m2", "", "1000"))).await;
    team.deliver(&days(3..=5, "m3", "", "110")).await;
    assert_eq!(team.uncovered().await, "2530");

    let gap = |account, from, to| json!({"provider": "Provider A", "account": account, "from": from, "to": to});
    let expected = json!([gap("4711", "2027-02-06", "2027-02-06"), gap("sales", "2027-02-03", "2027-02-05")]);
    assert_eq!(team.spend("from=2027-02-01&to=2027-02-06").await["no_bill"], expected);

    let bills = team.lead.get("/bills").await.is(200)["items"].clone();
    assert_eq!(each(&bills, "in_force"), json!([true, true, true]));
    let first = team.app.lead().get(&format!("/spend/bills/{}", bills[2]["id"].as_str().unwrap())).await;
    first.assert_shows("It came with USD 400.00");
    assert_eq!(first.texts(".spend-totals dd")[0], "USD 200.00");
    first.form("Remove it").fill("Why", "Wrong").send().await;
    assert_eq!(team.uncovered().await, "2330");
    team.app.assert_verified();
}

#[tokio::test]
async fn the_days_of_a_removed_bill_have_none_until_the_earlier_one_is_sent_again() {
    let team = in_march().await;
    let month = days(1..=3, "m1", "", "10");
    team.deliver(&month).await;
    let wrong = team.post_bill("", bill(&days([2], "m1", "", "999"))).await.is(201);

    let address = format!("/bills/{}/remove", wrong["bills"][0]["id"].as_str().unwrap());
    team.lead.post(&address, &json!({"reason": "Wrong"})).await.is(200);

    assert_eq!(each(&team.spend("to=2027-02-03").await["no_bill"], "from"), json!(["2027-02-02"]));
    team.deliver(&month).await;
    assert_eq!(team.spend("to=2027-02-03").await["no_bill"], json!([]));
    assert_eq!(team.uncovered().await, "30");
}

#[tokio::test]
async fn files_in_one_zip_leave_the_days_between_them_alone() {
    let team = in_march().await;
    team.deliver(&days([2], "m1", "", "1")).await;

    let zip = zipped(&[("1.csv", bill(&days([1], "m1", "", "10"))), ("4.csv", bill(&days([4], "m1", "", "100")))]);
    team.post_bill("", zip).await.is(201);

    assert_eq!(team.uncovered().await, "111");
    assert_eq!(each(&team.spend("to=2027-02-04").await["no_bill"], "from"), json!(["2027-02-03"]));
}

#[tokio::test]
async fn a_smaller_file_is_asked_about_and_can_add() {
    let team = in_march().await;
    team.deliver(&days(1..=2, "m1", "", "100")).await;
    let other = bill(&(days([1], "m1", "", "100") + &days(1..=2, "m2", "", "7")));

    let refusal = team.post_bill("", other.clone()).await.is(409);
    assert!(
        ["smaller=true", "add=true", "USD 200.00"].iter().all(|it| refusal["detail"].as_str().unwrap().contains(it))
    );
    assert_eq!(team.post_bill("&add=true&smaller=true", other.clone()).await.faults(), json!(["add"]));
    let form = upload(team.app.lead(), "/spend/upload", &[("b.csv", other.as_bytes())]).await.form("Add the bill");
    form.tick("Add to the earlier lines").send().await.assert_shows("Added 1 bill.");

    assert_eq!(team.uncovered().await, "214");
    for query in ["&add=true", ""] {
        assert_eq!(team.post_bill(query, other.clone()).await.is(201)["added"], 0);
    }
    assert_eq!(team.deliver(&days(1..=2, "m1", "", "100")).await, 0);
    assert_eq!(team.uncovered().await, "214");
    team.deliver(&days(1..=3, "m3", "", "100")).await;
    assert_eq!(team.uncovered().await, "300", "a file for the whole time replaces what was added");
}

#[tokio::test]
async fn an_earlier_file_sent_again_undoes_no_correction_unless_that_is_meant() {
    let team = in_march().await;
    let first = bill(&days(1..=2, "m1", "", "100"));
    team.post_bill("", first.clone()).await.is(201);
    team.deliver(&days(1..=3, "m1", "", "90")).await;

    let again = team.post_bill("", first.clone()).await.is(201);

    assert!(again["notes"][0].as_str().unwrap().contains("was sent before"), "{again}");
    assert_eq!(team.uncovered().await, "270");
    upload(team.app.lead(), "/spend/upload", &[("b.csv", first.as_bytes())])
        .await
        .form("Put its figures back")
        .send()
        .await;
    assert_eq!(team.uncovered().await, "290");
}

#[tokio::test]
async fn late_lines_add_and_count_once_when_their_own_month_has_them_too() {
    let team = in_march().await;
    let late = days([28], "m2", "", "80");
    let march = |last| {
        (1..=last).map(|day| row(date!(2027 - 03 - 01).replace_day(day).unwrap(), "m1", "", "1")).collect::<String>()
    };
    team.deliver(&days(1..=28, "m1", "", "100")).await;

    for last in [1, 2] {
        team.add(&(march(last) + &late)).await;
    }
    assert_eq!(team.uncovered().await, "2882");

    team.deliver(&days(1..=28, "m1", "", "101")).await;
    assert_eq!(team.uncovered().await, "2910");
    team.deliver(&(days(1..=28, "m1", "", "101") + &late)).await;
    team.deliver(&(march(3) + &late)).await;
    assert_eq!(team.uncovered().await, "2911");
}

#[tokio::test]
async fn a_row_that_only_overlaps_those_of_its_machine_is_no_repeat() {
    let team = in_march().await;
    let of_an_hour = |day: u8, hour: u8, cost| {
        let row = days([day], "m1", "", cost).replace(",10,", ",1,");
        let times = format!("{}T00:00:00Z,{}T00:00:00Z,Usage", feb(day), feb(day).next_day().unwrap());
        row.replace(&times, &format!("{0}T0{hour}:00:00Z,{0}T0{1}:00:00Z,Usage", feb(day), hour + 1))
    };
    let hourly = of_an_hour(27, 1, "50") + &of_an_hour(27, 2, "60");
    team.deliver(&(hourly + &days([28], "m1", "", "1920").replace(",10,", ",24,"))).await;

    team.deliver(&(of_an_hour(28, 1, "80") + &row(date!(2027 - 03 - 01), "m1", "", "0"))).await;
    team.post_bill("&add=true", bill(&(of_an_hour(27, 1, "7") + &of_an_hour(27, 2, "60")))).await.is(201);

    assert_eq!(team.uncovered().await, "2117");
}

#[tokio::test]
async fn an_export_of_two_whole_months_replaces_both() {
    let team = in_march().await;
    let march = row(date!(2027 - 03 - 01), "m1", "", "1");

    team.deliver(&(days(1..=28, "m1", "", "10") + &march)).await;
    team.deliver(&(days(1..=28, "m2", "", "100") + &march)).await;

    assert_eq!(team.uncovered().await, "2801");
}

#[tokio::test]
async fn a_correction_of_an_earlier_month_neither_widens_a_file_nor_is_lost_to_the_next() {
    let team = in_march().await;
    let of_march = |day, cost| row(date!(2027 - 03 - 01).replace_day(day).unwrap(), "m1", "", cost);
    let correction = |cost| days([20], "m1", "", cost).replacen("2027-02-01", "2027-03-01", 1);

    for file in [of_march(1, "100"), of_march(2, "100") + &correction("-30"), of_march(3, "100") + &correction("-5")] {
        team.deliver(&file).await;
    }

    assert_eq!(team.uncovered().await, "265");
}

#[tokio::test]
async fn oracles_adjustments_correct_the_hours_too() {
    let team = in_march().await;
    let oracle = |rows: String| rows.replace("Provider A", "Oracle");
    let adjustment = |hours: &str, cost| {
        oracle(days([1], "m1", "", cost)).replace("Usage", "Adjustment").replace(",10,", &format!(",{hours},"))
    };

    team.deliver(&oracle(days([1], "m1", "", "100"))).await;
    team.deliver(&(adjustment("-10", "-100") + &adjustment("12", "120") + &adjustment("10", "-7"))).await;

    let line = &team.spend("").await["lines"][0];
    assert_eq!([&line["cost"]["amount"], &line["used_gpu_hours"]], ["113", "96"]);
}
