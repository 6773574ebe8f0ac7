//! What a renewal opens with: the hours and money of the term before, and the size that they suggest.

use askama::Template;

use super::views::NoBill;
use crate::{
    domain::{
        calendar::format_date,
        cost::words,
        record::Record,
        rental::RowUse,
        spend::{Basis, RecordSpend},
    },
    paths::Tab,
    store::spend::Books,
    web::{Html, Result, Viewer},
};

#[derive(Template)]
#[template(path = "spend/last_term.html")]
struct LastTerm<'a> {
    rental: &'a Record,
    spend: &'a RecordSpend,
    uses: Vec<RowUse<'a>>,
}

/// Empty unless the record is a renewal.
pub async fn section(viewer: &Viewer, renewal: &Record) -> Result<Html> {
    let Some(number) = renewal.state.renews else {
        return Ok(Html::default());
    };
    let rental = viewer.record(number).await?;
    let spend = Books::now(viewer.store()).await?.of_record(&rental).await?;
    let billed = spend.billed_actuals();
    Ok(Html::of(&LastTerm { rental: &rental, spend: &spend, uses: rental.uses(billed.as_ref()).collect() })?)
}

/// A sentence for each of the first reserved rows whose hours are known.
pub fn sizes(rental: &Record, spend: &RecordSpend) -> Vec<String> {
    let billed = spend.billed_actuals();
    let sentence = |used: RowUse<'_>| {
        let whose = if has_several_rows(rental) { format!("Row {}’s", used.row_number) } else { "The".into() };
        Some(format!("{whose} hours so far would keep {} busy.", used.size?))
    };
    rental.uses(billed.as_ref()).filter_map(sentence).take(3).collect()
}

fn has_several_rows(rental: &Record) -> bool {
    rental.in_force().is_some_and(|approved| approved.rows.len() > 1)
}

impl LastTerm<'_> {
    /// Each is a name, a figure and what it is set against.
    fn money(&self) -> Vec<(&'static str, String, String)> {
        let Some(progress) = self.spend.progress.iter().find(|it| !it.paces.is_empty()) else { return Vec::new() };
        let name = if progress.basis == Basis::Bills { "Billed" } else { "Recorded as spent" };
        let tiles = progress.paces.iter().map(|pace| {
            let approved = pace.amount.map(|amount| format!(", of {amount} approved")).unwrap_or_default();
            (name, pace.spent.to_string(), format!("up to {}{approved}", format_date(progress.through)))
        });
        tiles.collect()
    }

    fn hours(&self, used: &RowUse<'_>) -> Vec<(String, String, String)> {
        let figures = &used.actuals.figures;
        let row = if has_several_rows(self.rental) { format!(", row {}", used.row_number) } else { String::new() };
        let kind = if used.is_billed { "Used" } else { "Useful" };
        let booked = figures.booked.map(|booked| format!("of {} booked, ", words::hours(booked))).unwrap_or_default();
        let hours = figures.useful.map(|useful| {
            let beside = format!("{booked}up to {}", format_date(used.actuals.through));
            (format!("{kind} {}{row}", figures.unit.name()), words::hours(useful), beside)
        });
        let before = used.row.supply.gpus.map(|gpus| format!("{gpus} were reserved")).unwrap_or_default();
        let size = used.size.clone().map(|size| (format!("Size to reserve{row}"), size, before));
        hours.into_iter().chain(size).collect()
    }

    fn has_size(&self) -> bool {
        self.uses.iter().any(|used| used.size.is_some())
    }
}
