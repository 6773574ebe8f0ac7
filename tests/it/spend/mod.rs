//! Real spend, held against approvals. Every bill here is made up.

mod audit;
mod bills;
mod commitments;
mod coverage;
mod deliveries;
mod invoices;
mod matching;
pub mod random_steps;
mod running;
mod scope_rules;

use rentgate::domain::{record::Number, rental::DutyKind};
use reqwest::{
    Method,
    multipart::{Form, Part},
};
use serde_json::Value;
use time::{Date, Duration, macros::date};

use crate::{
    api::program::Team,
    support::{Persona, Reply, TestApp, done, training},
};

const HEADINGS: &str = "ProviderName,BillingAccountId,BillingPeriodStart,ChargePeriodStart,ChargePeriodEnd,\
    ChargeCategory,ChargeDescription,ConsumedQuantity,ConsumedUnit,EffectiveCost,BillingCurrency,SubAccountId,\
    ResourceId,Tags\n";

fn feb(day: u8) -> Date {
    date!(2027 - 02 - 01).replace_day(day).unwrap()
}

/// A row of Provider A's bill: a machine with eight GPUs, for ten hours of a day. `tag` may be empty.
pub fn row(day: Date, machine: &str, tag: &str, cost: &str) -> String {
    let tags = if tag.is_empty() { String::new() } else { format!(r#""{{""rentgate"":""{tag}""}}""#) };
    let period = day.replace_day(1).unwrap();
    format!(
        "Provider A,4711,{period}T00:00:00Z,{day}T00:00:00Z,{}T00:00:00Z,Usage,p5.48xlarge,10,Hours,{cost},USD,\
         research,{machine},{tags}\n",
        day + Duration::DAY
    )
}

/// One such row for each of these days of February.
pub fn days(days: impl IntoIterator<Item = u8>, machine: &str, tag: &str, cost: &str) -> String {
    days.into_iter().map(|day| row(feb(day), machine, tag, cost)).collect()
}

pub fn bill(rows: &str) -> String {
    format!("{HEADINGS}{rows}")
}

impl Team {
    pub async fn post_bill(&self, query: &str, file: impl Into<Vec<u8>>) -> Reply {
        let request = self.lead.request(Method::POST, &format!("/bills?name=bill.csv{query}"));
        self.lead.send(request.body(file.into())).await
    }

    pub async fn add(&self, rows: &str) {
        self.post_bill("&smaller=true", bill(rows)).await.is(201);
    }

    async fn spend(&self, query: &str) -> Value {
        self.auditor.get(&format!("/spend?{query}")).await.is(200)
    }

    /// Covered and uncovered, of all time and in the only currency.
    async fn totals(&self) -> [String; 2] {
        let spend = self.spend("").await;
        ["covered", "uncovered"].map(|sum| spend["totals"][0][sum].as_str().unwrap_or("none").to_owned())
    }

    /// Each line as its record, its reason and its cost, in the order of the alphabet.
    async fn lines(&self) -> Vec<String> {
        let words = |line: &Value| {
            let number = line["number"].as_str().unwrap_or("nobody");
            let reason = line["reason"].as_str().unwrap_or("covered");
            format!("{number} {reason} {}", line["cost"]["amount"].as_str().unwrap())
        };
        let mut lines: Vec<_> = self.spend("").await["lines"].as_array().unwrap().iter().map(words).collect();
        lines.sort();
        lines
    }
}

/// With RG-1 approved, on 20 February, when it is over.
async fn with_a_rental() -> Team {
    let team = Team::start().await;
    team.app.approved(training()).await;
    team.app.set_date(feb(20));
    team
}

async fn upload(person: &Persona, address: &str, files: &[(&str, &[u8])]) -> Reply {
    let part = |(name, bytes): &(&str, &[u8])| Part::bytes(bytes.to_vec()).file_name((*name).to_owned());
    let form = files.iter().fold(Form::new(), |form, file| form.part("file", part(file)));
    person.send(person.request(Method::POST, address).multipart(form)).await
}

/// Says whether it was accepted.
async fn stop(app: &TestApp, number: Number, on: Date) -> bool {
    app.lead().act_on_duty(number, DutyKind::Stop, done(on)).await.is_ok()
}
