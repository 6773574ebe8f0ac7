//! Billed spend held against the records, now or at an earlier event.
//!
//! It reads the derived sums of [`super::ledger`]. Whose they are is not stored, so no amendment or stop can leave
//! a sum out of date.

mod exceptions;
pub mod flags;
pub(super) mod histories;
mod matching;
pub mod news;
pub mod no_record;
pub mod permits;
mod reader;
pub mod rentals;

use std::{
    collections::{BTreeMap, BTreeSet},
    sync::Arc,
};

use rust_decimal::Decimal;
use time::Date;
use uuid::Uuid;

pub use self::exceptions::exceptions;
use super::{
    Error, Result, Store,
    audit::Snapshot,
    equivalents,
    ledger::{self, statements, sums::Filter},
};
use crate::domain::{
    money::Currency,
    record::{Number, Record},
    rental::Known,
    spend::{
        Attribution, Billed, DaySum, Draft, EquivalentsHistory, ExceptionFinder, Gap, Gaps, Ledger, RecordSpend,
        Report, Source, Span, SpendException, Summed, Usage,
    },
};

/// The bills, the matches and the records, as they stood after one event.
pub struct Books {
    pub ledger: Arc<Ledger>,
    pub equivalents: Arc<EquivalentsHistory>,
    snapshot: Snapshot,
    attribution: Attribution,
    /// The numbers that were looked for, whether or not there is such a record.
    asked: BTreeSet<Number>,
}

impl Books {
    pub async fn now(store: &Store) -> Result<Self> {
        Self::at(&Snapshot::now(store).await?).await
    }

    pub async fn at(snapshot: &Snapshot) -> Result<Self> {
        let ledger = ledger::at(snapshot.store(), snapshot.seq).await?;
        let equivalents = Arc::new(equivalents::history(snapshot.store(), snapshot.seq).await?);
        let attribution = Attribution::new(ledger.clone(), equivalents.clone());
        Ok(Self { ledger, equivalents, snapshot: snapshot.clone(), attribution, asked: BTreeSet::new() })
    }

    fn store(&self) -> &Store {
        self.snapshot.store()
    }

    fn empty_report(&self, period: Span) -> Report {
        Report::new(period, self.equivalents.latest().home.clone())
    }

    fn gaps(&self) -> Gaps<'_> {
        Gaps::new(&self.ledger, &self.equivalents.latest().providers, self.snapshot.at)
    }

    pub async fn report(&mut self, period: Span) -> Result<Report> {
        let mut report = self.spend_in(period).await?;
        report.has_bills = self.ledger.bills_in_force().any(|bill| bill.days.overlap(period).is_some());

        let (store, known, gaps) = (self.store(), self.known_of(period), self.gaps());
        let rented = rentals::unbilled_providers(store, known, period, &report.records()).await?;
        // A period with no start begins with the first bill or rental.
        let starts = self.ledger.bills_in_force().map(|bill| bill.days.first);
        let start = starts.chain(rented.iter().map(|(_, days)| days.first)).min();
        let first = if period.first == Date::MIN { start.unwrap_or(Date::MAX) } else { period.first };
        if let Some(past) = period.overlap(Span { first, last: gaps.yesterday }) {
            let invoiced = rentals::invoiced(store, known, past, &gaps).await?;
            let invoiced =
                invoiced.into_iter().map(|(number, name, days)| (number, name, days, report.origins_of(number)));
            report.gaps = gaps.in_period(past, known, rented, invoiced.collect());
        }
        Ok(report)
    }

    /// A report without its days that have no bill.
    async fn spend_in(&mut self, period: Span) -> Result<Report> {
        let mut report = self.empty_report(period);
        let take = |statement, line: Summed, attribution: &Attribution| {
            report.add(statement, &line.into_current(), attribution)
        };
        self.read(Filter::within(period), take).await?;
        self.judge(&mut report, before(period), |_, _, _| true).await?;
        Ok(report)
    }

    /// Gives the days of the report's period on which a rental ran and no bill speaks for it.
    fn gaps_of_records<'a>(&'a self, report: &'a Report) -> impl Fn(&Record) -> Vec<Gap> + 'a {
        let (gaps, known) = (self.gaps(), self.known_of(report.period));
        move |record| gaps.of_rental(record, &report.origins_of(record.number), report.period, known)
    }

    fn known_of(&self, period: Span) -> Known {
        self.snapshot.known_of(Some(period.last).filter(|&day| day < Date::MAX))
    }

    /// What one bill still holds, or what it held at first if it is no longer in force.
    pub async fn report_on(&mut self, id: Uuid) -> Result<Report> {
        let ledger = self.ledger.clone();
        let bill = ledger.bill(id).ok_or(Error::NotFound)?;
        let statement = bill.item.statement();
        let mut report = self.empty_report(Span::ALL);
        let up_to_its_end = bill.item.charged.map(|days| Span { first: Date::MIN, ..days });
        if bill.is_in_force() {
            let filter = Filter { statement: Some(statement), ..Filter::within(Span::ALL) };
            let take = |_, line: Summed, attribution: &Attribution| {
                report.add(statement, &line.into_line(|it| it.until.is_none() && it.holder == bill.seq), attribution);
            };
            self.read(filter, take).await?;
            self.judge(&mut report, up_to_its_end, |theirs, _, it| theirs != statement || it.holder != bill.seq)
                .await?;
        } else {
            let stored = statements::read_up_to(&mut *self.store().pool.acquire().await?, &ledger, bill).await?;
            let lines = stored.into_lines(Some(bill.seq));
            self.meet(&Vec::from_iter(lines.iter().map(|line| &line.source))).await?;
            lines.iter().for_each(|line| report.add(statement, line, &self.attribution));
            let is_in_its_place = |id| ledger.bill(id).is_some_and(|first| first.item.is_delivery_of(&bill.item));
            let is_other =
                |theirs, _: &Source, it: &DaySum| !(bill.item.days.contains(it.day) && is_in_its_place(theirs));
            self.judge(&mut report, up_to_its_end, is_other).await?;
        }
        Ok(report)
    }

    /// What bills that are not stored yet would match.
    pub async fn preview(&mut self, drafts: &[Draft]) -> Result<Report> {
        let lines = || drafts.iter().flat_map(|draft| &draft.lines);
        self.meet(&Vec::from_iter(lines().map(|line| &line.source))).await?;
        for line in lines().filter(|line| !line.source.commitment.is_empty()) {
            self.attribution.add_user(line.to_summed());
        }
        let mut report = self.empty_report(Span::ALL);
        lines().for_each(|line| report.add(Uuid::nil(), &line.to_summed().into_current(), &self.attribution));
        let replacing: BTreeMap<_, _> =
            drafts.iter().map(|draft| (self.ledger.statement_for(&draft.bill), draft)).collect();
        let stays = |statement, source: &Source, it: &DaySum| {
            replacing.get(&statement).is_none_or(|draft: &&Draft| !draft.spans(&source.account, it.day))
        };
        self.judge(&mut report, Some(Span::ALL), stays).await?;
        Ok(report)
    }

    /// Holds the spend of a report's records against their approvals, with what else counts for them on `other_days`.
    async fn judge(&mut self, report: &mut Report, other_days: Option<Span>, counts: impl Counts) -> Result<()> {
        let mut billed = self.billed_by(report.running_records(), other_days, counts).await?;
        for history in report.records().into_iter().filter_map(|number| self.attribution.history(number)) {
            let spending = billed.remove(&history.number).unwrap_or_default().spending;
            report.judge(history, spending, self.equivalents.latest());
        }
        Ok(())
    }

    pub async fn of_record(&mut self, record: &Record) -> Result<RecordSpend> {
        let billed = self.billed_to(record.number).await?;
        Ok(self.spend_of(record, &billed, &self.gaps()))
    }

    pub async fn amendment_spent(&mut self, record: &Record) -> Result<Option<Usage>> {
        Ok(record.amendment_spent(&self.billed_to(record.number).await?, self.equivalents.latest()))
    }

    fn spend_of(&self, record: &Record, billed: &Billed, gaps: &Gaps<'_>) -> RecordSpend {
        let equivalents = self.equivalents.latest();
        let history = self.attribution.history(record.number);
        let judged = history.map(|it| it.judge(Attribution::NOW, &billed.spending, equivalents)).unwrap_or_default();
        RecordSpend::of(record, billed, &judged, equivalents, gaps)
    }

    async fn billed_to(&mut self, number: Number) -> Result<Billed> {
        Ok(self.billed(&[number].into()).await?.remove(&number).unwrap_or_default())
    }

    /// All that the bills in force charge to each of these records.
    async fn billed(&mut self, numbers: &BTreeSet<Number>) -> Result<BTreeMap<Number, Billed>> {
        self.billed_by(numbers, Some(Span::ALL), |_, _, _| true).await
    }

    /// What the bills in force charge to any record, on each day of a period and in each currency.
    pub async fn daily_costs(&mut self, period: Span) -> Result<BTreeMap<Number, BTreeMap<(Date, Currency), Decimal>>> {
        let mut costs = BTreeMap::<_, BTreeMap<_, Decimal>>::new();
        let take = |_, line: Summed, attribution: &Attribution| {
            let line = line.into_current();
            for judgement in attribution.judge(&line, Attribution::NOW) {
                let Some(record) = judgement.record() else { continue };
                let cost =
                    costs.entry(record.number).or_default().entry((judgement.charge.day, line.currency)).or_default();
                *cost = cost.saturating_add(judgement.charge.cost);
            }
        };
        self.read(Filter::within(period), take).await?;
        Ok(costs)
    }

    async fn billed_by(
        &mut self,
        numbers: &BTreeSet<Number>,
        days: Option<Span>,
        counts: impl Counts,
    ) -> Result<BTreeMap<Number, Billed>> {
        let mut billed = numbers.iter().map(|&number| (number, Billed::default())).collect();
        let take = |statement, mut line: Summed, attribution: &Attribution| {
            line.days.retain(|it| counts(statement, &line.source, it));
            Billed::share_out(&mut billed, statement, &line.into_current(), attribution);
        };
        if let Some(days) = days {
            self.read_of_records(numbers, Filter::within(days), take).await?;
        }
        Ok(billed)
    }

    async fn exceptions(&mut self, period: Span) -> Result<Vec<SpendException>> {
        let ledger = &self.ledger.clone();
        let ever = |days| Filter { with_ended: true, ..Filter::within(days) };
        let mut finder = ExceptionFinder::new(period);
        let mut first = i64::MAX;
        let take = |_, line: Summed, attribution: &Attribution| {
            first = line.days.iter().map(|it| it.since).fold(first, i64::min);
            finder.add(line, ledger, attribution);
        };
        self.read(ever(period), take).await?;

        if let Some(earlier) = before(period) {
            let records = finder.running_records().clone();
            // Only how earlier days stood from the period's first bill on can have mattered to its days.
            let take =
                |_, line: Summed, attribution: &Attribution| finder.add(line.seen_from(first), ledger, attribution);
            self.read_of_records(&records, ever(earlier), take).await?;
        }
        Ok(finder.finish(&self.attribution, &self.equivalents))
    }
}

/// Says whether a day's sum of a line in a statement counts.
trait Counts: Fn(Uuid, &Source, &DaySum) -> bool + Send + Sync {}
impl<T: Fn(Uuid, &Source, &DaySum) -> bool + Send + Sync> Counts for T {}

fn before(period: Span) -> Option<Span> {
    period.first.previous_day().map(|last| Span { last, ..Span::ALL })
}
