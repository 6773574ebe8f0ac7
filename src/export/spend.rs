//! A period's rentals and its billed spend as tables.

use std::collections::BTreeSet;

use anyhow::Result;
use rust_decimal::Decimal;
use tokio::runtime::Handle;

use super::{
    Source,
    table::{Cell, ColumnOf, Exported, Table},
};
use crate::{
    domain::{
        money::{Currency, Money},
        record::Number,
        spend::{Gap, Group, Reason, Report, Span, Sums, Total},
    },
    store::spend::{
        Books,
        rentals::{self, ActiveRental},
    },
};

/// A rental in one of its currencies.
pub struct RentalLine<'a> {
    rental: &'a ActiveRental,
    currency: Option<Currency>,
    amount: Option<Decimal>,
    spend: Option<&'a Total>,
    amount_at_home: Option<&'a Money>,
    spend_at_home: Option<&'a Total>,
}

impl<'a> Exported<'a> for RentalLine<'a> {
    const COLUMNS: &'a [ColumnOf<Self>] = &[
        ("record", "Record", |it| Cell::shown(it.rental.number)),
        ("title", "Title", |it| Cell::text(&it.rental.title)),
        ("team", "Team", |it| Cell::text(&it.rental.team)),
        ("providers", "Providers", |it| Cell::text(&it.rental.providers)),
        ("first_approved", "First approved", |it| Cell::maybe(it.rental.first_approved, Cell::Date)),
        ("last_approved", "Last approved", |it| Cell::maybe(it.rental.last_approved, Cell::Date)),
        ("first_day", "First day", |it| Cell::maybe(it.rental.window, |window| Cell::Date(window.first))),
        ("last_day", "Last day", |it| Cell::maybe(it.rental.window, |window| Cell::Date(window.last))),
        ("stopped_on", "Stopped on", |it| Cell::maybe(it.rental.stopped_on, Cell::Date)),
        ("currency", "Currency", |it| Cell::maybe(it.currency, Cell::shown)),
        ("amount", "Amount", |it| Cell::maybe(it.amount, Cell::Number)),
        ("fully_priced", "Fully priced", |it| Cell::YesNo(it.rental.amount.is_priced())),
        ("covered_spend", "Covered spend", |it| Cell::maybe(it.spend, |total| Cell::Number(total.covered))),
        ("uncovered_spend", "Uncovered spend", |it| Cell::maybe(it.spend, |total| Cell::Number(total.uncovered))),
        ("no_bill", "No bill", |it| {
            Cell::text(it.rental.gaps.iter().map(Gap::to_string).collect::<Vec<_>>().join("; "))
        }),
        ("afterwards", "Afterwards", |it| Cell::text(&it.rental.afterwards)),
        ("home_currency", "Home currency", |it| {
            let of_spend = it.spend_at_home.map(|total| total.currency);
            Cell::maybe(it.amount_at_home.map(|sum| sum.currency).or(of_spend), Cell::shown)
        }),
        ("home_amount", "Amount in the home currency", |it| {
            Cell::maybe(it.amount_at_home, |sum| Cell::Number(sum.amount))
        }),
        ("home_covered_spend", "Covered spend in the home currency", |it| {
            Cell::maybe(it.spend_at_home, |total| Cell::Number(total.covered))
        }),
        ("home_uncovered_spend", "Uncovered spend in the home currency", |it| {
            Cell::maybe(it.spend_at_home, |total| Cell::Number(total.uncovered))
        }),
    ];
}

/// Billed spend, or days that have no bill.
pub struct SpendLine<'a> {
    status: &'static str,
    record: Option<Number>,
    provider: &'a str,
    account: &'a str,
    days: Span,
    billed: Option<&'a Group>,
}

impl<'a> Exported<'a> for SpendLine<'a> {
    const COLUMNS: &'a [ColumnOf<Self>] = &[
        ("status", "Status", |it| Cell::text(it.status)),
        ("record", "Record", |it| Cell::maybe(it.record, Cell::shown)),
        ("title", "Title", |it| it.of_bill(|group| Cell::text(&group.title))),
        ("team", "Team", |it| it.of_bill(|group| Cell::text(&group.team))),
        ("provider", "Provider", |it| Cell::text(it.provider)),
        ("account", "Account", |it| Cell::text(it.account)),
        ("what", "What", |it| it.of_bill(|group| Cell::text(group.thing.name()))),
        ("commitment", "Commitment", |it| it.of_bill(|group| Cell::text(&group.thing.commitment))),
        ("tag", "Tag", |it| it.of_bill(|group| Cell::text(&group.thing.record_tag))),
        ("first_day", "First day", |it| Cell::Date(it.days.first)),
        ("last_day", "Last day", |it| Cell::Date(it.days.last)),
        ("currency", "Currency", |it| it.of_bill(|group| Cell::shown(group.currency))),
        ("cost", "Cost", |it| it.of_bill(|group| Cell::Number(group.sums.cost.normalize()))),
        ("used_gpu_hours", "Used GPU-hours", |it| it.hours(|sums| sums.used_hours)),
        ("idle_gpu_hours", "Idle GPU-hours", |it| it.hours(|sums| sums.idle_hours)),
        ("home_currency", "Home currency", |it| {
            it.of_bill(|group| Cell::maybe(group.at_home, |sum| Cell::shown(sum.currency)))
        }),
        ("home_cost", "Cost in the home currency", |it| {
            it.of_bill(|group| Cell::maybe(group.at_home, |sum| Cell::Number(sum.amount.normalize())))
        }),
    ];
}

impl SpendLine<'_> {
    fn of_bill(&self, cell: fn(&Group) -> Cell<'_>) -> Cell<'_> {
        Cell::maybe(self.billed, cell)
    }

    /// Hours that a bill does not give are empty, and never zero.
    fn hours(&self, which: fn(Sums) -> Decimal) -> Cell<'_> {
        let known = self.billed.filter(|group| !group.has_unknown_hours);
        Cell::maybe(known, |group| Cell::Number(which(group.sums).normalize()))
    }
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
        let is_chosen = |group: &&Group| self.selection.admits(group.record);
        let covered = report.groups().filter(|group| group.reason.is_none());
        report.uncovered().into_iter().chain(covered).filter(is_chosen).try_for_each(|it| write_group(table, it))?;
        if self.selection.records.is_empty() {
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
            let reading = rentals::active(books, &self.selection, report, number);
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
    for currency in currencies {
        let amount = sums.iter().find(|sum| Some(sum.currency) == currency).map(|sum| sum.amount);
        let spend = rental.spend.iter().find(|total| Some(total.currency) == currency);
        let amount_at_home = currency.and_then(|currency| rental.amount_at_home.get(&currency));
        let spend_at_home = currency.and_then(|currency| rental.spend_at_home.get(&currency));
        RentalLine { rental, currency, amount, spend, amount_at_home, spend_at_home }.write(table)?;
    }
    Ok(())
}

fn write_group(table: &mut dyn Table, group: &Group) -> Result<()> {
    let line = SpendLine {
        status: group.reason.map_or("covered", Reason::key),
        record: group.record,
        provider: &group.thing.provider,
        account: &group.account(),
        days: group.days,
        billed: Some(group),
    };
    line.write(table)
}

fn write_gaps(table: &mut dyn Table, record: Option<Number>, gaps: &[Gap]) -> Result<()> {
    for Gap { provider, account, days, rental } in gaps {
        let record = record.or(*rental);
        for &days in days {
            SpendLine { status: "no_bill", record, provider, account, days, billed: None }.write(table)?;
        }
    }
    Ok(())
}
