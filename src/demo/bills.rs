//! Made-up bills: a rental that runs above its amount, machines that nobody approved, and a provider's invoices.

use std::{fmt::Write as _, io::Cursor};

use anyhow::Context as _;
use serde_json::json;
use time::Date;

use super::{
    Stage,
    Who::{Lead, Reviewer},
};
use crate::{
    domain::{
        money::Money,
        rental::month_of,
        spend::{Handling, Invoice, record_tag},
    },
    import::usage::{Options, Sender, read_export},
    store::{bills, spool::Upload},
};

const HEADINGS: &str = "ProviderName,BillingAccountId,BillingPeriodStart,ChargePeriodStart,ChargePeriodEnd,\
    ChargeCategory,ChargeDescription,ConsumedQuantity,ConsumedUnit,EffectiveCost,BillingCurrency,SubAccountId,\
    SubAccountName,ResourceId,Tags\n";
const LARGE: &str = "p5.48xlarge, 8 × H100";
const SMALL: &str = "g6e.12xlarge, 4 × L40S";

/// One machine on the bill. Its days count from the real today.
struct Machine {
    /// The story whose number it is tagged with.
    story: Option<&'static str>,
    team: &'static str,
    kind: &'static str,
    days: (i64, i64),
    hours_a_day: i64,
    price: i64,
}

const MACHINES: [Machine; 7] = [
    Machine { story: Some("fraud"), team: "fraud", kind: LARGE, days: (-100, -78), hours_a_day: 9, price: 24 },
    Machine { story: Some("calls"), team: "support", kind: LARGE, days: (-24, -6), hours_a_day: 14, price: 24 },
    Machine { story: Some("contracts"), team: "legal", kind: LARGE, days: (-15, -2), hours_a_day: 13, price: 24 },
    Machine { story: Some("voices"), team: "speech", kind: LARGE, days: (-20, -2), hours_a_day: 17, price: 24 },
    Machine { story: Some("voices"), team: "speech", kind: LARGE, days: (-13, -2), hours_a_day: 24, price: 24 },
    Machine { story: None, team: "research", kind: LARGE, days: (-33, -2), hours_a_day: 24, price: 24 },
    Machine { story: None, team: "marketing", kind: SMALL, days: (-58, -41), hours_a_day: 8, price: 9 },
];

pub async fn play(stage: &mut Stage, day: i64) -> anyhow::Result<()> {
    match day {
        -23 => {
            let mut row = stage.training_row(day, -20, 39);
            row["workload"]["dataset"] = json!("voice-samples");
            stage
                .create(Lead, "voices", json!({"title": "Speech model tuning", "team": "Speech", "rows": [row]}))
                .await?;
            stage.submit(Lead, "voices").await?;
            stage.approve(Reviewer, "voices").await
        }
        -1 => {
            export(stage).await?;
            for month in 0..6 {
                invoice(stage, month).await?;
            }
            Ok(())
        }
        _ => Ok(()),
    }
}

async fn export(stage: &Stage) -> anyhow::Result<()> {
    let mut text = String::from(HEADINGS);
    for day in -200..-1 {
        let start = stage.date(day);
        let opening = opening(start, stage.date(day + 1));
        writeln!(text, "{opening},Object storage,900,GB,2,USD,platform,Platform,bucket-1,")?;
        let running = MACHINES.iter().enumerate().filter(|(_, it)| (it.days.0..=it.days.1).contains(&day));
        for (serial, &Machine { story, team, kind, hours_a_day: hours, price, .. }) in running {
            let tags = match story.and_then(|story| stage.numbers.get(story)) {
                Some(&number) => json!({"team": team, "rentgate": record_tag(number)}),
                None => json!({"team": team}),
            };
            let tags = tags.to_string().replace('"', "\"\"");
            let cost = hours * price;
            writeln!(text, "{opening},\"{kind}\",{hours},Hours,{cost},USD,{team},{team},machine-{serial},\"{tags}\"")?;
        }
    }
    let export = read_export("made-up-bill.csv", &mut Cursor::new(&text), &Sender::default(), &Options::default())?;
    bills::add_export(&stage.store, stage.account(Lead).id, export.file, export.drafts, Handling::Usual).await?;
    Ok(())
}

fn opening(start: Date, end: Date) -> String {
    format!("Provider A,4711,{}T00:00:00Z,{start}T00:00:00Z,{end}T00:00:00Z,Usage", month_of(start))
}

/// The reservation is invoiced for every 28 days.
async fn invoice(stage: &Stage, serial: i64) -> anyhow::Result<()> {
    let first = -180 + 28 * serial;
    let invoice = Invoice {
        provider: "Provider C".into(),
        number: format!("C-{}", 101 + serial),
        from: stage.date(first),
        to: stage.date(first + 27),
        amount: Money { amount: 21_504.into(), currency: "EUR".parse().map_err(anyhow::Error::msg)? },
        used_hours: Some((8_400 - 300 * serial).into()),
        record: Some(*stage.numbers.get("recommender").context("no such record")?),
        shares: Vec::new(),
    };
    let upload = Upload::of(&format!("invoice-{}.txt", invoice.number), b"This invoice is made up.\n").await?;
    bills::add_invoice(&stage.store, stage.account(Lead).id, upload, &invoice, Handling::Usual).await?;
    Ok(())
}
