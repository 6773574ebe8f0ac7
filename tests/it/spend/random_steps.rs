//! Bills, matches, amendments and stops in any order.

use std::collections::{BTreeMap, BTreeSet};

use proptest::prelude::*;
use rentgate::{
    domain::{record::Number, rental::month_of},
    store::spend::{Books, permits},
};
use rust_decimal::Decimal;
use serde_json::{Value, json};
use time::{Date, Duration, Month};

use super::{feb, row, stop};
use crate::{
    api::program::Team,
    support::{Dice, training},
};

const TAGS: [&str; 8] = ["", "", "rg-1", "RG-2", "rg-3", "po-2291", "rg-77", "rg-4"];

#[derive(Debug, Clone)]
pub enum Step {
    /// Each row has a day, a machine, a tag, and a cost in thousandths.
    Bill(Vec<(i64, u8, usize, i64)>),
    RemoveBill,
    Match(u8, i64),
    Unmatch,
    Extend(i64, i64),
    Stop(i64, i64),
}

/// Four records, of which the last is never approved, and what the bills in force hold, as the test itself has added it up.
pub struct Story<'a> {
    team: &'a Team,
    dice: Dice,
    billed: BTreeMap<Month, Vec<(Date, Decimal)>>,
}

impl<'a> Story<'a> {
    pub async fn begin(team: &'a Team) -> Self {
        team.app.approved(training()).await;
        team.app.approved(training().without("rows[0].quotes")).await;
        team.app.lead().create(training().without("rows[0].quotes").with("reference", "PO-3")).await;
        team.app.lead().create(training().with("reference", "PO-4")).await;
        let dice = Dice::new(2027);
        Self { team, dice, billed: BTreeMap::new() }
    }

    pub async fn take_a_step(&mut self, today: Date) -> Step {
        let rows = prop::collection::vec((0..1_000_i64, 0..4_u8, 0..TAGS.len(), -200_000..3_000_000_i64), 1..25);
        let steps = prop_oneof![
            6 => rows.prop_map(Step::Bill),
            1 => Just(Step::RemoveBill),
            4 => (0..5_u8, 1..=3_i64).prop_map(|(machine, number)| Step::Match(machine, number)),
            2 => Just(Step::Unmatch),
            3 => (1..=3_i64, 1..20_i64).prop_map(|(number, days)| Step::Extend(number, days)),
            2 => (1..=3_i64, 0..6_i64).prop_map(|(number, days)| Step::Stop(number, days)),
        ];
        let step = self.dice.roll(steps);
        self.team.app.set_date(today);
        match step.clone() {
            Step::Bill(rows) => self.bill(rows, today).await,
            Step::RemoveBill => self.remove_bill().await,
            Step::Match(machine, number) => self.add_match(machine, number).await,
            Step::Unmatch => self.remove_match().await,
            Step::Extend(number, days) => self.extend(Number(number), today + Duration::days(days)).await,
            Step::Stop(number, days) => _ = stop(&self.team.app, Number(number), today - Duration::days(days)).await,
        }
        step
    }

    async fn bill(&mut self, rows: Vec<(i64, u8, usize, i64)>, today: Date) {
        let days_so_far = (today - feb(1)).whole_days() + 1;
        let mut files = BTreeMap::<Date, String>::new();
        let mut months = BTreeMap::<_, Vec<_>>::new();
        for (day, machine, tag, cost) in rows {
            let day = feb(1) + Duration::days(day % days_so_far);
            let cost = Decimal::new(cost * 10 + 1, 4);
            *files.entry(month_of(day)).or_default() += &row(day, &format!("m{machine}"), TAGS[tag], &cost.to_string());
            months.entry(day.month()).or_default().push((day, cost));
        }
        for (first, text) in files {
            // Its storage runs all month, so each file replaces the month's earlier one.
            let last = today.min(first.replace_day(first.month().length(first.year())).unwrap());
            let storage = [first, last].map(|day| row(day, "disk", "", "1").replace("p5.48xlarge", "Object storage"));
            self.team.add(&(text + &storage.concat())).await;
        }
        self.billed.extend(months);
    }

    async fn remove_bill(&mut self) {
        let bills = self.team.lead.get("/bills?limit=200").await.is(200);
        let Some(bill) = bills["items"].as_array().unwrap().iter().find(|bill| bill["in_force"] == true) else {
            return;
        };
        let address = format!("/bills/{}/remove", bill["id"].as_str().unwrap());
        self.team.lead.post(&address, &json!({"reason": "Wrong account"})).await.is(200);
        self.billed.remove(&serde_json::from_value::<Date>(bill["from"].clone()).unwrap().month());
    }

    async fn add_match(&self, machine: u8, number: i64) {
        let selector = match machine {
            4 => json!({"by": "account", "provider": "Provider A", "id": "research"}),
            _ => json!({"by": "resource", "id": format!("m{machine}")}),
        };
        let body = json!({"evaluation": format!("RG-{number}"), "selector": selector});
        self.team.lead.post("/matches", &body).await.is(201);
    }

    async fn remove_match(&self) {
        if let Some(id) = self.team.lead.get("/matches").await.is(200)["items"][0]["id"].as_str() {
            self.team.lead.post(&format!("/matches/{id}/remove"), &json!({})).await.is(200);
        }
    }

    async fn extend(&self, number: Number, end: Date) {
        let app = &self.team.app;
        let record = app.record(number).await;
        if record.require_editable().is_ok() && record.content.window().1 != Some(end) {
            let end = json!(end);
            app.lead()
                .edit(number, &[("rows[0].hours.window_end", end.clone()), ("rows[0].exit.check_date", end)])
                .await;
            app.lead().send_for_review(number).await;
            app.reviewer().approve(number).await;
        }
    }
}

fn decimal(value: &Value) -> Decimal {
    value.as_str().map_or(Decimal::ZERO, |text| text.parse().unwrap())
}

#[tokio::test]
async fn covered_and_uncovered_always_add_up_to_the_bills() {
    let team = Team::start().await;
    let mut story = Story::begin(&team).await;
    let mut reasons = BTreeSet::new();
    let mut permits_compared = 0;

    for serial in 0..90 {
        let today = feb(3) + Duration::days(serial / 2);
        let step = story.take_a_step(today).await;

        for (from, to) in
            [(feb(1), today), (feb(1) + Duration::days(serial % 7), today + Duration::days(5 - serial % 4))]
        {
            let charges = story.billed.values().flatten().filter(|(day, _)| (from..=to).contains(day));
            let billed: Decimal = charges.map(|(_, cost)| cost).sum();
            let spend = team.spend(&format!("from={from}&to={to}")).await;
            let total = &spend["totals"][0];
            assert_eq!(decimal(&total["covered"]) + decimal(&total["uncovered"]), billed, "after {step:?}");

            let lines = spend["lines"].as_array().unwrap();
            let uncovered = lines.iter().filter(|line| !line["reason"].is_null());
            let listed: Decimal = uncovered.map(|line| decimal(&line["cost"]["amount"])).sum();
            assert_eq!(listed, decimal(&total["uncovered"]), "after {step:?}");
            reasons.extend(lines.iter().map(|line| line["reason"].to_string()));
        }

        // A rental finds its lines by another way than a period does.
        let all = team.spend("").await;
        let of_first = all["lines"].as_array().unwrap().iter().filter(|line| line["number"] == "RG-1");
        let own = team.auditor.get("/evaluations/RG-1/spend").await.is(200);
        let listed: Decimal = of_first.map(|line| decimal(&line["cost"]["amount"])).sum();
        assert_eq!(decimal(&own["billed"][0]["spent"]), listed, "after {step:?}");

        // What the permit remembers is never behind.
        for number in [1, 2, 3].map(Number) {
            let (record, circumstances) = permits::find(&team.app.store, number).await.unwrap();
            let Some(remembered) = &circumstances.usage else { continue };
            let afresh = Books::now(&team.app.store).await.unwrap().of_record(&record).await.unwrap().usage.unwrap();
            assert_eq!(remembered.to_string(), afresh.to_string(), "{number} after {step:?}");
            permits_compared += 1;
        }

        // The bills have fractions of a cent, and the rounded figures of a page still add up.
        let shown = team.app.auditor().get("/audit/spend?from=2027-02-01").await.texts(".spend-totals dd > span");
        let shown: Vec<Decimal> = shown
            .iter()
            .map(|it| it.replace(['U', 'S', 'D', ',', ' '], "").replace('−', "-").parse().unwrap())
            .collect();
        match shown[..] {
            [billed, covered, uncovered] => assert_eq!(covered + uncovered, billed, "after {step:?}"),
            _ => assert!(story.billed.is_empty(), "the page shows {shown:?} after {step:?}"),
        }
    }
    assert!(permits_compared > 0, "no permit remembered anything");
    assert!(reasons.len() >= 8, "covered, the five reasons by day, the amount and the GPUs: {reasons:?}");
    team.app.assert_verified();
}
