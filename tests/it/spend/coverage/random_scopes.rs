//! Whatever bills, matches, amendments, stops, rates, names and noes come, an approval covers no more than its scope.

use std::collections::{BTreeMap, BTreeSet};

use proptest::prelude::*;
use rentgate::{domain::record::Number, store::asks::links::issue_for_mail};
use rust_decimal::Decimal;
use serde_json::{Value, json};
use time::{Date, Duration};

use super::scope::{Charge, for_1000};
use crate::{
    api::program::Team,
    spend::{bill, feb, stop},
    support::{Dice, TODAY},
};

const RENTAL: Number = Number(1);
const PROVIDERS: [&str; 4] = ["Provider A", "Provider A", "A Ltd", "Provider Z"];

#[derive(Debug, Clone)]
struct Row {
    days_ago: u8,
    machine: &'static str,
    hours: u32,
    cents: i64,
    is_tagged: bool,
}

#[derive(Debug, Clone)]
enum Step {
    Bill { provider: &'static str, currency: &'static str, rows: Vec<Row> },
    RemoveBill,
    Match(&'static str),
    Amend { gpus: u32, amount: u32 },
    Stop,
    Rate(i64),
    SameProvider(bool),
    Answer(&'static str),
}

fn steps() -> impl Strategy<Value = Step> {
    let machine = || prop::sample::select(&["m1", "m2", "m3"][..]);
    let row = (0..4_u8, machine(), 1..=24_u32, -9_000..30_000_i64, prop::bool::weighted(0.7));
    let row =
        row.prop_map(|(days_ago, machine, hours, cents, is_tagged)| Row { days_ago, machine, hours, cents, is_tagged });
    let currency = prop::sample::select(&["USD", "EUR"][..]);
    let bill = (prop::sample::select(&PROVIDERS[..]), currency, prop::collection::vec(row, 1..6));
    prop_oneof![
        10 => bill.prop_map(|(provider, currency, rows)| Step::Bill { provider, currency, rows }),
        1 => Just(Step::RemoveBill),
        1 => machine().prop_map(Step::Match),
        4 => (4..17_u32, 500..7_000_u32).prop_map(|(gpus, amount)| Step::Amend { gpus, amount }),
        1 => Just(Step::Stop),
        2 => (80..130_i64).prop_map(Step::Rate),
        2 => any::<bool>().prop_map(Step::SameProvider),
        3 => prop::sample::select(&["Yes", "Yes", "No"][..]).prop_map(Step::Answer),
    ]
}

/// What is true, as the test itself has kept it.
struct Story {
    team: Team,
    /// By the id of the bill: its currency and its total.
    bills: Vec<(String, &'static str, Decimal)>,
    /// The GPUs and the amount, by the day from which they are in force.
    scopes: BTreeMap<Date, (u32, u32)>,
    dollars_for_a_euro: Option<Decimal>,
    has_a_no: bool,
}

impl Story {
    async fn take(&mut self, step: Step, serial: usize, today: Date) {
        let Team { app, lead, .. } = &self.team;
        match step {
            Step::Bill { provider, currency, rows } => {
                let cost = |row: &Row| Decimal::new(row.cents, 2);
                let text = |row: &Row| {
                    let day = (today - Duration::days(row.days_ago.into())).max(feb(1));
                    let Row { machine, hours, .. } = *row;
                    let charge = Charge { provider, day, machine, hours, cost: cost(row).to_string(), currency };
                    // An account of its own, so that it replaces no other bill.
                    charge.row(if row.is_tagged { "rg-1" } else { "" }).replace(",4711,", &format!(",{serial},"))
                };
                let added = self.team.post_bill("", bill(&rows.iter().map(text).collect::<String>())).await.is(201);
                self.bills.push((
                    added["bills"][0]["id"].as_str().unwrap().into(),
                    currency,
                    rows.iter().map(cost).sum(),
                ));
            }
            Step::RemoveBill => {
                let Some((id, ..)) = self.bills.pop() else { return };
                lead.post(&format!("/bills/{id}/remove"), &json!({"reason": "Wrong account"})).await.is(200);
            }
            Step::Match(machine) => {
                let body = json!({"evaluation": "RG-1", "selector": {"by": "resource", "id": machine}});
                lead.post("/matches", &body).await.is(201);
            }
            // A no blocks the amendment too.
            Step::Amend { .. } if self.has_a_no => {}
            Step::Amend { gpus, amount } => {
                let end = json!(today + Duration::days(6));
                let changes = [
                    ("rows[0].supply.gpus", json!(gpus)),
                    ("rows[0].quotes[0].amount", json!(amount.to_string())),
                    ("rows[0].quotes[0].quoted_on", json!(today)),
                    ("rows[0].quotes[0].valid_until", end.clone()),
                    ("rows[0].hours.expected", json!("1000")),
                    ("rows[0].hours.window_end", end.clone()),
                    ("rows[0].exit.check_date", end),
                ];
                app.lead().edit(RENTAL, &changes).await;
                app.lead().send_for_review(RENTAL).await;
                app.reviewer().approve(RENTAL).await;
                assert!(!app.record(RENTAL).await.state.is_amendment());
                self.scopes.insert(today, (gpus, amount));
            }
            Step::Stop => _ = stop(app, RENTAL, today).await,
            // Euros go without a rate for the first third of the story.
            Step::Rate(_) if serial < 22 => {}
            Step::Rate(cents) => {
                let rate = Decimal::new(cents, 2);
                self.team.set_euro_rate(&rate.to_string()).await;
                self.dollars_for_a_euro = Some(rate);
            }
            Step::SameProvider(is_same) => {
                let path = if is_same { "/spend/providers" } else { "/spend/providers/undo" };
                app.reviewer().post(path, &[("provider", "A Ltd"), ("other_provider", "Provider A")]).await;
            }
            Step::Answer(word) => {
                let ask = json!({"name": "K. Lindqvist", "email": "kl@example.com", "copy_of_row": "r1-1"});
                let ask = lead.post("/evaluations/RG-1/asks", &ask).await.is(201);
                let secret = issue_for_mail(&app.store, RENTAL, ask["id"].as_str().unwrap().parse().unwrap()).await;
                let page = app.stranger().get(&format!("/ask/{}?change", secret.unwrap().reveal())).await;
                page.form("Send the answer").tick(word).send().await;
                self.has_a_no = word == "No";
            }
        }
    }

    /// The dollars and the GPU-hours that are covered.
    async fn covered(&self, from: Date, to: Date) -> (Decimal, Decimal) {
        let spend = self.team.spend(&format!("from={from}&to={to}")).await;
        let lines = || spend["lines"].as_array().unwrap().iter().filter(|line| line["reason"].is_null());
        let dollars = |line: &Value| {
            let rate = if line["cost"]["currency"] == "EUR" { self.dollars_for_a_euro } else { Some(Decimal::ONE) };
            decimal(&line["cost"]["amount"]) * rate.expect("euros are covered only at a rate")
        };
        (lines().map(dollars).sum(), lines().map(|line| decimal(&line["used_gpu_hours"])).sum())
    }
}

fn decimal(value: &Value) -> Decimal {
    value.as_str().unwrap().parse().unwrap()
}

#[tokio::test]
async fn covered_spend_never_exceeds_the_scope_and_a_no_never_gets_a_yes() {
    let team = Team::start().await;
    team.app.approved(for_1000()).await;
    let scopes = [(TODAY, (8, 1_000))].into();
    let mut story = Story { team, bills: Vec::new(), scopes, dollars_for_a_euro: None, has_a_no: false };
    let mut dice = Dice::new(2027);
    let mut seen = BTreeSet::new();

    for serial in 0..66 {
        let today = feb(2) + Duration::days(serial as i64 / 3);
        story.team.app.set_date(today);
        let step = dice.roll(steps());
        story.take(step.clone(), serial, today).await;

        let spend = story.team.spend("").await;
        for currency in ["EUR", "USD"] {
            let billed: Decimal = story.bills.iter().filter(|bill| bill.1 == currency).map(|bill| bill.2).sum();
            let totals = spend["totals"].as_array().unwrap().iter().filter(|total| total["currency"] == currency);
            let judged: Decimal = totals.map(|total| decimal(&total["covered"]) + decimal(&total["uncovered"])).sum();
            assert_eq!(judged, billed, "after {step:?}");
        }
        seen.extend(
            spend["lines"]
                .as_array()
                .unwrap()
                .iter()
                .map(|line| line["reason"].as_str().unwrap_or("covered").to_owned()),
        );

        let day = (today - Duration::days(serial as i64 % 4)).max(feb(1));
        let (_, &(gpus, amount)) = story.scopes.range(..=day).next_back().unwrap();
        let (dollars, hours) = story.covered(day, day).await;
        assert!(hours <= Decimal::from(gpus * 24), "{hours} GPU-hours on {day}, after {step:?}");
        // An amendment can lower the amount below what was covered before it. Nothing more is covered then.
        let (so_far, _) = story.covered(feb(1), day).await;
        assert!(dollars <= Decimal::ZERO || so_far <= amount.into(), "USD {so_far} up to {day}, after {step:?}");

        let permit = story.team.permit("").await;
        assert!(!(story.has_a_no && permit == "approved"), "after {step:?}");
        seen.insert(permit);
    }

    let wanted = "covered above_amount above_gpus other_provider no_exchange_rate approved amount_spent data_refused";
    assert!(wanted.split(' ').all(|word| seen.contains(word)), "too little happened to show anything: {seen:?}");
    story.team.app.assert_verified();
}
