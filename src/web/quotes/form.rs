//! The one form that writes a quote, with what it comes to beside it.

use askama::{Template, filters::HtmlSafe};
use axum::response::Response;
use serde_json::json;

use super::{
    figures::QuoteFigures,
    offers::{self, EarlierPrice, Offer, take_offer},
    questions::{complete_exchange_rates, questions},
};
use crate::{
    domain::{
        amount::{Saving, cheaper_quote},
        calendar::format_date,
        cost::Comparison,
        evaluation::{Evaluation, Id, MAX_QUOTES, Row},
        field::{FieldRef, Part},
        record::Number,
        text::shortened,
    },
    paths::{Tab, edit_link, new_quote_link, quotes_link},
    web::{
        Error, Form, Page, Result,
        editor::{CHOSEN, Card, EditPage, Editor, Inputs, Layout, Saved, View},
    },
};

/// The value of `then` that saves, and opens the form of a further quote.
const ANOTHER: &str = "another";

pub struct QuoteForm {
    row: Id,
    quote: Id,
    is_new: bool,
}

impl QuoteForm {
    /// An unsaved id adds a quote.
    pub fn new(row: Id, quote: Id, editor: &Editor) -> Self {
        let is_new = quote.is_unsaved();
        Self { row, quote: if is_new { editor.form.new_id('q', 1) } else { quote }, is_new }
    }

    fn part(&self) -> Part {
        Part::Quote(self.row.clone(), self.quote.clone())
    }

    fn is_chosen_in(&self, row: &Row) -> bool {
        row.chosen_quotes().any(|quote| quote.id == self.quote)
    }

    pub async fn submit(&self, mut editor: Editor) -> Result<Response> {
        take_offer(&mut editor, &self.part()).await?;
        editor.submit(self).await
    }
}

/// Leads to the reason, after a save that leaves a dearer quote chosen with none.
pub fn ask_why(saved: &Saved<'_>, row: &Id) -> Option<Response> {
    let row = saved.after.content.row(row).filter(|_| saved.is_changed())?;
    let position = row.quotes.iter().position(|quote| quote.chosen && quote.why_chosen.trim().is_empty())?;
    let cheaper = cheaper_quote(row, position, saved.after.today(&saved.viewer.context()))?;
    let reason = Part::Quote(row.id.clone(), row.quotes[position].id.clone()).at("why_chosen");
    let words = format!("{} costs {} less. Say why you chose the other.", cheaper.name, cheaper.amount);
    Some(saved.go_to(&edit_link(&saved.after.number, &reason), &words))
}

impl EditPage for QuoteForm {
    fn layout(&self, editor: &Editor) -> Result<Layout> {
        let mut layout = Layout::new(editor);
        let saved = &editor.original.row(&self.row).ok_or(Error::NotFound)?.quotes;
        if self.is_new {
            layout.add_blank(&self.part())?;
        }
        layout.content.find_part(&self.part()).ok_or(Error::NotFound)?;
        let asks_why = saved.len() > 1 && saved.iter().any(|quote| quote.id == self.quote && quote.chosen);
        let mut card = questions(&self.part(), asks_why);
        // Most rentals have one quote, which is then the one to take.
        for tick in card.prompts.iter_mut().filter(|prompt| prompt.field.key == "chosen" && saved.is_empty()) {
            tick.offer = json!(true);
        }
        layout.cards.push(card);
        Ok(layout)
    }

    fn complete(&self, form: &Form, layout: &Layout, typed: &mut Evaluation) {
        let Some(shown) = layout.content.row(&self.row) else { return };
        let Some(row) = typed.rows.iter_mut().find(|row| row.id == self.row) else { return };
        if self.is_chosen_in(row) && !self.is_chosen_in(shown) {
            // Whoever goes on from a first quote to a second has not chosen yet.
            let is_too_early = form.text("then") == ANOTHER && row.quotes.len() == 1;
            row.quotes.iter_mut().for_each(|quote| quote.chosen = quote.id == self.quote && !is_too_early);
        }
        complete_exchange_rates(row, shown, form.made_on());
    }

    fn render(&self, view: &View<'_>) -> Result<Page> {
        let number = view.record.ok_or(Error::NotFound)?.number;
        let row = view.layout.content.row(&self.row).ok_or(Error::NotFound)?;
        let provider = row.quotes.iter().find(|quote| quote.id == self.quote).map_or("", |quote| quote.provider.trim());
        let title = match provider {
            _ if self.is_new => "Add a quote".into(),
            "" => "Quote".into(),
            provider => format!("Quote from {}", shortened(provider, 60)),
        };
        let quote = OpenQuote::new(view, &self.part(), &view.layout.cards[0])?;
        Ok(view.page(&title, &QuotePage { view, number, row, part: self.part(), is_new: self.is_new, quote }))
    }

    fn redirect(&self, saved: &Saved<'_>) -> Response {
        let number = &saved.after.number;
        let Some(row) = saved.after.content.row(&self.row) else { return saved.go_to(&Tab::Overview.of(number), "") };
        if let Some(response) = saved.second_look() {
            response
        } else if saved.then == ANOTHER {
            saved.go_to(&new_quote_link(number, &row.id), "")
        } else if let Some(response) = ask_why(saved, &row.id).filter(|_| self.is_chosen_in(row)) {
            response
        } else if row.quotes.len() > 1 && !self.is_chosen_in(row) {
            saved.go_to(&quotes_link(number, &row.id), "")
        } else {
            saved.go_to(&saved.onward(), "")
        }
    }
}

#[derive(Template)]
#[template(path = "quotes/form.html")]
struct QuotePage<'a> {
    view: &'a View<'a>,
    number: Number,
    row: &'a Row,
    part: Part,
    is_new: bool,
    quote: OpenQuote<'a>,
}

/// The inputs of one quote, and what follows from them.
#[derive(Template)]
#[template(path = "quotes/open.html")]
pub struct OpenQuote<'a> {
    form: &'a Form,
    inputs: Inputs<'a>,
    /// None while nothing is typed.
    figures: Option<QuoteFigures>,
    /// The quote that would cost less, if this one is chosen.
    cheaper: Option<Saving>,
    offers: Vec<Offer>,
    /// Empty once something is typed.
    earlier: Vec<EarlierPrice>,
}

impl HtmlSafe for OpenQuote<'_> {}

impl<'a> OpenQuote<'a> {
    pub fn new(view: &View<'a>, part: &Part, card: &Card) -> Result<Self> {
        let row = part.row().and_then(|id| view.typed.row(id)).ok_or(Error::NotFound)?;
        let position = row.quotes.iter().position(|quote| *part == Part::Quote(row.id.clone(), quote.id.clone()));
        let comparison = Comparison::figures(&row.with_expected_demand(), view.today);
        let chosen = position.filter(|&position| row.quotes[position].chosen);
        Ok(Self {
            form: view.form,
            inputs: view.live_inputs(card),
            figures: position.map(|position| QuoteFigures::of(row, position, &comparison)),
            cheaper: chosen.and_then(|position| cheaper_quote(row, position, view.today)),
            offers: position
                .map(|position| offers::of(view, row, &row.quotes[position], comparison.ranking.is_some()))
                .unwrap_or_default(),
            earlier: if position.is_none() { offers::earlier_prices(view) } else { Vec::new() },
        })
    }

    /// Whether a field has its input in this form.
    fn has_input(&self, address: &FieldRef) -> bool {
        matches!(address.part, Part::Quote(..))
    }
}
