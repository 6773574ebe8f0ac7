//! Bringing records' amounts into the home currency inside a query, so that a total needs no row of its own.

use time::Date;

use crate::domain::home_currency::HomeCurrency;

/// Pieces of SQL for a query whose rows have a record's `number` and a `currency`. Without a home currency they leave
/// everything as it is. Only codes, figures and dates are written into them, never anyone's words.
#[derive(Debug, Clone, Copy)]
pub struct Conversion<'a> {
    pub home: Option<&'a HomeCurrency>,
    /// The day of the rates for a record that is not in force.
    pub today: Date,
}

const RATE: &str = "coalesce(kept_rate, typed_rate)";

impl Conversion<'_> {
    /// What must follow the query's `FROM`: the rate that the approval kept, and the one that is typed for its day.
    pub(super) fn joins(self) -> String {
        let Some(home) = self.home else { return String::new() };
        let code = home.currency;
        let day = |day: Option<Date>, or_else| day.map_or(format!("'{or_else}'::date"), |day| format!("'{day}'::date"));
        let typed = home.periods().map(|period| {
            let (since, until) = (day(period.since, "-infinity"), day(period.until, "infinity"));
            format!("('{}', {since}, {until}, {}::numeric)", period.currency, period.rate)
        });
        format!(
            "LEFT JOIN (SELECT number AS kept_number, currency AS kept_currency, day AS kept_day,
                               CASE WHEN home = '{code}' THEN rate END AS kept_rate
                        FROM kept_rates) kept ON kept_number = number AND kept_currency = currency
             LEFT JOIN (VALUES {}) typed (typed_currency, typed_since, typed_until, typed_rate)
                    ON typed_currency = currency AND coalesce(kept_day, '{today}') >= typed_since
                   AND coalesce(kept_day, '{today}') < typed_until",
            typed.collect::<Vec<_>>().join(", "),
            today = self.today,
        )
    }

    /// The home currency, or the row's own if it has no rate.
    pub(super) fn currency(self) -> String {
        match self.home {
            Some(home) => format!("CASE WHEN {RATE} IS NULL THEN currency ELSE '{}' END", home.currency),
            None => "currency".into(),
        }
    }

    /// A column of money, in that currency.
    pub(super) fn amount(self, column: &str) -> String {
        match self.home {
            Some(home) => format!("coalesce(round({column} * {RATE}, {}), {column})", home.currency.decimals()),
            None => column.into(),
        }
    }
}
