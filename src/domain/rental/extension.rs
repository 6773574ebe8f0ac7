//! Running a row for longer: the amendment that is made most often.

use rust_decimal::Decimal;
use time::Date;

use crate::domain::{
    calendar::format_date,
    evaluation::{Cases, Evaluation, Id, Row},
    record::Record,
    validation::ValidationErrors,
};

#[derive(Debug, Clone)]
pub struct Extension {
    pub end: Date,
    pub check_date: Date,
    pub hours: NewHours,
    pub notice_by: Option<Date>,
    /// None leaves the chosen quote as it is.
    pub price: Option<NewPrice>,
}

/// The hours of the whole of the longer term.
#[derive(Debug, Clone)]
pub enum NewHours {
    /// They grow with the days, as do those of a row whose GPUs run all day.
    SamePace,
    Typed {
        expected: Decimal,
        low: Option<Decimal>,
        high: Option<Decimal>,
    },
}

/// What the provider asks for the whole of the longer term.
#[derive(Debug, Clone)]
pub struct NewPrice {
    pub rate: Option<Decimal>,
    pub total: Option<Decimal>,
    pub quoted_on: Date,
}

impl Record {
    /// An approved row as it is written now, and its approved last day.
    pub fn extensible_row(&self, id: &Id) -> Option<(&Row, Date)> {
        Some((self.content.row(id)?, self.approved.as_ref()?.row(id)?.hours.window_end?))
    }

    /// The current content with this row extended, and its hours and exit path dated today.
    pub fn extended(&self, id: &Id, extension: &Extension, today: Date) -> Result<Evaluation, ValidationErrors> {
        let not_approved = || ValidationErrors::at("end", "This row is not part of the approved rental");
        let (_, approved_end) = self.extensible_row(id).ok_or_else(not_approved)?;
        if extension.end <= approved_end {
            let message = format!("Give a day after the approved last day, {}", format_date(approved_end));
            return Err(ValidationErrors::at("end", message));
        }
        let mut content = self.content.clone();
        let row = content.rows.iter_mut().find(|row| row.id == *id).ok_or_else(not_approved)?;
        let before = row.clone();
        row.hours.window_end = Some(extension.end);
        match extension.hours {
            NewHours::SamePace => row.scale_hours(row.size_against(&before)),
            NewHours::Typed { expected, low, high } => {
                row.hours.expected = Some(expected);
                row.demand = Cases { low, high, ..row.demand };
            }
        }
        row.hours.dated = Some(today);
        row.exit.check_date = Some(extension.check_date);
        row.exit.dated = Some(today);
        row.supply.notice_by = extension.notice_by;
        if let Some(price) = &extension.price {
            price.check(today)?;
            price.apply(row, extension.end);
        }
        content.keep_in_step(&self.content);
        Ok(content)
    }
}

impl NewPrice {
    fn check(&self, today: Date) -> Result<(), ValidationErrors> {
        for (input, figure) in [("rate", self.rate), ("total", self.total)] {
            if figure.is_some_and(|figure| figure < Decimal::ZERO) {
                return Err(ValidationErrors::at(input, "Give a price of zero or more"));
            }
        }
        if self.rate.or(self.total).is_none() {
            return Err(ValidationErrors::at("total", "Give the new total, or a rate"));
        }
        if self.quoted_on > today {
            return Err(ValidationErrors::at("quoted_on", "Give today’s date or an earlier one"));
        }
        Ok(())
    }

    fn apply(&self, row: &mut Row, end: Date) {
        let Some(quote) = row.only_chosen_quote() else { return };
        let id = quote.id.clone();
        let ends_early = quote.is_commitment_in(row) && quote.last_day(row).is_some_and(|last_day| last_day < end);
        for quote in row.quotes.iter_mut().filter(|quote| quote.id == id) {
            quote.rate = self.rate;
            quote.amount = self.total;
            quote.quoted_on = Some(self.quoted_on);
            quote.valid_until = None;
            if ends_early {
                quote.until = Some(end);
                quote.term_months = None;
            }
        }
    }
}
