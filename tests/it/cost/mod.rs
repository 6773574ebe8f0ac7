//! Comparing quotes. Every rate here is made up.

mod browser;
mod command;
mod pages;
mod stored;

use serde_json::{Value, json};

use crate::support::{Draft, reserved};

const COMPARE: &str = "/compare/r1-1";

fn on_demand() -> Value {
    json!({"provider": "Birch", "model": "on_demand", "rate": "3", "currency": "USD", "quoted_on": "2027-01-08", "valid_until": "2027-01-20"})
}

fn spot() -> Value {
    json!({
        "provider": "Cedar", "model": "spot", "rate": "0.60", "currency": "USD", "quoted_on": "2027-01-08",
        "spot": {"interrupt_probability": "0.05", "per": "hour", "checkpoint_minutes": 10, "save_seconds": 20, "restart_minutes": 5},
    })
}

/// The chosen block has 2,400 GPU-hours for USD 4,800, and so needs 1,600 useful ones to match on demand.
fn a_block_that_wins_only_in_the_high_case() -> Draft {
    let block = json!({
        "provider": "Alder", "model": "reserved", "rate": "2", "currency": "USD", "quoted_on": "2027-01-08",
        "ramp": [{"from": "2027-02-01", "gpus": 10}], "until": "2027-02-10", "chosen": true,
    });
    reserved()
        .with("rows[0].hours.window_end", "2027-02-10")
        .with("rows[0].demand", json!({"low": 1000, "base": 1400, "high": 2000}))
        .with("rows[0].quotes", [block, on_demand()])
}
