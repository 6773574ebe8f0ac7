//! Billed spend held against the records, now or at an earlier event.
//!
//! Nothing about whose a line is gets stored, so no match, amendment or stop can leave a sum out of date.

pub mod equivalents;
mod exceptions;
pub mod flags;
mod histories;
pub mod rentals;
pub mod shares;

use std::collections::{BTreeMap, BTreeSet, HashMap};

use futures_util::TryStreamExt;
use serde_json::{Value, json};
use sqlx::FromRow;
use time::{Date, OffsetDateTime};
use uuid::Uuid;

pub use self::exceptions::exceptions;
use super::{
    Result, Store,
    audit::Snapshot,
    bills::{self, BATCH},
};
use crate::domain::{
    calendar::Zone,
    days::Days,
    record::{Number, Record},
    rental::Known,
    spend::{
        Attribution, Bill, Billed, Draft, Entered, EquivalentsHistory, ExceptionFinder, Gap, Gaps, History, Ledger,
        Line, RecordSpend, Report, Selector, Span, SpendException, Spending, Unapproved,
    },
};

/// The bills, the matches and the records, as they stood after one event.
pub struct Books {
    pub ledger: Ledger,
    /// The last day for which a bill could have come.
    pub yesterday: Date,
    equivalents: EquivalentsHistory,
    reader: Reader,
}

/// Reads lines, and with them the records that they could belong to.
struct Reader {
    store: Store,
    seq: i64,
    at: OffsetDateTime,
    days: Days,
    attribution: Attribution,
}

impl Books {
    pub async fn now(store: &Store) -> Result<Self> {
        Self::at(&Snapshot::now(store).await?).await
    }

    pub async fn at(snapshot: &Snapshot) -> Result<Self> {
        let store = snapshot.store().clone();
        let ledger = bills::read_ledger(&store.pool, snapshot.seq).await?;
        let equivalents = equivalents::history(&store, snapshot.seq).await?;
        let attribution = Attribution::new(ledger.matches.clone());
        let today = Zone::UTC.date_at(snapshot.at);
        let reader = Reader { store, seq: snapshot.seq, at: snapshot.at, days: snapshot.days.clone(), attribution };
        Ok(Self { ledger, yesterday: today.previous_day().unwrap_or(today), equivalents, reader })
    }

    /// Hands over each line of the bills in force that charge a day of the period.
    async fn each_line(&mut self, period: Span, mut take: impl FnMut(&Bill, &Line, &Attribution) + Send) -> Result<()> {
        let bills = self.ledger.bills.iter().filter(|bill| bill.is_in_force() && charges(bill, period)).collect();
        self.reader.read(bills, |bill, line, attribution| take(&bill.item, line, attribution)).await
    }

    pub async fn report(&mut self, period: Span) -> Result<Report> {
        let mut report = Report::new(period);
        self.each_line(period, |bill, line, attribution| report.add(bill, line, attribution)).await?;
        self.judge(&mut report, |_| true, |day| day < period.first).await?;
        report.has_bills = self.ledger.bills_in_force().any(|bill| bill.days.overlap(period).is_some());

        let rented =
            rentals::unbilled_providers(&self.reader.store, self.known_of(period), period, &report.records()).await?;
        // A period with no start begins with the first bill or rental.
        let starts = self.ledger.bills_in_force().map(|bill| bill.days.first);
        let start = starts.chain(rented.iter().map(|(_, days)| days.first)).min();
        let first = if period.first == Date::MIN { start.unwrap_or(Date::MAX) } else { period.first };
        if let Some(past) = period.overlap(Span { first, last: self.yesterday }) {
            report.gaps = Gaps::among(self.ledger.bills_in_force()).in_period(past, rented);
        }
        Ok(report)
    }

    /// Gives the days of the report's period on which a rental ran and no bill speaks for it.
    fn gaps_of_records<'a>(&'a self, report: &'a Report) -> impl Fn(&Record) -> Vec<Gap> + 'a {
        let past = Span { last: report.period.last.min(self.yesterday), ..report.period };
        let known = self.known_of(report.period);
        move |record| Gaps::of_rental(record, &report.bills_of(record.number), &self.ledger, past, known)
    }

    fn known_of(&self, period: Span) -> Known {
        let last_day = Some(period.last).filter(|&day| day < Date::MAX);
        Known::of(&self.reader.days.instants(None, last_day), self.reader.at)
    }

    /// What one bill holds, whether or not it is still in force.
    pub async fn report_on(&mut self, id: Uuid) -> Result<Report> {
        let mut report = Report::new(Span::ALL);
        let bills = self.ledger.bill(id).into_iter().collect();
        self.reader.read(bills, |bill, line, attribution| report.add(&bill.item, line, attribution)).await?;
        let shown = self.ledger.bill(id).map(|bill| bill.item.clone());
        self.judge(&mut report, |other| !shown.iter().any(|bill| bill.is_delivery_of(other)), |_| true).await?;
        Ok(report)
    }

    /// What bills that are not stored yet would match.
    pub async fn preview(&mut self, drafts: &[Draft]) -> Result<Report> {
        let mut report = Report::new(Span::ALL);
        for draft in drafts {
            for lines in draft.lines.chunks(BATCH) {
                self.reader.meet(lines).await?;
                lines.iter().for_each(|line| report.add(&draft.bill, line, &self.reader.attribution));
            }
        }
        self.judge(&mut report, |other| !drafts.iter().any(|draft| draft.bill.is_delivery_of(other)), |_| true).await?;
        Ok(report)
    }

    /// Holds the spend of a report's records against their approvals, with what else these bills charge on these days.
    async fn judge(
        &mut self,
        report: &mut Report,
        counts: impl Fn(&Bill) -> bool,
        is_outside: impl Fn(Date) -> bool,
    ) -> Result<()> {
        for (number, mut billed) in self.billed_by(&report.records(), counts).await? {
            billed.spending.retain(|key, _| is_outside(key.day));
            if let Some(history) = self.reader.attribution.history(number) {
                report.judge(history, billed.spending, self.equivalents.latest());
            }
        }
        Ok(())
    }

    /// The uncovered spend of the thing with this id, with what it could be matched by.
    pub async fn unapproved(&mut self, period: Span, id: &str) -> Result<Option<Unapproved>> {
        let Some(mut found) = Unapproved::find(&self.report(period).await?, id) else { return Ok(None) };
        self.each_line(period, |_, line, attribution| found.add(line, attribution)).await?;
        Ok(Some(found))
    }

    pub async fn of_record(&mut self, record: &Record) -> Result<RecordSpend> {
        let billed = self.billed(&[record.number].into()).await?.remove(&record.number).unwrap_or_default();
        Ok(self.spend_of(record, &billed))
    }

    fn spend_of(&self, record: &Record, billed: &Billed) -> RecordSpend {
        let equivalents = self.equivalents.latest();
        let history = self.reader.attribution.history(record.number);
        let judged = history.map(|it| it.judge(Attribution::NOW, &billed.spending, equivalents)).unwrap_or_default();
        RecordSpend::of(record, billed, &judged, equivalents, &self.ledger, self.yesterday)
    }

    /// All that the bills in force charge to each of these records.
    async fn billed(&mut self, numbers: &BTreeSet<Number>) -> Result<BTreeMap<Number, Billed>> {
        self.billed_by(numbers, |_| true).await
    }

    async fn billed_by(
        &mut self,
        numbers: &BTreeSet<Number>,
        counts: impl Fn(&Bill) -> bool,
    ) -> Result<BTreeMap<Number, Billed>> {
        let mut billed = numbers.iter().map(|&number| (number, Billed::default())).collect();
        let bills = self.ledger.bills.iter().filter(|bill| bill.is_in_force() && counts(&bill.item)).collect();
        let take = |bill: &Entered<Bill>, line: &Line, attribution: &Attribution| {
            Billed::share_out(&mut billed, &bill.item, line, attribution);
        };
        self.reader.read_of_records(numbers, bills, take).await?;
        Ok(billed)
    }

    async fn exceptions(&mut self, period: Span) -> Result<Vec<SpendException>> {
        let mut finder = ExceptionFinder::new(period);
        let (within, others): (Vec<_>, Vec<_>) = self.ledger.bills.iter().partition(|bill| charges(bill, period));
        let Some(first) = within.first().map(|bill| bill.seq) else { return Ok(Vec::new()) };
        self.reader.read(within, |bill, line, attribution| finder.add(bill, line, attribution)).await?;

        // What had been replaced before the period's first bill came can never have added to its days.
        let counts = |bill: &&Entered<Bill>| {
            charges(bill, Span { first: Date::MIN, ..period }) && bill.ended.is_none_or(|(end, _)| end > first)
        };
        let earlier = others.into_iter().filter(counts).collect();
        let records = finder.records();
        let take = |bill: &Entered<Bill>, line: &Line, attribution: &Attribution| finder.add(bill, line, attribution);
        self.reader.read_of_records(&records, earlier, take).await?;
        Ok(finder.finish(&self.reader.attribution, &self.equivalents))
    }
}

/// All that the bills in force charge to one record.
pub async fn spending_of(store: &Store, number: Number) -> Result<Spending> {
    let mut billed = Books::now(store).await?.billed(&[number].into()).await?;
    Ok(billed.remove(&number).unwrap_or_default().spending)
}

fn charges(bill: &Entered<Bill>, period: Span) -> bool {
    bill.item.charged.is_some_and(|days| days.overlap(period).is_some())
}

impl Reader {
    async fn read(
        &mut self,
        bills: Vec<&Entered<Bill>>,
        mut take: impl FnMut(&Entered<Bill>, &Line, &Attribution) + Send,
    ) -> Result<()> {
        for bill in bills {
            let mut batches = std::pin::pin!(bills::stored_lines(&self.store, &bill.item));
            while let Some(batch) = batches.try_next().await? {
                let lines = batch.iter().map(|line| serde_json::from_str(line)).collect::<Result<Vec<Line>, _>>()?;
                self.meet(&lines).await?;
                lines.iter().for_each(|line| take(bill, line, &self.attribution));
            }
        }
        Ok(())
    }

    /// As [`Self::read`], but only the lines that these records could ever have had.
    async fn read_of_records(
        &mut self,
        numbers: &BTreeSet<Number>,
        bills: Vec<&Entered<Bill>>,
        mut take: impl FnMut(&Entered<Bill>, &Line, &Attribution) + Send,
    ) -> Result<()> {
        #[derive(FromRow)]
        struct Found {
            bill_id: Uuid,
            position: i32,
            content: String,
        }
        if bills.is_empty() || numbers.is_empty() {
            return Ok(());
        }
        self.load(numbers.iter().copied().filter(|&it| self.attribution.history(it).is_none()).collect()).await?;
        let patterns: Vec<Value> = numbers.iter().flat_map(|&number| self.patterns(number)).collect();
        let bills: HashMap<_, _> = bills.into_iter().map(|bill| (bill.item.id, bill)).collect();
        let ids: Vec<Uuid> = bills.keys().copied().collect();
        let mut after = (Uuid::nil(), 0);
        loop {
            let found = sqlx::query_as::<_, Found>(
                "WITH found AS MATERIALIZED (
                     SELECT bill_id, position FROM bill_lines
                     WHERE content::jsonb -> 'source' @> ANY ($1) AND bill_id = ANY ($2)
                       AND (bill_id, position) > ($3, $4)
                 )
                 SELECT bill_id, position, content
                 FROM (SELECT * FROM found ORDER BY bill_id, position LIMIT 10000) page
                 JOIN bill_lines USING (bill_id, position) ORDER BY bill_id, position",
            );
            let found =
                found.bind(&patterns).bind(&ids).bind(after.0).bind(after.1).fetch_all(&self.store.pool).await?;
            let Some(last) = found.last() else { return Ok(()) };
            after = (last.bill_id, last.position);
            let lines = found.iter().map(|it| serde_json::from_str(&it.content)).collect::<Result<Vec<Line>, _>>()?;
            self.meet(&lines).await?;
            found.iter().zip(&lines).for_each(|(it, line)| take(bills[&it.bill_id], line, &self.attribution));
        }
    }

    /// What the source of a line that is tagged or matched to this record contains.
    fn patterns(&self, number: Number) -> Vec<Value> {
        let tags = self.attribution.history(number).map(History::tags).unwrap_or_default();
        let matched = self.attribution.selectors_of(number).map(|selector| match selector {
            Selector::Resource { id } => json!({"resource": id}),
            Selector::Tag { key, value } => json!({"tags": {key: value}}),
            Selector::Commitment { id } => json!({"commitment": id}),
            Selector::Account { provider, id } => json!({"provider": provider, "account": id}),
        });
        tags.into_iter().map(|tag| json!({"record_tag": tag})).chain(matched).collect()
    }

    /// Loads the records that these lines could belong to.
    async fn meet(&mut self, lines: &[Line]) -> Result<()> {
        let tags = self.attribution.unknown_tags(lines);
        if !tags.is_empty() {
            let found = histories::with_references(&self.store, &tags).await?;
            self.attribution.add_references(tags, found);
        }
        self.load(self.attribution.unknown_records(lines)).await
    }

    async fn load(&mut self, numbers: BTreeSet<Number>) -> Result<()> {
        for numbers in Vec::from_iter(numbers).chunks(histories::BATCH) {
            for history in histories::read(&self.store, numbers, self.seq, &self.days).await? {
                self.attribution.add_history(history);
            }
        }
        Ok(())
    }
}
