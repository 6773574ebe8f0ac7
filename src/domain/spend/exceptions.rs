//! What was ever wrong with the spend of a period: lines on days without an approval, and spend beyond a scope.
//!
//! Every sum that was once in force is judged at each moment that could change the answer, so whatever a later bill,
//! match or approval cleared is still found, with the event that cleared it.

use std::collections::{BTreeMap, BTreeSet};

use rust_decimal::Decimal;
use time::{Date, OffsetDateTime};

use super::{
    Attribution, BillLine, EquivalentsHistory, Ledger, LogPlace, Reason, Span, Spending, Summed, Sums, Thing, excesses,
};
use crate::domain::{
    cost::words,
    money::{Currency, Money},
    record::Number,
};

#[derive(Debug, Clone, PartialEq)]
pub struct SpendException {
    /// Otherwise it is uncovered spend.
    pub is_above_amount: bool,
    /// The first day of the period on which it held.
    pub on: Date,
    pub record: Option<(Number, String)>,
    pub provider: String,
    pub what: String,
    /// The event that brought it to light.
    pub seq: i64,
    pub resolved_at: Option<OffsetDateTime>,
}

pub struct ExceptionFinder {
    period: Span,
    uncovered: BTreeMap<(Thing, Currency), Uncovered>,
    /// What each event added to, or took from, each day of a record's spend.
    spent: BTreeMap<Number, BTreeMap<LogPlace, Spending>>,
    running: BTreeSet<Number>,
}

struct Uncovered {
    days: Span,
    record: Option<Number>,
    reasons: BTreeSet<Reason>,
    reasons_now: BTreeSet<Reason>,
    /// What each event added to its cost and to its number of charges.
    changes: BTreeMap<LogPlace, (Decimal, i64)>,
}

impl ExceptionFinder {
    pub fn new(period: Span) -> Self {
        Self { period, uncovered: BTreeMap::new(), spent: BTreeMap::new(), running: BTreeSet::new() }
    }

    /// The records that have had spend on an approved day of the period. Their earlier lines count towards their amounts.
    pub fn running_records(&self) -> &BTreeSet<Number> {
        &self.running
    }

    pub fn add(&mut self, summed: Summed, ledger: &Ledger, attribution: &Attribution) {
        let moments = attribution.moments(&summed);
        let Summed { source, currency, mut days } = summed;
        let mut line = BillLine { source, currency, charges: Vec::new() };
        days.sort_by_key(|it| (it.since, it.until));
        for alike in days.chunk_by(|one, next| (one.since, one.until) == (next.since, next.until)) {
            line.charges.clear();
            alike.iter().for_each(|it| line.add(it.day, it.sums));
            let later = moments.range(alike[0].since + 1..).map(|(&seq, &at)| (seq, at));
            let later = later.take_while(|&(seq, _)| alike[0].counted_at(seq));
            let starts: Vec<_> = ledger.moment(alike[0].since).into_iter().chain(later).collect();
            let ends =
                starts.iter().skip(1).copied().map(Some).chain([alike[0].until.and_then(|seq| ledger.moment(seq))]);
            for (&start, end) in starts.iter().zip(ends) {
                self.add_while(&line, attribution, start, end);
            }
        }
    }

    /// Between these two moments, the line was judged alike.
    fn add_while(&mut self, line: &BillLine, attribution: &Attribution, start: LogPlace, end: Option<LogPlace>) {
        let moments = || [(start, 1_i64)].into_iter().chain(end.map(|end| (end, -1)));
        let mut uncovered = Vec::new();
        for judgement in attribution.judge(line, start.0) {
            let charge = judgement.charge;
            let number = judgement.record().map(|record| record.number);
            if let Some(number) = number {
                let spent = self.spent.entry(number).or_default();
                for (moment, sign) in moments() {
                    let change = if sign > 0 { charge.sums() } else { Sums::default() - charge.sums() };
                    *spent.entry(moment).or_default().entry(line.day_key(&charge)).or_default() += change;
                }
            }
            if self.period.contains(charge.day) {
                match judgement.reason() {
                    Some(reason) => uncovered.push((charge, reason, number)),
                    None => self.running.extend(number),
                }
            }
        }
        let Some(&(first, ..)) = uncovered.first() else { return };
        let found = self.uncovered.entry((line.source.thing(), line.currency)).or_insert_with(|| Uncovered {
            days: Span::one(first.day),
            record: None,
            reasons: BTreeSet::new(),
            reasons_now: BTreeSet::new(),
            changes: BTreeMap::new(),
        });
        for (charge, reason, number) in uncovered {
            found.days = found.days.spanning(Span::one(charge.day));
            found.record = number.or(found.record);
            found.reasons.insert(reason);
            found.reasons_now.extend(end.is_none().then_some(reason));
            for (moment, sign) in moments() {
                let (cost, charges) = found.changes.entry(moment).or_default();
                *cost = cost.saturating_add(charge.cost * Decimal::from(sign));
                *charges += sign;
            }
        }
    }

    /// In the order of their days.
    pub fn finish(self, attribution: &Attribution, equivalents: &EquivalentsHistory) -> Vec<SpendException> {
        let uncovered = self.uncovered.into_iter().filter_map(|(key, found)| found.into_exception(key, attribution));
        let spent = self.spent.into_iter().filter(|(number, _)| self.running.contains(number));
        let spent = spent.filter_map(|(number, changes)| Some((attribution.history(number)?, changes)));
        let beyond = spent.flat_map(|(history, changes)| excesses(history, changes, equivalents, self.period));
        let mut all: Vec<_> = uncovered.chain(beyond).collect();
        all.sort_by_key(|exception| exception.on);
        all
    }
}

impl Uncovered {
    fn into_exception(self, (thing, currency): (Thing, Currency), attribution: &Attribution) -> Option<SpendException> {
        let money = |amount| Money { amount, currency };
        let mut cost = Decimal::ZERO;
        let mut most = Decimal::MIN;
        let mut charges = 0;
        let mut resolved_at = None;
        for (&(_, at), &(more_cost, more_charges)) in &self.changes {
            cost = cost.saturating_add(more_cost);
            charges += more_charges;
            most = if charges > 0 { most.max(cost) } else { most };
            resolved_at = (charges == 0).then_some(at);
        }
        let figure = match resolved_at {
            Some(_) => money(most).to_string(),
            None if cost < most => format!("{} (once {}, the rest is resolved)", money(cost), money(most)),
            None => money(cost).to_string(),
        };
        let reasons = if resolved_at.is_some() { &self.reasons } else { &self.reasons_now };
        let reasons = words::list(reasons.iter().map(|reason| reason.in_a_sentence()));
        let account = if thing.account.is_empty() { String::new() } else { format!(" in {}", thing.account) };
        let record = self.record.and_then(|number| attribution.history(number));
        Some(SpendException {
            is_above_amount: false,
            on: self.days.first,
            record: record.map(|record| (record.number, record.title.clone())),
            what: format!("{figure} for {}{account}, {}: {reasons}", thing.name(), self.days),
            provider: thing.provider,
            seq: self.changes.keys().next()?.0,
            resolved_at,
        })
    }
}
