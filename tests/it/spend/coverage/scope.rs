//! An approval covers its provider, its GPUs and its amount or hours, and nothing more.

use rentgate::domain::home_currency::{ExchangeRate, HomeCurrency};
use serde_json::{Value, json};
use time::{Date, Duration};

use crate::{
    api::program::{Team, each},
    notify::smtp::app_with_mail,
    spend::{bill, feb},
    support::{Draft, inference, reserved, training},
};

/// A row of a bill for RG-1. The machine has eight GPUs.
pub struct Charge {
    pub provider: &'static str,
    pub day: Date,
    pub machine: &'static str,
    pub hours: u32,
    pub cost: String,
    pub currency: &'static str,
}

impl Charge {
    /// Ten hours at Provider A, in dollars.
    pub fn on(day: u8, cost: &str) -> Self {
        Self { provider: "Provider A", day: feb(day), machine: "m", hours: 10, cost: cost.into(), currency: "USD" }
    }

    pub fn row(&self, tag: &str) -> String {
        let Self { provider, day, machine, hours, cost, currency } = self;
        format!(
            "{provider},4711,{}T00:00:00Z,{day}T00:00:00Z,{}T00:00:00Z,Usage,p5.48xlarge,{hours},Hours,{cost},{currency},\
             research,{machine},\"{{\"\"rentgate\"\":\"\"{tag}\"\"}}\"\n",
            day.replace_day(1).unwrap(),
            *day + Duration::DAY
        )
    }
}

/// Eight GPUs on demand at Provider A, from 1 to 14 February.
pub fn for_1000() -> Draft {
    training().with("rows[0].quotes[0].amount", "1000")
}

impl Team {
    /// With RG-1 approved, on 10 February.
    pub async fn renting(draft: Draft) -> Self {
        let team = Self::start().await;
        team.app.approved(draft).await;
        team.app.set_date(feb(10));
        team
    }

    pub async fn charge(&self, charges: &[Charge]) {
        self.add(&charges.iter().map(|charge| charge.row("rg-1")).collect::<String>()).await;
    }

    /// The reason, once the status has been seen to agree with it.
    pub async fn permit(&self, query: &str) -> String {
        let reply = self.auditor.get(&format!("/approval?record=RG-1&{query}")).await;
        let status = if reply.json()["reason"] == "approved" { 200 } else { 409 };
        reply.is(status)["reason"].as_str().unwrap().into()
    }

    pub async fn set_euro_rate(&self, dollars: &str) {
        let rate = ExchangeRate { currency: "EUR".parse().unwrap(), rate: dollars.parse().unwrap(), from: feb(1) };
        let home = HomeCurrency::new("USD".parse().unwrap(), vec![rate]);
        self.app.configure(|settings| settings.policy.home = Some(home)).await;
    }

    async fn flag_kinds(&self) -> Value {
        each(&self.auditor.get("/evaluations/RG-1/spend").await.is(200)["flags"], "kind")
    }

    pub async fn february_exceptions(&self) -> String {
        self.app.auditor().get("/audit/exceptions?from=2027-02-01&to=2027-02-28").await.texts("main").concat()
    }
}

#[tokio::test]
async fn the_day_that_crosses_the_amount_is_split() {
    let team = Team::renting(for_1000()).await;

    team.charge(&[Charge::on(2, "600"), Charge::on(3, "600.50"), Charge::on(4, "50")]).await;

    assert_eq!(team.lines().await, ["RG-1 above_amount 250.5", "RG-1 covered 1000"]);
    let later = team.spend("from=2027-02-03").await;
    assert_eq!(later["totals"][0]["covered"], "400", "a period starts with what was spent before it");
    let exceptions = team.february_exceptions().await;
    assert!(exceptions.contains("USD 250.50") && exceptions.contains("(USD 1,000.00 approved)"), "{exceptions}");
}

#[tokio::test]
async fn a_credit_takes_back_what_was_above_the_amount_first() {
    let team = Team::renting(for_1000()).await;

    team.charge(&[Charge::on(2, "1500"), Charge::on(3, "-700")]).await;

    assert_eq!(team.totals().await, ["800", "0"]);
    assert_eq!(team.permit("").await, "approved");
}

#[tokio::test]
async fn a_larger_amount_covers_the_days_from_its_approval_on() {
    let team = Team::renting(for_1000()).await;
    let number = "RG-1".parse().unwrap();
    let more = [("rows[0].quotes[0].amount", json!("2000")), ("rows[0].quotes[0].valid_until", json!("2027-03-01"))];
    team.app.lead().edit(number, &more).await;
    team.app.lead().send_for_review(number).await;
    team.app.reviewer().approve(number).await;
    team.app.set_date(feb(12));

    team.charge(&[Charge::on(9, "1200"), Charge::on(10, "700"), Charge::on(11, "700")]).await;

    assert_eq!(team.lines().await, ["RG-1 above_amount 800", "RG-1 covered 1800"]);
}

#[tokio::test]
async fn another_provider_is_uncovered_flagged_and_an_exception() {
    let team = Team::renting(for_1000()).await;

    team.charge(&[Charge::on(2, "100"), Charge { provider: "Provider Z", ..Charge::on(2, "500000") }]).await;

    assert_eq!(team.lines().await, ["RG-1 covered 100", "RG-1 other_provider 500000"]);
    assert_eq!(team.flag_kinds().await, json!(["overrun", "beyond_scope"]));
    assert!(team.february_exceptions().await.contains("USD 500,000.00, 2 Feb 2027: another provider"));
    assert_eq!(team.permit("").await, "amount_spent");
}

#[tokio::test]
async fn a_row_that_names_no_provider_allows_any() {
    let team = Team::renting(training().without("rows[0].quotes").without("rows[0].supply.provider")).await;

    team.charge(&[Charge { provider: "Provider Z", ..Charge::on(2, "100") }]).await;

    assert_eq!(team.lines().await, ["RG-1 covered 100"]);
    assert_eq!(team.permit("provider=Anyone").await, "approved");
}

#[tokio::test]
async fn another_currency_is_covered_only_at_a_rate() {
    let team = Team::renting(for_1000()).await;
    team.charge(&[Charge { currency: "EUR", ..Charge::on(2, "500") }]).await;
    assert_eq!(team.lines().await, ["RG-1 no_exchange_rate 500"]);
    assert_eq!(team.flag_kinds().await, json!(["beyond_scope"]));
    assert_eq!(team.permit("").await, "amount_spent");

    team.set_euro_rate("1.25").await;
    assert_eq!(team.lines().await, ["RG-1 covered 500"]);
    assert_eq!(team.permit("").await, "approved");
    assert!(team.february_exceptions().await.contains("no exchange rate. Resolved on 10 Feb 2027"));

    team.charge(&[Charge { currency: "EUR", ..Charge::on(2, "900") }]).await;
    assert_eq!(team.lines().await, ["RG-1 above_amount 100", "RG-1 covered 800"]);
    assert_eq!(team.flag_kinds().await, json!(["overrun"]));
}

#[tokio::test]
async fn of_64_gpus_billed_to_a_record_for_8_an_eighth_is_covered() {
    let team = Team::renting(training()).await;
    let machine = |machine| Charge { machine, hours: 24, ..Charge::on(2, "100.01") };

    team.charge(&["a", "b", "c", "d", "e", "f", "g", "h"].map(machine)).await;

    assert_eq!(team.lines().await, ["RG-1 above_gpus 700.07", "RG-1 covered 100.01"]);
    assert_eq!(each(&team.spend("").await["lines"], "used_gpu_hours"), json!(["1344", "192"]));
    assert!(team.february_exceptions().await.contains("USD 700.07, 2 Feb 2027: too many GPUs"));
}

#[tokio::test]
async fn a_rate_for_bursts_lifts_the_limit_on_gpus_until_the_amount_is_spent() {
    let team = Team::renting(reserved().with("rows[0].quotes[0].overflow_rate", "4")).await;

    team.charge(&[Charge { hours: 48, ..Charge::on(2, "800") }]).await;
    assert_eq!(team.lines().await, ["RG-1 covered 800"]);
    assert_eq!(team.permit("gpus=16").await, "approved");

    team.charge(&[Charge { hours: 48, ..Charge::on(2, "6000") }]).await;
    assert_eq!([team.permit("gpus=16").await, team.permit("gpus=8").await], ["too_many_gpus", "approved"]);
}

#[tokio::test]
async fn an_unpriced_record_is_covered_by_its_hours_only() {
    let team = Team::renting(training().without("rows[0].quotes").with("rows[0].hours.expected", "100")).await;
    team.charge(&[Charge::on(2, "400")]).await;
    assert_eq!(team.spend("").await["lines"][0]["covered_by_hours_only"], true);
    assert!(team.app.reviewer().get("/spend").await.texts("main").concat().contains("covered by hours only"));
    assert_eq!(team.permit("").await, "approved");

    team.charge(&[Charge::on(2, "400"), Charge::on(3, "400")]).await;

    assert_eq!(team.lines().await, ["RG-1 above_hours 300", "RG-1 covered 500"]);
    assert_eq!(team.permit("").await, "amount_spent");
}

#[tokio::test]
async fn the_permit_tests_the_gpus_and_the_provider_of_the_chosen_quote() {
    let team = Team::renting(training().with("rows[0].quotes[0].provider", "AWS")).await;
    let answers = [
        ("gpus=8&provider=Amazon+Web+Services", "approved"),
        ("gpus=9", "too_many_gpus"),
        ("provider=Provider+A", "other_provider"),
    ];
    for (query, reason) in answers {
        assert_eq!(team.permit(query).await, reason, "{query}");
    }
    let answer = team.auditor.get("/approval?record=RG-1").await.is(200);
    assert_eq!(answer["evaluations"][0]["rows"][0]["provider"], "AWS");
    for query in ["gpus=", "gpus=0", "gpus=-1", "gpus=1.5", "gpus=many", "provider=", "provider=+"] {
        team.auditor.get(&format!("/approval?record=RG-1&{query}")).await.is(422);
    }
}

#[tokio::test]
async fn a_row_with_no_number_of_gpus_is_no_yes_to_any_number() {
    let team = Team::renting(training().without("rows[0].supply.gpus")).await;

    assert_eq!([team.permit("gpus=1").await, team.permit("gpus=512").await], ["approved", "too_many_gpus"]);
}

#[tokio::test]
async fn the_permit_ends_with_the_amount_but_not_for_a_commitment() {
    for (draft, once_spent) in [(training(), "amount_spent"), (reserved(), "approved")] {
        let team = Team::renting(draft).await;
        team.charge(&[Charge::on(2, "5082.99")]).await;
        assert_eq!(team.permit("").await, "approved");

        team.charge(&[Charge::on(2, "5083")]).await;

        assert_eq!(team.permit("").await, once_spent);
    }
}

#[tokio::test]
async fn a_reviewer_confirms_that_two_names_are_one_provider_and_an_admin_undoes_it() {
    let team = Team::renting(training()).await;
    let app = &team.app;
    team.charge(&[Charge { provider: "A Holdings B.V.", ..Charge::on(2, "100") }]).await;
    assert_eq!(app.lead().get("/spend/providers").await.status, 403);

    let form = app.reviewer().get("/spend").await.follow("Is it the same provider?").await.form("Confirm");
    assert_eq!(form.send().await.errors(), ["Give the provider’s name"]);
    let form = form.fill("The name in the evaluation", "provider a");
    form.send().await.assert_shows("now count as one provider");
    form.send().await;

    assert_eq!(team.lines().await, ["RG-1 covered 100"]);
    assert_eq!(team.permit("provider=A+Holdings+BV").await, "approved");
    let exceptions = team.february_exceptions().await;
    assert_eq!(exceptions.matches("Confirmed that “A Holdings B.V.” and “provider a” are one provider").count(), 1);
    assert!(exceptions.contains("another provider. Resolved on 10 Feb 2027"), "{exceptions}");

    app.admin().get("/admin/policy").await.follow("Providers").await.form("Undo").send().await;

    assert_eq!(team.lines().await, ["RG-1 other_provider 100"]);
    assert_eq!(team.permit("provider=A+Holdings+BV").await, "other_provider");
    app.assert_verified();
}

#[tokio::test]
async fn the_lead_hears_once_at_80_and_once_at_100_per_cent() {
    let (app, mut server) = app_with_mail().await;
    let team = Team::on(app).await;
    let app = &team.app;
    app.approved(for_1000()).await;
    app.set_date(feb(14));
    let mut about_spend = async |cost: &str| {
        // Up to the last day, so that the pace is no news.
        let rows = [Charge::on(1, cost), Charge::on(14, "0")].map(|charge| charge.row("rg-1")).concat();
        team.post_bill("", bill(&rows)).await.is(201);
        let headlines = server.headlines(app).await;
        headlines.into_iter().filter(|headline| headline.contains("spent")).collect::<Vec<_>>()
    };

    assert_eq!(about_spend("799").await, [""; 0]);
    assert_eq!(about_spend("800").await, ["rita: 80% spent · RG-1 Support model"]);
    app.lead().get("/").await.assert_shows("USD 800.00 of the approved USD 1,000.00 is spent");
    assert_eq!(about_spend("900").await, [""; 0]);
    assert_eq!(about_spend("1000").await, ["rita: 100% spent · RG-1 Support model"]);
}

#[tokio::test]
async fn figures_that_a_lead_recorded_spend_the_amount_too() {
    let team = Team::renting(for_1000()).await;
    let form = team.app.lead().get("/evaluations/1/actuals/r1-1").await.form("Record");

    form.fill("spent", "3510").send().await.assert_shows("USD 3,510.00 of the approved USD 1,000.00 is spent");

    assert_eq!(team.permit("").await, "amount_spent");
}

#[tokio::test]
async fn the_brief_states_the_scope() {
    let team = Team::start().await;
    let scopes = [
        (for_1000(), "An approval covers up to 8 GPUs at Provider A (1 Feb to 14 Feb 2027), for at most USD 1,000.00."),
        (
            inference(),
            "An approval covers up to 2 GPUs at any provider (1 Mar to 31 Mar 2027), for at most 1,488 GPU-hours at any price.",
        ),
    ];
    for (draft, sentence) in scopes {
        let number = team.app.lead().submit(draft).await;
        team.app.reviewer().open(number, "").await.assert_shows(sentence);
    }
}
