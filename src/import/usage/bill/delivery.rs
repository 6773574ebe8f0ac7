//! A provider's whole export as bills to keep: one for each provider, billing account and billing period.

use std::collections::{BTreeMap, HashMap};

use rust_decimal::Decimal;
use time::Date;
use uuid::Uuid;

use super::{
    focus::Focus,
    line::{GpuLine, Kind, Line},
    note::Note,
    sources::SourceColumns,
    sums,
};
use crate::{
    domain::{
        money::Money,
        number::format_number,
        rental::month_of,
        spend::{self, BillOrigin, Draft, Span, Sums, spread},
        text::{comparison_key, count},
    },
    import::{
        ImportReport, ReadSeek, Skip, Unusable,
        report::Unused,
        table::{Part, Row, Table},
        usage::{
            columns::{self, Columns},
            options::Options,
            parts::list_parts,
            runs::fingerprint,
            tally::Tally,
        },
        value::Timestamp,
    },
};

const MAX_BILLS: usize = 200;
const MAX_LINES: usize = 100_000;
const MAX_CHARGES: usize = 2_000_000;
const MAX_CHARGE_DAYS: i64 = 5 * 366;
const DAY: i64 = 86_400;
const UNNAMED: &str = "Unnamed provider";

pub struct Export {
    pub drafts: Vec<Draft>,
    pub notes: Vec<String>,
    pub rows: usize,
    /// Whether some row named no provider, and none was given.
    pub lacks_provider: bool,
}

/// `provider` is for rows that name none. A row that cannot be read refuses the whole, since its money would be lost.
pub fn read_export(
    name: &str,
    source: &mut dyn ReadSeek,
    provider: &str,
    options: &Options,
) -> Result<Export, Unusable> {
    let (parts, _) = list_parts(&mut [(name, &mut *source)])?;
    let mut tally = Tally::new(options, parts.len());
    let mut kept = Kept::default();
    let mut done = 0;
    while let Some((_, part)) = parts.get(done) {
        let named = |cause: Unusable| if parts.len() > 1 { cause.in_file(&part.name) } else { cause };
        tally.runs.part = done as u16;
        let report = kept.read(source, part, provider, &mut tally).map_err(named)?;
        if kept.sums.must_start_again(&mut tally)? {
            kept = Kept { sums: kept.sums, ..Kept::default() };
            done = 0;
            continue;
        }
        if let Some(problem) = report.problems.first() {
            let rows = count(report.not_understood, "row");
            return Err(named(Unusable::because(format!(
                "{rows} cannot be read, so the sums would be wrong. {problem}"
            ))));
        }
        kept.rows += report.rows();
        kept.repeats += report.skipped.get(&Skip::Repeat).map_or(0, |skipped| skipped.rows);
        done += 1;
    }
    kept.finish()
}

#[derive(Default)]
struct Kept {
    sums: sums::Sums,
    bills: Vec<Heading>,
    /// The position of the bill of rows with such cells, by their fingerprint. The same for `lines`.
    bill_of: HashMap<u64, usize>,
    lines: Vec<KeptLine>,
    line_of: HashMap<u64, usize>,
    charges: usize,
    /// On Google Cloud, the GPU-hours that were used of each pool from each start, and those that were committed.
    pooled_use: BTreeMap<(u64, i64), Decimal>,
    pooled_commitments: BTreeMap<(u64, i64, i64, usize), Decimal>,
    rows: usize,
    repeats: usize,
    unknown_types: usize,
    lacks_provider: bool,
}

struct Heading {
    provider: String,
    account: String,
    period_start: Date,
    /// Otherwise the period is the month of the charge.
    states_period: bool,
    /// From the first day with usage to the last.
    usage: Option<Span>,
}

struct KeptLine {
    bill: usize,
    line: spend::Line,
    /// The unused part of a commitment. It counts only if nothing but GPUs used the rest.
    is_unnamed: bool,
}

impl Kept {
    fn read(
        &mut self,
        source: &mut dyn ReadSeek,
        part: &Part,
        provider: &str,
        tally: &mut Tally<'_>,
    ) -> Result<ImportReport, Unusable> {
        let mut table = Table::open_part(source, part.clone(), &tally.options.layout, columns::knows)?;
        tally.begin(&table);
        let columns = Columns::of(table.header());
        let mut focus = Focus::recognise(&columns, tally.options)?.ok_or_else(|| {
            Unusable::because(
                "This is no FOCUS export: it has no ChargePeriodStart. If the provider has none, type its invoice",
            )
        })?;
        if focus.classifier.cost.and(focus.classifier.currency).is_none() {
            return Err(Unusable::because("A bill needs the columns EffectiveCost and BillingCurrency"));
        }
        let columns = SourceColumns::of(&columns);
        table.scan(|row| self.take(row, &mut focus, &columns, provider, tally))
    }

    fn take(
        &mut self,
        row: &Row,
        focus: &mut Focus,
        columns: &SourceColumns,
        provider: &str,
        tally: &mut Tally<'_>,
    ) -> Result<(), Unused> {
        let start = tally.time(row, focus.start)?;
        let bill = self.bill_for(row, start, columns, provider, tally)?;
        if !focus.classifier.is_usage(row) {
            if let Ok(Line::Gpu(line)) = focus.classifier.classify(row, &mut self.sums.hosts, tally) {
                tally.require_new(row)?;
                self.sums.add(&line, start..start, Decimal::ONE);
            }
            return Err(Skip::NotUsage.into());
        }
        let end = tally.time(row, focus.end)?.max(start + 1);
        if end - start > MAX_CHARGE_DAYS * DAY {
            return Err(Unused::unreadable("It claims to run for more than 5 years"));
        }
        if !focus.is_correction(row) {
            let days = Span { first: day_of(start), last: day_of(end - 1) };
            let usage = &mut self.bills[bill].usage;
            *usage = Some(usage.map_or(days, |known| known.spanning(days)));
        }

        let draw = focus.draw(row, tally)?;
        let line = focus.classifier.classify(row, &mut self.sums.hosts, tally)?;
        let is_unnamed = matches!(line, Line::Other);
        if is_unnamed && draw.is_none() {
            return Err(Skip::NoGpus.into());
        }
        tally.require_new(row)?;
        if let Some(draw) = &draw {
            self.sums.commitments.add(draw, &line);
            if is_unnamed && draw.is_used {
                return Err(Skip::NoGpus.into());
            }
        }
        let money = focus.classifier.money(row, tally);
        let money = money.ok_or_else(|| Unused::unreadable("It needs a number as EffectiveCost, and a currency"))?;
        let at = self.line_for(row, bill, money, is_unnamed, columns)?;
        let mut sums = Sums { cost: money.amount, ..Sums::default() };
        match line {
            Line::Gpu(GpuLine { kind, gpu_hours: Some(hours), pool, .. }) => {
                let hours = hours.round_dp(6);
                match kind {
                    Kind::Commitment => {
                        add(
                            self.pooled_commitments.entry((pool.unwrap_or_default(), start, end, at)).or_default(),
                            hours,
                        );
                    }
                    Kind::Used => {
                        sums.used_hours = hours;
                        pool.into_iter().for_each(|pool| add(self.pooled_use.entry((pool, start)).or_default(), hours));
                    }
                    _ => sums.idle_hours = hours,
                }
            }
            Line::UnknownType { .. } => self.unknown_types += 1,
            Line::Gpu(_) | Line::Other => {}
        }
        self.charge(at, start, end, sums);
        if self.charges + self.pooled_use.len() + self.pooled_commitments.len() > MAX_CHARGES {
            return Err(too_many(MAX_CHARGES, "daily sums"));
        }
        Ok(())
    }

    fn bill_for(
        &mut self,
        row: &Row,
        start: i64,
        columns: &SourceColumns,
        given_provider: &str,
        tally: &mut Tally<'_>,
    ) -> Result<usize, Unused> {
        let period = columns.period_start(row);
        let month = period.is_none().then(|| month_of(day_of(start)));
        let key = fingerprint((columns.bill_cells(row), month));
        if let Some(&at) = self.bill_of.get(&key) {
            return Ok(at);
        }
        // A period that starts at a local midnight is written as some hours before or after one in UTC.
        let stated = period.map(|column| tally.time(row, column)).transpose()?.map(|start| day_of(start + DAY / 2));
        let period_start = stated.or(month).unwrap_or(Date::MIN);
        let names = [columns.provider(row), SourceColumns::clean(given_provider)];
        let provider = names.into_iter().find(|name| !comparison_key(name).is_empty());
        self.lacks_provider |= provider.is_none();
        let provider = provider.unwrap_or_else(|| UNNAMED.into());
        let account = columns.billing_account(row);
        let is_same = |bill: &Heading| {
            bill.period_start == period_start
                && bill.account == account
                && comparison_key(&bill.provider) == comparison_key(&provider)
        };
        let at = self.bills.iter().position(is_same).unwrap_or(self.bills.len());
        if at == MAX_BILLS || self.bill_of.len() == MAX_LINES {
            return Err(too_many(MAX_BILLS, "providers, billing accounts and periods"));
        }
        if at == self.bills.len() {
            self.bills.push(Heading { provider, account, period_start, states_period: stated.is_some(), usage: None });
        }
        self.bill_of.insert(key, at);
        Ok(at)
    }

    fn line_for(
        &mut self,
        row: &Row,
        bill: usize,
        money: Money,
        is_unnamed: bool,
        columns: &SourceColumns,
    ) -> Result<usize, Unused> {
        let key = fingerprint((bill, money.currency, is_unnamed, columns.source_cells(row)));
        if let Some(&at) = self.line_of.get(&key) {
            return Ok(at);
        }
        if self.lines.len() == MAX_LINES {
            return Err(too_many(MAX_LINES, "GPU resources"));
        }
        let Heading { provider, account, .. } = &self.bills[bill];
        let source = columns.source(row, provider, account);
        let line = spend::Line { source, currency: money.currency, charges: Vec::new() };
        self.lines.push(KeptLine { bill, line, is_unnamed });
        self.line_of.insert(key, self.lines.len() - 1);
        Ok(self.lines.len() - 1)
    }

    /// A charge that runs over midnight is shared among its days by the time that it has in each.
    fn charge(&mut self, at: usize, start: i64, end: i64, sums: Sums) {
        let line = &mut self.lines[at].line;
        let before = line.charges.len();
        if start / DAY == (end - 1) / DAY {
            line.add(day_of(start), sums);
        } else {
            let seconds = |day: i64| (day_of(day * DAY), end.min((day + 1) * DAY) - start.max(day * DAY));
            let weights: Vec<_> = (start / DAY..=(end - 1) / DAY).map(seconds).collect();
            spread(sums, &weights).for_each(|(day, sums)| line.add(day, sums));
        }
        self.charges += line.charges.len() - before;
    }

    fn finish(mut self) -> Result<Export, Unusable> {
        if self.bills.is_empty() {
            return Err(Unusable::because("There are no rows under the headings"));
        }
        for ((pool, start, end, at), committed) in std::mem::take(&mut self.pooled_commitments) {
            let used = self.pooled_use.extract_if((pool, start)..(pool, end), |_, _| true);
            let used = used.fold(Decimal::ZERO, |sum, (_, hours)| sum.saturating_add(hours));
            let idle_hours = committed.saturating_sub(used).max(Decimal::ZERO);
            self.charge(at, start, end, Sums { idle_hours, ..Sums::default() });
        }
        let mut lines = vec![Vec::new(); self.bills.len()];
        for KeptLine { bill, mut line, is_unnamed } in self.lines {
            if is_unnamed {
                let Some(hours) = self.sums.commitments.idle_hours_per_cost(&line.source.commitment) else { continue };
                line.charges
                    .iter_mut()
                    .for_each(|it| it.idle_hours = it.cost.saturating_mul(hours).round_dp(6).normalize());
            }
            lines[bill].push(line);
        }

        let on_cost = self.sums.finish()?.notes.into_iter().filter(|note| matches!(note, Note::Cost(_)));
        let mut notes: Vec<_> = on_cost.map(|note| note.to_string()).collect();
        if self.unknown_types > 0 {
            let rows = count(self.unknown_types, "row");
            notes.push(format!("The number of GPUs is unknown for {rows}, which count as money without hours. They name no known machine type."));
        }
        if self.repeats > 0 {
            notes.push(format!("The files overlap. What they repeat counts once: {}.", count(self.repeats, "row")));
        }
        let drafts = self.bills.into_iter().zip(lines).map(|(heading, lines)| heading.into_draft(lines)).collect();
        Ok(Export { drafts, notes, rows: self.rows, lacks_provider: self.lacks_provider })
    }
}

impl Heading {
    /// It speaks for the days up to its last usage, since an export is delivered while its period is still running.
    fn into_draft(self, lines: Vec<spend::Line>) -> Draft {
        let usage = self.usage.unwrap_or(Span::one(self.period_start));
        let first = if self.states_period { self.period_start } else { usage.first };
        let origin = BillOrigin::Export { account: self.account, period_start: self.period_start };
        Draft::new(Uuid::now_v7(), self.provider, origin, Span { first, last: usage.last.max(first) }, lines)
    }
}

fn day_of(seconds: i64) -> Date {
    Timestamp::at(seconds).written().date()
}

fn add(sum: &mut Decimal, hours: Decimal) {
    *sum = sum.saturating_add(hours);
}

fn too_many(most: usize, what: &str) -> Unused {
    let most = format_number(most.into());
    Unused::unreadable(format!(
        "One delivery holds at most {most} {what}. Send each month or billing account on its own"
    ))
}
