//! A commitment's idle hours, and the pace of a rental whose bills say only a part.

use serde_json::{Value, json};

use super::{HEADINGS, bill, days, feb, running::reservation};
use crate::{
    api::program::{Team, each},
    support::training,
};

/// Rows that draw on the commitment `ri-1`.
fn drawn(rows: String, status: &str) -> String {
    let rows = if status == "Unused" { rows.replace("p5.48xlarge", "Unused p5.48xlarge") } else { rows };
    rows.replace('\n', &format!(",ri-1,{status}\n"))
}

impl Team {
    async fn add_drawn(&self, rows: &[String]) {
        let headings = HEADINGS.replace('\n', ",CommitmentDiscountId,CommitmentDiscountStatus\n");
        self.post_bill("&smaller=true", headings + &rows.concat()).await.is(201);
    }

    async fn spend_of_first(&self) -> Value {
        self.auditor.get("/evaluations/RG-1/spend").await.is(200)
    }
}

#[tokio::test]
async fn idle_hours_go_with_the_used_ones_through_a_renewal() {
    let team = Team::start().await;
    team.app.approved(training()).await;
    let later = training().with("reference", "PO-2").with("rows[0].hours.window_start", "2027-02-15");
    team.app
        .approved(later.with("rows[0].hours.window_end", "2027-02-20").with("rows[0].exit.check_date", "2027-03-01"))
        .await;
    team.app.set_date(feb(25));

    team.add_drawn(&[
        drawn(days([2], "m1", "rg-1", "100") + &days([17], "m1", "rg-2", "200"), "Used"),
        drawn(days([2, 3], "ri", "", "1") + &days([16, 17], "ri", "", "10") + &days([23], "ri", "", "1000"), "Unused"),
    ])
    .await;

    let expected =
        ["RG-1 covered 100", "RG-1 covered 2", "RG-2 covered 20", "RG-2 covered 200", "nobody no_record 1000"];
    assert_eq!(team.lines().await, expected);
    assert_eq!(team.spend_of_first().await["billed"][0]["spent"], "102");
    assert_eq!(team.spend("from=2027-02-03&to=2027-02-03").await["totals"][0]["covered"], "1");
}

#[tokio::test]
async fn those_who_share_a_commitment_share_its_idle_hours_by_their_use() {
    let team = Team::start().await;
    team.app.approved(training()).await;
    team.app.approved(training().with("reference", "PO-2")).await;
    team.app.set_date(feb(5));
    let used =
        [("m1", "rg-1"), ("m2", "rg-1"), ("m3", "rg-2"), ("m4", "")].map(|(machine, tag)| days([2], machine, tag, "1"));

    team.add_drawn(&[drawn(used.concat(), "Used"), drawn(days([2], "ri", "", "100").replace(",10,", ",4,"), "Unused")])
        .await;

    let expected = [
        "RG-1 covered 2",
        "RG-1 covered 50",
        "RG-2 covered 1",
        "RG-2 covered 25",
        "nobody no_record 1",
        "nobody no_record 25",
    ];
    assert_eq!(team.lines().await, expected);
}

#[tokio::test]
async fn idle_hours_that_a_later_bill_explains_stay_among_the_exceptions() {
    let team = Team::start().await;
    team.app.approved(training()).await;
    team.app.set_date(feb(5));
    team.add_drawn(&[drawn(days([2], "ri", "", "100"), "Unused")]).await;
    team.app.set_date(feb(6));

    team.add_drawn(&[drawn(days([4], "m1", "rg-1", "1"), "Used")]).await;

    assert_eq!(team.totals().await, ["101", "0"]);
    team.app
        .auditor()
        .get("/audit/exceptions?from=2027-02-01&to=2027-02-02")
        .await
        .assert_shows("Resolved on 6 Feb 2027");
}

#[tokio::test]
async fn a_commitment_with_one_quote_is_flagged_when_idle_and_never_ends_below_what_is_owed() {
    let team = Team::start().await;
    let draft = reservation();
    let only = draft.evaluation().rows[0].quotes[..1].to_vec();
    team.app.approved(draft.with("rows[0].quotes", only)).await;
    team.app.set_date(feb(8));

    team.add(&days(1..=7, "m1", "rg-1", "4").replace(",10,", ",0.5,")).await;

    let spend = team.spend_of_first().await;
    assert_eq!(spend["billed"][0]["pace_ends_at"], "5376");
    assert_eq!(each(&spend["flags"], "kind"), json!(["idle"]));
}

#[tokio::test]
async fn a_day_is_billed_once_it_is_over_and_a_months_fee_reaches_no_further() {
    let team = Team::start().await;
    team.app.approved(training()).await;
    let zone = days([1], "zone", "", "0.5")
        .replace("2027-02-02T", "2027-03-01T")
        .replace("p5.48xlarge,10,Hours", "Hosted zone,1,Months");
    let today = days([2], "m1", "rg-1", "30");

    for (day, rows) in
        [(2, days([1], "m1", "rg-1", "100") + &zone + &today), (9, days([1], "m2", "rg-1", "100") + &zone)]
    {
        team.app.set_date(feb(day));
        team.post_bill("", bill(&rows)).await.is(201);

        let spend = team.spend_of_first().await;
        assert_eq!([&spend["through"], &spend["billed"][0]["pace_ends_at"]], ["2027-02-01", "1400"], "on the {day}th");
    }
}

#[tokio::test]
async fn a_fee_that_is_paid_once_is_not_expected_again() {
    let team = Team::start().await;
    team.app.approved(training()).await;
    team.app.set_date(feb(3));
    let fee = days([1], "block", "rg-1", "5000").replace("Usage", "Purchase").replace("10,Hours", "1,Units");

    team.add(&(fee + &days(1..=2, "m1", "rg-1", "0"))).await;

    assert_eq!(team.spend_of_first().await["billed"][0]["pace_ends_at"], "5000");
}
