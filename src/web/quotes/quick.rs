//! The quick comparison. Nothing is saved, so its form holds every quote, and shows the inputs of one at a time.

use askama::Template;
use axum::{
    http::HeaderMap,
    response::{IntoResponse, Response},
};

use super::{
    form::{OpenQuote, ask_why},
    offers::take_offer,
    questions::{complete_exchange_rates, questions},
    table::{Actions, QuoteTable},
};
use crate::{
    domain::{
        access::Permission::Write,
        cost::Comparison,
        evaluation::{Evaluation, Id, Row, Unit},
        field::{Part, Section},
        record::Record,
    },
    paths::edit_link,
    web::{
        Error, Form, Page, Result, Routes, Viewer,
        editor::{CHOSEN, Card, EditPage, Editor, Layout, PREVIEW, Prompt, Saved, Style, View},
        pager::link_with,
    },
};

/// More can be added once it is saved.
const MAX_QUOTES: usize = 8;
/// The input that holds the id of the quote whose inputs are shown.
const SHOWN: &str = "shown";
/// In the address of a form that has been saved before, as after Back: the record that it goes on with.
const RECORD: &str = "record";

pub fn routes() -> Routes {
    Routes::default().form("/compare", Write, show, submit)
}

async fn show(viewer: Viewer, headers: HeaderMap, query: Form) -> Result<Response> {
    let (quick, editor) = start(viewer, query.emptied()).await?;
    match editor.record {
        Some(_) => Ok(editor.show(&quick).await?.into_response()),
        None => editor.show_or_resume(&quick, &headers).await,
    }
}

async fn submit(viewer: Viewer, form: Form) -> Result<Response> {
    let (quick, mut editor) = start(viewer, form).await?;
    let shown = quick.shown(&editor.form);
    take_offer(&mut editor, &quick.part(&shown)).await?;
    let form = &mut editor.form;
    let chosen = form.parse::<Id>(CHOSEN);
    if let Some(chosen) = &chosen {
        for id in &quick.ids {
            form.clear(&quick.input(id, "chosen"));
        }
        form.set(&quick.input(chosen, "chosen"), true);
    }
    if let Some(next) = chosen.or(form.parse("open")).filter(|id| quick.ids.contains(id)) {
        // The next quote is likely for the same thing as the last.
        if !form.has_part(&quick.part(&next)) {
            for key in ["model", "currency"] {
                form.set(&quick.input(&next, key), form.text(&quick.input(&shown, key)).to_owned());
            }
            form.set(&quick.input(&next, "quoted_on"), form.text("today").to_owned());
        }
        form.set(SHOWN, next);
        form.set("then", PREVIEW);
    }
    editor.submit(&quick).await
}

async fn start(viewer: Viewer, form: Form) -> Result<(Quick, Editor)> {
    let editor = match form.query().parse(RECORD) {
        Some(number) => Editor::open(viewer, number, form).await?,
        None => Editor::start(viewer, Evaluation { rows: vec![Row::default()], ..Evaluation::default() }, None, form),
    };
    let row = editor.original.rows.first().ok_or(Error::NotFound)?.id.clone();
    let ids = (1..=MAX_QUOTES).map(|count| editor.form.new_id('q', count)).collect();
    Ok((Quick { row, ids, query: editor.form.query() }, editor))
}

struct Quick {
    row: Id,
    /// Of every quote that the form has room for.
    ids: Vec<Id>,
    /// It names the form, which those ids are made from.
    query: Form,
}

impl Quick {
    fn part(&self, quote: &Id) -> Part {
        Part::Quote(self.row.clone(), quote.clone())
    }

    fn input(&self, quote: &Id, key: &str) -> String {
        self.part(quote).at(key).to_string()
    }

    /// One with a fault comes first, since it could not be mended otherwise.
    fn shown(&self, form: &Form) -> Id {
        let has_fault = |id: &&Id| form.errors().iter().any(|(input, _)| input.starts_with(&self.input(id, "")));
        let asked_for = self.ids.iter().find(|id| id.to_string() == form.text(SHOWN));
        self.ids.iter().find(has_fault).or(asked_for).unwrap_or(&self.ids[0]).clone()
    }

    /// A quote is chosen in the table, which leaves its tick out of sight.
    fn card(&self, quote: &Id, form: &Form) -> Card {
        let mut card = questions(&self.part(quote), form.includes(&self.input(quote, "chosen"), "true"));
        card.prompts.iter_mut().filter(|prompt| prompt.field.key == "chosen").for_each(|it| it.style = Style::Hidden);
        card
    }

    fn need(&self) -> Card {
        let of = |section, key| Prompt::of(&Part::Section(self.row.clone(), section), key).half().without_usage();
        let uncertain = |key, label| of(Section::Demand, key).ask(label, "").fold("The GPU-hours are uncertain");
        let outage = |key, label| of(Section::Supply, key).ask(label, "").fold("An outage would cost us");
        Card::untitled([
            of(Section::Supply, "gpus"),
            of(Section::Hours, "window_start").ask("First day", ""),
            of(Section::Hours, "window_end").ask("Last day", ""),
            of(Section::Hours, "expected").ask("GPU-hours", ""),
            Prompt {
                style: Style::Usual,
                ..of(Section::Hours, "around_the_clock").ask("Or assume that every GPU runs all day", "")
            },
            Prompt { style: Style::Hidden, ..of(Section::Hours, "dated") },
            uncertain("low", "At least (low case)"),
            uncertain("high", "At most (high case)"),
            outage("outage_cost", "Cost of a day without the GPUs"),
            outage("outage_currency", "Its currency"),
        ])
    }
}

fn title() -> Card {
    Card::untitled([Prompt::of(&Part::About, "title")])
}

impl EditPage for Quick {
    fn layout(&self, editor: &Editor) -> Result<Layout> {
        let mut layout = Layout::new(editor);
        layout.enter_previews = true;
        layout.cards.extend([self.need(), title()]);
        let shown = self.shown(&editor.form);
        let is_known = |part: Part| editor.form.has_part(&part) || editor.original.find_part(&part).is_some();
        for id in self.ids.iter().filter(|id| **id == shown || is_known(self.part(id))) {
            layout.add_blank(&self.part(id))?;
            layout.cards.push(self.card(id, &editor.form));
        }
        Ok(layout)
    }

    fn complete(&self, form: &Form, layout: &Layout, typed: &mut Evaluation) {
        for (row, shown) in typed.rows.iter_mut().zip(&layout.content.rows) {
            // The label of the box says so.
            if row.hours.expected.is_some() {
                row.hours.unit = Some(Unit::GpuHours);
            }
            complete_exchange_rates(row, shown, form.made_on());
        }
    }

    fn render(&self, view: &View<'_>) -> Result<Page> {
        let row = view.typed.row(&self.row).ok_or(Error::NotFound)?;
        let comparison = Comparison::of(&row.with_expected_demand(), view.today);
        let shown = self.shown(view.form);
        let others: Vec<_> = self.ids.iter().filter(|id| **id != shown).map(|id| self.input(id, "")).collect();
        let is_free = |id: &&Id| **id != shown && row.quotes.iter().all(|quote| quote.id != **id);
        let body = QuickForm {
            view,
            need: self.need(),
            table: QuoteTable::new(&view.typed, row, comparison, Actions::Unsaved),
            quote: OpenQuote::new(view, &self.part(&shown), &self.card(&shown, view.form))?,
            out_of_sight: view.form.kept().filter(|(name, _)| others.iter().any(|it| name.starts_with(it))).collect(),
            next: self.ids.iter().find(is_free),
            shown,
        };
        Ok(view.page("Quick comparison", &body))
    }

    fn redirect(&self, saved: &Saved<'_>) -> Response {
        let rest = edit_link(&saved.after.number, &Part::Row(self.row.clone()).at(""));
        ask_why(saved, &self.row).unwrap_or_else(|| saved.go_to(&rest, ""))
    }

    fn address_in(&self, record: &Record) -> Option<String> {
        Some(format!("/compare{}", link_with(&self.query, &[(RECORD, &record.number.0.to_string())])))
    }
}

#[derive(Template)]
#[template(path = "quotes/quick.html")]
struct QuickForm<'a> {
    view: &'a View<'a>,
    need: Card,
    table: QuoteTable<'a>,
    quote: OpenQuote<'a>,
    shown: Id,
    /// The inputs of the other quotes, each with its value.
    out_of_sight: Vec<(&'a str, &'a str)>,
    /// The id that another quote would get, while there is room.
    next: Option<&'a Id>,
}
