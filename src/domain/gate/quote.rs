//! The rules for a row's quotes.

use rust_decimal::Decimal;
use time::Date;

use super::{Background, FindingCollector};
use crate::domain::{
    amount::{Price, PriceBasis, RowAmount},
    calendar::format_date,
    cost::{self, charges, words},
    evaluation::{Model, Quote, Row},
    field::Part,
    home_currency::HomeCurrency,
    wording::is_written,
};

/// No GPU is this cheap for an hour, in any currency. Such an amount is a rate that was typed as the total.
const LEAST_FOR_AN_HOUR: Decimal = Decimal::from_parts(2, 0, 0, false, 2);
/// How far a quote's own exchange rate may be from the organisation's.
const EXCHANGE_RATE_MARGIN: Decimal = Decimal::from_parts(5, 0, 0, false, 2);

pub fn check(
    collector: &mut FindingCollector,
    position: usize,
    row: &Row,
    background: &Background<'_>,
    signed_on: Option<Date>,
) {
    let today = collector.today;
    let before = background.approved.and_then(|approved| approved.row(&row.id));
    let amended = before.and_then(|before| amount_if_it_had_one(row, before));
    if row.chosen_quotes().next().is_none() {
        collector.turn_to(Part::Row(row.id.clone()), format!("rows[{position}]"));
        if amended.is_some() {
            collector.warn("quotes", "This amendment leaves the row without a price. No quote is chosen for it");
        } else if row.supply.model.is_some_and(Model::is_committed) {
            collector.warn("quotes", "This row is a commitment, but no quote is chosen for it");
        }
    }

    // The amount has an entry for each chosen quote, in their order.
    let mut amounts = amended.iter().flat_map(|amount| &amount.quotes);
    for (at, quote) in row.quotes.iter().enumerate() {
        collector.turn_to(Part::Quote(row.id.clone(), quote.id.clone()), format!("rows[{position}].quotes[{at}]"));
        for (key, figure) in [("amount", quote.amount), ("rate", quote.rate)] {
            let Some(figure) = figure else { continue };
            collector.require("currency", quote.currency, "Give the currency of the quote");
            collector.require("quoted_on", quote.quoted_on, "Give the date of the quote");
            if figure < Decimal::ZERO {
                collector.invalid(key, "Give a price of zero or more");
            }
        }
        collector.not_after_today("quoted_on", quote.quoted_on);
        if quote.chosen {
            for problem in cost::bad_values_in_quote(row, quote) {
                collector.invalid(&problem.address.key, problem.message);
            }
            ends_early(collector, row, quote);
            books_too_little(collector, row, quote);
            is_too_cheap(collector, row, quote);
            if let Some(problem) = amounts.next().and_then(|amount| amount.problem()) {
                collector.warn("amount", format!("This amendment leaves the row without a price. {}", problem.message));
            }
        }
        if let Some(home) = background.home.filter(|_| quote.chosen || quote.expired_on(today).is_none()) {
            unlike_exchange_rate(collector, quote, home);
        }

        let region = &quote.region;
        if !region.name.trim().is_empty() && (region.as_of.is_none() || !is_written(&region.source)) {
            collector.region_left_out("The region is left out until it has a source and a date");
        }

        // A quote that was signed in time has been taken, and no longer expires.
        let taken_on = signed_on.filter(|_| quote.chosen).unwrap_or(today);
        let Some(last_day) = quote.expired_on(taken_on.min(today)).map(format_date) else { continue };
        if !quote.chosen {
            collector.left_out("valid_until", format!("This quote expired on {last_day}, and is left out"));
        } else if !is_settled(quote, row, before) {
            collector.invalid("valid_until", format!("The chosen quote expired on {last_day}. Get a new one"));
        }
    }
}

/// The row's amount, if it had a price as approved. Without one, the approval would no longer limit what is spent.
fn amount_if_it_had_one(row: &Row, before: &Row) -> Option<RowAmount> {
    let approved = RowAmount::of(before);
    approved.is_priced().then(|| RowAmount::of_amendment(row, before, Some(&approved)))
}

fn is_too_cheap(collector: &mut FindingCollector, row: &Row, quote: &Quote) {
    let (Some(hours), Ok(price)) = (row.expected_gpu_hours(), Price::of(row, quote)) else { return };
    // Other costs must not hide a total that is far too small.
    let amount = if price.basis == PriceBasis::StatedTotal { price.gpu_cost } else { price.total.amount };
    if amount > Decimal::ZERO && amount < hours * LEAST_FOR_AN_HOUR {
        let little =
            format!("{} is very little for {}", words::money(amount, price.total.currency), words::gpu_hours(hours));
        collector.warn("amount", format!("{little}. Check that it is the total, and not the rate"));
    }
}

/// The quote's rate decides which quote is cheapest, and the organisation's who must sign. Either may be the wrong one.
fn unlike_exchange_rate(collector: &mut FindingCollector, quote: &Quote, home: &HomeCurrency) {
    let exchange = &quote.exchange;
    let (Some(from), Some(to), Some(typed)) = (quote.currency, exchange.currency, exchange.rate) else { return };
    let Some(ours) = home.rate_between(from, to, exchange.as_of.unwrap_or(collector.today)) else { return };
    if typed.saturating_sub(ours).abs() > ours * EXCHANGE_RATE_MARGIN {
        let compared = format!("This quote is compared at {to} {} for {from} 1", typed.normalize());
        let ours = format!("the organisation’s rate is {}", ours.round_sf(4).unwrap_or(ours).normalize());
        collector.warn("exchange.rate", format!("{compared}, but {ours}. Check that neither is upside down"));
    }
}

fn ends_early(collector: &mut FindingCollector, row: &Row, quote: &Quote) {
    let Some((booked_until, last_day)) = quote.last_day(row).zip(row.hours.window_end) else { return };
    if quote.is_commitment_in(row) && booked_until < last_day {
        let key = if quote.until.is_some() { "until" } else { "term_months" };
        let ends = format!("The chosen commitment ends on {}", format_date(booked_until));
        collector.warn(key, format!("{ends}, but the row runs until {}", format_date(last_day)));
    }
}

/// With no rate for bursts, the amount has nothing for the days and hours that a ramp leaves out.
fn books_too_little(collector: &mut FindingCollector, row: &Row, quote: &Quote) {
    let pays_for_it_all = quote.overflow_rate.is_none() && row.only_chosen_quote().is_some();
    let Some(periods) = quote.committed_periods(row).filter(|_| pays_for_it_all) else { return };
    let advice = "Book the rest, or give a rate for bursts";
    if let Some((booked_from, first_day)) = quote.first_day(row).zip(row.hours.window_start)
        && first_day < booked_from
    {
        let begins = format!("The chosen commitment begins on {}", format_date(booked_from));
        collector.warn("ramp", format!("{begins}, but the row runs from {}. {advice}", format_date(first_day)));
    }
    // A booking of one size that is too small is said of its GPUs, or of the row's hours.
    let booked = charges::gpu_hours(&periods);
    if let Some(expected) = row.expected_gpu_hours().filter(|&expected| periods.len() > 1 && booked < expected) {
        let books = format!("The chosen commitment books {}", words::gpu_hours(booked));
        collector.warn("ramp", format!("{books}, but {} are expected. {advice}", words::hours(expected)));
    }
}

/// An approved quote may expire unfaulted, but only while it still pays for the same thing.
pub fn is_settled(quote: &Quote, row: &Row, approved: Option<&Row>) -> bool {
    let hours = |row: &Row| (row.hours.window_start, row.hours.window_end, row.expected_use());
    approved.is_some_and(|then| then.quotes.contains(quote) && hours(then) == hours(row) && then.supply == row.supply)
}
