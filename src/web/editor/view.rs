//! A form on its way to the screen: filled in, read back, and with what there is to say beside its fields.

use std::collections::BTreeSet;

use askama::Template;
use serde_json::json;
use time::Date;

use super::{
    Card, EditPage, Editor, HoursQuestion, Inputs, Layout, Prompt, RESENT,
    field_notes::{FieldNote, field_notes},
    inputs::Suggestions,
    warning,
};
use crate::{
    domain::{
        amount::Amount,
        arithmetic,
        budget::BudgetImpact,
        evaluation::Evaluation,
        field::{Kind, is_unwritten},
        gate::Verdict,
        record::{Number, Record},
    },
    store::{accounts, recent},
    web::{Form, Page, Result, Viewer, input::Control},
};

pub struct View<'a> {
    pub viewer: &'a Viewer,
    pub record: Option<&'a Record>,
    pub form: &'a Form,
    pub layout: &'a Layout,
    /// What saving the form as it stands would give.
    pub typed: Evaluation,
    pub today: Date,
    pub notes: Vec<FieldNote>,
    /// The team's latest evaluations, if the page asks for a provider or a team.
    pub recent: Vec<(Number, Evaluation)>,
    suggestions: Suggestions,
    /// The record with what is typed, which the verdict and the figures go by.
    as_saved: Record,
    hours_questions: &'a [HoursQuestion],
}

impl Editor {
    pub(super) async fn render(mut self, page: &impl EditPage) -> Result<Page> {
        let layout = self.layout(page)?;
        let asks_for_names = layout.prompts().any(|prompt| matches!(prompt.field.key, "provider" | "team"));
        let recent = if asks_for_names { recent::evaluations(self.viewer.store()).await? } else { Vec::new() };
        let mut suggestions = Suggestions::of(&recent);
        if layout.prompts().any(|prompt| prompt.field.kind == Kind::Person) {
            suggestions.people = people(&self.viewer, &layout.content).await?;
        }

        self.fill_in(&layout, &recent);
        let typed = self.read(page, &layout)?.content;
        let viewer = &self.viewer;
        let record = self.record.as_ref();
        let parts = layout.parts();
        let as_saved = match record {
            Some(record) => Record { content: typed.clone(), ..record.clone() },
            None => Record::unsaved(typed.clone()),
        };
        let as_saved = viewer.inform(as_saved).await?;
        page.render(&View {
            viewer,
            record,
            form: &self.form,
            layout: &layout,
            typed,
            today: record.map_or(self.today, |record| record.today(&viewer.context())),
            notes: record.map_or_else(Vec::new, |it| field_notes(it, &parts, &it.verdict(&viewer.context()))),
            recent,
            suggestions,
            as_saved,
            hours_questions: &self.hours_questions,
        })
    }

    /// Gives the form the parts that it does not hold yet. A new quote starts in the currency of the team's latest.
    fn fill_in(&mut self, layout: &Layout, recent: &[(Number, Evaluation)]) {
        let quotes = recent.iter().flat_map(|(_, content)| &content.rows).flat_map(|row| &row.quotes);
        let currency = json!(quotes.filter_map(|quote| quote.currency).next());
        for values in layout.parts() {
            if self.form.has_part(&values.part) {
                continue;
            }
            for prompt in layout.prompts_of(&values.part) {
                let value = match &prompt.offer {
                    offer if !is_unwritten(offer) => offer,
                    _ if prompt.field.key == "currency" && layout.is_blank(&values.part) => &currency,
                    _ => values.value(&prompt.field),
                };
                self.form.fill_one(&prompt.name(), prompt.field.kind, value);
            }
        }
    }
}

/// The names of the active accounts, and whoever the evaluation already names.
async fn people(viewer: &Viewer, content: &Evaluation) -> Result<Vec<String>> {
    let accounts = accounts::all(viewer.store()).await?.into_iter().filter(|account| account.active);
    let named = content
        .rows
        .iter()
        .flat_map(|row| [&row.hours.stopped_by, &row.data.approver, &row.exit.deleted_by, &row.exit.checked_by]);
    let names: BTreeSet<_> = accounts.map(|account| account.name).chain(named.cloned()).collect();
    Ok(names.into_iter().filter(|name| !name.trim().is_empty()).collect())
}

#[derive(Template)]
#[template(path = "editor/form.html")]
struct Frame<'a, T: Template> {
    view: &'a View<'a>,
    /// For a form with no record, whose frame would otherwise give the heading.
    heading: Option<&'a str>,
    warning: Option<&'static str>,
    body: &'a T,
}

impl<'a> View<'a> {
    /// The page, with `body` inside its form.
    pub fn page(&self, title: &str, body: &impl Template) -> Page {
        let frame = |heading| Frame { view: self, heading, warning: self.record.and_then(warning), body };
        let page = match self.record {
            Some(record) => self.viewer.step_page(record, title, &frame(None)),
            None => self.viewer.page(title, &frame(Some(title))).under("/evaluations"),
        };
        page.with_form(self.form)
    }

    pub fn inputs(&self, card: &Card) -> Inputs<'a> {
        Inputs::new(self.form, &card.prompts, &self.notes, &self.suggestions)
    }

    /// As [`Self::inputs`], saying under each sum what it comes to, and under each empty box what it would be given.
    pub fn live_inputs(&self, card: &Card) -> Inputs<'a> {
        self.inputs(card).with_outcomes(|prompt| self.outcome(prompt))
    }

    fn outcome(&self, prompt: &Prompt) -> Option<String> {
        let is_number = matches!(prompt.field.kind, Kind::Number | Kind::Count);
        let text = self.form.text(&prompt.name());
        let lead_in = match text.trim() {
            _ if self.form.error_at(&prompt.name()).is_some() => return Some(String::new()),
            "" if prompt.shows_outcome => "It will be:",
            sum if is_number && arithmetic::is_sum(sum) => "=",
            _ => return (is_number || prompt.shows_outcome).then(String::new),
        };
        let shown = self.typed.part(&prompt.address.part).map(|values| values.show(&prompt.field)).unwrap_or_default();
        Some(if shown.is_empty() { shown } else { format!("{lead_in} {shown}") })
    }

    pub fn verdict(&self) -> Verdict {
        self.as_saved.verdict_on(&self.typed, &self.viewer.context())
    }

    /// What the form as it stands would leave of the budgets.
    pub fn budgets(&self) -> BudgetImpact {
        let Viewer { organisation, now, .. } = self.viewer;
        if organisation.policy.budgets.is_empty() {
            return BudgetImpact::default();
        }
        self.as_saved.demands_on(&self.typed, organisation, *now).budgets
    }

    /// An amount in the home currency, unless it is in that already.
    pub fn at_home(&self, amount: &Amount) -> Option<String> {
        self.viewer.organisation.policy.home.as_ref()?.describe(&amount.sums(), self.viewer.today())
    }

    pub fn amount(&self) -> Amount {
        self.as_saved.amount_with(&self.typed)
    }
}
