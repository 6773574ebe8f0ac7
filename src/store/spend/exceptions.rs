//! The exceptions that concern spend, as an auditor's period lists them.

use super::Books;
use crate::{
    audit::exceptions::{Exception, Kind},
    domain::{
        calendar::format_date,
        spend::{Span, SpendException},
    },
    store::{
        Result,
        audit::{Selection, Snapshot},
    },
};

pub async fn exceptions(snapshot: &Snapshot, selection: &Selection) -> Result<Vec<Exception>> {
    if !selection.admits_rentals() {
        return Ok(Vec::new());
    }
    let found = Books::at(snapshot).await?.exceptions(Span::between(selection.from, selection.to)).await?;
    let is_chosen = |found: &SpendException| selection.admits(found.record.as_ref().map(|(number, _)| *number));
    let exception = |found: SpendException| Exception {
        kind: if found.is_above_amount { Kind::AboveAmount } else { Kind::UncoveredSpend },
        on: found.on,
        record: found.record,
        who: found.provider,
        what: match found.resolved_at {
            Some(at) => format!("{}. Resolved on {}", found.what, format_date(snapshot.days.date_at(at))),
            None => found.what,
        },
        event: Some(found.seq),
    };
    Ok(found.into_iter().filter(is_chosen).map(exception).collect())
}
