//! Whether the column that is matched to the amount holds what each row costs in all.
//!
//! Its heading may fit and still stand over the price of one unit, or over an order's total on each of its lines.
//! Where other columns show that, the right one is taken. Where they only suggest it, a person is asked.

use std::collections::HashMap;

use rust_decimal::prelude::ToPrimitive;

use super::{ColumnAmbiguity, RawRegister, RepeatedTotal, Target, matching::Guess, target::Figure, units::Units};
use crate::{
    domain::text::{comparison_key, quoted},
    import::{
        Answer, Question,
        heading::{holds, name_of},
        table::Row,
        value::{Numbers, is_date},
    },
};

const MONEY: &str = "amount total price cost value spend betrag preis summe gesamt wert kosten montant prix importe";
/// Money that is not what was agreed, and figures that turn one sum of money into another.
const BESIDE_THE_POINT: &str = "tax vat mwst gross brutto paid invoiced spent todate remaining budget discount \
    exchange fx rate hours";
const PRICES: &str = "price cost preis prix precio";
const QUANTITIES: &str = "quantity qty units menge anzahl quantite cantidad";
const TOTALS: &str = "total contract order po extended gesamt summe auftrag";
const OWN_CURRENCY: &str = "local original transaction document foreign";
/// Below this, a price beside a count of GPUs or hours may be for an hour.
const SMALL_PRICE: f64 = 100.0;
/// So many rows and columns show a pattern, however large the register is.
const ROWS_TRIED: usize = 200;
const COLUMNS_TRIED: usize = 10;

/// A column that holds figures.
struct Figures {
    /// Among the register's own columns.
    at: usize,
    name: String,
    values: Vec<Option<f64>>,
}

pub struct Amounts<'a> {
    raw: &'a RawRegister,
    money: Vec<Figures>,
    counts: Vec<Figures>,
    /// The rows of each reference that has several.
    orders: Vec<Vec<usize>>,
}

fn is_near(one: f64, other: f64) -> bool {
    (one - other).abs() <= 0.005 * one.abs().max(other.abs())
}

fn is_total(guess: &Guess) -> bool {
    guess.target.and_then(Target::figure) == Some(Figure::Total)
}

fn column_of(guesses: &[Guess], key: &str) -> Option<usize> {
    guesses.iter().position(|guess| guess.doubt.is_none() && guess.target.is_some_and(|target| target.key() == key))
}

impl<'a> Amounts<'a> {
    pub fn of(raw: &'a RawRegister, guesses: &[Guess]) -> Self {
        let numbers = Numbers::new(None, raw.usual_mark);
        let (mut money, mut counts) = (Vec::new(), Vec::new());
        for (at, ((position, heading), guess)) in raw.columns.iter().zip(guesses).enumerate() {
            let name = name_of(heading);
            let list = match holds(&name, MONEY) {
                _ if is_total(guess) => &mut money,
                true if guess.is_free() && !holds(&name, BESIDE_THE_POINT) && !Units::of(heading).is_for_each() => {
                    &mut money
                }
                false if name.contains("hours") || !holds(&name, BESIDE_THE_POINT) => &mut counts,
                _ => continue,
            };
            let figure = |row: &Row| numbers.peek(row.cell(*position))?.to_f64();
            let has_figures = raw.rows.iter().take(ROWS_TRIED).any(|row| figure(row).is_some());
            if is_total(guess) || (has_figures && list.len() < COLUMNS_TRIED) {
                list.push(Figures { at, name, values: raw.rows.iter().map(figure).collect() });
            }
        }
        let mut orders: HashMap<String, Vec<usize>> = HashMap::new();
        if let Some(at) = column_of(guesses, "reference") {
            for (index, row) in raw.rows.iter().enumerate() {
                orders.entry(comparison_key(row.get(raw.columns[at].0))).or_default().push(index);
            }
        }
        orders.retain(|reference, rows| rows.len() > 1 && reference.contains(char::is_numeric));
        Self { raw, money, counts, orders: orders.into_values().collect() }
    }

    /// Moves the amount to the column that holds it, or leaves a question on it. Returns a remark on a move.
    pub fn check(&self, guesses: &mut [Guess]) -> Option<String> {
        let matched: Vec<_> = self.money.iter().filter(|column| is_total(&guesses[column.at])).collect();
        let first = *matched.first()?;
        let target = guesses[first.at].target?;
        if matched.iter().any(|column| guesses[column.at].is_told) {
            return None;
        }
        let has_currencies = column_of(guesses, "quote.currency").is_some();
        if let Some((better, why)) = matched.iter().find_map(|column| self.better_than(column, has_currencies)) {
            matched.iter().for_each(|column| guesses[column.at] = Guess::default());
            guesses[better.at].target = Some(target);
            return Some(format!("The amount is read from {}, since {why}.", self.heading(better)));
        }
        let (text, offered) = match matched[..] {
            [only] => (self.doubt_about(only)?, self.money.iter().collect()),
            _ => (guesses[first.at].doubt.as_ref()?.to_string(), matched.clone()),
        };
        let heading = |column: &Figures| self.raw.columns[column.at].1.as_str();
        let take = |column: &&Figures| Answer::new("match", format!("{}={target}", heading(column)), heading(column));
        let mut answers: Vec<_> = offered.iter().map(take).collect();
        let unmatched = matched.iter().map(|column| ("match", format!("{}=", heading(column))));
        answers.push(Answer { settings: unmatched.collect(), label: "Leave the amount blank".into() });
        let question = Question::new(format!("{text} Which column holds each row’s whole amount?"), answers);
        matched.iter().for_each(|column| guesses[column.at].doubt = Some(ColumnAmbiguity::Amount(question.clone())));
        None
    }

    fn heading(&self, column: &Figures) -> String {
        quoted(&self.raw.columns[column.at].1)
    }

    fn others(&self, column: &Figures) -> impl Iterator<Item = &Figures> {
        self.money.iter().filter(|other| other.at != column.at)
    }

    fn better_than(&self, column: &Figures, has_currencies: bool) -> Option<(&Figures, String)> {
        let heading = self.heading(column);
        if let Some(total) = self.others(column).find(|total| self.is_unit_price_of(column, total)) {
            return Some((total, format!("{heading} is the price of one unit")));
        }
        if let Some(line) = self.others(column).find(|line| self.is_sum_of(column, line)) {
            return Some((line, format!("{heading} is the whole order’s")));
        }
        // `Amount (USD)` names its own currency, but `Amount (converted)` would take that of the other column.
        let units = |column: &Figures| Units::of(&self.raw.columns[column.at].1);
        let ours = units(column);
        let is_in_own_currency = |other: &&Figures| match ours.currency {
            Some(_) => units(other).name == ours.name && !units(other).is_money && !units(other).has_remark,
            None => holds(&other.name, OWN_CURRENCY) && !holds(&column.name, OWN_CURRENCY),
        };
        let own = self.others(column).find(is_in_own_currency).filter(|_| has_currencies)?;
        Some((own, format!("{heading} is converted from it")))
    }

    /// Whether one count, or two, lead from the price to the total in nearly every row.
    fn is_unit_price_of(&self, price: &Figures, total: &Figures) -> bool {
        let rows = (0..self.raw.rows.len().min(ROWS_TRIED))
            .filter_map(|row| Some((row, price.values[row]?, total.values[row]?)));
        let rows: Vec<_> = rows.collect();
        let explains = |counts: &[&Figures]| {
            let times = |row: usize| counts.iter().map(|count| count.values[row].unwrap_or(1.0)).product::<f64>();
            let fitting = rows.iter().filter(|&&(row, price, total)| is_near(price * times(row), total));
            fitting.count() * 10 >= rows.len() * 9
        };
        let pairs = || self.counts.iter().flat_map(|one| self.counts.iter().map(move |other| [one, other]));
        rows.iter().any(|&(_, price, total)| total > price && !is_near(price, total))
            && (self.counts.iter().any(|count| explains(&[count]))
                || pairs().any(|pair| pair[0].at < pair[1].at && explains(&pair)))
    }

    /// Whether an order's first row has the sum of its lines, and its other rows that sum or nothing.
    fn is_sum_of(&self, total: &Figures, line: &Figures) -> bool {
        let adds_up = |rows: &&Vec<usize>| {
            let sum: f64 = rows.iter().filter_map(|&row| line.values[row]).sum();
            let mut totals = rows.iter().filter_map(|&row| total.values[row]).peekable();
            totals.peek().is_some() && totals.all(|total| total != 0.0 && is_near(total, sum))
        };
        self.orders.iter().filter(adds_up).count() * 2 > self.orders.len()
    }

    fn doubt_about(&self, column: &Figures) -> Option<String> {
        let heading = self.heading(column);
        if holds(&column.name, TOTALS) {
            return None;
        }
        if let Some((other, said)) = self.raw.units_beside(column.at) {
            return Some(format!("{heading} may be for one period or one unit, since {other} says {said}."));
        }
        if !holds(&column.name, PRICES) {
            return None;
        }
        let is_small = column.values.iter().flatten().all(|&price| price < SMALL_PRICE);
        let counts_units = |count: &&Figures| {
            let is_quantity = holds(&count.name, QUANTITIES) || (is_small && holds(&count.name, "gpu hours nodes"));
            is_quantity && count.values.iter().flatten().any(|&units| units > 1.0)
        };
        let count = self.counts.iter().find(counts_units)?;
        Some(format!("Beside {}, {heading} may be the price of one unit.", self.heading(count)))
    }

    /// The rows that only repeat the total of their order in the column at this position, if a person has said so.
    pub fn repeating_rows(&self, at: usize, told: Option<RepeatedTotal>) -> Result<Vec<usize>, Question> {
        let Some(column) = self.money.iter().find(|column| column.at == at) else { return Ok(Vec::new()) };
        let cells = |row: usize| self.raw.rows[row].iter().collect::<Vec<_>>();
        let dates = |row: usize| self.raw.rows[row].iter().filter(|cell| is_date(cell)).collect::<Vec<_>>();
        let repeats = |rows: &&Vec<usize>| {
            let first = column.values[rows[0]].filter(|&total| total != 0.0);
            first.is_some() && rows[1..].iter().all(|&row| column.values[row] == first && cells(row) != cells(rows[0]))
        };
        let repeating: Vec<_> = self.orders.iter().filter(repeats).collect();
        let rows: Vec<_> = repeating.iter().flat_map(|rows| &rows[1..]).copied().collect();
        let all: f64 = column.values.iter().flatten().sum();
        let repeated: f64 = rows.iter().filter_map(|&row| column.values[row]).sum();
        // Equal instalments share a reference too, but they have their own days, and no heading speaks of the order.
        let has_own_days = repeating.iter().any(|rows| dates(rows[0]) != dates(rows[1]));
        let is_of_an_order = !holds(&column.name, "line item position")
            && (holds(&column.name, TOTALS) || (repeating.len() > 1 && !has_own_days));
        let is_the_rule = repeating.len() * 2 > self.orders.len();
        match (told, rows.iter().min()) {
            (Some(RepeatedTotal::Once), _) => Ok(rows),
            (None, Some(&first)) if is_of_an_order && is_the_rule && repeated > 0.03 * all => {
                let (heading, line) = (self.heading(column), self.raw.rows[first].line);
                let text =
                    format!("Rows with one reference repeat the same {heading}, as on line {line}. Whose is it?");
                Err(Question::among("repeated-total", text, RepeatedTotal::OPTIONS))
            }
            _ => Ok(Vec::new()),
        }
    }
}
