//! What a quote's figures assume, and what was typed but could not be used.

use rust_decimal::Decimal;
use time::Date;

use super::{Capacity, Commitment, Exchange, Job, Priced, charges, words};
use crate::domain::{
    calendar::format_span,
    evaluation::{Quote, QuotedExchange, Row, SpotTerms},
};

pub(super) fn of(row: &Row, quote: &Quote, priced: &Priced, today: Date) -> Vec<String> {
    let of_its_model = match &priced.terms.capacity {
        Capacity::OnDemand => Vec::new(),
        Capacity::Committed(block) => vec![waiting(priced, block), other_dates(row, quote), financing(quote)],
        Capacity::Spot(spot) => spot.job.map_or_else(|| vec![estimate(quote)], |job| of_job(&quote.spot, &job, today)),
    };
    let of_any = [
        when(
            quote.extras.iter().any(|extra| extra.amount.or(extra.monthly).is_none() && !extra.name.is_empty()),
            "One of the other costs has no amount yet, so it is not counted.",
        ),
        when(
            quote.exchange != QuotedExchange::default() && Exchange::of(quote, today).is_none(),
            "The exchange rate is not used until it has a currency, a figure and a date that is not in the future.",
        ),
    ];
    of_its_model.into_iter().chain(of_any).flatten().collect()
}

fn when(applies: bool, note: &str) -> Option<String> {
    applies.then(|| note.into())
}

fn waiting(priced: &Priced, block: &Commitment) -> Option<String> {
    let cases = priced.cases.given().map(|(case, _)| case);
    let without: Vec<_> = cases.filter(|&case| block.burst_hours.get(case).is_none()).collect();
    let which = if block.burst_hours.is_empty() { String::new() } else { format!(" for {}", words::cases(&without)) };
    (!without.is_empty())
        .then(|| format!("No burst hours are given{which}, so work is assumed to wait for a free GPU."))
}

fn other_dates(row: &Row, quote: &Quote) -> Option<String> {
    let (start, end) = row.hours.window_start.zip(row.hours.window_end)?;
    let periods = quote.periods(row)?;
    let booked = format_span(periods.first()?.from, periods.last()?.until);
    let window = format_span(start, end);
    (booked != window).then(|| {
        let runs_on = quote.paid_periods(row) != Some(periods);
        let assumed = if runs_on {
            "It is priced up to the row’s last day"
        } else {
            "Every booked hour is assumed to be usable"
        };
        format!("It is booked from {booked}, but the row runs from {window}. {assumed}.")
    })
}

fn financing(quote: &Quote) -> Option<String> {
    let paid = &quote.prepayment;
    let is_begun = paid.amount.or(paid.share).or(paid.annual_rate).or(paid.months).is_some();
    when(
        is_begun && charges::financing(quote, Decimal::ZERO).is_none(),
        "Financing is not counted until the prepayment has a sum or a share, a cost of money and its months.",
    )
}

fn estimate(quote: &Quote) -> Option<String> {
    let worked_out = words::percent(Job::of(&quote.spot)?.multiplier()? - Decimal::ONE, 1);
    Some(format!("Your estimate is used. Clear it to use the details that you gave, which come to {worked_out}."))
}

fn of_job(typed: &SpotTerms, job: &Job, today: Date) -> Vec<Option<String>> {
    vec![
        when(job.checkpoints && typed.save_seconds.is_none(), "No time is given for a save, so none is counted."),
        when(typed.restart_minutes.is_none(), "No time is given for a restart, so none is counted."),
        when(
            job.saves_on_notice && !(job.checkpoints && job.notice_seconds.is_some()),
            "The save on notice is not counted without the seconds of notice and the minutes between saves.",
        ),
        when(typed.as_of > Some(today), "The chance of a reclaim is dated in the future. Check its date."),
    ]
}
