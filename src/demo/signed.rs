//! A contract that was running before the company began to use rentgate, with its notice coming.

use serde_json::json;

use super::{Stage, Who::Lead};

pub async fn play(stage: &mut Stage, day: i64) -> anyhow::Result<()> {
    if day != -20 {
        return Ok(());
    }
    let row = json!({
        "supply": {"model": "reserved", "provider": "Provider C", "what": "A100", "gpus": 32, "notice_by": stage.date(28)},
        "hours": {"window_start": stage.date(-276), "window_end": stage.date(88)},
        "quotes": [{"provider": "Provider C", "amount": 420_000, "currency": "USD", "chosen": true}],
    });
    let contract = json!({
        "title": "Search ranking cluster", "team": "Search", "reference": "PO-1877", "signed_on": stage.date(-290), "rows": [row],
    });
    stage.create(Lead, "contract", contract).await
}
