//! Writing one part of an evaluation on its own, or the whole checklist, or the organisation's own questions.

use askama::Template;
use axum::{
    extract::Path,
    http::HeaderMap,
    response::{IntoResponse, Response},
};

use super::{
    row_page::RowPage,
    row_questions::{cases, exit_path},
};
use crate::{
    domain::{
        access::Permission,
        brief,
        evaluation::{Question, Quote, Row, Topic},
        field::{Part, Section},
        record::{Number, Record},
    },
    paths::{Tab, comparison_link, edit_link, quotes_link},
    web::{
        Error, Form, Page, Result, Routes, Viewer,
        asking::AskSomeone,
        editor::{Card, EditPage, Editor, Layout, Prompt, Saved, Style, View, give_an_address},
        quotes::QuoteForm,
    },
};

pub fn routes() -> Routes {
    Routes::default().form("/evaluations/{number}/edit/{page}", Permission::Write, show, save)
}

async fn show(
    viewer: Viewer,
    Path((number, name)): Path<(Number, String)>,
    headers: HeaderMap,
    query: Form,
) -> Result<Response> {
    let part = name.parse::<Part>().ok();
    if let Some(redirect) = give_an_address(&query, &headers).filter(|_| part.as_ref().is_some_and(Part::is_unsaved)) {
        return Ok(redirect);
    }
    let editor = Editor::open(viewer, number, query.emptied()).await?;
    let page = match part {
        Some(Part::Row(id)) => editor.show(&RowPage::Row(id)).await?,
        Some(Part::Quote(row, id)) => {
            let page = QuoteForm::new(row, id, &editor);
            editor.show(&page).await?
        }
        _ => {
            let page = PartPage::new(&name, &editor)?;
            editor.show(&page).await?
        }
    };
    Ok(page.into_response())
}

async fn save(viewer: Viewer, Path((number, name)): Path<(Number, String)>, form: Form) -> Result<Response> {
    let editor = Editor::open(viewer, number, form).await?;
    match name.parse() {
        Ok(Part::Row(id)) => editor.submit(&RowPage::Row(id)).await,
        Ok(Part::Quote(row, id)) => QuoteForm::new(row, id, &editor).submit(editor).await,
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
            "questions" => own_questions(editor),
            "diligence" => Topic::ALL.iter().copied().map(Part::Note).collect(),
            _ => vec![name.parse().map_err(|_| Error::NotFound)?],
        };
        let new = match parts.first().ok_or(Error::NotFound)? {
            Part::Claim(id) if id.is_unsaved() => Part::Claim(editor.form.new_id('c', 1)),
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
            if let Part::OwnAnswer(_) = part {
                layout.add_own_question(part);
                continue;
            }
            let prompts = match (part, part.row().and_then(|id| layout.content.row(id))) {
                (Part::Section(_, Section::Hours | Section::Demand), Some(row)) => hours(row),
                (Part::Section(_, Section::Exit), Some(row)) => exit_path(row),
                (Part::Section(_, Section::Supply), Some(row)) => supply(row),
                _ => Prompt::all(part),
            };
            layout.add_card(values.name(), prompts);
        }
        if layout.cards.len() > 1 {
            layout.hide_dates();
        }
        Ok(layout)
    }

    fn render(&self, view: &View<'_>) -> Result<Page> {
        let part = &self.parts[0];
        let content = &view.layout.content;
        let values = content.part(part).ok_or(Error::NotFound)?;
        let title = match part {
            Part::Answer(_) => "Checklist for a reserved deal",
            Part::OwnAnswer(_) => "Your organisation’s questions",
            Part::Note(_) => "Diligence notes",
            Part::Section(_, Section::Demand) => "Hours",
            Part::Claim(_) if self.is_new => "Add a provider’s claim",
            _ if content.rows.len() == 1 => values.name(),
            _ => &values.title.to_string(),
        };
        let record = view.record.ok_or(Error::NotFound)?;
        Ok(view.page(title, &PartForm { view, record, part, is_new: self.is_new }))
    }

    /// Stays on a page whose new values need a second look, and else goes on to what needs writing next.
    fn redirect(&self, saved: &Saved<'_>) -> Response {
        let number = &saved.after.number;
        if let Some(response) = saved.second_look() {
            return response;
        }
        let onward = saved.onward();
        let address = match &self.parts[0] {
            Part::Section(row, Section::Demand) if onward == Tab::Overview.of(number) => comparison_link(number, row),
            _ => onward,
        };
        saved.go_to(&address, "")
    }
}

/// Those that apply or are answered, and any that the form was sent with, since it may have stopped applying meanwhile.
fn own_questions(editor: &Editor) -> Vec<Part> {
    let Viewer { organisation, now, .. } = &editor.viewer;
    let Some(record) = &editor.record else { return Vec::new() };
    let applying = record.demands_on(&record.content, organisation, *now).questions;
    let wanted = organisation.policy.questions.iter().filter(|question| {
        let is_answered = editor.original.questions.contains_key(&question.key);
        applying.contains(question) || is_answered || editor.form.has_part(&question.part())
    });
    wanted.map(|question| question.part()).collect()
}

/// A row's hours have one page, with the low and the high case beside them.
fn hours(row: &Row) -> Vec<Prompt> {
    let is_wanted = row.needs_checklist() || !row.demand.is_empty();
    let cases = cases(row).into_iter().map(|it| if is_wanted { it } else { it.fold("The hours are uncertain") });
    let mut prompts = Prompt::all(&Part::Section(row.id.clone(), Section::Hours));
    let after_the_hours = prompts.iter().take_while(|prompt| prompt.field.key != "basis").count();
    prompts.splice(after_the_hours..after_the_hours, cases);
    prompts
}

/// The supply follows the chosen quote, so its page does not ask again for what that quote says.
fn supply(row: &Row) -> Vec<Prompt> {
    let mut prompts = Prompt::all(&Part::Section(row.id.clone(), Section::Supply));
    for prompt in &mut prompts {
        let is_said = |quote: &Quote| match prompt.field.key {
            "provider" => !quote.provider.is_empty(),
            "what" => !quote.hardware.is_empty() && quote.hardware == row.supply.what,
            _ => false,
        };
        if row.chosen_quotes().any(is_said) {
            prompt.style = Style::Hidden;
        }
        if prompt.field.key == "model" {
            prompt.offer = serde_json::json!(row.model());
        }
    }
    prompts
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

    /// For the card of the second question: where its three cases are written, and what they are so far.
    fn cases(&self, card: &Card) -> Option<(String, Option<String>)> {
        let content = &self.record.content;
        let row = content.rows.iter().filter(|row| row.needs_checklist()).min_by_key(|row| row.demand.is_complete());
        let low = Part::Section(row.or(content.rows.first())?.id.clone(), Section::Demand).at("low");
        let is_its_card = card.prompts[0].address.part == Part::Answer(Question::PredictableHours);
        is_its_card.then(|| (edit_link(&self.record.number, &low), brief::cases_in_words(content)))
    }

    fn has_hidden_answers(&self) -> bool {
        self.view.layout.prompts().any(|prompt| prompt.style == Style::Hidden)
    }
}
