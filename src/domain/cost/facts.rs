//! What a lead should know about one quote, beyond its price in each case.

use rust_decimal::Decimal;

use super::{
    Calculation, Capacity, Commitment, Job, Priced, Spot,
    checked::checked,
    spot,
    words::{self, duration, figure, seconds},
    working,
};
use crate::domain::{
    calendar::{format_date, format_days},
    evaluation::{Cases, Quote, Row},
    text::count,
    wording::is_written,
};

pub(super) fn of(row: &Row, quote: &Quote, priced: &Priced, demand: Cases) -> Vec<Calculation> {
    let terms = &priced.terms;
    let as_quoted = || Calculation::new("Rate per GPU-hour", "", words::rate(terms.rate, terms.currency));
    let mut facts = vec![Some(working::conversion(row, quote, terms).unwrap_or_else(as_quoted)), dates(quote)];
    match &terms.capacity {
        Capacity::OnDemand => {}
        Capacity::Committed(block) => facts.extend(of_block(priced, block, demand)),
        // A total already pays for whatever is computed again.
        Capacity::Spot(_) if terms.rests_on_its_total() => {}
        Capacity::Spot(spot) => {
            facts.push(effective_rate(priced, spot));
            if let Some(job) = &spot.job {
                facts.extend([Some(chance(quote, job)), Some(at_risk(job)), last_save(job), best_interval(job)]);
            }
            facts.push(discount(priced, spot));
        }
    }
    facts.into_iter().flatten().chain(offer(quote)).collect()
}

/// The terms that decide between offers, as far as they are written.
fn offer(quote: &Quote) -> impl Iterator<Item = Calculation> {
    let region = &quote.region;
    let source = match region.as_of {
        Some(day) if is_written(&region.source) => {
            format!("Source: {}, {}", region.source.trim(), format_date(day))
        }
        _ => "Left out, since no dated source confirms it".into(),
    };
    let lines = [
        Calculation::new("Hardware", "", quote.hardware.trim()),
        Calculation::new("Interconnect", "", quote.interconnect.trim()),
        Calculation::new("Region", source, region.name.trim()),
        Calculation::new("Service level", "", quote.service_level.trim()),
        Calculation::new("Termination", "", quote.termination.trim()),
    ];
    lines.into_iter().filter(|line| !line.result.is_empty())
}

fn dates(quote: &Quote) -> Option<Calculation> {
    let valid = quote.valid_until.map(|day| format!("Valid until {}", format_date(day)));
    Some(Calculation::new("Quoted on", valid.unwrap_or_default(), format_date(quote.quoted_on?)))
}

fn of_block(priced: &Priced, block: &Commitment, demand: Cases) -> [Option<Calculation>; 3] {
    let gpus = |gpus: Decimal| count(figure(gpus, 0), "GPU");
    let term = format_days(block.days);
    let booked = format!("{} GPU-hours over {term}, paid whether used or not", words::hours(block.gpu_hours));
    let break_even = priced.versus.as_ref().and_then(|versus| versus.break_even).map(|needed| {
        let meaning = match needed {
            _ if needed > Decimal::ONE => "That is more hours than it has",
            _ if needed > priced.terms.useful_share => "That is more than its useful share allows",
            _ => "It matches on demand when this share of the booked hours does useful work",
        };
        Calculation::new("Break-even utilisation", meaning, words::percent(needed.max(Decimal::ZERO), 1))
    });
    let floor = demand.low.and_then(|low| block.floor(low, priced.terms.useful_share)).map(|floor| {
        let most = Decimal::from(block.most_gpus);
        let advice = if floor < most && block.overflow_rate.is_none() {
            ". If the work can spread out, consider booking only those and buying the peaks as bursts"
        } else {
            ""
        };
        let how = format!("If its work is spread evenly over the term. This quote books up to {}{advice}", gpus(most));
        Calculation::new("GPUs that the low case keeps busy", how, gpus(floor))
    });
    let cost = priced.terms.committed_cost().map(|cost| words::money(cost, priced.terms.currency));
    [cost.map(|cost| Calculation::new("Committed cost", booked, cost)), break_even, floor]
}

fn effective_rate(priced: &Priced, spot: &Spot) -> Option<Calculation> {
    let rate = (checked(priced.terms.rate) * spot.multiplier).get()?;
    let basis = if spot.job.is_none() { ", by your estimate" } else { "" };
    let how = format!("An hour of work takes {}{basis}", paid_hours(spot.multiplier, 4));
    Some(Calculation::new("Effective rate", how, words::rate(rate, priced.terms.currency)))
}

fn chance(quote: &Quote, job: &Job) -> Calculation {
    let source = Some(quote.spot.source.trim()).filter(|source| is_written(source));
    let date = quote.spot.as_of.map_or("no date given".into(), format_date);
    let how = format!("For one machine. Source: {}, {date}", source.unwrap_or("none given"));
    let chance = format!("{} within {}", words::percent(job.probability, 4), job.per.label().to_lowercase());
    Calculation::new("Chance of a reclaim", how, chance)
}

fn at_risk(job: &Job) -> Calculation {
    let what = "Work that one reclaim can destroy";
    if job.loses_no_work() {
        let otherwise = duration(job.without_last_save().minutes_at_risk());
        return Calculation::new(what, format!("If the last save ever fails, up to {otherwise}"), "None");
    }
    let lost =
        if job.checkpoints { "Everything since the last finished save" } else { "The whole run, as it never saves" };
    let how = format!("{lost}, on {}", count(job.nodes, "machine"));
    Calculation::new(what, how, format!("Up to {}", duration(job.minutes_at_risk())))
}

fn last_save(job: &Job) -> Option<Calculation> {
    let notice = job.notice_seconds.filter(|_| job.checkpoints)?;
    let unused = if job.save_fits_notice() && !job.saves_on_notice { ", but the job does not save on it" } else { "" };
    let how = format!("A save takes {} and the notice is {}{unused}", seconds(job.save_seconds), seconds(notice));
    Some(Calculation::new("Does a save fit in the notice?", how, if job.save_fits_notice() { "Yes" } else { "No" }))
}

fn best_interval(job: &Job) -> Option<Calculation> {
    let best = job.without_last_save().best_interval()?;
    let multiplier = spot::decimal(job.without_last_save().multiplier_at(spot::float(best)))?;
    let proviso = if job.loses_no_work() { "If you do not count on the last save. " } else { "" };
    let how = format!("{proviso}An hour of work would then take {}", paid_hours(multiplier, 4));
    Some(Calculation::new("Best time between saves", how, duration(best)))
}

fn discount(priced: &Priced, spot: &Spot) -> Option<Calculation> {
    let limit = priced.versus.as_ref()?.break_even?;
    let what = "Discount against on demand";
    if spot.multiplier >= limit {
        let how = format!("It lasts only while an hour of work takes under {}", paid_hours(limit, 2));
        return Some(Calculation::new(what, how, "Gone"));
    }
    let longest = spot.job.and_then(|job| job.longest_interval_within(limit));
    let when = longest.map(|minutes| format!(", as it would with {} between saves", duration(minutes)));
    let how = format!("It is gone once an hour of work takes {}{}", paid_hours(limit, 2), when.unwrap_or_default());
    Some(Calculation::new(what, how, words::percent((checked(1) - checked(spot.multiplier) / limit).get()?, 0)))
}

fn paid_hours(multiplier: Decimal, decimals: u32) -> String {
    count(figure(multiplier, decimals), "paid hour")
}
