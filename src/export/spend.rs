//! A period's rentals and its billed spend as tables.

use std::collections::BTreeSet;

use anyhow::Result;
use tokio::runtime::Handle;

use super::{
    Source,
    table::{Cell, Column, Table},
};
use crate::{
    domain::{
        record::Number,
        spend::{Gap, Group, Reason, Report, Span},
    },
    store::spend::{
        Books,
        rentals::{self, ActiveRental},
    },
};

pub fn rental_columns() -> Vec<Column> {
    Column::all(&[
        ("record", "Record"),
        ("title", "Title"),
        ("team", "Team"),
        ("providers", "Providers"),
        ("first_approved", "First approved"),
        ("last_approved", "Last approved"),
        ("first_day", "First day"),
        ("last_day", "Last day"),
        ("stopped_on", "Stopped on"),
        ("currency", "Currency"),
        ("amount", "Amount"),
        ("fully_priced", "Fully priced"),
        ("covered_spend", "Covered spend"),
        ("uncovered_spend", "Uncovered spend"),
        ("no_bill", "No bill"),
        ("afterwards", "Afterwards"),
    ])
}

pub fn spend_columns() -> Vec<Column> {
    Column::all(&[
        ("status", "Status"),
        ("record", "Record"),
        ("title", "Title"),
        ("team", "Team"),
        ("provider", "Provider"),
        ("account", "Account"),
        ("what", "What"),
        ("commitment", "Commitment"),
        ("tag", "Tag"),
        ("first_day", "First day"),
        ("last_day", "Last day"),
        ("currency", "Currency"),
        ("cost", "Cost"),
        ("used_gpu_hours", "Used GPU-hours"),
        ("idle_gpu_hours", "Idle GPU-hours"),
    ])
}

impl Source {
    /// One line for each rental and currency. Spend that no bill speaks for is empty, and never zero.
    pub(super) fn rentals(&self, table: &mut dyn Table) -> Result<()> {
        if !self.selection.admits_rentals() {
            return Ok(());
        }
        let (books, report) = self.report()?;
        self.each_rental(&books, &report, |rental| write_rental(table, rental))
    }

    /// The uncovered and the covered spend, and then the days that have no bill.
    pub(super) fn spend(&self, table: &mut dyn Table) -> Result<()> {
        if !self.selection.admits_rentals() {
            return Ok(());
        }
        let (books, report) = self.report()?;
        let chosen = &self.selection.records;
        let is_chosen = |group: &&Group| chosen.is_empty() || group.record.is_some_and(|it| chosen.contains_key(&it));
        let covered = report.groups().filter(|group| group.reason.is_none());
        report.uncovered().into_iter().chain(covered).filter(is_chosen).try_for_each(|it| write_group(table, it))?;
        if chosen.is_empty() {
            write_gaps(table, None, &report.gaps)
        } else {
            // A bundle of some records must not name the providers of the others.
            self.each_rental(&books, &report, |rental| write_gaps(table, Some(rental.number), &rental.gaps))
        }
    }

    fn each_rental(
        &self,
        books: &Books,
        report: &Report,
        mut take: impl FnMut(&ActiveRental) -> Result<()>,
    ) -> Result<()> {
        let mut after = Some(Number(0));
        while let Some(number) = after {
            let reading = rentals::active(&self.snapshot, &self.selection, books, report, number);
            let (found, next) = Handle::current().block_on(reading)?;
            found.iter().try_for_each(&mut take)?;
            after = next;
        }
        Ok(())
    }

    fn report(&self) -> Result<(Books, Report)> {
        Handle::current().block_on(async {
            let mut books = Books::at(&self.snapshot).await?;
            let report = books.report(Span::between(self.selection.from, self.selection.to)).await?;
            Ok((books, report))
        })
    }
}

fn write_rental(table: &mut dyn Table, rental: &ActiveRental) -> Result<()> {
    let sums = rental.amount.sums();
    let currencies = sums.iter().map(|sum| sum.currency).chain(rental.spend.iter().map(|total| total.currency));
    let mut currencies: Vec<_> = currencies.collect::<BTreeSet<_>>().into_iter().map(Some).collect();
    currencies.resize(currencies.len().max(1), None);
    let gaps: Vec<_> = rental.gaps.iter().map(Gap::to_string).collect();
    for currency in currencies {
        let spend = rental.spend.iter().find(|total| Some(total.currency) == currency);
        table.line(&[
            Cell::text(rental.number.to_string()),
            Cell::text(&rental.title),
            Cell::text(&rental.team),
            Cell::text(&rental.providers),
            Cell::Date(rental.first_approved),
            Cell::Date(rental.last_approved),
            Cell::maybe(rental.window, |window| Cell::Date(window.first)),
            Cell::maybe(rental.window, |window| Cell::Date(window.last)),
            Cell::maybe(rental.stopped_on, Cell::Date),
            Cell::maybe(currency, |currency| Cell::text(currency.code())),
            Cell::maybe(sums.iter().find(|sum| Some(sum.currency) == currency), |sum| Cell::Number(sum.amount)),
            Cell::YesNo(rental.amount.is_priced()),
            Cell::maybe(spend, |total| Cell::Number(total.covered)),
            Cell::maybe(spend, |total| Cell::Number(total.uncovered)),
            Cell::text(gaps.join("; ")),
            Cell::text(&rental.afterwards),
        ])?;
    }
    Ok(())
}

fn write_group(table: &mut dyn Table, group: &Group) -> Result<()> {
    table.line(&[
        Cell::text(group.reason.map_or("covered", Reason::key)),
        Cell::maybe(group.record, |number| Cell::text(number.to_string())),
        Cell::text(&group.title),
        Cell::text(&group.team),
        Cell::text(&group.thing.provider),
        Cell::text(group.account()),
        Cell::text(group.thing.name()),
        Cell::text(&group.thing.commitment),
        Cell::text(&group.thing.record_tag),
        Cell::Date(group.days.first),
        Cell::Date(group.days.last),
        Cell::text(group.currency.code()),
        Cell::Number(group.sums.cost.normalize()),
        Cell::Number(group.sums.used_hours.normalize()),
        Cell::Number(group.sums.idle_hours.normalize()),
    ])
}

fn write_gaps(table: &mut dyn Table, record: Option<Number>, gaps: &[Gap]) -> Result<()> {
    for (gap, days) in gaps.iter().flat_map(|gap| gap.days.iter().map(move |days| (gap, days))) {
        let record = Cell::maybe(record.or(gap.rental), |number| Cell::text(number.to_string()));
        let mut cells = vec![Cell::text("no_bill"), record, Cell::Empty, Cell::Empty];
        cells.extend([Cell::text(&gap.provider), Cell::text(&gap.account), Cell::Empty, Cell::Empty, Cell::Empty]);
        cells.extend([Cell::Date(days.first), Cell::Date(days.last)]);
        cells.extend([Cell::Empty, Cell::Empty, Cell::Empty, Cell::Empty]);
        table.line(&cells)?;
    }
    Ok(())
}
