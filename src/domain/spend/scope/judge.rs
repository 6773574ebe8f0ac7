//! Holds one record's spend against its approvals, day by day.

use std::collections::BTreeMap;

use rust_decimal::Decimal;
use time::Date;

use super::{DayKey, Equivalents, RowScope, Scope, SpendKind, Spending, Usage, spending::portion};
use crate::domain::{
    money::Costs,
    spend::{History, Reason, Sums, coverage::Coverage},
};

/// Hours that were spread over days are rounded, so a day may hold this few more than its GPUs can give.
const ROUNDING_OF_HOURS: Decimal = Decimal::from_parts(2, 0, 0, false, 2);

/// A part of some spend that has one answer.
#[derive(Debug, Clone, Copy, PartialEq)]
pub struct Share {
    /// None if it is covered.
    pub reason: Option<Reason>,
    pub sums: Sums,
    /// It is covered by an approval with an unpriced row, so nobody has approved its cost.
    pub is_by_hours_only: bool,
}

/// A record's spend with each sum split into its shares, which add up to it exactly.
#[derive(Debug, Clone, Default)]
pub struct Judged {
    days: BTreeMap<DayKey, Split>,
}

#[derive(Debug, Clone)]
struct Split {
    shares: Vec<Share>,
    /// What [`Judged::share_out`] has been given so far.
    given: Sums,
}

impl History {
    /// By its approvals as they were known after the event `seq`. `spending` must hold all of its days so far.
    pub fn judge(&self, seq: i64, spending: &Spending, equivalents: &Equivalents) -> Judged {
        let not_created = Coverage::default();
        let mut judged = Judged::default();
        Judge::new(self.at(seq).unwrap_or(&not_created), equivalents).go_through(spending.iter(), |key, shares| {
            judged.days.insert(key.clone(), Split { shares, given: Sums::default() });
        });
        judged
    }
}

impl Judged {
    pub fn parts(&self) -> impl Iterator<Item = (&DayKey, &Share)> {
        self.days.iter().flat_map(|(key, split)| split.shares.iter().map(move |share| (key, share)))
    }

    /// What is not covered for any of these reasons.
    pub fn cost_by(&self, is_wanted: impl Fn(Reason) -> bool) -> Costs {
        let mut costs = Costs::default();
        for (key, share) in self.parts().filter(|(_, share)| share.reason.is_some_and(&is_wanted)) {
            if !share.sums.cost.is_zero() {
                costs.add(key.currency, share.sums.cost);
            }
        }
        costs
    }

    /// Splits one of the lines behind a sum as that sum was split. Running totals are what gets rounded, so each
    /// line's shares add up to the line, and once all lines have had theirs, to the shares of the sum.
    pub fn share_out(&mut self, key: &DayKey, sums: Sums) -> Vec<Share> {
        let Some(Split { shares, given }) = self.days.get_mut(key) else { return Vec::new() };
        let Some((last, others)) = shares.split_last() else { return Vec::new() };
        let mut whole = Sums::default();
        shares.iter().for_each(|share| whole += share.sums);
        let before = *given;
        *given += sums;

        let mut rest = sums;
        let mut of_line = Vec::new();
        for share in others {
            let up_to = |given: Sums| Sums {
                cost: portion(share.sums.cost, given.cost, whole.cost),
                used_hours: portion(share.sums.used_hours, given.used_hours, whole.used_hours),
                idle_hours: portion(share.sums.idle_hours, given.idle_hours, whole.idle_hours),
            };
            let sums = if whole.cost.is_zero() && whole.hours().is_zero() {
                Sums::default()
            } else {
                up_to(*given) - up_to(before)
            };
            rest = rest - sums;
            of_line.push(Share { sums, ..*share });
        }
        of_line.retain(|share| !share.sums.is_nothing());
        if !rest.is_nothing() || of_line.is_empty() {
            of_line.push(Share { sums: rest, ..*last });
        }
        of_line
    }
}

/// Goes through a record's days in their order. A copy can go on from where this one has got to.
#[derive(Clone)]
pub(super) struct Judge<'a> {
    coverage: &'a Coverage,
    equivalents: &'a Equivalents,
    /// One for each approval, since an amendment's amount is also for the days before it.
    usages: Vec<Usage>,
}

/// What the approval of one day has left for that day.
struct Day<'a> {
    term: usize,
    scope: &'a Scope,
    /// The rows that are to run, each with the GPU-hours that it can still give. None is no limit.
    rows: Vec<(&'a RowScope, Option<Decimal>)>,
    /// How its GPU lines were judged, which its other lines follow.
    of_gpus: Vec<(Option<Reason>, Sums)>,
}

impl<'a> Judge<'a> {
    pub fn new(coverage: &'a Coverage, equivalents: &'a Equivalents) -> Self {
        Self { coverage, equivalents, usages: coverage.scopes().map(Usage::none_of).collect() }
    }

    pub fn go_through<'s>(
        &mut self,
        spending: impl Iterator<Item = (&'s DayKey, &'s Sums)>,
        mut take: impl FnMut(&DayKey, Vec<Share>),
    ) {
        let spending: Vec<_> = spending.map(|(key, &sums)| (key, sums)).collect();
        for of_day in spending.chunk_by(|(one, _), (next, _)| one.day == next.day) {
            self.judge_day(of_day[0].0.day, of_day, &mut take);
        }
    }

    fn judge_day(&mut self, date: Date, spending: &[(&DayKey, Sums)], take: &mut impl FnMut(&DayKey, Vec<Share>)) {
        let mut day = Day::of(self.coverage, date);
        let is_by_hours_only = day.as_ref().is_ok_and(|day| day.scope.is_by_hours_only());
        // What is refused for another reason uses up the amount only after the day's approved spend has had its turn.
        let mut refused = Vec::new();
        for &(key, sums) in spending {
            let parts = match &mut day {
                Ok(day) => self.judge_sum(day, key, sums),
                Err(reason) => vec![(Some(*reason), sums)],
            };
            for &(reason, sums) in &parts {
                match reason {
                    None | Some(Reason::AboveAmount | Reason::AboveHours) => self.count(key, sums, reason),
                    Some(_) => refused.push((key, sums, reason)),
                }
            }
            let share = |(reason, sums): (Option<Reason>, Sums)| Share {
                reason,
                sums,
                is_by_hours_only: is_by_hours_only && reason.is_none(),
            };
            take(key, parts.into_iter().map(share).collect());
        }
        for (key, sums, reason) in refused {
            self.count(key, sums, reason);
        }
    }

    fn judge_sum(&self, day: &mut Day<'_>, key: &DayKey, sums: Sums) -> Vec<(Option<Reason>, Sums)> {
        if !day.rows.iter().any(|(row, _)| row.allows_provider(&key.provider, &self.equivalents.providers)) {
            return vec![(Some(Reason::OtherProvider), sums)];
        }
        let follows_gpus = key.kind == SpendKind::Extras && !day.of_gpus.is_empty();
        let mut parts = BTreeMap::<Option<Reason>, Sums>::new();
        if follows_gpus {
            day.follow_gpus(sums, &mut parts);
        } else {
            let within = sums.portion(day.take_hours(key, sums.hours(), self.equivalents), sums.hours());
            parts.extend([(None, within), (Some(Reason::AboveGpus), sums - within)]);
        }
        // Lines without GPUs have no hours to hold against a limit of hours.
        if !(follows_gpus && day.scope.is_by_hours_only()) {
            let within = parts.remove(&None).unwrap_or_default();
            let (covered, reason) = self.usages[day.term].room_for(day.scope, key, within, self.equivalents);
            parts.insert(None, covered);
            *parts.entry(Some(reason)).or_default() += within - covered;
        }
        let mut parts: Vec<_> = parts.into_iter().filter(|(_, sums)| !sums.is_nothing()).collect();
        if parts.is_empty() {
            parts.push((None, sums));
        } else if key.kind != SpendKind::Extras {
            day.of_gpus.extend(&parts);
        }
        parts
    }

    fn count(&mut self, key: &DayKey, sums: Sums, reason: Option<Reason>) {
        for (scope, usage) in self.coverage.scopes().zip(&mut self.usages) {
            usage.add(scope, key, sums, reason, self.equivalents);
        }
    }
}

impl<'a> Day<'a> {
    /// Fails with the reason why the day is not approved.
    fn of(coverage: &'a Coverage, date: Date) -> Result<Self, Reason> {
        let (term, scope, rows) = coverage.running_on(date)?;
        let hours_of = |row: &RowScope| {
            let gpus = coverage.gpus_on(term, row, date).filter(|_| !row.has_bursts)?;
            Some(Decimal::from(u64::from(gpus) * 24))
        };
        let mut rows: Vec<_> = rows.into_iter().map(|row| (row, hours_of(row))).collect();
        // A row for any provider is kept for what the others cannot give.
        rows.sort_by_key(|(row, _)| row.providers.is_empty());
        Ok(Self { term, scope, rows, of_gpus: Vec::new() })
    }

    /// As many of these GPU-hours as the rows at that provider can still give.
    fn take_hours(&mut self, key: &DayKey, hours: Decimal, equivalents: &Equivalents) -> Decimal {
        let mut missing = hours.max(Decimal::ZERO);
        for (_, left) in
            self.rows.iter_mut().filter(|(row, _)| row.allows_provider(&key.provider, &equivalents.providers))
        {
            let Some(left) = left else { return hours };
            let taken = missing.min(*left);
            *left -= taken;
            missing -= taken;
        }
        if missing <= ROUNDING_OF_HOURS { hours } else { hours - missing }
    }

    /// Splits a sum as the day's GPU lines were split: by their hours, or by their cost where they give none.
    fn follow_gpus(&self, sums: Sums, parts: &mut BTreeMap<Option<Reason>, Sums>) {
        let has_hours = self.of_gpus.iter().any(|(_, gpus)| !gpus.hours().is_zero());
        let weight = |gpus: Sums| if has_hours { gpus.hours().abs() } else { gpus.cost.abs() };
        let all = self.of_gpus.iter().map(|&(_, gpus)| weight(gpus)).fold(Decimal::ZERO, Decimal::saturating_add);
        let mut weight_so_far = Decimal::ZERO;
        let mut given = Sums::default();
        for &(reason, gpus) in &self.of_gpus {
            weight_so_far = weight_so_far.saturating_add(weight(gpus));
            let by_now = sums.portion(weight_so_far, all);
            *parts.entry(reason).or_default() += by_now - given;
            given = by_now;
        }
    }
}
