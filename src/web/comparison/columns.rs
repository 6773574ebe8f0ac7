//! One column of the quote grid: what it asks, and what it says about its quote.

use rust_decimal::Decimal;

use crate::{
    domain::{
        amount::{Price, Saving, cheaper_quote},
        calendar::format_date,
        cost::{Comparison, FieldProblem, Status, words},
        evaluation::{Case, Evaluation, Id, Model, Quote, RateUnit, Row},
        field::{Kind, Part},
        money::Money,
        number::format_for_typing,
    },
    paths::{Tab, edit_link},
    web::editor::{Card, Inputs, Prompt, View},
};

/// A longer table is written on its quote's own page.
const MAX_TABLE_LINES: usize = 12;

/// The choices, of either list, that make the size of a node matter.
const WITH_NODES: &[&str] =
    &[Model::Reserved.key(), Model::Scheduled.key(), RateUnit::FOR_A_NODE[0], RateUnit::FOR_A_NODE[1]];

const RAMP: &str = "GPUs arrive in steps";
const EXTRAS: &str = "Other costs";
const EXCHANGE: &str = "Exchange rate";
const TERMS: &str = "Hardware, region and terms";

/// What a column asks, from top to bottom.
pub struct Sections<T> {
    pub reason: T,
    pub price: T,
    pub costs: T,
    pub terms: T,
}

pub fn questions(content: &Evaluation, part: &Part) -> Sections<Card> {
    let whole = |key, label| Prompt::of(part, key).ask(label, "");
    let half = |key, label| whole(key, label).half();
    let price = [
        half("provider", "Provider"),
        half("model", "Way of renting"),
        half("rate", "Rate"),
        half("rate_per", "Rate is for"),
        half("amount", "Or the total"),
        half("currency", "Currency"),
        half("quoted_on", "Quoted on"),
        half("valid_until", "Valid until"),
        half("nodes", "Nodes"),
        half("gpus_per_node", "GPUs in a node").when("model", WITH_NODES),
        half("gpus", "Or GPUs in all"),
        half("term_months", "Term in months"),
        half("prepayment.share", "Share paid up front"),
        half("prepayment.due", "Paid by"),
        half("overflow_rate", "Rate for bursts"),
        whole("spot.recompute_overhead", "Extra time for interruptions"),
        Prompt::of(part, "ramp").ask("GPUs in all, from each day", "").fold(RAMP),
        whole("until", "Last day that you pay for").fold(RAMP),
    ];
    let costs = [
        whole("extras", "Once, or each month").fold(EXTRAS),
        half("prepayment.amount", "Sum paid up front").fold(EXTRAS),
        whole("exchange.rate", "One unit of this currency buys").fold(EXCHANGE),
        half("exchange.currency", "Of which currency").with_outcome().fold(EXCHANGE),
        half("exchange.as_of", "As of").with_outcome().fold(EXCHANGE),
    ];
    let terms = [
        whole("hardware", "Hardware"),
        whole("interconnect", "Interconnect"),
        whole("region.name", "Region"),
        half("region.source", "Source of the region"),
        half("region.as_of", "Source dated"),
        whole("service_level", "Service level"),
        whole("termination", "Termination"),
    ];
    let values = content.part(part);
    let fits = |prompt: &Prompt| {
        let lines = values.as_ref().and_then(|values| values.value(&prompt.field).as_array()).map_or(0, Vec::len);
        !matches!(prompt.field.kind, Kind::Table(_)) || lines <= MAX_TABLE_LINES
    };
    Sections {
        reason: Card::untitled([whole("why_chosen", "Why take this one?")]),
        price: Card::untitled(price.into_iter().filter(fits)),
        costs: Card::untitled(costs.into_iter().filter(fits)),
        terms: Card::untitled(terms.map(|prompt| prompt.fold(TERMS))),
    }
}

pub struct Column<'a> {
    pub id: Id,
    pub inputs: Sections<Inputs<'a>>,
    /// `None` while nothing is typed in it.
    pub figures: Option<Figures>,
    /// What could not be read, with its input.
    pub errors: Vec<&'a (String, String)>,
    pub has_reason: bool,
    /// Once it is saved.
    pub links: Option<Links>,
}

pub struct Links {
    pub all_terms: String,
    pub remove: String,
}

pub struct Figures {
    /// The figure that it is ranked by: its total in the base case, or else its amount.
    pub total: Option<Money>,
    /// What an approval would commit, where that is another figure.
    pub amount: Option<Money>,
    pub prepaid: Option<Money>,
    /// How it stands against the others, with its tone.
    pub rank: Option<(&'static str, String)>,
    pub per_useful_hour: Option<String>,
    /// What to mend first, with its input if that is on the page.
    pub problem: Option<(Option<String>, String)>,
    /// The quote that would cost less, if this one is chosen.
    pub cheaper: Option<Saving>,
    /// The value and the words of the button that buys bursts at the row's on-demand rate.
    pub burst_offer: Option<(String, String)>,
}

/// One for each quote on the page.
pub fn columns<'a>(view: &View<'a>, row: &Row, comparison: &Comparison) -> Vec<Column<'a>> {
    let parts = view.layout.parts().into_iter().map(|values| values.part);
    let mut columns: Vec<_> = parts.filter_map(|part| column(view, row, &part, comparison)).collect();
    // Terms decide between offers only if they can be read side by side.
    if columns.iter().any(|column| column.inputs.terms.open_folds().next().is_some()) {
        columns.iter_mut().for_each(|column| column.inputs.terms.unfold(TERMS));
    }
    columns
}

fn column<'a>(view: &View<'a>, row: &Row, part: &Part, comparison: &Comparison) -> Option<Column<'a>> {
    let Part::Quote(_, id) = part else { return None };
    let position = row.quotes.iter().position(|quote| quote.id == *id);
    let links = view.record.filter(|record| record.content.find_part(part).is_some()).map(|record| Links {
        all_terms: edit_link(&record.number, &part.at("")),
        remove: format!("{}/remove/{part}", Tab::Overview.of(&record.number)),
    });
    let asked = questions(&view.layout.content, part);
    let prefix = format!("{part}:");
    Some(Column {
        id: id.clone(),
        inputs: Sections {
            reason: view.live_inputs(&asked.reason),
            price: view.live_inputs(&asked.price),
            costs: view.live_inputs(&asked.costs),
            terms: view.live_inputs(&asked.terms),
        },
        figures: position.map(|position| figures(view, row, position, comparison)),
        errors: view.form.errors().iter().filter(|(input, _)| input.starts_with(&prefix)).collect(),
        has_reason: position.is_some_and(|position| !row.quotes[position].why_chosen.is_empty()),
        links,
    })
}

fn figures(view: &View<'_>, row: &Row, position: usize, comparison: &Comparison) -> Figures {
    let quote = &row.quotes[position];
    let part = Part::Quote(row.id.clone(), quote.id.clone());
    let price = Price::of(row, quote);
    let problem = price.as_ref().err().cloned().or_else(|| why_unranked(&part, position, comparison));
    let price = price.ok();
    let amount = price.as_ref().map(|price| price.total);
    let base = comparison.quotes[position].priced().and_then(|priced| priced.cases.base).zip(quote.currency);
    let total = base.map(|(base, currency)| Money { amount: base.total, currency }).or(amount);
    let input =
        |problem: &FieldProblem| view.layout.prompts().find(|it| it.address == problem.address).map(Prompt::name);
    Figures {
        total,
        amount: amount.filter(|amount| total.is_some_and(|total| total.to_string() != amount.to_string())),
        prepaid: price.and_then(|price| price.prepayment()),
        rank: rank(position, comparison),
        per_useful_hour: base.and_then(|(base, currency)| Some(words::round_rate(base.per_useful_hour?, currency))),
        problem: problem.map(|problem| (input(&problem), problem.message)),
        cheaper: quote.chosen.then(|| cheaper_quote(row, position, view.today)).flatten(),
        burst_offer: burst_offer(view, row, quote, &part),
    }
}

fn why_unranked(part: &Part, position: usize, comparison: &Comparison) -> Option<FieldProblem> {
    match &comparison.quotes[position].status {
        Status::Faulty(problems) | Status::Incomplete(problems) => problems.first().cloned(),
        Status::Expired(_) => None,
        Status::Priced(priced) => {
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
    if let Status::Expired(day) = compared.status {
        return Some(("", format!("Expired on {}", format_date(day))));
    }
    let base = compared.priced()?.cases.base?;
    if base.falls_short() {
        return Some(("warn", format!("{} hours short", words::hours(base.shortfall))));
    }
    let serving = comparison.priced().filter(|&(other, ..)| !comparison.falls_short(other, Case::Base));
    let gap = comparison.gap(position, comparison.cheapest.base.filter(|_| serving.count() > 1)?, Case::Base)?;
    Some(match comparison.unranked().next() {
        _ if gap.amount > Decimal::ZERO => ("", format!("{gap} more")),
        Some(_) => ("", "Lowest of those ranked".into()),
        None => ("ok", "Cheapest".into()),
    })
}

fn burst_offer(view: &View<'_>, row: &Row, quote: &Quote, part: &Part) -> Option<(String, String)> {
    if !quote.is_commitment_in(row) || quote.overflow_rate.is_some() {
        return None;
    }
    let on_demand = row.quotes.iter().filter(|other| {
        other.model == Some(Model::OnDemand)
            && other.currency == quote.currency
            && other.expired_on(view.today).is_none()
    });
    let rate = on_demand.filter_map(Quote::hourly_rate).min()?.round_dp(4).normalize();
    let words = format!("Buy bursts on demand, at {}", words::rate(rate, quote.currency?));
    Some((format!("{}={}", part.at("overflow_rate"), format_for_typing(rate)), words))
}
