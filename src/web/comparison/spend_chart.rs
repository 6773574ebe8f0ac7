//! Where a commitment's money goes: a bar for each case, and the same figures as a table.

use askama::{Template, filters::HtmlSafe};
use rust_decimal::Decimal;

use crate::domain::{
    cost::{CostParts, Priced, float, words},
    evaluation::Case,
    money::Currency,
};

/// In the order of [`amounts`]: the class that colours each part, and its name.
const PARTS: [(&str, &str); 6] = [
    ("useful", "Useful hours"),
    ("idle", "Idle hours"),
    ("lost", "Lost hours"),
    ("extras", "Other costs"),
    ("financing", "Financing"),
    ("bursts", "Bursts"),
];

fn amounts(CostParts { useful, idle, lost, extras, financing, bursts }: CostParts) -> [Decimal; 6] {
    [useful, idle, lost, extras, financing, bursts].map(|amount| amount.round_dp(6))
}

#[derive(Template)]
#[template(path = "comparison/spend.html")]
pub struct SpendChart {
    currency: Currency,
    bars: Vec<Bar>,
    parts: Vec<Share>,
}

impl HtmlSafe for SpendChart {}

struct Bar {
    case: Case,
    summary: String,
    total: String,
    /// Each one's class, start and width.
    pieces: Vec<(&'static str, f64, f64)>,
}

struct Share {
    class: &'static str,
    name: &'static str,
    amounts: Vec<String>,
}

pub fn of(priced: &Priced) -> Option<SpendChart> {
    priced.terms.commitment()?;
    let outcomes = || priced.cases.given();
    let longest = outcomes().map(|(_, outcome)| outcome.total).max().filter(|total| !total.is_zero())?;
    let decimals = if longest < Decimal::ONE_THOUSAND { 2 } else { 0 };

    let bars = outcomes().map(|(case, outcome)| {
        let (mut pieces, mut start) = (Vec::new(), 0.0);
        for ((class, _), amount) in PARTS.into_iter().zip(amounts(outcome.spend)) {
            let width = float(amount) / float(longest) * 100.0;
            if width > 0.0 {
                pieces.push((class, start, width));
                start += width;
            }
        }
        let idle = outcome.spend.idle.checked_div(outcome.total).unwrap_or_default().max(Decimal::ZERO);
        let summary = format!("{} pays for idle hours", words::percent(idle, 0));
        Bar { case, summary, total: words::figure(outcome.total, decimals), pieces }
    });
    let parts = PARTS.iter().enumerate().filter_map(|(at, &(class, name))| {
        let each = || outcomes().map(|(_, outcome)| amounts(outcome.spend)[at]);
        let amounts = each().map(|amount| words::figure(amount, decimals)).collect();
        each().any(|amount| !amount.is_zero()).then_some(Share { class, name, amounts })
    });
    Some(SpendChart { currency: priced.terms.currency, bars: bars.collect(), parts: parts.collect() })
}
