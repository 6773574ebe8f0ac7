//! The cells of one column, read as the kind of field that it goes to.

use rust_decimal::Decimal;
use serde_json::{Value, json};
use unicode_normalization::UnicodeNormalization;

use super::{
    ImportMapping, RawRegister, Target,
    target::Figure,
    units::{Per, Period, Units},
};
use crate::{
    domain::{
        calendar::Moment,
        evaluation::{RateUnit, Unit},
        field::Kind,
        money::Currency,
        number::Numeral,
        text::{comparison_key, one_line, quoted},
    },
    import::{
        DecimalMark, Question,
        cell::Cell,
        table::Row,
        value::{Dates, Numbers, is_null},
    },
    spreadsheet::unguard,
};

/// Registers write `12/31/9999` for a contract with no end.
const NO_END: i32 = 9999;

/// A cell that could be read.
#[derive(Default)]
pub struct Reading {
    pub value: Value,
    /// What the cell or its heading says about other fields: the currency of `€900`, the unit under `GPU-hours`.
    pub implied: Vec<(&'static str, Value)>,
    /// It is money, and `$` stands in its cell or its heading.
    pub has_dollar_sign: bool,
}

/// A column, and what its heading says about its figures.
pub struct ColumnReader<'a> {
    pub position: usize,
    pub heading: &'a str,
    pub target: Target,
    pub units: Units,
}

impl ColumnReader<'_> {
    /// What a person has said about the spelling counts only where the column itself leaves it open.
    pub fn read(&self, raw: &RawRegister, told: &ImportMapping) -> Result<Vec<Result<Reading, String>>, Question> {
        let attempt = |mut dates: Dates, mut numbers: Numbers| loop {
            let readings = raw.rows.iter().map(|row| self.cell(row, &mut dates, &mut numbers)).collect();
            if !(dates.settle()? | numbers.settle()?) {
                return Ok(readings);
            }
        };
        attempt(Dates::new(None), Numbers::new(None, told.decimal_mark.or_else(|| self.usual_mark(raw))))
            .or_else(|_: Question| attempt(Dates::new(told.date_order), Numbers::new(told.decimal_mark, None)))
    }

    /// A total has no thousandths, so `€48.000` and `£48,000` are thousands whatever the file's separator suggests.
    fn usual_mark(&self, raw: &RawRegister) -> Option<DecimalMark> {
        if self.target.figure() != Some(Figure::Total) || self.units.scale.is_some() {
            return raw.usual_mark;
        }
        let ends_in_three_digits = |mark: char| {
            let cells = raw.rows.iter().map(|row| row.cell(self.position)).filter(|cell| !cell.is_number);
            let is_open = |cell: &Cell<'_>| {
                let Some(Numeral { figure, after, .. }) = Numeral::find(cell.text) else { return false };
                figure.split_once(mark).is_some_and(|(_, last)| last.len() == 3)
                    && Units::around("", after).scale.is_none()
            };
            cells.filter(is_open).map(|cell| cell.text).collect::<Vec<_>>()
        };
        let is_in = |cells: &[&str], codes: &[&str]| {
            let currency = |cell| Currency::written_in(cell).or(self.units.currency);
            cells.iter().all(|cell| currency(cell).is_some_and(|currency| codes.contains(&currency.code())))
        };
        let [after_point, after_comma] = ['.', ','].map(ends_in_three_digits);
        if !after_point.is_empty() {
            is_in(&after_point, &["EUR"]).then_some(DecimalMark::Comma)
        } else if !after_comma.is_empty() && is_in(&after_comma, &["GBP", "USD"]) {
            Some(DecimalMark::Point)
        } else {
            raw.usual_mark
        }
    }

    fn cell(&self, row: &Row, dates: &mut Dates, numbers: &mut Numbers) -> Result<Reading, String> {
        let kind = self.target.field.kind;
        let cell = row.cell(self.position);
        let shown = unguard(row.shown(self.position).trim());
        // A merged rate holds for each of its rows. A merged total or count is the first row's alone.
        let held = if cell.text.is_empty() && !self.target.adds_up() { shown } else { unguard(cell.text) };
        let cell = Cell { text: held, ..cell };
        let stored = match kind {
            Kind::Line | Kind::Person => one_line(shown, usize::MAX),
            Kind::Paragraph => shown.replace("\r\n", "\n").replace('\0', ""),
            _ if is_null(held) => return Ok(Reading::default()),
            Kind::Date | Kind::Dated | Kind::Moment => {
                let stamp = dates.read(cell).ok_or_else(|| format!("{} is not a date", quoted(held)))?;
                let written = stamp.written();
                if written.year() == NO_END {
                    return Ok(Reading::default());
                }
                let time = (kind == Kind::Moment && stamp.has_clock).then(|| written.time());
                Moment { date: written.date(), time }.to_string()
            }
            Kind::Number | Kind::Count => return self.figure(cell, shown, numbers),
            Kind::Currency => Currency::written_in(&format!("{held}1")).map_or(held, |currency| currency.code()).into(),
            Kind::Choice(options) => {
                let said = comparison_key(held);
                let is_said = |text: &str| comparison_key(text) == said;
                let option = options.iter().find(|option| is_said(option.key) || is_said(option.label));
                option.map_or(held, |option| option.key).into()
            }
            _ => held.into(),
        };
        Ok(Reading { value: kind.read(&json!(stored))?, ..Reading::default() })
    }

    fn figure(&self, cell: Cell<'_>, shown: &str, numbers: &mut Numbers) -> Result<Reading, String> {
        let no_number = || format!("{} is not a number", quoted(shown));
        let normalised: String = shown.nfkc().collect();
        let Numeral { before, figure: digits, after } = Numeral::find(&normalised).ok_or_else(no_number)?;
        let own = if before.is_empty() && after.is_empty() { Units::default() } else { Units::around(before, after) };
        // Any words may stand around a number that a workbook holds. In text, they must be understood.
        let number = if cell.is_number || own.say_only_units() {
            let is_negative = before.starts_with(['-', '−']) || (!cell.is_number && before.contains(['-', '(']));
            let text =
                if own.scale.is_none() { Numeral::find(cell.text).map_or(digits, |held| held.figure) } else { digits };
            numbers.read(Cell { text, ..cell }).map(|size| if is_negative { -size } else { size })
        } else {
            numbers.read(cell)
        };
        let number = number.ok_or_else(no_number)?;
        if let Some(why) = mismatch(self.target, &own) {
            return Err(format!("{} {why}", quoted(shown)));
        }
        let units = own.or(&self.units);
        let number = number.checked_mul(units.scale.unwrap_or(Decimal::ONE)).ok_or_else(no_number)?;
        // A spreadsheet holds 15 digits. Any more are the noise of a float, as in 69530.10000000001.
        let stored = number.round_sf(15).unwrap_or(number).normalize().to_string();
        let value = self.target.field.kind.read(&json!(stored))?;

        let mut implied = Vec::new();
        let figure = self.target.figure();
        if matches!(figure, Some(Figure::Total | Figure::Rate)) {
            let currency = Currency::written_in(shown).or(units.currency);
            // `$900` in place of `€900` takes the currency away, though it names none.
            if currency.is_some() || units.is_money {
                implied.push(("quote.currency", json!(currency)));
            }
        }
        if figure == Some(Figure::Rate) && units.is_for_each() {
            let whole = Units { per: Some(Per::Gpu), period: Some(Period::Hour), ..Units::default() };
            let unit = units.or(&whole).rate_unit().filter(|&unit| unit != RateUnit::default());
            implied.push(("quote.rate_per", json!(unit)));
        }
        if figure == Some(Figure::Hours) && comparison_key(self.heading).contains("gpuhours") {
            implied.push(("hours.unit", json!(Unit::GpuHours)));
        }
        let is_money = matches!(figure, Some(Figure::Total | Figure::Rate));
        Ok(Reading { value, implied, has_dollar_sign: is_money && (shown.contains('$') || self.heading.contains('$')) })
    }
}

/// Why a figure with these units is not what the field holds. It completes a sentence about the figure.
pub fn mismatch(target: Target, units: &Units) -> Option<&'static str> {
    let is_for_a_period = matches!(units.period, Some(Period::Month | Period::Other));
    match target.figure()? {
        Figure::Total if units.is_for_each() => Some("is a price for one period or one unit, and no total"),
        Figure::Rate if units.period == Some(Period::Other) || units.per == Some(Per::Other) => {
            Some("is not for one GPU or node for an hour or a month")
        }
        // `GPU-hour` only names the unit.
        Figure::Hours | Figure::Gpus if is_for_a_period || (units.per.is_some() && units.period.is_none()) => {
            Some("is for one period or one unit, and not for the whole rental")
        }
        _ => None,
    }
}

/// A column headed `End` that holds names is something else.
pub fn mostly_fit(readings: &[Result<Reading, String>]) -> bool {
    let unreadable = readings.iter().filter(|reading| reading.is_err()).count();
    let read = readings.iter().flatten().filter(|reading| !reading.value.is_null()).count();
    unreadable < 3 || unreadable <= read * 4
}
