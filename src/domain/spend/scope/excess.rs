//! What of a record's spend in a period was ever beyond its scope, although it was on approved days.

use std::collections::{BTreeMap, BTreeSet};

use time::OffsetDateTime;

use super::{
    DayKey, EquivalentsHistory, Spending,
    judge::{Judge, Share},
};
use crate::domain::{
    money::{Currency, Money},
    spend::{History, LogPlace, Reason, Span, SpendException},
};

/// One line of the exceptions.
#[derive(Clone, PartialEq, Eq, PartialOrd, Ord)]
struct Subject {
    reason: Reason,
    provider: String,
    currency: Currency,
}

struct Excess {
    /// The event that brought it to light.
    seq: i64,
    /// All on which it has ever held.
    days: Span,
    most: Money,
    now: Money,
    resolved_at: Option<OffsetDateTime>,
}

/// `changes` is what each event added to the record's spend or took from it, on all days up to the period's last.
///
/// The spend is judged after each event that could change the answer. So whatever a later bill, match, approval,
/// rate or name cleared is still found, with the time at which it was cleared.
pub fn excesses(
    history: &History,
    mut changes: BTreeMap<LogPlace, Spending>,
    equivalents: &EquivalentsHistory,
    period: Span,
) -> Vec<SpendException> {
    let new_rules: BTreeSet<_> =
        history.states.iter().map(|(moment, _)| *moment).chain(equivalents.moments()).collect();
    for &moment in &new_rules {
        changes.entry(moment).or_default();
    }
    let mut earlier = Spending::new();
    let mut within = Spending::new();
    // The days before the period are gone through again only if something has changed for them.
    let mut at_start: Option<Judge<'_>> = None;
    let mut found = BTreeMap::new();
    for (moment, change) in changes {
        if new_rules.contains(&moment) || change.keys().any(|key| key.day < period.first) {
            at_start = None;
        }
        for (key, sums) in change.into_iter().filter(|(key, _)| key.day <= period.last) {
            let spending = if key.day < period.first { &mut earlier } else { &mut within };
            *spending.entry(key).or_default() += sums;
        }
        let Some(coverage) = history.at(moment.0).filter(|_| !within.is_empty()) else { continue };
        let at_start = at_start.get_or_insert_with(|| {
            let mut judge = Judge::new(coverage, equivalents.at(moment.0));
            judge.go_through(earlier.iter(), |_, _| {});
            judge
        });
        let mut now = BTreeMap::new();
        at_start.clone().go_through(within.iter(), |key, shares| add_beyond_scope(&mut now, key, &shares));
        follow(&mut found, now, moment);
    }
    found.into_iter().map(|(subject, excess)| excess.into_exception(subject, history)).collect()
}

fn add_beyond_scope(now: &mut BTreeMap<Subject, (Span, Money)>, key: &DayKey, shares: &[Share]) {
    for share in shares {
        let Some(reason) = share.reason.filter(|reason| !reason.is_about_the_day()) else { continue };
        let subject = Subject { reason, provider: key.provider.clone(), currency: key.currency };
        let nothing = Money { amount: 0.into(), currency: key.currency };
        let (days, cost) = now.entry(subject).or_insert((Span::one(key.day), nothing));
        days.last = key.day;
        cost.amount = cost.amount.saturating_add(share.sums.cost);
    }
}

fn follow(found: &mut BTreeMap<Subject, Excess>, mut now: BTreeMap<Subject, (Span, Money)>, (seq, at): LogPlace) {
    now.retain(|_, (_, cost)| cost.amount.round_dp(cost.currency.decimals()) > 0.into());
    for (_, excess) in found.iter_mut().filter(|(subject, _)| !now.contains_key(subject)) {
        excess.resolved_at.get_or_insert(at);
    }
    for (subject, (days, cost)) in now {
        let excess = found.entry(subject).or_insert(Excess { seq, days, most: cost, now: cost, resolved_at: None });
        excess.days = excess.days.spanning(days);
        excess.most.amount = excess.most.amount.max(cost.amount);
        excess.now = cost;
        excess.resolved_at = None;
    }
}

impl Excess {
    fn into_exception(self, subject: Subject, history: &History) -> SpendException {
        let Self { most, now, days, .. } = self;
        let figure = match self.resolved_at {
            None if now.amount < most.amount => format!("{now} (once {most}, the rest is resolved)"),
            _ => most.to_string(),
        };
        let then = history.at(self.seq).and_then(|coverage| coverage.running_on(days.first).ok());
        let approved = match (subject.reason, then) {
            (Reason::AboveAmount | Reason::AboveHours, Some((_, scope, _))) => format!(" ({} approved)", scope.ceiling),
            _ => String::new(),
        };
        SpendException {
            is_above_amount: subject.reason == Reason::AboveAmount,
            on: days.first,
            record: Some((history.number, history.title.clone())),
            provider: subject.provider,
            what: format!("{figure}, {days}: {}{approved}", subject.reason.in_a_sentence()),
            seq: self.seq,
            resolved_at: self.resolved_at,
        }
    }
}
