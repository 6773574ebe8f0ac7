//! How much of its amount a record has used, or of its hours if it is unpriced.
//!
//! All of the record's spend counts, covered or not: money that went to other days or another provider is still gone.
//! So does spend that may be its own or another's, since nobody has checked that it is not.

use std::fmt;

use rust_decimal::Decimal;

use super::{Ceiling, DayKey, Equivalents, Scope, SpendKind, Spending};
use crate::domain::{
    cost::words,
    evaluation::{Evaluation, Model, Row, Unit},
    money::{Costs, Currency, Money},
    record::Record,
    spend::{Billed, Reason, Sums},
};

#[derive(Debug, Clone, Default)]
pub struct Usage {
    /// One for each currency of the amount, or one for the hours.
    gauges: Vec<Gauge>,
    /// GPU spend that has no exchange rate or, against hours, gives none.
    unmeasured: Costs,
    /// The part that has a reference which another record shares.
    disputed: Costs,
}

#[derive(Debug, Clone, Default)]
struct Gauge {
    /// None for GPU-hours.
    currency: Option<Currency>,
    limit: Decimal,
    spent: Decimal,
    covered: Decimal,
    above: Decimal,
}

/// What some spend comes to on one of the gauges.
struct Reading {
    gauge: usize,
    figure: Decimal,
}

impl Usage {
    pub(super) fn none_of(scope: &Scope) -> Self {
        let gauge = |currency, limit| Gauge { currency, limit, ..Gauge::default() };
        let gauges = match &scope.ceiling {
            Ceiling::Amount(sums) => sums.iter().map(|sum| gauge(Some(sum.currency), sum.amount)).collect(),
            Ceiling::Hours(hours) => vec![gauge(None, *hours)],
        };
        Self { gauges, ..Self::default() }
    }

    pub fn of(scope: &Scope, spending: &Spending, equivalents: &Equivalents) -> Self {
        let mut usage = Self::none_of(scope);
        for (key, &sums) in spending {
            usage.add(scope, key, sums, None, equivalents);
        }
        usage
    }

    fn of_bills(scope: &Scope, billed: &Billed, equivalents: &Equivalents) -> Self {
        let own = Self::of(scope, &billed.spending, equivalents);
        let mut with_disputed = own.clone();
        for (key, &sums) in &billed.disputed {
            with_disputed.add(scope, key, sums, None, equivalents);
            with_disputed.disputed.add(key.currency, sums.cost);
        }
        // A credit that may be another record's gives nothing back.
        own.or_if_more(with_disputed)
    }

    fn or_if_more(self, other: Self) -> Self {
        if (other.is_spent(), other.share()) > (self.is_spent(), self.share()) { other } else { self }
    }

    /// Whether nothing is left. Spend that cannot be measured counts as above every limit.
    pub fn is_spent(&self) -> bool {
        self.unmeasured().next().is_some() || self.share() >= Decimal::ONE
    }

    /// Of an amount in several currencies, that of the one which is nearest to its end.
    pub fn share(&self) -> Decimal {
        self.fullest().map_or(Decimal::ZERO, Gauge::share)
    }

    /// What is spent and what was approved, in the currency that is nearest to its end. None for hours.
    pub fn money(&self) -> Option<(Money, Money)> {
        let gauge = self.fullest()?;
        let money = |amount| Some(Money { amount, currency: gauge.currency? });
        money(gauge.spent).zip(money(gauge.limit))
    }

    fn fullest(&self) -> Option<&Gauge> {
        self.gauges.iter().max_by_key(|gauge| gauge.share())
    }

    fn unmeasured(&self) -> impl Iterator<Item = Money> {
        self.unmeasured.each().filter(|money| money.amount > Decimal::ZERO)
    }

    /// The part of this spend that there is room for, and why there is none for the rest.
    pub(super) fn room_for(
        &self,
        scope: &Scope,
        key: &DayKey,
        sums: Sums,
        equivalents: &Equivalents,
    ) -> (Sums, Reason) {
        let by_hours = scope.is_by_hours_only();
        let Some(Reading { gauge, figure }) = self.read(scope, key, sums, equivalents) else {
            return (Sums::default(), if by_hours { Reason::AboveHours } else { Reason::NoExchangeRate });
        };
        let fitting = self.gauges[gauge].room_for(figure);
        (sums.portion(fitting, figure), if by_hours { Reason::AboveHours } else { Reason::AboveAmount })
    }

    pub(super) fn add(
        &mut self,
        scope: &Scope,
        key: &DayKey,
        sums: Sums,
        reason: Option<Reason>,
        equivalents: &Equivalents,
    ) {
        let Some(Reading { gauge, figure }) = self.read(scope, key, sums, equivalents) else {
            if !(scope.is_by_hours_only() && key.kind == SpendKind::Extras) {
                self.unmeasured.add(key.currency, sums.cost);
            }
            return;
        };
        let gauge = &mut self.gauges[gauge];
        gauge.spent = gauge.spent.saturating_add(figure);
        match reason {
            None => gauge.covered = gauge.covered.saturating_add(figure),
            Some(Reason::AboveAmount | Reason::AboveHours) => gauge.above = gauge.above.saturating_add(figure),
            Some(_) => {}
        }
    }

    fn read(&self, scope: &Scope, key: &DayKey, sums: Sums, equivalents: &Equivalents) -> Option<Reading> {
        if scope.is_by_hours_only() {
            // The expected hours are those of the work, which a commitment's idle hours are not.
            let has_commitment = scope.rows.iter().any(|row| row.is_committed);
            let figure = if has_commitment { sums.used_hours } else { sums.hours() };
            return (key.kind == SpendKind::Gpus).then_some(Reading { gauge: 0, figure });
        }
        let read_in = |currency: Currency| {
            let gauge = self.gauges.iter().position(|gauge| gauge.currency == Some(currency))?;
            let figure = equivalents.convert(Money { amount: sums.cost, currency: key.currency }, currency, key.day)?;
            Some(Reading { gauge, figure })
        };
        // In its own currency, or else in that of a row at its provider, or else in any that has a rate.
        let at_provider = scope.rows.iter().filter(|row| row.allows_provider(&key.provider, &equivalents.providers));
        let approved = self.gauges.iter().filter_map(|gauge| gauge.currency);
        [key.currency].into_iter().chain(at_provider.filter_map(|row| row.currency)).chain(approved).find_map(read_in)
    }
}

impl Gauge {
    fn share(&self) -> Decimal {
        if self.spent <= Decimal::ZERO {
            Decimal::ZERO
        } else {
            self.spent.checked_div(self.limit).unwrap_or(Decimal::MAX)
        }
    }

    fn room_for(&self, figure: Decimal) -> Decimal {
        if figure < Decimal::ZERO {
            // A credit first takes back what was above the limit.
            let excess = self.spent.saturating_sub(self.limit).min(self.above).max(Decimal::ZERO);
            return figure.saturating_add(excess).min(Decimal::ZERO);
        }
        // A credit that was not covered makes no room for more than the limit.
        let left = self.limit.saturating_sub(self.spent.max(self.covered));
        figure.min(left.max(Decimal::ZERO))
    }
}

/// Words with no full stop at their end: `USD 800.00 of the approved USD 1,000.00 is spent`.
impl fmt::Display for Usage {
    fn fmt(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        let Some(gauge) = self.fullest() else { return Ok(()) };
        let unmeasured = words::list(self.unmeasured().map(|money| money.to_string()));
        let (spent, limit) = (words::hours(gauge.spent), words::hours(gauge.limit));
        match (self.money(), unmeasured.is_empty()) {
            (Some((spent, amount)), true) => write!(out, "{spent} of the approved {amount} is spent"),
            (None, true) => write!(out, "{spent} of the approved {limit} GPU-hours are used"),
            (Some((_, amount)), false) => {
                write!(out, "{unmeasured} has no exchange rate, and so counts as above the approved {amount}")
            }
            (None, false) => {
                write!(
                    out,
                    "{unmeasured} was billed with no hours, and so counts as above the approved {limit} GPU-hours"
                )
            }
        }?;
        if self.disputed.is_empty() {
            return Ok(());
        }
        write!(
            out,
            ". That counts {} with a reference that another evaluation shares, until it is matched to one of them",
            self.disputed
        )
    }
}

impl Record {
    /// By the bills, or by what a lead has recorded if that is more. No day counts in both.
    ///
    /// None without an approval.
    pub fn usage(&self, billed: &Billed, equivalents: &Equivalents) -> Option<Usage> {
        Some(self.usage_under(self.approved.as_ref()?, &self.scope()?, billed, equivalents))
    }

    /// What would be used once the open amendment is approved, if that would leave nothing to go on with.
    pub fn amendment_spent(&self, billed: &Billed, equivalents: &Equivalents) -> Option<Usage> {
        let scope = Scope::of(&self.content, &self.amount());
        let usage = self.usage_under(&self.content, &scope, billed, equivalents);
        // A commitment that is paid in advance is spent to the cent, and runs all the same.
        let is_paid_up = usage.share() == Decimal::ONE && scope.rows.iter().all(|row| row.is_committed);
        (usage.is_spent() && !is_paid_up).then_some(usage)
    }

    fn usage_under(&self, content: &Evaluation, scope: &Scope, billed: &Billed, equivalents: &Equivalents) -> Usage {
        let usage = Usage::of_bills(scope, billed, equivalents);
        let actuals_of = |row: &Row| self.state.rental.actuals.get(&row.id);
        let (mut recorded, through) = match scope.ceiling {
            Ceiling::Hours(limit) => {
                let days = content.rows.iter().filter_map(actuals_of).map(|it| it.through);
                (self.recorded_hours(content.rows.iter(), limit), days.max())
            }
            Ceiling::Amount(_) => {
                let days = content.rows.iter().filter_map(|row| self.state.rental.latest_money(&row.id));
                (self.recorded_money(content, scope, equivalents), days.map(|(_, day)| day).max())
            }
        };
        // What was recorded for a commitment may be a payment in advance, which later bills spread over its days.
        if let Some(through) = through.filter(|_| scope.rows.iter().all(|row| !row.is_committed)) {
            for (key, &sums) in billed.spending.iter().filter(|(key, _)| key.day > through) {
                recorded.add(scope, key, sums, None, equivalents);
            }
        }
        let usage = usage.or_if_more(recorded);

        // The amount of a row that is paid by use is the price of its expected hours. So while neither a bill nor a
        // lead has said what its recorded hours cost, they are held against those.
        let by_use = || content.rows.iter().filter(|row| !row.models().any(Model::is_committed));
        let last_billed = billed.spending.last_key_value().map(|(key, _)| key.day);
        let mut actuals = by_use().filter_map(actuals_of);
        if scope.is_by_hours_only() || !actuals.any(|it| it.figures.spent.is_none() && last_billed < Some(it.through)) {
            return usage;
        }
        let expected = by_use().filter_map(Row::expected_gpu_hours).fold(Decimal::ZERO, Decimal::saturating_add);
        usage.or_if_more(self.recorded_hours(by_use(), expected))
    }

    fn recorded_money(&self, content: &Evaluation, scope: &Scope, equivalents: &Equivalents) -> Usage {
        let mut usage = Usage::none_of(scope);
        for row in &content.rows {
            let Some((Money { amount, currency }, day)) = self.state.rental.latest_money(&row.id) else { continue };
            let key = DayKey { day, kind: SpendKind::UnknownHours, provider: row.provider().into(), currency };
            usage.add(scope, &key, Sums { cost: amount, ..Sums::default() }, None, equivalents);
        }
        usage
    }

    fn recorded_hours<'a>(&self, rows: impl Iterator<Item = &'a Row>, limit: Decimal) -> Usage {
        let hours_of = |row: &Row| {
            let figures = &self.state.rental.actuals.get(&row.id)?.figures;
            let gpus = if figures.unit == Unit::GpuHours { 1 } else { row.supply.gpus.unwrap_or(1) };
            Some(figures.booked.or(figures.useful)?.saturating_mul(gpus.into()))
        };
        let spent = rows.filter_map(hours_of).fold(Decimal::ZERO, Decimal::saturating_add);
        Usage { gauges: vec![Gauge { limit, spent, ..Gauge::default() }], ..Usage::default() }
    }
}
