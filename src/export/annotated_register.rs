//! A team's own register, given back with each record's decision, its four items and what was approved.

use std::collections::HashMap;

use anyhow::Result;
use rust_decimal::Decimal;
use tokio::sync::Semaphore;

use super::{
    csv::Csv,
    table::{Cell, Column, Table},
    workbook::Workbook,
};
use crate::{
    blocking,
    domain::{
        amount::Amount,
        calendar::read_date,
        change::Change,
        evaluation::Evaluation,
        field::{Part, PartValues, Section},
        money::Money,
        number::format_rounded,
        record::Record,
        text::shortened,
    },
    import::{is_number, name_of, register::differences},
    spreadsheet::imported::{ADDED, Cells, Content, ImportedRow, RECORD},
    store::{self, Store, imports::registers, records},
};

/// A cell holds 32,767 UTF-16 units, and a line that continued it would be imported as a row.
const MAX_IN_A_CELL: usize = 16_000;
/// The records that are in memory at once.
const BATCH: usize = 200;
/// These come last, once any row has something to say in them.
const CHECKS: [&str; 6] =
    ["Approved amount", "Approved currency", "Approved first day", "Approved last day", "Differs", "Gone"];

/// A download holds all rows of its register, so it waits for its turn before it reads any.
static DOWNLOADING: Semaphore = Semaphore::const_new(1);

pub struct AnnotatedRegister {
    own_headings: Vec<String>,
    /// The names that the team's cells are kept under.
    names: Vec<String>,
    lines: Vec<Vec<Cell<'static>>>,
    has_checks: bool,
}

impl AnnotatedRegister {
    /// The file that `write` makes of the register with this signature.
    pub async fn download(
        store: &Store,
        signature: &str,
        write: fn(&Self) -> Result<Vec<u8>>,
    ) -> store::Result<Result<Vec<u8>>> {
        let permit = DOWNLOADING.acquire().await;
        let (headings, rows) = registers::with_rows(store, signature).await?;
        let mut rows = rows.into_iter();
        let mut register = Self::with_headings(&headings);
        while rows.len() > 0 {
            let batch: Vec<_> = rows.by_ref().take(BATCH).collect();
            let ids: Vec<_> = batch.iter().map(|row| row.record_id).collect();
            let records = records::read_many(&mut *registers::connect(store).await?, &ids).await?;
            register = blocking::run((), move || register.with_rows(&batch, &records)).await;
        }
        Ok(blocking::run(permit, move || write(&register)).await)
    }

    pub fn with_headings(headings: &[String]) -> Self {
        let names = headings.iter().map(|heading| name_of(heading)).collect();
        Self { own_headings: headings.to_vec(), names, lines: Vec::new(), has_checks: false }
    }

    fn with_rows(mut self, rows: &[ImportedRow], records: &[Record]) -> Self {
        let records: HashMap<_, _> = records.iter().map(|record| (record.id, record)).collect();
        for (row, record) in rows.iter().filter_map(|row| Some((row, records.get(&row.record_id)?))) {
            self.add(&row.cells, Some(row.latest()), row.is_gone, record);
        }
        self
    }

    /// `said` is what the cells were read as.
    pub fn add(&mut self, cells: &Cells, said: Option<&Content>, is_gone: bool, record: &Record) {
        let checks = checks(said, is_gone, record);
        self.has_checks |= checks.iter().any(|cell| *cell != Cell::Empty);
        let own = self.names.iter().map(|name| Cell::maybe(cells.get(name), |text| own_cell(text)));
        self.lines.push(own.chain(decision(record)).chain(items(record)).chain(checks).collect());
    }

    fn headings(&self) -> Vec<String> {
        let added = [RECORD, "State", "Decision", "Decided on"].into_iter().chain(Section::ITEMS.map(Section::label));
        let added = added.chain(CHECKS.into_iter().take(if self.has_checks { CHECKS.len() } else { 0 }));
        self.own_headings.iter().cloned().chain(added.map(|name| format!("{ADDED}{name}"))).collect()
    }

    pub fn to_csv(&self) -> Result<Vec<u8>> {
        let headings = self.headings();
        let mut bytes = Vec::new();
        let mut csv = Csv::start(&mut bytes, &headings)?;
        self.lines.iter().try_for_each(|line| csv.line(&line[..headings.len()]))?;
        csv.finish()?;
        Ok(bytes)
    }

    pub fn to_workbook(&self) -> Result<Vec<u8>> {
        let columns: Vec<_> = self.headings().into_iter().map(|heading| Column::new("", heading)).collect();
        let fits = |cell: &Cell<'static>| match cell {
            Cell::Text(text) => Cell::text(shortened(text, MAX_IN_A_CELL)),
            other => other.clone(),
        };
        Workbook::of_one_table("Register", &columns, |table| {
            self.lines
                .iter()
                .try_for_each(|line| table.line(&line[..columns.len()].iter().map(fits).collect::<Vec<_>>()))
        })
    }
}

/// A date or a figure becomes a real one, where a spreadsheet would show it again as it was.
fn own_cell(text: &str) -> Cell<'static> {
    match read_date(text).ok().filter(|date| date.year() >= 1900 && date.to_string() == text) {
        Some(date) => Cell::Date(date),
        None if is_number(text) => Cell::Figure(text.into()),
        None => Cell::text(text.to_owned()),
    }
}

fn decision(record: &Record) -> [Cell<'static>; 4] {
    let state = &record.state;
    let decided_on = state.approval.as_ref().map(|yes| yes.on).or(state.rejection.as_ref().map(|no| no.on));
    let self_approved = state.approval.as_ref().is_some_and(|approval| approval.is_self_approved());
    [
        Cell::text(record.number.to_string()),
        Cell::text(format!("{}{}", state.review, if state.is_amendment() { " (amendment)" } else { "" })),
        Cell::text(format!("{}{}", state.decision(), if self_approved { " (self-approved)" } else { "" })),
        Cell::maybe(decided_on, Cell::Date),
    ]
}

/// An approved record is given as it was approved, whatever an open amendment says.
fn items(record: &Record) -> [Cell<'static>; 4] {
    let parts = record.approved.as_ref().unwrap_or(&record.content).parts();
    Section::ITEMS.map(|item| {
        let of_item = parts.iter().filter(|values| matches!(values.part, Part::Section(_, section) if section == item));
        Cell::text(of_item.filter(|values| !values.is_empty()).map(PartValues::in_words).collect::<Vec<_>>().join("\n"))
    })
}

fn checks(said: Option<&Content>, is_gone: bool, record: &Record) -> [Cell<'static>; CHECKS.len()] {
    let approved = record.approved.as_ref().map(Amount::of);
    let (first_day, last_day) = record.approved.as_ref().map(Evaluation::window).unwrap_or_default();
    let [amount, currency] = match approved.as_ref().map(|amount| (amount, only_sum(amount))) {
        Some((_, Some(sum))) => [Cell::Number(sum.amount), Cell::text(sum.currency.code())],
        Some((amount, None)) => [Cell::text(amount.to_string()), Cell::Empty],
        None => [Cell::Empty, Cell::Empty],
    };
    [
        amount,
        currency,
        Cell::maybe(first_day, Cell::Date),
        Cell::maybe(last_day, Cell::Date),
        Cell::maybe(said, |said| Cell::text(what_differs(said, record, approved.as_ref()).join("\n"))),
        Cell::text(if is_gone { "Not in the last import" } else { "" }),
    ]
}

/// None if one figure would not be the whole amount.
fn only_sum(amount: &Amount) -> Option<Money> {
    match amount.sums()[..] {
        [sum] if amount.is_priced() => Some(Money { amount: sum.amount.round_dp(sum.currency.decimals()), ..sum }),
        _ => None,
    }
}

/// Where the row says one thing, and the record or its approval another.
fn what_differs(said: &Content, record: &Record, approved: Option<&Amount>) -> Vec<String> {
    let theirs = if approved.is_some() { "approved" } else { "in the record" };
    let in_words = |change: &Change| {
        let old = if change.old.is_null() { "nothing".into() } else { change.format_old() };
        format!("{}: {} here, {old} {theirs}", change.place().1, change.format_new())
    };
    // An approval is for the chosen quotes, which need not be the register's own.
    let is_money = |change: &Change| change.path.ends_with("].amount") || change.path.ends_with("].currency");
    let mut lines: Vec<_> = approved.and_then(|approved| total_against(said, approved)).into_iter().collect();
    match differences(said, record.approved.as_ref().unwrap_or(&record.content)) {
        Ok(changes) => lines.extend(changes.iter().filter(|it| approved.is_none() || !is_money(it)).map(in_words)),
        Err(errors) => lines.push(errors.to_string()),
    }
    lines
}

/// Says so if the row's total is not the amount that was approved.
fn total_against(said: &Content, approved: &Amount) -> Option<String> {
    let total: Decimal = said.get("quote.amount")?.as_str()?.parse().ok()?;
    let currency = said.get("quote.currency").and_then(|code| code.as_str());
    let agrees = only_sum(approved).is_some_and(|sum| {
        sum.amount == total.round_dp(sum.currency.decimals()) && currency.is_none_or(|code| code == sum.currency.code())
    });
    let stated = format!("{} {}", currency.unwrap_or_default(), format_rounded(total, 2));
    let approved = if approved.sums().is_empty() { "no amount".into() } else { approved.to_string() };
    (!agrees).then(|| format!("Total: {} here, {approved} approved", stated.trim()))
}
