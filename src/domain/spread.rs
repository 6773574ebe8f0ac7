//! How a row's money falls on its days. The portfolio's months and the budgets both read this.

use rust_decimal::Decimal;
use serde::{Deserialize, Serialize};
use time::Date;

use super::{
    amount::RowAmount,
    calendar::{days_in, months_in},
    cost::charges,
    evaluation::{Model, Quote, Row},
    money::Money,
};

/// One sum, spread over the days that it pays for.
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
pub struct Spread {
    pub total: Money,
    /// Whether it is owed even if the GPUs are not used.
    pub is_committed: bool,
    pub first_day: Date,
    /// A stop moves this forward for money that is not committed. The rest of that is never spent.
    pub last_day: Date,
    stretches: Vec<WeightedDays>,
    /// Whether each calendar month costs the same, however many days it has.
    is_monthly: bool,
}

/// A run of days, both included, and how heavily each counts.
#[derive(Debug, Clone, Copy, PartialEq, Serialize, Deserialize)]
struct WeightedDays {
    from: Date,
    until: Date,
    weight: u32,
}

impl Spread {
    /// Those of a row's priced quotes. A row without days has none.
    pub fn of_row(row: &Row, amount: &RowAmount, stopped_on: Option<Date>) -> Vec<Self> {
        let mut spreads = Vec::new();
        for (quote, amount) in row.chosen_quotes().zip(&amount.quotes) {
            let Some(price) = amount.price() else { continue };
            let Some(whole) = Self::of_quote(row, quote, price.total) else { continue };
            let flexible = if whole.is_committed { price.bursts } else { price.total.amount };
            if whole.is_committed {
                spreads.push(whole.with_amount(price.total.amount - flexible));
            }
            if !whole.is_committed || !flexible.is_zero() {
                let last_day = whole.last_day.min(stopped_on.unwrap_or(Date::MAX));
                spreads.push(Self { is_committed: false, last_day, ..whole.with_amount(flexible) });
            }
        }
        spreads
    }

    /// Money that falls evenly on some days.
    pub fn even(total: Money, first_day: Date, last_day: Date) -> Self {
        let stretches = vec![WeightedDays { from: first_day, until: last_day, weight: 1 }];
        Self { total, is_committed: false, first_day, last_day, stretches, is_monthly: false }
    }

    /// Over what a commitment books, or else over the row's window.
    fn of_quote(row: &Row, quote: &Quote, total: Money) -> Option<Self> {
        // A signed contract need not say how it is rented. It is owed in full until someone says otherwise.
        let is_committed = quote.model_in(row).is_none_or(Model::is_committed);
        let Some(periods) = quote.paid_periods(row).filter(|_| quote.is_commitment_in(row)) else {
            return Some(Self { is_committed, ..Self::even(total, row.hours.window_start?, row.hours.window_end?) });
        };
        Some(Self {
            total,
            is_committed,
            first_day: periods.first()?.from,
            last_day: periods.last()?.until,
            stretches: periods
                .iter()
                .map(|it| WeightedDays { from: it.from, until: it.until, weight: it.gpus })
                .collect(),
            is_monthly: charges::is_monthly(quote),
        })
    }

    fn with_amount(&self, amount: Decimal) -> Self {
        Self { total: Money { amount, ..self.total }, ..self.clone() }
    }

    /// What falls on these days, both included. Running totals are what gets rounded, so periods add up exactly.
    pub fn between(&self, from: Date, to: Date) -> Money {
        let before = from.previous_day().map_or(Decimal::ZERO, |day| self.up_to(day));
        Money { amount: self.up_to(to) - before, ..self.total }
    }

    fn up_to(&self, day: Date) -> Decimal {
        let Some(share) = self.weight_up_to(day.min(self.last_day)).checked_div(self.weight_up_to(Date::MAX)) else {
            // With nothing to spread it over, it all falls on the first day.
            return if day < self.first_day { Decimal::ZERO } else { self.total.amount };
        };
        self.total.amount.saturating_mul(share).round_dp(self.total.currency.decimals())
    }

    /// The GPU-days or GPU-months up to and including a day.
    fn weight_up_to(&self, day: Date) -> Decimal {
        let weight = |stretch: &WeightedDays| {
            let until = stretch.until.min(day);
            let months = if self.is_monthly { months_in(stretch.from, until) } else { None };
            months.unwrap_or_else(|| days_in(stretch.from, until).max(0).into()) * Decimal::from(stretch.weight)
        };
        self.stretches.iter().filter(|stretch| stretch.from <= day).map(weight).sum()
    }
}
