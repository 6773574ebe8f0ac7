//! The quote grid: a row's quotes side by side, as providers send them. The quick comparison is the same grid on a
//! row that is not saved yet.

use askama::Template;
use axum::{extract::Path, http::HeaderMap, response::Response};
use time::Date;

use super::{
    columns::{self, Column, Sections, columns},
    earlier::{self, EarlierPrice},
};
use crate::{
    domain::{
        access::Permission::Write,
        amount::cheaper_quote,
        brief,
        cost::{Comparison, words},
        evaluation::{Evaluation, Id, MAX_QUOTES, Quote, Row, Unit},
        field::{Part, Section},
        record::{Number, Record},
    },
    paths::{Tab, comparison_link, edit_link, quotes_link},
    web::{
        Error, Form, Page, Result, Routes, Viewer,
        editor::{CHOSEN, Card, EditPage, Editor, Layout, PREVIEW, Prompt, Saved, Style, View},
        pager::Pager,
        summary,
    },
};

const QUOTES_ON_PAGE: usize = 6;
const FEWEST_COLUMNS: usize = 3;
/// The input that holds how many new quotes the form has room for.
const BLANKS: &str = "blanks";

pub fn routes() -> Routes {
    let path = "/evaluations/{number}/quotes/{row}";
    let of_record = Routes::default().get(path, Write, show).post(path, Write, save);
    of_record.get("/compare", Write, show_quick).post("/compare", Write, save_quick)
}

async fn show(viewer: Viewer, Path((number, row)): Path<(Number, Id)>, query: Form) -> Result<Page> {
    Editor::open(viewer, number, query.emptied()).await?.show(&Grid { row }).await
}

async fn save(viewer: Viewer, Path((number, row)): Path<(Number, Id)>, form: Form) -> Result<Response> {
    Grid { row }.submit(Editor::open(viewer, number, form).await?).await
}

async fn show_quick(viewer: Viewer, headers: HeaderMap, query: Form) -> Result<Response> {
    let (grid, editor) = quick(viewer, query.emptied());
    editor.show_or_resume(&grid, &headers).await
}

async fn save_quick(viewer: Viewer, form: Form) -> Result<Response> {
    let (grid, editor) = quick(viewer, form);
    grid.submit(editor).await
}

fn quick(viewer: Viewer, form: Form) -> (Grid, Editor) {
    let editor = Editor::start(viewer, Evaluation { rows: vec![Row::default()], ..Evaluation::default() }, None, form);
    (Grid { row: editor.original.rows[0].id.clone() }, editor)
}

struct Grid {
    row: Id,
}

/// What the page asks about the row, beside its quotes.
struct About {
    need: Card,
    stakes: Card,
    title: Card,
}

impl Grid {
    /// The buttons that fill something in show the form again, and save nothing.
    async fn submit(&self, mut editor: Editor) -> Result<Response> {
        let blanks = self.blanks(&editor)?;
        if let Some((input, value)) = editor.form.clone().text("fill").split_once('=') {
            editor.form.set(input, value);
        } else if editor.form.has("add") {
            editor.form.set(BLANKS, blanks.len() + 1);
        } else if editor.form.has("reuse") {
            let is_free = |part: &Part| {
                ["provider", "rate", "amount"].iter().all(|key| editor.form.text(&part.at(key).to_string()).is_empty())
            };
            let position = blanks.iter().position(is_free).unwrap_or(blanks.len());
            editor.form.set(BLANKS, blanks.len().max(position + 1));
            let part = Part::Quote(self.row.clone(), editor.form.new_id('q', position + 1));
            earlier::reuse(&mut editor, &part).await?;
        }
        if ["fill", "add", "reuse"].iter().any(|button| editor.form.has(button)) {
            editor.form.set("then", PREVIEW);
        }
        editor.submit(self).await
    }

    /// A record's GPUs, days and hours are written on their own page, so only the quick comparison asks for them.
    fn about(&self, is_quick: bool) -> About {
        let of = |section, key| Prompt::of(&Part::Section(self.row.clone(), section), key).half().without_usage();
        let need = [
            of(Section::Supply, "gpus"),
            of(Section::Hours, "window_start").ask("First day", ""),
            of(Section::Hours, "window_end").ask("Last day", ""),
            of(Section::Hours, "expected").ask("GPU-hours", ""),
            Prompt {
                style: Style::Usual,
                ..of(Section::Hours, "around_the_clock").ask("Or assume that every GPU runs all day", "")
            },
            Prompt { style: Style::Hidden, ..of(Section::Hours, "dated") },
        ];
        let cases = [("low", "At least (low case)"), ("high", "At most (high case)")];
        let cases =
            cases.map(|(key, label)| of(Section::Demand, key).ask(label, "").fold("The GPU-hours are uncertain"));
        let outage = [("outage_cost", "Cost of a day without the GPUs"), ("outage_currency", "Its currency")];
        let outage = outage.map(|(key, label)| of(Section::Supply, key).ask(label, "").fold("An outage would cost us"));
        About {
            need: Card::untitled(need.into_iter().filter(|_| is_quick)),
            stakes: Card::untitled(cases.into_iter().filter(|_| is_quick).chain(outage)),
            title: Card::untitled(is_quick.then(|| Prompt::of(&Part::About, "title"))),
        }
    }

    fn saved_quotes<'a>(&self, editor: &'a Editor) -> Result<&'a [Quote]> {
        Ok(&editor.original.row(&self.row).ok_or(Error::NotFound)?.quotes)
    }

    /// The new quotes that the form has room for. They come after the row's last one.
    fn blanks(&self, editor: &Editor) -> Result<Vec<Part>> {
        let saved = self.saved_quotes(editor)?.len();
        let shown = saved.saturating_sub(first_on_page(&editor.form));
        let wanted = editor.form.parse(BLANKS).unwrap_or(FEWEST_COLUMNS.saturating_sub(shown));
        let count = wanted.min(QUOTES_ON_PAGE).min(MAX_QUOTES.saturating_sub(saved));
        Ok((1..=count).map(|count| Part::Quote(self.row.clone(), editor.form.new_id('q', count))).collect())
    }
}

fn first_on_page(form: &Form) -> usize {
    form.query().position().min(MAX_QUOTES)
}

impl EditPage for Grid {
    fn layout(&self, editor: &Editor) -> Result<Layout> {
        let mut layout = Layout::new(editor);
        layout.enter_previews = editor.record.is_none();
        let About { need, stakes, title } = self.about(editor.record.is_none());
        layout.cards.extend([need, stakes, title]);

        let blanks = self.blanks(editor)?;
        let saved = self.saved_quotes(editor)?.iter().skip(first_on_page(&editor.form)).take(QUOTES_ON_PAGE);
        let saved = saved.map(|quote| Part::Quote(self.row.clone(), quote.id.clone()));
        for part in saved.filter(|part| !blanks.contains(part)).chain(blanks.clone()) {
            layout.add_blank(&part)?;
            let Sections { reason, price, costs, terms } = columns::questions(&layout.content, &part);
            layout.cards.extend([price, costs, terms, reason]);
        }
        Ok(layout)
    }

    fn complete(&self, form: &Form, layout: &Layout, typed: &mut Evaluation) {
        let Some(shown) = layout.content.row(&self.row) else { return };
        let Some(row) = typed.rows.iter_mut().find(|row| row.id == self.row) else { return };
        // The label of the quick comparison's box says so.
        if layout.asks_about(&Part::Section(self.row.clone(), Section::Hours)) && row.hours.expected.is_some() {
            row.hours.unit = Some(Unit::GpuHours);
        }
        if form.has(CHOSEN) && form.text(CHOSEN) != chosen_in(shown) {
            row.quotes.iter_mut().for_each(|quote| quote.chosen = quote.id.to_string() == form.text(CHOSEN));
        }
        complete_exchange_rates(row, shown, form.made_on());
    }

    fn render(&self, view: &View<'_>) -> Result<Page> {
        let row = view.typed.row(&self.row).ok_or(Error::NotFound)?;
        let shown = view.layout.content.row(&self.row).ok_or(Error::NotFound)?;
        let comparison = Comparison::of(&row.with_expected_demand(), view.today);
        let columns = columns(view, row, &comparison);
        let next = first_on_page(view.form) + QUOTES_ON_PAGE;
        let saved = view.record.and_then(|record| record.content.row(&self.row)).map_or(0, |row| row.quotes.len());
        let is_new = |column: &&Column<'_>| (1..=QUOTES_ON_PAGE).any(|count| column.id == view.form.new_id('q', count));
        let blanks = columns.iter().filter(is_new).count();
        let body = GridForm {
            view,
            row,
            about: self.about(view.record.is_none()),
            chosen: if view.form.has(CHOSEN) { view.form.text(CHOSEN).into() } else { chosen_in(shown) },
            can_add: next >= saved && blanks < QUOTES_ON_PAGE && shown.quotes.len() < MAX_QUOTES,
            blanks,
            columns,
            comparison,
            pager: Pager::new(&view.form.query(), (next < saved).then_some(next)),
            earlier: earlier::prices(view),
        };
        let title = match view.record {
            None => "Quick comparison".into(),
            Some(record) if record.content.rows.len() == 1 => "Quotes".into(),
            Some(_) => view.typed.label_of(&Part::Row(self.row.clone()).at("quotes")).unwrap_or_default(),
        };
        Ok(view.page(&title, &body))
    }

    fn redirect(&self, saved: &Saved<'_>) -> Response {
        let number = &saved.after.number;
        let mut here = quotes_link(number, &self.row);
        let Some(row) = saved.after.content.row(&self.row) else { return saved.go_to(&Tab::Overview.of(number), "") };
        let is_here = |quote: &Quote| saved.layout.asks_about(&Part::Quote(row.id.clone(), quote.id.clone()));
        if let Some(first) = row.quotes.iter().position(is_here).filter(|&first| first > 0) {
            here += &format!("?after={first}");
        }
        let unexplained = row.quotes.iter().position(|quote| quote.chosen && quote.why_chosen.trim().is_empty());
        let today = saved.after.today(&saved.viewer.context());
        match unexplained.and_then(|position| cheaper_quote(row, position, today)) {
            _ if saved.second_look().is_some() => saved.go_to(&here, "One of the answers needs another look."),
            Some(cheaper) if saved.is_changed() => saved
                .go_to(&here, &format!("{} costs {} less. Say why you chose the other.", cheaper.name, cheaper.amount)),
            _ if saved.then == "close" => saved.go_to(&Tab::Overview.of(number), ""),
            _ if saved.then == "write" => saved.go_to(&edit_link(number, &Part::Row(self.row.clone()).at("")), ""),
            _ => saved.go_to(&here, ""),
        }
    }

    fn address_in(&self, record: &Record) -> Option<String> {
        Some(quotes_link(&record.number, &self.row))
    }
}

fn chosen_in(row: &Row) -> String {
    row.chosen_quotes().next().map(|quote| quote.id.to_string()).unwrap_or_default()
}

/// A new exchange rate is today's, and leads to the currency of the other quotes if they have only one.
fn complete_exchange_rates(row: &mut Row, shown: &Row, today: Option<Date>) {
    let priced = row.quotes.iter().filter(|quote| quote.rate.or(quote.amount).is_some());
    let currencies: Vec<_> = priced.filter_map(|quote| quote.currency).collect();
    for (quote, before) in row.quotes.iter_mut().zip(&shown.quotes) {
        if quote.exchange.rate.is_some() && before.exchange.rate.is_none() {
            let mut others = currencies.iter().copied().filter(|&currency| Some(currency) != quote.currency);
            let only = others.next().filter(|&first| others.all(|other| other == first));
            quote.exchange.currency = quote.exchange.currency.or(only);
            quote.exchange.as_of = quote.exchange.as_of.or(today);
        }
    }
}

#[derive(Template)]
#[template(path = "comparison/grid.html")]
struct GridForm<'a> {
    view: &'a View<'a>,
    /// As typed.
    row: &'a Row,
    about: About,
    columns: Vec<Column<'a>>,
    comparison: Comparison,
    chosen: String,
    blanks: usize,
    can_add: bool,
    pager: Pager,
    earlier: Vec<EarlierPrice>,
}

impl GridForm<'_> {
    /// What the quotes are for, in a line.
    fn need(&self) -> String {
        let hours = self.row.expected_gpu_hours().map(|hours| format!("{} GPU-hours", words::hours(hours)));
        let facts = [brief::gpus(self.row), summary::dates(self.row), hours];
        facts.into_iter().flatten().filter(|fact| !fact.is_empty()).collect::<Vec<_>>().join(", ")
    }
}
