//! The register: one line for each row of each record, with every field.

use std::collections::HashMap;

use anyhow::Result;
use serde_json::{Value, json};

use super::table::{Cell, Column, Table};
use crate::{
    domain::{
        amount::RowAmount,
        evaluation::{Quote, Row},
        field::{Field, Part, PartValues},
        money::Money,
        record::{AuditView, Record},
    },
    spreadsheet::register::{LAYOUT, LEFT_OUT, Source},
    store::audit::{PeriodRecord, Snapshot},
};

pub(super) fn columns() -> Vec<Column> {
    LAYOUT.iter().map(|(column, _)| column.clone()).collect()
}

/// A record without rows still gets a line, so that none is missing from the population.
pub(super) fn write(table: &mut dyn Table, listed: &PeriodRecord, snapshot: &Snapshot) -> Result<()> {
    let PeriodRecord { record, afterwards } = listed;
    let view = snapshot.view(record);
    let parts = view.content.parts();
    let json = view.content.to_json();
    let parts = parts.iter().map(|values| (&values.part, values)).collect();
    let cells = RecordCells { record, afterwards, view: &view, parts, json };
    for position in 0..view.content.rows.len().max(1) {
        table.line(&LAYOUT.iter().map(|&(_, source)| cells.cell(source, position)).collect::<Vec<_>>())?;
    }
    Ok(())
}

struct RecordCells<'a> {
    record: &'a Record,
    afterwards: &'a str,
    view: &'a AuditView<'a>,
    parts: HashMap<&'a Part, &'a PartValues>,
    json: Value,
}

impl RecordCells<'_> {
    fn cell(&self, source: Source, position: usize) -> Cell<'_> {
        let Self { record, view, .. } = self;
        let state = &record.state;
        let claims = || view.content.claims.iter().map(|claim| Part::Claim(claim.id.clone()));
        match source {
            Source::Number => Cell::text(record.number.to_string()),
            Source::RecordId => Cell::text(record.id.to_string()),
            Source::About(field) => self.field(&Part::About, field),
            Source::ReviewState => Cell::text(state.review.key()),
            Source::Decision => Cell::text(state.decision().key()),
            Source::DecidedOn => Cell::maybe(view.decided_on, Cell::Date),
            Source::DecidedBy => Cell::text(&view.decided_by),
            Source::Reason => Cell::text(view.reason),
            Source::Marks => Cell::text(self.marks(position)),
            Source::SelfApproved => Cell::maybe(state.approval.as_ref(), |it| Cell::YesNo(it.is_self_approved())),
            Source::Version => Cell::Count(view.version.into()),
            Source::Amendment => Cell::YesNo(state.is_amendment()),
            Source::Phase => Cell::maybe(state.rental.phase(), |phase| Cell::text(phase.key())),
            Source::Afterwards => Cell::text(self.afterwards),
            Source::Lead => Cell::text(&state.lead.name),
            Source::Created => Cell::maybe(state.created_at, Cell::Instant),
            Source::Ready => Cell::YesNo(view.is_ready()),
            Source::Rules => Cell::Count(view.rules_version.into()),
            Source::Policy => Cell::maybe(view.policy, |policy| Cell::text(policy.describe())),
            // These can be long, and would be the same on up to 200 lines.
            Source::Answer(..) | Source::Note(..) | Source::Claims | Source::ClaimsJson if position > 0 => Cell::Empty,
            Source::Answer(question, field) => self.field(&Part::Answer(question), field),
            Source::Note(topic, field) => self.field(&Part::Note(topic), field),
            Source::Claims => self.in_words(claims()),
            Source::ClaimsJson => self.marked(&self.json["claims"], claims()),
            _ => Cell::maybe(view.content.rows.get(position), |row| self.row_cell(source, position, row)),
        }
    }

    fn row_cell(&self, source: Source, position: usize, row: &Row) -> Cell<'_> {
        let rental = &self.record.state.rental;
        let stamp = |section| self.view.written.get(&Part::Section(row.id.clone(), section));
        let amount = || self.view.amount.rows.get(position);
        let consent = || self.record.consent(self.view.content, row);
        let said = || consent()?.answer();
        let quotes = || row.quotes.iter().map(|quote| Part::Quote(row.id.clone(), quote.id.clone()));
        match source {
            Source::Row => Cell::Count(position as i64 + 1),
            Source::RowId => Cell::text(row.id.to_string()),
            Source::Item(section, field) => self.field(&Part::Section(row.id.clone(), section), field),
            Source::ChangedAt(section) => Cell::maybe(stamp(section), |stamp| Cell::Instant(stamp.at)),
            Source::ChangedBy(section) => Cell::maybe(stamp(section), |stamp| Cell::text(&stamp.by.name)),
            Source::ChosenTotal => Cell::maybe(chosen_total(row), |total| Cell::Number(total.amount)),
            Source::ChosenCurrency => Cell::maybe(chosen_total(row), |total| Cell::text(total.currency.code())),
            Source::Amount => Cell::maybe(amount().and_then(RowAmount::single), |sum| Cell::Number(sum.amount)),
            Source::AmountCurrency => {
                Cell::maybe(amount().and_then(RowAmount::single), |sum| Cell::text(sum.currency.code()))
            }
            Source::AmountInWords => Cell::maybe(amount(), |amount| Cell::text(amount.to_string())),
            Source::AmountWorkedOutLater => {
                Cell::maybe(self.record.state.approval.as_ref(), |it| Cell::YesNo(it.amount_is_worked_out_later()))
            }
            Source::Quotes => self.in_words(quotes()),
            Source::QuotesJson => self.marked(&self.json["rows"][position]["quotes"], quotes()),
            Source::Done(kind) => Cell::maybe(rental.done_on(&row.id, kind), Cell::Date),
            Source::DataAnswer => Cell::maybe(consent(), |consent| Cell::text(consent.key())),
            Source::DataAnsweredOn => Cell::maybe(said(), |answer| Cell::Date(answer.on)),
            Source::DataAnsweredBy => Cell::maybe(said(), |it| Cell::text(format!("{} ({})", it.by.name, it.by.email))),
            Source::DataAnswerChannel => Cell::maybe(said(), |answer| Cell::text(answer.channel.key())),
            Source::Used => Cell::maybe(rental.actuals.get(&row.id), |used| Cell::text(used.figures.to_string())),
            _ => Cell::Empty,
        }
    }

    fn field(&self, part: &Part, field: &Field) -> Cell<'_> {
        Cell::maybe(self.parts.get(part), |values| Cell::of_field(field.kind, values.value(field)))
    }

    /// Those of the record and of this row, without those of other rows.
    fn marks(&self, position: usize) -> String {
        let own = format!("Row {} ", position + 1);
        let marks = self.view.marks.iter().filter(|mark| mark.starts_with(&own) || !mark.starts_with("Row "));
        marks.map(String::as_str).collect::<Vec<_>>().join("; ")
    }

    /// Quotes or claims, one a line.
    fn in_words(&self, wanted: impl Iterator<Item = Part>) -> Cell<'_> {
        let lines = wanted.filter_map(|part| self.parts.get(&part)).map(|values| {
            let fields = values.fields().iter().filter(|field| values.applies(field) && !values.value(field).is_null());
            let fields = fields.map(|field| format!("{}: {}", field.name, values.show(field).replace('\n', " / ")));
            let mark = if self.view.left_out(&values.part).is_some() { "(Left out) " } else { "" };
            format!("{mark}{}", fields.collect::<Vec<_>>().join("; "))
        });
        Cell::text(lines.collect::<Vec<_>>().join("\n"))
    }

    fn marked(&self, list: &Value, wanted: impl Iterator<Item = Part>) -> Cell<'_> {
        let Some(mut items) = list.as_array().cloned() else { return Cell::Empty };
        for (item, _) in items.iter_mut().zip(wanted).filter(|(_, part)| self.view.left_out(part).is_some()) {
            item[LEFT_OUT] = json!(true);
        }
        Cell::Json(items.into())
    }
}

/// None unless every chosen quote has a total, and all in one currency.
fn chosen_total(row: &Row) -> Option<Money> {
    let mut totals = row.chosen_quotes().map(Quote::total);
    let first = totals.next()??;
    totals.try_fold(first, |sum, total| {
        let total = total.filter(|total| total.currency == sum.currency)?;
        Some(Money { amount: sum.amount + total.amount, ..sum })
    })
}
