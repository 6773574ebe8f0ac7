//! The comparison in a sentence or two.

use std::collections::BTreeSet;

use rust_decimal::Decimal;

use super::{ComparedQuote, Comparison, Priced, words};
use crate::domain::evaluation::{Case, Row};

const MAX_NAMED: usize = 3;

/// What to ask for when a commitment beats on demand only in the high case.
pub const REMEDIES: [&str; 5] = [
    "Commit to fewer months",
    "Commit to fewer GPUs",
    "Take the GPUs later",
    "Book only the weeks of the run",
    "Get the right to move the commitment to other hardware or another site",
];

pub(super) fn of(comparison: &Comparison) -> Vec<String> {
    let Some(case) = comparison.main_case() else { return Vec::new() };
    let about_the_priced = match comparison.priced().collect::<Vec<_>>()[..] {
        [] => return Vec::new(),
        [(_, compared, priced)] => vec![alone(compared, priced, case)],
        _ => vec![break_even(comparison, case), ranking(comparison, case)],
    };
    [unranked(comparison)].into_iter().chain(about_the_priced).flatten().collect()
}

/// It comes first, since all that follows is about the others.
fn unranked(comparison: &Comparison) -> Option<String> {
    let names: Vec<_> = comparison.unranked().map(|compared| compared.name.as_str()).collect();
    let subject = match names.len() {
        0 => return None,
        1..=MAX_NAMED => words::list(names),
        many => format!("{many} quotes"),
    };
    Some(format!("{subject} cannot be ranked yet, and may cost less."))
}

/// Sets what the cheapest quote saves against the next one beside the cost of a day's outage.
pub(super) fn against_an_outage(comparison: &Comparison, row: &Row) -> Option<String> {
    let outage = row.outage_cost().filter(|outage| outage.amount > Decimal::ZERO)?;
    let ranking = comparison.ranking.as_ref()?;
    let cheapest = comparison.cheapest.base?;
    let others = comparison.priced().filter(|&(at, ..)| at != cheapest && !comparison.falls_short(at, Case::Base));
    let totals =
        others.filter_map(|(position, other, _)| Some((comparison.total(position, Case::Base)?.amount, &other.name)));
    let (next_total, next) = totals.min()?;
    let saving = next_total.checked_sub(comparison.total(cheapest, Case::Base)?.amount)?;
    let days = saving.checked_div(ranking.convert(outage.amount, outage.currency)?)?;
    Some(format!(
        "{} saves {} against {next}, which an outage of {} would cost at {outage} a day.",
        comparison.quotes[cheapest].name,
        words::money(saving, ranking.currency),
        words::duration(days.checked_mul(Decimal::from(24 * 60))?),
    ))
}

fn alone(compared: &ComparedQuote, priced: &Priced, case: Case) -> Option<String> {
    let outcome = priced.cases.get(case)?;
    let currency = priced.terms.currency;
    let each =
        outcome.per_useful_hour.map(|rate| format!(", or {} per useful GPU-hour", words::round_rate(rate, currency)));
    Some(format!(
        "{} costs {} in {}{}{}.",
        compared.name,
        words::money(outcome.total, currency),
        words::cases(&[case]),
        each.unwrap_or_default(),
        if outcome.falls_short() { falls_short(outcome.shortfall) } else { String::new() },
    ))
}

/// About the chosen commitment, or else the one that comes closest to paying off.
fn break_even(comparison: &Comparison, case: Case) -> Option<String> {
    let commitments = comparison.priced().filter_map(|(_, compared, priced)| {
        let outcome = priced.cases.get(case)?;
        let versus = priced.versus.as_ref()?;
        Some((compared, outcome, versus, versus.break_even?, outcome.utilisation?))
    });
    let (compared, outcome, versus, needed, reached) =
        commitments.min_by_key(|&(compared, outcome, _, needed, reached)| {
            (!compared.chosen, outcome.falls_short(), needed.saturating_sub(reached))
        })?;
    let name = &compared.name;
    let wins = versus.beats.contains(&case);

    if needed > Decimal::ONE && versus.beats.is_empty() {
        let (needed, _) = told_apart(needed, Decimal::ONE);
        return Some(format!("{name} can never beat on demand: it would need {needed} utilisation."));
    }
    // Cheap bursts or a rival's large extras can carry a block that its own hours do not. Then the ranking says it all.
    if needed <= Decimal::ZERO || needed > Decimal::ONE || (wins && reached < needed) {
        return None;
    }
    let catch = if outcome.falls_short() {
        falls_short(outcome.shortfall)
    } else if wins || reached <= needed {
        String::new()
    } else if outcome.overflow > Decimal::ZERO {
        ", but its bursts cost more than that saves".into()
    } else {
        ", but another on-demand quote has lower extras".into()
    };
    let only = if wins { "" } else { "only " };
    let ((needed, reached), case) = (told_apart(needed, reached), case.key());
    Some(format!(
        "{name} is cheaper than on demand {only}above {needed} utilisation; your {case} case is {reached}{catch}."
    ))
}

fn ranking(comparison: &Comparison, main: Case) -> Option<String> {
    if comparison.ranking.is_none() {
        let currencies: BTreeSet<_> = comparison.priced().map(|(.., priced)| priced.terms.currency.code()).collect();
        let currencies = words::list(currencies);
        return Some(format!("The quotes are in {currencies}, so they are not ranked without a dated exchange rate."));
    }
    let mut winners: Vec<(Option<usize>, Vec<Case>)> = Vec::new();
    for (case, _) in comparison.demand.given() {
        let winner = comparison.cheapest.get(case);
        match winners.iter_mut().find(|(earlier, _)| *earlier == winner) {
            Some((_, cases)) => cases.push(case),
            None => winners.push((winner, vec![case])),
        }
    }
    let cheapest = if comparison.unranked().next().is_some() { "cheapest of the others" } else { "cheapest" };
    if let [(Some(position), cases)] = &winners[..] {
        let compared = &comparison.quotes[*position];
        let priced = compared.priced()?;
        let when = if cases.len() > 1 { format!(" in {}", words::cases(&[main])) } else { String::new() };
        let rate = priced.cases.get(main)?.per_useful_hour.map(|rate| words::round_rate(rate, priced.terms.currency));
        let price = rate.map(|rate| format!(", at {rate} per useful GPU-hour{when}")).unwrap_or_default();
        return Some(format!("{} is {cheapest} in {}{price}.", compared.name, words::cases(cases)));
    }
    let clauses = winners.iter().enumerate().map(|(at, (winner, cases))| match (winner, at) {
        (Some(position), 0) => {
            format!("{} is {cheapest} in {}", comparison.quotes[*position].name, words::cases(cases))
        }
        (Some(position), _) => format!("{} in {}", comparison.quotes[*position].name, words::cases(cases)),
        (None, 0) => format!("No quote is enough in {}", words::cases(cases)),
        (None, _) => format!("no quote is enough in {}", words::cases(cases)),
    });
    Some(format!("{}.", clauses.collect::<Vec<_>>().join("; ")))
}

fn falls_short(hours: Decimal) -> String {
    format!(", and it falls {} short", words::gpu_hours(hours))
}

/// Two shares as whole percentages, or as finely as it takes to see that they differ.
fn told_apart(one: Decimal, other: Decimal) -> (String, String) {
    let both = |decimals| (words::percent(one, decimals), words::percent(other, decimals));
    (0..3).map(both).find(|(one, other)| one != other).unwrap_or_else(|| both(0))
}
