//! The parts of a quote's price, each with its working.

use rust_decimal::Decimal;

use super::{
    Calculation,
    checked::{Checked, checked},
    words::{self, figure},
};
use crate::domain::{
    calendar::{format_date, format_days, months_in},
    evaluation::{BookedPeriod, Extra, Period, Quote, Row},
    money::Currency,
    text::count,
};

pub fn gpu_hours(periods: &[BookedPeriod]) -> Decimal {
    periods.iter().map(BookedPeriod::gpu_hours).sum()
}

pub fn gpu_hours_line(periods: &[BookedPeriod]) -> Calculation {
    let step = |it: &BookedPeriod| {
        format!("{} × {} from {}", count(it.gpus, "GPU"), format_days(it.days()), format_date(it.from))
    };
    let how = format!("({}) × 24 hours", periods.iter().map(step).collect::<Vec<_>>().join(" + "));
    Calculation::new("Committed GPU-hours", how, words::hours(gpu_hours(periods)))
}

/// The months that a monthly extra is paid for: those of a commitment, or else those of the row.
pub fn months(row: &Row, quote: &Quote) -> Option<Decimal> {
    match quote.committed_periods(row) {
        Some(periods) => months_in(periods.first()?.from, periods.last()?.until),
        None => months_in(row.hours.window_start?, row.hours.window_end?),
    }
}

/// The larger of the expected hours and the hours that the base case needs, if either is known.
pub fn hours_to_pay_for(row: &Row, quote: &Quote) -> Option<Decimal> {
    let for_base = |base: Decimal| base.checked_div(quote.useful_share.unwrap_or(Decimal::ONE)).unwrap_or(Decimal::MAX);
    row.expected_gpu_hours().max(row.demand.base.map(for_base))
}

pub fn is_monthly(quote: &Quote) -> bool {
    quote.rate.is_some() && quote.rate_per.is_some_and(|unit| unit.period() == Period::Month)
}

/// What the booked GPUs cost at the quote's rate. A rate by the month is charged by calendar months.
pub fn booked_cost(quote: &Quote, periods: &[BookedPeriod]) -> Option<Decimal> {
    let units = if is_monthly(quote) {
        periods.iter().map(|it| Some(checked(it.gpus) * it.months()?)).sum::<Option<Checked>>()?
    } else {
        checked(gpu_hours(periods))
    };
    (units * quote.rate? / checked(quote.gpus_in_rate()?)).get()
}

/// `32 nodes × 6 months from 1 Feb 2027 × USD 12,400.00`.
pub fn monthly_formula(quote: &Quote, periods: &[BookedPeriod], currency: Currency) -> Option<String> {
    let size = quote.gpus_in_rate()?;
    let unit = if quote.rate_per?.is_for_a_node() { "node" } else { "GPU" };
    let step = |it: &BookedPeriod| {
        let units = Decimal::from(it.gpus).checked_div(size.into())?;
        let months = words::quantity(it.months()?, "month");
        Some(format!("{} × {months} from {}", words::quantity(units, unit), format_date(it.from)))
    };
    let steps = periods.iter().map(step).collect::<Option<Vec<_>>>()?.join(" + ");
    let steps = if periods.len() > 1 { format!("({steps})") } else { steps };
    Some(format!("{steps} × {}", words::rate(quote.rate?, currency)))
}

/// `USD 16.80 ÷ 8 GPUs`, for a rate that was not quoted per GPU-hour.
pub fn conversion_line(quote: &Quote, currency: Currency) -> Option<Calculation> {
    let unit = quote.rate_per.filter(|&unit| unit != Default::default())?;
    let mut how = format!("{} for {}", words::rate(quote.rate?, currency), unit.in_words());
    if unit.is_for_a_node() {
        how += &format!(" ÷ {}", count(quote.gpus_per_node?, "GPU"));
    }
    if unit.period() != Period::Hour {
        how += &format!(" ÷ {} hours", unit.period().hours());
    }
    Some(Calculation::new("Rate per GPU-hour", how, words::rate(quote.hourly_rate()?, currency)))
}

/// `None` if a cost is monthly and the months are not known.
pub fn extras(quote: &Quote, months: Option<Decimal>) -> Option<Decimal> {
    let in_all = |extra: &Extra| {
        let recurring = match extra.monthly {
            Some(monthly) => checked(monthly) * months?,
            None => checked(0),
        };
        Some(recurring + extra.amount.unwrap_or_default())
    };
    quote.extras.iter().map(in_all).sum::<Option<Checked>>()?.get()
}

pub fn extras_line(quote: &Quote, months: Option<Decimal>, currency: Currency) -> Option<Calculation> {
    let parts = quote.extras.iter().flat_map(|extra| {
        let once = extra.amount.map(|amount| format!("{} {}", extra.name, figure(amount, 2)));
        let monthly = extra.monthly.zip(months).map(|(monthly, months)| {
            format!("{} {} × {}", extra.name, figure(monthly, 2), words::quantity(months, "month"))
        });
        once.into_iter().chain(monthly)
    });
    let how = Some(parts.collect::<Vec<_>>().join(" + ")).filter(|how| !how.is_empty())?;
    Some(Calculation::new("Other costs", how, words::money(extras(quote, months)?, currency)))
}

/// What is paid in advance. A share is of what the GPUs cost, or of the stated total if that is more.
pub fn prepayment(quote: &Quote, gpu_cost: Decimal) -> Option<Decimal> {
    let price = gpu_cost.max(quote.amount.unwrap_or_default());
    quote.prepayment.amount.or_else(|| quote.prepayment.share?.checked_mul(price))
}

/// A prepayment is timing, not cost: only the interest on it counts, once all of its terms are given.
pub fn financing(quote: &Quote, gpu_cost: Decimal) -> Option<Checked> {
    Some(checked(prepayment(quote, gpu_cost)?) * quote.prepayment.annual_rate? * quote.prepayment.months? / checked(12))
}

pub fn financing_line(quote: &Quote, gpu_cost: Decimal, currency: Currency) -> Option<Calculation> {
    let how = format!(
        "{} × {} a year × {} ÷ 12",
        words::money(prepayment(quote, gpu_cost)?, currency),
        words::percent(quote.prepayment.annual_rate?, 4),
        count(figure(quote.prepayment.months?, 2), "month"),
    );
    Some(Calculation::new("Financing the prepayment", how, words::money(financing(quote, gpu_cost)?.get()?, currency)))
}
