//! A rental's spend against its amount, and where the present pace ends.

use std::collections::{BTreeMap, BTreeSet};

use rust_decimal::Decimal;
use time::Date;

use super::{Billed, DayKey, Gaps, Span, SpendKind, Sums};
use crate::domain::{
    evaluation::{Evaluation, Model, Row, Unit},
    money::{Currency, Money},
    record::Record,
    rental::{Figures, Phase, month_of},
};

/// A longer window is followed for this long.
const MAX_DAYS: usize = 20 * 366;

/// Where the figures come from. The two are never added together.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Basis {
    Bills,
    Typed,
}

#[derive(Debug, Clone)]
pub struct Progress {
    pub basis: Basis,
    pub window: Span,
    /// The last day that the figures speak for.
    pub through: Date,
    /// One for each currency of the spend.
    pub paces: Vec<Pace>,
    /// GPU-hours. A bill knows which were used, and only a person which of those were useful.
    pub useful_hours: Option<Decimal>,
    pub booked_hours: Option<Decimal>,
    /// Some days were billed without their hours, and are in neither figure.
    pub lacks_hours: bool,
}

#[derive(Debug, Clone)]
pub struct Pace {
    pub spent: Money,
    /// None if a row is unpriced, or nothing was approved in this currency.
    pub amount: Option<Money>,
    /// Where the spend ends if the days without figures go as the others did. None once the rental has stopped.
    pub end: Option<Money>,
    pub months: Vec<Month>,
    /// The approved money of each day, and its spend unless that is unknown.
    pub days: BTreeMap<Date, (Decimal, Option<Decimal>)>,
}

#[derive(Debug, Clone, Copy)]
pub struct Month {
    pub first_day: Date,
    pub approved: Decimal,
    /// None if no bill speaks for any of its days.
    pub sums: Option<Sums>,
    /// Whether bills speak for all of its days.
    pub is_whole: bool,
}

/// The spend of one day, and how much of it is not for GPUs.
#[derive(Debug, Clone, Copy, Default)]
struct Day {
    sums: Sums,
    extras: Decimal,
}

impl Day {
    /// What other days can be expected to cost too. Extras that outweigh the GPUs are a fee that is paid once.
    fn recurring(&self) -> Decimal {
        let gpus = self.sums.cost.saturating_sub(self.extras);
        gpus.saturating_add(self.extras.min(gpus.abs()))
    }
}

type Days = BTreeMap<Date, Day>;

fn days_by_currency<'a>(spending: impl Iterator<Item = (&'a DayKey, &'a Sums)>) -> BTreeMap<Currency, Days> {
    let mut by_currency = BTreeMap::<Currency, Days>::new();
    for (key, &sums) in spending {
        let day = by_currency.entry(key.currency).or_default().entry(key.day).or_default();
        day.sums += sums;
        if key.kind == SpendKind::Extras {
            day.extras = day.extras.saturating_add(sums.cost);
        }
    }
    by_currency
}

/// Of the lines with hours on these days. None if there are none.
fn gpu_sums<'a>(spending: impl Iterator<Item = (&'a DayKey, &'a Sums)>, days: &[Span]) -> Option<Sums> {
    let mut all = None;
    for (_, &sums) in spending.filter(|(key, _)| key.kind == SpendKind::Gpus && holds(days, key.day)) {
        *all.get_or_insert(Sums::default()) += sums;
    }
    all
}

impl Progress {
    pub fn from_bills(record: &Record, billed: &Billed, gaps: &Gaps<'_>) -> Option<Self> {
        let (approved, window) = term(record)?;
        let last_charge = billed.spending.last_key_value()?.0.day;
        let [known, paid] = gaps.billed_days(&billed.origins, |_| true);

        // What rows that are paid by use run at other providers neither pays off a commitment nor uses its hours.
        let scope = record.scope()?;
        let mut others: BTreeSet<_> = billed.spending.keys().map(|key| key.provider.as_str()).collect();
        others.retain(|provider| scope.is_beside_commitments(provider, gaps.names));
        let at_others = || billed.spending.iter().filter(|(key, _)| others.contains(key.provider.as_str()));
        let [known_of_commitments, _] = gaps.billed_days(&billed.origins, |provider| !others.contains(provider));

        let without_hours =
            billed.spending.iter().filter(|(key, sums)| key.kind == SpendKind::UnknownHours && !sums.cost.is_zero());
        let without_hours = Span::joined(without_hours.map(|(key, _)| Span::one(key.day)).collect());
        let with_hours = Span::without_all(known.clone(), &without_hours);
        let hours = gpu_sums(billed.spending.iter(), &with_hours);
        // Not every provider has lines for the idle part of a commitment.
        let least_booked = committed_hours(approved, &Span::without_all(known_of_commitments, &without_hours))
            .saturating_add(gpu_sums(at_others(), &with_hours).unwrap_or_default().hours());

        let mut beside = days_by_currency(at_others());
        let pace = |(currency, days)| {
            Pace::of(record, window, currency, &days, &beside.remove(&currency).unwrap_or_default(), &paid)
        };
        let last_known = known.last().map_or(last_charge.min(gaps.yesterday), |days| days.last);
        Some(Self {
            basis: Basis::Bills,
            window,
            through: last_known.min(window.last.max(last_charge)),
            paces: days_by_currency(billed.spending.iter()).into_iter().map(pace).collect(),
            useful_hours: hours.map(|it| it.used_hours),
            booked_hours: hours.map(|it| it.hours().max(least_booked)),
            lacks_hours: with_hours != known,
        })
    }

    pub fn from_actuals(record: &Record) -> Option<Self> {
        let (approved, window) = term(record)?;
        let actuals = approved.rows.iter().filter_map(|row| Some((row, record.state.rental.actuals.get(&row.id)?)));
        let actuals: Vec<_> = actuals.collect();
        let through = actuals.iter().map(|(_, actuals)| actuals.through).max()?;
        let on = through.clamp(window.first, window.last);
        let (mut of_all, mut beside) = (BTreeMap::<Currency, Days>::new(), BTreeMap::<Currency, Days>::new());
        for (row, spent) in actuals.iter().filter_map(|(row, it)| Some((row, it.figures.spent?))) {
            let sums = Sums { cost: spent.amount, ..Sums::default() };
            of_all.entry(spent.currency).or_default().entry(on).or_default().sums += sums;
            if !row.models().any(Model::is_committed) {
                beside.entry(spent.currency).or_default().entry(on).or_default().sums += sums;
            }
        }
        let known = [Span { first: window.first, last: through }];
        let pace = |(currency, days)| {
            let beside = beside.remove(&currency).unwrap_or_default();
            Pace { months: Vec::new(), ..Pace::of(record, window, currency, &days, &beside, &known) }
        };
        let hours = |figure: fn(&Figures) -> Option<Decimal>| {
            let mut each = actuals.iter().map(|(row, it)| in_gpu_hours(figure(&it.figures)?, it.figures.unit, row));
            each.try_fold(Decimal::ZERO, |sum, hours| sum.checked_add(hours?))
        };
        Some(Self {
            basis: Basis::Typed,
            window,
            through,
            paces: of_all.into_iter().map(pace).collect(),
            useful_hours: hours(|figures| figures.useful),
            booked_hours: hours(|figures| figures.booked),
            lacks_hours: false,
        })
    }

    pub fn useful_share(&self) -> Option<Decimal> {
        self.useful_hours?.checked_div(self.booked_hours?)
    }
}

impl Pace {
    /// `beside` is the part of `by_day` that is surely for no commitment. `known` are the days that they speak for.
    fn of(record: &Record, window: Span, currency: Currency, by_day: &Days, beside: &Days, known: &[Span]) -> Self {
        let plan = daily_plan(record, window, currency);
        let spent = |days: &Days| sum(days.values().map(|day| day.sums.cost));
        let ends_at = |days: &Days| Some(spent(days).saturating_add(still_to_come(&plan, days, window, known)?));
        let owed =
            sum(record.spending().iter().filter(|((theirs, _), _)| *theirs == currency).map(|(_, it)| it.committed));
        let least = (!owed.is_zero()).then(|| owed.saturating_add(ends_at(beside).unwrap_or_default()));
        let end = ends_at(by_day).filter(|_| record.state.rental.phase() == Some(Phase::Active));
        let end = end.map(|end| end.max(least.unwrap_or(end)));

        let mut days = BTreeMap::new();
        let mut months = BTreeMap::new();
        for &day in plan.keys().chain(by_day.keys()).collect::<BTreeSet<_>>() {
            let is_known = holds(known, day);
            let share = plan.get(&day).copied().unwrap_or_default();
            let sums = by_day.get(&day).map(|it| it.sums).or(is_known.then(Sums::default));
            days.insert(day, (share, sums.map(|sums| sums.cost)));
            let empty = Month { first_day: month_of(day), approved: Decimal::ZERO, sums: None, is_whole: true };
            let month = months.entry(empty.first_day).or_insert(empty);
            month.is_whole &= is_known || (sums.is_some() && !plan.contains_key(&day));
            month.approved = month.approved.saturating_add(share);
            if let Some(sums) = sums {
                *month.sums.get_or_insert_default() += sums;
            }
        }
        let amount = record.approved_amount().filter(|amount| amount.is_priced());
        let money = |amount: Decimal| Money { amount, currency };
        Self {
            spent: money(spent(by_day)),
            amount: amount.and_then(|amount| amount.sums().into_iter().find(|sum| sum.currency == currency)),
            end: end.map(|end| money(end.round_dp(currency.decimals()))),
            months: months.into_values().collect(),
            days,
        }
    }
}

/// What the days without figures will still cost if they go as the known ones did. None if no day is known.
fn still_to_come(plan: &BTreeMap<Date, Decimal>, by_day: &Days, window: Span, known: &[Span]) -> Option<Decimal> {
    let is_unpriced = plan.values().all(Decimal::is_zero);
    let weights = plan.iter().map(|(&day, &share)| (day, if is_unpriced { Decimal::ONE } else { share }));
    let costs = by_day.range(window.first..=window.last).map(|(&day, it)| (day, it.recurring()));
    let (known_weight, other_weight) = sums_apart(weights, known);
    let (known_cost, other_cost) = sums_apart(costs, known);
    let expected = known_cost.checked_mul(other_weight)?.checked_div(known_weight)?;
    // A day that is not over may have been charged in part.
    Some(expected.saturating_sub(other_cost).max(Decimal::ZERO))
}

/// Of the known days, and of the others.
fn sums_apart(figures: impl Iterator<Item = (Date, Decimal)>, known: &[Span]) -> (Decimal, Decimal) {
    let (of_known, of_others): (Vec<_>, Vec<_>) = figures.partition(|&(day, _)| holds(known, day));
    let total = |figures: Vec<(Date, Decimal)>| sum(figures.into_iter().map(|(_, figure)| figure));
    (total(of_known), total(of_others))
}

fn term(record: &Record) -> Option<(&Evaluation, Span)> {
    let approved = record.approved.as_ref()?;
    let (first, last) = approved.window();
    Some((approved, Span { first: first?, last: last? })).filter(|(_, window)| window.first <= window.last)
}

/// The approved money of each month, shared evenly among its days on which a row is to run.
fn daily_plan(record: &Record, window: Span, currency: Currency) -> BTreeMap<Date, Decimal> {
    let windows: Vec<_> = record.bookings().map(|it| Span { first: it.first_day, last: it.last_day }).collect();
    let days = window.each().take(MAX_DAYS).filter(|&day| windows.iter().any(|window| window.contains(day)));
    let days: Vec<_> = days.collect();
    let by_month = record.spending();
    let mut plan = BTreeMap::new();
    for month in days.chunk_by(|one, next| one.month() == next.month() && one.year() == next.year()) {
        let money = by_month.get(&(currency, month_of(month[0]))).map_or(Decimal::ZERO, |it| it.total());
        plan.extend(month.iter().map(|&day| (day, money / Decimal::from(month.len()))));
    }
    plan
}

/// The GPU-hours that the chosen commitments book on these days.
fn committed_hours(approved: &Evaluation, known: &[Span]) -> Decimal {
    let quotes = approved.rows.iter().flat_map(|row| row.chosen_quotes().map(move |quote| (row, quote)));
    let commitments = quotes.filter(|(row, quote)| quote.is_commitment_in(row));
    let periods = commitments.filter_map(|(row, quote)| quote.paid_periods(row)).flatten();
    sum(periods.map(|period| {
        let days = Span { first: period.from, last: period.until }.each().take(MAX_DAYS);
        let days = days.filter(|&day| holds(known, day)).count();
        Decimal::from(days * 24) * Decimal::from(period.gpus)
    }))
}

fn holds(runs: &[Span], day: Date) -> bool {
    runs.iter().any(|days| days.contains(day))
}

fn in_gpu_hours(hours: Decimal, unit: Unit, row: &Row) -> Option<Decimal> {
    hours.checked_mul(if unit == Unit::GpuHours { 1 } else { row.supply.gpus? }.into())
}

fn sum(figures: impl Iterator<Item = Decimal>) -> Decimal {
    figures.fold(Decimal::ZERO, Decimal::saturating_add)
}
