//! What the form of a quote offers to fill in at a click, since it is known already.

use std::{cmp::Reverse, collections::HashSet};

use time::Date;
use url::form_urlencoded;

use crate::{
    domain::{
        cost::words,
        evaluation::{Evaluation, Model, Quote, Row},
        field::Part,
        number::format_for_typing,
        record::Number,
        text::{comparison_key, shortened},
    },
    web::{
        Error, Result,
        editor::{Editor, PREVIEW, View},
    },
};

const MAX_EARLIER_PRICES: usize = 12;
/// What a price is, without the size and the days of the deal that it was for.
const REUSED: [&str; 9] =
    ["provider", "model", "rate", "rate_per", "gpus_per_node", "currency", "quoted_on", "valid_until", "hardware"];

pub struct Offer {
    pub words: String,
    /// The keys of the quote's fields with their values, as in a query.
    pub values: String,
}

impl Offer {
    fn new(words: String, values: &[(&str, String)]) -> Self {
        Self { words, values: form_urlencoded::Serializer::new(String::new()).extend_pairs(values).finish() }
    }
}

pub fn of(view: &View<'_>, row: &Row, quote: &Quote, is_ranked: bool) -> Vec<Offer> {
    bursts(view, row, quote).into_iter().chain(exchange_rate(view, row, quote).filter(|_| !is_ranked)).collect()
}

/// At the lowest rate that the row has on demand.
fn bursts(view: &View<'_>, row: &Row, quote: &Quote) -> Option<Offer> {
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
    Some(Offer::new(words, &[("overflow_rate", format_for_typing(rate))]))
}

/// The policy's rate into the currency of the first quote that has another.
fn exchange_rate(view: &View<'_>, row: &Row, quote: &Quote) -> Option<Offer> {
    let home = view.viewer.organisation.policy.home.as_ref()?;
    let from = quote.currency.filter(|_| quote.exchange.rate.is_none())?;
    let to = row.quotes.iter().filter_map(|other| other.currency).find(|&other| other != from)?;
    let rate = home.rate_between(from, to, view.today)?.round_dp(6).normalize();
    let values = [
        ("exchange.rate", format_for_typing(rate)),
        ("exchange.currency", to.to_string()),
        ("exchange.as_of", view.today.to_string()),
    ];
    Some(Offer::new(format!("Compare at your organisation’s rate: {from} 1 = {to} {rate}"), &values))
}

/// A price that the team was quoted before. The product itself knows no price.
pub struct EarlierPrice {
    pub number: Number,
    pub part: Part,
    pub provider: String,
    pub what: String,
    pub rate: String,
    pub quoted_on: Date,
}

/// The latest of each provider, hardware and way of renting, newest first.
pub fn earlier_prices(view: &View<'_>) -> Vec<EarlierPrice> {
    let others = view.recent.iter().filter(|(number, _)| view.record.is_none_or(|record| record.number != *number));
    let mut prices: Vec<_> = others.flat_map(|(number, content)| prices_in(*number, content)).collect();
    prices.sort_by_key(|price| Reverse(price.quoted_on));
    let mut seen = HashSet::new();
    let is_latest = |price: &EarlierPrice| seen.insert((comparison_key(&price.provider), comparison_key(&price.what)));
    prices.into_iter().filter(is_latest).take(MAX_EARLIER_PRICES).collect()
}

fn prices_in(number: Number, content: &Evaluation) -> impl Iterator<Item = EarlierPrice> {
    let quotes = content.rows.iter().flat_map(|row| row.quotes.iter().map(move |quote| (row, quote)));
    quotes.filter(|(_, quote)| !quote.provider.trim().is_empty()).filter_map(move |(row, quote)| {
        let hardware = if quote.hardware.is_empty() { &row.supply.what } else { &quote.hardware };
        let what = [quote.model_in(row)?.label().to_owned(), shortened(hardware.trim(), 60)];
        Some(EarlierPrice {
            number,
            part: Part::Quote(row.id.clone(), quote.id.clone()),
            provider: shortened(quote.provider.trim(), 60),
            what: what.into_iter().filter(|word| !word.is_empty()).collect::<Vec<_>>().join(", "),
            rate: words::rate(quote.hourly_rate()?, quote.currency?),
            quoted_on: quote.quoted_on?,
        })
    })
}

/// The buttons that fill something in show the form again, and save nothing.
pub async fn take_offer(editor: &mut Editor, quote: &Part) -> Result<()> {
    if let Some(values) = editor.form.optional("fill") {
        for (key, value) in form_urlencoded::parse(values.as_bytes()) {
            editor.form.set(&quote.at(&key).to_string(), value);
        }
    } else if editor.form.has("reuse") {
        reuse(editor, quote).await?;
    } else {
        return Ok(());
    }
    editor.form.set("then", PREVIEW);
    Ok(())
}

/// Fills a quote's form with the price that the pressed button names. It keeps the day on which it was quoted.
async fn reuse(editor: &mut Editor, quote: &Part) -> Result<()> {
    let (number, part) = editor.form.text("reuse").split_once(' ').ok_or(Error::NotFound)?;
    let (Ok(number), Ok(part @ Part::Quote(..))) = (number.parse(), part.parse()) else { return Err(Error::NotFound) };
    let source = editor.viewer.record(number).await?.content;
    let mut values = source.part(&part).ok_or(Error::NotFound)?;
    let row = part.row().and_then(|id| source.row(id)).ok_or(Error::NotFound)?;
    for field in quote.fields().iter().filter(|field| REUSED.contains(&field.key)) {
        if field.key == "model" && values.value(field).is_null() {
            values.set(field, serde_json::json!(row.supply.model));
        }
        editor.form.fill_one(&quote.at(field.key).to_string(), field.kind, values.value(field));
    }
    Ok(())
}
