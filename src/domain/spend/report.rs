//! The spend of a period, by what it paid for, whose it is and whether it was covered.

use std::{
    cmp::Reverse,
    collections::{BTreeMap, BTreeSet},
};

use rust_decimal::{Decimal, RoundingStrategy};
use uuid::Uuid;

use super::{Attribution, Bill, DayKey, Equivalents, Gap, History, Line, Reason, Share, Span, Spending, Sums, Thing};
use crate::domain::{
    money::{Currency, Money},
    record::Number,
};

#[derive(Debug, Clone)]
pub struct Report {
    pub period: Span,
    groups: BTreeMap<(Thing, Currency, Option<Number>, Option<Reason>, bool), Group>,
    /// What records were billed, by thing and the name of its account. It joins the groups once it is judged.
    unjudged: BTreeMap<Number, BTreeMap<(Thing, String), Spending>>,
    /// The bills that charge each record.
    bills: BTreeMap<Number, BTreeSet<Uuid>>,
    pub gaps: Vec<Gap>,
    /// Whether any bill speaks for a day of the period.
    pub has_bills: bool,
}

#[derive(Debug, Clone)]
pub struct Group {
    pub thing: Thing,
    pub account_name: String,
    pub currency: Currency,
    pub record: Option<Number>,
    /// Of its record, or empty.
    pub title: String,
    pub team: String,
    /// None if it is covered.
    pub reason: Option<Reason>,
    /// Covered by an approval that has an unpriced row.
    pub is_by_hours_only: bool,
    pub days: Span,
    pub sums: Sums,
}

#[derive(Debug, Clone, Copy, PartialEq)]
pub struct Total {
    pub currency: Currency,
    pub covered: Decimal,
    /// The part of `covered` whose cost nobody approved.
    pub by_hours_only: Decimal,
    pub uncovered: Decimal,
}

impl Report {
    pub fn new(period: Span) -> Self {
        Self {
            period,
            groups: BTreeMap::new(),
            unjudged: BTreeMap::new(),
            bills: BTreeMap::new(),
            gaps: Vec::new(),
            has_bills: false,
        }
    }

    pub fn add(&mut self, bill: &Bill, line: &Line, attribution: &Attribution) {
        let judge = attribution.judge(&line.source);
        let place = (line.source.thing(), line.source.account_name.clone());
        let period = self.period;
        for charge in line.charges.iter().filter(|charge| period.contains(charge.day)) {
            let key = line.day_key(charge);
            let Some(record) = judge(charge.day).record else {
                let share = Share { reason: Some(Reason::NoRecord), sums: charge.sums(), is_by_hours_only: false };
                self.add_share(&place, None, &key, share);
                continue;
            };
            self.bills.entry(record.number).or_default().insert(bill.id);
            let spending = self.unjudged.entry(record.number).or_default().entry(place.clone()).or_default();
            *spending.entry(key).or_default() += charge.sums();
        }
    }

    /// Holds what was added for this record against its approvals. `spending` is the rest of what it was billed.
    pub fn judge(&mut self, record: &History, mut spending: Spending, equivalents: &Equivalents) {
        let places = self.unjudged.remove(&record.number).unwrap_or_default();
        for (key, &sums) in places.values().flatten() {
            *spending.entry(key.clone()).or_default() += sums;
        }
        let mut judged = record.judge(Attribution::NOW, &spending, equivalents);
        for (place, of_place) in &places {
            for (key, &sums) in of_place {
                for share in judged.share_out(key, sums) {
                    self.add_share(place, Some(record), key, share);
                }
            }
        }
    }

    fn add_share(
        &mut self,
        (thing, account_name): &(Thing, String),
        record: Option<&History>,
        key: &DayKey,
        share: Share,
    ) {
        let Share { reason, sums, is_by_hours_only } = share;
        let number = record.map(|record| record.number);
        let group = self.groups.entry((thing.clone(), key.currency, number, reason, is_by_hours_only));
        let group = group.or_insert_with(|| Group {
            thing: thing.clone(),
            account_name: account_name.clone(),
            currency: key.currency,
            record: number,
            title: record.map(|record| record.title.clone()).unwrap_or_default(),
            team: record.map(|record| record.team.clone()).unwrap_or_default(),
            reason,
            is_by_hours_only,
            days: Span::one(key.day),
            sums: Sums::default(),
        });
        group.days = group.days.spanning(Span::one(key.day));
        group.sums += sums;
    }

    pub fn groups(&self) -> impl Iterator<Item = &Group> {
        self.groups.values()
    }

    /// Those that have any spend.
    pub fn records(&self) -> BTreeSet<Number> {
        self.bills.keys().copied().collect()
    }

    pub fn bills_of(&self, number: Number) -> BTreeSet<Uuid> {
        self.bills.get(&number).cloned().unwrap_or_default()
    }

    /// The largest first.
    pub fn uncovered(&self) -> Vec<&Group> {
        let mut groups: Vec<_> = self.groups().filter(|group| group.reason.is_some()).collect();
        groups.sort_by_key(|group| Reverse(group.sums.cost));
        groups
    }

    /// In the order of the currency codes.
    pub fn totals(&self) -> Vec<Total> {
        self.totals_by(|_| Some(())).into_iter().map(|((), total)| total).collect()
    }

    /// One for each key and currency, in that order. Groups with no key are left out.
    pub fn totals_by<'a, K: Ord>(&'a self, key: impl Fn(&'a Group) -> Option<K>) -> Vec<(K, Total)> {
        let mut totals = BTreeMap::new();
        for (key, group) in self.groups().filter_map(|group| Some((key(group)?, group))) {
            let nothing = Total {
                currency: group.currency,
                covered: Decimal::ZERO,
                by_hours_only: Decimal::ZERO,
                uncovered: Decimal::ZERO,
            };
            let total = totals.entry((key, group.currency)).or_insert(nothing);
            let sum = if group.reason.is_none() { &mut total.covered } else { &mut total.uncovered };
            *sum = sum.saturating_add(group.sums.cost).normalize();
            if group.is_by_hours_only {
                total.by_hours_only = total.by_hours_only.saturating_add(group.sums.cost).normalize();
            }
        }
        totals.into_iter().map(|((key, _), total)| (key, total)).collect()
    }
}

impl Group {
    pub fn cost(&self) -> Money {
        Money { amount: self.sums.cost, currency: self.currency }
    }

    /// `Research (1234)`, or whichever of the two the bill gives.
    pub fn account(&self) -> String {
        match (self.account_name.as_str(), self.thing.account.as_str()) {
            (name, id) if name.is_empty() || name == id => id.into(),
            (name, "") => name.into(),
            (name, id) => format!("{name} ({id})"),
        }
    }
}

impl Total {
    pub fn billed(&self) -> Money {
        self.rounded(self.covered.saturating_add(self.uncovered))
    }

    /// What is left of the rounded whole, so that the figures on a page add up to the cent.
    pub fn covered_money(&self) -> Money {
        self.rounded(self.billed().amount.saturating_sub(self.uncovered_money().amount))
    }

    pub fn by_hours_only_money(&self) -> Option<Money> {
        (!self.by_hours_only.is_zero()).then(|| self.rounded(self.by_hours_only))
    }

    pub fn uncovered_money(&self) -> Money {
        self.rounded(self.uncovered)
    }

    fn rounded(&self, amount: Decimal) -> Money {
        let amount = amount.round_dp_with_strategy(self.currency.decimals(), RoundingStrategy::MidpointAwayFromZero);
        Money { amount, currency: self.currency }
    }
}
