//! What one quote comes to, and how it stands against the others.

use rust_decimal::Decimal;

use crate::domain::{
    amount::Price,
    calendar::format_date,
    cost::{Comparison, FieldProblem, QuoteStatus, words},
    evaluation::{Case, Row},
    field::Part,
    money::Money,
};

pub struct QuoteFigures {
    /// The figure that it is ranked by: its total in the base case, or else its amount.
    pub total: Option<Money>,
    /// What an approval would commit, where that is another figure.
    pub amount: Option<Money>,
    pub prepaid: Option<Money>,
    /// How it stands against the others, with its tone.
    pub rank: Option<(&'static str, String)>,
    pub per_useful_hour: Option<String>,
    /// What to mend first.
    pub problem: Option<FieldProblem>,
}

impl QuoteFigures {
    pub fn of(row: &Row, position: usize, comparison: &Comparison) -> Self {
        let quote = &row.quotes[position];
        let part = Part::Quote(row.id.clone(), quote.id.clone());
        let price = Price::of(row, quote);
        let problem = price.as_ref().err().cloned().or_else(|| why_unranked(&part, position, comparison));
        let price = price.ok();
        let amount = price.as_ref().map(|price| price.total);
        let base = comparison.outcome(position, Case::Base).zip(quote.currency);
        let total = base.map(|(base, currency)| Money { amount: base.total, currency }).or(amount);
        Self {
            total,
            amount: amount.filter(|amount| total.is_some_and(|total| total.to_string() != amount.to_string())),
            prepaid: price.and_then(|price| price.prepayment()),
            rank: rank(position, comparison),
            per_useful_hour: base.and_then(|(base, currency)| Some(words::round_rate(base.per_useful_hour?, currency))),
            problem,
        }
    }
}

fn why_unranked(part: &Part, position: usize, comparison: &Comparison) -> Option<FieldProblem> {
    match &comparison.quotes[position].status {
        QuoteStatus::Faulty(problems) | QuoteStatus::Incomplete(problems) => problems.first().cloned(),
        QuoteStatus::Expired(_) => None,
        QuoteStatus::Priced(priced) => {
            let (.., first) = comparison.priced().next()?;
            let is_foreign = comparison.ranking.is_none() && priced.terms.currency != first.terms.currency;
            let message = "Give an exchange rate, so that it can be ranked".into();
            is_foreign.then(|| FieldProblem { address: part.at("exchange.rate"), message })
        }
    }
}

/// Only among two or more quotes that serve the whole base case.
fn rank(position: usize, comparison: &Comparison) -> Option<(&'static str, String)> {
    let compared = &comparison.quotes[position];
    if let QuoteStatus::Expired(day) = compared.status {
        return Some(("", format!("Expired on {}", format_date(day))));
    }
    let base = compared.priced()?.cases.base?;
    if base.falls_short() {
        return Some(("warn", format!("{} short", words::in_hours(base.shortfall))));
    }
    let serving = comparison.priced().filter(|&(other, ..)| !comparison.falls_short(other, Case::Base));
    let gap = comparison.gap(position, comparison.cheapest.base.filter(|_| serving.count() > 1)?, Case::Base)?;
    Some(match comparison.unranked().next() {
        _ if gap.amount > Decimal::ZERO => ("", format!("{} more", words::round_money(gap))),
        Some(_) => ("", "Lowest of those ranked".into()),
        None => ("ok", "Cheapest".into()),
    })
}
