//! Rentals as bars on one scale of months. The dates are beside each bar in words.

use askama::{Template, filters::HtmlSafe};
use time::{Date, Duration};

use crate::{
    domain::{
        calendar::{days_in, format_month, format_span},
        rental::{month_of, next_month},
    },
    paths::Tab,
    store::portfolio::Booked,
};

const FEWEST_MONTHS: usize = 4;
const MAX_MONTHS: usize = 12;

#[derive(Template)]
#[template(path = "portfolio/timeline.html")]
pub struct Timeline<'a> {
    pub rows: &'a [Booked],
    today: Date,
    /// The first day of each month on the scale.
    months: Vec<Date>,
    first_day: Date,
    days: i64,
}

impl HtmlSafe for Timeline<'_> {}

impl<'a> Timeline<'a> {
    /// From last month to the last day of any row, within a year.
    pub fn new(rows: &'a [Booked], today: Date) -> Self {
        let first_day = month_of(month_of(today).saturating_sub(Duration::DAY));
        let last_day = rows.iter().map(|row| row.last_day).max().unwrap_or(today);
        let months = std::iter::successors(Some(first_day), |&month| next_month(month)).take(MAX_MONTHS).enumerate();
        let months: Vec<_> =
            months.take_while(|&(at, month)| at < FEWEST_MONTHS || month <= last_day).map(|(_, month)| month).collect();
        let days = months.iter().map(|month| i64::from(month.month().length(month.year()))).sum();
        Self { rows, today, months, first_day, days }
    }

    /// How far along the scale a day begins, in per cent.
    fn at(&self, day: &Date) -> f64 {
        self.share(days_in(self.first_day, *day) - 1)
    }

    fn share(&self, days: i64) -> f64 {
        (days.clamp(0, self.days) * 1000 / self.days) as f64 / 10.0
    }

    /// The start and the width of a run of days, never too thin to see.
    fn bar(&self, first: &Date, last: &Date) -> (f64, String) {
        let start = self.at(first).min(99.4);
        (start, format!("{:.1}", (self.share(days_in(self.first_day, *last)) - start).max(0.6)))
    }

    fn label(&self, month: &Date) -> String {
        format_month(*month)[..3].into()
    }
}
