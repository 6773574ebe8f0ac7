//! A year-long reservation that pays off only if the work grows, and a sweep on spot that is already approved.

use serde_json::{Value, json};

use super::{
    Stage,
    Who::{Lead, OtherLead, Reviewer},
    asks::NOOR,
};
use crate::domain::evaluation::SpotStep;

pub async fn play(stage: &mut Stage, day: i64) -> anyhow::Result<()> {
    match day {
        -9 => {
            stage.create(OtherLead, "sweep", sweep(stage, day)).await?;
            stage.submit(OtherLead, "sweep").await
        }
        -8 => stage.approve(Reviewer, "sweep").await,
        -7 => stage.create(Lead, "cluster", cluster(stage, day)).await,
        -6 => stage.ask("cluster", NOOR, None, "The tickets are stripped of names first.").await,
        -4 => stage.decide_on_copy("cluster", 0, true, "Only in the provider’s EU region").await,
        -2 => stage.submit(Lead, "cluster").await,
        _ => Ok(()),
    }
}

fn cluster(stage: &Stage, day: i64) -> Value {
    let (start, end, dated) = (40, 404, stage.date(day));
    let mut row = stage.training_row(day, start, end);
    row["workload"]["run"] = json!("Monthly pre-training");
    row["workload"]["artifact"] = json!("Model weights");
    row["exit"]["artifact"] = json!("Each month’s weights");
    row["hours"]["expected"] = json!(1_400_000);
    row["supply"] = json!({
        "model": "reserved", "provider": "Provider A", "what": "H100", "gpus": 256,
        "notice_by": stage.date(end - 60),
    });
    row["demand"] = json!({"low": 1_000_000, "base": 1_400_000, "high": 1_800_000});
    row["quotes"] = json!([
        {
            "provider": "Provider A", "model": "reserved", "rate": "16.80", "rate_per": "node_hour", "gpus_per_node": 8,
            "amount": "4238438.40", "currency": "USD", "quoted_on": dated, "valid_until": stage.date(30), "chosen": true,
            "why_chosen": "The run needs all 256 GPUs on one fabric, which only Provider A offers",
            "ramp": [
                {"from": stage.date(start), "gpus": 64},
                {"from": stage.date(start + 28), "gpus": 128},
                {"from": stage.date(start + 59), "gpus": 256},
            ],
            "until": stage.date(end), "useful_share": "0.95",
            "prepayment": {"amount": "847687.68", "annual_rate": "0.08", "months": 6, "due": stage.date(start - 14)},
            "extras": [
                {"name": "Storage", "amount": 216_000},
                {"name": "Support", "amount": 60_000},
                {"name": "Our own engineers", "amount": 240_000},
            ],
        },
        {"provider": "Provider B", "model": "on_demand", "rate": "2.99", "currency": "USD", "quoted_on": dated, "useful_share": "0.95"},
        {
            "provider": "Provider C", "model": "reserved", "rate": "2.15", "currency": "EUR", "quoted_on": dated,
            "ramp": [{"from": stage.date(start), "gpus": 112}], "until": stage.date(end), "useful_share": "0.95",
            "overflow_rate": "2.80", "burst_hours": {"low": 90_000, "base": 480_000, "high": 870_000},
            "extras": [{"name": "Storage", "amount": 150_000}, {"name": "Our own engineers", "amount": 220_000}],
            "exchange": {"currency": "USD", "rate": "1.08", "as_of": dated},
        },
    ]);
    json!({"title": "Research cluster for a year", "team": "Research", "reference": "PO-2310", "rows": [row], "checklist": stage.checklist(day), "questions": {"dpa": {"choice": "yes", "dated": dated}}})
}

fn sweep(stage: &Stage, day: i64) -> Value {
    let dated = stage.date(day);
    let mut row = stage.training_row(day, 10, 37);
    row["workload"]["run"] = json!("Learning-rate sweep");
    row["supply"] =
        json!({"model": "spot", "provider": "Provider C", "what": "H100", "gpus": 8, "spot_safe": SpotStep::ALL});
    row["demand"] = json!({"low": 2400, "base": 3360, "high": 4500});
    row["quotes"] = json!([
        {
            "provider": "Provider C", "model": "spot", "rate": "1.20", "currency": "USD", "quoted_on": dated, "chosen": true,
            "extras": [{"name": "Checkpoint storage", "amount": 400}],
            "spot": {
                "interrupt_probability": "0.05", "per": "hour", "nodes": 4, "source": "Our own two-week trial", "as_of": dated,
                "checkpoint_minutes": 60, "save_seconds": 45, "restart_minutes": 6, "saves_on_notice": true, "notice_seconds": 30,
            },
        },
        {"provider": "Provider A", "model": "on_demand", "rate": "3.00", "currency": "USD", "quoted_on": dated, "valid_until": stage.date(-3)},
    ]);
    json!({"title": "Ranking sweep on spot", "rows": [row]})
}
