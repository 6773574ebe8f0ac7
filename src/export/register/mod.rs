//! The register: one line for each row of each record, with every field.

mod columns;

use std::collections::HashMap;

use anyhow::Result;
use serde_json::{Value, json};

use self::columns::{COLUMNS, Content};
use super::table::{Cell, Column, Table};
use crate::{
    domain::{
        amount::RowAmount,
        ask::CopyAnswer,
        evaluation::{Quote, Row},
        field::{Field, Part, PartValues, Section},
        home_currency::{HomeCurrency, KeptRates},
        money::Money,
        record::{AuditView, Mark, Record, Stamp},
        rental::DutyKind,
    },
    spreadsheet::register::{LEFT_OUT, Source},
    store::audit::{PeriodRecord, Snapshot},
};

pub(super) fn columns() -> Vec<Column> {
    COLUMNS.iter().map(|(column, _)| column.clone()).collect()
}

/// A record without rows still gets a line, so that none is missing from the population.
pub(super) fn write(table: &mut dyn Table, listed: &PeriodRecord, snapshot: &Snapshot) -> Result<()> {
    let PeriodRecord { record, afterwards } = listed;
    let view = snapshot.view(record);
    // One row at a time is turned into JSON, since all those of the largest record would take over 100 MB.
    let mut with_one_row = view.content.clone();
    let home = snapshot.organisation.policy.home.as_ref();
    let rates = &record.kept_rates().unwrap_or(KeptRates { day: snapshot.days.date_at(snapshot.at), home: None });
    for position in 0..view.content.rows.len().max(1) {
        let row = view.content.rows.get(position);
        with_one_row.rows = Vec::from_iter(row.cloned());
        let (parts, json) = (with_one_row.parts(), with_one_row.to_json());
        let parts = parts.iter().map(|values| (&values.part, values)).collect();
        let line =
            RegisterLine { record, afterwards, view: &view, parts: &parts, json: &json, home, rates, position, row };
        let cells = COLUMNS.iter().map(|(_, content)| match content {
            Content::Written(source) => line.written(*source),
            Content::Derived(cell) => cell(&line),
        });
        table.line(&cells.collect::<Vec<_>>())?;
    }
    Ok(())
}

struct RegisterLine<'a> {
    record: &'a Record,
    /// What has happened since the period ended.
    afterwards: &'a str,
    view: &'a AuditView<'a>,
    /// These two are of the evaluation without its other rows.
    parts: &'a HashMap<&'a Part, &'a PartValues>,
    json: &'a Value,
    home: Option<&'a HomeCurrency>,
    /// Those of its approval, or else of the day of the export.
    rates: &'a KeptRates,
    position: usize,
    row: Option<&'a Row>,
}

impl RegisterLine<'_> {
    fn written(&self, source: Source) -> Cell<'_> {
        match source {
            Source::RecordId => Cell::shown(self.record.id),
            Source::About(field) => self.field(&Part::About, field),
            Source::Answer(question, field) => self.once(|| self.field(&Part::Answer(question), field)),
            Source::Note(topic, field) => self.once(|| self.field(&Part::Note(topic), field)),
            Source::ClaimsJson => self.once(|| self.marked(&self.json["claims"], self.claims())),
            Source::OwnAnswersJson if self.json["questions"].is_null() => Cell::Empty,
            Source::OwnAnswersJson => self.once(|| Cell::Json(self.json["questions"].clone())),
            Source::RowId => Cell::maybe(self.row, |row| Cell::shown(&row.id)),
            Source::Item(section, field) => {
                Cell::maybe(self.row, |row| self.field(&Part::Section(row.id.clone(), section), field))
            }
            Source::QuotesJson => self.marked(&self.json["rows"][0]["quotes"], self.quotes()),
        }
    }

    /// For what can be long, and would be the same on up to 200 lines.
    fn once<'a>(&self, cell: impl FnOnce() -> Cell<'a>) -> Cell<'a> {
        if self.position == 0 { cell() } else { Cell::Empty }
    }

    fn field(&self, part: &Part, field: &Field) -> Cell<'_> {
        Cell::maybe(self.parts.get(part), |values| Cell::of_field(field.kind, values.value(field)))
    }

    fn quotes(&self) -> impl Iterator<Item = Part> {
        self.row.into_iter().flat_map(|row| row.quotes.iter().map(|it| Part::Quote(row.id.clone(), it.id.clone())))
    }

    fn claims(&self) -> impl Iterator<Item = Part> {
        self.view.content.claims.iter().map(|claim| Part::Claim(claim.id.clone()))
    }

    fn last_change(&self, section: Section) -> Option<&Stamp> {
        self.view.written.get(&Part::Section(self.row?.id.clone(), section))
    }

    fn changed_at(&self, section: Section) -> Cell<'_> {
        Cell::maybe(self.last_change(section), |stamp| Cell::Instant(stamp.at))
    }

    fn changed_by(&self, section: Section) -> Cell<'_> {
        Cell::maybe(self.last_change(section), |stamp| Cell::text(&stamp.by.name))
    }

    fn done_on(&self, kind: DutyKind) -> Cell<'_> {
        Cell::maybe(self.row.and_then(|row| self.record.state.rental.done_on(&row.id, kind)), Cell::Date)
    }

    fn amount(&self) -> Option<&RowAmount> {
        self.view.amount.rows.get(self.position)
    }

    fn amount_at_home(&self) -> Cell<'_> {
        let priced = self.amount().filter(|amount| amount.is_priced());
        let converted = self.home.zip(priced).and_then(|(home, amount)| home.convert_kept(self.rates, &amount.sums()));
        Cell::maybe(converted, |sum| Cell::Number(sum.amount))
    }

    fn exchange_rate(&self) -> Cell<'_> {
        let single = self.amount().and_then(RowAmount::single);
        Cell::maybe(
            self.home.zip(single).and_then(|(home, sum)| home.kept_worth(self.rates, sum.currency)),
            Cell::Number,
        )
    }

    /// Each as it was worded, with its answer, one a line.
    fn own_questions(&self) -> Cell<'_> {
        let answers = self.view.policy.into_iter().flat_map(|it| it.answers_of(self.view.content, &self.view.findings));
        let lines: Vec<_> = answers.map(|it| format!("{} {}", it.question, it.answer.replace('\n', " / "))).collect();
        Cell::text(lines.join("\n"))
    }

    /// What the approver of the data copy has said.
    fn data_answer(&self) -> Option<&CopyAnswer> {
        self.record.consent(self.view.content, self.row?)?.answer()
    }

    /// Those of the record and of this row, without those of other rows.
    fn marks(&self) -> Cell<'_> {
        let is_here = |mark: &&Mark| mark.row.is_none() || mark.row.as_ref() == self.row.map(|row| &row.id);
        let marks: Vec<_> = self.view.marks.iter().filter(is_here).map(Mark::to_string).collect();
        Cell::text(marks.join("; "))
    }

    /// Quotes or claims, one a line.
    fn in_words(&self, wanted: impl Iterator<Item = Part>) -> Cell<'_> {
        let lines = wanted.filter_map(|part| self.parts.get(&part)).map(|values| {
            let mark = if self.view.left_out(&values.part).is_some() { "(Left out) " } else { "" };
            format!("{mark}{}", values.in_words().replace('\n', " / "))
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
