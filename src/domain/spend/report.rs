//! The spend of a period, by what it paid for, whose it is and whether it was covered.

use std::{
    cmp::Reverse,
    collections::{BTreeMap, BTreeSet},
};

use rust_decimal::Decimal;
use time::Date;
use uuid::Uuid;

use super::{
    Attribution, BillLine, Equivalents, Gap, History, Judgement, Origins, Reason, Span, SpendKind, Spending, Sums,
    Thing,
};
use crate::domain::{
    home_currency::HomeCurrency,
    money::{Currency, Money},
    record::Number,
    rental::month_of,
};

/// The last member says whether it is covered by hours only.
type GroupKey = (Thing, Currency, Option<Number>, Option<Reason>, bool);

#[derive(Debug, Clone)]
pub struct Report {
    pub period: Span,
    home: Option<HomeCurrency>,
    groups: BTreeMap<GroupKey, Group>,
    /// By the first day of each month, with all that has a rate in the home currency.
    months: BTreeMap<(Date, Currency), Total>,
    /// What records were billed. It joins the groups once it is judged.
    unjudged: BTreeMap<Number, BTreeMap<Place, Spending>>,
    origins: BTreeMap<Number, Origins>,
    running: BTreeSet<Number>,
    /// The statements in which each thing has lines, with their last day.
    statements: BTreeMap<Thing, BTreeSet<(Date, Uuid)>>,
    pub gaps: Vec<Gap>,
    /// Whether any bill speaks for a day of the period.
    pub has_bills: bool,
}

/// A thing with the name of its account.
type Place = (Thing, String);
/// A currency, why it is not covered, and whether it is covered by hours only.
type Answer = (Currency, Option<Reason>, bool);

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
    /// Some of it is for GPUs whose bill gives no hours, so the hours in `sums` are not all.
    pub has_unknown_hours: bool,
    /// Its cost in the home currency, each day at its own rate, and not rounded. None if there is no rate.
    pub at_home: Option<Money>,
}

/// One day's sums on their way into a group.
struct Portion {
    day: Date,
    kind: SpendKind,
    sums: Sums,
}

#[derive(Debug, Clone, Copy, PartialEq)]
pub struct Total {
    pub currency: Currency,
    pub covered: Decimal,
    /// The part of `covered` whose cost nobody approved.
    pub by_hours_only: Decimal,
    pub uncovered: Decimal,
    /// The part of `uncovered` that is for contracts which were already signed.
    pub signed: Decimal,
}

impl Report {
    pub fn new(period: Span, home: Option<HomeCurrency>) -> Self {
        Self {
            period,
            home,
            groups: BTreeMap::new(),
            months: BTreeMap::new(),
            unjudged: BTreeMap::new(),
            origins: BTreeMap::new(),
            running: BTreeSet::new(),
            statements: BTreeMap::new(),
            gaps: Vec::new(),
            has_bills: false,
        }
    }

    /// The line must have only days of the period.
    pub fn add(&mut self, statement: Uuid, line: &BillLine, attribution: &Attribution) {
        let place = (line.source.thing(), line.source.account_name.clone());
        self.statements.entry(place.0.clone()).or_default().extend(line.charges.last().map(|it| (it.day, statement)));
        let number = |judgement: &Judgement<'_>| judgement.record().map(|record| record.number);
        for run in attribution.judge(line, Attribution::NOW).chunk_by(|one, next| number(one) == number(next)) {
            let charges = run.iter().map(|judgement| &judgement.charge);
            let Some(number) = number(&run[0]) else {
                let portions = charges.map(|it| Portion { day: it.day, kind: line.source.kind, sums: it.sums() });
                let answer = (line.currency, Some(Reason::NoRecord), false);
                self.add_to_group(&place, None, answer, &Vec::from_iter(portions));
                continue;
            };
            self.origins.entry(number).or_default().add(statement, &line.source);
            if !self.running.contains(&number) && run.iter().any(|judgement| judgement.reason().is_none()) {
                self.running.insert(number);
            }
            let spending = self.unjudged.entry(number).or_default().entry(place.clone()).or_default();
            charges.for_each(|charge| *spending.entry(line.day_key(charge)).or_default() += charge.sums());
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
            let mut answers = BTreeMap::<Answer, Vec<Portion>>::new();
            for (key, &sums) in of_place {
                for share in judged.share_out(key, sums) {
                    let answer = answers.entry((key.currency, share.reason, share.is_by_hours_only));
                    answer.or_default().push(Portion { day: key.day, kind: key.kind, sums: share.sums });
                }
            }
            for (answer, portions) in answers {
                self.add_to_group(place, Some(record), answer, &portions);
            }
        }
    }

    /// The portions come in the order of their days.
    fn add_to_group(&mut self, place: &Place, record: Option<&History>, answer: Answer, portions: &[Portion]) {
        let (thing, account_name) = place;
        let (currency, reason, is_by_hours_only) = answer;
        let number = record.map(|record| record.number);
        let group = self.groups.entry((thing.clone(), currency, number, reason, is_by_hours_only));
        let group = group.or_insert_with(|| Group {
            thing: thing.clone(),
            account_name: account_name.clone(),
            currency,
            record: number,
            title: record.map(|record| record.title.clone()).unwrap_or_default(),
            team: record.map(|record| record.team.clone()).unwrap_or_default(),
            reason,
            is_by_hours_only,
            days: Span::one(portions[0].day),
            sums: Sums::default(),
            has_unknown_hours: false,
            at_home: None,
        });
        for of_month in portions.chunk_by(|one, next| month_of(one.day) == month_of(next.day)) {
            let mut cost = Decimal::ZERO;
            for portion in of_month {
                cost = cost.saturating_add(group.add(portion, self.home.as_ref()));
            }
            let (month, currency) = (month_of(of_month[0].day), group.shown_cost().currency);
            self.months.entry((month, currency)).or_insert(Total::nothing(currency)).add(group, cost);
        }
    }

    /// What was billed in a month, which is given by its first day. None if no line falls in it.
    pub fn of_month(&self, month: Date, currency: Currency) -> Option<Total> {
        self.months.get(&(month, currency)).copied()
    }

    pub fn groups(&self) -> impl Iterator<Item = &Group> {
        self.groups.values()
    }

    /// Those that have any spend.
    pub fn records(&self) -> BTreeSet<Number> {
        self.origins.keys().copied().collect()
    }

    /// Those that have spend on an approved day. Only for them does it matter what other days have cost.
    pub fn running_records(&self) -> &BTreeSet<Number> {
        &self.running
    }

    /// The latest first.
    pub fn statements_of(&self, thing: &Thing) -> Vec<Uuid> {
        let mut seen = BTreeSet::new();
        let all = self.statements.get(thing).into_iter().flatten().rev();
        all.map(|&(_, id)| id).filter(|&id| seen.insert(id)).collect()
    }

    pub fn origins_of(&self, number: Number) -> Origins {
        self.origins.get(&number).cloned().unwrap_or_default()
    }

    /// The largest first.
    pub fn uncovered(&self) -> Vec<&Group> {
        let mut groups: Vec<_> = self.groups().filter(|group| group.reason.is_some()).collect();
        groups.sort_by_key(|group| Reverse(group.shown_cost().amount));
        groups
    }

    /// In the order of the currency codes.
    pub fn totals(&self) -> Vec<Total> {
        self.totals_by(|_| Some(())).into_iter().map(|((), total)| total).collect()
    }

    pub fn home_currency(&self) -> Option<Currency> {
        self.home.as_ref().map(|home| home.currency)
    }

    /// As [`Self::totals`], with all that has a rate in one total in the home currency, which comes first.
    pub fn totals_at_home(&self) -> Vec<Total> {
        let mut totals: Vec<_> = self.totals_at_home_by(|_| Some(())).into_iter().map(|((), total)| total).collect();
        totals.sort_by_key(|total| Some(total.currency) != self.home_currency());
        totals
    }

    /// One for each key and currency, in that order. Groups with no key are left out.
    pub fn totals_by<'a, K: Ord>(&'a self, key: impl Fn(&'a Group) -> Option<K>) -> Vec<(K, Total)> {
        self.add_up(key, Group::cost)
    }

    /// As [`Self::totals_by`], with all that has a rate in the home currency.
    pub fn totals_at_home_by<'a, K: Ord>(&'a self, key: impl Fn(&'a Group) -> Option<K>) -> Vec<(K, Total)> {
        self.add_up(key, Group::shown_cost)
    }

    fn add_up<'a, K: Ord>(
        &'a self,
        key: impl Fn(&'a Group) -> Option<K>,
        cost: fn(&Group) -> Money,
    ) -> Vec<(K, Total)> {
        let mut totals = BTreeMap::new();
        for (key, group) in self.groups().filter_map(|group| Some((key(group)?, group))) {
            let Money { amount, currency } = cost(group);
            totals.entry((key, currency)).or_insert(Total::nothing(currency)).add(group, amount);
        }
        totals.into_iter().map(|((key, _), total)| (key, total)).collect()
    }
}

impl Group {
    /// Gives what that adds to its [shown cost](Self::shown_cost).
    fn add(&mut self, &Portion { day, kind, sums }: &Portion, home: Option<&HomeCurrency>) -> Decimal {
        self.days = self.days.spanning(Span::one(day));
        self.sums += sums;
        self.has_unknown_hours |= kind == SpendKind::UnknownHours;
        let Some(home) = home else { return sums.cost };
        let Some(worth) = home.worth(self.currency, day) else { return sums.cost };
        let cost = sums.cost.saturating_mul(worth);
        let at_home = self.at_home.get_or_insert(Money { amount: Decimal::ZERO, currency: home.currency });
        at_home.amount = at_home.amount.saturating_add(cost);
        cost
    }

    /// Whether it is for a contract that was signed and not approved.
    pub fn is_signed(&self) -> bool {
        self.reason == Some(Reason::AlreadySigned)
    }

    pub fn cost(&self) -> Money {
        Money { amount: self.sums.cost, currency: self.currency }
    }

    /// In the home currency, or in its own if it has no rate.
    pub fn shown_cost(&self) -> Money {
        self.at_home.unwrap_or(self.cost())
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
    pub fn nothing(currency: Currency) -> Self {
        Self {
            currency,
            covered: Decimal::ZERO,
            by_hours_only: Decimal::ZERO,
            uncovered: Decimal::ZERO,
            signed: Decimal::ZERO,
        }
    }

    fn add(&mut self, group: &Group, amount: Decimal) {
        let sum = if group.reason.is_none() { &mut self.covered } else { &mut self.uncovered };
        *sum = sum.saturating_add(amount).normalize();
        if group.is_signed() {
            self.signed = self.signed.saturating_add(amount).normalize();
        }
        if group.is_by_hours_only {
            self.by_hours_only = self.by_hours_only.saturating_add(amount).normalize();
        }
    }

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

    pub fn signed_money(&self) -> Option<Money> {
        (!self.signed.is_zero()).then(|| self.rounded(self.signed))
    }

    fn rounded(&self, amount: Decimal) -> Money {
        Money { amount, currency: self.currency }.rounded()
    }
}
