//! The inputs of one card.

use std::collections::BTreeSet;

use askama::{Template, filters::HtmlSafe};

use super::{
    Prompt, Style,
    field_edits::cell_name,
    field_notes::{FieldNote, Tone},
    layout::usual_exit_input,
};
use crate::{
    domain::{
        evaluation::{Evaluation, RateUnit},
        field::{Kind, MAX_LINES, Part},
        record::Number,
        text::shortened,
    },
    web::{
        Form,
        input::{Control, Input, Opt, currencies, zones},
    },
};

/// A table shows this many lines, or one more than it has filled.
const FEWEST_LINES: usize = 3;
const MAX_SUGGESTIONS: usize = 40;

/// The names that boxes suggest.
#[derive(Default)]
pub struct Suggestions {
    pub people: Vec<String>,
    providers: Vec<String>,
    teams: Vec<String>,
}

impl Suggestions {
    pub fn of(recent: &[(Number, Evaluation)]) -> Self {
        let rows = || recent.iter().flat_map(|(_, content)| &content.rows);
        let quoted = rows().flat_map(|row| &row.quotes).map(|quote| &quote.provider);
        Self {
            people: Vec::new(),
            providers: distinct(quoted.chain(rows().map(|row| &row.supply.provider))),
            teams: distinct(recent.iter().map(|(_, content)| &content.team)),
        }
    }
}

fn distinct<'a>(names: impl Iterator<Item = &'a String>) -> Vec<String> {
    let mut seen = BTreeSet::new();
    let names = names.map(|name| name.trim()).filter(|name| !name.is_empty() && seen.insert(*name));
    names.take(MAX_SUGGESTIONS).map(|name| shortened(name, 100)).collect()
}

/// With folded fields together under their heading.
#[derive(Template)]
#[template(path = "editor/inputs.html")]
pub struct Inputs<'a> {
    groups: Vec<Group<'a>>,
}

impl HtmlSafe for Inputs<'_> {}

struct Group<'a> {
    fold: Option<&'static str>,
    is_open: bool,
    slots: Vec<Slot<'a>>,
}

struct Slot<'a> {
    prompt: Prompt,
    /// The field's own input, or for a table its heading.
    input: Input<'a>,
    lines: Vec<Vec<Input<'a>>>,
    usual_exit: Option<Input<'a>>,
    /// A `dated` that is today and that nobody has questioned, which few will want to change.
    is_folded: bool,
    /// What the box comes to, where a script may keep that up to date.
    outcome: Option<String>,
}

impl<'a> Inputs<'a> {
    pub fn new(form: &'a Form, prompts: &[Prompt], notes: &[FieldNote], suggestions: &Suggestions) -> Self {
        let group = |prompts: &[Prompt]| {
            let slots: Vec<_> = prompts.iter().map(|prompt| Slot::new(form, prompt, notes, suggestions)).collect();
            let has_something = |input: &Input<'_>| input.is_filled() || input.has_remarks() || input.error().is_some();
            let is_open = slots.iter().flat_map(Slot::inputs).any(has_something);
            Group { fold: prompts[0].field.fold, is_open, slots }
        };
        Self { groups: prompts.chunk_by(|a, b| a.field.fold == b.field.fold).map(group).collect() }
    }

    pub(super) fn with_outcomes(mut self, outcome: impl Fn(&Prompt) -> Option<String>) -> Self {
        for slot in self.groups.iter_mut().flat_map(|group| &mut group.slots) {
            slot.outcome = outcome(&slot.prompt);
        }
        self
    }
}

impl Group<'_> {
    /// The choices that reveal any of its fields. Empty if one of them is always shown.
    fn when(&self) -> String {
        let each: BTreeSet<_> = self.slots.iter().map(Slot::when).collect();
        if each.contains("") { String::new() } else { Vec::from_iter(each).join(" ") }
    }
}

impl<'a> Slot<'a> {
    fn new(form: &'a Form, prompt: &Prompt, notes: &[FieldNote], suggestions: &Suggestions) -> Self {
        let name = prompt.name();
        let mut prompt = prompt.clone();
        let is_sent_back = notes.iter().any(|note| note.address == prompt.address && note.tone == Tone::SentBack);
        if prompt.style == Style::Hidden && (is_sent_back || form.error_at(&name).is_some()) {
            prompt.style = Style::Usual;
        }
        let field = prompt.field;
        let label = prompt.label.as_deref().unwrap_or(field.question);
        let mut input = form.input(&name, label, control(&prompt, form.text(&name), suggestions));
        input = input.hint(field.hint);
        let mut is_questioned = form.error_at(&name).is_some();
        for note in notes.iter().filter(|note| note.address == prompt.address) {
            input = input.remark(note.tone.class(), &note.words);
            is_questioned |= note.tone != Tone::Plain;
        }
        let mut lines = Vec::new();
        if let Kind::Table(columns) = field.kind {
            let cell = |line, column| form.input(&cell_name(&name, line, column), column.name, of_kind(column.kind));
            let shown = (form.lines_in(&name, columns) + 1).clamp(FEWEST_LINES, MAX_LINES);
            lines = (0..shown).map(|line| columns.iter().map(|column| cell(line, column)).collect()).collect();
        }
        // A claim is dated by when it was read, which is often not today.
        let is_todays = field.kind == Kind::Dated
            && !matches!(prompt.address.part, Part::Claim(_))
            && form.text(&name) == form.text("today");
        let usual_exit = prompt.address.part.row().filter(|_| prompt.offers_usual_exit).map(|row| {
            let offer = "We keep what the work produces, whoever stops the GPUs deletes, and the check is a week after the last day";
            form.tick(&usual_exit_input(row), "Take the usual way out for what I leave empty").hint(offer)
        });
        Self { prompt, input, lines, usual_exit, is_folded: is_todays && !is_questioned, outcome: None }
    }

    fn inputs(&self) -> impl Iterator<Item = &Input<'a>> {
        [&self.input].into_iter().chain(self.lines.iter().flatten())
    }

    /// A field with an error is shown whatever it hangs on, since it could not be mended otherwise.
    fn when(&self) -> String {
        match self.prompt.field.when {
            Some(when) if self.inputs().all(|input| input.error().is_none()) => when.choices.join(" "),
            _ => String::new(),
        }
    }

    fn class(&self) -> &'static str {
        match (self.prompt.style, self.prompt.field.kind) {
            (Style::Half, _) => "half",
            (_, Kind::Dated) => "dated",
            _ => "whole",
        }
    }
}

fn control(prompt: &Prompt, typed: &str, suggestions: &Suggestions) -> Control {
    match (prompt.field.kind, prompt.field.key) {
        _ if prompt.style == Style::Hidden => Control::Hidden,
        // A one-line box would drop the line breaks of a value that came from a file.
        (Kind::Line | Kind::Person, _) if typed.contains(['\n', '\r']) => Control::Paragraph,
        (Kind::Person, _) => Control::Suggest(suggestions.people.clone()),
        (_, "provider") => Control::Suggest(suggestions.providers.clone()),
        (_, "team") => Control::Suggest(suggestions.teams.clone()),
        (_, "rate_per") => {
            // An unwritten unit means the first one, and stays unwritten.
            // The labels are too long for a narrow column, which would cut off the hour or the month.
            let mut options =
                Vec::from_iter(RateUnit::ALL.iter().map(|unit| Opt::new(unit.key(), format!("A {}", unit.in_short()))));
            if typed != RateUnit::default().key() {
                options[0].value.clear();
            }
            Control::Select(options)
        }
        (Kind::Choice(options), _) if prompt.style == Style::Half => {
            Control::Select([vec![Opt::new("", "")], Opt::all(options)].concat())
        }
        (kind, _) => of_kind(kind),
    }
}

fn of_kind(kind: Kind) -> Control {
    match kind {
        Kind::Line | Kind::Person => Control::Box("text", "off"),
        Kind::Paragraph => Control::Paragraph,
        Kind::Date | Kind::Dated => Control::Box("date", "off"),
        Kind::Moment => Control::Moment,
        Kind::Number | Kind::Count => Control::Number(""),
        Kind::Share => Control::Number("%"),
        Kind::Currency => Control::Select(currencies()),
        Kind::Zone => Control::Select([vec![Opt::new("", "The organisation’s")], zones()].concat()),
        Kind::YesNo => Control::yes_no(),
        Kind::Flag => Control::Tick,
        Kind::Choice(options) => Control::Options("radio", Opt::all(options)),
        Kind::Choices(options) => Control::Options("checkbox", Opt::all(options)),
        Kind::Table(_) => Control::Heading,
    }
}
