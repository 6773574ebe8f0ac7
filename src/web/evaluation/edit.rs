//! Writing one part of an evaluation on its own, or the whole checklist.

use askama::Template;
use axum::{extract::Path, response::Response};

use super::row_page::RowPage;
use crate::{
    domain::{
        access::Permission,
        evaluation::{Evaluation, Question, Row, Topic},
        field::{Kind, Part, Section, is_unwritten},
        record::{Number, Record},
    },
    paths::{Tab, comparison_link, edit_link, quotes_link},
    web::{
        Error, Form, Page, Result, Routes, Viewer,
        asking::AskSomeone,
        editor::{Card, EditPage, Editor, Layout, Prompt, Saved, Style, USAGE, View},
    },
};

pub fn routes() -> Routes {
    let path = "/evaluations/{number}/edit/{page}";
    Routes::default().get(path, Permission::Write, show).post(path, Permission::Write, save)
}

async fn show(viewer: Viewer, Path((number, name)): Path<(Number, String)>, query: Form) -> Result<Page> {
    let editor = Editor::open(viewer, number, query.emptied()).await?;
    match name.parse() {
        Ok(Part::Row(id)) => editor.show(&RowPage::Row(id)).await,
        _ => {
            let page = PartPage::new(&name, &editor)?;
            editor.show(&page).await
        }
    }
}

async fn save(viewer: Viewer, Path((number, name)): Path<(Number, String)>, form: Form) -> Result<Response> {
    let editor = Editor::open(viewer, number, form).await?;
    match name.parse() {
        Ok(Part::Row(id)) => editor.submit(&RowPage::Row(id)).await,
        _ => {
            let page = PartPage::new(&name, &editor)?;
            editor.submit(&page).await
        }
    }
}

struct PartPage {
    /// At least one.
    parts: Vec<Part>,
    is_new: bool,
}

impl PartPage {
    fn new(name: &str, editor: &Editor) -> Result<Self> {
        let parts: Vec<_> = match name {
            "checklist" => Question::ALL.iter().copied().map(Part::Answer).collect(),
            "diligence" => Topic::ALL.iter().copied().map(Part::Note).collect(),
            _ => vec![name.parse().map_err(|_| Error::NotFound)?],
        };
        let new = match &parts[0] {
            Part::Quote(row, id) if id.is_unsaved() && editor.original.row(row).is_some() => {
                Part::Quote(row.clone(), editor.new_id('q', 1))
            }
            Part::Claim(id) if id.is_unsaved() => Part::Claim(editor.new_id('c', 1)),
            _ => return Ok(Self { parts, is_new: false }),
        };
        Ok(Self { parts: vec![new], is_new: true })
    }
}

impl EditPage for PartPage {
    fn layout(&self, editor: &Editor) -> Result<Layout> {
        let mut layout = Layout::new(editor);
        for part in &self.parts {
            if self.is_new {
                layout.add_blank(part)?;
            }
            let values = layout.content.part(part).ok_or(Error::NotFound)?;
            let mut prompts = Prompt::all(part);
            if let Some(row) = part.row().and_then(|id| layout.content.row(id)) {
                let repeated = prompts.iter_mut().filter(|prompt| is_said_by_the_quote(row, prompt));
                repeated.for_each(|prompt| prompt.style = Style::Hidden);
            }
            layout.add_card(values.name(), prompts);
        }
        Ok(layout)
    }

    /// Hours that the page only offered stay open while a usage file is to give them.
    fn complete(&self, form: &Form, layout: &Layout, typed: &mut Evaluation) {
        for (row, shown) in typed.rows.iter_mut().zip(&layout.content.rows) {
            let is_offer = shown.hours.expected.is_none() && row.hours.expected == shown.full_use();
            if is_offer && form.text("then") == USAGE {
                row.hours.expected = None;
            }
        }
    }

    fn render(&self, view: &View<'_>) -> Result<Page> {
        let part = &self.parts[0];
        let content = &view.layout.content;
        let values = content.part(part).ok_or(Error::NotFound)?;
        let title = match part {
            Part::Answer(_) => "Checklist for a reserved deal",
            Part::Note(_) => "Diligence notes",
            Part::Quote(..) if self.is_new => "Add a quote",
            Part::Claim(_) if self.is_new => "Add a provider’s claim",
            _ if content.rows.len() == 1 => values.name(),
            _ => &values.title,
        };
        let record = view.record.ok_or(Error::NotFound)?;
        Ok(view.page(title, &PartForm { view, record, part, is_new: self.is_new }))
    }

    /// Stays on a page whose new values need a second look, and else goes on to what needs writing next.
    fn redirect(&self, saved: &Saved<'_>) -> Response {
        let number = &saved.after.number;
        if let Some(address) = saved.second_look() {
            return saved.go_to(&edit_link(number, &address), "One of the answers needs another look.");
        }
        let is_compared =
            |id| saved.after.content.row(id).is_some_and(|row| !row.demand.is_empty() || row.quotes.len() > 1);
        let address = match &self.parts[0] {
            Part::Section(row, Section::Demand) => comparison_link(number, row),
            Part::Quote(row, _) if is_compared(row) => comparison_link(number, row),
            _ => saved.onward(),
        };
        saved.go_to(&address, "")
    }
}

/// The supply follows the chosen quote, so its page does not ask again for what that quote says.
fn is_said_by_the_quote(row: &Row, prompt: &Prompt) -> bool {
    let says = |quoted: &str, supplied: &str| !quoted.is_empty() && quoted == supplied;
    row.chosen_quotes().any(|quote| match (&prompt.address.part, prompt.field.key) {
        (Part::Section(_, Section::Supply), "provider") => says(&quote.provider, &row.supply.provider),
        (Part::Section(_, Section::Supply), "what") => says(&quote.hardware, &row.supply.what),
        _ => false,
    })
}

#[derive(Template)]
#[template(path = "evaluation/edit.html")]
struct PartForm<'a> {
    view: &'a View<'a>,
    record: &'a Record,
    /// The first part on the page.
    part: &'a Part,
    is_new: bool,
}

impl PartForm<'_> {
    fn ask_someone(&self, card: &Card) -> AskSomeone {
        AskSomeone::about(self.view.viewer, self.record, &card.prompts[0].address.part.at(""))
    }

    /// What an outage would do is the reason to pay for more than the low case.
    fn outage(&self) -> Option<&str> {
        let answer = self.record.content.checklist.get(&Question::OutageImpact)?.answer.trim();
        (!answer.is_empty()).then_some(answer)
    }

    fn has_hidden_answers(&self) -> bool {
        self.view.layout.prompts().any(|prompt| prompt.style == Style::Hidden)
    }

    fn has_offers(&self) -> bool {
        self.view.layout.prompts().any(|prompt| prompt.field.kind != Kind::Dated && !is_unwritten(&prompt.offer))
    }
}
