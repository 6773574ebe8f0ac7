//! A rental's approved amount, spread over the months in which its GPUs run.

use std::collections::BTreeMap;

use rust_decimal::Decimal;
use time::Date;

use crate::domain::{budget::Outlay, money::Currency, record::Record, spread::Spread};

/// Whatever lies further ahead than twenty years counts in the last of these months.
const MAX_MONTHS: usize = 240;

#[derive(Debug, Clone, Copy, Default, PartialEq, Eq)]
pub struct Spending {
    /// Reserved and scheduled: owed whether the GPUs are used or not.
    pub committed: Decimal,
    /// On demand, spot and bursts: quoted, and avoided by stopping.
    pub flexible: Decimal,
}

impl Spending {
    pub fn total(self) -> Decimal {
        self.committed.saturating_add(self.flexible)
    }
}

impl Record {
    /// What the rows in force commit, and on which days.
    pub fn outlay_in_force(&self) -> Outlay {
        let content = self.approved.as_ref().unwrap_or(&self.content);
        let mut outlay = Outlay::for_team(&content.team);
        outlay.add_recorded(content, |row| self.state.rental.latest_money(row));
        for booking in self.bookings() {
            outlay.add_row(booking.row, &booking.amount, booking.stopped_on);
        }
        outlay
    }

    /// By currency and by the first day of the month.
    pub fn spending(&self) -> BTreeMap<(Currency, Date), Spending> {
        by_month(self.outlay_in_force().spreads)
    }

    /// The same for each provider, under the name that `name` makes of it.
    pub fn spending_by_provider(
        &self,
        name: impl Fn(&str) -> String,
    ) -> impl Iterator<Item = (String, BTreeMap<(Currency, Date), Spending>)> {
        let mut spreads = BTreeMap::<String, Vec<Spread>>::new();
        for booking in self.bookings() {
            let of_row = Spread::of_row(booking.row, &booking.amount, booking.stopped_on);
            spreads.entry(name(booking.row.provider())).or_default().extend(of_row);
        }
        spreads.into_iter().map(|(provider, spreads)| (provider, by_month(spreads)))
    }
}

fn by_month(spreads: Vec<Spread>) -> BTreeMap<(Currency, Date), Spending> {
    let mut sums = BTreeMap::<_, Spending>::new();
    for spread in spreads {
        let months = std::iter::successors(Some(month_of(spread.first_day)), |&month| next_month(month));
        let months: Vec<_> = months.take_while(|&month| month <= spread.last_day).take(MAX_MONTHS).collect();
        let ends = months.iter().skip(1).filter_map(|next| next.previous_day()).chain([spread.last_day]);
        for (&month, end) in months.iter().zip(ends) {
            let sum = sums.entry((spread.total.currency, month)).or_default();
            let part = if spread.is_committed { &mut sum.committed } else { &mut sum.flexible };
            *part = part.saturating_add(spread.between(month, end).amount);
        }
    }
    sums
}

pub fn month_of(day: Date) -> Date {
    day.replace_day(1).unwrap_or(day)
}

pub fn next_month(day: Date) -> Option<Date> {
    day.replace_day(day.month().length(day.year())).ok()?.next_day()
}
