//! A row's quotes side by side, with every term that any of them states.

use askama::{Template, filters::HtmlSafe};

use super::figures::QuoteFigures;
use crate::{
    domain::{
        calendar::format_date,
        cost::{Comparison, words},
        evaluation::{Case, Evaluation, Quote, Row},
        field::{Field, Part, PartValues, QUOTE},
        money::Money,
        number::format_number,
        record::Number,
        text::shortened,
    },
    paths::edit_link,
    web::editor::CHOSEN,
};

/// The heading of a column says these, or another term does.
const SAID_ELSEWHERE: [&str; 5] = ["provider", "model", "chosen", "currency", "rate_per"];
const IN_ITS_CURRENCY: [&str; 4] = ["rate", "amount", "overflow_rate", "prepayment.amount"];
/// The quote's form and the page of every answer have the rest of a longer text.
const CELL_LENGTH: usize = 200;

#[derive(Template)]
#[template(path = "quotes/table.html")]
pub struct QuoteTable<'a> {
    columns: Vec<Column<'a>>,
    terms: Vec<Term>,
    answer: Vec<String>,
    actions: Actions,
}

impl HtmlSafe for QuoteTable<'_> {}

/// How a quote is opened and chosen.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Actions {
    None,
    /// Each has a page of its own in this record.
    Saved(Number),
    /// All are in the form that the table stands in.
    Unsaved,
}

struct Column<'a> {
    quote: &'a Quote,
    part: Part,
    name: String,
    way_of_renting: &'static str,
    figures: QuoteFigures,
}

/// A line of the table, with a cell for each quote.
struct Term {
    name: &'static str,
    cells: Vec<String>,
}

impl<'a> QuoteTable<'a> {
    pub fn new(content: &Evaluation, row: &'a Row, comparison: Comparison, actions: Actions) -> Self {
        let column = |(position, quote): (usize, &'a Quote)| Column {
            quote,
            part: Part::Quote(row.id.clone(), quote.id.clone()),
            name: match quote.provider.trim() {
                "" => format!("Quote {}", position + 1),
                provider => shortened(provider, 60),
            },
            way_of_renting: quote.model_in(row).map_or("", |model| model.label()),
            figures: QuoteFigures::of(row, position, &comparison),
        };
        let columns: Vec<_> = row.quotes.iter().enumerate().map(column).collect();
        let worked_out = |name, cell: fn(&QuoteFigures) -> Option<String>| Term {
            name,
            cells: columns.iter().map(|column| cell(&column.figures).unwrap_or_default()).collect(),
        };
        let mut terms = vec![
            worked_out("At the expected hours", |figures| figures.amount.map(words::round_money)),
            worked_out("A useful GPU-hour", |figures| figures.per_useful_hour.clone()),
            in_case("If use is low", Case::Low, &comparison),
            in_case("If use is high", Case::High, &comparison),
            worked_out("Cash at signing", |figures| figures.prepaid.map(words::round_money)),
        ];
        let values: Vec<_> = columns.iter().filter_map(|column| content.part(&column.part)).collect();
        terms.extend(QUOTE.iter().filter(|field| !SAID_ELSEWHERE.contains(&field.key)).map(|field| Term {
            name: if field.key == "amount" { "Stated total" } else { field.name },
            cells: row.quotes.iter().zip(&values).map(|(quote, values)| stated(quote, values, field)).collect(),
        }));
        terms.retain(|term| term.cells.iter().any(|cell| !cell.is_empty()));
        Self { columns, terms, answer: comparison.answer, actions }
    }

    pub fn is_empty(&self) -> bool {
        self.columns.is_empty()
    }
}

fn in_case(name: &'static str, case: Case, comparison: &Comparison) -> Term {
    let cells = comparison.quotes.iter().map(|compared| {
        let priced = compared.priced()?;
        let cost = priced.cases.get(case)?;
        let total = words::round_money(Money { amount: cost.total, currency: priced.terms.currency });
        Some(if cost.falls_short() { format!("{total}, but {} short", words::in_hours(cost.shortfall)) } else { total })
    });
    Term { name, cells: cells.map(Option::unwrap_or_default).collect() }
}

fn lines(each: impl Iterator<Item = String>) -> String {
    Vec::from_iter(each).join("\n")
}

fn stated(quote: &Quote, values: &PartValues, field: &Field) -> String {
    let text = match field.key {
        "ramp" => {
            lines(quote.ramp.iter().filter_map(|step| Some(format!("{} from {}", step.gpus?, format_date(step.from?)))))
        }
        "extras" => lines(quote.extras.iter().map(|extra| {
            let once = extra.amount.map(format_number);
            let monthly = extra.monthly.map(|sum| format!("{} a month", format_number(sum)));
            format!("{} {}", extra.name, words::list(once.into_iter().chain(monthly)))
        })),
        _ => values.show(field),
    };
    let text = shortened(&text, CELL_LENGTH);
    let currency = quote.currency.filter(|_| IN_ITS_CURRENCY.contains(&field.key));
    match (currency, quote.rate) {
        _ if text.is_empty() || !values.applies(field) => String::new(),
        (Some(currency), Some(rate)) if field.key == "rate" => {
            format!("{} a {}", words::rate(rate, currency), quote.rate_per.unwrap_or_default().in_short())
        }
        (Some(currency), _) => format!("{currency} {text}"),
        (None, _) => text,
    }
}
